#include <mentalese/evaluate/fixed.hpp>
#include <mentalese/wudsy/languages.hpp>

#include "cases.hpp"

namespace bench {
namespace {

// The hypotheses that a chain visits.
std::vector<Expression> typical(const Case& task) {
  auto chain = task.chain(1);
  std::vector<Expression> sample;
  while (sample.size() < 200) {
    for (int step = 0; step < 1000; ++step) chain.step();
    sample.push_back(chain.current().hypothesis);
  }
  return sample;
}

void whole_list(benchmark::State& state, const Case& task) {
  const std::vector<Expression> sample = typical(task);
  Bits extension;
  for ([[maybe_unused]] auto iteration : state) {
    for (const Expression& expression : sample) task.classifier(expression, extension);
  }
  report_rate(state, "lists", sample.size());
}

void single_input(benchmark::State& state, const Case& task) {
  const std::vector<Expression> sample = typical(task);
  for ([[maybe_unused]] auto iteration : state) {
    for (const Expression& expression : sample) {
      for (const wudsy::Scene& scene : task.scenes)
        benchmark::DoNotOptimize(task.language.accepts(expression, scene));
    }
  }
  report_rate(state, "inputs", sample.size() * task.scenes.size());
}

template <class Function>
void known(benchmark::State& state, Function accepts) {
  const Case task("fol", "hg29");
  for ([[maybe_unused]] auto iteration : state) {
    for (const wudsy::Scene& scene : task.scenes) benchmark::DoNotOptimize(accepts(scene));
  }
  report_rate(state, "inputs", task.scenes.size());
}

using FixedBoolean =
    Fixed<wudsy::SimpleBoolean, "(or (and (circle? x) (blue? x)) (and (triangle? x) (green? x)))">;
using FixedLargest = Fixed<wudsy::FirstOrder, "(forall (lambda y (size> x y)) (non-Xes S))">;

constexpr auto boolean_by_hand = [](const wudsy::Scene& scene) {
  using namespace std::string_view_literals;
  const wudsy::Object& x = *scene.focus();
  return (x.shape == "circle"sv && x.color == "blue"sv) ||
         (x.shape == "triangle"sv && x.color == "green"sv);
};

constexpr auto largest_by_hand = [](const wudsy::Scene& scene) {
  const wudsy::Members others = scene.set().without(scene.focus());
  return std::all_of(others.begin(), others.end(),
                     [&](wudsy::Member y) { return scene.focus()->size > y->size; });
};

[[maybe_unused]] const bool evaluators_registered =
    register_cases("whole_list", whole_list, true) &&
    register_cases("single_input", single_input, true);

BENCHMARK_CAPTURE(known, boolean_fixed, FixedBoolean{});
BENCHMARK_CAPTURE(known, boolean_by_hand, boolean_by_hand);
BENCHMARK_CAPTURE(known, largest_fixed, FixedLargest{});
BENCHMARK_CAPTURE(known, largest_by_hand, largest_by_hand);

}  // namespace
}  // namespace bench
