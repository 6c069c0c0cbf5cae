#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/io/impl/categories.hpp>
#include <mentalese/io/impl/read_answers.hpp>
#include <mentalese/io/impl/trial_order.hpp>
#include <mentalese/io/impl/words.hpp>
#include <mentalese/io/read_trials.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {
namespace detail {

// Gives the experiment its features, and each distinct row of their words its stimulus.
inline std::map<const std::vector<const Word*>*, Stimulus> stimuli_of(const TrialRows& rows,
                                                                      const TrialOptions& options,
                                                                      Experiment& experiment) {
  std::vector<FeatureWords> features;
  for (const std::string& name : options.features) {
    const std::size_t at = field::first_feature + features.size();
    features.push_back(feature_of(name, at, rows.words[at], options));
    experiment.features.push_back(features.back().feature);
  }
  std::map<const std::vector<const Word*>*, Stimulus> stimuli;
  for (const std::vector<const Word*>& words : rows.stimuli) {
    FeatureValues values;
    for (std::size_t i = 0; i < words.size(); ++i)
      values[features[i].feature.name] = features[i].values.at(words[i]);
    stimuli.emplace(&words, std::move(values));
  }
  return stimuli;
}

// Turns rows into lists.
class ListMaker {
 public:
  ListMaker(TrialRows& rows, const TrialOptions& options) : rows_(rows), options_(options) {
    experiment_.notes = rows.notes();
    experiment_.warnings = rows.warnings();
    stimuli_ = stimuli_of(rows, options, experiment_);
    for_each_run([&](const Word* /*concept_name*/, Run& run) {
      sort_run(run);
      if (rows.first().has(field::response)) check_echoes(run);
      numbering_.note_zeros(run);
      unlabelled_ += std::ranges::count(run, nullptr, &Entry::label);
    });
    experiment_.simulated = rows.simulated;
    if (!options.format.truth_values) answers_ = possible_answers(rows, options, experiment_);
  }

  Experiment experiment() && {
    for (auto& [concept_name, lists] : rows_.runs) {
      for (auto& [list, runs] : lists) add_lists(concept_name, list, std::exchange(runs, {}));
    }
    if (unlabelled_ > 0)
      experiment_.notes.push_back("Trials without feedback: " + to_text(unlabelled_));
    if (const auto note = responses_.check()) experiment_.notes.push_back(*note);
    return std::move(experiment_);
  }

 private:
  using Person = RunsByPerson::value_type;

  void for_each_run(const std::function<void(const Word*, Run&)>& visit) {
    for (auto& [concept_name, lists] : rows_.runs) {
      for (auto& [list, runs] : lists) {
        for (auto& [person, run] : runs) visit(concept_name, run);
      }
    }
  }

  // For each run, the longest that it begins with whole sets: someone who stopped early shares the
  // list of someone who went on. Beginnings are told apart by a 64-bit hash.
  static std::map<const Run*, const Run*> orders_of(const RunsByPerson& runs) {
    std::vector<const Run*> longest_first;
    std::set<std::size_t> lengths;
    for (const auto& [person, run] : runs) lengths.insert(longest_first.emplace_back(&run)->size());
    std::ranges::stable_sort(longest_first, std::greater(), &Run::size);
    std::map<std::uint64_t, const Run*> beginning;
    std::map<const Run*, const Run*> order_of;
    for (const Run* run : longest_first) {
      std::vector<std::uint64_t> hashes;
      for (std::uint64_t i = 0, hash = 0; const Entry& entry : *run) {
        hash = mix(mix(hash, deep_hash(entry.stimulus)),
                   deep_hash(entry.label) + (starts_set(*run, i) ? 1 : 0));
        if (++i == run->size() || (lengths.contains(i) && starts_set(*run, i)))
          hashes.push_back(hash);
      }
      const auto known = beginning.find(hashes.back());
      const Run* order = order_of[run] = known == beginning.end() ? run : known->second;
      for (const std::uint64_t hash : hashes) beginning.try_emplace(hash, order);
    }
    return order_of;
  }

  void add_lists(const Word* concept_name, const Word* list, RunsByPerson runs) {
    std::map<const Run*, const Run*> order_of = orders_of(runs);
    std::map<const Run*, std::vector<Person*>> sharing;
    for (Person& person : runs) sharing[order_of[&person.second]].push_back(&person);
    for (const Person& person : runs) {
      const Run* order = order_of[&person.second];
      if (sharing[order].front() != &person) continue;
      AnsweredList made{concept_name == nullptr ? "concept" : concept_name->text(),
                        list == nullptr ? "L1" : list->text()};
      if (sharing.size() > 1)
        made.name = (list == nullptr ? "" : made.name + '/') + text_of(person.first);
      const PossibleAnswers& answers = answers_[concept_name];
      made.options = answers.options;
      made.origin = std::make_shared<const ListOrigin>(origin_of(
          *order, sharing[order],
          {.list = text_of(list), .labels = answers.labels, .spellings = answers.spellings}));
      if (options_.format.consecutive)
        numbering_.check(*order, join_text("concept ", made.concept_name, ", list ", made.name));
      add_trials(*order, made);
      add_answers(sharing[order], made);
      experiment_.lists.push_back(std::move(made));
      for (Person* done : sharing[order]) done->second = Run();  // the next list takes its memory
    }
  }

  [[nodiscard]] ListOrigin origin_of(const Run& order, const std::vector<Person*>& people,
                                     ListOrigin origin) const {
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (order[i].object != nullptr) origin.objects.push_back(order[i].object->value);
      if (!starts_set(order, i)) continue;
      origin.sets.push_back(order[i].trial);
      if (order[i].block != nullptr) origin.blocks.push_back(order[i].block->value);
    }
    for (const auto* person : people) {
      const auto& [name, run] = *person;
      std::size_t sets = 0;
      for (std::size_t i = 0; i < run.size(); ++i) {
        sets += starts_set(run, i) ? 1U : 0U;
        if (!run[i].shares_set(order[i]) || run[i].object != order[i].object) origin.sets.clear();
      }
      if (name != nullptr) origin.sets_seen[name->text()] = sets;
      if (name != nullptr && rows_.groups.contains(name))
        origin.groups[name->text()] = rows_.groups.at(name)->text();
    }
    return origin;
  }

  void add_trials(const Run& order, AnsweredList& list) const {
    const AnswerKey key(list.origin->labels, list.options);
    std::vector<Question<Stimulus>> set;
    for (std::size_t i = 0; i < order.size(); ++i) {
      set.push_back(
          {stimuli_.at(order[i].stimulus), key.of(field::label, order[i].label, order[i].line)});
      if (i + 1 == order.size() || starts_set(order, i + 1))
        list.add_questions(std::exchange(set, {}));
    }
  }

  void add_answers(const std::vector<Person*>& runs, AnsweredList& list) {
    if (!list.options.empty() && rows_.first().has(field::yes) &&
        !rows_.first().has(field::response))
      refuse_counts(rows_.first());
    const AnswerKey key(list.origin->labels, list.options);
    std::vector<PersonAnswers> people;
    for (const auto* person : runs) {
      const auto& [name, run] = *person;
      if (!rows_.first().has(field::response)) {
        for (std::size_t i = 0; i < run.size(); ++i) add_counts(run[i], list.responses[i]);
        continue;
      }
      people.push_back({name == nullptr ? "1" : name->text()});
      for (std::size_t i = 0; i < run.size(); ++i)
        list.record(people.back(), i, responses_.read(run[i], key, list.label_of(i)));
    }
    if (!people.empty()) list.set_people(std::move(people));
  }

  static void add_counts(const Entry& entry, Responses& sum) {
    sum = {sum.yes + entry.counts.yes, sum.no + entry.counts.no};
    if (std::max(sum.yes, sum.no) <= max_table_integer) return;
    entry.line.fail(field::yes, to_text(entry.counts.yes), "takes its trial past the limit of ",
                    max_table_integer, " answers");
  }

  TrialRows& rows_;
  const TrialOptions& options_;
  std::map<const std::vector<const Word*>*, Stimulus> stimuli_;
  AnswersByConcept answers_;
  std::ptrdiff_t unlabelled_ = 0;
  Numbering numbering_;
  ResponseReader responses_;
  Experiment experiment_;
};

inline void check_options(const TrialOptions& options) {
  if (options.features.empty()) throw Error("name at least one feature");
  if (!options.positive.empty() && options.format.truth_values)
    throw Error("`positive` needs `features`: in this kind of table, true means yes");
  if (options.categories && options.format.truth_values)
    throw Error("`categories` needs `features`: this kind of table has true and false");
  if (!options.ordered) return;
  for (const auto& ordered : *options.ordered) {
    if (std::ranges::none_of(options.features,
                             [&](auto& f) { return same_name(f, ordered.first); }))
      throw Error("`ordered` names '", ordered.first, "', which is not one of the features");
  }
}

// Joins the tables of `options.responses`. They and the trials' must meet the options together.
inline void add_responses(Experiment& experiment, const TrialOptions& options,
                          const std::set<std::string>& unmet) {
  const TrialOptions own = for_answers(options);
  const TrialRows rows(options.responses, own, true, Wanted::answers);
  std::set<std::string> neither = rows.unmet();
  std::erase_if(neither, [&](const std::string& message) { return !unmet.contains(message); });
  TrialRows::check_met(neither);
  std::ranges::copy(rows.notes(), std::back_inserter(experiment.notes));
  std::ranges::copy(rows.warnings(), std::back_inserter(experiment.warnings));
  const JoinedAnswers joined = join_answers(rows, experiment.lists, experiment.notes);
  std::vector<std::string> unanswered;
  unanswered.reserve(joined.unanswered.size());
  for (const std::size_t at : joined.unanswered)
    unanswered.push_back(experiment.lists[at].concept_name + ' ' + experiment.lists[at].name);
  if (!joined.unknown.empty()) {
    experiment.warnings.push_back("answers are left out, as the data lack their lists: " +
                                  first_few(joined.unknown));
  }
  if (!unanswered.empty())
    experiment.warnings.push_back("no answer is about these lists: " + first_few(unanswered));
}

}  // namespace detail

MENTALESE_INLINE Experiment read_stimuli(std::span<const std::filesystem::path> paths,
                                         const TrialOptions& options) {
  detail::check_options(options);
  const detail::TrialRows rows(paths, options, false, detail::Wanted::stimuli);
  Experiment experiment{.lists = {{"stimuli", "L1"}}, .warnings = rows.warnings()};
  std::map<std::vector<std::size_t>, Stimulus> in_order;
  for (const auto& [words, stimulus] : detail::stimuli_of(rows, options, experiment)) {
    std::vector<std::size_t> levels;
    levels.reserve(experiment.features.size());
    for (const Feature& feature : experiment.features)
      levels.push_back(feature.level(stimulus.values()));
    in_order.emplace(levels, stimulus);
  }
  for (const auto& [levels, stimulus] : in_order)
    experiment.lists[0].add_set<Stimulus>({{stimulus}});
  return experiment;
}

MENTALESE_INLINE Experiment read_trials(std::span<const std::filesystem::path> paths,
                                        const TrialOptions& options) {
  detail::check_options(options);
  const bool joins = !options.responses.empty();
  detail::TrialRows rows(paths, options, joins, detail::Wanted::trials);
  const detail::Placement& first = rows.first();
  if (options.require_answers && !joins && !first.has(detail::field::response) &&
      !first.has(detail::field::yes))
    first.fail_to_find("response");
  Experiment experiment = detail::ListMaker(rows, options).experiment();
  if (joins) detail::add_responses(experiment, options, rows.unmet());
  return experiment;
}

}  // namespace mentalese::io
