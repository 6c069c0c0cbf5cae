#pragma once

// What the two enumerations within a `PriorBound` share.

#include <cstddef>
#include <vector>

#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/model/polya_urn.hpp>
#include <mentalese/space/prior_bound.hpp>

namespace mentalese::detail {

// The running log prior of a multiset of rules. It only falls as rules are added.
inline RuleTally uniform_urns(const RuleTable& table, const PriorBound& bound) {
  refuse_constants(table);
  check_size_cap(bound.size_cap);
  return RuleTally(PolyaUrn(table,
                            without_unused_rules(table, std::vector<double>(table.rules.size(), 1)),
                            bound.size_cap + 1));
}

// Rounding must not decide whether an expression exactly on the bound is in.
inline double lowest_log_prior(const PriorBound& bound) {
  if (!(bound.nats >= 0)) throw Error("the bound must be 0 or more, but is ", bound.nats);
  return -bound.nats - 1e-9;
}

inline void check_stored(std::size_t stored, const PriorBound& bound) {
  if (stored > bound.max_stored) {
    throw Error("a bound of ", bound.nats, " nats needs more than the limit of ", bound.max_stored,
                " stored items; lower the bound");
  }
}

}  // namespace mentalese::detail
