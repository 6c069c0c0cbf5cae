#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <mentalese/support/error.hpp>

namespace mentalese::io {

/// The largest magnitude of a whole number in a table. The sum of two still fits an `int`.
inline constexpr int max_table_integer = 1'000'000'000;

namespace detail {

/// Where the rows under one header come from, and where each column of the layout is in them.
struct Placement {
  std::string source;
  std::map<std::string, std::optional<std::size_t>, std::less<>> positions;
};

/// A cell as a message shows it: quoted, on one line, and short.
inline std::string shown(std::string_view cell) {
  std::size_t length = std::min<std::size_t>(cell.size(), 60);
  const auto continues_character = [](unsigned char c) { return (c & 0xC0U) == 0x80U; };
  while (length > 0 && length < cell.size() &&
         continues_character(static_cast<unsigned char>(cell[length]))) {
    --length;
  }
  std::string text(cell.substr(0, length));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return join_text('\'', text, length < cell.size() ? "...'" : "'");
}

/// The finite number that `cell` spells, with a decimal point or a decimal comma.
inline std::optional<double> to_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, number);
  if (failure != std::errc{} || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// Whether `mark` could be grouping thousands in `cell`, as the comma could in 1,234.
inline bool may_group_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('+') || cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t at = cell.find_first_not_of("0123456789");
  return at >= 1 && at <= 3 && cell[0] != '0' && cell[at] == mark && cell.size() == at + 4 &&
         cell.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
}

}  // namespace detail

/// One row of a table. Cells are found by the name that the layout gives their column. A cell that
/// cannot be read as asked is an `Error` that names the file, line, column, value and cause.
class Row {
 public:
  /// Rows are made by `read_table` and `parse_table`.
  Row(std::shared_ptr<const detail::Placement> placement, std::size_t line,
      std::vector<std::string> cells)
      : placement_(std::move(placement)), line_(line), cells_(std::move(cells)) {}

  /// The line of the file on which the row starts, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// Whether the file has this column.
  [[nodiscard]] bool has(std::string_view column) const { return position(column).has_value(); }

  /// Whether the column is absent, or the cell is blank or says NA, N/A, #N/A, NaN or NULL.
  [[nodiscard]] bool missing(std::string_view column) const {
    constexpr std::array<std::string_view, 6> marks{"", "na", "n/a", "#n/a", "nan", "null"};
    return std::find(marks.begin(), marks.end(), lower_case(text(column))) != marks.end();
  }

  /// The cell without quotes or padding. Empty if the column is absent.
  [[nodiscard]] std::string_view text(std::string_view column) const {
    const auto at = position(column);
    return at ? std::string_view(cells_[*at]) : std::string_view();
  }

  /// The cell in lower case. It must not be blank.
  [[nodiscard]] std::string word(std::string_view column) const {
    if (text(column).empty()) fail(column, "is not allowed here; fill it in");
    return lower_case(text(column));
  }

  /// A finite number. `0,75` is read as 0.75, but `1,234` is refused as ambiguous.
  [[nodiscard]] double real(std::string_view column) const { return number(column, "a number"); }

  /// A whole number, also when written `3.0` or `1e+05`. `1.000` is refused as ambiguous.
  [[nodiscard]] int integer(std::string_view column) const {
    refuse_grouping(column, '.');
    const double value = number(column, "a whole number");
    if (value != std::trunc(value)) fail(column, "is not a whole number");
    if (std::abs(value) > max_table_integer) {
      fail(column, "is beyond the limit of ", max_table_integer);
    }
    return static_cast<int>(value);
  }

  /// A whole number that is not negative.
  [[nodiscard]] int count(std::string_view column) const {
    const int value = integer(column);
    if (value < 0) fail(column, "is negative; expected 0 or more");
    return value;
  }

  /// true, t, yes, y or 1; or false, f, no, n or 0. In any letter case.
  [[nodiscard]] bool boolean(std::string_view column) const {
    const std::string cell = lower_case(text(column));
    if (cell == "true" || cell == "t" || cell == "yes" || cell == "y") return true;
    if (cell == "false" || cell == "f" || cell == "no" || cell == "n") return false;
    const auto value = detail::to_number(cell);
    if (value != 0.0 && value != 1.0) fail(column, "is not true or false (or T/F, yes/no, 1/0)");
    return value == 1.0;
  }

  /// Throws an `Error` at a cell. The cause continues a sentence whose subject is the cell's value:
  /// `row.fail("size", "is too big")` says "a.csv, line 7, column 3 (size): '9' is too big".
  template <class... Parts>
  [[noreturn]] void fail(std::string_view column, const Parts&... cause) const {
    const auto at = position(column);
    if (!at) throw Error(placement_->source, ", line ", line_, ": no column '", column, "'");
    const std::string& cell = cells_[*at];
    throw Error(placement_->source, ", line ", line_, ", column ", *at + 1, " (", column,
                "): ", cell.empty() ? "an empty cell" : detail::shown(cell), ' ', cause...);
  }

 private:
  [[nodiscard]] std::optional<std::size_t> position(std::string_view column) const {
    const auto found = placement_->positions.find(column);
    if (found == placement_->positions.end()) {
      throw Error("the table's layout declares no column '", column, "'");
    }
    return found->second;
  }

  void refuse_grouping(std::string_view column, char mark) const {
    if (detail::may_group_thousands(text(column), mark)) {
      fail(column, "is ambiguous: the '", mark,
           "' could mark thousands or decimals; write whole numbers as plain digits, and "
           "fractions with a point");
    }
  }

  [[nodiscard]] double number(std::string_view column, std::string_view expected) const {
    refuse_grouping(column, ',');
    const auto value = detail::to_number(text(column));
    if (!value) fail(column, "is not ", expected);
    return *value;
  }

  std::shared_ptr<const detail::Placement> placement_;
  std::size_t line_;
  std::vector<std::string> cells_;
};

}  // namespace mentalese::io
