#pragma once

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace mentalese {

/// The shortest text that reads back as exactly `number`, whatever the locale.
template <class Number>
requires std::is_arithmetic_v<Number> std::string to_text(Number number) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

/// Joins strings, characters and numbers into one string.
template <class... Parts>
std::string join_text(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      text += to_text(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

/// What the library throws for bad input. The message names the cause, ready to show to a person.
class Error : public std::runtime_error {
 public:
  /// The message is the parts, joined as by `join_text`.
  template <class... Parts>
  explicit Error(std::string_view first, const Parts&... rest)
      : std::runtime_error(join_text(first, rest...)) {}
};

}  // namespace mentalese
