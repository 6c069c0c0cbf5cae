#pragma once

// The hypothesis space of all the concepts that a language has for a few stimuli.

#include <cstddef>

#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/space/collapsed_space.hpp>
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

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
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

}  // namespace mentalese
#endif
