#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/io/impl/trial_order.hpp>
#include <mentalese/io/read_trials.hpp>
#include <mentalese/study/experiment.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {
namespace detail {

inline TrialOptions for_answers(const TrialOptions& options) {
  return {.columns = options.columns,
          .where = options.where,
          .recode = options.recode,
          .missing = options.missing};
}

// A list that no table named is numbered by position.
inline ListOrigin by_position(const AnsweredList& list, double first_set,
                              std::size_t first_object) {
  ListOrigin origin{list.name};
  for (const TrialPlace& place : questions_in({&list, 1}))
    origin.objects.push_back(to_text(first_object + place.object()));
  for (std::size_t set = 0; set < list.labels.sets(); ++set)
    origin.sets.push_back(first_set + static_cast<double>(set));
  return origin;
}

// Finds the trial of one list that a row is about, by the numbers that both tables have.
class TrialFinder {
 public:
  TrialFinder(const AnsweredList& list, const ListOrigin& origin, const Placement& answers)
      : key(origin.labels, list.options),
        list_(list),
        by_block_(!origin.blocks.empty() && answers.has(field::block)),
        by_object_(!origin.objects.empty() && answers.has(field::object)) {
    if (origin.sets.size() != list.labels.sets()) {
      throw Error(answers.source, ": people number the trials of ", name(),
                  " differently, so answers cannot join it; put them in the same table");
    }
    for (const TrialPlace& place : questions_in({&list, 1})) {
      const Key own{by_block_ ? origin.blocks[place.set] : "", origin.sets[place.set],
                    by_object_ ? origin.objects[place.question()] : ""};
      if (!trials_.emplace(own, place.question()).second)
        answers.fail_to_find(place.object() > 0 ? "object" : "block");
    }
  }

  std::size_t operator()(const Entry& entry) const {
    const auto found = trials_.find(
        {by_block_ ? entry.block->value : "", entry.trial, by_object_ ? entry.object->value : ""});
    if (found == trials_.end()) {
      entry.line.fail(field::trial, to_text(entry.trial),
                      by_block_ ? "in block " + entry.block->text() + ' ' : "",
                      by_object_ ? "with object " + entry.object->text() + ' ' : "",
                      "is not a trial of ", name(), "; both tables must number them alike");
    }
    if (entry.label != nullptr &&
        key.of(field::label, entry.label, entry.line) != list_.label_of(found->second)) {
      entry.line.fail(field::label, entry.label->text(),
                      "differs from this object's label in the experiment");
    }
    return found->second;
  }

  [[nodiscard]] std::string name() const {
    return join_text("concept ", list_.concept_name, ", list ", list_.name);
  }

  AnswerKey key;

 private:
  using Key = std::tuple<std::string, double, std::string>;

  const AnsweredList& list_;
  bool by_block_;
  bool by_object_;
  std::map<Key, std::size_t> trials_;
};

class AnswerJoin {
 public:
  AnswerJoin(const TrialRows& rows, std::span<const AnsweredList> lists)
      : people(lists.size()), counts(lists.size()), rows_(rows), lists_(lists) {
    for (const auto& [concept_name, by_list] : rows.runs) {
      for (const auto& [list, runs] : by_list) {
        for (const auto& [person, run] : runs)
          first_set_ = std::min(first_set_, std::ranges::min(run, {}, &Entry::trial).trial);
      }
    }
    for (const auto& [concept_name, by_list] : rows.runs) {
      for (const auto& [list, runs] : by_list) add_runs(concept_name, list, runs);
    }
  }

  // For each list.
  std::vector<std::vector<PersonAnswers>> people;
  std::vector<std::vector<Responses>> counts;
  std::vector<std::string> unknown;
  ResponseReader responses;

 private:
  void add_runs(const Word* concept_name, const Word* name, const RunsByPerson& runs) {
    std::vector<std::size_t> named;
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      const AnsweredList& list = lists_[i];
      const auto is = [](const Word* word, const std::string& text) {
        return word == nullptr || word->value == plain_value(text);
      };
      if (is(concept_name, list.concept_name) &&
          (is(name, list.name) || (list.origin && is(name, list.origin->list))))
        named.push_back(i);
    }
    if (named.empty()) {
      unknown.emplace_back(trimmed(text_of(concept_name) + ' ' + text_of(name)));
      return;
    }
    for (const auto& [person, run] : runs) {
      std::vector<std::size_t> own = named;
      if (own.size() > 1)
        std::erase_if(
            own, [&, who = text_of(person)](auto i) { return sets_seen(lists_[i], who) == 0; });
      if (own.size() != 1) refuse_unclear(run[0].line, person);
      add_run(own[0], person, run);
    }
  }

  [[noreturn]] static void refuse_unclear(const Line& line, const Word* person) {
    for (const std::size_t role : {field::concept_name, field::list, field::participant}) {
      if (!line.placement->has(role)) line.placement->fail_to_find(usual_roles()[role].name);
    }
    line.fail(field::participant, text_of(person),
              "saw none of this list's orders in the experiment");
  }

  void add_run(std::size_t at, const Word* person, const Run& run) {
    const AnsweredList& list = lists_[at];
    const std::size_t first_object = rows_.words[field::object].all.contains("0") ? 0 : 1;
    const TrialFinder find(
        list, list.origin ? *list.origin : by_position(list, first_set_ == 0 ? 0 : 1, first_object),
        rows_.first());
    std::vector<const Entry*> entries(list.questions());
    for (const Entry& entry : run) {
      if (const Entry* other = std::exchange(entries[find(entry)], &entry)) {
        entry.line.fail(field::trial, to_text(entry.trial), "repeats the answer of ",
                        other->line.seen_from(entry.line),
                        person == nullptr ? "; no column gives the participant" : "");
      }
    }
    if (rows_.first().has(field::response)) {
      auto& own = people[at].emplace_back(PersonAnswers{person == nullptr ? "1" : person->text()});
      own.answers.resize(list.labels.size());
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries[i] != nullptr)
          list.record(own, i, responses.read(*entries[i], find.key, list.label_of(i)));
      }
      return;
    }
    if (!list.options.empty()) refuse_counts(rows_.first());
    if (run.size() < entries.size()) {
      throw Error(rows_.first().source, ": it has counts for ", run.size(), " of the ",
                  entries.size(), " objects of ", find.name());
    }
    counts[at].resize(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      counts[at][i].yes += entries[i]->counts.yes;
      counts[at][i].no += entries[i]->counts.no;
    }
  }

  const TrialRows& rows_;
  std::span<const AnsweredList> lists_;
  double first_set_ = 1;
};

inline JoinedAnswers join_answers(const TrialRows& rows, std::span<AnsweredList> lists,
                                  std::vector<std::string>& notes) {
  const bool has_people = rows.first().has(field::response);
  if (!has_people && !rows.first().has(field::yes)) rows.first().fail_to_find("response");
  AnswerJoin join(rows, lists);
  if (const auto note = join.responses.check()) notes.push_back(*note);
  JoinedAnswers joined{std::move(join.unknown)};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (join.people[i].empty() && join.counts[i].empty()) joined.unanswered.push_back(i);
  }
  if (joined.unanswered.size() == lists.size()) {
    throw Error(rows.first().source, ": none of its lists is in the experiment; it has ",
                first_few(joined.unknown));
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (has_people || !join.counts[i].empty()) lists[i].set_people(std::move(join.people[i]));
    if (!join.counts[i].empty()) lists[i].responses = std::move(join.counts[i]);
  }
  return joined;
}

}  // namespace detail

MENTALESE_INLINE JoinedAnswers read_answers(const std::filesystem::path& path,
                                            std::span<AnsweredList> lists,
                                            const TrialOptions& options) {
  const TrialOptions own = detail::for_answers(options);
  std::vector<std::string> notes;
  return detail::join_answers(detail::TrialRows({&path, 1}, own, false, detail::Wanted::answers),
                              lists, notes);
}

}  // namespace mentalese::io
