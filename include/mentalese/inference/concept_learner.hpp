#pragma once

// The stock parts put together: a learner of yes/no concepts, for any Boolean grammar.

#include <cstddef>
#include <utility>

#include <mentalese/grammar/growth.hpp>
#include <mentalese/inference/chain.hpp>
#include <mentalese/inference/tabled_regenerate.hpp>
#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/priors.hpp>

namespace mentalese {

/// A learner with a tempered Dirichlet-multinomial prior and a label-noise likelihood.
struct ConceptLearner {
  LabelNoise noise{};
  double temperature = 1;
  /// The Dirichlet parameter of every rule.
  double dirichlet = 1;
  /// Larger expressions have probability zero. This prior has a heavy tail, so a chain drifts up to
  /// whatever cap there is, where nested quantifiers take too long. A search can have a higher one,
  /// and 0 leaves the cap to the method.
  std::size_t size_cap = default_size_cap;

  /// The cap under a method whose own is `usual`.
  [[nodiscard]] std::size_t size_cap_or(std::size_t usual) const {
    return size_cap > 0 ? size_cap : usual;
  }

  /// Its prior over the expressions of a grammar.
  [[nodiscard]] Tempered<DirichletPrior> prior(const RuleTable& table) const {
    return {DirichletPrior(table, dirichlet), temperature};
  }

  /// The proposal that its chains use.
  [[nodiscard]] TabledRegenerate proposal(const RuleTable& table) const {
    // With equal weights most draws from a rich grammar would run into the cap, and be wasted.
    constexpr double discount = 0.85;
    return TabledRegenerate(discounted(table, discount), size_cap_or(default_size_cap));
  }

  /// A chain over its posterior after `sets_seen` sets.
  template <Classifier C>
  [[nodiscard]] auto chain(const RuleTable& table, C classifier, const Labels& labels,
                           std::size_t sets_seen, Random random) const {
    return Chain{proposal(table), prior(table),
                 LabelLikelihood(std::move(classifier), labels, noise, sets_seen), random};
  }
};

}  // namespace mentalese
