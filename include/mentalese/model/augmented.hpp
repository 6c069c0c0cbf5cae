#pragma once

// Hypotheses that carry variables beside their expression.

#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <boost/random/discrete_distribution.hpp>

#include <mentalese/expression/expression.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/random.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// The values of some discrete variables, each counted from 0.
using Assignment = std::vector<std::size_t>;

/// A hypothesis with extra variables. To go in a `TopN`, these need `==`, and a `std::hash` of
/// their own or of their elements.
template <class Base = Expression, class Variables = Assignment>
struct Augmented {
  Base base{};
  Variables variables{};

  friend bool operator==(const Augmented&, const Augmented&) = default;
};

/// The prior of an `Augmented` hypothesis whose two parts are independent.
template <class BasePrior, class VariablesPrior>
class AugmentedPrior {
 public:
  /// Takes a prior for each part.
  AugmentedPrior(BasePrior base, VariablesPrior variables)
      : base_(std::move(base)), variables_(std::move(variables)) {}

  /// The log prior.
  template <class Base, class Variables>
  requires Prior<const BasePrior, Base> && Prior<const VariablesPrior, Variables>
  double operator()(const Augmented<Base, Variables>& hypothesis) const {
    return base_(hypothesis.base) + variables_(hypothesis.variables);
  }

 private:
  BasePrior base_;
  VariablesPrior variables_;
};

/// The prior of an `Assignment` to independent variables.
class DiscretePrior {
 public:
  /// Takes, for each variable, a weight for each of its values. Throws unless each one's weights
  /// are finite, at least 0 and not all 0.
  explicit DiscretePrior(const std::vector<std::vector<double>>& weights) {
    for (const std::vector<double>& values : weights) {
      const double total = detail::total_of(values);
      bool valid = total > 0 && std::isfinite(total);
      std::vector<double>& logs = log_probabilities_.emplace_back();
      for (const double weight : values) {
        valid = valid && weight >= 0;
        logs.push_back(std::log(weight / total));
      }
      if (!valid) {
        throw Error("the weights of variable ", samplers_.size(), " (", listed(values),
                    ") must be finite, at least 0, and not all 0");
      }
      samplers_.emplace_back(values.begin(), values.end());
    }
  }

  /// The number of variables.
  [[nodiscard]] std::size_t size() const { return samplers_.size(); }

  /// Draws a value of one variable. Throws unless that is below `size()`.
  std::size_t draw(std::size_t variable, Random& random) const {
    return static_cast<std::size_t>(samplers_.at(variable)(random));
  }

  /// The log prior: `impossible` for a value out of range. Throws unless each variable has one.
  double operator()(const Assignment& values) const {
    if (values.size() != size()) {
      throw Error("the prior has ", size(), " variables, but the hypothesis has ", values.size());
    }
    double sum = 0;
    for (std::size_t i = 0; i < size(); ++i) {
      if (values[i] >= log_probabilities_[i].size()) return impossible;
      sum += log_probabilities_[i][values[i]];
    }
    return sum;
  }

 private:
  std::vector<std::vector<double>> log_probabilities_;
  std::vector<boost::random::discrete_distribution<>> samplers_;
};

}  // namespace mentalese

template <class Base, class Variables>
struct std::hash<mentalese::Augmented<Base, Variables>> {
  std::size_t operator()(const mentalese::Augmented<Base, Variables>& hypothesis) const {
    return mentalese::mix(std::hash<Base>{}(hypothesis.base),
                          mentalese::deep_hash(hypothesis.variables));
  }
};
