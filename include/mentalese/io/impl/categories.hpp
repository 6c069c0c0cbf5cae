#pragma once

// What the possible answers of each concept of a table are.

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <mentalese/io/impl/trial_order.hpp>

namespace mentalese::io::detail {

// As in `ListOrigin` and `AnsweredList`.
struct PossibleAnswers {
  LabelPair labels{};
  LabelPair spellings{};
  std::vector<std::string> options{};
};

using AnswersByConcept = std::map<const Word*, PossibleAnswers, ByOrder>;

// The labels and responses of one concept.
struct AnswersMet {
  std::vector<const Entry*> firsts;  // the first row with each label
  std::map<const Word*, std::size_t> uses;
  std::size_t labelled = 0;
  std::set<std::string> responses;

  void add(const Entry& entry) {
    if (entry.response != nullptr) responses.insert(entry.response->value);
    if (entry.label == nullptr) return;
    ++labelled;
    if (uses[entry.label]++ == 0) firsts.push_back(&entry);
  }

  // A slip in one cell would otherwise make another experiment of it.
  void check_strays() const {
    for (std::size_t i = firsts.size(); i-- > 0;) {
      const Entry* first = firsts[i];
      if (firsts.size() <= 2 || responses.contains(first->label->value) ||
          uses.at(first->label) > 1 + labelled / 200)
        continue;
      first->line.fail(field::label, first->label->text(),
                       "would be a third category, but is rare and never a response; `recode` it, ",
                       "leave such rows out with `where`, or name it in `categories`");
    }
  }
};

// Numbers go by size, and words with hg2 before hg10.
inline std::vector<std::string> in_order(const std::map<std::string, std::string>& spellings) {
  std::vector<std::string> texts;
  texts.reserve(spellings.size());
  for (const auto& [value, text] : spellings) texts.push_back(text);
  std::ranges::sort(texts, {}, [](const std::string& text) {
    return std::pair(plain_number(text), natural_key(lower_case(text)));
  });
  return texts;
}

inline std::vector<std::string> options_of(const AnswersMet& met, const TrialRows& rows,
                                           const TrialOptions& options) {
  if (options.categories && !options.categories->empty()) return *options.categories;
  std::map<std::string, std::string> spellings;
  for (const auto& [value, word] : rows.words[field::label].all) {
    if (options.categories || met.uses.contains(&word) || met.responses.contains(value))
      spellings.emplace(value, word.text());
  }
  for (const auto& [value, word] : rows.words[field::response].all) {
    if (options.categories && value != "none") spellings.emplace(value, word.text());
  }
  return in_order(spellings);
}

[[noreturn]] inline void refuse_too_few(const TrialRows& rows, const Word* concept_name,
                                        const std::string& only) {
  throw Error(rows.first().source, ": ",
              concept_name == nullptr ? "the table" : shown(concept_name->text()),
              only.empty() ? " has no label" : " has only the label '" + only + '\'',
              "; a concept must have two, unless `categories` names them");
}

// Where no label means yes, shared ones go by name. A concept's own ones stay in the order seen,
// with the first as yes, since their names would decide which categories share a bias.
inline void choose_pairs(const TrialRows& rows, const TrialOptions& options,
                         const std::map<const Word*, AnswersMet, ByOrder>& met,
                         AnswersByConcept& answers, Experiment& experiment) {
  const std::map<std::string, Word>& words = rows.words[field::label].all;
  std::vector<std::string> all;
  all.reserve(words.size());
  for (const auto& [value, word] : words) all.push_back(value);
  std::ranges::sort(all, {}, natural_key);
  const std::string positive = plain_value(options.positive);
  std::set<std::string> chosen;
  bool found_positive = positive.empty();
  for (const auto& [concept_name, own] : met) {
    auto& [labels, spellings, unused] = answers[concept_name];
    for (std::size_t i = 0; i < own.firsts.size(); ++i) labels[1 - i] = own.firsts[i]->label->value;
    if (all.size() == 2) labels = {all[1], all[0]};
    if (labels[0].empty()) refuse_too_few(rows, concept_name, labels[1]);
    if (!orient(labels, positive)) experiment.either_category = true;
    found_positive = found_positive || side_of(labels, positive).has_value();
    chosen.insert(labels[1]);
    spellings = {words.at(labels[0]).text(), words.at(labels[1]).text()};
  }
  if (!found_positive) {
    throw Error(rows.first().source, ": `positive` is '", options.positive,
                "', but the labels are ", first_few(all));
  }
  experiment.notes.push_back(
      join_text("The label that counts as true: ", first_few(chosen),
                experiment.either_category ? "; a rule may describe either category" : ""));
}

inline std::map<const Word*, AnswersMet, ByOrder> answers_met(const TrialRows& rows) {
  std::map<const Word*, AnswersMet, ByOrder> met;
  for (const auto& [concept_name, lists] : rows.runs) {
    for (const auto& [list, runs] : lists) {
      for (const auto& [person, run] : runs) {
        for (const Entry& entry : run) met[concept_name].add(entry);
      }
    }
  }
  return met;
}

// It adds a note of them to the experiment.
inline AnswersByConcept possible_answers(const TrialRows& rows, const TrialOptions& options,
                                         Experiment& experiment) {
  const std::map<const Word*, AnswersMet, ByOrder> met = answers_met(rows);
  AnswersByConcept answers;
  const auto has_many = [](const auto& own) { return own.second.firsts.size() > 2; };
  if (!options.categories && std::ranges::none_of(met, has_many)) {
    choose_pairs(rows, options, met, answers, experiment);
    return answers;
  }
  std::set<std::string> kinds;
  for (const auto& [concept_name, own] : met) {
    if (!options.categories) own.check_strays();
    const auto& names = answers[concept_name].options = options_of(own, rows, options);
    if (names.size() < 2) refuse_too_few(rows, concept_name, names.empty() ? "" : names[0]);
    if (names.size() > max_options) {
      throw Error(rows.first().source, ": there are ", names.size(), " possible answers, and the ",
                  "limit is ", max_options, "; round or group them");
    }
    const std::vector<std::string> values = AnswerKey({}, names).options;
    if (std::set(values.begin(), values.end()).size() < values.size())
      throw Error("`categories` names an answer twice");
    kinds.insert(first_few(names, 20));
  }
  if (!options.positive.empty())
    throw Error("`positive` applies only to two labels, with no `categories`");
  for (const std::string& names : kinds) experiment.notes.push_back("The categories: " + names);
  return answers;
}

}  // namespace mentalese::io::detail
