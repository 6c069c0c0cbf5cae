#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/support/error.hpp>

namespace mentalese {

/// Throws unless `values` holds one positive, finite number for each rule. `what` names them.
inline void check_rule_values(const RuleTable& table, const std::vector<double>& values,
                              std::string_view what) {
  if (values.size() != table.rules.size()) {
    throw Error("the grammar has ", table.rules.size(), " rules, but ", values.size(),
                " values were given for the ", what);
  }
  for (std::size_t rule = 0; rule < values.size(); ++rule) {
    if (!(values[rule] > 0) || std::isinf(values[rule])) {
      throw Error("the ", what, " of '", describe(table, rule),
                  "' must be positive and finite, but is ", values[rule]);
    }
  }
}

/// A grammar with a probability for each rule. A rule that cannot be completed in some scope, such
/// as a variable where none is bound, gives its probability to the other rules there.
class Pcfg {
 public:
  /// Uses the weights that the rules were declared with. `table` must outlive this object.
  Pcfg(const RuleTable& table) : Pcfg(table, declared_weights(table)) {}

  /// Uses one weight for each rule, in the table's order.
  Pcfg(const RuleTable& table, std::vector<double> weights)
      : table_(&table), weights_(std::move(weights)) {
    check_rule_values(table, weights_, "weight");
    find_probabilities();
    if (!can_expand(0, table.outer_scope.occupancy())) {
      throw Error("the start symbol ", table.nonterminals[0].name,
                  " has no expression: each would use a variable that nothing binds");
    }
  }

  /// A copy in which the rules named, as by `describe`, have new weights.
  [[nodiscard]] Pcfg with_weights(const std::map<std::string, double>& named) const {
    std::vector<double> weights = weights_;
    for (const auto& [description, value] : named) weights[find_rule(*table_, description)] = value;
    return {*table_, std::move(weights)};
  }

  /// The rules.
  [[nodiscard]] const RuleTable& table() const { return *table_; }
  /// The weights as given, one for each rule.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// The probability of a rule in a scope of the given `Scope::occupancy`; by default, one with
  /// variables of every type. For a variable rule it is the total over the variables in scope.
  [[nodiscard]] double probability(std::size_t rule,
                                   std::size_t occupancy = Scope::occupancies - 1) const {
    return probabilities_[occupancy * weights_.size() + rule];
  }

  /// Whether a nonterminal has any expression in a scope of the given `Scope::occupancy`.
  [[nodiscard]] bool can_expand(std::size_t nonterminal, std::size_t occupancy) const {
    return totals_[occupancy * table_->nonterminals.size() + nonterminal] > 0;
  }

 private:
  static std::vector<double> declared_weights(const RuleTable& table) {
    std::vector<double> weights;
    for (const RuleInfo& rule : table.rules) weights.push_back(rule.weight);
    return weights;
  }

  [[nodiscard]] bool can_complete(RuleId rule, std::size_t occupancy) const {
    const RuleInfo& info = table_->rules[rule];
    if (info.kind == RuleKind::variable) {
      return ((occupancy >> table_->variable_type(rule)) & 1U) != 0;
    }
    return std::all_of(info.children().begin(), info.children().end(), [&](const Child& child) {
      return can_expand(child.nonterminal, occupancy | child.binds.occupancy());
    });
  }

  void find_probabilities() {
    const std::size_t rules = weights_.size();
    const std::size_t symbols = table_->nonterminals.size();
    probabilities_.resize(Scope::occupancies * rules);
    totals_.resize(Scope::occupancies * symbols);
    const auto total = [&](std::size_t i) -> double& {
      return totals_[i / rules * symbols + table_->rules[i % rules].nonterminal];
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = 0; i < probabilities_.size(); ++i) {
        if (probabilities_[i] > 0 || !can_complete(static_cast<RuleId>(i % rules), i / rules)) {
          continue;
        }
        probabilities_[i] = weights_[i % rules];
        total(i) += probabilities_[i];
        changed = true;
      }
    }
    for (std::size_t i = 0; i < probabilities_.size(); ++i) {
      if (probabilities_[i] > 0) probabilities_[i] /= total(i);
    }
  }

  const RuleTable* table_;
  std::vector<double> weights_;
  std::vector<double> probabilities_;  // by occupancy, then rule
  std::vector<double> totals_;         // by occupancy, then nonterminal
};

/// Each rule with its probability, a line each.
inline std::string to_string(const Pcfg& pcfg) {
  std::string text;
  for (std::size_t rule = 0; rule < pcfg.weights().size(); ++rule) {
    text += join_text(describe(pcfg.table(), rule), '\t', pcfg.probability(rule), '\n');
  }
  return text;
}

}  // namespace mentalese
