#pragma once

// An ideal learner's beliefs through one list: in blocks where those serve, else by `Predictive`.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/inference/impl/predictive.hpp>
#include <mentalese/learner/impl/belief_block.hpp>
#include <mentalese/learner/impl/collapsed_list.hpp>
#include <mentalese/learner/impl/regrouping.hpp>
#include <mentalese/model/mistake_costs.hpp>

namespace mentalese::detail {

class ListBeliefs {
 public:
  // The learner has seen all but the last `lag` of the earlier sets.
  ListBeliefs(const CollapsedList& list, std::span<const double> mass, const LabelNoise& noise,
              std::size_t lag)
      : list_(&list), noise_(noise), costs_(noise, list.labels), lag_(lag) {
    if (list.levels.empty()) return;
    std::vector<double> own;
    own.reserve(list.members.size());
    for (const std::uint32_t member : list.members) own.push_back(mass[member]);
    if (!own.empty()) mass = own;
    for (const CollapsedList::Level& level : list.levels) {
      std::vector<double> prior(level.patterns.count());
      for (std::size_t i = 0; i < mass.size(); ++i) prior[level.merges[i]] += mass[i];
      mass = priors_.emplace_back(std::move(prior));
    }
    if (sum_narrow()) return;
    narrow_.reset();
    if (sum_in_blocks()) return;
    blocks_.clear();
    for (const double prior : priors_.front()) log_priors_.push_back(std::log(prior));
    const std::vector<Bits> extensions = list.extensions();
    accepted_ = predictive_.emplace(odds(extensions), lag).accepted();
  }
  // The blocks refer to the priors.
  ListBeliefs(const ListBeliefs&) = delete;
  ListBeliefs& operator=(const ListBeliefs&) = delete;

  // For each input, the probability that the hypothesis accepts it.
  [[nodiscard]] const std::vector<double>& accepted() const { return accepted_; }

  struct Slopes {
    std::vector<double> patterns;  // for the mass of each at the first level
    NoiseSlopes noise{};
  };

  [[nodiscard]] Slopes pull_back(std::span<const double> slopes) const {
    if (narrow_) return pull_back_narrow(slopes);
    if (!blocks_.empty()) return pull_back_blocks(slopes);
    Slopes result;
    if (!predictive_) return result;
    // These are made anew, since those of every list at once might not fit in memory.
    const std::vector<Bits> extensions = list_->extensions();
    auto [by_prior, noise] = predictive_->pull_back(odds(extensions), slopes);
    result = {std::move(by_prior), noise};
    for (std::size_t i = 0; i < result.patterns.size(); ++i) {
      result.patterns[i] /= std::max(priors_.front()[i], least_mass);
    }
    return result;
  }

 private:
  [[nodiscard]] PosteriorOdds odds(std::span<const Bits> extensions) const {
    return {extensions, log_priors_, list_->labels, noise_,
            list_->levels.front().patterns.arrivals};
  }

  // Returns whether the list is narrow, and the sums precise.
  bool sum_narrow() {
    if (!list_->is_narrow || !costs_.explains(false) || !costs_.explains(true)) return false;
    for_each_column([&](std::size_t /*column*/, bool label, std::span<const double> mistakes) {
      costs_.score(label, mistakes, narrow_costs_.emplace_back(mistakes.size()));
    });
    if (!narrow_.emplace(*list_, priors_.front(), narrow_costs_, lag_).is_precise()) return false;
    for (const double chance : narrow_->mistakes()) {
      const double mistake = std::min(chance, 1.0);
      accepted_.push_back(list_->labels[accepted_.size()] ? 1 - mistake : mistake);
    }
    return true;
  }

  [[nodiscard]] Slopes pull_back_narrow(std::span<const double> slopes) const {
    std::vector<double> by_mistake(accepted_.size());
    for (std::size_t i = 0; i < by_mistake.size(); ++i)
      by_mistake[i] = list_->labels[i] ? -slopes[i] : slopes[i];
    NarrowBeliefs::Costs by_cost;
    std::vector<double> by_prior = narrow_->pull_back(by_mistake, by_cost);
    NoiseGradient noise(costs_);
    for_each_column([&](std::size_t column, bool label, std::span<const double> mistakes) {
      noise.add(label, mistakes, narrow_costs_[column], by_cost[column]);
    });
    return {std::move(by_prior), noise.slopes()};
  }

  // Returns whether blocks could do it, and precisely.
  bool sum_in_blocks() {
    if (list_->blocks.empty() || !costs_.explains(false) || !costs_.explains(true)) return false;
    std::vector<std::vector<Lanes>> costs;
    costs.reserve(list_->blocks.size());
    for (const auto& block : list_->blocks) costs.push_back(zero_columns(block));
    std::vector<double> scores(list_->labels.sets() + 1);
    for_each_column([&](std::size_t column, bool label, std::span<const double> mistakes) {
      costs_.score(label, mistakes, scores);
      for_each_lane(column, [&](std::size_t block, std::size_t lane, std::size_t seen) {
        costs[block][column][lane] = scores[seen];
      });
    });
    accepted_.resize(list_->labels.size());
    for (const auto& block : list_->blocks) {
      std::size_t first_asked = block.columns - 1;
      for_each_question(block, [&](std::size_t input, std::size_t /*lane*/) {
        first_asked = std::min(first_asked, list_->column_of[input]);
      });
      Lanes seen = 0;
      for (std::size_t lane = 0; lane < block_sets; ++lane) {
        const std::size_t set = std::min(block.first_set + lane, block.end_set - 1);
        seen[lane] = static_cast<double>(set - std::min(set, lag_));
      }
      const BeliefBlock& beliefs =
          blocks_.emplace_back(list_->levels[block.level].patterns, priors_[block.level],
                               std::move(costs[blocks_.size()]), first_asked, seen);
      if (!beliefs.is_precise()) return false;
      for_each_question(block, [&](std::size_t input, std::size_t lane) {
        const double mistake = std::clamp(beliefs.mistake(list_->column_of[input], lane), 0.0, 1.0);
        accepted_[input] = list_->labels[input] ? 1 - mistake : mistake;
      });
    }
    return true;
  }

  [[nodiscard]] Slopes pull_back_blocks(std::span<const double> slopes) const {
    std::vector<double> by_prior(priors_.back().size());
    std::vector<std::vector<Lanes>> by_cost(blocks_.size());
    std::size_t level = priors_.size() - 1;
    for (std::size_t i = blocks_.size(); i-- > 0;) {
      const auto& block = list_->blocks[i];
      std::vector<Lanes> by_mistake = zero_columns(block);
      for_each_question(block, [&](std::size_t input, std::size_t lane) {
        by_mistake[list_->column_of[input]][lane] +=
            list_->labels[input] ? -slopes[input] : slopes[input];
      });
      BeliefBlock::Slopes own = blocks_[i].pull_back(std::move(by_mistake));
      const auto& merges = list_->levels[level].merges;
      for (std::size_t k = 0; k < own.prior.size(); ++k) {
        own.prior[k] += by_prior[block.level == level ? k : merges[k]];
      }
      level = block.level;
      by_prior = std::move(own.prior);
      by_cost[i] = std::move(own.costs);
    }
    NoiseGradient noise(costs_);
    std::vector<double> scores(list_->labels.sets() + 1);
    std::vector<double> by_score;
    for_each_column([&](std::size_t column, bool label, std::span<const double> mistakes) {
      by_score.assign(mistakes.size(), 0);
      for_each_lane(column, [&](std::size_t block, std::size_t lane, std::size_t seen) {
        by_score[seen] += by_cost[block][column][lane];
      });
      costs_.score(label, mistakes, scores);
      noise.add(label, mistakes, scores, by_score);
    });
    return {std::move(by_prior), noise.slopes()};
  }

  static std::vector<Lanes> zero_columns(const CollapsedList::Block& block) {
    return std::vector<Lanes>((block.columns + 7) / 8 * 8);
  }

  // Gives each column with its label, and the series of mistakes that being wrong about it makes.
  template <class Visit>
  void for_each_column(const Visit& visit) const {
    std::vector<double> mistakes;
    for (std::size_t column = 0; column < list_->columns.size(); ++column) {
      mistakes.assign(list_->labels.sets() + 1, 0);
      for (const auto [set, input] : list_->columns[column].uses)
        mistakes[set + 1] += list_->labels.weight(input);
      visit(column, list_->labels[list_->columns[column].first_input], mistakes);
    }
  }

  // Gives each lane of each block that has the column, with the number of sets taken in by then.
  template <class Visit>
  void for_each_lane(std::size_t column, const Visit& visit) const {
    for (std::size_t i = 0; i < list_->blocks.size(); ++i) {
      const auto& [first_set, end_set, columns, level] = list_->blocks[i];
      if (column >= columns) return;
      for (std::size_t set = first_set; set < end_set; ++set) {
        visit(i, set - first_set, set - std::min(set, lag_));
      }
    }
  }

  template <class Visit>
  void for_each_question(const CollapsedList::Block& block, const Visit& visit) const {
    for (std::size_t set = block.first_set; set < block.end_set; ++set) {
      for (std::size_t i = list_->labels.start(set); i < list_->labels.start(set + 1); ++i)
        visit(i, set - block.first_set);
    }
  }

  const CollapsedList* list_;
  LabelNoise noise_;
  MistakeCosts costs_;
  std::size_t lag_;
  std::vector<std::vector<double>> priors_;  // by level, then pattern
  NarrowBeliefs::Costs narrow_costs_;
  std::optional<NarrowBeliefs> narrow_;  // it stands in for the blocks
  std::vector<BeliefBlock> blocks_;
  std::vector<double> log_priors_;  // this and the predictive stand in for the blocks
  std::optional<Predictive> predictive_;
  std::vector<double> accepted_;
};

}  // namespace mentalese::detail
