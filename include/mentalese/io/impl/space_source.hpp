#pragma once

// The spaces that a run takes from an earlier one, and how those were really made.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/impl/run_record.hpp>

// The files in `spaces/`. A pooled space is version 1. Version 2 has the shared expressions, and
// then each list's under headings such as `# from 3 sets of list 89abcdef01234567`.

namespace mentalese::io::detail {

using mentalese::detail::FoundSpace;

inline constexpr std::string_view heading_middle = " sets of list ";

// It covers the labels, since what was found on other labels is not this list's.
inline std::string lesson_key(const AnsweredList& list, std::size_t option) {
  std::uint64_t hash = mix(mix(0, lower_case(list.concept_name)), lower_case(list.name));
  for (std::size_t set = 0; set < list.labels.sets(); ++set)
    hash = mix(hash, list.labels.start(set));
  for (std::size_t i = 0; i < list.labels.size(); ++i) {
    hash = mix(hash, list.labels[i] ? 1U : 0U);
    if (list.labels.weight(i) != 1) hash = mix(hash, to_text(list.labels.weight(i)));
  }
  return hexadecimal(option == 0 ? hash : mix(hash, option));
}

// Calls `visit(list, key)` for each lesson of a job.
template <class Visit>
void for_each_lesson(const ComparisonPlan& plan, const ComparisonJob& job, const Visit& visit) {
  for (const AnsweredList& list : plan.lists) {
    for (std::size_t k = 0; k < mentalese::detail::lessons_for(list, *job.candidate); ++k)
      visit(list, lesson_key(list, k));
  }
}

inline std::string found_space_text(const FoundSpace& space, const ComparisonPlan& plan,
                                    const ComparisonJob& job, std::string_view origin) {
  std::string lines = expression_lines(space.shared);
  auto next = space.by_list.begin();
  for_each_lesson(plan, job, [&](const AnsweredList& /*list*/, const std::string& key) {
    if (next == space.by_list.end()) return;
    for (const auto& [seen, expressions] : ranges::views::enumerate(*next++)) {
      if (expressions.empty()) continue;
      lines += join_text(space_heading, seen, heading_middle, key, '\n');
      lines += expression_lines(expressions);
    }
  });
  return space_text(lines, origin, space.by_list.empty() ? 1 : 2);
}

// Throws unless the file is of the kind that the plan needs, and has each of its lists.
inline FoundSpace read_found_space(const std::filesystem::path& path, const ComparisonJob& job,
                                   const ComparisonPlan& plan) {
  const RuleTable& table = *job.candidate->table;
  FoundSpace space;
  std::map<std::string, std::map<std::size_t, std::vector<Expression>>> by_key;
  std::vector<Expression>* current = &space.shared;
  const auto use = [&](Expression expression, std::size_t /*line*/) {
    current->push_back(std::move(expression));
  };
  read_space_lines(path, table, use, [&](std::string_view heading, std::size_t line) {
    std::size_t seen = 0;
    const auto [end, error] = std::from_chars(heading.begin(), heading.end(), seen);
    const std::string_view rest(end, heading.end());
    if (error != std::errc() || !rest.starts_with(heading_middle))
      throw Error(path.string(), ", line ", line, ": the heading is damaged");
    current = &by_key[std::string(rest.substr(heading_middle.size()))][seen];
  });
  if (by_key.empty() != plan.pools()) {
    throw Error(path.string(), ": `space_from` is ", shown_setting(plan.settings.space_from),
                ", but the file has ", by_key.empty() ? "a pooled space" : "a space for each list");
  }
  if (plan.pools()) return space;
  for_each_lesson(plan, job, [&](const AnsweredList& list, const std::string& key) {
    const auto& own = by_key[key];
    if (own.empty() || own.rbegin()->first >= list.labels.sets()) {
      throw Error(path.string(), ": there is no space for concept '", list.concept_name,
                  "', list '", list.name, "' with these labels");
    }
    Discoveries& discoveries = space.by_list.emplace_back(list.labels.sets());
    for (const auto& [seen, expressions] : own) discoveries[seen] = expressions;
  });
  return space;
}

inline std::vector<std::string> list_names(std::span<const AnsweredList> lists) {
  std::vector<std::string> names;
  for (const AnsweredList& list : lists) {
    if (std::ranges::count(names, list.name) == 0) names.push_back(list.name);
  }
  return names;
}

class SpaceSource {
 public:
  // Throws if a space is missing, or was left by a run that its folder no longer holds.
  SpaceSource(const ReusedSpaces& wanted, const ComparisonPlan& plan)
      : wanted_(wanted), plan_(plan) {
    if (plan.settings.space != SpaceMethod::search)
      throw Error("`spaces` does not apply to `space` ", shown_setting(plan.settings.space));
    for (const ComparisonJob& job : plan.jobs) {
      if (job.candidate->table != nullptr && !is_regular_file(path_of(job)))
        throw Error("`spaces`: there is no ", path_of(job).string());
    }
    const RunRecord record = read_record(wanted.folder).value_or(RunRecord{});
    if (const Json made = record.settings.value("labellings", Json(0));
        plan.settings.method == SearchMethod::search && made != *plan.settings.labellings) {
      throw Error("`labellings` is ", *plan.settings.labellings, ", but the spaces in ",
                  wanted.folder.string(), " were made with ", dumped(made));
    }
    bool as_recorded = record.spaces.has_value();
    for (const ComparisonJob& row : plan.jobs) {
      for (const ComparisonJob& job : plan.searches_for(row)) {
        const std::string name = space_file(job);
        if (!is_regular_file(path_of(job))) lacking.insert(job.space_name());
        if (lacking.contains(job.space_name()) || checksums.contains(name)) continue;
        checksums[name] = file_checksum(path_of(job));
        check_origin(job, record);
        as_recorded =
            as_recorded && record.files.contains(name) && record.files.at(name) == checksums[name];
      }
    }
    if (as_recorded) provenance = record.spaces;
  }

  // Whether labels that are to be predicted helped to make the spaces, or will help to widen them.
  [[nodiscard]] bool sees_held_out() const {
    if (!provenance || !plan_.pools() || plan_.test().empty()) return plan_.sees_held_out;
    return search_on() == SearchOn::all || (plan_.sees_held_out && plan_.settings.refresh > 0);
  }

  // Throws if the spaces are known not to be as required.
  void check_requirements() const {
    const std::string these = join_text(", but the spaces in ", wanted_.folder.string());
    if (!provenance) return;
    if ((provenance->space_from == shown_setting(SpaceFrom::pooled)) != plan_.pools()) {
      throw Error("`space_from` is ", shown_setting(plan_.settings.space_from), these,
                  " were made with ", provenance->space_from);
    }
    // Under folds there are no test lists, so the training lists are all there are.
    const bool both = plan_.test().empty() && search_on() == SearchOn::train;
    if (wanted_.search_on && *wanted_.search_on != search_on() && !both) {
      throw Error("`search_on` is ", shown_setting(wanted_.search_on), these, " were searched on ",
                  listed(provenance->lists));
    }
    if (wanted_.max_size && *wanted_.max_size != provenance->max_size) {
      throw Error("`max_size` is ", *wanted_.max_size, these, " were made with ",
                  provenance->max_size);
    }
    if (wanted_.bound && *wanted_.bound != provenance->bound)
      throw Error("`bound` is ", *wanted_.bound, these, " were made with ", provenance->bound);
  }

  // Puts how the spaces were made in place of the run's own `settings` of a search, and gives a
  // warning if that changes any.
  [[nodiscard]] std::optional<std::string> correct(Json& settings) const {
    if (plan_.settings.refresh > 0) {
      settings["refresh-on"] = Json(settings["search-on"]);
      settings["refresh-max-size"] = *plan_.settings.max_size;
    }
    Json real = provenance ? provenance->to_json() : Json::object();
    if (provenance) real["search-on"] = shown_setting(search_on());
    std::vector<std::string> changes;
    for (const char* key : {"method", "search-on", "bound", "steps", "top", "max-size"}) {
      if (settings[key] != real[key])
        changes.push_back(join_text('`', key, "` ", dumped(real[key])));
      settings[key] = real[key];
    }
    if (provenance && settings["data"] != provenance->data) changes.emplace_back("other data");
    if (changes.empty() || checksums.empty()) return std::nullopt;
    const std::string these = join_text("the spaces in ", wanted_.folder.string());
    return provenance ? these + " were made with " + listed(changes)
                      : "no run's record says how " + these + " were made";
  }

  // Throws if the file has changed since this was made.
  [[nodiscard]] FoundSpace read(const ComparisonJob& job) const {
    if (lacking.contains(job.space_name())) return {};
    const std::filesystem::path path = path_of(job);
    FoundSpace space = read_found_space(path, job, plan_);
    if (file_checksum(path) != checksums.at(space_file(job)))
      throw Error(path.string(), ": the file has changed during the run");
    for (const Expression& expression : space.shared) {
      if (!provenance && wanted_.max_size && expression.size() > *wanted_.max_size) {
        throw Error("`max_size` is ", *wanted_.max_size, ", but ", path.string(),
                    " has a hypothesis of ", expression.size(), " nodes");
      }
    }
    return space;
  }

  [[nodiscard]] std::filesystem::path path_of(const ComparisonJob& job) const {
    return wanted_.folder / space_file(job);
  }

  std::map<std::string, std::string> checksums;  // by the name of the file
  std::optional<SpaceProvenance> provenance;     // none if a file is not as a run left it
  std::set<std::string> lacking;  // the simpler languages that the folder has no space for

 private:
  void check_origin(const ComparisonJob& job, const RunRecord& record) const {
    const std::string origin = read_space_origin(path_of(job));
    // A run that reused spaces of unknown making cannot say whose these should be.
    const bool knows = record.spaces || record.settings.value("spaces", Json()) == Json("");
    if (!knows || !is_origin_of_a_run(origin)) return;
    if (origin != space_origin_of(job, record.spaces ? record.spaces->run : record.run)) {
      throw Error(path_of(job).string(), ": the run in that folder did not make this space for ",
                  job.space_name(), "; its origin is '", origin, "'");
    }
  }

  // In this run's terms, whose training lists may not be the earlier one's.
  [[nodiscard]] SearchOn search_on() const {
    const auto is_trained_on = [&](const std::string& name) {
      return std::ranges::any_of(plan_.train(),
                                 [&](auto& list) { return same_name(list.name, name); });
    };
    return std::ranges::all_of(provenance->lists, is_trained_on) ? SearchOn::train : SearchOn::all;
  }

  const ReusedSpaces& wanted_;
  const ComparisonPlan& plan_;
};

}  // namespace mentalese::io::detail
