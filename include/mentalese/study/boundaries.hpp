#pragma once

// The thresholds and straight lines that divide continuous features. They lie on a grid that is
// made from the features' values alone, and from no label.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/study/experiment.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

// One feature, or that plus a multiple of another, and the places where it is cut.
struct Axis {
  const Feature* first;
  const Feature* second = nullptr;
  double slope = 0;
  std::vector<double> cuts{};

  // The number of cuts that a stimulus is above.
  [[nodiscard]] int band(const FeatureValues& stimulus) const {
    const double own =
        first->number(stimulus) + (second == nullptr ? 0 : slope * second->number(stimulus));
    return static_cast<int>(std::ranges::lower_bound(cuts, own) - cuts.begin());
  }

  [[nodiscard]] std::string formula() const {
    if (second == nullptr) return first->name;
    return join_text(first->name, slope < 0 ? '-' : '+', std::abs(slope), '*', second->name);
  }

  void add_cut(double cut) {
    if (cuts.empty() || cut > cuts.back()) cuts.push_back(cut);
  }
};

// To between a hundredth and a thousandth of `scale`, so that a rule is just what its name says.
inline double rounded_at(double value, double scale) {
  const double place = std::floor(std::log10(scale)) - 2;
  return read_real(join_text(std::llround(value / std::pow(10, place)), 'e', std::lround(place)))
      .value();
}

inline Axis thresholds_of(const Feature& feature, std::size_t bands) {
  const std::vector<double> values = feature.numbers();
  Axis axis{&feature};
  for (std::size_t i = 1; i < bands; ++i) {
    const std::size_t above = std::max<std::size_t>(1, i * values.size() / bands);
    const double near = values[std::min(above + values.size() / bands, values.size() - 1)];
    axis.add_cut(
        rounded_at((values[above - 1] + values[above]) / 2, 10 * (near - values[above - 1])));
  }
  return axis;
}

// Directions are evenly spaced once each feature is in its own standard deviations.
inline std::vector<Axis> lines_of(const Feature& x, const Feature& y, std::size_t directions,
                                  int cuts_a_side) {
  const Spread across = spread_of(x.numbers());
  const Spread up = spread_of(y.numbers());
  std::vector<Axis> axes;
  for (std::size_t i = 1; i < directions; ++i) {
    if (2 * i == directions) continue;
    const double angle =
        std::numbers::pi * static_cast<double>(i) / static_cast<double>(directions);
    const double slope = std::tan(angle) * across.sd / up.sd;
    Axis& axis = axes.emplace_back(Axis{&x, &y, rounded_at(slope, std::abs(slope))});
    const double sd = std::hypot(across.sd, axis.slope * up.sd);
    for (int step = -cuts_a_side; step <= cuts_a_side; ++step) {
      const double offset = 1.5 * sd * step / (cuts_a_side + 1);
      axis.add_cut(rounded_at(across.mean + axis.slope * up.mean + offset, sd));
    }
  }
  return axes;
}

// By name: the thresholds of one continuous feature, and its lines with each earlier one. The grid
// is coarser the more such features there are, so that the rules fit in a grammar.
inline std::vector<std::pair<std::string, std::vector<Axis>>> boundaries_of(
    std::span<const Feature> features, std::size_t index) {
  struct Grid {
    std::size_t features;
    std::size_t bands;
    std::size_t directions;
    int cuts_a_side;
  };
  constexpr std::array<Grid, 5> grids{
      {{2, 12, 12, 3}, {3, 12, 8, 3}, {4, 12, 4, 3}, {6, 10, 4, 1}, {10, 8, 4, 0}}};
  const auto count =
      static_cast<std::size_t>(std::ranges::count(features, true, &Feature::continuous));
  const auto* grid = std::ranges::lower_bound(grids, count, {}, &Grid::features);
  if (grid == grids.end())
    throw Error("a language takes at most 10 continuous features, but there are ", count);
  const Feature& own = features[index];
  if (own.values.size() < 2) throw Error("the continuous feature '", own.name, "' has one value");
  std::vector all{std::pair(own.name + "-range", std::vector{thresholds_of(own, grid->bands)})};
  for (const Feature& other : features.first(index)) {
    if (!other.continuous) continue;
    all.emplace_back(join_text(other.name, '-', own.name, "-line"),
                     lines_of(other, own, grid->directions, grid->cuts_a_side));
  }
  return all;
}

}  // namespace mentalese::detail
