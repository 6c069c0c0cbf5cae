#pragma once

// The search tree that enumeration walks: expressions filled in from the left, one rule at a time.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/expression/builder.hpp>
#include <mentalese/grammar/pcfg.hpp>

namespace mentalese::detail {

// What an enumeration orders by. Surprise is minus the log prior.
enum class Measure { size, depth, surprise };

// A partial expression is the number of its last step, and shares the earlier ones with others.
class PartialExpressions {
 public:
  // The number of the empty one.
  static constexpr std::uint32_t root = 0;

  PartialExpressions(Pcfg pcfg, Measure measure)
      : pcfg_(std::move(pcfg)), measure_(measure), builder_(pcfg_.table()) {
    for (std::size_t rule = 0; rule < table().rules.size(); ++rule) {
      if (table().rules[rule].kind != RuleKind::constant) continue;
      throw Error("the values of '", describe(table(), rule),
                  "' cannot be enumerated: declare those that you need as rules");
    }
    find_least();
    steps_.push_back({least(0, table().outer_scope.occupancy())});
  }

  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  // No completion measures less. For a complete expression it is the measure.
  [[nodiscard]] double bound(std::uint32_t id) const { return steps_[id].bound; }
  [[nodiscard]] bool complete(std::uint32_t id) const {
    return id != root && next_hole(id).parent == root;
  }

  void forget_after(std::uint32_t id) { steps_.resize(id + 1); }

  // Calls `visit` with each way to fill the next hole, last rule first.
  template <class Visit>
  void extend(std::uint32_t id, const Visit& visit) {
    Step step{0, id, {}, table().outer_scope};
    NonterminalId symbol = 0;
    if (id != root) {
      const Hole hole = next_hole(id);
      const Step& parent = steps_[hole.parent];
      const auto children = table().rules[parent.rule].children();
      symbol = children[hole.child].nonterminal;
      step.scope = parent.scope + children[hole.child].binds;
      step.depth = static_cast<std::uint16_t>(parent.depth + 1);
      step.after =
          hole.child + 1 < children.size() ? Hole{hole.parent, hole.child + 1} : parent.after;
    }
    if (step.scope.overflows()) return;
    const std::size_t occupancy = step.scope.occupancy();
    for (step.rule = static_cast<RuleId>(table().rules.size()); step.rule-- > 0;) {
      const RuleInfo& rule = table().rules[step.rule];
      if (rule.nonterminal != symbol || pcfg_.probability(step.rule, occupancy) == 0) continue;
      const std::size_t choices =
          rule.kind == RuleKind::variable ? step.scope.count(table().variable_type(step.rule)) : 1;
      const double cost = least_with(step.rule, occupancy, choices);
      step.bound = measure_ == Measure::depth ? std::max(bound(id), step.depth + cost)
                                              : bound(id) + (cost - least(symbol, occupancy));
      for (step.variable = static_cast<std::uint16_t>(choices); step.variable-- > 0;) {
        steps_.push_back(step);
        visit(static_cast<std::uint32_t>(steps_.size() - 1));
      }
    }
  }

  Expression build(std::uint32_t id) {
    path_.clear();
    for (; id != root; id = steps_[id].previous) path_.push_back(id);
    builder_.clear();
    std::reverse(path_.begin(), path_.end());
    for (const std::uint32_t at : path_) builder_.add(steps_[at].rule, steps_[at].variable);
    return builder_.build();
  }

 private:
  struct Hole {
    std::uint32_t parent = root;  // the root's, when there is none
    std::uint32_t child = 0;
  };

  struct Step {
    double bound = 0;
    std::uint32_t previous = root;
    Hole after{};  // the next hole once this step's subtree is complete
    Scope scope{};
    RuleId rule = 0;
    std::uint16_t variable = 0;
    std::uint16_t depth = 0;
  };

  [[nodiscard]] const RuleTable& table() const { return pcfg_.table(); }

  [[nodiscard]] Hole next_hole(std::uint32_t id) const {
    return table().rules[steps_[id].rule].arity > 0 ? Hole{id, 0} : steps_[id].after;
  }

  [[nodiscard]] double least(std::size_t symbol, std::size_t occupancy) const {
    return least_[symbol * Scope::occupancies + occupancy];
  }

  // The least measure of a subtree that starts with a rule.
  [[nodiscard]] double least_with(std::size_t rule, std::size_t occupancy,
                                  std::size_t choices = 1) const {
    double cost = measure_ == Measure::size ? 1 : 0;
    if (measure_ == Measure::surprise) {
      cost = -std::log(pcfg_.probability(rule, occupancy) / static_cast<double>(choices));
    }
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
          if (pcfg_.probability(rule, occupancy) == 0) continue;
          double& best = least_[table().rules[rule].nonterminal * Scope::occupancies + occupancy];
          const double cost = least_with(rule, occupancy);
          changed = changed || cost < best;
          best = std::min(best, cost);
        }
      }
    }
  }

  Pcfg pcfg_;
  Measure measure_;
  std::vector<double> least_;  // by nonterminal, then occupancy
  std::vector<Step> steps_;
  std::vector<std::uint32_t> path_;
  ExpressionBuilder builder_;
};

}  // namespace mentalese::detail
