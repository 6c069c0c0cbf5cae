#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace mentalese {
namespace detail {

// Myers's method: a column of the table is two words, with a bit for each step up and each step
// down. `to` has from 1 to 64 bytes.
template <class Bytes>
std::size_t levenshtein_in_a_word(const Bytes& from, const Bytes& to) {
  std::array<std::uint64_t, 256> places;  // of each byte in `to`; only those in use are cleared
  for (const auto byte : from) places[static_cast<std::uint8_t>(byte)] = 0;
  for (const auto byte : to) places[static_cast<std::uint8_t>(byte)] = 0;
  std::size_t length = 0;
  for (const auto byte : to)
    places[static_cast<std::uint8_t>(byte)] |= std::uint64_t{1} << length++;
  std::size_t distance = length;
  std::uint64_t rises = ~std::uint64_t{0};
  std::uint64_t falls = 0;
  for (const auto byte : from) {
    const std::uint64_t matches = places[static_cast<std::uint8_t>(byte)];
    const std::uint64_t level = (((matches & rises) + rises) ^ rises) | matches | falls;
    const std::uint64_t gains = falls | ~(level | rises);
    const std::uint64_t losses = rises & level;
    distance += (gains >> (length - 1) & 1U) - (losses >> (length - 1) & 1U);
    falls = (gains << 1U | 1U) & level;
    rises = losses << 1U | ~(gains << 1U | 1U | level);
  }
  return distance;
}

}  // namespace detail

/// The fewest insertions, deletions and substitutions that turn one sequence into the other. For
/// bytes it takes linear time, and allocates nothing, if `to` has at most 64.
template <class Sequence>
requires requires(const Sequence& sequence) { std::size(sequence); }
std::size_t levenshtein(const Sequence& from, const Sequence& to) {
  using Item = std::remove_cvref_t<decltype(*std::begin(to))>;
  const auto length = static_cast<std::size_t>(std::size(to));
  if (length == 0) return static_cast<std::size_t>(std::size(from));
  if constexpr (std::is_integral_v<Item> && sizeof(Item) == 1) {
    if (length <= 64) return detail::levenshtein_in_a_word(from, to);
  }
  std::vector<std::size_t> row(length + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const auto& source : from) {
    std::size_t diagonal = row[0]++;
    std::size_t at = 1;
    for (const auto& target : to) {
      const std::size_t substituted = diagonal + (source == target ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({substituted, row[at] + 1, row[at - 1] + 1}));
      ++at;
    }
  }
  return row.back();
}

}  // namespace mentalese
