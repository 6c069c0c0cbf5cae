#pragma once

// A hypothesis reaches the likelihood only through its extension, and the prior only through its
// rule counts, so a space collapses into classes of each.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/evaluate/classifier.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/prebuilt.hpp>

// An enumerated space only counts the expressions that share a truth table, so it cannot tell them
// apart on a new kind of input. A few subtrees, the witnesses, show whether an input is new.

namespace mentalese {
namespace detail {

struct KnownKinds {
  std::vector<Expression> witnesses{};
  std::vector<std::uint64_t> kinds{};  // in order

  // For each input, a hash of what the witnesses say of it.
  [[nodiscard]] std::vector<std::uint64_t> kinds_in(const AnyClassifier& classifier) const {
    std::vector<std::uint64_t> hashes;
    Bits extension;
    for (const Expression& witness : witnesses) {
      classifier(witness, extension);
      hashes.resize(extension.size());
      for (std::size_t i = 0; i < hashes.size(); ++i)
        hashes[i] = mix(hashes[i], extension[i] ? 2 : 1);
    }
    return hashes;
  }

  void check(const AnyClassifier& classifier) const {
    const std::vector<std::uint64_t> met = kinds_in(classifier);
    for (std::size_t i = 0; i < met.size(); ++i) {
      if (std::ranges::binary_search(kinds, met[i])) continue;
      throw Error("input ", i + 1, " of a list is of a kind that the space was not enumerated on, ",
                  "so the space cannot predict it; give the function that made it a ",
                  "classifier for every kind of input, held-out ones included");
    }
  }
};

class BehaviourSums;

}  // namespace detail

/// All that a prior needs to know of an expression.
struct RuleCounts {
  /// Each rule that is used and how often, in order of rule.
  std::vector<std::pair<RuleId, std::uint16_t>> uses;
  /// The log probability of its choices of variables and constants.
  double log_payload = 0;
  /// Those of the uses that have a type of variable in scope which the root has not, each with its
  /// `Scope::occupancy`, in order. A PCFG's probabilities differ there.
  std::vector<std::pair<RuleId, std::uint8_t>> inner_uses{};

  friend bool operator==(const RuleCounts&, const RuleCounts&) = default;
  /// An order, for maps.
  friend bool operator<(const RuleCounts& a, const RuleCounts& b) {
    return std::tie(a.uses, a.log_payload, a.inner_uses) <
           std::tie(b.uses, b.log_payload, b.inner_uses);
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
  /// The hypotheses, to each of which `prior_mass` gives a number. In an enumerated space each is a
  /// shortest of all those that behave as it does, and stands for them.
  std::vector<Expression> behaviours{};
  /// The distinct rule counts.
  std::vector<RuleCounts> counts{};
  /// Each pair of a behaviour and rule counts that some expression has.
  std::vector<Cell> cells{};
  /// If `collapse` made the space, a number for each behaviour, from 0. Those that agree on the
  /// inputs that it was given have the same.
  std::vector<std::uint32_t> classes{};
  /// If the space was enumerated, the kinds of input that it can predict.
  detail::KnownKinds known{};

  /// If `exact_space` made it, what gives the mass of each behaviour over the whole language.
  std::shared_ptr<const detail::BehaviourSums> sums{};

  /// How many ways of behaving it has on the inputs that it was made for.
  [[nodiscard]] std::size_t concepts() const {
    return classes.empty() ? behaviours.size() : std::size_t{1} + std::ranges::max(classes);
  }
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

struct Classes {
  std::vector<Expression> shortest;  // by class
  std::vector<std::uint32_t> of;     // by expression
};

// Expressions of two `earlier` classes, if there are any, stay apart.
Classes sort_by_behaviour(std::span<const Expression> expressions,
                          std::span<const AnyClassifier> classifiers, std::size_t threads,
                          std::span<const std::uint32_t> earlier = {});

// The space whose behaviours are the given classes of some hypotheses; or with none, they
// themselves.
CollapsedSpace space_of(std::span<const Expression> hypotheses, Classes behaviours = {});

// Like `collapse`, but keeps only one expression of each class, so it serves no other inputs.
CollapsedSpace collapse_for_good(std::span<const Expression> hypotheses,
                                 std::span<const AnyClassifier> classifiers, std::size_t threads);

}  // namespace detail

/// Makes a space of distinct hypotheses, and sorts them into `classes`: two are in one class if
/// they agree on every input of every classifier (as told by a 64-bit hash). The space keeps them
/// all, and a learner divides the classes that its own inputs tell apart, so it can predict any
/// list. The classifiers run on `threads` threads, or on every core for 0. Throws if there are no
/// hypotheses, or if they and the classifiers are not all of one grammar.
CollapsedSpace collapse(std::span<const Expression> hypotheses,
                        std::span<const AnyClassifier> classifiers, std::size_t threads = 0);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)

#include <map>
#include <numeric>

#include <mentalese/inference/merge.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/support/parallel.hpp>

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
    if (node.scope.occupancy() != expression.table().outer_scope.occupancy())
      counts.inner_uses.emplace_back(node.rule, static_cast<std::uint8_t>(node.scope.occupancy()));
  }
  std::ranges::sort(counts.inner_uses);
  return counts;
}

namespace detail {

MENTALESE_INLINE Classes sort_by_behaviour(std::span<const Expression> expressions,
                                           std::span<const AnyClassifier> classifiers,
                                           std::size_t threads,
                                           std::span<const std::uint32_t> earlier) {
  if (expressions.empty()) throw Error("the hypothesis space is empty");
  if (expressions.front().size() == 0) throw Error("the first hypothesis is an empty expression");
  for (const Expression& expression : expressions)
    check_grammar(expression, expressions.front().table());
  std::vector<std::uint64_t> keys(expressions.size());
  parallel_for(expressions.size(), threads, [&](std::size_t i) {
    Bits extension;
    keys[i] =
        mix(behaviour_of(expressions[i], classifiers, extension), earlier.empty() ? 0 : earlier[i]);
  });
  Partition<std::uint64_t, Expression> classes;
  std::vector<std::uint32_t> of;
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const auto size = static_cast<double>(expressions[i].size());
    of.push_back(static_cast<std::uint32_t>(classes.add(keys[i], expressions[i], size)));
  }
  return {std::move(classes.representatives), std::move(of)};
}

MENTALESE_INLINE CollapsedSpace space_of(std::span<const Expression> hypotheses,
                                         Classes behaviours) {
  if (behaviours.of.empty()) {
    behaviours = {{hypotheses.begin(), hypotheses.end()},
                  std::vector<std::uint32_t>(hypotheses.size())};
    std::iota(behaviours.of.begin(), behaviours.of.end(), 0U);
  }
  Partition<RuleCounts, RuleCounts> counts;
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> cells;
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    const RuleCounts own = count_rules(hypotheses[i]);
    ++cells[{static_cast<std::uint32_t>(counts.add(own, own)), behaviours.of[i]}];
  }
  CollapsedSpace space{&hypotheses.front().table(), std::move(behaviours.shortest),
                       std::move(counts.representatives)};
  for (const auto& [ids, expressions] : cells)
    space.cells.push_back({ids.second, ids.first, expressions});
  return space;
}

MENTALESE_INLINE CollapsedSpace collapse_for_good(std::span<const Expression> hypotheses,
                                                  std::span<const AnyClassifier> classifiers,
                                                  std::size_t threads) {
  return space_of(hypotheses, sort_by_behaviour(hypotheses, classifiers, threads));
}

}  // namespace detail

MENTALESE_INLINE CollapsedSpace collapse(std::span<const Expression> hypotheses,
                                         std::span<const AnyClassifier> classifiers,
                                         std::size_t threads) {
  std::vector<std::uint32_t> classes =
      detail::sort_by_behaviour(hypotheses, classifiers, threads).of;
  CollapsedSpace space = detail::space_of(hypotheses);
  space.classes = std::move(classes);
  return space;
}

}  // namespace mentalese

#endif
