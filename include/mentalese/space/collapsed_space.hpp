#pragma once

// A hypothesis reaches the likelihood only through its extension, and the prior only through its
// rule counts, so a space collapses into classes of each.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/evaluate/classifier.hpp>
#include <mentalese/expression/expression.hpp>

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
RuleCounts count_rules(const Expression& expression);

/// A finite hypothesis space, in classes.
struct CollapsedSpace {
  /// The expressions that share a behaviour and their rule counts.
  struct Cell {
    /// A position in `behaviours`.
    std::uint32_t behaviour;
    /// A position in `counts`.
    std::uint32_t counts;
    /// How many expressions it stands for.
    double expressions;
  };

  /// The rules of its grammar.
  const RuleTable* table = nullptr;
  /// One shortest expression for each way of behaving.
  std::vector<Expression> behaviours{};
  /// The distinct rule counts.
  std::vector<RuleCounts> counts{};
  /// Each pair of a behaviour and rule counts that some expression has.
  std::vector<Cell> cells{};

  /// How many expressions it stands for.
  [[nodiscard]] double size() const {
    double total = 0;
    for (const Cell& cell : cells) total += cell.expressions;
    return total;
  }
};

namespace detail {

// A hash of what an expression says of some inputs. `extension` is working storage.
inline std::uint64_t behaviour_of(const Expression& expression,
                                  std::span<const AnyClassifier> classifiers, Bits& extension) {
  std::uint64_t hash = 0;
  for (const AnyClassifier& classifier : classifiers) {
    classifier(expression, extension);
    for (const std::uint64_t word : extension.words()) hash = mix(hash, word);
  }
  return hash;
}

}  // namespace detail

/// Collapses distinct hypotheses. Two behave alike if they agree on every input of every classifier
/// (as told by a 64-bit hash), so pass the classifiers of all the lists that will be predicted.
/// They run on `threads` threads, or on every core for 0. Throws if there are no hypotheses, or if
/// they and the classifiers are not all of one grammar.
CollapsedSpace collapse(std::span<const Expression> hypotheses,
                        std::span<const AnyClassifier> classifiers, std::size_t threads = 0);

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/space/impl/collapsed_space.hpp>
#endif
