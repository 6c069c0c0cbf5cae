#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

namespace mentalese {

namespace detail {

template <class T>
concept BuiltInNumber = std::is_arithmetic_v<T>;

}  // namespace detail

/// The shortest text that reads back as exactly `number`, whatever the locale.
template <detail::BuiltInNumber Number>
std::string to_text(Number number) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

namespace detail {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, char part) { text += part; }
template <detail::BuiltInNumber Number>
void append(std::string& text, Number part) {
  text += to_text(part);
}

}  // namespace detail

/// Joins strings, characters and numbers into one string.
template <class... Parts>
[[gnu::noinline]] std::string join_text(const Parts&... parts) {
  std::string text;
  (detail::append(text, parts), ...);
  return text;
}

/// Strings or numbers, separated by commas.
template <class Values>
std::string listed(const Values& values) {
  std::string text;
  for (const auto& value : values) text += join_text(text.empty() ? "" : ", ", value);
  return text;
}

/// `text` with A to Z in lower case, whatever the locale.
inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

/// Whether two names differ in letter case at most.
inline bool same_name(std::string_view a, std::string_view b) {
  return lower_case(a) == lower_case(b);
}

}  // namespace mentalese
