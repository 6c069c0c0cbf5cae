#include "output.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include <fmt/core.h>

#include <mentalese/io/csv_writer.hpp>

namespace cli {
namespace {

mentalese::io::CsvCell csv_cell(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_float()) return value.get<double>();
  if (value.is_number()) return value.get<long long>();
  return {};
}

std::string text_cell(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number_float()) {
    const double number = value.get<double>();
    if (std::isnan(number)) return "";
    if (number != 0 && std::abs(number) < 1e-3) return fmt::format("{:.1e}", number);
    return fmt::format("{:.{}f}", number, std::abs(number) < 1000 ? 4 : 2);
  }
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  // A name from a user's file must not steer the terminal.
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
  return text;
}

void write_text(std::ostream& out, const Json& table) {
  std::vector<std::string> lines(table.size() + 1);
  for (const auto& column : table.front().items()) {
    std::vector<std::string> cells{column.key()};
    std::size_t width = column.key().size();
    for (const Json& row : table) {
      width = std::max(width, cells.emplace_back(text_cell(row.at(column.key()))).size());
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - cells[i].size(), ' ');
      lines[i] += (column.value().is_string() ? cells[i] + padding : padding + cells[i]) + "  ";
    }
  }
  for (const std::string& line : lines)
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

}  // namespace

void write_csv(std::ostream& out, const Json& table) {
  if (table.empty()) return;
  std::vector<mentalese::io::CsvCell> cells;
  for (const auto& column : table.front().items()) cells.emplace_back(column.key());
  mentalese::io::write_csv_row(out, cells);
  for (const Json& row : table) {
    cells.clear();
    for (const Json& value : row) cells.push_back(csv_cell(value));
    mentalese::io::write_csv_row(out, cells);
  }
}

std::string json_text(const Json& document, int indent) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void print(const std::string& format, const Json& document, const Json& table) {
  if (format == "json") {
    std::cout << json_text(document, 2) << '\n';
  } else if (format == "csv") {
    write_csv(std::cout, table);
  } else if (!table.empty()) {
    write_text(std::cout, table);
  }
}

}  // namespace cli
