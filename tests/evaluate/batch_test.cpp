// The whole-data evaluator and its likelihood, against one input at a time.
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/grammar/lazy_if.hpp>
#include <mentalese/grammar/maths.hpp>
#include <mentalese/inference/insert_delete.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/model/batch_likelihood.hpp>
#include <mentalese/model/gaussian_noise.hpp>

#include "support/grammars.hpp"

namespace batch_test {

using namespace known;
using doctest::Approx;
using Ints = std::vector<int>;

struct List : nonterminal<Ints> {};
struct Int : nonterminal<int> {};
struct Flag : nonterminal<bool> {};
struct Map : nonterminal<int(Int)> {};

// It has failure, binders, lazy children, constants, and a primitive that consumes its argument.
struct Lists {
  using start = List;
  static constexpr auto rules = mentalese::rules(
      argument<"xs", List(input<Ints>)>([](const Ints& xs) { return xs; }, weight{3}),
      rule<"push", List(List, Int)>([](Ints&& xs, int n) {
        xs.push_back(n);
        return xs;
      }),
      rule<"map", List(Map, List)>([](auto f, Ints xs) {
        for (int& x : xs) x = f(x);
        return xs;
      }),
      lazy_if<List, Flag>(weight{0.5}), let<List, List>(weight{0.5}), lambda<Map, Int>(),
      variable<Int, "n">(weight{2}), constant<"k", Int>(UniformInteger(0, 3)),
      rule<"last", Int(List)>(
          [](const Ints& xs) { return xs.empty() ? std::nullopt : std::optional(xs.back()); }),
      rule<"pick", Int(Flag, Int, Int)>([](bool f, int a, int b) { return f ? a : b; },
                                        weight{0.4}),
      rule<"odd", Flag(Int)>([](int n) { return n % 2 == 1; }));
};

struct Real : nonterminal<double> {};

struct Point {
  double x;
  std::size_t* reads;
};

struct Reals {
  using start = Real;
  static constexpr auto rules = mentalese::rules(
      rule<"x", Real(input<Point>)>([](Point p) { return ++*p.reads, p.x; }, weight{2}),
      constant<"c", Real>(Normal(0, 3), weight{2}),
      rule<"-", Real(Real, Real)>([](double a, double b) { return a - b; }),
      rule<"*", Real(Real, Real)>([](double a, double b) { return a * b; }),
      rule<"log", Real(Real)>(maths::log));
};

constexpr const RuleTable& reals = rule_table<Reals>;

std::vector<Datum<Point, double>> parabola(std::size_t count, std::size_t& reads) {
  std::vector<Datum<Point, double>> data;
  Random random(1);
  while (data.size() < count) {
    const double x = 3 * random.uniform();
    data.push_back({{x, &reads}, x * x - 1 + 0.3 * random.normal()});
  }
  return data;
}

TEST_CASE("a batch gives what evaluate gives, wherever earlier scans stopped") {
  const std::vector<Ints> inputs{{1, 2}, {}, {3}, {0, 5, 2}, {4, 4}, {}, {7}, {2, 1}};
  auto all = batch<Lists>(inputs);
  Chain walk{Regenerate(rule_table<Lists>, 30), Tempered(PcfgPrior(rule_table<Lists>), 3), NoData{},
             Random(1)};
  Random random(2);
  std::size_t failures = 0;
  std::size_t wrong = 0;
  for (int step = 0; step < 20'000; ++step) {
    walk.step();
    const Expression& expression = walk.current().hypothesis;
    const auto compare = [&](const BatchOutputs<Ints>& outputs) {
      for (std::size_t i = 0; i < outputs.values.size(); ++i) {
        const auto expected = evaluate<Lists>(expression, inputs[outputs.first + i]);
        failures += expected ? 0U : 1U;
        wrong += (outputs.failed(i) ? !expected : expected == outputs.values[i]) ? 0U : 1U;
      }
      return random.flip();
    };
    all.scan(expression, compare);
    if (step % 8 == 0) compare(all(expression));
    if (step == 10'000) all = decltype(all)(all);
  }
  CHECK(wrong == 0);
  CHECK(failures > 1000);
  CHECK_ERROR(all(parse(reals, "x")), "another grammar");
  CHECK(batch<Lists>(inputs, 2)(parse(rule_table<Lists>, "(map (lambda n1 n1) xs)")).failed(0));
}

struct Ends {
  using start = Int;
  static constexpr auto rules = mentalese::rules(
      rule<"first", Int(input<Ints>)>(
          [](const Ints& xs) { return xs.empty() ? std::nullopt : std::optional(xs[0]); }),
      rule<"last", Int(input<Ints>)>([](const Ints& xs) { return xs.at(xs.size() - 1); }),
      rule<"+", Int(Int, Int)>([](int a, int b) { return a + b; }));
};

TEST_CASE("a batch calls no primitive on an input whose run has failed") {
  auto all = batch<Ends>(std::vector<Ints>{{1, 2}, {}, {3}});
  for (const char* text : {"(+ first (+ last last))", "(+ (+ first last) last)"}) {
    const auto outputs = all(parse(rule_table<Ends>, text));
    CHECK(outputs.values[0] == 5);
    CHECK(outputs.failed(1));
    CHECK(outputs.values[2] == 9);
  }
  // What was passed over is not remembered as a failure.
  CHECK_THROWS_AS(all(parse(rule_table<Ends>, "(+ last last)")), std::out_of_range);
}

TEST_CASE("a batch likelihood is the plain one, and keeps to its cutoff") {
  std::size_t reads = 0;
  const auto predict = [](const Expression& e, const Point& p) { return evaluate<Reals>(e, p); };
  const auto absolute = [](double observed, double predicted) {
    return std::isnan(predicted) ? impossible : -std::abs(observed - predicted);
  };
  const Generator generate(reals);
  Random random(3);
  const auto same = [](double a, double b) { return a == b || a == Approx(b).epsilon(1e-12); };
  // With the most, the cache holds little more than one expression.
  for (const std::size_t count : {0U, 1U, 7U, 101U, 9001U}) {
    const auto data = parabola(count, reads);
    OutputLikelihood plain(predict, data, GaussianNoise(0.3));
    auto quick = batch_likelihood<Reals>(data, GaussianNoise(0.3));
    auto unbounded = batch_likelihood<Reals>(data, absolute);
    for (int draw = 0; draw < 200; ++draw) {
      const Expression expression = generate(random, 20);
      const double cutoff = -1000 * random.uniform();
      const double early = quick.unless_below(expression, cutoff);
      const double exact = quick(expression);
      CHECK(same(exact, plain(expression)));
      CHECK((early == exact || (exact < early && early < cutoff)));
      CHECK(exact <= quick.upper_bound());
      CHECK(unbounded.unless_below(expression, cutoff) ==
            OutputLikelihood(predict, data, absolute)(expression));
    }
  }
  CHECK_ERROR(batch_likelihood<Reals>(std::vector{Datum<Point, double>{{0, &reads}, NAN}},
                                      GaussianNoise(1)),
              "an observation must be finite");
}

TEST_CASE("a chain on a batch takes the plain one's path, and does not redo what it keeps") {
  std::size_t few = 0;
  std::size_t many = 0;
  const auto chain = [](const auto& likelihood) {
    return Chain{Mixture({1, 1}, Regenerate(reals), InsertDelete(reals)), PcfgPrior(reals),
                 likelihood, Random(4)};
  };
  auto quick = chain(batch_likelihood<Reals>(parabola(40, few), GaussianNoise(0.3)));
  auto plain = chain([data = parabola(40, many)](const Expression& e) {
    double sum = 0;
    for (const auto& [point, y] : data) sum += GaussianNoise(0.3)(y, evaluate<Reals>(e, point));
    return sum;
  });
  for (int step = 0; step < 10'000; ++step) REQUIRE(quick.step() == plain.step());
  CHECK(quick.current().hypothesis == plain.current().hypothesis);
  CHECK(quick.counts().moves > 20);
  CHECK(few * 100 < many);
}

TEST_CASE("an error bar widens the noise of its own datum") {
  std::size_t reads = 0;
  const auto data = parabola(30, reads);
  std::vector<double> bars;
  double expected = 0;
  for (const auto& [point, y] : data) {
    bars.push_back(1 + point.x);
    expected += GaussianNoise(0.3 * bars.back())(y, point.x);
  }
  auto likelihood = batch_likelihood<Reals>(data, GaussianNoise(0.3));
  likelihood.set_error_bars(bars);
  CHECK_ERROR(likelihood.set_error_bars({1}), "1 error bars but 30 data");
  CHECK_ERROR(likelihood.set_error_bars(std::vector<double>(30, 0)), "must be positive");
  CHECK(likelihood(parse(reals, "x")) == Approx(expected));
}

TEST_CASE("unknown noise is normal noise, integrated over its prior") {
  std::size_t reads = 0;
  const Expression square = parse(reals, "(* x x)");
  for (const std::size_t count : {1U, 2U, 5U, 6U}) {
    const auto data = parabola(count, reads);
    double integral = 0;
    constexpr double width = 0.002;
    for (int i = 0; i < 3000; ++i) {
      const double z = (i + 0.5) * width;
      const double given_z = batch_likelihood<Reals>(data, GaussianNoise(0.5 / z))(square);
      integral += width * std::sqrt(2 / std::numbers::pi) * std::exp(given_z - z * z / 2);
    }
    CHECK(batch_likelihood<Reals>(data, UnknownGaussianNoise(0.5))(square) ==
          Approx(std::log(integral)).epsilon(1e-4));
  }
}

}  // namespace batch_test
