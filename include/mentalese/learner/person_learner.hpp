#pragma once

// People who hold one hypothesis at a time, which their own answers give away.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/learner/ideal_learner.hpp>

namespace mentalese {

/// One person's answers to one lesson.
struct LessonRun {
  /// The lesson's position.
  std::size_t lesson;
  /// One for each of its inputs: yes, no, or none.
  std::vector<std::optional<bool>> answers;
};

/// How a person holds a hypothesis, as terms of one probability each.
struct HoldingTerms {
  /// The chance of answering yes to an input that it accepts, and to one that it rejects.
  Term yes_if_accepted;
  Term yes_if_rejected;
  /// The chance of keeping it after a set on which it was right.
  Term keep = 0.0;
  /// What each of its mistakes on that set multiplies that chance by.
  Term keep_after_mistake = 0.0;
};

/// Which of a person's own answers a prediction may use.
enum class OwnAnswers {
  earlier_sets,
  /// Also those to earlier inputs of the same set. The probabilities of a set's answers then
  /// multiply to that of the whole labelling.
  earlier_inputs
};

/// The hypothesis that someone most probably held during a set.
struct HeldHypothesis {
  /// A position among the space's behaviours, of one that labels the lesson as it does.
  std::size_t behaviour;
  /// Given their answers to that set and the earlier ones.
  double probability;
};

/// Each person draws a hypothesis from the ideal learner's posterior, answers a set with it, and
/// then keeps it or draws again. Time and memory grow with hypotheses times sets, so it suits
/// spaces of some thousands of hypotheses for a lesson.
class PersonLearner {
 public:
  /// As for `IdealLearner`. Throws too unless the runs are in order of lesson, and each has an
  /// entry for every input of its lesson.
  PersonLearner(const CollapsedSpace& space, std::span<const Lesson> lessons,
                std::vector<LessonRun> runs, std::size_t threads = 0);

  /// For each input of each run in turn, the probability that the person's hypothesis accepts it.
  /// `mass` and `noise` are as for `IdealLearner::belief`. When evaluated, it throws as that does,
  /// if a holding term is not one probability, and if an answer is impossible.
  [[nodiscard]] Term belief(const Term& mass, const NoiseTerms& noise, const HoldingTerms& holding,
                            OwnAnswers known = OwnAnswers::earlier_sets) const;

  /// For each set of each run in turn, with the terms at `values`. Throws as above.
  [[nodiscard]] std::vector<HeldHypothesis> held(const Term& mass, const NoiseTerms& noise,
                                                 const HoldingTerms& holding,
                                                 const Values& values) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/learner/impl/person_learner.hpp>
#endif
