#pragma once

// H-LOT as a `GenerativeModel`: its grammar and its theta, open to further rules.

#include <cstddef>
#include <cstdint>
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
  Program independent;
  independent.lets.resize(length);
  independent.slots.resize(length);
  for (std::uint16_t i = 0; Slot & slot : independent.slots) slot.index = i++;
  // `G` may have rules before these, so each is found by name.
  ExpressionBuilder start(rule_table<G>);
  const Expression own = to_expression(independent);
  for (const Node& node : own.nodes()) {
    start.add(find_rule(rule_table<G>, describe(own.table(), node.rule)), node.payload);
  }
  model.start = start.build();
  return model;
}

}  // namespace mentalese::hlot
