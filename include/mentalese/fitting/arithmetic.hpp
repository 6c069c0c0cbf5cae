#pragma once

// Arithmetic on terms, number by number. A single number combines with each of many.
// Outside a function's domain the result is NaN, as for doubles, and a fit steps back from it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include <mentalese/fitting/term.hpp>
#include <mentalese/support/prebuilt.hpp>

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

/// The numbers of some terms, one after another.
Term joined(std::vector<Term> terms);

/// Sums that each weigh some of a term's numbers: a sparse matrix, which is filled row by row.
class WeightedSums {
 public:
  /// Begins the next sum.
  WeightedSums& add_sum() {
    starts_.push_back(starts_.back());
    return *this;
  }

  /// Adds to the latest sum the number at `position`, times `factor`. Throws if there is no sum.
  WeightedSums& add(std::size_t position, double factor = 1);

  /// The number of sums.
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }

  /// The sums of a term's numbers. When evaluated, it throws if a position is past their end.
  [[nodiscard]] Term of(const Term& term) const;

 private:
  template <class Visit>
  void for_each_entry(const Visit& visit) const;

  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> positions_;
  Numbers factors_;  // none while all are 1
  std::size_t width_ = 0;
};

/// The numbers of `term` at some positions, which may repeat. It throws as `WeightedSums` does.
inline Term pick(const Term& term, const std::vector<std::size_t>& positions) {
  WeightedSums sums;
  for (const std::size_t position : positions) sums.add_sum().add(position);
  return sums.of(term);
}

/// One number: the sum of a term's.
Term sum_of(const Term& term);

/// A term's numbers, taken as log weights, as probabilities that sum to one. With `sizes`, they do
/// within each of the groups that have so many. When evaluated, it throws as `normalise` does.
Term softmax(const Term& log_weights, std::vector<std::size_t> sizes = {});

namespace detail {

// The same numbers, once `check` has had the chance to throw.
Term checked(const Term& term, std::function<void(std::span<const double>)> check);

// Joins terms that must each be one number, which `check(name, number)` allows.
inline Term single_numbers(std::vector<Term> terms, const char* name,
                           void (*check)(std::string_view, double) = check_finite) {
  for (Term& term : terms)
    term = checked(term, [=](auto numbers) { check(name, single_number(name, numbers)); });
  return joined(std::move(terms));
}

}  // namespace detail

/// The sum.
Term operator+(const Term& a, const Term& b);

/// The difference.
Term operator-(const Term& a, const Term& b);

/// The product.
Term operator*(const Term& a, const Term& b);

/// The quotient.
Term operator/(const Term& a, const Term& b);

/// A `base` of at least 0 to the power `exponent`.
Term power(const Term& base, const Term& exponent);

/// e to the power of each number.
Term exp(const Term& term);

/// The natural logarithm.
Term log(const Term& term);

/// The probability that has these log odds.
Term logistic(const Term& log_odds);

/// The log odds of a probability.
Term logit(const Term& probability);

/// `first` with probability `weight`, and otherwise `second`.
inline Term mixture(const Term& weight, const Term& first, const Term& second) {
  return weight * first + (1.0 - weight) * second;
}

}  // namespace mentalese

#if MENTALESE_DEFINES(fitting)

#include <numeric>
#include <span>
#include <utility>

#include <mentalese/support/log_space.hpp>

namespace mentalese {
namespace detail {

// The slopes are computed again when they are wanted, which is quicker than keeping them.
template <class Function>
Term pairwise(const Term& a, const Term& b, Function function) {
  const auto operation = [function](const std::vector<std::span<const double>>& inputs) {
    const std::span<const double> x = inputs[0];
    const std::span<const double> y = inputs[1];
    if (x.size() != y.size() && x.size() != 1 && y.size() != 1)
      throw Error("terms of ", x.size(), " and ", y.size(), " numbers cannot be combined");
    const std::size_t x_step = x.size() == 1 ? 0 : 1;
    const std::size_t y_step = y.size() == 1 ? 0 : 1;
    Numbers values(x_step == 0 ? y.size() : x.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = function(x[i * x_step], y[i * y_step]).value;
    const auto pull_back = [=](const Numbers& slopes) {
      std::vector<Numbers> pulled(2);
      pulled[0].resize(x.size());
      pulled[1].resize(y.size());
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        const Partials point = function(x[i * x_step], y[i * y_step]);
        pulled[0][i * x_step] += slopes[i] * point.first;
        pulled[1][i * y_step] += slopes[i] * point.second;
      }
      return pulled;
    };
    return Computed{std::move(values), pull_back};
  };
  return {{a, b}, operation};
}

}  // namespace detail

MENTALESE_INLINE Term elementwise(const Term& a, const Term& b,
                                  Partials (*function)(double, double)) {
  return detail::pairwise(a, b, function);
}

MENTALESE_INLINE Term operator+(const Term& a, const Term& b) {
  return detail::pairwise(a, b, [](double x, double y) { return Partials{x + y, 1, 1}; });
}

MENTALESE_INLINE Term operator-(const Term& a, const Term& b) {
  return detail::pairwise(a, b, [](double x, double y) { return Partials{x - y, 1, -1}; });
}

MENTALESE_INLINE Term operator*(const Term& a, const Term& b) {
  return detail::pairwise(a, b, [](double x, double y) { return Partials{x * y, y, x}; });
}

MENTALESE_INLINE Term operator/(const Term& a, const Term& b) {
  return detail::pairwise(a, b, [](double x, double y) {
    return Partials{x / y, 1 / y, -x / y / y};
  });
}

MENTALESE_INLINE Term power(const Term& base, const Term& exponent) {
  return detail::pairwise(base, exponent, [](double x, double y) {
    const double value = std::pow(x, y);
    if (x == 0) return Partials{value, y == 0 ? 0 : y * std::pow(x, y - 1), 0};
    return Partials{value, value * y / x, value * std::log(x)};
  });
}

MENTALESE_INLINE Term exp(const Term& term) {
  return detail::pairwise(term, 0.0, [](double x, double /*unused*/) {
    const double value = std::exp(x);
    return Partials{value, value, 0};
  });
}

MENTALESE_INLINE Term log(const Term& term) {
  return detail::pairwise(term, 0.0, [](double x, double /*unused*/) {
    return Partials{std::log(x), 1 / x, 0};
  });
}

MENTALESE_INLINE Term logistic(const Term& log_odds) {
  return detail::pairwise(log_odds, 0.0, [](double x, double /*unused*/) {
    const double value = 1 / (1 + std::exp(-x));
    return Partials{value, value * (1 - value), 0};
  });
}

MENTALESE_INLINE Term logit(const Term& probability) {
  return detail::pairwise(probability, 0.0, [](double p, double /*unused*/) {
    return Partials{std::log(p / (1 - p)), 1 / (p * (1 - p)), 0};
  });
}

MENTALESE_INLINE Term sum_of(const Term& term) {
  return {{term}, [](const auto& inputs) {
            return Computed{{detail::total_of(inputs[0])},
                            [size = inputs[0].size()](const Numbers& slopes) {
                              return std::vector<Numbers>{Numbers(size, slopes[0])};
                            }};
          }};
}

MENTALESE_INLINE Term softmax(const Term& log_weights, std::vector<std::size_t> sizes) {
  const auto operation = [given = std::move(sizes)](const auto& inputs) {
    const std::vector groups = given.empty() ? std::vector{inputs[0].size()} : given;
    check_same_size("log weights", inputs[0].size(), "in the groups",
                    std::reduce(groups.begin(), groups.end()));
    Numbers shares;
    for (const std::size_t size : groups) {
      const auto group = inputs[0].subspan(shares.size(), size);
      const Numbers own = normalise({group.begin(), group.end()});
      shares.insert(shares.end(), own.begin(), own.end());
    }
    const auto pull_back = [shares, groups](Numbers slopes) {
      for (std::size_t first = 0; const std::size_t size : groups) {
        const auto own = std::span(slopes).subspan(first, size);
        const double mean = detail::dot(own, std::span(shares).subspan(first));
        for (double& slope : own) slope = shares[first++] * (slope - mean);
      }
      return std::vector<Numbers>{std::move(slopes)};
    };
    return Computed{std::move(shares), pull_back};
  };
  return {{log_weights}, operation};
}

MENTALESE_INLINE Term joined(std::vector<Term> terms) {
  const auto operation = [](const auto& inputs) {
    Numbers all;
    for (const auto input : inputs) all.insert(all.end(), input.begin(), input.end());
    const auto pull_back = [inputs](const Numbers& slopes) {
      std::vector<Numbers> pulled;
      for (auto next = slopes.begin(); const auto input : inputs)
        next += std::ssize(pulled.emplace_back(next, next + std::ssize(input)));
      return pulled;
    };
    return Computed{std::move(all), pull_back};
  };
  return {std::move(terms), operation};
}

MENTALESE_INLINE Term detail::checked(const Term& term,
                                      std::function<void(std::span<const double>)> check) {
  return {{term}, [check = std::move(check)](const auto& inputs) {
            check(inputs[0]);
            return Computed{{inputs[0].begin(), inputs[0].end()},
                            [](const Numbers& slopes) { return std::vector(1, slopes); }};
          }};
}

MENTALESE_INLINE WeightedSums& WeightedSums::add(std::size_t position, double factor) {
  if (size() == 0) throw Error("add a sum before its parts");
  check_between("a position", static_cast<double>(position), 0, UINT32_MAX);
  positions_.push_back(static_cast<std::uint32_t>(position));
  if (factor != 1 || !factors_.empty()) {
    factors_.resize(positions_.size(), 1);
    factors_.back() = factor;
  }
  width_ = std::max(width_, position + 1);
  ++starts_.back();
  return *this;
}

template <class Visit>
void WeightedSums::for_each_entry(const Visit& visit) const {
  for (std::size_t row = 0; row < size(); ++row) {
    for (std::size_t i = starts_[row]; i < starts_[row + 1]; ++i)
      visit(row, positions_[i], factors_.empty() ? 1 : factors_[i]);
  }
}

MENTALESE_INLINE Term WeightedSums::of(const Term& term) const {
  const auto operation = [rows = *this](const auto& inputs) {
    const std::span<const double> numbers = inputs[0];
    if (numbers.size() < rows.width_)
      throw Error("a term of ", numbers.size(), " numbers has none at ", rows.width_ - 1);
    Numbers sums(rows.size());
    rows.for_each_entry([sum = sums.data(), numbers](auto row, auto at, double factor) {
      sum[row] += factor * numbers[at];
    });
    const auto pull_back = [&rows, size = numbers.size()](const Numbers& slopes) {
      std::vector<Numbers> pulled{Numbers(size)};
      rows.for_each_entry([&, sum = pulled[0].data()](auto row, auto at, double factor) {
        sum[at] += factor * slopes[row];
      });
      return pulled;
    };
    return Computed{std::move(sums), pull_back};
  };
  return {{term}, operation};
}

}  // namespace mentalese

#endif
