#include "inputs.hpp"

#include <iostream>

#include <mentalese/wudsy/read_experiment.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"

namespace cli {

namespace wudsy = mentalese::wudsy;

Flag data_flag(std::string& path) {
  return {"--data", &path, "A table of objects and labels (default: a simulated experiment)"};
}

wudsy::Experiment load_experiment(const std::string& path, bool require_responses,
                                  const std::string& held_out_counts) {
  if (path.empty()) {
    if (!held_out_counts.empty()) throw mentalese::Error("--held-out-counts needs --data");
    std::cerr << "No --data given: using the built-in simulated experiment.\n";
    return simulated_experiment(find_language(paper_languages(), "fol+oof+smc+so"));
  }
  wudsy::Experiment experiment =
      wudsy::read_experiment(path, {.require_responses = require_responses});
  if (held_out_counts.empty()) return experiment;
  return with_held_out_counts(std::move(experiment), held_out_counts);
}

std::vector<Flag> LessonFlags::flags(const std::vector<Flag>& more) {
  std::vector<Flag> all{
      required({"--language", &language_name, "The language; `mentalese languages` lists them"}),
      data_flag(data),
      required({"--concept", &concept_name, "The concept, such as hg29"}),
      {"--list", &list_name, "Which of its lists"},
      {"--alpha", &learner.noise.alpha, "The probability that a label comes from the concept"},
      {"--gamma", &learner.noise.gamma, "The probability that any other label is true"},
      {"--beta-pos", &learner.noise.beta_pos, "How fast true labels are forgotten"},
      {"--beta-neg", &learner.noise.beta_neg, "How fast false labels are forgotten"},
      {"--temperature", &learner.temperature, "The prior is raised to the power 1/T"},
      {"--dirichlet", &learner.dirichlet, "The Dirichlet parameter of every rule"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

const wudsy::Language& LessonFlags::language() const {
  return find_language(paper_languages(), language_name);
}

wudsy::List LessonFlags::list() const {
  const wudsy::Experiment experiment = load_experiment(data);
  return find_list(experiment, concept_name, list_name);
}

}  // namespace cli
