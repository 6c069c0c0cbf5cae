#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>

#include <doctest/doctest.h>

#include <mentalese/inference/enumerate.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/study/fit.hpp>

#include "fixture.hpp"

namespace growing_space_test {

using namespace fixture;
using doctest::Approx;

void check_against_direct_sum(const std::vector<List>& some, const LabelNoise& noise,
                              std::size_t lag) {
  const Language& fol = language("fol");
  std::vector<Lesson> lessons = lessons_of(some, fol);
  std::vector<Discoveries> found;
  found.reserve(lessons.size());
  for (const Lesson& lesson : lessons)
    found.push_back(evolve_lesson(*fol.table, lesson, found.size(), {.steps = 40, .top = 3}));
  const auto space = std::make_shared<CollapsedSpace>(space_by_lesson(found, lessons));
  const Term belief =
      IdealLearner(*space, lessons)
          .belief(fitted_prior(space, {.temperature = 2}), noise_parameters("", noise), lag);
  Values values;
  for (const Parameter& parameter : belief.parameters())
    values[parameter.name] = parameter.name.find("->") == std::string::npos ? parameter.start : 1;
  const Numbers predicted = belief(values);
  const Tempered prior(DirichletPrior(*fol.table), 2);
  auto next = predicted.begin();
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    const Labels& labels = lessons[i].labels;
    HypothesisSet arrived;
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      const std::size_t seen = set - std::min(set, lag);
      arrived.add(found[i][seen]);
      const FiniteLearner learner(arrived.expressions(), prior, lessons[i].classifier, labels,
                                  noise);
      const Numbers posterior = learner.posterior(seen);
      for (std::size_t input = labels.start(set); input < labels.start(set + 1); ++input) {
        double accepted = 0;
        for (std::size_t h = 0; h < posterior.size(); ++h)
          accepted += learner.extensions()[h][input] ? posterior[h] : 0;
        REQUIRE(*next++ == Approx(accepted).epsilon(1e-9));
      }
    }
    CHECK(arrived.expressions().size() > found[i][0].size());
  }
  check_gradient(0.1 + 0.8 * belief, values);
}

TEST_CASE("a learner with a growing space sums over the hypotheses that have arrived") {
  check_against_direct_sum(lists(3, 1), {0.7, 0.4, 0.5, 1.2}, 0);
  check_against_direct_sum(lists(2, 2), {0.7, 0.4, 0.5, 1.2}, 2);
  check_against_direct_sum(lists(1, 3, {.sets = 70}), {0.7, 0.4, 0.5, 1.2}, 0);
}

TEST_CASE("the same where likelihoods underflow, and where they dwarf the prior") {
  std::vector<List> noisy = lists(1, 3, {.sets = 30, .largest_set = 8});
  Random random(4);
  auto sets = sets_of(noisy[0]);
  for (auto& set : sets) {
    for (Trial& trial : set) trial.label = random.flip();
  }
  noisy[0] = list_of("c", "L", sets);
  check_against_direct_sum(noisy, {0.95, 0.5, -0.9, -0.9}, 0);
  check_against_direct_sum(noisy, {0.95, 0.5, -4, -4}, 0);
}

TEST_CASE("arrivals that are out of order, repeated or outside the space are refused") {
  const auto space = enumerated(language("dnf"), 8);
  std::vector<Lesson> lessons = lessons_of(lists(1, 1), language("dnf"));
  for (const std::vector<Arrival>& arrivals : std::vector<std::vector<Arrival>>{
           {{0, 1}}, {{0, 0}, {1, 2}, {2, 1}}, {{0, 0}, {0, 1}}, {{100'000, 0}}}) {
    lessons[0].arrivals = arrivals;
    CHECK_THROWS_AS(IdealLearner(*space, lessons), Error);
  }
}

using LogPrior = std::function<double(const Expression&)>;

// The score of each labelling's best expression, best first.
Numbers best_labellings(const std::vector<Expression>& hypotheses, const Lesson& lesson,
                        std::size_t seen, const LogPrior& prior) {
  const LabelScore score(lesson.labels, {}, seen);
  std::map<std::string, double> best;
  Bits bits;
  for (const Expression& hypothesis : hypotheses) {
    lesson.classifier(hypothesis, bits);
    const std::string labelling = to_string(bits).substr(0, lesson.labels.start(seen + 1));
    double& own = best.try_emplace(labelling, impossible).first->second;
    own = std::max(own, prior(hypothesis) + score(bits));
  }
  Numbers scores;
  for (const auto& entry : best) scores.push_back(entry.second);
  std::ranges::sort(scores, std::greater());
  return scores;
}

// Holds the 20 best labellings of the last ten sets to those of every expression of up to 11 nodes.
void check_by_brute_force(const LogPrior& prior,
                          const std::function<Discoveries(const Lesson&)>& evolve,
                          std::size_t sets = 10) {
  const Language& full = language("full-boolean");
  const std::vector<Expression> all = enumerate_by_size(*full.table, 11).to_vector();
  const Lesson lesson = lessons_of(lists(9, 5, {.sets = sets}), full).back();
  const Discoveries found = evolve(lesson);
  HypothesisSet so_far;
  for (std::size_t seen = 0; seen < found.size(); ++seen) {
    so_far.add(found[seen]);
    if (seen + 10 < sets) continue;
    const Numbers exact = best_labellings(all, lesson, seen, prior);
    const Numbers kept = best_labellings(so_far.expressions(), lesson, seen, prior);
    CHECK(found[seen].size() <= 20);
    for (std::size_t i = 0; i < std::min<std::size_t>(20, exact.size()); ++i)
      CHECK(kept.at(i) == Approx(exact[i]));
  }
}

TEST_CASE("evolution keeps the labellings that brute force ranks best") {
  const RuleTable& table = *language("full-boolean").table;
  check_by_brute_force(DirichletPrior(table), [&](const Lesson& lesson) {
    return evolve_lesson(table, lesson, 0, {.steps = 4000, .top = 20, .learner = {.size_cap = 11}});
  });
}

TEST_CASE("the same late in a long list, where scores are only brought up to date") {
  const RuleTable& table = *language("full-boolean").table;
  const auto evolve = [&](const Lesson& lesson) {
    return evolve_lesson(table, lesson, 0, {.steps = 300, .top = 20, .learner = {.size_cap = 11}});
  };
  check_by_brute_force(DirichletPrior(table), evolve, 275);
}

TEST_CASE("founders that hold every concept give the likeliest labellings with no step") {
  const RuleTable& table = *language("full-boolean").table;
  check_by_brute_force(Tempered(PcfgPrior(table), 1.5), [&](const Lesson& lesson) {
    const SearchSettings settings{.steps = 0, .learner = {.size_cap = 11}, .labellings = 20};
    return evolve_lesson(
        table, lesson, 0, settings,
        simplest_concepts(table, {&lesson.classifier, 1}, 100'000, settings.learner));
  });
}

TEST_CASE("a classifier of one's own is given only whole expressions, and has the same concepts") {
  const Language& dnf = language("dnf");
  const std::vector stock = classifiers_of(lessons_of(lists(2, 5), dnf));
  std::vector<AnyClassifier> own;
  own.reserve(stock.size());
  for (const AnyClassifier& one : stock) {
    own.emplace_back([&](const Expression& expression, Bits& extension) {
      if (expression.rule(0).nonterminal != 0) throw Error("this is only a part");
      one(expression, extension);
    });
  }
  const auto first_priors = [&](std::span<const AnyClassifier> probes) {
    const std::vector<Expression> concepts = simplest_concepts(*dnf.table, probes, 5000);
    Numbers priors;
    for (std::size_t i = 0; i < 100; ++i)
      priors.push_back(std::round(1e6 * PcfgPrior(*dnf.table)(concepts.at(i))));
    return priors;
  };
  CHECK(first_priors(own) == first_priors(stock));
}

TEST_CASE("what evolution keeps depends on no later label and no later set") {
  const Language& fol = language("fol");
  std::vector<List> both{lists(9, 5).back(), lists(3, 6).back()};
  constexpr std::size_t seen = 8;
  auto sets = sets_of(both[1]);
  std::copy_n(sets_of(both[0]).begin(), seen + 1, sets.begin());
  for (Trial& trial : sets[seen]) trial.label = !trial.label;
  both[1] = list_of("c", "L", sets);
  const std::vector<Lesson> lessons = lessons_of(both, fol);
  const auto founders = simplest_concepts(*fol.table, {&lessons[0].classifier, 1}, 2000);
  std::set<std::string> extensions;
  for (Bits bits; const Expression& founder : founders) {
    lessons[0].classifier(founder, bits);
    extensions.insert(to_string(bits));
  }
  CHECK(extensions.size() == founders.size());
  CHECK(founders.size() > 100);
  CHECK(simplest_concepts(*fol.table, {&lessons[0].classifier, 1}, 2000,
                          SearchSettings{}.learner) == founders);

  const Discoveries first = evolve_lesson(*fol.table, lessons[0], 0, {300, 10}, founders);
  const Discoveries second = evolve_lesson(*fol.table, lessons[1], 0, {300, 10}, founders);
  CHECK(std::equal(first.begin(), first.begin() + seen + 1, second.begin()));
  CHECK(first[seen + 1] != second[seen + 1]);
}

TEST_CASE("sparse sums and grouped shares have their values and gradients") {
  const Term three =
      joined({Parameter{"a", 1, -9, 9}, Term(Numbers{2, 4}) * Parameter{"b", 1, -9, 9}});
  WeightedSums sums;
  sums.add_sum().add(0).add(2, -0.5).add_sum().add_sum().add(1, 3);
  const Values at{{"a", 0.3}, {"b", 0.25}};
  CHECK(sums.of(three)(at) == Numbers{0.3 - 0.5, 0, 1.5});
  const Term shares = softmax(sums.of(three), {2, 1});
  CHECK(shares(at)[0] == Approx(1 / (1 + std::exp(0.2))));
  CHECK(shares(at)[2] == Approx(1));
  check_gradient(0.1 + 0.8 * shares, at);
  CHECK_THROWS_AS(sums.add(3).of(three)(at), Error);
}

TEST_CASE("a model and its mirror image reach the same one of many maxima") {
  const auto highest = [](const char* first, const char* second, double sign, std::uint64_t seed) {
    const Term x = sign * Parameter{first, 0, -3, 3};
    const Term y = Parameter{second, 0, -3, 3};
    const auto wave = [](double a, double b) { return Partials{std::sin(a) + b, std::cos(a), 1}; };
    const Term hills = 5.0 * elementwise(4.0 * x, elementwise(5.0 * y + 1.0, x + y, wave), wave);
    return fit_likelihood(hills, {}, {}, {.seed = seed}, ParameterPriors::flat).log_likelihood;
  };
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    CHECK(highest("a", "b", 1, seed) == Approx(highest("b", "a", -1, seed)));
}

TEST_CASE("restarts find the higher of two maxima") {
  const Term x = Parameter{"x", 1, -3, 3};
  const Term two_peaks = 0.0 - (x * x - 1.0) * (x * x - 1.0) - 0.02 * x;
  CHECK(fit_likelihood(two_peaks).values.at("x") > 0);
  CHECK(fit_likelihood(two_peaks, {}, {}, {.starts = 20}).values.at("x") < 0);
}

}  // namespace growing_space_test
