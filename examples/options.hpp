#pragma once

// Options for the small examples, which a full parser would take as long again to compile.

#include <charconv>
#include <cstddef>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <mentalese/support/check.hpp>
#include <mentalese/support/text.hpp>

/// The value of each option, by its name: `{{"--steps", "1000"}}`.
struct Options : std::map<std::string, std::string> {
  using map::map;

  /// Whether words that are not options are allowed. They become `files`.
  bool takes_files = false;
  std::vector<std::string> files;

  /// The option called `name`, which must exist. Throws unless it is a whole number of 0 or more.
  [[nodiscard]] std::size_t number(const std::string& name) const {
    const std::string& text = at(name);
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc{} && end == text.data() + text.size()) return value;
    throw mentalese::Error(name, " needs a whole number, not '", text, "'");
  }
  /// The same for any number.
  [[nodiscard]] double real(const std::string& name) const {
    if (const auto value = mentalese::read_real(at(name))) return *value;
    throw mentalese::Error(name, " needs a number, not '", at(name), "'");
  }
};

/// Overrides the defaults in `options` from `--name value` pairs, and calls `example`. An exception
/// becomes one line and exit status 1.
inline int run_example(int argc, char** argv, Options options, void (*example)(const Options&)) {
  std::string usage = mentalese::join_text("usage: ", argv[0]);
  for (const auto& [name, value] : options) {
    usage += mentalese::join_text(" [", name, ' ', value.empty() ? "FILE" : value, ']');
  }
  if (options.takes_files) usage += " [FILE...]";
  try {
    for (int i = 1; i < argc; ++i) {
      const std::string name = argv[i];
      if (name == "--help") {
        std::cout << usage << '\n';
        return 0;
      }
      if (options.takes_files && !name.starts_with('-')) {
        options.files.push_back(name);
        continue;
      }
      if (!options.contains(name)) throw mentalese::Error("no option '", name, "'; ", usage);
      if (i + 1 == argc || *argv[i + 1] == '\0') throw mentalese::Error(name, " needs a value");
      options[name] = argv[++i];
    }
    example(options);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << mentalese::message_of(error) << '\n';
    return 1;
  }
}
