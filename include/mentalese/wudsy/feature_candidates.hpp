#pragma once

// Models for the lists of `read_trials`, in the terms of `compare_candidates`.

#include <set>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/wudsy/candidates.hpp>
#include <mentalese/wudsy/feature_language.hpp>

namespace mentalese::wudsy {

/// Each distinct object of some lists that `read_trials` made, alone in a set. Throws for any other
/// kind of list.
inline List kinds_of_object(std::span<const AnsweredList> lists) {
  List kinds;
  std::set<decltype(Object::extra)> seen;
  for (const AnsweredList& list : lists) {
    for (const Place& place : places_in({&list.inputs_as<List>(), 1})) {
      if (seen.insert(place.trial().object.extra).second) kinds.sets.push_back({place.trial()});
    }
  }
  return kinds;
}

/// As for the paper's language of the same name, but over your own features.
inline Candidate language_candidate(const FeatureLanguage& language,
                                    const LearnerOptions& options = {}) {
  Candidate candidate =
      language_candidate(Language{language.name(), &language.table(), nullptr, nullptr}, options);
  candidate.classifier = [language](const AnsweredList& list) {
    return language.classifier(list.inputs_as<List>());
  };
  if (candidate.truth_table) {
    candidate.truth_table = [language](std::span<const AnsweredList> lists) {
      return language.classifier(kinds_of_object(lists));
    };
  }
  return candidate;
}

/// The `context_model` over `features`, named `gcm`. With none, it reads the paper's objects.
inline Candidate context_candidate(std::vector<Feature> features = {}) {
  Candidate candidate{"gcm"};
  for (const Feature& feature : features)
    candidate.revision +=
        join_text(feature.name, feature.ordered ? '<' : '=', listed(feature.values));
  candidate.model = [features = std::move(features)](const ModelContext& context) {
    return context_model(detail::lists_behind(context.lists), features);
  };
  return candidate;
}

}  // namespace mentalese::wudsy
