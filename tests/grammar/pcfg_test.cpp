#include <cmath>

#include <doctest/doctest.h>

#include "support/grammars.hpp"

namespace pcfg_test {

using namespace known;
using doctest::Approx;

TEST_CASE("weights print as probabilities") {
  CHECK(to_string(Pcfg(rule_table<Sums>)) == "E -> x\t0.75\nE -> (plus E E)\t0.25\n");
}

TEST_CASE("a weight that is negative or not finite is refused by its rule's name") {
  for (const double bad : {-1.0, std::nan(""), HUGE_VAL}) {
    CHECK_ERROR(Pcfg(rule_table<Sums>, {1, bad}), "E -> (plus E E)");
  }
  CHECK_ERROR(Pcfg(rule_table<Sums>, {1}), "2 rules");
  CHECK_ERROR(Pcfg(rule_table<Sums>).with_weights({{"E -> y", 1}}), "E -> y");
}

TEST_CASE("huge and tiny values give the right probabilities, or an error") {
  CHECK(Pcfg(rule_table<Sums>, {3e307, 1e307}).probability(0) == Approx(0.75));
  CHECK(Pcfg(rule_table<Sums>, {3e-310, 1e-310}).probability(0) == Approx(0.75));
  CHECK_ERROR(Pcfg(rule_table<Sums>, {1e308, 1e308}), "too large");
  CHECK_ERROR(DirichletPrior(rule_table<Sums>, 1e308), "too large");
  CHECK_ERROR(Pcfg(RuleTable{}), "no rules");
  CHECK_ERROR(describe(rule_table<Sums>, 2), "no rule number 2");
  for (const double bad : {0.0, 1e-300, 1.5, std::nan(""), HUGE_VAL}) {
    CHECK_ERROR(discounted(rule_table<Sums>, bad), "discount");
  }
  Random random(1);
  for (const std::size_t bad : {std::size_t{0}, max_size_cap + 1, ~std::size_t{0}}) {
    CHECK_ERROR(Generator(rule_table<Sums>)(random, bad), "size cap");
  }
}

TEST_CASE("termination probability and expected size") {
  CHECK(analyse(rule_table<Sums>).expected_size == Approx(2));
  CHECK(analyse(rule_table<Sums>).warning.empty());

  const Growth critical = analyse(Pcfg(rule_table<Sums>, {1, 1}));
  CHECK(critical.termination_probability == 1);
  CHECK(std::isinf(critical.expected_size));

  const Growth runaway = analyse(Pcfg(rule_table<Sums>, {0.2, 0.8}));
  CHECK(runaway.termination_probability == Approx(0.25));
  CHECK(runaway.warning.find("0.25") != std::string::npos);
  CHECK(runaway.warning.find("E -> (plus E E)") != std::string::npos);

  // 1/3 * 2 + 2/3 * (2 + (2 + 3) / 2) nodes.
  CHECK(analyse(rule_table<Nested>).expected_size == Approx(11.0 / 3));
}

TEST_CASE("discounting multiplies each expression's probability by a factor for each node") {
  const Pcfg runaway(rule_table<Sums>, {0.2, 0.8});
  const PcfgPrior before(runaway);
  const PcfgPrior after(discounted(runaway, 0.9));
  const Expression one = parse(rule_table<Sums>, "x");
  const Expression five = parse(rule_table<Sums>, "(plus x (plus x x))");
  CHECK(after(five) - after(one) == Approx(before(five) - before(one) + 4 * std::log(0.9)));
  CHECK(std::isfinite(analyse(discounted(runaway, 0.9)).expected_size));
}

struct Unbound {
  using start = Outer;
  static constexpr auto rules = mentalese::rules(unit<Outer, Leaf>(), variable<Leaf>());
};

TEST_CASE("a grammar that needs a variable that nothing binds is refused") {
  CHECK_ERROR(Pcfg(rule_table<Unbound>), "Outer");
}

}  // namespace pcfg_test
