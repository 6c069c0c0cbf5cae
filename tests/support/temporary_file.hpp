#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

/// A file with the given content, alone in a folder that is removed with it.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view content) {
    std::random_device random;
    do {
      path_ = std::filesystem::temp_directory_path() / ("mentalese-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(path_));
    path_ /= "data.csv";
    std::ofstream(path_, std::ios::binary) << content;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  /// Where the file is.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};
