#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <mentalese/evaluate/batch.hpp>
#include <mentalese/evaluate/columns.hpp>
#include <mentalese/model/output_likelihood.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// Noise under which `count` errors have the log density
/// `log_normaliser(count) + log_kernel(squares, count)`, which falls as the sum of their squares
/// grows.
template <class Noise>
concept SumOfSquaresNoise = requires(const Noise& noise, double squares, std::size_t count) {
  { noise.log_normaliser(count) } -> std::convertible_to<double>;
  { noise.log_kernel(squares, count) } -> std::convertible_to<double>;
};

namespace detail {

// The batch must outlive them. Another evaluator has this function in its own namespace.
template <class G, class Input>
auto behaviours_of(const Batch<G, Input>& batch,
                   const RuleTable& table) requires(has_column<G, Input, typename G::start>()) {
  return std::make_unique<Columns<G, Input>>(table, batch.inputs(), batch.steps());
}

template <class Evaluator>
concept Tabulates = requires(const Evaluator& evaluator, const RuleTable& table) {
  behaviours_of(evaluator, table);
};

}  // namespace detail

/// An `OutputLikelihood` whose predictions come a column at a time, from a `Batch` or another
/// evaluator that has its `size`, call and `scan`. That is several times as fast. A run that fails
/// makes the hypothesis impossible. An object serves one thread at a time.
template <class Evaluator, class Output, class Noise>
class ColumnLikelihood final {
 public:
  /// The evaluator is made from the data's inputs and `steps`, as a `Batch` is.
  template <class Input>
  ColumnLikelihood(const std::vector<Datum<Input, Output>>& data, Noise noise,
                   std::size_t steps = Execution::default_steps)
      : ColumnLikelihood(Evaluator(part(data, &Datum<Input, Output>::input), steps),
                         part(data, &Datum<Input, Output>::output), std::move(noise)) {}

  /// `noise` is a `SumOfSquaresNoise`, or a function as for `OutputLikelihood`. Throws unless each
  /// input has an observation, which must be finite with a `SumOfSquaresNoise`.
  ColumnLikelihood(Evaluator evaluator, std::vector<Output> observed, Noise noise)
      : predict_(std::move(evaluator)),
        observed_(std::make_shared<const std::vector<Output>>(std::move(observed))),
        noise_(std::move(noise)) {
    check_same_size("observations", observed_->size(), "inputs", predict_.size());
    if constexpr (SumOfSquaresNoise<Noise>) {
      for (const double output : *observed_) check_finite("an observation", output);
      set_error_bars(std::vector<double>(predict_.size(), 1));
    } else if constexpr (BoundedLikelihood<Noise>) {
      best_ = noise_.upper_bound();
    }
  }

  /// Makes each datum's error the noise times its bar, which is at first 1. Throws unless there is
  /// one for each datum, positive and finite.
  void set_error_bars(std::vector<double> bars) requires SumOfSquaresNoise<Noise> {
    check_same_size("error bars", bars.size(), "data", predict_.size());
    double normaliser = noise_.log_normaliser(bars.size());
    for (double& bar : bars) {
      check_positive("an error bar", bar);
      normaliser -= std::log(bar);
      bar = 1 / bar;
    }
    normaliser_ = normaliser;
    weights_ = std::make_shared<const std::vector<double>>(std::move(bars));
  }

  /// The log-likelihood. Throws if the expression is of another grammar.
  double operator()(const Expression& expression) { return unless_below(expression, impossible); }

  /// The same, as `CutoffLikelihood` describes. It stops early if it has an `upper_bound`.
  double unless_below(const Expression& expression, double cutoff) {
    double sum = 0;
    double result = 0;
    predict_.scan(expression, [&](const Outputs& outputs) {
      result = add(outputs, sum, cutoff);
      return result != impossible && !(is_bounded && result < cutoff);
    });
    return result;
  }

  /// The log-likelihood that no hypothesis exceeds, if the noise knows it.
  [[nodiscard]] double upper_bound() const requires SumOfSquaresNoise<Noise> ||
      BoundedLikelihood<Noise> {
    if constexpr (SumOfSquaresNoise<Noise>) {
      return of_squares(0);
    } else {
      return detail::most_reachable(0, predict_.size(), best_);
    }
  }

  /// Each observation less its prediction, over its error bar, as `LeastSquaresLikelihood`
  /// describes.
  void residuals(const Expression& expression,
                 std::vector<double>& errors) requires SumOfSquaresNoise<Noise> {
    const Outputs outputs = predict_(expression);
    const auto error = errors_of(outputs);
    errors.resize(outputs.values.size());
    for (std::size_t i = 0; i < errors.size(); ++i) {
      errors[i] = outputs.failed(i) ? impossible : error(i);
    }
  }

  /// The log-likelihood, given the sum of the squared residuals. NaN is impossible.
  [[nodiscard]] double of_squares(double sum) const requires SumOfSquaresNoise<Noise> {
    return sum < -impossible ? normaliser_ + noise_.log_kernel(sum, predict_.size()) : impossible;
  }

 private:
  friend detail::GoalAccess;
  using Outputs = typename Evaluator::Outputs;

  static constexpr bool is_bounded = SumOfSquaresNoise<Noise> || BoundedLikelihood<Noise>;

  template <class Input, class T>
  static std::vector<T> part(const std::vector<Datum<Input, Output>>& data,
                             T Datum<Input, Output>::*member) {
    std::vector<T> all;
    all.reserve(data.size());
    for (const auto& datum : data) all.push_back(datum.*member);
    return all;
  }

  [[nodiscard]] auto errors_of(const Outputs& outputs) const {
    return [observed = observed_->data() + outputs.first, predicted = outputs.values.data(),
            weights = weights_->data() + outputs.first](std::size_t i) {
      return (static_cast<double>(observed[i]) - static_cast<double>(predicted[i])) * weights[i];
    };
  }

  [[nodiscard]] double squares(const Outputs& outputs) const {
    const auto error = errors_of(outputs);
    return detail::sum_in_lanes(outputs.values.size(),
                                [&](std::size_t i) { return error(i) * error(i); });
  }

  detail::Goal goal(const RuleTable& table) requires detail::Tabulates<Evaluator> {
    using detail::behaviours_of;
    auto columns = behaviours_of(predict_, table);
    const auto score = [this, all = columns.get()](detail::BehaviourId id, double cutoff) {
      double sum = 0;
      return add(all->outputs(id), sum, cutoff);
    };
    const detail::BehaviourId observed = columns->observe(*observed_);
    return {std::move(columns), score, observed};
  }

  // Both add to `sum`, and give the most that the whole can then come to.
  double add(const Outputs& outputs, double& sum, [[maybe_unused]] double cutoff) {
    if (std::ranges::count(outputs.failures, 0) < std::ssize(outputs.failures)) return impossible;
    if constexpr (SumOfSquaresNoise<Noise>) {
      return of_squares(sum += squares(outputs));
    } else {
      return add_noise(outputs, sum, cutoff);
    }
  }

  double add_noise(const Outputs& outputs, double& sum, double cutoff) {
    double most = sum;
    for (std::size_t i = 0; i < outputs.values.size(); ++i) {
      sum += noise_((*observed_)[outputs.first + i], outputs.values[i]);
      const std::size_t left = predict_.size() - outputs.first - i - 1;
      if (left == 0 || sum == impossible) return sum;
      most = detail::most_reachable(sum, left, best_);
      if (is_bounded && most < cutoff) break;
    }
    return most;
  }

  Evaluator predict_;
  std::shared_ptr<const std::vector<Output>> observed_;
  std::shared_ptr<const std::vector<double>> weights_;  // the inverses of the error bars
  Noise noise_;
  double best_ = 0;  // the most that one output can score
  double normaliser_ = 0;
};

/// The `ColumnLikelihood` of a grammar that is written as types.
template <Grammar G, class Input, class Output, class Noise>
using BatchLikelihood = ColumnLikelihood<Batch<G, Input>, Output, Noise>;

/// Makes a `BatchLikelihood` for expressions of `G`, deducing the other types.
template <Grammar G, class Input, class Output, class Noise>
BatchLikelihood<G, Input, Output, Noise> batch_likelihood(
    const std::vector<Datum<Input, Output>>& data, Noise noise,
    std::size_t steps = Execution::default_steps) {
  return {data, std::move(noise), steps};
}

template <class G, class Input, class Output, class Noise>
inline constexpr bool detail::is_self_contained<BatchLikelihood<G, Input, Output, Noise>> =
    detail::is_self_contained<Noise>;

}  // namespace mentalese
