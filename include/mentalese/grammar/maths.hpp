#pragma once

// Stock primitives for real-valued grammars. They use only sums, products and quotients, with no
// branch and no table, so that a loop over them vectorises and any processor gives the same bits.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

#include <mentalese/support/vectors.hpp>

namespace mentalese {
namespace detail {

constexpr std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }
constexpr double real_of(std::uint64_t bits) { return std::bit_cast<double>(bits); }

// Adding this rounds a number to an integer, which is then in the sum's low bits.
inline constexpr double rounder = 0x1.8p52;

// The first part ends in zeros, so that its product with an exponent is exact.
inline constexpr std::array ln2_parts{0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};

// The terms 1 / first!, sign / (first + step)!, and so on, of a Taylor series.
template <std::size_t Count>
constexpr std::array<double, Count> taylor_terms(int first, int step, double sign) {
  std::array<double, Count> terms{};
  double factorial = 1;
  for (int i = 0, n = 1; double& term : terms) {
    while (n < first + i * step) factorial *= ++n;
    term = (i++ % 2 == 0 ? 1 : sign) / factorial;
  }
  return terms;
}

// By Estrin's scheme, in which few steps wait for another.
template <std::size_t Count>
[[gnu::always_inline]] inline double polynomial(const std::array<double, Count>& terms, double x) {
  if constexpr (Count == 1) {
    return terms[0];
  } else {
    std::array<double, (Count + 1) / 2> pairs{};
    pairs.back() = terms.back();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Count / 2; ++i) pairs[i] = terms[2 * i] + x * terms[2 * i + 1];
    return polynomial(pairs, x * x);
  }
}

// Each kernel serves the numbers whose bits, under `mask`, are from `least` to `most`.
struct ExpKernel {
  static constexpr std::uint64_t mask = ~bits_of(-0.0);
  static constexpr double least = 0;
  static constexpr double most = 708;

  static double elsewhere(double x) { return std::exp(x); }

  [[gnu::always_inline]] static double at(double x) {
    constexpr auto terms = taylor_terms<12>(2, 1, 1);
    const double rounded = x * std::numbers::log2e + rounder;
    const double doublings = rounded - rounder;
    const double rest = (x - doublings * ln2_parts[0]) - doublings * ln2_parts[1];
    const double factor = 1 + (rest + rest * rest * polynomial(terms, rest));
    return real_of(bits_of(factor) + (bits_of(rounded) << 52U));
  }
};

struct LogKernel {
  static constexpr std::uint64_t mask = ~std::uint64_t{0};
  static constexpr double least = 0x1p-1022;
  static constexpr double most = 0x1p1023;

  static double elsewhere(double x) { return std::log(x); }

  // With x = 2^n (1 + f) and s = f / (2 + f), the log of 1 + f is 2 atanh(s).
  [[gnu::always_inline]] static double at(double x) {
    constexpr std::array terms{2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                               2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};
    constexpr std::uint64_t lowest = bits_of(std::numbers::sqrt2 / 2);
    const std::uint64_t shifted = bits_of(x) + (bits_of(1) - lowest);
    const double n = real_of(shifted >> 52U | bits_of(rounder)) - (rounder + 1023);
    const double f = real_of((shifted & (~std::uint64_t{0} >> 12U)) + lowest) - 1;
    const double s = f / (2 + f);
    const double shortfall = s * (f - s * s * polynomial(terms, s * s));
    return n * ln2_parts[0] + (f - (shortfall - n * ln2_parts[1]));
  }
};

// The sine of an angle that is so many quarter turns further on.
template <std::uint64_t Ahead>
struct SineKernel {
  static constexpr std::uint64_t mask = ~bits_of(-0.0);
  static constexpr double least = 0;
  static constexpr double most = 100'000;  // so that the first two products below are exact

  static double elsewhere(double x) { return Ahead == 0 ? std::sin(x) : std::cos(x); }

  [[gnu::always_inline]] static double at(double x) {
    constexpr auto odd_terms = taylor_terms<7>(3, 2, -1);
    constexpr auto even_terms = taylor_terms<8>(2, 2, -1);
    const double rounded = x * (2 / std::numbers::pi) + rounder;
    const double quarters = rounded - rounder;
    const double rest = ((x - quarters * 0x1.921fb5444p+0) - quarters * 0x1.68c234c4cp-39) -
                        quarters * 0x1.98a2e03707345p-77;
    const double square = rest * rest;
    const std::uint64_t sine = bits_of(rest - rest * square * polynomial(odd_terms, square));
    const std::uint64_t cosine = bits_of(1 - square * polynomial(even_terms, square));
    const std::uint64_t quadrant = bits_of(rounded) + Ahead;
    const std::uint64_t if_even = (quadrant & 1U) - 1;
    return real_of(((sine & if_even) | (cosine & ~if_even)) ^ (quadrant >> 1U << 63U));
  }
};

template <class Kernel>
struct VectorFunction {
  // The top bit is set unless the kernel serves it.
  [[gnu::always_inline]] static std::uint64_t excess(double x) {
    const std::uint64_t bits = bits_of(x) & Kernel::mask;
    return (bits - bits_of(Kernel::least)) | (bits_of(Kernel::most) - bits);
  }

  double operator()(double x) const {
    return excess(x) >> 63U == 0 ? Kernel::at(x) : Kernel::elsewhere(x);
  }

  void on_columns(std::span<double> results, std::span<const double> xs) const {
    const std::size_t whole = xs.size() / vector_lanes * vector_lanes;
    std::uint64_t any = 0;
    with_wide_vectors([&] { any = run(results.data(), xs.data(), xs.size()); });
    for (std::size_t i = 0; any >> 63U != 0 && i < whole; ++i) {
      if (excess(xs[i]) >> 63U != 0) results[i] = Kernel::elsewhere(xs[i]);
    }
    for (std::size_t i = whole; i < xs.size(); ++i) results[i] = (*this)(xs[i]);
  }

  // Takes whole groups only.
  static std::uint64_t run(double* __restrict results, const double* xs, std::size_t count) {
    std::uint64_t any = 0;
    for (std::size_t i = 0; i < count / vector_lanes * vector_lanes; ++i) {
      results[i] = Kernel::at(xs[i]);
      any |= excess(xs[i]);
    }
    return any;
  }
};

}  // namespace detail

/// Functions of a `double` that a `Batch` applies to several inputs at once, as in
/// `rule<"sin">(maths::sin)`. Each is within 2 units in the last place of the true value, and gives
/// the same bits in every evaluator. Arguments outside the range named here go to the C library.
namespace maths {

/// The exponential, from -708 to 708.
inline constexpr detail::VectorFunction<detail::ExpKernel> exp;
/// The natural logarithm, from 2^-1022 to 2^1023.
inline constexpr detail::VectorFunction<detail::LogKernel> log;
/// The sine, from -100,000 to 100,000.
inline constexpr detail::VectorFunction<detail::SineKernel<0>> sin;
/// The cosine, from -100,000 to 100,000.
inline constexpr detail::VectorFunction<detail::SineKernel<1>> cos;

}  // namespace maths
}  // namespace mentalese
