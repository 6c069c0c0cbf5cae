#pragma once

// An ideal learner's whole posterior before each set of one list, and its gradient.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/impl/predictive.hpp>
#include <mentalese/inference/merge.hpp>
#include <mentalese/learner/impl/collapsed_list.hpp>
#include <mentalese/learner/impl/regrouping.hpp>

namespace mentalese::detail {

using Matrix = std::vector<std::vector<double>>;

// A list's distinct hypotheses, and the ways in which they label each set.
struct LabelledSets {
  struct Set {
    std::vector<std::uint32_t> way_of;  // by hypothesis, of those that have arrived
    std::vector<std::size_t> examples;  // by way: a hypothesis that takes it
    std::vector<double> mistakes;       // by way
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

}  // namespace mentalese::detail
