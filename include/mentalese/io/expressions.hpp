#pragma once

#include <cstddef>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/expression/parse.hpp>
#include <mentalese/io/records.hpp>

namespace mentalese::io {

/// Reads a file with one expression a line. Blank lines are skipped, as are lines that begin with
/// `# `. An error names the file, line and column.
inline std::vector<Expression> read_expressions(const std::filesystem::path& path,
                                                const RuleTable& table) {
  std::istringstream lines(detail::with_line_feeds(detail::read_file(path)));
  std::vector<Expression> expressions;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(detail::byte_order_mark)) line.erase(0, detail::byte_order_mark.size());
    const std::string_view text = detail::trimmed(line);
    if (text.empty() || text.starts_with("# ")) continue;
    if (text.find('\0') != std::string_view::npos) {
      throw Error(path.string(), ", line ", number,
                  ": the file has NUL bytes; save it as UTF-8 text");
    }
    try {
      expressions.push_back(parse(table, line));
    } catch (const ParseError& error) {
      throw Error(path.string(), ", line ", number, ", ", error.what());
    }
  }
  if (expressions.empty()) throw Error(path.string(), ": the file has no expression");
  return expressions;
}

}  // namespace mentalese::io
