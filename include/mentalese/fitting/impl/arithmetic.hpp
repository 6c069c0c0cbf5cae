#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

MENTALESE_INLINE Term elementwise(const Term& a, const Term& b,
                                  Partials (*function)(double, double)) {
  const auto operation = [function](const std::vector<std::span<const double>>& inputs) {
    const std::size_t first = inputs[0].size();
    const std::size_t second = inputs[1].size();
    if (first != second && first != 1 && second != 1) {
      throw Error("terms of ", first, " and ", second, " numbers cannot be combined");
    }
    std::vector<Partials> points(first == 1 ? second : first);
    Numbers values(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = function(inputs[0][first == 1 ? 0 : i], inputs[1][second == 1 ? 0 : i]);
      values[i] = points[i].value;
    }
    return Computed{std::move(values), [=, points = std::move(points)](const Numbers& slopes) {
                      std::vector pulled{Numbers(first), Numbers(second)};
                      for (std::size_t i = 0; i < points.size(); ++i) {
                        pulled[0][first == 1 ? 0 : i] += slopes[i] * points[i].first;
                        pulled[1][second == 1 ? 0 : i] += slopes[i] * points[i].second;
                      }
                      return pulled;
                    }};
  };
  return {{a, b}, operation};
}

MENTALESE_INLINE Term pick(const Term& term, std::vector<std::size_t> positions) {
  return {{term}, [positions = std::move(positions)](const auto& inputs) {
            const std::size_t size = inputs[0].size();
            Numbers values(positions.size());
            for (std::size_t i = 0; i < values.size(); ++i) {
              if (positions[i] >= size)
                throw Error("a term of ", size, " numbers has none at ", positions[i]);
              values[i] = inputs[0][positions[i]];
            }
            return Computed{std::move(values), [&positions, size](const Numbers& slopes) {
                              std::vector<Numbers> pulled{Numbers(size)};
                              for (std::size_t i = 0; i < slopes.size(); ++i)
                                pulled[0][positions[i]] += slopes[i];
                              return pulled;
                            }};
          }};
}

}  // namespace mentalese
