// What the guides to fitting and to data quote, compiled and checked. The answers are simulated.
#include <cmath>
#include <filesystem>
#include <sstream>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/study.hpp>
#include <mentalese/wudsy/feature_candidates.hpp>
#include <mentalese/wudsy/languages.hpp>
#include <mentalese/wudsy/read_experiment.hpp>

#include "support/temporary_file.hpp"

namespace study_guides_test {

struct Toy {
  bool red;
  int legs;
};

}  // namespace study_guides_test

MENTALESE_COLUMNS(study_guides_test::Toy, red, legs);

namespace study_guides_test {

using namespace mentalese;

struct Toys {
  using start = bool;
  static constexpr auto rules = extend<Connectives>(
      rule<"red">(&Toy::red), rule<"biped">([](Toy toy) { return toy.legs == 2; }));
};

Term attentive_learner(const ModelContext& context) {
  const SharedSpace& space = context.space;
  const Term temperature = Parameter{"T", 1.5, 0.1, 20};  // name, start, bounds
  const Term log_prior = dirichlet_log_prior(*space, rule_parameters(*space->table));
  const Term mass = prior_mass(space, log_prior / temperature);
  const Term belief = IdealLearner(*space, context.lessons).belief(mass, noise_parameters());
  return mixture(probability_parameter("attention"), belief, 0.5);
}

TEST_CASE("the guide to fitting") {
  const std::filesystem::path path = MENTALESE_TESTS_DIR "/../examples/toys_simulated.csv";
  const DataSet<Toy> data = read_trials<Toy>(path);
  const auto [train, test] = data.hold_out(HoldOut::participants, 0.2);
  const auto fitted = fit(grammar_candidate<Toys>(), train);
  const double held_out = fitted.score(test).log_likelihood;
  const double alpha = fitted.values.at("alpha");
  CHECK(held_out > 72 * std::log(0.5));
  CHECK(alpha > 0.5);

  const Examples<Toy> shown{{{true, 2}, true}, {{false, 2}, false}};
  const Numbers p_yes = fitted.predict(shown, {{true, 8}, {false, 8}});
  CHECK(p_yes.at(0) > p_yes.at(1));

  const Candidate coin{.name = "coin",
                       .model = [](const ModelContext&) { return probability_parameter("rate"); }};
  const Candidate simple = grammar_candidate<without<Toys, "not">>();
  Candidate full = grammar_candidate<Toys>();
  full.simpler = {simple};  // a grammar that it contains, whose searches it also gets
  const ComparisonResults results = compare(data, {coin, simple, full}, {.steps = 2000});
  CHECK(results.ranking.at(0).name == "Toys");

  full.model = attentive_learner;
  const auto attentive = fit(full, train, {.steps = 500});
  CHECK(attentive.values.at("attention") > 0.5);
  CHECK(attentive.score(test).log_likelihood > 72 * std::log(0.5));
}

TEST_CASE("a built-in language over a table's own features") {
  const std::filesystem::path path = MENTALESE_TESTS_DIR "/../examples/toys_simulated.csv";
  const Experiment table = io::read_trials(path, {.features = {"red", "legs"}});
  const wudsy::FeatureLanguage dnf(wudsy::make_language<wudsy::Dnf>("dnf"), table.features);
  const std::vector candidates{language_candidate(dnf), context_candidate(table.features)};
  const auto results = compare_candidates({.train = table.lists}, candidates,
                                          {.folds = 2, .hold_out = HoldOut::participants});
  REQUIRE(results.ranking.size() == 2);
  CHECK(results.ranking[1].held_out.log_likelihood > 360 * std::log(0.5));
}

TEST_CASE("the first paper's tables") {
  const std::string header = "concept,list,set,object,label,shape,color,size,texture\n";
  {
    const TemporaryFile file(header + "wudsy,L1,1,1,true,circle,blue,3,plain\n");
    const std::filesystem::path& path = file.path();
    const wudsy::Experiment experiment = wudsy::read_experiment(path);
    const wudsy::List& list = wudsy::find_list(experiment, "wudsy", "L1");
    CHECK(list.labels[0]);
  }
  const TemporaryFile file(header + "wudsy,L1,1,1,true,star,pink,5,Dotted\n");
  const std::filesystem::path& path = file.path();
  const auto experiment =
      wudsy::read_experiment(path, {.shapes = {"square", "star"},
                                    .colors = {},  // empty allows any value
                                    .sizes = {1, 2, 3, 4, 5},
                                    .extra_features = {"texture"}});  // read into Object::extra
  const auto scenes = wudsy::scenes_of(wudsy::find_list(experiment, "wudsy", "L1"));
  CHECK(scenes.at(0).focus()->extra.at("texture") == "dotted");
}

// Compiled only: the tests of the reader run this on the published files.
[[maybe_unused]] std::size_t published_lists() {
  const auto experiment =
      wudsy::with_held_out_counts(wudsy::read_experiment("data.txt"), "HELD-OUT-ag.txt");
  return experiment.lists.size();
}

TEST_CASE("other tables") {
  const TemporaryFile file("W;Rule\n0,5;and\n");
  const std::filesystem::path& path = file.path();
  std::ostringstream out;
  const io::Layout layout{.required = {{"rule"}, {"weight", {"w"}}}, .optional = {{"note"}}};
  for (const io::Row& row : io::read_table(path, layout)) {
    if (row.real("weight") <= 0) row.fail("weight", "is not positive");
    io::write_csv_row(out, {row.word("rule"), row.real("weight"), row.text("note")});
  }
  CHECK(out.str() == "and,0.5,\n");
}

TEST_CASE("the guide to exact answers") {
  const std::vector<Toy> toys{{true, 2}, {true, 4}, {false, 2}, {false, 4}};
  std::ostringstream out;
  const auto table = behaviour_table<Toys>(toys);
  for (const auto& row : table.rows) out << to_string(row.values) << ' ' << row.expression << '\n';
  CHECK(table.rows.size() == 16);
  CHECK(out.str().find("0011 (not red)\n") != std::string::npos);

  const auto summed = behaviour_table<Toys>(toys, {.sums = true});
  const auto likelihood = [](const Bits& says) {
    return std::log(says[0] ? 0.9 : 0.1) + std::log(says[3] ? 0.1 : 0.9);
  };
  const double log_evidence = summed.log_evidence(likelihood);
  const std::vector<double> p_yes = summed.predictions(likelihood);
  CHECK(log_evidence < std::log(0.81));
  CHECK(p_yes[0] == doctest::Approx(1 - p_yes[3]));  // by the symmetry of `and` and `or`

  const Term masses = behaviour_masses(summed, rule_parameters(rule_table<Toys>));
  const Term prior = softmax(log(masses) / Parameter{"T", 1.5, 0.1, 20});
  CHECK(prior.parameters().size() == 6);
}

}  // namespace study_guides_test
