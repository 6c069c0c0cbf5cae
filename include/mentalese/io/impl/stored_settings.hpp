#pragma once

// The `settings` of `run.json`, and how a later run takes them up.

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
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
  for_each_setting(plan.settings, [&](const std::string& name, const auto& setting) {
    const Json value = shown_setting(setting);
    // Runs that are from before a setting was added have its first value, and lack its key.
    if ((name == "hold_out" && value == "concepts") || (name == "labellings" && value == 0)) return;
    if (name == "each_person" && value == false) return;
    if (plan.enumerates && (name == "method" || name == "space_from")) return;
    if (name == "search_on") add("spaces", folder.spaces.folder.string());
    add(name, value);
  });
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
  for (const char* its_own :
       {"steps", "top", "bound", "starts", "parameter-priors", "refresh-max-size"})
    settings.erase(its_own);
  return {{"settings", settings}};
}

template <class Value>
std::optional<Value> setting_in(const Json& stored) {
  if constexpr (std::is_enum_v<Value>) {
    if (stored.is_string()) return choice_named<Value>(stored.get<std::string>());
  } else if (std::is_integral_v<Value> ? stored.is_number_unsigned() : stored.is_number()) {
    return stored.get<Value>();
  }
  return std::nullopt;
}

// Fills in from `recorded` what is left open, since the defaults may have been others.
inline ComparisonSettings as_recorded(ComparisonSettings settings, Json recorded) {
  if (recorded.contains("refresh-max-size")) recorded["max-size"] = recorded["refresh-max-size"];
  if (recorded.contains("method")) recorded.emplace("labellings", 0U);
  if (settings.method == SearchMethod::chain) recorded["labellings"] = nullptr;
  for_each_setting(settings, [&]<class Setting>(const std::string& name, Setting& setting) {
    if constexpr (mentalese::detail::is_optional<Setting>) {
      std::string key = name;
      std::ranges::replace(key, '_', '-');
      if (!setting) setting = setting_in<typename Setting::value_type>(recorded[key]);
    }
  });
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
