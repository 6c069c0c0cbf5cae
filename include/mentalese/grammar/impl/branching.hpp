#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/grammar/pcfg.hpp>

namespace mentalese::detail {

// A grammar as a branching process. Its states are the contexts that the root leads to, unless they
// are given.
class Branching {
 public:
  struct Production {
    std::size_t state;
    RuleId rule;
    double probability;
    std::vector<std::size_t> children{};
  };

  Branching(std::vector<Production> all, std::size_t states)
      : productions(std::move(all)), size_(states) {}

  explicit Branching(const Pcfg& pcfg) {
    std::vector<Pcfg::Context> states{0};
    for (std::size_t state = 0; state < states.size(); ++state) {
      for (const auto& [rule, probability, children] : pcfg.options(states[state])) {
        Production& production = productions.emplace_back(Production{state, rule, probability});
        for (const auto next : std::span(children).first(pcfg.table().rules[rule].arity)) {
          const auto found = std::find(states.begin(), states.end(), next);
          production.children.push_back(static_cast<std::size_t>(found - states.begin()));
          if (found == states.end()) states.push_back(next);
        }
      }
      if (states.size() > 2000) throw Error("the grammar has too many contexts to analyse");
    }
    size_ = states.size();
  }

  // For each state, the sum over its finite expressions of probability * discount^size. Newton's
  // method, because plain iteration barely moves for a critical grammar.
  [[nodiscard]] std::vector<double> mass(double discount) const {
    std::vector<double> mass(size_);
    for (int iteration = 0; iteration < 100; ++iteration) {
      std::vector<double> residual(size_);
      for (const Production& p : productions) residual[p.state] += discount * term(p, mass);
      for (std::size_t i = 0; i < size_; ++i) residual[i] -= mass[i];
      const auto step = solve(mass, discount, residual);
      if (!step || *std::max_element(step->begin(), step->end()) < 1e-15) break;
      for (std::size_t i = 0; i < size_; ++i) mass[i] = std::min(1.0, mass[i] + (*step)[i]);
    }
    return mass;
  }

  // The expected number of nodes under each state, if all are finite.
  [[nodiscard]] std::optional<std::vector<double>> expected_sizes() const {
    const std::vector<double> ones(size_, 1.0);
    return solve(ones, 1, ones);
  }

  // The expected visits to each state from draws that begin so often at each, if all are finite.
  [[nodiscard]] std::optional<std::vector<double>> visits(std::vector<double> starts) const {
    return solve(std::vector<double>(size_, 1.0), 1, std::move(starts), true);
  }

  // The production's probability times the mass of its children, except the one at `skipped`.
  static double term(const Production& production, const std::vector<double>& mass,
                     std::size_t skipped = max_arity) {
    double product = production.probability;
    for (std::size_t i = 0; i < production.children.size(); ++i) {
      if (i != skipped) product *= mass[production.children[i]];
    }
    return product;
  }

  std::vector<Production> productions;

 private:
  // Solves (I - J) x = right for the Jacobian J at `mass`. The pivots are all positive exactly when
  // the spectral radius of J is below one, so no pivoting is needed and a failure is the answer.
  [[nodiscard]] std::optional<std::vector<double>> solve(const std::vector<double>& mass,
                                                         double discount, std::vector<double> right,
                                                         bool transposed = false) const {
    std::vector matrix(size_, std::vector<double>(size_));
    for (std::size_t i = 0; i < size_; ++i) matrix[i][i] = 1;
    for (const Production& p : productions) {
      for (std::size_t i = 0; i < p.children.size(); ++i) {
        (transposed ? matrix[p.children[i]][p.state] : matrix[p.state][p.children[i]]) -=
            discount * term(p, mass, i);
      }
    }
    for (std::size_t pivot = 0; pivot < size_; ++pivot) {
      if (matrix[pivot][pivot] < 1e-12) return std::nullopt;
      for (std::size_t row = 0; row < size_; ++row) {
        if (row == pivot) continue;
        const double factor = matrix[row][pivot] / matrix[pivot][pivot];
        for (std::size_t i = pivot; i < size_; ++i) matrix[row][i] -= factor * matrix[pivot][i];
        right[row] -= factor * right[pivot];
      }
    }
    for (std::size_t i = 0; i < size_; ++i) right[i] /= matrix[i][i];
    return right;
  }

  std::size_t size_ = 0;
};

}  // namespace mentalese::detail
