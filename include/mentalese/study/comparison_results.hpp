#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <mentalese/study/assessment.hpp>
#include <mentalese/study/sample_parameters.hpp>

namespace mentalese {

/// One fitted parameter.
struct ParameterEstimate {
  std::string name;
  /// The most probable value.
  double map = 0;
  /// Only if the posterior was sampled.
  std::optional<PosteriorSummary> posterior{};
  /// The 95% interval of a normal approximation to the posterior. It is given under folds, and for
  /// each person, if the fit reached a peak.
  std::optional<Interval> interval{};
};

/// One person's own parameters, under the prior that all share.
struct PersonFit {
  std::string participant{};
  /// Of their answers, at those parameters.
  double log_likelihood = 0;
  /// The same with the parameters integrated out, by Laplace's approximation.
  double log_evidence = 0;
  bool converged = false;
  std::vector<ParameterEstimate> parameters{};
};

/// A hypothesis that is probable at some point of a list. It stands for all that behave like it.
/// Where each option has a rule of its own, the expression follows the option's name and a colon.
struct HypothesisCurve {
  std::string expression;
  /// Its posterior after each number of sets, from 0.
  std::vector<double> posterior{};
};

/// The rule that someone most probably held during a set.
struct HeldRule {
  std::string expression;
  double probability = 0;
};

/// What a candidate's `person_model` gave.
struct PersonPredictions {
  /// P(yes) for each trial of each person of each scored list in turn.
  std::vector<double> held_out{};
  /// For each of their sets, if the candidate can say.
  std::vector<HeldRule> rules{};
  /// Of the answers that were fitted.
  double train_log_likelihood = 0;
};

/// One candidate, fitted with one seed.
struct CandidateFit {
  /// Under folds, those of a further fit to all the answers.
  std::vector<ParameterEstimate> parameters{};
  /// Under folds, whether every fit did.
  bool converged = false;
  std::size_t evaluations = 0;
  /// How many expressions its space stands for.
  double hypotheses = 0;
  /// The `tempered_prior_sums` of its prior, if that is a tempered one.
  std::optional<bool> prior_sums{};
  /// How many trajectories diverged, if the posterior was sampled.
  std::optional<std::size_t> divergences{};
  /// P(yes) for every trial of the training lists in turn. Empty under folds.
  std::vector<double> train{};
  /// The same for the test lists; under folds, for the training lists, each when it was held out.
  std::vector<double> held_out{};
  /// For each scored list, the six hypotheses whose posterior rises highest. Under folds, only the
  /// longest list of each concept has any. Empty for a baseline.
  std::vector<std::vector<HypothesisCurve>> top_hypotheses{};
  /// If its space was enumerated within a bound, the concepts whose labels no hypothesis gives.
  std::vector<std::string> left_out{};
  /// Empty unless it has a `person_model`.
  PersonPredictions people{};
  /// The concepts for which one of the `top_hypotheses` has over two thirds of `max_size` nodes.
  std::vector<std::string> near_the_cap{};
  /// In order of name, if the settings ask for `each_person`.
  std::vector<PersonFit> each_person{};

  /// One of `each_person`, or null.
  [[nodiscard]] const PersonFit* of_person(const std::string& name) const {
    const auto own = std::ranges::lower_bound(each_person, name, {}, &PersonFit::participant);
    return own != each_person.end() && own->participant == name ? &*own : nullptr;
  }

  /// The most probable value of each parameter, at which to evaluate the model.
  [[nodiscard]] Values values() const {
    Values by_name;
    for (const ParameterEstimate& parameter : parameters) by_name[parameter.name] = parameter.map;
    return by_name;
  }
};

/// How one candidate does on the scored answers for one concept.
struct ConceptScore {
  /// How many errors it expects of a person, in the first `difficulty_trials`.
  double errors = 0;
  /// The squared correlation of its accuracy with people's, over trials; NaN as in `Assessment`.
  double r2_curve = 0;
};

/// One row of a comparison. All but the `repeats` are of the first seed.
struct RankedCandidate {
  std::string name;
  CandidateFit fit{};
  /// Its groups are the `concepts` of the results.
  Assessment held_out{};
  /// None under folds.
  std::optional<double> train_log_likelihood{};
  /// It has no interval or p value unless both this fit and the best one have converged.
  Standing standing{};
  /// The held-out log-likelihood with each seed, and from two seeds their mean and SD.
  std::vector<double> repeats{};
  std::optional<double> repeats_mean{};
  std::optional<double> repeats_sd{};
  /// For each of the `concepts` of the results.
  std::vector<ConceptScore> by_concept{};
  /// Whether labels that it is scored on predicting helped to choose its hypotheses.
  bool looks_ahead = false;
  /// The held-out log-likelihood over the number of answers.
  double answer_log_likelihood = 0;
  /// That of just the answers to trials without feedback, if there are any.
  std::optional<double> transfer_log_likelihood{};
  /// The held-out log-likelihood of each of the `people` of the results.
  std::vector<double> by_person{};
  /// How many of them have it as their `best`, if there are any.
  std::optional<std::size_t> best_for{};
};

/// Calls `visit(heading, value)` for each column of a row of `comparison.csv`, in order. A value is
/// a string, a number, a `bool` or an optional one. `simulated` fills its column.
template <class Visit>
void for_each_ranking_column(const RankedCandidate& row, bool simulated, Visit&& visit) {
  visit("language", row.name);
  visit("held_out_ll", row.held_out.log_likelihood);
  visit("train_ll", row.train_log_likelihood);
  visit("free_parameters", row.fit.parameters.size());
  visit("r2_response", row.held_out.r2_response);
  visit("r2_mean", row.held_out.r2_mean);
  visit("difference", row.standing.difference);
  visit("difference_lower", row.standing.interval.lower);
  visit("difference_upper", row.standing.interval.upper);
  visit("p_value", row.standing.p_value);
  visit("p_corrected", row.standing.p_corrected);
  visit("repeats_mean", row.repeats_mean);
  visit("repeats_sd", row.repeats_sd);
  visit("hypotheses", row.fit.hypotheses);
  visit("converged", row.fit.converged);
  visit("prior_sums", row.fit.prior_sums);
  visit("simulated", simulated);
  visit("looks_ahead", row.looks_ahead);
  visit("near_the_cap", !row.fit.near_the_cap.empty());
  visit("answer_ll", row.answer_log_likelihood);
  visit("transfer_ll", row.transfer_log_likelihood);
  visit("best_for", row.best_for);
}

/// One concept that was scored.
struct ScoredConcept {
  std::string name;
  /// The log-likelihood of an `accuracy_curve` for each of its scored lists, fitted to that list.
  double curve_log_likelihood = 0;
  /// The `noise_ceiling` of its scored answers.
  double noise_ceiling = 0;
  /// The mean number of errors that a person made. Where a list has only counts, it is taken to
  /// have had as many people as answered its fullest trial.
  double errors = 0;
  /// Their errors in the first `difficulty_trials`, which is what to compare between concepts.
  double early_errors = 0;
};

/// One person whose answers were scored.
struct ScoredPerson {
  std::string name;
  /// Empty unless their table has a column of groups.
  std::string group{};
  /// The fold that held them out, from 0, if the folds are of people.
  std::optional<std::size_t> fold{};
  std::size_t answers = 0;
  /// The position in the ranking of the candidate that fits them best: by its `log_evidence` if
  /// each person was fitted, and otherwise by its held-out score.
  std::size_t best = 0;
};

/// What a comparison found.
struct ComparisonResults {
  /// Best first, by held-out log-likelihood.
  std::vector<RankedCandidate> ranking{};
  /// In order of their first scored list.
  std::vector<ScoredConcept> concepts{};
  /// What a reader must know before believing the ranking, a sentence each.
  std::vector<std::string> warnings{};
  /// The number of trials that three quarters of the people reached, on every concept. People may
  /// stop once they have learned, so over whole runs even a coin errs more on the hard concepts.
  std::size_t difficulty_trials = 0;
  /// In order of name. There are none if the lists have only counts.
  std::vector<ScoredPerson> people{};
  /// The answers that were scored. Under folds, a list comes once for each fold that has a part of
  /// it.
  std::vector<AnsweredList> scored{};
};

/// One answer that was scored.
struct ScoredAnswer {
  const PersonAnswers& person;
  /// Its trial, whose `choice` it is unless it is no.
  TrialPlace place;
  /// As `AnsweredList::choice_of` gives it.
  std::size_t choice;
  /// What a model gave it.
  double probability;
};

/// Calls `visit` with each answer of each person of the `scored` lists, as `fit` predicted it.
template <std::invocable<const ScoredAnswer&> Visit>
void for_each_answer(std::span<const AnsweredList> scored, const CandidateFit& fit, Visit visit) {
  std::span<const double> shared = fit.held_out;
  std::span<const double> own = fit.people.held_out;
  for (const AnsweredList& list : scored) {
    for (const PersonAnswers& person : list.people) {
      for (const TrialPlace& place : places_in({&list, 1})) {
        const double p = (own.empty() ? shared : own)[place.trial];
        if (const auto yes = person.answers[place.trial])
          visit({person, place, *yes ? place.choice() : 0, *yes ? p : 1 - p});
      }
      own = own.subspan(std::min(own.size(), list.labels.size()));
    }
    shared = shared.subspan(list.labels.size());
  }
}

/// Writes the ranking as a table, and then the warnings.
inline std::ostream& operator<<(std::ostream& out, const ComparisonResults& results) {
  using detail::fixed_text;
  out << "  held out  difference   95% interval of it       p  model\n";
  for (const RankedCandidate& row : results.ranking) {
    const Standing& standing = row.standing;
    out << fixed_text(row.held_out.log_likelihood, 1, 10) << fixed_text(standing.difference, 1, 12)
        << fixed_text(standing.interval.lower, 1, 11) << fixed_text(standing.interval.upper, 1, 10)
        << fixed_text(standing.p_corrected, 3, 8) << "  " << row.name << '\n';
  }
  for (const std::string& warning : results.warnings) out << "Warning: " << warning << '\n';
  return out;
}

}  // namespace mentalese
