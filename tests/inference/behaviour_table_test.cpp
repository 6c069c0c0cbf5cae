#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/inference/impl/cheapest_first.hpp>
#include <mentalese/inference/impl/convolution.hpp>
#include <mentalese/learner/prior_mass.hpp>
#include <mentalese/mentalese.hpp>

#include "support/grammars.hpp"

namespace behaviour_table_test {

using namespace mentalese;

struct Logic {
  using start = bool;
  static constexpr auto rules = extend<Connectives>(
      equivalence(weight{0}), rule<"f1">([](int x) { return (x & 8) != 0; }, weight{2}),
      rule<"f2">([](int x) { return (x & 4) != 0; }, weight{2}),
      rule<"f3">([](int x) { return (x & 2) != 0; }, weight{2}),
      rule<"f4">([](int x) { return (x & 1) != 0; }, weight{2}));
};

// It has a lazy child, a primitive that fails, a constant, and a second type.
struct Clock {
  using start = int;
  static constexpr auto rules = mentalese::rules(
      rule<"x", int(input<int>)>([](int x) { return x; }, weight{3}),
      constant<"n", int>(UniformInteger(0, 2), weight{2.5}),
      rule<"+">([](int a, int b) { return (a + b) % 3; }),
      rule<"/">([](int a, int b) { return b == 0 ? std::nullopt : std::optional(a / b); },
                weight{0.7}),
      lazy_if<int, bool>(weight{0.3}), rule<"zero?">([](int a) { return a == 0; }));
};

struct Lets {
  using start = int;
  static constexpr auto rules = mentalese::rules(
      rule<"x", int(input<int>)>([](int x) { return x; }, weight{2}), variable<int, "y">(),
      let<int, int>(weight{0.5}), rule<"*">([](int a, int b) { return (a * b + 1) % 7; }));
};

struct Words {
  using start = std::uint64_t;
  using Word = std::uint64_t;
  using Pair = std::array<Word, 2>;
  static constexpr auto rules = mentalese::rules(
      rule<"x">([](const Pair& in) { return in[0]; }),
      rule<"y">([](const Pair& in) { return in[1]; }),
      rule<"+">([](Word a, Word b) { return a + b; }),
      rule<"*">([](Word a, Word b) { return a * b; }),
      rule<"^">([](Word a, Word b) { return a ^ b; }), rule<"half">([](Word a) { return a >> 1U; }),
      rule<"if-odd">([](Word a, Word b, Word c) { return a % 2 == 1 ? b : c; }));
};

struct Text : nonterminal<std::string> {};

struct Names {
  using start = Text;
  static constexpr auto rules = mentalese::rules(
      rule<"name", Text(input<std::string>)>([](const std::string& name) { return name; }),
      rule<"dot", Text()>([] { return std::string("."); }),
      rule<"first">([](const std::string& s) { return s.substr(0, 1); }),
      rule<"rest">([](const std::string& s) { return s.substr(s.empty() ? 0 : 1); }),
      rule<"++">([](const std::string& a, const std::string& b) { return a + b; }));
};

template <class G>
auto outputs_of(const Expression& expression, const std::vector<int>& inputs) {
  std::vector<decltype(evaluate<G>(expression, 0))> outputs;
  outputs.reserve(inputs.size());
  for (const int input : inputs) outputs.push_back(evaluate<G>(expression, input));
  return outputs;
}

// Against every expression, listed from the top down and evaluated one input at a time.
template <class G>
void check_cheapest(const std::vector<int>& inputs, const Pcfg& grammar = rule_table<G>) {
  const PcfgPrior prior(grammar);
  std::map<decltype(outputs_of<G>({}, {})), double> expected;
  double last = 0;
  for (const Expression& one : enumerate_by_prior(grammar, 3000))
    expected.emplace(outputs_of<G>(one, inputs), last = -prior(one));
  std::erase_if(expected, [&](const auto& row) { return row.second > last - 1e-6; });
  const auto table = behaviour_table<G>(
      inputs, {.cheapest = Cheapest::likeliest, .max_cost = last - 1e-6}, grammar);
  REQUIRE(table.rows.size() == expected.size());
  REQUIRE(expected.size() > 4);
  for (const auto& row : table.rows) {
    const auto outputs = outputs_of<G>(row.expression, inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) CHECK(row.values[i] == outputs[i]);
    CHECK(row.cost == doctest::Approx(expected.at(outputs)));
    CHECK(row.cost == doctest::Approx(-prior(row.expression)));
  }
}

TEST_CASE("a table has the likeliest expression for each behaviour") {
  const std::vector all{0, 1, 2, 3, 5, 6, 9, 12, 15};
  check_cheapest<Logic>(all);
  check_cheapest<Logic>(all, Pcfg(rule_table<Logic>, {0.3, 1.7, 0.9, 0.4, 2.2, 1.1, 3.3, 0.6}));
  std::vector many(70, 3);  // over one word of bits
  many.insert(many.end(), all.begin(), all.end());
  check_cheapest<Logic>(many, Pcfg(rule_table<Logic>).with_caps({{"and", 1}}));
  check_cheapest<Clock>({0, 1, 2});
  check_cheapest<Lets>({0, 2, 3, 5});
}

TEST_CASE("a table has the shortest formula of every Boolean function, and knows when it has all") {
  const auto table = behaviour_table<Logic>(std::vector{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(table.complete);
  CHECK(table.rows.size() == 256);
  std::map<std::string, double> shortest;
  for (const Expression& one : enumerate_by_size(rule_table<Logic>, 6))
    shortest.emplace(to_string(bit_sliced<Logic>(std::vector{0, 1, 2, 3, 4, 5, 6, 7})(one)),
                     one.size());
  for (const auto& row : table.rows) {
    CHECK(row.proven);
    CHECK(row.cost == row.expression.size());
    const auto listed = shortest.find(to_string(row.values));
    CHECK((listed == shortest.end() ? row.cost > 6 : row.cost == listed->second));
  }
  const auto few = behaviour_table<Logic>(std::vector{0, 1, 2, 3, 4, 5, 6, 7}, {.rows = 5});
  CHECK_FALSE(few.complete);
  CHECK(few.rows.size() == 8);  // four leaves, and their negations
  const auto small = behaviour_table<Logic>(std::vector{0, 1, 2, 3, 4, 5, 6, 7}, {.size_cap = 2});
  CHECK_FALSE(small.complete);
  CHECK(small.rows.size() == 8);
  CHECK_THROWS_WITH_AS(behaviour_table<Logic>(std::vector{0}, {.sums = true, .size_cap = 2}),
                       doctest::Contains("no size cap"), Error);
}

TEST_CASE("a table of endless behaviours ends at its limits, and says what it cannot prove") {
  const std::vector<Words::Pair> inputs{{123456789, 987654321}, {55555, 31337}};
  CHECK(behaviour_table<Words>(inputs, {.max_bytes = 1 << 20}).rows.size() < 50'000);
  CHECK_FALSE(behaviour_table<Words>(inputs, {.budget = {.steps = 1000}}).complete);
  CHECK_ERROR(behaviour_table<Words>(inputs, {.sums = true}), "too many behaviours");
  CHECK_ERROR(behaviour_table<Lets>(std::vector{1}, {.sums = true}), "no exact sum over");
  const auto lets = behaviour_table<Lets>(std::vector{0, 2, 3, 5}, {.max_cost = 9});
  CHECK_FALSE(lets.complete);
  CHECK(lets.rows.front().proven);
  CHECK_FALSE(lets.rows.back().proven);
  CHECK_ERROR(lets.posterior([](const auto&) { return 0.0; }), "sums");
}

TEST_CASE("the sums give the exact posterior of Medin and Schaffer's structure") {
  const std::vector accepted{.9757, .9131, .5762, .4749, .9834, .9255, .5540, .4665,
                             .5762, .4749, .1630, .0545, .5540, .4665, .1146, .0259};
  const auto likelihood = [](const Bits& says) {
    double sum = 0;
    for (std::size_t i = 0; i < 9; ++i) sum += std::log(says[i] == (i < 5) ? 0.875 : 0.125);
    return sum;
  };
  for (const int asked : {0, 10}) {
    const std::vector objects{1, 5, 4, 2, 8, 3, 9, 14, 15, asked};
    const auto table = behaviour_table<Logic>(objects, {.sums = true});
    CHECK(table.log_evidence(likelihood) == doctest::Approx(-8.146427).epsilon(1e-7));
    for (std::size_t i = 0; const double mean : table.predictions(likelihood))
      CHECK(std::abs(mean - accepted[static_cast<std::size_t>(objects[i++])]) < 5.1e-5);
  }
}

template <class G>
void check_sums_by_listing(const std::vector<int>& inputs, const Pcfg& grammar) {
  std::map<decltype(outputs_of<G>({}, {})), double> expected;
  const PcfgPrior prior(grammar);
  for_each_expression(grammar, [&](const Expression& one) {
    expected[outputs_of<G>(one, inputs)] += std::exp(prior(one));
    return true;
  });
  const auto table = behaviour_table<G>(inputs, {.sums = true}, grammar);
  REQUIRE(table.rows.size() == expected.size());
  for (const auto& row : table.rows)
    CHECK(row.log_mass == doctest::Approx(std::log(expected.at(row.values))).epsilon(1e-9));
}

TEST_CASE("the sums are those of a listing, with caps, failures, constants and binders") {
  check_sums_by_listing<Clock>({0, 1, 2},
                               Pcfg(rule_table<Clock>).with_caps({{"+", 1}, {"/", 1}, {"if", 0}}));
  check_sums_by_listing<Lets>({0, 2, 3}, Pcfg(rule_table<Lets>).with_caps({{"let", 1}, {"*", 2}}));
}

TEST_CASE("the masses sum to the probability of ending, even for a critical grammar") {
  // With leaves of probability l, and connectives of two children c, that is min(1, l / c).
  for (const auto [leaves, total] : {std::array{0.25, 0.5}, {0.5, 1.0}, {2.0, 1.0}}) {
    const Pcfg grammar(rule_table<Logic>, {1, 1, 1, 0, leaves, leaves, leaves, leaves});
    const auto table = behaviour_table<Logic>(std::vector{0, 3, 5, 9, 14}, {.sums = true}, grammar);
    CHECK(table.log_evidence([](const Bits&) { return 0.0; }) ==
          doctest::Approx(std::log(total)).epsilon(1e-6));
  }
}

TEST_CASE("a convolution is the sum over all pairs, in each role") {
  Random random(1);
  for (const std::array<unsigned, 5> gates :
       {std::array{8U, 8U, 8U, 8U, 8U}, {6U, 9U, 9U, 6U, 9U}, {13U, 6U, 7U, 10U, 1U}}) {
    std::vector<detail::Convolution::Connective> connectives(5);
    for (unsigned i = 0; i < 20; ++i)
      connectives[i / 4][i / 2 % 2][i % 2] = gates[i / 4] >> (i % 4) & 1U;
    std::array<std::vector<double>, 3> given;
    for (unsigned i = 0; i < 96; ++i)
      given[i / 32].push_back(std::exp(20 * random.log_uniform() / 3));
    for (std::size_t role = 0; role < 3; ++role) {
      std::vector<double> expected(32);
      for (unsigned pair = 0; pair < 1024; ++pair) {
        std::array at{pair / 32, pair % 32, 0U};
        for (unsigned i = 0; i < 5; ++i)
          at[2] |= (gates[i] >> (2 * (at[0] >> i & 1U) + (at[1] >> i & 1U)) & 1U) << i;
        expected[at[role]] +=
            given[(role + 1) % 3][at[(role + 1) % 3]] * given[(role + 2) % 3][at[(role + 2) % 3]];
      }
      const auto found =
          detail::Convolution(connectives)(role, given[(role + 1) % 3], given[(role + 2) % 3]);
      for (std::size_t i = 0; i < 32; ++i)
        CHECK(std::abs(found[i] - expected[i]) <= 1e-13 * expected[i]);
    }
  }
}

template <class Values>
void check_gradient(const BehaviourTable<Values>& table, const Numbers& at) {
  std::vector<Term> weights;
  mentalese::Values values;
  for (const double weight : at) {
    weights.emplace_back(Parameter{to_text(weights.size()), 1, 0});
    values[to_text(values.size())] = weight;
  }
  Random random(2);
  Numbers pulls(table.rows.size());
  for (double& pull : pulls) pull = random.normal();
  const Term total = Term(pulls) * log(behaviour_masses(table, weights));
  mentalese::Values slopes;
  mentalese::Values unused;
  total.total(values, slopes);
  for (auto& [name, value] : values) {
    value += 1e-5;
    const double above = total.total(values, unused);
    value -= 2e-5;
    CHECK(slopes[name] ==
          doctest::Approx((above - total.total(values, unused)) / 2e-5).epsilon(1e-4));
    value += 1e-5;
  }
}

TEST_CASE("the masses have their exact gradient, whether or not every draw ends") {
  const Pcfg all = Pcfg(rule_table<Logic>).with_weights({{"iff", 1}});
  const auto logic = behaviour_table<Logic>(std::vector{0, 3, 5, 6, 9, 14}, {.sums = true}, all);
  check_gradient(logic, {1, 0.5, 0.7, 0.4, 2, 1, 3, 1.5});
  check_gradient(logic, {3, 2, 0.7, 1.4, 0.2, 1, 0.6, 0.5});
  check_gradient(behaviour_table<Clock>(std::vector{0, 1}, {.sums = true}),
                 {1, 0.5, 1.5, 0.7, 0.8, 1});
}

struct Sums {
  using start = bool;
  static constexpr auto rules = mentalese::rules(rule<"odd">([](int n) { return n % 2 == 1; }),
                                                 rule<"or">([](bool a, bool b) { return a || b; }));
};

TEST_CASE("a discount multiplies each node's probability") {
  const auto table = behaviour_table<Sums>(std::vector{0, 1}, {.sums = true});
  // The least root of m = z (1 + m^2) / 2.
  for (const double z : {0.5, 0.9999}) {
    CHECK(behaviour_masses(table, {1.0, 1.0}, z)({}).at(0) ==
          doctest::Approx((1 - std::sqrt(1 - z * z)) / z));
  }
  CHECK_THROWS_AS(behaviour_masses(table, {1.0, 1.0}, 1.5), Error);
}

template <class Target>
Examples<Words::Pair, Words::Word> examples_of(std::size_t count, const Target& target) {
  Examples<Words::Pair, Words::Word> examples;
  for (Random random(count); examples.size() < count;) {
    const Words::Pair input{random(), random()};
    examples.push_back({input, target(input[0], input[1])});
  }
  return examples;
}

TEST_CASE("a search finds a program whose output hides its parts, and proves it the best") {
  const auto target = [](auto x, auto y) { return (x + y) * (x ^ y >> 1U); };
  const auto result =
      search(model_of<Words>(noisy_outputs(examples_of(8, target))), {.steps = 40'000});
  CHECK(result.proven);
  CHECK(result.settled());
  CHECK(result.best[0].hypothesis.size() == 8);
  for (const auto& [input, output] : examples_of(20, target))
    CHECK(evaluate<Words>(result.best[0].hypothesis, input) == output);
}

TEST_CASE("a search assembles a program that is far too large to list") {
  const auto target = [](auto x, auto y) {
    if (x % 2 == 1) return y % 2 == 1 ? x * y + x : (x >> 1U) + y;
    return (y >> 1U) % 2 == 1 ? (x + y) * y : (x ^ y) + y;
  };
  const auto branches =
      search(model_of<Words>(noisy_outputs(examples_of(100, target))), {.steps = 4000});
  CHECK_FALSE(branches.proven);
  for (const auto& [input, output] : examples_of(20, target))
    CHECK(evaluate<Words>(branches.best[0].hypothesis, input) == output);

  const auto spelt = [](const std::string& s) {
    return join_text(s[0], '.', s[1], '.', s[2], '.', s.substr(3), s);
  };
  Examples<std::string, std::string> names;
  for (const char* name : {"alpha", "bravo", "charlie", "delta"})
    names.push_back({name, spelt(name)});
  const auto pieces =
      search(model_of<Names>(noisy_outputs(names, RightOrWrong(1))), {.steps = 2000});
  CHECK(evaluate<Names>(pieces.best[0].hypothesis, std::string("foxtrot")) == spelt("foxtrot"));
}

struct Guarded {
  struct Inverse : nonterminal<int> {};
  using start = int;
  static constexpr auto rules =
      mentalese::rules(rule<"x", int(input<int>)>([](int x) { return x; }),
                       rule<"unless-zero", int(input<int>, lazy<Inverse>)>(
                           [](int x, auto then) { return x == 0 ? 0 : then(); }),
                       rule<"over-x", Inverse(input<int>, int)>([](int x, int a) {
                         return x == 0 ? throw Error("unguarded") : 12 * a / x % 100;
                       }));
};

struct Titles {
  using start = Text;
  static constexpr auto rules = extend<Names>(
      rule<"long?">([](const std::string& s) { return s.size() > 5; }),
      rule<"if">([](bool a, const std::string& b, const std::string& c) { return a ? b : c; }));
};

TEST_CASE("a search assembles a conditional whose branches are themselves assembled") {
  const auto spelt = [](const std::string& s) {
    return s.size() > 5 ? join_text(s[0], '.', s[1], '.', s[2], '.')
                        : join_text(s, '.', s[1], s, s[0]);
  };
  Examples<std::string, std::string> names;
  for (const char* name : {"alpha", "bravo", "charlie", "delta", "foxtrot", "juliet", "november"})
    names.push_back({name, spelt(name)});
  const auto found =
      search(model_of<Titles>(noisy_outputs(names, RightOrWrong(1))), {.steps = 2000});
  for (const std::string name : {"oscar", "uniform"})
    CHECK(evaluate<Titles>(found.best[0].hypothesis, name) == spelt(name));
}

TEST_CASE("a table runs no primitive on an input that a guard keeps from it") {
  const auto table = behaviour_table<Guarded>(std::vector{0, 2, 3}, {.max_cost = 7});
  REQUIRE(table.rows.size() == 4);
  CHECK(table.rows[2].values == std::vector{0, 72, 48});
}

TEST_CASE("a frozen table goes on finding expressions, in no more memory") {
  const std::vector<Words::Pair> inputs{{123456789, 987654321}, {55555, 31337}};
  detail::Columns<Words, Words::Pair> columns(rule_table<Words>, inputs, 0);
  detail::SubtreeTable table(rule_table<Words>, columns);
  detail::CheapestFirst order(table, [](const auto& /*way*/) { return 1.0; });
  std::size_t kept = 0;
  std::size_t later = 0;
  const auto found = [&](const detail::CheapestFirst::Found& one) {
    if (!table.is_frozen() || ++later % 100 != 0) return;
    const auto values = columns.outputs(table.places[0].entries[one.entry].behaviour).values;
    CHECK(values[1] == evaluate<Words>(table.spell(one.way, one.children), inputs[1]));
  };
  CHECK_FALSE(order.grow(found, [&] {
    if (order.cost == 4 && !table.is_frozen()) {
      table.freeze();
      kept = table.places[0].entries.size();
    }
    return true;
  }));
  CHECK(later > 100 * kept);
  CHECK(table.places[0].entries.size() == kept);
}

}  // namespace behaviour_table_test
