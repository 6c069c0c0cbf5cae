#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/impl/find_start.hpp>
#include <mentalese/io/records.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/support/error.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {
namespace detail {

/// A header and the records under it. Concatenated files have several, each with its own order.
struct Section {
  Record header;
  std::vector<Record> records{};
};

inline std::vector<Section> split_sections(const Start& start, const Layout& layout,
                                           std::string_view source) {
  std::vector<Section> sections;
  if (start.headerless)
    sections.push_back({{.cells = layout.headerless, .line = start.first.line}});
  RecordReader reader(start.text, start.separator, start.first.line);
  while (!reader.done()) {
    Record record = reader.next();
    check_quotes(record, source);
    if (is_header(record, layout)) {
      sections.push_back({std::move(record)});
    } else if (record.width() > 0 && !names_separator(record)) {
      sections.back().records.push_back(std::move(record));
    }
  }
  return sections;
}

/// Whether R's write.table has put row names first and given them no heading. Any other extra cell
/// must stay an error, so every row has to start with a number of its own.
inline bool has_unheaded_row_names(const Section& section) {
  const std::size_t width = section.header.width();
  std::set<std::string_view> names;
  bool overflows = false;
  for (const Record& record : section.records) {
    if (record.cells.size() != section.header.cells.size() + 1 || !to_number(record.cells[0]) ||
        !names.insert(record.cells[0]).second) {
      return false;
    }
    overflows = overflows || record.width() > width;
  }
  return overflows;
}

inline Placement place_columns(const Record& header, const Layout& layout,
                               std::string_view source) {
  if (!is_header(header, layout)) {
    throw Error(source, ": a file without a header has only the columns ", listed(header.cells),
                "; add a header that names ", listed(absent_columns(header, layout)));
  }
  Placement placement{std::string(source), {}};
  for (const auto* columns : {&layout.required, &layout.optional}) {
    for (const Column& column : *columns) {
      const auto at = find_column(header, column);
      if (const auto again = at ? find_column(header, column, *at + 1) : at; at && again) {
        throw Error(source, ", line ", header.line, ", column ", *again + 1, ": ",
                    shown(header.cells[*again]), " repeats column ", *at + 1, " (", column.name,
                    "); rename or delete one of them");
      }
      placement.positions[column.name] = at;
    }
  }
  return placement;
}

inline void check_width(const Record& record, const Record& header, std::string_view source) {
  const std::size_t cells = record.cells.size();
  const std::size_t columns = header.width();
  if (cells < columns) {
    throw Error(source, ", line ", record.line, ", column ", cells + 1, " (", header.cells[cells],
                "): the row is short: it has ", cells, " of ", columns, " cells");
  }
  // A note under an empty heading is harmless. In a row longer than the header, cells have shifted.
  if (cells > header.cells.size() && record.width() > columns) {
    throw Error(source, ", line ", record.line, ", column ", record.width(), ": ",
                shown(record.cells[record.width() - 1]), " is past the last of the ", columns,
                " columns; put quotes around a cell that contains the separator");
  }
}

}  // namespace detail

MENTALESE_INLINE std::vector<Row> parse_table(std::string_view text, const Layout& layout,
                                              std::string_view source) {
  if (layout.required.empty()) throw Error("a table's layout needs at least one required column");
  detail::check_size(text.size(), source);
  const std::string lines = detail::with_line_feeds(text);
  if (const std::size_t at = lines.find('\0'); at != std::string::npos) {
    const auto line = std::ranges::count(std::string_view(lines).substr(0, at), '\n') + 1;
    throw Error(source, ", line ", line,
                ": the file has NUL bytes, as UTF-16 text and workbooks do; save it as UTF-8 CSV");
  }
  if (lines.find_first_not_of(join_text(" \t\n,;", detail::byte_order_mark)) == std::string::npos) {
    throw Error(source, ": the file is empty");
  }

  std::vector<Row> rows;
  const detail::Start start = detail::find_start(lines, layout, source);
  for (detail::Section& section : detail::split_sections(start, layout, source)) {
    if (!start.headerless && detail::has_unheaded_row_names(section)) {
      section.header.cells.emplace(section.header.cells.begin());
    }
    const auto placement = std::make_shared<const detail::Placement>(
        detail::place_columns(section.header, layout, source));
    for (detail::Record& record : section.records) {
      detail::check_width(record, section.header, source);
      rows.emplace_back(placement, record.line, std::move(record.cells));
    }
  }
  if (rows.empty()) throw Error(source, ", line ", start.first.line, ": no rows follow the header");
  return rows;
}

MENTALESE_INLINE std::vector<Row> read_table(const std::filesystem::path& path,
                                             const Layout& layout) {
  return parse_table(detail::read_file(path), layout, path.string());
}

}  // namespace mentalese::io
