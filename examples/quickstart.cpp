// Learns which toys are "wudsy" from six labelled examples.
#include <iostream>

#include <mentalese/mentalese.hpp>

using namespace mentalese;

struct Toy {
  bool red;
  int legs;
};

struct Bool : nonterminal<bool> {};

struct ToyLogic {
  using start = Bool;
  static constexpr auto rules = mentalese::rules(
      rule<"and", Bool(Bool, Bool)>([](bool a, bool b) { return a && b; }),
      rule<"or", Bool(Bool, Bool)>([](bool a, bool b) { return a || b; }),
      rule<"not", Bool(Bool)>([](bool a) { return !a; }),
      rule<"red", Bool(input<Toy>)>([](Toy toy) { return toy.red; }, weight{3}),
      rule<"biped", Bool(input<Toy>)>([](Toy toy) { return toy.legs == 2; }, weight{3}));
};

int main() {
  const std::vector<Toy> toys{{true, 2}, {true, 4}, {true, 6}, {false, 2}, {false, 4}, {false, 6}};
  const Labels labels{false, true, true, false, false, false};

  const RuleTable& grammar = rule_table<ToyLogic>;
  const LabelLikelihood likelihood(bit_sliced<ToyLogic>(toys), labels, {.alpha = 0.999});
  Chain chain{Regenerate(grammar), PcfgPrior(grammar), likelihood, Random(1)};

  for (const auto& found : best_of(chain, {.steps = 100'000}, 5)) {
    std::cout << found.posterior << '\t' << found.hypothesis << '\n';
  }
}
