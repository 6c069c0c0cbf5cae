#pragma once

// An experiment, for any kinds of stimulus and answer. A choice among options is laid out as a
// yes-or-no trial for each option, so that one learner and one score serve both.

#include <algorithm>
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

#include <range/v3/view/facade.hpp>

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

/// One stimulus that people are asked about.
template <class Input>
struct Question {
  Input input;
  /// The right answer, as a position among the list's options, or as 0 for no and 1 for yes. It is
  /// empty if no feedback is given.
  std::optional<std::size_t> label{};
};

/// The most options that a question may have.
inline constexpr std::size_t max_options = 500;

/// One person's run through one list.
struct PersonAnswers {
  /// The same name on another list is the same person.
  std::string participant;
  /// One for each trial of the list: yes, no, or none if it was left blank or never reached. Of a
  /// question's options, the one that was chosen has yes and the others have none.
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
  /// The group of each participant, if a column gives it.
  std::map<std::string, std::string> groups{};
  /// The two `labels` as the table spells them.
  std::array<std::string, 2> spellings{};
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
  /// The stimulus of each question, as a `std::vector<Input>` of a type that only the candidates
  /// know.
  std::any inputs{};
  /// For the report: the concept in words, and whether an input's own features decide its label.
  std::string meaning{};
  std::optional<bool> boolean{};
  /// Who gave the `responses`, or nobody if only their counts are known. Use `set_people`.
  std::vector<PersonAnswers> people{};
  /// Null unless it was read from a table.
  std::shared_ptr<const ListOrigin> origin{};
  /// The names of the possible answers, or none if those are yes and no. Each question then takes a
  /// trial for each option, whose label says whether that one is right. Set them before any
  /// question.
  std::vector<std::string> options{};

  /// The number of trials that a question takes, and of its possible answers.
  [[nodiscard]] std::size_t width() const { return std::max<std::size_t>(options.size(), 1); }
  [[nodiscard]] std::size_t choices() const { return options.empty() ? 2 : options.size(); }
  /// The number of questions.
  [[nodiscard]] std::size_t questions() const { return labels.size() / width(); }

  /// Adds questions that people answered together, before they saw any of their labels. Throws if
  /// the earlier sets had another type of input, if a label is no possible answer, or unless any
  /// options are from 2 to `max_options`.
  template <class Input>
  void add_questions(const std::vector<Question<Input>>& set) {
    check_between("the number of options", static_cast<double>(choices()), 2, max_options);
    std::vector<bool> right;
    std::vector<double> weights;
    for (const auto& [input, label] : set) {
      if (label) check_choice(*label);
      for (std::size_t i = 0; i < width(); ++i) right.push_back(label == (options.empty() ? 1 : i));
      weights.resize(right.size(), label ? 1 : 0);
    }
    if (!inputs.has_value()) inputs = std::vector<Input>();
    std::vector<Input>& stimuli = *of_type(std::any_cast<std::vector<Input>>(&inputs));
    for (const Question<Input>& question : set) stimuli.push_back(question.input);
    labels.add_set(right, weights);
    responses.resize(labels.size());
  }

  /// The same for yes-or-no trials with feedback, and their counts. Throws if there are options.
  template <class Input>
  void add_set(const std::vector<AnsweredTrial<Input>>& trials) {
    if (!options.empty()) refuse("' has options, so add its trials with add_questions");
    std::vector<Question<Input>> set;
    set.reserve(trials.size());
    for (const auto& trial : trials) set.push_back({trial.input, trial.label ? 1U : 0U});
    add_questions(set);
    std::ranges::transform(trials, responses.end() - std::ssize(trials),
                           &AnsweredTrial<Input>::responses);
  }

  /// A question's right answer, as in `Question`.
  [[nodiscard]] std::optional<std::size_t> label_of(std::size_t question) const {
    if (!labels.is_shown(question * width())) return std::nullopt;
    return first_where(question, [&](std::size_t i) { return labels[i]; }).value_or(0);
  }

  /// What a person answered to it, in the same terms.
  [[nodiscard]] std::optional<std::size_t> choice_of(const PersonAnswers& person,
                                                     std::size_t question) const {
    if (options.empty() && person.answers[question] == false) return 0;
    return first_where(question, [&](std::size_t i) { return person.answers[i] == true; });
  }

  /// Makes that a person's answer to it. Call it after the last question has been added, and
  /// before `set_people`. Throws if it is no possible answer.
  void record(PersonAnswers& person, std::size_t question,
              std::optional<std::size_t> choice) const {
    if (choice) check_choice(*choice);
    person.answers.resize(labels.size());
    for (std::size_t i = 0; i < width(); ++i) person.answers.at(question * width() + i).reset();
    if (choice && options.empty()) person.answers[question] = choice == 1U;
    if (choice && !options.empty()) person.answers[question * width() + *choice] = true;
  }

  /// How many people gave one answer to a question.
  [[nodiscard]] int count(std::size_t question, std::size_t choice) const {
    if (options.empty()) return choice == 1 ? responses[question].yes : responses[question].no;
    return responses[question * width() + choice].yes;
  }

  /// A trial's `responses`, with those who chose another option counted as saying no.
  [[nodiscard]] Responses tally(std::size_t trial) const {
    Responses all = responses[trial];
    for (std::size_t i = trial - trial % width(), left = width(); left-- > 0; ++i)
      all.no += i == trial ? 0 : responses[i].yes;
    return all;
  }

  /// An answer as the experiment calls it.
  [[nodiscard]] std::string name_of(std::size_t choice) const {
    if (!options.empty()) return options.at(choice);
    if (origin && !origin->spellings[0].empty()) return origin->spellings.at(choice);
    return choice == 1 ? "yes" : "no";
  }

  /// Makes these the list's `people`, and their counts its `responses`. Call it after the last
  /// set is added. Throws, and changes nothing, if a name is repeated, or if someone's answers are
  /// not as `PersonAnswers` says.
  void set_people(std::vector<PersonAnswers> all) {
    std::vector<Responses> counts(labels.size());
    std::set<std::string_view> names;
    for (const auto& [participant, answers] : all) {
      const std::string who = "': participant '" + participant;
      if (!names.insert(participant).second) refuse(who, "' is given twice");
      if (answers.size() != counts.size())
        refuse(who, "' has ", answers.size(), " answers for ", counts.size(), " trials");
      for (std::size_t i = 0, next = 0; i < counts.size(); ++i) {
        if (!answers[i]) continue;
        if (!options.empty() && (i < next || !*answers[i]))
          refuse(who, "' must have one yes among a question's options, and nothing else");
        next = (i / width() + 1) * width();
        ++(*answers[i] ? counts[i].yes : counts[i].no);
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
  [[noreturn]] void refuse(const auto&... cause) const {
    throw Error("concept '", concept_name, "', list '", name, cause...);
  }

  void check_choice(std::size_t choice) const {
    if (choice >= choices()) refuse("' has ", choices(), " possible answers, and none at ", choice);
  }

  template <class Test>
  [[nodiscard]] std::optional<std::size_t> first_where(std::size_t question,
                                                       const Test& test) const {
    for (std::size_t i = 0; i < width(); ++i) {
      if (test(question * width() + i)) return options.empty() ? 1 : i;
    }
    return std::nullopt;
  }

  template <class Held>
  Held* of_type(Held* held) const {
    if (held == nullptr) refuse("' has inputs of another type");
    return held;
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

  /// The position of its question in the list, and the answer whose probability a model gives here.
  [[nodiscard]] std::size_t question() const { return trial / list.width(); }
  [[nodiscard]] std::size_t choice() const {
    return list.options.empty() ? 1 : trial % list.width();
  }
  /// The position of its question in its set, and the number of questions in that set.
  [[nodiscard]] std::size_t object() const {
    return (trial - list.labels.start(set)) / list.width();
  }
  [[nodiscard]] std::size_t set_size() const {
    return (list.labels.start(set + 1) - list.labels.start(set)) / list.width();
  }
  /// Whether its label is shown. If not, the label means nothing.
  [[nodiscard]] bool has_feedback() const { return list.labels.is_shown(trial); }
  /// Its true label, and what people said.
  [[nodiscard]] bool label() const { return list.labels[trial]; }
  [[nodiscard]] Responses responses() const { return list.responses[trial]; }
  /// Its input. Throws unless that is an `Input`.
  template <class Input>
  [[nodiscard]] const Input& input() const {
    return list.inputs_as<std::vector<Input>>()[question()];
  }
};

/// A range-v3 view of the `TrialPlace`s of some lists, by list, set and object. It must not outlive
/// them.
class TrialPlaces : public ranges::view_facade<TrialPlaces, ranges::finite> {
 public:
  TrialPlaces() = default;
  /// With `by_question`, it has only the first trial of each question.
  TrialPlaces(std::span<const AnsweredList> lists, bool by_question)
      : lists_(lists), by_question_(by_question) {
    find_trial();
  }

 private:
  friend ranges::range_access;

  [[nodiscard]] TrialPlace read() const { return {lists_[list_], list_, set_, trial_}; }
  [[nodiscard]] bool equal(ranges::default_sentinel_t /*end*/) const {
    return list_ == lists_.size();
  }
  [[nodiscard]] bool equal(const TrialPlaces& other) const {
    return list_ == other.list_ && trial_ == other.trial_;
  }

  void next() {
    trial_ += by_question_ ? lists_[list_].width() : 1;
    find_trial();
  }

  void find_trial() {
    for (; list_ < lists_.size() && trial_ >= lists_[list_].labels.size(); ++list_)
      set_ = trial_ = 0;
    while (list_ < lists_.size() && lists_[list_].labels.start(set_ + 1) <= trial_) ++set_;
  }

  std::span<const AnsweredList> lists_;
  bool by_question_ = false;
  std::size_t list_ = 0;
  std::size_t set_ = 0;
  std::size_t trial_ = 0;
};

/// Every trial of some lists, in the order of every per-trial term.
inline TrialPlaces places_in(std::span<const AnsweredList> lists) { return {lists, false}; }

/// The first trial of each question of some lists. With no options, that is every trial.
inline TrialPlaces questions_in(std::span<const AnsweredList> lists) { return {lists, true}; }

namespace detail {

inline std::size_t trials_in(std::span<const AnsweredList> lists) {
  std::size_t trials = 0;
  for (const AnsweredList& list : lists) trials += list.labels.size();
  return trials;
}

inline bool has_options(std::span<const AnsweredList> lists) {
  return !lists.empty() && !lists.front().options.empty();
}

// Whether it tells if a question was answered rightly.
inline bool is_judged(const TrialPlace& place) {
  return place.has_feedback() && (place.list.options.empty() || place.label());
}

inline bool has_answers(const PersonAnswers& person) {
  return std::ranges::any_of(person.answers, [](auto answer) { return answer.has_value(); });
}

inline bool has_counts(const AnsweredList& list) {
  return std::ranges::any_of(list.responses, [](Responses one) { return one != Responses{}; });
}

inline void check_two_answers(std::span<const AnsweredList> lists, const char* model) {
  if (has_options(lists)) throw Error(model, " takes only experiments with two possible answers");
}

}  // namespace detail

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
  responses.reserve(detail::trials_in(lists));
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
