#pragma once

// Finding a finite hypothesis space by sampling.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/concept_learner.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/space/discoveries.hpp>
#include <mentalese/space/lesson.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// How hard to search. The default steps and number kept are the paper's.
struct SearchSettings {
  /// Steps for each lesson and each number of sets seen.
  std::size_t steps = 100'000;
  /// Hypotheses kept from each of those runs.
  std::size_t top = 100;
  /// A size cap of 0 means 64 for chains, and for `evolve_lesson` the largest, so that the prior
  /// alone limits a hypothesis.
  ConceptLearner learner{.size_cap = 0};
  std::uint64_t seed = 1;
  /// If this is not 0, `evolve_lesson` keeps so many in place of `top`, and ranks them by the
  /// grammar's own PCFG at a temperature of 1.5, in place of the learner's prior. It finds those
  /// far more surely.
  std::size_t labellings = 0;
};

namespace detail {

// `best_after(seen)` gives the hypotheses to keep after so many sets.
template <class Best>
Discoveries first_kept(const Lesson& lesson, Best best_after) {
  HypothesisSet kept;
  Discoveries discoveries;
  for (std::size_t seen = 0; seen < lesson.labels.sets(); ++seen) {
    const std::span<const Expression> fresh = kept.add(best_after(seen));
    discoveries.emplace_back(fresh.begin(), fresh.end());
  }
  return discoveries;
}

// The discoveries of `search(lesson, settings)`, which gives a function like `best_after`. If the
// grammar has opposites, the search always sees a first label that is true, and so exchanging the
// labels exchanges each discovery for its opposite.
template <class Search>
Discoveries search_evenly(const RuleTable& table, Lesson lesson, SearchSettings settings,
                          const Search& search) {
  if (!has_opposites(table, lesson.classifier)) return first_kept(lesson, search(lesson, settings));
  std::size_t first = 0;
  while (first < lesson.labels.size() && !lesson.labels.is_shown(first)) ++first;
  const bool is_mirrored = first < lesson.labels.size() && !lesson.labels[first];
  if (is_mirrored) {
    lesson.labels = relabelled(lesson.labels, 1, [&](std::size_t i) {
      return std::pair(!lesson.labels[i], lesson.labels.weight(i));
    });
    LabelNoise& noise = settings.learner.noise;
    noise = {noise.alpha, 1 - noise.gamma, noise.beta_neg, noise.beta_pos};
  }
  auto best_after = search(lesson, settings);
  return first_kept(lesson, [&](std::size_t seen) {
    const bool knows_a_label = lesson.labels.start(seen) > first;
    std::vector<Expression> best;
    for (const Expression& found : best_after(seen)) {
      if (!knows_a_label || !is_mirrored) best.push_back(found);
      if (!knows_a_label || is_mirrored) best.push_back(with_other_root(found));
    }
    return best;
  });
}

}  // namespace detail

/// Runs a new chain before each set of one lesson, and keeps its best hypotheses. `index` picks the
/// random streams, so lessons can be searched anywhere and in any order.
inline Discoveries sample_lesson(const RuleTable& table, const Lesson& lesson, std::size_t index,
                                 const SearchSettings& settings) {
  const TabledRegenerate proposal = settings.learner.proposal(table);
  const auto prior = settings.learner.prior(table);
  const auto search = [&](const Lesson& shown, const SearchSettings& how) {
    return [&](std::size_t seen) {
      Chain chain{proposal, prior,
                  LabelLikelihood(shown.classifier, shown.labels, how.learner.noise, seen),
                  Random(how.seed, "search", index, seen)};
      std::vector<Expression> best;
      for (auto& kept : best_of(chain, {.steps = how.steps}, how.top))
        best.push_back(std::move(kept.hypothesis));
      return best;
    };
  };
  return detail::search_evenly(table, lesson, settings, search);
}

/// All that `sample_lesson` finds.
inline std::vector<Expression> search_lesson(const RuleTable& table, const Lesson& lesson,
                                             std::size_t index, const SearchSettings& settings) {
  HypothesisSet found;
  found.add(sample_lesson(table, lesson, index, settings));
  return std::move(found).expressions();
}

/// The union of `search_lesson` over all the lessons. It is the same on any number of threads.
inline std::vector<Expression> search_space(const RuleTable& table, std::span<const Lesson> lessons,
                                            const SearchSettings& settings = {},
                                            std::size_t threads = 0) {
  std::vector<std::vector<Expression>> found(lessons.size());
  parallel_for(lessons.size(), threads,
               [&](std::size_t i) { found[i] = search_lesson(table, lessons[i], i, settings); });
  HypothesisSet all;
  for (const std::vector<Expression>& some : found) all.add(some);
  return std::move(all).expressions();
}

}  // namespace mentalese
