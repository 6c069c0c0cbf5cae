// Tables of behaviours: the shortest expression for every meaning, and the exact sums.

#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/wudsy/feature_language.hpp>

#include "languages.hpp"

namespace behaviour_bench {

using namespace mentalese;

// The features of ULTK's indefinite pronouns. The flavours are specific known, specific unknown,
// non-specific, negative polarity, free choice and negative.
struct Indefinites {
  using start = bool;
  static constexpr auto rules =
      extend<Connectives>(rule<"K+">([](int flavour) { return flavour == 0; }),
                          rule<"K-">([](int flavour) { return flavour != 0; }),
                          rule<"S+">([](int flavour) { return flavour <= 1; }),
                          rule<"S-">([](int flavour) { return flavour > 1; }),
                          rule<"SE+">([](int flavour) { return flavour >= 3; }),
                          rule<"SE-">([](int flavour) { return flavour < 3; }),
                          rule<"N+">([](int flavour) { return flavour == 5; }),
                          rule<"N-">([](int flavour) { return flavour != 5; }),
                          rule<"R+">([](int flavour) { return flavour == 3 || flavour == 5; }),
                          rule<"R-">([](int flavour) { return flavour == 4; }));
};

void indefinites(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state)
    state.counters["rows"] = static_cast<double>(
        behaviour_table<Indefinites>(std::vector{0, 1, 2, 3, 4, 5}).rows.size());
}

// Every Boolean function of four binary features. The argument says whether to sum.
void functions(benchmark::State& state, const char* name) {
  std::vector<Feature> features;
  for (const char* feature : {"a", "b", "c", "d"}) features.push_back({feature, {"0", "1"}});
  AnsweredList list;
  for (unsigned object = 0; object < 16; ++object) {
    FeatureValues values;
    for (unsigned i = 0; i < 4; ++i) values[features[i].name] = to_text(object >> i & 1U);
    list.add_set<Stimulus>({{Stimulus(values)}});
  }
  const wudsy::FeatureLanguage language(find_language(paper_languages(), name), features);
  for ([[maybe_unused]] auto round : state) {
    const auto table =
        behaviour_table(language.table(), language.classifier(list), {.sums = state.range(0) == 1});
    state.counters["rows"] = static_cast<double>(table.rows.size());
  }
}

BENCHMARK(indefinites)->Name("behaviours/indefinites")->Unit(benchmark::kMillisecond);

const bool registered = [] {
  for (const char* name : {"dnf", "simple-boolean", "full-boolean", "nand"}) {
    benchmark::RegisterBenchmark(join_text("behaviours/", name).c_str(), functions, name)
        ->ArgName("sums")
        ->DenseRange(0, 1)
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace behaviour_bench
