#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace mentalese {

/// The column for each row of a square matrix, all different, whose costs have the least sum. It is
/// the Hungarian method, which takes cubic time.
inline std::vector<std::size_t> cheapest_assignment(const std::vector<std::vector<double>>& costs) {
  const std::size_t none = costs.size();  // also a spare column, where each new row starts
  std::vector<double> row_price(none);
  std::vector<double> column_price(none + 1);
  std::vector<std::size_t> owner(none + 1, none);
  for (std::size_t row = 0; row < none; ++row) {
    owner[none] = row;
    std::vector<double> slack(none + 1, std::numeric_limits<double>::infinity());
    std::vector<std::size_t> reached_from(none + 1, none);
    std::vector<bool> reached(none + 1);
    std::size_t column = none;
    while (owner[column] != none) {
      reached[column] = true;
      std::size_t nearest = none;
      for (std::size_t other = 0; other < none; ++other) {
        if (reached[other]) continue;
        const double cost =
            costs[owner[column]][other] - row_price[owner[column]] - column_price[other];
        if (cost < slack[other]) reached_from[other] = column;
        slack[other] = std::min(slack[other], cost);
        if (slack[other] < slack[nearest]) nearest = other;
      }
      const double step = slack[nearest];
      for (std::size_t other = 0; other <= none; ++other) {
        if (reached[other]) row_price[owner[other]] += step;
        (reached[other] ? column_price : slack)[other] -= step;
      }
      column = nearest;
    }
    for (; column != none; column = reached_from[column])
      owner[column] = owner[reached_from[column]];
  }
  std::vector<std::size_t> columns(none);
  for (std::size_t column = 0; column < none; ++column) columns[owner[column]] = column;
  return columns;
}

}  // namespace mentalese
