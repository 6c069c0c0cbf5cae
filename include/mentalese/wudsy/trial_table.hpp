#pragma once

// What goes into `read_trials`, and what comes out.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <mentalese/study/answered_list.hpp>
#include <mentalese/wudsy/features.hpp>

namespace mentalese::wudsy {

/// How `read_trials` takes a table. Letter case is ignored throughout.
struct TrialOptions {
  /// The headings of the columns that describe an object: at least one.
  std::vector<std::string> features;
  /// The ordered features, each with its values from the least, or with none if they are numbers.
  /// By default they are those that take three or more values, all of them numbers.
  std::optional<std::map<std::string, std::vector<std::string>>> ordered{};
  /// Your heading for any of participant, concept, list, block, trial, object, label, response, yes
  /// and no. An empty heading means that there is no such column.
  std::map<std::string, std::string> columns{};
  /// The label that counts as true. See docs/own-experiment.md for the default.
  std::string positive{};
};

/// What `read_trials` found.
struct TrialTable {
  /// In the order asked for, with names and values in lower case.
  std::vector<Feature> features{};
  /// Each order in which people saw a concept's objects. Its `inputs` hold a `List`, whose objects
  /// have their features in `extra`.
  std::vector<AnsweredList> lists{};
  /// For each of those, what the table's own column `list` says; empty if there is no such column.
  std::vector<std::string> list_column{};
  /// The labels that were taken as true: one, unless concepts have labels of their own.
  std::set<std::string> positive{};
};

}  // namespace mentalese::wudsy
