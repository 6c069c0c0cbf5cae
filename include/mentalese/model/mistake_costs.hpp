#pragma once

// The label-noise likelihood after every number of sets at once, and its gradient.
//
// Against a hypothesis that is always right, each mistake has a cost that depends on its label, and
// a weight that depends on its age. So the log-likelihood is a convolution of counts of mistakes.
// A series here has a number for each count of sets seen, from 0: a set's mistakes are entered at
// the count that first includes it.

#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/power_law_sum.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

// The slopes of some total for alpha, gamma, beta_pos and beta_neg.
using NoiseSlopes = std::array<double, 4>;

// One for each label.
template <class T>
struct ByLabel {
  T of_false{};
  T of_true{};

  T& operator[](bool label) { return label ? of_true : of_false; }
  const T& operator[](bool label) const { return label ? of_true : of_false; }
};

class MistakeCosts {
 public:
  MistakeCosts(const LabelNoise& noise, const Labels& labels) : noise_(noise) {
    noise.check();
    const std::size_t sets = labels.taught(labels.sets());
    for (std::size_t seen = 0; sets < labels.sets() && seen <= labels.sets(); ++seen)
      clock_.push_back(labels.taught(seen));
    for (const bool label : {false, true}) {
      const double wrong = noise.probability(label, !label);
      costs_[label] = wrong > 0 ? std::log(wrong / noise.probability(label, label)) : impossible;
      // A mistake that rules a hypothesis out does so at any age.
      const double beta = label ? noise.beta_pos : noise.beta_neg;
      memory_[label] = PowerLawSum(wrong > 0 ? beta : 0, sets + 1);
      check_between("the weight of the oldest set", memory_[label].weight(sets + 1), 0, 1e280);
    }
  }

  // Whether any hypothesis could have given the label.
  [[nodiscard]] bool explains(bool label) const { return noise_.probability(label, label) > 0; }

  // What one mistake adds to the log-likelihood, `age` sets later, from 1.
  [[nodiscard]] double cost(bool label, std::size_t age) const {
    return costs_[label] * memory_[label].weight(age);
  }

  // What a series of counts of mistakes on one label adds to the log-likelihood.
  void score(bool label, std::span<const double> mistakes, std::span<double> out) const {
    fade(memory_[label], mistakes, out);
    for (double& sum : out) sum = sum > 0 ? sum * costs_[label] : 0;
  }

 private:
  friend class NoiseGradient;

  void fade(const PowerLawSum& memory, std::span<const double> series,
            std::span<double> out) const {
    if (clock_.empty()) return memory(series, out);
    std::vector<double> by_tick(clock_[series.size() - 1] + 1);
    for (std::size_t seen = 0; seen < series.size(); ++seen) by_tick[clock_[seen]] += series[seen];
    std::vector<double> sums(by_tick.size());
    memory(by_tick, sums);
    for (std::size_t seen = 0; seen < series.size(); ++seen) out[seen] = sums[clock_[seen]];
  }

  LabelNoise noise_;
  std::vector<std::size_t> clock_;  // by sets seen: those that gave feedback, unless all did
  ByLabel<double> costs_;
  ByLabel<PowerLawSum> memory_;
};

// Pulls slopes back through `MistakeCosts::score`.
class NoiseGradient {
 public:
  explicit NoiseGradient(const MistakeCosts& costs)
      : costs_(&costs), memory_slopes_{costs.memory_[false].slope(), costs.memory_[true].slope()} {}

  // Takes some mistakes, the scores that they got, and the slope for each of those.
  void add(bool label, std::span<const double> mistakes, std::span<const double> scores,
           std::span<const double> slopes) {
    const double cost = costs_->costs_[label];
    if (cost == impossible) return;
    const auto pull = [&](std::span<const double> values) { return dot(slopes, values); };
    sums_.resize(mistakes.size());
    // Scores are sums times the cost, unless that is 0.
    if (cost == 0) costs_->fade(costs_->memory_[label], mistakes, sums_);
    by_cost_[label] += cost == 0 ? pull(sums_) : pull(scores) / cost;
    costs_->fade(memory_slopes_[label], mistakes, sums_);
    by_beta_[label] += pull(sums_) * cost;
  }

  [[nodiscard]] NoiseSlopes slopes() const {
    const LabelNoise& noise = costs_->noise_;
    NoiseSlopes result{0, 0, by_beta_[true], by_beta_[false]};
    // A cost is ln((1 - alpha) g) - ln(alpha + (1 - alpha) g), where g is gamma or 1 - gamma.
    for (const bool label : {false, true}) {
      if (costs_->costs_[label] == impossible) continue;
      const double g = label ? noise.gamma : 1 - noise.gamma;
      const double right = noise.probability(label, label);
      result[0] -= by_cost_[label] * (1 / (1 - noise.alpha) + (1 - g) / right);
      result[1] += (label ? 1 : -1) * by_cost_[label] * (1 / g - (1 - noise.alpha) / right);
    }
    return result;
  }

 private:
  const MistakeCosts* costs_;
  ByLabel<PowerLawSum> memory_slopes_;
  std::vector<double> sums_;
  ByLabel<double> by_cost_;
  ByLabel<double> by_beta_;
};

}  // namespace mentalese::detail
