#pragma once

// How a grammar's random expressions grow: whether they end, and how large they get.

#include <string>

#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// What happens when expressions are drawn from a grammar with no size cap.
struct Growth {
  /// The probability that a draw ends.
  double termination_probability = 1;
  /// The mean number of nodes, which may be infinite.
  double expected_size = 0;
  /// Empty if the expected size is finite. Otherwise it says so, and names the rule to weigh less.
  std::string warning{};
};

/// Finds the termination probability and the expected size of a draw from the start symbol.
Growth analyse(const Pcfg& pcfg);

/// A grammar that favours small expressions: each one's probability is multiplied by about
/// `discount` for each node (exactly, if no rule depends on the scope). With `discount` below one
/// its draws end and stay small, whatever the original, which makes it a good proposal. It has no
/// caps. Throws unless `discount` is above 0 and at most 1, or if it is so small that a weight
/// vanishes.
Pcfg discounted(const Pcfg& pcfg, double discount);

}  // namespace mentalese

#if MENTALESE_DEFINES(grammar)
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/grammar/impl/branching.hpp>

namespace mentalese {

MENTALESE_INLINE Growth analyse(const Pcfg& pcfg) {
  const detail::Branching process(pcfg);
  if (const auto sizes = process.expected_sizes()) return {1, sizes->front()};

  const std::vector<double> mass = process.mass(1);
  const auto runs_on = [&](std::size_t state) { return mass[state] < 1 - 1e-6; };
  const bool ends = !runs_on(0);
  const auto branching = [&](const detail::Branching::Production& p) {
    const auto children = std::count_if(p.children.begin(), p.children.end(),
                                        [&](std::size_t child) { return ends || runs_on(child); });
    return p.probability * static_cast<double>(children - 1);
  };
  const auto culprit =
      std::max_element(process.productions.begin(), process.productions.end(),
                       [&](const auto& a, const auto& b) { return branching(a) < branching(b); });
  return {
      ends ? 1 : mass[0], std::numeric_limits<double>::infinity(),
      join_text(
          ends ? "expressions end, but their expected size is infinite"
               : join_text("an expression ends with probability ", std::round(mass[0] * 1e4) / 1e4),
          "; the rule that branches most is '", describe(pcfg.table(), culprit->rule), "'")};
}

MENTALESE_INLINE Pcfg discounted(const Pcfg& pcfg, double discount) {
  if (!(discount > 0 && discount <= 1)) {
    throw Error("the discount must be above 0 and at most 1, but is ", discount);
  }
  if (pcfg.has_caps()) return discounted(pcfg.without_caps(), discount);
  const detail::Branching process(pcfg);
  const std::vector<double> mass = process.mass(discount);
  std::vector<double> weights = pcfg.weights();
  for (const auto& production : process.productions) {
    weights[production.rule] = pcfg.weights()[production.rule] *
                               detail::Branching::term(production, mass) / production.probability;
    if (!(weights[production.rule] > 0)) {
      throw Error("a discount of ", discount, " is too small: it leaves no weight for '",
                  describe(pcfg.table(), production.rule), '\'');
    }
  }
  return pcfg.with_all_weights(std::move(weights));
}

}  // namespace mentalese

#endif
