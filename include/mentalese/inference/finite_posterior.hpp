#pragma once

// Exact inference over a finite set of hypotheses.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// The posterior probability of each hypothesis, if these are all that there are. Throws as
/// `normalise` does.
template <class Hypothesis, Prior<Hypothesis> P, Likelihood<Hypothesis> L>
// NOLINTNEXTLINE(*-value-param): a call may change a score, so this has its own
std::vector<double> posterior(const std::vector<Hypothesis>& hypotheses, P prior, L likelihood) {
  std::vector<double> log_priors;
  std::vector<double> log_likelihoods;
  for (const Hypothesis& hypothesis : hypotheses) {
    log_priors.push_back(prior(hypothesis));
    log_likelihoods.push_back(likelihood(hypothesis));
  }
  return normalise(log_priors, log_likelihoods);
}

/// A hypothesis's posterior as a list goes on.
struct PosteriorCurve {
  /// Its position among the learner's hypotheses.
  std::size_t hypothesis = 0;
  /// After each number of sets, from 0.
  std::vector<double> posterior{};
};

/// An ideal learner with a finite set of hypotheses, who sees a list's labels one set at a time.
/// A hypothesis that is given twice counts twice. Whatever needs a posterior throws if the labels
/// seen rule out every hypothesis.
class FiniteLearner {
 public:
  /// Takes what each hypothesis says of each input, and its log prior, up to a constant. Throws
  /// unless there is a prior for each hypothesis and a label for each input, if a prior is NaN or
  /// plus infinity, and as `noise.check()` does.
  FiniteLearner(std::vector<Bits> extensions, std::vector<double> log_priors, Labels labels,
                const LabelNoise& noise);

  /// The same, evaluating each hypothesis once, on the classifier's inputs.
  template <Classifier C>
  FiniteLearner(std::span<const Expression> hypotheses, std::vector<double> log_priors,
                const C& classifier, Labels labels, const LabelNoise& noise)
      : FiniteLearner(extensions_of(hypotheses, classifier), std::move(log_priors),
                      std::move(labels), noise) {}

  /// The same, given the prior itself.
  template <Prior<Expression> P, Classifier C>
  FiniteLearner(std::span<const Expression> hypotheses, P prior, const C& classifier, Labels labels,
                const LabelNoise& noise)
      : FiniteLearner(hypotheses, log_priors_of(hypotheses, prior), classifier, std::move(labels),
                      noise) {}

  /// What each hypothesis says of each input.
  [[nodiscard]] const std::vector<Bits>& extensions() const { return extensions_; }

  /// The log-likelihood of each hypothesis after `sets_seen` sets. Throws if there are fewer.
  [[nodiscard]] std::vector<double> log_likelihoods(std::size_t sets_seen) const;

  /// The posterior probability of each hypothesis after `sets_seen` sets. Throws as above.
  [[nodiscard]] std::vector<double> posterior(std::size_t sets_seen) const;

  /// For each input, the probability of a true label given the earlier sets. Its time is linear in
  /// the number of sets, times the logarithm of that if memory decays.
  [[nodiscard]] std::vector<double> predictions() const;

  /// The `count` hypotheses whose posterior rises highest at any point of the list, highest first.
  [[nodiscard]] std::vector<PosteriorCurve> top_curves(std::size_t count) const;

 private:
  template <class C>
  static std::vector<Bits> extensions_of(std::span<const Expression> hypotheses,
                                         const C& classifier) {
    std::vector<Bits> extensions(hypotheses.size());
    for (std::size_t i = 0; i < hypotheses.size(); ++i) classifier(hypotheses[i], extensions[i]);
    return extensions;
  }

  template <class P>
  static std::vector<double> log_priors_of(std::span<const Expression> hypotheses, P& prior) {
    std::vector<double> log_priors(hypotheses.size());
    for (std::size_t i = 0; i < hypotheses.size(); ++i) log_priors[i] = prior(hypotheses[i]);
    return log_priors;
  }

  Labels labels_;
  LabelNoise noise_;
  std::vector<double> log_priors_;
  std::vector<Bits> extensions_;
};

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <algorithm>
#include <iterator>
#include <set>

#include <mentalese/inference/impl/predictive.hpp>

namespace mentalese {

MENTALESE_INLINE FiniteLearner::FiniteLearner(std::vector<Bits> extensions,
                                              std::vector<double> log_priors, Labels labels,
                                              const LabelNoise& noise)
    : labels_(std::move(labels)),
      noise_(noise),
      log_priors_(std::move(log_priors)),
      extensions_(std::move(extensions)) {
  noise.check();
  if (log_priors_.size() != extensions_.size()) {
    throw Error("there are ", log_priors_.size(), " priors for ", extensions_.size(),
                " hypotheses");
  }
  for (const double log_prior : log_priors_) check_log_weight(log_prior);
  for (const Bits& extension : extensions_) {
    check_same_size("inputs", extension.size(), "labels", labels_.size());
  }
}

MENTALESE_INLINE std::vector<double> FiniteLearner::log_likelihoods(std::size_t sets_seen) const {
  const LabelScore score(labels_, noise_, sets_seen);
  std::vector<double> scores;
  scores.reserve(extensions_.size());
  for (const Bits& extension : extensions_) scores.push_back(score(extension));
  return scores;
}

MENTALESE_INLINE std::vector<double> FiniteLearner::posterior(std::size_t sets_seen) const {
  std::vector<double> scores = log_likelihoods(sets_seen);
  const detail::PosteriorOdds odds(extensions_, log_priors_, labels_, noise_);
  detail::PosteriorOdds::Candidate best;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (odds.log_odds({i, scores[i]}, best, sets_seen) > 0) best = {i, scores[i]};
  }
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = odds.log_odds({i, scores[i]}, best, sets_seen);
  }
  return normalise(std::move(scores));
}

MENTALESE_INLINE std::vector<double> FiniteLearner::predictions() const {
  std::vector<double> result =
      detail::Predictive(detail::PosteriorOdds(extensions_, log_priors_, labels_, noise_))
          .accepted();
  for (double& accepted : result) accepted = noise_.probability_of_yes(accepted);
  return result;
}

MENTALESE_INLINE std::vector<PosteriorCurve> FiniteLearner::top_curves(std::size_t count) const {
  const detail::PosteriorOdds odds(extensions_, log_priors_, labels_, noise_);
  const detail::Predictive predictive(odds);
  detail::PosteriorOdds::Record record;
  std::set<std::pair<double, std::size_t>> top;  // peaks negated: of equals, the first comes first
  for (std::size_t i = 0; i < extensions_.size() && count > 0; ++i) {
    if (top.size() == count && predictive.ceiling(i) < -top.rbegin()->first) continue;
    top.emplace(-std::ranges::max(predictive.posteriors(odds, i, record)), i);
    if (top.size() > count) top.erase(std::prev(top.end()));
  }
  std::vector<PosteriorCurve> curves;
  curves.reserve(top.size());
  for (const auto& [peak, i] : top) curves.push_back({i, predictive.posteriors(odds, i, record)});
  return curves;
}

}  // namespace mentalese

#endif
