#pragma once

// A hypothesis space that leaves out no concept, for experiments with few kinds of stimulus.

#include <cstddef>

#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// The most inputs that `shortest_space` takes: 2^12 truth tables.
inline constexpr std::size_t max_shortest_inputs = 12;

/// For every truth table that the grammar can give the classifier's inputs, all the expressions
/// with the fewest nodes. It uses no labels, no random numbers and no bound. The inputs must
/// include every kind that will be predicted: a learner throws if it meets another.
///
/// Throws if there are more than `max_shortest_inputs` inputs, if the grammar has binders or
/// constants, or if it has over 100,000 subtrees that are not Boolean.
CollapsedSpace shortest_space(const RuleTable& table, const AnyClassifier& classifier);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
#include <cstdint>
#include <map>
#include <vector>

#include <mentalese/inference/impl/cheapest_first.hpp>
#include <mentalese/space/impl/listed_concepts.hpp>

namespace mentalese {

namespace detail {

// How many subtrees use each rule so often.
using UseTally = std::map<std::vector<std::uint16_t>, double>;

inline UseTally each_with_each(const UseTally& first, const UseTally& second) {
  UseTally both;
  for (const auto& [uses, count] : first) {
    for (const auto& [more, ways] : second) {
      std::vector<std::uint16_t> sum = more;
      for (std::size_t i = 0; i < sum.size(); ++i)
        sum[i] = static_cast<std::uint16_t>(sum[i] + uses[i]);
      both[sum] += count * ways;
    }
  }
  return both;
}

}  // namespace detail

MENTALESE_INLINE CollapsedSpace shortest_space(const RuleTable& table,
                                               const AnyClassifier& classifier) {
  detail::ListedConcepts listed(table, classifier);
  if (listed.truth.inputs > max_shortest_inputs) {
    throw Error("there are ", listed.truth.inputs,
                " kinds of stimulus, and every truth table can be listed for at most ",
                max_shortest_inputs);
  }
  std::vector<std::vector<detail::UseTally>> tallies(
      listed.table.places.size());  // by place and entry
  std::size_t others = 0;
  const auto add = [&](const detail::CheapestFirst::Found& one) {
    if (!listed.table.places[one.way.place].compares && ++others > 100'000)
      throw Error("the language has too many subtrees that are not Boolean");
    std::vector<std::uint16_t> uses(table.rules.size());
    uses[one.way.recipe.node.rule] = 1;
    detail::UseTally own{{uses, 1}};
    for (std::size_t i = 0; const std::uint32_t place : one.way.children)
      own = detail::each_with_each(own, tallies[place][one.children[i++]]);
    if (one.is_new) tallies[one.way.place].emplace_back();
    for (const auto& [all, count] : own) tallies[one.way.place][one.entry][all] += count;
  };
  detail::CheapestFirst(listed.table, [](const auto& /*way*/) { return 1.0; }).grow(add, [] {
    return true;
  });

  CollapsedSpace space{&table};
  std::map<std::vector<std::uint16_t>, std::uint32_t> numbers;
  for (std::uint32_t behaviour = 0; behaviour < tallies[0].size(); ++behaviour) {
    for (const auto& [uses, count] : tallies[0][behaviour]) {
      const auto [number, is_new] = numbers.try_emplace(uses, numbers.size());
      if (is_new) space.counts.push_back(detail::counts_of(uses));
      space.cells.push_back({behaviour, number->second, count});
    }
  }
  listed.finish(space);
  return space;
}

}  // namespace mentalese
#endif
