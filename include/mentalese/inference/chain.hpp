#pragma once

#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include <range/v3/iterator/unreachable_sentinel.hpp>

#include <mentalese/inference/proposal.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/error.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {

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
  /// Proposals whose score was NaN. They are rejected, as if impossible.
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
      if (std::isfinite(current_.log_posterior())) return;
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
    const std::optional<double> log_ratio =
        proposal_(current_.hypothesis, candidate_.hypothesis, random_);
    if (!log_ratio) return false;
    candidate_.log_prior = prior_(std::as_const(candidate_.hypothesis));
    if (candidate_.log_prior == impossible) return false;
    // The gain in log-likelihood that acceptance needs.
    const double needed =
        random_.log_uniform() - *log_ratio - (candidate_.log_prior - current_.log_prior);
    if constexpr (BoundedLikelihood<TheLikelihood>) {
      if (gain(likelihood_.upper_bound()) <= needed) return false;
    }
    candidate_.log_likelihood = likelihood_(std::as_const(candidate_.hypothesis));
    if (!(candidate_.log_posterior() < -impossible)) [[unlikely]] {
      return reject_not_a_number();
    }
    if (!(gain(candidate_.log_likelihood) > needed)) return false;
    std::swap(current_, candidate_);
    ++counts_.moves;
    return true;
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
  }

  /// Samples from prior * likelihood^power from now on. Reported scores stay untempered.
  void set_likelihood_power(double power) {
    if (!(power >= 0 && power < -impossible)) {
      throw Error("the power of the likelihood must be finite and at least 0, but is ", power);
    }
    power_ = power;
  }

  /// The range begins at the current state.
  SampleIterator<Chain> begin() { return SampleIterator<Chain>(*this); }
  /// The range never ends.
  static ranges::unreachable_sentinel_t end() { return {}; }

 private:
  [[nodiscard]] double gain(double log_likelihood) const {
    return power_ * (log_likelihood - current_.log_likelihood);
  }

  bool reject_not_a_number() {
    if (!std::isnan(candidate_.log_posterior())) {
      throw Error("a hypothesis has an infinite score, so the posterior is not a distribution");
    }
    ++counts_.not_a_number;
    return false;
  }

  Propose proposal_;
  ThePrior prior_;
  TheLikelihood likelihood_;
  Random random_;
  Scored<hypothesis_type> current_;
  Scored<hypothesis_type> candidate_;
  ChainCounts counts_;
  double power_ = 1;
};

}  // namespace mentalese
