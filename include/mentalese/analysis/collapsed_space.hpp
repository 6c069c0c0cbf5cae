#pragma once

// A hypothesis reaches the likelihood only through its extension, and the prior only through its
// rule counts, so a space collapses into classes of each.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <tsl/robin_map.h>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// All that a prior needs to know of an expression.
struct RuleCounts {
  /// Each rule that is used and how often, in order of rule.
  std::vector<std::pair<RuleId, std::uint16_t>> uses;
  /// The log probability of its choices of variables and constants.
  double log_payload = 0;

  friend bool operator==(const RuleCounts&, const RuleCounts&) = default;
  /// An order, for maps.
  friend bool operator<(const RuleCounts& a, const RuleCounts& b) {
    return a.uses != b.uses ? a.uses < b.uses : a.log_payload < b.log_payload;
  }
};

/// Counts the rules of an expression.
inline RuleCounts count_rules(const Expression& expression) {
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

/// A finite hypothesis space, in classes.
struct CollapsedSpace {
  /// The expressions that share a behaviour and their rule counts.
  struct Cell {
    std::uint32_t behaviour;
    std::uint32_t counts;
    double expressions;
  };

  const RuleTable* table = nullptr;
  /// One shortest expression for each way of behaving.
  std::vector<Expression> behaviours{};
  /// The distinct rule counts.
  std::vector<RuleCounts> counts{};
  std::vector<Cell> cells{};

  /// How many expressions it stands for.
  [[nodiscard]] double size() const {
    double total = 0;
    for (const Cell& cell : cells) total += cell.expressions;
    return total;
  }
};

/// Collapses distinct hypotheses. Two behave alike if they agree on every input of every classifier
/// (as told by a 64-bit hash), so pass the classifiers of all the lists that will be predicted.
inline CollapsedSpace collapse(std::span<const Expression> hypotheses,
                               std::span<const AnyClassifier> classifiers,
                               std::size_t threads = 0) {
  if (hypotheses.empty()) throw Error("the hypothesis space is empty");
  std::vector<std::uint64_t> fingerprints(hypotheses.size());
  parallel_for(hypotheses.size(), threads, [&](std::size_t i) {
    Bits extension;
    for (const AnyClassifier& classifier : classifiers) {
      classifier(hypotheses[i], extension);
      for (const std::uint64_t word : extension.words())
        fingerprints[i] = mix(fingerprints[i], word);
    }
  });

  CollapsedSpace space{&hypotheses.front().table()};
  tsl::robin_map<std::uint64_t, std::uint32_t> behaviour_ids;
  std::map<RuleCounts, std::uint32_t> count_ids;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> cells;
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    check_grammar(hypotheses[i], *space.table);
    const auto [behaviour, new_behaviour] = behaviour_ids.try_emplace(
        fingerprints[i], static_cast<std::uint32_t>(behaviour_ids.size()));
    if (new_behaviour) space.behaviours.push_back(hypotheses[i]);
    Expression& shortest = space.behaviours[behaviour->second];
    if (hypotheses[i].size() < shortest.size()) shortest = hypotheses[i];
    const auto [counts, new_counts] = count_ids.try_emplace(
        count_rules(hypotheses[i]), static_cast<std::uint32_t>(count_ids.size()));
    if (new_counts) space.counts.push_back(counts->first);
    ++cells[{counts->second, behaviour->second}];
  }
  for (const auto& [ids, expressions] : cells)
    space.cells.push_back({ids.second, ids.first, expressions});
  return space;
}

}  // namespace mentalese
