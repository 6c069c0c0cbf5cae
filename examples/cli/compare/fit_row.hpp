#pragma once

#include <span>
#include <vector>

#include <mentalese/expression/expression.hpp>

#include "plan.hpp"

namespace cli {

/// Throws if `--extensions` names something unknown.
void check_extensions(const CompareSettings& settings);

/// Fits one row, and gives its parameters and predictions. `hypotheses` are those that a search
/// found; an enumerated row, and the exemplar model, need none.
Json fit_row(const Plan& plan, const Job& job, std::span<const mentalese::Expression> hypotheses,
             std::size_t threads);

/// A logistic curve for each list that rows are compared on, fitted to that list itself.
std::vector<double> logistic_predictions(const Plan& plan);

}  // namespace cli
