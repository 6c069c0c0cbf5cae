#pragma once

// Stock models of the probability that one person says yes, for any grammar. Each gives a number
// for each of the `PersonTrials` of the context's lists.

#include <vector>

#include <mentalese/study/candidate.hpp>
#include <mentalese/study/person_trials.hpp>

namespace mentalese {
namespace detail {

inline PersonLearner person_learner(const ModelContext& context) {
  check_two_answers(context.lists, "a learner who holds one hypothesis");
  return {*context.space, context.lessons, runs_in(context.lists), context.threads};
}

}  // namespace detail

/// An ideal learner who answers a whole set with one hypothesis (Equations 18 and 19 of Piantadosi,
/// Tenenbaum & Goodman, 2016). Each P(yes) is given the answers to the set's earlier inputs. An
/// answer follows the hypothesis with probability `alpha`, or else is yes with probability `gamma`.
/// The prior and the label noise are those of `ideal_answers`.
inline Term whole_set_answers(const ModelContext& context, const Term& alpha, const Term& gamma) {
  const PersonLearner learner = detail::person_learner(context);
  const HoldingTerms holding{mixture(alpha, 1.0, gamma), mixture(alpha, 0.0, gamma)};
  return mixture(alpha,
                 learner.belief(fitted_prior(context.space, context.prior), noise_parameters(),
                                holding, OwnAnswers::earlier_inputs),
                 gamma);
}

/// Four probabilities, named `holding_` and as in `HoldingTerms`.
inline HoldingTerms holding_parameters() {
  return {probability_parameter("holding_yes_if_accepted", 0.85),
          probability_parameter("holding_yes_if_rejected", 0.15),
          probability_parameter("holding_keep", 0.9),
          probability_parameter("holding_keep_after_mistake", 0.7)};
}

/// The probability that a person's hypothesis accepts each input, given their earlier answers. Its
/// parameters are the `fitted_prior`'s, the `holding_parameters`, and `noise_parameters` whose
/// names begin with `holding_` too.
inline Term held_belief(const ModelContext& context) {
  return detail::person_learner(context).belief(fitted_prior(context.space, context.prior),
                                                noise_parameters("holding_"), holding_parameters());
}

/// For `Candidate::held`. If `values` are not of a model with a `held_belief`, it takes the plain
/// `noise_parameters` among them, and the `holding_parameters` at their starts.
inline std::vector<HeldHypothesis> held_hypotheses(const ModelContext& context, Values values) {
  const NoiseTerms noise = noise_parameters(values.contains("holding_alpha") ? "holding_" : "");
  const HoldingTerms holding = holding_parameters();
  for (const Term& term : {holding.yes_if_accepted, holding.yes_if_rejected, holding.keep,
                           holding.keep_after_mistake}) {
    for (const Parameter& parameter : term.parameters())
      values.emplace(parameter.name, parameter.start);
  }
  return detail::person_learner(context).held(fitted_prior(context.space, context.prior), noise,
                                              holding, values);
}

}  // namespace mentalese
