#pragma once

// Models without a language of thought. The other two baselines are the language `ResponseBiased`
// and a learner with a uniform prior.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/wudsy/impl/assignment.hpp>
#include <mentalese/wudsy/scene.hpp>

namespace mentalese::wudsy {

namespace detail {

// Whether two objects differ in shape, in color and in size, as ones and zeros.
inline Numbers mismatches(const Object& a, const Object& b) {
  return {a.shape == b.shape ? 0.0 : 1.0, a.color == b.color ? 0.0 : 1.0,
          a.size == b.size ? 0.0 : 1.0};
}

// A way to line one set up with an earlier one.
struct Alignment {
  // In shape, color, size and number of objects, and then the logarithm of age.
  using Differences = std::array<double, 5>;

  Differences differences{};
  std::vector<std::pair<std::size_t, bool>> votes{};  // a trial, and its partner's label

  // The one whose mismatches, so weighted, are least.
  static Alignment best(const std::vector<Trial>& set, const std::vector<Trial>& earlier,
                        const std::vector<Numbers>& pairs, const std::array<double, 3>& weights) {
    const std::size_t size = std::max(set.size(), earlier.size());
    std::vector costs(size, Numbers(size));
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      costs[i / earlier.size()][i % earlier.size()] =
          std::inner_product(weights.begin(), weights.end(), pairs[i].begin(), 0.0);
    }
    const std::vector<std::size_t> partners = Hungarian(costs).solve();
    Alignment found;
    for (std::size_t i = 0; i < set.size(); ++i) {
      if (partners[i] >= earlier.size()) continue;
      found.votes.emplace_back(i, earlier[partners[i]].label);
      for (std::size_t k = 0; k < 3; ++k)
        found.differences[k] += pairs[i * earlier.size() + partners[i]][k];
    }
    found.differences[3] = static_cast<double>(size - found.votes.size());
    return found;
  }
};

// Those that are best when each feature has a low, a middling or a high weight.
inline std::vector<Alignment> alignments_of(const std::vector<Trial>& set,
                                            const std::vector<Trial>& earlier) {
  std::vector<Numbers> pairs;
  for (const Trial& trial : set) {
    for (const Trial& other : earlier) pairs.push_back(mismatches(trial.input, other.input));
  }
  constexpr std::array<double, 3> levels{3, 7, 25};
  std::vector<Alignment> all;
  for (std::size_t i = 1; i < 26; ++i) {
    Alignment found =
        Alignment::best(set, earlier, pairs, {levels[i % 3], levels[i / 3 % 3], levels[i / 9]});
    if (std::ranges::count(all, found.differences, &Alignment::differences) == 0)
      all.push_back(std::move(found));
  }
  return all;
}

// For each trial, the share of its votes that are true. The inputs are the weights of an
// alignment's differences and of the logarithm of age, and then the share where there are no votes.
class AlignedVotes {
 public:
  explicit AlignedVotes(std::span<const List> lists) {
    for (const List& list : lists) {
      if (!list.options.empty() || !list.labels.are_plain())
        throw Error("the paper's exemplar model needs a yes-or-no label on every trial");
      const std::vector<std::vector<Trial>> sets = sets_of(list);
      for (std::size_t set = 0; set < sets.size(); trials_ += sets[set++].size()) {
        for (std::size_t earlier = 0; earlier < set; ++earlier) {
          for (Alignment& one : pairs_.emplace_back(alignments_of(sets[set], sets[earlier]))) {
            one.differences[4] = std::log(static_cast<double>(set - earlier));
            for (auto& vote : one.votes) vote.first += trials_;
          }
        }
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
    for (const std::vector<Alignment>& pair : pairs_) cast_votes(pair, weights, votes);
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
  struct Vote {
    std::size_t trial;
    double label;
    double weight;
    Alignment::Differences differences;  // the slopes of minus the logarithm of its weight
  };

  // Near ties share the vote: if it jumped from one alignment to another, a fit would stall there.
  static void cast_votes(const std::vector<Alignment>& rivals, const Numbers& weights,
                         std::vector<Vote>& votes) {
    constexpr double sharpness = 10;
    Numbers distances;
    for (const auto& [differences, own] : rivals)
      distances.push_back(
          std::inner_product(differences.begin(), differences.end(), weights.begin(), 0.0));
    Numbers shares = distances;
    for (double& share : shares) share *= -sharpness;
    shares = normalise(shares);
    Alignment::Differences mean{};
    for (std::size_t a = 0; a < rivals.size(); ++a) {
      for (std::size_t k = 0; k < mean.size(); ++k) mean[k] += shares[a] * rivals[a].differences[k];
    }
    for (std::size_t a = 0; a < rivals.size(); ++a) {
      Alignment::Differences slopes = rivals[a].differences;
      for (std::size_t k = 0; k < mean.size(); ++k) slopes[k] += sharpness * (slopes[k] - mean[k]);
      const double weight = shares[a] * std::exp(-distances[a]);
      for (const auto& [trial, label] : rivals[a].votes)
        votes.push_back({trial, label ? 1.0 : 0.0, weight, slopes});
    }
  }

  std::vector<std::vector<Alignment>> pairs_;  // for each set and each earlier one
  std::size_t trials_ = 0;
};

}  // namespace detail

/// The paper's exemplar model. Each earlier set is aligned with the present one so that their
/// weighted distance is least, and each object takes its partner's label as a vote, of weight
/// exp(-distance) * age^-beta. Alignments within about 0.1 of the least share the vote. The answer
/// follows the votes with probability alpha; otherwise, or with no votes, it is yes with gamma. The
/// result is P(yes) for every trial of `lists` in turn.
inline Term exemplar_model(std::span<const List> lists) {
  const Term gamma = probability_parameter("gamma");
  std::vector<Term> inputs;
  for (const char* name : {"w_shape", "w_color", "w_size", "w_length"})
    inputs.emplace_back(Parameter{name, 1, 0, 20});
  inputs.insert(inputs.end(), {Parameter{"beta", 0.5, -5, 10}, gamma});
  return mixture(probability_parameter("alpha", 0.75), Term(inputs, detail::AlignedVotes(lists)),
                 gamma);
}

}  // namespace mentalese::wudsy
