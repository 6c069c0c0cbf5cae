#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/evaluate/sliced_list.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/parallel.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// The true labels of a list of inputs, which a learner sees one set at a time.
class Labels {
 public:
  /// No labels.
  Labels() = default;
  /// Labels that are all seen at once, as one set.
  Labels(std::initializer_list<bool> labels) { add_set(labels); }

  /// Adds the labels of the next set. Each counts `weights` times, or once if none are given. One
  /// of weight 0 is never shown, and its value means nothing. Throws unless any weights are as many
  /// as the labels, finite and at least 0.
  void add_set(const std::vector<bool>& labels, const std::vector<double>& weights = {}) {
    if (!weights.empty()) check_same_size("weights", weights.size(), "labels", labels.size());
    for (const double weight : weights) check_nonnegative("a label's weight", weight);
    if (std::ranges::count(weights, 1) < std::ssize(weights)) {
      if (std::ranges::max(weights) == 0) silent_.push_back(sets());
      weights_.resize(size(), 1);
      weights_.insert(weights_.end(), weights.begin(), weights.end());
    }
    if (labels.size() != 1) {
      while (starts_.size() <= sets_) starts_.push_back(starts_.back() + 1);
      starts_.push_back(size() + labels.size());
    }
    labels_.insert(labels_.end(), labels.begin(), labels.end());
    ++sets_;
  }

  /// The number of inputs.
  [[nodiscard]] std::size_t size() const { return labels_.size(); }
  /// The label of an input, whose index must be below `size()`.
  bool operator[](std::size_t index) const { return labels_[index]; }
  /// How many times it counts, and whether that is at all.
  [[nodiscard]] double weight(std::size_t index) const {
    return index < weights_.size() ? weights_[index] : 1;
  }
  [[nodiscard]] bool is_shown(std::size_t index) const { return weight(index) > 0; }
  /// Whether each is shown, and counts once.
  [[nodiscard]] bool are_plain() const { return weights_.empty(); }
  /// The extension of a hypothesis that gets every label right.
  [[nodiscard]] Bits bits() const {
    Bits all(size());
    for (std::size_t i = 0; i < size(); ++i) all.set(i, labels_[i]);
    return all;
  }
  /// The number of sets.
  [[nodiscard]] std::size_t sets() const { return sets_; }
  /// The index of a set's first input; for `sets()`, the number of inputs.
  [[nodiscard]] std::size_t start(std::size_t set) const {
    const std::size_t listed = std::min(set, starts_.size() - 1);
    return starts_[listed] + (set - listed);
  }
  /// How many of the first `sets` gave feedback. Memory fades with those alone.
  [[nodiscard]] std::size_t taught(std::size_t sets) const {
    return sets -
           static_cast<std::size_t>(std::ranges::lower_bound(silent_, sets) - silent_.begin());
  }

 private:
  std::vector<bool> labels_;
  std::size_t sets_ = 0;
  std::vector<std::size_t> starts_{0};  // up to the end of the last set of any size but 1
  std::vector<double> weights_;         // up to the last set that has any but 1
  std::vector<std::size_t> silent_;     // the sets that show no label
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

  /// Throws unless alpha and gamma are from 0 to 1, and the betas from -50 to 50. Whatever takes a
  /// `LabelNoise` calls this; the three formulas below do not.
  void check() const {
    check_probability("alpha", alpha);
    check_probability("gamma", gamma);
    check_between("beta_pos", beta_pos, -50, 50);
    check_between("beta_neg", beta_neg, -50, 50);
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
  /// Scores the first `sets_seen` sets. Throws if there are fewer, or as `noise.check()` does.
  LabelScore(const Labels& labels, const LabelNoise& noise, std::size_t sets_seen);

  /// The log-likelihood. Throws unless the extension has a bit for every label, seen or not.
  double operator()(const Bits& extension) const {
    check_inputs(extension);
    double sum = 0;
    for (std::size_t i = 0; i < bytes_.size(); ++i) sum += bytes_[i][extension.byte(i)];
    return sum;
  }

  /// The log-likelihood of the false labels and that of the true ones. Throws as above.
  [[nodiscard]] std::array<double, 2> split(const Bits& extension) const {
    check_inputs(extension);
    if (upper_bound_ == impossible) return {impossible, impossible};
    // Each is the score of being right on the other kind of label, less what that earns.
    std::array sums{-perfect_[1], -perfect_[0]};
    for (std::size_t i = 0; i < bytes_.size(); ++i) {
      sums[0] += bytes_[i][extension.byte(i) | truth_.byte(i)];
      sums[1] += bytes_[i][extension.byte(i) & truth_.byte(i)];
    }
    return sums;
  }

  /// What `split` has summed of an extension's first inputs.
  struct Sums {
    std::size_t bytes = 0;
    std::array<double, 2> halves{};
  };

  /// The same, going on from `sums`, which it brings up to date. They must be of this extension,
  /// from a score of the same labels and noise that had seen no more sets. Memory must not decay.
  [[nodiscard]] std::array<double, 2> split(const Bits& extension, Sums& sums) const {
    check_inputs(extension);
    if (upper_bound_ == impossible || bytes_.empty()) return split(extension);
    const auto with = [&](const std::array<double, 2>& halves, std::size_t i) {
      return std::array{halves[0] + bytes_[i][extension.byte(i) | truth_.byte(i)],
                        halves[1] + bytes_[i][extension.byte(i) & truth_.byte(i)]};
    };
    // The last byte may have inputs that are yet to be seen.
    Sums own = sums;
    for (; own.bytes + 1 < bytes_.size(); ++own.bytes) own.halves = with(own.halves, own.bytes);
    sums = own;
    const std::array<double, 2> all = with(own.halves, own.bytes);
    return {all[0] - perfect_[1], all[1] - perfect_[0]};
  }

  /// The log-likelihood of a hypothesis that gets every label right.
  [[nodiscard]] double upper_bound() const { return upper_bound_; }

 private:
  void check_inputs(const Bits& extension) const {
    if (extension.size() != inputs_) [[unlikely]] {
      throw Error("there are ", extension.size(), " inputs but ", inputs_, " labels");
    }
  }

  std::size_t inputs_;
  std::vector<std::array<double, 256>> bytes_;  // the score of each eight inputs, by their bits
  double upper_bound_ = 0;
  Bits truth_;
  std::array<double, 2> perfect_{};  // on the false labels, and on the true ones
};

/// The likelihood of noisy labels, with memory decay. Threads may share one to call it; `focus`
/// and `after` are for a sampler's own copy.
template <Classifier C>
class LabelLikelihood final {
 public:
  /// Scores the first `sets_seen` sets of `labels`, which belong to the classifier's inputs.
  /// Throws as `LabelScore` does.
  LabelLikelihood(C classifier, const Labels& labels, const LabelNoise& noise,
                  std::size_t sets_seen)
      : classifier_(std::move(classifier)), score_(labels, noise, sets_seen) {}
  /// Scores all the labels.
  LabelLikelihood(C classifier, const Labels& labels, const LabelNoise& noise = {})
      : LabelLikelihood(std::move(classifier), labels, noise, labels.sets()) {}

  /// The log-likelihood.
  double operator()(const Expression& expression) const {
    return scratch_.with([&](Bits& extension) {
      classifier_(expression, extension);
      return score_(extension);
    });
  }

  /// That of the false labels and that of the true ones, as `SplitLikelihood` describes.
  [[nodiscard]] std::array<double, 2> split(const Expression& expression) const {
    return scratch_.with([&](Bits& extension) {
      classifier_(expression, extension);
      return score_.split(extension);
    });
  }

  /// The log-likelihood of a hypothesis that gets every label right.
  [[nodiscard]] double upper_bound() const { return score_.upper_bound(); }

  /// Takes note of a new expression, as `IncrementalLikelihood` describes.
  void focus(const Expression& /*expression*/) { cache_.is_current = false; }

  /// The log-likelihood after an edit. It is NaN unless the classifier is bit-sliced, and its
  /// grammar has no quantifier.
  double after(const Expression& expression, const Edit& edit) {
    const detail::SlicedList* const list = detail::ClassifierAccess::sliced(classifier_);
    if (list != nullptr && list->edited(expression, edit, cache_, extension_))
      return score_(extension_);
    return std::numeric_limits<double>::quiet_NaN();
  }

 private:
  friend detail::GoalAccess;

  [[nodiscard]] detail::Goal goal(const RuleTable& table) const {
    return detail::goal_of(classifier_, table, std::cref(score_));
  }

  C classifier_;
  LabelScore score_;
  detail::Scratch<Bits> scratch_;
  Bits extension_;  // after an edit
  detail::PartCache cache_;
};

template <class C>
inline constexpr bool detail::is_self_contained<LabelLikelihood<C>> = detail::is_self_contained<C>;

}  // namespace mentalese

#if MENTALESE_DEFINES(model)

namespace mentalese {

MENTALESE_INLINE LabelScore::LabelScore(const Labels& labels, const LabelNoise& noise,
                                        std::size_t sets_seen)
    : inputs_(labels.size()), truth_(labels.bits()) {
  noise.check();
  if (sets_seen > labels.sets()) {
    throw Error("the list has ", labels.sets(), " sets, fewer than the ", sets_seen, " asked for");
  }
  bytes_.resize((labels.start(sets_seen) + 7) / 8);
  const auto logs = [&](bool label) {
    return std::array{std::log(noise.probability(label, false)),
                      std::log(noise.probability(label, true))};
  };
  const std::array by_label{logs(false), logs(true)};
  const std::size_t now = labels.taught(sets_seen);
  for (std::size_t set = 0; set < sets_seen; ++set) {
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
      const std::size_t label = labels[i] ? 1 : 0;
      std::array<double, 2> terms{};
      if (labels.is_shown(i)) {
        const double weight = labels.weight(i) * noise.memory(labels[i], now - labels.taught(set));
        terms = {weight * by_label[label][0], weight * by_label[label][1]};
      }
      perfect_[label] += terms[label];
      // Each input doubles the part of the table that is filled.
      std::array<double, 256>& table = bytes_[i / 8];
      for (std::size_t bit = 1U << (i % 8), low = 0; low < bit; ++low) {
        table[bit + low] = table[low] + terms[1];
        table[low] += terms[0];
      }
    }
  }
  // Bits past the last label that has been seen make no difference.
  const std::size_t filled = 1U << (labels.start(sets_seen) % 8);
  for (std::size_t byte = filled; filled > 1 && byte < 256; ++byte)
    bytes_.back()[byte] = bytes_.back()[byte - filled];
  for (std::size_t i = 0; i < bytes_.size(); ++i) upper_bound_ += bytes_[i][truth_.byte(i)];
}

}  // namespace mentalese

#endif
