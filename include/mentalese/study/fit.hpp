#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <mentalese/fitting/optimise.hpp>
#include <mentalese/study/answered_list.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// The most probable parameters.
struct Fit {
  /// By name.
  Values values;
  /// Of the responses that were fitted, without the parameters' prior.
  double log_likelihood = 0;
  /// If false, the values are only the best found before the optimiser gave up.
  bool converged = false;
  /// How often the gradient was computed.
  std::size_t evaluations = 0;
};

/// Fits a model's probabilities of yes to people's answers, one for each trial, by the maximum of
/// the parameters' posterior, with weak `ParameterPriors` and the usual `Restarts`. `start`
/// overrides the starts of the parameters that it names.
///
/// Throws if `start` names no parameter of the model or is outside its bounds, if two parameters of
/// one name clash, or if at the start `p_yes` is not a probability or rules out an answer given.
/// Later, the search steps back from such points.
Fit fit(const Term& p_yes, const std::vector<Responses>& responses, const Values& start = {},
        const OptimiserSettings& settings = {});

/// The same for the answers to every trial of some lists.
inline Fit fit(const Term& p_yes, std::span<const AnsweredList> lists, const Values& start = {},
               const OptimiserSettings& settings = {}) {
  return fit(p_yes, responses_in(lists), start, settings);
}

/// How to guard against a local maximum.
struct Restarts {
  /// How many starts to climb from. All but the first are moved at random, by a standard normal
  /// step in each of a `ParameterPosterior`'s coordinates. With 0, it makes up to eight climbs,
  /// and stops once two agree on the highest maximum, to 0.1% or half a nat, and it is at no bound.
  /// It goes on for 50 evaluations at least, and begins no climb after `max_evaluations` in all.
  std::size_t starts = 0;
  std::uint64_t seed = 1;
};

/// The same for any term whose numbers sum to a log-likelihood, keeping the best of the `restarts`.
/// A random start that is impossible is passed over.
Fit fit_likelihood(const Term& log_likelihood, const Values& start = {},
                   const OptimiserSettings& settings = {}, const Restarts& restarts = {},
                   ParameterPriors priors = ParameterPriors::weak);

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

// A standard normal step from `start`, on the side away from the maximum that has been `found`, if
// any. A coordinate's step then depends on how far it has moved, and not on its position or sign.
// So a model and its mirror image, which exchanging the labels gives, reach the same maxima.
inline Numbers random_start(Numbers start, const Numbers& found, Random& random) {
  Numbers step(start.size());
  double toward = 0;
  const std::uint64_t seed = found.empty() ? 0 : random();
  for (std::size_t i = 0; i < step.size(); ++i) {
    step[i] = random.normal();
    const double moved = found.empty() ? 0 : std::round(100 * (found[i] - start[i]));
    if (moved == 0) continue;
    step[i] = std::copysign(1.0, moved) *
              Random(seed, static_cast<std::uint64_t>(std::abs(moved))).normal();
    toward += step[i] * moved;
  }
  for (std::size_t i = 0; i < step.size(); ++i) start[i] += toward > 0 ? -step[i] : step[i];
  return start;
}

// There its coordinate has no slope, so that any point looks like a maximum.
inline bool is_at_a_bound(const ParameterPosterior& posterior, const Numbers& x) {
  const Values values = posterior.values(x);
  return std::ranges::any_of(posterior.parameters(), [&](const Parameter& p) {
    const double value = values.at(p.name);
    return value - p.lower < 1e-6 * std::min(1.0, p.start - p.lower) ||
           p.upper - value < 1e-6 * std::min(1.0, p.upper - p.start);
  });
}

}  // namespace detail

MENTALESE_INLINE Fit fit(const Term& p_yes, const std::vector<Responses>& responses,
                         const Values& start, const OptimiserSettings& settings) {
  return fit_likelihood(response_log_likelihood(p_yes, responses), start, settings);
}

MENTALESE_INLINE Fit fit_likelihood(const Term& log_likelihood, const Values& start,
                                    const OptimiserSettings& settings, const Restarts& restarts,
                                    ParameterPriors priors) {
  const ParameterPosterior posterior(log_likelihood, priors);
  const Objective objective = posterior.of_parameters();
  Optimum best = maximise(objective, posterior.coordinates(start), settings);
  std::size_t evaluations = best.evaluations;
  Random random(restarts.seed, "starts");
  const bool until_agreed = restarts.starts == 0;
  OptimiserSettings rival = settings;
  for (std::size_t i = 1; i < (until_agreed ? 8 : restarts.starts); ++i) {
    if (settings.stop.stop_requested() || (until_agreed && evaluations >= settings.max_evaluations))
      break;
    Numbers x = detail::random_start(posterior.coordinates(start),
                                     until_agreed ? best.x : Numbers(), random);
    if (!detail::is_possible(objective, x)) continue;
    // The margin saves polishing the same maximum again.
    rival.to_beat = until_agreed && best.converged ? best.value + 0.1 : impossible;
    Optimum other = maximise(objective, std::move(x), rival);
    evaluations += other.evaluations;
    const bool agrees =
        std::abs(other.value - best.value) < std::max(0.5, std::abs(best.value) / 1000);
    if (other.value > std::max(best.value, rival.to_beat)) best = std::move(other);
    // A fit that takes few evaluations can afford more climbs.
    if (until_agreed && agrees && evaluations >= 50 && !detail::is_at_a_bound(posterior, best.x))
      break;
  }
  const Values values = posterior.values(best.x);
  const Numbers by_trial = log_likelihood(values);
  return {values, detail::total_of(by_trial), best.converged, evaluations};
}

}  // namespace mentalese

#endif
