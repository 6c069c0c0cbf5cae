#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/partition.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

MENTALESE_INLINE RuleCounts count_rules(const Expression& expression) {
  std::vector<Node> nodes(expression.nodes().begin(), expression.nodes().end());
  std::sort(nodes.begin(), nodes.end(),
            [](const Node& a, const Node& b) { return a.rule < b.rule; });
  RuleCounts counts;
  for (const Node& node : nodes) {
    if (counts.uses.empty() || counts.uses.back().first != node.rule)
      counts.uses.emplace_back(node.rule, 0);
    ++counts.uses.back().second;
    counts.log_payload += log_payload_probability(expression.table(), node);
  }
  return counts;
}

MENTALESE_INLINE CollapsedSpace collapse(std::span<const Expression> hypotheses,
                                         std::span<const AnyClassifier> classifiers,
                                         std::size_t threads) {
  if (hypotheses.empty()) throw Error("the hypothesis space is empty");
  if (hypotheses.front().size() == 0) throw Error("the first hypothesis is an empty expression");
  const RuleTable& table = hypotheses.front().table();
  for (const Expression& hypothesis : hypotheses) check_grammar(hypothesis, table);
  std::vector<std::uint64_t> fingerprints(hypotheses.size());
  parallel_for(hypotheses.size(), threads, [&](std::size_t i) {
    Bits extension;
    fingerprints[i] = detail::behaviour_of(hypotheses[i], classifiers, extension);
  });

  detail::Partition<std::uint64_t, Expression> behaviours;
  detail::Partition<RuleCounts, RuleCounts> counts;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> cells;
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    const auto size = static_cast<double>(hypotheses[i].size());
    const RuleCounts own = count_rules(hypotheses[i]);
    ++cells[{static_cast<std::uint32_t>(counts.add(own, own)),
             static_cast<std::uint32_t>(behaviours.add(fingerprints[i], hypotheses[i], size))}];
  }
  CollapsedSpace space{&table, std::move(behaviours.representatives),
                       std::move(counts.representatives)};
  for (const auto& [ids, expressions] : cells)
    space.cells.push_back({ids.second, ids.first, expressions});
  return space;
}

}  // namespace mentalese
