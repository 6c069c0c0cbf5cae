#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include <mentalese/fitting/term.hpp>
#include <mentalese/model/label_noise.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::detail {

// A mass below this counts as none, since dividing by it would overflow.
inline constexpr double least_mass = std::numeric_limits<double>::min();

// What every learner requires of its prior mass, which need not sum to one.
inline void check_mass(std::span<const double> mass, std::size_t behaviours) {
  if (mass.size() != behaviours) {
    throw Error("the prior mass has ", mass.size(), " numbers for ", behaviours, " behaviours");
  }
  double total = 0;
  bool has_any = false;
  for (const double share : mass) {
    check_nonnegative("a prior mass", share);
    total += share;
    has_any = has_any || share >= least_mass;
  }
  check_finite("the total prior mass", total);
  if (!has_any) throw DomainError("every hypothesis has probability zero");
}

// Checks the first five inputs of a learner's operation: the mass, and the `NoiseTerms`.
inline LabelNoise checked_noise(std::span<const std::span<const double>> inputs,
                                std::size_t behaviours) {
  check_mass(inputs[0], behaviours);
  const LabelNoise noise{single_number("alpha", inputs[1]), single_number("gamma", inputs[2]),
                         single_number("beta_pos", inputs[3]),
                         single_number("beta_neg", inputs[4])};
  noise.check();
  return noise;
}

}  // namespace mentalese::detail
