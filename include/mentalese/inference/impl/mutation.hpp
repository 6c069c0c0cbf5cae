#pragma once

// The search's moves. They keep no detailed balance, so they are not proposals for a chain.

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <mentalese/inference/impl/subtree_source.hpp>
#include <mentalese/inference/local_moves.hpp>

namespace mentalese::detail {

class Mutation {
 public:
  Mutation(const Pcfg& grammar, std::size_t size_cap)
      : source_(grammar),
        room_(grammar, size_cap),
        alike_(alike_rules(grammar.without_caps())),
        buffer_(size_cap),
        second_buffer_(size_cap) {
    for (RuleId id = 0; id < table().rule_count(); ++id) {
      if (!has_payload(table().rules[id])) std::erase(alike_[id], id);
    }
    const bool can_nudge = std::ranges::any_of(
        table().rules, [](const RuleInfo& rule) { return rule.constant.nudge != nullptr; });
    const std::array<double, moves> weights{
        regrowing, wrapping, hoisting, relabelling, swapping, renaming, can_nudge ? nudging : 0};
    std::partial_sum(weights.begin(), weights.end(), cumulative_.begin());
  }

  Expression draw(Random& random) const { return source_.generator()(random, room_.from(0)); }

  // Makes `child` a changed `parent`, perhaps with a part of `donor`, and says whether it could.
  bool operator()(const Expression& parent, const Expression& donor, Expression& child,
                  Random& random) {
    const Donors donors{parent, donor};
    for (int attempt = 0; attempt < attempts; ++attempt) {
      if (try_move({parent, donors, child, random})) return true;
    }
    return false;
  }

 private:
  // How often each move is tried. docs/search.md says how the search's constants were chosen.
  static constexpr double regrowing = 1.5;
  static constexpr double wrapping = 3;
  static constexpr double hoisting = 1;
  static constexpr double relabelling = 1;
  static constexpr double swapping = 0.5;
  static constexpr double renaming = 0.2;
  static constexpr double nudging = 1;
  static constexpr std::size_t moves = 7;
  static constexpr int attempts = 10;

  struct Try {
    const Expression& parent;
    const Donors& donors;
    Expression& child;
    Random& random;
  };

  static bool has_payload(const RuleInfo& rule) {
    return rule.kind == RuleKind::variable || rule.kind == RuleKind::constant;
  }

  [[nodiscard]] const RuleTable& table() const { return source_.table(); }

  bool try_move(const Try& t) {
    static constexpr std::array<bool (Mutation::*)(const Try&), moves> all{
        &Mutation::regrow, &Mutation::wrap,   &Mutation::hoist, &Mutation::relabel,
        &Mutation::swap,   &Mutation::rename, &Mutation::nudge};
    const double point = t.random.uniform() * cumulative_.back();
    const auto passed =
        std::ranges::count_if(cumulative_, [&](double sum) { return sum <= point; });
    return (this->*all[static_cast<std::size_t>(passed)])(t);
  }

  std::span<Node> room(const Expression& parent, const Node& replaced) {
    return std::span(buffer_).first(room_.from(parent.size()) - parent.size() + replaced.size);
  }

  static std::size_t position(const Try& t, const Node& node) {
    return static_cast<std::size_t>(&node - t.parent.nodes().data());
  }

  static bool replace(const Try& t, const Node& root, Subtree nodes) {
    if (nodes.empty() || same_nodes(nodes, subtree_at(root))) return false;
    t.child.assign_replacing(t.parent, position(t, root), nodes);
    return true;
  }

  // A becomes B.
  bool regrow(const Try& t) {
    const Node& node = t.parent[t.random.below(t.parent.size())];
    return replace(t, node,
                   source_.draw(source_.nonterminal(node), node.scope, t.donors,
                                room(t.parent, node), t.random));
  }

  // A becomes (and A B), or (exists (lambda y (and A B)) S).
  bool wrap(const Try& t) {
    const Node* node = any_node(t.parent.nodes(), t.random,
                                [&](const Node& each) { return source_.can_wrap(each); });
    return node != nullptr &&
           replace(t, *node,
                   source_.wrap(subtree_at(*node), t.donors, room(t.parent, *node), t.random));
  }

  // The reverse: a subtree gives way to one inside it.
  bool hoist(const Try& t) {
    const Node* outer = any_node(t.parent.nodes(), t.random,
                                 [&](const Node& each) { return source_.can_nest(each); });
    if (outer == nullptr) return false;
    const Node* inner =
        source_.any_of(source_.nonterminal(*outer), subtree_at(*outer).subspan(1), t.random);
    return inner != nullptr &&
           replace(t, *outer, source_.transplant(*inner, outer->scope, buffer_, t.random));
  }

  // (and A B) becomes (or A B), or one leaf another.
  bool relabel(const Try& t) {
    const Node* node = any_node(t.parent.nodes(), t.random,
                                [&](const Node& each) { return !alike_[each.rule].empty(); });
    if (node == nullptr) return false;
    const RuleId id = any_alike(node->rule, t.random);
    if (source_.generator().pcfg().probability(id, node->scope.occupancy()) == 0) return false;
    std::ranges::copy(subtree_at(*node), buffer_.begin());
    const Node& root = buffer_.front() = with_rule(source_.generator().pcfg(), *node, id, t.random);
    return replace(t, *node, subtree_at(root));
  }

  // Two subtrees change places.
  bool swap(const Try& t) {
    const std::size_t first = t.random.below(t.parent.size());
    const Node& left = t.parent[first];
    const Node* right = source_.any_of(source_.nonterminal(left),
                                       t.parent.nodes().subspan(first + left.size), t.random);
    if (right == nullptr) return false;
    const Subtree new_left = source_.transplant(*right, left.scope, buffer_, t.random);
    const Subtree new_right = source_.transplant(left, right->scope, second_buffer_, t.random);
    if (new_left.empty() || new_right.empty()) return false;
    halfway_.assign_replacing(t.parent, position(t, *right), new_right);
    t.child.assign_replacing(halfway_, first, new_left);
    return t.child != t.parent;
  }

  // Two rules change places everywhere.
  bool rename(const Try& t) {
    const RuleId from = t.parent[t.random.below(t.parent.size())].rule;
    if (alike_[from].empty()) return false;
    const RuleId to = any_alike(from, t.random);
    if (has_payload(table().rules[from]) || has_payload(table().rules[to])) return false;
    std::ranges::transform(t.parent.nodes(), buffer_.begin(), [&](Node node) {
      if (node.rule == from || node.rule == to) node.rule = node.rule == from ? to : from;
      return node;
    });
    return replace(t, t.parent[0], subtree_at(buffer_.front()));
  }

  // A constant takes a step.
  bool nudge(const Try& t) { return nudge_(t.parent, t.child, t.random).has_value(); }

  RuleId any_alike(RuleId rule, Random& random) const {
    return alike_[rule][random.below(alike_[rule].size())];
  }

  SubtreeSource source_;
  MoveRoom room_;
  std::vector<std::vector<RuleId>> alike_;  // by rule: those that can take its place
  std::array<double, moves> cumulative_{};
  std::vector<Node> buffer_;
  std::vector<Node> second_buffer_;
  Expression halfway_;
  NudgeConstant nudge_;
};

}  // namespace mentalese::detail
