#pragma once

// The hypotheses that one job of a comparison may use on each list.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/exact_space.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/study/choices.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>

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

}  // namespace mentalese::detail
