// Labels that are not shown, or that count several times, against plain sums.
#include <cmath>
#include <cstddef>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/inference/finite_posterior.hpp>

#include "fixture.hpp"

namespace feedback_test {

using namespace fixture;
using doctest::Approx;

struct Case {
  SharedSpace space = enumerated(language("dnf"), 8);
  Lesson lesson;

  // A third of the sets have no feedback, and the labels of the rest have several weights.
  Case(std::size_t sets, std::size_t kinds) : lesson{AnyClassifier(), {}} {
    Random random(sets);
    const std::vector<Scene> objects = distinct_objects(lists(4, 0));
    std::vector<Scene> scenes;
    for (std::size_t set = 0; set < sets; ++set) {
      const bool is_silent = random.flip(0.33);
      std::vector<bool> labels;
      std::vector<double> weights;
      for (std::size_t i = 0; i <= set % 2; ++i) {
        const std::size_t kind = random.below(kinds);
        scenes.push_back(objects[kind]);
        labels.push_back(kind % 2 == 0);
        weights.push_back(is_silent ? 0 : static_cast<double>(random.below(4)) / 2);
      }
      lesson.labels.add_set(labels, weights);
    }
    lesson.classifier = language("dnf").classifier(scenes);
  }

  // From the definition.
  [[nodiscard]] double log_likelihood(const Bits& says, const LabelNoise& noise,
                                      std::size_t seen) const {
    const Labels& labels = lesson.labels;
    double sum = 0;
    for (std::size_t set = seen, age = 1; set-- > 0;) {
      bool taught = false;
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        taught = taught || labels.weight(i) > 0;
        sum += labels.weight(i) * noise.memory(labels[i], age) *
               std::log(noise.probability(labels[i], says[i]));
      }
      age += taught ? 1 : 0;
    }
    return sum;
  }
};

TEST_CASE("a label counts by its weight, and a set without feedback ages no memory") {
  const LabelNoise noise{0.6, 0.4, 0.7, 1.2};
  for (const auto& [sets, kinds] : {std::pair(12U, 27U), {60U, 3U}, {200U, 27U}}) {
    const Case one(sets, kinds);
    const std::vector<Expression>& all = one.space->behaviours;
    const Numbers mass(all.size(), 1);
    const Numbers belief =
        IdealLearner(*one.space, {&one.lesson, 1})
            .belief(Term(mass), {noise.alpha, noise.gamma, noise.beta_pos, noise.beta_neg})({});
    const Numbers one_by_one =
        FiniteLearner(all, Numbers(all.size()), one.lesson.classifier, one.lesson.labels, noise)
            .predictions();
    for (const std::size_t seen : {0U, 1U, 5U, sets - 1}) {
      const LabelScore score(one.lesson.labels, noise, seen);
      const std::size_t asked = one.lesson.labels.start(seen);
      double total = 0;
      double yes = 0;
      for (const Expression& hypothesis : all) {
        Bits says;
        one.lesson.classifier(hypothesis, says);
        const double log_weight = one.log_likelihood(says, noise, seen);
        REQUIRE(score(says) == Approx(log_weight));
        total += std::exp(log_weight);
        yes += says[asked] ? std::exp(log_weight) : 0;
      }
      CHECK(belief[asked] == Approx(yes / total));
      CHECK(one_by_one[asked] == Approx(noise.probability_of_yes(yes / total)));
    }
    const Term p_yes = ideal_answers(one.space, {&one.lesson, 1});
    check_gradient(p_yes, scattered(p_yes));
  }
}

TEST_CASE("a label that is not shown rules nothing out") {
  Labels labels;
  labels.add_set({true, false}, {0, 1});
  CHECK(LabelScore(labels, {.alpha = 1}, 1)(Bits(2)) == 0);
  CHECK_THROWS_AS(labels.add_set({true}, {-1}), Error);
  CHECK_THROWS_AS(labels.add_set({true}, {1, 1}), Error);
  CHECK(labels.size() == 2);
}

}  // namespace feedback_test
