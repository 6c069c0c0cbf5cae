#pragma once

// From the fits of a comparison to its results.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/comparison_plan.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

inline void add_spread(RankedCandidate& row) {
  if (row.repeats.size() < 2) return;
  const auto [mean, sd] = spread_of(row.repeats);
  row.repeats_mean = mean;
  row.repeats_sd = sd;
}

// A trial that tells whether people were right.
struct JudgedTrial {
  std::size_t position;  // among all the trials
  std::size_t time;      // among those of its list that are judged
  bool label;
  double right;
  double answers;
};

// The judged trials of one concept. It refers to their lists.
class ConceptTrials {
 public:
  Numbers reached;  // by time, how many people got that far
  double people = 0;
  double answers = 0;
  double errors = 0;

  // `first` is the position of the list's first trial.
  void add(const AnsweredList& list, std::size_t first) {
    Numbers own;
    visit_list(lists_.emplace_back(&list, first), [&](const JudgedTrial& trial) {
      own.push_back(trial.answers);
      answers += trial.answers;
      errors += trial.answers - trial.right;
    });
    reached.resize(std::max(reached.size(), own.size()));
    double most = 0;
    for (std::size_t time = own.size(); time-- > 0;)
      reached[time] += most = std::max(most, own[time]);
    people += std::max(most, static_cast<double>(list.people.size()));
  }

  // The errors of a person in the first `trials`, if each is right with the chance
  // `p_right(trial)`, and how well that follows people's accuracy.
  template <class Chance>
  [[nodiscard]] ConceptScore score(std::size_t trials, const Chance& p_right) const {
    double early_errors = 0;
    double early_answers = 0;
    Scatter curve;
    for (const Placed& list : lists_) {
      visit_list(list, [&](const JudgedTrial& trial) {
        if (trial.answers == 0) return;
        curve.add(p_right(trial), trial.right / trial.answers);
        if (trial.time >= trials) return;
        early_errors += (1 - p_right(trial)) * trial.answers;
        early_answers += trial.answers;
      });
    }
    return {early_errors / early_answers * static_cast<double>(trials), curve.r2()};
  }

 private:
  using Placed = std::pair<const AnsweredList*, std::size_t>;

  template <class Visit>
  static void visit_list(Placed placed, const Visit& visit) {
    const auto [list, first] = placed;
    for (std::size_t time = 0; const TrialPlace& place : places_in({list, 1})) {
      if (!is_judged(place)) continue;
      const auto [yes, no] = list->tally(place.trial);
      visit({first + place.trial, time++, place.label(),
             static_cast<double>(place.label() ? yes : no), static_cast<double>(yes) + no});
    }
  }

  std::vector<Placed> lists_;
};

inline std::vector<ConceptTrials> trials_by_concept(std::span<const AnsweredList> lists) {
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  std::vector<ConceptTrials> concepts(1 + std::ranges::max(numbers));
  std::size_t position = 0;
  for (const auto& [list, number] : ranges::views::zip(lists, numbers)) {
    concepts[number].add(list, position);
    position += list.labels.size();
  }
  return concepts;
}

inline std::size_t difficulty_trials(std::span<const ConceptTrials> concepts) {
  std::size_t fewest = SIZE_MAX;
  for (const ConceptTrials& one : concepts) {
    if (one.answers == 0) continue;
    const auto has_most = [&](double count) { return 4 * count >= 3 * one.reached.front(); };
    fewest =
        std::min(fewest, static_cast<std::size_t>(std::ranges::count_if(one.reached, has_most)));
  }
  return fewest == SIZE_MAX ? 0 : fewest;
}

// The log-likelihood of the answers that have each `key(answer)`.
template <class Key>
std::map<std::string_view, double> scores_by(const CandidateFit& fit,
                                             std::span<const AnsweredList> lists, const Key& key) {
  std::map<std::string_view, double> scores;
  for_each_answer(lists, fit, [&](const ScoredAnswer& answer) {
    scores[key(answer)] += std::log(answer.probability);
  });
  return scores;
}

inline Assessment held_out_scores(const CandidateFit& fit, std::span<const AnsweredList> lists) {
  Assessment result = assess(fit.held_out, lists);
  if (fit.people.held_out.empty()) return result;
  auto scores = scores_by(
      fit, lists, [](auto& one) -> auto& { return one.place.list.concept_name; });
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  for (const auto& [list, number] : ranges::views::zip(lists, numbers))
    result.by_group[number] = scores[list.concept_name];
  result.log_likelihood = total_of(result.by_group);
  return result;
}

// Its scores by answer, by person and in transfer.
inline void add_breakdown(RankedCandidate& row, std::span<const AnsweredList> lists) {
  const bool is_personal = !row.fit.people.held_out.empty();
  for (std::size_t i = 0; const TrialPlace& place : places_in(lists)) {
    const double p = row.fit.held_out[i++];
    if (place.has_feedback() || place.responses() == Responses{}) continue;
    row.transfer_log_likelihood =
        row.transfer_log_likelihood.value_or(0) +
        (is_personal || std::isnan(p) ? 0 : response_log_likelihood(p, place.responses()).value);
  }
  row.answer_log_likelihood = row.held_out.log_likelihood / count_answers(lists);
  if (is_personal && row.transfer_log_likelihood) {
    const auto phase = [](auto& one) { return one.place.has_feedback() ? "training" : "transfer"; };
    row.transfer_log_likelihood = scores_by(row.fit, lists, phase)["transfer"];
  }
  const auto name = [](auto& one) -> auto& { return one.person.participant; };
  for (const auto& [participant, score] : scores_by(row.fit, lists, name))
    row.by_person.push_back(score);
}

// Also gives each row its `best_for`.
inline std::vector<ScoredPerson> scored_people(const ComparisonPlan& plan,
                                               std::span<RankedCandidate> ranking) {
  std::map<std::string, ScoredPerson> by_name;
  for_each_answer(plan.scored(), ranking.front().fit, [&](const ScoredAnswer& answer) {
    const std::string& name = answer.person.participant;
    ScoredPerson& person = by_name.try_emplace(name, ScoredPerson{name}).first->second;
    if (person.answers++ > 0) return;
    const auto& origin = answer.place.list.origin;
    if (origin && origin->groups.contains(name)) person.group = origin->groups.at(name);
    if (plan.settings.hold_out == HoldOut::participants)
      person.fold = plan.folds->by_name().at(name);
  });
  std::vector<ScoredPerson> people;
  for (auto& [name, person] : by_name) {
    const auto merit = [&, &who = name](const RankedCandidate& row) {
      const PersonFit* own = row.fit.of_person(who);
      return own == nullptr ? row.by_person[people.size()] : own->log_evidence;
    };
    person.best =
        static_cast<std::size_t>(std::ranges::max_element(ranking, {}, merit) - ranking.begin());
    people.push_back(std::move(person));
  }
  for (std::size_t i = 0; i < ranking.size() && !people.empty(); ++i)
    ranking[i].best_for = std::ranges::count(people, i, &ScoredPerson::best);
  return people;
}

inline std::vector<RankedCandidate> ranking_of(const ComparisonPlan& plan,
                                               const std::vector<CandidateFit>& fits,
                                               std::span<const ConceptTrials> concepts) {
  std::vector<RankedCandidate> rows;
  for (const auto& [job, fit] : ranges::views::zip(plan.jobs, fits)) {
    const Assessment held_out = held_out_scores(fit, plan.scored());
    if (job.repeat == 0) rows.push_back({job.candidate->name, fit, held_out});
    rows.back().looks_ahead = plan.sees_held_out && plan.searches(*job.candidate);
    rows.back().repeats.push_back(held_out.log_likelihood);
  }
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
    const double first = a.held_out.log_likelihood;
    return !std::isnan(first) && !(first <= b.held_out.log_likelihood);  // NaN comes last
  });
  std::vector<Assessment> scores;
  const std::size_t early = difficulty_trials(concepts);
  for (RankedCandidate& row : rows) {
    add_breakdown(row, plan.scored());
    scores.push_back(row.held_out);
    const auto has_people = [](const AnsweredList& list) { return !list.people.empty(); };
    const HoldOut unit = plan.settings.hold_out;
    if (unit == HoldOut::participants ||
        (unit == HoldOut::transfer && std::ranges::all_of(plan.scored(), has_people)))
      scores.back().by_group = row.by_person;
    const auto p_right = [&](const JudgedTrial& trial) {
      const double p_yes = row.fit.held_out[trial.position];
      return trial.label ? p_yes : 1 - p_yes;
    };
    for (const ConceptTrials& trials : concepts)
      row.by_concept.push_back(trials.score(early, p_right));
    add_spread(row);
    if (row.fit.train.empty()) continue;
    row.train_log_likelihood = row.fit.people.held_out.empty()
                                   ? assess(row.fit.train, plan.train()).log_likelihood
                                   : row.fit.people.train_log_likelihood;
  }
  const std::vector<Standing> against_best = standings(scores);
  for (const auto& [row, standing] : ranges::views::zip(rows, against_best)) {
    row.standing = standing;
    // The gap may then be the optimiser's doing, and not the models'.
    if (!row.fit.converged || !rows.front().fit.converged)
      row.standing = {
          standing.difference, {not_a_number, not_a_number}, not_a_number, not_a_number};
  }
  return rows;
}

inline std::vector<int> counts_of(const AnsweredList& list, std::size_t question) {
  std::vector<int> counts(list.choices());
  for (std::size_t choice = 0; int& count : counts) count = list.count(question, choice++);
  return counts;
}

// Of an `accuracy_curve`. It spreads errors evenly, and is at chance where there is no feedback.
inline double curve_log_likelihood(const AnsweredList& list) {
  const auto choices = static_cast<double>(list.choices());
  double rest = 0;
  std::vector<Responses> judged;
  for (const TrialPlace& place : places_in({&list, 1})) {
    const auto [yes, no] = place.responses();
    judged.push_back(is_judged(place) ? list.tally(place.trial) : Responses{});
    rest -= place.has_feedback() ? judged.back().no * std::log(choices - 1)
                                 : (yes + no) * std::log(choices);
  }
  // It has one maximum, and predicts nothing that a prior would guard.
  const Term curve = response_log_likelihood(accuracy_curve(list.labels), std::move(judged));
  return rest + fit_likelihood(curve, {}, {}, {.starts = 1}, ParameterPriors::flat).log_likelihood;
}

inline std::vector<ScoredConcept> scored_concepts(std::span<const AnsweredList> lists,
                                                  std::span<const ConceptTrials> by_concept) {
  const std::vector<std::size_t> numbers = concept_numbers(lists);
  std::vector<ScoredConcept> concepts;
  std::vector<Ceiling> ceilings(by_concept.size());
  for (const auto& [list, number] : ranges::views::zip(lists, numbers)) {
    if (number == concepts.size()) concepts.push_back({list.concept_name});
    concepts[number].curve_log_likelihood += curve_log_likelihood(list);
    for (const TrialPlace& place : questions_in({&list, 1}))
      ceilings[number].add(counts_of(list, place.question()));
  }
  const std::size_t early = difficulty_trials(by_concept);
  for (const auto& [scored, trials, ceiling] : ranges::views::zip(concepts, by_concept, ceilings)) {
    const auto share = [](const JudgedTrial& trial) { return trial.right / trial.answers; };
    scored.errors = trials.errors / trials.people;
    scored.early_errors = trials.score(early, share).errors;
    scored.noise_ceiling = ceiling.value();
  }
  return concepts;
}

// What a reader must know before believing a comparison.

// The other rows whose grammars a job's contains, but whose searches it does not get.
inline std::vector<std::string> unnamed_simpler(const ComparisonPlan& plan,
                                                const ComparisonJob& job) {
  std::vector<std::string> names;
  const std::vector<ComparisonJob> searches = plan.searches_for(job);
  if (searches.empty() || plan.pools()) return names;
  for (const ComparisonJob& other : plan.jobs) {
    const RuleTable* table = other.candidate->table;
    if (other.repeat == 0 && table != nullptr && table != job.candidate->table &&
        contains_grammar(*job.candidate->table, *table) &&
        std::ranges::count(searches, other.space_name(), &ComparisonJob::space_name) == 0)
      names.push_back(other.candidate->name);
  }
  return names;
}

inline std::vector<std::string> warnings_about_spaces(const ComparisonPlan& plan,
                                                      const std::vector<CandidateFit>& fits) {
  std::vector<std::string> warnings;
  std::vector<std::string> searched;
  for (const auto& [job, fit] : ranges::views::zip(plan.jobs, fits)) {
    if (job.repeat > 0) continue;
    const std::string& name = job.candidate->name;
    if (plan.searches(*job.candidate)) searched.push_back(name);
    if (const auto others = unnamed_simpler(plan, job); !others.empty()) {
      warnings.push_back(join_text(
          name,
          " may trail a grammar that it contains, unless its `simpler` has: ", listed(others)));
    }
    if (!fit.left_out.empty()) {
      warnings.push_back(
          join_text("no hypothesis of ", name,
                    " within `bound` and `max_size` gives the labels of: ", listed(fit.left_out)));
    }
    if (!fit.near_the_cap.empty()) {
      warnings.push_back(join_text("raise `max_size` from ", *plan.settings.max_size,
                                   ", since a leading hypothesis of ", name,
                                   " presses on that cap for: ", listed(fit.near_the_cap)));
    }
  }
  if (plan.sees_held_out && !searched.empty()) {
    warnings.push_back(
        "this run looks ahead, as `space_from` past does not; the labels to be predicted helped to "
        "choose the hypotheses of: " +
        listed(searched));
  }
  if (plan.settings.space >= SpaceMethod::shortest && !searched.empty()) {
    warnings.push_back(
        "the kind of space moves a score, and only `space` search gives every language "
        "the kind that these have: " +
        listed(searched));
  }
  return warnings;
}

inline std::vector<std::string> warnings_about(const ComparisonPlan& plan,
                                               const std::vector<CandidateFit>& fits) {
  std::vector<std::string> warnings = warnings_about_spaces(plan, fits);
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
  warn("no p value is given for a gap to or from a fit that has not converged",
       [](const CandidateFit& fit) { return !fit.converged; });
  warn("the fit of some person has not converged", [](const CandidateFit& fit) {
    return !std::ranges::all_of(fit.each_person, &PersonFit::converged);
  });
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
