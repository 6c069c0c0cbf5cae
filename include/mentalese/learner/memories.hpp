#pragma once

// The core of an exemplar model: how similar each trial is to the exemplars stored before it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>

namespace mentalese {

/// For each trial, the earlier exemplars that bear on it, each as its differences from that trial.
class ExemplarMemory {
 public:
  /// Begins the next trial.
  void add_trial() { trials_.add_sum(); }

  /// Adds an exemplar to the latest trial: one difference for each dimension, such as 1 for another
  /// color, or the logarithm of its age. Throws if there is no trial yet, or a difference is NaN.
  void add_item(const std::vector<double>& differences) {
    if (trials_.size() == 0) throw Error("add a trial before its items");
    if (std::ranges::any_of(differences, [](double d) { return std::isnan(d); })) {
      throw Error("an item's differences (", listed(differences), ") must be numbers");
    }
    trials_.add(kinds_.try_emplace(differences, kinds_.size()).first->second);
  }

  /// For each trial, the sum over its exemplars of exp(-sum of weight * difference). Throws unless
  /// there is a weight for each dimension, and when evaluated, unless each is one number.
  [[nodiscard]] Term summed_similarity(std::vector<Term> weights) const {
    WeightedSums distances;
    std::vector<std::size_t> rows(kinds_.size());
    for (const auto& [kind, number] : kinds_) {
      if (kind.size() != weights.size()) {
        throw Error("an item has ", kind.size(), " differences for ", weights.size(), " weights");
      }
      rows[number] = distances.size();
      distances.add_sum();
      for (std::size_t k = 0; k < kind.size(); ++k) distances.add(k, -kind[k]);
    }
    const Term all = detail::single_numbers(std::move(weights), "a dimension's weight");
    return trials_.of(pick(exp(distances.of(all)), rows));
  }

 private:
  std::map<Numbers, std::size_t> kinds_;  // the distinct differences, which are few
  WeightedSums trials_;                   // of the kinds' similarities
};

}  // namespace mentalese
