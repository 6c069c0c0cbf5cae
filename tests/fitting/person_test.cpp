#include <algorithm>
#include <cmath>
#include <numeric>

#include <doctest/doctest.h>

#include <mentalese/space/lesson_search.hpp>
#include <mentalese/study/person_models.hpp>

#include "fixture.hpp"

namespace person_test {

using namespace fixture;
using doctest::Approx;

// Simulated people who toss coins, and leave some answers blank.
struct Study {
  explicit Study(int people = 2) {
    const Language& dnf = language("dnf");
    lessons = lessons_of(lists(2, 1, {.sets = 4}), dnf);
    std::vector<Discoveries> found;
    Random random(2);
    for (std::size_t i = 0; i < lessons.size(); ++i) {
      found.push_back(evolve_lesson(*dnf.table, lessons[i], i, {.steps = 100, .top = 3}));
      for (int person = 0; person < people; ++person) {
        runs.push_back({i, std::vector<std::optional<bool>>(lessons[i].labels.size())});
        for (auto& answer : runs.back().answers) {
          if (random.flip(0.8)) answer = random.flip();
        }
      }
    }
    space = std::make_shared<CollapsedSpace>(space_by_lesson(found, lessons));
  }

  std::vector<Lesson> lessons;
  std::vector<LessonRun> runs;
  SharedSpace space;
};

// Sums over every sequence of hypotheses that one person might have held.
class Histories {
 public:
  Histories(const Study& study, const LessonRun& run, const Numbers& mass, const Values& values)
      : run_(run), lesson_(study.lessons[run.lesson]), values_(values) {
    for (std::size_t set = 0; set < lesson_.labels.sets(); ++set) {
      std::vector<Expression> hypotheses;
      Numbers log_priors;
      for (const auto& [h, sets_seen] : lesson_.arrivals) {
        hypotheses.push_back(study.space->behaviours[h]);
        log_priors.push_back(sets_seen <= set ? std::log(mass[h]) : impossible);
      }
      const FiniteLearner learner(
          hypotheses, log_priors, lesson_.classifier, lesson_.labels,
          {values.at("alpha"), values.at("gamma"), values.at("beta_pos"), values.at("beta_neg")});
      posteriors_.push_back(learner.posterior(set));
      extensions = learner.extensions();
    }
  }

  // The posterior during a set, given the answers to the first `known` inputs.
  [[nodiscard]] Numbers during(std::size_t set, std::size_t known) const {
    const std::size_t count = extensions.size();
    Numbers sums(count);
    for (std::size_t code = 0; static_cast<double>(code) < std::pow(count, set + 1); ++code) {
      double weight = 1;
      std::size_t last = 0;
      for (std::size_t now = 0, rest = code; now <= set; ++now, rest /= count) {
        const std::size_t h = rest % count;
        const double keep = now == 0 ? 0 : chance_of_keeping(last, now - 1);
        weight *= ((h == last ? keep : 0) + (1 - keep) * posteriors_[now][h]) * fit(h, now, known);
        last = h;
      }
      sums[last] += weight;
    }
    const double total = std::reduce(sums.begin(), sums.end());
    for (double& sum : sums) sum /= total;
    return sums;
  }

  [[nodiscard]] double accepted(std::size_t input, std::size_t set, std::size_t known) const {
    const Numbers posterior = during(set, known);
    double sum = 0;
    for (std::size_t h = 0; h < posterior.size(); ++h)
      sum += extensions[h][input] ? posterior[h] : 0;
    return sum;
  }

  std::vector<Bits> extensions;

 private:
  [[nodiscard]] double chance_of_keeping(std::size_t h, std::size_t set) const {
    double chance = values_.at("keep");
    for (std::size_t i = lesson_.labels.start(set); i < lesson_.labels.start(set + 1); ++i)
      chance *= extensions[h][i] == lesson_.labels[i] ? 1 : values_.at("mistake");
    return chance;
  }

  [[nodiscard]] double fit(std::size_t h, std::size_t set, std::size_t known) const {
    double product = 1;
    for (std::size_t i = lesson_.labels.start(set);
         i < std::min(known, lesson_.labels.start(set + 1)); ++i) {
      const double yes = values_.at(extensions[h][i] ? "accepted" : "rejected");
      if (run_.answers[i]) product *= *run_.answers[i] ? yes : 1 - yes;
    }
    return product;
  }

  const LessonRun& run_;
  const Lesson& lesson_;
  const Values& values_;
  std::vector<Numbers> posteriors_;
};

TEST_CASE("a person's beliefs are the sums over what they may have held, with the right gradient") {
  const Study study;
  const PersonLearner learner(*study.space, study.lessons, study.runs);
  const Term mass = fitted_prior(study.space);
  const HoldingTerms holding{probability_parameter("accepted", 0.8),
                             probability_parameter("rejected", 0.2),
                             probability_parameter("keep", 0.7), probability_parameter("mistake")};
  const Term by_set = learner.belief(mass, noise_parameters(), holding);
  const Term by_input =
      learner.belief(mass, noise_parameters(), holding, OwnAnswers::earlier_inputs);
  const Values values = scattered(by_set);
  const Numbers from_sets = by_set(values);
  const Numbers from_inputs = by_input(values);
  const auto held = learner.held(mass, noise_parameters(), holding, values);
  std::size_t trial = 0;
  auto rule = held.begin();
  for (const LessonRun& run : study.runs) {
    const Histories all(study, run, mass(values), values);
    const Lesson& lesson = study.lessons[run.lesson];
    for (std::size_t set = 0; set < lesson.labels.sets(); ++set, ++rule) {
      const std::size_t first = lesson.labels.start(set);
      const std::size_t end = lesson.labels.start(set + 1);
      for (std::size_t i = first; i < end; ++i, ++trial) {
        CHECK(from_sets.at(trial) == Approx(all.accepted(i, set, first)).epsilon(1e-9));
        CHECK(from_inputs.at(trial) == Approx(all.accepted(i, set, i)).epsilon(1e-9));
      }
      const Numbers posterior = all.during(set, end);
      const auto own = std::ranges::find(lesson.arrivals, rule->behaviour, &Arrival::hypothesis);
      CHECK(rule->probability == Approx(std::ranges::max(posterior)));
      CHECK(rule->probability ==
            Approx(posterior.at(static_cast<std::size_t>(own - lesson.arrivals.begin()))));
    }
  }
  CHECK(rule == held.end());
  check_gradient(0.1 + 0.8 * by_set, values);
  check_gradient(0.1 + 0.8 * by_input, values);
}

TEST_CASE("a person's beliefs and slopes are the same among many people as alone") {
  const Study study(11);
  const Term mass = fitted_prior(study.space);
  const auto belief_of = [&](const std::vector<LessonRun>& runs) {
    const Term belief = PersonLearner(*study.space, study.lessons, runs)
                            .belief(mass, noise_parameters(), holding_parameters());
    return belief * belief;
  };
  const Term together = belief_of(study.runs);
  std::vector<Term> each;
  each.reserve(study.runs.size());
  for (const LessonRun& run : study.runs) each.push_back(belief_of({run}));
  const Term apart = joined(each);
  const Values values = scattered(together);
  CHECK(together(values) == apart(values));
  Values slopes;
  Values expected;
  together.total(values, slopes);
  apart.total(values, expected);
  for (const auto& [name, slope] : expected) CHECK(slopes.at(name) == Approx(slope).epsilon(1e-9));
}

TEST_CASE("someone who keeps no hypothesis believes as the ideal learner does") {
  const Study study;
  const Term mass = fitted_prior(study.space);
  const Term own = PersonLearner(*study.space, study.lessons, {study.runs[0], study.runs[2]})
                       .belief(mass, noise_parameters(), {0.9, 0.2});
  const Values values = scattered(own);
  const Numbers ideal =
      IdealLearner(*study.space, study.lessons).belief(mass, noise_parameters())(values);
  const Numbers found = own(values);
  REQUIRE(found.size() == ideal.size());
  for (std::size_t i = 0; i < ideal.size(); ++i) CHECK(found[i] == Approx(ideal[i]));
  CHECK_THROWS_AS(PersonLearner(*study.space, study.lessons, {study.runs[2], study.runs[0]}),
                  Error);
  CHECK_THROWS_AS(PersonLearner(*study.space, study.lessons, {{0, {true}}}), Error);
}

TEST_CASE("a person's record is of their own answers to earlier sets") {
  AnsweredList list{"c", "l"};
  list.add_set<int>({{0, true}, {1, true}});
  list.add_set<int>({{0, true}});
  list.add_set<int>({{1, true}, {0, true}});
  list.set_people({{"a", {true, false, true, true, true}}, {"b", {false, {}, {}, true, true}}});
  const PersonTrials people({&list, 1});
  const Term p_yes = people.for_each_person(Term(Numbers(5, 0.25)));
  CHECK(people.surprise_on_alike(p_yes, {0, 1, 0, 1, 0}, 0.5)({}) ==
        Numbers{0, 0, 0.75, -0.25, 1.125, 0, 0, -0.25, 0, -0.125});
  CHECK(people.mean_surprise(p_yes, 1.0, 0.5, 2.0)({}) ==
        Numbers{0, 0, 0.125, 0.25, 0.25, 0, 0, -0.25 / 3, -0.05, -0.05});
}

}  // namespace person_test
