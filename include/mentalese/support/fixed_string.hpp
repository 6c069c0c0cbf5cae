#pragma once

#include <cstddef>
#include <string_view>

namespace mentalese {

/// A string literal that can be a template argument, as in `rule<"and", ...>`.
template <std::size_t Size>
struct FixedString {
  // A plain array, because compilers print it as text in their messages.
  char text[Size]{};  // NOLINT(modernize-avoid-c-arrays)

  /// Copies a literal.
  constexpr FixedString(const char (&literal)[Size]) {  // NOLINT(modernize-avoid-c-arrays)
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }

  /// The text, without its terminator.
  [[nodiscard]] constexpr std::string_view view() const { return {text, Size - 1}; }
};

}  // namespace mentalese
