#pragma once

#include <cstddef>
#include <optional>

#include <mentalese/hlot/outputs.hpp>
#include <mentalese/inference/row_equivalence.hpp>

namespace mentalese::hlot {

/// The most kinds of object, up to renaming parts, that are examined for one answer.
inline constexpr std::size_t max_kinds = max_row_kinds;

/// The number of objects of positive probability, or nothing if that takes over `max_kinds`.
inline std::optional<double> extension_size(const Outputs& outputs) {
  return mentalese::extension_size(outputs);
}

/// Whether every object has the same probability under both, or nothing if telling takes over
/// `max_kinds`.
inline std::optional<bool> same_distribution(const Outputs& a, const Outputs& b) {
  return mentalese::same_distribution(a, b);
}

}  // namespace mentalese::hlot
