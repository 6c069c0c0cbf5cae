#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <mentalese/support/check.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// Pearson's correlation of two series. It is NaN if either is empty or constant, or has a value
/// that is not finite. Throws if they differ in length.
inline double pearson_correlation(std::span<const double> a, std::span<const double> b) {
  if (a.size() != b.size()) throw Error("a correlation needs two series of one length");
  if (a.empty()) return detail::not_a_number;
  const auto centred = [](std::span<const double> series) {
    std::vector<double> values(series.begin(), series.end());
    detail::rescale(values);
    detail::subtract_mean(values);
    return values;
  };
  using detail::dot;
  const std::vector<double> x = centred(a);
  const std::vector<double> y = centred(b);
  return std::clamp(dot(x, y) / std::sqrt(dot(x, x) * dot(y, y)), -1.0, 1.0);
}

/// Its square.
inline double r_squared(std::span<const double> a, std::span<const double> b) {
  return std::pow(pearson_correlation(a, b), 2);
}

/// The two-sided p-value of Wilcoxon's signed-rank test that differences centre on zero. Zeros are
/// dropped and ties share a rank. It is exact for up to 300 differences, and normal beyond.
/// It is NaN if a difference is, and 1 if none is left.
inline double signed_rank_test(std::vector<double> differences) {
  if (detail::has_nan(differences)) return detail::not_a_number;
  std::erase(differences, 0.0);
  std::vector<double> sizes = differences;
  for (double& size : sizes) size = std::abs(size);
  std::vector<std::size_t> ranks;  // doubled, so that shared ranks are whole
  std::size_t positive = 0;
  for (const double rank : detail::mid_ranks(sizes)) {
    const bool is_positive = differences[ranks.size()] > 0;
    ranks.push_back(static_cast<std::size_t>(2 * rank));
    positive += is_positive ? ranks.back() : 0;
  }
  const std::size_t total = ranks.size() * (ranks.size() + 1);
  const std::size_t tail = std::min(positive, total - positive);
  if (ranks.size() > 300) {
    const double variance = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0) / 4;
    return std::erfc(static_cast<double>(total - 2 * tail) / 2 / std::sqrt(2 * variance));
  }
  std::vector<double> chance(tail + 1);  // of each sum of ranks under random signs
  chance[0] = 1;
  for (const std::size_t rank : ranks) {
    for (std::size_t sum = tail + 1; sum-- > 0;) {
      chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
  }
  return std::min(1.0, 2 * detail::total_of(chance));
}

/// How far the sum of some values is from zero.
struct SumTest {
  /// A 95% interval for the sum.
  Interval interval;
  /// Two-sided. It is below 0.05 just when the interval leaves out zero.
  double p_value;
};

/// Student's t test on values that are a sample, such as two models' differences on each concept.
/// All is NaN if a value is not finite, or if there are fewer than two, which show no spread.
SumTest sum_test(std::vector<double> values);

}  // namespace mentalese

#if MENTALESE_DEFINES(fitting)

#include <boost/math/distributions/students_t.hpp>

namespace mentalese {

MENTALESE_INLINE SumTest sum_test(std::vector<double> values) {
  constexpr double unknown = detail::not_a_number;
  const double sum = detail::total_of(values);
  if (values.size() < 2 || !std::isfinite(sum)) return {{unknown, unknown}, unknown};
  const auto count = static_cast<double>(values.size());
  const double error = detail::spread_of(std::move(values)).sd * std::sqrt(count);
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> student(count - 1);
  const double half = quantile(student, 0.975) * error;
  return {{sum - half, sum + half}, sum == 0 ? 1 : 2 * cdf(student, -std::abs(sum) / error)};
}

}  // namespace mentalese

#endif
