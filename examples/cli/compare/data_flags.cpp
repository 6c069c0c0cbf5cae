#include "data_flags.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <mentalese/io/read_answers.hpp>
#include <mentalese/study/exclusions.hpp>
#include <mentalese/wudsy/feature_candidates.hpp>

#include "../names.hpp"
#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;

// The paper's table in the form of a lab's own.
wudsy::TrialTable paper_table(const DataFlags& flags, bool& simulated) {
  const bool needs_counts = flags.held_out_counts.empty() && flags.responses.empty();
  const wudsy::Experiment experiment =
      load_experiment(flags.data, needs_counts, flags.held_out_counts);
  simulated = experiment.simulated;
  wudsy::TrialTable table;
  for (const wudsy::List& list : experiment.lists) {
    AnsweredList& answered = table.lists.emplace_back(
        AnsweredList{list.concept_name, list.name, labels_of(list), {}, list});
    for (const wudsy::Place& place : wudsy::places_in({&list, 1}))
      answered.responses.push_back(place.trial().responses.value_or(Responses{}));
    table.list_column.push_back(list.name);
  }
  return table;
}

// Applies `--responses` and `--exclude`, and says what they left out.
std::string take_answers(const DataFlags& flags, std::vector<AnsweredList>& lists) {
  std::string notes;
  if (!flags.responses.empty()) {
    const Names unused = io::read_answers(flags.responses, lists);
    if (!unused.empty())
      notes = "Answers left out, as the data lack their lists: " + listed(unused) + '\n';
  }
  if (flags.exclude == "none") return notes;
  const auto [too_short, inaccurate, kept] = exclude_runs(lists);
  if (too_short + inaccurate + kept == 0)
    throw Error("--exclude needs a row for each answer; give --responses");
  return notes + fmt::format("Runs excluded: {} short and {} inaccurate, of {}\n", too_short,
                             inaccurate, too_short + inaccurate + kept);
}

std::size_t participants_in(const std::vector<AnsweredList>& lists) {
  std::set<std::string_view> names;
  for (const AnsweredList& list : lists) {
    for (const PersonAnswers& person : list.people) names.insert(person.participant);
  }
  return names.size();
}

void choose_hold_out(DataFlags& flags, const wudsy::TrialTable& table) {
  const bool is_own = !table.features.empty();
  const auto has_list = [&](std::string_view name) {
    return std::ranges::any_of(table.list_column, [&](auto& own) { return same_name(own, name); });
  };
  if (flags.hold_out.empty()) {
    const bool has_lists = !is_own || !flags.test.empty() || (has_list("L1") && has_list("L2"));
    flags.hold_out = participants_in(table.lists) > 1 ? "participants" : "concepts";
    if (has_lists) flags.hold_out = "list";
    if (flags.folds > 0) flags.hold_out = "concepts";
  }
  const bool by_list = flags.hold_out == "list";
  if (flags.train.empty())
    flags.train = by_list || (!is_own && flags.hold_out == "concepts") ? "L1" : "all";
  if (flags.test.empty()) flags.test = "L2";
  if (by_list && flags.folds > 0) throw Error("--folds needs --hold-out concepts or participants");
  if (by_list && table.list_column[0].empty())
    throw Error(
        "the table has no column 'list' to hold out; use --hold-out participants or concepts");
  if (by_list && same_name(flags.train, flags.test))
    throw Error("--train and --test name the same list, so nothing would be held out");
}

Names concepts_in(const wudsy::Experiment& experiment, const std::string& text) {
  Names names = concept_names(experiment);
  if (same_name(text, "boolean")) {
    std::erase_if(names, [&](const std::string& name) { return !is_boolean(experiment, name); });
    if (names.empty()) throw Error("the data have no Boolean concept; use --concepts all");
  } else if (!same_name(text, "all")) {
    names = split_names(text, names);
    if (names.empty()) throw Error("--concepts names no concept");
  }
  return names;
}

// The lists of a concept under one name in the table's column, or under any for `all`.
std::vector<AnsweredList> lists_under(const wudsy::TrialTable& table,
                                      const std::string& concept_name, const std::string& name) {
  std::vector<AnsweredList> found;
  std::set<std::string> others;
  for (std::size_t i = 0; i < table.lists.size(); ++i) {
    if (!same_name(table.lists[i].concept_name, concept_name)) continue;
    others.insert(table.list_column[i]);
    if (same_name(table.list_column[i], name) || name == "all") found.push_back(table.lists[i]);
  }
  if (found.empty())
    throw Error("concept '", concept_name, "' has no list '", name, "'; its lists are ",
                listed(others));
  return found;
}

wudsy::Experiment experiment_of(const std::vector<AnsweredList>& lists) {
  wudsy::Experiment experiment;
  for (const AnsweredList& list : lists) experiment.lists.push_back(list.inputs_as<wudsy::List>());
  return experiment;
}

void add_concept(const DataFlags& flags, const wudsy::TrialTable& table, const std::string& name,
                 AnsweredLists& chosen) {
  std::vector<AnsweredList> own = lists_under(table, name, flags.train);
  const std::size_t trained = own.size();
  if (flags.hold_out == "list")
    std::ranges::copy(lists_under(table, name, flags.test), std::back_inserter(own));
  const wudsy::Experiment shown = experiment_of(own);
  const wudsy::Language& richest = find_language(paper_languages(), "fol+oof+smc+so");
  const std::string_view meaning = table.features.empty() ? meaning_of(shown, name, richest) : "";
  const bool boolean = is_boolean(shown, name);
  for (std::size_t i = 0; i < own.size(); ++i) {
    // These throw for an object without counts, and the authors' counts replace the answers.
    if (!flags.held_out_counts.empty() && (flags.responses.empty() || i >= trained))
      own[i] = answered_list(shown.lists[i]);
    own[i].meaning = meaning;
    own[i].boolean = boolean;
    (i < trained ? chosen.train : chosen.test).push_back(std::move(own[i]));
  }
}

}  // namespace

ChosenData DataFlags::load() {
  if (!responses.empty() && data.empty()) throw Error("--responses needs --data");
  if (own.given() && !held_out_counts.empty())
    throw Error("--held-out-counts and --features exclude each other");
  ChosenData chosen;
  wudsy::TrialTable table =
      own.given() ? own.read(data) : paper_table(*this, chosen.lists.simulated);
  chosen.features = table.features;
  chosen.notes = (own.given() ? reading_note(table) : "") + take_answers(*this, table.lists);
  if (own.given()) chosen.kinds = wudsy::kinds_of_object(table.lists).sets.size();
  choose_hold_out(*this, table);
  if (concepts.empty()) concepts = own.given() ? "all" : "boolean";
  const wudsy::Experiment experiment = experiment_of(table.lists);
  const Names known = concept_names(experiment);
  const Names names = concepts_in(experiment, concepts);
  for (const std::string& name : names) {
    if (std::ranges::none_of(known, [&](auto& other) { return same_name(name, other); }))
      throw Error("unknown concept '", name, "'; the data have ", listed(known));
    add_concept(*this, table, name, chosen.lists);
  }
  if (hold_out != "list" && folds == 0) {
    const std::size_t units =
        hold_out == "concepts" ? names.size() : participants_in(chosen.lists.train);
    folds = std::clamp<std::size_t>(units, 2, 5);
  }
  return chosen;
}

std::string data_fingerprint(const AnsweredLists& lists) {
  std::uint64_t hash = 0;
  for (const auto* part : {&lists.train, &lists.test}) {
    for (const AnsweredList& answered : *part) {
      const auto& list = answered.inputs_as<wudsy::List>();
      auto responses = answered.responses.begin();
      for (const wudsy::Place& place : wudsy::places_in({&list, 1})) {
        const auto& [object, label, counts] = place.trial();
        hash = mix(hash, join_text(list.concept_name, ',', list.name, ',', place.set, ',',
                                   object.shape, ',', object.color, ',', object.size,
                                   label ? 'T' : 'F', responses->yes, ',', responses->no));
        for (const auto& [feature, value] : object.extra) hash = mix(hash, value);
        ++responses;
      }
    }
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace cli
