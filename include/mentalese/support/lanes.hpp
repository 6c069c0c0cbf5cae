#pragma once

#include <array>
#include <cstddef>

namespace mentalese::detail {

// The sum of `term(i)` below `count`, in an order that vectorises and is the same in every build.
template <class Term>
double sum_in_lanes(std::size_t count, const Term& term) {
  std::array<double, 4> sums{};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    sums = {sums[0] + term(i), sums[1] + term(i + 1), sums[2] + term(i + 2), sums[3] + term(i + 3)};
  }
  double rest = 0;
  for (; i < count; ++i) rest += term(i);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest;
}

}  // namespace mentalese::detail
