#pragma once

#include <algorithm>

#include <mentalese/evaluate/truth_tables.hpp>
#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/inference/impl/subtree_table.hpp>
#include <mentalese/space/collapsed_space.hpp>

namespace mentalese::detail {

// A table of a grammar's truth tables, for the spaces that keep one expression for each.
struct ListedConcepts {
  ListedConcepts(const RuleTable& rules, const AnyClassifier& its_classifier)
      : classifier(its_classifier),
        truth(rules, classifier, inputs_of(checked(rules), classifier)),
        table(rules, truth) {
    truth.witnesses.emplace();
  }

  static const RuleTable& checked(const RuleTable& rules) {
    refuse_constants(rules);
    if (rules.rules_settle_nodes()) return rules;
    throw Error("a language that binds variables cannot be enumerated by truth table");
  }

  // Gives a space its behaviours, and the kinds of input that they were told apart on.
  void finish(CollapsedSpace& space) {
    for (const auto& entry : table.places[0].entries)
      space.behaviours.push_back(table.spell(entry));
    space.known = {*truth.witnesses};
    space.known.kinds = space.known.kinds_in(classifier);
    std::ranges::sort(space.known.kinds);
  }

  const AnyClassifier& classifier;
  TruthTables truth;
  SubtreeTable table;
};

// How often each rule is used, as `RuleCounts`.
inline RuleCounts counts_of(const std::vector<std::uint16_t>& uses) {
  RuleCounts counts;
  for (std::size_t rule = 0; rule < uses.size(); ++rule) {
    if (uses[rule] > 0) counts.uses.emplace_back(static_cast<RuleId>(rule), uses[rule]);
  }
  return counts;
}

}  // namespace mentalese::detail
