#pragma once

// Answers from the distance of a stimulus to each category's centre, for lists of `Stimulus`
// inputs.

#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/study/context_model.hpp>

namespace mentalese {
namespace detail {

// For each question, the sum of `amount(member)` over a category's members of earlier sets that
// have the same `key`.
template <class Key, class Amount>
Term sum_over_members(std::span<const AnsweredList> lists, std::size_t label, const Key& key,
                      const Amount& amount) {
  Numbers sums;
  sums.reserve(trials_in(lists));
  for (const AnsweredList& list : lists) {
    std::map<double, double> sum_for;
    std::vector<Stimulus> unseen;  // members whose set has not ended
    for (const TrialPlace& place : questions_in({&list, 1})) {
      for (; place.object() == 0 && !unseen.empty(); unseen.pop_back())
        sum_for[key(unseen.back())] += amount(unseen.back());
      sums.push_back(sum_for[key(place.input<Stimulus>())]);
      if (list.label_of(place.question()) == label) unseen.push_back(place.input<Stimulus>());
    }
  }
  return Term(std::move(sums));
}

inline double one_for_any(const Stimulus& /*stimulus*/) { return 1; }

// How far each question is from a category's `members` of earlier sets, in one feature.
inline Term distance_to_centre(std::span<const AnsweredList> lists, const Feature& feature,
                               std::size_t label, const Term& members, const Term& baseline) {
  const auto coordinate = [&](const Stimulus& one) { return coordinate_of(one, feature); };
  // Where the centre would be if it were the stimulus.
  Term target = 1.0;
  if (feature.ordered) {
    Numbers own;
    for (const TrialPlace& place : questions_in(lists))
      own.push_back(coordinate(place.input<Stimulus>()));
    target = Term(std::move(own));
  }
  const Term sums = feature.ordered ? sum_over_members(lists, label, one_for_any, coordinate)
                                    : sum_over_members(lists, label, coordinate, one_for_any);
  const double middle = feature.ordered ? 0.5 : 1 / static_cast<double>(feature.values.size());
  const Term centre = (sums + baseline * middle) / members;
  // Rounded off at 0, where a crease would keep a fit from converging.
  return elementwise(centre, target, [](double a, double b) {
    const double distance = std::sqrt((a - b) * (a - b) + 1e-4);
    return Partials{distance, (a - b) / distance, (b - a) / distance};
  });
}

}  // namespace detail

/// A prototype model, as it learns: P(yes) for every trial of `lists`. A category's centre is the
/// mean of its members in earlier sets, and of `baseline` members at the middle of each feature. In
/// a nominal feature, the distance from it is the share of members that have another value. An
/// answer's log weight is minus its distances, each times `attention_` and the feature's name. The
/// features, the biases and `alpha` are as in `context_model`.
inline Term prototype_model(std::span<const AnsweredList> lists,
                            std::span<const Feature> features = {}) {
  const std::vector<Feature> found =
      features.empty() ? detail::features_in(lists) : std::vector<Feature>();
  if (features.empty()) features = found;
  const Term baseline = Parameter{"baseline", 1, 1e-3, 100};
  std::vector<Term> logs(detail::most_choices(lists), 0.0);
  for (std::size_t label = 0; label < logs.size(); ++label) {
    const Term members =
        baseline + detail::sum_over_members(lists, label, detail::one_for_any, detail::one_for_any);
    for (const Feature& feature : features) {
      logs[label] =
          logs[label] - Parameter{"attention_" + feature.name, 2, 0, 100} *
                            detail::distance_to_centre(lists, feature, label, members, baseline);
    }
  }
  return detail::answers_by(lists, logs);
}

/// The `prototype_model` over `features`, named `prototype`. They must be given if any is
/// continuous.
inline Candidate prototype_candidate(std::vector<Feature> features = {}) {
  return detail::candidate_over("prototype", std::move(features), prototype_model);
}

}  // namespace mentalese
