#include <cmath>

#include <doctest/doctest.h>

#include "support/grammars.hpp"

namespace scores_test {

using namespace known;
using doctest::Approx;

TEST_CASE("a PCFG gives a barred rule's share to the others, and splits a variable's") {
  const PcfgPrior prior(rule_table<Nested>);
  CHECK(std::exp(prior(parse(rule_table<Nested>, "0"))) == Approx(1.0 / 3));
  CHECK(std::exp(prior(parse(rule_table<Nested>, "(let a 0 (let b 0 a))"))) ==
        Approx(2.0 / 3 * 0.5 * 0.25 * 0.75 / 2));
}

TEST_CASE("the Dirichlet-multinomial is a ratio of beta functions, at any size") {
  const DirichletPrior prior(rule_table<Sums>, {0.5, 2});
  std::string text = "x";
  for (int sums = 0; sums < 100; ++sums, text = join_text("(plus x ", text, ')')) {
    const double expected = std::log(std::beta(0.5 + sums + 1, 2.0 + sums) / std::beta(0.5, 2.0));
    REQUIRE(prior(parse(rule_table<Sums>, text)) == Approx(expected));
  }
  CHECK(Tempered(prior, 4)(parse(rule_table<Sums>, "x")) == Approx(std::log(0.2) / 4));
  CHECK_ERROR(Tempered(prior, -1), "temperature");
}

TEST_CASE("labels know where each set starts, whatever the sizes") {
  Random random(3);
  for (int list = 0; list < 50; ++list) {
    Labels labels;
    std::vector<std::size_t> starts{0};
    while (starts.size() < 12) {
      const std::size_t size = random.flip(0.7) ? 1 : random.below(4);
      labels.add_set(std::vector<bool>(size));
      starts.push_back(starts.back() + size);
      REQUIRE(labels.sets() == starts.size() - 1);
      for (std::size_t set = 0; set < starts.size(); ++set)
        REQUIRE(labels.start(set) == starts[set]);
    }
  }
}

TEST_CASE("label noise weighs true and false labels by their own decays") {
  Labels labels;
  labels.add_set({true, false});
  labels.add_set({true});
  labels.add_set({false});
  Bits extension(4);
  extension.set(0, true);
  extension.set(1, true);
  const LabelNoise noise{0.5, 0.2, 1, 2};
  CHECK(LabelScore(labels, noise, 2)(extension) ==
        Approx(std::log(0.6) / 2 + std::log(0.4) / 4 + std::log(0.1)));
  CHECK(LabelScore(labels, noise, 2).upper_bound() ==
        Approx(1.5 * std::log(0.6) + std::log(0.9) / 4));
  const auto [of_false, of_true] = LabelScore(labels, noise, 2).split(extension);
  CHECK(of_false == Approx(std::log(0.4) / 4));
  CHECK(of_true == Approx(std::log(0.6) / 2 + std::log(0.1)));
  CHECK(LabelScore(labels, noise, 0)(extension) == 0);
  CHECK(LabelScore(labels, {.alpha = 1}, 3)(extension) == impossible);
  CHECK_ERROR(LabelScore(labels, noise, 4), "3 sets");
  CHECK_ERROR(LabelScore(labels, noise, 2)(Bits(5)), "5 inputs but 4 labels");
}

TEST_CASE("sums in log space, at the edges") {
  CHECK(log_sum_exp({}) == impossible);
  CHECK(log_sum_exp(std::vector{-1000.0, -1000.0}) == Approx(std::log(2) - 1000));
  CHECK(std::isnan(log_sum_exp(std::vector{1.0, std::nan("")})));
  CHECK(log_add(impossible, impossible) == impossible);
  CHECK(log_add(0, 0) == Approx(std::log(2)));
  CHECK_ERROR(normalise({impossible}), "probability zero");
  CHECK_ERROR(normalise({}), "probability zero");
  CHECK_ERROR(normalise({0, HUGE_VAL}), "inf");
  CHECK(log_add(HUGE_VAL, 1) == HUGE_VAL);
  CHECK(std::isnan(log_add(std::nan(""), impossible)));
  CHECK(std::isnan(log_add(impossible, std::nan(""))));
}

TEST_CASE("a huge score that hypotheses share leaves the other score to decide") {
  const std::vector<double> small{std::log(0.1), std::log(0.3), impossible, 0};
  for (const double huge : {-1e308, -1e18, 1e308}) {
    CHECK(normalise({huge, huge}) == std::vector{0.5, 0.5});
    const std::vector<double> shared{huge, huge, huge, -1.7e308};
    for (const auto& found : {normalise(small, shared), normalise(shared, small)}) {
      CHECK(found[0] == Approx(0.25));
      CHECK(found[1] == Approx(0.75));
      CHECK(found[2] + found[3] == 0);
    }
  }
  CHECK(normalise(std::vector{1e308, -1e308}, std::vector{-1e308, 1e308}) == std::vector{0.5, 0.5});
  CHECK_ERROR(normalise(std::vector{impossible}, std::vector{std::nan("")}), "nan");
  CHECK_ERROR(normalise(small, std::vector{1.0}), "4 priors but 1");
}

}  // namespace scores_test
