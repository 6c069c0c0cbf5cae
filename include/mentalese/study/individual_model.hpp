#pragma once

// A model of each person: a model of the group, moved by that person's own earlier answers.

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/study/extended_learner.hpp>
#include <mentalese/study/person_models.hpp>

namespace mentalese {

/// What to learn of a person from their answers to earlier sets.
struct PersonParts {
  /// Someone is more predictable who has lately been right, or gone with the group.
  bool care = false;
  /// They repeat their own departures from it, on objects that share a feature or all of them.
  bool habits = false;
  /// They tend to keep the hypothesis that their answers point to.
  bool holding = false;

  friend bool operator==(const PersonParts&, const PersonParts&) = default;
};

/// The name of each of the `PersonParts`.
inline constexpr std::array<std::pair<std::string_view, bool PersonParts::*>, 3> person_part_names{
    {{"care", &PersonParts::care},
     {"habits", &PersonParts::habits},
     {"holding", &PersonParts::holding}}};

namespace detail {

// For each feature, and then for whole objects, which trials are alike.
inline std::map<std::string, std::vector<std::size_t>> kinds_by_feature(
    std::span<const AnsweredList> lists) {
  std::map<std::string, std::vector<std::size_t>> kinds;
  std::map<std::string, std::size_t> numbers;
  for (const TrialPlace& place : places_in(lists)) {
    std::string whole;
    for (const auto& [name, value] : place.input<Stimulus>().values()) {
      const std::size_t number = numbers.try_emplace(value, numbers.size()).first->second;
      kinds["habit_" + name].push_back(number);
      whole += join_text(number, ' ');
    }
    kinds["habit"].push_back(numbers.try_emplace(whole, numbers.size()).first->second);
  }
  return kinds;
}

}  // namespace detail

/// P(yes) for each of the `PersonTrials` of the context's lists. `group` is P(yes) for each trial,
/// above 0 and below 1. No parameter belongs to a person.
inline Term individual_model(const ModelContext& context, const Term& group,
                             const PersonParts& with) {
  using detail::coefficient;
  detail::check_two_answers(context.lists, "the individual learner");
  const PersonTrials people(context.lists);
  const Term expected = people.for_each_person(group);
  Term log_odds = people.for_each_person(logit(group));
  if (with.holding) {
    // A belief may be exactly 0 or 1, which has no log odds.
    log_odds = log_odds + coefficient("holding", 0.2) * logit(held_belief(context) * 0.98 + 0.01);
  }
  if (with.care) {
    const Term retention = probability_parameter("care_retention", 0.8);
    const auto lately = [&](const Term& p_yes, const Term& standard) {
      constexpr double doubt = 5;
      return people.mean_surprise(p_yes, people.for_each_person(2.0 * standard - 1.0), retention,
                                  doubt);
    };
    log_odds = log_odds *
               (coefficient("care_baseline", 1) + coefficient("care", 2) * lately(expected, group) +
                coefficient("care_accuracy") * lately(0.5, true_labels(context.lists)));
  }
  if (with.habits) {
    const Term retention = probability_parameter("habit_retention", 0.8);
    for (const auto& [name, kinds] : detail::kinds_by_feature(context.lists)) {
      log_odds = log_odds +
                 coefficient(name.c_str()) * people.surprise_on_alike(expected, kinds, retention);
    }
  }
  return mixture(probability_parameter("slips", 0.01), 0.5, logistic(log_odds));
}

/// The candidate of an ideal learner, scored by `whole_set_answers`. `options` are those
/// that it was made with. Throws if they have an extension.
inline Candidate scored_by_sets(Candidate candidate, const LearnerOptions& options) {
  if (options.extensions != Extensions{})
    throw Error("whole sets are scored for the ideal learner only");
  candidate.person_model = [free = options.free_response_noise](const ModelContext& context) {
    const NoiseTerms noise = noise_parameters(free ? "response_" : "");
    return whole_set_answers(context, noise.alpha, noise.gamma);
  };
  candidate.revision += " sets";
  return candidate;
}

/// The `individual_model` whose group is a candidate's `model`, or else its ideal learner.
inline Candidate of_individuals(Candidate candidate, const PersonParts& parts) {
  candidate.person_model = [group = std::exchange(candidate.model, {}),
                            parts](const ModelContext& context) {
    detail::check_two_answers(context.lists, "the individual learner");
    const Term shared =
        group ? group(context)
              : ideal_answers(context.space, context.lessons, context.prior, context.threads);
    return individual_model(context, shared, parts);
  };
  candidate.held = held_hypotheses;
  for (const auto& [name, member] : person_part_names) {
    if (parts.*member) candidate.revision += join_text(' ', name);
  }
  return candidate;
}

}  // namespace mentalese
