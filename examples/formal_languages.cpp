// Learns a^n b^n and (ab)^n, as stochastic recursive programs, from simulated samples of each.
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include <mentalese/evaluate/recursion.hpp>
#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/lazy_if.hpp>
#include <mentalese/inference/regenerate.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/model/strong_sampling.hpp>

#include "interrupt.hpp"

using namespace mentalese;

struct Text : nonterminal<std::string> {};
struct Coin : nonterminal<bool> {};

// Letters are made in the order in which they end up, so each can be emitted at once.
std::string say(Chance& chance, std::string letter) {
  chance.emit(letter);
  return letter;
}

struct Strings {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      rule<"a", Text(service<Chance>)>([](Chance& chance) { return say(chance, "a"); }),
      rule<"b", Text(service<Chance>)>([](Chance& chance) { return say(chance, "b"); }),
      rule<"empty", Text()>([] { return std::string(); }), recurse<"F", Text()>(),
      rule<"join", Text(Text, Text)>([](const auto& x, const auto& y) { return x + y; }),
      lazy_if<Text, Coin>(weight{0.5}),
      rule<"flip", Coin(service<Chance>)>([](Chance& chance) { return chance.flip(); }));
};

// One string in a hundred is taken to be noise, so that a partly right program gets some credit.
double log_probability(const Expression& expression, const std::string& observed) {
  const auto program = [&](Execution& execution, Chance& chance) {
    return execute_recursive<Strings>(expression, NoInput{}, execution, {.depth = 12}, chance);
  };
  const double made =
      output_probability(program, observed, {.choices = 200, .steps = 200}).log_probability;
  const double noise = -std::log(3.0) * static_cast<double>(observed.size() + 1);
  return log_add(std::log(0.99) + made, std::log(0.01) + noise);
}

// Each string has one more round with probability 1/2.
std::vector<std::string> simulate(bool nested, Random random) {
  std::vector<std::string> strings(30);
  for (std::string& text : strings) {
    while (random.flip()) text = nested ? join_text('a', text, 'b') : join_text("ab", text);
  }
  return strings;
}

int main() {
  const Interrupt interrupt;
  const RuleTable& grammar = rule_table<Strings>;
  for (const bool nested : {true, false}) {
    const StrongSampling likelihood(simulate(nested, Random(1)), log_probability);
    TopN top(3);
    for (std::size_t restart = 0; restart < 6; ++restart) {
      Chain chain{Regenerate(grammar, 16), PcfgPrior(grammar), likelihood, Random(2, restart)};
      chain.set_likelihood_power(0.1);  // a flatter posterior is easier to search
      run(chain, {.steps = 8'000, .stop = interrupt.token()}, top);
    }
    std::cout << (nested ? "a^n b^n" : "(ab)^n") << ", from 30 simulated strings\n";
    for (const auto& found : top.ranked()) {
      std::cout << found.posterior << "\tF = " << found.hypothesis << '\n';
    }
  }
  if (interrupt.pressed()) std::cerr << "Interrupted: these are the best so far.\n";
}
