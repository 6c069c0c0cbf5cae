#include "names.hpp"

#include <algorithm>
#include <iostream>

#include <mentalese/support/text.hpp>

namespace cli {
namespace {

bool has_name(const Names& names, std::string_view name) {
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& other) { return mentalese::same_name(name, other); });
}

std::string unpadded(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

// The known name that `text` is, as it stands or in quotes; or else nothing.
std::string known_name(const std::string& text, const Names& known) {
  if (has_name(known, text)) return text;
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted && has_name(known, text.substr(1, text.size() - 2))
             ? text.substr(1, text.size() - 2)
             : "";
}

}  // namespace

Names split_names(const std::string& text, const Names& known) {
  Names names;
  for (std::size_t start = 0; start < text.size();) {
    std::string name;
    std::size_t next = 0;
    bool parts_are_known = true;
    for (std::size_t from = start, end = 0; from <= text.size(); from = end + 1) {
      end = std::min(text.find(',', from), text.size());
      const std::string part = unpadded(text.substr(from, end - from));
      parts_are_known = parts_are_known && has_name(known, part);
      const std::string whole = known_name(unpadded(text.substr(start, end - start)), known);
      if (from == start || (!whole.empty() && !parts_are_known)) {
        name = whole.empty() ? part : whole;
        next = end + 1;
      } else if (!whole.empty()) {
        std::cerr << "Warning: taking " << whole
                  << " as several names; put it in double quotes for "
                  << "the concept of that name\n";
      }
    }
    if (!name.empty() && !has_name(names, name)) names.push_back(name);
    start = next;
  }
  return names;
}

std::string with_flags(std::string message, const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    std::string member = flag.name.substr(2);
    std::replace(member.begin(), member.end(), '-', '_');
    for (const std::string& name : {'`' + member + '`', '`' + flag.name.substr(2) + '`'}) {
      for (std::size_t at = 0; (at = message.find(name, at)) != std::string::npos;)
        message.replace(at, name.size(), flag.name);
    }
  }
  return message;
}

}  // namespace cli
