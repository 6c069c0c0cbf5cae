#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/learner/impl/check_mass.hpp>
#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/lesson.hpp>

namespace mentalese {

/// A behaviour that is probable at some point of a lesson.
struct TopHypothesis {
  /// One of its shortest expressions.
  Expression expression;
  /// Its posterior after each number of sets, from 0.
  std::vector<double> posterior{};
};

/// The `count` behaviours whose posterior rises highest during a lesson, highest first. `mass` has
/// the numbers of a `prior_mass` of the space. A lesson's `arrivals` all count from the start.
/// Throws as `FiniteLearner` does, and unless each mass is finite and at least 0.
inline std::vector<TopHypothesis> top_hypotheses(const CollapsedSpace& space,
                                                 std::vector<double> mass, const Lesson& lesson,
                                                 const LabelNoise& noise, std::size_t count) {
  detail::check_mass(mass, space.behaviours.size());
  detail::check_arrivals(lesson, mass.size());
  std::vector<Expression> own;
  std::vector<double> own_mass;
  for (const Arrival& arrival : lesson.arrivals) {
    own.push_back(space.behaviours[arrival.hypothesis]);
    own_mass.push_back(mass[arrival.hypothesis]);
  }
  if (!own.empty()) mass = std::move(own_mass);
  const std::vector<Expression>& hypotheses = own.empty() ? space.behaviours : own;
  for (double& share : mass) share = std::log(share);
  const FiniteLearner learner(hypotheses, std::move(mass), lesson.classifier, lesson.labels, noise);
  std::vector<TopHypothesis> result;
  for (auto& [hypothesis, posterior] : learner.top_curves(count)) {
    result.push_back({hypotheses[hypothesis], std::move(posterior)});
  }
  return result;
}

/// Another name for `TopHypothesis`.
using Leader = TopHypothesis;

/// Another name for `top_hypotheses`.
inline std::vector<Leader> leaders(const CollapsedSpace& space, std::vector<double> mass,
                                   const Lesson& lesson, const LabelNoise& noise,
                                   std::size_t count) {
  return top_hypotheses(space, std::move(mass), lesson, noise, count);
}

}  // namespace mentalese
