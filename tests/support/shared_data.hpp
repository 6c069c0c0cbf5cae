#pragma once

#include <filesystem>
#include <optional>

#include <doctest/doctest.h>

/// A file under MENTALESE_SHARED_DIR. The human data are not part of the project, so if the file is
/// absent this says that the test is skipped, and the caller returns.
inline std::optional<std::filesystem::path> shared_file(const std::filesystem::path& relative) {
  std::filesystem::path path = std::filesystem::path(MENTALESE_SHARED_DIR) / relative;
  if (std::filesystem::exists(path)) return path;
  MESSAGE("skipped: " << path.string() << " is absent (see docs/data.md)");
  return std::nullopt;
}
