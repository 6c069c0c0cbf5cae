#include "inputs.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include <mentalese/wudsy/feature_language.hpp>
#include <mentalese/wudsy/read_experiment.hpp>
#include <mentalese/wudsy/read_trials.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"
#include "names.hpp"

namespace cli {

namespace wudsy = mentalese::wudsy;

namespace {

// The list of that name, or that a participant of that name saw; with no name, the first.
const mentalese::AnsweredList& find_own_list(const wudsy::TrialTable& table,
                                             const std::string& concept_name,
                                             const std::string& name) {
  using mentalese::same_name;
  Names concepts;
  Names others;
  for (const mentalese::AnsweredList& list : table.lists) {
    if (concepts.empty() || concepts.back() != list.concept_name)
      concepts.push_back(list.concept_name);
    if (!same_name(list.concept_name, concept_name)) continue;
    const auto has_name = [&](const auto& person) { return same_name(person.participant, name); };
    if (name.empty() || same_name(list.name, name) || std::ranges::any_of(list.people, has_name))
      return list;
    others.push_back(list.name);
  }
  if (others.empty()) {
    throw mentalese::Error("unknown concept '", concept_name, "'; the data have ",
                           mentalese::listed(concepts));
  }
  throw mentalese::Error("concept '", concept_name, "' has no list or participant '", name,
                         "'; its lists are ", mentalese::listed(others));
}

}  // namespace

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

std::vector<Flag> TableFlags::after(std::vector<Flag> others) {
  others.insert(
      others.end(),
      {{"--features", &features, "The feature columns of your own table, between commas"},
       {"--ordered", &ordered,
        "Its ordered features, as in age,size:small:medium:large; or none (default: those with "
        "three or more numbers)"},
       {"--columns", &columns, "Its other headings, as in response=key,participant=id"},
       {"--positive", &positive, "Its label that counts as true"}});
  return others;
}

bool TableFlags::given() const {
  if (features.empty() && !(ordered + columns + positive).empty())
    throw mentalese::Error("--ordered, --columns and --positive need --features");
  return !features.empty();
}

wudsy::TrialTable TableFlags::read(const std::string& path) const {
  if (path.empty()) throw mentalese::Error("--features needs --data");
  wudsy::TrialOptions options{.features = split_names(features), .positive = positive};
  if (!ordered.empty()) options.ordered.emplace();
  for (const std::string& item : split_names(ordered == "none" ? "" : ordered)) {
    std::istringstream parts(item);
    std::string part;
    std::getline(parts, part, ':');
    for (Names& values = (*options.ordered)[part]; std::getline(parts, part, ':');)
      values.push_back(part);
  }
  for (const std::string& item : split_names(columns)) {
    const std::size_t at = item.find('=');
    if (at == std::string::npos)
      throw mentalese::Error("--columns needs ROLE=HEADING, not '", item, "'");
    options.columns[item.substr(0, at)] = item.substr(at + 1);
  }
  try {
    return read_trials(path, options);
  } catch (const mentalese::Error& error) {
    throw mentalese::Error(with_flags(error.what(), TableFlags().after({})));
  }
}

std::string reading_note(const wudsy::TrialTable& table) {
  std::string note = "The label that counts as true: " + mentalese::listed(table.positive) + '\n';
  for (const auto& [name, values, ordered] : table.features) {
    note += mentalese::join_text("The values of ", name, ordered ? ", in order: " : ": ",
                                 mentalese::listed(values), '\n');
  }
  // A value from a user's file must not steer the terminal.
  std::erase_if(note, [](unsigned char c) { return c < ' ' && c != '\n'; });
  return note;
}

std::vector<Flag> LessonFlags::flags(const std::vector<Flag>& more) {
  std::vector<Flag> all{
      required({"--language", &language_name, "The language; `mentalese languages` lists them"}),
      data_flag(data),
      required({"--concept", &concept_name, "The concept, such as hg29"}),
      {"--list", &list_name, "Which of its lists (default: L1), or whose in your own table"},
      {"--alpha", &learner.noise.alpha, "The probability that a label comes from the concept"},
      {"--gamma", &learner.noise.gamma, "The probability that any other label is true"},
      {"--beta-pos", &learner.noise.beta_pos, "How fast true labels are forgotten"},
      {"--beta-neg", &learner.noise.beta_neg, "How fast false labels are forgotten"},
      {"--temperature", &learner.temperature, "The prior is raised to the power 1/T"},
      {"--dirichlet", &learner.dirichlet, "The Dirichlet parameter of every rule"}};
  all.insert(all.end(), more.begin(), more.end());
  return own.after(all);
}

LessonFlags::Chosen LessonFlags::load() const {
  const wudsy::Language& paper = find_language(paper_languages(), language_name);
  if (!own.given()) {
    const wudsy::Experiment experiment = load_experiment(data);
    const wudsy::List& list =
        find_list(experiment, concept_name, list_name.empty() ? "L1" : list_name);
    return {*paper.table, paper.classifier(scenes_of(list)), labels_of(list)};
  }
  const wudsy::TrialTable table = own.read(data);
  const mentalese::AnsweredList& list = find_own_list(table, concept_name, list_name);
  const wudsy::FeatureLanguage language(paper, table.features);
  std::cerr << reading_note(table) << (list_name.empty() ? "The list: " + list.name + '\n' : "");
  return {language.table(), language.classifier(list.inputs_as<wudsy::List>()), list.labels};
}

}  // namespace cli
