#include <mentalese/evaluate/fixed.hpp>
#include <mentalese/wudsy/languages.hpp>

#include "cases.hpp"
#include "measures.hpp"

namespace bench {
namespace {

void whole_list(benchmark::State& state, const Case& task) {
  const std::vector<Expression> sample = visited(task.chain(1));
  Bits extension;
  for ([[maybe_unused]] auto iteration : state) {
    for (const Expression& expression : sample) task.classifier(expression, extension);
  }
  report_rate(state, "lists", sample.size());
}

void single_input(benchmark::State& state, const Case& task) {
  time_single_inputs(state, visited(task.chain(1)), task.scenes, task.language.accepts);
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
