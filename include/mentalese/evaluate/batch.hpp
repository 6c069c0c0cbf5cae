#pragma once

// The evaluator for a whole list of inputs, with values of any type.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/column_cache.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/vectors.hpp>

namespace mentalese {

/// What an expression gives on some consecutive inputs. It lasts until its `Batch` is next used.
template <class T>
struct BatchOutputs {
  /// The index of the first of these inputs.
  std::size_t first = 0;
  /// A value for each. It means nothing where the run failed.
  std::span<const T> values;
  /// Not 0 where the run failed. It is empty if the grammar cannot fail.
  std::span<const std::uint8_t> failures;

  /// Whether `values[index]` is of a run that failed.
  [[nodiscard]] bool failed(std::size_t index) const {
    return !failures.empty() && failures[index] != 0;
  }
};

namespace detail {

// A node whose rule is known at compile time, and whose eager children have been evaluated. The
// interpreter does the rest, so that a rule means the same here as there.
template <class Place, std::size_t Rule, bool Copies, class Columns>
struct RowCursor : Place {
  Columns columns;  // by child: its values, or a `nullptr` to leave it to the interpreter
  std::size_t row;

  template <std::size_t Index>
  [[nodiscard]] decltype(auto) known() const {
    const auto& value = std::get<Index>(columns)[row];
    if constexpr (Copies) {
      return std::remove_cvref_t<decltype(value)>(value);
    } else {
      return value;
    }
  }

  template <class Result, class Rules, class Visit>
  [[nodiscard, gnu::always_inline]] Result visit(const Visit& visit) const {
    return visit(std::integral_constant<std::size_t, Rule>{});
  }
};

template <class A>
using is_child_argument = mp::mp_bool<Argument<A>::is_child>;

template <class A>
using passed_from_column =
    std::conditional_t<Argument<A>::role == Role::eager, const typename Argument<A>::passed&,
                       typename Argument<A>::passed>;

// Whether a rule's function takes a child by rvalue reference, and so needs its own copy.
template <class R, class... Arguments>
constexpr bool consumes_children(TypeList<Arguments...> /*arguments*/) {
  return !std::is_invocable_v<const typename R::function_type&, passed_from_column<Arguments>...>;
}

// Whether a rule's function has `on_columns(results, children...)`, for many inputs at once.
template <class R, class... Arguments>
constexpr bool takes_columns(TypeList<Arguments...> /*arguments*/) {
  if constexpr (((Argument<Arguments>::role == Role::eager) && ...)) {
    return requires(const typename R::function_type& function,
                    std::span<value_t<typename R::result>> results,
                    std::span<const value_t<Arguments>>... children) {
      function.on_columns(results, children...);
    };
  }
  return false;
}

template <class N>
using is_function_valued = mp::mp_bool<is_function<N>>;

template <class G>
using column_types_t = mp::mp_unique<
    mp::mp_transform<value_t, mp::mp_remove_if<nonterminals_t<G>, is_function_valued>>>;

}  // namespace detail

/// Evaluates expressions of `G` on a fixed list of inputs, and gives what `evaluate` gives for
/// each.
///
/// A node is one loop over the inputs, which the compiler can vectorise. The values of recent
/// subtrees are kept under a 64-bit hash, so an expression costs only what is new in it. Lazy
/// children and the bodies of functions are evaluated one input at a time, and not kept.
///
/// Value types must be default-constructible and assignable, and rules may take no service but the
/// `Execution`. An object serves one thread at a time; copies share the inputs and nothing else.
template <Grammar G, class Input>
class Batch {
 public:
  /// What a call gives.
  using Outputs = BatchOutputs<output_t<G>>;

  /// Keeps the inputs. If the grammar can fail, `steps` is the `Execution`'s budget for one node on
  /// one input, with its lazy children and the functions that it calls.
  explicit Batch(std::vector<Input> inputs, std::size_t steps = Execution::default_steps)
      : inputs_(std::make_shared<const std::vector<Input>>(std::move(inputs))), steps_(steps) {}

  /// The number of inputs.
  [[nodiscard]] std::size_t size() const { return inputs_->size(); }

  /// The inputs, and the budget of a node on one of them.
  [[nodiscard]] const std::vector<Input>& inputs() const { return *inputs_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }

  /// The outputs on all the inputs. Throws if the expression is not of this grammar.
  Outputs operator()(const Expression& expression) {
    start(expression);
    return outputs(0, size());
  }

  /// Passes the outputs to `visit` in order, in ever longer stretches, until it returns false.
  /// Inputs after that are not evaluated. Throws if the expression is not of this grammar.
  template <std::predicate<const Outputs&> Visit>
  void scan(const Expression& expression, Visit visit) {
    start(expression);
    for (std::size_t first = 0; first < size();) {
      const std::size_t last = std::min(size(), lanes == 1 ? 2 * first + 1 : 4 * (first + lanes));
      if (!visit(outputs(first, last))) return;
      first = last;
    }
  }

 private:
  using Start = typename G::start;
  using Cursor = detail::Cursor<G>;
  using Types = detail::column_types_t<G>;
  template <class N>
  using Column = detail::ValueColumn<value_t<N>>;

  static constexpr bool can_fail = detail::may_stop<G>();
  // Numbers go in groups of a fixed length, which compilers vectorise even at -O2.
  static constexpr std::size_t lanes =
      !can_fail && detail::mp::mp_all_of<Types, std::is_arithmetic>::value ? detail::vector_lanes
                                                                           : 1;

  static std::size_t padded(std::size_t rows) { return (rows + lanes - 1) / lanes * lanes; }

  void start(const Expression& expression) {
    root_ = detail::root_of<G>(expression);
    nodes_ = expression.nodes();
    detail::hash_subtrees(nodes_, expression.table().families, uses_);
    ++evaluation_;
  }

  Outputs outputs(std::size_t first, std::size_t last) {
    if constexpr (detail::meets_requirements<G, Start, Input, Execution>()) {
      first_ = first;
      scratch_in_use_ = 0;
      const Column<Start>& all = column<Start>(root_, padded(last), nullptr);
      Outputs result{first, {all.values + first, last - first}, {}};
      if (can_fail) result.failures = std::span(all.failed).subspan(first, last - first);
      return result;
    } else {
      return {};
    }
  }

  // The column of a subtree, filled at least as far as `rows`. Rows on which its `parent` has
  // already failed are left out, as `evaluate` would never reach them.
  template <class N>
  [[gnu::noinline]] const Column<N>& column(Cursor place, std::size_t rows,
                                            const detail::ColumnHead* parent) {
    Column<N>& found = room_for<N>(uses_[static_cast<std::size_t>(place.at - nodes_.data())]);
    if (can_fail ? !found.mark_pending(first_, rows, parent) : found.filled >= rows) return found;
    const std::size_t in_use = scratch_in_use_;
    detail::dispatch<void>(detail::rules_of_t<G, N>{}, place.origin(), [&](auto rule) {
      using Children = detail::mp::mp_copy_if<typename detail::rule_t<G, rule()>::arguments,
                                              detail::is_child_argument>;
      this->template fill<N, rule()>(
          Children{}, std::make_index_sequence<detail::mp::mp_size<Children>::value>{}, place,
          found, rows);
    });
    scratch_in_use_ = in_use;
    if (!can_fail) found.filled = rows;
    return found;
  }

  // Most subtrees are met once, and keeping numbers can cost more than computing them. So until
  // one comes again, it goes in one of a few columns that stay in the processor's nearest cache.
  template <class N>
  Column<N>& room_for(detail::ColumnUse& use) {
    auto& cache = std::get<detail::ColumnCache<value_t<N>>>(caches_);
    if (use.column == nullptr) use.column = cache.find(use.hash, evaluation_);
    if (use.column == nullptr) {
      const detail::ColumnRequest request{padded(size()), nodes_.size(), evaluation_, can_fail};
      if (lanes > 1 && !cache.has_met(use.hash)) return cache.scratch(scratch_in_use_++, request);
      use.column = &cache.keep(use.hash, request);
    }
    return static_cast<Column<N>&>(*use.column);
  }

  template <class N, std::size_t Rule, class... Children, std::size_t... Index>
  void fill(detail::TypeList<Children...> /*children*/, std::index_sequence<Index...> /*order*/,
            Cursor place, Column<N>& out, std::size_t rows) {
    using R = detail::rule_t<G, Rule>;
    using Columns = std::tuple<decltype(child<Children>(place, out, rows))...>;
    const detail::RowCursor<Cursor, Rule, detail::consumes_children<R>(typename R::arguments{}),
                            Columns>
        first{place, Columns{child<Children>(place.template child<Index>(), out, rows)...},
              can_fail ? first_ : out.filled};
    if constexpr (!can_fail && detail::takes_columns<R>(typename R::arguments{})) {
      detail::rule_at<G, Rule>.function.on_columns(
          std::span(out.values + first.row, rows - first.row),
          std::span(std::get<Index>(first.columns) + first.row, rows - first.row)...);
    } else if constexpr (lanes > 1 && sizeof...(Index) > 0 &&
                         (detail::KnowsChild<decltype(first), Index> && ...)) {
      detail::with_wide_vectors([&] { compute<N>(first, rows, out.values, nullptr); });
    } else {
      compute_apart<N>(first, rows, out.values, out.failed.data());
    }
  }

  // The values of an eager child. Where it fails, so does its parent.
  template <class A>
  auto child([[maybe_unused]] Cursor place, [[maybe_unused]] detail::ColumnHead& parent,
             [[maybe_unused]] std::size_t rows) {
    if constexpr (detail::Argument<A>::role == detail::Role::eager) {
      const Column<A>& own = column<A>(place, rows, &parent);
      if (can_fail) parent.fail_with(own, first_, rows);
      return static_cast<const value_t<A>*>(own.values);
    } else {
      return nullptr;
    }
  }

  template <class N, class Place>
  [[gnu::noinline]] void compute_apart(Place place, std::size_t rows, value_t<N>* values,
                                       std::uint8_t* failed) const {
    compute<N>(place, rows, values, failed);
  }

  template <class N, class Place>
  [[gnu::always_inline]] void compute(Place place, std::size_t rows, value_t<N>* __restrict values,
                                      [[maybe_unused]] std::uint8_t* failed) const {
    const std::vector<Input>& inputs = *inputs_;
    for (std::size_t group = place.row; group < rows; group += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t row = place.row = group + lane;
        const Input& input = inputs[std::min(row, inputs.size() - 1)];
        if constexpr (!can_fail) {
          values[row] = detail::evaluate_at<G, N>(place, input);
        } else if (failed[row] == detail::ColumnHead::pending) {
          Execution execution(steps_);
          auto value = detail::execute_at<G, N>(place, input, execution);
          failed[row] = value ? 0 : 1;
          if (value) values[row] = *std::move(value);
        }
      }
    }
  }

  std::shared_ptr<const std::vector<Input>> inputs_;
  std::size_t steps_;
  detail::mp::mp_rename<detail::mp::mp_transform<detail::ColumnCache, Types>, std::tuple> caches_;
  Cursor root_{};
  Subtree nodes_;  // of the expression that is being evaluated
  std::vector<detail::ColumnUse> uses_;
  std::uint64_t evaluation_ = 0;
  std::size_t scratch_in_use_ = 0;
  std::size_t first_ = 0;  // of the rows that are wanted
};

/// Makes a `Batch`, deducing the type of the inputs.
template <Grammar G, class Input>
Batch<G, Input> batch(std::vector<Input> inputs, std::size_t steps = Execution::default_steps) {
  return Batch<G, Input>(std::move(inputs), steps);
}

}  // namespace mentalese
