#pragma once

// Hypothesis spaces that belong to one list each, and may grow as it goes on.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <tsl/robin_set.h>

#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/lesson.hpp>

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

#ifndef MENTALESE_PREBUILT
#include <mentalese/space/impl/discoveries.hpp>
#endif
