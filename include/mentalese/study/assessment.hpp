#pragma once

// Scoring predictions against people's answers, and models against each other.

#include <cmath>
#include <cstddef>
#include <ostream>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/statistics.hpp>
#include <mentalese/fitting/term.hpp>
#include <mentalese/model/responses.hpp>
#include <mentalese/study/answered_list.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// yes * ln(p) + no * ln(1 - p), and its slope. An answer that nobody gave costs nothing. Throws if
/// a count is negative, and a `DomainError` unless `p_yes` is from 0 to 1, give or take rounding.
inline Tangent response_log_likelihood(double p_yes, Responses responses) {
  if (responses.yes < 0 || responses.no < 0) throw Error("a count of responses is negative");
  p_yes = detail::checked_p_yes(p_yes);
  Tangent result;
  if (responses.yes > 0) result = {responses.yes * std::log(p_yes), responses.yes / p_yes};
  if (responses.no > 0) {
    result.value += responses.no * std::log1p(-p_yes);
    result.slope -= responses.no / (1 - p_yes);
  }
  return result;
}

/// The log-likelihood of people's answers to each trial, given a model's probabilities of yes:
/// one for each trial, or one for all. When evaluated, it throws for any other number, and as
/// above.
inline Term response_log_likelihood(const Term& p_yes, std::vector<Responses> responses) {
  return {{p_yes}, [responses = std::move(responses)](const auto& inputs) {
            const std::span<const double> p = inputs[0];
            if (p.size() != responses.size() && p.size() != 1) {
              throw Error("the model has ", p.size(), " predictions for ", responses.size(),
                          " trials");
            }
            Numbers values;
            Numbers own_slopes;
            for (std::size_t i = 0; i < responses.size(); ++i) {
              // A model need not predict a trial that nobody answered.
              const double p_trial = p[i % p.size()];
              const bool is_blank = responses[i] == Responses{} && std::isnan(p_trial);
              const Tangent point =
                  is_blank ? Tangent{} : response_log_likelihood(p_trial, responses[i]);
              values.push_back(point.value);
              own_slopes.push_back(point.slope);
            }
            return Computed{values, [own_slopes, size = p.size()](const Numbers& slopes) {
                              std::vector<Numbers> pulled{Numbers(size)};
                              for (std::size_t i = 0; i < slopes.size(); ++i) {
                                pulled[0][i % size] += slopes[i] * own_slopes[i];
                              }
                              return pulled;
                            }};
          }};
}

/// One trial, as far as scoring is concerned.
struct Observation {
  Responses responses;
  /// The number of its concept, from 0. Concepts are the units that intervals and tests are over.
  std::size_t group = 0;
  /// The right answer, by which accuracy is judged.
  bool label = true;
  /// Whether it counts toward accuracy: not without feedback, nor for an option that is wrong.
  bool is_judged = true;
  /// How many chose another option. They count in correlations, as saying no.
  int elsewhere = 0;
};

/// The responses alone, for `fit`.
inline std::vector<Responses> responses_of(std::span<const Observation> observations) {
  std::vector<Responses> responses;
  for (const Observation& observation : observations) responses.push_back(observation.responses);
  return responses;
}

/// How well a model predicts some trials.
struct Assessment {
  double log_likelihood = 0;
  /// The log-likelihood of each group.
  std::vector<double> by_group{};
  /// The squared correlation of P(yes) with the proportion of yes, over trials. It is NaN
  /// if either is constant, or from fewer than three, since any two points lie on a line.
  double r2_response = 0;
  /// The same for mean accuracy, over groups.
  double r2_mean = 0;
};

/// Writes the log-likelihood and the R² over trials, on one line.
inline std::ostream& operator<<(std::ostream& out, const Assessment& score) {
  return out << "log-likelihood " << detail::fixed_text(score.log_likelihood, 1) << ", R² "
             << detail::fixed_text(score.r2_response, 3) << '\n';
}

/// Scores one probability of yes for each trial. Trials that nobody answered are left out, and a
/// prediction of NaN for any other makes the scores NaN. Throws if the two lists differ in length,
/// a prediction is outside 0 to 1, a count is negative, or a group's number is above ten million.
Assessment assess(std::span<const double> p_yes, std::span<const Observation> observations);

/// The same for every trial of some lists, grouped by concept.
Assessment assess(std::span<const double> p_yes, std::span<const AnsweredList> lists);

/// An estimate of the log-likelihood of a model that knew each trial's true rate of yes, which no
/// model of the average person can expect to pass. It scores each trial by its own observed rate,
/// less half a nat for having fitted that. It is NaN if the answered trials average fewer than five
/// answers, too few for that correction. Throws if a count is negative.
double noise_ceiling(std::span<const Responses> responses);

/// How a model stands against the best one.
struct Standing {
  /// Its log-likelihood less the best's.
  double difference = 0;
  /// The interval and p value of the `sum_test` on the groups' differences; NaN unless two groups
  /// have answers.
  Interval interval{};
  double p_value = 1;
  /// The p value with Bonferroni's correction for one test of each other model.
  double p_corrected = 1;
};

/// Compares each model with the one of highest log-likelihood, and keeps their order. A model whose
/// score is NaN gets NaN throughout, and does not affect the others. All must be of the same
/// trials; it throws if their numbers of groups differ.
std::vector<Standing> standings(std::span<const Assessment> models);

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

#include <algorithm>
#include <array>

#include <range/v3/view/transform.hpp>

#include <mentalese/support/series.hpp>

namespace mentalese {
namespace detail {

// The means and moments of pairs that are not kept, by Welford's method.
struct Scatter {
  double count = 0;
  double model = 0;
  double people = 0;
  double model_squares = 0;
  double people_squares = 0;
  double products = 0;

  void add(double predicted, double observed) {
    ++count;
    const double model_step = predicted - model;
    const double people_step = observed - people;
    model += model_step / count;
    people += people_step / count;
    model_squares += model_step * (predicted - model);
    people_squares += people_step * (observed - people);
    products += model_step * (observed - people);
  }

  [[nodiscard]] double r2() const {
    const double square = (products / model_squares) * (products / people_squares);
    return count < 3 || !std::isfinite(square) ? not_a_number : std::min(square, 1.0);
  }
};

// Takes any range of `count` observations.
template <class Observations>
Assessment assess_each(std::span<const double> p_yes, const Observations& observations,
                       std::size_t count) {
  if (p_yes.size() != count)
    throw Error("the model has ", p_yes.size(), " predictions for ", count, " trials");
  Assessment result;
  Scatter trials;
  std::vector<Scatter> accuracies;  // of each group's trials
  for (auto next = p_yes.begin(); const Observation& observation : observations) {
    const auto& [responses, group, label, is_judged, elsewhere] = observation;
    const double p = *next++;
    check_between("a group's number", static_cast<double>(group), 0, 1e7);
    accuracies.resize(std::max(accuracies.size(), group + 1));
    result.by_group.resize(accuracies.size());
    if (responses == Responses{} && elsewhere == 0) continue;
    result.by_group[group] += std::isnan(p) ? p : response_log_likelihood(p, responses).value;
    const double share =
        responses.yes / (static_cast<double>(responses.yes) + responses.no + elsewhere);
    trials.add(p, share);
    if (is_judged) accuracies[group].add(label ? p : 1 - p, label ? share : 1 - share);
  }
  Scatter means;
  for (const Scatter& own : accuracies) {
    if (own.count > 0) means.add(own.model, own.people);
  }
  result.log_likelihood = total_of(result.by_group);
  result.r2_response = trials.r2();
  result.r2_mean = means.r2();
  return result;
}

// As `noise_ceiling`, with half a nat for each share that is fitted.
class Ceiling {
 public:
  // How many gave each answer to one question.
  void add(std::span<const int> counts) {
    double answers = 0;
    double given = 0;
    for (const int count : counts) {
      if (count < 0) throw Error("a count of responses is negative");
      answers += count;
      given += count > 0 ? 1 : 0;
    }
    if (answers == 0) return;
    for (const int count : counts) sum_ += count > 0 ? count * std::log(count / answers) : 0;
    sum_ -= std::max(given - 1, 1.0) / 2;
    spare_answers_ += answers - 5 * static_cast<double>(counts.size() - 1);
  }

  [[nodiscard]] double value() const { return spare_answers_ < 0 ? not_a_number : sum_; }

 private:
  double sum_ = 0;
  double spare_answers_ = 0;
};

}  // namespace detail

MENTALESE_INLINE Assessment assess(std::span<const double> p_yes,
                                   std::span<const Observation> observations) {
  return detail::assess_each(p_yes, observations, observations.size());
}

MENTALESE_INLINE Assessment assess(std::span<const double> p_yes,
                                   std::span<const AnsweredList> lists) {
  const std::vector<std::size_t> groups = concept_numbers(lists);
  const auto observation = [&](const TrialPlace& place) {
    return Observation{place.responses(), groups[place.list_number], place.label(),
                       detail::is_judged(place),
                       place.list.tally(place.trial).no - place.responses().no};
  };
  return detail::assess_each(p_yes, places_in(lists) | ranges::views::transform(observation),
                             detail::trials_in(lists));
}

MENTALESE_INLINE double noise_ceiling(std::span<const Responses> responses) {
  detail::Ceiling ceiling;
  for (const auto [yes, no] : responses) ceiling.add(std::array{yes, no});
  return ceiling.value();
}

MENTALESE_INLINE std::vector<Standing> standings(std::span<const Assessment> models) {
  constexpr double unknown = detail::not_a_number;
  std::vector result(models.size(), Standing{unknown, {unknown, unknown}, unknown, unknown});
  std::vector<std::size_t> scored;
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (models[i].by_group.size() != models[0].by_group.size()) {
      throw Error("the models were scored on different groups");
    }
    if (!std::isnan(models[i].log_likelihood)) scored.push_back(i);
  }
  if (scored.empty()) return result;
  const Assessment& best =
      models[std::ranges::max(scored, {}, [&](std::size_t i) { return models[i].log_likelihood; })];
  // A group without answers scores 0 in every model, and is nothing to resample.
  std::vector<std::size_t> answered;
  for (std::size_t group = 0; group < best.by_group.size(); ++group) {
    const auto has_score = [&](std::size_t i) { return models[i].by_group[group] != 0; };
    if (std::ranges::any_of(scored, has_score)) answered.push_back(group);
  }
  const auto tests = static_cast<double>(std::max<std::size_t>(scored.size() - 1, 1));
  for (const std::size_t i : scored) {
    Numbers differences;
    for (const std::size_t group : answered) {
      differences.push_back(models[i].by_group[group] - best.by_group[group]);
    }
    const auto [interval, p] = sum_test(differences);
    result[i] = {models[i].log_likelihood - best.log_likelihood, interval, p,
                 std::min(p * tests, 1.0)};
  }
  return result;
}

}  // namespace mentalese

#endif
