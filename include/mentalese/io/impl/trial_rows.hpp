#pragma once

// The rows of an experiment's tables: filtered, recoded, and grouped by who went through what.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/io/impl/cell_values.hpp>
#include <mentalese/io/impl/trial_columns.hpp>
#include <mentalese/io/impl/words.hpp>
#include <mentalese/io/table.hpp>
#include <mentalese/model/responses.hpp>

namespace mentalese::io::detail {

// One row. A word is null if it is missing, or has no column.
struct Entry {
  Line line;
  double trial = 0;
  const Word* block = nullptr;
  const Word* object = nullptr;
  const Word* label = nullptr;
  const Word* response = nullptr;
  // A word for each feature. Equal stimuli have one address.
  const std::vector<const Word*>* stimulus = nullptr;
  Responses counts{};

  [[nodiscard]] bool shares_set(const Entry& other) const {
    return trial == other.trial && block == other.block;
  }
};

// One person's rows for one concept and list.
using Run = std::vector<Entry>;
using RunsByPerson = std::map<const Word*, Run, ByOrder>;

// What a table is read for. One of answers adds them to lists that are known already.
enum class Wanted { trials, answers, stimuli };

class TrialRows {
 public:
  // See `TrialColumns` for `shared`.
  TrialRows(std::span<const std::filesystem::path> paths, const TrialOptions& options, bool shared,
            Wanted wanted)
      : options_(options), columns_(options, shared), shared_(shared), wanted_(wanted) {
    if (paths.empty()) throw Error("name at least one table");
    for (std::size_t at = 0; at < columns_.fields.size(); ++at)
      words.emplace_back(at, columns_.fields[at].name, options);
    for (const auto& [name, values] : options.recode) check_recodable(name);
    for (const std::string& condition : options.where) {
      RowFilter test(condition);
      std::string column = columns_.column_for(test.name, false);
      filters_.push_back({std::move(test), std::move(column)});
    }
    if (answers_) require_answer_column();
    for (const std::filesystem::path& path : paths) {
      const auto is_namesake = [&](const auto& other) { return other.stem() == path.stem(); };
      file_name_ = (std::ranges::count_if(paths, is_namesake) > 1 ? path : path.stem()).string();
      names_by_file_ = paths.size() > 1;
      for_each_row(path, columns_.layout, [&](const Row& row) { add(row); });
    }
    check_names_apart(words[field::participant]);
    if (!shared) check_met(unmet());
    if (runs.empty() && stimuli.empty()) {
      throw Error(first().source, ": no row ",
                  filters_.empty() ? "has features and a label" : "is left by `where`");
    }
  }

  [[nodiscard]] const Placement& first() const { return placements_.front(); }

  // What the options name that these tables lack, as messages.
  [[nodiscard]] std::set<std::string> unmet() const {
    std::set<std::string> messages;
    for (const auto& [role, heading] : options_.columns) {
      const auto is_it = [&, &name = heading](auto& cell) { return is_heading(cell, {name}); };
      if (shared_ && !heading.empty() && std::ranges::none_of(first().headings, is_it))
        messages.insert(
            join_text("`columns` names the heading '", heading, "', which no table has"));
    }
    for (const auto& [name, values] : options_.recode) {
      const std::size_t at = columns_.find(name);
      if (at == words.size() || !first().has(at))
        messages.insert(join_text("`recode` names '", name, "', which no column gives"));
    }
    for (const Filter& filter : filters_) {
      if (!filter.has_column)
        messages.insert(join_text("`where` names '", filter.test.name, "', which no table has"));
      for (const std::string& value : filter.test.values) {
        if (value.empty() || filter.seen.contains(value)) continue;
        messages.insert(join_text("`where` names the value '", value, "' of ", filter.test.name,
                                  ", which no row has"));
      }
    }
    return messages;
  }

  static void check_met(const std::set<std::string>& unmet) {
    if (!unmet.empty()) throw Error(*unmet.begin());
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> roles;
    for (std::size_t at = 0; at < field::first_feature; ++at) {
      if (!first().has(at) || (at == field::group && groups.empty())) continue;
      roles.push_back(
          join_text(columns_.fields[at].name, '=', first().headings[first().positions[at]]));
    }
    std::vector<std::string> lines{
        join_text(answers_ ? "The answers' columns: " : "Columns: ", listed(roles))};
    if (names_by_file_) lines.emplace_back("No column names participants, so each file is one");
    if (filtered_ > 0) lines.push_back("Left out by the filter: " + counted(filtered_, "row"));
    if (skipped_ > 0)
      lines.push_back("Left out for having no features and no label: " + counted(skipped_, "row"));
    return lines;
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    if (long_rows_.empty()) return {};
    return {
        "a quoted cell runs over several lines, which are one row; if the quotes are stray, "
        "the rows between them are lost: " +
        first_few(long_rows_, 5)};
  }

  // By concept and list.
  std::map<const Word*, std::map<const Word*, RunsByPerson, ByOrder>, ByOrder> runs;
  // By field.
  std::deque<Words> words;
  std::set<std::vector<const Word*>> stimuli;
  // By participant.
  std::map<const Word*, const Word*> groups;
  bool simulated = false;

 private:
  struct Filter {
    RowFilter test;
    std::string column;
    bool has_column = false;
    std::set<std::string> seen{};
  };

  void check_recodable(const std::string& name) const {
    const std::size_t at = columns_.find(name);
    if (at == words.size() && shared_) return;  // perhaps a feature of the other table
    if (at == words.size() || at == field::trial || (at >= field::yes && at <= field::total)) {
      throw Error("`recode` names '", name, "', but it takes a feature, or participant, concept, ",
                  "list, block, object, label, response or group");
    }
  }

  // The header of a table without features is known by its answers.
  void require_answer_column() {
    Layout& layout = columns_.layout;
    const std::vector<std::string>& headings = columns_.fields[field::response].headings;
    if (!layout.required.empty()) return;
    if (headings.empty()) throw Error("a table of answers needs a column for the response");
    const auto column = std::ranges::find(layout.optional, headings[0], &Column::name);
    layout.required.push_back(*column);
    layout.optional.erase(column);
  }

  [[nodiscard]] bool is_named_absent(const char* role) const {
    return std::ranges::any_of(options_.columns, [&](const auto& named) {
      return same_name(named.first, role) && named.second.empty();
    });
  }

  void place(const Row& row) {
    if (!placements_.empty() && placements_.back().source == row.source() &&
        std::ranges::equal(placements_.back().headings, row.headings()))
      return;
    const Placement& now = placements_.emplace_back(columns_.place(row));
    for (std::size_t at = 0; at < field::group; ++at) {
      if (now.has(at) == first().has(at)) continue;
      throw Error(now.source, ", line ", row.line(), ": the header above this row has ",
                  now.has(at) ? "a" : "no", " column for the ", columns_.fields[at].name,
                  ", unlike the first one; give them the same headings. It has ",
                  now.listed_headings());
    }
    if (wanted_ == Wanted::stimuli) return;
    if (!now.has(field::label) && !answers_) now.fail_to_find("label");
    if (!now.has(field::trial) && (answers_ || !is_named_absent("trial")))
      now.fail_to_find("trial");
    if (now.has(field::yes) && !now.has(field::no) && !now.has(field::total))
      now.fail_to_find("no");
    names_by_file_ = names_by_file_ && !now.has(field::participant) && !now.has(field::yes) &&
                     options_.format.required.empty() && !is_named_absent("participant");
  }

  bool passes(const Row& row, const Placement& now) {
    bool all = true;
    for (auto& [test, heading, has_column, seen] : filters_) {
      const std::size_t at = columns_.find(test.name);
      const bool is_field = !row.has(heading) && at < words.size() && now.has(at);
      if (is_field || row.has(heading)) {
        has_column = true;
        all = test.keeps(row, is_field ? now.columns[at] : heading, seen) && all;
      } else if (!shared_ || has_column) {
        throw Error(now.source, ": `where` names '", test.name, "', but the headings are ",
                    now.listed_headings());
      }
    }
    return all;
  }

  void add(const Row& row) {
    place(row);
    const Line line{&placements_.back(), row.line()};
    if (row.last_line() > row.line())
      long_rows_.push_back(
          join_text(row.source(), ", lines ", row.line(), " to ", row.last_line()));
    if (!passes(row, *line.placement)) {
      ++filtered_;
      return;
    }
    Entry entry{.line = line, .label = words[field::label].read(row, line)};
    if (!answers_ && !read_stimulus(row, entry)) {
      ++skipped_;
      return;
    }
    if (wanted_ == Wanted::stimuli) return;
    entry.trial = read_trial(row, line);
    entry.block = name(field::block, row, line);
    entry.object = name(field::object, row, line);
    entry.response = words[field::response].read(row, line);
    entry.counts = read_counts(row, *line.placement);
    const Word* person = names_by_file_ ? words[field::participant].add(file_name_, line)
                                        : name(field::participant, row, line);
    note_group(person, row, line);
    const Word* const mark = words[field::simulated].read(row, line);
    simulated = simulated || truth_of(value_of(mark)) == true;
    Run& run = runs[name(field::concept_name, row, line)][name(field::list, row, line)][person];
    // These take most of the reader's memory, and doubling would waste a third of it.
    if (run.size() == run.capacity()) run.reserve(run.size() + run.size() / 8 + 4);
    run.push_back(entry);
  }

  // A column that is merely headed `group` may be of something else than people.
  void note_group(const Word* person, const Row& row, const Line& line) {
    const Word* const group = words[field::group].read(row, line);
    if (group == nullptr || !are_groups_of_people_) return;
    const Word* const known = groups.try_emplace(person, group).first->second;
    if (known == group) return;
    if (std::ranges::any_of(options_.columns,
                            [](auto& one) { return same_name(one.first, "group"); }))
      line.fail(field::group, group->text(), "is a second group for its participant, after ",
                shown(known->text()));
    are_groups_of_people_ = false;
    groups.clear();
  }

  // Says whether the row is a trial: instructions and fixation crosses have rows too.
  bool read_stimulus(const Row& row, Entry& entry) {
    const std::vector<std::string>& columns = entry.line.placement->columns;
    std::vector<const Word*> values;
    for (std::size_t at = field::first_feature; at < words.size(); ++at)
      values.push_back(words[at].read(row, entry.line));
    const auto is_missing = [](const Word* word) { return word == nullptr; };
    if (entry.label == nullptr && std::ranges::all_of(values, is_missing)) return false;
    if (entry.label == nullptr && wanted_ == Wanted::trials && options_.format.truth_values)
      row.fail(columns[field::label], "is no label, which this kind of table needs in every row");
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at] != nullptr) continue;
      row.fail(columns[field::first_feature + at],
               "marks a missing value, but every object needs one; `recode` it, or leave such rows "
               "out with `where`");
    }
    entry.stimulus = &*stimuli.insert(std::move(values)).first;
    return true;
  }

  [[noreturn]] void refuse_missing(std::size_t role, const Row& row, const Line& line) const {
    const std::string& column = line.placement->columns[role];
    row.fail(column, "names no ", columns_.fields[role].name,
             "; fill it in, or leave such rows out with `where` ", column, "!=");
  }

  const Word* name(std::size_t role, const Row& row, const Line& line) {
    const Word* word = words[role].read(row, line);
    if (word == nullptr && line.placement->has(role)) refuse_missing(role, row, line);
    return word;
  }

  double read_trial(const Row& row, const Line& line) {
    const std::string& column = line.placement->columns[field::trial];
    if (column.empty()) return ++rows_;
    if (row.missing(column)) refuse_missing(field::trial, row, line);
    return options_.format.consecutive ? row.count(column) : row.real(column);
  }

  [[nodiscard]] Responses read_counts(const Row& row, const Placement& now) const {
    if (!now.has(field::yes)) return {};
    const std::string& yes = now.columns[field::yes];
    const std::string& other = now.columns[now.has(field::total) ? field::total : field::no];
    const auto is_missing = [&](const std::string& column) {
      return row.missing(column) || words[field::yes].is_missing_code(row.text(column));
    };
    const bool is_required = std::ranges::count(columns_.layout.required, yes, &Column::name) > 0 &&
                             (answers_ || !options_.format.required.empty());
    if (is_missing(yes) && is_missing(other) && !is_required) return {};
    for (const std::string* column : {&yes, &other}) {
      if (is_missing(*column)) row.fail(*column, "is not a count; write 0 if nobody answered so");
    }
    Responses counts{row.count(yes), row.count(other)};
    if (!now.has(field::total)) return counts;
    if (counts.yes > counts.no)
      row.fail(yes, "is more than the ", counts.no, " people of column ", other);
    return {counts.yes, counts.no - counts.yes};
  }

  const TrialOptions& options_;
  TrialColumns columns_;
  bool shared_;
  Wanted wanted_;
  bool answers_ = wanted_ == Wanted::answers;
  std::vector<Filter> filters_;
  std::deque<Placement> placements_;
  std::string file_name_;
  bool names_by_file_ = false;
  bool are_groups_of_people_ = true;
  double rows_ = 0;
  std::size_t filtered_ = 0;
  std::size_t skipped_ = 0;
  std::vector<std::string> long_rows_;
};

}  // namespace mentalese::io::detail
