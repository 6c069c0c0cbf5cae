#pragma once

// One job of a comparison: from a candidate's hypotheses to its parameters and predictions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/expression/print.hpp>
#include <mentalese/learner/leaders.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/study/impl/fit_people.hpp>
#include <mentalese/study/impl/list_model.hpp>
#include <mentalese/study/sample_parameters.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

// Evenly spaced lists of each concept, with a few thousand answers. None unless they are a third of
// the trials at most.
inline std::vector<AnsweredList> pilot_of(std::span<const AnsweredList> lists) {
  const auto stride = static_cast<std::size_t>(std::clamp(count_answers(lists) / 1500, 1.0, 8.0));
  std::map<std::string, std::size_t> met;
  std::vector<AnsweredList> few;
  for (const AnsweredList& list : lists) {
    if (stride > 1 && met[list.concept_name]++ % stride == 0) few.push_back(list);
  }
  if (3 * trials_in(few) > trials_in(lists) || count_answers(few) < 1000) few.clear();
  return few;
}

// From its model on a space of one hypothesis.
MENTALESE_INLINE std::vector<Parameter> parameters_of(const ComparisonPlan& plan,
                                                      const ComparisonJob& job) {
  const Candidate& candidate = *job.candidate;
  const auto spaces_of = [&](std::span<const AnsweredList> lists) {
    SpacedLessons spaced{nullptr, lessons_in(lists, candidate)};
    if (candidate.table == nullptr) return spaced;
    Random random(1);
    const std::size_t size = std::min<std::size_t>(*plan.settings.max_size, 64);  // quick to run
    spaced.space = std::make_shared<CollapsedSpace>(collapse(
        std::vector{Generator(*candidate.table)(random, size)}, classifiers_of(spaced.lessons), 1));
    return spaced;
  };
  return ListModel(candidate, plan.train(), spaces_of, 1).log_likelihood().parameters();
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

  CandidateFit run(std::function<void()> on_evaluation = {}, StopToken stop = {}) {
    optimiser_.stop = std::move(stop);
    optimiser_.on_evaluation = std::move(on_evaluation);
    return settings_.folds > 0 ? cross_validate() : hold_out();
  }

  // What some parameters predict of some of the plan's lists.
  [[nodiscard]] CandidateFit predict(std::span<const AnsweredList> lists,
                                     const Values& values) const {
    CandidateFit result;
    model_of(lists).add_predictions(values, result);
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
    Fit best = fit_to(model, {}, *settings_.starts);
    for (std::size_t round = 0; round < settings_.refresh && has_grammar(); ++round) {
      refresh(best.values, round);
      model = model_of(plan_.train());
      best = fit_to(model, best.values, *settings_.starts);
    }
    CandidateFit result = summary_of(model, best);
    CandidateFit own;
    model.add_predictions(best.values, own);
    result.train = std::move(own.held_out);
    add_details(model, result);
    if (plan_.test().empty()) return result;
    model_of(plan_.test()).add_predictions(best.values, result);
    std::vector<std::size_t> places(plan_.test().size());
    std::iota(places.begin(), places.end(), 0);
    add_top_hypotheses(best.values, places, result);
    return result;
  }

  // Each answer is predicted by a fit to those of the other folds.
  [[nodiscard]] CandidateFit cross_validate() const {
    const std::span<const AnsweredList> lists = plan_.train();
    CandidateFit result;
    bool converged = true;
    std::vector<Values> by_fold;
    for (std::size_t fold = 0; fold < settings_.folds; ++fold) {
      std::vector<AnsweredList> others;
      for (ListPart& part : plan_.folds->fitted(lists, fold))
        others.push_back(std::move(part.list));
      const ListModel model = model_of(others);
      const Fit best = fit_to(model, {}, *settings_.starts);
      converged = converged && best.converged;
      by_fold.push_back(best.values);
      if (settings_.folds == 1) add_details(model, result = summary_of(model, best));
    }
    // The parameters that are reported come from all the answers, and predict none.
    if (settings_.folds > 1) {
      const ListModel model = model_of(lists);
      add_details(model, result = summary_of(model, fit_to(model, by_fold.back(), 1)));
    }
    result.converged = result.converged && converged;
    const std::vector<std::size_t> shown = longest_lists(plan_.scored());
    result.held_out.reserve(trials_in(plan_.scored()));
    for (std::size_t place = 0; place < plan_.scored().size(); ++place) {
      const Values& values = by_fold[plan_.held_out_by[place]];
      model_of(plan_.scored().subspan(place, 1)).add_predictions(values, result);
      if (std::ranges::count(shown, place) > 0) add_top_hypotheses(values, {place}, result);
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
            value_or(values, "beta_pos", value_or(values, "beta", usual.beta_pos)),
            value_or(values, "beta_neg", value_or(values, "beta", usual.beta_neg))};
  }

  [[nodiscard]] ListModel model_of(std::span<const AnsweredList> lists) const {
    return {candidate_, lists, [this](auto part) { return spaces_.of(part); }, threads_};
  }

  [[nodiscard]] Fit climb(const ListModel& model, const Values& start, std::size_t starts) const {
    return fit_likelihood(model.log_likelihood(), start, optimiser_, {starts, seed_},
                          *settings_.parameter_priors);
  }

  // With many lists of each concept, a few of them show where the peak is, and its shape.
  [[nodiscard]] Fit fit_to(const ListModel& model, const Values& start, std::size_t starts) const {
    const std::vector<AnsweredList> few = pilot_of(model.lists());
    if (few.empty() || *settings_.starts > 0) return climb(model, start, starts);
    const ListModel pilot = model_of(few);
    const ParameterPosterior rough(pilot.log_likelihood(), *settings_.parameter_priors);
    const ParameterPosterior whole(model.log_likelihood(), *settings_.parameter_priors);
    if (!std::ranges::equal(rough.parameters(), whole.parameters(), {}, &Parameter::name,
                            &Parameter::name))
      return climb(model, start, starts);
    const Fit first = climb(pilot, start, starts);
    const Numbers x = rough.coordinates(first.values);
    const std::optional<Peak> peak =
        first.converged ? peak_at(rough.of_parameters(), x) : std::nullopt;
    if (!peak) return climb(model, first.values, 1);
    const double scale = count_answers(model.lists()) / count_answers(few);
    const Optimum best = climb_from(whole.of_parameters(), x, peak->sharpened(scale), optimiser_);
    const Values values = whole.values(best.x);
    return {values, total_of(model.log_likelihood()(values)), best.converged,
            first.evaluations + best.evaluations};
  }

  [[nodiscard]] CandidateFit summary_of(const ListModel& model, const Fit& best) const {
    CandidateFit result{{}, best.converged, best.evaluations, spaces_.size()};
    for (const Parameter& parameter : model.log_likelihood().parameters())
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

  // What is reported of a fit, beside its parameters.
  void add_details(const ListModel& model, CandidateFit& result) const {
    if (!is_first_seed_) return;
    const Values values = result.values();
    if (settings_.folds > 0 && result.converged) add_intervals(model, values, result);
    if (settings_.samples > 0) add_posteriors(model, values, result);
    if (settings_.each_person)
      result.each_person =
          fit_people(model.lists(), candidate_, spaces_, values, optimiser_, threads_);
  }

  void add_intervals(const ListModel& model, const Values& values, CandidateFit& result) const {
    const ParameterPosterior posterior(model.log_likelihood(), *settings_.parameter_priors);
    const Numbers x = posterior.coordinates(values);
    const std::optional<Peak> peak = peak_at(posterior.of_parameters(), x);
    for (std::size_t i = 0; peak && i < x.size(); ++i)
      result.parameters[i].interval =
          interval_about(posterior.parameters()[i], x[i], peak->variance(i));
  }

  void add_posteriors(const ListModel& model, const Values& start, CandidateFit& result) const {
    if (result.parameters.empty()) return;
    const SamplingSettings sampling{.draws = settings_.samples,
                                    .warm_up = std::min<std::size_t>(settings_.samples, 100),
                                    .seed = seed_};
    const auto marginals = marginals_of(
        ParameterPosterior(model.log_likelihood(), *settings_.parameter_priors), start, sampling);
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
    std::vector<std::vector<TopHypothesis>> tops(spaced.lessons.size());
    parallel_for(tops.size(), threads_, [&](std::size_t i) {
      tops[i] = top_hypotheses(*spaced.space, mass, spaced.lessons[i], noise_in(values), 6);
    });
    result.top_hypotheses.resize(plan_.scored().size());
    for (std::size_t i = 0, lesson = 0; i < lists.size(); ++i) {
      const std::size_t count = lessons_for(lists[i], candidate_);
      for (std::size_t k = 0; k < count; ++k) {
        for (const auto& [expression, posterior] : tops[lesson++]) {
          const std::string whose = count > 1 ? lists[i].options[k] + ": " : "";
          result.top_hypotheses[places[i]].push_back({whose + to_string(expression), posterior});
          note_size(expression, lists[i].concept_name, result);
        }
      }
    }
  }

  void note_size(const Expression& leader, const std::string& concept_name,
                 CandidateFit& result) const {
    if (is_cut_off() && 3 * leader.size() > 2 * *settings_.max_size &&
        std::ranges::count(result.near_the_cap, concept_name) == 0)
      result.near_the_cap.push_back(concept_name);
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
