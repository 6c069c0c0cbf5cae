#pragma once

// Where the search's new subtrees come from: the grammar, other hypotheses, or both.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/grammar/growth.hpp>
#include <mentalese/support/random.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese::detail {

inline Subtree subtree_at(const Node& root) { return {&root, root.size}; }

// A random one of the nodes that pass a test, or null.
template <class Test>
const Node* any_node(Subtree nodes, Random& random, const Test& test) {
  std::array<std::uint16_t, max_size_cap> passed;  // uninitialised: this is the hot path
  std::size_t count = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    passed[count] = static_cast<std::uint16_t>(i);
    count += static_cast<std::size_t>(test(nodes[i]));
  }
  return count == 0 ? nullptr : &nodes[passed[random.below(count)]];
}

// The expressions whose parts may be copied: the one being changed, and another good one.
struct Donors {
  const Expression& own;
  const Expression& other;
};

// Each function that is given `room` writes a subtree there, or fails and gives an empty one.
class SubtreeSource {
 public:
  explicit SubtreeSource(const Pcfg& grammar)
      : generator_(discounted(grammar, discount)), symbols_(table().nonterminal_count()) {
    descendants_ = descendants(table(), [&](RuleId id) { return is_on(id); });
    for (RuleId id = 0; id < table().rule_count(); ++id) rules_.push_back(facts_of(id));
    for (const RuleFacts& rule : rules_) {
      for (std::size_t type = 0; type < Scope::max_types; ++type) {
        bound_at_once_[type] = std::max(bound_at_once_[type], rule.binds.count(type));
      }
    }
    for (NonterminalId outer = 0; outer < symbols_; ++outer) {
      for (NonterminalId inner = 0; inner < symbols_; ++inner) add_wrappers(outer, inner);
    }
  }

  [[nodiscard]] const Generator& generator() const { return generator_; }
  [[nodiscard]] const RuleTable& table() const { return generator_.pcfg().table(); }
  [[nodiscard]] NonterminalId nonterminal(const Node& node) const {
    return rules_[node.rule].nonterminal;
  }
  // Whether a node's own nonterminal can occur above it, and below it.
  [[nodiscard]] bool can_wrap(const Node& node) const { return rules_[node.rule].can_wrap; }
  [[nodiscard]] bool can_nest(const Node& node) const { return rules_[node.rule].can_nest; }

  const Node* any_of(NonterminalId symbol, Subtree nodes, Random& random) const {
    return any_node(nodes, random, [&](const Node& node) { return nonterminal(node) == symbol; });
  }

  Subtree draw(NonterminalId symbol, Scope scope, const Donors& donors, std::span<Node> room,
               Random& random) const {
    if (random.flip(copying)) {
      const Subtree donor = (random.flip(copying_own) ? donors.own : donors.other).nodes();
      if (const Node* root = any_of(symbol, donor, random)) {
        if (random.flip(copying_outermost)) {
          for (root = donor.data(); nonterminal(*root) != symbol;) ++root;
        }
        const bool rebinds = random.flip(root->scope == scope ? rebinding : rebinding_elsewhere);
        return transplant(*root, scope, room, random, rebinds);
      }
    }
    // Only the last try may be large, which is for nonterminals that have no small subtree.
    for (int left = attempts; left-- > 0;) {
      const std::size_t limit = left == 0 ? room.size() : std::min(room.size(), small);
      const Subtree drawn = generator_.grow(symbol, scope, room.first(limit), random);
      if (drawn.empty() || (is_misplaced(drawn) && random.flip(refusing_misplaced))) continue;
      if (!is_idle(drawn) || !random.flip(refusing_idle)) return drawn;
    }
    return {};
  }

  // A new subtree of the same nonterminal and scope as `old`, with `old` inside it.
  Subtree wrap(Subtree old, const Donors& donors, std::span<Node> room, Random& random) const {
    const Subtree wrapped = surround(old, nonterminal(old[0]), old[0].scope, donors, room, random);
    const bool wasted = !wrapped.empty() && is_idle(wrapped) && !is_idle(old);
    return wasted && random.flip(refusing_idle) ? Subtree{} : wrapped;
  }

  // Copies a subtree into another scope. A variable that is not bound there gives way to one that
  // is. With `rebind`, one more does, and to a variable that is new if there is any.
  Subtree transplant(const Node& root, Scope to, std::span<Node> room, Random& random,
                     bool rebind = false) const {
    if (root.size > room.size()) return {};
    const Subtree nodes = subtree_at(root);
    const auto is_free = [&](const Node& node) {
      return rules_[node.rule].is_variable &&
             node.payload < root.scope.count(rules_[node.rule].type);
    };
    const Node* rebound = rebind ? any_node(nodes, random, is_free) : nullptr;
    const std::uint64_t salt = random();  // so that each use of a variable gets the same new one
    const auto depth = [&](const Node& node, std::size_t had, std::size_t has) -> std::uint64_t {
      const bool is_chosen =
          rebound != nullptr && node.rule == rebound->rule && node.payload == rebound->payload;
      if (has == 0 || (node.payload < has && !is_chosen)) return node.payload;
      const std::size_t first = has > had ? had : 0;
      return first + pick(mix(salt, node.payload), has - first).index;
    };
    return detail::transplant(table(), nodes, to, room, depth);
  }

 private:
  static constexpr double discount = 0.995;  // enough that draws from any grammar end
  static constexpr std::size_t small = 9;    // the usual limit of a drawn subtree
  static constexpr int attempts = 8;
  // Probabilities.
  static constexpr double copying = 0.25;
  static constexpr double copying_own = 0.45;
  static constexpr double copying_outermost = 0.15;
  static constexpr double rebinding = 0.2;
  static constexpr double rebinding_elsewhere = 0.8;
  static constexpr double refusing_idle = 0.95;
  static constexpr double refusing_misplaced = 0.9;
  static constexpr double wrapping_deeper = 0.15;
  // The extra weight of a parent that takes the old subtree as its own child.
  static constexpr double wrapping_directly = 6;

  struct RuleFacts {
    NonterminalId nonterminal;
    std::uint8_t type;  // of the variable that it is
    bool is_variable;
    Scope binds{};
    bool is_binary = false;
    bool can_wrap = false;
    bool can_nest = false;
  };

  [[nodiscard]] std::size_t pair_index(std::size_t outer, std::size_t inner) const {
    return outer * symbols_ + inner;
  }
  [[nodiscard]] bool contains(NonterminalId outer, NonterminalId inner) const {
    return descendants_[outer][inner];
  }
  [[nodiscard]] bool leads_to(const Child& child, NonterminalId inner) const {
    return child.nonterminal == inner || contains(child.nonterminal, inner);
  }

  [[nodiscard]] bool is_on(RuleId id) const { return generator_.pcfg().probability(id) > 0; }

  [[nodiscard]] RuleFacts facts_of(RuleId id) const {
    const RuleInfo& rule = table().rules[id];
    RuleFacts facts{rule.nonterminal, static_cast<std::uint8_t>(table().variable_type(id)),
                    rule.kind == RuleKind::variable};
    facts.is_binary = rule.arity == 2;
    facts.can_wrap = contains(rule.nonterminal, rule.nonterminal);
    for (const Child& child : rule.children()) {
      facts.can_nest = facts.can_nest || leads_to(child, rule.nonterminal);
      if (child.is_binder()) facts.binds = child.binds;
    }
    return facts;
  }

  // The choice of a rule and a child of it, on the way from `outer` down to `inner`.
  void add_wrappers(NonterminalId outer, NonterminalId inner) {
    std::vector<std::uint32_t> ways;
    std::vector<double> shares;
    for (RuleId id = 0; contains(outer, inner) && id < table().rule_count(); ++id) {
      if (table().rules[id].nonterminal != outer || !is_on(id)) continue;
      const auto children = table().rules[id].children();
      const auto leads = [&](const Child& child) { return leads_to(child, inner); };
      const auto slots = static_cast<double>(std::ranges::count_if(children, leads));
      for (std::size_t slot = 0; slot < children.size(); ++slot) {
        if (!leads(children[slot])) continue;
        const bool is_direct = children[slot].nonterminal == inner && !children[slot].is_binder();
        ways.push_back(static_cast<std::uint32_t>(id * max_arity + slot));
        shares.push_back(generator_.pcfg().probability(id) * (is_direct ? wrapping_directly : 1) /
                         slots);
      }
    }
    const double total = total_of(shares);
    for (double& share : shares) share /= total;
    wrappers_.push_back(total > 0 ? alias_.add(ways, std::move(shares)) : AliasTables::Menu{});
  }

  Subtree surround(Subtree old, NonterminalId symbol, Scope scope, const Donors& donors,
                   std::span<Node> room, Random& random) const {
    const NonterminalId inner = nonterminal(old[0]);
    const AliasTables::Menu menu = wrappers_[pair_index(symbol, inner)];
    if (menu.count == 0 || room.size() <= old.size()) return {};
    const std::uint32_t way = alias_.choose(menu, random());
    const auto rule = static_cast<RuleId>(way / max_arity);
    const auto children = table().rules[rule].children();
    std::size_t size = 1;
    for (std::size_t i = 0; i < children.size(); ++i) {
      const Scope inside = scope + children[i].binds;
      if (inside.overflows()) return {};
      // Under a new binder, something must use its variable: a new sibling, or `old` itself.
      const bool is_bound = inside != old[0].scope;
      Subtree child;
      if (i != way % max_arity) {
        child = draw(children[i].nonterminal, inside, donors, room.subspan(size), random);
      } else if (children[i].nonterminal != inner || (is_bound && random.flip(wrapping_deeper))) {
        child = surround(old, children[i].nonterminal, inside, donors, room.subspan(size), random);
      } else {
        child = transplant(old[0], inside, room.subspan(size), random, is_bound && random.flip());
      }
      if (child.empty()) return {};
      size += child.size();
    }
    room[0] = {rule, static_cast<std::uint16_t>(size), scope, 0};
    return room.first(size);
  }

  // Whether it is under a binder, but uses no innermost variable and so could stand outside.
  [[nodiscard]] bool is_misplaced(Subtree nodes) const {
    const Scope scope = nodes[0].scope;
    const auto is_innermost = [&](const Node& node) {
      const RuleFacts& rule = rules_[node.rule];
      return rule.is_variable && node.payload < scope.count(rule.type) &&
             node.payload + bound_at_once_[rule.type] >= scope.count(rule.type) &&
             node.payload >= outer_scope_.count(rule.type);
    };
    return nodes.size() > 1 && scope != outer_scope_ && std::ranges::none_of(nodes, is_innermost);
  }

  // Whether it has a binder that nothing uses, or twins as in (and A A). Most such subtrees do what
  // a smaller one does; not all, so they are made rare and not ruled out.
  [[nodiscard]] bool is_idle(Subtree nodes) const {
    return std::ranges::any_of(nodes, [&](const Node& node) {
      const RuleFacts& rule = rules_[node.rule];
      const Subtree below = subtree_at(node).subspan(1);
      const auto uses_it = [&](const Node& each) {
        const std::size_t type = rules_[each.rule].type;
        // The difference wraps round for a variable that is bound further out.
        return rules_[each.rule].is_variable &&
               each.payload - node.scope.count(type) < rule.binds.count(type);
      };
      return (rule.binds != Scope{} && std::ranges::none_of(below, uses_it)) ||
             (rule.is_binary &&
              same_nodes(below.first(below[0].size), below.subspan(below[0].size)));
    });
  }

  Generator generator_;
  NonterminalId symbols_;
  Scope outer_scope_ = table().outer_scope;
  Descendants descendants_;
  std::vector<RuleFacts> rules_;
  std::array<std::size_t, Scope::max_types> bound_at_once_{};  // by type: the most, by one lambda
  std::vector<AliasTables::Menu> wrappers_;                    // by outer nonterminal, then inner
  AliasTables alias_;
};

}  // namespace mentalese::detail
