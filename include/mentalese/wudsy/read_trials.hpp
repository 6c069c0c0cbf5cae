#pragma once

// Reading any experiment with two categories, as a lab's software exports it.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/study/answered_list.hpp>
#include <mentalese/wudsy/scene.hpp>
#include <mentalese/wudsy/trial_rows.hpp>

namespace mentalese::wudsy {

namespace detail {

class TrialReader {
 public:
  TrialReader(const std::filesystem::path& path, const TrialOptions& options)
      : source_(path.string()),
        options_(options),
        roles_(options),
        values_(options.features.size()) {
    for (const auto& ordered : options.ordered.value_or(decltype(options.ordered)::value_type())) {
      if (std::ranges::none_of(options.features,
                               [&](auto& f) { return same_name(f, ordered.first); }))
        throw Error("`ordered` names '", ordered.first, "', which is not one of the features");
    }
    io::for_each_row(path, roles_.layout, [&](const io::Row& row) { add(row); });
    if (runs_.empty()) throw Error(source_, ": no row has features and a label");
  }

  TrialTable table() && {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      table_.features.push_back(feature_with(lower_case(options_.features[i]),
                                             {values_[i].begin(), values_[i].end()}, options_));
    }
    choose_categories();
    for (auto& [key, runs] : runs_) add_lists(runs);
    return std::move(table_);
  }

 private:
  struct Entry {
    io::Row row;
    const std::vector<std::string>* object;
    std::string label;
    double block;
    double trial;
    std::string place;  // in its set
    bool starts_set = true;
  };
  using Run = std::vector<Entry>;
  using Runs = std::map<std::string, Run>;  // by participant

  // Gives a key by which names sort, whatever their case.
  std::string add_name(const io::Row& row, std::string_view role) {
    const std::string_view column = roles_.column(row, role);
    return column.empty() ? "" : io::detail::natural_key(spellings_[role].add(row, column));
  }

  std::string name_in(const io::Row& row, std::string_view role) {
    const std::string_view column = roles_.column(row, role);
    return column.empty() ? "" : spellings_[role].commonest(row.word(column));
  }

  void add(const io::Row& row) {
    const std::string_view label = roles_.required(row, "label", source_);
    const auto is_blank = [&](const std::string& column) { return row.missing(column); };
    // Instructions and fixation crosses have rows too.
    if (row.missing(label) && std::ranges::all_of(options_.features, is_blank)) return;
    if (row.missing(label)) row.fail(label, "is no label; leave out trials that had no feedback");
    std::vector<std::string> object;
    for (const std::string& feature : options_.features) {
      if (row.missing(feature)) row.fail(feature, "marks a missing value; every object needs one");
      object.push_back(plain_value(row.text(feature)));
      values_[object.size() - 1].insert(object.back());
    }
    const std::string_view block = roles_.column(row, "block");
    const std::string_view place = roles_.column(row, "object");
    const std::string concept_key = add_name(row, "concept");
    Entry entry{row,
                &*objects_.insert(std::move(object)).first,
                plain_value(row.text(label)),
                block.empty() ? 0 : io::detail::to_number(row.text(block)).value_or(0),
                row.real(roles_.required(row, "trial", source_)),
                place.empty() ? "" : io::detail::natural_key(plain_value(row.text(place)))};
    if (Categories& own = categories_[concept_key]; !own.add(entry.label)) {
      row.fail(label, "is a third category, after '", own.labels()[0], "' and '", own.labels()[1],
               "'; a concept must have two");
    }
    runs_[{concept_key, add_name(row, "list")}][add_name(row, "participant")].push_back(
        std::move(entry));
  }

  void choose_categories() {
    Categories shared;
    bool is_shared = true;
    for (const auto& [key, own] : categories_) {
      for (const std::string& label : own.labels()) is_shared = shared.add(label) && is_shared;
    }
    const std::string positive = plain_value(options_.positive);
    if (!positive.empty() && !shared.find(positive).has_value()) {
      throw Error(source_, ": `positive` is '", options_.positive, "', but the labels are ",
                  listed(shared.labels()));
    }
    for (auto& [key, own] : categories_) {
      if (is_shared) own = shared;
      if (own.labels().size() < 2)
        throw Error(source_, ": a concept has only the label '", own.labels()[0],
                    "'; it must have two");
      own.choose(positive);
      table_.positive.insert(own.labels()[0]);
    }
  }

  // Trials may be numbered through the run, or afresh in each block.
  void sort_run(Run& run) const {
    const auto sort_by = [&](auto key) {
      std::ranges::stable_sort(run, {}, key);
      return std::ranges::adjacent_find(run, {}, key);
    };
    auto twin = sort_by([](const Entry& e) { return std::tie(e.trial, e.place); });
    const auto straddles = [](const Entry& a, const Entry& b) {
      return a.trial == b.trial && a.block != b.block;
    };
    if (std::ranges::adjacent_find(run, straddles) != run.end())
      twin = sort_by([](const Entry& e) { return std::tie(e.block, e.trial, e.place); });
    if (twin != run.end()) {
      const io::Row& row = twin[1].row;
      std::vector<std::string_view> absent;
      for (const char* role : {"participant", "concept", "block", "object"}) {
        if (roles_.column(row, role).empty()) absent.emplace_back(role);
      }
      row.fail(roles_.column(row, "trial"), "repeats the trial of line ", twin->row.line(),
               absent.empty() ? "" : "; delete one, or add the column that tells them apart: ",
               listed(absent));
    }
    for (std::size_t i = 1; i < run.size(); ++i)
      run[i].starts_set = run[i].trial != run[i - 1].trial || run[i].block != run[i - 1].block;
  }

  // Someone who stopped early shares the list of someone who went on.
  static bool begins(const Run& whole, const Run& part) {
    return std::equal(part.begin(), part.end(), whole.begin(),
                      [](const Entry& a, const Entry& b) {
                        return a.object == b.object && a.label == b.label &&
                               a.starts_set == b.starts_set;
                      }) &&
           (part.size() == whole.size() || whole[part.size()].starts_set);
  }

  void add_lists(Runs& runs) {
    std::vector<const Run*> longest_first;
    for (auto& [participant, run] : runs) {
      sort_run(run);
      longest_first.push_back(&run);
    }
    std::ranges::stable_sort(longest_first, std::greater(), &Run::size);
    std::vector<const Run*> orders;
    std::map<const Run*, const Run*> order_of;
    for (const Run* run : longest_first) {
      const auto known =
          std::ranges::find_if(orders, [&](const Run* o) { return begins(*o, *run); });
      order_of[run] = known == orders.end() ? orders.emplace_back(run) : *known;
    }
    std::map<const Run*, std::vector<const Run*>> sharing;
    for (const auto& [participant, run] : runs) sharing[order_of[&run]].push_back(&run);
    for (const auto& [participant, run] : runs) {
      const std::vector<const Run*>& people = sharing[order_of[&run]];
      if (people.front() != &run) continue;
      const std::string own = name_in(run[0].row, "list");
      std::string name = own.empty() ? "L1" : own;
      if (orders.size() > 1)
        name = (own.empty() ? "" : own + '/') + name_in(run[0].row, "participant");
      table_.lists.push_back(list_of(*order_of[&run], people, name));
      table_.list_column.push_back(own);
    }
  }

  AnsweredList list_of(const Run& order, const std::vector<const Run*>& runs,
                       const std::string& name) {
    const io::Row& first = order[0].row;
    const Categories& categories = categories_.at(add_name(first, "concept"));
    const std::string concept_name = name_in(first, "concept");
    List list{concept_name.empty() ? "concept" : concept_name, name, {}};
    for (const Entry& entry : order) {
      if (entry.starts_set) list.sets.emplace_back();
      Trial& trial =
          list.sets.back().emplace_back(Trial{{"", "", 0}, *categories.find(entry.label)});
      for (std::size_t i = 0; i < values_.size(); ++i)
        trial.object.extra[table_.features[i].name] = (*entry.object)[i];
    }
    AnsweredList answered{list.concept_name, name, labels_of(list),
                          std::vector<Responses>(order.size())};
    answered.inputs = std::move(list);
    std::vector<PersonAnswers> people;
    for (const Run* run : runs) {
      if (roles_.column(run->front().row, "response").empty()) {
        add_counts(*run, answered.responses);
        continue;
      }
      const std::string participant = name_in(run->front().row, "participant");
      auto& answers =
          people.emplace_back(PersonAnswers{participant.empty() ? "1" : participant}).answers;
      for (const Entry& entry : *run) answers.push_back(answer_in(entry.row, categories));
      answers.resize(order.size());
    }
    if (!people.empty()) answered.set_people(std::move(people));
    return answered;
  }

  [[nodiscard]] std::optional<bool> answer_in(const io::Row& row,
                                              const Categories& categories) const {
    const std::string_view column = roles_.required(row, "response", source_);
    const std::string value = plain_value(row.text(column));
    const std::optional<bool> answer = categories.find(value);
    if (answer || row.missing(column) || value == "none") return answer;  // as PsychoPy writes it
    row.fail(column, "is neither of the labels, '", categories.labels()[0], "' and '",
             categories.labels()[1], "'; write a response as the label chosen, or leave it blank");
  }

  void add_counts(const Run& run, std::vector<Responses>& counts) const {
    for (std::size_t i = 0; i < run.size(); ++i) {
      const io::Row& row = run[i].row;
      if (roles_.column(row, "yes").empty()) continue;
      const std::string_view yes = roles_.column(row, "yes");
      const std::string_view no = roles_.required(row, "no", source_);
      if (!row.missing(yes) || !row.missing(no))
        counts[i] = {counts[i].yes + row.count(yes), counts[i].no + row.count(no)};
    }
  }

  std::string source_;
  const TrialOptions& options_;
  Roles roles_;
  std::vector<std::set<std::string>> values_;  // by feature
  std::set<std::vector<std::string>> objects_;
  std::map<std::string_view, io::detail::Spellings> spellings_;  // by role
  std::map<std::string, Categories> categories_;                 // by concept
  std::map<std::pair<std::string, std::string>, Runs> runs_;     // by concept and list
  TrialTable table_;
};

}  // namespace detail

/// Reads the table at `path`, which has a row for each answer, in any order: participant, concept,
/// trial, the features, label and response. Rows of one trial that differ in a column `object` are
/// a set. A table may have counts `yes` and `no` in place of people, or no answers at all.
///
/// People who saw a concept's objects in the same order share a list. If a concept has several
/// orders, each is named after its first participant. See docs/own-experiment.md.
///
/// Throws an `Error` that names the place if `io::read_table` would, if `options` do not fit the
/// table, if a concept has other than two labels, a response is neither, or a trial is repeated.
inline TrialTable read_trials(const std::filesystem::path& path, const TrialOptions& options) {
  return detail::TrialReader(path, options).table();
}

}  // namespace mentalese::wudsy
