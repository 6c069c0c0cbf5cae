#pragma once

// `run.json`: what the run in a folder was made from, and which files it wrote.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include <mentalese/io/expressions.hpp>
#include <mentalese/io/impl/comparison_tables.hpp>
#include <mentalese/support/hash.hpp>

namespace mentalese::io::detail {

using Json = nlohmann::ordered_json;

inline constexpr int folder_format = 3;

// Inside a folder, where a run is made that is to replace the one there.
inline constexpr std::string_view replacement_folder = ".replacement";

inline std::string dumped(const Json& document, int indent = -1) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string hexadecimal(std::uint64_t number) {
  std::string text(16, '0');
  for (std::size_t i = 16; i-- > 0; number >>= 4U) text[i] = "0123456789abcdef"[number & 15U];
  return text;
}

inline std::ifstream opened_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || is_directory(path)) throw Error(path.string(), ": cannot read the file");
  return file;
}

// Empty if there is no such file.
inline std::string file_start(const std::filesystem::path& path) {
  std::string start(is_regular_file(path) ? 400 : 0, '\0');
  if (start.empty()) return start;
  std::ifstream file(path, std::ios::binary);
  start.resize(static_cast<std::size_t>(file.read(start.data(), 400).gcount()));
  return start;
}

// Its size and its CRC-32, which the report checks too.
inline std::string checksum(Content content) {
  boost::crc_32_type crc;
  std::size_t size = 0;
  Pieces::pour(content, [&](std::string_view piece) {
    crc.process_bytes(piece.data(), piece.size());
    size += piece.size();
  });
  return join_text(size, ':', hexadecimal(crc.checksum()).substr(8));
}

inline std::string file_checksum(const std::filesystem::path& path) {
  return checksum([&](std::ostream& out) { out << opened_file(path).rdbuf(); });
}

template <class Value = Json>
Value stored(const Json& object, const char* key) {
  try {
    return object.at(key).get<Value>();
  } catch (const Json::exception&) {
    throw Error("'", key, "' is missing, or of the wrong kind");
  }
}

// Gives `read(document, version)`, and puts the file's name in any error.
template <class Read>
auto read_stored(const std::filesystem::path& path, int latest_version, const Read& read) {
  const Json document = Json::parse(opened_file(path), nullptr, false);
  if (!document.contains("format") || !document["format"].is_number_integer())
    throw Error(path.string(), ": this is not a file of a comparison, or is damaged; move it away");
  const std::int64_t version = document["format"];
  if (version < 1 || version > latest_version) {
    throw Error(path.string(), ": this release cannot read version ", version, " of the format");
  }
  try {
    return read(document, static_cast<int>(version));
  } catch (const Error& error) {
    throw Error(path.string(), ": the file is damaged (", error.what(), "); move it away");
  }
}

// A record that lacks these settings is from before there was a choice.
inline Json with_later_settings(Json settings) {
  settings.emplace("starts", 1);
  settings.emplace("parameter-priors", "flat");
  if (settings.value("space", Json("search")) != "search") return settings;
  settings.emplace("method", "chain");
  settings.emplace("space-from", "pooled");
  return settings;
}

// How some hypothesis spaces were really made.
struct SpaceProvenance {
  std::string run;
  std::vector<std::string> lists;  // the names of those whose labels guided the search
  std::string data;                // the fingerprint of that run's
  double bound = 0;
  std::size_t steps = 0;
  std::size_t top = 0;
  std::size_t max_size = 0;
  std::uint64_t seed = 0;
  std::string method;
  std::string space_from;

  // `source` is the settings of the run that searched, or the result of `to_json`.
  SpaceProvenance(std::string key, std::vector<std::string> searched, const Json& source)
      : run(std::move(key)),
        lists(std::move(searched)),
        data(stored<std::string>(source, "data")),
        bound(stored<double>(source, "bound")),
        steps(stored<std::size_t>(source, "steps")),
        top(stored<std::size_t>(source, "top")),
        max_size(stored<std::size_t>(source, "max-size")),
        seed(stored<std::uint64_t>(source, "seed")),
        method(stored<std::string>(with_later_settings(source), "method")),
        space_from(stored<std::string>(with_later_settings(source), "space-from")) {}

  [[nodiscard]] Json to_json() const {
    return {{"run", run},           {"lists", lists},
            {"data", data},         {"bound", bound},
            {"steps", steps},       {"top", top},
            {"max-size", max_size}, {"seed", seed},
            {"method", method},     {"space-from", space_from}};
  }
};

// The origin line of a space that a run saved.
inline std::string space_origin_of(const ComparisonJob& job, std::string_view run) {
  return join_text(job.space_name(), ", run ", run);
}

inline bool is_origin_of_a_run(std::string_view origin) {
  return origin.size() > 22 && origin.substr(origin.size() - 22, 6) == ", run ";
}

// A candidate's name may hold anything, so all but the plainest characters go in as %xx.
inline std::string job_file(std::string_view folder, std::string_view name, std::size_t repeat,
                            std::string_view extension) {
  std::string stem;
  for (const char c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       c == '+' || c == '-' || c == '_' || static_cast<unsigned char>(c) > 127;
    stem += plain ? std::string{c} : '%' + hexadecimal(static_cast<unsigned char>(c)).substr(14);
  }
  return join_text(folder, stem, repeat == 0 ? "" : join_text(".repeat", repeat + 1), extension);
}

inline std::string space_file(const ComparisonJob& job) {
  return job_file("spaces/", job.space_name(), job.repeat, ".txt");
}

inline std::string fit_file(const ComparisonJob& job) {
  return job_file("fits/", job.candidate->name, job.repeat, ".json");
}

inline bool is_job_file(const std::filesystem::path& name) {
  return (name.parent_path() == "spaces" && name.extension() == ".txt") ||
         (name.parent_path() == "fits" && name.extension() == ".json");
}

// Whether the file `name` in `folder` begins as a run, or the report, would have begun it.
inline bool looks_like_output(const std::filesystem::path& folder, const std::string& name) {
  std::string start = file_start(folder / name);
  for (const ResultTable& table : result_tables) {
    if (name != table.name) continue;
    // Each release has had the headings of the one before, and perhaps more.
    const std::string headings = start.substr(0, start.find('\n')) + ',';
    return headings.size() > table.first_headings.size() && headings.size() <= start.size() &&
           join_text(table.first_headings, table.later_headings, ',').starts_with(headings);
  }
  if (name == "report.html")
    return start.find("\n<title>Which language predicts people best?") != std::string::npos;
  if (name.starts_with("spaces/"))
    return !start.empty() && is_origin_of_a_run(read_space_origin(folder / name));
  std::erase_if(start, [](char c) { return c == ' ' || c == '\n'; });
  return start.starts_with(R"({"format":)");
}

struct RunRecord {
  int format = folder_format;
  bool from_version_1 = false;  // whether it began as one, and so has a key of that version
  bool from_version_2 = false;  // or from 1: its languages borrow from the run's other rows
  std::string run{};            // the key that marks its spaces and fits
  bool finished = false;
  Json about = Json::object();  // for people and the report: nothing here decides a result
  Json settings = Json::object();
  Json made_from = Json::object();          // fingerprints
  std::optional<SpaceProvenance> spaces{};  // none if they were enumerated, or it is not known
  // Checksums by name. A file is listed before it is written, so one may be absent.
  std::map<std::string, std::string> files{};

  [[nodiscard]] std::string text() const {
    Json document{{"format", format}, {"run", run}, {"finished", finished}};
    if (from_version_1) document["from_version_1"] = true;
    if (from_version_2) document["from_version_2"] = true;
    document.update(about);
    document["settings"] = settings;
    document["spaces_made_by"] = spaces ? spaces->to_json() : Json();
    document["made_from"] = made_from;
    Json& listed_files = document["files"] = Json::array();
    for (const auto& [name, sum] : files) listed_files.push_back({{"name", name}, {"sum", sum}});
    return dumped(document, 2) + '\n';
  }
};

// Version 1 has no key, provenance or list of files: they follow from its settings and its folder.
inline void migrate_version_1(RunRecord& record, const std::filesystem::path& folder) {
  const Json& settings = record.settings;
  record.from_version_1 = true;
  record.run = hexadecimal(mix(0, dumped(settings)));
  const auto text = [&](const char* key) { return stored<std::string>(settings, key); };
  if (text("space") == "search" && text("spaces").empty()) {
    record.spaces.emplace(record.run, std::vector{text("train")}, settings);
    if (text("search-on") == "all" && stored<std::size_t>(settings, "folds") == 0)
      record.spaces->lists.push_back(text("test"));
  }
  const auto adopt = [&](const std::string& name) {
    if (looks_like_output(folder, name)) {
      record.files[name] = file_checksum(folder / name);
    } else if (!exists(symlink_status(folder / name))) {
      record.files[name] = "";  // it may have been half written
    }
  };
  for (const ResultTable& table : result_tables) adopt(std::string(table.name));
  for (const char* part : {"spaces", "fits"}) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder / part, absent)) {
      std::filesystem::path name = part / entry.path().filename();
      if (name.extension() == ".partial") name.replace_extension();
      if (is_job_file(name)) adopt(name.string());
    }
  }
}

inline void read_later_version(RunRecord& record, const Json& document) {
  record.from_version_1 = document.contains("from_version_1");
  record.run = stored<std::string>(document, "run");
  record.made_from = stored(document, "made_from");
  if (const Json by = stored(document, "spaces_made_by"); !by.is_null()) {
    record.spaces.emplace(stored<std::string>(by, "run"),
                          stored<std::vector<std::string>>(by, "lists"), by);
  }
  for (const Json& file : stored<std::vector<Json>>(document, "files")) {
    const auto name = stored<std::string>(file, "name");
    if (!is_job_file(name) && std::ranges::count(result_tables, name, &ResultTable::name) == 0)
      throw Error("no run writes '", name, "'");
    record.files[name] = stored<std::string>(file, "sum");
  }
}

// None if the folder has no `run.json`.
inline std::optional<RunRecord> read_record(const std::filesystem::path& folder) {
  if (!exists(symlink_status(folder / "run.json"))) return std::nullopt;
  return read_stored(folder / "run.json", folder_format, [&](const Json& document, int version) {
    RunRecord record{.format = version,
                     .finished = stored<bool>(document, "finished"),
                     .settings = stored(document, "settings")};
    if (!record.settings.is_object()) throw Error("'settings' is of the wrong kind");
    if (version == 1) migrate_version_1(record, folder);
    if (version > 1) read_later_version(record, document);
    record.from_version_2 = version < 3 || document.contains("from_version_2");
    record.settings = with_later_settings(std::move(record.settings));
    return record;
  });
}

}  // namespace mentalese::io::detail
