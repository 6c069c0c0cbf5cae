#pragma once

// What `compare` has been asked to do, checked before any long work starts.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <mentalese/wudsy/language.hpp>

#include "../command.hpp"
#include "../output.hpp"

namespace cli {

/// The flags of `compare`.
struct CompareSettings {
  std::string data;
  std::string held_out_counts;
  std::string concepts = "boolean";
  std::string languages = "boolean";
  std::string train = "L1";
  std::string test = "L2";
  std::string out;
  std::string space = "search";
  std::string spaces;
  std::string search_on;
  std::optional<double> bound;
  std::size_t steps = 100'000;
  std::size_t top = 100;
  std::size_t max_size = 64;
  std::size_t refresh = 0;
  std::string response_noise = "tied";
  std::optional<double> temperature;
  std::string learner = "ideal";
  std::string extensions;
  std::size_t max_evaluations = 2000;
  std::size_t samples = 0;
  std::size_t folds = 0;
  std::size_t repeats = 1;
  std::size_t seed = 1;
  std::size_t threads = 0;
  bool resume = false;
  bool overwrite = false;

  /// The flags that set these members.
  std::vector<Flag> flags();
};

/// One row of the table, with one seed.
struct Job {
  std::string name;
  /// The language of its hypotheses; null for the exemplar model.
  const mentalese::wudsy::Language* language;
  std::size_t repeat;

  /// What its files are called, given the name of its row or of its language.
  [[nodiscard]] std::string file_stem(std::string_view base) const;
};

/// The settings with their defaults filled in, the data, and the work.
struct Plan {
  /// Reads the data, and throws for anything that would stop the work later.
  explicit Plan(CompareSettings given);

  CompareSettings settings;
  bool simulated = false;
  /// One list for each concept. Under cross-validation `test` is empty.
  std::vector<mentalese::wudsy::List> train;
  std::vector<mentalese::wudsy::List> test;
  std::vector<Job> jobs;
  /// The settings that decide the results, and a fingerprint of the data.
  Json identity;

  /// The training lists and then the test lists.
  [[nodiscard]] std::vector<mentalese::wudsy::List> all_lists() const;
  /// The lists whose labels guide the search.
  [[nodiscard]] std::vector<mentalese::wudsy::List> searched_lists() const;
  /// The lists on which rows are compared.
  [[nodiscard]] const std::vector<mentalese::wudsy::List>& scored_lists() const {
    return test.empty() ? train : test;
  }
  /// A short digest of `identity`, which marks the files of this run.
  [[nodiscard]] std::string key() const;
};

/// The items between commas, without padding or repeats.
std::vector<std::string> split_names(const std::string& text);

}  // namespace cli
