#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include <mentalese/support/error.hpp>

namespace mentalese {

/// The logarithm of probability zero.
inline constexpr double impossible = -std::numeric_limits<double>::infinity();

/// log(exp(a) + exp(b)), without overflow.
inline double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  if (b == impossible || std::isinf(a)) return a + std::max(b, 0.0);
  return a + std::log1p(std::exp(b - a));
}

/// The logarithm of the sum of the exponentials: `impossible` for no terms, NaN if any is NaN.
inline double log_sum_exp(std::span<const double> terms) {
  double largest = impossible;
  for (const double term : terms) {
    if (std::isnan(term)) return term;
    largest = std::max(largest, term);
  }
  if (std::isinf(largest)) return largest;
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - largest);
  return largest + std::log(sum);
}

/// Turns log weights into probabilities that sum to one. Throws if they have no finite sum.
inline std::vector<double> normalise(std::vector<double> log_weights) {
  const double total = log_sum_exp(log_weights);
  if (total == impossible) throw Error("every hypothesis has probability zero");
  if (!std::isfinite(total)) throw Error("a hypothesis has the score ", total);
  for (double& weight : log_weights) weight = std::exp(weight - total);
  return log_weights;
}

}  // namespace mentalese
