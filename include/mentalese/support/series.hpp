#pragma once

// Steps that statistics share, written to be exact on constants and safe on huge values.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace mentalese {

/// A range of values. Both ends are NaN where it cannot be estimated.
struct Interval {
  double lower = 0;
  double upper = 0;
};

namespace detail {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline bool has_nan(std::span<const double> values) {
  return std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
}

// The sum of `term(i)` below `count`, in an order that vectorises and is the same in every build.
template <class Term>
double sum_in_lanes(std::size_t count, const Term& term) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    sums = {sums[0] + term(i), sums[1] + term(i + 1), sums[2] + term(i + 2), sums[3] + term(i + 3)};
  }
  double rest = 0;
  for (; i < count; ++i) rest += term(i);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest;
}

inline double dot(std::span<const double> a, std::span<const double> b) {
  return sum_in_lanes(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

inline double total_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Scales by a power of two, which is exact, so that squares neither overflow nor vanish.
inline void rescale(std::span<double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest == 0 || std::isinf(largest)) return;
  const int exponent = std::ilogb(largest);
  for (double& value : values) value = std::scalbn(value, -exponent);
}

// Takes the mean from some values, and returns it. A constant series becomes exactly zero.
inline double subtract_mean(std::span<double> values) {
  double sum = 0;
  for (const double value : values) sum += value - values.front();
  const double mean = values.front() + sum / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return mean;
}

struct Spread {
  double mean;
  double sd;
};

// Of a sample of at least two.
inline Spread spread_of(std::vector<double> values) {
  const double mean = subtract_mean(values);
  return {mean, std::sqrt(dot(values, values) / static_cast<double>(values.size() - 1))};
}

// Interpolates between the two nearest of some values. It is never NaN.
inline double sorted_quantile(std::span<const double> sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const double below = sorted[static_cast<std::size_t>(place)];
  const double above = sorted[static_cast<std::size_t>(std::ceil(place))];
  if (std::isinf(below) || std::isinf(above)) return below;
  return std::lerp(below, above, place - std::floor(place));
}

// Each value's rank from 1, where ties share their mean rank. None may be NaN.
inline std::vector<double> mid_ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin()) + 1) /
                    2);
  }
  return ranks;
}

}  // namespace detail
}  // namespace mentalese
