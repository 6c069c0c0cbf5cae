#pragma once

// Answers from the similarity of a stimulus to earlier ones, for lists of `Stimulus` inputs.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/model/power_law_sum.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/study/experiment.hpp>

namespace mentalese {
namespace detail {

// Every feature of the lists' stimuli, as a nominal one.
inline std::vector<Feature> nominal_features(std::span<const AnsweredList> lists) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Stimulus& stimulus : distinct_stimuli(lists)) {
    for (const auto& [name, value] : stimulus.values()) seen[name].insert(value);
  }
  std::vector<Feature> features;
  features.reserve(seen.size());
  for (const auto& [name, values] : seen)
    features.push_back({name, {values.begin(), values.end()}});
  return features;
}

// Values that differ by 1 or more are as far apart as they can be.
inline Numbers coordinates_of(const Stimulus& stimulus, std::span<const Feature> features) {
  Numbers coordinates;
  for (const Feature& feature : features) {
    const double scale = feature.ordered ? static_cast<double>(feature.values.size()) - 1 : 1;
    coordinates.push_back(static_cast<double>(feature.level(stimulus.values())) /
                          std::max(scale, 1.0));
  }
  return coordinates;
}

// For each trial, the sum over the earlier objects that have one label, of exp(-distance) *
// age^-beta. Equal stimuli share their sum over ages, so a long list of few takes linear time.
class ExemplarSums {
 public:
  ExemplarSums(std::span<const AnsweredList> lists, std::span<const Feature> features, bool label) {
    for (const AnsweredList& list : lists) {
      List& own = lists_.emplace_back(List{list.labels.sets()});
      std::map<Stimulus, std::size_t> numbers;
      for (const TrialPlace& place : places_in({&list, 1})) {
        const auto [known, is_new] = numbers.try_emplace(place.input<Stimulus>(), numbers.size());
        if (is_new) own.kinds.push_back({coordinates_of(known->first, features)});
        Kind& kind = own.kinds[known->second];
        if (place.label() == label) kind.shown.push_back(place.set);
        if (place.set > 0) kind.asked.emplace_back(trials_, place.set - 1);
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
    Numbers sums(trials_);
    for_each_pair(
        weights, {decay},
        [&](const Kind& probe, const Numbers& /*gaps*/, double similarity, const auto& memory) {
          for (const auto& [trial, last] : probe.asked) sums[trial] += similarity * memory[0][last];
        });
    return {std::move(sums), [this, weights, decay](const Numbers& slopes) {
              std::vector pulled(1, Numbers(weights.size()));
              for_each_pair(weights, {decay, decay.slope()},
                            [&](const Kind& probe, const Numbers& gaps, double similarity,
                                const auto& memory) {
                              double by_similarity = 0;
                              double by_beta = 0;
                              for (const auto& [trial, last] : probe.asked) {
                                by_similarity += slopes[trial] * memory[0][last];
                                by_beta += slopes[trial] * memory[1][last];
                              }
                              for (std::size_t i = 0; i < gaps.size(); ++i)
                                pulled[0][i] -= by_similarity * similarity * gaps[i];
                              pulled[0].back() += by_beta * similarity;
                            });
              return pulled;
            }};
  }

 private:
  // A stimulus in one list.
  struct Kind {
    Numbers coordinates;
    std::vector<std::size_t> shown{};  // the sets in which it had the label
    std::vector<std::pair<std::size_t, std::size_t>>
        asked{};  // its trials, each with the set before
  };
  struct List {
    std::size_t sets;
    std::vector<Kind> kinds{};
  };

  // Pairs each stimulus with each exemplar, whose `memory` is by decay and then by set.
  template <class Visit>
  void for_each_pair(std::span<const double> weights, const std::vector<PowerLawSum>& decays,
                     const Visit& visit) const {
    Numbers gaps(weights.size() - 1);
    for (const auto& [sets, kinds] : lists_) {
      std::vector memory(decays.size(), Numbers(sets));
      for (const Kind& exemplar : kinds) {
        if (exemplar.shown.empty()) continue;
        Numbers showings(sets);
        for (const std::size_t set : exemplar.shown) ++showings[set];
        for (std::size_t i = 0; i < decays.size(); ++i) decays[i](showings, memory[i]);
        for (const Kind& probe : kinds) {
          if (probe.asked.empty() || probe.asked.back().second < exemplar.shown.front()) continue;
          for (std::size_t i = 0; i < gaps.size(); ++i)
            gaps[i] = std::min(std::abs(probe.coordinates[i] - exemplar.coordinates[i]), 1.0);
          visit(probe, gaps, std::exp(-dot(gaps, weights)), memory);
        }
      }
    }
  }

  std::vector<List> lists_;
  std::size_t trials_ = 0;
  std::size_t longest_ = 0;
};

}  // namespace detail

/// For every trial of `lists`, the log odds of a true label among the objects of earlier sets. Each
/// counts exp(-distance) * age^-`beta`, and each label starts with `baseline`.
///
/// The distance weighs each of `features` by a parameter named after `prefix`. Two values are 1
/// apart, or if ordered, by the share of the scale between their ranks. With no `features`, they
/// are all those of the stimuli, unordered. Throws if an object lacks one.
inline Term exemplar_log_odds(std::span<const AnsweredList> lists,
                              std::span<const Feature> features, const std::string& prefix,
                              const Term& beta, const Term& baseline) {
  const std::vector<Feature> found =
      features.empty() ? detail::nominal_features(lists) : std::vector<Feature>();
  if (features.empty()) features = found;
  std::vector<Term> weights;
  for (const Feature& feature : features)
    weights.emplace_back(Parameter{prefix + feature.name, 1, 0, 20});
  weights.push_back(beta);
  const Term all = detail::single_numbers(std::move(weights), "a dimension's weight");
  const Term yes = Term({all}, detail::ExemplarSums(lists, features, true)) + baseline;
  return logit(yes / (yes + Term({all}, detail::ExemplarSums(lists, features, false)) + baseline));
}

/// The generalized context model (Nosofsky, 1986), as it learns: P(yes) for every trial of `lists`.
/// The log odds of yes are a `bias`, plus `response_scaling` times the `exemplar_log_odds`, whose
/// weights are `attention_` and each feature's name. With probability 1 - `alpha` it tosses a coin.
inline Term context_model(std::span<const AnsweredList> lists,
                          std::span<const Feature> features = {}) {
  const Term evidence =
      exemplar_log_odds(lists, features, "attention_", Parameter{"beta", 0.5, -5, 10},
                        Parameter{"baseline", 0.1, 1e-6, 10});
  const Term log_odds =
      Parameter{"response_scaling", 1, 0, 20} * evidence + Parameter{"bias", 0, -10, 10};
  return mixture(probability_parameter("alpha", 0.9), logistic(log_odds), 0.5);
}

/// The `context_model` over `features`, named `gcm`. With none, all of the stimuli's are nominal.
inline Candidate context_candidate(std::vector<Feature> features = {}) {
  Candidate candidate{"gcm"};
  for (const Feature& feature : features)
    candidate.revision +=
        join_text(feature.name, feature.ordered ? '<' : '=', listed(feature.values));
  candidate.model = [features = std::move(features)](const ModelContext& context) {
    return context_model(context.lists, features);
  };
  return candidate;
}

}  // namespace mentalese
