#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include <mentalese/io/layout.hpp>
#include <mentalese/io/row.hpp>

namespace mentalese::io {

/// The rows of a table held in `text`, in order: at least one. Messages call the text `source`.
///
/// Takes tables as people, spreadsheets and R save them: separated by commas, semicolons, tabs,
/// bars or runs of spaces; with any line ends, quotes and padding; and with titles, blank rows, row
/// names and repeated headers. docs/data.md has the details.
std::vector<Row> parse_table(std::string_view text, const Layout& layout,
                             std::string_view source = "table");

/// The rows of the table in a file, as by `parse_table`.
///
///     for (const io::Row& row : io::read_table(path, {.required = {{"rule"}, {"weight"}}})) {
///       weights[row.word("rule")] = row.real("weight");
///     }
std::vector<Row> read_table(const std::filesystem::path& path, const Layout& layout);

}  // namespace mentalese::io

#ifndef MENTALESE_PREBUILT
#include <mentalese/io/impl/table.hpp>
#endif
