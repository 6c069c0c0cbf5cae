#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <unordered_set>
#include <vector>

#include <doctest/doctest.h>
#include <range/v3/view/take.hpp>

#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/inference/merge.hpp>
#include <mentalese/model/distributions.hpp>

#include "support/exact_posterior.hpp"

namespace enumerate_test {

using namespace exact;
using Texts = std::vector<std::string>;

constexpr const RuleTable& sums = rule_table<Sums>;
constexpr const RuleTable& binders = rule_table<Binders>;
constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

Texts texts(Enumeration enumeration) {
  Texts result;
  for (const Expression& expression : enumeration) result.push_back(to_string(expression));
  return result;
}

TEST_CASE("binary trees number as Catalan says by size, and 1, 1, 3, 21 by depth") {
  std::vector<int> by_size(14);
  std::size_t latest = 0;
  for (const Expression& expression : enumerate_by_size(sums, 13)) {
    REQUIRE(std::exchange(latest, expression.size()) <= expression.size());
    ++by_size[expression.size()];
  }
  CHECK(by_size == std::vector{0, 1, 0, 1, 0, 2, 0, 5, 0, 14, 0, 42, 0, 132});
  std::size_t total = 0;
  std::size_t depth = 0;
  for (const std::size_t exactly : {1U, 1U, 3U, 21U, 651U}) {
    CHECK(texts(enumerate_by_depth(sums, depth++)).size() == (total += exactly));
  }
  CHECK(texts(enumerate_by_size(sums, 0)).empty());
  CHECK(texts(enumerate_by_prior(sums, 0)).empty());
}

// W has a tree only at depth 1, and V only under the binder.
struct Finite {
  using start = E;
  static constexpr auto rules = mentalese::rules(
      rule<"a", E()>([] { return 0; }), rule<"both", E(W, W)>([](int a, int b) { return a + b; }),
      rule<"w", W(bind<V, V>)>([](auto body) { return body(1); }), variable<V, "v">(),
      rule<"of", E(V)>([](int v) { return v; }));
};

TEST_CASE("an enumeration survives gaps, and ends when a finite grammar does") {
  const Texts all{"a", "(both (w (lambda v1 v1)) (w (lambda v1 v1)))"};
  CHECK(texts(enumerate_by_depth(rule_table<Finite>, 1)) == Texts{"a"});
  CHECK(texts(enumerate_by_depth(rule_table<Finite>, unlimited)) == all);
  CHECK(texts(enumerate_by_size(rule_table<Finite>, unlimited)) == all);
  CHECK(texts(enumerate_by_prior(rule_table<Finite>, unlimited)).size() == 2);
}

TEST_CASE("with binders it gives once each, and all that can be generated") {
  const auto all = enumerate_by_size(binders, 4).to_vector();
  const std::unordered_set<Expression> distinct(all.begin(), all.end());
  CHECK(distinct.size() == all.size());
  std::unordered_set<Expression> drawn;
  const Generator generator(binders);
  Random random(1);
  for (int i = 0; i < 200'000; ++i) drawn.insert(generator(random, 4));
  CHECK(drawn == distinct);
}

TEST_CASE("by prior, none comes before a more probable one, and none is missed") {
  const PcfgPrior prior(binders);
  const auto best = enumerate_by_prior(binders, 2000).to_vector();
  const std::unordered_set<Expression> found(best.begin(), best.end());
  CHECK(found.size() == 2000);
  CHECK(std::adjacent_find(best.begin(), best.end(), [&](const auto& a, const auto& b) {
          return prior(b) > prior(a) + 1e-9;
        }) == best.end());
  int missed = 0;
  for (const Expression& expression : enumerate_by_size(binders, 7)) {
    missed += prior(expression) > prior(best.back()) + 1e-9 && !found.contains(expression) ? 1 : 0;
  }
  CHECK(missed == 0);
}

TEST_CASE("an endless enumeration is a lazy range") {
  auto endless = enumerate_by_size(sums, unlimited);
  Texts first;
  for (const Expression& e : endless | ranges::views::take(2)) first.push_back(to_string(e));
  CHECK(first == Texts{"x", "(plus x x)"});
}

TEST_CASE("merging sums the prior of expressions that behave alike") {
  const auto value = [](const Expression& e) { return evaluate<Sums>(e); };
  const auto classes = merge_by_behaviour(enumerate_by_size(sums, 5), PcfgPrior(sums), value);
  REQUIRE(classes.size() == 3);
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(classes[i].behaviour == i + 1);
    CHECK(std::exp(classes[i].log_prior) == doctest::Approx(sums_sizes[i]));
  }
  CHECK(classes[2].members == 2);

  const std::vector larger_first{parse(sums, "(plus x (plus x x))"), parse(sums, "x")};
  const auto parity = [&](const Expression& e) { return std::vector{value(e) % 2}; };
  CHECK(to_string(merge_by_behaviour(larger_first, PcfgPrior(sums), parity).at(0).best) == "x");
  const auto undefined = [](const Expression&) { return std::vector{std::nan("")}; };
  CHECK_THROWS_AS(merge_by_behaviour(larger_first, PcfgPrior(sums), undefined), Error);
}

struct Numbers {
  using start = E;
  static constexpr auto rules = mentalese::rules(constant<"n", E>(Geometric(0.5)));
};

TEST_CASE("a constant with infinitely many values cannot be enumerated") {
  CHECK_THROWS_WITH(enumerate_by_size(rule_table<Numbers>, 1),
                    "the values of 'E -> <n>' cannot be enumerated: its distribution must list "
                    "them, and have at most 10000");
}

}  // namespace enumerate_test
