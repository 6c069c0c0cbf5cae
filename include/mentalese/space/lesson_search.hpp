#pragma once

// Finding a list's hypotheses by evolution, as `search` does.

#include <cstddef>
#include <span>

#include <mentalese/space/search.hpp>
#include <mentalese/space/simplest_concepts.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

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
                          SearchSettings settings, std::span<const Expression> founders = {});

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
#include <mentalese/space/impl/lesson_search.hpp>
#endif
