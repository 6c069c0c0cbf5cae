#pragma once

// The short way from people's answers to a fitted model, and to a ranking of models.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/view/transform.hpp>

#include <mentalese/model/output_likelihood.hpp>
#include <mentalese/study/choices.hpp>
#include <mentalese/study/comparison.hpp>
#include <mentalese/study/fit.hpp>

namespace mentalese {

/// People's answers to trials whose stimuli are `Input`s. `read_trials` makes one from a table, and
/// `data_set` from records.
template <std::copy_constructible Input, std::equality_comparable Answer = bool>
struct DataSet {
  /// Each order in which people saw a concept's stimuli. `AnsweredList::add_set` fills one by hand.
  std::vector<AnsweredList> lists{};
  /// How its table was understood, as `describe` gives it.
  std::string design{};
  /// The possible answers, in the order of each list's `options`. There are none for `bool`.
  std::vector<Answer> options{};

  /// Every trial in turn, as a range-v3 view of `AnsweredTrial`s. It must not outlive the data.
  [[nodiscard]] auto trials() const& requires std::same_as<Answer, bool> {
    return places_in(lists) | ranges::views::transform([](const TrialPlace& place) {
             return AnsweredTrial<Input>{place.input<Input>(), place.label(), place.responses()};
           });
  }

  /// The data to fit, and then the data to score, which have about `share` of the participants or
  /// of the concepts, or all of transfer. Throws as `Folds::of_share` does.
  [[nodiscard]] std::pair<DataSet, DataSet> hold_out(HoldOut unit, double share = 0.2) const {
    const Folds folds = Folds::of_share(lists, unit, share);
    std::pair parts(DataSet{.options = options}, DataSet{.options = options});
    for (ListPart& part : folds.fitted(lists, 0)) parts.first.lists.push_back(std::move(part.list));
    for (ListPart& part : folds.held_out(lists, 0))
      parts.second.lists.push_back(std::move(part.list));
    return parts;
  }
};

/// One trial of one person, for `data_set`.
template <class Input, class Answer = bool>
struct TrialRecord {
  std::string participant;
  Input input;
  /// The feedback, if there was any, and what they answered, if they did.
  std::optional<Answer> label{};
  std::optional<Answer> answer{};
  std::string concept_name = "concept";
};

namespace detail {

template <class Answer>
std::string option_name(const Answer& answer, std::size_t position) {
  std::ostringstream name;
  name.precision(15);
  if constexpr (requires { name << answer; }) {
    name << answer;
  } else if constexpr (requires { name << *std::begin(answer); }) {
    name << '[';
    for (const char* gap = ""; const auto& part : answer) name << std::exchange(gap, " ") << part;
    name << ']';
  } else {
    name << "option " << position + 1;
  }
  return std::move(name).str();
}

// The position of an answer among the options, as `Question` has it.
template <class Answer>
std::optional<std::size_t> position_of(const std::optional<Answer>& answer,
                                       const std::vector<Answer>& options) {
  if (!answer) return std::nullopt;
  if constexpr (std::same_as<Answer, bool>) return *answer ? 1 : 0;
  const auto found = std::find(options.begin(), options.end(), *answer);
  if (found == options.end()) throw Error("a label or an answer is none of the options");
  return found - options.begin();
}

template <class Input, class Answer>
std::vector<Answer> answers_in(const std::vector<TrialRecord<Input, Answer>>& records) {
  std::vector<Answer> all;
  for (const auto& record : records) {
    for (const std::optional<Answer>* answer : {&record.label, &record.answer}) {
      if (*answer && all.size() <= max_options) kind_of(**answer, all);
    }
  }
  if constexpr (std::totally_ordered<Answer>) std::sort(all.begin(), all.end());
  return all;
}

// A candidate, and what it was fitted to.
struct Fitting {
  Candidate candidate;
  std::vector<AnsweredList> lists;
  ComparisonSettings settings;

  // `on_search` is told of each share of the search that is done, and may throw. Once that has
  // ended, `stop` gives the best parameters so far.
  [[nodiscard]] Fit fit(
      const std::function<void(double)>& on_search = [](double /*share*/) {},
      const StopToken& stop = {}) const;
  [[nodiscard]] CandidateFit predict(std::vector<AnsweredList> others, const Values& values) const;
  [[nodiscard]] Assessment score(const std::vector<AnsweredList>& others,
                                 const Values& values) const;
};

ComparisonSettings with_usual_folds(ComparisonSettings settings,
                                    const std::vector<AnsweredList>& lists);

}  // namespace detail

/// The data set of some records, with each person's in the order in which they went through them.
/// Unless an answer is a `bool`, it is one of `options`: by default, every label and answer that
/// occurs. Throws if one is not, or unless those are from 2 to `max_options`.
template <class Input, class Answer>
DataSet<Input, Answer> data_set(const std::vector<TrialRecord<Input, Answer>>& records,
                                std::vector<Answer> options = {}) {
  using Record = const TrialRecord<Input, Answer>*;
  if (options.empty()) options = detail::answers_in(records);
  if constexpr (std::same_as<Answer, bool>) options.clear();
  std::map<std::pair<std::string, std::string>, std::vector<Record>> runs;
  for (const auto& one : records) runs[{one.concept_name, one.participant}].push_back(&one);
  DataSet<Input, Answer> data{.options = options};
  std::vector<const std::vector<Record>*> orders;  // by list
  std::map<std::vector<std::optional<std::size_t>>, std::vector<std::size_t>> lists_by_labels;
  for (const auto& [key, run] : runs) {
    const auto is_alike = [](Record a, Record b) {
      return a->concept_name == b->concept_name && detail::are_alike(a->input, b->input);
    };
    std::vector<std::optional<std::size_t>> labels;
    labels.reserve(run.size());
    for (const Record one : run) labels.push_back(detail::position_of(one->label, options));
    std::vector<std::size_t>& rivals = lists_by_labels[labels];
    const auto same = std::ranges::find_if(rivals, [&, &own = run](std::size_t list) {
      return std::ranges::equal(*orders[list], own, is_alike);
    });
    const std::size_t at = same == rivals.end() ? rivals.emplace_back(orders.size()) : *same;
    if (at == orders.size()) {
      orders.push_back(&run);
      AnsweredList& list = data.lists.emplace_back(AnsweredList{key.first, key.second});
      for (const Answer& option : options)
        list.options.push_back(detail::option_name(option, list.options.size()));
      for (std::size_t i = 0; i < run.size(); ++i)
        list.add_questions<Input>({{run[i]->input, labels[i]}});
    }
    AnsweredList& list = data.lists[at];
    list.people.push_back({key.second});
    for (std::size_t i = 0; i < run.size(); ++i)
      list.record(list.people.back(), i, detail::position_of(run[i]->answer, options));
  }
  for (AnsweredList& list : data.lists) list.set_people(list.people);
  return data;
}

/// A model with its fitted parameters. It finds hypotheses for each list that it is asked about,
/// from that list's earlier labels alone, so it predicts stimuli that it has not met.
template <std::copy_constructible Input, std::equality_comparable Answer = bool>
class FittedModel : public Fit {
 public:
  /// Fits, as `fit` describes.
  FittedModel(Candidate candidate, const DataSet<Input, Answer>& data,
              const ComparisonSettings& settings)
      : fitting_{std::move(candidate), data.lists, settings}, options_(data.options) {
    static_cast<Fit&>(*this) = fitting_.fit();
  }

  /// The probability that a person says yes, for each of the data's `trials`; or that they choose
  /// each option of each question in turn.
  [[nodiscard]] Numbers predict(const DataSet<Input, Answer>& data) const {
    return fitting_.predict(data.lists, values).held_out;
  }

  /// The same for each of `asked`, from someone who has been shown the labels of `seen`, one at a
  /// time, and no others. Throws for a model of each person's own answers, or one that looks ahead.
  [[nodiscard]] Numbers predict(const std::vector<Datum<Input, Answer>>& seen,
                                const std::vector<Input>& asked) const {
    if (fitting_.candidate.person_model)
      throw Error("this model needs each person's earlier answers");
    if (fitting_.settings.space_from.value_or(SpaceFrom::past) != SpaceFrom::past) {
      throw Error("unless `space_from` is past, a model needs the labels of what it predicts");
    }
    AnsweredList list{"new", "new"};
    list.options = fitting_.lists.front().options;
    for (const auto& [input, label] : seen)
      list.add_questions<Input>({{input, detail::position_of<Answer>(label, options_)}});
    std::vector<Question<Input>> last;
    last.reserve(asked.size());
    for (const Input& input : asked) last.push_back({input});
    list.add_questions(last);
    const Numbers all = predict({{list}});
    return {all.end() - static_cast<std::ptrdiff_t>(asked.size() * list.width()), all.end()};
  }

  /// How well it predicts the data's answers.
  [[nodiscard]] Assessment score(const DataSet<Input, Answer>& data) const {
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
  std::vector<Answer> options_;
};

/// Fits a candidate's parameters to all of the data's answers, as a comparison with these
/// `settings` would, except that by default it searches, so as to predict any stimuli. Throws as
/// `compare_candidates` does, and if they ask for folds or repeats.
template <class Input, class Answer>
FittedModel<Input, Answer> fit(Candidate candidate, const DataSet<Input, Answer>& data,
                               const ComparisonSettings& settings = {}) {
  return {std::move(candidate), data, settings};
}

/// Ranks candidates by cross-validation. Unless `settings` give `folds` or hold out transfer, there
/// are up to five, and they hold out participants if there are several, and otherwise concepts.
/// Throws as `compare_candidates` does.
template <class Input, class Answer>
ComparisonResults compare(const DataSet<Input, Answer>& data,
                          const std::vector<Candidate>& candidates,
                          const ComparisonSettings& settings = {}) {
  return compare_candidates({data.lists}, candidates,
                            detail::with_usual_folds(settings, data.lists));
}

/// The same lists, with answers that are drawn as `candidate` predicts them, for each of their
/// `people`. Someone who has answers gets new ones in the same places, and anyone else answers
/// throughout. Parameters that are not among `values` are at their starts. The hypotheses are found
/// as in a comparison with these `settings`, whose `seed` also draws the answers.
///
/// Throws as `compare_candidates` does, if a value is no parameter's or is outside its bounds, or
/// if the model needs each person's own answers.
std::vector<AnsweredList> simulate(const Candidate& candidate, std::vector<AnsweredList> lists,
                                   const Values& values = {},
                                   const ComparisonSettings& settings = {});

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

#include <set>

#include <mentalese/study/impl/comparison.hpp>

namespace mentalese::detail {

// The fitter of a plan's one job.
inline CandidateFitter only_fitter(
    const ComparisonPlan& plan,
    const std::function<void(double)>& on_search = [](double /*share*/) {}) {
  check_workload(plan);
  const Communicator alone;
  Checkpoints none;
  SpaceFinder finder(plan, alone, none,
                     [&](const ComparisonJob& /*job*/, double share) { on_search(share); });
  return {plan, plan.jobs.front(), finder.hypotheses_for(plan.jobs.front(), {}), plan.threads};
}

MENTALESE_INLINE Fit Fitting::fit(const std::function<void(double)>& on_search,
                                  const StopToken& stop) const {
  if (settings.folds > 0 || settings.repeats > 1 || settings.refresh > 0 || settings.samples > 0 ||
      settings.each_person || settings.hold_out == HoldOut::transfer) {
    throw Error("`folds`, `repeats`, `refresh`, `samples`, `each_person` and transfer apply to a ",
                "comparison, and not to one fit");
  }
  const std::vector<Candidate> only{candidate};
  const ComparisonPlan plan = plan_comparison({lists}, only, settings, {}, Purpose::fit);
  const CandidateFit found = only_fitter(plan, on_search).run({}, stop);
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
  return only_fitter(plan).predict(plan.test(), values);
}

MENTALESE_INLINE Assessment Fitting::score(const std::vector<AnsweredList>& others,
                                           const Values& values) const {
  return held_out_scores(predict(others, values), others);
}

MENTALESE_INLINE ComparisonSettings with_usual_folds(ComparisonSettings settings,
                                                     const std::vector<AnsweredList>& lists) {
  if (settings.folds == 0 && settings.hold_out != HoldOut::transfer) {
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
  return settings;
}

inline std::size_t draw_choice(const AnsweredList& list, std::span<const double> p_yes,
                               Random& random) {
  double point = random.uniform();
  if (list.options.empty()) return point < checked_p_yes(p_yes[0]) ? 1 : 0;
  std::size_t choice = 0;
  while (choice + 1 < list.width() && (point -= checked_p_yes(p_yes[choice])) >= 0) ++choice;
  return choice;
}

}  // namespace mentalese::detail

namespace mentalese {

MENTALESE_INLINE std::vector<AnsweredList> simulate(const Candidate& candidate,
                                                    std::vector<AnsweredList> lists,
                                                    const Values& values,
                                                    const ComparisonSettings& settings) {
  if (candidate.person_model)
    throw Error("'", candidate.name,
                "' needs each person's own answers, so it cannot simulate them");
  const std::vector<Candidate> only{candidate};
  const auto plan = detail::plan_comparison({lists}, only, settings, {}, detail::Purpose::simulate);
  std::vector<Term> terms;
  for (const Parameter& parameter : parameters_of(plan, plan.jobs.front()))
    terms.emplace_back(parameter);
  static_cast<void>(ParameterPosterior(joined(std::move(terms))).coordinates(values));
  const Numbers all = only_fitter(plan).predict(plan.train(), values).held_out;
  std::span<const double> p_yes = all;
  for (AnsweredList& list : lists) {
    std::vector<PersonAnswers> people = list.people;
    for (PersonAnswers& person : people) {
      Random random(settings.seed, list.concept_name, list.name, person.participant);
      const bool answers_all = !detail::has_answers(person);
      for (std::size_t i = 0; i < list.questions(); ++i) {
        if (answers_all || list.choice_of(person, i))
          list.record(person, i,
                      detail::draw_choice(list, p_yes.subspan(i * list.width()), random));
      }
    }
    list.set_people(std::move(people));
    p_yes = p_yes.subspan(list.labels.size());
  }
  return lists;
}

}  // namespace mentalese

#endif
