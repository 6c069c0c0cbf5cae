#pragma once

// The short way from people's answers to a fitted model, and to a ranking of models.

#include <cstddef>
#include <memory>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/view/transform.hpp>

#include <mentalese/model/output_likelihood.hpp>
#include <mentalese/study/comparison.hpp>
#include <mentalese/study/fit.hpp>

namespace mentalese {

/// People's answers to trials whose stimuli are `Input`s. `read_trials` makes one from a table.
template <std::copy_constructible Input>
struct DataSet {
  /// Each order in which people saw a concept's stimuli. `AnsweredList::add_set` fills one by hand.
  std::vector<AnsweredList> lists{};
  /// How its table was understood, as `describe` gives it.
  std::string design{};

  /// Every trial in turn, as a range-v3 view of `AnsweredTrial`s. It must not outlive the data.
  [[nodiscard]] auto trials() const& {
    const auto places = std::make_shared<const std::vector<TrialPlace>>(places_in(lists));
    return *places | ranges::views::transform([places](const TrialPlace& place) {
      return AnsweredTrial<Input>{place.input<Input>(), place.label(), place.responses()};
    });
  }

  /// The data to fit, and then the data to score, which have about `share` of the participants or
  /// of the concepts. Throws as `Folds::of_share` does.
  [[nodiscard]] std::pair<DataSet, DataSet> hold_out(HoldOut unit, double share) const {
    const Folds folds = Folds::of_share(lists, unit, share);
    std::pair<DataSet, DataSet> parts;
    for (ListPart& part : folds.fitted(lists, 0)) parts.first.lists.push_back(std::move(part.list));
    for (ListPart& part : folds.held_out(lists, 0))
      parts.second.lists.push_back(std::move(part.list));
    return parts;
  }
};

namespace detail {

// A candidate, and what it was fitted to.
struct Fitting {
  Candidate candidate;
  std::vector<AnsweredList> lists;
  ComparisonSettings settings;

  [[nodiscard]] Fit fit() const;
  [[nodiscard]] CandidateFit predict(std::vector<AnsweredList> others, const Values& values) const;
  [[nodiscard]] Assessment score(const std::vector<AnsweredList>& others,
                                 const Values& values) const;
};

ComparisonResults cross_validate(const std::vector<AnsweredList>& lists,
                                 const std::vector<Candidate>& candidates,
                                 ComparisonSettings settings);

}  // namespace detail

/// A model with its fitted parameters. It finds hypotheses for each list that it is asked about,
/// from that list's earlier labels alone, so it predicts stimuli that it has not met.
template <std::copy_constructible Input>
class FittedModel : public Fit {
 public:
  /// Fits, as `fit` describes.
  FittedModel(Candidate candidate, const DataSet<Input>& data, const ComparisonSettings& settings)
      : fitting_{std::move(candidate), data.lists, settings} {
    static_cast<Fit&>(*this) = fitting_.fit();
  }

  /// The probability that a person says yes, for each of the data's `trials`.
  [[nodiscard]] Numbers predict(const DataSet<Input>& data) const {
    return fitting_.predict(data.lists, values).held_out;
  }

  /// The same for each of `asked`, from someone who has been shown the labels of `seen`, one at a
  /// time, and no others. Throws for a model of each person's own answers, or one that looks ahead.
  [[nodiscard]] Numbers predict(const std::vector<Datum<Input, bool>>& seen,
                                const std::vector<Input>& asked) const {
    if (fitting_.candidate.person_model)
      throw Error("this model needs each person's earlier answers");
    if (fitting_.settings.space_from.value_or(SpaceFrom::past) != SpaceFrom::past) {
      throw Error("unless `space_from` is past, a model needs the labels of what it predicts");
    }
    AnsweredList list{"new", "new"};
    for (const auto& [input, label] : seen) list.add_set<Input>({{input, label}});
    std::vector<AnsweredTrial<Input>> last;  // one set, so none of its labels is ever shown
    last.reserve(asked.size());
    for (const Input& input : asked) last.push_back({input});
    list.add_set(last);
    const Numbers all = predict({{list}});
    return {all.end() - std::ssize(asked), all.end()};
  }

  /// How well it predicts the data's answers.
  [[nodiscard]] Assessment score(const DataSet<Input>& data) const {
    return fitting_.score(data.lists, values);
  }

  /// Writes its name, its log-likelihood, and each parameter.
  friend std::ostream& operator<<(std::ostream& out, const FittedModel& model) {
    out << model.fitting_.candidate.name << ": log-likelihood "
        << detail::fixed_text(model.log_likelihood, 1)
        << (model.converged ? "\n" : ", and the fit has not converged\n");
    for (const auto& [name, value] : model.values)
      out << detail::fixed_text(value, 3, 9) << "  " << name << '\n';
    return out;
  }

 private:
  detail::Fitting fitting_;
};

/// Fits a candidate's parameters to all of the data's answers, as a comparison with these
/// `settings` would, except that by default it searches, so as to predict any stimuli. Throws as
/// `compare_candidates` does, and if they ask for folds or repeats.
template <class Input>
FittedModel<Input> fit(Candidate candidate, const DataSet<Input>& data,
                       const ComparisonSettings& settings = {}) {
  return {std::move(candidate), data, settings};
}

/// Ranks candidates by cross-validation. Unless `settings` give `folds`, there are up to five, and
/// they hold out participants if there are several, and otherwise concepts. Throws as
/// `compare_candidates` does.
template <class Input>
ComparisonResults compare(const DataSet<Input>& data, const std::vector<Candidate>& candidates,
                          const ComparisonSettings& settings = {}) {
  return detail::cross_validate(data.lists, candidates, settings);
}

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

#include <algorithm>
#include <set>

#include <mentalese/study/impl/comparison.hpp>

namespace mentalese::detail {

// The fitter of a plan's one job.
inline CandidateFitter only_fitter(const ComparisonPlan& plan) {
  check_workload(plan);
  const Communicator alone;
  Checkpoints none;
  SpaceFinder finder(plan, alone, none, [](const ComparisonJob& /*job*/, double /*share*/) {});
  return {plan, plan.jobs.front(), finder.hypotheses_for(plan.jobs.front(), {}), plan.threads};
}

MENTALESE_INLINE Fit Fitting::fit() const {
  if (settings.folds > 0 || settings.repeats > 1 || settings.refresh > 0 || settings.samples > 0) {
    throw Error(
        "`folds`, `repeats`, `refresh` and `samples` apply to a comparison, and not to one fit");
  }
  const std::vector<Candidate> only{candidate};
  const ComparisonPlan plan = plan_comparison({lists}, only, settings, {}, Purpose::fit);
  const CandidateFit found = only_fitter(plan).run();
  const double log_likelihood = candidate.person_model ? found.people.train_log_likelihood
                                                       : assess(found.train, lists).log_likelihood;
  return {found.values(), log_likelihood, found.converged, found.evaluations};
}

MENTALESE_INLINE CandidateFit Fitting::predict(std::vector<AnsweredList> others,
                                               const Values& values) const {
  if (others.empty()) throw Error("there is no trial to predict");
  for (AnsweredList& list : others) list.name += " (held out)";  // other people may have had it
  const std::vector<Candidate> only{candidate};
  const ComparisonPlan plan =
      plan_comparison({lists, std::move(others)}, only, settings, {}, Purpose::predict);
  return only_fitter(plan).predict(values);
}

MENTALESE_INLINE Assessment Fitting::score(const std::vector<AnsweredList>& others,
                                           const Values& values) const {
  return held_out_scores(predict(others, values), others);
}

MENTALESE_INLINE ComparisonResults cross_validate(const std::vector<AnsweredList>& lists,
                                                  const std::vector<Candidate>& candidates,
                                                  ComparisonSettings settings) {
  if (settings.folds == 0) {
    std::set<std::string> people;
    std::set<std::string> concepts;
    for (const AnsweredList& list : lists) {
      concepts.insert(list.concept_name);
      for (const PersonAnswers& person : list.people) people.insert(person.participant);
    }
    if (people.size() > 1) settings.hold_out = HoldOut::participants;
    const bool of_people = settings.hold_out == HoldOut::participants;
    settings.folds = std::clamp<std::size_t>(of_people ? people.size() : concepts.size(), 2, 5);
  }
  return compare_candidates({lists}, candidates, settings);
}

}  // namespace mentalese::detail

#endif
