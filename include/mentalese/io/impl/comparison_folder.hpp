#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>
#include <unordered_set>
#include <utility>
#include <vector>

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/impl/owned_files.hpp>
#include <mentalese/io/impl/space_source.hpp>
#include <mentalese/io/impl/stored_fit.hpp>
#include <mentalese/io/impl/stored_settings.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {
namespace detail {

class ComparisonFolder : public mentalese::detail::Checkpoints {
 public:
  // Changes nothing, but throws if the run could not have the folder.
  ComparisonFolder(FolderSettings settings, const ComparisonPlan& plan)
      : settings_(std::move(settings)), out_(settings_.out), plan_(plan) {
    if (out_.empty()) throw Error("`out` is empty: name an output folder");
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

  std::optional<FoundSpace> saved_space(const ComparisonJob& job) override {
    if (source_) return source_->read(job);
    const std::filesystem::path path = out_ / space_file(job);
    if (!record_.files.contains(space_file(job)) ||
        read_space_origin(path) != space_origin_of(job, record_.run)) {
      return {};
    }
    return read_found_space(path, job, plan_);
  }

  void save_space(const ComparisonJob& job, const FoundSpace& space) override {
    const std::string text = found_space_text(space, plan_, job, space_origin_of(job, record_.run));
    write(space_file(job), [&](std::ostream& out) { out << text; });
  }

  void save_fit(const ComparisonJob& job, const CandidateFit& fit) override {
    write(fit_file(job), [&](std::ostream& out) { write_fit(out, fit, record_.run); });
  }

  // Writes the tables, and records that the run has finished.
  void close(const ComparisonResults& results) {
    for (const ResultTable& table : result_tables) {
      if (!table.applies(plan_)) {
        record_.files.erase(std::string(table.name));  // version 1 claims every name
        continue;
      }
      write(std::string(table.name), [&](std::ostream& out) {
        out << table.first_headings << table.later_headings << '\n';
        table.write_rows(out, plan_, results);
      });
    }
    record_.finished = true;
    write_record();
  }

  // Puts the finished run in `other` in the place of the one that is here.
  void take_from(const ComparisonFolder& other) {
    inspect();  // a long run may have had visitors
    open();
    for (const auto& [name, sum] : other.record_.files) {
      write(name,
            [path = other.out_ / name](std::ostream& out) { out << opened_file(path).rdbuf(); });
    }
    record_.finished = true;
    write_record();
  }

  // Removes this run's files, and the folder if that leaves it empty.
  void erase() {
    for (const auto& [name, sum] : record_.files) discard(name);
    discard("run.json");
    lock_.reset();
    std::error_code not_empty;
    for (const auto& folder : {out_ / "spaces", out_ / "fits", out_})
      std::filesystem::remove(folder, not_empty);
  }

  [[nodiscard]] bool holds_a_run() const { return exists(out_ / "run.json"); }
  // Whether it has a search to keep, or stopped for want of room.
  [[nodiscard]] bool is_worth_resuming() const {
    return is_writing_ || std::ranges::any_of(record_.files, [](const auto& file) {
             return file.first.starts_with("spaces/");
           });
  }
  [[nodiscard]] bool sees_held_out() const {
    return source_ ? source_->sees_held_out() : plan_.sees_held_out;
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
      record_.from_version_2 = before->from_version_2;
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
    for (const auto& [name, fingerprint] : plan_.simpler_fingerprints)
      record_.made_from["simpler"][name] = hexadecimal(fingerprint);
    if (source_) {
      if (!source_->lacking.empty()) {
        warnings_.push_back(join_text("a language may trail one that it contains, since ",
                                      settings_.spaces.folder.string(),
                                      " has no space for: ", listed(source_->lacking)));
      }
      if (const auto warning = source_->correct(record_.settings)) warnings_.push_back(*warning);
      record_.made_from["spaces"] = source_->checksums;
      record_.spaces = source_->provenance;
    }
    record_.run = hexadecimal(mix(mix(0, dumped(record_.settings)), dumped(record_.made_from)));
    if (!source_ && !plan_.enumerates)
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
    if ((before.format > 1 && differs(before.made_from, record_.made_from, "candidates")) ||
        (before.format > 2 && differs(before.made_from, record_.made_from, "simpler"))) {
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
      for (const ComparisonJob& search : plan_.searches_for(job)) {
        if (source_) files.protect(source_->path_of(search));
        if (!source_) check(space_file(search));
      }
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
    if (settings_.resume) return;
    if (before.finished && !settings_.overwrite) {
      throw Error(out_.string(), " holds a finished run: choose another output folder, ",
                  "or use `overwrite` to replace the run and its report");
    }
    discard_report();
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
  // The content is made twice, since the record must have its checksum first.
  void write(const std::string& name, Content content) {
    OwnedFiles(settings_, &record_).check_replaceable(name);  // a long run may have had visitors
    const std::string sum = checksum(content);
    if (record_.files[name] == sum && exists(out_ / name)) return;
    is_writing_ = true;
    discard(name);
    record_.files[name] = sum;
    write_record();
    write_content(out_ / name, content);
    is_writing_ = false;
  }

  FolderSettings settings_;
  const std::filesystem::path& out_;
  const ComparisonPlan& plan_;
  std::optional<FolderLock> lock_;
  std::optional<SpaceSource> source_;
  RunRecord record_;
  std::vector<std::string> discarded_;
  std::map<std::size_t, CandidateFit> saved_fits_;
  std::vector<std::string> warnings_;
  bool is_writing_ = false;
};

// A run that replaces another is made in a folder inside, and moves up once it has finished.
class RunPlace {
 public:
  RunPlace(FolderSettings settings, const ComparisonPlan& plan) {
    FolderSettings inner = settings;
    inner.out /= replacement_folder;
    inner.resume = resumes_replacement(settings);
    inner.overwrite = !inner.resume;
    settings.resume = settings.resume && !inner.resume;
    settings.overwrite = settings.overwrite && !settings.resume;
    if (outer_.emplace(settings, plan).holds_a_run() && settings.overwrite)
      inner_.emplace(std::move(inner), plan);
  }

  [[nodiscard]] ComparisonFolder& folder() { return inner_ ? *inner_ : *outer_; }

  void close(const ComparisonResults& results) {
    folder().close(results);
    if (!inner_) return;
    outer_->take_from(*inner_);
    inner_->erase();
  }

  // After an error.
  void give_up() {
    if (inner_ && !inner_->is_worth_resuming()) inner_->erase();
  }

 private:
  std::optional<ComparisonFolder> outer_;
  std::optional<ComparisonFolder> inner_;
};

}  // namespace detail

MENTALESE_INLINE ComparisonResults compare_in_folder(const FolderSettings& folder,
                                                     AnsweredLists lists,
                                                     const std::vector<Candidate>& candidates,
                                                     const ComparisonSettings& settings,
                                                     const ComparisonResources& resources) {
  const detail::Json kept = detail::Json::parse(resources.ranks.from_leader(
      [&] { return detail::dumped(detail::settings_to_keep(folder)); }));
  const std::vector<Candidate> rows = kept.value("from_version_2", false)
                                          ? detail::borrowing_from_each_other(candidates)
                                          : candidates;
  auto plan = mentalese::detail::plan_comparison(
      std::move(lists), rows, detail::as_recorded(settings, kept.value("settings", detail::Json())),
      resources);
  std::optional<detail::RunPlace> own;  // on rank 0
  plan.sees_held_out = resources.ranks.from_leader([&] {
    return std::string(own.emplace(folder, plan).folder().sees_held_out() ? "yes" : "no");
  }) == "yes";
  mentalese::detail::Checkpoints none;
  ComparisonResults results;
  try {
    results = run_comparison(plan, resources, own ? own->folder() : none);
  } catch (const Error&) {
    if (own) own->give_up();
    throw;
  }
  resources.ranks.on_leader([&] {
    own->close(results);
    const std::vector<std::string>& more = own->folder().warnings();
    results.warnings.insert(results.warnings.end(), more.begin(), more.end());
  });
  results.scored = std::move(plan).take_scored();
  return results;
}

}  // namespace mentalese::io
