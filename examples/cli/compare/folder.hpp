#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "plan.hpp"

namespace cli {

/// The folder of a comparison: the record of its settings, and the work that it has finished.
class Folder {
 public:
  /// Touches nothing yet.
  explicit Folder(const Plan& plan) : plan_(&plan), path_(plan.settings.out) {}

  /// Makes the folder ready. Throws if it cannot be written, if it holds an unfinished run that
  /// would be lost, or if the run to resume had other settings or data.
  void open() const;
  /// Records that every result has been written.
  void close() const { write_record(true); }

  /// Where a file of the folder is.
  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }

  /// The result of a job that this run finished before it was stopped, or null.
  [[nodiscard]] Json saved_fit(const Job& job) const;
  /// Keeps the result of a job.
  void save_fit(const Job& job, const Json& fit) const;

 private:
  [[nodiscard]] std::filesystem::path fit_path(const Job& job) const;
  void check_resumable(const Json& record) const;
  void write_record(bool finished) const;

  const Plan* plan_;
  std::filesystem::path path_;
};

/// Where a folder of results keeps the hypothesis space of a job.
std::filesystem::path space_path(const std::filesystem::path& folder, const Job& job);

}  // namespace cli
