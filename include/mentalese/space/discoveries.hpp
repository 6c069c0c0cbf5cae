#pragma once

// Hypothesis spaces that belong to one list each, and may grow as it goes on.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <tsl/robin_set.h>

#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/lesson.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// What searching one list gave. Element n has what was first kept after seeing n sets.
using Discoveries = std::vector<std::vector<Expression>>;

/// Distinct expressions, in the order in which they were first added.
class HypothesisSet {
 public:
  /// Adds those that are new, and gives them. The span lasts until the next call.
  std::span<const Expression> add(std::span<const Expression> expressions) {
    const std::size_t before = ordered_.size();
    for (const Expression& expression : expressions) {
      if (seen_.insert(expression).second) ordered_.push_back(expression);
    }
    return std::span(ordered_).subspan(before);
  }

  /// Adds all that a list's search gave.
  void add(const Discoveries& discoveries) {
    for (const std::vector<Expression>& some : discoveries) add(some);
  }

  /// The expressions.
  [[nodiscard]] const std::vector<Expression>& expressions() const& { return ordered_; }
  /// The expressions, moved out.
  [[nodiscard]] std::vector<Expression> expressions() && { return std::move(ordered_); }

 private:
  tsl::robin_set<Expression> seen_;
  std::vector<Expression> ordered_;
};

/// Makes a space in which each lesson has only its own discoveries, each from the time that it was
/// made, and sets the lessons' `arrivals` to say so. Each expression is a behaviour of its own, or
/// a later one would lend its prior to an earlier. Throws unless each lesson has discoveries, some
/// of them before any set, and all are of one grammar.
CollapsedSpace space_by_lesson(std::span<const Discoveries> discoveries, std::span<Lesson> lessons);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)

#include <cstdint>

#include <mentalese/inference/merge.hpp>

namespace mentalese {

MENTALESE_INLINE CollapsedSpace space_by_lesson(std::span<const Discoveries> discoveries,
                                                std::span<Lesson> lessons) {
  check_same_size("lists of discoveries", discoveries.size(), "lessons", lessons.size());
  if (lessons.empty()) throw Error("the hypothesis space is empty");
  detail::Partition<Expression, Expression> hypotheses;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (discoveries[i].empty() || discoveries[i].front().empty())
      throw Error("lesson ", i + 1, " has no hypothesis before its first set");
    tsl::robin_set<std::uint32_t> arrived;
    lessons[i].arrivals.clear();
    for (std::uint32_t seen = 0; seen < discoveries[i].size(); ++seen) {
      for (const Expression& expression : discoveries[i][seen]) {
        const auto id = static_cast<std::uint32_t>(hypotheses.add(expression, expression));
        if (arrived.insert(id).second) lessons[i].arrivals.push_back({id, seen});
      }
    }
  }
  const std::vector<Expression>& all = hypotheses.representatives;
  if (all.front().size() == 0) detail::refuse_grammar();
  for (const Expression& one : all) check_grammar(one, all.front().table());
  return detail::space_of(all);
}

}  // namespace mentalese

#endif
