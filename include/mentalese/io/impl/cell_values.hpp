#pragma once

// When two cells of an experiment hold the same value, and in what order values go.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include <mentalese/io/lines.hpp>
#include <mentalese/io/row.hpp>

namespace mentalese::io::detail {

inline constexpr std::string_view digits = "0123456789";

inline bool is_whole(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of(digits) == std::string_view::npos;
}

// The number that a cell spells, unless it is more likely a code: programs sign their exponents.
inline std::optional<double> plain_number(std::string_view cell) {
  const std::size_t exponent = cell.find_first_of("eE");
  if (exponent != std::string_view::npos && cell.find_first_of("+-", exponent) != exponent + 1)
    return std::nullopt;
  return to_number(cell);
}

// 1 for 1.0, which pandas writes beside a missing value, and 100000 for R's 1e+05. Nothing else
// goes through a number, which would merge 01 with 001, 1.1 with 1.10, and long codes. Three zeros
// may be thousands.
inline std::string without_padding(std::string_view cell) {
  const std::size_t mark = cell.find_first_of(".,");
  if (mark != std::string_view::npos && is_whole(cell.substr(0, mark)) &&
      cell.find_first_not_of('0', mark + 1) == std::string_view::npos &&
      !may_group_thousands(cell, cell[mark]))
    return std::string(cell.substr(0, mark));
  const auto number = cell.find("e+") < cell.size() ? plain_number(cell) : std::nullopt;
  if (number && std::abs(*number) < 1e15 && *number == std::trunc(*number))
    return to_text(static_cast<long long>(*number));
  return std::string(cell);
}

// One spelling for all the ways to write a value.
inline std::string plain_value(std::string_view cell) { return lower_case(without_padding(cell)); }

// The same, with one decimal mark.
inline std::string comparable(std::string_view cell) {
  std::string value = plain_value(cell);
  if (plain_number(value)) std::ranges::replace(value, ',', '.');
  return value;
}

// With ASCII for the full-width forms, U+FF01 to U+FF5E, which East Asian keyboards can type.
inline std::string narrowed(std::string text) {
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    if (text[at] != '\xEF') continue;
    const int offset = (text[at + 1] & 0x3F) * 64 + (text[at + 2] & 0x3F) - 0xF00;
    if (offset >= 1 && offset <= 0x5E) text.replace(at, 3, 1, static_cast<char>(' ' + offset));
  }
  return text;
}

// PsychoPy writes the keys that were pressed as a list: ['a'], or [] for none.
inline std::string_view without_brackets(std::string_view cell) {
  if (cell == "[]") return "";
  const bool is_one = cell.size() > 4 && cell.starts_with("['") && cell.ends_with("']") &&
                      cell.find('\'', 2) == cell.size() - 2;
  return is_one ? cell.substr(2, cell.size() - 4) : cell;
}

// A key that sorts hg2 before hg10.
inline std::string natural_key(const std::string& word) {
  std::string key;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t end = std::min(word.find_first_not_of(digits, at), word.size());
    if (end == at) {
      key += word[at++];
      continue;
    }
    at = std::min(word.find_first_not_of('0', at), end);
    // More digits make a larger number, so the count of digits goes first.
    key += join_text(std::string(end - at + 1, '9'), '0', word.substr(at, end - at));
    at = end;
  }
  return join_text(key, '\0', word);  // The word itself keeps hg2 apart from hg02.
}

// One condition of `TrialOptions::where`.

struct RowFilter {
  std::string text;
  std::string name{};
  std::string relation{};
  // Plain ones, with "" for missing.
  std::set<std::string> values{};
  double bound = 0;

  explicit RowFilter(std::string condition) : text(std::move(condition)) {
    const std::size_t at = std::min(text.find_first_of("=!<>"), text.size());
    const std::size_t end = std::min(text.find_first_not_of("=!<>", at), text.size());
    name = trimmed(std::string_view(text).substr(0, at));
    relation = text.substr(at, end - at);
    std::istringstream parts(text.substr(end) + ',');
    for (std::string part; std::getline(parts, part, ',');)
      values.insert(plain_value(trimmed(part)));
    const auto number = values.size() == 1 ? to_number(*values.begin()) : std::nullopt;
    const bool orders = relation == "<" || relation == "<=" || relation == ">" || relation == ">=";
    if (name.empty() || (orders ? !number : relation != "=" && relation != "!=")) {
      throw Error(
          "`where` needs COLUMN=VALUES, COLUMN!=VALUES, or a comparison with a number "
          "such as trial<=100, not '",
          text, "'");
    }
    if (orders) values.clear();
    bound = number.value_or(0);
  }

  // Adds to `seen` the one of its values that the row has, if any.
  bool keeps(const Row& row, std::string_view column, std::set<std::string>& seen) const {
    if (relation[0] == '<' || relation[0] == '>') {
      if (row.missing(column)) return false;
      const double number = row.real(column);
      return number == bound ? relation.size() == 2 : (number < bound) == (relation[0] == '<');
    }
    const std::string value = plain_value(row.text(column));
    if (values.contains(value)) seen.insert(value);
    return (values.contains(value) || (row.missing(column) && values.contains(""))) ==
           (relation == "=");
  }
};

}  // namespace mentalese::io::detail
