#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <mentalese/support/random.hpp>

namespace mentalese::detail {

// A choice among `count` things, and the random bits that it left unused.
struct Pick {
  std::size_t index;
  std::uint64_t rest;
};

inline Pick pick(std::uint64_t bits, std::size_t count) {
  const auto scaled = pcg_extras::pcg128_t{bits} * count;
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

}  // namespace mentalese::detail
