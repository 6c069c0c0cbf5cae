#pragma once

// Reading what each person answered on lists that are known already.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/names.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/study/answered_list.hpp>

namespace mentalese::io {
namespace detail {

// Finds the trial that a row is about. Sets and objects count from 0 if any row's does.
class TrialFinder {
 public:
  explicit TrialFinder(std::span<const Row> rows) {
    for (const Row& row : rows) {
      first_set_ = std::min(first_set_, number(row, "set"));
      first_object_ = std::min(first_object_, number(row, "object"));
    }
  }

  std::size_t operator()(const Row& row, const Labels& labels) const {
    const std::size_t set = number(row, "set") - first_set_;
    if (set >= labels.sets()) row.fail("set", "is past the list's ", labels.sets(), " sets");
    const std::size_t size = labels.start(set + 1) - labels.start(set);
    const std::size_t object = number(row, "object") - first_object_;
    if (object >= size) row.fail("object", "is past the set's ", size, " objects");
    const std::size_t trial = labels.start(set) + object;
    if (row.has("label") && row.boolean("label") != labels[trial])
      row.fail("label", "differs from this object's label in the experiment");
    return trial;
  }

 private:
  static std::size_t number(const Row& row, std::string_view column) {
    return static_cast<std::size_t>(row.count(column));
  }

  std::size_t first_set_ = 1;
  std::size_t first_object_ = 1;
};

}  // namespace detail

/// Gives `lists` the `people` of the table at `path`, in place of the answers and counts that they
/// had. It has a row for each answer, in any order, with the columns participant, concept, list,
/// set, object and response, and optionally label. A response is true, false or missing. Letter
/// case is ignored in names. See docs/data.md.
///
/// Returns the lists of the table that are not among `lists`, as `concept list`. Throws an `Error`
/// that names the place, and changes nothing, if `read_table` would, if a row repeats another or
/// disagrees with its list, or if no row is about any of `lists`.
inline std::vector<std::string> read_answers(const std::filesystem::path& path,
                                             std::span<AnsweredList> lists) {
  Layout layout{.required = detail::trial_columns()};
  layout.optional = {layout.required.back()};
  layout.required.back() = {"response"};
  layout.required.push_back(detail::participant_column());
  const std::vector<Row> rows = read_table(path, layout);
  const detail::TrialFinder find_trial(rows);

  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  for (std::size_t i = 0; i < lists.size(); ++i)
    numbers[{lower_case(lists[i].concept_name), lower_case(lists[i].name)}] = i;
  std::vector<std::map<std::string, std::vector<const Row*>>> runs(lists.size());
  detail::Spellings participants;
  std::set<std::string> unused;
  for (const Row& row : rows) {
    const auto number = numbers.find({row.word("concept"), row.word("list")});
    if (number == numbers.end()) {
      unused.insert(join_text(row.text("concept"), ' ', row.text("list")));
      continue;
    }
    const Labels& labels = lists[number->second].labels;
    auto& run = runs[number->second][participants.add(row, "participant")];
    run.resize(labels.size());
    if (const Row* other = std::exchange(run[find_trial(row, labels)], &row))
      row.fail("participant", "has already answered for this object, on line ", other->line());
  }
  if (std::ranges::all_of(runs, [](const auto& some) { return some.empty(); }))
    rows[0].fail("concept", "with its list is not in the experiment, nor is that of any other row");

  std::vector<std::vector<PersonAnswers>> people(lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const auto& [name, run] : runs[i]) {
      auto& answers = people[i].emplace_back(PersonAnswers{participants.commonest(name)}).answers;
      for (const Row* row : run) {
        answers.emplace_back();
        if (row != nullptr && !row->missing("response")) answers.back() = row->boolean("response");
      }
    }
  }
  for (std::size_t i = 0; i < lists.size(); ++i) lists[i].set_people(std::move(people[i]));
  return {unused.begin(), unused.end()};
}

}  // namespace mentalese::io
