#pragma once

// How a command declares its flags. Only main.cpp sees the parser, which is slow to compile.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cli {

/// One flag, or a positional argument if its name has no dashes.
struct Flag {
  std::string name;
  /// Where the value goes. What is there already is the default. A vector takes several.
  std::variant<bool*, double*, std::size_t*, std::optional<double>*, std::optional<std::size_t>*,
               std::string*, std::vector<std::string>*>
      target;
  std::string help;
  /// If not empty, the words that it accepts.
  std::vector<std::string> choices{};
  bool required = false;
};

/// Makes a flag one that must be given.
inline Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

/// One command of the program. Its members hold its flags' values.
class Command {
 public:
  virtual ~Command() = default;

  /// The flags, apart from `--format` and `--help`.
  virtual std::vector<Flag> flags() = 0;
  /// Does the work. Errors are exceptions.
  virtual void run() = 0;

  /// `text`, `csv` or `json`.
  std::string format = "text";
};

/// `mentalese languages`
std::unique_ptr<Command> languages_command();
/// `mentalese concepts`
std::unique_ptr<Command> concepts_command();
/// `mentalese compare`
std::unique_ptr<Command> compare_command();
/// `mentalese simulate`
std::unique_ptr<Command> simulate_command();
/// `mentalese score`
std::unique_ptr<Command> score_command();
/// `mentalese learn`
std::unique_ptr<Command> learn_command();
/// `mentalese hlot`
std::unique_ptr<Command> hlot_command();

}  // namespace cli
