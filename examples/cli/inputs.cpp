#include "inputs.hpp"

#include <iostream>
#include <sstream>

#include <mentalese/study/design.hpp>
#include <mentalese/wudsy/read_experiment.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;

// The text before the first `mark`, and after it. Throws if there is none.
std::pair<std::string, std::string> halves(const std::string& text, char mark, const char* form) {
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) throw Error(form, ", not '", text, "'");
  return {text.substr(0, at), text.substr(at + 1)};
}

Names parts_of(const std::string& text, char mark) {
  Names parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, mark);) parts.push_back(part);
  return parts;
}

void add_flags(const TableFlags& flags, io::TrialOptions& options) {
  options.positive = flags.positive;
  options.where = flags.where;
  if (!flags.categories.empty()) options.categories = split_names(flags.categories);
  options.missing = split_names(flags.missing);
  if (!flags.ordered.empty()) options.ordered.emplace();
  for (const std::string& item : split_names(flags.ordered == "none" ? "" : flags.ordered)) {
    const Names parts = parts_of(item, ':');
    (*options.ordered)[parts[0]].assign(parts.begin() + 1, parts.end());
  }
  for (const std::string& item : split_names(flags.columns))
    options.columns.insert(halves(item, '=', "--columns needs ROLE=HEADING"));
  for (const std::string& item : flags.recode) {
    const char* const form = "--recode needs COLUMN:OLD=NEW,OLD=NEW";
    const auto [column, changes] = halves(item, ':', form);
    for (const std::string& change : parts_of(changes, ','))
      options.recode[column].insert(halves(change, '=', form));
  }
}

// The part of a list that someone saw.
AnsweredList first_sets(const AnsweredList& list, std::size_t sets) {
  AnsweredList seen{list.concept_name, list.name};
  std::vector<Question<Stimulus>> set;
  for (const TrialPlace& place : places_in({&list, 1})) {
    if (place.set == sets) break;
    set.push_back({place.input<Stimulus>(), list.label_of(place.question())});
    if (set.size() == place.set_size()) seen.add_questions(std::exchange(set, {}));
  }
  return seen;
}

}  // namespace

std::vector<Flag> TableFlags::after(std::vector<Flag> others) {
  others.insert(
      others.end(),
      {{"--data", &data, "One or more tables of trials (default: a simulated experiment)"},
       {"--features", &features, "The feature columns of your own table, between commas"},
       {"--ordered", &ordered,
        "Its ordered features, as in age,size:small:medium:large; or none (default: those with "
        "three or more numbers)"},
       {"--columns", &columns, "Its other headings, as in response=key,participant=id"},
       {"--positive", &positive, "Its label that means yes (default: one that says so, if any)"},
       {"--categories", &categories,
        "Its possible answers, between commas (default: each concept's labels)"},
       {"--where", &where, "Keep only such rows, as in phase=train,test or 'trial<=100' or key!="},
       {"--recode", &recode, "Replace values of a role or feature, as in response:0=yes,1=no"},
       {"--missing", &missing, "Further codes for a missing value, as in -99,timeout"}});
  return others;
}

Experiment TableFlags::read(bool require_answers, const Names& responses) const {
  if (data.empty()) {
    if (!(features + ordered + columns + positive + categories + missing).empty() ||
        !where.empty() || !recode.empty() || !responses.empty())
      throw Error("the flags that describe a table need --data");
    std::cerr << "No --data given: using the built-in simulated experiment.\n";
    return simulated_experiment(find_language(paper_languages(), "fol+oof+smc+so"));
  }
  if (!is_own() && !ordered.empty()) throw Error("--ordered needs --features");
  const bool needs_counts = require_answers && responses.empty() && columns.empty();
  io::TrialOptions options = is_own() ? io::TrialOptions{split_names(features)}
                                      : wudsy::paper_format({.require_responses = needs_counts});
  add_flags(*this, options);
  options.require_answers = require_answers;
  options.responses.assign(responses.begin(), responses.end());
  try {
    return io::read_trials(std::vector<std::filesystem::path>(data.begin(), data.end()), options);
  } catch (const Error& error) {
    throw Error(
        with_flags(error.what(), TableFlags().after({})),
        is_own() ? "" : ". (Without --features, a table must be of the first paper's kind.)");
  }
}

Experiment TableFlags::read_stimuli() const {
  if (data.empty() || !is_own()) throw Error("name the stimuli with --data and --features");
  io::TrialOptions options{split_names(features)};
  add_flags(*this, options);
  try {
    return io::read_stimuli(std::vector<std::filesystem::path>(data.begin(), data.end()), options);
  } catch (const Error& error) {
    throw Error(with_flags(error.what(), TableFlags().after({})));
  }
}

wudsy::FeatureLanguage over_features(const wudsy::Language& paper, const Experiment& experiment) {
  return {paper, experiment.features,
          experiment.either_category ? wudsy::Describes::either : wudsy::Describes::positive};
}

std::vector<Flag> LessonFlags::flags(const std::vector<Flag>& more) {
  std::vector<Flag> all{
      required({"--language", &language_name, "The language; `mentalese languages` lists them"}),
      required({"--concept", &concept_name, "The concept, such as hg29"}),
      {"--list", &list_name, "Which of its lists (default: L1), or whose in your own table"},
      {"--alpha", &learner.noise.alpha, "The probability that a label comes from the concept"},
      {"--gamma", &learner.noise.gamma, "The probability that any other label is true"},
      {"--beta-pos", &learner.noise.beta_pos, "How fast true labels are forgotten"},
      {"--beta-neg", &learner.noise.beta_neg, "How fast false labels are forgotten"},
      {"--temperature", &learner.temperature, "The prior is raised to the power 1/T"},
      {"--dirichlet", &learner.dirichlet, "The Dirichlet parameter of every rule"}};
  all.insert(all.end(), more.begin(), more.end());
  return table.after(all);
}

LessonFlags::Chosen LessonFlags::load() const {
  const wudsy::Language& paper = find_language(paper_languages(), language_name);
  const Experiment experiment = table.read();
  const auto first = std::ranges::find_if(experiment.lists, [&](const AnsweredList& list) {
    return same_name(list.concept_name, concept_name);
  });
  const std::string usual = table.is_own() && first != experiment.lists.end() ? first->name : "L1";
  AnsweredList list = find_list(experiment, concept_name, list_name.empty() ? usual : list_name);
  if (!list.options.empty()) {
    throw Error("a rule says yes or no, but the categories are ", listed(list.options),
                "; merge all but one with --recode, as in label:OLD=other response:OLD=other");
  }
  const bool names_list = list.origin && same_name(list.origin->list, list_name);
  const std::size_t seen = names_list ? 0 : sets_seen(list, list_name);
  if (seen > 0) list = first_sets(list, seen);
  if (table.is_own() || !experiment.warnings.empty()) std::cerr << describe(experiment);
  if (!table.is_own()) return {*paper.table, paper.classifier(wudsy::scenes_of(list)), list.labels};
  if (list_name.empty()) std::cerr << "  The list: " << list.name << '\n';
  const wudsy::FeatureLanguage language = over_features(paper, experiment);
  return {language.table(), language.classifier(list), list.labels};
}

}  // namespace cli
