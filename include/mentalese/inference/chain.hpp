#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include <range/v3/iterator/unreachable_sentinel.hpp>

#include <mentalese/inference/proposal.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {
namespace detail {

// Remembers, for recent moves from recent states, a bound on the log of the acceptance ratio. A
// chain mostly revisits a few states and turns down the same moves again. The memory is only a
// shortcut to those rejections: with or without it, the chain takes the same path.
class MoveMemory {
 public:
  explicit MoveMemory(bool is_used) : entries_(is_used ? slots : 0) {}

  void set_state(std::uint64_t hash) { state_ = hash; }

  [[nodiscard]] bool rejects(std::uint64_t move, double log_uniform) const {
    // What is left after the tag cancels is the bound, and any other tag leaves something larger.
    const std::uint64_t bound = entries_[slot(move)] ^ tag(move);
    const auto draw = static_cast<std::uint64_t>(static_cast<std::int64_t>(log_uniform * -scale));
    return draw < (bound < slots ? bound : 0);
  }

  void remember(std::uint64_t move, double log_bound) {
    const double scaled =
        log_bound < 0 ? std::min(log_bound * -scale, static_cast<double>(slots - 1)) : 0;
    entries_[slot(move)] =
        tag(move) | static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled));
  }

 private:
  static constexpr std::uint64_t slots = 1U << 15U;
  static constexpr double scale = 1024;  // a bound is kept in units of -1/scale

  // A state's moves lie side by side, so that the common ones share a few cache lines.
  [[nodiscard]] std::uint64_t slot(std::uint64_t move) const { return (state_ + move) % slots; }
  // The rest of the key. Its low bits are free to hold the bound.
  [[nodiscard]] std::uint64_t tag(std::uint64_t move) const { return state_ + move - slot(move); }

  std::vector<std::uint64_t> entries_;
  std::uint64_t state_ = 0;
};

}  // namespace detail

/// Something that takes steps between scored hypotheses. `step` says whether it moved.
template <class S>
concept Sampler = requires(S& sampler) {
  { sampler.step() } -> std::same_as<bool>;
  sampler.current().log_posterior();
};

/// Makes a sampler an endless input range of its states: advancing takes one step.
template <class S>
class SampleIterator {
 public:
  /// For the iterator concepts.
  using difference_type = std::ptrdiff_t;
  /// A scored hypothesis.
  using value_type = Scored<typename S::hypothesis_type>;
  /// The range can be passed over only once.
  using iterator_category = std::input_iterator_tag;

  /// Refers to no sampler.
  SampleIterator() = default;
  /// Refers to a sampler.
  explicit SampleIterator(S& sampler) : sampler_(&sampler) {}

  /// The current state.
  const value_type& operator*() const { return sampler_->current(); }
  /// Takes a step.
  SampleIterator& operator++() {
    sampler_->step();
    return *this;
  }
  /// Takes a step.
  void operator++(int) { sampler_->step(); }

 private:
  S* sampler_ = nullptr;
};

/// What a chain has done so far.
struct ChainCounts {
  /// Every proposal, whatever became of it.
  std::size_t steps = 0;
  /// Proposals that were accepted and changed the state.
  std::size_t moves = 0;
  /// Proposals whose score was found to be NaN. They are rejected, as if impossible.
  std::size_t not_a_number = 0;
};

/// A Metropolis-Hastings chain. It is also a range-v3 range of `Scored` hypotheses, as in
/// `chain | drop(burn) | stride(thin) | take(n)`. With the stock parts a step allocates nothing.
template <Proposal Propose, Prior<hypothesis_t<Propose>> ThePrior,
          Likelihood<hypothesis_t<Propose>> TheLikelihood>
class Chain {
 public:
  /// What it samples.
  using hypothesis_type = hypothesis_t<Propose>;

  /// The most draws that are tried in search of a start.
  static constexpr int start_attempts = 100'000;

  /// Starts from the proposal's first draw that has a finite score. Throws if none is found.
  Chain(Propose proposal, ThePrior prior, TheLikelihood likelihood,
        Random random) requires StartingProposal<Propose> : proposal_(std::move(proposal)),
                                                            prior_(std::move(prior)),
                                                            likelihood_(std::move(likelihood)),
                                                            random_(random) {
    int not_a_number = 0;
    for (int attempt = 0; attempt < start_attempts; ++attempt) {
      current_ = score(proposal_.draw(random_));
      if (std::isfinite(current_.log_posterior())) {
        note_state();
        return;
      }
      not_a_number += std::isnan(current_.log_posterior()) ? 1 : 0;
    }
    throw Error(
        "none of ", start_attempts, " random hypotheses had a finite score (", not_a_number,
        " were NaN): check the likelihood, or give the chain a start that explains the data");
  }

  /// Starts from `start`. Throws if its score is not finite.
  Chain(Propose proposal, ThePrior prior, TheLikelihood likelihood, Random random,
        hypothesis_type start)
      : proposal_(std::move(proposal)),
        prior_(std::move(prior)),
        likelihood_(std::move(likelihood)),
        random_(random) {
    move_to(score(std::move(start)));
  }

  /// Makes one proposal, and says whether the chain moved.
  bool step() {
    ++counts_.steps;
    const double log_uniform = random_.log_uniform();
    if constexpr (NamedProposal<Propose>) {
      const auto move = proposal_.choose(current_.hypothesis, random_);
      return !memory_.rejects(move.name, log_uniform) && try_named(move, log_uniform);
    } else {
      const std::optional<double> log_ratio =
          proposal_(current_.hypothesis, candidate_.hypothesis, random_);
      return move_if(log_ratio && judge_candidate(*log_ratio, log_uniform) > log_uniform);
    }
  }

  /// The current state.
  [[nodiscard]] const Scored<hypothesis_type>& current() const { return current_; }
  /// What the chain has done so far.
  [[nodiscard]] const ChainCounts& counts() const { return counts_; }
  /// The chain's own copy of the proposal.
  [[nodiscard]] const Propose& proposal() const { return proposal_; }

  /// Scores a hypothesis with the chain's prior and likelihood.
  Scored<hypothesis_type> score(hypothesis_type hypothesis) {
    const double log_prior = prior_(std::as_const(hypothesis));
    const double log_likelihood =
        log_prior == impossible ? impossible : likelihood_(std::as_const(hypothesis));
    return {std::move(hypothesis), log_prior, log_likelihood};
  }

  /// Jumps to a state that was scored by this prior and likelihood. Throws if it is not finite.
  void move_to(const Scored<hypothesis_type>& state) {
    if (!std::isfinite(state.log_posterior())) {
      throw Error("a chain cannot start at a hypothesis whose log posterior is ",
                  state.log_posterior());
    }
    current_ = state;
    note_state();
  }

  /// Samples from prior * likelihood^power from now on. Reported scores stay untempered.
  void set_likelihood_power(double power) {
    if (!(power >= 0 && power < -impossible)) {
      throw Error("the power of the likelihood must be finite and at least 0, but is ", power);
    }
    power_ = power;
    note_state();
  }

  /// The range begins at the current state.
  SampleIterator<Chain> begin() { return SampleIterator<Chain>(*this); }
  /// The range never ends.
  static ranges::unreachable_sentinel_t end() { return {}; }

 private:
  template <class Move>
  [[gnu::noinline]] bool try_named(Move move, double log_uniform) {
    const std::optional<ProposedEdit> edit = proposal_.draft(move, current_.hypothesis, random_);
    const double bound = edit ? judge_edit(*edit, log_uniform) : impossible;
    if (proposal_.is_settled(move)) memory_.remember(move.name, bound);
    return move_if(bound > log_uniform);
  }

  // Both judges give the log of the acceptance ratio, and leave the candidate scored. If it is sure
  // to be rejected, they may stop at an upper bound.
  double judge_edit(const ProposedEdit& edit, double log_uniform) {
    if constexpr (IncrementalPrior<ThePrior>) {
      if (!has_focus_) focus();
      const double rounding = 1e-9 * (1 + std::abs(current_.log_prior));
      candidate_.log_prior =
          current_.log_prior + rounding + prior_.change(current_.hypothesis, edit);
      if (std::isfinite(candidate_.log_prior)) [[likely]] {
        double bound = best_case(edit.log_ratio);
        if (bound <= log_uniform) return bound;
        const bool is_known = score_in_place(edit);
        if (!is_known) proposal_.apply(edit, current_.hypothesis, candidate_.hypothesis);
        bound = is_known ? log_acceptance(edit.log_ratio, candidate_.log_likelihood)
                         : with_data(edit.log_ratio, log_uniform);
        if (!(bound > log_uniform)) return bound;
        if (is_known) proposal_.apply(edit, current_.hypothesis, candidate_.hypothesis);
        // Afresh, so that a score never depends on the path that led to it.
        candidate_.log_prior = prior_(std::as_const(candidate_.hypothesis));
        return log_acceptance(edit.log_ratio, candidate_.log_likelihood);
      }
    }
    proposal_.apply(edit, current_.hypothesis, candidate_.hypothesis);
    return judge_candidate(edit.log_ratio, log_uniform);
  }

  void focus() {
    prior_.focus(current_.hypothesis);
    if constexpr (IncrementalLikelihood<TheLikelihood>) likelihood_.focus(current_.hypothesis);
    has_focus_ = true;
  }

  // Whether the candidate's likelihood could be had without building it.
  bool score_in_place(const Edit& edit) {
    if constexpr (IncrementalLikelihood<TheLikelihood>) {
      candidate_.log_likelihood = likelihood_.after(current_.hypothesis, edit);
      return candidate_.log_likelihood < -impossible;  // NaN fails too
    } else {
      return false;
    }
  }

  double judge_candidate(double log_ratio, double log_uniform) {
    candidate_.log_prior = prior_(std::as_const(candidate_.hypothesis));
    if (candidate_.log_prior == impossible) return impossible;
    const double bound = best_case(log_ratio);
    return bound <= log_uniform ? bound : with_data(log_ratio, log_uniform);
  }

  [[nodiscard]] double best_case(double log_ratio) const {
    if constexpr (BoundedLikelihood<TheLikelihood>) {
      return log_acceptance(log_ratio, likelihood_.upper_bound());
    } else {
      return -impossible;
    }
  }

  // The candidate's log-likelihood, or a bound on it that is sure to be rejected.
  double likelihood_or_bound([[maybe_unused]] double log_ratio,
                             [[maybe_unused]] double log_uniform) {
    if constexpr (CutoffLikelihood<TheLikelihood, hypothesis_type>) {
      const double needed = log_uniform - log_acceptance(log_ratio, current_.log_likelihood);
      const double cutoff = power_ > 0 ? current_.log_likelihood + needed / power_ : impossible;
      const double found = likelihood_.unless_below(std::as_const(candidate_.hypothesis), cutoff);
      // Only rounding can let a bound that is below the cutoff pass.
      if (!(found < cutoff && log_acceptance(log_ratio, found) > log_uniform)) return found;
    }
    return likelihood_(std::as_const(candidate_.hypothesis));
  }

  double with_data(double log_ratio, double log_uniform) {
    candidate_.log_likelihood = likelihood_or_bound(log_ratio, log_uniform);
    if (candidate_.log_posterior() == -impossible) [[unlikely]] {
      throw Error("a hypothesis has an infinite score, so the posterior is not a distribution");
    }
    if (std::isnan(candidate_.log_posterior())) [[unlikely]]
      ++counts_.not_a_number;
    return log_acceptance(log_ratio, candidate_.log_likelihood);  // NaN fails every comparison
  }

  [[nodiscard]] double log_acceptance(double log_ratio, double log_likelihood) const {
    return log_ratio + (candidate_.log_prior - current_.log_prior) +
           power_ * (log_likelihood - current_.log_likelihood);
  }

  bool move_if(bool accepted) {
    if (!accepted) return false;
    std::swap(current_, candidate_);
    note_state();
    ++counts_.moves;
    if constexpr (ListeningProposal<Propose>) proposal_.accepted();
    return true;
  }

  void note_state() {
    if constexpr (NamedProposal<Propose>) {
      has_focus_ = false;
      memory_.set_state(mix(std::hash<hypothesis_type>{}(current_.hypothesis),
                            std::bit_cast<std::uint64_t>(power_)));
    }
  }

  Propose proposal_;
  ThePrior prior_;
  TheLikelihood likelihood_;
  Random random_;
  Scored<hypothesis_type> current_;
  Scored<hypothesis_type> candidate_;
  ChainCounts counts_;
  double power_ = 1;
  bool has_focus_ = false;
  detail::MoveMemory memory_{NamedProposal<Propose>};
};

template <class Propose, class P, class L>
inline constexpr bool detail::is_self_contained<Chain<Propose, P, L>> =
    (detail::is_self_contained<P> && detail::is_self_contained<L>);

/// Turns a prior or likelihood that would change its hypothesis into one compile error.
template <Proposal Propose, class P, class L, class... Start, class H = hypothesis_t<Propose>>
requires(detail::MistakenModel<P, L, H>) Chain(Propose, P, L, Random, Start...)
->Chain<Propose, detail::Refused<H>, detail::Refused<H>>;

}  // namespace mentalese
