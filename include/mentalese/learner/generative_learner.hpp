#pragma once

// "Does this item belong with these exemplars?", as a term in a generative model's parameters.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <mentalese/fitting/term.hpp>
#include <mentalese/inference/generative_model.hpp>

namespace mentalese {

/// What one group of people saw, and the items that they were then asked about.
struct ExemplarSet {
  std::vector<SymbolRow> exemplars;
  std::vector<SymbolRow> items;
};

namespace detail {
class GenerativeBeliefs;
}  // namespace detail

/// Ideal learners who each see one set of exemplars. Programs are run once, when it is made; a
/// belief and its gradient then cost one sum over those that explain each set.
class GenerativeLearner {
 public:
  /// Considers every program of the model's grammar, on `threads` threads or on every core for 0.
  /// Throws as `exact_posterior` does.
  GenerativeLearner(const GenerativeModel& model, std::span<const ExemplarSet> sets,
                    std::size_t threads = 0);
  /// Considers only `programs`, such as the best of some searches. Repeats count once, and those
  /// that the grammar rules out not at all.
  GenerativeLearner(const GenerativeModel& model, std::span<const Expression> programs,
                    std::span<const ExemplarSet> sets, std::size_t threads = 0);

  /// For each item of each set in turn, the posterior of the concepts that can generate it.
  /// `weights` has a term for each rule, and `theta` one for each flag's probability; it throws for
  /// other numbers. The likelihood is raised to `power`: below 1, the size principle is weaker.
  /// What had probability 0 in the model stays out. When evaluated, it throws unless each term is
  /// one number in its range, and some concept of each set is possible.
  [[nodiscard]] Term belief(std::vector<Term> weights, const std::vector<Term>& theta,
                            const Term& power = 1.0) const;

 private:
  std::shared_ptr<const detail::GenerativeBeliefs> beliefs_;
};

/// One term for each rule: a parameter with a Gamma(2, 1) prior, named as `describe` prints the
/// rule. A rule of weight 0, or with no rival anywhere, keeps its weight as a constant.
std::vector<Term> rule_parameters(const CappedPcfg& grammar);

/// One term for each flag: a probability with its name, and a flat prior. A flag of probability 0
/// or 1 keeps that as a constant.
std::vector<Term> theta_parameters(const GenerativeModel& model);

/// The model with the weights and flags that `values` names, as those two functions name them.
/// Other values are ignored. Throws if a weight is negative or not finite.
GenerativeModel with_values(GenerativeModel model, const Values& values);

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/learner/impl/generative_learner.hpp>
#endif
