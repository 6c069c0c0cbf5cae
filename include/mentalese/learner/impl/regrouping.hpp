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
  std::size_t negative = 0;
  for (const double share : mass) negative += share < 0 ? 1 : 0;
  const double total = sum_in_lanes(mass.size(), [&](std::size_t i) { return mass[i]; });
  // One by one is slow, so that is only to name the culprit.
  for (std::size_t i = 0; (negative > 0 || !std::isfinite(total)) && i < mass.size(); ++i)
    check_nonnegative("a prior mass", mass[i]);
  check_finite("the total prior mass", total);
  if (std::ranges::all_of(mass, [](double share) { return share < least_mass; }))
    throw DomainError("every hypothesis has probability zero");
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
    class_of_ = std::move(classes.of);
    classes_ = storage.size();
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
    if (class_of_.empty()) return mass;
    return {{mass}, [class_of = class_of_, count = classes_](const auto& inputs) {
              check_mass(inputs[0], class_of.size());
              Numbers sums(count);
              for (std::size_t i = 0; i < class_of.size(); ++i) sums[class_of[i]] += inputs[0][i];
              return Computed{std::move(sums), [&class_of](const Numbers& slopes) {
                                std::vector<Numbers> pulled(1, Numbers(class_of.size()));
                                for (std::size_t i = 0; i < class_of.size(); ++i)
                                  pulled[0][i] = slopes[class_of[i]];
                                return pulled;
                              }};
            }};
  }

 private:
  std::vector<std::uint32_t> class_of_;  // by behaviour; none if nothing was merged
  std::size_t classes_ = 0;
};

}  // namespace mentalese::detail
