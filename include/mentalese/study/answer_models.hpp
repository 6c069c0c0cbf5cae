#pragma once

// Stock models of the probability that a person says yes, for any grammar.

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/ideal_learner.hpp>
#include <mentalese/learner/prior_mass.hpp>

namespace mentalese {

/// Which prior over hypotheses to fit.
struct PriorOptions {
  /// A fixed temperature, above 0. By default it is a parameter, between 0.1 and 20.
  std::optional<double> temperature{};
  /// Whether every expression is equally likely, which leaves nothing to fit.
  bool uniform = false;
  /// Whether it is a PCFG with fitted weights and no temperature. That prior always sums.
  bool pcfg = false;
};

/// The prior probability of each behaviour of `space`: a tempered Dirichlet-multinomial, whose
/// parameters are the `rule_parameters` and `temperature`. Throws if a PCFG is given a temperature.
inline Term fitted_prior(const SharedSpace& space, const PriorOptions& options = {}) {
  if (options.uniform) return prior_mass(space, 0.0);
  if (options.pcfg) {
    if (options.temperature) throw Error("`temperature` does not apply to `prior` pcfg");
    return prior_mass(space, pcfg_log_prior(*space, rule_parameters(*space->table)));
  }
  const Term temperature = options.temperature ? Term(*options.temperature)
                                               : Term(Parameter{"temperature", 1.5, 0.1, 20});
  return prior_mass(space,
                    dirichlet_log_prior(*space, rule_parameters(*space->table)) / temperature);
}

/// P(yes) for each input of each lesson in turn, from an ideal learner with the `fitted_prior` over
/// `space` and the `noise_parameters`. Answers are as noisy as the learner takes labels to be. The
/// result does not depend on `threads` (0: one for each core).
inline Term ideal_answers(const SharedSpace& space, std::span<const Lesson> lessons,
                          const PriorOptions& prior = {}, std::size_t threads = 0) {
  const NoiseTerms noise = noise_parameters();
  const IdealLearner learner(*space, lessons, threads);
  return mixture(noise.alpha, learner.belief(fitted_prior(space, prior), noise), noise.gamma);
}

/// P(yes) for each trial of one list, if accuracy is a logistic curve over its sets. It knows the
/// right answers, and has to be fitted to the responses that it is scored on: a yardstick, and no
/// prediction.
inline Term accuracy_curve(const Labels& labels) {
  Numbers sign;
  Numbers time;
  for (std::size_t set = 0; set < labels.sets(); ++set) {
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
      sign.push_back(labels[i] ? 1 : -1);
      time.push_back(static_cast<double>(set) / static_cast<double>(labels.sets()));
    }
  }
  return logistic(Term(std::move(sign)) * (Parameter{"intercept", 0, -15, 15} +
                                           Parameter{"slope", 0, -15, 15} * Term(std::move(time))));
}

}  // namespace mentalese
