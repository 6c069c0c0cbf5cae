#pragma once

// From several chains to a weighted list of hypotheses.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/inference/run.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// How the states of the chains become a posterior.
enum class PosteriorEstimate {
  /// Each distinct hypothesis counts once, by prior times likelihood. It is very close when those
  /// kept hold most of the mass, and otherwise favours short programs.
  unique,
  /// Each counts by the steps spent at it. It is noisier, and has no such bias.
  visits
};

/// The settings of `sample_weighted` and `sampled_posterior`.
struct PosteriorSampling {
  /// The most chains.
  static constexpr std::size_t max_chains = 1'000;

  /// For each chain.
  Budget budget{.steps = 250'000};
  std::size_t chains = 4;
  PosteriorEstimate estimate = PosteriorEstimate::unique;
  /// The most hypotheses kept: the best for each setting of theta, or for `visits` an even sample
  /// of each chain.
  std::size_t keep = 10'000;
  std::uint64_t seed = 1;
  /// 0 is one for each core. The result does not depend on it.
  std::size_t threads = 0;
};

namespace detail {

// Each setting keeps its own best, so that a rare one is still there to be fitted.
template <class Hypothesis>
class BestBySetting {
 public:
  explicit BestBySetting(std::size_t keep) : keep_(keep) {}

  void add(std::size_t setting, const Scored<Hypothesis>& state) {
    best_.try_emplace(setting, keep_).first->second.add(state);
  }

  [[nodiscard]] std::vector<Scored<Hypothesis>> states() const {
    std::vector<Scored<Hypothesis>> all;
    for (const auto& [setting, top] : best_) {
      for (auto& state : top.ranked()) all.push_back(std::move(state));
    }
    return all;
  }

 private:
  std::size_t keep_;
  std::map<std::size_t, TopN<Hypothesis>> best_;
};

// Between `keep / 2` and `keep` evenly spaced states, however long the run turns out to be.
template <Sampler S>
auto thinned_states(S& chain, const Budget& budget, std::size_t keep) {
  std::vector<Scored<typename S::hypothesis_type>> states{chain.current()};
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

/// Runs chains, each from `make_chain(random)`, and then calls `add(hypothesis, log_weight)` with
/// what they kept. `setting_of(hypothesis)` numbers its setting of theta. The first two may be
/// called from several threads. Throws unless there are from 1 to `max_chains`, and `keep` is at
/// least 1.
template <std::invocable<Random> MakeChain, class SettingOf, class Add,
          class H = typename std::invoke_result_t<MakeChain, Random>::hypothesis_type>
requires std::invocable<SettingOf, const H&> && std::invocable<Add, const H&, double>
void sample_weighted(const PosteriorSampling& sampling, const MakeChain& make_chain,
                     const SettingOf& setting_of, const Add& add) {
  if (sampling.chains == 0 || sampling.chains > PosteriorSampling::max_chains) {
    throw Error("the number of chains must be from 1 to ", PosteriorSampling::max_chains,
                ", but is ", sampling.chains);
  }
  if (sampling.keep == 0) throw Error("the number of hypotheses to keep must be at least 1");
  const bool by_visits = sampling.estimate == PosteriorEstimate::visits;
  std::vector<std::vector<Scored<H>>> states(sampling.chains);
  parallel_for(sampling.chains, sampling.threads, [&](std::size_t i) {
    auto chain = make_chain(Random(sampling.seed, i));
    if (by_visits) {
      states[i] = detail::thinned_states(chain, sampling.budget, sampling.keep);
      return;
    }
    detail::BestBySetting<H> best(sampling.keep);
    const auto note = [&](bool moved) {
      if (moved) best.add(setting_of(chain.current().hypothesis), chain.current());
    };
    note(true);
    run(chain, sampling.budget, note);
    states[i] = best.states();
  });
  detail::BestBySetting<H> unique(sampling.keep);
  for (const auto& of_chain : states) {
    for (const Scored<H>& state : of_chain) {
      by_visits ? add(state.hypothesis, 0.0) : unique.add(setting_of(state.hypothesis), state);
    }
  }
  for (const Scored<H>& state : unique.states()) add(state.hypothesis, state.log_posterior());
}

}  // namespace mentalese
