// The study kit's front door. All the answers here are simulated.
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/study.hpp>

#include "support/temporary_file.hpp"

namespace door_study_test {

struct Bird {
  bool crest;
  int stripes;
  double weight;
  std::string beak;
};

}  // namespace door_study_test

MENTALESE_COLUMNS(door_study_test::Bird, crest, stripes, weight, beak);

namespace door_study_test {

using namespace mentalese;
using doctest::Approx;
using doctest::Contains;

struct Birds {
  using start = bool;
  static constexpr auto rules =
      extend<Connectives>(rule<"crest">(&Bird::crest),
                          rule<"striped">([](const Bird& bird) { return bird.stripes > 0; }),
                          rule<"hooked">([](const Bird& bird) { return bird.beak == "hooked"; }));
};

// Ten people learn "crest and not hooked" on birds without stripes, and are right ever more often.
std::string table() {
  std::string text = "Subject;Trial;Crest;Stripes;Weight;Beak;Label;Response\n";
  Random random(1);
  for (int person = 0; person < 10; ++person) {
    for (int trial = 0; trial < 12; ++trial) {
      const bool crest = trial % 2 == 0;
      const bool hooked = trial % 4 >= 2;
      const bool label = crest && !hooked;
      const bool answer = random.flip(0.95 - 0.45 / (1 + trial)) == label;
      text += join_text('p', person, ';', trial + 1, crest ? ";Yes" : ";No", ";0;1,5;",
                        hooked ? "Hooked" : "Flat", label ? ";yes" : ";no",
                        answer ? ";yes\n" : ";no\n");
    }
  }
  return text;
}

const ComparisonSettings quick{.steps = 500, .top = 10};

TEST_CASE("a table's columns fill a struct's members") {
  const auto data = read_trials<Bird>(TemporaryFile(table()).path());
  CHECK(data.design.starts_with(
      "The design: 10 participants, 1 concept, 1 list, 4 stimuli, 120 answers"));
  int trials = 0;
  for (const auto& [bird, label, responses] : data.trials()) {
    CHECK((bird.crest == (trials++ % 2 == 0) && bird.stripes == 0 && bird.weight == 1.5));
    CHECK(label == (bird.crest && bird.beak == "flat"));
    CHECK(responses.yes + responses.no == 10);
  }
  CHECK(trials == 12);

  const auto read = [](const char* rows, const io::TrialOptions& options = {}) {
    const std::string header = "trial,crest,stripes,weight,beak,label\n";
    return read_trials<Bird>(TemporaryFile(header + rows).path(), options);
  };
  CHECK_THROWS_WITH_AS(read("1,tall,0,1,flat,yes\n2,tall,0,1,flat,no\n"),
                       Contains("'crest' has the value 'tall'"), Error);
  CHECK_THROWS_WITH_AS(read("1,yes,0.5,1,flat,yes\n2,no,0,1,flat,no\n"), Contains("whole number"),
                       Error);
  CHECK_THROWS_WITH_AS(read("1,yes,0,1,flat,A\n2,no,0,1,flat,B\n"), Contains(".positive"), Error);
  CHECK(read("1,yes,0,1,flat,A\n2,no,0,1,flat,B\n", {.positive = "B"}).lists[0].labels[1]);
}

TEST_CASE("holding out a share divides the people, and loses no answer") {
  const auto data = read_trials<Bird>(TemporaryFile(table()).path());
  for (const auto& [share, held] : {std::pair{0.01, 1U}, {0.2, 2U}, {0.3, 3U}, {0.99, 9U}}) {
    const auto [train, test] = data.hold_out(HoldOut::participants, share);
    CHECK(test.lists.at(0).people.size() == held);
    CHECK(train.lists.at(0).people.size() == 10 - held);
    CHECK(train.lists[0].responses[3].no + test.lists[0].responses[3].no ==
          data.lists[0].responses[3].no);
  }
  CHECK_THROWS_AS((void)data.hold_out(HoldOut::participants, 1), Error);
  CHECK_THROWS_AS((void)data.hold_out(HoldOut::concepts, 0.5), Error);
}

TEST_CASE("a fitted model scores as a comparison does, and predicts stimuli that it has not met") {
  const auto data = read_trials<Bird>(TemporaryFile(table()).path());
  const auto [train, test] = data.hold_out(HoldOut::participants, 0.2);
  const auto fitted = fit(grammar_candidate<Birds>(), train, quick);
  CHECK(fitted.converged);
  AnsweredLists lists{train.lists, test.lists};
  lists.test[0].name = "other people";
  ComparisonSettings searching = quick;
  searching.space = SpaceMethod::search;
  const RankedCandidate row =
      compare_candidates(lists, {grammar_candidate<Birds>()}, searching).ranking[0];
  CHECK(fitted.log_likelihood == Approx(row.train_log_likelihood.value_or(0)));
  CHECK(fitted.score(test).log_likelihood == Approx(row.held_out.log_likelihood));
  CHECK(fitted.score(test).log_likelihood > 24 * std::log(0.5));

  // No bird of the experiment had stripes.
  const Bird plain{true, 0, 1, "flat"};
  const Bird striped{true, 3, 1, "flat"};
  const Examples<Bird> seen{{striped, true}, {plain, false},  {striped, true},
                            {plain, false},  {striped, true}, {plain, false}};
  const Numbers yes =
      fitted.predict(seen, {{false, 1, 2, "hooked"}, {false, 0, 2, "hooked"}, striped, plain});
  REQUIRE(yes.size() == 4);
  CHECK(yes[0] > yes[1] + 0.2);
  CHECK(yes[2] > yes[3] + 0.2);

  // A later label changes no earlier prediction.
  DataSet<Bird> changed = test;
  changed.lists[0].labels = {};
  for (std::size_t i = 0; i < 12; ++i)
    changed.lists[0].labels.add_set({test.lists[0].labels[i] != (i >= 6)});
  const Numbers before = fitted.predict(test);
  const Numbers after = fitted.predict(changed);
  for (std::size_t i = 0; i <= 6; ++i) CHECK(before[i] == Approx(after[i]).epsilon(1e-12));
  CHECK(before[11] != Approx(after[11]));
  CHECK_THROWS_AS(fit(grammar_candidate<Birds>(), train, {.folds = 2}), Error);
}

TEST_CASE("a comparison holds out people, and names a grammar by its type") {
  const auto data = read_trials<Bird>(TemporaryFile(table()).path());
  const ComparisonResults results = compare(
      data, {grammar_candidate<without<Birds, "not">>(), grammar_candidate<Birds>()}, quick);
  CHECK(results.ranking.at(0).name == "Birds");
  CHECK(results.ranking[0].fit.held_out.size() == 5 * 12);
  std::ostringstream text;
  text << results;
  CHECK(text.str().find("  Birds-without-not\n") != std::string::npos);
}

TEST_CASE("exp, log, sums and softmax have their values and slopes") {
  const Term weights = Parameter{"a"} * Term(Numbers{0, 1, 2});
  const double a = std::log(2);
  const Numbers shares = softmax(weights)({{"a", a}});
  CHECK((shares[0] == Approx(1.0 / 7) && shares[2] == Approx(4.0 / 7)));
  Values slopes;
  CHECK(log(sum_of(exp(weights))).total({{"a", a}}, slopes) == Approx(std::log(7)));
  CHECK(slopes["a"] == Approx(10.0 / 7));  // the mean of 0, 1 and 2 under those shares
  (softmax(weights) * Term(Numbers{0, 1, 2})).total({{"a", a}}, slopes);
  CHECK(slopes["a"] == Approx(18.0 / 7 - 100.0 / 49));  // and their variance
}

TEST_CASE("a seed gives the stream of O'Neill's pcg64_fast") {
  Random random(1);
  CHECK(random() == 7882935506374790302U);
  CHECK(random() == 14982909476978778066U);
}

}  // namespace door_study_test
