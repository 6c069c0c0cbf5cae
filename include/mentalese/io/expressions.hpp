#pragma once

// Files with one expression a line: written by hand, or a saved hypothesis space.

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/io/records.hpp>
#include <mentalese/io/write_file.hpp>

namespace mentalese::io {

/// The largest file of expressions that is read, in bytes.
inline constexpr std::size_t max_expression_file_bytes = std::size_t{1} << 30U;

namespace detail {

inline constexpr std::string_view space_format = "# mentalese hypothesis space, version ";
inline constexpr std::string_view space_origin = "# origin: ";
inline constexpr std::string_view space_end = "# end";

}  // namespace detail

/// Reads a file with one expression a line. Blank lines are skipped, as are lines that begin with
/// `# `. An error names the file, line and column. A file from `write_space` must be whole.
inline std::vector<Expression> read_expressions(const std::filesystem::path& path,
                                                const RuleTable& table) {
  std::istringstream lines(
      detail::with_line_feeds(detail::read_file(path, max_expression_file_bytes)));
  std::vector<Expression> expressions;
  std::size_t number = 0;
  bool awaits_end = false;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(detail::byte_order_mark)) line.erase(0, detail::byte_order_mark.size());
    const std::string_view text = detail::trimmed(line);
    if (text.starts_with(detail::space_format)) {
      if (text.substr(detail::space_format.size()) != "1") {
        throw Error(path.string(), ", line ", number,
                    ": this release reads version 1 of hypothesis spaces only");
      }
      awaits_end = true;
    }
    awaits_end = awaits_end && text != detail::space_end;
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
  if (awaits_end)
    throw Error(path.string(), ": the file is cut short: its last line should be '",
                detail::space_end, "'");
  if (expressions.empty()) throw Error(path.string(), ": the file has no expression");
  return expressions;
}

/// Saves a hypothesis space for `read_expressions`. The text does not depend on the order of the
/// grammar's rules. `origin` is one line of your own on where the space came from.
inline void write_space(const std::filesystem::path& path, std::span<const Expression> hypotheses,
                        std::string_view origin = "") {
  if (origin.find_first_of("\r\n") != std::string_view::npos)
    throw Error("the origin of a space must be one line");
  std::string text = join_text(detail::space_format, "1\n", detail::space_origin, origin, '\n');
  for (const Expression& hypothesis : hypotheses) text += to_string(hypothesis) + '\n';
  text += join_text(detail::space_end, '\n');
  write_file(path, text);
}

/// The origin that a space was saved with; empty if there is no such file.
inline std::string read_space_origin(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(std::getline(file, line), line);
  return line.starts_with(detail::space_origin) ? line.substr(detail::space_origin.size()) : "";
}

}  // namespace mentalese::io
