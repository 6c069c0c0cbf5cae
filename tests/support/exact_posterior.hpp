#pragma once

// Small problems whose posteriors are known, and ways to hold a sampler against them.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include <mentalese/grammar/grammar.hpp>
#include <mentalese/inference/chain.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/model/priors.hpp>

#include "support/grammars.hpp"

namespace exact {

using namespace mentalese;

using known::E;
using known::Sums;

struct V : nonterminal<int> {};
struct W : nonterminal<int> {};

/// The probabilities of `Sums` for sizes 1, 3 and 5.
inline constexpr std::array sums_sizes{0.75, 0.140625, 0.052734375};

/// Binders of two types that nest, around children that can be wrapped, swapped and relabelled.
struct Binders {
  using start = E;
  static constexpr auto rules =
      mentalese::rules(rule<"a", E()>([] { return 0; }, weight{2}), variable<E, "e">(weight{3}),
                       variable<V, "v">(), rule<"of", E(V)>([](int v) { return v; }),
                       rule<"minus", E(E, E)>([](int a, int b) { return a - b; }),
                       rule<"times", E(E, E)>([](int a, int b) { return a * b; }, weight{0.5}),
                       rule<"at-1", E(bind<E, E>)>([](auto body) { return body(1); }, weight{2}),
                       rule<"at-2", E(bind<V, E>)>([](auto body) { return body(2); }), let<E, E>());
};

/// An arbitrary likelihood that tells every two expressions apart.
struct Rugged {
  double operator()(const Expression& expression) const {
    return static_cast<double>(expression.hash() % 1000) / 700 +
           0.7 * static_cast<double>(expression.size());
  }
};

/// The posterior over every expression within a size cap.
class Posterior {
 public:
  template <class P, class L>
  Posterior(const RuleTable& table, std::size_t size_cap, const P& prior, const L& likelihood)
      : expressions(enumerate_by_size(table, size_cap).to_vector()),
        probabilities(posterior(expressions, prior, likelihood)) {
    for (const Expression& expression : expressions) index_.emplace(expression, index_.size());
  }

  /// Throws for an expression that is malformed, or over the cap.
  [[nodiscard]] std::size_t index(const Expression& expression) const {
    return index_.at(expression);
  }

  /// The total variation distance from some weights, one for each expression.
  [[nodiscard]] double distance(const std::vector<double>& weights) const {
    double total = 0;
    for (const double weight : weights) total += weight;
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      sum += std::abs(weights[i] / total - probabilities[i]);
    }
    return sum / 2;
  }

  /// The total variation distance from a sampler's next states.
  template <Sampler S>
  double distance(S& sampler, std::size_t steps) const {
    std::vector<double> visits(expressions.size());
    std::size_t at = index(sampler.current().hypothesis);
    for (std::size_t step = 0; step < steps; ++step) {
      if (sampler.step()) at = index(sampler.current().hypothesis);
      ++visits[at];
    }
    return distance(visits);
  }

  /// Starts a chain from many exact draws, and takes a few steps from each. A correct chain leaves
  /// them exact and independent, even if it cannot reach every state. This is their chi-squared, in
  /// standard deviations above its mean.
  template <class AnyChain>
  double drift(AnyChain chain, std::size_t draws = 60'000) const {
    std::vector<Scored<Expression>> states;
    std::vector<double> cumulative;
    for (std::size_t i = 0; i < expressions.size(); ++i) {
      states.push_back(chain.score(expressions[i]));
      cumulative.push_back(probabilities[i] + (i > 0 ? cumulative.back() : 0));
    }
    Random random(7);
    std::vector<double> counts(states.size());
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const auto at = std::upper_bound(cumulative.begin(), cumulative.end() - 1, random.uniform());
      chain.move_to(states[static_cast<std::size_t>(at - cumulative.begin())]);
      for (int step = 0; step < 8; ++step) chain.step();
      ++counts[index(chain.current().hypothesis)];
    }
    double excess = 1;
    double variance = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const double expected = probabilities[i] * static_cast<double>(draws);
      excess += std::pow(counts[i] - expected, 2) / expected - 1;
      variance += 2 + 1 / expected;
    }
    return excess / std::sqrt(variance);
  }

  std::vector<Expression> expressions;
  std::vector<double> probabilities;

 private:
  std::unordered_map<Expression, std::size_t> index_;
};

/// The largest error in a sampler's probabilities of sizes 1, 3 and 5 under `Sums` with no data.
template <Sampler S>
double size_error(S sampler, std::size_t steps = 5'000'000) {
  std::array<double, 3> errors = sums_sizes;
  for (std::size_t step = 0; step < steps; ++step) {
    sampler.step();
    const std::size_t size = sampler.current().hypothesis.size();
    if (size <= 5) errors[size / 2] -= 1 / static_cast<double>(steps);
  }
  return std::max({std::abs(errors[0]), std::abs(errors[1]), std::abs(errors[2])});
}

}  // namespace exact
