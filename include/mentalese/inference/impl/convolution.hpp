#pragma once

// The distribution of a connective's truth table, given independent ones of its two children.
//
// Summing over all pairs takes 4^n steps for n inputs. Taking the inputs one at a time, `and` and
// its kin take 3^n with no subtraction, so even the smallest mass keeps its precision.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace mentalese::detail {

class Convolution {
 public:
  // What a connective gives on one input, by its first child's value and then its second's.
  using Connective = std::array<std::array<std::uint8_t, 2>, 2>;

  // What a sum over parities may be off by, as a share of the whole.
  static constexpr double parity_error = 1e-30;

  // Takes a connective for each input, of which there are at least three.
  explicit Convolution(std::vector<Connective> connectives) : connectives_(std::move(connectives)) {
    for (std::size_t input = 0; input < connectives_.size(); ++input) {
      const auto& [low, high] = connectives_[input];
      is_parity_ = is_parity_ && low[0] != low[1] && high[0] == low[1] && high[1] == low[0];
      flipped_ |= std::size_t{low[0]} << input;
    }
    for (std::uint8_t pair = 0; pair < 64; ++pair) {
      Triple triple{static_cast<std::uint8_t>(pair / 8), static_cast<std::uint8_t>(pair % 8), 0};
      for (unsigned i = 0; i < 3; ++i)
        triple[2] |=
            static_cast<std::uint8_t>(connectives_[i][triple[0] >> i & 1][triple[1] >> i & 1] << i);
      for (std::size_t role = 0; role < 3; ++role)
        pairs_[role][triple[role]].push_back({triple[(role + 1) % 3], triple[(role + 2) % 3]});
    }
  }

  [[nodiscard]] bool is_parity() const { return is_parity_; }

  // The roles are the first child, the second and the result. Given the numbers of the two roles
  // after `role`, by truth table, it sums their products for each truth table of that one. So role
  // 2 is the convolution, and the others pull slopes back through it.
  [[nodiscard]] std::vector<double> operator()(std::size_t role, std::span<const double> first,
                                               std::span<const double> second) const {
    if (is_parity_) return by_parity(first, second);
    std::vector<double> result(first.size());
    std::vector<double> spare(2 * first.size());
    add(role, connectives_.size(), {first.data(), second.data()}, result.data(), spare.data());
    return result;
  }

 private:
  using Triple = std::array<std::uint8_t, 3>;
  __extension__ using Fixed = __int128;

  static constexpr int fraction = 110;

  void add(std::size_t role, std::size_t inputs, std::array<const double*, 2> given, double* out,
           double* spare) const {
    if (inputs == 3) {
      for (std::size_t i = 0; i < 8; ++i) {
        double sum = 0;
        for (const auto [x, y] : pairs_[role][i]) sum += given[0][x] * given[1][y];
        out[i] += sum;
      }
      return;
    }
    const std::size_t half = std::size_t{1} << --inputs;
    for (std::uint8_t a = 0; a < 2; ++a) {
      const auto& row = connectives_[inputs][a];
      const std::uint8_t cases = row[0] == row[1] ? 1 : 2;
      for (std::uint8_t b = 0; b < cases; ++b) {
        const Triple at{a, b, row[b]};
        std::array halves{given[0] + half * at[(role + 1) % 3],
                          given[1] + half * at[(role + 2) % 3]};
        if (row[0] != row[1]) {
          add(role, inputs, halves, out + half * at[role], spare);
        } else {
          add_for_both(role, inputs, halves, out + half * at[role], spare);
        }
      }
    }
  }

  // Where the second child's value does not matter, one sum serves both its halves.
  void add_for_both(std::size_t role, std::size_t inputs, std::array<const double*, 2> given,
                    double* out, double* spare) const {
    const std::size_t half = std::size_t{1} << inputs;
    if (role == 1) {
      std::fill_n(spare, half, 0.0);
      add(role, inputs, given, spare, spare + half);
      for (std::size_t i = 0; i < 2 * half; ++i) out[i] += spare[i & (half - 1)];
      return;
    }
    const double* const both = std::exchange(given[role / 2], spare);
    for (std::size_t i = 0; i < half; ++i) spare[i] = both[i] + both[half + i];
    add(role, inputs, given, out, spare + half);
  }

  static void hadamard(std::vector<Fixed>& values) {
    for (std::size_t half = 1; half < values.size(); half *= 2) {
      for (std::size_t i = 0; i < values.size(); i = (i + half + 1) & ~half)
        values[i + half] =
            std::exchange(values[i], values[i] + values[i + half]) - values[i + half];
    }
  }

  // Walsh and Hadamard's transform has to subtract, so it is done in 110 binary places.
  [[nodiscard]] std::vector<double> by_parity(std::span<const double> first,
                                              std::span<const double> second) const {
    int exponent = -fraction - static_cast<int>(connectives_.size());
    const auto transformed = [&](std::span<const double> numbers) {
      double total = 0;
      for (const double number : numbers) total += std::abs(number);
      const int own = total > 0 ? std::ilogb(total) + 1 : 0;
      exponent += own;
      std::vector<Fixed> fixed;
      for (const double number : numbers)
        fixed.push_back(static_cast<Fixed>(std::ldexp(number, fraction - own)));
      hadamard(fixed);
      return fixed;
    };
    std::vector<Fixed> product = transformed(first);
    for (std::size_t i = 0; const Fixed y : transformed(second)) {
      constexpr int split = fraction / 2;
      constexpr Fixed low = (Fixed{1} << split) - 1;
      Fixed& x = product[i++];
      x = (x >> split) * (y >> split) +
          (((x >> split) * (y & low) + (x & low) * (y >> split)) >> split);
    }
    hadamard(product);
    std::vector<double> result(product.size());
    for (std::size_t i = 0; i < product.size(); ++i)
      result[i] = std::ldexp(static_cast<double>(product[i ^ flipped_]), exponent);
    return result;
  }

  std::vector<Connective> connectives_;
  bool is_parity_ = true;
  std::size_t flipped_ = 0;  // the inputs on which it is `iff`
  // On the first three inputs, for each role and its truth table: those of the two roles after it.
  std::array<std::array<std::vector<std::array<std::uint8_t, 2>>, 8>, 3> pairs_;
};

}  // namespace mentalese::detail
