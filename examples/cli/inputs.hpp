#pragma once

// The flags that name data, a list and a learner.

#include <string>
#include <vector>

#include <mentalese/inference/concept_learner.hpp>
#include <mentalese/wudsy/feature_language.hpp>

#include "names.hpp"

namespace cli {

/// The flags that name tables of trials, and say how to read them.
struct TableFlags {
  Names data;
  std::string features;
  std::string ordered;
  std::string columns;
  std::string positive;
  std::string categories;
  Names where;
  Names recode;
  std::string missing;

  /// `others`, and then the flags that set these members.
  std::vector<Flag> after(std::vector<Flag> others);
  /// Whether the data are a lab's own table, and not of the first paper's kind.
  [[nodiscard]] bool is_own() const { return !features.empty(); }
  /// Reads the tables, with the answers in `responses`. With no data, it makes the simulated
  /// experiment and says so.
  [[nodiscard]] mentalese::Experiment read(bool require_answers = false,
                                           const Names& responses = {}) const;

  /// Reads only their distinct stimuli, as `io::read_stimuli` does.
  [[nodiscard]] mentalese::Experiment read_stimuli() const;
};

/// One of the paper's languages, over the features of a lab's own table.
mentalese::wudsy::FeatureLanguage over_features(const mentalese::wudsy::Language& paper,
                                                const mentalese::Experiment& experiment);

/// One learner facing one list: what `score` and `learn` share.
struct LessonFlags {
  std::string language_name;
  TableFlags table;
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
