#pragma once

// The flags that name data, a list and a learner.

#include <string>
#include <vector>

#include <mentalese/inference/concept_learner.hpp>
#include <mentalese/wudsy/language.hpp>
#include <mentalese/wudsy/trial_table.hpp>

#include "command.hpp"

namespace cli {

/// The `--data` flag.
Flag data_flag(std::string& path);

/// Reads the data at `path`, or with no path makes the simulated experiment and says so. A file of
/// `held_out_counts` replaces the counts of its lists.
mentalese::wudsy::Experiment load_experiment(const std::string& path,
                                             bool require_responses = false,
                                             const std::string& held_out_counts = "");

/// The flags that describe a lab's own table.
struct TableFlags {
  std::string features;
  std::string ordered;
  std::string columns;
  std::string positive;

  /// `others`, and then the flags that set these members.
  std::vector<Flag> after(std::vector<Flag> others);
  /// Whether the data are such a table. Throws if there are other flags, but no features.
  [[nodiscard]] bool given() const;
  /// Reads the table at `path`.
  [[nodiscard]] mentalese::wudsy::TrialTable read(const std::string& path) const;
};

/// Lines that say which label counts as true and what values were found, so that a typo shows.
std::string reading_note(const mentalese::wudsy::TrialTable& table);

/// One learner facing one list: what `score` and `learn` share.
struct LessonFlags {
  std::string language_name;
  std::string data;
  TableFlags own;
  std::string concept_name;
  std::string list_name;
  mentalese::ConceptLearner learner;

  /// The flags that set these members, and then `more`.
  std::vector<Flag> flags(const std::vector<Flag>& more);

  /// A list in a language. The table lasts as long as the classifier.
  struct Chosen {
    const mentalese::RuleTable& table;
    mentalese::AnyClassifier classifier;
    mentalese::Labels labels;
  };
  /// Reads the list named, and puts it in the language named.
  [[nodiscard]] Chosen load() const;
};

}  // namespace cli
