#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <string>

#include <doctest/doctest.h>

#include <mentalese/evaluate/recursion.hpp>
#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/lazy_if.hpp>
#include <mentalese/inference/equivalence.hpp>
#include <mentalese/model/strong_sampling.hpp>
#include <mentalese/support/levenshtein.hpp>

namespace stochastic_test {

using namespace mentalese;
using doctest::Approx;
using std::string;

struct Text : nonterminal<string> {};
struct Coin : nonterminal<bool> {};

struct Strings {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      rule<"a", Text()>([] { return string("a"); }), rule<"b", Text()>([] { return string("b"); }),
      rule<"empty", Text()>([] { return string(); }),
      rule<"join", Text(Text, Text)>([](const string& x, const string& y) { return x + y; }),
      rule<"flip", Coin(service<Chance>)>([](Chance& chance) { return chance.flip(); }),
      rule<"pick", Text(Text, service<Chance>)>([](const string& from, Chance& chance) {
        const std::optional<char> letter = chance.sample(from);
        return letter ? std::optional(string(1, *letter)) : std::nullopt;
      }),
      rule<"loaded", Text(service<Chance>)>([](Chance& chance) {
        return string(1, "wxyz"[chance.choose(std::array{1.0, 0.0, 3.0, 4.0}).value_or(0)]);
      }),
      lazy_if<Text, Coin>(), let<Text, Text>(), variable<Text, "y">(), recurse<"F", Text()>());
};

auto program(std::string_view text, std::size_t depth = 1000) {
  return stochastic<Strings>(parse(rule_table<Strings>, text), NoInput{}, {.depth = depth});
}

// As a plain callable, which can only be run again from its start.
auto rerun(std::string_view text, std::size_t depth = 1000) {
  return
      [whole = program(text, depth)](Execution& run, Chance& chance) { return whole(run, chance); };
}

template <class Output>
void check_table(const OutputDistribution<Output>& found, const std::map<Output, double>& right) {
  CHECK(found.probabilities.size() == right.size());
  double total = found.failed + found.cut_off;
  for (const auto& [output, probability] : right) {
    CHECK(found.probability(output) == Approx(probability).epsilon(1e-12));
    total += probability;
  }
  CHECK(total == Approx(1).epsilon(1e-12));
}

TEST_CASE("let draws once") {
  check_table(output_distribution(program("(let y1 (if flip a b) (join y1 y1))")),
              {{"aa", 0.5}, {"bb", 0.5}});
  check_table(output_distribution(program("(join (if flip a b) (if flip a b))")),
              {{"aa", 0.25}, {"ab", 0.25}, {"ba", 0.25}, {"bb", 0.25}});
}

TEST_CASE("a cut-off is reported, whichever branch recurses") {
  std::map<string, double> geometric;
  for (std::size_t n = 0; n < 10; ++n) geometric[string(n, 'a')] = std::pow(0.5, n + 1);
  for (const char* text : {"(if flip empty (join a F))", "(if flip (join a F) empty)"}) {
    for (const auto& found :
         {output_distribution(program(text), {.outputs = 10}),
          output_distribution(program(text, 9)), output_distribution(rerun(text), {.outputs = 10}),
          output_distribution(rerun(text, 9)),
          output_distribution(program(text), {.least = 0.0009}),
          output_distribution(rerun(text), {.least = 0.0009})}) {
      check_table(found, geometric);
      CHECK(found.cut_off == Approx(1.0 / 1024).epsilon(1e-12));
      CHECK(found.failed == 0);
    }
    const double rest = output_distribution(program(text)).cut_off;
    CHECK((rest > 0 && rest < 1e-17));
  }
}

TEST_CASE("infinities are outputs, and NaN is a failure") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto either = [](double a, double b) {
    return output_distribution(
        [=](Execution&, Chance& chance) { return std::optional(chance.flip() ? a : b); });
  };
  check_table(either(infinity, -infinity), {{infinity, 0.5}, {-infinity, 0.5}});
  check_table(either(1, NAN), {{1.0, 0.5}});
  CHECK(either(1, NAN).failed == 0.5);
}

TEST_CASE("one declaration gives a sampler, a distribution and a probability") {
  const auto mixed = program("(if flip loaded (pick (if flip empty (join a (join b b)))))");
  const std::map<string, double> right{
      {"w", 1.0 / 16}, {"y", 3.0 / 16}, {"z", 0.25}, {"a", 1.0 / 12}, {"b", 1.0 / 6}};
  check_table(output_distribution(mixed), right);
  CHECK(output_distribution(mixed).failed == Approx(0.25));

  Random random(1);
  std::map<string, double> shares;
  for (int i = 0; i < 40'000; ++i) shares[sample_output(mixed, random).value_or("")] += 1 / 4e4;
  CHECK(std::abs(shares[""] - 0.25) < 0.01);
  CHECK(shares.size() == right.size() + 1);
  for (const auto& [output, probability] : right) {
    CHECK(std::abs(shares[output] - probability) < 0.01);
    CHECK(output_probability(mixed, output).log_probability == Approx(std::log(probability)));
  }
  CHECK(output_probability(mixed, "x").log_probability == impossible);
}

TEST_CASE("emitting finds the probability of one of 26^300 outputs") {
  const auto letters = [](Execution&, Chance& chance) {
    string text;
    while (text.size() < 300) {
      text += static_cast<char>('a' + chance.below(26).value_or(0));
      chance.emit(text.back());
    }
    return std::optional(text);
  };
  const OutputProbability found = output_probability(letters, string(300, 'c'));
  CHECK(found.log_probability == Approx(-300 * std::log(26.0)));
  CHECK(found.cut_off == 0);
}

template <FixedString Letter>
constexpr auto spoken() {
  return rule<Letter, Text(service<Chance>)>([](Chance& chance) {
    chance.emit(Letter.view());
    return string(Letter.view());
  });
}

struct Speech {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      spoken<"a">(), spoken<"b">(),
      rule<"join", Text(Text, Text)>([](const string& x, const string& y) { return x + y; }),
      rule<"flip", Coin(service<Chance>)>([](Chance& chance) { return chance.flip(); }),
      lazy_if<Text, Coin>());
};

struct Spoken : Speech {
  static constexpr auto rules = extend<Speech>(call_word<"W", Text(), Calls::memoised>(1),
                                               call_word<"V", Text(), Calls::memoised>(2));
};

struct Voice : nonterminal<string(Text)> {};

struct Binding : Speech {
  static constexpr auto rules =
      extend<Speech>(let<Text, Text>(), lambda<Voice, Text>(), application<Text(Voice, Text)>(),
                     call_word<"twice", Text(Text)>(1),
                     argument<"x", Text(input<string>)>([](const string& x) { return x; }));
};

TEST_CASE("a bound value that emits may be used twice, never or late") {
  const auto check = [](const char* text, const std::map<string, double>& right) {
    const Lexicon lexicon{
        {parse(rule_table<Binding>, text), parse(rule_table<Binding>, "(join x x)")}};
    for (const bool has_own_budget : {false, true}) {
      const auto speak = [&](Execution& run, Chance& chance) {
        Execution own(1000);
        return execute_recursive<Binding>(lexicon, 0, string(), has_own_budget ? own : run, {},
                                          chance);
      };
      INFO(text);
      for (const auto& [output, probability] : right) {
        CHECK(std::exp(output_probability(speak, output).log_probability) == Approx(probability));
      }
      check_table(output_distribution(speak), right);
    }
  };
  check("(let v (if flip a b) (join v (join v b)))", {{"aab", 0.5}, {"bbb", 0.5}});
  check("(let v (if flip a b) b)", {{"b", 1}});
  check("(join a (let v (if flip a b) (join b v)))", {{"aba", 0.5}, {"abb", 0.5}});
  check("((lambda v (join v (join v b))) (if flip a b))", {{"aab", 0.5}, {"bbb", 0.5}});
  check("(join (twice (if flip a b)) b)", {{"aab", 0.5}, {"bbb", 0.5}});

  // A value that emits nothing leaves the body's runs to be dropped: there are 2^60 of them.
  string body = "v";
  for (int i = 0; i < 60; ++i) body = join_text("(join (if flip a b) ", body, ')');
  const Expression long_one = parse(rule_table<Binding>, join_text("(let v x ", body, ')'));
  const auto speak = [&](Execution& run, Chance& chance) {
    return execute_recursive<Binding>(long_one, string(), run, {}, chance);
  };
  CHECK(output_probability(speak, string(60, 'b')).log_probability == Approx(-60 * std::log(2.0)));
}

TEST_CASE("a memoised word emits again what it emitted") {
  const auto check = [](const char* text, const std::map<string, double>& right) {
    Lexicon lexicon;
    for (const char* word : {text, "(if flip a b)", "(join W (if flip W b))"}) {
      lexicon.words.push_back(parse(rule_table<Spoken>, word));
    }
    for (const bool has_own_budget : {false, true}) {
      const auto speak = [&](Execution& run, Chance& chance) {
        Execution own(1000);
        return execute_recursive<Spoken>(lexicon, 0, NoInput{}, has_own_budget ? own : run, {},
                                         chance);
      };
      check_table(output_distribution(speak), right);
      for (const auto& [output, probability] : right) {
        CHECK(std::exp(output_probability(speak, output).log_probability) == Approx(probability));
      }
      CHECK(output_probability(speak, "abb").log_probability == impossible);
      Random random(1);
      CHECK(right.contains(sample_output(speak, random).value()));
    }
  };
  check("(join W (join W b))", {{"aab", 0.5}, {"bbb", 0.5}});
  check("(join V (join a (join W V)))", {{"aaaaaa", 0.25}, {"abaaab", 0.25}, {"bbabbb", 0.5}});
}

TEST_CASE("weights whose sum overflows keep their proportions") {
  const auto among = [](const std::vector<double>& weights) {
    return output_distribution([=](Execution&, Chance& chance) { return chance.choose(weights); });
  };
  check_table(among({1.5e308, 0, 0.5e308}), {{0, 0.75}, {2, 0.25}});
  CHECK(among({1, HUGE_VAL}).failed == 1);
  CHECK(among({1, NAN}).failed == 1);
  CHECK(among({0, 0}).failed == 1);
  CHECK(among({}).failed == 1);
}

TEST_CASE("limits and posteriors that mean nothing are refused") {
  for (const double bad : {-1.0, std::nan(""), HUGE_VAL}) {
    CHECK_THROWS_AS(output_distribution(program("a"), {.tolerance = bad}), Error);
    CHECK_THROWS_AS(output_probability(program("a"), "a", {.tolerance = bad}), Error);
    CHECK_THROWS_AS(merge_classes<int>({{1, 0.5}, {2, bad}}, std::equal_to<>(), std::less<>()),
                    Error);
    CHECK_THROWS_AS(output_distribution(program("a"), {.least = bad}), Error);
    CHECK_FALSE(same_probability(0.5, bad));
  }
  CHECK_THROWS_AS(output_distribution(program("a"), {.outputs = 0}), Error);
}

TEST_CASE("a false promise, or hidden state, is an error") {
  const auto liar = [](Execution&, Chance& chance) {
    chance.emit("a");
    return std::optional<string>("b");
  };
  CHECK_THROWS_AS(output_distribution(liar), Error);
  std::size_t options = 3;
  const auto fickle = [&](Execution&, Chance& chance) { return chance.below(options--); };
  CHECK_THROWS_AS(output_distribution(fickle), Error);
}

TEST_CASE("choices that cannot be made fail the run") {
  for (const double probability : {-0.1, 1.1, std::nan("")}) {
    const auto coin = [=](Execution&, Chance& c) { return std::optional(c.flip(probability)); };
    CHECK(output_distribution(coin).failed == 1);
  }
  const auto none = [](Execution&, Chance& chance) { return chance.sample(std::set<int>{}); };
  CHECK(output_distribution(none).failed == 1);
}

TEST_CASE("runaway programs end, with their mass cut off") {
  const auto endless = [](Execution&, Chance& chance) {
    while (chance.flip(1)) continue;
    return std::optional(0);
  };
  CHECK(output_distribution(endless, {.steps = 1000}).cut_off == 1);
  CHECK(output_distribution(program("(join F F)", 20)).cut_off == 1);
  CHECK(output_distribution(rerun("(join F F)", 20)).cut_off == 1);
  // It ends with probability (sqrt(5) - 1) / 2, and no sum over runs may claim more.
  const auto found =
      output_distribution(program("(if flip empty (join F (join F F)))"), {.choices = 20'000});
  CHECK((found.probability("") > 0.58 && found.probability("") < 0.618034));
  CHECK(found.probability("") + found.cut_off == Approx(1));
}

TEST_CASE("strong sampling follows the size principle") {
  const auto table = [](const char* text) { return output_distribution(program(text)); };
  const StrongSampling tabulated(std::vector<string>{"a", "a", "b"}, table);
  CHECK(tabulated("(if flip a b)") == Approx(3 * std::log(0.5)));
  CHECK(tabulated("(if flip a (if flip b empty))") == Approx(std::log(1.0 / 16)));
  CHECK(tabulated("a") == impossible);
  const StrongSampling direct(std::vector{1, 1, 2}, [](double n, int) { return -std::log(n); });
  CHECK(direct(4.0) == Approx(std::log(1.0 / 64)));
}

TEST_CASE("programs merge by distribution, not by extension, under the shortest") {
  std::vector<Ranked<Expression>> found;
  for (const auto& [text, posterior] : {std::pair{"(pick (join a (join b b)))", 0.4},
                                        {"(if flip b (join a empty))", 0.3},
                                        {"(pick (join a b))", 0.2},
                                        {"(if flip a (pick empty))", 0.1}}) {
    found.push_back({{parse(rule_table<Strings>, text)}, posterior});
  }
  const auto classes = merge_by_outputs(
      found, [](const Expression& one) { return output_distribution(program(to_string(one))); });
  REQUIRE(classes.size() == 3);
  CHECK(to_string(classes[0].shortest) == "(pick (join a b))");
  CHECK(classes[0].posterior == Approx(0.5));
  CHECK(classes[0].members == 2);
}

TEST_CASE("Levenshtein distance") {
  CHECK(levenshtein<string>("kitten", "sitting") == 3);
  CHECK(levenshtein<string>("", "abc") == 3);
  CHECK(levenshtein<string>("abc", "") == 3);
  CHECK(levenshtein(std::vector{1, 2, 1}, std::vector{2, 1, 2}) == 2);
}

}  // namespace stochastic_test
