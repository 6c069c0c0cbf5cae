#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/impl/folder_lock.hpp>
#include <mentalese/io/impl/owned_files.hpp>
#include <mentalese/io/impl/space_source.hpp>
#include <mentalese/io/impl/stored_fit.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {
namespace detail {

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
  constexpr std::array methods{"search", "enumerate", "shortest"};
  add("space", methods.at(static_cast<std::size_t>(plan.settings.space)));
  if (plan.settings.hold_out == HoldOut::participants) add("hold-out", "participants");
  if (!plan.enumerates()) {
    add("method", name_of(*plan.settings.method));
    add("space-from", name_of(*plan.settings.space_from));
  }
  add("spaces", folder.spaces.folder.string());
  add("search-on", name_of(plan.settings.search_on));
  add("bound", *plan.settings.bound);
  for (const auto& count : mentalese::detail::counts_in(plan.settings))
    add(count.name, count.value);
  return settings;
}

class ComparisonFolder : public mentalese::detail::Checkpoints {
 public:
  // Changes nothing, but throws if the run could not have the folder.
  ComparisonFolder(const FolderSettings& settings, const ComparisonPlan& plan)
      : settings_(settings), out_(settings.out), plan_(plan) {
    if (out_.empty()) throw Error("`out` is empty: name an output folder");
    if (settings.resume && settings.overwrite)
      throw Error("`resume` and `overwrite` exclude each other");
    for (const auto& folder : {out_, out_ / "spaces", out_ / "fits"}) check_can_make(folder);
    if (exists(out_)) lock_.emplace(out_);
    inspect();
  }

  std::map<std::size_t, CandidateFit> open() override {
    if (!lock_) {
      make(out_);
      lock_.emplace(out_);
      inspect();  // another run may have come and gone
    }
    if (!lock_->holds())
      warnings_.emplace_back("this file system has no locks to keep other runs out");
    make(out_ / "spaces");
    make(out_ / "fits");
    // In this order, a kill leaves no file that the record does not own.
    for (const std::string& name : discarded_) discard(name);
    write_record();
    return std::move(saved_fits_);
  }

  FoundSpace saved_space(const ComparisonJob& job) override {
    if (source_) return source_->read(job);
    const std::filesystem::path path = out_ / space_file(job);
    if (!record_.files.contains(space_file(job)) ||
        read_space_origin(path) != space_origin_of(job, record_.run)) {
      return {};
    }
    return read_found_space(path, *job.candidate->table, plan_);
  }

  void save_space(const ComparisonJob& job, const FoundSpace& space) override {
    write(space_file(job), found_space_text(space, plan_, space_origin_of(job, record_.run)));
  }

  void save_fit(const ComparisonJob& job, const CandidateFit& fit) override {
    write(fit_file(job), fit_text(fit, record_.run));
  }

  // Writes the tables, and records that the run has finished.
  void close(const ComparisonResults& results) {
    for (const ResultTable& table : result_tables) {
      if (!table.applies(plan_)) {
        record_.files.erase(std::string(table.name));  // version 1 claims every name
        continue;
      }
      std::ostringstream text;
      text << table.first_headings << table.later_headings << '\n';
      table.write_rows(text, plan_, results);
      write(std::string(table.name), std::move(text).str());
    }
    record_.finished = true;
    write_record();
  }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  // Decides what this run will record, keep and discard.
  void inspect() {
    warnings_.clear();
    const std::optional<RunRecord> before = read_record(out_);
    const bool resumes = settings_.resume && before;
    if (!settings_.spaces.folder.empty()) source_.emplace(settings_.spaces, plan_);
    // Version 1 took any settings with reused spaces, and its runs must resume as they began.
    if (source_ && !(resumes && before->from_version_1)) source_->check_requirements();
    describe_run();
    if (resumes) {
      check_resumable(*before);
      record_.run = before->run;
      record_.from_version_1 = before->from_version_1;
      if (record_.spaces && !source_) record_.spaces->run = record_.run;
    }
    OwnedFiles files(settings_, before ? &*before : nullptr);
    check_room(files, before);
    if (before) take_over(files, *before);
    if (resumes) read_fits();
  }

  void describe_run() {
    record_ = {.about = {{"version", settings_.version}, {"simulated", plan_.simulated}},
               .settings = recorded_settings(settings_, plan_),
               .made_from = {{"lists", hexadecimal(plan_.list_fingerprint)}}};
    for (const auto& [key, path] : settings_.inputs) record_.about[key + "_file"] = path.string();
    for (const auto& [name, fingerprint] : plan_.candidate_fingerprints)
      record_.made_from["candidates"][name] = hexadecimal(fingerprint);
    if (source_) {
      if (const auto warning = source_->correct(record_.settings)) warnings_.push_back(*warning);
      record_.made_from["spaces"] = source_->checksums;
      record_.spaces = source_->provenance;
    }
    record_.run = hexadecimal(mix(mix(0, dumped(record_.settings)), dumped(record_.made_from)));
    if (!source_ && !plan_.enumerates())
      record_.spaces.emplace(record_.run, list_names(plan_.searched()), record_.settings);
  }

  void check_resumable(const RunRecord& before) const {
    const auto differs = [&](const Json& then, const Json& now, const std::string& key) {
      const auto value = [&](const Json& all) { return all.contains(key) ? all[key] : Json(); };
      return value(then) != Json::parse(dumped(value(now)));
    };
    if (source_ && before.made_from.contains("spaces")) {
      const Json& then = before.made_from["spaces"];
      for (const auto& [name, sum] : source_->checksums) {
        if (then.contains(name) && then[name] != sum) refuse_changed_space(name);
      }
    }
    const Json now = before.format == 1 ? recorded_settings(settings_, plan_) : record_.settings;
    Json both = before.settings;
    both.update(now);
    for (const auto& setting : both.items()) {
      const std::string& key = setting.key();
      if (key == "data" || !differs(before.settings, now, key)) continue;
      throw Error("cannot resume: `", key, "` was ", dumped(before.settings.value(key, Json())),
                  ", and is now ", dumped(now.value(key, Json())));
    }
    if (differs(before.settings, now, "data") ||
        (before.format > 1 && differs(before.made_from, record_.made_from, "lists"))) {
      throw Error("cannot resume: the data differ from those of the run in ", out_.string());
    }
    if (before.format > 1 && differs(before.made_from, record_.made_from, "candidates")) {
      throw Error("cannot resume: the models, or their inputs, differ from those of the run in ",
                  out_.string());
    }
  }

  [[noreturn]] void refuse_changed_space(const std::string& name) const {
    throw Error("cannot resume: ", (settings_.spaces.folder / name).string(),
                ", which `spaces` names, has changed since the run began");
  }

  // Throws if a file that this run will write is there, and is not the last run's.
  void check_room(OwnedFiles& files, const std::optional<RunRecord>& before) const {
    const auto check = [&](const std::string& name) {
      if (!before || !before->files.contains(name)) files.check_replaceable(name);
    };
    for (const ResultTable& table : result_tables) {
      if (table.applies(plan_)) check(std::string(table.name));
    }
    for (const ComparisonJob& job : plan_.jobs) {
      check(fit_file(job));
      if (job.candidate->table == nullptr || plan_.enumerates()) continue;
      if (source_) files.protect(source_->path_of(job));
      if (!source_) check(space_file(job));
    }
  }

  // Each file of the last run is kept or discarded.
  void take_over(const OwnedFiles& files, const RunRecord& before) {
    std::error_code absent;
    const bool own_spaces = source_ && equivalent(settings_.spaces.folder, out_, absent);
    discarded_ = files.partial_files();
    for (const auto& [name, sum] : before.files) {
      if (!files.has(name)) continue;
      const bool is_reused = own_spaces && name.starts_with("spaces/");
      if (!is_reused) files.check_replaceable(name);
      if (settings_.resume || is_reused) {
        record_.files[name] = sum;
      } else if (before.finished || settings_.overwrite) {
        discarded_.push_back(name);
      } else {
        throw Error(out_.string(), " holds an unfinished run: use `resume` to continue it, ",
                    "or `overwrite`");
      }
    }
    if (!(settings_.resume && before.finished)) discard_report();
  }

  // The page and the figures that were made from the last run's tables.
  void discard_report() {
    if (looks_like_output(out_, "report.html")) discarded_.emplace_back("report.html");
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(out_ / "report-figures", absent)) {
      if (file_start(file).find("<!-- A figure of a Mentalese report -->") != std::string::npos)
        discarded_.push_back("report-figures/" + file.path().filename().string());
    }
  }

  void read_fits() {
    for (std::size_t i = 0; i < plan_.jobs.size(); ++i) {
      const ComparisonJob& job = plan_.jobs[i];
      if (!record_.files.contains(fit_file(job))) continue;
      std::optional<CandidateFit> fit = read_fit(out_ / fit_file(job), record_.run, plan_, job);
      if (!fit) continue;
      if (record_.from_version_1 && source_ && job.candidate->table != nullptr)
        check_space_size(job, fit->hypotheses);
      saved_fits_[i] = std::move(*fit);
    }
  }

  // Version 1 kept no checksum of a space that it reused, but its fit says how large that was.
  void check_space_size(const ComparisonJob& job, double fitted) const {
    const std::vector<Expression> space =
        read_expressions(source_->path_of(job), *job.candidate->table);
    const auto size =
        static_cast<double>(std::unordered_set<Expression>(space.begin(), space.end()).size());
    if (plan_.settings.refresh > 0 ? size > fitted : size != fitted)
      refuse_changed_space(space_file(job));
  }

  static void check_made(const std::filesystem::path& folder, const std::error_code& failure) {
    if (failure)
      throw Error(folder.string(), ": cannot make the output folder: ", failure.message());
  }

  static void check_can_make(const std::filesystem::path& folder) {
    std::error_code failure;
    if (exists(status(folder, failure)) && !is_directory(folder))
      failure = std::make_error_code(std::errc::not_a_directory);
    if (failure != std::errc::no_such_file_or_directory) check_made(folder, failure);
  }

  static void make(const std::filesystem::path& folder) {
    std::error_code failure;
    create_directories(folder, failure);
    check_made(folder, failure);
  }

  void discard(const std::string& name) const {
    const std::filesystem::path path = out_ / name;
    std::error_code failure;
    if (std::filesystem::remove(path, failure)) flush_folder(path.parent_path());
    if (failure) throw Error(path.string(), ": cannot remove the file: ", failure.message());
  }

  void write_record() const { write_file(out_ / "run.json", record_.text()); }

  // A file is recorded before it is written, so whatever stops the run, it owns what it leaves.
  void write(const std::string& name, std::string_view content) {
    OwnedFiles(settings_, &record_).check_replaceable(name);  // a long run may have had visitors
    const std::string sum = checksum(content);
    if (record_.files[name] == sum && exists(out_ / name)) return;
    discard(name);
    record_.files[name] = sum;
    write_record();
    write_file(out_ / name, content);
  }

  const FolderSettings& settings_;
  const std::filesystem::path& out_;
  const ComparisonPlan& plan_;
  std::optional<FolderLock> lock_;
  std::optional<SpaceSource> source_;
  RunRecord record_;
  std::vector<std::string> discarded_;
  std::map<std::size_t, CandidateFit> saved_fits_;
  std::vector<std::string> warnings_;
};

}  // namespace detail

MENTALESE_INLINE ComparisonResults compare_in_folder(const FolderSettings& folder,
                                                     const AnsweredLists& lists,
                                                     const std::vector<Candidate>& candidates,
                                                     const ComparisonSettings& settings,
                                                     const ComparisonResources& resources) {
  const auto plan = mentalese::detail::plan_comparison(
      lists, candidates, detail::as_recorded(settings, folder, resources.ranks), resources);
  std::optional<detail::ComparisonFolder> own;  // on rank 0
  resources.ranks.on_leader([&] { own.emplace(folder, plan); });
  mentalese::detail::Checkpoints none;
  ComparisonResults results = run_comparison(plan, resources, own ? *own : none);
  resources.ranks.on_leader([&] {
    own->close(results);
    results.warnings.insert(results.warnings.end(), own->warnings().begin(), own->warnings().end());
  });
  return results;
}

}  // namespace mentalese::io
