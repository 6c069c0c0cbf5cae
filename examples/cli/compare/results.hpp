#pragma once

#include <vector>

#include "folder.hpp"

namespace cli {

/// Writes the tables of a comparison, given the fit of each job of its plan, and warns of any fit
/// that cannot be taken at face value. Returns the rows of `comparison.csv`, best first.
Json write_results(const Plan& plan, const std::vector<Json>& fits, const Folder& folder);

}  // namespace cli
