#pragma once

// Leaving out people who gave up early, or did far worse than the rest.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <mentalese/study/answered_list.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// Which runs to leave out. A run is one person on one list. The defaults are those of Piantadosi,
/// Tenenbaum & Goodman (2016).
struct ExclusionRule {
  /// A run needs an answer in this many sets.
  std::size_t least_sets = 5;
  /// Its accuracy may be this many sample standard deviations below the mean of its concept's runs
  /// that are long enough, over all the concept's lists. It must be 0 or more, and may be infinite.
  double deviations = 2;
};

/// How many runs met each fate.
struct Excluded {
  std::size_t too_short = 0;
  std::size_t inaccurate = 0;
  std::size_t kept = 0;
};

namespace detail {

inline std::size_t sets_answered(const PersonAnswers& person, const Labels& labels) {
  std::size_t sets = 0;
  for (std::size_t set = 0; set < labels.sets(); ++set) {
    bool any = false;
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i)
      any = any || person.answers.at(i).has_value();
    sets += any ? 1U : 0U;
  }
  return sets;
}

inline double accuracy_of(const PersonAnswers& person, const Labels& labels) {
  double right = 0;
  double given = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!labels.is_shown(i)) continue;
    right += person.answers[i] == labels[i] ? 1 : 0;
    given += person.answers[i] ? 1 : 0;
  }
  return right / given;
}

// NaN for a single run, which nothing is below.
inline double least_accuracy(std::vector<double> runs, double deviations) {
  if (runs.empty()) return not_a_number;
  const auto [mean, sd] = spread_of(std::move(runs));
  return mean - deviations * sd;
}

}  // namespace detail

/// Removes from the `people` of `lists` the runs that fail `rule`, and their answers from the
/// counts. Blank answers count for nothing, and a run of blanks alone is too short. A list without
/// `people` stays as it is. Throws if `rule.deviations` is negative or NaN.
///
/// A run is judged by all its answers, against those on every list that is passed. So pass training
/// and test lists in separate calls, unless test answers may help decide whose answers are fitted.
inline Excluded exclude_runs(std::span<AnsweredList> lists, const ExclusionRule& rule = {}) {
  if (!(rule.deviations >= 0))
    throw Error("`deviations` must be 0 or more, but is ", rule.deviations);
  const auto remove_if = [&](const auto& fails) {
    std::size_t removed = 0;
    for (AnsweredList& list : lists) {
      if (list.people.empty()) continue;
      removed +=
          std::erase_if(list.people, [&](const auto& person) { return fails(person, list); });
      list.set_people(list.people);
    }
    return removed;
  };
  Excluded result;
  std::map<std::string, std::vector<double>> accuracies;
  result.too_short = remove_if([&](const PersonAnswers& person, const AnsweredList& list) {
    if (detail::sets_answered(person, list.labels) < std::max<std::size_t>(rule.least_sets, 1))
      return true;
    std::vector<double>& own = accuracies[list.concept_name];
    const double accuracy = detail::accuracy_of(person, list.labels);
    if (!std::isnan(accuracy)) own.push_back(accuracy);
    return false;
  });
  std::map<std::string, double> least;
  for (const auto& [name, runs] : accuracies)
    least[name] = detail::least_accuracy(runs, rule.deviations);
  result.inaccurate = remove_if([&](const PersonAnswers& person, const AnsweredList& list) {
    return detail::accuracy_of(person, list.labels) < least.at(list.concept_name);
  });
  for (const AnsweredList& list : lists) result.kept += list.people.size();
  return result;
}

}  // namespace mentalese
