#pragma once

// An ideal learner's beliefs through a long list of at most eight kinds of stimulus.
//
// A pattern of mistakes is then one byte, and the prior a 16 by 16 matrix over its two halves. Each
// sum over hypotheses is that matrix between the likelihoods of the halves.

#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <Eigen/Core>

#include <mentalese/learner/impl/collapsed_list.hpp>

namespace mentalese::detail {

class NarrowBeliefs {
 public:
  // For each column and number of sets seen, the log of the factor that a mistake costs.
  using Costs = std::vector<std::vector<double>>;

  // `prior` is that of the patterns of the list's first level. It refers to the list.
  NarrowBeliefs(const CollapsedList& list, std::span<const double> prior, const Costs& costs,
                std::size_t lag)
      : list_(&list), lag_(lag), mistakes_(list.labels.size()) {
    for (Matrix& matrix : priors_) matrix.fill(Half::Zero());
    for (std::size_t i = 0; i < prior.size(); ++i) {
      const int byte = list.levels.front().patterns.bytes[i];
      priors_[0][static_cast<std::size_t>(byte / 16)][byte % 16] = prior[i];
      priors_[1][static_cast<std::size_t>(byte % 16)][byte / 16] = prior[i];
    }
    steps_.reserve(list.labels.sets());
    while (steps_.size() < list.labels.sets() && is_precise_) add_step(costs);
  }

  // False if every hypothesis became so unlikely that the products underflowed.
  [[nodiscard]] bool is_precise() const { return is_precise_; }
  // For each input, the posterior probability of a mistake on it.
  [[nodiscard]] const std::vector<double>& mistakes() const { return mistakes_; }

  // Takes the slope for each of the `mistakes`. Gives those for the prior, and fills in `by_cost`.
  std::vector<double> pull_back(std::span<const double> slopes, Costs& by_cost) const {
    const Labels& labels = list_->labels;
    by_cost.assign(list_->columns.size(), std::vector<double>(labels.sets() + 1));
    Matrix by_prior;
    by_prior.fill(Half::Zero());
    for (std::size_t set = 0; set < labels.sets(); ++set) {
      const auto& [likelihood, rest] = steps_[set];
      Halves pull{Half::Zero(), Half::Zero()};
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        const std::size_t column = list_->column_of[i];
        pull[column / 4] += slopes[i] * has_bit(column % 4);
        pull[0] -= slopes[i] * mistakes_[i];
      }
      for (const std::size_t half : {0U, 1U}) pull[half] *= likelihood[half];
      for (int high = 0; high < 16; ++high) {
        by_prior[static_cast<std::size_t>(high)] +=
            pull[0] * likelihood[1][high] + likelihood[0] * pull[1][high];
      }
      const Halves by_half{pull[0] * rest[0] + likelihood[0] * product(0, pull[1]),
                           pull[1] * rest[1] + likelihood[1] * product(1, pull[0])};
      for (std::size_t column = 0; column < by_cost.size(); ++column)
        by_cost[column][seen(set)] += total(by_half[column / 4] * has_bit(column % 4));
    }
    std::vector<double> by_pattern;
    for (const int byte : list_->levels.front().patterns.bytes)
      by_pattern.push_back(by_prior[static_cast<std::size_t>(byte / 16)][byte % 16]);
    return by_pattern;
  }

 private:
  using Half = Eigen::Array<double, 16, 1>;  // by the mistakes on four columns
  using Halves = std::array<Half, 2>;
  using Matrix = std::array<Half, 16>;

  struct Step {
    Halves likelihood;  // the first is divided by the evidence
    Halves rest;        // the prior, summed over the other half with its likelihood
  };

  static Eigen::Map<const Half> has_bit(std::size_t bit) {
    static constexpr auto bits = [] {
      std::array<double, 64> all{};
      for (unsigned i = 0; i < 64; ++i) all[i] = ((i % 16) >> (i / 16)) & 1U;
      return all;
    }();
    return Eigen::Map<const Half>(&bits[16 * bit]);
  }

  // In a fixed order, which Eigen's sum is not.
  static double total(const Half& values) {
    const Eigen::Array4d sums = (values.segment<4>(0) + values.segment<4>(4)) +
                                (values.segment<4>(8) + values.segment<4>(12));
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  [[nodiscard]] std::size_t seen(std::size_t set) const { return set < lag_ ? 0 : set - lag_; }

  [[nodiscard]] Half product(std::size_t half, const Half& other) const {
    Half sum = Half::Zero();
    for (int i = 0; i < 16; ++i) sum += priors_[half][static_cast<std::size_t>(i)] * other[i];
    return sum;
  }

  void add_step(const Costs& costs) {
    const std::size_t set = steps_.size();
    auto& [likelihood, rest] = steps_.emplace_back();
    for (std::size_t column = 0; column < 8; ++column) {
      const double factor = column < costs.size() ? std::exp(costs[column][seen(set)]) : 1;
      Half& own = likelihood[column / 4];
      own[0] = 1;
      for (int i = 0, bit = 1 << (column % 4); i < bit; ++i) own[bit + i] = own[i] * factor;
    }
    rest[0] = product(0, likelihood[1]);
    const double evidence = total(likelihood[0] * rest[0]);
    is_precise_ = evidence > 1e-200;
    likelihood[0] *= 1 / evidence;
    rest[1] = product(1, likelihood[0]);
    for (std::size_t i = list_->labels.start(set); i < list_->labels.start(set + 1); ++i) {
      const std::size_t column = list_->column_of[i];
      mistakes_[i] = total(likelihood[column / 4] * rest[column / 4] * has_bit(column % 4));
    }
  }

  const CollapsedList* list_;
  std::size_t lag_;
  std::array<Matrix, 2> priors_;  // by the high half and then the low, and the other way round
  std::vector<Step> steps_;       // by set
  std::vector<double> mistakes_;
  bool is_precise_ = true;
};

}  // namespace mentalese::detail
