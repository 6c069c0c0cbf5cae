#pragma once

// The evaluator for a whole list of inputs, with values of any type.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/hash.hpp>

// The values of recent subtrees on a list of inputs. They are found by what the subtree is, and not
// by where it is, so any sampler and any proposal recompute only what is new.

namespace mentalese {
namespace detail {

// What is known of one subtree, whatever the type of its values.
struct ColumnHead {
  // Beside 0 for a value and 1 for a failure, what `failed` can say of an input.
  static constexpr std::uint8_t skipped = 2;
  static constexpr std::uint8_t pending = 3;

  // Marks the rows that the parent awaits and that are not yet known, and says if there are any.
  bool mark_pending(std::size_t first, std::size_t last, const ColumnHead* parent) {
    std::uint8_t* const states = failed.data();
    if (filled < last) std::fill(states + std::exchange(filled, last), states + last, skipped);
    bool any = false;
    for (std::size_t row = first; row < last; ++row) {
      if (states[row] < skipped) continue;
      const bool is_wanted = parent == nullptr || parent->failed[row] == pending;
      states[row] = is_wanted ? pending : skipped;
      any = any || is_wanted;
    }
    return any;
  }

  void fail_with(const ColumnHead& child, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      if (child.failed[row] == 1 && failed[row] == pending) failed[row] = 1;
    }
  }

  std::uint64_t hash = 0;
  std::size_t filled = 0;      // the number of inputs, from the first, that have an entry
  std::uint64_t last_use = 0;  // the number of the evaluation
  bool was_reused = false;
  std::vector<std::uint8_t> failed{};  // by input; empty if nothing can fail
};

template <class T>
struct ValueColumn : ColumnHead {
  std::unique_ptr<T[]> values;  // NOLINT(modernize-avoid-c-arrays): a vector would pack bools
};

// A node of the expression that is being evaluated.
struct ColumnUse {
  std::uint64_t hash;
  ColumnHead* column;  // null until it is needed
};

// Hashes every subtree. `uses` gets a spare entry, so that a missing child needs no branch.
inline void hash_subtrees(Subtree nodes, std::uint64_t salt, std::vector<ColumnUse>& uses) {
  const std::size_t none = nodes.size();
  if (uses.size() <= none) uses.resize(2 * none);
  uses[none].hash = salt;
  for (std::size_t i = none; i-- > 0;) {
    const std::size_t end = i + nodes[i].size;
    const std::size_t first = i + 1 < end ? i + 1 : none;
    std::size_t next = i + 1 + nodes[std::min(i + 1, none - 1)].size;
    const std::size_t second = next < end ? next : none;
    std::uint64_t hash =
        mix(nodes[i].rule + uses[first].hash, nodes[i].payload + uses[second].hash);
    for (next += nodes[std::min(next, none - 1)].size; next < end; next += nodes[next].size) {
      hash = mix(hash, uses[next].hash);
    }
    uses[i] = {hash, nullptr};
  }
}

// The columns of one type. Most belong to proposals that were rejected, so one that has been used
// again is passed over once when another is needed.
template <class T>
class ColumnCache {
 public:
  struct Request {
    std::size_t rows;
    std::size_t nodes;         // of the expression, whose columns must all last until the next one
    std::uint64_t evaluation;  // its number, from 1
    bool can_fail;
  };

  ColumnCache() = default;
  // What it holds can be computed again, so a copy starts empty.
  ColumnCache(const ColumnCache& /*other*/) {}
  ColumnCache(ColumnCache&&) noexcept = default;
  ColumnCache& operator=(ColumnCache other) noexcept {
    columns_.swap(other.columns_);
    index_.swap(other.index_);
    return *this;
  }
  ~ColumnCache() = default;

  // The column of a subtree, which is empty if that is new.
  ValueColumn<T>& find(std::uint64_t hash, const Request& request) {
    if (index_.empty()) index_.resize(std::bit_ceil(8 * capacity(request)));
    ValueColumn<T>*& entry = index_[hash & (index_.size() - 1)];
    const bool is_known = entry != nullptr && entry->hash == hash;
    if (!is_known) {
      entry = &vacant(request);
      entry->hash = hash;
      entry->filled = 0;
    }
    entry->was_reused = is_known;
    entry->last_use = request.evaluation;
    return *entry;
  }

 private:
  static constexpr std::size_t usual_bytes = 1U << 19U;  // so as to stay in the processor's cache
  static constexpr std::size_t max_columns = 1024;

  static std::size_t capacity(const Request& request) {
    const std::size_t fitting = usual_bytes / (request.rows * sizeof(T) + 1);
    return std::max(std::min(fitting, max_columns), 2 * request.nodes);
  }

  ValueColumn<T>& vacant(const Request& request) {
    if (columns_.size() < capacity(request)) return add(request);
    while (true) {
      if (++hand_ >= columns_.size()) hand_ = 0;
      ValueColumn<T>& column = *columns_[hand_];
      if (!column.was_reused && column.last_use != request.evaluation) return column;
      column.was_reused = false;
    }
  }

  [[gnu::noinline]] ValueColumn<T>& add(const Request& request) {
    auto column = std::make_unique<ValueColumn<T>>();
    column->values = std::make_unique<T[]>(request.rows);  // NOLINT(modernize-avoid-c-arrays)
    column->failed.resize(request.can_fail ? request.rows : 0);
    return *columns_.emplace_back(std::move(column));
  }

  std::vector<std::unique_ptr<ValueColumn<T>>> columns_;
  std::vector<ValueColumn<T>*> index_;  // by the hash's low bits: the latest column that has them
  std::size_t hand_ = 0;
};

}  // namespace detail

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
      const std::size_t last = std::min(size(), 2 * first + (lanes == 1 ? 1 : 2 * lanes));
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
      !can_fail && detail::mp::mp_all_of<Types, std::is_arithmetic>::value ? 4 : 1;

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
      const Column<Start>& all = column<Start>(root_, padded(last), nullptr);
      Outputs result{first, {all.values.get() + first, last - first}, {}};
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
    detail::ColumnUse& use = uses_[static_cast<std::size_t>(place.at - nodes_.data())];
    if (use.column == nullptr) {
      use.column = &std::get<detail::ColumnCache<value_t<N>>>(caches_).find(
          use.hash, {padded(size()), nodes_.size(), evaluation_, can_fail});
    }
    auto& found = static_cast<Column<N>&>(*use.column);
    if (can_fail ? !found.mark_pending(first_, rows, parent) : found.filled >= rows) return found;
    detail::dispatch<void>(detail::rules_of_t<G, N>{}, place.origin(), [&](auto rule) {
      using Children = detail::mp::mp_copy_if<typename detail::rule_t<G, rule()>::arguments,
                                              detail::is_child_argument>;
      this->template fill<N, rule()>(
          Children{}, std::make_index_sequence<detail::mp::mp_size<Children>::value>{}, place,
          found, rows);
    });
    if (!can_fail) found.filled = rows;
    return found;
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
    compute<N>(first, rows, out.values.get(), out.failed.data());
  }

  // The values of an eager child. Where it fails, so does its parent.
  template <class A>
  auto child([[maybe_unused]] Cursor place, [[maybe_unused]] detail::ColumnHead& parent,
             [[maybe_unused]] std::size_t rows) {
    if constexpr (detail::Argument<A>::role == detail::Role::eager) {
      const Column<A>& own = column<A>(place, rows, &parent);
      if (can_fail) parent.fail_with(own, first_, rows);
      return static_cast<const value_t<A>*>(own.values.get());
    } else {
      return nullptr;
    }
  }

  template <class N, class Place>
  [[gnu::noinline]] void compute(Place place, std::size_t rows, value_t<N>* __restrict values,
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
  std::size_t first_ = 0;  // of the rows that are wanted
};

/// Makes a `Batch`, deducing the type of the inputs.
template <Grammar G, class Input>
Batch<G, Input> batch(std::vector<Input> inputs, std::size_t steps = Execution::default_steps) {
  return Batch<G, Input>(std::move(inputs), steps);
}

}  // namespace mentalese
