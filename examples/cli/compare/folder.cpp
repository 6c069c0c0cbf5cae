#include "folder.hpp"

#include <fstream>
#include <system_error>

#include <mentalese/io/write_file.hpp>

namespace cli {
namespace {

namespace fs = std::filesystem;
using mentalese::Error;

constexpr int format_version = 1;

Json read_json(const fs::path& path) {
  if (!fs::exists(path)) return {};
  Json document = Json::parse(std::ifstream(path), nullptr, false);
  if (!document.is_object() || !document.contains("format")) {
    throw Error(path.string(), ": this is not a file of a comparison, or is damaged; move it away");
  }
  if (document["format"] != format_version) {
    throw Error(path.string(), ": this release reads version ", format_version,
                " of the format only");
  }
  return document;
}

}  // namespace

fs::path space_path(const fs::path& folder, const Job& job) {
  return folder / "spaces" / (job.file_stem(job.language->name) + ".txt");
}

void Folder::open() const {
  const CompareSettings& settings = plan_->settings;
  for (const Job& job : plan_->jobs) {
    if (!settings.spaces.empty() && job.language != nullptr &&
        !fs::exists(space_path(settings.spaces, job))) {
      throw Error("--spaces: there is no ", space_path(settings.spaces, job).string());
    }
  }
  for (const char* name : {"spaces", "fits"}) {
    std::error_code failure;
    fs::create_directories(path_ / name, failure);
    if (failure)
      throw Error(path_.string(), ": cannot make the output folder: ", failure.message());
  }
  if (const Json record = settings.overwrite ? Json() : read_json(path_ / "run.json");
      !record.is_null()) {
    if (settings.resume) {
      check_resumable(record);
    } else if (!record.value("finished", false) &&
               !(fs::is_empty(path_ / "spaces") && fs::is_empty(path_ / "fits"))) {
      throw Error(path_.string(),
                  " holds an unfinished run: add --resume to continue it, or --overwrite");
    }
  }
  write_record(false);
}

void Folder::check_resumable(const Json& record) const {
  const Json before = record.value("settings", Json::object());
  for (const auto& [name, now] : plan_->identity.items()) {
    const Json then = before.value(name, Json());
    if (json_text(then) == json_text(now)) continue;
    if (name == "data")
      throw Error("cannot resume: the data differ from those of the run in ", path_.string());
    throw Error("cannot resume: --", name, " was ", json_text(then), ", and is now ",
                json_text(now));
  }
}

void Folder::write_record(bool finished) const {
  const Json record{{"format", format_version},
                    {"version", MENTALESE_VERSION},
                    {"finished", finished},
                    {"simulated", plan_->simulated},
                    {"data_file", plan_->settings.data},
                    {"held_out_counts_file", plan_->settings.held_out_counts},
                    {"settings", plan_->identity}};
  mentalese::io::write_file(path_ / "run.json", json_text(record, 2) + '\n');
}

fs::path Folder::fit_path(const Job& job) const {
  return path_ / "fits" / (job.file_stem(job.name) + ".json");
}

Json Folder::saved_fit(const Job& job) const {
  Json saved = read_json(fit_path(job));
  return saved["run"] == plan_->key() ? saved["fit"] : Json();
}

void Folder::save_fit(const Job& job, const Json& fit) const {
  mentalese::io::write_file(
      fit_path(job),
      json_text(Json{{"format", format_version}, {"run", plan_->key()}, {"fit", fit}}) + '\n');
}

}  // namespace cli
