#pragma once

// A candidate's model of some lists: of the group, or of each person.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/expression/print.hpp>
#include <mentalese/study/impl/job_spaces.hpp>
#include <mentalese/study/person_trials.hpp>
#include <mentalese/support/function_ref.hpp>

namespace mentalese::detail {

// It refers to the candidate and the lists.
class ModelPart {
 public:
  ModelPart(const Candidate& candidate, std::span<const AnsweredList> lists, SpacedLessons spaced,
            std::size_t threads)
      : candidate_(&candidate), lists_(lists), spaced_(std::move(spaced)), threads_(threads) {
    const auto& model = candidate.person_model ? candidate.person_model : candidate.model;
    if (model) {
      scored_ = model(context());
    } else if (has_options(lists)) {
      scored_ = choice_answers(context());
    } else {
      scored_ = ideal_answers(spaced_.space, spaced_.lessons, candidate.prior, threads);
    }
  }

  [[nodiscard]] Term log_likelihood() const {
    return response_log_likelihood(
        scored_, candidate_->person_model ? single_responses(lists_) : responses_in(lists_));
  }

  // A parameter that the `values` lack, such as that of an option new to them, is at its start.
  void add_predictions(Values values, CandidateFit& fit) const {
    for (const Parameter& parameter : scored_.parameters())
      values.emplace(parameter.name, parameter.start);
    const auto add = [](const Numbers& more, Numbers& to) {
      to.insert(to.end(), more.begin(), more.end());
    };
    const std::size_t trials = trials_in(lists_);
    if (!candidate_->person_model) return add(sized(scored_(values), trials), fit.held_out);
    const Numbers by_person = sized(scored_(values), sum_over_runs(lists_, &Labels::size));
    add(by_person, fit.people.held_out);
    add(candidate_->model ? sized(candidate_->model(context())(values), trials)
                          : mean_over_people(by_person),
        fit.held_out);
    if (!candidate_->held) return;
    const std::vector<HeldHypothesis> held = candidate_->held(context(), values);
    check_same_size("hypotheses held", held.size(), "sets", sum_over_runs(lists_, &Labels::sets));
    for (const auto& [behaviour, probability] : held)
      fit.people.rules.push_back({to_string(spaced_.space->behaviours.at(behaviour)), probability});
  }

 private:
  [[nodiscard]] ModelContext context() const {
    return {lists_, spaced_.lessons, spaced_.space, candidate_->prior, threads_};
  }

  // A model may give one number for all the trials.
  static Numbers sized(Numbers p_yes, std::size_t trials) {
    if (p_yes.size() == 1) p_yes = Numbers(trials, p_yes.front());
    check_same_size("predictions", p_yes.size(), "trials", trials);
    return p_yes;
  }

  // Over those who answered, or chance if nobody did.
  [[nodiscard]] Numbers mean_over_people(std::span<const double> by_person) const {
    Numbers means;
    for (const AnsweredList& list : lists_) {
      const std::size_t trials = list.labels.size();
      for (std::size_t i = 0; i < trials; ++i) {
        double sum = 0;
        double answers = 0;
        for (std::size_t k = 0; k < list.people.size(); ++k) {
          if (!list.choice_of(list.people[k], i / list.width())) continue;
          sum += by_person[k * trials + i];
          ++answers;
        }
        means.push_back(answers > 0 ? sum / answers : 1 / static_cast<double>(list.choices()));
      }
      by_person = by_person.subspan(list.people.size() * trials);
    }
    return means;
  }

  const Candidate* candidate_;
  std::span<const AnsweredList> lists_;
  SpacedLessons spaced_;
  std::size_t threads_;
  Term scored_ = 0.0;
};

// The total of some terms. Each is differentiated before the next is computed, so that the numbers
// of only one are held at a time.
inline Term total_in_turn(const std::vector<Term>& terms) {
  const std::vector<Parameter> parameters = joined(terms).parameters();
  const auto operation = [terms, parameters](const auto& inputs) {
    Values values;
    for (std::size_t i = 0; i < inputs.size(); ++i) values[parameters[i].name] = inputs[i][0];
    double total = 0;
    std::vector own_slopes(inputs.size(), Numbers(1));
    for (Values gradient; const Term& term : terms) {
      total += term.total(values, gradient);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        own_slopes[i][0] += gradient[parameters[i].name];
    }
    return Computed{{total}, [own_slopes](const Numbers& slopes) {
                      std::vector<Numbers> pulled = own_slopes;
                      for (Numbers& slope : pulled) slope[0] *= slopes[0];
                      return pulled;
                    }};
  };
  return {{parameters.begin(), parameters.end()}, operation};
}

// Many lists are modelled a part at a time, since a formula keeps dozens of numbers for each trial.
class ListModel {
 public:
  using Lists = std::span<const AnsweredList>;

  ListModel(const Candidate& candidate, Lists lists, FunctionRef<SpacedLessons(Lists)> spaces_of,
            std::size_t threads)
      : lists_(lists) {
    for (std::size_t count = 0; !lists.empty(); lists = lists.subspan(std::exchange(count, 0))) {
      for (std::size_t trials = 0; count < lists.size() && trials < part_trials; ++count)
        trials += lists[count].labels.size();
      parts_.emplace_back(candidate, lists.first(count), spaces_of(lists.first(count)), threads);
    }
  }

  [[nodiscard]] Lists lists() const { return lists_; }

  [[nodiscard]] Term log_likelihood() const {
    std::vector<Term> terms;
    terms.reserve(parts_.size());
    for (const ModelPart& part : parts_) terms.push_back(part.log_likelihood());
    return total_in_turn(terms);
  }

  // Appends them to the `held_out` predictions of a fit, and to those of its people.
  void add_predictions(const Values& values, CandidateFit& fit) const {
    for (const ModelPart& part : parts_) part.add_predictions(values, fit);
  }

 private:
  static constexpr std::size_t part_trials = 20'000;

  Lists lists_;
  std::vector<ModelPart> parts_;
};

}  // namespace mentalese::detail
