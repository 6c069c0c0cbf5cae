#include <cmath>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/inference/convergence.hpp>
#include <mentalese/support/random.hpp>

namespace convergence_test {

using namespace mentalese;

std::vector<std::vector<double>> autoregressive(double correlation) {
  Random random(1);
  std::vector chains(4, std::vector<double>(20'000));
  for (auto& chain : chains) {
    for (std::size_t i = 1; i < chain.size(); ++i)
      chain[i] = correlation * chain[i - 1] + random.normal();
  }
  return chains;
}

TEST_CASE("an autoregressive chain is worth n (1 - r) / (1 + r) draws") {
  for (const double r : {0.0, 0.5, 0.9}) {
    CHECK(effective_sample_size(autoregressive(r)) ==
          doctest::Approx(80'000 * (1 - r) / (1 + r)).epsilon(0.1));
  }
}

TEST_CASE("R-hat notices a chain that sits elsewhere") {
  auto chains = autoregressive(0);
  CHECK(r_hat(chains) == doctest::Approx(1).epsilon(0.001));
  for (double& draw : chains[0]) draw += 2;
  CHECK(r_hat(chains) == doctest::Approx(std::sqrt(1 + 6.0 / 7)).epsilon(0.01));
  CHECK(std::isnan(r_hat({{1, 1, 1, 1}})));
  CHECK_THROWS_AS(r_hat({{1, 2, 3, 4}, {1}}), Error);
}

TEST_CASE("the highest-density interval of an exponential starts at zero") {
  Random random(2);
  std::vector<double> draws(50'000);
  for (double& draw : draws) draw = -random.log_uniform();
  const Interval interval = highest_density_interval(draws);
  CHECK(interval.lower < 0.01);
  CHECK(interval.upper == doctest::Approx(std::log(20)).epsilon(0.02));
}

}  // namespace convergence_test
