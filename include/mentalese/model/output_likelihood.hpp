#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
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

namespace detail {

// The most that a sum can come to when `left` more terms of at most `best` are added. The margin
// covers their rounding.
inline double most_reachable(double sum, std::size_t left, double best) {
  const double rest = static_cast<double>(left) * best;
  return sum + rest + 1e-9 * (std::abs(sum) + std::abs(rest));
}

}  // namespace detail

/// The likelihood of outputs that are each, independently, a noisy copy of a hypothesis's.
///
/// `predict(hypothesis, input)` gives the output; an empty `std::optional` makes the hypothesis
/// impossible. `noise(observed, predicted)` gives a log probability or density, as `GaussianNoise`
/// and `EditNoise` do.
template <class Predict, class Input, class Output, class Noise>
class OutputLikelihood final {
 public:
  /// Keeps the data.
  OutputLikelihood(Predict predict, std::vector<Datum<Input, Output>> data, Noise noise)
      : predict_(std::move(predict)), data_(std::move(data)), noise_(std::move(noise)) {
    if constexpr (BoundedLikelihood<Noise>) best_ = noise_.upper_bound();
  }

  /// The log-likelihood.
  template <class Hypothesis>
  requires std::invocable<Predict&, const Hypothesis&, const Input&>
  double operator()(const Hypothesis& hypothesis) { return unless_below(hypothesis, impossible); }

  /// The same, as `CutoffLikelihood` describes. It stops early if the noise has an `upper_bound`.
  template <class Hypothesis>
  requires std::invocable<Predict&, const Hypothesis&, const Input&>
  double unless_below(const Hypothesis& hypothesis, [[maybe_unused]] double cutoff) {
    double sum = 0;
    [[maybe_unused]] std::size_t left = data_.size();
    for (const auto& [input, output] : data_) {
      const auto predicted = predict_(hypothesis, input);
      if constexpr (detail::signals_failure<std::remove_cv_t<decltype(predicted)>, Output>) {
        sum += predicted ? noise_(output, *predicted) : impossible;
      } else {
        sum += noise_(output, predicted);
      }
      if (sum == impossible) break;
      if constexpr (BoundedLikelihood<Noise>) {
        const double most = detail::most_reachable(sum, --left, best_);
        if (most < cutoff) return most;
      }
    }
    return sum;
  }

  /// The log-likelihood that no hypothesis exceeds, if the noise knows its own for one output.
  [[nodiscard]] double upper_bound() const requires BoundedLikelihood<Noise> {
    return static_cast<double>(data_.size()) * best_;
  }

 private:
  Predict predict_;
  std::vector<Datum<Input, Output>> data_;
  Noise noise_;
  double best_ = 0;  // the most that one output can score
};

/// A container of symbols that `==` compares, such as a string, or a vector of numbers or words.
/// An array is not one, since a string literal would bring its terminator.
template <class S>
concept SymbolSequence = !std::is_array_v<S> && requires(const S& sequence) {
  std::size(sequence);
  { *std::begin(sequence) } -> std::equality_comparable;
};

}  // namespace mentalese
