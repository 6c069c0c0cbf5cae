#include <numeric>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include "support/grammars.hpp"

namespace bit_sliced_test {

using namespace known;

using Hand = std::vector<int>;
struct Bool : nonterminal<bool> {};
struct Card : nonterminal<int> {};
struct Suit : nonterminal<int> {};
struct Test : nonterminal<bool(Card)> {};
struct Relation : nonterminal<bool(Card, Card)> {};

// A user's grammar with every kind of rule that is sliced.
struct Sliced {
  using start = Bool;
  static constexpr auto rules = mentalese::rules(
      rule<"xor", Bool(Bool, Bool)>([](bool a, bool b) { return a != b; }),
      rule<"if", Bool(Bool, lazy<Bool>, lazy<Bool>)>(
          [](bool a, auto b, auto c) { return a ? b() : c(); }),
      rule<"empty", Bool(input<Hand>)>([](const Hand& hand) { return hand.empty(); }),
      rule<"length", Card(input<Hand>)>(
          [](const Hand& hand) { return static_cast<int>(hand.size()); }),
      rule<"3", Card()>([] { return 3; }), variable<Card, "c">(weight{4}),
      rule<"hearts", Suit()>([] { return 0; }), rule<"spades", Suit()>([] { return 1; }),
      variable<Suit, "s">(), rule<"suit", Suit(Card)>([](int card) { return card % 2; }),
      rule<"same", Bool(Suit, Suit)>([](int a, int b) { return a == b; }, weight{3}),
      rule<"above", Test(Card)>([](int bound, int card) { return card > bound; }),
      lambda<Test, Bool>(), rule<"less", Relation()>([](int a, int b) { return a < b; }),
      application<Bool(Test, Card)>(weight{3}), application<Bool(Relation, Card, Card)>(weight{3}),
      let<Card, Bool>(), let<Bool, Bool>(), variable<Bool, "b">(),
      quantifier<"most", Bool(Test, input<Hand>)>([](int n, int all) { return 2 * n > all; },
                                                  weight{2}),
      quantifier<"every-suit", Bool(bind<Suit, Bool>, each<Suit>)>(
          [](int n, int all) { return n == all; }),
      quantifier<"exactly", Bool(Card, Test, input<Hand>)>(
          [](int k, int n, int /*all*/) { return n == k; }),
      quantifier<"all-suits-but", Bool(Suit, bind<Suit, Bool>, each<Suit>)>(
          [](int k, int n, int all) { return n + k == all; }));
};

// The same, with rules that have only a plain form.
struct PartlyPlain {
  using start = Bool;
  static constexpr auto rules =
      extend<Sliced>(rule<"plus", Card(Card, Card)>([](int a, int b) { return a + b; }),
                     rule<"first", Card(input<Hand>)>([](const Hand& hand) {
                       return hand.empty() ? std::nullopt : std::optional(hand[0]);
                     }),
                     rule<"on-five", Bool(Test)>([](auto test) { return test(5); }));
};

std::vector<Hand> random_hands(Random& random) {
  std::vector<Hand> hands(150);
  for (Hand& hand : hands) {
    hand.resize(random.below(9));
    for (int& card : hand) card = static_cast<int>(random.below(8));
  }
  return hands;
}

// Returns how many of 500 random expressions took the fast path.
template <class G>
int compare_evaluators() {
  Random random(3);
  const std::vector<Hand> hands = random_hands(random);
  const auto sliced = bit_sliced<G>(hands);
  const Generator generate(rule_table<G>);
  int fast = 0;
  for (int i = 0; i < 500; ++i) {
    const Expression expression = generate(random, 30);
    Bits expected(hands.size());
    for (std::size_t k = 0; k < hands.size(); ++k) {
      expected.set(k, std::optional<bool>(evaluate<G>(expression, hands[k])).value_or(false));
    }
    REQUIRE_MESSAGE(sliced(expression) == expected, to_string(expression));
    fast += sliced.slices(expression) ? 1 : 0;
  }
  return fast;
}

TEST_CASE("a user's connectives, functions, binders and quantifiers are all sliced") {
  CHECK(compare_evaluators<Sliced>() == 500);
}

TEST_CASE("rules with only a plain form still work, and cost only the expressions that use them") {
  const int fast = compare_evaluators<PartlyPlain>();
  CHECK(fast > 100);
  CHECK(fast < 450);
}

TEST_CASE("a quantifier counts") {
  const auto sliced = bit_sliced<Sliced>(std::vector<Hand>{{}, {4}, {4, 1}, {4, 5, 1}, {1, 2, 9}});
  CHECK(to_string(sliced(parse(rule_table<Sliced>, "(most (above 3))"))) == "01010");
  CHECK(to_string(sliced(parse(rule_table<Sliced>, "(exactly length (above 3))"))) == "11000");
  CHECK(to_string(sliced(parse(rule_table<Sliced>, "(exactly 3 (lambda c (less c c)))"))) ==
        "00000");
  CHECK(evaluate<Sliced>(parse(rule_table<Sliced>, "(exactly 3 (above 3))"), Hand{4, 1, 5, 9}));
}

TEST_CASE("a set too large to tabulate, and no inputs at all") {
  Hand large(400);
  std::iota(large.begin(), large.end(), 0);
  const Expression expression = parse(rule_table<Sliced>, "(most (lambda a (less 3 a)))");
  CHECK(to_string(bit_sliced<Sliced>(std::vector<Hand>{large, {1}})(expression)) == "10");
  CHECK(bit_sliced<Sliced>(std::vector<Hand>{})(expression).size() == 0);
}

// Its leaves take no operand, so no node of it needs a branch.
struct Digits {
  using start = bool;
  static constexpr auto rules = extend<Connectives>(implication(), equivalence(),
                                                    rule<"odd">([](int n) { return n % 2 == 1; }),
                                                    rule<"third">([](int n) { return n % 3 == 0; }),
                                                    rule<"high">([](int n) { return n % 7 > 3; }));
};

TEST_CASE("lists of any length, under expressions of any size") {
  Random random(1);
  const Generator generate(rule_table<Digits>);
  for (const std::size_t length : {1U, 128U, 129U, 9000U}) {
    std::vector<int> inputs(length);
    std::iota(inputs.begin(), inputs.end(), 0);
    const auto sliced = bit_sliced<Digits>(inputs);
    for (Expression expression = generate(random, 1); expression.size() < 700;) {
      Bits expected(length);
      for (std::size_t i = 0; i < length; ++i)
        expected.set(i, evaluate<Digits>(expression, inputs[i]));
      REQUIRE_MESSAGE(sliced(expression) == expected, to_string(expression));
      expression = parse(rule_table<Digits>, join_text("(iff ", to_string(generate(random)), ' ',
                                                       to_string(expression), ')'));
    }
  }
}

}  // namespace bit_sliced_test
