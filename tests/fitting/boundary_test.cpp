// Empty, constant, NaN, infinite and huge inputs to formulas, fits and statistics.
#include <cmath>
#include <limits>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/memories.hpp>
#include <mentalese/learner/prior_mass.hpp>
#include <mentalese/learner/running_sum.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/study/fit.hpp>
#include <mentalese/study/sample_parameters.hpp>
#include <mentalese/wudsy/baselines.hpp>

#include "support/grammars.hpp"

namespace boundary_test {

using namespace known;
using doctest::Approx;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

TEST_CASE("parameters of one name must agree") {
  const Term p = probability_parameter("p");
  CHECK_ERROR(fit(p * Parameter{"p", 0.5, 0, 2}, {{1, 1}}), "two parameters are named 'p'");
  const Term d = gamma_parameter("d", 2, 1);
  CHECK_ERROR((d + gamma_parameter("d", 3, 1)).parameters(), "different priors");
  CHECK_ERROR((Parameter{"d", 1, 0} + d).parameters(), "different priors");
  CHECK(
      (d + gamma_parameter("d", 2, 1) + p + probability_parameter("p", 0.2)).parameters().size() ==
      2);
}

TEST_CASE("bad parameters are refused, and very wide bounds still fit") {
  CHECK_ERROR(Term(Parameter{"x", 0, nan, 1}), "no value between");
  CHECK_ERROR(Term(Parameter{"x", 0, 1, 1}), "no value between");
  CHECK_ERROR(gamma_parameter("d", 0, 1), "shape");
  CHECK_ERROR(gamma_parameter("d", 1, inf), "rate");
  CHECK_ERROR(Term(Parameter{"x"})({{"x", nan}}), "x must be finite");
  CHECK_ERROR(fit(logistic(Parameter{"x", 0, -1e300, 1e300}), {{3, 1}}), "make the bound infinite");
  for (const double upper : {1e3, 1e9, 1e300}) {
    const Fit best = fit(logistic(Parameter{"x", 0.5, 0, upper}), {{300, 100}});
    CHECK(best.values.at("x") == Approx(std::log(3)).epsilon(0.01));
  }
}

TEST_CASE("a fit checks its start and its probabilities") {
  const Term p = probability_parameter("p");
  CHECK_ERROR(fit(p, {{1, 1}}, {{"q", 0.5}}), "no parameter 'q'; it has p");
  CHECK_ERROR(sample_parameters(p, {{1, 1}}, {{"q", 0.5}}), "no parameter 'q'");
  CHECK_ERROR(fit(p, {{1, 1}}, {{"p", nan}}), "between 0 and 1");
  CHECK_ERROR(fit(p, {{1, 1}}, {}, {.tolerance = nan}), "tolerance");
  for (const double bad : {3.0, -0.5, inf, nan}) {
    for (const Responses responses : {Responses{5, 0}, Responses{0, 5}}) {
      CHECK_ERROR(fit(bad, {responses}), "probability of yes");
      CHECK_ERROR(fit(bad + 0.0 * p, {responses}), "probability of yes");
      CHECK_ERROR(sample_parameters(bad + 0.0 * p, {responses}), "probability of yes");
    }
    Random random(1);
    CHECK_ERROR(simulated_responses(bad, 5, random), "probability of yes");
  }
  CHECK_FALSE(fit(0.0, {{1, 0}}).converged);
  CHECK(response_log_likelihood(1 + 0x1p-52, {4, 0}).value == 0);

  // With no bounds, the search steps back from where the formula is no probability.
  const Term free = Parameter{"p", 0.5};
  CHECK(fit_likelihood(response_log_likelihood(free, {{9, 1}}), {}, {}, {}, ParameterPriors::flat)
            .values.at("p") == Approx(0.9));
  const Fit edge = fit(free, {{9, 0}});
  CHECK(edge.values.at("p") < 1 + 1e-9);
  CHECK_FALSE(edge.converged);
}

TEST_CASE("a term that must be one number is never cut to its first") {
  ExemplarMemory memory;
  memory.add_trial();
  memory.add_item({1});
  memory.add_trial();
  memory.add_item({2});
  CHECK(memory.summed_similarity({0.5})({})[1] == Approx(std::exp(-1)));
  CHECK_ERROR(memory.add_item({nan}), "must be numbers");
  const CollapsedSpace space{&rule_table<Sums>};
  for (const Term& bad : {Term(Numbers{1, 2}), Term(Numbers{})}) {
    CHECK_ERROR(memory.summed_similarity({bad})({}), "one number");
    CHECK_ERROR(running_sum(1.0, bad, std::vector<Labels>{{true}})({}), "one number");
    CHECK_ERROR(dirichlet_log_prior(space, {1.0, bad})({}), "one number");
  }
}

TEST_CASE("priors over a space, at the edges") {
  const RuleTable& sums = rule_table<Sums>;
  const std::vector<AnyClassifier> sizes{[](const Expression& e, Bits& b) {
    b = Bits(1);
    b.set(0, e.size() > 1);
  }};
  const auto space = std::make_shared<CollapsedSpace>(
      collapse(std::vector{parse(sums, "x"), parse(sums, "(plus x x)")}, sizes));
  CHECK(prior_mass(space, Term(Numbers{-1e308, -1e308}))({}) == Numbers{0.5, 0.5});
  CHECK(prior_mass(space, pcfg_log_prior(*space, {1.0, 0.0}))({}) == Numbers{1, 0});
  Random random(1);
  for (const double bad : {-1.0, nan, inf}) {
    CHECK_ERROR(pcfg_log_prior(*space, {1.0, bad})({}), "weight");
    CHECK_ERROR(draw_from_dirichlet(sums, {1, bad}, random), "weight");
    CHECK_ERROR(tempered_prior_sums(sums, bad), "temperature");
  }
  CHECK_ERROR(draw_from_dirichlet(sums, {1}, random), "2 rules but 1");
  CHECK_ERROR(DirichletPrior(sums, 1e308), "too large");
  CHECK_ERROR(prior_mass(space, Term(Numbers{0, nan}))({}), "nan");
  CHECK_ERROR(prior_mass(space, -inf)({}), "probability zero");
  CHECK_ERROR(prior_mass(std::make_shared<CollapsedSpace>(), 0.0), "empty");
}

TEST_CASE("a power of zero has a slope") {
  Values gradient;
  CHECK(power(Term(Numbers{0, 1}), Parameter{"k"}).total({{"k", 2}}, gradient) == 1);
  CHECK(gradient["k"] == 0);
}

TEST_CASE("a correlation is NaN where there is none, and right at any scale") {
  const Numbers rising{1, 2, 4};
  for (const Numbers& bad : {Numbers(3, 0.1), Numbers(3, 1e308), {1, nan, 2}, {1, inf, 2}}) {
    CHECK(std::isnan(r_squared(bad, rising)));
    CHECK(std::isnan(r_squared(bad, bad)));
  }
  CHECK(std::isnan(r_squared({}, {})));
  for (const double scale : {1e-300, 1.0, 5e307}) {
    CHECK(r_squared(Numbers{scale, 2 * scale, 3 * scale}, rising) == Approx(27.0 / 28));
  }
}

TEST_CASE("too few concepts give no correlation and no interval") {
  const std::vector<Observation> two{{{3, 1}, 0}, {{1, 1}, 0}, {{0, 2}, 4}};
  CHECK(std::isnan(assess(Numbers{0.7, 0.6, 0.2}, two).r2_mean));
  CHECK(assess(Numbers{0.75, 0.5, 0.0}, two).r2_response == Approx(1));
  const std::vector<Observation> one{{{3, 1}, 4}, {{1, 1}, 4}};
  const auto table =
      standings(std::vector{assess(Numbers(2, 0.6), one), assess(Numbers(2, 0.1), one)});
  CHECK(table[1].difference < 0);
  CHECK(std::isnan(table[1].interval.lower));
  CHECK(std::isnan(sum_test({}).interval.upper));
  CHECK(std::isnan(sum_test({1, nan}).interval.upper));

  // The mean of equal predictions is the same, however many trials a group has.
  std::vector<Observation> uneven;
  for (int group = 0; group < 9; ++group) {
    uneven.resize(uneven.size() + static_cast<std::size_t>(group) + 1,
                  {{group, 1}, static_cast<std::size_t>(group)});
  }
  CHECK(std::isnan(assess(Numbers(uneven.size(), 0.1), uneven).r2_mean));
}

TEST_CASE("a model that scores NaN does not spoil the standings of the others") {
  const std::vector<Observation> seen{{{3, 1}, 0}, {{4, 1}, 1}, {{5, 1}, 2}};
  const Assessment good = assess(Numbers(3, 0.8), seen);
  const Assessment poor = assess(Numbers(3, 0.2), seen);
  const Assessment broken = assess(Numbers{0.5, nan, 0.5}, seen);
  const auto table = standings(std::vector{broken, poor, good, broken});
  CHECK(table[2].difference == 0);
  CHECK(table[1].difference == Approx(-9 * std::log(4)));
  CHECK(table[1].p_corrected == Approx(1 - std::sqrt(27.0 / 29)));  // t^2 = 27
  for (const double x : {table[0].difference, table[0].interval.lower, table[3].p_corrected}) {
    CHECK(std::isnan(x));
  }
  CHECK(standings(std::vector{assess(Numbers(3, 0.0), seen), good})[0].difference == -inf);
  CHECK(standings({}).empty());
  CHECK_ERROR(assess(Numbers(3, 7.0), seen), "probability of yes");
  CHECK_ERROR(assess(Numbers{0.5}, std::vector<Observation>{{{}, SIZE_MAX}}), "group");
}

}  // namespace boundary_test
