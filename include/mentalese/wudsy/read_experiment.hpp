#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/table.hpp>
#include <mentalese/model/responses.hpp>
#include <mentalese/support/error.hpp>
#include <mentalese/wudsy/experiment.hpp>

namespace mentalese::wudsy {

/// What `read_experiment` accepts. The defaults are the paper's values, so that a typo is an error.
struct ReadOptions {
  /// The allowed shapes, in any letter case. Empty allows any.
  std::vector<std::string> shapes{"circle", "rectangle", "triangle"};
  /// The allowed colors, in any letter case. Empty allows any.
  std::vector<std::string> colors{"blue", "green", "yellow"};
  /// The allowed sizes. Empty allows any whole number.
  std::vector<int> sizes{1, 2, 3};
  /// Further columns, kept in `Object::extra` under their names in lower case.
  std::vector<std::string> extra_features{};
  /// Whether every object needs both counts. Otherwise, one that lacks either has no responses.
  bool require_responses = false;
};

namespace detail {

/// The columns that say which object a row is about. The aliases are the authors' headings.
inline std::vector<io::Column> trial_columns() {
  return {{"concept"},
          {"list"},
          {"set", {"set_number"}},
          {"object", {"object_number", "response_number"}},
          {"label", {"right_answer"}}};
}

/// A key that sorts hg2 before hg10, and is the same for names that differ only in case.
inline std::string natural_key(const std::string& word) {
  std::string key;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t end = std::min(word.find_first_not_of("0123456789", at), word.size());
    if (end == at) {
      key += word[at++];
      continue;
    }
    at = std::min(word.find_first_not_of('0', at), end);
    // More digits make a larger number, so the count of digits goes first.
    key += join_text(std::string(end - at + 1, '9'), '0', word.substr(at, end - at));
    at = end;
  }
  return join_text(key, '\0', word);  // The word itself keeps hg2 apart from hg02.
}

/// The commonest spelling of each name in a column, by its lower-case form.
inline std::map<std::string, std::string> spellings(const std::vector<io::Row>& rows,
                                                    std::string_view column) {
  std::map<std::string_view, int> uses;
  for (const io::Row& row : rows) ++uses[row.text(column)];
  std::map<std::string, std::string> chosen;
  for (const auto& [spelling, count] : uses) {
    auto& best = chosen.try_emplace(lower_case(spelling), spelling).first->second;
    if (count > uses.at(best)) best = spelling;
  }
  return chosen;
}

/// Checks that a column counts up without gaps. One start, 0 or 1, holds for the whole file:
/// otherwise a lost object 0 would go unnoticed.
class Numbering {
 public:
  Numbering(const std::vector<io::Row>& rows, std::string_view column) : column_(column) {
    const auto zero =
        std::ranges::find_if(rows, [&](const io::Row& row) { return row.count(column) == 0; });
    if (zero != rows.end()) zero_line_ = zero->line();
  }

  void expect(const io::Row& row, std::size_t index, std::string_view whole) const {
    const std::size_t expected = zero_line_ ? index : index + 1;
    if (std::cmp_equal(row.count(column_), expected)) return;
    row.fail(column_, "leaves a gap: ", whole, " has no ", column_, ' ', expected,
             zero_line_ && index == 0 ? join_text(" (line ", *zero_line_, " counts from 0)") : "");
  }

 private:
  std::string_view column_;
  std::optional<std::size_t> zero_line_;
};

/// The rows of one list, by set and object.
struct ListRows {
  std::string concept_name;
  std::string name;
  std::vector<std::vector<const io::Row*>> sets{};
};

/// Puts rows in canonical order, refusing repeats and gaps.
inline std::vector<ListRows> arrange(const std::vector<io::Row>& rows) {
  using Sets = std::map<int, std::map<int, const io::Row*>>;
  std::map<std::pair<std::string, std::string>, Sets> sorted;
  for (const io::Row& row : rows) {
    Sets& sets = sorted[{natural_key(row.word("concept")), natural_key(row.word("list"))}];
    const io::Row*& slot = sets[row.count("set")][row.count("object")];
    if (slot != nullptr) {
      row.fail("object", "repeats line ", slot->line(), ": both are this object of concept ",
               row.text("concept"), ", list ", row.text("list"), ", set ", row.count("set"));
    }
    slot = &row;
  }

  const auto concepts = spellings(rows, "concept");
  const auto names = spellings(rows, "list");
  const Numbering set_numbers(rows, "set");
  const Numbering object_numbers(rows, "object");
  std::vector<ListRows> lists;
  for (const auto& [key, sets] : sorted) {
    const io::Row& first = *sets.begin()->second.begin()->second;
    ListRows list{concepts.at(first.word("concept")), names.at(first.word("list"))};
    const std::string place = join_text("concept ", list.concept_name, ", list ", list.name);
    for (const auto& [set_number, objects] : sets) {
      set_numbers.expect(*objects.begin()->second, list.sets.size(), place);
      auto& set = list.sets.emplace_back();
      for (const auto& [object_number, row] : objects) {
        object_numbers.expect(*row, set.size(), join_text(place, ", set ", set_number));
        set.push_back(row);
      }
    }
    lists.push_back(std::move(list));
  }
  return lists;
}

inline std::string read_feature(const io::Row& row, std::string_view column,
                                const std::vector<std::string>& allowed) {
  std::string value = row.word(column);
  if (allowed.empty()) {
    if (row.missing(column)) row.fail(column, "marks a missing value; every object needs one");
  } else if (std::ranges::none_of(allowed, [&](const auto& a) { return same_name(a, value); })) {
    row.fail(column, "is not one of the allowed values: ", listed(allowed));
  }
  return value;
}

inline std::optional<int> read_count(const io::Row& row, std::string_view column, bool required) {
  if (!row.missing(column)) return row.count(column);
  if (required) row.fail(column, "is not a count; every object needs its counts of yes and no");
  return std::nullopt;
}

inline Trial read_trial(const io::Row& row, const ReadOptions& options) {
  Trial trial{{read_feature(row, "shape", options.shapes),
               read_feature(row, "color", options.colors), row.integer("size")},
              row.boolean("label")};
  if (!options.sizes.empty() && std::ranges::count(options.sizes, trial.object.size) == 0) {
    row.fail("size", "is not one of the allowed values: ", listed(options.sizes));
  }
  for (const std::string& feature : options.extra_features) {
    trial.object.extra[lower_case(feature)] = read_feature(row, feature, {});
  }
  const auto yes = read_count(row, "yes", options.require_responses);
  const auto no = read_count(row, "no", options.require_responses);
  if (yes && no) trial.responses = Responses{*yes, *no};
  return trial;
}

inline void replace_counts(std::vector<Trial>& set, const std::vector<const io::Row*>& rows) {
  if (rows.size() != set.size()) {
    rows.back()->fail("object", "ends a set of ", rows.size(), ", but in the experiment it has ",
                      set.size(), " objects");
  }
  for (std::size_t i = 0; i < set.size(); ++i) {
    const io::Row& row = *rows[i];
    if (row.boolean("label") != set[i].label) {
      row.fail("label", "differs from this object's label in the experiment");
    }
    const int yes = row.count("x");
    const int people = row.count("n");
    if (yes > people) row.fail("x", "is more than the ", people, " people of column n");
    set[i].responses = Responses{yes, people - yes};
  }
}

inline const List& find_list_of(const Experiment& experiment, const ListRows& rows) {
  try {
    return find_list(experiment, rows.concept_name, rows.name);
  } catch (const Error& error) {
    rows.sets[0][0]->fail("concept", "with list '", rows.name,
                          "' is not in the experiment: ", error.what());
  }
}

}  // namespace detail

/// Reads a table with the columns concept, list, set, object, label, shape, color, size and
/// optionally yes and no; or Fleet's data.txt, which has these ten and no header.
///
/// Rows may come in any order. Lists are sorted by concept and name, with hg2 before hg10. Names
/// that differ only in case are one name, spelled as it is most often. See docs/data.md.
inline Experiment read_experiment(const std::filesystem::path& path,
                                  const ReadOptions& options = {}) {
  io::Layout layout{.required = detail::trial_columns(),
                    .headerless = {"concept", "list", "set", "object", "label", "shape", "color",
                                   "size", "yes", "no"}};
  layout.required.insert(layout.required.end(), {{"shape"}, {"color", {"colour"}}, {"size"}});
  for (const std::string& feature : options.extra_features) layout.required.push_back({feature});
  auto& counts = options.require_responses ? layout.required : layout.optional;
  counts.insert(counts.end(), {io::Column{"yes"}, io::Column{"no"}});

  const std::vector<io::Row> rows = io::read_table(path, layout);
  Experiment experiment;
  for (const detail::ListRows& source : detail::arrange(rows)) {
    List list{source.concept_name, source.name, {}};
    for (const auto& set : source.sets) {
      auto& trials = list.sets.emplace_back();
      for (const io::Row* row : set) trials.push_back(detail::read_trial(*row, options));
    }
    experiment.lists.push_back(std::move(list));
  }
  return experiment;
}

/// Replaces the counts of the lists in the authors' HELD-OUT-ag.txt, where `x` of `n` people said
/// yes, and drops the concepts that the file lacks. Each of its lists must match one of the
/// experiment's, object for object and label for label.
inline Experiment with_held_out_counts(Experiment experiment, const std::filesystem::path& path) {
  io::Layout layout{.required = detail::trial_columns()};
  layout.required.insert(layout.required.end(), {io::Column{"x"}, io::Column{"n"}});
  const std::vector<io::Row> rows = io::read_table(path, layout);

  std::set<std::string> covered;
  for (const detail::ListRows& source : detail::arrange(rows)) {
    const auto index = &detail::find_list_of(experiment, source) - experiment.lists.data();
    auto& sets = experiment.lists[static_cast<std::size_t>(index)].sets;
    if (source.sets.size() != sets.size()) {
      source.sets.back().back()->fail("set", "ends a list of ", source.sets.size(),
                                      ", but in the experiment it has ", sets.size(), " sets");
    }
    for (std::size_t i = 0; i < sets.size(); ++i) detail::replace_counts(sets[i], source.sets[i]);
    covered.insert(lower_case(source.concept_name));
  }
  std::erase_if(experiment.lists,
                [&](const List& list) { return !covered.contains(lower_case(list.concept_name)); });
  return experiment;
}

}  // namespace mentalese::wudsy
