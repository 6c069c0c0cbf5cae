#pragma once

// A hypothesis's shape is all of it but the values of its real constants. The search fits those, so
// it counts hypotheses of one shape as one.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include <mentalese/expression/lexicon.hpp>

namespace mentalese::detail {

// A distribution with no `nudge` may allow only some values, whatever its density says.
inline bool is_tunable(const RuleInfo& rule) {
  return rule.constant.nudge != nullptr && !rule.constant.is_integer;
}

// How far two fits of the same idea may differ in their scores.
inline double slack_of(double score) { return 0.01 + 1e-6 * std::abs(score); }

// A hash of the shape, if there is any constant to fit.
inline std::optional<std::uint64_t> shape_of(const Lexicon& lexicon) {
  std::uint64_t hash = 0;
  bool has_constant = false;
  for (const Expression& word : lexicon.words) {
    const RuleInfo* rules = word.table().rules.data();
    for (const Node& node : word.nodes()) {
      const bool is_free = is_tunable(rules[node.rule]);
      has_constant = has_constant || is_free;
      hash = std::rotl(hash, 7) + mix(node.rule, is_free ? 0 : node.payload);
      hash *= 0x9e3779b97f4a7c15U;
    }
  }
  return has_constant ? std::optional(mix(hash, 1U)) : std::nullopt;
}

}  // namespace mentalese::detail
