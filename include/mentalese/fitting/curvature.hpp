#pragma once

// The normal approximation to a posterior, from its curvature at a maximum.

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/fitting/optimise.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

struct Peak {
  // By coordinate: how far it moves for a standard deviation along each of some independent axes.
  std::vector<Numbers> axes;
  double log_determinant = 0;  // of minus the second derivatives

  // Of one coordinate, with the others free.
  [[nodiscard]] double variance(std::size_t i) const { return dot(axes[i], axes[i]); }
};

// It takes a gradient for each coordinate. None if `x` is no maximum.
std::optional<Peak> peak_at(const Objective& objective, std::vector<double> x);

// Climbs from `start` along the axes of a like objective's peak, which takes few steps. This one's
// curvature is about `scale` times as great.
inline Optimum maximise_near(const Objective& objective, const Numbers& start, const Peak& peak,
                             double scale, const OptimiserSettings& settings) {
  const double unit = 1 / std::sqrt(scale);
  const auto point_at = [&](std::span<const double> z) {
    Numbers x = start;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += unit * dot(peak.axes[i], z);
    return x;
  };
  const auto along_axes = [&](std::span<const double> z, std::span<double> gradient) {
    Numbers slopes(z.size());
    const double value = objective(point_at(z), slopes);
    for (std::size_t i = 0; i < z.size(); ++i) {
      for (std::size_t k = 0; k < z.size(); ++k) gradient[k] += unit * peak.axes[i][k] * slopes[i];
    }
    return value;
  };
  Optimum best = maximise(along_axes, Numbers(start.size()), settings);
  best.x = point_at(best.x);
  return best;
}

}  // namespace mentalese::detail

#if MENTALESE_DEFINES(fitting)

#include <Eigen/Cholesky>

namespace mentalese::detail {

MENTALESE_INLINE std::optional<Peak> peak_at(const Objective& objective, std::vector<double> x) {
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
  const Eigen::LLT<Eigen::MatrixXd> factors((fall + fall.transpose()) / 2);
  if (!fall.allFinite() || factors.info() != Eigen::Success) return std::nullopt;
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
