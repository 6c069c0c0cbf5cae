#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/learner/memories.hpp>
#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/study/context_model.hpp>
#include <mentalese/wudsy/baselines.hpp>
#include <mentalese/wudsy/feature_language.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"

namespace own_features_test {

using namespace mentalese;
using namespace mentalese::wudsy;
using doctest::Approx;
using doctest::Contains;

Object object(const char* a, const char* b) { return {"", "", 0, {{"a", a}, {"b", b}}}; }

TEST_CASE("over the paper's own features, each language is the paper's") {
  const std::vector<Feature> features{{"color", {"blue", "green", "yellow"}},
                                      {"shape", {"circle", "rectangle", "triangle"}},
                                      {"size", {"1", "2", "3"}, true}};
  Random random(1);
  auto sets = random_sets(random, {.sets = 40, .largest_set = 6});
  sets[0].push_back(sets[0][0]);
  const List list = list_of("c", "L1", sets);
  for (const Language& paper : paper_languages()) {
    const FeatureLanguage own(paper, features);
    REQUIRE(own.table().rules.size() == paper.table->rules.size());
    const AnyClassifier expected = paper.classifier(scenes_of(list));
    const AnyClassifier classifier = own.classifier(list);
    const DirichletPrior paper_prior(*paper.table);
    const DirichletPrior own_prior(own.table());
    const Generator draw(discounted(own.table(), 0.9));
    for (int i = 0; i < 300; ++i) {
      const Expression drawn = draw(random, 30);
      const std::string text = to_string(drawn);
      CAPTURE(text);
      const Expression twin = parse(*paper.table, text);
      Bits found;
      Bits wanted;
      classifier(drawn, found);
      expected(twin, wanted);
      REQUIRE(found == wanted);
      REQUIRE(own_prior(drawn) == Approx(paper_prior(twin)));
    }
  }
}

TEST_CASE("any value has a name of one word, and an ordered feature has thresholds") {
  const FeatureLanguage language(
      find_language(paper_languages(), "fol"),
      {{"a", {"dark (red)", "dark _red_", "yes"}}, {"b", {"1", "2", "5", "7.5"}, true}});
  const List list =
      list_of("c", "L1",
              {{{object("yes", "1")}, {object("dark (red)", "5")}, {object("dark _red_", "7.5")}}});
  for (const auto& [text, expected] :
       std::map<std::string, std::string>{{"(a=yes? x)", "100"},
                                          {"(dark__red_? x)", "010"},
                                          {"(dark__red_?' x)", "001"},
                                          {"(b>=5? x)", "011"},
                                          {"(b<=2? x)", "100"},
                                          {"(b=7.5? x)", "001"},
                                          {"(forall (lambda x2 (b>= x x2)) S)", "001"}}) {
    Bits extension;
    language.classifier(list)(parse(language.table(), text), extension);
    CHECK(to_string(extension) == expected);
  }
  CHECK_THROWS_WITH_AS((void)language.classifier(list_of("c", "L1", {{{object("no", "1")}}})),
                       Contains("none of the feature's values"), Error);
}

TEST_CASE("the shortest space is the shortest part of a full enumeration") {
  const List kinds =
      list_of("c", "L1",
              {{{object("0", "0")}, {object("0", "1")}, {object("1", "0")}, {object("1", "1")}}});
  for (const char* name : {"full-boolean", "dnf", "nand"}) {
    const FeatureLanguage language(find_language(paper_languages(), name),
                                   {{"a", {"0", "1"}}, {"b", {"0", "1"}}});
    const AnyClassifier classifier = language.classifier(kinds);
    // For each truth table, how many expressions there are of each size.
    const auto sizes_in = [&](const CollapsedSpace& space) {
      std::map<std::string, std::map<std::size_t, double>> sizes;
      for (const auto& cell : space.cells) {
        Bits extension;
        classifier(space.behaviours[cell.behaviour], extension);
        std::size_t size = 0;
        for (const auto& use : space.counts[cell.counts].uses) size += use.second;
        sizes[to_string(extension)][size] += cell.expressions;
      }
      return sizes;
    };
    auto expected = sizes_in(enumerate_space(
        language.table(), classifier, {INFINITY, std::string_view(name) == "dnf" ? 31U : 20U}));
    for (auto& [table, sizes] : expected) sizes = {*sizes.begin()};
    CHECK(expected.size() == 16);
    CHECK(sizes_in(shortest_space(language.table(), classifier)) == expected);
  }
}

TEST_CASE("the context model sums similarity over earlier sets, with attention") {
  const std::vector<List> lists{list_of("c", "L1",
                                        {{{object("p", "1"), true}},
                                         {{object("q", "3"), false}},
                                         {{object("p", "2")}, {object("p", "2")}}})};
  const std::vector<Feature> features{{"a", {"p", "q"}}, {"b", {"1", "2", "3"}, true}};
  const Numbers p = context_model(lists, features)({{"attention_a", 2},
                                                    {"attention_b", 3},
                                                    {"beta", 1},
                                                    {"baseline", 0.1},
                                                    {"response_scaling", 2},
                                                    {"bias", 0},
                                                    {"alpha", 1}});
  const double yes = std::pow(std::exp(-1.5) / 2 + 0.1, 2);
  const double no = std::pow(std::exp(-3.5) + 0.1, 2);
  CHECK(p[0] == Approx(0.5));
  CHECK(p[2] == Approx(yes / (yes + no)));
  CHECK(p[3] == p[2]);
}

namespace {

// By label: the differences in `a` and `b` from each earlier trial, and the logarithm of its age.
std::array<ExemplarMemory, 2> memories_of_every_pair(const std::vector<List>& lists) {
  std::array<ExemplarMemory, 2> memories;
  const TrialPlaces places = places_in(lists);
  for (const TrialPlace& now : places) {
    for (ExemplarMemory& memory : memories) memory.add_trial();
    for (const TrialPlace& then : places) {
      if (then.list_number != now.list_number || then.set >= now.set) continue;
      const auto differs = [&](const char* name) {
        return now.input<Stimulus>().values().at(name) == then.input<Stimulus>().values().at(name)
                   ? 0.0
                   : 1.0;
      };
      memories[then.label() ? 1 : 0].add_item(
          {differs("a"), differs("b"), std::log(static_cast<double>(now.set - then.set))});
    }
  }
  return memories;
}

}  // namespace

TEST_CASE("the context model's sums over a long list are those over every pair of trials") {
  Random random(1);
  std::vector<std::vector<Trial>> sets(500);
  for (std::vector<Trial>& set : sets) {
    for (std::size_t i = random.below(2); i < 2; ++i)
      set.push_back(
          {object(random.flip(0.9) ? "p" : "q", random.flip() ? "1" : "2"), random.flip()});
  }
  const std::vector<List> lists{list_of("c", "L1", sets),
                                list_of("c", "L2", {sets.begin(), sets.begin() + 9})};
  const Term beta = Parameter{"beta"};
  const Term odds = exemplar_log_odds(lists, {}, "", beta, 0.1);

  const std::array<ExemplarMemory, 2> memories = memories_of_every_pair(lists);
  const std::vector<Term> weights{Parameter{"a"}, Parameter{"b"}, beta};
  const Term expected = log((memories[1].summed_similarity(weights) + 0.1) /
                            (memories[0].summed_similarity(weights) + 0.1));

  for (const double decay : {-1.5, 0.0, 0.7, 4.0}) {
    const Values at{{"a", 2}, {"b", 0.5}, {"beta", decay}};
    for (const double gap : (odds - expected)(at)) REQUIRE(std::abs(gap) < 1e-7);
    Values slopes;
    Values expected_slopes;
    (odds * odds).total(at, slopes);
    (expected * expected).total(at, expected_slopes);
    for (const auto& slope : expected_slopes)
      CHECK(slopes[slope.first] == Approx(slope.second).epsilon(1e-6));
  }
}

TEST_CASE("the paper's exemplar model aligns sets by its weights") {
  const std::vector<List> lists{
      list_of("c", "L1",
              {{{{"circle", "green", 1}, true}, {{"triangle", "blue", 1}, false}},
               {{{"circle", "blue", 1}}}})};
  const auto predict = [&](double shape, double color) {
    return exemplar_model(lists)({{"w_shape", shape},
                                  {"w_color", color},
                                  {"w_size", 1},
                                  {"w_length", 1},
                                  {"beta", 0},
                                  {"alpha", 1},
                                  {"gamma", 0.5}})[2];
  };
  CHECK(predict(3, 1) == Approx(1));
  CHECK(predict(1, 3) == Approx(0));
}

TEST_CASE("the noise ceiling is near the score of the true rates") {
  Random random(1);
  std::vector<Responses> responses;
  double truth = 0;
  for (int i = 0; i < 5000; ++i) {
    const double rate = 0.05 + 0.9 * random.uniform();
    responses.push_back(simulated_responses(rate, 20, random));
    truth += response_log_likelihood(rate, responses.back()).value;
  }
  CHECK(noise_ceiling(responses) == Approx(truth).epsilon(0.005));
  CHECK(std::isnan(noise_ceiling(std::vector<Responses>{{1, 0}, {1, 1}})));
}

}  // namespace own_features_test
