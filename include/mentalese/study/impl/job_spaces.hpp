#pragma once

// The hypotheses that one job of a comparison may use on each list, and its model of them.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/expression/print.hpp>
#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/exact_space.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/study/choices.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>
#include <mentalese/study/person_trials.hpp>

namespace mentalese::detail {

inline std::vector<Lesson> lessons_in(std::span<const AnsweredList> lists,
                                      const Candidate& candidate) {
  std::vector<Lesson> lessons;
  if (candidate.table == nullptr) return lessons;
  for (const AnsweredList& list : lists) {
    const AnyClassifier classifier = candidate.classifier(list);
    if (candidate.lesson_labels) lessons.push_back({classifier, candidate.lesson_labels(list)});
    for (std::size_t k = 0; !candidate.lesson_labels && k < list.width(); ++k) {
      lessons.push_back({classifier, relabelled(list.labels, list.width(), [&](std::size_t i) {
                           return std::pair(list.labels[i + k], list.labels.weight(i + k));
                         })});
    }
  }
  return lessons;
}

struct SpacedLessons {
  SharedSpace space;
  std::vector<Lesson> lessons;
};

class JobSpaces {
 public:
  // An enumerated space, and a baseline, need nothing `found`.
  JobSpaces(const ComparisonPlan& plan, const Candidate& candidate, FoundSpace found,
            std::size_t threads)
      : plan_(plan), candidate_(candidate), threads_(threads) {
    if (candidate.table == nullptr) return;
    if (plan.summed.contains(candidate.table)) {
      pooled_ = std::make_shared<CollapsedSpace>(
          exact_space(*candidate.table, candidate.truth_table(plan.lists)));
      return;
    }
    if (plan.settings.space == SpaceMethod::shortest && !plan.searches(candidate)) {
      pooled_ = std::make_shared<CollapsedSpace>(
          shortest_space(*candidate.table, candidate.truth_table(plan.lists)));
      return;
    }
    if (plan.enumerates) {
      pooled_ = std::make_shared<CollapsedSpace>(
          enumerate_space(*candidate.table, candidate.truth_table(plan.lists),
                          {*plan.settings.bound, *plan.settings.max_size}));
      return;
    }
    std::size_t lessons = 0;
    for (const AnsweredList& list : plan.lists) {
      numbers_.try_emplace({list.concept_name, list.name}, lessons);
      lessons += lessons_for(list, candidate);
    }
    all_.add(found.shared);
    if (!plan.pools()) by_list_.resize(lessons, Discoveries{found.shared});
    add(found.by_list);
  }

  // Takes what was found on each of the searched lists.
  void add(std::span<const Discoveries> more) {
    for (std::size_t i = 0; i < more.size(); ++i) {
      all_.add(more[i]);
      for (std::size_t seen = 0; seen < more[i].size() && !plan_.pools(); ++seen) {
        const std::size_t from = plan_.settings.space_from == SpaceFrom::past ? seen : 0;
        by_list_[i].resize(std::max(by_list_[i].size(), from + 1));
        by_list_[i][from].insert(by_list_[i][from].end(), more[i][seen].begin(),
                                 more[i][seen].end());
      }
    }
    if (!plan_.pools()) return;
    pooled_ = std::make_shared<CollapsedSpace>(collapse_for_good(
        all_.expressions(), classifiers_of(lessons_in(plan_.lists, candidate_)), threads_));
  }

  // How many expressions there are, on all the lists together.
  [[nodiscard]] double size() const {
    return pooled_ ? pooled_->size() : static_cast<double>(all_.expressions().size());
  }

  // Those with a list whose labels nothing within the bound gives, unless its inputs cannot.
  [[nodiscard]] std::vector<std::string> concepts_left_out() const {
    std::vector<std::string> names;
    if (!pooled_ || plan_.settings.space != SpaceMethod::enumerate) return names;
    for (const AnsweredList& list : plan_.lists) {
      if (list.boolean == false || std::ranges::count(names, list.concept_name) > 0) continue;
      const auto is_learnable = [&](const Lesson& lesson) {
        const LabelScore score(lesson.labels, {.alpha = 1}, lesson.labels.sets());
        Bits extension;
        return std::ranges::any_of(pooled_->behaviours, [&](const Expression& hypothesis) {
          lesson.classifier(hypothesis, extension);
          return score(extension) > impossible;
        });
      };
      if (!std::ranges::all_of(lessons_in({&list, 1}, candidate_), is_learnable))
        names.push_back(list.concept_name);
    }
    return names;
  }

  // Unless it is pooled, the space has nothing from other lists, which could sway even rounding.
  [[nodiscard]] SpacedLessons of(std::span<const AnsweredList> lists) const {
    std::vector<Lesson> lessons = lessons_in(lists, candidate_);
    if (by_list_.empty()) return {pooled_, std::move(lessons)};
    std::vector<Discoveries> own;
    for (const AnsweredList& list : lists) {
      for (std::size_t k = 0; k < lessons_for(list, candidate_); ++k)
        own.push_back(by_list_[numbers_.at({list.concept_name, list.name}) + k]);
    }
    SharedSpace space = std::make_shared<CollapsedSpace>(space_by_lesson(own, lessons));
    return {std::move(space), std::move(lessons)};
  }

 private:
  const ComparisonPlan& plan_;
  const Candidate& candidate_;
  std::size_t threads_;
  HypothesisSet all_;
  SharedSpace pooled_;
  std::vector<Discoveries> by_list_;
  std::map<std::pair<std::string, std::string>, std::size_t>
      numbers_;  // of each list's first lesson
};

// A candidate's model of some lists: of the group, or of each person.

struct Predictions {
  Numbers p_yes;
  Numbers by_person{};
  std::vector<HeldRule> rules{};

  void append_to(CandidateFit& fit) const {
    fit.held_out.insert(fit.held_out.end(), p_yes.begin(), p_yes.end());
    fit.people.held_out.insert(fit.people.held_out.end(), by_person.begin(), by_person.end());
    fit.people.rules.insert(fit.people.rules.end(), rules.begin(), rules.end());
  }
};

// It refers to the candidate and the lists.
class ListModel {
 public:
  ListModel(const Candidate& candidate, std::span<const AnsweredList> lists, SpacedLessons spaced,
            std::size_t threads)
      : candidate_(&candidate), lists_(lists), spaced_(std::move(spaced)), threads_(threads) {
    const auto& model = candidate.person_model ? candidate.person_model : candidate.model;
    if (model) {
      scored_ = model(context());
    } else if (has_options(lists)) {
      scored_ = choice_answers(context());
    } else {
      scored_ = ideal_answers(spaced_.space, spaced_.lessons, candidate.prior, threads);
    }
  }

  // P(yes) for each of the `responses`.
  [[nodiscard]] const Term& scored() const { return scored_; }

  [[nodiscard]] std::vector<Responses> responses() const {
    return candidate_->person_model ? single_responses(lists_) : responses_in(lists_);
  }

  [[nodiscard]] Term log_likelihood() const {
    return response_log_likelihood(scored_, responses());
  }
  [[nodiscard]] std::span<const AnsweredList> lists() const { return lists_; }

  // A parameter that the `values` lack, such as that of an option new to them, is at its start.
  [[nodiscard]] Predictions predict(Values values) const {
    for (const Parameter& parameter : scored_.parameters())
      values.emplace(parameter.name, parameter.start);
    if (!candidate_->person_model) return {sized(scored_(values), trials_in(lists_))};
    Predictions result{{}, sized(scored_(values), sum_over_runs(lists_, &Labels::size))};
    result.p_yes = candidate_->model
                       ? sized(candidate_->model(context())(values), trials_in(lists_))
                       : mean_over_people(result.by_person);
    if (!candidate_->held) return result;
    for (const auto& [behaviour, probability] : candidate_->held(context(), values))
      result.rules.push_back({to_string(spaced_.space->behaviours.at(behaviour)), probability});
    check_same_size("hypotheses held", result.rules.size(), "sets",
                    sum_over_runs(lists_, &Labels::sets));
    return result;
  }

 private:
  [[nodiscard]] ModelContext context() const {
    return {lists_, spaced_.lessons, spaced_.space, candidate_->prior, threads_};
  }

  // A model may give one number for all the trials.
  static Numbers sized(Numbers p_yes, std::size_t trials) {
    if (p_yes.size() == 1) p_yes = Numbers(trials, p_yes.front());
    check_same_size("predictions", p_yes.size(), "trials", trials);
    return p_yes;
  }

  // Over those who answered, or chance if nobody did.
  [[nodiscard]] Numbers mean_over_people(std::span<const double> by_person) const {
    Numbers means;
    for (const AnsweredList& list : lists_) {
      const std::size_t trials = list.labels.size();
      for (std::size_t i = 0; i < trials; ++i) {
        double sum = 0;
        double answers = 0;
        for (std::size_t k = 0; k < list.people.size(); ++k) {
          if (!list.choice_of(list.people[k], i / list.width())) continue;
          sum += by_person[k * trials + i];
          ++answers;
        }
        means.push_back(answers > 0 ? sum / answers : 1 / static_cast<double>(list.choices()));
      }
      by_person = by_person.subspan(list.people.size() * trials);
    }
    return means;
  }

  const Candidate* candidate_;
  std::span<const AnsweredList> lists_;
  SpacedLessons spaced_;
  std::size_t threads_;
  Term scored_ = 0.0;
};

}  // namespace mentalese::detail
