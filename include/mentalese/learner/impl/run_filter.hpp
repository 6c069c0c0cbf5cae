#pragma once

// The forward algorithm for the hypothesis that one person holds through a list, and its gradient.
// Within a set, all the work is on the few ways of labelling it.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/inference/impl/predictive.hpp>
#include <mentalese/inference/merge.hpp>
#include <mentalese/learner/impl/collapsed_list.hpp>
#include <mentalese/learner/impl/regrouping.hpp>

// An ideal learner's whole posterior before each set of one list, and its gradient.

namespace mentalese::detail {

using Matrix = std::vector<std::vector<double>>;

// A list's distinct hypotheses, and the ways in which they label each set.
struct LabelledSets {
  struct Set {
    std::vector<std::uint32_t> way_of;  // by hypothesis, of those that have arrived
    std::vector<std::size_t> examples;  // by way: a hypothesis that takes it
    std::vector<double> mistakes;       // by way

    // For each way, the sum of `term(h)` over its hypotheses. Neighbours often take the same way,
    // and go to separate sums so that they need not wait for each other.
    template <class Term>
    [[nodiscard]] std::vector<double> sums_by_way(const Term& term) const {
      std::vector<std::array<double, 4>> lanes(examples.size());
      for (std::size_t h = 0; h < way_of.size(); ++h) lanes[way_of[h]][h % 4] += term(h);
      std::vector<double> sums(lanes.size());
      std::ranges::transform(lanes, sums.begin(), total_of);
      return sums;
    }
  };

  LabelledSets(std::span<const Expression> behaviours, const Lesson& lesson)
      : list(behaviours, lesson) {
    if (list.levels.empty()) return;
    extensions = list.extensions();
    const Labels& labels = list.labels;
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      Partition<std::uint64_t, std::size_t> ways;
      Set& own = sets.emplace_back();
      for (std::size_t h = 0; h < extensions.size() && arrivals()[h] <= set; ++h) {
        std::uint64_t key = 0;
        double mistakes = 0;
        for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
          key = mix(key, extensions[h][i] ? 1U : 2U);
          mistakes += extensions[h][i] == labels[i] ? 0 : labels.weight(i);
        }
        own.way_of.push_back(static_cast<std::uint32_t>(ways.add(key, h)));
        own.mistakes.resize(ways.representatives.size(), mistakes);
      }
      own.examples = std::move(ways.representatives);
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> arrivals() const {
    return list.levels.front().patterns.arrivals;
  }

  // Gives each behaviour that serves the list, with its hypothesis here.
  template <class Visit>
  void for_each_member(const Visit& visit) const {
    const std::vector<std::uint32_t>& merges = list.levels.front().merges;
    for (std::size_t k = 0; k < merges.size(); ++k)
      visit(list.members.empty() ? k : list.members[k], merges[k]);
  }

  CollapsedList list;
  std::vector<Bits> extensions;
  std::vector<Set> sets;  // none if the list has no input
};

class SetPosteriors {
 public:
  SetPosteriors(const LabelledSets& list, std::span<const double> mass, const LabelNoise& noise)
      : log_priors_(log_priors_of(list, mass)),
        odds_(list.extensions, log_priors_, list.list.labels, noise, list.arrivals()) {
    for (const LabelledSets::Set& set : list.sets) by_set.emplace_back(set.way_of.size());
    // Scoring again for the gradient is quicker than keeping a record of each.
    PosteriorOdds::Record record;
    for (std::size_t h = 0; h < log_priors_.size(); ++h) {
      odds_.score(h, by_set.size() - 1, record);
      for (std::size_t set = list.arrivals()[h]; set < by_set.size(); ++set)
        by_set[set][h] = log_priors_[h] + record.log_likelihoods[set];
    }
    for (std::vector<double>& logs : by_set) logs = normalise(std::move(logs));
  }
  SetPosteriors(const SetPosteriors&) = delete;
  SetPosteriors& operator=(const SetPosteriors&) = delete;

  // `slopes` is shaped as `by_set`. Gives the noise's, and fills those for each hypothesis's mass.
  NoiseSlopes pull_back(Matrix slopes, std::vector<double>& by_mass) const {
    for (std::size_t set = 0; set < slopes.size(); ++set) {
      std::vector<double>& own = slopes[set];
      const double mean = dot(own, by_set[set]);
      for (std::size_t h = 0; h < own.size(); ++h) own[h] = (own[h] - mean) * by_set[set][h];
    }
    NoiseGradient noise(odds_.costs);
    std::vector<double> by_score(slopes.size());
    PosteriorOdds::Record record;
    for (std::size_t h = 0; h < log_priors_.size(); ++h) {
      odds_.score(h, by_set.size() - 1, record);
      for (std::size_t set = 0; set < slopes.size(); ++set)
        by_score[set] = h < slopes[set].size() ? slopes[set][h] : 0;
      by_mass.push_back(total_of(by_score) / std::max(std::exp(log_priors_[h]), least_mass));
      for (const bool label : {false, true})
        noise.add(label, record.mistakes[label], record.scores[label], by_score);
    }
    return noise.slopes();
  }

  Matrix by_set;  // and then by hypothesis, of those that have arrived

 private:
  static std::vector<double> log_priors_of(const LabelledSets& list, std::span<const double> mass) {
    std::vector<double> priors(list.extensions.size());
    list.for_each_member([&](std::size_t member, std::size_t h) { priors[h] += mass[member]; });
    for (double& prior : priors) prior = std::log(prior);
    return priors;
  }

  std::vector<double> log_priors_;
  PosteriorOdds odds_;
};

// The numbers of `HoldingTerms`, or the slopes for them.
struct Holding {
  ByLabel<double> yes;  // by what the hypothesis says
  double keep = 0;
  double keep_after_mistake = 0;
};

// One serves each run of a list in turn.
class RunFilter {
 public:
  using Answers = std::span<const std::optional<bool>>;

  RunFilter(const LabelledSets& list, const Matrix& posteriors, const Holding& holding,
            bool within_sets)
      : list_(list),
        labels_(list.list.labels),
        posteriors_(posteriors),
        holding_(holding),
        within_sets_(within_sets),
        steps_(list.sets.size()),
        known_(labels_.size()) {
    for (std::size_t set = 0; set < steps_.size(); ++set) {
      for (const double mistakes : list.sets[set].mistakes)
        steps_[set].lasts.push_back(std::pow(holding.keep_after_mistake, mistakes));
    }
  }

  // Writes the probability that the hypothesis accepts each input.
  void run(Answers answers, std::span<double> accepted) {
    for (std::size_t set = 0; set < steps_.size(); ++set) {
      begin_set(set);
      Step& step = steps_[set];
      step.fits.assign(step.shares.size(), 1);
      for (std::size_t i = labels_.start(set); i < labels_.start(set + 1); ++i) {
        known_[i] = step.fits;
        if (!within_sets_) std::ranges::fill(known_[i], 1);
        double yes = 0;
        for (std::size_t way = 0; way < step.fits.size(); ++way) {
          const bool accepts = says(set, way, i);
          yes += accepts ? step.shares[way] * known_[i][way] : 0;
          step.fits[way] *= chance(answers[i], accepts);
        }
        accepted[i] = std::min(1.0, yes / dot(step.shares, known_[i]));
        // Only ratios matter, and in a large set the products would underflow.
        const double total = dot(step.shares, step.fits);
        if (!(total > 0)) throw DomainError("an answer has probability zero");
        for (double& fit : step.fits) fit /= total;
      }
      step.kept.clear();
      for (std::size_t way = 0; way < step.fits.size(); ++way)
        step.kept.push_back(step.fits[way] * holding_.keep * step.lasts[way]);
      step.redrawn = std::max(0.0, 1 - dot(step.shares, step.kept));
    }
  }

  // After `run`: the posterior of each hypothesis during a set, given that set's answers too.
  [[nodiscard]] std::vector<double> held(std::size_t set) const {
    std::vector<double> posterior = steps_[set].weights;
    for (std::size_t h = 0; h < posterior.size(); ++h)
      posterior[h] *= steps_[set].fits[list_.sets[set].way_of[h]];
    return posterior;
  }

  // After `run`: adds to the slopes for the posteriors and for the holding.
  void pull_back(Answers answers, std::span<const double> accepted, std::span<const double> slopes,
                 Matrix& by_posterior, Holding& by_holding) const {
    std::vector<double> later;  // the slopes for the next set's weights
    for (std::size_t set = steps_.size(); set-- > 0;) {
      const Step& step = steps_[set];
      const std::vector<std::uint32_t>& way_of = list_.sets[set].way_of;
      std::vector<double> by_share(step.shares.size());
      std::vector<double> by_log_fit = pull_back_keeping(set, later, by_share, by_holding);
      for (std::size_t i = labels_.start(set + 1); i-- > labels_.start(set);) {
        pull_back_answer(set, i, answers[i], by_log_fit, by_holding);
        const double scale = slopes[i] / dot(step.shares, known_[i]);
        for (std::size_t way = 0; way < by_share.size(); ++way) {
          const double own = scale * known_[i][way] * ((says(set, way, i) ? 1 : 0) - accepted[i]);
          by_share[way] += own;
          by_log_fit[way] += within_sets_ ? own * step.shares[way] : 0;
        }
      }
      later.resize(way_of.size());
      const double drawn = set == 0 ? 1 : steps_[set - 1].redrawn;
      for (std::size_t h = 0; h < later.size(); ++h) {
        later[h] = later[h] * step.kept[way_of[h]] + by_share[way_of[h]];
        by_posterior[set][h] += drawn * later[h];
      }
    }
  }

 private:
  struct Step {
    std::vector<double> weights;  // by hypothesis: the chance of holding it as the set begins
    // By way of labelling the set:
    std::vector<double> shares;  // the sum of those
    std::vector<double> fits;    // the likelihood of the answers, over its mean
    std::vector<double> lasts;   // the factor for its mistakes
    std::vector<double> kept;    // the factor by which a weight carries over
    double redrawn = 0;          // the chance of drawing anew after the set
  };

  [[nodiscard]] bool says(std::size_t set, std::size_t way, std::size_t input) const {
    return list_.extensions[list_.sets[set].examples[way]][input];
  }

  [[nodiscard]] double chance(std::optional<bool> answer, bool accepts) const {
    if (!answer) return 1;
    return *answer ? holding_.yes[accepts] : 1 - holding_.yes[accepts];
  }

  void begin_set(std::size_t set) {
    Step& step = steps_[set];
    if (!step.weights.empty() && (set == 0 || holding_.keep == 0)) return;  // as for the last run
    step.weights = posteriors_[set];
    if (set > 0) {
      const Step& last = steps_[set - 1];
      for (const double redrawn = last.redrawn; double& weight : step.weights) weight *= redrawn;
      for (std::size_t h = 0; h < last.weights.size(); ++h)
        step.weights[h] += last.weights[h] * last.kept[list_.sets[set - 1].way_of[h]];
    }
    step.shares = list_.sets[set].sums_by_way([&](std::size_t h) { return step.weights[h]; });
  }

  void pull_back_answer(std::size_t set, std::size_t input, std::optional<bool> answer,
                        const std::vector<double>& by_log_fit, Holding& by_holding) const {
    for (std::size_t way = 0; answer && way < by_log_fit.size(); ++way) {
      const bool accepts = says(set, way, input);
      const double p = chance(answer, accepts);
      if (p > 0) by_holding.yes[accepts] += by_log_fit[way] / (*answer ? p : -p);
    }
  }

  // Gives the slopes for the logs of the set's likelihoods.
  std::vector<double> pull_back_keeping(std::size_t set, const std::vector<double>& later,
                                        std::vector<double>& by_share, Holding& by_holding) const {
    const Step& step = steps_[set];
    if (later.empty()) return std::vector<double>(by_share.size());
    const double by_redrawn = dot(later, posteriors_[set + 1]);
    const std::vector<double> by_kept = list_.sets[set].sums_by_way(
        [&](std::size_t h) { return (later[h] - by_redrawn) * step.weights[h]; });
    const double mean = dot(by_kept, step.kept);
    std::vector<double> by_log_fit;
    for (std::size_t way = 0; way < by_kept.size(); ++way) {
      const double mistakes = list_.sets[set].mistakes[way];
      const double by_chance = by_kept[way] * step.fits[way];
      by_share[way] = -by_redrawn * step.kept[way] - mean * step.fits[way];
      by_log_fit.push_back(by_kept[way] * step.kept[way] -
                           mean * step.shares[way] * step.fits[way]);
      by_holding.keep += by_chance * step.lasts[way];
      if (mistakes == 0 || holding_.keep == 0) continue;
      by_holding.keep_after_mistake += by_chance * holding_.keep * mistakes *
                                       std::pow(holding_.keep_after_mistake, mistakes - 1);
    }
    return by_log_fit;
  }

  const LabelledSets& list_;
  const Labels& labels_;
  const Matrix& posteriors_;
  Holding holding_;
  bool within_sets_;
  std::vector<Step> steps_;
  Matrix known_;  // by input, then way: the likelihood of the set's answers that may be used
};

}  // namespace mentalese::detail
