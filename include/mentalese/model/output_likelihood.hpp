#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/grammar/rule.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// An input, and the output that was seen for it.
template <class Input, class Output>
struct Datum {
  Input input;
  Output output;
};

/// The likelihood of outputs that are each, independently, a noisy copy of a hypothesis's.
///
/// `predict(hypothesis, input)` gives the output; an empty `std::optional` makes the hypothesis
/// impossible. `noise(observed, predicted)` gives a log probability or density, as `GaussianNoise`
/// and `EditNoise` do.
template <class Predict, class Input, class Output, class Noise>
class OutputLikelihood {
 public:
  /// Keeps the data.
  OutputLikelihood(Predict predict, std::vector<Datum<Input, Output>> data, Noise noise)
      : predict_(std::move(predict)), data_(std::move(data)), noise_(std::move(noise)) {}

  /// The log-likelihood.
  template <class Hypothesis>
  requires std::invocable<Predict&, const Hypothesis&, const Input&>
  double operator()(const Hypothesis& hypothesis) {
    double sum = 0;
    for (const auto& [input, output] : data_) {
      const auto predicted = predict_(hypothesis, input);
      if constexpr (detail::signals_failure<std::remove_cv_t<decltype(predicted)>, Output>) {
        sum += predicted ? noise_(output, *predicted) : impossible;
      } else {
        sum += noise_(output, predicted);
      }
      if (sum == impossible) break;
    }
    return sum;
  }

  /// The log-likelihood that no hypothesis exceeds, if the noise knows its own for one output.
  [[nodiscard]] double upper_bound() const requires BoundedLikelihood<Noise> {
    return static_cast<double>(data_.size()) * noise_.upper_bound();
  }

 private:
  Predict predict_;
  std::vector<Datum<Input, Output>> data_;
  Noise noise_;
};

}  // namespace mentalese
