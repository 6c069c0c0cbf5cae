#pragma once

// Arithmetic on terms, number by number. A single number combines with each of many.
// Outside a function's domain the result is NaN, as for doubles, and a fit steps back from it.

#include <cmath>
#include <cstddef>
#include <vector>

#include <mentalese/fitting/term.hpp>

namespace mentalese {

/// A function of two numbers at a point, and its slope with respect to each.
struct Partials {
  double value;
  double first;
  double second;
};

/// Applies a function of two numbers to two terms. When evaluated, it throws unless they have
/// equally many numbers or one has a single number; so do all the functions below.
Term elementwise(const Term& a, const Term& b, Partials (*function)(double, double));

/// The numbers of `term` at some positions, which may repeat. When evaluated, it throws if one is
/// past the end.
Term pick(const Term& term, std::vector<std::size_t> positions);

/// The sum.
inline Term operator+(const Term& a, const Term& b) {
  return elementwise(a, b, [](double x, double y) { return Partials{x + y, 1, 1}; });
}

/// The difference.
inline Term operator-(const Term& a, const Term& b) {
  return elementwise(a, b, [](double x, double y) { return Partials{x - y, 1, -1}; });
}

/// The product.
inline Term operator*(const Term& a, const Term& b) {
  return elementwise(a, b, [](double x, double y) { return Partials{x * y, y, x}; });
}

/// The quotient.
inline Term operator/(const Term& a, const Term& b) {
  return elementwise(a, b, [](double x, double y) { return Partials{x / y, 1 / y, -x / y / y}; });
}

/// A `base` of at least 0 to the power `exponent`.
inline Term power(const Term& base, const Term& exponent) {
  return elementwise(base, exponent, [](double x, double y) {
    const double value = std::pow(x, y);
    if (x == 0) return Partials{value, y == 0 ? 0 : y * std::pow(x, y - 1), 0};
    return Partials{value, value * y / x, value * std::log(x)};
  });
}

/// The probability that has these log odds.
inline Term logistic(const Term& log_odds) {
  return elementwise(log_odds, 0.0, [](double x, double /*unused*/) {
    const double value = 1 / (1 + std::exp(-x));
    return Partials{value, value * (1 - value), 0};
  });
}

/// The log odds of a probability.
inline Term logit(const Term& probability) {
  return elementwise(probability, 0.0, [](double p, double /*unused*/) {
    return Partials{std::log(p / (1 - p)), 1 / (p * (1 - p)), 0};
  });
}

/// `first` with probability `weight`, and otherwise `second`.
inline Term mixture(const Term& weight, const Term& first, const Term& second) {
  return weight * first + (1.0 - weight) * second;
}

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/fitting/impl/arithmetic.hpp>
#endif
