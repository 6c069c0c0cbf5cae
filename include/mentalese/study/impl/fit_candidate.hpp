#pragma once

// One job of a comparison: from a candidate's hypotheses to its parameters and predictions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/expression/print.hpp>
#include <mentalese/learner/leaders.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/list_model.hpp>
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
    space = std::make_shared<CollapsedSpace>(
        collapse(std::vector{Generator(*candidate.table)(random, plan.settings.max_size)},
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

  CandidateFit run() { return settings_.folds > 0 ? cross_validate() : hold_out(); }

 private:
  [[nodiscard]] bool has_grammar() const { return candidate_.table != nullptr; }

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
    model_of(plan_.test()).predict(best.values).append_to(result);
    if (is_first_seed_ && settings_.samples > 0) add_posteriors(model, best.values, result);
    if (is_first_seed_ && has_grammar()) add_top_hypotheses(best.values, result);
    return result;
  }

  // Each answer is predicted by a fit to those of the other folds.
  [[nodiscard]] CandidateFit cross_validate() const {
    const std::span<const AnsweredList> lists = plan_.train();
    std::multimap<std::size_t, Predictions> by_list;
    CandidateFit result;
    for (std::size_t fold = 0; fold < settings_.folds; ++fold) {
      const std::vector<AnsweredList> others = fitted_in(plan_, fold);
      const ListModel model = model_of(others);
      const Fit best = fit_to(model);
      if (fold == 0) result = summary_of(model, best);
      result.converged = result.converged && best.converged;
      for (const auto& [source, list] : plan_.folds->held_out(lists, fold))
        by_list.emplace(source, model_of({&list, 1}).predict(best.values));
    }
    for (const auto& [source, some] : by_list) some.append_to(result);
    return result;
  }

  void refresh(const Values& values, std::size_t round) {
    const RuleTable& table = *candidate_.table;
    RefreshSettings from{{}, temperature_in(values), noise_in(values)};
    from.size_cap = settings_.max_size;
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
                          {.max_evaluations = settings_.max_evaluations},
                          {settings_.starts, seed_});
  }

  [[nodiscard]] CandidateFit summary_of(const ListModel& model, const Fit& best) const {
    CandidateFit result{{}, best.converged, best.evaluations, spaces_.size()};
    for (const Parameter& parameter : model.scored().parameters())
      result.parameters.push_back({parameter.name, best.values.at(parameter.name)});
    if (candidate_.person_model) result.people.train_log_likelihood = best.log_likelihood;
    result.left_out = spaces_.concepts_left_out();
    if (has_grammar() && !candidate_.prior.uniform && settings_.space != SpaceMethod::shortest)
      result.prior_sums = tempered_prior_sums(*candidate_.table, temperature_in(best.values));
    return result;
  }

  void add_posteriors(const ListModel& model, const Values& start, CandidateFit& result) const {
    if (result.parameters.empty()) return;
    const SamplingSettings sampling{.draws = settings_.samples,
                                    .warm_up = std::min<std::size_t>(settings_.samples, 100),
                                    .seed = seed_};
    const auto marginals = sample_parameters(model.scored(), model.responses(), start, sampling);
    for (ParameterEstimate& parameter : result.parameters) {
      const Marginal& m = marginals.at(parameter.name);
      parameter.posterior = {m.median,
                             m.interval,
                             m.r_hat,
                             m.effective_size,
                             m.bulk_effective_size,
                             m.tail_effective_size};
      result.divergences = m.divergences;
    }
  }

  void add_top_hypotheses(const Values& values, CandidateFit& result) const {
    const SpacedLessons test = spaces_.of(plan_.test());
    const std::vector<Lesson>& lessons = test.lessons;
    const Term prior = fitted_prior(test.space, candidate_.prior);
    for (const Parameter& parameter : prior.parameters()) {
      if (!values.contains(parameter.name)) return;  // the model has a prior of its own
    }
    const Numbers mass = prior(values);
    result.top_hypotheses.resize(lessons.size());
    parallel_for(lessons.size(), threads_, [&](std::size_t i) {
      for (const auto& top : top_hypotheses(*test.space, mass, lessons[i], noise_in(values), 6))
        result.top_hypotheses[i].push_back({to_string(top.expression), top.posterior});
    });
  }

  const ComparisonPlan& plan_;
  const ComparisonSettings& settings_;
  const Candidate& candidate_;
  std::uint64_t seed_;
  std::size_t threads_;
  bool is_first_seed_;
  JobSpaces spaces_;
};

}  // namespace mentalese::detail
