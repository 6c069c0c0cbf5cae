#pragma once

// A step of the search takes time in proportion to the rows, and a few hundred rows show most laws.
// So a long table is searched on a sample, and what is found is carried to ever larger ones.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <mentalese/support/random.hpp>

#include "table.hpp"

namespace regression {

/// The sizes of the samples, smallest first. The last is the whole table.
inline std::vector<std::size_t> sample_sizes(std::size_t rows) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = 250; 2 * size < rows; size *= 8) sizes.push_back(size);
  sizes.push_back(rows);
  return sizes;
}

/// The same rows, in an order whose every beginning is a sample. Each column's least and greatest
/// come first, since a formula that has not met them may have no value there.
inline Table in_sampling_order(Table table, Random random) {
  const std::size_t rows = table.output.size();
  if (sample_sizes(rows).size() == 1) return table;
  std::size_t placed = 0;
  const auto place = [&](std::size_t row) {
    if (row < placed) return;
    for (auto& column : table.inputs) std::swap(column[placed], column[row]);
    std::swap(table.output[placed++], table.output[row]);
  };
  const auto place_extremes = [&](const std::vector<double>& column) {
    place(static_cast<std::size_t>(std::ranges::min_element(column) - column.begin()));
    place(static_cast<std::size_t>(std::ranges::max_element(column) - column.begin()));
  };
  std::ranges::for_each(table.inputs, place_extremes);
  place_extremes(table.output);
  while (placed < rows) place(placed + random.below(rows - placed));
  return table;
}

}  // namespace regression
