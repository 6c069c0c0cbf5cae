#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

namespace mentalese {

/// The fewest insertions, deletions and substitutions that turn one sequence into the other.
template <class Sequence>
requires requires(const Sequence& sequence) { std::size(sequence); }
std::size_t levenshtein(const Sequence& from, const Sequence& to) {
  std::vector<std::size_t> row(std::size(to) + 1);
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
