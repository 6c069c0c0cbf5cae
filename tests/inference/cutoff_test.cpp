// Telling a likelihood the score to reach saves work, and changes nothing else.
#include <cmath>
#include <cstddef>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/inference/search.hpp>
#include <mentalese/inference/tabled_regenerate.hpp>
#include <mentalese/model/gaussian_noise.hpp>

#include "support/grammars.hpp"

namespace cutoff_test {

using namespace known;

constexpr const RuleTable& sums = rule_table<Sums>;

// Its slope depends on the shape of the tree, so that there are many scores.
struct Line {
  std::size_t* calls;

  double operator()(const Expression& expression, double x) const {
    ++*calls;
    double slope = 0;
    for (const Node& node : expression.nodes()) slope += std::sin(slope + node.size);
    return slope * x;
  }
};

auto hasty(std::size_t& calls) {
  std::vector<Datum<double, double>> data(20);
  Random random(1);
  for (auto& datum : data) datum.input = random.normal();
  for (auto& [x, y] : data) y = 4 * x + 0.3 * random.normal();
  return OutputLikelihood(Line{&calls}, data, GaussianNoise(0.3));
}

// The same, with nothing to tell the sampler but its bound.
struct Thorough {
  decltype(hasty(std::declval<std::size_t&>())) inner;

  double operator()(const Expression& expression) { return inner(expression); }
  [[nodiscard]] double upper_bound() const { return inner.upper_bound(); }
};

// The cutoff would bypass a derived class's own call.
static_assert(CutoffLikelihood<decltype(Thorough::inner), Expression>);
static_assert(std::is_final_v<decltype(Thorough::inner)>);

TEST_CASE_TEMPLATE("a cutoff changes no step of a chain", Move, Regenerate, TabledRegenerate) {
  std::size_t few = 0;
  std::size_t many = 0;
  Chain quick{Move(sums), PcfgPrior(sums), hasty(few), Random(2)};
  Chain plain{Move(sums), PcfgPrior(sums), Thorough{hasty(many)}, Random(2)};
  for (const double power : {1.0, 0.1, 0.0, 3.0}) {
    quick.set_likelihood_power(power);
    plain.set_likelihood_power(power);
    for (int step = 0; step < 10'000; ++step) {
      REQUIRE(quick.step() == plain.step());
      REQUIRE(quick.current() == plain.current());
    }
  }
  CHECK(quick.counts().moves > 1000);
  CHECK(few < many);
}

TEST_CASE("a cutoff changes no result of a search") {
  std::size_t few = 0;
  std::size_t many = 0;
  const auto found = [](const auto& likelihood) {
    return search(sums, PcfgPrior(sums), likelihood, {.steps = 30'000}, {.top = 50, .threads = 1});
  };
  const auto quick = found(hasty(few));
  const auto plain = found(Thorough{hasty(many)});
  CHECK(quick.best == plain.best);
  CHECK(quick.runs == plain.runs);
  CHECK(few < many);
}

}  // namespace cutoff_test
