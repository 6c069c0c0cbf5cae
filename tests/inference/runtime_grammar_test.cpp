// Terminals, weights and names given at run time, and lambdas of several variables.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/expression/pack.hpp>
#include <mentalese/inference/insert_delete.hpp>
#include <mentalese/inference/local_moves.hpp>
#include <mentalese/inference/tabled_regenerate.hpp>
#include <mentalese/model/distributions.hpp>

#include "support/exact_posterior.hpp"

namespace runtime_grammar_test {

using namespace exact;
using doctest::Approx;

struct Letter : nonterminal<char> {};
struct Word : nonterminal<std::string> {};

struct Words {
  using start = Word;
  static constexpr auto rules = mentalese::rules(
      terminals<"letter", Letter>(),
      conversion<Word(Letter)>([](char letter) { return std::string(1, letter); }, weight{3}),
      rule<"join", Word(Word, Word)>(std::plus<std::string>{}));
};

struct Test : nonterminal<bool(E, V)> {};

struct Folds {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(constant<"n", E>(UniformInteger(1, 2), weight{3}), variable<E>(weight{3}),
                       variable<V, "v">(), terminals<"named", E>(weight{0}), unit<E, V>(),
                       rule<"minus", E(E, E)>([](int a, int b) { return a - b; }),
                       rule<"plus", E(E, E)>([](int a, int b) { return a + b; }, weight{0}),
                       rule<"fold", E(bind<E, V, E, E>)>(
                           [](auto step) { return step(step(1, 20, 300), 4000, 50000); }),
                       lambda<Test, E>(), application<E(Test, E, V)>());
};

RuntimeTable words(std::vector<Terminal> alphabet) {
  return {rule_table<Words>, {.terminals = {{"letter", std::move(alphabet)}}}};
}

std::vector<std::string> texts(Enumeration all) {
  std::vector<std::string> result;
  for (const Expression& expression : all) result.push_back(to_string(expression));
  return result;
}

TEST_CASE("two alphabets of one grammar print, parse, run and pack side by side") {
  const RuntimeTable latin = words(letter_terminals("abba"));
  const RuntimeTable brackets = words(letter_terminals("() \t"));
  const Expression ab = parse(latin, "(join 'a' 'b')");
  CHECK(evaluate<Words>(ab) == "ab");
  CHECK(PcfgPrior(latin)(ab) == Approx(std::log(0.25 * 0.375 * 0.375)));
  CHECK(PcfgPrior(brackets)(ab) == impossible);
  CHECK(evaluate<Words>(parse(brackets, "(join left-paren byte-9)")) == "(\t");
  CHECK(texts(enumerate_by_size(brackets, 2)) ==
        std::vector<std::string>{"byte-9", "space", "left-paren", "right-paren"});
  CHECK_THROWS_AS(parse(brackets, "'a'"), ParseError);
  CHECK_THROWS_AS(parse(latin, "97"), ParseError);
  CHECK(unpack(latin, pack({&ab, 1})).at(0) == ab);
  CHECK_ERROR(unpack(brackets, pack({&ab, 1})), "another grammar");
  CHECK_ERROR(evaluate<Sums>(ab), "another grammar");
}

TEST_CASE("terminals are enumerated by their weights") {
  const RuntimeTable table = words({{"c", 'c', 3}, {"never", 'b', 0}, {"a", 'a'}});
  CHECK(texts(enumerate_by_prior(table, 3)) == std::vector<std::string>{"c", "a", "(join c c)"});
}

TEST_CASE("mistakes in a run-time table are named") {
  CHECK_ERROR(Pcfg(rule_table<Words>), "'Letter -> <letter>' has no terminals");
  CHECK_ERROR(words({}), "a rule of weight 0");
  CHECK_ERROR(words({{"a b", 1}}), "one word");
  CHECK_ERROR(words({{"a", 1}, {"a", 2}}), "named 'a'");
  CHECK_ERROR(words({{"a", 1}, {"b", 1}}), "the value 1");
  CHECK_ERROR(words({{"a", 300}}), "does not fit Letter");
  CHECK_ERROR(words({{"a", 1, -1}}), "the weight of 'a'");
  CHECK_ERROR(words({{"a", 1, 0}}), "total weight");
  const auto change = [](TableChanges changes) {
    RuntimeTable(rule_table<Folds>, std::move(changes));
  };
  CHECK_ERROR(change({.terminals = {{"n", {}}}}), "no terminals<> rule named 'n'");
  CHECK_ERROR(change({.weights = {{"E -> V", -1}}}), "E -> V");
  CHECK_ERROR(change({.names = {{"E -> V", "v"}}}), "cannot be renamed");
  CHECK_ERROR(change({.names = {{"E -> (plus E E)", "minus"}}}), "two rules of E");
}

TEST_CASE("a lambda's variables take the arguments in order") {
  const auto value = [](const char* text) {
    return evaluate<Folds>(parse(rule_table<Folds>, text));
  };
  CHECK(value("(fold (lambda (a b c) a))") == 1);
  CHECK(value("(fold (lambda (a b c) (plus a (minus c b))))") == 1 + 280 + 46000);
  CHECK(value("(fold (lambda (a b c) (fold (lambda (a d e) (minus c d)))))") == 46000);
  CHECK(value("(fold (lambda (a b c) ((lambda (p q) (minus p 2)) 2 b)))") == 0);
  CHECK(value("(fold (lambda (a b c) ((lambda (p q) (minus q 2)) 2 b)))") == 1);
  CHECK(to_string(parse(rule_table<Folds>, "(fold (lambda (a b c) (minus c b)))")) ==
        "(fold (lambda (x1 v1 x2) (minus x2 v1)))");
  CHECK(describe(rule_table<Folds>, 7) == "E -> (fold (lambda (<E> <V> <E>) E))");
  for (const char* bad :
       {"(fold (lambda a a))", "(fold (lambda (a b) a))", "(fold (lambda (a (b) c) a))"}) {
    CHECK_THROWS_AS(parse(rule_table<Folds>, bad), ParseError);
  }
}

TEST_CASE("text reads back, even if terminals are named like variables, numbers or tags") {
  const RuntimeTable table(rule_table<Folds>,
                           {.terminals = {{"named", numbered_terminals({"x1", "2", "named:"})}},
                            .weights = {{"E -> <named>", 1}},
                            .names = {{"E -> (minus E E)", "-"}}});
  CHECK(evaluate<Folds>(parse(table, "(- named: (named:: 2))")) == 1);
  for (const RuleTable* rules : {&rule_table<Folds>, static_cast<const RuleTable*>(&table)}) {
    for (const Expression& expression : enumerate_by_size(*rules, 6)) {
      REQUIRE(parse(*rules, to_string(expression)) == expression);
    }
  }
}

TEST_CASE("a rule of weight 0 has no prior, and nor has one that needs it") {
  const Expression sum = parse(rule_table<Folds>, "(plus 1 2)");
  const Expression one = parse(rule_table<Folds>, "1");
  CHECK(PcfgPrior(rule_table<Folds>)(sum) == impossible);
  CHECK(DirichletPrior(rule_table<Folds>)(sum) == impossible);
  CHECK(DirichletPrior(rule_table<Folds>)(one) == Approx(std::log(1.0 / 6 / 2)));

  const RuntimeTable closed(rule_table<Folds>, {.weights = {{"V -> <variable>", 0}}});
  CHECK(PcfgPrior(closed)(one) == Approx(std::log(3.0 / 5 / 2)));
  CHECK(DirichletPrior(closed)(one) == Approx(std::log(1.0 / 4 / 2)));
  // 2 constants; 2 + 2 under a fold; 2 * 2 differences, and 2 + 4 under two folds.
  CHECK(enumerate_by_size(closed, 3).to_vector().size() == 16);
  CHECK_ERROR(Pcfg(rule_table<Sums>, {0, 1}), "a rule of weight 0");
}

TEST_CASE("every proposal keeps the exact posterior of a run-time grammar") {
  const RuntimeTable table(
      rule_table<Folds>,
      {.terminals = {{"named", {{"ten", 10, 3}, {"six", 6}}}}, .weights = {{"E -> <named>", 2}}});
  const PcfgPrior prior(table);
  const Posterior exact(table, 4, prior, Rugged{});
  const auto drift = [&](const auto& proposal) {
    return exact.drift(Chain(proposal, prior, Rugged{}, Random(1), exact.expressions[0]), 20'000);
  };
  CHECK(drift(Regenerate(table, 4)) < 4);
  CHECK(drift(TabledRegenerate(table, 4)) < 4);
  CHECK(drift(InsertDelete(table, 4)) < 4);
  CHECK(drift(ReplaceRule(table)) < 4);
}

TEST_CASE("the search finds run-time terminals, and keeps to the rules that are switched on") {
  const RuntimeTable table = words(letter_terminals("xyz"));
  const auto spells = [](const Expression& e) { return evaluate<Words>(e) == "zx" ? 0.0 : -50.0; };
  const auto found = search(table, PcfgPrior(table), spells, {.steps = 5000}, {.threads = 1});
  CHECK(to_string(found.best.front().hypothesis) == "(join 'z' 'x')");

  const Pcfg grammar =
      Pcfg(rule_table<Folds>).with_weights({{"E -> (minus E E)", 0}, {"E -> (plus E E)", 1}});
  const auto flat = [](const Expression&) { return 0.0; };
  const auto all =
      search(grammar, flat, flat, {.steps = 30'000}, {.top = 1000, .threads = 1, .size_cap = 4});
  CHECK(all.best.size() == enumerate_by_size(grammar, 4).to_vector().size());
  for (const auto& one : all.best) REQUIRE(PcfgPrior(grammar)(one.hypothesis) > impossible);
}

struct Truth : nonterminal<bool> {};

struct Relations {
  using start = Truth;
  static constexpr auto rules = mentalese::rules(
      argument<"x", E(input<int>)>([](int x) { return x; }), variable<V, "v">(),
      terminals<"n", V>(), rule<"less", Test()>([](int a, int b) { return a < b; }),
      lambda<Test, Truth>(), application<Truth(Test, E, V)>(), unit<V, E>());
};

TEST_CASE("a bit-sliced classifier agrees on terminals and lambdas of two variables") {
  const RuntimeTable table(rule_table<Relations>,
                           {.terminals = {{"n", {{"one", 1}, {"three", 3}}}}});
  const auto classify = bit_sliced<Relations>(std::vector{0, 1, 2, 3});
  for (const Expression& expression : enumerate_by_size(table, 10)) {
    const Bits extension = classify(expression);
    for (std::size_t x = 0; x < 4; ++x) {
      REQUIRE(extension[x] == evaluate<Relations>(expression, static_cast<int>(x)));
    }
  }
}

}  // namespace runtime_grammar_test
