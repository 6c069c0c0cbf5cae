#pragma once

// The posterior predictive of a finite set of hypotheses, before each set of a list of labels.
//
// It takes one hypothesis at a time through the whole list, and weighs it against the best so far
// for each number of sets. So memory is that of the list, and time near linear in it.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/model/mistake_costs.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese::detail {

// Beyond this size, a log-likelihood may be rounded by more than 1e-9.
inline constexpr double largest_precise_score = 1e6;
// Beyond these odds, the less probable of two hypotheses no longer shows in a sum.
inline constexpr double negligible_log_odds = 50;

// Calls `visit` with each position below `end` where two lists of bits differ.
template <class Visit>
void for_each_difference(const Bits& a, const Bits& b, std::size_t end, const Visit& visit) {
  for (std::size_t word = 0; 64 * word < end; ++word) {
    for (std::uint64_t rest = a.words()[word] ^ b.words()[word]; rest != 0; rest &= rest - 1) {
      const std::size_t i = 64 * word + static_cast<std::size_t>(std::countr_zero(rest));
      if (i < end) visit(i);
    }
  }
}

// Weighs hypotheses against each other. It refers to its arguments.
class PosteriorOdds {
 public:
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  struct Candidate {
    std::size_t index = none;
    double log_likelihood = impossible;
  };

  PosteriorOdds(std::span<const Bits> all_extensions, std::span<const double> all_log_priors,
                const Labels& all_labels, const LabelNoise& noise,
                std::span<const std::uint32_t> arrivals = {})
      : extensions(all_extensions),
        log_priors(all_log_priors),
        labels(all_labels),
        costs(noise, labels),
        arrivals_(arrivals),
        truth_(labels.bits()),
        explained_(labels.sets() + 1) {
    double widest = 0;
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      double width = 0;
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        set_of_.push_back(set);
        widest = std::max(widest, width += labels.weight(i));
        if (labels.is_shown(i) && !costs.explains(labels[i]))
          explained_ = std::min(explained_, set + 1);
      }
    }
    // Only weights that grow with age make scores so large that recent sets are rounded away.
    double worst = 0;
    for (std::size_t seen = 0; seen <= labels.sets(); ++seen) {
      rounding_.push_back(worst > largest_precise_score ? 1e-9 * worst : 0);
      for (const bool label : {false, true}) {
        const double wrong = noise.probability(label, !label);
        const double weight = noise.memory(label, seen + 1);
        if (weight <= 1) continue;
        const double unlikeliest = wrong > 0 ? wrong : noise.probability(label, label);
        if (unlikeliest > 0) worst -= widest * weight * std::log(unlikeliest);
      }
    }
  }

  // The log posterior of a less that of b, after `seen` sets. b must be possible, or none.
  [[nodiscard]] double log_odds(Candidate a, Candidate b, std::size_t seen) const {
    if (a.log_likelihood == impossible || log_priors[a.index] == impossible) return impossible;
    if (b.index == none) return -impossible;
    const double odds =
        log_ratio(log_priors[a.index], a.log_likelihood, log_priors[b.index], b.log_likelihood);
    if (rounding_[seen] == 0 || std::abs(odds) > negligible_log_odds + rounding_[seen]) return odds;
    return log_ratio(log_priors[a.index], exact_gap(a.index, b.index, seen), log_priors[b.index],
                     0);
  }

  // A hypothesis's mistakes, and its log-likelihood less a perfect one's, by sets seen.
  struct Record {
    ByLabel<std::vector<double>> mistakes;
    ByLabel<std::vector<double>> scores;
    std::vector<double> log_likelihoods;
  };

  // Fills a record, up to `sets` sets.
  void score(std::size_t hypothesis, std::size_t sets, Record& record) const {
    const std::size_t length = sets + 1;
    for (const bool label : {false, true}) record.mistakes[label].assign(length, 0);
    for_each_difference(extensions[hypothesis], truth_, labels.start(sets), [&](std::size_t i) {
      record.mistakes[truth_[i]][set_of_[i] + 1] += labels.weight(i);
    });
    for (const bool label : {false, true}) {
      record.scores[label].resize(length);
      costs.score(label, record.mistakes[label], record.scores[label]);
    }
    record.log_likelihoods.assign(length, impossible);
    const std::size_t first = arrivals_.empty() ? 0 : arrivals_[hypothesis];
    for (std::size_t seen = first; seen < std::min(length, explained_); ++seen) {
      record.log_likelihoods[seen] = record.scores[false][seen] + record.scores[true][seen];
    }
  }

  std::span<const Bits> extensions;
  std::span<const double> log_priors;
  const Labels& labels;
  MistakeCosts costs;

 private:
  // The log-likelihood of a less that of b, from just the inputs where they differ. Mistakes are
  // netted within a set before they are weighted, so that equal ones cancel exactly.
  [[nodiscard]] double exact_gap(std::size_t a, std::size_t b, std::size_t seen) const {
    double gap = 0;
    std::size_t set = 0;
    ByLabel<double> excess;
    const auto settle = [&] {
      if (excess[false] == 0 && excess[true] == 0) return;
      const std::size_t age = labels.taught(seen) - labels.taught(set);
      if (costs.cost(false, age) == costs.cost(true, age)) {
        excess = {0, excess[false] + excess[true]};
      }
      for (const bool label : {false, true}) {
        if (excess[label] != 0) gap += excess[label] * costs.cost(label, age);
      }
      excess = {};
    };
    for_each_difference(extensions[a], extensions[b], labels.start(seen), [&](std::size_t i) {
      if (set_of_[i] != set) settle();
      set = set_of_[i];
      excess[truth_[i]] += (extensions[a][i] == truth_[i] ? -1 : 1) * labels.weight(i);
    });
    settle();
    return gap;
  }

  std::span<const std::uint32_t> arrivals_;  // if any: the sets seen from which each one counts
  Bits truth_;
  std::vector<std::size_t> set_of_;
  std::size_t explained_;         // from this many sets on, some label is impossible for all
  std::vector<double> rounding_;  // by sets seen: a bound on a score's error, or 0 if it is slight
};

// It keeps no reference. Methods that take `odds` need the same again.
class Predictive {
 public:
  // The learner has not yet taken in the latest `lag` sets.
  explicit Predictive(const PosteriorOdds& odds, std::size_t lag = 0)
      : best_(odds.labels.sets() + 1), totals_(best_.size()), accepted_(odds.labels.size()) {
    const std::size_t sets = odds.labels.sets();
    for (std::size_t seen = 1; seen <= sets + 1; ++seen) {
      first_asked_.push_back(odds.labels.start(std::min(seen + std::min(lag, sets), sets)));
    }
    PosteriorOdds::Record record;
    for (std::size_t h = 0; h < odds.extensions.size(); ++h) {
      odds.score(h, sets, record);
      std::size_t& horizon = horizons_.emplace_back();
      double& ceiling = log_ceilings_.emplace_back(impossible);
      for (std::size_t seen = 0; seen <= sets; ++seen) {
        const PosteriorOdds::Candidate candidate{h, record.log_likelihoods[seen]};
        const double log_odds = odds.log_odds(candidate, best_[seen], seen);
        add(odds.extensions[h], log_odds, seen);
        if (log_odds > 0) best_[seen] = candidate;
        if (log_odds > -negligible_log_odds) horizon = seen;
        ceiling = std::max(ceiling, log_odds);
      }
    }
  }

  // For each input, the probability that the hypothesis accepts it, given the sets taken in.
  [[nodiscard]] std::vector<double> accepted() const {
    std::vector<double> result = accepted_;
    for (std::size_t seen = 0; first_asked_[seen] < result.size(); ++seen) {
      check_possible(seen);
      for (std::size_t i = first_asked_[seen]; i < first_asked_[seen + 1]; ++i) {
        result[i] = std::min(1.0, result[i] / totals_[seen]);
      }
    }
    return result;
  }

  // A hypothesis's posterior after each number of sets, from 0. `record` is working storage.
  [[nodiscard]] std::vector<double> posteriors(const PosteriorOdds& odds, std::size_t h,
                                               PosteriorOdds::Record& record) const {
    odds.score(h, best_.size() - 1, record);
    std::vector<double> result(best_.size());
    for (std::size_t seen = 0; seen < best_.size(); ++seen) {
      check_possible(seen);
      result[seen] = posterior(odds, {h, record.log_likelihoods[seen]}, seen);
    }
    return result;
  }

  // A bound on all of those, which costs nothing.
  [[nodiscard]] double ceiling(std::size_t h) const { return std::exp(log_ceilings_[h]); }

  struct Slopes {
    std::vector<double> log_priors;
    NoiseSlopes noise;
  };

  // Takes the slope for each number of `accepted`.
  [[nodiscard]] Slopes pull_back(const PosteriorOdds& odds, std::span<const double> slopes) const {
    const std::vector<double> means = accepted();
    NoiseGradient noise(odds.costs);
    std::vector<double> by_prior(odds.extensions.size());
    std::vector<double> by_score;
    PosteriorOdds::Record record;
    for (std::size_t h = 0; h < by_prior.size(); ++h) {
      odds.score(h, horizons_[h], record);
      by_score.assign(horizons_[h] + 1, 0);
      for (std::size_t seen = 0; seen <= horizons_[h] && first_asked_[seen] < means.size();
           ++seen) {
        double slope = 0;
        for (std::size_t i = first_asked_[seen]; i < first_asked_[seen + 1]; ++i) {
          slope += slopes[i] * (static_cast<double>(odds.extensions[h][i]) - means[i]);
        }
        by_score[seen] = slope * posterior(odds, {h, record.log_likelihoods[seen]}, seen);
        by_prior[h] += by_score[seen];
      }
      for (const bool label : {false, true}) {
        noise.add(label, record.mistakes[label], record.scores[label], by_score);
      }
    }
    return {std::move(by_prior), noise.slopes()};
  }

 private:
  void check_possible(std::size_t seen) const {
    if (totals_[seen] == 0) throw DomainError("every hypothesis has probability zero");
  }

  [[nodiscard]] double posterior(const PosteriorOdds& odds, PosteriorOdds::Candidate candidate,
                                 std::size_t seen) const {
    return std::exp(odds.log_odds(candidate, best_[seen], seen)) / totals_[seen];
  }

  // Sums are kept relative to the best so far, and scaled down when a better one comes.
  void add(const Bits& extension, double log_odds, std::size_t seen) {
    const std::size_t first = first_asked_[seen];
    const std::size_t end = first_asked_[seen + 1];
    double weight = std::exp(-std::abs(log_odds));
    if (log_odds > 0) {
      totals_[seen] *= weight;
      for (std::size_t i = first; i < end; ++i) accepted_[i] *= weight;
      weight = 1;
    }
    totals_[seen] += weight;
    for (std::size_t i = first; i < end; ++i) {
      accepted_[i] += weight * static_cast<double>(extension[i]);
    }
  }

  // By sets seen: the inputs from each to the next are predicted from that many.
  std::vector<std::size_t> first_asked_{0};
  std::vector<PosteriorOdds::Candidate> best_;  // by sets seen, as are the totals
  std::vector<double> totals_;
  std::vector<double> accepted_;
  std::vector<double> log_ceilings_;
  std::vector<std::size_t> horizons_;  // by hypothesis: after more sets than this, it is negligible
};

}  // namespace mentalese::detail
