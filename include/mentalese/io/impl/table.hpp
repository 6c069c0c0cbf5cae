#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/io/impl/records.hpp>
#include <mentalese/io/row.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/support/levenshtein.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/text.hpp>

// Headings that were probably meant for a column that a file does not seem to have.

namespace mentalese::io {
namespace detail {

/// Whether `typed` is `name` but for case, punctuation and a slip: two, in a long name.
inline bool misspells(std::string_view typed, std::string_view name) {
  const auto keep = [](std::string_view text, char low, char high) {
    std::string kept = lower_case(text);
    std::erase_if(kept, [&](char c) { return c < low || c > high; });
    return kept;
  };
  const std::string a = keep(typed, 'a', 'z');
  const std::string b = keep(name, 'a', 'z');
  // Another number, or another first letter of a short word, is meant: x2 for x1, date for rate.
  if (a.empty() || b.empty() || keep(typed, '0', '9') != keep(name, '0', '9')) return false;
  const bool is_long = b.size() >= 8;
  if (!is_long && a[0] != b[0] && a.size() >= b.size()) return false;
  return levenshtein(a, b) <= (is_long || std::ranges::is_permutation(a, b) ? 2U : 1U);
}

/// Whether `heading` misspells a name of `column`, or has a word that is one of its keywords.
inline bool nearly_names(std::string_view heading, const Column& column) {
  const auto near = [](std::string_view text, const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](auto& name) { return misspells(text, name); });
  };
  if (misspells(heading, column.name) || near(heading, column.aliases)) return true;
  // A word is a run of small letters with the capital before it, or a run of capitals.
  for (const std::string& text : {std::string(heading), lower_case(heading)}) {
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
      end = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1), text.size());
      if (near(text.substr(at, end - at), column.keywords)) return true;
    }
  }
  return false;
}

/// Turns lines into rows, under the latest `header`.
struct TableReader {
  Lines lines;
  const Layout& layout;
  Record header{};
  std::shared_ptr<Header> placed{};
  std::shared_ptr<Block> block{};
  std::size_t noted_until = 0;  // the first line whose decimal marks are not yet known

  void read(const RowVisitor& visit) {
    if (layout.required.empty()) throw Error("a table's layout needs at least one required column");
    const Record start = find_start(lines, layout);
    is_header(start, layout) ? check_titles(start) : assume_header();
    bool has_rows = false;
    for (std::size_t line = start.line; lines.forget_before(line), lines.at(line) != nullptr;) {
      const Record row = read_record(lines, line, start.separator);
      line = row.next_line;
      if (row.blank()) continue;
      check_complete(row, lines.source);
      if (starts_file(row)) {
        place(row, has_row_names(row));
        check_near_misses();
      } else {
        note_marks(row);
        visit(pack(row));
        has_rows = true;
      }
    }
    if (!has_rows) throw Error(lines.source, ", line ", start.line, ": no rows follow the header");
  }

  // Concatenated files have several headers, each with its own order. A row of data may spell the
  // headings too, as labels A and B beside features a and b do, but it has a number as well, or
  // spells at most half of them.
  [[nodiscard]] bool starts_file(const Record& row) const {
    const auto holds_number = [&](const auto& known) {
      const std::size_t at = known.second.value_or(row.width);
      return at < row.width && row.cells[at] != header.cells[at] && to_number(row.cells[at]);
    };
    if (!is_header(row, layout)) return false;
    if (!placed) return true;
    const auto is_here = [&](const Column& column) { return names(row, column); };
    const auto named =
        std::ssize(layout.required) + std::ranges::count_if(layout.optional, is_here);
    const auto before =
        std::ranges::count_if(placed->positions, [](auto& p) { return p.second.has_value(); });
    return 2 * named > before && std::ranges::none_of(placed->positions, holds_number);
  }

  [[noreturn]] void refuse(const Record& row, std::size_t at, const auto&... cause) const {
    throw Error(lines.source, ", line ", row.line, ", column ", at + 1, cause...);
  }

  // Lines above the header are skipped as titles, so none may be data, as after sorting a file.
  void check_titles(const Record& below) {
    for (std::size_t line = 1; line < below.line; ++line) {
      std::vector<std::string> cells = read_record(lines, line, below.separator).cells;
      std::erase(cells, "");
      if (cells.size() < std::max<std::size_t>(2, layout.required.size()) ||
          cells.size() > below.width + 1 ||
          std::ranges::none_of(cells, [](auto& cell) { return to_number(cell).has_value(); }))
        continue;
      throw Error(lines.source, ", line ", line,
                  ": this looks like data, but the header is on line ", below.line,
                  "; move the header up, or delete this line");
    }
  }

  void assume_header() {
    place({.cells = layout.headerless, .width = layout.headerless.size()}, false);
    if (is_header(header, layout)) return;
    throw Error(lines.source, ": a file without a header has only the columns ",
                listed(header.cells), "; add a header that names ",
                listed(absent_columns(header, layout)));
  }

  // R's write.table puts row names first, and gives them no heading. Any other extra cell must stay
  // an error, so each row in the window has to start with a number of its own.
  bool has_row_names(Record row) {
    const Record above = row;
    std::set<std::string> seen;
    bool overflows = false;
    while ((row = read_record(lines, row.next_line, row.separator)).complete &&
           !is_header(row, layout)) {
      if (row.blank()) continue;
      if (row.cells.size() != above.cells.size() + 1 || !to_number(row.cells[0]) ||
          !seen.insert(row.cells[0]).second)
        return false;
      overflows = overflows || row.width > above.width;
    }
    return overflows;
  }

  // Finds the layout's columns in a header, and starts a block of the rows under it.
  void place(Record row, bool after_row_names) {
    if (after_row_names) row.cells.emplace(row.cells.begin());
    if (after_row_names) ++row.width;
    if (std::exchange(header, row).cells == row.cells) return;
    row.cells.resize(row.width);
    placed = std::make_shared<Header>(Header{lines.source, row.cells});
    block = std::make_shared<Block>(Block{placed});
    for (const auto* columns : {&layout.required, &layout.optional}) {
      for (const Column& column : *columns) placed->positions[column.name] = find(column);
    }
  }

  // Of the cells that spell one name, the closest is meant, as T is beside t.
  [[nodiscard]] std::optional<std::size_t> find(const Column& column) const {
    std::optional<std::size_t> found;
    std::vector<std::string> spellings = column.aliases;
    spellings.push_back(column.name);
    for (const std::string& name : spellings) {
      const auto closeness = [&](const auto& cell) { return likeness(cell, name, column); };
      const int best = closeness(*std::ranges::max_element(header.cells, {}, closeness));
      for (std::size_t at = 0; best > 0 && at < header.width; ++at) {
        if (closeness(header.cells[at]) < best || found == at) continue;
        if (found) {
          const auto [first, second] = std::minmax(*found, at);
          refuse(header, second, ": ", shown(header.cells[second]), " repeats column ", first + 1,
                 " (", column.name, "); rename or delete one of them");
        }
        found = at;
      }
    }
    return found;
  }

  // A row may be asked for 1.234 before a later one shows what that means, so this looks ahead.
  void note_marks(const Record& row) {
    if (row.line < noted_until) return;
    note_own_marks(row);
    const auto in_doubt = [&](const auto& known) {
      const std::size_t at = known.second.value_or(row.width);
      return at < row.width &&
             (may_group_thousands(row.cells[at], '.') || may_group_thousands(row.cells[at], ','));
    };
    if (std::ranges::none_of(placed->positions, in_doubt)) return;
    for (Record next = read_record(lines, row.next_line, row.separator);
         next.complete && !starts_file(next);
         next = read_record(lines, noted_until, row.separator)) {
      note_own_marks(next);
      noted_until = next.next_line;
    }
  }

  void note_own_marks(const Record& row) {
    // Commas between cells go with decimal points, whatever a list such as "1,2" suggests.
    if (row.separator == ',') placed->marks.point = row.line;
    for (std::size_t at = 0; at < std::min(row.width, header.width); ++at) {
      const std::string& cell = row.cells[at];
      const auto mark = std::ranges::find_if(cell, [](char c) { return c == ',' || c == '.'; });
      if (mark == cell.end()) continue;
      const auto kind = *mark == ',' ? &DecimalMarks::comma : &DecimalMarks::point;
      std::size_t& line = placed->column_marks[at].*kind;
      if (line > 0 || may_group_thousands(cell, *mark) || !to_number(cell)) continue;
      line = row.line;
      if (placed->marks.*kind == 0) placed->marks.*kind = line;
    }
  }

  void check_near_misses() const {
    for (const Column& column : layout.optional) {
      if (column.exact) continue;
      for (std::size_t at = 0; at < header.width && !placed->positions.at(column.name); ++at) {
        const auto is_here = [&](auto& known) { return known.second == at; };
        if (std::ranges::any_of(placed->positions, is_here) ||
            !nearly_names(header.cells[at], column))
          continue;
        refuse(header, at, ": ", shown(header.cells[at]), " looks like the column '", column.name,
               "'; head it so, or give it a clearly different name to have it ignored");
      }
    }
  }

  Row pack(const Record& record) {
    const std::size_t size = record.cells.size();
    if (size < header.width) {
      refuse(record, size, " (", valid_utf8(header.cells[size]), "): the row is short: it has ",
             size, " of ", header.width, " cells");
    }
    // A note under an empty heading is harmless. In a longer row, cells have shifted.
    if (size > header.cells.size() && record.width > header.width) {
      refuse(record, record.width - 1, ": ", shown(record.cells[record.width - 1]),
             " is past the last of the ", header.width,
             " columns; put quotes around a cell that contains the separator");
    }
    Row row(block, std::span(record.cells).first(header.width), record.line, record.next_line - 1);
    for (const auto& [name, at] : placed->positions) {
      const auto is_ascii = [](unsigned char c) { return c < 128; };
      if (!at || std::ranges::all_of(record.cells[*at], is_ascii) ||
          valid_utf8(record.cells[*at]) == record.cells[*at])
        continue;
      row.fail(name, "has bytes that are not UTF-8, as Latin-1 text does; save the file as UTF-8");
    }
    return row;
  }
};

}  // namespace detail

MENTALESE_INLINE void for_each_row(const std::filesystem::path& path, const Layout& layout,
                                   const RowVisitor& visit) {
  std::ifstream file = detail::open_text(path, max_table_bytes);
  detail::TableReader{{*file.rdbuf(), path.string(), max_table_bytes}, layout}.read(visit);
}

MENTALESE_INLINE std::vector<Row> read_table(const std::filesystem::path& path,
                                             const Layout& layout) {
  std::vector<Row> rows;
  for_each_row(path, layout, [&](const Row& row) { rows.push_back(row); });
  return rows;
}

MENTALESE_INLINE std::vector<Row> parse_table(std::string_view text, const Layout& layout,
                                              std::string_view source) {
  detail::check_size(text.size(), max_table_bytes, source);
  std::stringbuf in{std::string(text)};
  std::vector<Row> rows;
  detail::TableReader{{in, std::string(source), max_table_bytes}, layout}.read(
      [&](const Row& row) { rows.push_back(row); });
  return rows;
}

}  // namespace mentalese::io
