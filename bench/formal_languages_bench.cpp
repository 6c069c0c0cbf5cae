// The formal-language model, within the limits that Fleet's FormalLanguageTheory-Complex sets.
#include <cstdlib>
#include <string>
#include <vector>

#include <mentalese/expression/parse.hpp>
#include <mentalese/io/table.hpp>

#include "../examples/formal_languages.hpp"
#include "measures.hpp"

namespace bench::formal_languages {
namespace {

using formal::Model;

// Fleet's third limit is 1,024 resumed states. This many choices find at least as many outputs.
const RunLimits limits{.choices = 5000, .outputs = 256, .steps = 10'000, .least = std::exp(-15.0)};

void string_distribution(benchmark::State& state, const std::vector<const char*>& factors) {
  const Model model(letter_terminals("ab"), factors.size());
  Lexicon lexicon;
  for (const char* text : factors) lexicon.words.push_back(parse(model.table(), text));
  std::size_t outputs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    outputs = output_distribution(model.program(lexicon), limits).probabilities.size();
  }
  state.counters["outputs"] = static_cast<double>(outputs);
}

// The published likelihood and grammar, on a file of Fleet's in the folder `MENTALESE_STRINGS`.
void string_steps(benchmark::State& state, const char* language, std::size_t factors) {
  const char* folder = std::getenv("MENTALESE_STRINGS");  // NOLINT(concurrency-mt-unsafe)
  if (folder == nullptr) return state.SkipWithError("MENTALESE_STRINGS names no folder");
  formal::Counts counts;
  std::string letters;
  const io::Layout layout{.required = {{"string"}, {"count"}}, .headerless = {"string", "count"}};
  for (const io::Row& row : io::read_table(join_text(folder, '/', language, "-200.txt"), layout)) {
    counts[std::string(row.text("string"))] += static_cast<std::size_t>(row.count("count"));
    letters += row.text("string");
  }
  const Model model(letter_terminals(letters), factors);
  constexpr std::size_t steps = 100'000;
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(model.fit(counts, {0.01, 0, limits}, {.steps = steps},
                                       {.top = 1, .seed = ++seed, .threads = 1}));
  }
  report_rate(state, "steps", steps);
}

BENCHMARK_CAPTURE(string_distribution, anbn,
                  {"(if (flip 1/3) (pair (pair nothing 'a') 'b')"
                   " (append (pair nothing 'a') (pair (F 0 nothing) 'b')))"});
BENCHMARK_CAPTURE(string_distribution, any,
                  {"(if (flip 1/3) nothing (append (sample alphabet) (F 0 nothing)))"});
BENCHMARK_CAPTURE(string_distribution, anbnan,
                  {"(if (flip 1/3) x (append (pair nothing 'a') (pair (F 0 (pair x 'b')) 'a')))"});
BENCHMARK_CAPTURE(string_distribution, xx,
                  {"(append (Fm 1 nothing) (Fm 1 nothing))",
                   "(append (sample alphabet) (if (flip 1/3) nothing (F 1 nothing)))"});
BENCHMARK_CAPTURE(string_distribution, dyck,
                  {"(if (flip 1/2) nothing (append"
                   " (pair (append (pair nothing 'a') (F 0 nothing)) 'b') (F 0 nothing)))"});
BENCHMARK_CAPTURE(string_steps, anbn, "AnBn", 1);
BENCHMARK_CAPTURE(string_steps, anbncn, "AnBnCn", 2);
BENCHMARK_CAPTURE(string_steps, xx, "XX", 2);
BENCHMARK_CAPTURE(string_steps, dyck, "Dyck", 2);

}  // namespace
}  // namespace bench::formal_languages
