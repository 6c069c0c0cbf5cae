#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

inline std::vector<double> declared_weights(const RuleTable& table) {
  std::vector<double> weights;
  for (const RuleInfo& rule : table.rules) weights.push_back(rule.weight);
  return weights;
}

inline void check_values(const RuleTable& table, const std::vector<double>& values,
                         std::string_view what, bool allows_zero) {
  if (table.rules.empty()) throw Error("the grammar has no rules");
  if (values.size() != table.rules.size()) {
    throw Error("the grammar has ", table.rules.size(), " rules, but ", values.size(),
                " values were given for the ", what);
  }
  std::vector<double> sums(table.nonterminals.size());
  for (std::size_t rule = 0; rule < values.size(); ++rule) {
    const double sum = sums[table.rules[rule].nonterminal] += values[rule];
    if ((allows_zero ? values[rule] >= 0 : values[rule] > 0) && std::isfinite(sum)) continue;
    const std::string name = join_text("the ", what, " of '", describe(table, rule), '\'');
    (allows_zero ? check_nonnegative : check_positive)(name, values[rule]);
    throw Error(name, " is too large: the sum over its nonterminal's rules must be finite");
  }
}

}  // namespace detail

MENTALESE_INLINE void check_rule_values(const RuleTable& table, const std::vector<double>& values,
                                        std::string_view what) {
  detail::check_values(table, values, what, false);
}

MENTALESE_INLINE Pcfg::Pcfg(const RuleTable& table)
    : Pcfg(table, detail::declared_weights(table)) {}

MENTALESE_INLINE Pcfg::Pcfg(const RuleTable& table, std::vector<double> weights)
    : table_(&table), weights_(std::move(weights)) {
  detail::check_values(table, weights_, "weight", true);
  for (RuleId id = 0; id < table.rule_count(); ++id) {
    const ConstantInfo& constant = table.rules[id].constant;
    if (!constant.has_names || !constant.terminals.empty() || weights_[id] == 0) continue;
    throw Error("the rule '", describe(table, id),
                "' has no terminals: give them in a RuntimeTable");
  }
  find_probabilities();
  if (!can_expand(0, table.outer_scope.occupancy())) {
    throw Error("the start symbol ", table.nonterminals[0].name,
                " has no expression: each would use a variable that nothing binds",
                std::ranges::count(weights_, 0) > 0 ? ", or a rule of weight 0" : "");
  }
}

MENTALESE_INLINE Pcfg Pcfg::with_weights(const std::map<std::string, double>& named) const {
  std::vector<double> weights = weights_;
  for (const auto& [description, value] : named) weights[find_rule(*table_, description)] = value;
  return {*table_, std::move(weights)};
}

MENTALESE_INLINE bool Pcfg::can_complete(RuleId rule, std::size_t occupancy) const {
  const RuleInfo& info = table_->rules[rule];
  if (weights_[rule] == 0) return false;
  if (info.kind == RuleKind::variable) {
    return ((occupancy >> table_->variable_type(rule)) & 1U) != 0;
  }
  return std::all_of(info.children().begin(), info.children().end(), [&](const Child& child) {
    return can_expand(child.nonterminal, occupancy | child.binds.occupancy());
  });
}

MENTALESE_INLINE void Pcfg::find_probabilities() {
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

MENTALESE_INLINE std::string to_string(const Pcfg& pcfg) {
  std::string text;
  for (std::size_t rule = 0; rule < pcfg.weights().size(); ++rule) {
    text += join_text(describe(pcfg.table(), rule), '\t', pcfg.probability(rule), '\n');
  }
  return text;
}

}  // namespace mentalese
