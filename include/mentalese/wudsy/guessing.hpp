#pragma once

// What may sway someone who is not following a rule. Each term has one number for each trial, and
// reads only the objects on view and the labels of earlier sets.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/running_sum.hpp>
#include <mentalese/wudsy/baselines.hpp>
#include <mentalese/wudsy/study.hpp>

namespace mentalese::wudsy {

/// The true label of each trial, as 1 or 0. Only a `running_mean` of it is fair to predict from.
inline Term true_labels(std::span<const List> lists) {
  return per_trial(lists, [](const Place& place) { return place.trial().label; });
}

/// The mean of `term` over the earlier sets, fading by `retention` a set. It starts from one half,
/// which counts as one trial.
inline Term running_mean(const Term& term, const Term& retention, std::span<const List> lists) {
  std::vector<Labels> labels;
  for (const List& list : lists) labels.push_back(labels_of(list));
  const Term ones = per_trial(lists, [](const Place& /*place*/) { return 1; });
  return (running_sum(term, retention, labels) + 0.5) /
         (running_sum(ones, retention, labels) + 1.0);
}

/// For each trial, the mean of `term` over the other objects of its set, or 0 if it is alone. When
/// evaluated, it throws unless `term` has a number for each trial.
inline Term mean_of_the_rest(const Term& term, std::span<const List> lists) {
  std::vector<std::size_t> sizes;
  for (const List& list : lists) {
    for (const std::vector<Trial>& set : list.sets) sizes.push_back(set.size());
  }
  // This is symmetric, so it also pulls slopes back.
  const auto average = [sizes](std::span<const double> values) {
    check_same_size("numbers", values.size(), "trials", std::reduce(sizes.begin(), sizes.end()));
    Numbers means;
    for (const std::size_t size : sizes) {
      const auto set = values.subspan(means.size(), size);
      const double sum = std::reduce(set.begin(), set.end());
      for (const double own : set)
        means.push_back(size > 1 ? (sum - own) / static_cast<double>(size - 1) : 0);
    }
    return means;
  };
  return {{term}, [average](const auto& inputs) {
            return Computed{average(inputs[0]), [&average](const Numbers& slopes) {
                              return std::vector<Numbers>{average(slopes)};
                            }};
          }};
}

/// The log odds of a true label among earlier objects, weighted by similarity and recency.
inline Term similarity_log_odds(std::span<const List> lists) {
  return exemplar_log_odds(lists, {}, "similarity_", Parameter{"similarity_beta", 0.5, -5, 10},
                           Parameter{"similarity_baseline", 0.1, 1e-6, 10});
}

/// Log odds from the look of the display: how many objects it has, whether this one comes first,
/// its size, whether it is the largest, and whether its shape or color stands alone.
inline Term display_log_odds(std::span<const List> lists) {
  const auto cue = [&](const char* name, auto measure) {
    return Parameter{join_text("display_", name), 0, -10, 10} * per_trial(lists, measure);
  };
  // Whether no other object of the set stands in some relation to this one.
  const auto no_other = [](auto related) {
    return [related](const Place& place) {
      const std::vector<Trial>& set = place.list.sets[place.set];
      return set.size() > 1 && std::none_of(set.begin(), set.end(), [&](const Trial& other) {
               return &other != &place.trial() && related(other.object, place.trial().object);
             });
    };
  };
  return cue("count",
             [](const Place& place) {
               return std::log(static_cast<double>(place.list.sets[place.set].size()));
             }) +
         cue("first", [](const Place& place) { return place.object == 0; }) +
         cue("size", [](const Place& place) { return place.trial().object.size; }) +
         cue("largest",
             no_other([](const Object& a, const Object& b) { return a.size >= b.size; })) +
         cue("lone_shape",
             no_other([](const Object& a, const Object& b) { return a.shape == b.shape; })) +
         cue("lone_color",
             no_other([](const Object& a, const Object& b) { return a.color == b.color; }));
}

}  // namespace mentalese::wudsy
