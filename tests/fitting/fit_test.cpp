#include <cmath>
#include <cstdint>

#include <doctest/doctest.h>

#include <mentalese/study/fit.hpp>
#include <mentalese/study/sample_parameters.hpp>

#include "fixture.hpp"
#include "support/grammars.hpp"

namespace fit_test {

using namespace fixture;
using doctest::Approx;

TEST_CASE("the optimiser finds Rosenbrock's peak, and says when it has not") {
  const Objective valley = [](std::span<const double> x, std::span<double> gradient) {
    const double gap = x[1] - x[0] * x[0];
    gradient[0] = 2 * (1 - x[0]) + 400 * x[0] * gap;
    gradient[1] = -200 * gap;
    return -(1 - x[0]) * (1 - x[0]) - 100 * gap * gap;
  };
  const Optimum best = maximise(valley, {-1.2, 1});
  CHECK(best.converged);
  CHECK(best.x[0] == Approx(1));
  CHECK_FALSE(maximise(valley, {-1.2, 1}, {.max_evaluations = 5}).converged);
  CHECK_ERROR(maximise(valley, {std::nan(""), 1}), "not finite");
}

TEST_CASE("a slow climb follows the curvature, which may span ten orders of size") {
  constexpr std::size_t size = 80;
  std::size_t calls = 0;
  const Objective ridge = [&](std::span<const double> x, std::span<double> gradient) {
    ++calls;
    double value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double steepness = std::pow(10.0, static_cast<double>(i) / 8);
      const double gap = x[i] - 1 - (i == 0 ? 0 : x[i - 1]);
      value -= steepness * gap * gap / 2;
      gradient[i] = -steepness * gap;
      if (i > 0) gradient[i - 1] += steepness * gap;
    }
    return value;
  };
  const Optimum best = maximise(ridge, Numbers(size), {.tolerance = 1e-3, .max_evaluations = 450});
  CHECK(best.converged);
  CHECK(best.evaluations == calls);
  for (std::size_t i = 0; i < size; ++i)
    CHECK(std::abs(best.x[i] - static_cast<double>(i + 1)) < 0.1);
  // With too few evaluations left to measure it, it does not get there.
  CHECK_FALSE(
      maximise(ridge, Numbers(size), {.tolerance = 1e-3, .max_evaluations = 400}).converged);
}

TEST_CASE("a probability has a beta posterior") {
  const Term p = probability_parameter("p");
  const std::vector<Responses> responses{{1, 4}, {0, 4}};
  CHECK(fit(p, responses).values.at("p") == Approx(2.0 / 11));
  CHECK(fit_likelihood(response_log_likelihood(p, responses), {}, {}, {}, ParameterPriors::flat)
            .values.at("p") == Approx(1.0 / 9));

  // Beta(3, 10), whose median and 95% highest-density interval come from its incomplete integral.
  const Marginal found = sample_parameters(p, responses, {}, {.draws = 8000}).at("p");
  CHECK(std::abs(found.median - 0.2167) < 0.005);
  CHECK(std::abs(found.interval.lower - 0.0359) < 0.012);
  CHECK(std::abs(found.interval.upper - 0.4502) < 0.012);
  CHECK(found.r_hat < 1.01);
  CHECK(found.effective_size > 4000);
  CHECK(found.reliable());
  CHECK_FALSE(sample_parameters(p, responses, {}, {.draws = 20}).at("p").reliable());
  CHECK_ERROR(sample_parameters(p, responses, {}, {.target_acceptance = 1}), "acceptance");
}

TEST_CASE("unanimous answers make no prediction certain, whatever a parameter's bounds") {
  for (const Term& p_yes : {Term(probability_parameter("x")), logistic(Parameter{"x"}),
                            logistic(Parameter{"x", 1, 0}), logistic(Parameter{"x", 0, -20, 20})}) {
    const Fit best = fit(p_yes, {{10, 0}});
    CHECK(best.converged);
    CHECK(p_yes(best.values).front() > 0.9);
    CHECK(p_yes(best.values).front() < 0.98);
  }
}

TEST_CASE("by default a fit leaves a poor maximum") {
  const Term x = Parameter{"x", 0.1};
  const Term two_peaks = 0.0 - 20.0 * (x * x - 1.0) * (x * x - 1.0) - 4.0 * x;
  CHECK(fit_likelihood(two_peaks, {}, {}, {.starts = 1}).values.at("x") > 0);
  for (std::uint64_t seed = 1; seed <= 20; ++seed)
    CHECK(fit_likelihood(two_peaks, {}, {}, {.seed = seed}).values.at("x") < 0);
}

// The posterior of a parameter that no answer bears on.
Marginal sample_prior(Tangent (*log_prior)(double), const SamplingSettings& settings) {
  const Term model = 0.5 + 0.0 * Term(Parameter{.name = "x", .log_prior = log_prior});
  return sample_parameters(model, {{1, 1}}, {}, settings).at("x");
}

TEST_CASE("the step size adapts where the curvature at the mode misleads") {
  // exp(-x^4) is flat at its mode. Its variance is Gamma(3/4) / Gamma(1/4).
  const auto quartic = [](double x) { return Tangent{-x * x * x * x, -4 * x * x * x}; };
  const Marginal tuned = sample_prior(quartic, {.draws = 2000, .target_acceptance = 0.95});
  CHECK(tuned.r_hat < 1.01);
  CHECK(tuned.bulk_effective_size > 2000);
  CHECK(tuned.divergences < 80);  // 1%, since its tails grow ever steeper
  double squares = 0;
  for (const auto& chain : tuned.chains) {
    for (const double x : chain) squares += x * x;
  }
  CHECK(squares / 8000 == Approx(0.338).epsilon(0.02));
  CHECK(sample_prior(quartic, {.draws = 100, .warm_up = 0}).divergences > 100);
}

TEST_CASE("trajectories that run into a wall are counted") {
  const auto walled = [](double x) { return Tangent{-x * x / 2 - (x > 1.5 ? 1e6 : 0), -x}; };
  const Marginal found = sample_prior(walled, {});
  CHECK(found.divergences > 20);
  CHECK_FALSE(found.reliable());
}

TEST_CASE("a parameter that the data ignore keeps its gamma prior") {
  const Term model = 0.5 + 0.0 * Term(gamma_parameter("d", 2, 1));
  CHECK(fit(model, {{1, 1}}, {{"d", 5}}).values.at("d") == Approx(1));
  CHECK(std::abs(sample_parameters(model, {{1, 1}}, {}, {.draws = 8000}).at("d").median - 1.678) <
        0.05);
}

TEST_CASE("simulated participants give back their parameters, and their language") {
  const std::vector<List> train = lists(14, 1, {.sets = 16});
  const std::vector<List> test = lists(14, 2, {.sets = 16});
  for (const std::string source : {"biconditional", "dnf"}) {
    const SharedSpace space = enumerated(language(source), 13);
    const Term people = learner_model(space, language(source), train);
    Values truth{{"alpha", 0.85},   {"gamma", 0.4},       {"beta_pos", 0.3},
                 {"beta_neg", 0.9}, {"temperature", 1.5}, {"COLOR -> blue?", 4}};
    for (const Parameter& p : people.parameters()) truth.emplace(p.name, 1);
    const auto training = answers(people(truth), 1000, 3);
    const auto held_out = answers(learner_model(space, language(source), test)(truth), 1000, 4);

    std::map<std::string, double> scores;
    for (const std::string name : {"biconditional", "dnf", "nand"}) {
      const SharedSpace own = enumerated(language(name), 13);
      const Fit best = fit(learner_model(own, language(name), train, {}, 1), training);
      CHECK(best.converged);
      Values unused;
      scores[name] = response_log_likelihood(learner_model(own, language(name), test), held_out)
                         .total(best.values, unused);
      if (name != source) continue;
      for (const char* parameter : {"alpha", "gamma", "beta_pos", "beta_neg"}) {
        CHECK_MESSAGE(std::abs(best.values.at(parameter) - truth[parameter]) < 0.02, parameter);
      }
      CHECK(std::abs(best.values.at("temperature") - 1.5) < 0.15);
      CHECK(best.values.at("COLOR -> blue?") / best.values.at("COLOR -> green?") ==
            Approx(4).epsilon(0.2));
    }
    for (const auto& entry : scores)
      CHECK((entry.first == source || entry.second < scores[source] - 50));
  }
}

}  // namespace fit_test
