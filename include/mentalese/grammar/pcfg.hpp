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

/// Throws unless `values` holds one positive, finite number for each rule, and those of each
/// nonterminal have a finite sum. `what` names one of them in the message, as "weight" does.
void check_rule_values(const RuleTable& table, const std::vector<double>& values,
                       std::string_view what);

/// A grammar with a probability for each rule. A rule that cannot be completed in some scope, such
/// as a variable where none is bound, gives its probability to the other rules there. So
/// does a rule of weight 0, and one that cannot be completed without such a rule.
class Pcfg {
 public:
  /// Uses the weights that the rules were declared with. `table` must outlive this object.
  /// Throws if the start symbol has no expression, or a `terminals` rule has been given none.
  Pcfg(const RuleTable& table);

  /// Uses one weight for each rule, in the table's order. Also throws as `check_rule_values` does,
  /// except that a weight may be 0.
  Pcfg(const RuleTable& table, std::vector<double> weights);

  /// A copy in which the rules named, as by `describe`, have new weights. Throws if a name is not a
  /// rule's, or a weight is negative or not finite.
  [[nodiscard]] Pcfg with_weights(const std::map<std::string, double>& named) const;

  /// The rules.
  [[nodiscard]] const RuleTable& table() const { return *table_; }
  /// The weights as given, one for each rule.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// The probability of a rule in a scope of the given `Scope::occupancy`; by default, one with
  /// variables of every type. For a variable rule it is the total over the variables in scope.
  /// Neither argument is checked.
  [[nodiscard]] double probability(std::size_t rule,
                                   std::size_t occupancy = Scope::occupancies - 1) const {
    return probabilities_[occupancy * weights_.size() + rule];
  }

  /// Whether a nonterminal has any expression in a scope of the given `Scope::occupancy`.
  [[nodiscard]] bool can_expand(std::size_t nonterminal, std::size_t occupancy) const {
    return totals_[occupancy * table_->nonterminals.size() + nonterminal] > 0;
  }

 private:
  [[nodiscard]] bool can_complete(RuleId rule, std::size_t occupancy) const;
  void find_probabilities();

  const RuleTable* table_;
  std::vector<double> weights_;
  std::vector<double> probabilities_;  // by occupancy, then rule
  std::vector<double> totals_;         // by occupancy, then nonterminal
};

/// Each rule with its probability, a line each.
std::string to_string(const Pcfg& pcfg);

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/grammar/impl/pcfg.hpp>
#endif
