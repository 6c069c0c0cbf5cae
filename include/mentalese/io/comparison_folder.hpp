#pragma once

// A comparison that keeps its work in a folder: docs/comparison.md lists the files.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <mentalese/study/comparison.hpp>
#include <mentalese/study/comparison_settings.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::io {

/// The hypothesis spaces of an earlier run, to be used in place of a search.
struct ReusedSpaces {
  /// That run's folder. Empty means none.
  std::filesystem::path folder{};
  /// Each of these that is given must be true of the spaces.
  std::optional<SearchOn> search_on{};
  std::optional<std::size_t> max_size{};
  std::optional<double> bound{};
};

/// Where a comparison keeps its work, and what it may do with what is there.
struct FolderSettings {
  /// The folder, which is made if need be.
  std::filesystem::path out;
  /// Whether to continue the run in `out`, if there is one.
  bool resume = false;
  /// Whether to replace the run in `out`, with its report and any of its files that have been
  /// changed. They stay until the new run has finished. With `resume`, it continues that new run.
  bool overwrite = false;
  ReusedSpaces spaces{};
  /// The files that the data came from, which are never replaced. `run.json` gives each under its
  /// key, with `_file` appended.
  std::map<std::string, std::filesystem::path> inputs{};
  /// Settings of your own, for `run.json`. A resumed run must have the same. One called `data` is
  /// text, and stands in for the library's fingerprint of the lists. A key under which `run.json`
  /// gives one of the library's settings, such as `seed`, is an error.
  std::map<std::string, std::variant<std::monostate, double, std::string>> notes{};
  /// The version of your program, for `run.json`.
  std::string version{};
};

/// Does what `compare_candidates` does, saves each space and fit as it is finished, and writes the
/// tables from which `examples/report` makes a page. Only rank 0 touches the folder.
///
/// It throws as `compare_candidates` does, and if a file cannot be written. Before it changes
/// anything, it also throws if:
/// - another run is using the folder, or it holds a run and neither `resume` nor `overwrite` is
/// set;
/// - it would replace an input, or a file that is not as a run left it;
/// - the run to resume had other settings, data, candidates or spaces, or a damaged file;
/// - a space to reuse is missing, was left by another run, or is not as `spaces` requires.
ComparisonResults compare_in_folder(const FolderSettings& folder, AnsweredLists lists,
                                    const std::vector<Candidate>& candidates,
                                    const ComparisonSettings& settings = {},
                                    const ComparisonResources& resources = {});

}  // namespace mentalese::io

#if MENTALESE_DEFINES(io)
#include <mentalese/io/impl/comparison_folder.hpp>
#endif
