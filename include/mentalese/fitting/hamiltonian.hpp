#pragma once

// Hamiltonian Monte Carlo, for `sample_parameters`.

#include <cstddef>
#include <cstdint>
#include <vector>

#include <mentalese/fitting/optimise.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// How long to sample the parameters' posterior.
struct SamplingSettings {
  std::size_t chains = 4;
  /// Draws kept from each chain.
  std::size_t draws = 500;
  /// Draws before those, which tune the step size and are discarded.
  std::size_t warm_up = 100;
  std::uint64_t seed = 1;
  /// The share of trajectories that the step size is tuned to have accepted, between 0 and 1.
  /// Raising it takes shorter steps, which is the first cure for divergences.
  double target_acceptance = 0.85;
};

namespace detail {

struct HamiltonianChain {
  std::vector<std::vector<double>> points;
  std::size_t divergences = 0;
};

// Samples a density from around its `mode`.
std::vector<HamiltonianChain> hamiltonian_chains(const Objective& log_density,
                                                 const std::vector<double>& mode,
                                                 const SamplingSettings& settings);

}  // namespace detail
}  // namespace mentalese

#if MENTALESE_DEFINES(fitting)

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <mentalese/support/check.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/random.hpp>

// Hamiltonian Monte Carlo, in coordinates that make the posterior roughly a unit Gaussian.

namespace mentalese::detail {

// Tunes a step size towards a mean chance of acceptance, by the dual averaging of Hoffman and
// Gelman (2014), "The No-U-Turn Sampler", with their constants.
class StepSize {
 public:
  StepSize(double first, double target)
      : target_(target), anchor_(std::log(first)), trial_(anchor_), average_(anchor_) {}

  // The size to try next during warm-up, and the one to keep after it.
  [[nodiscard]] double trial() const { return std::exp(trial_); }
  [[nodiscard]] double settled() const { return std::exp(average_); }

  void learn(double acceptance) {
    ++count_;
    shortfall_ += (target_ - acceptance - shortfall_) / (count_ + 10);
    trial_ = anchor_ - std::sqrt(count_) / 0.05 * shortfall_;
    average_ += std::pow(count_, -0.75) * (trial_ - average_);
  }

 private:
  double target_;
  double anchor_;  // this and the next two are logarithms
  double trial_;
  double average_;
  double shortfall_ = 0;
  double count_ = 0;
};

class Hamiltonian {
 public:
  using Vector = Eigen::VectorXd;

  // Takes its metric from the curvature at `mode`.
  Hamiltonian(Objective log_density, const std::vector<double>& mode)
      : log_density_(std::move(log_density)),
        mode_(Eigen::Map<const Vector>(mode.data(), std::ssize(mode))),
        scale_(Eigen::MatrixXd::Identity(mode_.size(), mode_.size())) {
    constexpr double step = 1e-3;
    Eigen::MatrixXd curvature = scale_;
    for (Eigen::Index i = 0; i < mode_.size(); ++i) {
      curvature.col(i) =
          (at(-step * scale_.col(i)).gradient - at(step * scale_.col(i)).gradient) / (2 * step);
    }
    if (!curvature.allFinite()) throw Error("the posterior is not finite around its mode");
    // A ridge keeps a direction that the data do not constrain from getting an endless scale.
    Eigen::LLT<Eigen::MatrixXd> factor;
    double ridge = 0.01;
    do {
      factor.compute((curvature + curvature.transpose()) / 2 + ridge * scale_);
      ridge *= 4;
    } while (factor.info() != Eigen::Success);
    scale_ = factor.matrixU().solve(scale_).eval();
  }

  // One chain's draws after its warm-up, during which the step size adapts.
  [[nodiscard]] HamiltonianChain chain(std::size_t warm_up, std::size_t draws,
                                       double target_acceptance, Random random) const {
    Point point = dispersed(random);
    StepSize step(0.3, target_acceptance);
    for (std::size_t i = 0; i < warm_up; ++i) {
      step.learn(move(point, step.trial(), random).value_or(0));
    }
    HamiltonianChain result;
    for (std::size_t i = 0; i < draws; ++i) {
      if (!move(point, step.settled(), random)) ++result.divergences;
      const Vector x = mode_ + scale_ * point.position;
      result.points.emplace_back(x.data(), x.data() + x.size());
    }
    return result;
  }

 private:
  struct Point {
    Vector position;
    double log_density;
    Vector gradient;

    [[nodiscard]] bool is_finite() const {
      return std::isfinite(log_density) && gradient.allFinite();
    }
  };

  [[nodiscard]] Point at(const Vector& position) const {
    const Vector x = mode_ + scale_ * position;
    Vector gradient = Vector::Zero(x.size());
    const auto size = static_cast<std::size_t>(x.size());
    try {
      const double value = log_density_({x.data(), size}, {gradient.data(), size});
      return {position, value, scale_.transpose() * gradient};
    } catch (const DomainError&) {
      return {position, impossible, gradient};
    }
  }

  Vector noise(Random& random) const {
    Vector result(mode_.size());
    for (double& value : result) value = random.normal();
    return result;
  }

  // Chains start apart, so that R-hat can tell whether they meet, but not so far up a steep wall
  // that no step leads down.
  Point dispersed(Random& random) const {
    Point mode = at(Vector::Zero(mode_.size()));
    const double lowest = mode.log_density - 10 - 2 * static_cast<double>(mode_.size());
    for (Vector offset = noise(random); offset.norm() > 1e-6; offset /= 2) {
      if (Point apart = at(offset); apart.is_finite() && apart.log_density > lowest) return apart;
    }
    return mode;
  }

  // One trajectory, of a random length so that it cannot resonate. Returns its chance of being
  // accepted, or none if it diverged: its energy rose by 1000, as in Stan, or was not finite.
  std::optional<double> move(Point& point, double step, Random& random) const {
    Vector momentum = noise(random);
    const auto energy = [&](const Point& p) { return momentum.squaredNorm() / 2 - p.log_density; };
    const double before = energy(point);
    step *= 0.5 + random.uniform();
    const auto leaps = static_cast<int>(std::clamp((1 + 2 * random.uniform()) / step, 1.0, 64.0));
    Point next = point;
    for (int leap = 0; leap < leaps; ++leap) {
      momentum += step / 2 * next.gradient;
      next = at(next.position + step * momentum);
      momentum += step / 2 * next.gradient;
      if (!next.is_finite() || energy(next) > before + 1000) return std::nullopt;
    }
    const double acceptance = std::min(1.0, std::exp(before - energy(next)));
    if (random.flip(acceptance)) point = std::move(next);
    return acceptance;
  }

  Objective log_density_;
  Vector mode_;
  Eigen::MatrixXd scale_;
};

MENTALESE_INLINE std::vector<HamiltonianChain> hamiltonian_chains(
    const Objective& log_density, const std::vector<double>& mode,
    const SamplingSettings& settings) {
  const Hamiltonian sampler(log_density, mode);
  std::vector<HamiltonianChain> chains;
  chains.reserve(settings.chains);
  for (std::size_t chain = 0; chain < settings.chains; ++chain) {
    chains.push_back(sampler.chain(settings.warm_up, settings.draws, settings.target_acceptance,
                                   Random(settings.seed, "parameters", chain)));
  }
  return chains;
}

}  // namespace mentalese::detail

#endif
