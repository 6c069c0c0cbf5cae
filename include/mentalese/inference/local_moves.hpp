#pragma once

// Proposals that keep an expression's size. None reaches every expression, so use them in a
// `Mixture` with one that does.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/inference/proposal.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {
namespace detail {

// Draws one of `rules` in proportion to its probability in a scope, given the sum of those.
inline RuleId draw_rule(const Pcfg& pcfg, const std::vector<RuleId>& rules, Scope scope,
                        double total, Random& random) {
  double left = random.uniform() * total;
  RuleId chosen = 0;
  for (const RuleId rule : rules) {
    const double probability = pcfg.probability(rule, scope.occupancy());
    if (probability > 0 && left >= 0) chosen = rule;
    left -= probability;
  }
  return chosen;
}

inline double total_probability(const Pcfg& pcfg, const std::vector<RuleId>& rules, Scope scope) {
  double total = 0;
  for (const RuleId rule : rules) total += pcfg.probability(rule, scope.occupancy());
  return total;
}

// For each rule, those that can take its place over the same children: itself too, unless it is
// off.
inline std::vector<std::vector<RuleId>> alike_rules(const Pcfg& pcfg) {
  const auto rules = pcfg.table().rules;
  std::vector<std::vector<RuleId>> alike(rules.size());
  for (std::size_t id = 0; id < rules.size(); ++id) {
    for (RuleId other = 0; other < pcfg.table().rule_count(); ++other) {
      if (rules[other].nonterminal == rules[id].nonterminal && pcfg.probability(other) > 0 &&
          std::ranges::equal(rules[other].children(), rules[id].children())) {
        alike[id].push_back(other);
      }
    }
  }
  return alike;
}

// A node with another rule, and a fresh constant or variable if that has one.
inline Node with_rule(const RuleTable& table, Node node, RuleId id, Random& random) {
  node.rule = id;
  node.payload = 0;
  const RuleInfo& rule = table.rules[id];
  if (rule.kind == RuleKind::constant) node.set_number(rule.constant.sample(random));
  if (rule.kind == RuleKind::variable) {
    node.payload = random.below(node.scope.count(table.variable_type(id)));
  }
  return node;
}

}  // namespace detail

/// Moves one constant by the `nudge` of its distribution.
class NudgeConstant {
 public:
  /// What it moves between.
  using hypothesis_type = Expression;

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) {
    positions_.clear();
    for (std::size_t position = 0; position < current.size(); ++position) {
      if (current.rule(position).constant.nudge != nullptr) positions_.push_back(position);
    }
    if (positions_.empty()) return std::nullopt;
    const std::size_t position = positions_[random.below(positions_.size())];
    const ConstantInfo& distribution = current.rule(position).constant;
    Node node = current[position];
    node.set_number(distribution.nudge(node.number(), random));
    if (node == current[position] || !(distribution.log_probability(node.number()) > impossible)) {
      return std::nullopt;
    }
    candidate.assign_replacing(current, position, {&node, 1});
    return 0;
  }

 private:
  std::vector<std::size_t> positions_;
};

/// Exchanges two children of a node that have the same nonterminal and bind the same variable.
class SwapArguments {
 public:
  /// What it moves between.
  using hypothesis_type = Expression;

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) {
    find_swaps(current);
    if (swaps_.empty()) return std::nullopt;
    const auto [parent, first, second] = swaps_[random.below(swaps_.size())];
    const auto child = [&, at = parent](std::size_t i) {
      return current.subtree(current.child(at, i));
    };
    if (same_nodes(child(first), child(second))) return std::nullopt;
    nodes_.assign(1, current[parent]);
    for (std::size_t i = 0; i < current.rule(parent).arity; ++i) {
      const Subtree next = child(i == first || i == second ? first + second - i : i);
      nodes_.insert(nodes_.end(), next.begin(), next.end());
    }
    candidate.assign_replacing(current, parent, nodes_);
    return 0;  // the candidate has as many swaps
  }

 private:
  struct Swap {
    std::size_t parent;
    std::size_t first;
    std::size_t second;
  };

  void find_swaps(const Expression& expression) {
    swaps_.clear();
    for (std::size_t position = 0; position < expression.size(); ++position) {
      const auto children = expression.rule(position).children();
      for (std::size_t second = 1; second < children.size(); ++second) {
        for (std::size_t first = 0; first < second; ++first) {
          if (children[first] == children[second]) swaps_.push_back({position, first, second});
        }
      }
    }
  }

  std::vector<Swap> swaps_;
  std::vector<Node> nodes_;
};

/// Picks a node uniformly, and redraws its rule among those that take the same children, which stay
/// as they are: `and` becomes `or`, or one leaf another.
class ReplaceRule {
 public:
  /// What it moves between.
  using hypothesis_type = Expression;

  /// Draws from `pcfg`, or from a rule table's declared weights. They need not be the prior's.
  explicit ReplaceRule(Pcfg pcfg)
      : generator_(std::move(pcfg)), alike_(detail::alike_rules(generator_.pcfg())) {}

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) {
    check_grammar(current, generator_.pcfg().table());
    const std::size_t position = random.below(current.size());
    const Subtree old = current.subtree(position);
    const Node fresh = redraw(old.front(), random);
    if (fresh == old.front()) return std::nullopt;
    nodes_.assign(old.begin(), old.end());
    nodes_.front() = fresh;
    candidate.assign_replacing(current, position, nodes_);
    return generator_.log_probability(old.first(1)) - generator_.log_probability({&fresh, 1});
  }

 private:
  Node redraw(Node node, Random& random) const {
    const Pcfg& pcfg = generator_.pcfg();
    const std::vector<RuleId>& alike = alike_[node.rule];
    const double total = detail::total_probability(pcfg, alike, node.scope);
    if (total == 0) return node;
    const RuleId rule = detail::draw_rule(pcfg, alike, node.scope, total, random);
    return detail::with_rule(pcfg.table(), node, rule, random);
  }

  Generator generator_;
  std::vector<std::vector<RuleId>> alike_;  // by rule
  std::vector<Node> nodes_;
};

}  // namespace mentalese
