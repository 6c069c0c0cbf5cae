#pragma once

// Finding where a table starts, and what separates its cells.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/layout.hpp>
#include <mentalese/io/records.hpp>
#include <mentalese/io/row.hpp>
#include <mentalese/support/error.hpp>

namespace mentalese::io::detail {

inline bool same_heading(std::string_view a, std::string_view b) {
  const auto fold = [](char c) {
    if (c == ' ' || c == '.' || c == '-') return '_';
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  };
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](char x, char y) { return fold(x) == fold(y); });
}

/// The first cell at or after `from` that is a heading of `column`.
inline std::optional<std::size_t> find_column(const Record& record, const Column& column,
                                              std::size_t from = 0) {
  for (std::size_t at = from; at < record.cells.size(); ++at) {
    const auto matches = [&](const auto& name) { return same_heading(record.cells[at], name); };
    if (matches(column.name) || std::ranges::any_of(column.aliases, matches)) return at;
  }
  return std::nullopt;
}

inline bool is_header(const Record& record, const Layout& layout) {
  return std::ranges::all_of(layout.required, [&](const Column& column) {
    return find_column(record, column).has_value();
  });
}

/// The required columns that `record` does not name.
inline std::vector<std::string> absent_columns(const Record& record, const Layout& layout) {
  std::vector<std::string> names;
  for (const Column& column : layout.required) {
    if (!find_column(record, column)) names.push_back(column.name);
  }
  return names;
}

/// Whether this is Excel's `sep=;` line. The columns reveal the separator, so it can be skipped.
inline bool names_separator(const Record& record) {
  return record.width() == 1 && record.cells[0].size() <= 5 &&
         lower_case(record.cells[0]).starts_with("sep=");
}

/// Where the table starts, and how to split it.
struct Start {
  std::string_view text;
  char separator = ',';
  /// The record at the start of `text`.
  Record first;
  bool headerless = false;
};

/// Each line that could start the table, split by each separator. Spaces come last, because they
/// also split titles.
inline std::vector<Start> possible_starts(std::string_view text) {
  // Bounds the work when a title opens a quote that never closes.
  constexpr std::size_t longest_header = std::size_t{1} << 17U;
  std::vector<Start> starts;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    std::string_view rest = text;
    for (std::size_t line = 1; line <= max_header_line && !rest.empty(); ++line) {
      Record record = RecordReader(rest.substr(0, longest_header), separator, line).next();
      if ((record.width() > 0 || record.bad_quote) && !names_separator(record)) {
        starts.push_back({rest, separator, std::move(record)});
      }
      rest.remove_prefix(rest.find('\n') + 1);
    }
  }
  return starts;
}

inline void check_quotes(const Record& record, std::string_view source) {
  if (record.bad_quote) {
    throw Error(source, ", line ", record.line, ", column ", record.cells.size() + 1,
                ": the quote that opens this cell is not closed at its end; write a quote inside "
                "a quoted cell as \"\"");
  }
}

/// Lines above the header are skipped as titles, so none may be data, as after sorting a file.
inline void check_titles(const std::vector<Start>& starts, const Start& header,
                         const Layout& layout, std::string_view source) {
  for (const Start& start : starts) {
    if (start.separator != header.separator || start.first.line >= header.first.line) continue;
    const auto& cells = start.first.cells;
    const auto filled = cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
    const auto is_number = [](const auto& cell) { return to_number(cell).has_value(); };
    if (filled >= std::max<std::size_t>(layout.required.size(), 2) &&
        filled <= header.first.width() + 1 && std::ranges::any_of(cells, is_number)) {
      throw Error(source, ", line ", start.first.line, ": this looks like data, but the header is ",
                  "on line ", header.first.line, "; move the header up, or delete this line");
    }
  }
}

/// The first line with content, if some separator gives it the columns of a headerless file.
inline std::optional<Start> headerless_start(const std::vector<Start>& starts,
                                             const Layout& layout) {
  for (const Start& start : starts) {
    const std::size_t wanted = layout.headerless.size();
    const auto same_separator = [&](const Start& s) { return s.separator == start.separator; };
    if (wanted > 0 && start.first.width() <= wanted && start.first.cells.size() >= wanted &&
        &*std::ranges::find_if(starts, same_separator) == &start) {
      return Start{start.text, start.separator, start.first, true};
    }
  }
  return std::nullopt;
}

[[noreturn]] inline void refuse_without_header(const std::vector<Start>& starts,
                                               const Layout& layout, std::string_view source) {
  const std::string no_header =
      join_text("none of the first ", max_header_line, " lines is a header with the columns ",
                listed(absent_columns({}, layout)));
  if (layout.headerless.empty() || starts.empty()) throw Error(source, ": ", no_header);
  const std::size_t line = starts.front().first.line;
  std::size_t cells = 0;
  for (const Start& start : starts) {
    if (start.first.line == line) cells = std::max(cells, start.first.width());
  }
  throw Error(source, ", line ", line, ": a row needs ", layout.headerless.size(),
              " cells in a file without a header, but this has ", cells, "; and ", no_header);
}

/// Finds the header and the separator together: the right pair is the one that names the columns.
inline Start find_start(std::string_view text, const Layout& layout, std::string_view source) {
  const std::vector<Start> starts = possible_starts(text);
  const Start* closest = nullptr;
  std::vector<std::string> absent = absent_columns({}, layout);
  for (const Start& start : starts) {
    auto names = absent_columns(start.first, layout);
    if (names.empty()) {
      check_titles(starts, start, layout, source);
      return start;
    }
    if (names.size() < absent.size()) {
      absent = std::move(names);
      closest = &start;
    }
  }

  // One match may be a cell of data that happens to spell a heading.
  if (layout.required.size() - absent.size() < 2) {
    if (auto start = headerless_start(starts, layout)) return *start;
  }
  if (closest != nullptr) {
    check_quotes(closest->first, source);
    std::vector<std::string> found;
    for (std::size_t at = 0; at < std::min<std::size_t>(closest->first.width(), 30); ++at) {
      found.push_back(shown(closest->first.cells[at]));
    }
    throw Error(source, ", line ", closest->first.line, ": the header lacks the column",
                absent.size() > 1 ? "s " : " ", listed(absent), "; it has ", listed(found));
  }
  refuse_without_header(starts, layout, source);
}

}  // namespace mentalese::io::detail
