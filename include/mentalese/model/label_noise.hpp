#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/error.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// The true labels of a list of inputs, which a learner sees one set at a time.
class Labels {
 public:
  /// No labels.
  Labels() = default;
  /// Labels that are all seen at once, as one set.
  Labels(std::initializer_list<bool> labels) { add_set(labels); }

  /// Adds the labels of the next set.
  void add_set(const std::vector<bool>& labels) {
    labels_.insert(labels_.end(), labels.begin(), labels.end());
    starts_.push_back(labels_.size());
  }

  /// The number of inputs.
  [[nodiscard]] std::size_t size() const { return labels_.size(); }
  /// The label of an input.
  bool operator[](std::size_t index) const { return labels_[index]; }
  /// The number of sets.
  [[nodiscard]] std::size_t sets() const { return starts_.size() - 1; }
  /// The index of a set's first input; for `sets()`, the number of inputs.
  [[nodiscard]] std::size_t start(std::size_t set) const { return starts_[set]; }

 private:
  std::vector<bool> labels_;
  std::vector<std::size_t> starts_{0};
};

/// How labels come about, and how they are forgotten.
struct LabelNoise {
  /// The probability that a label comes from the hypothesis.
  double alpha = 0.75;
  /// The probability that any other label is true.
  double gamma = 0.5;
  /// A true label seen k sets ago (k = 1 for the latest) has weight k^-beta_pos.
  double beta_pos = 0;
  /// The same for false labels.
  double beta_neg = 0;

  /// Throws if a parameter is out of range.
  void check() const {
    for (const auto& [name, value] : {std::pair{"alpha", alpha}, {"gamma", gamma}}) {
      if (!(value >= 0 && value <= 1)) throw Error(name, " must be from 0 to 1, but is ", value);
    }
    for (const auto& [name, value] : {std::pair{"beta_pos", beta_pos}, {"beta_neg", beta_neg}}) {
      if (!(std::abs(value) <= 50)) throw Error(name, " must be from -50 to 50, but is ", value);
    }
  }

  /// The probability of a true label, given the probability that the hypothesis accepts the input.
  [[nodiscard]] double probability_of_yes(double accepted) const {
    return alpha * accepted + (1 - alpha) * gamma;
  }

  /// The probability of `label`, given what the hypothesis says.
  [[nodiscard]] double probability(bool label, bool accepted) const {
    return (label == accepted ? alpha : 0) + (1 - alpha) * (label ? gamma : 1 - gamma);
  }

  /// The weight of a label that was seen `age` sets ago, from 1.
  [[nodiscard]] double memory(bool label, std::size_t age) const {
    return std::pow(static_cast<double>(age), label ? -beta_pos : -beta_neg);
  }
};

/// The log-likelihood of the labels seen so far, as a function of a hypothesis's extension.
class LabelScore {
 public:
  /// Scores the first `sets_seen` sets.
  LabelScore(const Labels& labels, const LabelNoise& noise, std::size_t sets_seen)
      : inputs_(labels.size()) {
    noise.check();
    if (sets_seen > labels.sets()) {
      throw Error("the list has ", labels.sets(), " sets, fewer than the ", sets_seen,
                  " asked for");
    }
    bytes_.resize((labels.start(sets_seen) + 7) / 8);
    for (std::size_t set = 0; set < sets_seen; ++set) {
      for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
        const double weight = noise.memory(labels[i], sets_seen - set);
        const std::array terms{weight * std::log(noise.probability(labels[i], false)),
                               weight * std::log(noise.probability(labels[i], true))};
        for (std::size_t byte = 0; byte < 256; ++byte)
          bytes_[i / 8][byte] += terms[(byte >> (i % 8)) & 1U];
      }
    }
    for (const auto& table : bytes_) upper_bound_ += *std::max_element(table.begin(), table.end());
  }

  /// The log-likelihood.
  double operator()(const Bits& extension) const {
    if (extension.size() != inputs_) [[unlikely]] {
      throw Error("there are ", extension.size(), " inputs but ", inputs_, " labels");
    }
    double sum = 0;
    for (std::size_t i = 0; i < bytes_.size(); ++i) sum += bytes_[i][extension.byte(i)];
    return sum;
  }

  /// The log-likelihood of a hypothesis that gets every label right.
  [[nodiscard]] double upper_bound() const { return upper_bound_; }

 private:
  std::size_t inputs_;
  std::vector<std::array<double, 256>> bytes_;  // the score of each eight inputs, by their bits
  double upper_bound_ = 0;
};

/// The likelihood of noisy labels, with memory decay.
template <Classifier C>
class LabelLikelihood final {
 public:
  /// Scores the first `sets_seen` sets of `labels`, which belong to the classifier's inputs.
  LabelLikelihood(C classifier, const Labels& labels, const LabelNoise& noise,
                  std::size_t sets_seen)
      : classifier_(std::move(classifier)), score_(labels, noise, sets_seen) {}
  /// Scores all the labels.
  LabelLikelihood(C classifier, const Labels& labels, const LabelNoise& noise = {})
      : LabelLikelihood(std::move(classifier), labels, noise, labels.sets()) {}

  /// The log-likelihood.
  double operator()(const Expression& expression) {
    classifier_(expression, extension_);
    return score_(extension_);
  }

  /// The log-likelihood of a hypothesis that gets every label right.
  [[nodiscard]] double upper_bound() const { return score_.upper_bound(); }

  /// Takes note of a new expression, as `IncrementalLikelihood` describes.
  void focus(const Expression& /*expression*/) { survey_.is_current = false; }

  /// The log-likelihood after an edit. It is NaN unless the classifier is bit-sliced, and its
  /// grammar has no quantifier.
  double after(const Expression& expression, const Edit& edit) {
    if constexpr (detail::Surveyor::accepts<C>) {
      if (detail::Surveyor::edited(classifier_, expression, edit, survey_, extension_)) {
        return score_(extension_);
      }
    }
    return std::numeric_limits<double>::quiet_NaN();
  }

 private:
  C classifier_;
  LabelScore score_;
  Bits extension_;
  detail::Survey survey_;
};

}  // namespace mentalese
