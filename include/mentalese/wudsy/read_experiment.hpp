#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/io/names.hpp>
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

using io::detail::natural_key;
using io::detail::Spellings;
using io::detail::trial_columns;

/// Something for each object of a list.
template <class Value>
struct ListOf {
  std::string concept_name;
  std::string name;
  std::vector<std::vector<Value>> sets{};
};

/// Puts what a file's rows say in canonical order, refusing repeats and gaps. It keeps no rows,
/// since an `Experiment` alone is four times the size of its file.
template <class Value>
class Arrangement {
 public:
  void add(const io::Row& row, Value value) {
    Entry entry{static_cast<std::uint32_t>(row.line()), {}, std::move(value)};
    Numbers numbers{};
    for (const std::size_t level : {0U, 1U}) {
      numbers[level] = row.count(levels[level]);
      entry.columns[level] = static_cast<std::uint32_t>(*row.position(levels[level]) + 1);
      if (numbers[level] == 0 && zero_line_[level] == 0) zero_line_[level] = row.line();
    }
    auto& list = lists_[{concepts_.add(row, "concept"), names_.add(row, "list")}];
    if (const auto [other, is_new] = list.emplace(numbers, std::move(entry)); !is_new) {
      row.fail("object", "repeats line ", other->second.line, ": both are this object of concept ",
               row.text("concept"), ", list ", row.text("list"), ", set ", numbers[0]);
    }
  }

  std::vector<ListOf<Value>> lists(const std::filesystem::path& path) && {
    std::map<std::pair<std::string, std::string>, ListOf<Value>> sorted;
    for (auto& [words, entries] : lists_) {
      ListOf<Value> list{concepts_.commonest(words.first), names_.commonest(words.second)};
      std::optional<int> set;
      for (auto& [numbers, entry] : entries) {
        if (std::exchange(set, numbers[0]) != numbers[0]) list.sets.emplace_back();
        check_numbers(numbers, entry, list, path);
        list.sets.back().push_back(std::move(entry.value));
      }
      sorted[{natural_key(words.first), natural_key(words.second)}] = std::move(list);
    }
    lists_.clear();
    std::vector<ListOf<Value>> result;
    result.reserve(sorted.size());
    for (auto& [key, list] : sorted) result.push_back(std::move(list));
    return result;
  }

 private:
  static constexpr std::array<std::string_view, 2> levels{"set", "object"};
  using Numbers = std::array<int, 2>;
  struct Entry {
    std::uint32_t line;
    std::array<std::uint32_t, 2> columns;
    Value value;
  };

  // The entry must be the next of `list`. One start, 0 or 1, holds for the whole file: otherwise a
  // lost object 0 would go unnoticed.
  void check_numbers(Numbers numbers, const Entry& entry, const ListOf<Value>& list,
                     const std::filesystem::path& path) const {
    for (const std::size_t level : {0U, 1U}) {
      const std::size_t index = level == 0 ? list.sets.size() - 1 : list.sets.back().size();
      const std::size_t zero_line = zero_line_[level];
      const std::size_t expected = zero_line != 0 ? index : index + 1;
      if (std::cmp_equal(numbers[level], expected)) continue;
      throw Error(path.string(), ", line ", entry.line, ", column ", entry.columns[level], " (",
                  levels[level], "): '", numbers[level], "' leaves a gap: concept ",
                  list.concept_name, ", list ", list.name,
                  level == 0 ? "" : join_text(", set ", numbers[0]), " has no ", levels[level], ' ',
                  expected,
                  expected == 0 ? join_text(" (line ", zero_line, " counts from 0)") : "");
    }
  }

  std::map<std::pair<std::string, std::string>, std::map<Numbers, Entry>> lists_;
  Spellings concepts_;
  Spellings names_;
  std::array<std::size_t, 2> zero_line_{};
};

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

inline Object read_object(const io::Row& row, const ReadOptions& options) {
  Object object{read_feature(row, "shape", options.shapes),
                read_feature(row, "color", options.colors), row.integer("size")};
  if (!options.sizes.empty() && std::ranges::count(options.sizes, object.size) == 0) {
    row.fail("size", "is not one of the allowed values: ", listed(options.sizes));
  }
  for (const std::string& feature : options.extra_features) {
    object.extra[lower_case(feature)] = read_feature(row, feature, {});
  }
  return object;
}

inline std::optional<Responses> read_counts(const io::Row& row, bool required) {
  const auto yes = read_count(row, "yes", required);
  const auto no = read_count(row, "no", required);
  return yes && no ? std::optional(Responses{*yes, *no}) : std::nullopt;
}

struct ByFeatures {
  bool operator()(const Object& a, const Object& b) const {
    return std::tie(a.size, a.shape, a.color, a.extra) <
           std::tie(b.size, b.shape, b.color, b.extra);
  }
};

/// A `Trial` that shares its object with others.
struct SmallTrial {
  const Object* object;
  bool label;
  std::optional<Responses> responses;
};

/// A row of held-out counts.
inline Responses read_x_of_n(const io::Row& row) {
  const int yes = row.count("x");
  const int people = row.count("n");
  if (yes > people) row.fail("x", "is more than the ", people, " people of column n");
  return {yes, people - yes};
}

inline void replace_counts(std::vector<Trial>& set, const std::vector<io::Row>& rows) {
  if (rows.size() != set.size()) {
    rows.back().fail("object", "ends a set of ", rows.size(), ", but in the experiment it has ",
                     set.size(), " objects");
  }
  for (std::size_t i = 0; i < set.size(); ++i) {
    const io::Row& row = rows[i];
    if (row.boolean("label") != set[i].label) {
      row.fail("label", "differs from this object's label in the experiment");
    }
    set[i].responses = read_x_of_n(row);
  }
}

inline const List& find_list_of(const Experiment& experiment, const ListOf<io::Row>& rows) {
  try {
    return find_list(experiment, rows.concept_name, rows.name);
  } catch (const Error& error) {
    rows.sets[0][0].fail("concept", "with list '", rows.name,
                         "' is not in the experiment: ", error.what());
  }
}

}  // namespace detail

/// Reads the table at `path`, with the columns concept, list, set, object, label, shape, color,
/// size and optionally yes and no; or Fleet's data.txt, which has these ten and no header.
///
/// Rows may come in any order. Lists are sorted by concept and name, with hg2 before hg10. Names
/// that differ only in case are one name, spelled as it is most often. See docs/data.md.
///
/// Throws an `Error` that names the place if `io::read_table` would, if a value is not one that
/// `options` allows, or if the numbers of sets or objects have a gap or a repeat.
inline Experiment read_experiment(const std::filesystem::path& path,
                                  const ReadOptions& options = {}) {
  io::Layout layout{.required = detail::trial_columns(),
                    .headerless = {"concept", "list", "set", "object", "label", "shape", "color",
                                   "size", "yes", "no"}};
  layout.required.insert(layout.required.end(), {{"shape"}, {"color", {"colour"}}, {"size"}});
  for (const std::string& feature : options.extra_features) layout.required.push_back({feature});
  auto& counts = options.require_responses ? layout.required : layout.optional;
  counts.insert(counts.end(), {io::Column{"yes", {}, {"yes"}}, io::Column{"no"}});

  std::set<Object, detail::ByFeatures> objects;
  detail::Arrangement<detail::SmallTrial> arrangement;
  io::for_each_row(path, layout, [&](const io::Row& row) {
    arrangement.add(
        row, {&*objects.insert(detail::read_object(row, options)).first, row.boolean("label"),
              detail::read_counts(row, options.require_responses)});
  });
  Experiment experiment;
  for (auto& [concept_name, name, sets] : std::move(arrangement).lists(path)) {
    List& list = experiment.lists.emplace_back(List{concept_name, name, {}});
    list.sets.reserve(sets.size());
    for (auto& set : sets) {
      std::vector<Trial>& trials = list.sets.emplace_back();
      trials.reserve(set.size());
      for (const auto& [object, label, responses] : std::exchange(set, {})) {
        trials.push_back({*object, label, responses});
      }
    }
  }
  return experiment;
}

/// `experiment` with the counts of the table at `path`, such as the authors' HELD-OUT-ag.txt, where
/// `x` of `n` people said yes; and without the concepts that the table lacks. Throws an `Error`
/// unless each of its lists matches one of the experiment's, object for object and label for label.
inline Experiment with_held_out_counts(Experiment experiment, const std::filesystem::path& path) {
  io::Layout layout{.required = detail::trial_columns()};
  layout.required.insert(layout.required.end(), {io::Column{"x"}, io::Column{"n"}});
  detail::Arrangement<io::Row> arrangement;
  io::for_each_row(path, layout, [&](const io::Row& row) {
    // Now, so that a bad row is refused before the rest are read.
    std::ignore = std::pair(row.boolean("label"), detail::read_x_of_n(row));
    arrangement.add(row, row);
  });

  std::set<std::string> covered;
  for (const auto& source : std::move(arrangement).lists(path)) {
    const auto index = &detail::find_list_of(experiment, source) - experiment.lists.data();
    auto& sets = experiment.lists[static_cast<std::size_t>(index)].sets;
    if (source.sets.size() != sets.size()) {
      source.sets.back().back().fail("set", "ends a list of ", source.sets.size(),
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
