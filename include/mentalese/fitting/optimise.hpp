#pragma once

// The posterior of a formula's parameters, and its maximum.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/fitting/curvature.hpp>
#include <mentalese/fitting/parameter.hpp>
#include <mentalese/fitting/term.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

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
/// A long climb stops now and then to measure the curvature, and goes on along its axes.
Optimum maximise(const Objective& objective, std::vector<double> start,
                 const OptimiserSettings& settings = {});

namespace detail {

// The same. Along the axes of a `peak` that is much like the objective's own, it takes few steps.
Optimum climb_from(const Objective& objective, std::vector<double> start, std::optional<Peak> peak,
                   const OptimiserSettings& settings);

}  // namespace detail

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

#include <stdexcept>

#include <Eigen/Core>
#include <LBFGS.h>

#include <mentalese/support/check.hpp>

namespace mentalese {
namespace detail {

// Watches the objective for L-BFGS. It keeps the best point, and ends a climb by throwing.
class Ascent {
 public:
  Ascent(const Objective& objective, const OptimiserSettings& settings, Numbers start,
         std::optional<Peak> peak)
      : objective_(objective),
        settings_(settings),
        best_{std::move(start)},
        peak_(std::move(peak)) {}

  Optimum run() && {
    try {
      for (bool improved = true; improved;) {
        const double before = best_.value;
        if (climb()) measure_curvature();
        improved = best_.value > before;
      }
    } catch (const Finished&) {
      return std::move(best_);
    }
    return std::move(best_);
  }

 private:
  struct Finished {};
  struct Slow {};

  static constexpr std::size_t most_axes = 1000;  // a peak has the square of this many numbers

  // Goes on from the best point until it is stuck. Says whether it was only slow.
  bool climb() {
    const std::size_t size = best_.x.size();
    LBFGSpp::LBFGSParam<double> options;
    // An evaluation costs far more than a long history does.
    options.m = static_cast<int>(std::clamp<std::size_t>(8 * size, 60, 1000));
    options.epsilon = std::numeric_limits<double>::min();
    options.epsilon_rel = 0;
    options.max_linesearch = 40;
    options.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    // The curvature takes an evaluation for each coordinate, so a quarter of them at most.
    const std::size_t pause = best_.evaluations + std::max<std::size_t>(200, 3 * size);
    const bool pauses = size <= most_axes && pause + 2 * size < settings_.max_evaluations;
    const Numbers origin = best_.x;
    const auto depth = [&](const Eigen::VectorXd& z, Eigen::VectorXd& slopes) {
      if (pauses && best_.evaluations >= pause) throw Slow{};
      const Numbers given(z.begin(), z.end());
      const double value =
          evaluate(peak_ ? peak_->point_at(origin, given) : given, {slopes.data(), size});
      if (peak_) peak_->along_axes({slopes.data(), size});
      slopes = -slopes;
      return -value;  // where that is infinite, the line search backs off
    };
    Eigen::VectorXd z = Eigen::Map<const Eigen::VectorXd>(origin.data(), std::ssize(origin));
    if (peak_) z.setZero();
    try {
      double value = 0;
      LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBracketing>(options).minimize(depth, z,
                                                                                    value);
    } catch (const Slow&) {
      return true;
    } catch (const std::exception&) {
      // A failed line search throws. Starting afresh from the best point usually gets past it.
      if (in_objective_ || std::isinf(best_.value)) throw;
    }
    return false;
  }

  // The damping keeps a step along a flat axis to about two units.
  void measure_curvature() {
    const auto watched = [this](auto x, auto slopes) {
      const double value = evaluate(x, slopes);
      if (value == impossible) slopes[0] = not_a_number;
      return value;
    };
    peak_ = peak_at(watched, best_.x, 0.3);
  }

  double evaluate(std::span<const double> x, std::span<double> slopes) {
    if (best_.evaluations >= settings_.max_evaluations) throw Finished{};
    if (best_.evaluations > 0 && settings_.stop.stop_requested()) throw Finished{};
    ++best_.evaluations;
    std::ranges::fill(slopes, 0.0);
    double value = impossible;
    in_objective_ = true;
    if (settings_.on_evaluation) settings_.on_evaluation();
    try {
      value = objective_(x, slopes);
    } catch (const DomainError&) {
      if (best_.evaluations == 1) throw;
    }
    in_objective_ = false;
    const Eigen::Map<Eigen::VectorXd> all(slopes.data(), std::ssize(slopes));
    if (!std::isfinite(value) || !all.allFinite()) {
      if (best_.evaluations == 1)
        throw Error("the objective is not finite where the search starts");
      return impossible;
    }
    if (value >= best_.value) {
      best_.value = value;
      best_.x.assign(x.begin(), x.end());
      const double slope = all.lpNorm<Eigen::Infinity>() / std::max(1.0, std::abs(value));
      best_.converged = slope <= settings_.tolerance;
      if (best_.converged || (value < settings_.to_beat && slope <= 100 * settings_.tolerance))
        throw Finished{};
    }
    return value;
  }

  const Objective& objective_;
  const OptimiserSettings& settings_;
  Optimum best_;
  std::optional<Peak> peak_;  // whose axes it climbs along
  bool in_objective_ = false;
};

MENTALESE_INLINE Optimum climb_from(const Objective& objective, std::vector<double> start,
                                    std::optional<Peak> peak, const OptimiserSettings& settings) {
  check_nonnegative("the optimiser's tolerance", settings.tolerance);
  if (start.empty()) {
    const double value = objective({}, {});
    return {{}, value, 1, std::isfinite(value)};
  }
  return Ascent(objective, settings, std::move(start), std::move(peak)).run();
}

}  // namespace detail

MENTALESE_INLINE Optimum maximise(const Objective& objective, std::vector<double> start,
                                  const OptimiserSettings& settings) {
  return detail::climb_from(objective, std::move(start), std::nullopt, settings);
}

}  // namespace mentalese

#endif
