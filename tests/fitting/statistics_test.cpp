#include <algorithm>
#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include <mentalese/study/assessment.hpp>
#include <mentalese/support/random.hpp>
#include <mentalese/wudsy/baselines.hpp>

namespace statistics_test {

using namespace mentalese;
using doctest::Approx;

TEST_CASE("the signed-rank test counts sign patterns") {
  CHECK(signed_rank_test({1, 2, 3, 4, 5, 0}) == Approx(2.0 / 32));
  CHECK(signed_rank_test({1, -2, 3, 4, 5}) == Approx(6.0 / 32));
  CHECK(signed_rank_test({1, -1, 3, 4}) == Approx(6.0 / 16));  // ranks 1.5, 1.5, 3 and 4
  CHECK(signed_rank_test({}) == 1);

  std::vector<double> many(300);
  std::iota(many.begin(), many.end(), -139.25);
  const double exact = signed_rank_test(many);
  many.push_back(0.01);
  CHECK(std::abs(signed_rank_test(many) / exact - 1) < 0.03);
}

TEST_CASE("the test of a sum gives Student's own example") {
  // The extra hours of sleep in Student (1908): t = 4.0621 with 9 degrees of freedom.
  const auto [interval, p] = sum_test({1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4});
  CHECK(interval.lower == Approx(7.001142));
  CHECK(interval.upper == Approx(24.598858));
  CHECK(p * 1000 == Approx(2.83289));
  CHECK(sum_test({0, 0, 0}).p_value == 1);
  CHECK(sum_test({2, 2, 2}).p_value == 0);
}

TEST_CASE("with no true difference, one interval in twenty leaves out zero, as its p value says") {
  Random random(1);
  for (const std::size_t concepts : {2U, 3U, 6U, 30U}) {
    int excluded = 0;
    int disagreements = 0;
    for (int study = 0; study < 4000; ++study) {
      std::vector<Assessment> models(2);
      for (Assessment& model : models) {
        for (std::size_t i = 0; i < concepts; ++i) {
          model.by_group.push_back(-100 + 5 * random.normal());
          model.log_likelihood += model.by_group.back();
        }
      }
      const Standing loser = std::ranges::min(standings(models), {}, &Standing::difference);
      excluded += loser.interval.upper < 0 ? 1 : 0;
      disagreements += (loser.interval.upper < 0) == (loser.p_value < 0.05) ? 0 : 1;
    }
    CHECK(std::abs(excluded - 200) < 42);  // three standard errors
    CHECK(disagreements == 0);
  }
}

TEST_CASE("an assessment, and standings against the best") {
  const std::vector<Observation> seen{
      {{3, 1}, 0, true}, {{1, 1}, 1, true}, {{0, 2}, 2, false}, {{}, 2, true}};
  const Assessment good = assess(std::vector{0.75, 0.5, 0.25, 0.0}, seen);
  CHECK(good.by_group[2] == Approx(2 * std::log(0.75)));
  CHECK(good.log_likelihood == Approx(5 * std::log(0.75) + std::log(0.25) + 2 * std::log(0.5)));
  CHECK(good.r2_response == Approx(27.0 / 28));
  CHECK(good.r2_mean == Approx(0.75));

  const Assessment bad = assess(std::vector{0.1, 0.1, 0.9, 0.5}, seen);
  const std::vector<Standing> table = standings(std::vector{bad, good, bad});
  CHECK(table[1].difference == 0);
  CHECK(table[0].difference == Approx(bad.log_likelihood - good.log_likelihood));
  // The gaps are -4.764, -1.022 and -4.030, so t = -2.858, and p = 1 - |t| / sqrt(2 + t^2).
  CHECK(table[0].p_value == Approx(0.1037).epsilon(0.001));
  CHECK(table[0].interval.upper > 0);
  CHECK(table[0].p_corrected == 2 * table[0].p_value);
}

TEST_CASE("the cheapest assignment is as cheap as the best permutation") {
  Random random(2);
  for (std::size_t trial = 0; trial < 120; ++trial) {
    std::vector costs(trial % 6, std::vector<double>(trial % 6));
    for (auto& row : costs) std::generate(row.begin(), row.end(), [&] { return random.below(4); });
    const auto total = [&](const std::vector<std::size_t>& columns) {
      double sum = 0;
      for (std::size_t i = 0; i < costs.size(); ++i) sum += costs[i][columns[i]];
      return sum;
    };
    std::vector<std::size_t> columns = wudsy::detail::Hungarian(costs).solve();
    const double found = total(columns);
    std::sort(columns.begin(), columns.end());
    REQUIRE(std::adjacent_find(columns.begin(), columns.end()) == columns.end());
    double best = total(columns);
    while (std::next_permutation(columns.begin(), columns.end()))
      best = std::min(best, total(columns));
    REQUIRE(found == best);
  }
}

}  // namespace statistics_test
