// The model that Fleet's Boolean benchmark runs, as a user would write it here. Its grammar, prior,
// likelihood and proposal are the same, so the two chains do the same work.
#include <array>
#include <string_view>

#include <mentalese/evaluate/bit_sliced.hpp>

#include "cases.hpp"
#include "measures.hpp"

namespace bench::same_model {
namespace {

// The colour, shape and size of an object, each from 0 to 2.
using Features = std::array<int, 3>;

struct Bool : nonterminal<bool> {};
struct Object : nonterminal<Features> {};

template <FixedString Name, std::size_t Dimension, int Value>
constexpr auto feature() {
  return rule<Name, Bool(Object)>([](const Features& x) { return x[Dimension] == Value; });
}

struct Logic {
  using start = Bool;
  static constexpr auto rules = mentalese::rules(
      rule<"x", Object(input<Features>)>([](const Features& x) { return x; }),
      feature<"blue", 0, 0>(), feature<"green", 0, 1>(), feature<"yellow", 0, 2>(),
      feature<"circle", 1, 0>(), feature<"rectangle", 1, 1>(), feature<"triangle", 1, 2>(),
      feature<"size1", 2, 0>(), feature<"size2", 2, 1>(), feature<"size3", 2, 2>(),
      rule<"and", Bool(Bool, lazy<Bool>)>([](bool a, auto b) { return a && b(); }),
      rule<"or", Bool(Bool, lazy<Bool>)>([](bool a, auto b) { return a || b(); }),
      rule<"not", Bool(Bool)>([](bool a) { return !a; }));
};

std::vector<Features> inputs_of(const Case& task) {
  const auto index = [](const std::string& value, std::array<std::string_view, 3> values) {
    return static_cast<int>(std::ranges::find(values, value) - values.begin());
  };
  std::vector<Features> inputs;
  for (const wudsy::Scene& scene : task.scenes) {
    const wudsy::Object& x = *scene.focus();
    inputs.push_back({index(x.color, {"blue", "green", "yellow"}),
                      index(x.shape, {"circle", "rectangle", "triangle"}), x.size - 1});
  }
  return inputs;
}

auto make_chain(const Case& task, std::uint64_t seed) {
  const RuleTable& grammar = rule_table<Logic>;
  return Chain{TabledRegenerate(grammar), PcfgPrior(grammar),
               LabelLikelihood(bit_sliced<Logic>(inputs_of(task)), task.labels), Random(seed)};
}

void steps(benchmark::State& state, const Case& task) {
  time_steps(state, [&](std::uint64_t seed) { return make_chain(task, seed); });
}

// Not inlined, so that nothing about an expression is kept from one input to the next.
[[gnu::noinline]] bool accepts(const Expression& expression, const Features& x) {
  return evaluate<Logic>(expression, x);
}

void single_input(benchmark::State& state, const Case& task) {
  time_single_inputs(state, visited(make_chain(task, 1)), inputs_of(task), accepts);
}

[[maybe_unused]] const bool registered = [] {
  for (const char* concept_name : {"hg10", "hg83"}) {
    register_case("steps/same-model", steps, "simple-boolean", concept_name);
    register_case("single_input/same-model", single_input, "simple-boolean", concept_name);
  }
  return true;
}();

}  // namespace
}  // namespace bench::same_model
