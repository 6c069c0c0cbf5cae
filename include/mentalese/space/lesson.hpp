#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/evaluate/classifier.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/grammar/growth.hpp>
#include <mentalese/model/label_noise.hpp>

namespace mentalese {

/// When a hypothesis joins the space of one list.
struct Arrival {
  /// Its position among the space's behaviours.
  std::uint32_t hypothesis;
  /// A learner considers it once it has taken in this many sets.
  std::uint32_t sets_seen;

  friend bool operator==(const Arrival&, const Arrival&) = default;
};

/// What learners see of one list: its inputs, behind a grammar's evaluator, and their true labels.
/// It holds no responses, so a model that is built from lessons cannot look at them.
struct Lesson {
  AnyClassifier classifier;
  Labels labels;
  /// The part of a space that serves this list, each hypothesis once and in order of `sets_seen`,
  /// from 0. If this is empty, all of the space does throughout.
  std::vector<Arrival> arrivals{};

  /// A structured binding of a lesson has two names: `auto [classifier, labels] = lesson`.
  template <std::size_t Index, class L>
  requires std::same_as<std::remove_cvref_t<L>, Lesson>
  friend auto&& get(L&& lesson) {
    if constexpr (Index == 0) {
      return std::forward<L>(lesson).classifier;
    } else {
      return std::forward<L>(lesson).labels;
    }
  }
};

namespace detail {

// Labels in the same sets, with the label and weight `make(i)` for every `stride`th input.
template <class Make>
Labels relabelled(const Labels& given, std::size_t stride, const Make& make) {
  Labels made;
  for (std::size_t set = 0; set < given.sets(); ++set) {
    std::vector<bool> labels;
    std::vector<double> weights;
    for (std::size_t i = given.start(set); i < given.start(set + 1); i += stride) {
      const auto [label, weight] = make(i);
      labels.push_back(label);
      weights.push_back(weight);
    }
    made.add_set(labels, weights);
  }
  return made;
}

inline void check_arrivals(const Lesson& lesson, std::size_t behaviours) {
  const std::vector<Arrival>& all = lesson.arrivals;
  if (all.empty()) return;
  if (all.front().sets_seen > 0 || !std::ranges::is_sorted(all, {}, &Arrival::sets_seen))
    throw Error("a lesson's arrivals must be in order of sets seen, from 0");
  std::vector<bool> has_arrived(behaviours);
  for (const Arrival& arrival : all) {
    if (arrival.hypothesis >= behaviours || has_arrived[arrival.hypothesis])
      throw Error("hypothesis ", arrival.hypothesis, " arrives twice, or is not in the space");
    has_arrived[arrival.hypothesis] = true;
  }
}

}  // namespace detail

/// The classifiers of some lessons, for `collapse`.
inline std::vector<AnyClassifier> classifiers_of(std::span<const Lesson> lessons) {
  std::vector<AnyClassifier> classifiers;
  for (const Lesson& lesson : lessons) classifiers.push_back(lesson.classifier);
  return classifiers;
}

}  // namespace mentalese

template <>
struct std::tuple_size<mentalese::Lesson> : std::integral_constant<std::size_t, 2> {};

template <std::size_t Index>
struct std::tuple_element<Index, mentalese::Lesson>
    : std::conditional<Index == 0, mentalese::AnyClassifier, mentalese::Labels> {};

// A grammar whose hypotheses may describe either category has the same posterior, mirrored, when
// the labels change places. A random search is made to respect that here.

namespace mentalese::detail {

// The expression with the other of the start symbol's two rules at its root.
inline Expression with_other_root(const Expression& expression) {
  const RuleTable& table = expression.table();
  std::vector<Node> nodes(expression.nodes().begin(), expression.nodes().end());
  for (RuleId id = 0; id < table.rule_count(); ++id) {
    if (table.rules[id].nonterminal == 0 && id != expression[0].rule) nodes[0].rule = id;
  }
  return {table, std::move(nodes)};
}

// Whether the start symbol, which never recurs, has just two rules, alike in all but that each
// says the opposite of the other.
inline bool has_opposites(const RuleTable& table, const AnyClassifier& classifier) {
  std::vector<const RuleInfo*> roots;
  for (const RuleInfo& rule : table.rules) {
    if (rule.nonterminal == 0) roots.push_back(&rule);
    if (std::ranges::count(rule.children(), 0, &Child::nonterminal) > 0) return false;
  }
  if (roots.size() != 2 || roots[0]->weight != roots[1]->weight || roots[0]->arity != 1 ||
      !std::ranges::equal(roots[0]->children(), roots[1]->children()))
    return false;
  Random random(1);
  const Expression any = Generator(discounted(table, 0.5))(random, max_size_cap);
  Bits one;
  Bits other;
  classifier(any, one);
  classifier(with_other_root(any), other);
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (one[i] == other[i]) return false;
  }
  return true;
}

}  // namespace mentalese::detail
