#include <cmath>
#include <cstddef>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <mentalese/space/exact_space.hpp>

#include "command.hpp"
#include "inputs.hpp"
#include "languages.hpp"
#include "output.hpp"

namespace cli {

namespace {

class Concepts : public Command {
 public:
  std::vector<Flag> flags() override {
    return table_.after({required(
        {"--language", &name_, "A language with no lambda; `mentalese languages` lists them"})});
  }

  void run() override {
    using namespace mentalese;
    const wudsy::Language& paper = find_language(paper_languages(), name_);
    if (!paper.table->rules_settle_nodes())
      throw Error(
          "'", paper.name,
          "' binds variables, so its concepts have no exact sums; choose a Boolean language");
    const Experiment experiment = table_.read_stimuli();
    const std::vector<Stimulus> stimuli = distinct_stimuli(experiment.lists);
    if (stimuli.size() > max_exact_inputs) {
      throw Error("the table has ", stimuli.size(), " distinct stimuli, and so up to 2^",
                  stimuli.size(), " concepts; the limit is ", max_exact_inputs,
                  " stimuli, so name fewer --features, or use --where");
    }
    const wudsy::FeatureLanguage language = over_features(paper, experiment);
    const auto table =
        behaviour_table(language.table(), language.classifier(experiment.lists[0]), {.sums = true});

    Json described = Json::array();
    for (const Stimulus& stimulus : stimuli) {
      Json& values = described.emplace_back();
      for (const Feature& feature : experiment.features)
        values[feature.name] = stimulus.values().at(feature.name);
    }
    Json concepts = Json::array();
    for (const BehaviourRow<Bits>& row : table.rows) {
      concepts.push_back({{"extension", to_string(row.values)},
                          {"log_mass", row.log_mass},
                          {"shortest", to_string(row.expression)},
                          {"nodes", std::lround(row.cost)}});
    }
    if (format == "text") {
      print(format, {}, described);
      std::cout << '\n';
    }
    print(format, {{"stimuli", described}, {"concepts", concepts}}, concepts);
  }

 private:
  std::string name_;
  TableFlags table_;
};

}  // namespace

std::unique_ptr<Command> concepts_command() { return std::make_unique<Concepts>(); }

}  // namespace cli
