#pragma once

// Parts for models of each person. Their terms have a number for each trial of each person of each
// list in turn, whether it was answered or not.

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/person_learner.hpp>
#include <mentalese/learner/running_sum.hpp>
#include <mentalese/study/answered_list.hpp>

namespace mentalese {

/// Everyone's answers, for a `PersonLearner` whose lessons are of the same lists.
inline std::vector<LessonRun> runs_in(std::span<const AnsweredList> lists) {
  std::vector<LessonRun> runs;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const PersonAnswers& person : lists[i].people) runs.push_back({i, person.answers});
  }
  return runs;
}

/// Each answer as a count of one yes or one no, and a blank as none: what a model of each person is
/// fitted to.
inline std::vector<Responses> single_responses(std::span<const AnsweredList> lists) {
  std::vector<Responses> responses;
  for (const LessonRun& run : runs_in(lists)) {
    for (const auto answer : run.answers)
      responses.push_back({answer == true ? 1 : 0, answer == false ? 1 : 0});
  }
  return responses;
}

/// The record of each person on some lists. What it makes of their answers reads earlier sets only.
class PersonTrials {
 public:
  /// Keeps no reference to the lists.
  explicit PersonTrials(std::span<const AnsweredList> lists) {
    std::size_t first = 0;
    for (const AnsweredList& list : lists) {
      runs_.insert(runs_.end(), list.people.size(), list.labels);
      for (std::size_t i = 0; i < list.people.size() * list.labels.size(); ++i)
        trials_.push_back(first + i % list.labels.size());
      first += list.labels.size();
    }
    Numbers yes;
    Numbers given;
    for (const Responses& one : single_responses(lists)) {
      yes.push_back(one.yes);
      given.push_back(one.yes + one.no);
    }
    yes_ = Term(std::move(yes));
    given_ = Term(std::move(given));
  }

  /// A term with a number for each trial of the lists, repeated for each person.
  [[nodiscard]] Term for_each_person(const Term& per_trial) const {
    return pick(per_trial, trials_);
  }

  /// The mean over a person's earlier answers of their surprise times `weight`. A surprise is the
  /// answer, 1 or 0, less `p_yes`. Each set counts `retention` times as much as the next, and the
  /// mean begins as `doubt` answers with no surprise, which must be above 0.
  [[nodiscard]] Term mean_surprise(const Term& p_yes, const Term& weight, const Term& retention,
                                   const Term& doubt) const {
    return running_sum(surprise(p_yes) * weight, retention, runs_) /
           (running_sum(given_, retention, runs_) + doubt);
  }

  /// The sum of a person's surprises on the earlier trials of the same kind. `kinds` has a number
  /// for each trial of the lists, and each set with that kind counts `retention` times as much as
  /// the next. Throws `std::out_of_range` if there are too few.
  [[nodiscard]] Term surprise_on_alike(const Term& p_yes, const std::vector<std::size_t>& kinds,
                                       const Term& retention) const {
    // The trials of one kind in one run are put together, as if they were a list.
    std::vector<std::size_t> order;
    std::vector<Labels> groups;
    for (const Labels& run : runs_) {
      std::map<std::size_t, std::map<std::size_t, std::vector<std::size_t>>> by_kind;
      for (std::size_t set = 0, at = order.size(); set < run.sets(); ++set) {
        for (std::size_t i = run.start(set); i < run.start(set + 1); ++i, ++at)
          by_kind[kinds.at(trials_[at])][set].push_back(at);
      }
      for (const auto& [kind, sets] : by_kind) {
        groups.emplace_back();
        for (const auto& [set, members] : sets) {
          groups.back().add_set(std::vector<bool>(members.size()));
          order.insert(order.end(), members.begin(), members.end());
        }
      }
    }
    std::vector<std::size_t> back(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) back[order[i]] = i;
    return pick(running_sum(pick(surprise(p_yes), order), retention, groups), back);
  }

 private:
  [[nodiscard]] Term surprise(const Term& p_yes) const { return yes_ - given_ * p_yes; }

  std::vector<Labels> runs_;
  std::vector<std::size_t> trials_;  // the position of each among those of the lists
  Term yes_ = 0.0;
  Term given_ = 0.0;
};

}  // namespace mentalese
