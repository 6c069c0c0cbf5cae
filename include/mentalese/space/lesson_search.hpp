#pragma once

// Finding a list's hypotheses by evolution, as `search` does.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/space/search.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

namespace detail {

struct Founders {
  std::vector<Expression> expressions{};
  bool complete = false;  // whether the grammar can label the probes' inputs in no other way
};

Founders likeliest_concepts(const RuleTable& table, std::span<const AnyClassifier> probes,
                            TableOptions limits, std::size_t size_cap);

}  // namespace detail

/// The likeliest expression under a grammar's PCFG for each way of behaving on the inputs of
/// `probes`, likeliest first and within the learner's size cap. It reads no label. It ends at
/// about `count` of them, or sooner where most of what it tries is nothing new.
inline std::vector<Expression> simplest_concepts(
    const RuleTable& table, std::span<const AnyClassifier> probes, std::size_t count,
    const ConceptLearner& learner = SearchSettings{}.learner) {
  const Budget budget{.steps = 100 * std::min<std::size_t>(count, UINT32_MAX) + 100};
  return detail::likeliest_concepts(table, probes, {.rows = count, .budget = budget},
                                    learner.size_cap)
      .expressions;
}

/// Before each set of a lesson, keeps the `settings.top` most probable ways of labelling the inputs
/// so far and that set's, each as its likeliest expression. One population lives through the list,
/// and takes `settings.steps` steps before each set. It draws on `founders`, such as the
/// `simplest_concepts`, which should come likeliest first and may be none. If they hold every
/// concept, the steps may be 0. What is kept after n sets depends on no later label, and on no
/// input after the next set. `index` picks the random stream.
///
/// Throws if a setting is out of range, if a founder is of another grammar, or if no hypothesis
/// that it meets is possible.
Discoveries evolve_lesson(const RuleTable& table, const Lesson& lesson, std::size_t index,
                          const SearchSettings& settings,
                          std::span<const Expression> founders = {});

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
#include <mentalese/space/impl/lesson_search.hpp>
#endif
