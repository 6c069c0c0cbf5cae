#pragma once

// Answers from the similarity of a stimulus to earlier ones, for lists of `Stimulus` inputs.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/model/power_law_sum.hpp>
#include <mentalese/study/choices.hpp>
#include <mentalese/study/experiment.hpp>

namespace mentalese {
namespace detail {

// Every feature of the lists' stimuli: a continuous one if it has many numbers, or else nominal.
inline std::vector<Feature> features_in(std::span<const AnsweredList> lists) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Stimulus& stimulus : distinct_stimuli(lists)) {
    for (const auto& [name, value] : stimulus.values()) seen[name].insert(value);
  }
  std::vector<Feature> features;
  for (const auto& [name, values] : seen) {
    Feature& feature = features.emplace_back(Feature{name, {values.begin(), values.end()}});
    const auto is_number = [](const std::string& text) {
      return std::isfinite(read_real(text).value_or(not_a_number));
    };
    if (values.size() <= Feature::most_levels || !std::ranges::all_of(values, is_number)) continue;
    feature.ordered = feature.continuous = true;
    std::ranges::sort(feature.values, {}, [](const std::string& text) { return read_real(text); });
  }
  return features;
}

// An ordered feature runs from 0 to 1. Values that differ by 1 or more are as far apart as can be.
inline double coordinate_of(const Stimulus& stimulus, const Feature& feature) {
  if (feature.continuous) {
    const double least = read_real(feature.values.front()).value();
    return (feature.number(stimulus.values()) - least) /
           (read_real(feature.values.back()).value() - least);
  }
  const double scale = feature.ordered ? static_cast<double>(feature.values.size()) - 1 : 1;
  return static_cast<double>(feature.level(stimulus.values())) / std::max(scale, 1.0);
}

inline std::size_t most_choices(std::span<const AnsweredList> lists) {
  std::size_t most = 2;
  for (const AnsweredList& list : lists) most = std::max(most, list.choices());
  return most;
}

// From each answer's log weight on each question, P(yes) for each trial.
inline Term answers_by(std::span<const AnsweredList> lists, const std::vector<Term>& log_weights) {
  const Term alpha = probability_parameter("alpha", 0.9);
  if (!has_options(lists)) {
    const Term bias = Parameter{"bias", 0, -10, 10};
    return mixture(alpha, logistic(log_weights[1] - log_weights[0] + bias), 0.5);
  }
  std::size_t questions = 0;
  for (const AnsweredList& list : lists) questions += list.questions();
  std::vector<std::size_t> order;
  for (std::size_t question = 0; const TrialPlace& place : questions_in(lists)) {
    for (std::size_t k = 0; k < place.list.width(); ++k) order.push_back(k * questions + question);
    ++question;
  }
  const Term by_trial = pick(joined(log_weights), order) + option_biases(lists, "bias_");
  return mixture(alpha, shares_of_options(by_trial, lists), shares_of_options(0.0, lists));
}

// For each question, the sum over the earlier objects that have one label, of exp(-distance) *
// age^-beta. Equal stimuli share their sum over ages, so a long list of few takes linear time.
class ExemplarSums {
 public:
  ExemplarSums(std::span<const AnsweredList> lists, std::span<const Feature> features,
               std::size_t label) {
    for (const AnsweredList& list : lists) {
      List& own = lists_.emplace_back(List{list.labels.taught(list.labels.sets())});
      std::map<Stimulus, std::size_t> numbers;
      for (const TrialPlace& place : questions_in({&list, 1})) {
        const auto [known, is_new] = numbers.try_emplace(place.input<Stimulus>(), numbers.size());
        if (is_new) own.kinds.emplace_back();
        Kind& kind = own.kinds[known->second];
        for (std::size_t i = 0; is_new && i < features.size(); ++i)
          kind.coordinates.push_back(coordinate_of(known->first, features[i]));
        const std::size_t time = list.labels.taught(place.set);
        if (list.label_of(place.question()) == label) kind.shown.push_back(time);
        if (time > 0) kind.asked.emplace_back(trials_, time - 1);
        ++trials_;
      }
      longest_ = std::max(longest_, own.sets);
    }
  }

  // Takes one input: the weight of each feature, and then beta.
  Computed operator()(const std::vector<std::span<const double>>& inputs) const {
    const std::span<const double> weights = inputs[0];
    check_between("beta", weights.back(), -50, 50);
    const PowerLawSum decay(weights.back(), longest_);
    const std::array decays{decay, decay.slope()};
    Sums sums{Numbers(trials_), Numbers(trials_ * weights.size())};
    for (const List& list : lists_) {
      for (const Kind& exemplar : list.kinds) {
        if (!exemplar.shown.empty()) add_exemplar(list, exemplar, weights, decays, sums);
      }
    }
    return {std::move(sums.values),
            [own = std::move(sums.slopes), count = weights.size()](const Numbers& slopes) {
              std::vector pulled(1, Numbers(count));
              for (std::size_t trial = 0; trial < slopes.size(); ++trial) {
                for (std::size_t i = 0; i < count; ++i)
                  pulled[0][i] += slopes[trial] * own[trial * count + i];
              }
              return pulled;
            }};
  }

 private:
  // A stimulus in one list. Only sets with feedback are counted.
  struct Kind {
    Numbers coordinates{};
    std::vector<std::size_t> shown{};  // the sets in which it had the label
    std::vector<std::pair<std::size_t, std::size_t>>
        asked{};  // its trials, each with the set before
  };
  struct List {
    std::size_t sets;
    std::vector<Kind> kinds{};
  };

  struct Sums {
    Numbers values;
    Numbers slopes;  // by trial, and then by weight
  };

  // `decays` are that of memory, and its slope.
  static void add_exemplar(const List& list, const Kind& exemplar, std::span<const double> weights,
                           const std::array<PowerLawSum, 2>& decays, Sums& sums) {
    Numbers showings(list.sets);
    for (const std::size_t set : exemplar.shown) ++showings[set];
    Numbers memory(list.sets);
    Numbers by_beta(list.sets);
    decays[0](showings, memory);
    decays[1](showings, by_beta);
    Numbers gaps(weights.size() - 1);
    for (const Kind& probe : list.kinds) {
      if (probe.asked.empty() || probe.asked.back().second < exemplar.shown.front()) continue;
      for (std::size_t i = 0; i < gaps.size(); ++i)
        gaps[i] = std::min(std::abs(probe.coordinates[i] - exemplar.coordinates[i]), 1.0);
      const double similarity = std::exp(-dot(gaps, weights));
      for (const auto& [trial, last] : probe.asked) {
        const double vote = similarity * memory[last];
        sums.values[trial] += vote;
        double* const slopes = &sums.slopes[trial * weights.size()];
        for (std::size_t i = 0; i < gaps.size(); ++i) slopes[i] -= vote * gaps[i];
        slopes[gaps.size()] += similarity * by_beta[last];
      }
    }
  }

  std::vector<List> lists_;
  std::size_t trials_ = 0;
  std::size_t longest_ = 0;
};

// For each possible answer, the log of its exemplars' summed similarity to each question.
inline std::vector<Term> exemplar_evidence(std::span<const AnsweredList> lists,
                                           std::span<const Feature> features,
                                           const std::string& prefix, const Term& beta,
                                           const Term& baseline) {
  const std::vector<Feature> found = features.empty() ? features_in(lists) : std::vector<Feature>();
  if (features.empty()) features = found;
  std::vector<Term> weights;
  for (const Feature& feature : features)
    weights.emplace_back(Parameter{prefix + feature.name, 1, 0, 20});
  weights.push_back(beta);
  const Term all = single_numbers(std::move(weights), "a dimension's weight");
  std::vector<Term> evidence;
  evidence.reserve(most_choices(lists));
  for (std::size_t label = 0; label < most_choices(lists); ++label)
    evidence.push_back(log(Term({all}, ExemplarSums(lists, features, label)) + baseline));
  return evidence;
}

// A baseline that is `model(lists, features)`.
inline Candidate candidate_over(std::string name, std::vector<Feature> features,
                                Term (*model)(std::span<const AnsweredList>,
                                              std::span<const Feature>)) {
  Candidate candidate{std::move(name)};
  for (const Feature& feature : features) {
    const char kind = feature.ordered ? '<' : '=';
    candidate.revision +=
        join_text(feature.name, feature.continuous ? '~' : kind, listed(feature.values));
  }
  candidate.model = [model, features = std::move(features)](const ModelContext& context) {
    if (!features.empty()) return model(context.lists, features);
    // Each call has other lists, which would give such a feature another scale.
    const std::vector<Feature> found = features_in(context.lists);
    if (std::ranges::any_of(found, &Feature::continuous))
      throw Error("a feature is continuous, so give the candidate the experiment's `features`");
    return model(context.lists, found);
  };
  return candidate;
}

}  // namespace detail

/// For every trial of `lists`, the log odds of a true label among the objects of earlier sets. Each
/// counts exp(-distance) * age^-`beta`, and each label starts with `baseline`.
///
/// The distance weighs each of `features` by a parameter named after `prefix`. Two values are 1
/// apart; or if ordered, by the share of the scale between their ranks; or if continuous, by the
/// share of its range between them. With no `features`, they are all those of the stimuli,
/// unordered unless they are continuous. Throws if an object lacks one, or if the lists have
/// options.
inline Term exemplar_log_odds(std::span<const AnsweredList> lists,
                              std::span<const Feature> features, const std::string& prefix,
                              const Term& beta, const Term& baseline) {
  detail::check_two_answers(lists, "exemplar_log_odds");
  const std::vector<Term> logs = detail::exemplar_evidence(lists, features, prefix, beta, baseline);
  return logs[1] - logs[0];
}

/// The generalized context model (Nosofsky, 1986), as it learns: P(yes) for every trial of `lists`.
/// The log odds of yes are a `bias`, plus `response_scaling` times the `exemplar_log_odds`, whose
/// weights are `attention_` and each feature's name. With probability 1 - `alpha` it tosses a coin.
/// If the lists have options, each has its own exemplars and its own `bias_`.
inline Term context_model(std::span<const AnsweredList> lists,
                          std::span<const Feature> features = {}) {
  std::vector<Term> logs =
      detail::exemplar_evidence(lists, features, "attention_", Parameter{"beta", 0.5, -5, 10},
                                Parameter{"baseline", 0.1, 1e-6, 10});
  for (Term& term : logs) term = Parameter{"response_scaling", 1, 0, 20} * term;
  return detail::answers_by(lists, logs);
}

/// The `context_model` over `features`, named `gcm`. They must be given if any is continuous.
inline Candidate context_candidate(std::vector<Feature> features = {}) {
  return detail::candidate_over("gcm", std::move(features), context_model);
}

}  // namespace mentalese
