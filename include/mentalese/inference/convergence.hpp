#pragma once

// Summaries of the draws of one quantity from several chains. The diagnostics are those of Vehtari,
// Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization, folding, and localization".

#include <vector>

#include <mentalese/support/check.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// Rank-normalised, folded, split R-hat: near 1 if the chains agree in both location and spread.
/// Trust them at 1.01 or below. `chains` has the draws of each chain, in order. The result is NaN
/// if a draw is NaN or the quantity never varies, so test `r_hat(chains) <= 1.01`, which NaN fails.
/// Throws unless there is a chain, and all have one length of at least 4.
double r_hat(const std::vector<std::vector<double>>& chains);

/// How many independent draws would estimate the mean as well as these do. It takes, throws and is
/// NaN as `r_hat` is, and is NaN for an infinite draw too.
double effective_sample_size(const std::vector<std::vector<double>>& chains);

/// The effective sample size of the rank-normalised draws: how well the centre is known, even with
/// heavy tails. Aim for 100 a chain. It takes, throws and is NaN as `r_hat` is.
double bulk_effective_sample_size(const std::vector<std::vector<double>>& chains);

/// The lesser of the effective sample sizes of the 5% and 95% quantiles: how well the ends of an
/// interval are known. A quantile with no draw above it is left out. Otherwise as for the bulk.
double tail_effective_sample_size(const std::vector<std::vector<double>>& chains);

/// The shortest interval that holds the share `mass` of the draws; NaN if a draw is NaN. Throws if
/// there is no draw, or unless `mass` is above 0 and at most 1.
Interval highest_density_interval(std::vector<double> draws, double mass = 0.95);

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

namespace mentalese {
namespace detail {

// Each chain cut in two, so that a drift within a chain shows as a difference between halves.
class SplitChains {
 public:
  explicit SplitChains(const std::vector<std::vector<double>>& chains) {
    if (chains.empty() || chains.front().size() < 4) {
      throw Error("convergence needs at least one chain of at least 4 draws");
    }
    length_ = chains.front().size() / 2;
    for (const std::span<const double> chain : chains) {
      if (chain.size() != chains.front().size()) throw Error("the chains differ in length");
      for (const auto half : {chain.first(length_), chain.last(length_)}) {
        draws.insert(draws.end(), half.begin(), half.end());
      }
      sorted_.insert(sorted_.end(), chain.begin(), chain.end());
    }
    // One NaN makes every summary NaN, as a constant does.
    if (has_nan(sorted_)) sorted_ = draws = std::vector<double>(draws.size());
    std::sort(sorted_.begin(), sorted_.end());
  }

  [[nodiscard]] double quantile(double share) const { return sorted_quantile(sorted_, share); }

  // These two take `draws`, or any function of them.
  [[nodiscard]] double r_hat(std::vector<double> values) const {
    const auto [within, pooled] = centre(values);
    return std::sqrt(pooled / within);
  }

  // By Geyer's initial monotone sequence: correlations are summed in pairs while those are
  // positive, and no pair counts for more than the one before.
  [[nodiscard]] double effective_size(std::vector<double> values) const {
    const Variances variances = centre(values);
    if (!(variances.pooled > 0)) return not_a_number;
    const auto correlation = [&](std::size_t lag) {
      return 1 - (variances.within - autocovariance(values, lag)) / variances.pooled;
    };
    // Chains that disagree never decorrelate, so the sum is cut off; R-hat reports those.
    const std::size_t end = std::min<std::size_t>(length_, 10'000);
    const auto count = static_cast<double>(values.size());
    // Halves too short to show a correlation count as one draw each.
    if (length_ < 6) return count / static_cast<double>(length_);
    double time = -1;
    double even = 1;
    double pair = even + correlation(1);
    double least = pair;
    for (std::size_t lag = 2; pair > 0 && lag + 3 < end; lag += 2) {
      least = std::min(least, pair);
      time += 2 * least;
      even = correlation(lag);
      pair = even + correlation(lag + 1);
    }
    time += pair < 0 ? std::max(even, 0.0) : even;
    return count / std::max(time, 1 / std::log10(count));
  }

  std::vector<double> draws;  // the halves in turn

 private:
  struct Variances {
    double within;
    double pooled;
  };

  // Takes each half's mean from it.
  Variances centre(std::vector<double>& values) const {
    rescale(values);
    std::vector<double> means;
    for (std::size_t first = 0; first < values.size(); first += length_) {
      means.push_back(subtract_mean(std::span(values).subspan(first, length_)));
    }
    subtract_mean(means);
    const double between = dot(means, means) / static_cast<double>(means.size() - 1);
    const double spread = autocovariance(values, 0);
    const auto length = static_cast<double>(length_);
    return {spread * length / (length - 1), spread + between};
  }

  [[nodiscard]] double autocovariance(const std::vector<double>& centred, std::size_t lag) const {
    double sum = 0;
    for (std::size_t first = 0; first < centred.size(); first += length_) {
      for (std::size_t i = first + lag; i < first + length_; ++i) {
        sum += centred[i] * centred[i - lag];
      }
    }
    return sum / static_cast<double>(centred.size());
  }

  std::size_t length_ = 0;
  std::vector<double> sorted_;
};

// The quantile of the standard normal, by Newton's method on the log of its tail, which is concave
// and so converges from any start.
inline double normal_quantile(double share) {
  if (share > 0.5) return -normal_quantile(1 - share);
  double z = -std::sqrt(-2 * std::log(2 * share));
  for (double step = 1; std::abs(step) > 1e-8; z -= step) {
    const double tail = std::erfc(-z / std::numbers::sqrt2) / 2;
    step = std::log(tail / share) * tail * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
  }
  return z;
}

// Each value replaced by the normal score of its rank, with Blom's offset.
inline std::vector<double> rank_normalised(std::span<const double> values) {
  std::vector<double> scores = mid_ranks(values);
  for (double& score : scores) {
    score = normal_quantile((score - 0.375) / (static_cast<double>(scores.size()) + 0.25));
  }
  return scores;
}

}  // namespace detail

MENTALESE_INLINE double r_hat(const std::vector<std::vector<double>>& chains) {
  const detail::SplitChains split(chains);
  const double median = split.quantile(0.5);
  std::vector<double> folded = split.draws;
  for (double& draw : folded) draw = draw == median ? 0 : std::abs(draw - median);
  // Two values that are equally frequent fold into a constant, which says nothing.
  return std::fmax(split.r_hat(detail::rank_normalised(split.draws)),
                   split.r_hat(detail::rank_normalised(folded)));
}

MENTALESE_INLINE double effective_sample_size(const std::vector<std::vector<double>>& chains) {
  const detail::SplitChains split(chains);
  return split.effective_size(split.draws);
}

MENTALESE_INLINE double bulk_effective_sample_size(const std::vector<std::vector<double>>& chains) {
  const detail::SplitChains split(chains);
  return split.effective_size(detail::rank_normalised(split.draws));
}

MENTALESE_INLINE double tail_effective_sample_size(const std::vector<std::vector<double>>& chains) {
  const detail::SplitChains split(chains);
  const auto size_at = [&](double share) {
    const double quantile = split.quantile(share);
    std::vector<double> below = split.draws;
    for (double& draw : below) draw = draw <= quantile ? 1 : 0;
    return split.effective_size(below);
  };
  return std::fmin(size_at(0.05), size_at(0.95));
}

MENTALESE_INLINE Interval highest_density_interval(std::vector<double> draws, double mass) {
  if (draws.empty() || !(mass > 0 && mass <= 1)) {
    throw Error("an interval needs some draws, and a mass above 0 and at most 1");
  }
  if (detail::has_nan(draws)) return {detail::not_a_number, detail::not_a_number};
  std::sort(draws.begin(), draws.end());
  const auto reach =
      static_cast<std::size_t>(std::ceil(mass * static_cast<double>(draws.size()))) - 1;
  const auto half_width = [&](std::size_t i) {
    return draws[i + reach] == draws[i] ? 0 : draws[i + reach] / 2 - draws[i] / 2;
  };
  std::size_t best = 0;
  for (std::size_t i = 0; i + reach < draws.size(); ++i) {
    if (half_width(i) < half_width(best)) best = i;
  }
  return {draws[best], draws[best + reach]};
}

}  // namespace mentalese

#endif
