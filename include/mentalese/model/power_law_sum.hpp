#pragma once

// Sums over the past of a series, with weights that are a power of age, in near linear time.
//
// The latest terms are summed as they are. For older ones, age^-b is proportional to the integral
// of rate^b exp(-rate age) over log(rate). The trapezoid rule makes that a few dozen exponentials,
// and each of those is a running sum. Weights that grow are a whole power of age times such a sum.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <mentalese/support/series.hpp>
#include <mentalese/support/vectors.hpp>

namespace mentalese::detail {

// out[t] is the sum, over s up to t, of series[s] * age^-beta, where the age is t - s + 1.
// For up to a million terms, it is off by under 1e-10 of what it would be if each were the largest.
class PowerLawSum {
 public:
  PowerLawSum() = default;
  // Beta is from -50 to 50. The length is the greatest age.
  PowerLawSum(double beta, std::size_t length) : PowerLawSum(beta, length, false) {}

  // The derivative for beta, whose weights are -log(age) age^-beta.
  [[nodiscard]] PowerLawSum slope() const { return {beta_, weights_.size(), true}; }

  // The exact weight, for an age from 1 to the length.
  [[nodiscard]] double weight(std::size_t age) const { return weights_[age - 1]; }

  // The two have one size, at most the length.
  void operator()(std::span<const double> series, std::span<double> out) const {
    if (is_running_sum_) {
      std::partial_sum(series.begin(), series.end(), out.begin());
      return;
    }
    if (series.size() <= direct_limit + static_cast<std::size_t>(std::ranges::count(series, 0.0))) {
      return with_wide_vectors([&] { sum_directly(series, out); });
    }
    std::ranges::fill(out, 0.0);
    std::vector<Fading> all = fading_;
    with_wide_vectors([&] {
      for (std::size_t lag = 0; lag < recent; ++lag) {
        const double factor = weights_[lag];
        for (std::size_t t = lag; t < out.size(); ++t) out[t] += factor * series[t - lag];
      }
      add_older(series, all, out.subspan(recent));
    });
  }

 private:
  static constexpr std::size_t direct_limit = 128;  // so few nonzero terms are summed exactly
  static constexpr std::size_t recent = 8;          // as are this many of the latest
  static constexpr double youngest = recent + 1;    // the age of the latest of the others

  // Eight running sums. Those of order i weigh a term k steps old by (k choose i) retention^k.
  struct Fading {
    Lanes retention = 0;
    Lanes weight = 0;
    Lanes sum = 0;
  };

  PowerLawSum(double beta, std::size_t length, bool is_slope)
      : beta_(beta), is_running_sum_(beta == 0 && !is_slope) {
    while (weights_.size() < length) {
      const auto age = static_cast<double>(weights_.size() + 1);
      weights_.push_back(std::pow(age, -beta) * (is_slope ? -std::log(age) : 1));
    }
    padded_.resize(2 * length + Lanes::count);
    std::ranges::copy(weights_, &padded_[length]);
    if (!is_running_sum_ && length > direct_limit) choose_exponentials(is_slope);
  }

  // The numbers c for which (youngest + k)^degree is the sum of c[i] (k choose i).
  static std::vector<double> binomial_form(std::size_t degree) {
    std::vector<double> c{1};
    while (c.size() <= degree) {
      c.push_back(0);
      for (std::size_t i = c.size() - 1; i > 0; --i) {
        c[i] = youngest * c[i] + static_cast<double>(i) * (c[i] + c[i - 1]);
      }
      c[0] *= youngest;
    }
    return c;
  }

  // Rates are exp(u - exp(-u)) / length, for evenly spaced u. That thins out those which are too
  // slow for any age to tell apart. The sum is scaled to be exact at the youngest age.
  void choose_exponentials(bool is_slope) {
    // The integral needs a positive exponent, and converges slowly near 0.
    const double degree = std::max(0.0, std::ceil(0.01 - beta_));
    const double exponent = beta_ + degree;
    const double log_length = std::log(static_cast<double>(weights_.size()));
    const double first = std::log(exponent / 32);
    const double last = log_length + std::log((28 + 3 * exponent) / youngest);
    constexpr double spacing = 0.33;
    const auto rates = 2 * static_cast<std::size_t>(std::ceil((last - first) / spacing / 2));
    groups_ = (rates + Lanes::count - 1) / Lanes::count;
    std::vector<double> log_rates;
    std::vector<double> shares;
    while (shares.size() < rates) {
      const double u = first + spacing * static_cast<double>(shares.size());
      const double log_rate = log_rates.emplace_back(u - std::exp(-u) - log_length);
      shares.push_back((1 + std::exp(-u)) *
                       std::exp(exponent * log_rate - youngest * std::exp(log_rate)));
    }
    const double total = total_of(shares);
    const double mean = dot(shares, log_rates) / total;
    for (const double factor : binomial_form(static_cast<std::size_t>(degree))) {
      for (std::size_t i = 0; i < shares.size(); ++i) {
        const std::size_t lane = i % Lanes::count;
        Fading& group = lane == 0 ? fading_.emplace_back() : fading_.back();
        group.retention[lane] = std::exp(-std::exp(log_rates[i]));
        group.weight[lane] = factor * std::pow(youngest, -exponent) * shares[i] / total *
                             (is_slope ? log_rates[i] - mean - std::log(youngest) : 1);
      }
    }
  }

  // Each term goes into eight sums at a time, with weight 0 where it is later. In a short series
  // that is quicker than telling which terms are.
  void sum_directly(std::span<const double> series, std::span<double> out) const {
    std::array<std::size_t, direct_limit + 1> places;
    std::size_t count = 0;
    for (std::size_t s = 0; s < series.size(); ++s) {
      places[count] = s;
      count += series[s] == 0 ? 0U : 1U;
    }
    std::size_t used = series.size() <= 4 * Lanes::count ? count : 0;
    const auto sums_from = [&, weights = &padded_[weights_.size()]](std::size_t t) {
      while (used < count && places[used] < t + Lanes::count) ++used;
      Lanes sums = 0;
      for (std::size_t i = 0; i < used; ++i)
        sums += Lanes::at(weights + t - places[i]) * series[places[i]];
      return sums;
    };
    if (out.size() < Lanes::count) {
      const Lanes sums = sums_from(0);
      for (std::size_t t = 0; t < out.size(); ++t) out[t] = sums[t];
      return;
    }
    for (std::size_t next = 0; next < out.size(); next += Lanes::count) {
      const std::size_t t = std::min(next, out.size() - Lanes::count);
      sums_from(t).write_to(&out[t]);
    }
  }

  void add_older(std::span<const double> series, std::span<Fading> all,
                 std::span<double> out) const {
    const std::span<Fading> lowest = all.first(groups_);
    for (std::size_t t = 0; t < out.size(); ++t) {
      Lanes total{};
      for (std::size_t i = all.size(); i-- > lowest.size();) {
        all[i].sum = all[i].retention * (all[i].sum + all[i - lowest.size()].sum);
        total += all[i].weight * all[i].sum;
      }
      const double term = series[t] + 1e-280;  // or sums fade to subnormal numbers, which are slow
      for (Fading& group : lowest) {
        group.sum = group.retention * group.sum + term;
        total += group.weight * group.sum;
      }
      out[t] += total.sum();
    }
  }

  double beta_ = 0;
  bool is_running_sum_ = false;
  std::vector<double> weights_;
  std::vector<double> padded_;  // the same, after as many zeros
  std::size_t groups_ = 0;      // of each order
  std::vector<Fading> fading_;  // by order, then rate
};

}  // namespace mentalese::detail
