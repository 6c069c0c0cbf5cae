#pragma once

// Terms that have one number for each trial of some lists, whatever their stimuli.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/running_sum.hpp>
#include <mentalese/study/answered_list.hpp>

namespace mentalese {
namespace detail {

// For each trial, the sum of `term` over its group. A group begins where `place_in_group` is 0.
inline Term group_totals(const Term& term, std::span<const AnsweredList> lists,
                         std::size_t (TrialPlace::*place_in_group)() const) {
  WeightedSums groups;
  std::vector<std::size_t> group_of;
  for (const TrialPlace& place : places_in(lists)) {
    if ((place.*place_in_group)() == 0) groups.add_sum();
    groups.add(group_of.size());
    group_of.push_back(groups.size() - 1);
  }
  const Term whole = checked(term, [trials = group_of.size()](auto numbers) {
    check_same_size("numbers", numbers.size(), "trials", trials);
  });
  return pick(groups.of(whole), group_of);
}

}  // namespace detail

/// A fixed term that holds `function(place)` for each of the `places_in` the lists.
template <std::invocable<const TrialPlace&> Function>
Term per_trial(std::span<const AnsweredList> lists, const Function& function) {
  Numbers numbers;
  for (const TrialPlace& place : places_in(lists))
    numbers.push_back(static_cast<double>(function(place)));
  return Term(std::move(numbers));
}

/// The true label of each trial, as 1 or 0, or one half if it is not shown. Only a `running_mean`
/// of it is fair to predict from.
inline Term true_labels(std::span<const AnsweredList> lists) {
  return per_trial(lists, [](const TrialPlace& place) {
    return place.has_feedback() ? static_cast<double>(place.label()) : 0.5;
  });
}

/// The mean of `term` over the earlier trials that had feedback, fading by `retention` a set. It
/// starts from one half, which counts as one trial.
inline Term running_mean(const Term& term, const Term& retention,
                         std::span<const AnsweredList> lists) {
  std::vector<Labels> labels;
  for (const AnsweredList& list : lists) labels.push_back(list.labels);
  const Term ones = per_trial(lists, [](const TrialPlace& place) { return place.has_feedback(); });
  const Term counted = std::ranges::all_of(labels, &Labels::are_plain) ? term : term * ones;
  return (running_sum(counted, retention, labels) + 0.5) /
         (running_sum(ones, retention, labels) + 1.0);
}

/// For each trial, the mean of `term` over the other objects of its set, or 0 if it is alone. When
/// evaluated, it throws unless `term` has a number for each trial.
inline Term mean_of_the_rest(const Term& term, std::span<const AnsweredList> lists) {
  const Term share = per_trial(lists, [](const TrialPlace& place) {
    return place.set_size() > 1 ? 1 / static_cast<double>(place.set_size() - 1) : 0;
  });
  return (detail::group_totals(term, lists, &TrialPlace::object) - term) * share;
}

}  // namespace mentalese
