#pragma once

// The posterior by Metropolis-Hastings.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <mentalese/hlot/posterior.hpp>
#include <mentalese/hlot/proposal.hpp>
#include <mentalese/hlot/start.hpp>
#include <mentalese/inference/augmented_proposal.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese::hlot {

/// A chain over the model's posterior, from `starting_hypothesis` if the prior allows that.
inline auto make_chain(const Model& model, Random random) {
  AugmentedProposal proposal(ProgramProposal(model.program_prior()), Redraw(model.theta_prior()));
  const auto prior = model.prior();
  const auto likelihood = model.likelihood();
  Hypothesis start = starting_hypothesis(model);
  for (int attempt = 0; prior(start) + likelihood(start) == impossible; ++attempt) {
    if (attempt == 100'000) detail::refuse_exemplars();
    start = proposal.draw(random);
  }
  return Chain{proposal, prior, likelihood, random, start};
}

/// How the states of the chains become a posterior.
enum class Estimate {
  /// As in the paper, each distinct pair counts once, by prior times likelihood. It is very close
  /// when the pairs kept hold most of the mass, and otherwise favours short programs.
  unique,
  /// Each pair counts by the steps spent at it. It is noisier, and has no such bias.
  visits
};

/// The most chains of one search.
inline constexpr std::size_t max_chains = 1'000;

/// The settings of `sampled_posterior`.
struct Search {
  /// For each chain.
  Budget budget{.steps = 250'000};
  std::size_t chains = 4;
  Estimate estimate = Estimate::unique;
  /// The most pairs kept: the best for each setting of the flags, or for `Estimate::visits` an even
  /// sample of each chain.
  std::size_t keep = 10'000;
  std::uint64_t seed = 1;
  /// 0 is one for each core. The result does not depend on it.
  std::size_t threads = 0;
};

namespace detail {

// Each setting of the flags keeps its own best, so that a rare one is still there to be fitted.
class BestByTheta {
 public:
  explicit BestByTheta(std::size_t keep) {
    while (best_.size() < all_thetas.size()) best_.emplace_back(keep);
  }

  void add(const Scored<Hypothesis>& state) {
    best_[index_of(theta_of(state.hypothesis))].add(state);
  }

  [[nodiscard]] std::vector<Scored<Hypothesis>> states() const {
    std::vector<Scored<Hypothesis>> all;
    for (const TopN<Hypothesis>& top : best_) {
      const auto ranked = top.ranked();
      all.insert(all.end(), ranked.begin(), ranked.end());
    }
    return all;
  }

 private:
  std::vector<TopN<Hypothesis>> best_;
};

template <Sampler S>
std::vector<Scored<Hypothesis>> best_states(S& chain, const Budget& budget, std::size_t keep) {
  BestByTheta best(keep);
  best.add(chain.current());
  run(chain, budget, [&](bool moved) {
    if (moved) best.add(chain.current());
  });
  return best.states();
}

// Between `keep / 2` and `keep` evenly spaced states, however long the run turns out to be.
template <Sampler S>
std::vector<Scored<Hypothesis>> thinned_states(S& chain, const Budget& budget, std::size_t keep) {
  std::vector<Scored<Hypothesis>> states{chain.current()};
  std::size_t stride = 1;
  std::size_t step = 0;
  run(chain, budget, [&](bool /*moved*/) {
    if (++step % stride == 0) states.push_back(chain.current());
    if (states.size() <= keep) return;
    for (std::size_t i = 1; 2 * i < states.size(); ++i) states[i] = std::move(states[2 * i]);
    states.resize((states.size() + 1) / 2);
    stride *= 2;
  });
  const auto burn_in = static_cast<std::ptrdiff_t>(states.size() / 10);
  states.erase(states.begin(), states.begin() + burn_in);
  return states;
}

}  // namespace detail

/// The posterior as several chains find it. Throws if nothing can generate the exemplars.
inline Posterior sampled_posterior(const Model& model, const Search& search = {}) {
  if (search.chains == 0 || search.chains > max_chains) {
    throw Error("the number of chains must be from 1 to ", max_chains, ", but is ", search.chains);
  }
  detail::BestByTheta unique(search.keep);
  std::vector<std::vector<Scored<Hypothesis>>> states(search.chains);
  parallel_for(search.chains, search.threads, [&](std::size_t i) {
    auto chain = make_chain(model, Random(search.seed, i));
    states[i] = search.estimate == Estimate::visits
                    ? detail::thinned_states(chain, search.budget, search.keep)
                    : detail::best_states(chain, search.budget, search.keep);
  });
  Posterior posterior(model);
  const auto add = [&](const Hypothesis& hypothesis, double log_weight) {
    posterior.add(to_program(hypothesis.base), theta_of(hypothesis), log_weight);
  };
  for (const auto& of_chain : states) {
    for (const Scored<Hypothesis>& state : of_chain) {
      if (search.estimate == Estimate::visits) add(state.hypothesis, 0);
      if (search.estimate == Estimate::unique) unique.add(state);
    }
  }
  for (const auto& state : unique.states()) add(state.hypothesis, state.log_posterior());
  return posterior;
}

}  // namespace mentalese::hlot
