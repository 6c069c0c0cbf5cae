#pragma once

// H-LOT as a `GenerativeModel`: its grammar and its theta, open to further rules.

#include <cstddef>
#include <vector>

#include <mentalese/hlot/prior.hpp>
#include <mentalese/inference/generative_model.hpp>

namespace mentalese::hlot {

/// The model whose rows have `length` slots, for `Rules` or a grammar that extends it. Its theta is
/// `orient` and `seen`. A chain starts from one independent sample for each slot, if the cap on
/// lets allows that. Throws as `capped_grammar` does.
template <RowGrammar G = Rules>
GenerativeModel generative_model(const Alphabet& alphabet, std::size_t length,
                                 const Parameters& parameters = {}) {
  const auto outputs = [all = alphabet.all()](const Expression& program, const Assignment& theta,
                                              const std::vector<Object>& exemplars) {
    const PartSet pool = theta.at(1) != 0 && !exemplars.empty() ? symbols_in(exemplars) & all : all;
    RowDistribution rows = row_distribution<G>(program, pool);
    if (theta[0] != 0) rows = rows.either_way();
    return rows;
  };
  GenerativeModel model{capped_grammar(rule_table<G>, parameters, alphabet.size(), length),
                        {{"orient", parameters.theta.orient}, {"seen", parameters.theta.seen}},
                        outputs};
  std::vector<Slot> slots(length);
  for (std::size_t i = 0; i < length; ++i) slots[i].index = i;
  const Expression independent = program_of(std::vector<Let>(length), slots);
  // `G` may have other rules before these.
  const RuleId first = find_rule(rule_table<G>, describe(rule_table<Rules>, 0));
  ExpressionBuilder start(rule_table<G>);
  for (const Node& node : independent.nodes()) {
    start.add(static_cast<RuleId>(first + node.rule), node.payload);
  }
  model.start = start.build();
  return model;
}

}  // namespace mentalese::hlot
