#pragma once

// One job of a comparison: from a candidate's hypotheses to its parameters and predictions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/expression/print.hpp>
#include <mentalese/learner/leaders.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/job_spaces.hpp>
#include <mentalese/study/sample_parameters.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

// The lists that one of the folds is fitted to; without folds, all the training lists.
inline std::vector<AnsweredList> fitted_in(const ComparisonPlan& plan, std::size_t fold) {
  if (!plan.folds) return {plan.train().begin(), plan.train().end()};
  std::vector<AnsweredList> fitted;
  for (ListPart& part : plan.folds->fitted(plan.train(), fold))
    fitted.push_back(std::move(part.list));
  return fitted;
}

// From its model on a space of one hypothesis.
MENTALESE_INLINE std::vector<Parameter> parameters_of(const ComparisonPlan& plan,
                                                      const ComparisonJob& job) {
  const Candidate& candidate = *job.candidate;
  const std::vector<AnsweredList> lists = fitted_in(plan, 0);
  SharedSpace space;
  if (candidate.table != nullptr) {
    Random random(1);
    const std::size_t size = std::min<std::size_t>(*plan.settings.max_size, 64);  // quick to run
    space = std::make_shared<CollapsedSpace>(
        collapse(std::vector{Generator(*candidate.table)(random, size)},
                 classifiers_of(lessons_in(lists, candidate)), 1));
  }
  return ListModel(candidate, lists, {space, lessons_in(lists, candidate)}, 1)
      .scored()
      .parameters();
}

class CandidateFitter {
 public:
  // `found` is what a search found. An enumerated space, and a baseline, need none.
  CandidateFitter(const ComparisonPlan& plan, const ComparisonJob& job, FoundSpace found,
                  std::size_t threads)
      : plan_(plan),
        settings_(plan.settings),
        candidate_(*job.candidate),
        seed_(settings_.seed + job.repeat),
        threads_(threads),
        is_first_seed_(job.repeat == 0),
        spaces_(plan, candidate_, std::move(found), threads) {}

  CandidateFit run(std::function<void()> on_evaluation = {}) {
    optimiser_.on_evaluation = std::move(on_evaluation);
    return settings_.folds > 0 ? cross_validate() : hold_out();
  }

  // What some parameters predict of the test lists.
  [[nodiscard]] CandidateFit predict(const Values& values) const {
    CandidateFit result;
    model_of(plan_.test()).predict(values).append_to(result);
    return result;
  }

 private:
  [[nodiscard]] bool has_grammar() const { return candidate_.table != nullptr; }

  // Whether its space ends at a cap or a bound, as that of the shortest expressions does not.
  [[nodiscard]] bool is_cut_off() const {
    return plan_.searches(candidate_) ||
           (has_grammar() && settings_.space == SpaceMethod::enumerate);
  }

  CandidateFit hold_out() {
    ListModel model = model_of(plan_.train());
    Fit best = fit_to(model);
    for (std::size_t round = 0; round < settings_.refresh && has_grammar(); ++round) {
      refresh(best.values, round);
      model = model_of(plan_.train());
      best = fit_to(model, best.values);
    }
    CandidateFit result = summary_of(model, best);
    result.train = model.predict(best.values).p_yes;
    if (plan_.test().empty()) return result;
    model_of(plan_.test()).predict(best.values).append_to(result);
    if (is_first_seed_ && settings_.samples > 0) add_posteriors(model, best.values, result);
    std::vector<std::size_t> places(plan_.test().size());
    std::iota(places.begin(), places.end(), 0);
    add_top_hypotheses(best.values, places, result);
    return result;
  }

  // Each answer is predicted by a fit to those of the other folds.
  [[nodiscard]] CandidateFit cross_validate() const {
    const std::span<const AnsweredList> lists = plan_.train();
    std::multimap<std::size_t, std::pair<Predictions, Values>> by_list;
    CandidateFit result;
    for (std::size_t fold = 0; fold < settings_.folds; ++fold) {
      const std::vector<AnsweredList> others = fitted_in(plan_, fold);
      const ListModel model = model_of(others);
      const Fit best = fit_to(model);
      if (fold == 0) result = summary_of(model, best);
      result.converged = result.converged && best.converged;
      for (const auto& [source, list] : plan_.folds->held_out(lists, fold))
        by_list.emplace(source, std::pair(model_of({&list, 1}).predict(best.values), best.values));
    }
    const std::vector<std::size_t> shown = longest_lists(plan_.scored());
    for (std::size_t place = 0; const auto& [source, part] : by_list) {
      part.first.append_to(result);
      if (std::ranges::count(shown, place) > 0) add_top_hypotheses(part.second, {place}, result);
      ++place;
    }
    return result;
  }

  // The position of one for each concept: each person may have a list of their own.
  static std::vector<std::size_t> longest_lists(std::span<const AnsweredList> lists) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; const std::size_t number : concept_numbers(lists)) {
      if (number == places.size()) places.push_back(i);
      if (lists[i].labels.size() > lists[places[number]].labels.size()) places[number] = i;
      ++i;
    }
    return places;
  }

  void refresh(const Values& values, std::size_t round) {
    const RuleTable& table = *candidate_.table;
    RefreshSettings from{{}, temperature_in(values), noise_in(values)};
    from.size_cap = *settings_.max_size;
    for (std::size_t rule = 0; rule < table.rules.size(); ++rule)
      from.concentrations.push_back(value_or(values, describe(table, rule), 1));
    spaces_.add(refresh_lessons(table, lessons_in(plan_.searched(), candidate_), from,
                                Random(seed_, "refresh", round)));
  }

  static double value_or(const Values& values, const std::string& name, double otherwise) {
    return values.contains(name) ? values.at(name) : otherwise;
  }

  [[nodiscard]] double temperature_in(const Values& values) const {
    return candidate_.prior.temperature.value_or(value_or(values, "temperature", 1));
  }

  static LabelNoise noise_in(const Values& values) {
    const LabelNoise usual;
    return {value_or(values, "alpha", usual.alpha), value_or(values, "gamma", usual.gamma),
            value_or(values, "beta_pos", usual.beta_pos),
            value_or(values, "beta_neg", usual.beta_neg)};
  }

  [[nodiscard]] ListModel model_of(std::span<const AnsweredList> lists) const {
    return {candidate_, lists, spaces_.of(lists), threads_};
  }

  [[nodiscard]] Fit fit_to(const ListModel& model, const Values& start = {}) const {
    return fit_likelihood(response_log_likelihood(model.scored(), model.responses()), start,
                          optimiser_, {*settings_.starts, seed_}, *settings_.parameter_priors);
  }

  [[nodiscard]] CandidateFit summary_of(const ListModel& model, const Fit& best) const {
    CandidateFit result{{}, best.converged, best.evaluations, spaces_.size()};
    for (const Parameter& parameter : model.scored().parameters())
      result.parameters.push_back({parameter.name, best.values.at(parameter.name)});
    if (candidate_.person_model) result.people.train_log_likelihood = best.log_likelihood;
    result.left_out = spaces_.concepts_left_out();
    if (plan_.summed.contains(candidate_.table)) result.prior_sums = true;
    if (is_cut_off() && !candidate_.prior.uniform) {
      const bool is_part_of_model =
          *settings_.labellings > 0 && *settings_.bound == 0 && settings_.refresh == 0;
      result.prior_sums =
          is_part_of_model || tempered_prior_sums(*candidate_.table, temperature_in(best.values));
    }
    return result;
  }

  void add_posteriors(const ListModel& model, const Values& start, CandidateFit& result) const {
    if (result.parameters.empty()) return;
    const SamplingSettings sampling{.draws = settings_.samples,
                                    .warm_up = std::min<std::size_t>(settings_.samples, 100),
                                    .seed = seed_};
    const auto marginals = sample_parameters(model.scored(), model.responses(), start, sampling,
                                             *settings_.parameter_priors);
    for (ParameterEstimate& parameter : result.parameters) {
      const Marginal& m = marginals.at(parameter.name);
      parameter.posterior = static_cast<const PosteriorSummary&>(m);
      result.divergences = m.divergences;
    }
  }

  // For the scored lists at some `places`.
  void add_top_hypotheses(const Values& values, const std::vector<std::size_t>& places,
                          CandidateFit& result) const {
    if (!is_first_seed_ || !has_grammar()) return;
    std::vector<AnsweredList> lists;
    lists.reserve(places.size());
    for (const std::size_t place : places) lists.push_back(plan_.scored()[place]);
    const SpacedLessons spaced = spaces_.of(lists);
    const Term prior = fitted_prior(spaced.space, candidate_.prior);
    for (const Parameter& parameter : prior.parameters()) {
      if (!values.contains(parameter.name)) return;  // the model has a prior of its own
    }
    const Numbers mass = prior(values);
    std::vector<std::vector<TopHypothesis>> tops(lists.size());
    parallel_for(lists.size(), threads_, [&](std::size_t i) {
      tops[i] = top_hypotheses(*spaced.space, mass, spaced.lessons[i], noise_in(values), 6);
    });
    result.top_hypotheses.resize(plan_.scored().size());
    for (std::size_t i = 0; i < lists.size(); ++i) {
      for (const auto& [expression, posterior] : tops[i]) {
        result.top_hypotheses[places[i]].push_back({to_string(expression), posterior});
        if (is_cut_off() && 3 * expression.size() > 2 * *settings_.max_size &&
            std::ranges::count(result.near_the_cap, lists[i].concept_name) == 0)
          result.near_the_cap.push_back(lists[i].concept_name);
      }
    }
  }

  const ComparisonPlan& plan_;
  const ComparisonSettings& settings_;
  const Candidate& candidate_;
  std::uint64_t seed_;
  std::size_t threads_;
  bool is_first_seed_;
  JobSpaces spaces_;
  OptimiserSettings optimiser_{.max_evaluations = settings_.max_evaluations};
};

}  // namespace mentalese::detail
