#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include <mentalese/study/fit.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {
namespace detail {

inline bool is_possible(const Objective& objective, const Numbers& x) {
  Numbers slopes(x.size());
  try {
    return std::isfinite(objective(x, slopes) + std::reduce(slopes.begin(), slopes.end()));
  } catch (const DomainError&) {
    return false;
  }
}

}  // namespace detail

MENTALESE_INLINE Fit fit(const Term& p_yes, const std::vector<Responses>& responses,
                         const Values& start, const OptimiserSettings& settings) {
  return fit_likelihood(response_log_likelihood(p_yes, responses), start, settings);
}

MENTALESE_INLINE Fit fit_likelihood(const Term& log_likelihood, const Values& start,
                                    const OptimiserSettings& settings, const Restarts& restarts) {
  if (restarts.starts == 0) throw Error("a fit needs at least one start");
  const ParameterPosterior posterior(log_likelihood);
  const Objective objective = posterior.of_parameters();
  Optimum best = maximise(objective, posterior.coordinates(start), settings);
  std::size_t evaluations = best.evaluations;
  Random random(restarts.seed, "starts");
  for (std::size_t i = 1; i < restarts.starts; ++i) {
    Numbers x = posterior.coordinates(start);
    for (double& coordinate : x) coordinate += random.normal();
    if (!detail::is_possible(objective, x)) continue;
    Optimum other = maximise(objective, std::move(x), settings);
    evaluations += other.evaluations;
    if (other.value > best.value) best = std::move(other);
  }
  const Values values = posterior.values(best.x);
  const Numbers by_trial = log_likelihood(values);
  return {values, std::accumulate(by_trial.begin(), by_trial.end(), 0.0), best.converged,
          evaluations};
}

}  // namespace mentalese
