#pragma once

// Concepts as programs that generate their exemplars: the model, and its posterior.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <mentalese/inference/posterior_sampling.hpp>
#include <mentalese/inference/row_posterior.hpp>
#include <mentalese/model/augmented.hpp>
#include <mentalese/model/capped_pcfg.hpp>

namespace mentalese {

/// A flag of theta: a choice that goes with a whole program, such as whether rotation matters.
struct ThetaFlag {
  std::string name;
  /// The prior probability that it is set.
  double probability = 0.5;
};

/// A learner for whom a concept is a program and a setting of theta, which together generated each
/// exemplar independently. So a concept with fewer outputs is likelier: the size principle.
struct GenerativeModel {
  /// The most flags of theta.
  static constexpr std::size_t max_flags = 10;

  /// The prior over programs.
  CappedPcfg grammar;
  /// Independent flags. There may be none.
  std::vector<ThetaFlag> theta;
  /// What a program generates, given a 0 or 1 for each flag, and the exemplars. It usually calls
  /// `row_distribution`, and may be called from several threads.
  std::function<RowDistribution(const Expression&, const Assignment& theta,
                                const std::vector<SymbolRow>& exemplars)>
      outputs;
  /// A program that explains most exemplars, for chains to start from. Where it does not, they
  /// start from draws from the prior.
  std::optional<Expression> start{};
  /// The most nodes of a program that a chain visits.
  std::size_t size_cap = max_size_cap;
};

/// The symbols that some rows hold, a bit for each. Throws for one that is not below
/// `max_row_symbols`.
inline std::uint64_t symbols_in(const std::vector<SymbolRow>& rows) {
  std::uint64_t symbols = 0;
  for (const SymbolRow& row : rows) {
    for (const std::size_t symbol : row) {
      if (symbol >= max_row_symbols) throw Error("there is no symbol number ", symbol);
      symbols |= detail::bit_at(symbol);
    }
  }
  return symbols;
}

namespace detail {

// Of equally short programs, the one that names its variables in order reads best.
struct ShorterProgram {
  bool operator()(const Augmented<>& a, const Augmented<>& b) const;
};

struct ThetaSetting {
  std::size_t number;
  Assignment flags;
  double log_prior;
};

// Those of positive probability. It checks the model first.
std::vector<ThetaSetting> possible_settings(const GenerativeModel& model);

double log_likelihood_of(const RowDistribution& outputs, const std::vector<SymbolRow>& exemplars);

}  // namespace detail

/// A posterior over programs and their flags. In the number of a setting, flag `i` is bit `i`.
using GenerativePosterior = RowPosterior<Augmented<>, detail::ShorterProgram>;

/// The posterior by listing every program. Throws at once if `CappedPcfg::for_each` does, if the
/// model lacks `outputs`, or if its theta has over `max_flags`, two of one name or a probability
/// outside 0 to 1. It also throws if nothing can generate the exemplars.
GenerativePosterior exact_posterior(const GenerativeModel& model,
                                    const std::vector<SymbolRow>& exemplars);

/// The posterior as chains find it, with `CappedRegenerate`, `LetMoves` and `Redraw`. Throws for a
/// faulty model as above, if a chain finds no start, and as `sample_weighted` does.
GenerativePosterior sampled_posterior(const GenerativeModel& model,
                                      const std::vector<SymbolRow>& exemplars,
                                      const PosteriorSampling& sampling = {});

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/inference/impl/generative_model.hpp>
#endif
