#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/classifier.hpp>
#include <mentalese/evaluate/columns.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/evaluate/slice_run.hpp>
#include <mentalese/evaluate/slice_tables.hpp>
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
      : table_(table.families == 0 ? &rule_table<G> : &table) {
    if (!detail::same_identity(&table, &rule_table<G>))
      throw Error("the table is of another grammar");
    auto state = std::make_shared<State>(State{std::move(inputs)});
    std::vector<detail::SliceRule> plan;
    for (const RuleInfo& rule : table.rules)
      plan.push_back(detail::slice_plan<G, Input>[rule.origin]);
    const auto copy = [&](std::size_t i) -> detail::Cell {
      return std::make_shared<const Input>(state->inputs[i]);
    };
    state->blocks = detail::tabulate(table, plan, state->inputs.size(), copy);
    for (const detail::SliceTables& tables : state->blocks) {
      for (std::size_t rule = 0; rule < tables.sliced.size(); ++rule) {
        if (!tables.sliced[rule]) state->has_plain_rules = state->is_plain[rule] = true;
      }
    }
    state_ = std::move(state);
  }

  /// The number of inputs.
  [[nodiscard]] std::size_t size() const { return state_->inputs.size(); }

  /// Whether the expression takes the fast path. Throws if it is not of this grammar.
  [[nodiscard]] bool slices(const Expression& expression) const {
    check_grammar(expression, *table_);
    return all_sliced(expression.nodes());
  }

  /// Writes the expression's value on each input into `extension`, reusing its storage. The root
  /// may be any Boolean nonterminal. Throws if the expression is not of this grammar, or needs more
  /// than 50 million evaluations of quantifiers' bodies for one block of inputs.
  void operator()(const Expression& expression, Bits& extension) const {
    check_grammar(expression, *table_);
    if (extension.size() != size()) extension = Bits(size());
    if (!all_sliced(expression.nodes())) [[unlikely]] {
      return one_at_a_time(expression, extension);
    }
    std::uint64_t* word = extension.words().data();
    for (const detail::SliceTables& block : state_->blocks) {
      detail::SliceRun<G, Input> run(block);
      const detail::Mask mask = run.truth(expression.nodes().data()) & block.inputs;
      *word++ = mask[0];
      *word++ = mask[1];
    }
  }

  /// The same, as a new `Bits`.
  Bits operator()(const Expression& expression) const {
    Bits extension;
    (*this)(expression, extension);
    return extension;
  }

 private:
  friend detail::ClassifierAccess;

  struct State {
    std::vector<Input> inputs;
    std::vector<detail::SliceTables> blocks{};
    std::array<bool, max_rules> is_plain{};
    bool has_plain_rules = false;
  };

  // Truth tables are quickest, but tell nothing of failures, and leave other values unmerged.
  [[nodiscard]] std::unique_ptr<detail::Behaviours> behaviours(const RuleTable& table) const {
    constexpr bool nests_values = std::ranges::any_of(rule_table<G>.rules,
                                                      [](const RuleInfo& rule) {
                                                        return !rule_table<G>.nonterminals[rule.nonterminal].is_boolean &&
             std::ranges::count(rule.children(), rule.nonterminal, &Child::nonterminal) > 0;
                                                      });
    if constexpr (nests_values || detail::may_stop<G>()) {
      return std::make_unique<detail::Columns<G, Input>>(table, state_->inputs,
                                                         Execution::default_steps);
    } else {
      return detail::truth_tables(table, *this, size());
    }
  }

  [[nodiscard]] bool all_sliced(Subtree nodes) const {
    return !state_->has_plain_rules ||
           std::none_of(nodes.begin(), nodes.end(),
                        [&](const Node& node) { return state_->is_plain[node.rule]; });
  }

  // With quantifiers, parts are few and large, and caching them costs more than it saves.
  bool edited(const Expression& expression, const Edit& edit, detail::SubtreeCache& cache,
              Bits& extension) const
      requires(!detail::SliceRun<G, Input>::uses(detail::Slicing::quantifier)) {
    if (!all_sliced(expression.nodes()) || !all_sliced(edit.nodes)) return false;
    if (!cache.is_current) fill_cache(expression, cache);
    if (extension.size() != size()) extension = Bits(size());
    const Node* const fresh = cache.splice(expression, edit);
    const detail::Part* parts = cache.parts.data();
    std::uint64_t* word = extension.words().data();
    for (const detail::SliceTables& block : state_->blocks) {
      const detail::Part& part = parts[cache.holders[edit.position]];
      const detail::Mask flips = detail::SliceRun<G, Input>(block).truth(fresh) ^ part.value;
      const detail::Mask mask = (parts->value ^ (flips & part.matters)) & block.inputs;
      *word++ = mask[0];
      *word++ = mask[1];
      parts += expression.size();
    }
    return true;
  }

  [[gnu::noinline]] void fill_cache(const Expression& expression,
                                    detail::SubtreeCache& cache) const {
    check_grammar(expression, *table_);
    cache.prepare(expression.size(), state_->blocks.size());
    std::uint16_t* const holders = cache.holders.data();
    std::fill_n(holders, expression.size(), 0);
    detail::Part* parts = cache.parts.data();
    for (const detail::SliceTables& block : state_->blocks) {
      detail::SliceRun<G, Input>(block).cache_part(expression.nodes().data(), 0, parts, holders);
      parts->matters = ~detail::Mask{};
      parts->parent = 0;
      std::uint16_t holder = 0;
      for (std::size_t i = 1; i < expression.size(); ++i) {
        holders[i] = holder = std::max(holder, holders[i]);
        parts[holder].matters &= parts[parts[holder].parent].matters;
      }
      parts += expression.size();
    }
    cache.is_current = true;
  }

  [[gnu::cold]] void one_at_a_time(const Expression& expression, Bits& extension) const {
    using Symbols = detail::nonterminals_t<G>;
    const auto root = detail::root_of<G>(expression);
    boost::mp11::mp_with_index<boost::mp11::mp_size<Symbols>>(
        expression.rule(0).nonterminal, [&](auto symbol) {
          using N = boost::mp11::mp_at<Symbols, decltype(symbol)>;
          if constexpr (detail::is_truth<N>) {
            for (std::size_t i = 0; i < size(); ++i) {
              const std::optional<bool> value = detail::evaluate_at<G, N>(root, state_->inputs[i]);
              extension.set(i, value.value_or(false));
            }
          }
        });
  }

  const RuleTable* table_;
  std::shared_ptr<const State> state_;
};

/// Makes a `BitSliced`, deducing the type of the inputs.
template <BooleanGrammar G, class Input>
BitSliced<G, Input> bit_sliced(std::vector<Input> inputs, const RuleTable& table = rule_table<G>) {
  return BitSliced<G, Input>(std::move(inputs), table);
}

template <class G, class Input>
inline constexpr bool detail::is_self_contained<BitSliced<G, Input>> = true;

}  // namespace mentalese
