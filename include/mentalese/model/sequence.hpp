#pragma once

#include <concepts>
#include <iterator>
#include <type_traits>

namespace mentalese {

/// A container of symbols that `==` compares, such as a string, or a vector of numbers or words.
/// An array is not one, since a string literal would bring its terminator.
template <class S>
concept SymbolSequence = !std::is_array_v<S> && requires(const S& sequence) {
  std::size(sequence);
  { *std::begin(sequence) } -> std::equality_comparable;
};

}  // namespace mentalese
