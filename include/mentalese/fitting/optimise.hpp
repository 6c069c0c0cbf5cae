#pragma once

// The posterior of a formula's parameters, and its maximum.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/fitting/parameter.hpp>
#include <mentalese/fitting/term.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// A smooth function of unconstrained numbers. It returns its value at `x`, and fills `gradient`.
using Objective = std::function<double(std::span<const double> x, std::span<double> gradient)>;

/// When the optimiser stops.
struct OptimiserSettings {
  /// It has converged when no slope exceeds this, times the size of the value if that is above 1.
  double tolerance = 1e-6;
  std::size_t max_evaluations = 2000;
  /// Lets another thread end the search, at the best point so far.
  StopToken stop{};
  /// A value found elsewhere. Below it, the search ends once it is within 100 times the tolerance.
  double to_beat = -std::numeric_limits<double>::infinity();
  /// If given, it is called before each evaluation, such as to show progress.
  std::function<void()> on_evaluation{};
};

/// The best point that the optimiser found.
struct Optimum {
  std::vector<double> x;
  double value = -std::numeric_limits<double>::infinity();
  std::size_t evaluations = 0;
  bool converged = false;
};

/// Finds a local maximum by L-BFGS. Check `converged` in the result. It steps back from a point
/// where the objective is not finite or throws a `DomainError`, but throws if `start` is one.
Optimum maximise(const Objective& objective, std::vector<double> start,
                 const OptimiserSettings& settings = {});

/// The posterior of a model's parameters, over unconstrained coordinates for optimisers and
/// samplers to move in.
class ParameterPosterior {
 public:
  /// Takes a term whose numbers sum to the log-likelihood. Throws as `Term::parameters` does.
  explicit ParameterPosterior(Term log_likelihood, ParameterPriors priors = ParameterPriors::flat)
      : log_likelihood_(std::move(log_likelihood)), parameters_(log_likelihood_.parameters()) {
    for (Parameter& p : parameters_) {
      if (!p.log_prior && priors == ParameterPriors::weak)
        p.log_prior = [p](double x) { return detail::weak_log_prior(p, x); };
    }
  }

  /// The parameters, in the order of the coordinates.
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

  /// The coordinates of the given values. A parameter that is not given is at its start. Throws
  /// for a name that is no parameter's, and for a value that is not between its bounds.
  [[nodiscard]] std::vector<double> coordinates(const Values& values = {}) const {
    std::vector<std::string> names;
    names.reserve(parameters_.size());
    for (const Parameter& p : parameters_) names.push_back(p.name);
    for (const auto& [name, value] : values) {
      if (std::ranges::find(names, name) != names.end()) continue;
      throw Error("the model has no parameter '", name, "'; it has ",
                  names.empty() ? "none" : listed(names));
    }
    std::vector<double> x;
    x.reserve(parameters_.size());
    for (const Parameter& p : parameters_) {
      x.push_back(detail::unconstrain(p, values.contains(p.name) ? values.at(p.name) : p.start));
    }
    return x;
  }

  /// The values at some coordinates. Throws unless there is one for each parameter.
  [[nodiscard]] Values values(std::span<const double> x) const {
    check_same_size("coordinates", x.size(), "parameters", parameters_.size());
    Values result;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      result[parameters_[i].name] = detail::constrain(parameters_[i], x[i]).parameter.value;
    }
    return result;
  }

  /// The log density of the parameters, whose maximum is the MAP. It refers to this object.
  [[nodiscard]] Objective of_parameters() const {
    return [this](auto x, auto gradient) { return log_density(x, gradient, false); };
  }

  /// The log density of the coordinates, which a sampler needs. It refers to this object.
  [[nodiscard]] Objective of_coordinates() const {
    return [this](auto x, auto gradient) { return log_density(x, gradient, true); };
  }

 private:
  [[nodiscard]] double log_density(std::span<const double> x, std::span<double> gradient,
                                   bool jacobian) const {
    check_same_size("slopes", gradient.size(), "parameters", parameters_.size());
    const Values at = values(x);
    for (const Parameter& p : parameters_) {
      // Far out, a coordinate rounds to the bound itself.
      if (!(at.at(p.name) > p.lower && at.at(p.name) < p.upper)) return impossible;
    }
    Values slopes;
    double sum = log_likelihood_.total(at, slopes);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const Parameter& p = parameters_[i];
      const auto [parameter, log_jacobian] = detail::constrain(p, x[i]);
      const Tangent prior = p.log_prior ? p.log_prior(parameter.value) : Tangent{};
      sum += prior.value + (jacobian ? log_jacobian.value : 0);
      gradient[i] =
          (slopes[p.name] + prior.slope) * parameter.slope + (jacobian ? log_jacobian.slope : 0);
    }
    return sum;
  }

  Term log_likelihood_;
  std::vector<Parameter> parameters_;
};

}  // namespace mentalese

#if MENTALESE_DEFINES(fitting)

#include <cmath>
#include <stdexcept>

#include <Eigen/Core>
#include <LBFGS.h>

#include <mentalese/support/check.hpp>

namespace mentalese {
namespace detail {

// The objective as LBFGS++ wants it. It keeps the best point, and ends the search by throwing.
struct Descent {
  struct Finished {};

  const Objective& objective;
  const OptimiserSettings& settings;
  Optimum best{};
  bool in_objective = false;

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& slopes) {
    if (best.evaluations >= settings.max_evaluations) throw Finished{};
    if (best.evaluations > 0 && settings.stop.stop_requested()) throw Finished{};
    ++best.evaluations;
    const auto size = static_cast<std::size_t>(x.size());
    slopes.setZero();
    double value = impossible;
    in_objective = true;
    if (settings.on_evaluation) settings.on_evaluation();
    try {
      value = objective({x.data(), size}, {slopes.data(), size});
    } catch (const DomainError&) {
      if (best.evaluations == 1) throw;
    }
    in_objective = false;
    if (!std::isfinite(value) || !slopes.allFinite()) {
      if (best.evaluations == 1) throw Error("the objective is not finite where the search starts");
      return std::numeric_limits<double>::infinity();  // the line search backs off
    }
    if (value >= best.value) {
      best.value = value;
      best.x.assign(x.data(), x.data() + size);
      const double slope = slopes.lpNorm<Eigen::Infinity>() / std::max(1.0, std::abs(value));
      best.converged = slope <= settings.tolerance;
      if (best.converged || (value < settings.to_beat && slope <= 100 * settings.tolerance))
        throw Finished{};
    }
    slopes = -slopes;
    return -value;
  }
};

}  // namespace detail

MENTALESE_INLINE Optimum maximise(const Objective& objective, std::vector<double> start,
                                  const OptimiserSettings& settings) {
  check_nonnegative("the optimiser's tolerance", settings.tolerance);
  if (start.empty()) {
    const double value = objective({}, {});
    return {{}, value, 1, std::isfinite(value)};
  }
  LBFGSpp::LBFGSParam<double> options;
  // An evaluation costs far more than a long history does.
  options.m = static_cast<int>(std::clamp<std::size_t>(8 * start.size(), 60, 1000));
  options.epsilon = std::numeric_limits<double>::min();
  options.epsilon_rel = 0;
  options.max_linesearch = 40;
  options.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
  detail::Descent descent{objective, settings, {std::move(start)}};
  for (bool improved = true; improved;) {
    const double before = descent.best.value;
    Eigen::VectorXd x =
        Eigen::Map<const Eigen::VectorXd>(descent.best.x.data(), std::ssize(descent.best.x));
    try {
      double value = 0;
      LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBracketing>(options).minimize(descent, x,
                                                                                    value);
    } catch (const detail::Descent::Finished&) {
      break;
    } catch (const std::exception&) {
      // A failed line search throws. Starting afresh from the best point usually gets past it.
      if (descent.in_objective || std::isinf(descent.best.value)) throw;
    }
    improved = descent.best.value > before;
  }
  return descent.best;
}

}  // namespace mentalese

#endif
