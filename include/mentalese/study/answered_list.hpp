#pragma once

// An experiment on concept learning, for any kind of stimulus.

#include <any>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/responses.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese {

/// One stimulus, its true label, and what people said of it before they saw that.
template <class Input>
struct AnsweredTrial {
  Input input;
  bool label = false;
  Responses responses{};

  friend bool operator==(const AnsweredTrial&, const AnsweredTrial&) = default;
};

/// One person's run through one list.
struct PersonAnswers {
  /// The same name on another list is the same person.
  std::string participant;
  /// One for each trial of the list: yes, no, or none if it was left blank or never reached.
  std::vector<std::optional<bool>> answers{};

  friend bool operator==(const PersonAnswers&, const PersonAnswers&) = default;
};

/// What a table called the parts of a list, so that answers from another table can join it.
struct ListOrigin {
  /// The value in its column `list`; empty if it has no such column.
  std::string list{};
  /// The label that counts as no, and the one that counts as yes. Empty for any false and true.
  std::array<std::string, 2> labels{};
  /// The number of each set. Empty if the people who share the list number them differently.
  std::vector<double> sets{};
  /// The block of each set, and the object of each trial. Empty without such a column.
  std::vector<std::string> blocks{};
  std::vector<std::string> objects{};
  /// How many of its sets each participant saw.
  std::map<std::string, std::size_t> sets_seen{};
};

/// The trials that one group of learners went through for one concept, in order.
struct AnsweredList {
  /// Concepts are the units that folds, tests and intervals resample.
  std::string concept_name;
  /// Tells it from the concept's other lists.
  std::string name;
  Labels labels{};
  /// One for each label.
  std::vector<Responses> responses{};
  /// The stimuli, as a `std::vector<Input>` of a type that only the candidates know.
  std::any inputs{};
  /// For the report: the concept in words, and whether an input's own features decide its label.
  std::string meaning{};
  std::optional<bool> boolean{};
  /// Who gave the `responses`, or nobody if only their counts are known. Use `set_people`.
  std::vector<PersonAnswers> people{};
  /// Null unless it was read from a table.
  std::shared_ptr<const ListOrigin> origin{};

  /// Adds trials that people answered together, before they saw any of their labels. Throws if the
  /// earlier sets had another type of input.
  template <class Input>
  void add_set(const std::vector<AnsweredTrial<Input>>& trials) {
    if (!inputs.has_value()) inputs = std::vector<Input>();
    std::vector<Input>& stimuli = *of_type(std::any_cast<std::vector<Input>>(&inputs));
    std::vector<bool> set;
    for (const AnsweredTrial<Input>& trial : trials) {
      stimuli.push_back(trial.input);
      set.push_back(trial.label);
      responses.push_back(trial.responses);
    }
    labels.add_set(set);
  }

  /// Makes these the list's `people`, and their counts its `responses`. Call it after the last
  /// `add_set`. Throws, and changes nothing, if a name is repeated, or if someone does not have one
  /// entry for each trial.
  void set_people(std::vector<PersonAnswers> all) {
    std::vector<Responses> counts(labels.size());
    std::set<std::string_view> names;
    for (const auto& [participant, answers] : all) {
      const auto refuse = [&, who = participant](const auto&... cause) {
        throw Error("concept '", concept_name, "', list '", name, "': participant '", who,
                    cause...);
      };
      if (!names.insert(participant).second) refuse("' is given twice");
      if (answers.size() != counts.size())
        refuse("' has ", answers.size(), " answers for ", counts.size(), " trials");
      for (std::size_t i = 0; i < counts.size(); ++i) {
        if (answers[i]) ++(*answers[i] ? counts[i].yes : counts[i].no);
      }
    }
    responses = std::move(counts);
    people = std::move(all);
  }

  /// What `inputs` holds. Throws unless that is a `Held`.
  template <class Held>
  [[nodiscard]] const Held& inputs_as() const {
    return *of_type(std::any_cast<Held>(&inputs));
  }

 private:
  template <class Held>
  Held* of_type(Held* held) const {
    if (held != nullptr) return held;
    throw Error("concept '", concept_name, "', list '", name, "' has inputs of another type");
  }
};

/// One trial of some lists. It must not outlive its list.
struct TrialPlace {
  const AnsweredList& list;
  /// The position of its list among those given.
  std::size_t list_number;
  /// Its set, and its position in the whole list, from 0.
  std::size_t set;
  std::size_t trial;

  /// Its position in its set, and the size of that set.
  [[nodiscard]] std::size_t object() const { return trial - list.labels.start(set); }
  [[nodiscard]] std::size_t set_size() const {
    return list.labels.start(set + 1) - list.labels.start(set);
  }
  /// Its true label, and what people said.
  [[nodiscard]] bool label() const { return list.labels[trial]; }
  [[nodiscard]] Responses responses() const { return list.responses[trial]; }
  /// Its input. Throws unless that is an `Input`.
  template <class Input>
  [[nodiscard]] const Input& input() const {
    return list.inputs_as<std::vector<Input>>()[trial];
  }
};

/// Every trial of some lists, in the order of every per-trial term: by list, set and object.
inline std::vector<TrialPlace> places_in(std::span<const AnsweredList> lists) {
  std::size_t count = 0;
  for (const AnsweredList& list : lists) count += list.labels.size();
  std::vector<TrialPlace> places;
  places.reserve(count);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const Labels& labels = lists[i].labels;
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      for (std::size_t trial = labels.start(set); trial < labels.start(set + 1); ++trial)
        places.push_back({lists[i], i, set, trial});
    }
  }
  return places;
}

/// The number of each list's concept, in order of first appearance.
inline std::vector<std::size_t> concept_numbers(std::span<const AnsweredList> lists) {
  std::map<std::string, std::size_t> known;
  std::vector<std::size_t> numbers;
  for (const AnsweredList& list : lists)
    numbers.push_back(known.try_emplace(list.concept_name, known.size()).first->second);
  return numbers;
}

/// People's answers to every trial of some lists.
inline std::vector<Responses> responses_in(std::span<const AnsweredList> lists) {
  std::vector<Responses> responses;
  for (const TrialPlace& place : places_in(lists)) responses.push_back(place.responses());
  return responses;
}

/// The lists on which models are compared.
struct AnsweredLists {
  /// Parameters are fitted to the answers on these.
  std::vector<AnsweredList> train{};
  /// The answers on these are scored, and the comparison fits nothing to them. Folds leave them
  /// out.
  std::vector<AnsweredList> test{};
  /// Whether a program made up the answers. Tables and reports then say so.
  bool simulated = false;
};

}  // namespace mentalese
