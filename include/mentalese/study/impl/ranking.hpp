#pragma once

// From the fits of a comparison to its results.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>

namespace mentalese::detail {

inline void add_spread(RankedCandidate& row) {
  if (row.repeats.size() < 2) return;
  const auto count = static_cast<double>(row.repeats.size());
  const double mean = std::accumulate(row.repeats.begin(), row.repeats.end(), 0.0) / count;
  double squares = 0;
  for (const double one : row.repeats) squares += (one - mean) * (one - mean);
  row.repeats_mean = mean;
  row.repeats_sd = std::sqrt(squares / (count - 1));
}

// The trials of each concept that have answers, as accuracies.
struct ConceptTrials {
  std::vector<std::size_t> positions;   // among all the trials
  std::vector<Observation> accuracies;  // yes stands for right
  std::vector<bool> labels;
  double people = 0;

  [[nodiscard]] ConceptScore score(std::span<const double> p_yes) const {
    Numbers p_right;
    double errors = 0;
    for (const auto& [position, accuracy, label] :
         ranges::views::zip(positions, accuracies, labels)) {
      p_right.push_back(label ? p_yes[position] : 1 - p_yes[position]);
      const auto [right, wrong] = accuracy.responses;
      errors += (1 - p_right.back()) * (static_cast<double>(right) + wrong);
    }
    return {errors / people, assess(p_right, accuracies).r2_response};
  }
};

inline std::vector<ConceptTrials> trials_by_concept(std::span<const AnsweredList> lists) {
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  std::vector<ConceptTrials> concepts(1 + std::ranges::max(numbers));
  std::size_t position = 0;
  for (const auto& [list, number] : ranges::views::zip(lists, numbers)) {
    ConceptTrials& own = concepts[number];
    auto people = static_cast<double>(list.people.size());
    for (std::size_t i = 0; i < list.labels.size(); ++i, ++position) {
      const auto [yes, no] = list.responses[i];
      if (yes == 0 && no == 0) continue;
      people = std::max(people, static_cast<double>(yes) + no);
      own.positions.push_back(position);
      own.labels.push_back(list.labels[i]);
      own.accuracies.push_back({own.labels.back() ? Responses{yes, no} : Responses{no, yes}});
    }
    own.people += people;
  }
  return concepts;
}

// The log-likelihood of the runs that have each `key(list, person)`.
template <class Key>
std::map<std::string_view, double> run_scores(const CandidateFit& fit,
                                              std::span<const AnsweredList> lists, const Key& key) {
  std::map<std::string_view, double> scores;
  for_each_person(lists, fit, [&](const auto& list, const auto& person, auto p_yes) {
    double& score = scores[key(list, person)];
    for (const auto& [answer, p] : ranges::views::zip(person.answers, p_yes)) {
      if (answer) score += *answer ? std::log(p) : std::log1p(-p);
    }
  });
  return scores;
}

// With a group for each participant, in place of each concept.
inline Assessment by_participant(const RankedCandidate& row, std::span<const AnsweredList> lists) {
  Assessment result{row.held_out.log_likelihood};
  const auto name = [](const auto& /*list*/, const auto& person) -> auto& {
    return person.participant;
  };
  for (const auto& [participant, score] : run_scores(row.fit, lists, name))
    result.by_group.push_back(score);
  return result;
}

inline Assessment held_out_scores(const CandidateFit& fit, std::span<const AnsweredList> lists) {
  Assessment result = assess(fit.held_out, observations_in(lists));
  if (fit.people.held_out.empty()) return result;
  const auto name = [](const auto& list, const auto& /*person*/) -> auto& {
    return list.concept_name;
  };
  std::map<std::string_view, double> scores = run_scores(fit, lists, name);
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  for (const auto& [list, number] : ranges::views::zip(lists, numbers))
    result.by_group[number] = scores[list.concept_name];
  result.log_likelihood = std::accumulate(result.by_group.begin(), result.by_group.end(), 0.0);
  return result;
}

inline std::vector<RankedCandidate> ranking_of(const ComparisonPlan& plan,
                                               const std::vector<CandidateFit>& fits) {
  std::vector<RankedCandidate> rows;
  for (const auto& [job, fit] : ranges::views::zip(plan.jobs, fits)) {
    const Assessment held_out = held_out_scores(fit, plan.scored());
    if (job.repeat == 0) rows.push_back({job.candidate->name, fit, held_out});
    rows.back().repeats.push_back(held_out.log_likelihood);
  }
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
    const double first = a.held_out.log_likelihood;
    return !std::isnan(first) && !(first <= b.held_out.log_likelihood);  // NaN comes last
  });
  std::vector<Assessment> scores;
  const std::vector<ConceptTrials> concepts = trials_by_concept(plan.scored());
  for (RankedCandidate& row : rows) {
    const bool of_people = plan.settings.hold_out == HoldOut::participants;
    scores.push_back(of_people ? by_participant(row, plan.scored()) : row.held_out);
    for (const ConceptTrials& trials : concepts)
      row.by_concept.push_back(trials.score(row.fit.held_out));
    add_spread(row);
    if (row.fit.train.empty()) continue;
    row.train_log_likelihood =
        row.fit.people.held_out.empty()
            ? assess(row.fit.train, observations_in(plan.train())).log_likelihood
            : row.fit.people.train_log_likelihood;
  }
  const std::vector<Standing> against_best = standings(scores, plan.settings.seed);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].standing = against_best[i];
  return rows;
}

inline std::vector<ScoredConcept> scored_concepts(std::span<const AnsweredList> lists) {
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  std::vector<ScoredConcept> concepts;
  for (const auto& [list, number] : ranges::views::zip(lists, numbers)) {
    if (number == concepts.size()) concepts.push_back({list.concept_name});
    concepts[number].curve_log_likelihood +=
        fit(accuracy_curve(list.labels), list.responses).log_likelihood;
  }
  auto scored = concepts.begin();
  for (const ConceptTrials& trials : trials_by_concept(lists)) {
    const std::vector<Responses> answers = responses_of(trials.accuracies);
    for (const Responses& trial : answers) scored->errors += trial.no;
    scored->errors /= trials.people;
    (scored++)->noise_ceiling = noise_ceiling(answers);
  }
  return concepts;
}

inline std::vector<std::string> warnings_about(const ComparisonPlan& plan,
                                               const std::vector<CandidateFit>& fits) {
  std::vector<std::string> warnings;
  const auto warn = [&](const char* trouble, const auto& applies) {
    std::vector<std::string> names;
    for (const auto& [job, fit] : ranges::views::zip(plan.jobs, fits)) {
      const std::string& name = job.candidate->name;
      if (applies(fit) && (names.empty() || names.back() != name)) names.push_back(name);
    }
    if (!names.empty()) warnings.push_back(join_text(trouble, ": ", listed(names)));
  };
  const auto some_posterior = [](bool (*is_doubtful)(const PosteriorSummary&)) {
    return [is_doubtful](const CandidateFit& fit) {
      return std::ranges::any_of(fit.parameters, [&](const auto& parameter) {
        return parameter.posterior && is_doubtful(*parameter.posterior);
      });
    };
  };
  for (const auto& [job, fit] : ranges::views::zip(plan.jobs, fits)) {
    if (job.repeat > 0 || fit.left_out.empty()) continue;
    warnings.push_back(
        join_text("no hypothesis of ", job.candidate->name,
                  " within `bound` and `max_size` gives the labels of: ", listed(fit.left_out)));
  }
  warn("the fit has not converged", [](const CandidateFit& fit) { return !fit.converged; });
  warn("above temperature 1 the prior does not sum, so the score depends on where the space ends",
       [](const CandidateFit& fit) { return fit.prior_sums == false; });
  warn("the score is not finite, as when an answer was held to be impossible",
       [&](const CandidateFit& fit) {
         return !std::isfinite(held_out_scores(fit, plan.scored()).log_likelihood);
       });
  // The limits are those of Vehtari et al. (2021), for four chains.
  warn("R-hat is above 1.01 for some parameter; raise `samples`",
       some_posterior([](const PosteriorSummary& s) { return s.r_hat > 1.01; }));
  warn("R-hat is undefined for some parameter, whose chains may be stuck",
       some_posterior([](const PosteriorSummary& s) { return std::isnan(s.r_hat); }));
  warn("the bulk or tail effective sample size is below 400 for some parameter; raise `samples`",
       some_posterior([](const PosteriorSummary& s) {
         return s.bulk_effective_size < 400 || s.tail_effective_size < 400;
       }));
  warn("some of the sampler's trajectories diverged, so the intervals may be too narrow",
       [](const CandidateFit& fit) { return fit.divergences.value_or(0) > 0; });
  return warnings;
}

}  // namespace mentalese::detail
