// Steps of symbolic regression on 100 simulated points, with the primitives, weights and size cap
// that Fleet uses for Feynman's equations.

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include <mentalese/grammar/maths.hpp>
#include <mentalese/inference/insert_delete.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/inference/regenerate.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/model/batch_likelihood.hpp>
#include <mentalese/model/gaussian_noise.hpp>
#include <mentalese/model/priors.hpp>

#include "measures.hpp"

namespace bench::regression {
namespace {

using Point = std::array<double, 3>;

struct Real : nonterminal<double> {};

struct Formulas {
  using start = Real;
  static constexpr auto rules = mentalese::rules(
      rule<"x", Real(input<Point>)>([](const Point& point) { return point[0]; }),
      rule<"y", Real(input<Point>)>([](const Point& point) { return point[1]; }),
      rule<"z", Real(input<Point>)>([](const Point& point) { return point[2]; }),
      rule<"1", Real()>([] { return 1.0; }), rule<"0.5", Real()>([] { return 0.5; }),
      rule<"tau", Real()>([] { return 2 * std::numbers::pi; }),
      constant<"real", Real>(Cauchy(0, 1), weight{0}),
      rule<"+", Real(Real, Real)>([](double a, double b) { return a + b; }),
      rule<"-", Real(Real, Real)>([](double a, double b) { return a - b; }),
      rule<"*", Real(Real, Real)>([](double a, double b) { return a * b; }),
      rule<"/", Real(Real, Real)>([](double a, double b) { return a / b; }),
      rule<"minus", Real(Real)>([](double a) { return -a; }), rule<"exp", Real(Real)>(maths::exp),
      rule<"log", Real(Real)>(maths::log),
      rule<"root", Real(Real)>([](double a) { return std::sqrt(std::abs(a)); }),
      rule<"square", Real(Real)>([](double a) { return a * a; }, weight{0.5}),
      rule<"cube", Real(Real)>([](double a) { return a * a * a; }, weight{0.5}),
      rule<"tanh", Real(Real)>([](double a) { return std::tanh(a); }, weight{0.2}),
      rule<"sin", Real(Real)>(maths::sin, weight{0.2}),
      rule<"cos", Real(Real)>(maths::cos, weight{0.2}),
      rule<"asin", Real(Real)>([](double a) { return std::asin(a); }, weight{0.2}),
      rule<"acos", Real(Real)>([](double a) { return std::acos(a); }, weight{0.2}));
};

constexpr const RuleTable& grammar = rule_table<Formulas>;
constexpr std::size_t size_cap = 35;
constexpr std::size_t steps = 500'000;

struct Equation {
  double (*formula)(double x, double y, double z);
  Point lows;
  Point highs;
};

constexpr Equation i_10_7{
    [](double m, double v, double c) { return m / std::sqrt(1 - v * v / (c * c)); },
    {1, 1, 3},
    {5, 2, 10}};
constexpr Equation i_16_6{
    [](double c, double v, double u) { return (u + v) / (1 + u * v / (c * c)); },
    {1, 1, 1},
    {5, 5, 5}};
constexpr Equation i_37_4{
    [](double a, double b, double phase) { return a + b + 2 * std::sqrt(a * b) * std::cos(phase); },
    {1, 1, 1},
    {5, 5, 5}};

// The noise is 1% of the outputs' standard deviation, and the likelihood knows that.
auto likelihood_for(const Equation& equation) {
  Random random(1);
  std::vector<Datum<Point, double>> data(100);
  double mean = 0;
  double mean_square = 0;
  for (auto& [point, output] : data) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = std::lerp(equation.lows[i], equation.highs[i], random.uniform());
    }
    output = equation.formula(point[0], point[1], point[2]);
    mean += output / 100;
    mean_square += output * output / 100;
  }
  const double sd = 0.01 * std::sqrt(mean_square - mean * mean);
  for (auto& datum : data) datum.output += sd * random.normal();
  return batch_likelihood<Formulas>(data, GaussianNoise(sd));
}

void time_search(benchmark::State& state, const Equation& equation, const Pcfg& pcfg) {
  std::uint64_t seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(search(pcfg, PcfgPrior(pcfg), likelihood_for(equation),
                                    {.steps = steps},
                                    {.seed = ++seed, .threads = 1, .size_cap = size_cap}));
  }
  report_rate(state, "steps", steps);
}

void regression_search(benchmark::State& state, const Equation& equation) {
  time_search(state, equation, grammar);
}

// A step now includes the fitting of its real constants.
void regression_fitting(benchmark::State& state, const Equation& equation) {
  time_search(state, equation, Pcfg(grammar).with_weights({{"Real -> <real>", 1}}));
}

void regression_chain(benchmark::State& state, const Equation& equation) {
  time_steps(state, [&](std::uint64_t seed) {
    return Chain{Mixture({3, 1}, Regenerate(grammar, size_cap), InsertDelete(grammar, size_cap)),
                 PcfgPrior(grammar), likelihood_for(equation), Random(seed)};
  });
}

[[maybe_unused]] const bool registered = [] {
  for (const auto& [name, equation] :
       {std::pair{"I.10.7", i_10_7}, {"I.16.6", i_16_6}, {"I.37.4", i_37_4}}) {
    for (const auto& [kind, time] : {std::pair{"search", &regression_search},
                                     {"fitting", &regression_fitting},
                                     {"chain", &regression_chain}}) {
      benchmark::RegisterBenchmark(join_text("regression_", kind, '/', name).c_str(), time,
                                   equation)
          ->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench::regression
