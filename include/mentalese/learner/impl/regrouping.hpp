#pragma once

// Which hypotheses behave alike depends on the inputs, so each learner decides it for its own.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/model/label_noise.hpp>
#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/lesson.hpp>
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

// Turns the mass of a space's behaviours into that of a learner's hypotheses.
class Regrouping {
 public:
  // Gives the learner's hypotheses: the behaviours, or one for each class of them that the
  // classifiers do not tell apart, which `storage` then holds.
  std::span<const Expression> group(const CollapsedSpace& space,
                                    std::span<const AnyClassifier> classifiers,
                                    std::vector<Expression>& storage, std::size_t threads) {
    for (const AnyClassifier& classifier : classifiers) space.known.check(classifier);
    if (space.classes.empty()) return space.behaviours;
    Classes classes = sort_by_behaviour(space.behaviours, classifiers, threads, space.classes);
    storage = std::move(classes.shortest);
    std::vector<std::vector<std::size_t>> members(storage.size());
    for (std::size_t i = 0; i < classes.of.size(); ++i) members[classes.of[i]].push_back(i);
    for (const std::vector<std::size_t>& own : members) {
      sums_.add_sum();
      for (const std::size_t member : own) sums_.add(member);
    }
    behaviours_ = space.behaviours.size();
    return storage;
  }

  // Arrivals name the behaviours themselves, so those stay apart.
  std::span<const Expression> group(const CollapsedSpace& space, std::span<const Lesson> lessons,
                                    std::vector<Expression>& storage, std::size_t threads) {
    if (std::ranges::all_of(lessons, [](const Lesson& lesson) { return lesson.arrivals.empty(); }))
      return group(space, classifiers_of(lessons), storage, threads);
    for (const Lesson& lesson : lessons) space.known.check(lesson.classifier);
    return space.behaviours;
  }

  Term operator()(const Term& mass) const {
    if (sums_.size() == 0) return mass;
    return sums_.of(checked(mass, [count = behaviours_](auto all) { check_mass(all, count); }));
  }

 private:
  WeightedSums sums_;  // none if nothing was merged
  std::size_t behaviours_ = 0;
};

}  // namespace mentalese::detail
