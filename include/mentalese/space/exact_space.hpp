#pragma once

// Hypothesis spaces from the table of all the concepts that a language has for a few stimuli.

#include <cstddef>
#include <span>
#include <vector>

#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/discoveries.hpp>
#include <mentalese/space/search.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// The most inputs that `exact_space` takes: 2^16 truth tables.
inline constexpr std::size_t max_exact_inputs = 16;

/// The whole language: every truth table that the grammar can give the classifier's inputs, each as
/// a shortest expression, with the sums from which `behaviour_masses` gives their probabilities.
/// The inputs must include every kind that will be predicted: a learner throws if it meets another.
///
/// Throws if there are more than `max_exact_inputs`, if the grammar has binders or constants, and
/// as `behaviour_table` does.
CollapsedSpace exact_space(const RuleTable& table, const AnyClassifier& classifier);

/// Where there are too many concepts to fit them all. It keeps the `first` rows of a `likeliest`
/// table from the start, and before each set, the `top` that are most probable given the earlier
/// labels, under the default `LabelNoise`. A cut never parts rows that tie.
Discoveries likeliest_concepts(const BehaviourTable<Bits>& table, const Lesson& lesson,
                               std::size_t first, std::size_t top);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <mentalese/inference/impl/behaviour_sums.hpp>
#include <mentalese/space/impl/listed_concepts.hpp>

namespace mentalese {

MENTALESE_INLINE CollapsedSpace exact_space(const RuleTable& table,
                                            const AnyClassifier& classifier) {
  detail::ListedConcepts listed(table, classifier);
  if (listed.truth.inputs > max_exact_inputs) {
    throw Error("there are ", listed.truth.inputs,
                " kinds of stimulus, and exact sums serve at most ", max_exact_inputs);
  }
  const auto sums = detail::table_of(listed.table, {.sums = true}).sums;
  CollapsedSpace all;
  listed.finish(all);
  CollapsedSpace space = detail::space_of(all.behaviours);
  space.known = std::move(all.known);
  space.sums = sums;
  return space;
}

MENTALESE_INLINE Discoveries likeliest_concepts(const BehaviourTable<Bits>& table,
                                                const Lesson& lesson, std::size_t first,
                                                std::size_t top) {
  if (table.rows.empty() || first == 0 || top == 0)
    throw Error("the number of hypotheses to keep must be at least 1");
  const Labels& labels = lesson.labels;
  const LabelNoise noise;
  const double mistake = std::log(noise.probability(true, false) / noise.probability(true, true));
  std::vector<Bits> extensions(table.rows.size());
  std::vector<double> scores;
  for (const BehaviourRow<Bits>& row : table.rows) {
    lesson.classifier(row.expression, extensions[scores.size()]);
    check_same_size("inputs", extensions[scores.size()].size(), "labels", labels.size());
    scores.push_back(-row.cost);
  }
  std::vector<bool> is_kept(scores.size());
  Discoveries discoveries(labels.sets());
  for (std::size_t set = 0; set < labels.sets(); ++set) {
    std::vector<double> best(std::min(set == 0 ? std::max(first, top) : top, scores.size()));
    std::partial_sort_copy(scores.begin(), scores.end(), best.begin(), best.end(), std::greater());
    for (std::size_t row = 0; row < scores.size(); ++row) {
      if (scores[row] > best.back() - 1e-6 && !is_kept[row]) {
        is_kept[row] = true;
        discoveries[set].push_back(table.rows[row].expression);
      }
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i)
        scores[row] += extensions[row][i] == labels[i] ? 0 : mistake;
    }
  }
  return discoveries;
}

}  // namespace mentalese
#endif
