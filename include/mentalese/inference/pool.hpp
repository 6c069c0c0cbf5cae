#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include <mentalese/inference/run.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// Independent samplers that run side by side. The number of threads changes no result.
template <Sampler S>
class Pool {
 public:
  /// What it samples.
  using hypothesis_type = typename S::hypothesis_type;

  /// Holds `make(0)` to `make(count - 1)`, which each need a stream of their own, such as
  /// `Random(seed, i)`. They run on up to `threads` threads (0: one for each core). By default they
  /// take every core only if the prior and likelihood are made of the library's own parts, since
  /// copies of a lambda may share scratch space.
  template <std::invocable<std::size_t> Make>
  Pool(std::size_t count, Make make, std::size_t threads = detail::is_self_contained<S> ? 0 : 1)
      : threads_(threads) {
    if (count == 0) throw Error("a pool needs at least one sampler");
    samplers_.reserve(count);
    for (std::size_t i = 0; i < count; ++i) samplers_.push_back(make(i));
  }

  /// The samplers.
  [[nodiscard]] std::span<S> samplers() { return samplers_; }
  /// The samplers, to read.
  [[nodiscard]] std::span<const S> samplers() const { return samplers_; }

  /// Steps every sampler equally often, and returns how often: `budget.steps` is for each, and
  /// `budget.seconds` for all. After a step of sampler i, its thread calls `visit(i, moved)`.
  template <std::invocable<std::size_t, bool> Visit>
  std::size_t run(const Budget& budget, const Visit& visit) {
    // Rounds are long enough to repay starting the threads, and short enough to stop promptly.
    constexpr double round_seconds = 0.02;
    return detail::run_in_batches(budget, round_seconds, [&](std::size_t steps) {
      parallel_for(samplers_.size(), threads_, [&](std::size_t i) {
        for (std::size_t step = 0; step < steps; ++step) visit(i, samplers_[i].step());
      });
    });
  }

  /// Runs, and gives `statistic(state)` after each step of each sampler, as `r_hat` takes them.
  template <std::invocable<const Scored<hypothesis_type>&> Statistic>
  std::vector<std::vector<double>> traces(const Budget& budget, const Statistic& statistic) {
    std::vector<std::vector<double>> result(samplers_.size());
    run(budget, [&](std::size_t i, bool /*moved*/) {
      result[i].push_back(static_cast<double>(statistic(samplers_[i].current())));
    });
    return result;
  }

 private:
  std::vector<S> samplers_;
  std::size_t threads_;
};

template <class Make>
Pool(std::size_t, Make, std::size_t = 0) -> Pool<std::invoke_result_t<Make&, std::size_t>>;

/// The `count` best hypotheses that any sampler of a pool reaches, with the visits of them all.
template <Sampler S>
auto best_of(Pool<S>& pool, const Budget& budget, std::size_t count) {
  using Top = TopN<typename S::hypothesis_type>;
  std::vector<Top> tops;
  for (const S& sampler : pool.samplers()) tops.emplace_back(count).add(sampler.current(), 0);
  pool.run(budget, [&](std::size_t i, bool moved) {
    moved ? tops[i].add(pool.samplers()[i].current()) : tops[i].revisit();
  });
  Top merged(count);
  for (const Top& top : tops) {
    for (const auto& found : top.ranked()) merged.add(found, found.visits);
  }
  return merged.ranked();
}

}  // namespace mentalese
