#include "data_flags.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <mentalese/study/design.hpp>
#include <mentalese/study/exclusions.hpp>
#include <mentalese/wudsy/candidates.hpp>
#include <mentalese/wudsy/read_experiment.hpp>

#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;

void exclude_as_the_paper(Experiment& experiment) {
  const auto [too_short, inaccurate, kept] = exclude_runs(experiment.lists);
  if (too_short + inaccurate + kept == 0)
    throw Error("--exclude needs a row for each answer; give --responses");
  experiment.notes.push_back(fmt::format("Runs excluded: {} short and {} inaccurate, of {}",
                                         too_short, inaccurate, too_short + inaccurate + kept));
}

std::size_t participants_in(const std::vector<AnsweredList>& lists) {
  std::set<std::string_view> names;
  for (const AnsweredList& list : lists) {
    for (const PersonAnswers& person : list.people) names.insert(person.participant);
  }
  return names.size();
}

// What the table's own column `list` says of it.
const std::string& list_column(const AnsweredList& list) {
  return list.origin ? list.origin->list : list.name;
}

std::string default_hold_out(const DataFlags& flags, const std::vector<AnsweredList>& lists) {
  const auto has_list = [&](std::string_view name) {
    return std::ranges::any_of(lists,
                               [&](auto& list) { return same_name(list_column(list), name); });
  };
  const bool has_lists =
      !flags.table.is_own() || !flags.test.empty() || (has_list("L1") && has_list("L2"));
  if (flags.folds == 0 && has_lists) return "list";
  if (flags.folds > 0 && lists.front().concept_name != lists.back().concept_name) return "concepts";
  return participants_in(lists) > 1 ? "participants" : "concepts";
}

void choose_hold_out(DataFlags& flags, const std::vector<AnsweredList>& lists) {
  const bool is_own = flags.table.is_own();
  if (flags.hold_out.empty()) flags.hold_out = default_hold_out(flags, lists);
  const bool by_list = flags.hold_out == "list";
  if (flags.train.empty())
    flags.train = by_list || (!is_own && flags.hold_out == "concepts") ? "L1" : "all";
  if (flags.test.empty()) flags.test = "L2";
  if (by_list && flags.folds > 0) throw Error("--folds needs --hold-out concepts or participants");
  if (flags.hold_out == "transfer" && flags.folds > 0)
    throw Error("--folds does not apply to --hold-out transfer");
  if (by_list && list_column(lists[0]).empty())
    throw Error(
        "the table has no column 'list' to hold out; use --hold-out participants or concepts");
  if (by_list && same_name(flags.train, flags.test))
    throw Error("--train and --test name the same list, so nothing would be held out");
}

// The lists of a concept under one name in the table's column, or under any for `all`.
std::vector<AnsweredList> lists_under(const Experiment& experiment, const std::string& concept_name,
                                      const std::string& name) {
  std::vector<AnsweredList> found;
  std::set<std::string> others;
  for (const AnsweredList& list : experiment.lists) {
    if (!same_name(list.concept_name, concept_name)) continue;
    others.insert(list_column(list));
    if (same_name(list_column(list), name) || name == "all") found.push_back(list);
  }
  if (others.empty()) {
    throw Error("unknown concept '", concept_name, "'; the data have ",
                listed(concept_names(experiment)));
  }
  if (found.empty())
    throw Error("concept '", concept_name, "' has no list '", name, "'; its lists are ",
                listed(others));
  return found;
}

bool has_answers(const AnsweredList& list) {
  return std::ranges::any_of(list.responses, [](Responses given) { return given != Responses{}; });
}

// A concept that nobody answered is left out, unless it is named.
Names concepts_in(Experiment& experiment, const std::string& text) {
  Names names = concept_names(experiment);
  if (!same_name(text, "boolean") && !same_name(text, "all")) {
    names = split_names(text, names);
    if (names.empty()) throw Error("--concepts names no concept");
    return names;
  }
  Names kept;
  Names unanswered;
  for (const std::string& name : names) {
    const std::vector<AnsweredList> lists = lists_under(experiment, name, "all");
    if (!same_name(text, "all") && !stimuli_with_both_labels(lists).empty()) continue;
    (std::ranges::any_of(lists, has_answers) ? kept : unanswered).push_back(name);
  }
  if (kept.empty() && unanswered.empty())
    throw Error("the data have no Boolean concept; use --concepts all");
  if (kept.empty()) throw Error("nobody answered any trial: every response is missing, or count 0");
  if (!unanswered.empty())
    experiment.warnings.push_back("concepts without answers are left out: " + listed(unanswered));
  return kept;
}

void add_concept(const DataFlags& flags, const Experiment& experiment, const std::string& name,
                 AnsweredLists& chosen) {
  std::vector<AnsweredList> own = lists_under(experiment, name, flags.train);
  const std::size_t trained = own.size();
  if (flags.hold_out == "list")
    std::ranges::copy(lists_under(experiment, name, flags.test), std::back_inserter(own));
  const wudsy::Language& richest = find_language(paper_languages(), "fol+oof+smc+so");
  const std::string_view meaning = flags.table.is_own() ? "" : meaning_of(own, name, richest);
  const bool boolean = stimuli_with_both_labels(own).empty();
  for (std::size_t i = 0; i < own.size(); ++i) {
    own[i].meaning = meaning;
    own[i].boolean = boolean;
    (i < trained ? chosen.train : chosen.test).push_back(std::move(own[i]));
  }
}

// Gives a line that says what is held out.
std::string choose_folds(DataFlags& flags, std::size_t concepts, std::size_t participants) {
  const std::string compared = fmt::format("Concepts compared: {}. ", concepts);
  if (flags.hold_out == "list")
    return fmt::format("{}List {} is fitted, and list {} held out", compared, flags.train,
                       flags.test);
  if (flags.hold_out == "transfer")
    return compared + "Answers with feedback are fitted, and those without are held out";
  if (concepts < 2 && participants < 2) {
    throw Error("nothing can be held out, since the data have one concept and ",
                participants == 1 ? "one participant" : "only counts",
                "; give more tables to --data, or name the column with --columns "
                "participant=HEADING or concept=HEADING");
  }
  if (flags.folds == 0)
    flags.folds =
        std::clamp<std::size_t>(flags.hold_out == "concepts" ? concepts : participants, 2, 5);
  return fmt::format("{}Held out: {}, in {} folds", compared, flags.hold_out, flags.folds);
}

}  // namespace

ChosenData DataFlags::load() {
  if (!held_out_counts.empty() && (table.data.empty() || table.is_own()))
    throw Error("--held-out-counts needs --data, and no --features");
  Experiment experiment = table.read(true, responses);
  if (exclude != "none") exclude_as_the_paper(experiment);
  if (!held_out_counts.empty())
    experiment = wudsy::with_held_out_counts(std::move(experiment), held_out_counts);
  ChosenData chosen{{.simulated = experiment.simulated}};
  if (table.is_own()) {
    chosen.features = experiment.features;
    chosen.either_category = experiment.either_category;
    chosen.kinds = distinct_stimuli(experiment.lists).size();
  }
  choose_hold_out(*this, experiment.lists);
  if (concepts.empty()) concepts = table.is_own() ? "all" : "boolean";
  const Names names = concepts_in(experiment, concepts);
  for (const std::string& name : names) add_concept(*this, experiment, name, chosen.lists);
  experiment.notes.push_back(
      choose_folds(*this, names.size(), participants_in(chosen.lists.train)));
  chosen.design = describe(experiment);
  return chosen;
}

std::string data_fingerprint(const ChosenData& chosen) {
  std::uint64_t hash = 0;
  for (const auto* part : {&chosen.lists.train, &chosen.lists.test}) {
    for (const TrialPlace& place : places_in(*part)) {
      const FeatureValues& values = place.input<Stimulus>().values();
      const std::string object =
          chosen.features.empty()
              ? join_text(values.at("shape"), ',', values.at("color"), ',', values.at("size"))
              : ",,0";
      const auto [yes, no] = place.responses();
      hash = mix(hash, join_text(place.list.concept_name, ',', place.list.name, ',', place.set, ',',
                                 object, place.label() ? 'T' : 'F', yes, ',', no));
      if (chosen.features.empty()) continue;
      for (const auto& [feature, value] : values) hash = mix(hash, value);
    }
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace cli
