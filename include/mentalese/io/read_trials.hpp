#pragma once

// Reading any experiment, as a lab's software exports it.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <mentalese/io/row.hpp>
#include <mentalese/study/answered_list.hpp>
#include <mentalese/study/experiment.hpp>
#include <mentalese/support/prebuilt.hpp>

// How to read a table of trials. docs/own-experiment.md explains each option with an example.

namespace mentalese::io {

/// What a known kind of file must look like, so that a slip in it is an error.
struct TrialFormat {
  /// Columns that it must have, by role or feature, with any other headings for them.
  std::vector<Column> required{};
  /// If not empty, a file without a header has exactly these columns, in this order.
  std::vector<std::string> headerless{};
  /// The values that a feature may take. One that is not named here may take any.
  std::map<std::string, std::vector<std::string>> allowed{};
  /// Whether labels and responses are true and false, in any of their usual spellings.
  bool truth_values = false;
  /// Whether sets and objects must each be numbered without gaps, from 0 or 1 throughout.
  bool consecutive = false;
};

/// How `read_trials` takes a table. Letter case is ignored, except in the names of participants.
struct TrialOptions {
  /// The headings of the columns that describe a stimulus.
  std::vector<std::string> features{};
  /// The ordered features, each with its values from the least, or with none if they are numbers.
  /// By default they are those that take three or more values, all of them numbers. One of numbers
  /// that has over `Feature::most_levels` is continuous.
  std::optional<std::map<std::string, std::vector<std::string>>> ordered{};
  /// Your heading for any of participant, concept, list, block, trial, object, label, response,
  /// yes, no, total and group. An empty heading means that there is no such column; with none for
  /// the trial, each row is a trial, in the order of the file.
  std::map<std::string, std::string> columns{};
  /// The label that means yes. By default it is one that says so, if either does.
  std::string positive{};
  /// Conditions that a row must all meet, such as `phase=train,test`, `trial<=100` or `key!=`. The
  /// column is a heading or a role, and an empty value stands for a missing one.
  std::vector<std::string> where{};
  /// For a role or a feature, new values in place of old ones. An empty value is a missing one.
  std::map<std::string, std::map<std::string, std::string>> recode{};
  /// Further codes for a missing feature, label, response or count, such as `-99`.
  std::vector<std::string> missing{};
  /// Tables whose answers take the place of the trials' own, as by `read_answers`.
  std::vector<std::filesystem::path> responses{};
  /// Whether a table that gives no answers is an error.
  bool require_answers = false;
  TrialFormat format{};
  /// The possible answers, in order. If this is given but empty, they are all the labels and
  /// responses. By default they are each concept's labels, and two of those are read as no and yes.
  std::optional<std::vector<std::string>> categories{};
};

// Reading what people answered on lists that are known already.

/// How a table of answers and some lists fell short of each other.
struct JoinedAnswers {
  /// The table's lists that are not among those given, as `concept list`.
  std::vector<std::string> unknown{};
  /// The positions of the given lists that no row is about.
  std::vector<std::size_t> unanswered{};
};

/// Gives `lists` the answers in the table at `path`, which is read as by `read_trials` but needs no
/// features and no labels. A row joins the trial that has its concept, list, block, set and object,
/// and a response is one of that list's labels. Lists that were not read from a table have the
/// labels true and false, and count from 0 if any row does, or else from 1.
///
/// A row for each answer gives every list its `people`, in place of the answers that it had. Counts
/// replace those of the lists that they are about, and must cover them. See docs/data.md.
///
/// Throws an `Error` that names the place, and changes nothing, if `read_table` would, if a row
/// repeats another or disagrees with its list, or if no row is about any of `lists`.
JoinedAnswers read_answers(const std::filesystem::path& path, std::span<AnsweredList> lists,
                           const TrialOptions& options = {});

/// Reads tables that have a row for each answer: participant, concept, trial, the features, label
/// and response. Rows of one trial that differ in a column `object` are a set. A table may have
/// counts `yes` and `no` in place of people, or no answers at all. If there are several tables and
/// they name no participant, each is one person's. A blank label is a trial without feedback. If
/// any concept has more than two labels, every list has `options`.
///
/// People who saw a concept's stimuli in the same order share a list. If a concept has several
/// orders, each is named after its first participant. Lists are sorted by concept and name, with
/// hg2 before hg10. `describe` says what was understood. See docs/own-experiment.md.
///
/// Throws an `Error` that names the place and the cure if `read_table` would, if `options` do not
/// fit the tables, or if the design makes no sense.
Experiment read_trials(std::span<const std::filesystem::path> paths, const TrialOptions& options);

/// The distinct stimuli of tables that `read_trials` takes, or that have nothing but features. They
/// are the `Stimulus` inputs of one list, in order of their values, whose labels mean nothing.
Experiment read_stimuli(std::span<const std::filesystem::path> paths, const TrialOptions& options);

/// As `read_trials`, for one table.
inline Experiment read_trials(const std::filesystem::path& path, const TrialOptions& options) {
  return read_trials({&path, 1}, options);
}

}  // namespace mentalese::io

#if MENTALESE_DEFINES(io)
#include <mentalese/io/impl/read_answers.hpp>
#include <mentalese/io/impl/read_trials.hpp>
#endif
