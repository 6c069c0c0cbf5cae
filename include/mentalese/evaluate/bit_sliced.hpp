#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/classifier.hpp>
#include <mentalese/evaluate/columns.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/evaluate/sliced_list.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// A grammar whose expressions say yes or no.
template <class G>
concept BooleanGrammar = Grammar<G> && std::same_as < output_t<G>,
bool > ;

/// Evaluates an expression on a whole list of inputs at once, 128 to a machine instruction.
///
/// It gives what `evaluate` gives, with "no" for a run that fails. It calls the grammar's
/// primitives ahead of time on every argument that they could meet. Expressions with a rule that
/// cannot be sliced are evaluated one input at a time. Copies share their tables, and any number of
/// threads may use one object.
template <BooleanGrammar G, class Input>
class BitSliced {
 public:
  /// Keeps the inputs, and fills the tables for them. If `G` has families, `table` is the
  /// `RuntimeTable` that gives their members, and must outlive this object.
  explicit BitSliced(std::vector<Input> inputs, const RuleTable& table = rule_table<G>)
      : inputs_(std::make_shared<const std::vector<Input>>(std::move(inputs))) {
    if (!detail::same_identity(&table, &rule_table<G>))
      throw Error("the table is of another grammar");
    const auto copy = [&](std::size_t i) -> detail::Cell {
      return std::make_shared<const Input>((*inputs_)[i]);
    };
    list_ = detail::slice(table, table.families == 0 ? rule_table<G> : table,
                          detail::slice_plan<G, Input>, size(), copy);
  }

  /// The number of inputs.
  [[nodiscard]] std::size_t size() const { return inputs_->size(); }

  /// Whether the expression takes the fast path. Throws if it is not of this grammar.
  [[nodiscard]] bool slices(const Expression& expression) const {
    check_grammar(expression, list_->table);
    return list_->slices(expression.nodes());
  }

  /// Writes the expression's value on each input into `extension`, reusing its storage. The root
  /// may be any Boolean nonterminal. Throws if the expression is not of this grammar, or needs more
  /// than 50 million evaluations of quantifiers' bodies for one block of inputs.
  void operator()(const Expression& expression, Bits& extension) const {
    if (!(*list_)(expression, extension)) [[unlikely]]
      one_at_a_time(expression, extension);
  }

  /// The same, as a new `Bits`.
  Bits operator()(const Expression& expression) const {
    Bits extension;
    (*this)(expression, extension);
    return extension;
  }

 private:
  friend detail::ClassifierAccess;

  [[nodiscard]] const detail::SlicedList* sliced() const { return list_.get(); }

  // Truth tables are quickest, but tell nothing of failures, and leave other values unmerged.
  [[nodiscard]] std::unique_ptr<detail::Behaviours> behaviours(const RuleTable& table) const {
    constexpr bool nests_values = std::ranges::any_of(rule_table<G>.rules,
                                                      [](const RuleInfo& rule) {
                                                        return !rule_table<G>.nonterminals[rule.nonterminal].is_boolean &&
             std::ranges::count(rule.children(), rule.nonterminal, &Child::nonterminal) > 0;
                                                      });
    if constexpr (nests_values || detail::may_stop<G>()) {
      return std::make_unique<detail::Columns<G, Input>>(table, *inputs_, Execution::default_steps);
    } else {
      return detail::truth_tables(table, *this, size());
    }
  }

  [[gnu::cold]] void one_at_a_time(const Expression& expression, Bits& extension) const {
    using Symbols = detail::nonterminals_t<G>;
    const auto root = detail::root_of<G>(expression);
    boost::mp11::mp_with_index<boost::mp11::mp_size<Symbols>>(
        expression.rule(0).nonterminal, [&](auto symbol) {
          using N = boost::mp11::mp_at<Symbols, decltype(symbol)>;
          if constexpr (detail::is_truth<N>) {
            for (std::size_t i = 0; i < size(); ++i) {
              const std::optional<bool> value = detail::evaluate_at<G, N>(root, (*inputs_)[i]);
              extension.set(i, value.value_or(false));
            }
          }
        });
  }

  std::shared_ptr<const std::vector<Input>> inputs_;
  std::shared_ptr<const detail::SlicedList> list_;
};

/// Makes a `BitSliced`, deducing the type of the inputs.
template <BooleanGrammar G, class Input>
BitSliced<G, Input> bit_sliced(std::vector<Input> inputs, const RuleTable& table = rule_table<G>) {
  return BitSliced<G, Input>(std::move(inputs), table);
}

template <class G, class Input>
inline constexpr bool detail::is_self_contained<BitSliced<G, Input>> = true;

}  // namespace mentalese
