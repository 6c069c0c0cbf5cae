#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <mentalese/fitting/hamiltonian.hpp>
#include <mentalese/fitting/optimise.hpp>
#include <mentalese/inference/convergence.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// What some draws say of one parameter. NaN stands for a figure that they do not give, as when the
/// chains never moved.
struct PosteriorSummary {
  double median = 0;
  /// The 95% highest-density interval.
  Interval interval{};
  /// Rank-normalised and folded.
  double r_hat = 0;
  /// The effective sample sizes of the mean, of the centre, and of the 5% and 95% quantiles.
  double effective_size = 0;
  double bulk_effective_size = 0;
  double tail_effective_size = 0;
};

/// The posterior of one parameter.
struct Marginal : PosteriorSummary {
  /// The draws, by chain.
  std::vector<std::vector<double>> chains{};
  /// How many trajectories diverged after warm-up, in all chains: the same for every parameter.
  /// Any at all mean that part of the posterior may have been missed.
  std::size_t divergences = 0;

  /// Whether R-hat is at most 1.01, the bulk and the tails each have 100 effective draws a chain,
  /// and no trajectory diverged.
  [[nodiscard]] bool reliable() const {
    const double enough = 100 * static_cast<double>(chains.size());
    return r_hat <= 1.01 && bulk_effective_size >= enough && tail_effective_size >= enough &&
           divergences == 0;
  }
};

namespace detail {

inline std::map<std::string, Marginal> marginals_of(const ParameterPosterior& posterior,
                                                    const Values& start,
                                                    const SamplingSettings& settings) {
  if (settings.chains == 0 || settings.draws < 4) {
    throw Error("sampling needs at least one chain of at least 4 draws");
  }
  if (!(settings.target_acceptance > 0 && settings.target_acceptance < 1)) {
    throw Error("the target acceptance must be between 0 and 1, but is ",
                settings.target_acceptance);
  }
  const Objective density = posterior.of_coordinates();
  const std::vector<HamiltonianChain> chains =
      hamiltonian_chains(density, maximise(density, posterior.coordinates(start)).x, settings);
  std::map<std::string, Marginal> marginals;
  std::size_t divergences = 0;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    divergences += chains[chain].divergences;
    for (const std::vector<double>& x : chains[chain].points) {
      for (const auto& [name, value] : posterior.values(x)) {
        marginals[name].chains.resize(settings.chains);
        marginals[name].chains[chain].push_back(value);
      }
    }
  }
  for (auto& [name, marginal] : marginals) {
    std::vector<double> all;
    for (const auto& chain : marginal.chains) all.insert(all.end(), chain.begin(), chain.end());
    std::sort(all.begin(), all.end());
    marginal.median = sorted_quantile(all, 0.5);
    marginal.interval = highest_density_interval(all);
    marginal.r_hat = r_hat(marginal.chains);
    marginal.effective_size = effective_sample_size(marginal.chains);
    marginal.bulk_effective_size = bulk_effective_sample_size(marginal.chains);
    marginal.tail_effective_size = tail_effective_sample_size(marginal.chains);
    marginal.divergences = divergences;
  }
  return marginals;
}

}  // namespace detail

/// Samples the posterior of a model's parameters by Hamiltonian Monte Carlo, and gives each one's
/// marginal by name. `p_yes`, `responses` and `start` are as for `fit`, whose values make a good
/// start. Throws as `fit` does, and unless there is a chain of at least 4 draws.
inline std::map<std::string, Marginal> sample_parameters(
    const Term& p_yes, const std::vector<Responses>& responses, const Values& start = {},
    const SamplingSettings& settings = {}, ParameterPriors priors = ParameterPriors::weak) {
  return detail::marginals_of(ParameterPosterior(response_log_likelihood(p_yes, responses), priors),
                              start, settings);
}

}  // namespace mentalese
