#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// What an enumeration orders by. Surprise is minus the log prior.
enum class Measure { size, depth, surprise };

// Partial derivations, each with the least measure that any completion of it can have.
class MeasuredDerivations {
 public:
  MeasuredDerivations(Pcfg pcfg, Measure measure) : tree_(std::move(pcfg)), measure_(measure) {
    if (const auto rule = unlisted_constant(tree_.pcfg())) {
      throw Error("the values of '", describe(table(), *rule), "' cannot be enumerated: its ",
                  "distribution must list them, and have at most ", max_listed_values);
    }
    find_least();
    bounds_.push_back(least(0, table().outer_scope.occupancy()));
  }

  [[nodiscard]] std::size_t size() const { return tree_.size(); }
  [[nodiscard]] double bound(std::uint32_t id) const { return bounds_[id]; }
  [[nodiscard]] bool complete(std::uint32_t id) const { return tree_.complete(id); }
  [[nodiscard]] Expression build(std::uint32_t id) const { return {table(), tree_.nodes(id)}; }

  void forget_after(std::uint32_t id) {
    tree_.forget_after(id);
    bounds_.resize(tree_.size());
  }

  // Calls `visit` with each way to fill the next hole, last rule first.
  template <class Visit>
  void extend(std::uint32_t id, const Visit& visit) {
    choices_.clear();
    tree_.for_each_choice(id, [&](const Choice& choice) { choices_.push_back(choice); });
    for (; !choices_.empty(); choices_.pop_back()) {
      const Choice& choice = choices_.back();
      const std::size_t occupancy = choice.scope.occupancy();
      const double cost = least_with(choice.rule, occupancy, choice.probability);
      const double longer =
          measure_ == Measure::depth
              ? std::max(bound(id), static_cast<double>(choice.depth) + cost)
              : bound(id) + (cost - least(table().rules[choice.rule].nonterminal, occupancy));
      for (std::size_t variable = choice.variables; variable-- > 0;) {
        bounds_.push_back(longer);
        visit(tree_.extend(id, choice, variable));
      }
    }
  }

 private:
  using Choice = PartialDerivations::Choice;

  [[nodiscard]] const RuleTable& table() const { return tree_.pcfg().table(); }

  [[nodiscard]] double least(std::size_t symbol, std::size_t occupancy) const {
    return least_[symbol * Scope::occupancies + occupancy];
  }

  // The least measure of a subtree that starts with a rule.
  [[nodiscard]] double least_with(std::size_t rule, std::size_t occupancy,
                                  double probability) const {
    double cost = measure_ == Measure::size ? 1 : 0;
    if (measure_ == Measure::surprise) cost = -std::log(probability);
    for (const Child& child : table().rules[rule].children()) {
      const double below = least(child.nonterminal, occupancy | child.binds.occupancy());
      cost = measure_ == Measure::depth ? std::max(cost, below + 1) : cost + below;
    }
    return cost;
  }

  void find_least() {
    least_.assign(table().nonterminals.size() * Scope::occupancies,
                  std::numeric_limits<double>::infinity());
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t rule = 0; rule < table().rules.size(); ++rule) {
        for (std::size_t occupancy = 0; occupancy < Scope::occupancies; ++occupancy) {
          const double probability = tree_.pcfg().probability(rule, occupancy);
          if (probability == 0) continue;
          double& best = least_[table().rules[rule].nonterminal * Scope::occupancies + occupancy];
          const double cost = least_with(rule, occupancy, probability);
          changed = changed || cost < best;
          best = std::min(best, cost);
        }
      }
    }
  }

  PartialDerivations tree_;
  Measure measure_;
  std::vector<double> least_;   // by nonterminal, then occupancy
  std::vector<double> bounds_;  // by derivation
  std::vector<Choice> choices_;
};

// A depth-first pass for each size or depth, so memory stays small.
class LevelByLevel {
 public:
  LevelByLevel(Pcfg pcfg, Measure measure, std::size_t last_level)
      : partials_(std::move(pcfg), measure), last_level_(last_level) {}

  Expression operator()() {
    while (!open_.empty() || start_next_level()) {
      const std::uint32_t id = open_.back();
      open_.pop_back();
      partials_.forget_after(id);
      const auto bound = static_cast<std::size_t>(partials_.bound(id));
      if (bound > level_) {
        next_level_ = std::min(next_level_, bound);
      } else if (!partials_.complete(id)) {
        partials_.extend(id, [&](std::uint32_t longer) { open_.push_back(longer); });
      } else if (bound == level_) {
        return partials_.build(id);
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  bool start_next_level() {
    if (next_level_ == none || next_level_ > last_level_) return false;
    level_ = std::exchange(next_level_, none);
    open_.push_back(PartialDerivations::empty);
    return true;
  }

  MeasuredDerivations partials_;
  std::size_t last_level_;
  std::size_t level_ = 0;
  std::size_t next_level_ = none;
  std::vector<std::uint32_t> open_{PartialDerivations::empty};
};

// A*. Of equals the newest goes first, which finishes one expression before starting another.
class BestFirst {
 public:
  BestFirst(Pcfg pcfg, std::size_t count)
      : partials_(std::move(pcfg), Measure::surprise), left_(count) {}

  Expression operator()() {
    const auto later = [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(partials_.bound(a), b) > std::pair(partials_.bound(b), a);
    };
    while (!open_.empty() && left_ > 0) {
      std::pop_heap(open_.begin(), open_.end(), later);
      const std::uint32_t id = open_.back();
      open_.pop_back();
      if (partials_.complete(id)) {
        --left_;
        return partials_.build(id);
      }
      if (partials_.size() > Enumeration::max_partial_expressions) {
        throw Error("enumerating by prior needs over ", Enumeration::max_partial_expressions,
                    " partial expressions here: ask for fewer, or enumerate by size");
      }
      partials_.extend(id, [&](std::uint32_t longer) {
        open_.push_back(longer);
        std::push_heap(open_.begin(), open_.end(), later);
      });
    }
    return {};
  }

 private:
  MeasuredDerivations partials_;
  std::size_t left_;
  std::vector<std::uint32_t> open_{PartialDerivations::empty};
};

}  // namespace detail

MENTALESE_INLINE Enumeration enumerate_by_size(Pcfg pcfg, std::size_t max_size) {
  return Enumeration(detail::LevelByLevel(std::move(pcfg), detail::Measure::size, max_size));
}

MENTALESE_INLINE Enumeration enumerate_by_depth(Pcfg pcfg, std::size_t max_depth) {
  return Enumeration(detail::LevelByLevel(std::move(pcfg), detail::Measure::depth, max_depth));
}

MENTALESE_INLINE Enumeration enumerate_by_prior(Pcfg pcfg, std::size_t count) {
  return Enumeration(detail::BestFirst(std::move(pcfg), count));
}

}  // namespace mentalese
