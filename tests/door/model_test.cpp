// The core's front door, against answers that are worked out here by other means.
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/mentalese.hpp>

namespace door_model_test {

using namespace mentalese;
using doctest::Approx;

struct Toy {
  bool red;
  int legs;

  [[nodiscard]] bool walks() const { return legs > 0; }
};

struct Toys {
  using start = bool;
  static constexpr auto rules =
      extend<Connectives>(rule<"red">(&Toy::red, weight{3}),
                          rule<"biped">([](Toy toy) { return toy.legs == 2; }, weight{3}));
};

const Examples<Toy> seen{{{true, 2}, false}, {{true, 4}, true}, {{false, 4}, false}};

// The posterior of every expression of up to six nodes, one input at a time.
std::map<std::string, double> by_hand() {
  std::map<std::string, double> shares;
  double total = 0;
  for (const Expression& one : enumerate_by_size(rule_table<Toys>, 6)) {
    double weight = 1;
    for (const Node& node : one.nodes()) weight *= node.size == 1 ? 3.0 / 9 : 1.0 / 9;
    for (const auto& [toy, label] : seen) weight *= evaluate<Toys>(one, toy) == label ? 0.95 : 0.05;
    total += shares[to_string(one)] = weight;
  }
  for (auto& [text, share] : shares) share /= total;
  return shares;
}

TEST_CASE("one model gives one posterior by enumeration, search and sampling") {
  const auto model = model_of<Toys>(noisy_labels(seen, {.alpha = 0.9})).with_size_cap(6);
  const std::map<std::string, double> right = by_hand();
  const auto exact = exact_posterior(model, 5);
  CHECK(exact.exhaustive);
  REQUIRE(exact.best.size() == 5);
  for (const auto& one : exact.best)
    CHECK(one.posterior == Approx(right.at(to_string(one.hypothesis))));
  CHECK(search(model, {.steps = 20'000}).best[0].posterior == Approx(exact.best[0].posterior));
  CHECK(model.score(exact.best[0].hypothesis).log_posterior() ==
        Approx(exact.best[0].log_posterior()));

  std::map<std::string, double> visits;
  for (const auto& one : sample(model) | drop(1000) | stride(2) | take(40'000)) {
    visits[to_string(one.hypothesis)] += 1 / 4e4;
  }
  double overlap = 0;
  for (const auto& [text, share] : visits) overlap += std::min(share, right.at(text));
  CHECK(overlap > 0.95);

  auto particles = particles_of(model, Random(1), {.particles = 20'000});
  particles.observe(model.likelihood);
  double of_red = 0;
  for (const auto& one : particles.particles())
    of_red += to_string(one.hypothesis) == "red" ? one.weight : 0;
  CHECK(std::abs(of_red - right.at("red")) < 0.02);
  CHECK_THROWS_WITH_AS(exact_posterior(model.with_size_cap(20)),
                       doctest::Contains("lower its size cap"), Error);
}

TEST_CASE("a result prints its ideas, and says if it has not settled") {
  const auto model = model_of<Toys>(noisy_labels(seen, {.alpha = 0.999}));
  std::ostringstream settled;
  std::ostringstream hasty;
  settled << search(model, {.steps = 200'000}, {.top = 1});
  hasty << search(model.with_prior(DirichletPrior(rule_table<Toys>)), {.steps = 100});
  CHECK(settled.str().starts_with("posterior  idea\n   0.9"));
  CHECK(settled.str().find("settled") == std::string::npos);
  CHECK(hasty.str().ends_with("give it more steps.\n"));
}

struct Truth : nonterminal<bool> {};

std::optional<int> half(int n) { return n % 2 == 0 ? std::optional(n / 2) : std::nullopt; }

struct Mixed {
  using start = Truth;
  static constexpr auto rules = extend<Connectives>(
      rule<"walks">(&Toy::walks), rule<"legs">(&Toy::legs), rule<"half">(half),
      rule<"<">(std::less<int>{}), constant<"n", int>(UniformInteger(0, 3)), lazy_if<int, bool>());
};

TEST_CASE("signatures are deduced, and a plain type finds its nonterminal") {
  const RuleTable& table = rule_table<Mixed>;
  CHECK(table.nonterminals.size() == 2);
  CHECK(describe(table, find_rule(table, "<")) == "Truth -> (< int int)");
  CHECK(describe(table, find_rule(table, "if")) == "int -> (if Truth int int)");
  const Expression few = parse(table, "(and walks (< (half legs) 2))");
  CHECK(evaluate<Mixed>(few, Toy{true, 2}) == true);
  CHECK(evaluate<Mixed>(few, Toy{true, 4}) == false);
  CHECK(evaluate<Mixed>(few, Toy{true, 3}) == std::nullopt);
}

TEST_CASE("a grammar can do without some rules") {
  using Conjunctions = without<Toys, "or", "not">;
  CHECK(rule_table<Conjunctions>.rules.size() == 3);
  CHECK(evaluate<Conjunctions>(parse(rule_table<Conjunctions>, "(and red biped)"), Toy{true, 2}));
  CHECK_THROWS_AS(parse(rule_table<Conjunctions>, "(not red)"), ParseError);
  CHECK_THROWS_AS(model_of<Toys>(NoData{}, rule_table<Conjunctions>), Error);
}

struct Sums {
  using start = int;
  static constexpr auto rules =
      mentalese::rules(rule<"x", int(input<int>)>([](int x) { return x; }, weight{2}),
                       rule<"1">([] { return 1; }, weight{2}),
                       rule<"+">([](int a, int b) { return (a + b) % 10'000; }));
};

struct Loops : Sums {
  static constexpr auto rules = extend<Sums>(recurse<"F", int(int)>());
};

struct Numbers {
  using start = bool;
  static constexpr auto rules = mentalese::rules(rule<"even">([](int n) { return n % 2 == 0; }),
                                                 rule<"fourth">([](int n) { return n % 4 == 0; }));
};

struct Coins {
  using start = std::string;
  static constexpr auto rules = mentalese::rules(
      rule<"heads">([] { return std::string("H"); }),
      rule<"coin", std::string(service<Chance>)>([](Chance& c) { return c.flip() ? "H" : "T"; }));
};

TEST_CASE("each kind of data has the likelihood that it describes") {
  const auto outputs = noisy_outputs(Examples<int, int>{{1, 3}, {2, 5}, {3, 0}}, RightOrWrong(0.9));
  const auto of = [](const auto& model, const char* text) {
    return std::exp(model.score(parse(model.grammar.table(), text)).log_likelihood);
  };
  CHECK(of(model_of<Sums>(outputs), "(+ 1 (+ x x))") == Approx(0.9 * 0.9 * 0.1));
  CHECK(of(model_of<Loops>(outputs), "(+ 1 (+ x x))") == Approx(0.9 * 0.9 * 0.1));
  CHECK(of(model_of<Loops>(outputs), "(F x)") == 0);

  const auto fourths = positive_examples<int>({4, 8}, {1, 2, 3, 4, 5, 6, 7, 8}, {.alpha = 1});
  CHECK(exact_posterior(model_of<Numbers>(fourths)).best[0].posterior == Approx(0.8));
  CHECK_THROWS_AS(positive_examples<int>({9}, {1, 2}), Error);

  const auto tosses = model_of<Coins>(generated_examples<std::string>({"H", "H", "H"}));
  CHECK(exact_posterior(tosses).best[0].posterior == Approx(8.0 / 9));
  CHECK(describe(rule_table<Coins>, 0) == "string -> heads");
}

using Row = std::vector<int>;

struct Columns {
  using start = bool;
  static constexpr auto rules = extend<Connectives>(
      rule<"column", bool(Row, family_index)>(
          [](const Row& row, std::size_t i) { return row[i] > 0; }),
      rule<"fails", bool(Row)>([](const Row&) { return std::optional<bool>(); }, weight{0}));
};

TEST_CASE("a family made at run time is the same rules to every evaluator") {
  const RuntimeTable table(rule_table<Columns>,
                           {.families = {{"column", {"red", "tall", "furry"}}}});
  CHECK(table.rules.size() == 7);
  CHECK(PcfgPrior(table)(parse(table, "furry")) == Approx(-std::log(6)));
  std::vector<Row> rows;
  rows.reserve(200);
  for (int i = 0; i < 200; ++i) rows.push_back({i & 1, i & 2, i & 4});
  const auto sliced = bit_sliced<Columns>(rows, table);
  auto columns = batch<Columns>(rows);
  CHECK(to_string(sliced(parse(table, "(and furry (not tall))"))).starts_with("0000110000001100"));
  CHECK(to_string(sliced(parse(table, "(or tall fails)"))).starts_with("00110011"));
  const Generator generator(table);
  Random random(1);
  int mismatches = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Expression drawn = generator(random);
    CHECK((sliced.slices(drawn) && parse(table, to_string(drawn)) == drawn));
    const Bits fast = sliced(drawn);
    const auto values = columns(drawn).values;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      mismatches += evaluate<Columns>(drawn, rows[i]) == fast[i] && values[i] == fast[i] ? 0 : 1;
    }
  }
  CHECK(mismatches == 0);

  Examples<Row> labelled;
  for (const Row& row : rows) labelled.push_back({row, row[2] > 0});
  const auto model = model_of<Columns>(noisy_labels(labelled), table);
  CHECK(to_string(search(model, {.steps = 2000}).best[0].hypothesis) == "furry");
  CHECK_THROWS_AS(bit_sliced<Columns>(rows)(parse(table, "furry")), Error);
  CHECK_THROWS_AS(RuntimeTable(rule_table<Columns>, {.families = {{"not", {"a"}}}}), Error);
  CHECK_THROWS_AS(RuntimeTable(rule_table<Columns>, {.families = {{"column", {"a", "a"}}}}), Error);
}

}  // namespace door_model_test
