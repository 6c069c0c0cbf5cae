#pragma once

#include <cmath>

#include <mentalese/model/distributions.hpp>
#include <mentalese/model/output_likelihood.hpp>

namespace mentalese {

/// Normal errors around a real prediction, for an `OutputLikelihood`.
class GaussianNoise {
 public:
  /// `sd` is their standard deviation.
  explicit GaussianNoise(double sd) : errors_(0, sd) {}

  /// The log density. A prediction that is infinite or NaN is impossible.
  double operator()(double observed, double predicted) const {
    if (!std::isfinite(observed)) throw Error("an observation must be finite, but is ", observed);
    return std::isnan(predicted) ? impossible : errors_.log_probability(observed - predicted);
  }

  /// The log density of a perfect prediction, which is positive for a small `sd`.
  [[nodiscard]] double upper_bound() const { return errors_.log_probability(0); }

 private:
  Normal errors_;
};

}  // namespace mentalese
