#pragma once

// The flags of `compare` that name models.

#include <optional>
#include <string>
#include <vector>

#include <mentalese/study/candidate.hpp>
#include <mentalese/wudsy/features.hpp>

namespace cli {

/// Which models to compare.
struct ModelFlags {
  std::string languages = "boolean";
  std::string response_noise = "tied";
  std::string prior = "dirichlet";
  std::optional<double> temperature;
  std::string likelihood = "objects";
  std::string learner = "ideal";
  std::string extensions;

  /// The models, over `features` if there are any. Throws for a name that is unknown.
  [[nodiscard]] std::vector<mentalese::Candidate> candidates(
      const std::vector<mentalese::wudsy::Feature>& features) const;
};

}  // namespace cli
