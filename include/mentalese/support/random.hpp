#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include <mentalese/support/hash.hpp>

namespace mentalese {

/// The random engine that every sampler takes. One seed gives one stream with any standard
/// library. It also serves as the engine of any Boost.Random or `std::` distribution.
class Random {
 public:
  /// What one raw draw gives.
  using result_type = std::uint64_t;

  /// Starts the stream of `seed`. Integers and strings after it name independent streams, as in
  /// `Random(seed, "search", chain_number)`.
  template <class... Names>
  explicit Random(std::uint64_t seed, const Names&... names) {
    ((seed = mix(seed, names)), ...);
    state_ = detail::Wide{mix(seed, 1U)} << 64U | mix(seed, 2U) | 3U;
  }

  /// The smallest raw draw.
  static constexpr result_type min() { return 0; }
  /// The largest raw draw.
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  /// 64 random bits.
  result_type operator()() {
    // O'Neill's (2014) PCG, in its multiplicative form with the output function XSL-RR.
    state_ *= detail::Wide{0x2360ed051fc65da4U} << 64U | 0x4385df649fccf645U;
    return std::rotr(static_cast<result_type>(state_ >> 64U ^ state_),
                     static_cast<std::uint8_t>(state_ >> 122U));
  }

  /// A whole number from 0 to `count - 1`, each with probability 1/count to within 2^-64. `count`
  /// must be at least 1, which samplers' inner loops cannot afford to have checked.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>((detail::Wide{(*this)()} * count) >> 64U);
  }
  /// A number in [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1.0p-53; }
  /// True with the given probability: never for 0, less or NaN, and always for 1 or more.
  bool flip(double probability = 0.5) { return uniform() < probability; }
  /// The logarithm of a uniform draw, without computing a logarithm.
  double log_uniform() { return -boost::random::exponential_distribution<double>()(*this); }
  /// A draw from the standard normal distribution.
  double normal() { return boost::random::normal_distribution<double>()(*this); }

 private:
  detail::Wide state_;
};

namespace detail {

// A choice among `count` things, and the random bits that it left unused.
struct Pick {
  std::size_t index;
  std::uint64_t rest;
};

inline Pick pick(std::uint64_t bits, std::size_t count) {
  const auto scaled = Wide{bits} * count;
  return {static_cast<std::size_t>(scaled >> 64U), static_cast<std::uint64_t>(scaled)};
}

// Many weighted choices in one array, by Walker's method: each takes one draw and no branch.
class AliasTables {
 public:
  struct Menu {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  // Adds a choice among `outcomes`, whose probabilities sum to one.
  Menu add(std::span<const std::uint32_t> outcomes, std::vector<double> shares) {
    const Menu menu{static_cast<std::uint32_t>(columns_.size()),
                    static_cast<std::uint32_t>(shares.size())};
    std::array<std::vector<std::uint32_t>, 2> piles;  // the poor, and the rich
    for (std::uint32_t i = 0; i < menu.count; ++i) {
      shares[i] *= menu.count;
      piles[shares[i] < 1 ? 0 : 1].push_back(i);
      columns_.push_back({0, {outcomes[i], outcomes[i]}});
    }
    auto& [poor, rich] = piles;
    while (!poor.empty() && !rich.empty()) {
      const std::uint32_t taker = poor.back();
      const std::uint32_t giver = rich.back();
      poor.pop_back();
      columns_[menu.first + taker] = {
          static_cast<std::uint64_t>(std::max(shares[taker], 0.0) * 0x1.0p64),
          {outcomes[taker], outcomes[giver]}};
      shares[giver] -= 1 - shares[taker];
      if (shares[giver] < 1) {
        rich.pop_back();
        poor.push_back(giver);
      }
    }
    return menu;
  }

  [[nodiscard]] std::uint32_t choose(Menu menu, std::uint64_t bits) const {
    const auto [index, rest] = pick(bits, menu.count);
    const Column& column = columns_[menu.first + index];
    return column.outcomes[static_cast<std::size_t>(rest >= column.threshold)];
  }

 private:
  struct Column {
    std::uint64_t threshold;
    std::array<std::uint32_t, 2> outcomes;
  };

  std::vector<Column> columns_;
};

}  // namespace detail
}  // namespace mentalese
