#include <charconv>
#include <cmath>
#include <exception>
#include <iostream>
#include <type_traits>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <CLI/CLI.hpp>

#include <mentalese/support/check.hpp>
#include <mentalese/support/text.hpp>

#include "command.hpp"

namespace {

using mentalese::Error;

// The parser's own conversions accept nan, and wrap negative counts round.
void read(const std::string& flag, const std::string& text, double& value) {
  value = mentalese::read_real(text).value_or(NAN);
  if (!std::isfinite(value)) throw Error(flag, ": '", text, "' is not a finite number");
}

void read(const std::string& flag, const std::string& text, std::size_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && end == text.data() + text.size()) return;
  double number = 0;  // such as 1e6
  read(flag, text, number);
  if (number < 0 || number > 0x1.0p53 || number != std::floor(number)) {
    throw Error(flag, ": '", text, "' is not a whole number of 0 or more");
  }
  value = static_cast<std::size_t>(number);
}

template <class Number>
void read(const std::string& flag, const std::string& text, std::optional<Number>& value) {
  read(flag, text, value.emplace());
}

template <class Value>
CLI::Option* add_option(CLI::App& app, const cli::Flag& flag, Value* target) {
  if constexpr (std::is_same_v<Value, bool>) {
    return app.add_flag(flag.name, *target, flag.help);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return app.add_option(flag.name, *target, flag.help)->capture_default_str();
  } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    return app.add_option(flag.name, *target, flag.help)->allow_extra_args();
  } else {
    CLI::Option* option = app.add_option_function<std::string>(
        flag.name,
        [name = flag.name, target](const std::string& text) { read(name, text, *target); },
        flag.help);
    if constexpr (std::is_arithmetic_v<Value>) option->default_str(mentalese::to_text(*target));
    return option->type_name("NUMBER");
  }
}

void add_command(CLI::App& program, const std::string& name, const std::string& summary,
                 const std::shared_ptr<cli::Command>& command) {
  CLI::App& app = *program.add_subcommand(name, summary);
  std::vector<cli::Flag> flags = command->flags();
  flags.push_back(
      {"--format", &command->format, "How to print the result", {"text", "csv", "json"}});
  for (const cli::Flag& flag : flags) {
    CLI::Option* option =
        std::visit([&](auto* target) { return add_option(app, flag, target); }, flag.target);
    option->required(flag.required);
    if (!flag.choices.empty()) option->transform(CLI::IsMember(flag.choices, CLI::ignore_case));
  }
  app.callback([command] { command->run(); });
}

// A fit frees its arrays after each evaluation. Taking them anew from the system can treble its
// time.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);   // NOLINT(concurrency-mt-unsafe): there is one thread yet
  mallopt(M_TRIM_THRESHOLD, 512 << 20);  // NOLINT(concurrency-mt-unsafe)
#endif
}

}  // namespace

int main(int argc, char** argv) {
  keep_freed_memory();
  CLI::App program("Probabilistic language-of-thought models", "mentalese");
  try {
    program.set_version_flag("--version", MENTALESE_VERSION);
    program.require_subcommand(0, 1);
    add_command(program, "languages", "List the languages, or print one's rules",
                cli::languages_command());
    add_command(program, "concepts",
                "List every concept of a language on some stimuli, with its prior mass",
                cli::concepts_command());
    add_command(program, "compare", "Fit languages to people's answers, and compare them",
                cli::compare_command());
    add_command(program, "simulate", "Answer a design of your own as a given model would",
                cli::simulate_command());
    add_command(program, "score", "Score given hypotheses on a list", cli::score_command());
    add_command(program, "learn", "Search for the concept behind a list", cli::learn_command());
    add_command(program, "hlot", "Learn a stochastic rule from exemplars", cli::hlot_command());
    program.parse(argc, argv);
    if (program.get_subcommands().empty()) throw Error("name a command; --help lists them");
    if (!std::cout.flush()) throw Error("the result could not be written");
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const std::exception& error) {
    std::cerr << "mentalese: " << mentalese::message_of(error) << '\n';
    return 1;
  }
}
