#pragma once

// The flags of `compare` that name models and lists.

#include <optional>
#include <string>
#include <vector>

#include <mentalese/study/candidate.hpp>

namespace cli {

/// Which models to compare.
struct ModelFlags {
  std::string languages = "boolean";
  std::string response_noise = "tied";
  std::string prior = "dirichlet";
  std::optional<double> temperature;
  std::string learner = "ideal";
  std::string extensions;

  /// The models. Throws for a name that is unknown.
  [[nodiscard]] std::vector<mentalese::Candidate> candidates() const;
};

/// Which lists to compare them on.
struct DataFlags {
  std::string data;
  std::string held_out_counts;
  std::string responses;
  std::string exclude = "none";
  std::string concepts = "boolean";
  std::string train = "L1";
  std::string test = "L2";

  /// Reads the lists; the test lists only if `with_test`. Throws if one is missing.
  [[nodiscard]] mentalese::AnsweredLists lists(bool with_test) const;
};

/// A digest of every object, label and answer of those lists. Folders store it, so it cannot
/// change.
std::string data_fingerprint(const mentalese::AnsweredLists& lists);

}  // namespace cli
