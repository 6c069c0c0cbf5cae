// The search's fitting of real constants, against optima that are known in closed form.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/inference/search.hpp>
#include <mentalese/model/batch_likelihood.hpp>
#include <mentalese/model/gaussian_noise.hpp>

#include "support/grammars.hpp"

namespace constants_test {

using namespace known;
using doctest::Approx;

struct Real : nonterminal<double> {};
struct Rate : nonterminal<double> {};

struct Curves {
  using start = Real;
  static constexpr auto rules = mentalese::rules(
      rule<"x", Real(input<double>)>([](double x) { return x; }, weight{2}),
      constant<"c", Real>(Cauchy(0, 1), weight{2}), constant<"rate", Rate>(UniformReal(0, 1)),
      rule<"decay", Real(Rate, input<double>)>([](double r, double x) { return std::exp(-r * x); }),
      rule<"+", Real(Real, Real)>([](double a, double b) { return a + b; }),
      rule<"*", Real(Real, Real)>([](double a, double b) { return a * b; }));
};

constexpr const RuleTable& curves = rule_table<Curves>;

auto likelihood_of(double (*curve)(double), double noise) {
  std::vector<Datum<double, double>> data;
  data.reserve(12);
  for (int i = 0; i < 12; ++i)
    data.push_back({0.5 * i, curve(0.5 * i) + (i % 2 == 0 ? noise : -noise)});
  return batch_likelihood<Curves>(data, GaussianNoise(1e-3));
}

// Both with the residuals and from the scores alone.
template <class Check>
void search_both_ways(double (*curve)(double), double noise, std::size_t size_cap, Check check) {
  auto likelihood = likelihood_of(curve, noise);
  const auto opaque = [likelihood](const Expression& e) mutable { return likelihood(e); };
  const SearchOptions options{.threads = 1, .size_cap = size_cap};
  check(search(curves, PcfgPrior(curves), likelihood, {.steps = 6000}, options));
  check(search(curves, PcfgPrior(curves), opaque, {.steps = 6000}, options));
}

TEST_CASE("a line's constants are those of least squares, however far out in their prior") {
  // By the normal equations, errors that alternate tilt the line by -12/143 of their size.
  const double slope = 1234.5 - 12.0 / 143 * 0.01;
  search_both_ways([](double x) { return 1234.5 * x - 77; }, 0.01, 5,
                   [&](const auto& found) {
                     const auto at = [&](double x) {
                       return evaluate<Curves>(found.best[0].hypothesis, x);
                     };
                     CHECK(std::abs(at(1) - at(0) - slope) < 2e-5);
                     CHECK(std::abs(at(2.75) - (1234.5 * 2.75 - 77)) < 2e-5);
                   });
}

TEST_CASE("constants inside a curve are fitted, and the top list has each shape once") {
  search_both_ways([](double x) { return 0.4 + 2.5 * std::exp(-0.7 * x); }, 0, 6,
                   [](const auto& found) {
                     CHECK(std::abs(evaluate<Curves>(found.best[0].hypothesis, 20.0) - 0.4) < 1e-3);
                     std::set<std::vector<RuleId>> shapes;
                     for (const auto& one : found.best) {
                       std::vector<RuleId> shape;
                       for (const Node& node : one.hypothesis.nodes()) shape.push_back(node.rule);
                       shapes.insert(shape);
                       CHECK(one.log_prior == PcfgPrior(curves)(one.hypothesis));
                     }
                     CHECK(shapes.size() == 10);
                   });
}

TEST_CASE("a constant whose best value is outside its prior goes to the edge") {
  search_both_ways([](double x) { return std::exp(-1.1 * x); }, 0, 2,
                   [](const auto& found) {
                     CHECK(found.best[0].hypothesis[1].number() <= 1);
                     CHECK(found.best[0].hypothesis[1].number() > 0.999);
                   });
}

TEST_CASE("a constant is found where the likelihood has steps and no slope") {
  const auto stairs = [](const Expression& e) {
    return -10 * std::abs(std::floor(20 * evaluate<Curves>(e, 0.0)) - 147);
  };
  const auto found = search(curves, PcfgPrior(curves), stairs, {.steps = 6000}, {.size_cap = 1});
  CHECK(found.best[0].log_likelihood == 0);
}

TEST_CASE("the Cauchy distribution has its density and its quartiles") {
  const Cauchy cauchy(3, 2);
  CHECK(cauchy.log_probability(5) == Approx(-std::log(4 * std::numbers::pi)));
  Random random(1);
  int below = 0;
  for (int draw = 0; draw < 10'000; ++draw) below += cauchy.sample(random) < 1 ? 1 : 0;
  CHECK(std::abs(below - 2500) < 150);
  CHECK_ERROR(Cauchy(0, 0), "positive");
}

}  // namespace constants_test
