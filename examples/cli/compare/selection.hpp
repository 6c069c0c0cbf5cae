#pragma once

// The flags of `compare` that name models.

#include <optional>
#include <string>
#include <vector>

#include <mentalese/study/candidate.hpp>

#include "data_flags.hpp"

namespace cli {

/// Which models to compare.
struct ModelFlags {
  std::string languages = "boolean";
  std::string response_noise = "tied";
  std::string prior{};
  std::optional<double> temperature{};
  std::string likelihood = "objects";
  std::string learner = "ideal";
  std::string extensions{};
  Names outside{};

  /// The models, over the data's own features if they have any. Throws for a name that is unknown.
  [[nodiscard]] std::vector<mentalese::Candidate> candidates(const ChosenData& data) const;
};

}  // namespace cli
