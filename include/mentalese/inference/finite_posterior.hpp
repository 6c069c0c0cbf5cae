#pragma once

// Exact inference over a finite set of hypotheses.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// The posterior probability of each hypothesis, if these are all that there are.
template <class Hypothesis, Prior<Hypothesis> P, Likelihood<Hypothesis> L>
std::vector<double> posterior(const std::vector<Hypothesis>& hypotheses, P prior, L likelihood) {
  std::vector<double> scores;
  scores.reserve(hypotheses.size());
  for (const Hypothesis& hypothesis : hypotheses) {
    scores.push_back(prior(hypothesis) + likelihood(hypothesis));
  }
  return normalise(std::move(scores));
}

/// An ideal learner with a finite set of hypotheses, who sees a list's labels one set at a time.
class FiniteLearner {
 public:
  /// Evaluates each hypothesis once, on the classifier's inputs.
  template <Prior<Expression> P, Classifier C>
  FiniteLearner(std::span<const Expression> hypotheses, P prior, const C& classifier, Labels labels,
                const LabelNoise& noise)
      : FiniteLearner(hypotheses, std::vector<double>(hypotheses.size()), classifier,
                      std::move(labels), noise) {
    for (std::size_t i = 0; i < hypotheses.size(); ++i) log_priors_[i] = prior(hypotheses[i]);
  }

  /// The same, given each hypothesis's log prior.
  template <Classifier C>
  FiniteLearner(std::span<const Expression> hypotheses, std::vector<double> log_priors,
                const C& classifier, Labels labels, const LabelNoise& noise)
      : labels_(std::move(labels)), noise_(noise), log_priors_(std::move(log_priors)) {
    if (log_priors_.size() != hypotheses.size()) {
      throw Error("there are ", log_priors_.size(), " priors for ", hypotheses.size(),
                  " hypotheses");
    }
    for (const Expression& hypothesis : hypotheses)
      classifier(hypothesis, extensions_.emplace_back());
  }

  /// What each hypothesis says of each input.
  [[nodiscard]] const std::vector<Bits>& extensions() const { return extensions_; }

  /// The log-likelihood of each hypothesis after `sets_seen` sets.
  [[nodiscard]] std::vector<double> log_likelihoods(std::size_t sets_seen) const {
    const LabelScore score(labels_, noise_, sets_seen);
    std::vector<double> scores;
    for (const Bits& extension : extensions_) scores.push_back(score(extension));
    return scores;
  }

  /// The posterior probability of each hypothesis after `sets_seen` sets.
  [[nodiscard]] std::vector<double> posterior(std::size_t sets_seen) const {
    std::vector<double> scores = log_likelihoods(sets_seen);
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += log_priors_[i];
    return normalise(std::move(scores));
  }

  /// For each input, the probability of a true label given the earlier sets.
  [[nodiscard]] std::vector<double> predictions() const {
    std::vector<double> result;
    for (std::size_t set = 0; set < labels_.sets(); ++set) {
      const std::vector<double> belief = posterior(set);
      for (std::size_t input = labels_.start(set); input < labels_.start(set + 1); ++input) {
        double accepted = 0;
        for (std::size_t i = 0; i < belief.size(); ++i)
          accepted += extensions_[i][input] ? belief[i] : 0;
        result.push_back(noise_.probability_of_yes(accepted));
      }
    }
    return result;
  }

 private:
  Labels labels_;
  LabelNoise noise_;
  std::vector<double> log_priors_;
  std::vector<Bits> extensions_;
};

}  // namespace mentalese
