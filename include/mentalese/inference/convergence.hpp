#pragma once

// Summaries of the draws of one quantity from several chains.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <mentalese/support/error.hpp>

namespace mentalese {
namespace detail {

// Each chain cut in two, so that a drift within a chain shows as a difference between halves.
struct HalfChains {
  explicit HalfChains(const std::vector<std::vector<double>>& chains) {
    if (chains.empty() || chains.front().size() < 4) {
      throw Error("convergence needs at least one chain of at least 4 draws");
    }
    length = chains.front().size() / 2;
    for (const std::span<const double> chain : chains) {
      if (chain.size() != chains.front().size()) throw Error("the chains differ in length");
      for (const auto half : {chain.first(length), chain.last(length)}) {
        halves.push_back(half);
        means.push_back(std::accumulate(half.begin(), half.end(), 0.0) /
                        static_cast<double>(length));
      }
    }
    const auto count = static_cast<double>(halves.size());
    const double mean = std::accumulate(means.begin(), means.end(), 0.0) / count;
    pooled = autocovariance(0);
    within = pooled * static_cast<double>(length) / static_cast<double>(length - 1);
    for (const double one : means) pooled += (one - mean) * (one - mean) / (count - 1);
  }

  [[nodiscard]] double autocovariance(std::size_t lag) const {
    double sum = 0;
    for (std::size_t half = 0; half < halves.size(); ++half) {
      for (std::size_t i = lag; i < length; ++i) {
        sum += (halves[half][i] - means[half]) * (halves[half][i - lag] - means[half]);
      }
    }
    return sum / static_cast<double>(length * halves.size());
  }

  std::size_t length = 0;
  std::vector<std::span<const double>> halves;
  std::vector<double> means;
  double within = 0;
  double pooled = 0;
};

}  // namespace detail

/// Split R-hat: near 1 if the chains agree, and above about 1.05 if they do not. It is NaN if the
/// quantity never varies. The chains must have the same length.
inline double r_hat(const std::vector<std::vector<double>>& chains) {
  const detail::HalfChains split(chains);
  return std::sqrt(split.pooled / split.within);
}

/// How many independent draws would estimate the mean as well as these do, by Geyer's initial
/// monotone sequence. It is NaN if the quantity never varies.
inline double effective_sample_size(const std::vector<std::vector<double>>& chains) {
  const detail::HalfChains split(chains);
  if (!(split.pooled > 0)) return std::numeric_limits<double>::quiet_NaN();
  const auto correlation = [&](std::size_t lag) {
    return lag == 0 ? 1 : 1 - (split.within - split.autocovariance(lag)) / split.pooled;
  };
  double time = -1;
  double pair = 2;
  // Chains that disagree never decorrelate, so the sum is cut off; R-hat reports those.
  for (std::size_t lag = 0; lag + 1 < std::min<std::size_t>(split.length, 10'000); lag += 2) {
    pair = std::min(pair, correlation(lag) + correlation(lag + 1));
    if (pair <= 0) break;
    time += 2 * pair;
  }
  const auto draws = static_cast<double>(split.length * split.halves.size());
  return draws / std::max(time, 1 / std::log10(draws));
}

/// A range of values.
struct Interval {
  double lower = 0;
  double upper = 0;
};

/// The shortest interval that holds the given share of the draws.
inline Interval highest_density_interval(std::vector<double> draws, double mass = 0.95) {
  if (draws.empty() || !(mass > 0 && mass <= 1)) {
    throw Error("an interval needs some draws, and a mass above 0 and at most 1");
  }
  std::sort(draws.begin(), draws.end());
  const auto reach =
      static_cast<std::size_t>(std::ceil(mass * static_cast<double>(draws.size()))) - 1;
  std::size_t best = 0;
  for (std::size_t i = 0; i + reach < draws.size(); ++i) {
    if (draws[i + reach] - draws[i] < draws[best + reach] - draws[best]) best = i;
  }
  return {draws[best], draws[best + reach]};
}

}  // namespace mentalese
