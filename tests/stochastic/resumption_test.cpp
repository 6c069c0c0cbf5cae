#include <array>
#include <cmath>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/model/edit_noise.hpp>
#include <mentalese/model/prefix_likelihood.hpp>

namespace resumption_test {

using namespace mentalese;
using doctest::Approx;
using std::string;

struct Text : nonterminal<string> {};
struct Coin : nonterminal<bool> {};

struct Tally {
  mutable std::size_t flips = 0;
};

// A rule of each kind that a run can be paused in.
struct Mixed {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      rule<"a", Text()>([] { return "a"; }, weight{3}),
      rule<"b", Text()>([] { return "b"; }, weight{2}),
      argument<"x", Text(input<string>)>([](const string& x) { return x; }, weight{3}),
      rule<"join", Text(Text, Text)>([](auto&& x, auto&& y) { return x += y; }, weight{2}),
      rule<"rest", Text(Text)>(
          [](const string& x) { return x.empty() ? std::nullopt : std::optional(x.substr(1)); }),
      rule<"pick", Text(service<Chance>, Text)>([](Chance& chance, const string& from) {
        return string(1, chance.sample(from.substr(0, 3)).value_or('?'));
      }),
      rule<"some", Text(lazy<Text>, service<Chance>)>(
          [](auto part, Chance& chance) {
            const string first = part();
            return chance.flip(0.25) ? first + part() : first;
          },
          weight{0.5}),
      rule<"flip", Coin(service<Chance>, service<const Tally>)>(
          [](Chance& chance, const Tally& tally) {
            ++tally.flips;
            return chance.flip(0.625);
          },
          weight{4}),
      rule<"or", Coin(Coin, lazy<Coin>)>([](bool p, auto q) { return p || q(); }),
      rule<"short?", Coin(Text)>([](const string& x) { return x.size() < 2; }),
      lazy_if<Text, Coin>(weight{2}), let<Text, Text>(weight{0.5}), recurse<"F", Text(Text)>(),
      call_word<"G", Text(Text)>(1, weight{0.5}), call_word<"M", Text(Text), Calls::memoised>(1),
      call_word<"absent", Text(Text)>(2, weight{0.1}),
      call_chosen<"either", Text(Coin, Text)>(weight{0.5}));
};

auto program(const Lexicon& lexicon, const Tally& tally, std::size_t depth = 1000) {
  return stochastic<Mixed>(lexicon, 0, string(), {.depth = depth}, tally);
}

Lexicon words(const char* first, const char* second = "a") {
  return {{parse(rule_table<Mixed>, first), parse(rule_table<Mixed>, second)}};
}

// Each word begins with a flip, or else most would have one output or none.
Lexicon random_words(const Generator& generate, Random& random) {
  Lexicon lexicon;
  for (const std::size_t cap : {16U, 10U}) {
    const string large = to_string(generate(random, cap));
    const string text = join_text("(if flip ", to_string(generate(random, 3)), ' ', large, ')');
    lexicon.words.push_back(parse(rule_table<Mixed>, text));
  }
  return lexicon;
}

TEST_CASE("resuming random programs gives what running them again does") {
  const Generator generate(rule_table<Mixed>);
  Random random(1);
  const Tally tally;
  int varied = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Lexicon lexicon = random_words(generate, random);
    const auto resumable = program(lexicon, tally, random.below(4));
    const auto opaque = [&](Execution& run, Chance& chance) { return resumable(run, chance); };
    std::size_t runs = 0;
    for_each_run(resumable, {}, [&](const string& /*output*/, double) { return ++runs < 100; });
    if (runs == 100) continue;
    const auto right = output_distribution(opaque, {.tolerance = 0});
    const auto found = output_distribution(resumable, {.tolerance = 0});
    INFO(lexicon);
    REQUIRE(found.probabilities.size() == right.probabilities.size());
    for (const auto& [output, probability] : right.probabilities) {
      REQUIRE(found.probability(output) == Approx(probability).epsilon(1e-12));
    }
    // A run that is sure to fail later may be known to, before it is cut off.
    REQUIRE(found.failed >= right.failed - 1e-12);
    REQUIRE(found.failed + found.cut_off == Approx(right.failed + right.cut_off).epsilon(1e-11));
    if (right.cut_off == 0) REQUIRE(found.cut_off == 0);
    varied += right.probabilities.size() > 2 ? 1 : 0;
  }
  CHECK(varied > 200);
}

TEST_CASE("flips grow with the outputs, and not with their square") {
  for (const char* text : {"(if flip x (join a (join (F x) b)))",
                           "(if flip x (join a (F (join x b))))", "(join (M x) (M x))"}) {
    const Lexicon lexicon = words(text, "(if flip a (join (G x) b))");
    const Tally tally;
    const auto found =
        output_distribution(program(lexicon, tally), {.outputs = 140, .tolerance = 0});
    CHECK(found.probabilities.size() == 140);
    CHECK(tally.flips <= 3 * 140);
  }
}

TEST_CASE("runs come likeliest first, and within their budget of steps") {
  const Tally tally;
  const auto branching = program(words("(if flip (pick (join a b)) (join (F x) (F x)))"), tally);
  double last = 1;
  for_each_run(branching, {.choices = 5000}, [&](const string& /*output*/, double probability) {
    CHECK(probability <= last * (1 + 1e-12));
    return (last = probability) > 0;
  });
  CHECK(last < 1e-3);
  int visits = 0;
  for_each_run(branching, {.outputs = 7},
               [&](const string& /*output*/, double) { return ++visits > 0; });
  CHECK(visits == 7);
  const auto opaque = [&](Execution& run, Chance& chance) { return branching(run, chance); };
  for (const std::size_t steps : {0U, 7U, 8U, 23U, 24U, 45U}) {
    const auto found = output_distribution(branching, {.steps = steps});
    const auto right = output_distribution(opaque, {.steps = steps});
    CHECK(found.probabilities.size() == right.probabilities.size());
    CHECK(found.cut_off == Approx(right.cut_off));
  }
  CHECK_THROWS_AS(output_distribution(stochastic<Mixed>(words("a"), 2, string(), {}, tally)),
                  Error);
}

TEST_CASE("prefix noise sums to one, and both noises take any sequence") {
  const PrefixNoise noise(2, {.deletion = 0.2, .appending = 0.1});
  // Keep "a" and append one letter, or keep nothing and append two.
  CHECK(std::exp(noise("ab", "aa")) == Approx(0.9 * (0.2 * 0.8 * 0.05 + 0.04 * 0.0025)));
  double total = 0;
  std::vector<string> strings{""};
  for (std::size_t i = 0; strings[i].size() <= 10; ++i) {
    total += std::exp(noise(strings[i], "aba"));
    for (const char letter : {'a', 'b'}) strings.push_back(strings[i] + letter);
  }
  CHECK(total == Approx(1).epsilon(1e-6));
  CHECK(PrefixNoise(2, {0, 0})("ab", "ab") == 0);
  CHECK(PrefixNoise(2, {0, 0})("ab", "a") == impossible);
  CHECK(noise(std::vector{7, 9}, std::list{7, 7, 9}) == noise("ab", "aab"));
  CHECK(EditNoise(2)(std::list<string>{"the", "cat"}, std::vector<string>{"cat"}) ==
        EditNoise(2)("ab", "b"));
  CHECK_THROWS_AS(PrefixNoise(0), Error);
  CHECK_THROWS_AS(PrefixNoise(2, {.deletion = 1}), Error);
  CHECK_THROWS_AS(PrefixNoise(2, {.appending = NAN}), Error);
}

TEST_CASE("the prefix likelihood is the sum over outputs, and gives up only below its cutoff") {
  const std::map<string, std::size_t> counts{
      {"", 1}, {"a", 9}, {"ab", 5}, {"abba", 2}, {"bb", 3}, {"ba", 0}, {string(300, 'b'), 1}};
  const PrefixNoise noise(2, {.deletion = 0.05, .appending = 0.02});
  const Tally tally;
  const auto make = [&](const Lexicon& lexicon) { return program(lexicon, tally, 3); };
  const std::array likelihoods{PrefixLikelihood(make, counts, noise, {.choices = 500}),
                               PrefixLikelihood(make, counts, noise, {.choices = 500}, 0.1)};
  CHECK_THROWS_AS(PrefixLikelihood(make, counts, noise, {}, 1), Error);
  // There are 21 sequences and 333 symbols, and one more of each is assumed.
  const auto outlier = [](const string& seen) {
    return std::log(22.0 / 356) + static_cast<double>(seen.size()) * std::log(334.0 / 356 / 2);
  };
  const Generator generate(rule_table<Mixed>);
  Random random(2);
  int given_up = 0;
  for (std::size_t trial = 0; trial < 1000; ++trial) {
    const Lexicon lexicon = random_words(generate, random);
    const auto outputs = output_distribution(make(lexicon), {.choices = 500});
    const auto& likelihood = likelihoods[trial % 2];
    double right = 0;
    for (const auto& [seen, count] : counts) {
      double sum = impossible;
      for (const auto& [output, probability] : outputs.probabilities) {
        sum = log_add(sum, std::log(probability) + noise(seen, output));
      }
      if (trial % 2 == 1) sum = log_add(sum + std::log(0.9), outlier(seen) + std::log(0.1));
      if (count > 0) right += static_cast<double>(count) * sum;
    }
    const double found = likelihood(lexicon);
    INFO(lexicon);
    REQUIRE((found == right || found == Approx(right).epsilon(1e-12)));
    REQUIRE(likelihood.unless_below(lexicon, found) == found);
    const double bound = likelihood.unless_below(lexicon, -50);
    REQUIRE((bound >= found && bound < -50));
    given_up += bound > found ? 1 : 0;
  }
  CHECK(given_up > 10);
}

TEST_CASE("an endless language stops at 2^20 outputs, and the rest is cut off") {
  const auto found = output_distribution(
      [](Execution& /*execution*/, Chance& chance) { return chance.below(1U << 21U); });
  CHECK(found.probabilities.size() == 1U << 20U);
  CHECK(found.cut_off == Approx(0.5));
  CHECK(!found.is_cut_by_choice);
}

TEST_CASE("a search of expressions scores every one of its starts") {
  const Expression needle = words("(join (rest (pick (join a x))) (G b))").words[0];
  const auto fit = [&](const Expression& one) { return one == needle ? 0.0 : -10.0; };
  SearchOptions how{.starts = std::vector(500, words("a").words[0])};
  how.starts.push_back(needle);
  CHECK(search(rule_table<Mixed>, NoData{}, fit, {.steps = 5}, how).best[0].hypothesis == needle);
  how.size_cap = 3;
  CHECK_THROWS_AS(search(rule_table<Mixed>, NoData{}, fit, {.steps = 5}, how), Error);
}

TEST_CASE("a search goes on from its starts") {
  const Lexicon needle = words("(join (rest (pick (join a x))) (G (if flip b (M x))))", "b");
  const auto search_from = [&](const Lexicon& start, std::size_t size_cap = 64) {
    const auto fit = [&](const Lexicon& one) {
      return (one.words[0] == needle.words[0] ? 0.0 : -10.0) + (one == needle ? 1 : 0);
    };
    return search(Lexicons{rule_table<Mixed>, 2, {start}}, NoData{}, fit, {.steps = 4000},
                  {.top = 1, .threads = 1, .size_cap = size_cap});
  };
  CHECK(search_from({{needle.words[0], words("a").words[0]}}).best[0].hypothesis == needle);
  CHECK_THROWS_AS(search_from({{needle.words[0]}}), Error);
  CHECK_THROWS_AS(search_from({{needle.words[0], Expression()}}), Error);
  CHECK_THROWS_AS(search_from(needle, 5), Error);
}

}  // namespace resumption_test
