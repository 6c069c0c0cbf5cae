#include "languages.hpp"

#include <cmath>
#include <set>

#include <doctest/doctest.h>

#include <mentalese/inference/run.hpp>
#include <mentalese/wudsy/language.hpp>
#include <mentalese/wudsy/languages.hpp>
#include <mentalese/wudsy/read_experiment.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "support/grammars.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_file.hpp"

namespace languages_test {

using namespace mentalese;
using namespace mentalese::wudsy;

TEST_CASE("in every language the two evaluators agree, and expressions read back") {
  Random random(1);
  auto sets = random_sets(random, {.sets = 40, .largest_set = 7});
  sets.push_back({sets[0][0], sets[0][0]});  // alike, yet two members
  const std::vector<Scene> scenes = scenes_of(list_of("", "", sets));
  REQUIRE(scenes.size() > 128);
  for (const Language& language : paper_languages()) {
    const AnyClassifier classifier = language.classifier(scenes);
    // Rules with binders are made common, so that they nest.
    std::vector<double> weights;
    for (const RuleInfo& rule : language.table->rules) {
      weights.push_back(rule.kind == RuleKind::primitive || rule.kind == RuleKind::unit ? 1 : 4);
    }
    const Generator generate(Pcfg(*language.table, weights));
    for (int i = 0; i < 400; ++i) {
      const Expression expression = generate(random, 32);
      Bits sliced;
      classifier(expression, sliced);
      Bits single(scenes.size());
      for (std::size_t k = 0; k < scenes.size(); ++k)
        single.set(k, language.accepts(expression, scenes[k]));
      REQUIRE_MESSAGE(sliced == single, language.name, ": ", to_string(expression));
      REQUIRE(parse(*language.table, to_string(expression)) == expression);
    }
  }
}

TEST_CASE("priors that can be worked out by hand") {
  const RuleTable& table = rule_table<SimpleBoolean>;
  const auto odds = [&](const char* text) {
    return std::exp(-DirichletPrior(table)(parse(table, text)));
  };
  CHECK(odds("(blue? x)") == doctest::Approx(108));
  CHECK(odds("(or (blue? x) (green? x))") == doctest::Approx(12'960));
  CHECK(odds("(or (blue? x) (circle? x))") == doctest::Approx(19'440));
}

TEST_CASE("simulating refuses values that make no sense, and changes nothing") {
  Random random(1);
  List list = list_of("c", "L1", random_sets(random, {.sets = 2, .largest_set = 1}));
  const List before = list;
  for (const std::vector<double>& probabilities :
       {std::vector<double>{}, {0.5}, {0.5, std::nan("")}, {0.5, 3}, {0.5, impossible}}) {
    CHECK_THROWS_AS(simulate_responses(list, probabilities, 20, random), Error);
  }
  CHECK_THROWS_AS(simulate_responses(list, std::vector{0.0, 1.0}, -1, random), Error);
  CHECK(sets_of(list) == sets_of(before));
  simulate_responses(list, std::vector{0.0, 1.0}, 20, random);
  CHECK(list.responses[0] == Responses{0, 20});
  CHECK(list.responses[1] == Responses{20, 0});
  CHECK_THROWS_AS(random_sets(random, {.sets = 1'000'000'000'000}), Error);
  CHECK_THROWS_AS(random_sets(random, {.shapes = {}}), Error);
}

TEST_CASE("the targets reproduce every published label, and 34 of them are Boolean" *
          NeedsData{"data/wudsy/experiment.csv"}) {
  const Experiment experiment = read_experiment(shared_file("data/wudsy/experiment.csv"));
  const Language& richest = find_language(paper_languages(), "fol+oof+smc+so");
  int boolean = 0;
  for (const Target& target : targets) {
    for (const char* name : {"L1", "L2"}) {
      List relabelled = find_list(experiment, target.id, name);
      label(relabelled, richest, parse(*richest.table, target.expression));
      CHECK_MESSAGE(
          relabelled.labels.bits() == find_list(experiment, target.id, name).labels.bits(),
          target.id);
    }
    const std::array both{find_list(experiment, target.id, "L1"),
                          find_list(experiment, target.id, "L2")};
    boolean += stimuli_with_both_labels(both).empty() ? 1 : 0;
  }
  CHECK(experiment.lists.size() == 2 * targets.size());
  CHECK(boolean == 34);
}

TEST_CASE("stimuli have one to five different objects, each number as often") {
  Random random(2);
  std::array<int, 6> sizes{};
  for (const std::vector<Trial>& set : random_sets(random, {.sets = 5000})) {
    ++sizes.at(set.size());
    for (const Trial& trial : set) REQUIRE(std::count(set.begin(), set.end(), trial) == 1);
  }
  for (std::size_t size = 1; size <= 5; ++size) CHECK(std::abs(sizes[size] - 1000) < 100);
}

struct Own : Base {
  static constexpr auto rules =
      extend<Relational<Sets, Fol, Oof, Smc, So>>(color<"red?">(), shape<"square?">());
};

TEST_CASE("a user's own feature values work, under second-order quantifiers too") {
  const TemporaryFile file(
      "concept,list,set,object,label,shape,color,size\n"
      "c,L1,1,1,T,Square,Red,1\nc,L1,1,2,F,circle,red,1\nc,L1,2,1,F,square,blue,7\nc,L1,2,2,F,"
      "square,red,7\n");
  const Experiment experiment =
      read_experiment(file.path(), {.shapes = {}, .colors = {}, .sizes = {}});
  const auto sliced = bit_sliced<Own>(scenes_of(experiment.lists[0]));
  const auto extension = [&](const char* text) {
    return to_string(sliced(parse(rule_table<Own>, text)));
  };
  CHECK(extension("(and (red? x) (square? x))") == "1001");
  CHECK(extension("(exists-color (lambda p (forall p S)))") == "1100");
}

TEST_CASE("quantifiers nested past all use are refused") {
  std::string text = "(blue? x)";
  for (int i = 0; i < 20; ++i) text = join_text("(exists (lambda v (and (blue? v) ", text, ")) S)");
  const List list = list_of("", "", {std::vector<Trial>(5)});
  const Language& fol = find_language(paper_languages(), "fol");
  Bits extension;
  CHECK_ERROR(fol.classifier(scenes_of(list))(parse(*fol.table, text), extension),
              "too many quantifiers");
}

TEST_CASE("the usual learner's chain does not drift into such expressions") {
  Random random(1);
  const List list = list_of("", "", random_sets(random));
  const Language& language = find_language(paper_languages(), "relational+oof+smc");
  auto chain = ConceptLearner{}.chain(*language.table, language.classifier(scenes_of(list)),
                                      list.labels, 0, random);
  std::size_t largest = 0;
  run(chain, {.steps = 100'000}, [&](bool /*moved*/) {
    largest = std::max(largest, chain.current().hypothesis.size());
    REQUIRE(largest <= 64);
  });
  CHECK(largest > 50);  // so it is the cap that holds it
}

}  // namespace languages_test
