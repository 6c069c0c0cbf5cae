#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <boost/locale/encoding_utf.hpp>

#include <mentalese/support/check.hpp>
#include <mentalese/support/text.hpp>

/// Reading and writing tables. Link with `mentalese::io`.
namespace mentalese::io {

/// A column to look for. Letter case is ignored, and ' ', '.', '-' and '_' all match each other.
/// If several headings match a name, the one that is the same letter for letter is taken.
struct Column {
  /// Its heading, and the name by which a `Row` is asked for it.
  std::string name;
  /// Other headings that mean this column.
  std::vector<std::string> aliases{};
  /// For an optional column: words that make a longer heading a near miss of it, as `yes` does for
  /// `yes_count`.
  std::vector<std::string> keywords{};
  /// For an optional column: whether no heading counts as a near miss of it.
  bool exact = false;
  /// Whether its heading may end with a unit in brackets, as `Mass (kg)` or `mass [kg]` does.
  bool may_have_unit = false;
};

/// The columns that a reader wants from a table. Any others in the file are ignored.
struct Layout {
  /// Columns that the file must have: at least one.
  std::vector<Column> required;
  /// Columns that the file may have. If one is absent, a heading that nearly names it is an error,
  /// unless that heading is another column of the layout.
  std::vector<Column> optional{};
  /// If not empty, a file without a header is taken to have exactly these columns, in this order.
  std::vector<std::string> headerless{};
};

/// How many lines at the top of a file are searched for the header.
inline constexpr std::size_t max_header_line = 100;

/// The largest table that is read, in bytes: 1 GiB.
inline constexpr std::size_t max_table_bytes = std::size_t{1} << 30U;

/// A row has fewer cells than this.
inline constexpr std::size_t max_table_columns = 100'000;

/// The largest magnitude of a whole number in a table. The sum of two still fits an `int`.
inline constexpr int max_table_integer = 1'000'000'000;

namespace detail {

/// The first lines that have a number in which a comma, or a point, must mark decimals; or 0.
struct DecimalMarks {
  std::size_t comma = 0;
  std::size_t point = 0;
};

/// What the rows under one header share.
struct Header {
  std::string source;
  std::vector<std::string> cells;
  /// Where each column of the layout is in these rows.
  std::map<std::string, std::optional<std::size_t>, std::less<>> positions{};
  std::vector<DecimalMarks> column_marks = std::vector<DecimalMarks>(cells.size());
  DecimalMarks marks{};  // of all the columns
};

/// The cells of some rows, end to end: a string for each would take ten times the file's size.
struct Block {
  std::shared_ptr<const Header> header;
  std::string text{};
  /// Cell `i` runs from `bounds[i]` to `bounds[i + 1]`.
  std::vector<std::uint32_t> bounds{0};
};

/// `text` without any bytes that are not UTF-8.
inline std::string valid_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

/// A cell as a message shows it: quoted, on one line, and short.
inline std::string shown(std::string_view cell) {
  std::string text = valid_utf8(cell.substr(0, 60));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return join_text('\'', text, cell.size() > 60 ? "...'" : "'");
}

/// The finite number that `cell` spells, with a decimal point or a decimal comma.
inline std::optional<double> to_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string text(cell);
  std::replace(text.begin(), text.end(), ',', '.');
  const std::optional<double> number = read_real(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// What a cell in lower case says, if it is a usual spelling of true or false.
inline std::optional<bool> truth_of(std::string_view said) {
  if (said == "true" || said == "t" || said == "yes" || said == "y" || said == "1") return true;
  if (said == "false" || said == "f" || said == "no" || said == "n" || said == "0") return false;
  return std::nullopt;
}

/// The same, with any other way to write the numbers 0 and 1.
inline std::optional<bool> to_truth(std::string_view said) {
  if (const auto truth = truth_of(said)) return truth;
  const auto value = to_number(said);
  return value == 0.0 || value == 1.0 ? std::optional(value == 1.0) : std::nullopt;
}

/// Whether `mark` could be grouping thousands in `cell`, as the comma could in 1,234.
inline bool may_group_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('+') || cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t at = cell.find_first_not_of("0123456789");
  return at >= 1 && at <= 3 && cell[0] != '0' && cell[at] == mark && cell.size() == at + 4 &&
         cell.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
}

}  // namespace detail

/// One row of a table. Each `column` argument is the `name` of a column of the layout; any other is
/// an `Error`. So is a cell that cannot be read as asked, and the message then names the file,
/// line, column, value and cause.
class Row {
 public:
  /// Rows are made by the readers in io/table.hpp. This puts `cells` in `block`, or in a new one.
  Row(std::shared_ptr<detail::Block>& block, std::span<const std::string> cells, std::size_t line,
      std::size_t last_line)
      : line_(static_cast<std::uint32_t>(line)), last_line_(static_cast<std::uint32_t>(last_line)) {
    std::size_t bytes = 0;
    for (const std::string& cell : cells) bytes += cell.size();
    // A block's text never moves, since earlier rows may have given out views of it.
    if (block->text.size() + bytes > block->text.capacity()) {
      block->bounds.shrink_to_fit();
      block = std::make_shared<detail::Block>(detail::Block{block->header});
      block->text.reserve(std::max<std::size_t>(bytes, 16384));
    }
    block_ = block;
    first_cell_ = static_cast<std::uint32_t>(block->bounds.size() - 1);
    for (const std::string& cell : cells) {
      block->bounds.push_back(static_cast<std::uint32_t>(block->text.append(cell).size()));
    }
  }

  /// The line of the file on which the row starts, from 1.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// The line on which it ends, which is later if a quoted cell holds line breaks.
  [[nodiscard]] std::size_t last_line() const { return last_line_; }

  /// What messages call the file.
  [[nodiscard]] const std::string& source() const { return block_->header->source; }

  /// The cells of the header above this row, as typed, at the places that `position` gives. A
  /// column of R's row names has an empty one. Valid while the row is.
  [[nodiscard]] std::span<const std::string> headings() const { return block_->header->cells; }

  /// Where the column is in the file, from 0, if the file has it.
  [[nodiscard]] std::optional<std::size_t> position(std::string_view column) const {
    const auto found = block_->header->positions.find(column);
    if (found == block_->header->positions.end()) {
      throw Error("the table's layout declares no column '", column, "'");
    }
    return found->second;
  }

  /// Whether the file has this column.
  [[nodiscard]] bool has(std::string_view column) const { return position(column).has_value(); }

  /// Whether the column is absent, or the cell is blank or says `NA`, `N/A`, `#N/A`, `NaN` or
  /// `NULL`.
  [[nodiscard]] bool missing(std::string_view column) const {
    constexpr std::array<std::string_view, 6> marks{"", "na", "n/a", "#n/a", "nan", "null"};
    return std::find(marks.begin(), marks.end(), lower_case(text(column))) != marks.end();
  }

  /// The cell without quotes or padding. Empty if the column is absent. Valid while the row is.
  [[nodiscard]] std::string_view text(std::string_view column) const {
    const auto at = position(column);
    return at ? cell(*at) : std::string_view();
  }

  /// The same for the cell under `headings()[at]`, which need not be of the layout, or UTF-8.
  [[nodiscard]] std::string_view cell(std::size_t at) const {
    if (at >= headings().size()) throw Error(source(), ": there is no column ", at + 1);
    const std::uint32_t* bounds = &block_->bounds[first_cell_ + at];
    return {block_->text.data() + bounds[0], bounds[1] - bounds[0]};
  }

  /// The cell in lower case. It must not be blank.
  [[nodiscard]] std::string word(std::string_view column) const {
    if (text(column).empty()) fail(column, "is not allowed here; fill it in");
    return lower_case(text(column));
  }

  /// A finite number, with a decimal point or comma. Either could mark thousands in `1,234` and
  /// `1.234`, so the other numbers of the column decide, or else those of the table: the first is
  /// refused unless they have decimal commas alone, and the second if they have any.
  /// `for_each_row` knows the numbers up to 10,000 lines ahead.
  [[nodiscard]] double real(std::string_view column) const {
    const double value = number(column, "a number");
    const auto own = block_->header->column_marks[position(column).value_or(0)];
    const auto [comma, point] = own.comma + own.point > 0 ? own : block_->header->marks;
    if (comma == 0 || point > 0) refuse_grouping(column, ',');
    if (comma > 0 && detail::may_group_thousands(text(column), '.')) {
      fail(column, "is ambiguous: line ", comma, " has a decimal comma, so the '.' could mark ",
           "thousands; write numbers without such marks, and with one decimal mark throughout");
    }
    return value;
  }

  /// A whole number, also when written `3.0` or `1e+05`. `1.000` is refused as ambiguous.
  [[nodiscard]] int integer(std::string_view column) const {
    refuse_grouping(column, '.');
    refuse_grouping(column, ',');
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
    const auto truth = detail::to_truth(lower_case(text(column)));
    if (!truth) fail(column, "is not true or false (or T/F, yes/no, 1/0)");
    return *truth;
  }

  /// Throws an `Error` at a cell. The cause continues a sentence whose subject is the cell's value:
  /// `row.fail("size", "is too big")` says "a.csv, line 7, column 3 (size): '9' is too big".
  template <class... Parts>
  [[noreturn]] void fail(std::string_view column, const Parts&... cause) const {
    const auto at = position(column);
    if (!at) throw Error(source(), ", line ", line_, ": no column '", column, "'");
    const std::string_view typed = text(column);
    throw Error(source(), ", line ", line_, ", column ", *at + 1, " (", column,
                "): ", typed.empty() ? "an empty cell" : detail::shown(typed), ' ', cause...);
  }

 private:
  void refuse_grouping(std::string_view column, char mark) const {
    if (detail::may_group_thousands(text(column), mark)) {
      fail(column, "is ambiguous: the '", mark,
           "' could mark thousands or decimals; write whole numbers as plain digits, and "
           "fractions with a point");
    }
  }

  [[nodiscard]] double number(std::string_view column, std::string_view expected) const {
    const auto value = detail::to_number(text(column));
    if (!value) fail(column, "is not ", expected);
    return *value;
  }

  std::shared_ptr<const detail::Block> block_;
  // Enough for `max_table_bytes`, and a table has many rows.
  std::uint32_t first_cell_ = 0;
  std::uint32_t line_;
  std::uint32_t last_line_;
};

}  // namespace mentalese::io
