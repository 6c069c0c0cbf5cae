#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/chain.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// The chains of parallel tempering, and how they run.
struct Ladder {
  /// The longest `swap_interval`.
  static constexpr std::size_t max_swap_interval = 1'000'000;

  /// Each chain's power of the likelihood. They fall from 1, and stay at or above 0.
  std::vector<double> powers{1, 0.5, 0.25, 0.125};
  /// The steps that each chain takes between swaps.
  std::size_t swap_interval = 10;
  /// 0 is one for each core. Threads start at each swap, so they repay only intervals that take
  /// a millisecond or more. They change no result.
  std::size_t threads = 1;

  /// Throws if a member is out of range.
  void check() const {
    const auto out_of_order = [](double colder, double hotter) { return !(hotter < colder); };
    if (powers.empty() || powers.front() != 1 || powers.back() < 0 ||
        std::adjacent_find(powers.begin(), powers.end(), out_of_order) != powers.end()) {
      throw Error("a ladder's powers must fall from 1 and stay at or above 0, but are {",
                  listed(powers), "}");
    }
    if (swap_interval == 0 || swap_interval > max_swap_interval) {
      throw Error("the swap interval must be from 1 to ", max_swap_interval, ", but is ",
                  swap_interval);
    }
  }
};

/// Parallel tempering: chains on flattened likelihoods cross between modes, and hand their states
/// down. It is a sampler and a range like `Chain`, whose states are those of the cold chain alone.
template <Proposal Propose, Prior<hypothesis_t<Propose>> ThePrior,
          Likelihood<hypothesis_t<Propose>> TheLikelihood>
class Tempering {
 public:
  /// What it samples.
  using hypothesis_type = hypothesis_t<Propose>;
  /// One rung of the ladder.
  using chain_type = Chain<Propose, ThePrior, TheLikelihood>;

  /// Makes each chain as `Chain` does, from its own draw or from `start` if that is given.
  template <std::convertible_to<hypothesis_type>... Start>
  requires(sizeof...(Start) <= 1)
      // NOLINTNEXTLINE(*-value-param): by value, a function decays to a pointer
      Tempering(Propose proposal, ThePrior prior, TheLikelihood likelihood, Random random,
                Ladder ladder = {}, const Start&... start)
      : ladder_(std::move(ladder)), random_(random) {
    ladder_.check();
    chains_.reserve(ladder_.powers.size());
    for (const double power : ladder_.powers) {
      chains_.emplace_back(proposal, prior, likelihood, Random(random_()), start...)
          .set_likelihood_power(power);
    }
    swaps_.resize(chains_.size() - 1);
    record_.resize(ladder_.swap_interval);
    next_ = record_.size();
    current_ = chains_.front().current();
  }

  /// Gives the cold chain's next state, and says whether it moved.
  bool step() {
    if (next_ == record_.size()) run_round();
    Step& step = record_[next_++];
    if (step.moved) std::swap(current_, step.state);
    return step.moved;
  }

  /// The cold chain's state.
  [[nodiscard]] const Scored<hypothesis_type>& current() const { return current_; }
  /// The chains, coldest first. They are up to one swap interval ahead of `current`.
  [[nodiscard]] std::span<const chain_type> chains() const { return chains_; }
  /// The record of swaps between each chain and the next. A rate near 0 asks for a rung between.
  [[nodiscard]] const std::vector<Acceptance>& swaps() const { return swaps_; }

  /// The range begins at the current state.
  SampleIterator<Tempering> begin() { return SampleIterator<Tempering>(*this); }
  /// The range never ends.
  static ranges::unreachable_sentinel_t end() { return {}; }

 private:
  struct Step {
    bool moved = false;
    Scored<hypothesis_type> state{};  // kept only if it moved
  };

  // The chains run a whole interval apart from each other, and the cold one is replayed afterwards.
  void run_round() {
    const bool cold_swapped = swap_neighbours();
    parallel_for(chains_.size(), ladder_.threads, [&](std::size_t rung) {
      chain_type& chain = chains_[rung];
      for (std::size_t i = 0; i < record_.size(); ++i) {
        const bool moved = chain.step();
        if (rung > 0) continue;
        record_[i].moved = moved || (i == 0 && cold_swapped);
        if (record_[i].moved) record_[i].state = chain.current();
      }
    });
    next_ = 0;
  }

  // Even and odd pairs take turns, which carries a state along the ladder faster than chance would.
  bool swap_neighbours() {
    bool cold_swapped = false;
    for (std::size_t rung = rounds_++ % 2; rung < swaps_.size(); rung += 2) {
      chain_type& colder = chains_[rung];
      chain_type& hotter = chains_[rung + 1];
      ++swaps_[rung].tried;
      const double log_ratio = (ladder_.powers[rung] - ladder_.powers[rung + 1]) *
                               (hotter.current().log_likelihood - colder.current().log_likelihood);
      if (random_.log_uniform() >= log_ratio) continue;
      ++swaps_[rung].accepted;
      spare_ = colder.current();
      colder.move_to(hotter.current());
      hotter.move_to(spare_);
      cold_swapped = cold_swapped || rung == 0;
    }
    return cold_swapped;
  }

  Ladder ladder_;
  Random random_;
  std::vector<chain_type> chains_;
  std::vector<Acceptance> swaps_;
  std::vector<Step> record_;
  std::size_t next_ = 0;
  std::size_t rounds_ = 0;
  Scored<hypothesis_type> current_;
  Scored<hypothesis_type> spare_;
};

template <class Propose, class P, class L>
inline constexpr bool detail::is_self_contained<Tempering<Propose, P, L>> =
    detail::is_self_contained<Chain<Propose, P, L>>;

}  // namespace mentalese
