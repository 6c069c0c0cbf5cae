// Answers that are numbers, sequences and categories. All of them here are simulated.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/study.hpp>

namespace door_choices_test {

using namespace mentalese;
using doctest::Approx;

struct Counts {
  using start = double;
  static constexpr auto rules = mentalese::rules(
      rule<"n">([](int n) -> double { return n; }, weight{2}), rule<"1">([] { return 1.0; }),
      rule<"+">([](double a, double b) { return a + b; }));
};

struct Words {
  using start = std::string;
  static constexpr auto rules = mentalese::rules(
      rule<"x">([](char letter) { return std::string(1, letter); }, weight{2}),
      rule<"a">([] { return std::string("a"); }),
      rule<"join">([](const std::string& a, const std::string& b) { return a + b; }));
};

// People see 2n + 1 for some n, and are asked about others. Every third trial has no feedback.
DataSet<int, int> doubling(int people) {
  std::vector<TrialRecord<int, int>> records;
  for (int person = 0; person < people; ++person) {
    for (int trial = 0; trial < 12; ++trial) {
      const int n = (trial * 2 + person % 2) % 5;
      records.push_back({join_text('p', person), n});
      if (trial % 3 != 2) records.back().label = 2 * n + 1;
    }
  }
  return data_set(records, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
}

const ComparisonSettings quick{.steps = 200, .labellings = 20};

TEST_CASE("a belief over outputs is the posterior of the hypotheses that give each") {
  const std::vector<TrialRecord<int, int>> records{{"p", 2, 3}, {"p", 4}, {"p", 1, 2, 0}};
  const auto data = data_set(records, {0, 1, 2, 3, 4});
  std::vector<Expression> hypotheses;
  for (const char* text : {"n", "(+ n 1)", "1"})
    hypotheses.push_back(parse(rule_table<Counts>, text));
  const auto belief_under = [&](const Candidate& candidate) {
    const std::vector<Lesson> lessons{
        {candidate.classifier(data.lists[0]), candidate.lesson_labels(data.lists[0])}};
    const auto space =
        std::make_shared<CollapsedSpace>(collapse(hypotheses, classifiers_of(lessons)));
    return choice_belief({data.lists, lessons, space, {.uniform = true}, 1})(
        {{"alpha", 0.5}, {"beta", 3}});
  };
  // After the first label the hypotheses are 1, 0 and 2 off, and a mistake costs a factor of 3.
  const Numbers graded = belief_under(grammar_candidate<Counts>(data.options, NearbyNumbers{}));
  CHECK(graded[2] == Approx(1.0 / 3));
  CHECK(graded[5 + 4] == Approx(12.0 / 13));  // 5 counts as the nearest option
  CHECK(graded[10 + 1] == Approx(4.0 / 13));
  CHECK(graded[10 + 2] == Approx(9.0 / 13));
  const Numbers plain = belief_under(grammar_candidate<Counts>(data.options));
  CHECK(plain[5 + 4] == Approx(1.0 / 5));  // here it is no option
  CHECK(plain[10 + 2] == Approx(3.0 / 5));
}

TEST_CASE("noisy choices sum to one, and slip by distance") {
  const std::vector<TrialRecord<int, int>> records{{"p", 1, 0, 2}};
  const auto data = data_set(records, {0, 1, 2});
  const Values values{{"response_alpha", 0.8}, {"slips", 0.5}, {"spread", 1 / std::log(2.0)},
                      {"guess_0", 0},          {"guess_1", 0}, {"guess_2", std::log(2.0)}};
  const Numbers p =
      noisy_choices(Term(Numbers{0.5, 0, 0}), data.lists, {0, 1, 2, 1, 0, 1, 2, 1, 0})(values);
  CHECK(p[0] == Approx(0.4 * (0.5 + 0.5 * 4 / 7) + 0.6 / 4));
  CHECK(p[2] == Approx(0.4 * 0.5 / 7 + 0.6 / 2));
  CHECK(p[0] + p[1] + p[2] == Approx(1));
}

TEST_CASE("the noise of simulated numbers is recovered, and its posterior can be sampled") {
  auto data = doubling(120);
  CHECK(data.lists.size() == 2);
  const Candidate counts = grammar_candidate<Counts>(data.options, NearbyNumbers{});
  data.lists = simulate(counts, data.lists, {{"response_alpha", 0.9}, {"slips", 0.6}}, quick);
  ComparisonSettings settings = quick;
  settings.folds = 2;
  settings.hold_out = HoldOut::participants;
  settings.samples = 20;
  const ComparisonResults results = compare(
      data, {counts, grammar_candidate<Counts>(data.options, Categories{}, "plain")}, settings);
  const RankedCandidate& best = results.ranking[0];
  CHECK(best.name == "Counts");
  CHECK(results.ranking[1].standing.p_value < 0.01);
  const auto slips = *std::ranges::find(best.fit.parameters, "slips", &ParameterEstimate::name);
  CHECK(slips.map == Approx(0.6).epsilon(0.1));
  CHECK((slips.interval->lower < 0.6 && 0.6 < slips.interval->upper));
  CHECK(slips.posterior->median == Approx(slips.map).epsilon(0.1));
  double all = 0;
  double transfer = 0;
  for_each_answer(results.scored, best.fit, [&](const ScoredAnswer& answer) {
    all += std::log(answer.probability);
    transfer += answer.place.has_feedback() ? 0 : std::log(answer.probability);
  });
  CHECK(all == Approx(best.held_out.log_likelihood));
  CHECK(transfer == Approx(*best.transfer_log_likelihood));
  CHECK(best.answer_log_likelihood == Approx(all / 1440));
}

TEST_CASE("a model of sequences generalises to a new input") {
  std::vector<TrialRecord<char, std::string>> records;
  for (const char letter : std::string("bcbcbc"))
    records.push_back({"p", letter, std::string(2, letter), std::string(2, letter)});
  const std::vector<std::string> options{"b", "bb", "cc", "dd", "ddd", "ab"};
  const auto data = data_set(records, options);
  const auto fitted = fit(grammar_candidate<Words>(options, SimilarSequences{}), data, quick);
  const Numbers p = fitted.predict({{'b', "bb"}, {'c', "cc"}, {'b', "bb"}}, {'d'});
  CHECK(std::reduce(p.begin(), p.end()) == Approx(1));
  CHECK(options[static_cast<std::size_t>(std::ranges::max_element(p) - p.begin())] == "dd");
  CHECK(p[4] > p[5]);
}

TEST_CASE("answers and options that make no sense are refused") {
  const std::vector<TrialRecord<int, int>> records{{"p", 1, 0, 7}};
  CHECK_THROWS_WITH_AS(data_set(records, {0, 1}), "a label or an answer is none of the options",
                       Error);
  CHECK_THROWS_AS(grammar_candidate<Counts>(std::vector{1, 1}, NearbyNumbers{}), Error);
  auto data = data_set(records);
  CHECK(data.options == std::vector{0, 7});
  CHECK_THROWS_AS(fit(grammar_candidate<Counts>(std::vector{0, 1, 7}), data, quick), Error);
  CHECK_THROWS_AS(data.lists[0].set_people({{"p", {true, true}}}), Error);
  CHECK_THROWS_AS(simulate(grammar_candidate<Counts>(data.options), data.lists, {{"alfa", 0.5}}),
                  Error);
}

}  // namespace door_choices_test
