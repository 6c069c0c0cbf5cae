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
  [[nodiscard]] PowerLawSum slope() const { return {beta_, length_, true}; }

  // The exact weight, for an age from 1 to the length.
  [[nodiscard]] double weight(std::size_t age) const { return weights_[block + age - 1]; }

  // The two have one size, at most the length.
  void operator()(std::span<const double> series, std::span<double> out) const {
    if (is_running_sum_) {
      std::partial_sum(series.begin(), series.end(), out.begin());
      return;
    }
    const auto zeros = static_cast<std::size_t>(std::ranges::count(series, 0.0));
    Numbers faded(series.size() <= exact_limit + zeros ? 0 : states_);
    with_wide_vectors([&] { sum_in_blocks(series, faded, out); });
  }

 private:
  using Numbers = std::vector<double>;

  static constexpr std::size_t block = 32;          // sums that are made together
  static constexpr std::size_t short_length = 256;  // up to which exponentials save nothing
  static constexpr std::size_t exact_limit = 128;   // so few nonzero terms are summed as they are
  static constexpr std::size_t recent = 8;          // as are this many of those before a block
  static constexpr double youngest = recent + 2;    // the least age of any other

  PowerLawSum(double beta, std::size_t length, bool is_slope)
      : beta_(beta),
        length_(length),
        is_running_sum_(beta == 0 && !is_slope),
        weights_(length + 2 * block) {
    for (std::size_t i = 0; i < length; ++i) {
      const auto age = static_cast<double>(i + 1);
      weights_[block + i] = std::pow(age, -beta) * (is_slope ? -std::log(age) : 1);
    }
    if (!is_running_sum_ && length > short_length) choose_exponentials(is_slope);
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
    const double log_length = std::log(static_cast<double>(length_));
    const double first = std::log(exponent / 32);
    const double last = log_length + std::log((28 + 3 * exponent) / youngest);
    constexpr double spacing = 0.33;
    rates_ = 2 * static_cast<std::size_t>(std::ceil((last - first) / spacing / 2));
    std::vector<double> log_rates;
    std::vector<double> shares;
    while (shares.size() < rates_) {
      const double u = first + spacing * static_cast<double>(shares.size());
      const double log_rate = log_rates.emplace_back(u - std::exp(-u) - log_length);
      shares.push_back((1 + std::exp(-u)) *
                       std::exp(exponent * log_rate - youngest * std::exp(log_rate)));
    }
    const double total = total_of(shares);
    const double mean = dot(shares, log_rates) / total;
    Numbers factors;  // by state
    for (const double factor : binomial_form(static_cast<std::size_t>(degree))) {
      for (std::size_t i = 0; i < rates_; ++i) {
        factors.push_back(factor * std::pow(youngest, -exponent) * shares[i] / total *
                          (is_slope ? log_rates[i] - mean - std::log(youngest) : 1));
      }
    }
    states_ = factors.size();
    tabulate(log_rates, factors);
  }

  void tabulate(const Numbers& log_rates, const Numbers& factors) {
    traces_.resize((block + 1) * states_);
    readout_.resize(block * states_);
    for (std::size_t rate = 0; rate < rates_; ++rate) {
      const double retention = std::exp(-std::exp(log_rates[rate]));
      traces_[rate] = 1;
      for (std::size_t k = 0; k < block; ++k) {
        const double* const now = &traces_[k * states_];
        for (std::size_t i = rate; i < states_; i += rates_) {
          traces_[(k + 1) * states_ + i] = retention * (now[i] + (i == rate ? 0 : now[i - rates_]));
          for (std::size_t from = rate; from <= i; from += rates_)
            readout_[from * block + k] += factors[i] * now[rate + i - from];
        }
      }
    }
  }

  // Every term goes into a whole block of sums, with weight 0 where it is later. Without any states
  // to be `faded`, no term is ever old.
  void sum_in_blocks(std::span<const double> series, std::span<double> faded,
                     std::span<double> out) const {
    std::array<std::size_t, short_length + 1> places;  // of the nonzero terms that are not old
    std::size_t count = 0;
    for (std::size_t first = 0; first < series.size(); first += block) {
      const std::size_t end = std::min(first + block, series.size());
      for (std::size_t s = first; s < end; ++s) {
        places[count] = s;
        count += series[s] == 0 ? 0U : 1U;
      }
      std::array<Lanes, block / Lanes::count> sums{};
      const auto add = [&](const double* weights, double term) {
        for (std::size_t i = 0; i < sums.size(); ++i)
          sums[i] += Lanes::at(weights + i * Lanes::count) * term;
      };
      for (std::size_t i = 0; i < count; ++i)
        add(&weights_[block + first - places[i]], series[places[i]]);
      for (std::size_t i = 0; i < faded.size(); ++i) add(&readout_[i * block], faded[i]);
      std::array<double, block> whole;
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i].write_to(&whole[i * Lanes::count]);
      std::copy_n(whole.begin(), end - first, &out[first]);
      if (!faded.empty())
        count = fade(series, first + block - recent, {places.data(), count}, faded);
    }
  }

  // Moves the states on by a block, and takes in the terms before `end`. Gives the number of
  // `places` that are left.
  [[nodiscard]] std::size_t fade(std::span<const double> series, std::size_t end,
                                 std::span<std::size_t> places, std::span<double> faded) const {
    const double* const lasting = &traces_[block * states_];
    for (std::size_t order = states_; order > 0;) {
      order -= rates_;
      // The constant keeps them from fading to subnormal numbers, which are slow.
      for (std::size_t i = 0; i < rates_; ++i)
        faded[order + i] = faded[order + i] * lasting[i] + 1e-150;
      for (std::size_t from = 0; from < order; from += rates_) {
        for (std::size_t i = 0; i < rates_; ++i)
          faded[order + i] += faded[from + i] * lasting[order - from + i];
      }
    }
    std::size_t left = 0;
    for (const std::size_t s : places) {
      if (s >= end) {
        places[left++] = s;
        continue;
      }
      const double* const trace = &traces_[(end - 1 - s) * states_];
      for (std::size_t i = 0; i < faded.size(); ++i) faded[i] += trace[i] * series[s];
    }
    return left;
  }

  double beta_ = 0;
  std::size_t length_ = 0;
  bool is_running_sum_ = false;
  Numbers weights_;  // by age, between two blocks of zeros
  // A state is a running sum. Those of order i weigh a term k steps old by (k choose i)
  // retention^k. They go by order, and then by rate.
  std::size_t rates_ = 0;
  std::size_t states_ = 0;
  Numbers traces_;   // by k, up to a block: each state, k steps after one term
  Numbers readout_;  // by state: its weight in each sum of the next block
};

}  // namespace mentalese::detail
