#pragma once

// Models for the lists of `io::read_trials`, in the terms of `compare_candidates`.

#include <vector>

#include <mentalese/wudsy/candidates.hpp>
#include <mentalese/wudsy/feature_language.hpp>

namespace mentalese::wudsy {

/// As for the paper's language of the same name, but over your own features.
inline Candidate language_candidate(const FeatureLanguage& language,
                                    const LearnerOptions& options = {}) {
  return detail::scene_candidate(
      language.name(), language.table(),
      [language](const std::vector<Scene>& scenes) { return language.classifier(scenes); },
      options);
}

}  // namespace mentalese::wudsy
