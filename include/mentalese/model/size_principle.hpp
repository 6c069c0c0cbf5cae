#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/bits.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// How positive examples come about: each is drawn uniformly from the concept, or else is an
/// outlier, drawn uniformly from all the inputs. So a smaller concept that fits is more likely.
struct SizePrinciple {
  /// The probability that an example is drawn from the concept.
  double alpha = 0.9;

  /// Throws unless alpha is from 0 to 1.
  void check() const { check_probability("alpha", alpha); }

  /// The log probability of examples, given as positions in the extension. An empty concept
  /// explains them only as outliers. Throws for a position past the end, and as `check` does.
  [[nodiscard]] double log_probability(std::span<const std::size_t> examples,
                                       const Bits& extension) const {
    check();
    double members = 0;
    for (const std::uint64_t word : extension.words()) members += std::popcount(word);
    const double as_outlier = (1 - alpha) / static_cast<double>(extension.size());
    double sum = 0;
    for (const std::size_t example : examples) {
      if (example >= extension.size()) [[unlikely]] {
        throw Error("an example is input number ", example, ", but there are only ",
                    extension.size(), " inputs, numbered from 0");
      }
      sum += std::log(as_outlier + (extension[example] ? alpha / members : 0));
    }
    return sum;
  }
};

/// The likelihood of positive examples under the size principle. Threads may share one.
template <Classifier C>
class SizePrincipleLikelihood {
 public:
  /// The classifier's inputs are the whole domain, and each example is a position among them.
  /// Throws as `sampling.check()` does.
  SizePrincipleLikelihood(C classifier, std::vector<std::size_t> examples,
                          const SizePrinciple& sampling = {})
      : classifier_(std::move(classifier)), examples_(std::move(examples)), sampling_(sampling) {
    sampling.check();
  }

  /// The log-likelihood. Throws if an example is not among the classifier's inputs.
  double operator()(const Expression& expression) const {
    return scratch_.with([&](Bits& extension) {
      classifier_(expression, extension);
      return sampling_.log_probability(examples_, extension);
    });
  }

 private:
  friend detail::GoalAccess;

  [[nodiscard]] detail::Goal goal(const RuleTable& table) const {
    return detail::goal_of(classifier_, table, [this](const Bits& extension) {
      return sampling_.log_probability(examples_, extension);
    });
  }

  C classifier_;
  std::vector<std::size_t> examples_;
  SizePrinciple sampling_;
  detail::Scratch<Bits> scratch_;
};

template <class C>
inline constexpr bool detail::is_self_contained<SizePrincipleLikelihood<C>> =
    detail::is_self_contained<C>;

}  // namespace mentalese
