#include "selection.hpp"

#include <algorithm>
#include <iostream>
#include <span>

#include <fmt/core.h>

#include <mentalese/io/read_answers.hpp>
#include <mentalese/study/exclusions.hpp>
#include <mentalese/wudsy/candidates.hpp>

#include "../inputs.hpp"
#include "languages.hpp"

namespace cli {
namespace {

using namespace mentalese;
using Names = std::vector<std::string>;

bool has_name(const Names& names, std::string_view name) {
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& other) { return same_name(name, other); });
}

std::string unpadded(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

// The known name that `text` is, as it stands or in quotes; or else nothing.
std::string known_name(const std::string& text, const Names& known) {
  if (has_name(known, text)) return text;
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted && has_name(known, text.substr(1, text.size() - 2))
             ? text.substr(1, text.size() - 2)
             : "";
}

// The items between commas, without padding or repeats. A `known` name may itself have commas. It
// needs quotes only if its parts are all known names too.
Names split_names(const std::string& text, const Names& known = {}) {
  Names names;
  for (std::size_t start = 0; start < text.size();) {
    std::string name;
    std::size_t next = 0;
    bool parts_are_known = true;
    for (std::size_t from = start, end = 0; from <= text.size(); from = end + 1) {
      end = std::min(text.find(',', from), text.size());
      const std::string part = unpadded(text.substr(from, end - from));
      parts_are_known = parts_are_known && has_name(known, part);
      const std::string whole = known_name(unpadded(text.substr(start, end - start)), known);
      if (from == start || (!whole.empty() && !parts_are_known)) {
        name = whole.empty() ? part : whole;
        next = end + 1;
      } else if (!whole.empty()) {
        std::cerr << "Warning: taking " << whole
                  << " as several names; put it in double quotes for "
                  << "the concept of that name\n";
      }
    }
    if (!name.empty() && !has_name(names, name)) names.push_back(name);
    start = next;
  }
  return names;
}

Names row_names(const std::string& text) {
  Names names;
  for (const std::string& name : split_names(lower_case(text))) {
    if (name == "boolean") {
      names.insert(names.end(), {"full-boolean", "biconditional", "cnf", "dnf", "simple-boolean",
                                 "implies", "horn", "nand", "nor", "uniform", "exemplar",
                                 "only-features", "response-biased"});
    } else if (name == "quantifier") {
      for (const wudsy::Language& language : paper_languages()) {
        if (language.name.starts_with("relational")) names.emplace_back(language.name);
      }
      names.insert(names.end(), {"biconditional", "full-boolean", "simple-boolean", "dnf", "cnf"});
    } else if (name == "uniform" || name == "exemplar") {
      names.push_back(name);
    } else {
      names.emplace_back(find_language(paper_languages(), name).name);
    }
  }
  if (names.empty()) throw Error("--languages names no language");
  return split_names(listed(names));
}

wudsy::Extensions extensions_in(const ModelFlags& flags) {
  if (flags.learner == "ideal" && !flags.extensions.empty())
    throw Error("--extensions needs --learner extended");
  wudsy::Extensions extensions;
  Names names = split_names(lower_case(flags.extensions));
  Names known;
  for (const auto& [name, member] : wudsy::extension_names) {
    extensions.*member =
        std::erase(names, name) > 0 || (flags.learner == "extended" && flags.extensions.empty());
    known.emplace_back(name);
  }
  if (!names.empty())
    throw Error("unknown extension '", names.front(), "'; the extensions are ", listed(known));
  return extensions;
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

// Every list of the experiment, with the answers of `--responses` that `--exclude` leaves.
std::vector<AnsweredList> with_responses(const DataFlags& flags,
                                         const wudsy::Experiment& experiment) {
  std::vector<AnsweredList> lists;
  for (const wudsy::List& list : experiment.lists)
    lists.push_back({list.concept_name, list.name, labels_of(list), {}, list});
  const Names unused = io::read_answers(flags.responses, lists);
  if (!unused.empty())
    std::cerr << "Leaving out the answers to lists that the data lack: " << listed(unused) << '\n';
  if (flags.exclude == "none") return lists;
  const Excluded excluded = exclude_runs(lists);
  std::cerr << fmt::format("Excluded {} short and {} inaccurate runs, and kept {}.\n",
                           excluded.too_short, excluded.inaccurate, excluded.kept);
  return lists;
}

}  // namespace

std::vector<Candidate> ModelFlags::candidates() const {
  if (temperature.value_or(1) <= 0) throw Error("--temperature must be above 0");
  wudsy::LearnerOptions options{response_noise == "free", temperature, false, extensions_in(*this),
                                prior == "pcfg"};
  std::vector<Candidate> all;
  for (const std::string& name : row_names(languages)) {
    options.uniform_prior = name == "uniform";
    const std::string language = options.uniform_prior ? "full-boolean" : name;
    all.push_back(name == "exemplar"
                      ? wudsy::exemplar_candidate()
                      : language_candidate(find_language(paper_languages(), language), options));
    all.back().name = name;
  }
  return all;
}

AnsweredLists DataFlags::lists(bool with_test) const {
  if (with_test && same_name(train, test))
    throw Error("--train and --test name the same list, so nothing would be held out");
  if (!responses.empty() && data.empty()) throw Error("--responses needs --data");
  if (responses.empty() && exclude != "none") throw Error("--exclude needs --responses");
  const wudsy::Experiment experiment =
      load_experiment(data, held_out_counts.empty() && responses.empty(), held_out_counts);
  const std::vector<AnsweredList> answered =
      responses.empty() ? std::vector<AnsweredList>() : with_responses(*this, experiment);
  const auto list_of = [&](const std::string& name, const std::string& list_name) {
    const wudsy::List& list = find_list(experiment, name, list_name);
    const bool counted = responses.empty() || (!held_out_counts.empty() && list_name == test);
    return counted ? answered_list(list)
                   : answered[static_cast<std::size_t>(&list - experiment.lists.data())];
  };
  const wudsy::Language& richest = find_language(paper_languages(), "fol+oof+smc+so");
  AnsweredLists chosen{.simulated = experiment.simulated};
  for (const std::string& name : concepts_in(experiment, concepts)) {
    wudsy::Experiment own{{find_list(experiment, name, train)}};
    if (with_test) own.lists.push_back(find_list(experiment, name, test));
    chosen.train.push_back(list_of(name, train));
    if (with_test) chosen.test.push_back(list_of(name, test));
    AnsweredList& scored = (with_test ? chosen.test : chosen.train).back();
    scored.meaning = meaning_of(own, name, richest);
    scored.boolean = is_boolean(own, name);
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
        ++responses;
      }
      for (const auto& [participant, answers] : answered.people) {
        hash = mix(hash, participant);
        for (const auto answer : answers) hash = mix(hash, answer ? 1U + unsigned{*answer} : 0U);
      }
    }
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace cli
