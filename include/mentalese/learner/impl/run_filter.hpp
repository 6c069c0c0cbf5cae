#pragma once

// The forward algorithm for the hypothesis that a person holds through a list, and its gradient.
// Eight people go at once. Within a set, all the work is on the few ways of labelling it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/learner/impl/set_posteriors.hpp>
#include <mentalese/support/vectors.hpp>

namespace mentalese::detail {

// The numbers of `HoldingTerms`, or the slopes for them.
struct Holding {
  ByLabel<double> yes;  // by what the hypothesis says
  double keep = 0;
  double keep_after_mistake = 0;
};

// One serves each group of a list's runs in turn. A group has a run in each lane, or fewer.
class RunFilter {
 public:
  using Answers = std::span<const std::optional<bool>>;

  // `held` and `pull_back` need a filter that `looks_back`.
  RunFilter(const LabelledSets& list, const Matrix& posteriors, const Holding& holding,
            bool within_sets, bool looks_back)
      : list_(list),
        labels_(list.list.labels),
        posteriors_(posteriors),
        holding_(holding),
        within_sets_(within_sets),
        steps_(list.sets.size()),
        inputs_(labels_.size()) {
    std::size_t next = 0;
    for (std::size_t set = 0; set < steps_.size(); ++set) {
      for (const double mistakes : list.sets[set].mistakes)
        steps_[set].lasts.push_back(std::pow(holding.keep_after_mistake, mistakes));
      steps_[set].first_weight = next;
      next += looks_back ? posteriors[set].size() : 0;
    }
    weights_.resize(std::max(next, posteriors.back().size()));
  }

  void run(std::span<const Answers> group) {
    read(group);
    for (std::size_t set = 0; set < steps_.size(); ++set) {
      begin_set(set);
      Step& step = steps_[set];
      step.fits.assign(step.shares.size(), 1);
      for (std::size_t i = labels_.start(set); i < labels_.start(set + 1); ++i) take_answer(set, i);
      step.kept.clear();
      for (std::size_t way = 0; way < step.fits.size(); ++way)
        step.kept.push_back(step.fits[way] * (holding_.keep * step.lasts[way]));
      step.redrawn = 1 - sum_of_products(step.shares, step.kept);
      for (std::size_t lane = 0; lane < Lanes::count; ++lane)
        step.redrawn[lane] = std::max(0.0, step.redrawn[lane]);
    }
  }

  // After `run`: the probability that one person's hypothesis accepts an input.
  [[nodiscard]] double accepted(std::size_t lane, std::size_t input) const {
    return std::min(1.0, inputs_[input].accepted[lane]);
  }

  // After `run`: the posterior of each hypothesis during a set, given that set's answers too.
  [[nodiscard]] std::vector<double> held(std::size_t lane, std::size_t set) const {
    const Step& step = steps_[set];
    std::vector<double> posterior;
    posterior.reserve(posteriors_[set].size());
    for (const std::uint32_t way : list_.sets[set].way_of)
      posterior.push_back(weights_[step.first_weight + posterior.size()][lane] *
                          step.fits[way][lane]);
    return posterior;
  }

  // After `run`: adds to the slopes for the posteriors and for the holding. `slopes` are for what
  // was `accepted`, by input, and are 0 in a lane that has no run.
  void pull_back(std::span<const Lanes> slopes, Matrix& by_posterior, Holding& by_holding) const {
    std::vector<Lanes> later(posteriors_.back().size());  // the slopes for the next set's weights
    Lanes by_redrawn = 0;
    WaySlopes by_way;
    for (std::size_t set = steps_.size(); set-- > 0;) {
      pull_back_keeping(set, later, by_redrawn, by_way, by_holding);
      for (std::size_t i = labels_.start(set + 1); i-- > labels_.start(set);)
        pull_back_answer(set, i, slopes[i], by_way, by_holding);
      by_redrawn = pull_back_weights(set, by_way.share, later, by_posterior[set]);
    }
  }

 private:
  struct Step {
    // Where the weights are: for each hypothesis, the chance of holding it as the set begins.
    std::size_t first_weight = 0;
    // By way of labelling the set:
    std::vector<Lanes> shares;  // the sum of those
    std::vector<Lanes> fits;    // the likelihood of the answers, over its mean
    std::vector<double> lasts;  // the factor for its mistakes
    std::vector<Lanes> kept;    // the factor by which a weight carries over
    Lanes redrawn = 0;          // the chance of drawing anew after the set
  };

  struct Input {
    ByLabel<Lanes> chance;     // of the answer, by what the hypothesis says
    ByLabel<Lanes> log_slope;  // of that chance, for the chance of a yes
    Lanes accepted = 0;
    Lanes evidence = 0;        // the sum over ways of share times `known`
    std::vector<Lanes> known;  // by way: the likelihood of the set's earlier answers, if they count
  };

  struct WaySlopes {
    std::vector<Lanes> kept;
    std::vector<Lanes> share;
    std::vector<Lanes> log_fit;
  };

  static Lanes sum_of_products(std::span<const Lanes> a, std::span<const Lanes> b) {
    Lanes sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  // Writes for each way the sum of `term(h)` over its hypotheses. Neighbours often take the same
  // way, and go to separate sums so that they need not wait for each other.
  template <class Term>
  void sum_by_way(std::size_t set, std::vector<Lanes>& sums, const Term& term) const {
    const std::span<const std::uint32_t> way_of = list_.sets[set].way_of;
    const std::size_t ways = list_.sets[set].examples.size();
    sums.assign(2 * ways, 0);
    with_wide_vectors([way_of, &term, to = sums.data()] {
      const Term own = term;  // a local copy, which no store can change
      for (std::size_t h = 0; h < way_of.size(); ++h)
        to[std::size_t{2} * way_of[h] + h % 2] += own(h);
    });
    for (std::size_t way = 0; way < ways; ++way) sums[way] = sums[2 * way] + sums[2 * way + 1];
    sums.resize(ways);
  }

  [[nodiscard]] bool says(std::size_t set, std::size_t way, std::size_t input) const {
    return list_.extensions[list_.sets[set].examples[way]][input];
  }

  [[nodiscard]] Lanes known(std::size_t input, std::size_t way) const {
    return within_sets_ ? inputs_[input].known[way] : 1;
  }

  void read(std::span<const Answers> group) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      for (const bool accepts : {false, true}) {
        Lanes& chance = inputs_[i].chance[accepts] = 1;
        Lanes& log_slope = inputs_[i].log_slope[accepts] = 0;
        for (std::size_t lane = 0; lane < group.size(); ++lane) {
          const std::optional<bool> answer = group[lane][i];
          if (!answer) continue;
          chance[lane] = *answer ? holding_.yes[accepts] : 1 - holding_.yes[accepts];
          if (chance[lane] > 0) log_slope[lane] = (*answer ? 1 : -1) / chance[lane];
        }
      }
    }
  }

  void begin_set(std::size_t set) {
    const std::size_t before = set == 0 ? 0 : set - 1;
    const Step& last = steps_[before];
    sum_by_way(set, steps_[set].shares,
               [drawn = drawn_at(set), weights = &weights_[steps_[set].first_weight],
                earlier = &weights_[last.first_weight], posterior = posteriors_[set].data(),
                kept = last.kept.data(), way_of = list_.sets[before].way_of.data(),
                carried = set == 0 ? 0 : posteriors_[before].size()](std::size_t h) {
                 Lanes weight = drawn * posterior[h];
                 if (h < carried) weight += earlier[h] * kept[way_of[h]];
                 return weights[h] = weight;
               });
  }

  [[nodiscard]] Lanes drawn_at(std::size_t set) const {
    return set == 0 ? 1 : steps_[set - 1].redrawn;
  }

  void take_answer(std::size_t set, std::size_t i) {
    Step& step = steps_[set];
    Input& input = inputs_[i];
    if (within_sets_) input.known = step.fits;
    ByLabel<Lanes> sums{0, 0};
    for (std::size_t way = 0; way < step.fits.size(); ++way) {
      const bool accepts = says(set, way, i);
      sums[accepts] += step.shares[way] * known(i, way);
      step.fits[way] = step.fits[way] * input.chance[accepts];
    }
    input.evidence = sums[false] + sums[true];
    input.accepted = sums[true] / input.evidence;
    // Only ratios matter, and in a large set the products would underflow.
    const Lanes total = sum_of_products(step.shares, step.fits);
    if (!total.is_between(0, -impossible)) throw DomainError("an answer has probability zero");
    for (Lanes& fit : step.fits) fit = fit / total;
  }

  void pull_back_keeping(std::size_t set, const std::vector<Lanes>& later, const Lanes& by_redrawn,
                         WaySlopes& slopes, Holding& by_holding) const {
    const Step& step = steps_[set];
    std::vector<Lanes>& by_kept = slopes.kept;
    sum_by_way(set, by_kept,
               [by_redrawn, next = later.data(), weights = &weights_[step.first_weight]](
                   std::size_t h) { return (next[h] - by_redrawn) * weights[h]; });
    const Lanes mean = sum_of_products(by_kept, step.kept);
    slopes.share.clear();
    slopes.log_fit.clear();
    for (std::size_t way = 0; way < by_kept.size(); ++way) {
      const double mistakes = list_.sets[set].mistakes[way];
      const double by_chance = (by_kept[way] * step.fits[way]).sum();
      slopes.share.push_back(0 - by_redrawn * step.kept[way] - mean * step.fits[way]);
      slopes.log_fit.push_back(by_kept[way] * step.kept[way] -
                               mean * step.shares[way] * step.fits[way]);
      by_holding.keep += by_chance * step.lasts[way];
      if (mistakes == 0 || by_chance == 0 || holding_.keep == 0) continue;
      by_holding.keep_after_mistake += by_chance * holding_.keep * mistakes *
                                       std::pow(holding_.keep_after_mistake, mistakes - 1);
    }
  }

  void pull_back_answer(std::size_t set, std::size_t i, const Lanes& slope, WaySlopes& by_way,
                        Holding& by_holding) const {
    const Input& input = inputs_[i];
    const Lanes scale = slope / input.evidence;
    ByLabel<Lanes> by_log_chance{0, 0};
    for (std::size_t way = 0; way < by_way.share.size(); ++way) {
      const bool accepts = says(set, way, i);
      by_log_chance[accepts] += by_way.log_fit[way];
      const Lanes own = scale * known(i, way) * ((accepts ? 1 : 0) - input.accepted);
      by_way.share[way] += own;
      if (within_sets_) by_way.log_fit[way] += own * steps_[set].shares[way];
    }
    for (const bool accepts : {false, true})
      by_holding.yes[accepts] += (by_log_chance[accepts] * input.log_slope[accepts]).sum();
  }

  // Turns `later` into the slopes for this set's weights. Gives that for the chance of a new draw.
  Lanes pull_back_weights(std::size_t set, const std::vector<Lanes>& by_share,
                          std::vector<Lanes>& later, std::vector<double>& by_posterior) const {
    Lanes by_drawn = 0;
    with_wide_vectors([&] {
      const std::span<const std::uint32_t> way_of = list_.sets[set].way_of;
      const std::span<const Lanes> kept = steps_[set].kept;
      const std::span<const double> posterior = posteriors_[set];
      const Lanes drawn = drawn_at(set);
      Lanes sum = 0;
      for (std::size_t h = 0; h < way_of.size(); ++h) {
        const Lanes slope = later[h] = later[h] * kept[way_of[h]] + by_share[way_of[h]];
        by_posterior[h] += (drawn * slope).sum();
        sum += slope * posterior[h];
      }
      by_drawn = sum;
    });
    return by_drawn;
  }

  const LabelledSets& list_;
  const Labels& labels_;
  const Matrix& posteriors_;
  Holding holding_;
  bool within_sets_;
  std::vector<Step> steps_;
  std::vector<Input> inputs_;
  std::vector<Lanes> weights_;
};

}  // namespace mentalese::detail
