#pragma once

// Keeping a run's files from other runs, and other files from the run.

#include <cerrno>
#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/impl/run_record.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::io::detail {

// Keeps other runs out of a folder. The lock is the system's, so it ends with its process. Unlike
// the record locks that Boost.Interprocess takes, it also holds between threads of one process.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) : path_(folder / ".mentalese.lock") {
    while (true) {
      descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
      if (descriptor_ < 0) {
        throw Error(folder.string(), ": cannot write in the output folder: ",
                    std::generic_category().message(errno));
      }
      holds_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
      if (!holds_ && errno != EWOULDBLOCK) return;
      if (holds_ && is_at_path()) return;
      close(descriptor_);
      if (!holds_) throw Error(folder.string(), ": another run is using this folder");
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (lseek(descriptor_, 0, SEEK_END) == 0) unlink(path_.c_str());  // else it is not ours
    close(descriptor_);
  }

  // False on a file system that has no locks.
  [[nodiscard]] bool holds() const { return holds_; }

 private:
  // The last holder may have removed the file after it was opened here.
  [[nodiscard]] bool is_at_path() const {
    struct stat own {};
    struct stat named {};
    return fstat(descriptor_, &own) == 0 && stat(path_.c_str(), &named) == 0 &&
           own.st_ino == named.st_ino;
  }

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool holds_ = false;
};

// Its checks change nothing, so a refusal loses nothing.
class OwnedFiles {
 public:
  // `record` is that of the run that is in the folder now, if any.
  OwnedFiles(const FolderSettings& settings, const RunRecord* record)
      : settings_(settings), record_(record) {
    for (const auto& [key, path] : settings.inputs) protect(path);
  }

  void protect(const std::filesystem::path& input) {
    std::error_code absent;
    const std::filesystem::path real = canonical(input, absent);
    if (!absent) inputs_.insert(real);
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return exists(symlink_status(settings_.out / name));
  }

  // Throws if the file is an input, or is not as the recorded run left it.
  void check_replaceable(const std::string& name) const {
    if (!has(name)) return;
    const std::filesystem::path path = settings_.out / name;
    if (is_input(name)) {
      throw Error(path.string(), ": this is an input, and the results would replace it; ",
                  "choose another output folder");
    }
    if (record_ == nullptr || !record_->files.contains(name) || !is_regular_file(path)) {
      throw Error(path.string(), ": no run wrote this file, and the results would replace it; ",
                  "move it away, or choose another output folder");
    }
    if (file_checksum(path) == record_->files.at(name)) return;
    // A table with other headings is no longer the run's at all.
    const bool discardable = is_job_file(name) || looks_like_output(settings_.out, name);
    if (!(discardable && settings_.overwrite)) {
      throw Error(path.string(), ": the file has changed since the run wrote it; move it away",
                  discardable ? ", or use `overwrite`" : "");
    }
  }

  // What a kill in the middle of a write left.
  [[nodiscard]] std::vector<std::string> partial_files() const {
    std::vector<std::string> names;
    if (record_ == nullptr) return names;
    for (const auto& [name, sum] : record_->files) {
      // Since version 2, an old file is removed before a new one is begun.
      if (!record_->finished && (record_->format == 1 || !has(name)))
        names.push_back(name + ".partial");
    }
    const std::string record = "run.json.partial";
    if (file_start(settings_.out / record).empty() || looks_like_output(settings_.out, record))
      names.push_back(record);
    std::erase_if(names, [&](const std::string& name) {
      return !is_regular_file(settings_.out / name) || is_input(name);
    });
    return names;
  }

 private:
  [[nodiscard]] bool is_input(const std::string& name) const {
    std::error_code absent;
    return inputs_.contains(canonical(settings_.out / name, absent));
  }

  const FolderSettings& settings_;
  const RunRecord* record_;
  std::set<std::filesystem::path> inputs_;
};

}  // namespace mentalese::io::detail
