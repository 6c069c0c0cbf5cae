// Both learners against the definition, on short, long, repetitive and extreme lists.
#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/ideal_learner.hpp>
#include <mentalese/learner/leaders.hpp>
#include <mentalese/model/power_law_sum.hpp>

#include "support/grammars.hpp"

namespace predictive_test {

using namespace known;
using doctest::Approx;

// Hypotheses that are given by their extensions.
struct World {
  std::vector<Bits> extensions;
  Numbers mass;
  Labels labels;

  [[nodiscard]] CollapsedSpace space() const {
    CollapsedSpace made{&rule_table<Sums>};
    for (std::string text = "x"; made.behaviours.size() < mass.size();) {
      made.behaviours.push_back(parse(rule_table<Sums>, text));
      text = join_text("(plus x ", text, ')');
    }
    return made;
  }
  [[nodiscard]] Lesson lesson() const {
    const std::function classify = [all = extensions](const Expression& e, Bits& bits) {
      bits = all[e.size() / 2];
    };
    return {classify, labels};
  }
  [[nodiscard]] Term belief(const Term& prior, const NoiseTerms& noise, std::size_t lag = 0) const {
    return IdealLearner(space(), std::vector{lesson()}, 1).belief(prior, noise, lag);
  }
  [[nodiscard]] Numbers belief(const LabelNoise& n, std::size_t lag = 0) const {
    return belief(Term(mass), {n.alpha, n.gamma, n.beta_pos, n.beta_neg}, lag)({});
  }
  [[nodiscard]] FiniteLearner learner(const LabelNoise& noise) const {
    Numbers log_priors = mass;
    for (double& prior : log_priors) prior = std::log(prior);
    return {extensions, log_priors, labels, noise};
  }
};

// Sets of up to four inputs, drawn from some stimuli, with random labels and extensions.
World random_world(std::size_t sets, std::size_t stimuli, std::size_t hypotheses) {
  Random random(sets, stimuli);
  World world;
  std::vector<std::size_t> shown;
  while (world.labels.sets() < sets) {
    std::vector<bool> set(random.below(5));
    for (auto&& label : set) {
      label = random.flip();
      shown.push_back(random.below(stimuli));
    }
    world.labels.add_set(set);
  }
  for (std::size_t h = 0; h < hypotheses; ++h) {
    Bits& bits = world.extensions.emplace_back(shown.size());
    for (std::size_t i = 0; i < shown.size(); ++i) bits.set(i, mix(h, shown[i]) % 2 == 0);
    world.mass.push_back(random.uniform());
  }
  return world;
}

// Each extension is a string of 0 and 1, and each set has `width` inputs.
World written_world(const std::string& labels, std::size_t width,
                    const std::vector<std::string>& extensions, const Numbers& mass) {
  World world{{}, mass, {}};
  for (std::size_t first = 0; first < labels.size(); first += width) {
    std::vector<bool> set;
    for (const char label : labels.substr(first, width)) set.push_back(label == '1');
    world.labels.add_set(set);
  }
  for (const std::string& text : extensions) {
    Bits& bits = world.extensions.emplace_back(text.size());
    for (std::size_t i = 0; i < text.size(); ++i) bits.set(i, text[i] == '1');
  }
  return world;
}

Numbers by_definition(const World& world, const LabelNoise& noise, std::size_t seen) {
  Numbers scores = world.mass;
  for (double& score : scores) score = std::log(score);
  for (std::size_t set = 0; set < seen; ++set) {
    for (std::size_t i = world.labels.start(set); i < world.labels.start(set + 1); ++i) {
      const double weight = noise.memory(world.labels[i], seen - set);
      for (std::size_t h = 0; h < scores.size(); ++h) {
        scores[h] += weight * std::log(noise.probability(world.labels[i], world.extensions[h][i]));
      }
    }
  }
  return normalise(scores);
}

void check_against_definition(const World& world, const LabelNoise& noise, std::size_t lag) {
  const Numbers beliefs = world.belief(noise, lag);
  const FiniteLearner learner = world.learner(noise);
  const Numbers predictions = learner.predictions();
  for (std::size_t set = 0; set < world.labels.sets(); set += 1 + set / 10) {
    const Numbers posterior = by_definition(world, noise, set - std::min(set, lag));
    for (std::size_t i = world.labels.start(set); i < world.labels.start(set + 1); ++i) {
      double accepted = 0;
      for (std::size_t h = 0; h < posterior.size(); ++h) {
        accepted += world.extensions[h][i] ? posterior[h] : 0;
      }
      REQUIRE(beliefs[i] == Approx(accepted).epsilon(1e-9));
      if (lag > 0) continue;
      REQUIRE(predictions[i] == Approx(noise.probability_of_yes(accepted)).epsilon(1e-9));
    }
  }
  const Numbers last = by_definition(world, noise, world.labels.sets());
  for (const auto& [h, curve] : learner.top_curves(2)) {
    CHECK(curve.back() == Approx(last[h]).epsilon(1e-9));
    CHECK(learner.posterior(world.labels.sets())[h] == Approx(last[h]).epsilon(1e-9));
  }
}

// Few stimuli merge into columns, and many on a long list are too many for blocks.
std::vector<World> worlds() {
  return {random_world(1, 99, 3),    random_world(30, 5, 8),  random_world(30, 9999, 40),
          random_world(150, 999, 9), random_world(700, 2, 3), random_world(1000, 99999, 14),
          random_world(40, 4, 60)};
}

TEST_CASE("beliefs equal the definition, with and without decay and lag") {
  for (const World& world : worlds()) {
    check_against_definition(world, {0.1, 0.5, 0, 0}, 0);
    check_against_definition(world, {0.7, 0.4, 0.5, 1.2}, 0);
    check_against_definition(world, {0.7, 0.4, 3, 0}, 2);
    check_against_definition(world, {0.001, 0.6, -0.7, -0.2}, 0);
    check_against_definition(world, {1e-4, 0.5, -1.2, 50}, 0);
  }
  check_against_definition(random_world(30, 5, 8), {}, 1000);
}

TEST_CASE("the top curves are those with the highest peaks") {
  const World world = random_world(12, 9999, 200);
  const LabelNoise noise{0.8, 0.5, 1, 1};
  Numbers peaks(world.mass.size());
  for (std::size_t seen = 0; seen <= 12; ++seen) {
    const Numbers posterior = by_definition(world, noise, seen);
    for (std::size_t h = 0; h < peaks.size(); ++h) peaks[h] = std::max(peaks[h], posterior[h]);
  }
  const std::vector<PosteriorCurve> curves = world.learner(noise).top_curves(6);
  REQUIRE(curves.size() == 6);
  for (const PosteriorCurve& curve : curves) {
    CHECK(peaks[curve.hypothesis] == std::ranges::max(peaks));
    peaks[curve.hypothesis] = 0;
  }
  CHECK(world.learner(noise).top_curves(0).empty());
}

TEST_CASE("the gradient of beliefs equals finite differences") {
  for (const World& world : worlds()) {
    Random random(3);
    Numbers tilt(world.mass.size());
    Numbers weights(world.labels.size());
    for (double& value : tilt) value = random.normal();
    for (double& value : weights) value = random.normal();
    const Term mass = Term(world.mass) * power(Parameter{"tilt"}, Term(tilt));
    const Term total = Term(weights) * world.belief(mass, noise_parameters(), 1);
    const Values at{
        {"tilt", 1.3}, {"alpha", 0.4}, {"gamma", 0.3}, {"beta_pos", 0.8}, {"beta_neg", 0}};
    Values gradient;
    Values unused;
    total.total(at, gradient);
    for (const auto& entry : at) {
      Values moved = at;
      moved[entry.first] = entry.second + 1e-7;
      const double above = total.total(moved, unused);
      moved[entry.first] = entry.second - 1e-7;
      const double slope = (above - total.total(moved, unused)) / 2e-7;
      CHECK_MESSAGE(gradient[entry.first] == Approx(slope).epsilon(1e-5), entry.first);
    }
  }
}

TEST_CASE("huge weights on old mistakes leave the prior and the latest set to decide") {
  // Each is wrong once in the first set, though not on the same input. The last two are then wrong
  // in the latest set, at a cost of 1/7. Only the first two accept the inputs asked about.
  const std::string middle(60, '1');
  const World world = written_world("10" + middle + "10" + "11", 2,
                                    {"00" + middle + "10" + "11", "11" + middle + "10" + "11",
                                     "00" + middle + "00" + "00", "11" + middle + "11" + "00"},
                                    {0.1, 0.2, 2.1, 2.8});
  for (const double beta : {0.0, -3.0, -15.0, -50.0}) {
    const LabelNoise noise{0.75, 0.5, beta, beta};
    CHECK(world.belief(noise).back() == Approx(0.3));
    CHECK(world.learner(noise).predictions().back() == Approx(0.75 * 0.3 + 0.125));
    CHECK(world.learner(noise).posterior(32)[1] == Approx(0.2));
    const auto top = top_hypotheses(world.space(), world.mass, world.lesson(), noise, 9);
    REQUIRE(top.size() == 4);
    CHECK(top[0].expression == world.space().behaviours[1]);
    CHECK(top[0].posterior[31] == Approx(0.2 / 5.2));
    CHECK(top[0].posterior[32] == Approx(0.2));
  }
}

TEST_CASE("labels without noise, and hypotheses without mass, rule out exactly") {
  const World world = written_world("110", 1, {"100", "111", "011", "110"}, {1, 3, 4, 0});
  const Numbers expected{0.5, 0.75, 1};
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(world.belief({1, 0.5, 1, 1})[i] == Approx(expected[i]));
    CHECK(world.learner({1, 0.5, 1, 1}).predictions()[i] == Approx(expected[i]));
  }
  CHECK_ERROR(world.learner({.alpha = 1}).posterior(3), "probability zero");
  CHECK_ERROR(world.belief({0, 0}), "probability zero");
  CHECK_ERROR(written_world("11", 1, {"00"}, {1}).belief({.alpha = 1}), "probability zero");
  // The one without mass is thousands of nats better than the other.
  const std::string ones(2000, '1');
  CHECK(written_world(ones, 1000, {ones, std::string(2000, '0')}, {0, 1}).belief({}).back() == 0);
}

TEST_CASE("a learner's bad inputs are refused") {
  for (const double bad : {-1.0, HUGE_VAL, std::nan("")}) {
    const World world = written_world("10", 1, {"10", "11"}, {1, bad});
    CHECK_ERROR(world.belief({}), "prior mass");
    CHECK_ERROR(world.learner({}), "score");
    CHECK_ERROR(top_hypotheses(world.space(), world.mass, world.lesson(), {}, 1), "prior mass");
  }
  const World world = written_world("10", 1, {"10"}, {1});
  CHECK_ERROR(world.belief(1.0, {Term(Numbers{0.5, 0.6}), 0.5, 0.0, 0.0})({}), "alpha must be a");
  CHECK_ERROR(world.belief(0.0, {0.5, 0.5, 0.0, 0.0})({}), "probability zero");
  CHECK_ERROR(world.learner({.beta_neg = 51}), "beta_neg");
  CHECK_ERROR(written_world("10", 1, {"101"}, {1}).learner({}), "3 inputs but 2");
  CHECK_ERROR(written_world("10", 1, {}, {}).learner({}).predictions(), "probability zero");
  CHECK(written_world("", 1, {""}, {1}).belief({}).empty());
  CHECK(written_world("", 1, {""}, {1}).learner({}).predictions().empty());
}

// The worst error, as a share of the sum for a series of ones.
double worst_error(const Numbers& series, double beta, bool is_slope) {
  const detail::PowerLawSum sum(beta, series.size());
  Numbers found(series.size());
  (is_slope ? sum.slope() : sum)(series, found);
  Numbers weights;
  while (weights.size() < series.size()) {
    const auto age = static_cast<double>(weights.size() + 1);
    weights.push_back(std::pow(age, -beta) * (is_slope ? -std::log(age) : 1));
  }
  double worst = 0;
  for (std::size_t t = 1; t < series.size(); t += 1 + std::min(t, series.size() - t) / 4) {
    double exact = 0;
    double scale = 0;
    for (std::size_t s = 0; s <= t; ++s) {
      exact += series[s] * weights[t - s];
      scale += weights[t - s];
    }
    const double error = std::abs((found[t] - exact) / scale);
    if (std::isnan(error)) return HUGE_VAL;
    worst = std::max(worst, error);
  }
  return worst;
}

TEST_CASE("a power-law sum and its slope keep their stated error for every beta") {
  Random random(5);
  Numbers betas{-50, -49.999, -5, -1, -1e-9, 0, 1e-9, 0.0099, 0.01, 0.5, 1, 3.9, 10, 50};
  while (betas.size() < 30) betas.push_back(50 * std::pow(2 * random.uniform() - 1, 3));
  for (const std::size_t length : {128U, 129U, 3000U}) {
    Numbers series(length);
    for (double& term : series) term = random.uniform();
    Numbers early = series;  // the oldest terms alone
    std::fill(early.begin() + std::min<std::ptrdiff_t>(200, std::ssize(early)), early.end(), 0.0);
    const double bound = length <= 128 ? 1e-14 : 1e-10;
    for (const double beta : betas) {
      for (const bool is_slope : {false, true}) {
        CHECK_MESSAGE(worst_error(series, beta, is_slope) < bound, beta);
        CHECK_MESSAGE(worst_error(early, beta, is_slope) < bound, beta);
      }
    }
  }
}

}  // namespace predictive_test
