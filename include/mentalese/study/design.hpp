#pragma once

// An experiment's design in a few lines, by which its author can tell that it was understood.

#include <string>

#include <mentalese/study/experiment.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Lines that give the experiment's `notes`; its numbers of people, concepts, stimuli and answers;
/// each feature's values; people's accuracy; how many stimuli have both labels for one person; and
/// its `warnings`. A user's text in them has no control characters.
std::string describe(const Experiment& experiment);

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <vector>

#include <mentalese/support/text.hpp>

namespace mentalese {
namespace detail {

inline std::string percent(double share) { return join_text(std::lround(100 * share), '%'); }

inline std::string size_of_design(const Experiment& experiment, const AnswerTally& all) {
  std::set<std::string> people;
  for (const AnsweredList& list : experiment.lists) {
    for (const PersonAnswers& person : list.people) people.insert(person.participant);
    if (!list.origin) continue;
    for (const auto& [name, sets] : list.origin->sets_seen) people.insert(name);
  }
  return join_text(people.empty() ? "" : counted(people.size(), "participant") + ", ",
                   counted(concept_names(experiment).size(), "concept"), ", ",
                   counted(experiment.lists.size(), "list"), ", ",
                   counted(distinct_stimuli(experiment.lists).size(), "stimulus", "stimuli"), ", ",
                   counted(all.answers(), "answer"));
}

inline std::map<std::string, AnswerTally> tally_by_person(const Experiment& experiment) {
  std::map<std::string, AnswerTally> people;
  for (const AnsweredList& list : experiment.lists) {
    for (const PersonAnswers& person : list.people) {
      for (std::size_t i = 0; i < list.questions(); ++i) {
        if (const auto choice = list.choice_of(person, i))
          people[person.participant].add(list.label_of(i), *choice);
      }
    }
  }
  return people;
}

inline std::size_t stimuli_with_both_labels_for_one(const Experiment& experiment) {
  std::set<Stimulus> both;
  for (const AnsweredList& list : experiment.lists)
    both.merge(stimuli_with_both_labels({&list, 1}));
  return both.size();
}

inline std::string values_in_words(const Feature& feature) {
  if (feature.continuous)
    return join_text(", continuous: from ", feature.values.front(), " to ", feature.values.back());
  return (feature.ordered ? ", in order: " : ": ") + first_few(feature.values, 30);
}

}  // namespace detail

MENTALESE_INLINE std::string describe(const Experiment& experiment) {
  detail::AnswerTally all;
  for (const AnsweredList& list : experiment.lists) {
    for (std::size_t i = 0; i < list.questions(); ++i) {
      for (std::size_t choice = 0; choice < list.choices(); ++choice)
        all.add(list.label_of(i), choice, list.count(i, choice));
    }
  }
  std::string text = "The design: " + detail::size_of_design(experiment, all) + '\n';
  const auto add_line = [&](const auto&... parts) {
    std::string line = join_text(parts...);
    // A value from a user's file must not steer the terminal.
    std::erase_if(line, [](unsigned char c) { return c < ' '; });
    text += line + '\n';
  };
  for (const std::string& note : experiment.notes) add_line("  ", note);
  for (const Feature& feature : experiment.features)
    add_line("  The values of ", feature.name, detail::values_in_words(feature));

  std::vector<double> accuracies;
  std::vector<std::string> contrary;
  for (const auto& [name, own] : detail::tally_by_person(experiment)) {
    if (!std::isnan(own.accuracy())) accuracies.push_back(own.accuracy());
    if (own.is_contrary()) contrary.push_back(name);
  }
  std::string range;
  if (accuracies.size() > 1) {
    const auto [least, most] = std::ranges::minmax(accuracies);
    range =
        join_text(", from ", detail::percent(least), " to ", detail::percent(most), " a person");
  }
  if (!std::isnan(all.accuracy())) add_line("  Accuracy: ", detail::percent(all.accuracy()), range);
  add_line("  Stimuli that have both labels for one person and concept: ",
           detail::stimuli_with_both_labels_for_one(experiment));
  for (const std::string& warning : experiment.warnings) add_line("Warning: ", warning);
  if (!contrary.empty()) {
    add_line("Warning: these participants are far below chance, as if their keys were reversed: ",
             detail::first_few(contrary));
  }
  return text;
}

}  // namespace mentalese

#endif
