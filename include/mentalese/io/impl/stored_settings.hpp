#pragma once

// The `settings` of `run.json`, and how a later run takes them up.

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/impl/run_record.hpp>

namespace mentalese::io::detail {

// The keys and values are those of version 1, so that its folders can be compared with them.
inline Json recorded_settings(const FolderSettings& folder, const ComparisonPlan& plan) {
  Json settings{{"data", hexadecimal(plan.list_fingerprint)}};  // unless a note has its own
  for (const auto& [key, note] : folder.notes) {
    settings[key] = nullptr;
    if (const auto* number = std::get_if<double>(&note)) settings[key] = *number;
    if (const auto* text = std::get_if<std::string>(&note)) settings[key] = *text;
  }
  const auto add = [&](std::string key, Json value) {
    std::ranges::replace(key, '_', '-');
    // Or the setting would hide the note, and a run could resume with another.
    if (settings.contains(key))
      throw Error("a note may not be called '", key, "', as a setting is");
    settings[key] = std::move(value);
  };
  add("space", name_of(*plan.settings.space));
  if (plan.settings.hold_out == HoldOut::participants) add("hold-out", "participants");
  if (!plan.enumerates) {
    add("method", name_of(*plan.settings.method));
    add("space-from", name_of(*plan.settings.space_from));
  }
  if (*plan.settings.labellings > 0) add("labellings", *plan.settings.labellings);
  add("spaces", folder.spaces.folder.string());
  add("search-on", name_of(plan.settings.search_on));
  add("bound", *plan.settings.bound);
  for (const auto& count : mentalese::detail::counts_in(plan.settings))
    add(count.name, count.value);
  add("parameter-priors", name_of(*plan.settings.parameter_priors));
  return settings;
}

// Whether the run to resume is one that is replacing another.
inline bool resumes_replacement(const FolderSettings& folder) {
  return folder.resume && folder.overwrite && exists(folder.out / replacement_folder / "run.json");
}

// The recorded `settings` of a resumed run, or those of reused spaces, and its `from_version_2`.
inline Json settings_to_keep(const FolderSettings& folder) {
  const auto own = resumes_replacement(folder) ? folder.out / replacement_folder : folder.out;
  if (const auto resumed = folder.resume ? read_record(own) : std::nullopt)
    return {{"settings", resumed->settings}, {"from_version_2", resumed->from_version_2}};
  if (folder.spaces.folder.empty()) return Json::object();
  const auto reused = read_record(folder.spaces.folder);
  Json settings = reused ? reused->settings : with_later_settings(Json::object());
  settings["space"] = "search";
  for (const char* of_fits : {"starts", "parameter-priors", "refresh-max-size"})
    settings.erase(of_fits);
  return {{"settings", settings}};
}

// Fills in from `recorded` what is left open, since the defaults may have been others.
inline ComparisonSettings as_recorded(ComparisonSettings settings, Json recorded) {
  const auto choice = [&]<class T>(const char* key, std::optional<T>& setting,
                                   std::initializer_list<T> choices) {
    for (const T one : choices) {
      if (!setting && recorded[key] == name_of(one)) setting = one;
    }
  };
  const auto count = [&](const char* key, std::optional<std::size_t>& setting) {
    if (!setting && recorded[key].is_number_unsigned()) setting = recorded[key].get<std::size_t>();
  };
  choice("space", settings.space,
         {SpaceMethod::search, SpaceMethod::enumerate, SpaceMethod::shortest, SpaceMethod::exact});
  choice("method", settings.method, {SearchMethod::search, SearchMethod::chain});
  choice("space-from", settings.space_from, {SpaceFrom::pooled, SpaceFrom::list, SpaceFrom::past});
  choice("parameter-priors", settings.parameter_priors,
         {ParameterPriors::weak, ParameterPriors::flat});
  count("refresh-max-size", settings.max_size);
  count("max-size", settings.max_size);
  count("starts", settings.starts);
  if (recorded["method"].is_string() && settings.method != SearchMethod::chain) {
    count("labellings", settings.labellings);
    settings.labellings = settings.labellings.value_or(0);
  }
  return settings;
}

// As in a run of version 1 or 2, each gets the searches of the others that it contains.
inline std::vector<Candidate> borrowing_from_each_other(std::vector<Candidate> rows) {
  for (Candidate& row : rows) row.simpler.clear();
  const std::vector<Candidate> others = rows;
  for (Candidate& row : rows) {
    for (const Candidate& other : others) {
      if (row.table != nullptr && other.table != nullptr &&
          contains_grammar(*row.table, *other.table))
        row.simpler.push_back(other);
    }
  }
  return rows;
}

}  // namespace mentalese::io::detail
