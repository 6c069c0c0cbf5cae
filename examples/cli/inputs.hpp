#pragma once

// The flags that name data, a list and a learner.

#include <string>
#include <vector>

#include <mentalese/inference/concept_learner.hpp>
#include <mentalese/wudsy/language.hpp>

#include "command.hpp"

namespace cli {

/// The `--data` flag.
Flag data_flag(std::string& path);

/// Reads the data at `path`, or with no path makes the simulated experiment and says so. A file of
/// `held_out_counts` replaces the counts of its lists.
mentalese::wudsy::Experiment load_experiment(const std::string& path,
                                             bool require_responses = false,
                                             const std::string& held_out_counts = "");

/// One learner facing one list: what `score` and `learn` share.
struct LessonFlags {
  std::string language_name;
  std::string data;
  std::string concept_name;
  std::string list_name = "L1";
  mentalese::ConceptLearner learner;

  /// The flags that set these members, and then `more`.
  std::vector<Flag> flags(const std::vector<Flag>& more);
  /// The language named.
  [[nodiscard]] const mentalese::wudsy::Language& language() const;
  /// The list named.
  [[nodiscard]] mentalese::wudsy::List list() const;
};

}  // namespace cli
