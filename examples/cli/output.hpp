#pragma once

// Printing results as text, CSV or JSON.

#include <ostream>
#include <string>

#include <nlohmann/json.hpp>

namespace cli {

/// A result, or a table: an array of objects that have the same keys.
using Json = nlohmann::ordered_json;

/// Writes a table as CSV, at full precision.
void write_csv(std::ostream& out, const Json& table);
/// JSON as text, on one line unless it is given an `indent`. An infinite number is null.
std::string json_text(const Json& document, int indent = -1);

/// Prints `document` if the format is `json`, and otherwise `table`, as CSV or in aligned columns.
void print(const std::string& format, const Json& document, const Json& table);

}  // namespace cli
