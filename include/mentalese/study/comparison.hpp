#pragma once

// Which of several models best predicts people's answers? To keep the results in a folder, from
// which a run can be resumed and a report made, see <mentalese/io/comparison_folder.hpp>.

#include <vector>

#include <mentalese/study/candidate.hpp>
#include <mentalese/study/comparison_results.hpp>
#include <mentalese/study/comparison_settings.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// For each candidate: finds a finite hypothesis space, fits the model's parameters to the answers
/// on the training lists, and scores the answers that were held out. Then it ranks them.
///
/// With several ranks, each makes the same call and gets the same results. Before any long work it
/// throws if a setting is out of range, a candidate is incomplete or cannot read the lists, a name
/// is repeated, nothing is held out or answered, or the ranks were given different arguments.
ComparisonResults compare_candidates(AnsweredLists lists, const std::vector<Candidate>& candidates,
                                     const ComparisonSettings& settings = {},
                                     const ComparisonResources& resources = {});

}  // namespace mentalese

#if MENTALESE_DEFINES(study)
#include <mentalese/study/impl/comparison.hpp>
#endif
