#pragma once

#include <concepts>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// The likelihood of examples that the hypothesis itself generated, independently. A hypothesis
/// that spreads its probability over fewer outputs scores higher: the size principle.
///
/// `Generate` has either form. Equal examples are scored once.
/// - `generate(hypothesis, example)` is the example's log probability.
/// - `generate(hypothesis)` is something with `log_probability(example)`, such as an
///   `OutputDistribution`.
template <std::totally_ordered Example, class Generate>
class StrongSampling {
 public:
  /// Keeps the examples. With none, every hypothesis scores 0.
  StrongSampling(const std::vector<Example>& examples, Generate generate)
      : generate_(std::move(generate)) {
    for (const Example& example : examples) ++counts_[example];
  }

  /// The log-likelihood.
  template <class Hypothesis>
  double operator()(const Hypothesis& hypothesis) const {
    if constexpr (std::invocable<const Generate&, const Hypothesis&, const Example&>) {
      return sum([&](const Example& example) { return generate_(hypothesis, example); });
    } else {
      const auto& outputs = generate_(hypothesis);
      return sum([&](const Example& example) { return outputs.log_probability(example); });
    }
  }

 private:
  template <class LogProbability>
  [[nodiscard]] double sum(const LogProbability& log_probability) const {
    double total = 0;
    for (const auto& [example, count] : counts_) {
      total += static_cast<double>(count) * log_probability(example);
      if (total == impossible) break;
    }
    return total;
  }

  std::map<Example, std::size_t> counts_;
  Generate generate_;
};

}  // namespace mentalese
