#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>

#include <unistd.h>

#include <mentalese/support/error.hpp>

namespace mentalese::io {

/// Replaces a file in one step: whatever stops the program, the file is either as it was or whole.
inline void write_file(const std::filesystem::path& path, std::string_view content) {
  std::filesystem::path partial = path;
  partial += ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  const bool written = file != nullptr &&
                       std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  std::error_code failure(written ? 0 : errno, std::generic_category());
  if (file != nullptr && std::fclose(file) != 0 && written)
    failure.assign(errno, std::generic_category());
  if (!failure) std::filesystem::rename(partial, path, failure);
  if (!failure) return;
  if (file != nullptr) std::remove(partial.c_str());
  throw Error(path.string(), ": cannot write the file: ", failure.message());
}

}  // namespace mentalese::io
