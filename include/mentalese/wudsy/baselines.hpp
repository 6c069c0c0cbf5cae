#pragma once

// Models without a language of thought. The other two baselines are the language `ResponseBiased`
// and a learner with a uniform prior.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/memories.hpp>
#include <mentalese/study/answer_models.hpp>
#include <mentalese/support/assignment.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/wudsy/features.hpp>
#include <mentalese/wudsy/study.hpp>

namespace mentalese::wudsy {

/// Whether two objects differ in shape, in color and in size, as ones and zeros.
inline Numbers mismatches(const Object& a, const Object& b) {
  return {a.shape == b.shape ? 0.0 : 1.0, a.color == b.color ? 0.0 : 1.0,
          a.size == b.size ? 0.0 : 1.0};
}

/// Parameters from 0 to 20 for the three `mismatches`, named after `prefix`.
inline std::vector<Term> mismatch_weights(const std::string& prefix) {
  return {Parameter{prefix + "shape", 1, 0, 20}, Parameter{prefix + "color", 1, 0, 20},
          Parameter{prefix + "size", 1, 0, 20}};
}

namespace detail {

// How one set lines up with an earlier one, when the weighted mismatches are least.
struct Alignment {
  // `pairs` has the `mismatches` of each object with each earlier one, as bits.
  using Pairs = std::vector<std::vector<unsigned>>;

  Alignment(const Pairs& pairs, std::size_t earlier, const Numbers& weights) {
    const std::size_t size = std::max(pairs.size(), earlier);
    std::vector costs(size, Numbers(size));
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      for (std::size_t k = 0; k < earlier; ++k) {
        // Ties go the same way at any weights, which rounding would not ensure.
        costs[i][k] = static_cast<double>(mix(i, k) % 1024) * 1e-12;
        for (unsigned f = 0; f < 3; ++f) costs[i][k] += weights[f] * ((pairs[i][k] >> f) & 1U);
      }
    }
    partners = cheapest_assignment(costs);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      for (unsigned f = 0; f < 3 && partners[i] < earlier; ++f)
        differences[f] += (pairs[i][partners[i]] >> f) & 1U;
    }
    differences[3] = static_cast<double>(size - std::min(pairs.size(), earlier));
  }

  std::vector<std::size_t> partners;
  std::array<double, 4> differences{};  // in shape, color, size, and then number of objects
};

// For each trial, the share of its votes that are true. The inputs are the weights of an
// alignment's differences and of the logarithm of age, and then the share where there are no votes.
class AlignedVotes {
 public:
  explicit AlignedVotes(std::span<const List> lists) {
    for (const List& list : lists) {
      for (std::size_t set = 0; set < list.sets.size(); trials_ += list.sets[set++].size()) {
        for (std::size_t earlier = 0; earlier < set; ++earlier)
          add(list.sets[set], list.sets[earlier], set - earlier);
      }
    }
  }

  Computed operator()(const std::vector<std::span<const double>>& inputs) const {
    Numbers weights;
    for (const auto input : inputs) weights.push_back(single_number("a weight", input));
    constexpr double trace = 1e-100;  // decides only when there are no votes
    Numbers yes(trials_, trace * weights.back());
    Numbers all(trials_, trace);
    std::vector<Vote> votes;
    for (const SetPair& pair : pairs_) cast_votes(pair, weights, votes);
    for (const Vote& vote : votes) {
      all[vote.trial] += vote.weight;
      yes[vote.trial] += vote.label * vote.weight;
    }
    for (std::size_t i = 0; i < trials_; ++i) yes[i] /= all[i];
    return {yes, [yes, all, votes = std::move(votes)](const Numbers& slopes) {
              std::vector pulled(6, Numbers(1));
              for (const auto& [trial, label, weight, differences] : votes) {
                const double pull = slopes[trial] * weight / all[trial] * (label - yes[trial]);
                for (std::size_t k = 0; k < 5; ++k) pulled[k][0] -= pull * differences[k];
              }
              for (std::size_t i = 0; i < all.size(); ++i)
                pulled[5][0] += slopes[i] * trace / all[i];
              return pulled;
            }};
  }

 private:
  struct SetPair {
    std::size_t first_trial;
    double log_age;
    Alignment::Pairs mismatches{};
    std::vector<bool> labels{};  // of the earlier set
  };
  struct Vote {
    std::size_t trial;
    double label;
    double weight;
    std::array<double, 5> differences;
  };

  void add(const std::vector<Trial>& set, const std::vector<Trial>& earlier, std::size_t age) {
    SetPair& pair = pairs_.emplace_back(SetPair{trials_, std::log(static_cast<double>(age))});
    for (const Trial& other : earlier) pair.labels.push_back(other.label);
    for (const Trial& trial : set) {
      std::vector<unsigned>& row = pair.mismatches.emplace_back();
      for (const Trial& other : earlier) {
        const Numbers differs = mismatches(trial.object, other.object);
        row.push_back(static_cast<unsigned>(differs[0] + 2 * differs[1] + 4 * differs[2]));
      }
    }
  }

  static void cast_votes(const SetPair& pair, const Numbers& weights, std::vector<Vote>& votes) {
    const auto [partners, d] = Alignment(pair.mismatches, pair.labels.size(), weights);
    const std::array differences{d[0], d[1], d[2], d[3], pair.log_age};
    const double weight =
        std::exp(-std::inner_product(differences.begin(), differences.end(), weights.begin(), 0.0));
    for (std::size_t i = 0; i < pair.mismatches.size(); ++i) {
      if (partners[i] >= pair.labels.size()) continue;
      votes.push_back(
          {pair.first_trial + i, pair.labels[partners[i]] ? 1.0 : 0.0, weight, differences});
    }
  }

  std::vector<SetPair> pairs_;
  std::size_t trials_ = 0;
};

// Those of the objects that have no shape, as in a lab's own table.
inline std::vector<Feature> own_features(std::span<const List> lists) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Place& place : places_in(lists)) {
    if (!place.trial().object.shape.empty()) continue;
    for (const auto& [name, value] : place.trial().object.extra) seen[name].insert(value);
  }
  std::vector<Feature> features;
  features.reserve(seen.size());
  for (const auto& [name, values] : seen)
    features.push_back({name, {values.begin(), values.end()}});
  return features;
}

// Values that differ by 1 or more are as far apart as they can be.
inline Numbers coordinates_of(const Object& object, std::span<const Feature> features) {
  Numbers coordinates;
  for (const Feature& feature : features) {
    const double scale = feature.ordered ? static_cast<double>(feature.values.size()) - 1 : 1;
    coordinates.push_back(static_cast<double>(feature.level(object)) / std::max(scale, 1.0));
  }
  return coordinates;
}

}  // namespace detail

/// The paper's exemplar model. Each earlier set is aligned with the present one so that their
/// weighted distance is least, and each object takes its partner's label as a vote, of weight
/// exp(-distance) * age^-beta. The answer follows the votes with probability alpha; otherwise, or
/// with no votes, it is yes with gamma. The result is P(yes) for every trial of `lists` in turn. It
/// jumps where a change of the weights changes an alignment.
inline Term exemplar_model(std::span<const List> lists) {
  const Term gamma = probability_parameter("gamma");
  std::vector<Term> inputs = mismatch_weights("w_");
  inputs.insert(inputs.end(),
                {Parameter{"w_length", 1, 0, 20}, Parameter{"beta", 0.5, -5, 10}, gamma});
  return mixture(probability_parameter("alpha", 0.75), Term(inputs, detail::AlignedVotes(lists)),
                 gamma);
}

/// For every trial of `lists`, the log odds of a true label among the objects of earlier sets. Each
/// counts exp(-distance) * age^-`beta`, and each label starts with `baseline`.
///
/// The distance weighs each of `features` by a parameter named after `prefix`. Two values are 1
/// apart, or if ordered, by the share of the scale between their ranks. With no `features`, they
/// are shape, color and size, or else the `extra` ones, unordered. Throws if an object lacks one.
inline Term exemplar_log_odds(std::span<const List> lists, std::span<const Feature> features,
                              const std::string& prefix, const Term& beta, const Term& baseline) {
  const std::vector<Feature> found =
      features.empty() ? detail::own_features(lists) : std::vector<Feature>();
  if (features.empty()) features = found;
  std::vector<Term> weights = features.empty() ? mismatch_weights(prefix) : std::vector<Term>();
  for (const Feature& feature : features)
    weights.emplace_back(Parameter{prefix + feature.name, 1, 0, 20});
  weights.push_back(beta);
  std::array<ExemplarMemory, 2> memories;
  std::vector<std::pair<Place, Numbers>> seen;
  Numbers differences;
  for (const Place& place : places_in(lists)) {
    if (!seen.empty() && seen.back().first.index != place.index) seen.clear();
    Numbers levels = detail::coordinates_of(place.trial().object, features);
    for (ExemplarMemory& memory : memories) memory.add_trial();
    for (const auto& [other, its_levels] : seen) {
      if (other.set == place.set) break;
      differences.clear();
      if (features.empty()) differences = mismatches(place.trial().object, other.trial().object);
      for (std::size_t i = 0; i < levels.size(); ++i)
        differences.push_back(std::min(std::abs(levels[i] - its_levels[i]), 1.0));
      differences.push_back(std::log(static_cast<double>(place.set - other.set)));
      memories[other.trial().label ? 1 : 0].add_item(differences);
    }
    seen.emplace_back(place, std::move(levels));
  }
  const Term yes = memories[1].summed_similarity(weights) + baseline;
  return logit(yes / (yes + memories[0].summed_similarity(weights) + baseline));
}

/// The generalized context model (Nosofsky, 1986), as it learns: P(yes) for every trial of `lists`.
/// The log odds of yes are a `bias`, plus `response_scaling` times the `exemplar_log_odds`, whose
/// weights are `attention_` and each feature's name. With probability 1 - `alpha` it tosses a coin.
inline Term context_model(std::span<const List> lists, std::span<const Feature> features = {}) {
  const Term evidence =
      exemplar_log_odds(lists, features, "attention_", Parameter{"beta", 0.5, -5, 10},
                        Parameter{"baseline", 0.1, 1e-6, 10});
  const Term log_odds =
      Parameter{"response_scaling", 1, 0, 20} * evidence + Parameter{"bias", 0, -10, 10};
  return mixture(probability_parameter("alpha", 0.9), logistic(log_odds), 0.5);
}

/// The `accuracy_curve` of a list.
inline Term logistic_curve(const List& list) { return accuracy_curve(labels_of(list)); }

}  // namespace mentalese::wudsy
