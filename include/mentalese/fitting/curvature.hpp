#pragma once

// The normal approximation to a posterior, from its curvature at a maximum.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/fitting/term.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// A smooth function of unconstrained numbers. It returns its value at `x`, and fills `gradient`.
using Objective = std::function<double(std::span<const double> x, std::span<double> gradient)>;

}  // namespace mentalese

namespace mentalese::detail {

struct Peak {
  // By coordinate: how far it moves for a standard deviation along each of some independent axes.
  std::vector<Numbers> axes;
  double log_determinant = 0;  // of minus the second derivatives

  // The point that is so many standard deviations along each axis from `origin`.
  [[nodiscard]] Numbers point_at(Numbers origin, std::span<const double> z) const {
    for (std::size_t i = 0; i < origin.size(); ++i) origin[i] += dot(axes[i], z);
    return origin;
  }

  // Turns slopes for the coordinates into slopes along the axes.
  void along_axes(std::span<double> slopes) const {
    const Numbers given(slopes.begin(), slopes.end());
    std::ranges::fill(slopes, 0.0);
    for (std::size_t i = 0; i < given.size(); ++i) {
      for (std::size_t k = 0; k < slopes.size(); ++k) slopes[k] += axes[i][k] * given[i];
    }
  }

  // That of `scale` times the objective.
  [[nodiscard]] Peak sharpened(double scale) const {
    Peak own{axes, log_determinant + static_cast<double>(axes.size()) * std::log(scale)};
    for (Numbers& steps : own.axes) {
      for (double& step : steps) step /= std::sqrt(scale);
    }
    return own;
  }

  // Of one coordinate, with the others free.
  [[nodiscard]] double variance(std::size_t i) const { return dot(axes[i], axes[i]); }
};

// It takes a gradient for each coordinate. None if `x` is no maximum. Any `damping` is added to
// the curvature in every direction, and is raised until that makes a maximum.
std::optional<Peak> peak_at(const Objective& objective, std::vector<double> x, double damping = 0);

}  // namespace mentalese::detail

#if MENTALESE_DEFINES(fitting)

#include <Eigen/Cholesky>

namespace mentalese::detail {

MENTALESE_INLINE std::optional<Peak> peak_at(const Objective& objective, std::vector<double> x,
                                             double damping) {
  constexpr double step = 1e-4;
  const auto size = static_cast<Eigen::Index>(x.size());
  const auto slopes = [&] {
    Eigen::VectorXd gradient = Eigen::VectorXd::Constant(size, not_a_number);
    try {
      objective(x, {gradient.data(), x.size()});
    } catch (const DomainError&) {
      gradient.setConstant(not_a_number);
    }
    return gradient;
  };
  const Eigen::VectorXd here = slopes();
  Eigen::MatrixXd fall(size, size);
  for (Eigen::Index i = 0; double& coordinate : x) {
    const double held = std::exchange(coordinate, coordinate + step);
    fall.col(i++) = (here - slopes()) / step;
    coordinate = held;
  }
  if (!fall.allFinite()) return std::nullopt;
  fall = (fall + fall.transpose()).eval() / 2;
  Eigen::LLT<Eigen::MatrixXd> factors;
  for (;; damping *= 3) {
    Eigen::MatrixXd damped = fall;
    damped.diagonal().array() += damping;
    if (factors.compute(damped).info() == Eigen::Success) break;
    if (damping == 0 || damping > 1e100) return std::nullopt;
  }
  Peak peak;
  for (Eigen::Index i = 0; i < size; ++i) {
    const Eigen::VectorXd own = factors.matrixL().solve(Eigen::VectorXd::Unit(size, i));
    peak.axes.emplace_back(own.begin(), own.end());
    peak.log_determinant += 2 * std::log(factors.matrixLLT()(i, i));
  }
  return peak;
}

}  // namespace mentalese::detail

#endif
