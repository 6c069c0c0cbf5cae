#pragma once

// The distribution of a program that builds a row of symbols, with no table of rows.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <boost/container/small_vector.hpp>

#include <mentalese/evaluate/row_pattern.hpp>
#include <mentalese/evaluate/stochastic.hpp>

namespace mentalese {

namespace detail {

struct RowParts;

struct WeightedPattern {
  RowPattern pattern;
  double weight;

  friend bool operator==(const WeightedPattern&, const WeightedPattern&) = default;
};

}  // namespace detail

/// What a program generates. The cost of a row's probability does not grow with the alphabet: the
/// row fixes the draws that it shows, and only the hidden ones are summed over. Equal values have
/// equal distributions; for the converse, see `same_distribution`.
class RowDistribution {
 public:
  /// That of a program that always fails.
  RowDistribution() = default;
  /// That of one run, which made `draws` and gave `row`.
  RowDistribution(const DelayedDraws& draws, const DrawnRow& row) {
    parts_.push_back({{draws, row}, 1});
  }

  /// The probability of a row. Mass that is lost to failed runs is not made up. Throws if the
  /// hidden draws need over 20,000,000 terms.
  [[nodiscard]] double probability(const SymbolRow& row) const {
    double sum = 0;
    for (const auto& [pattern, weight] : parts_) {
      sum += weight * detail::HiddenSum::probability(pattern, row);
    }
    return sum;
  }
  /// Its logarithm.
  [[nodiscard]] double log_probability(const SymbolRow& row) const {
    return std::log(probability(row));
  }

  /// The distribution if the row is reversed half of the time.
  [[nodiscard]] RowDistribution either_way() const {
    RowDistribution result;
    for (const auto& [pattern, weight] : parts_) {
      result.add(pattern, weight / 2);
      result.add(pattern.reversed(), weight / 2);
    }
    return result;
  }

  /// A hash that is the same on every platform.
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t result = 0;
    for (const detail::WeightedPattern& part : parts_) result = mix(result, part.pattern.hash());
    return result;
  }

  friend bool operator==(const RowDistribution&, const RowDistribution&) = default;

 private:
  friend detail::RowParts;

  void add(detail::RowPattern pattern, double weight) {
    auto at = std::partition_point(parts_.begin(), parts_.end(),
                                   [&](const auto& part) { return part.pattern < pattern; });
    if (at != parts_.end() && at->pattern == pattern) {
      at->weight += weight;
    } else {
      parts_.insert(at, {std::move(pattern), weight});
    }
  }

  boost::container::small_vector<detail::WeightedPattern, 2> parts_;  // in order of pattern
};

namespace detail {

struct RowParts {
  static std::span<const WeightedPattern> of(const RowDistribution& rows) {
    return {rows.parts_.data(), rows.parts_.size()};
  }
  static void add(RowDistribution& rows, RowPattern pattern, double weight) {
    rows.add(std::move(pattern), weight);
  }
};

inline const DrawnRow& as_drawn(const DrawnRow& row) { return row; }

inline DrawnRow as_drawn(const SymbolRow& row) {
  DrawnRow result;
  for (const std::uint16_t symbol : row) result.emplace_back(symbol);
  return result;
}

}  // namespace detail

/// A grammar whose expressions give a `DrawnRow`, or else a `SymbolRow`.
template <class G>
concept RowGrammar = Grammar<G> &&
    (std::same_as<output_t<G>, DrawnRow> || std::same_as<output_t<G>, SymbolRow>);

/// The exact distribution of an expression of `G` on `input`. Its rules may take
/// `service<DelayedDraws>` and `service<Chance>`: it is run once for each sequence of choices of
/// the latter. Runs that `limits` cuts off count as failed. Throws as `for_each_run` does.
template <RowGrammar G, class Input = NoInput>
RowDistribution row_distribution(const Expression& expression, const Input& input = {},
                                 const RunLimits& limits = {}) {
  if constexpr (detail::mp::mp_contains<detail::all_arguments_t<G>, service<Chance>>::value) {
    const auto run = [&](Execution& execution, Chance& chance) {
      DelayedDraws draws;
      const auto row = execute<G>(expression, input, execution, draws, chance);
      return row ? std::optional(detail::RowPattern(draws, detail::as_drawn(*row))) : std::nullopt;
    };
    RowDistribution result;
    for_each_run(run, limits, [&](detail::RowPattern pattern, double probability) {
      detail::RowParts::add(result, std::move(pattern), probability);
      return true;
    });
    return result;
  } else {
    Execution execution(limits.steps);
    DelayedDraws draws;
    const auto row = execute<G>(expression, input, execution, draws);
    return row ? RowDistribution(draws, detail::as_drawn(*row)) : RowDistribution();
  }
}

}  // namespace mentalese
