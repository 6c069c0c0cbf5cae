#pragma once

// A table's records, and where they begin.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <csv.h>

#include <mentalese/io/lines.hpp>
#include <mentalese/io/row.hpp>

// Splitting lines into cells, with libcsv.

namespace mentalese::io::detail {

/// The cells of one row, before they are given any meaning.
struct Record {
  char separator = ',';       // ' ' means any run of blanks
  std::size_t line = 0;       // where it starts
  std::size_t next_line = 0;  // where the next one does
  std::vector<std::string> cells{};
  std::size_t width = 0;  // not counting empty cells at the end
  bool complete = false;  // if not, the next cell has a bad quote, or is one too many

  /// Whether it is empty, or Excel's `sep=;` line: the columns reveal the separator anyway.
  [[nodiscard]] bool blank() const {
    return complete && (width == 0 || (width == 1 && cells[0].size() <= 5 &&
                                       lower_case(cells[0]).starts_with("sep=")));
  }
};

/// The record that starts at `line`. It is incomplete if there is no such line.
inline Record read_record(Lines& lines, std::size_t line, char separator) {
  const auto on_cell = [](void* cell, std::size_t size, void* data) {
    Record& row = *static_cast<Record*>(data);
    // Between two blanks, libcsv finds a null cell.
    if ((cell == nullptr && row.separator == ' ') || row.cells.size() == max_table_columns) return;
    row.cells.emplace_back(trimmed({static_cast<char*>(cell), size}));
    if (!row.cells.back().empty()) row.width = row.cells.size();
  };
  const auto on_row = [](int /*end*/, void* data) { static_cast<Record*>(data)->complete = true; };
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));

  Record record{separator, line, line};
  record.cells.reserve(16);
  std::string text;
  std::string_view rest;
  const auto parse = [&](std::size_t bytes, unsigned char strictness) {
    csv_set_opts(&parser, strictness | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    rest.remove_prefix(csv_parse(&parser, rest.data(), bytes, on_cell, on_row, &record));
  };
  // Any text that is left over follows a bad quote.
  while (rest.empty() && !record.complete && lines.at(record.next_line) != nullptr) {
    text = *lines.at(record.next_line++) + '\n';
    for (const std::string_view blank : {std::string_view("\t"), no_break_space}) {
      for (std::size_t at = 0; separator == ' ' && (at = text.find(blank, at)) < text.size();)
        text.replace(at, blank.size(), blank.size(), ' ');
    }
    // Strictly, or a lost quote would swallow the rows after it. But the quote in 5" wide is text.
    rest = text;
    for (parse(rest.size(), CSV_STRICT); rest.starts_with('"') && parser.quoted == 0;) {
      parse(1, 0);
      parse(rest.size(), CSV_STRICT);
    }
  }
  record.complete = record.complete && record.cells.size() < max_table_columns;
  return record;
}

inline void check_complete(const Record& row, std::string_view source) {
  if (row.complete) return;
  const bool too_wide = row.cells.size() == max_table_columns;
  throw Error(source, ", line ", row.line, ", column ", row.cells.size() + (too_wide ? 0 : 1),
              too_wide ? ": a row must have fewer cells than this"
                       : ": the quote that opens this cell is not closed at its end; write a quote "
                         "inside a quoted cell as \"\"");
}

// Finding a table's header and its separator.

/// 0 if `cell` does not spell `name`, which is one of `column`'s. Otherwise higher for having no
/// unit, and then for being the same letter for letter.
inline int likeness(std::string_view cell, std::string_view name, const Column& column) {
  const auto fold = [](char c) {
    return c == ' ' || c == '.' || c == '-' ? '_' : mentalese::detail::lower_letter(c);
  };
  if (std::ranges::equal(cell, name, {}, fold, fold)) return cell == name ? 4 : 3;
  if (!column.may_have_unit || !(cell.ends_with(')') || cell.ends_with(']'))) return 0;
  cell = trimmed(cell.substr(0, cell.find_first_of("([")));
  if (!std::ranges::equal(cell, name, {}, fold, fold)) return 0;
  return cell == name ? 2 : 1;
}

inline bool is_heading(std::string_view cell, const Column& column) {
  const auto spells = [&](auto& name) { return likeness(cell, name, column) > 0; };
  return spells(column.name) || std::ranges::any_of(column.aliases, spells);
}

inline bool names(const Record& row, const Column& column) {
  return std::ranges::any_of(row.cells, [&](auto& cell) { return is_heading(cell, column); });
}

inline bool is_header(const Record& row, const Layout& layout) {
  return std::ranges::all_of(layout.required, [&](auto& column) { return names(row, column); });
}

inline std::vector<std::string_view> absent_columns(const Record& row, const Layout& layout) {
  std::vector<std::string_view> absent;
  for (const Column& column : layout.required) {
    if (!names(row, column)) absent.emplace_back(column.name);
  }
  return absent;
}

inline std::string listed_cells(Record row) {
  row.cells.resize(std::min<std::size_t>(row.width, 60));
  std::ranges::transform(row.cells, row.cells.begin(), shown);
  return listed(row.cells);
}

[[noreturn]] inline void refuse_start(const Record& first, const Record& closest,
                                      const Layout& layout, std::string_view source) {
  const auto absent = absent_columns(closest, layout);
  if (absent.size() < layout.required.size()) {
    check_complete(closest, source);
    throw Error(source, ", line ", closest.line, ": the header lacks the column",
                absent.size() > 1 ? "s " : " ", listed(absent), "; it has ", listed_cells(closest));
  }
  const std::string cause = join_text("none of the first ", max_header_line,
                                      " lines is a header with the columns ", listed(absent));
  if (first.line == 0) throw Error(source, ": ", cause);
  if (layout.headerless.empty())
    throw Error(source, ": ", cause, "; line ", first.line, " has ", listed_cells(first));
  throw Error(source, ", line ", first.line, ": a row needs ", layout.headerless.size(),
              " cells in a file without a header, but this has ", first.width, "; and ", cause);
}

/// The header is the first line that names every required column, under the first separator for
/// which one does. Failing that, this gives the first row of a file that needs no header.
inline Record find_start(Lines& lines, const Layout& layout) {
  const std::size_t wanted = layout.headerless.size();
  const auto fit = [&](const Record& row) {
    return std::pair(wanted > 0 && row.width <= wanted && wanted <= row.cells.size(), row.width);
  };
  const auto named = [&](const Record& row) {
    return layout.required.size() - absent_columns(row, layout).size();
  };
  Record first;                                              // the first row, as best split
  Record closest;                                            // to a header
  for (const char separator : {',', ';', '\t', '|', ' '}) {  // spaces also split titles, so last
    std::size_t line = 1;
    std::size_t rows = 0;
    // From each line afresh, since a title may open a quote that never closes.
    for (; line <= max_header_line && lines.at(line) != nullptr; ++line) {
      Record row = read_record(lines, line, separator);
      if (row.blank()) continue;
      if (is_header(row, layout)) return row;
      if (rows++ == 0 && !fit(first).first && fit(row) >= fit(first)) first = row;
      if (named(row) > named(closest)) closest = row;
    }
    if (rows == 0 && lines.at(line) == nullptr) throw Error(lines.source, ": the file is empty");
  }
  // One match may be a cell of data that happens to spell a heading.
  if (fit(first).first && named(closest) < 2) return first;
  refuse_start(first, closest, layout, lines.source);
}

}  // namespace mentalese::io::detail
