#pragma once

// How a rate is measured, for any model.

#include <cstddef>
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>

#include <mentalese/inference/run.hpp>

namespace bench {

using namespace mentalese;

/// Reports `count` things done in each iteration as a rate.
inline void report_rate(benchmark::State& state, const char* unit, std::size_t count) {
  state.counters[unit] = {static_cast<double>(count),
                          benchmark::Counter::kIsIterationInvariantRate};
}

/// Times steps with the top 100 kept. Each iteration is a fresh `make_chain(seed)`, so its set-up
/// and its way in from a random start are counted.
template <class MakeChain>
void time_steps(benchmark::State& state, const MakeChain& make_chain) {
  constexpr std::size_t length = 2'000'000;
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    auto chain = make_chain(++seed);
    benchmark::DoNotOptimize(best_of(chain, {.steps = length}, 100));
  }
  report_rate(state, "steps", length);
}

/// Two hundred hypotheses that a chain visits, a thousand steps apart.
template <Sampler S>
std::vector<Expression> visited(S chain) {
  std::vector<Expression> sample;
  while (sample.size() < 200) {
    for (int step = 0; step < 1000; ++step) chain.step();
    sample.push_back(chain.current().hypothesis);
  }
  return sample;
}

/// Times each hypothesis of a sample on each input in turn.
template <class Input>
void time_single_inputs(benchmark::State& state, const std::vector<Expression>& sample,
                        const std::vector<Input>& inputs,
                        bool (*accepts)(const Expression&, const Input&)) {
  for ([[maybe_unused]] auto iteration : state) {
    for (const Expression& expression : sample) {
      for (const Input& input : inputs) benchmark::DoNotOptimize(accepts(expression, input));
    }
  }
  report_rate(state, "inputs", sample.size() * inputs.size());
}

}  // namespace bench
