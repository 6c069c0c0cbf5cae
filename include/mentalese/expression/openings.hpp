#pragma once

// The likeliest ways for a subtree to begin, so that one draw can choose many nodes at once.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/expression/generate.hpp>
#include <mentalese/support/alias_table.hpp>

namespace mentalese::detail {

// For each nonterminal and shallow scope, a set of prefixes such that every subtree begins with
// exactly one. Drawing a prefix and growing the rest is therefore the same as growing it all, and
// nearly always the prefix is the whole subtree.
class Openings {
 public:
  struct Opening {
    std::uint32_t first = 0;
    std::uint16_t size = 0;
    bool is_whole = false;
    double log_probability = 0;
  };

  explicit Openings(Generator generator)
      : generator_(std::move(generator)), table_(generator_.pcfg().table()) {
    // Any other scope has just the empty prefix.
    const std::uint32_t empty = 0;
    openings_.emplace_back();
    menus_.assign(table_.nonterminals.size() * slots, alias_.add({&empty, 1}, {1.0}));
    for (const RuleInfo& rule : table_.rules)
      menu_of_rule_.push_back(index_of(rule.nonterminal, Scope{}));
    std::vector<Hole> pending{{0, table_.outer_scope}};
    while (!pending.empty()) {
      const Hole hole = pending.back();
      pending.pop_back();
      AliasTables::Menu& menu = menus_[index_of(hole.nonterminal, hole.scope)];
      if (menu.first != 0 || variables_in(hole.scope) > max_variables) continue;
      menu = add_menu(hole);
      for (RuleId id = 0; id < table_.rule_count(); ++id) {
        if (probability(id, hole) == 0) continue;
        for (const Child& child : table_.rules[id].children())
          pending.push_back({child.nonterminal, hole.scope + child.binds});
      }
    }
  }

  [[nodiscard]] const Generator& generator() const { return generator_; }

  // An opening to replace a node, and its rank among those that could.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> choose(const Node& replaced,
                                                               std::uint64_t bits) const {
    const AliasTables::Menu menu =
        menus_[menu_of_rule_[replaced.rule] + replaced.scope.shallow_index()];
    const std::uint32_t rank = alias_.choose(menu, bits);
    return {menu.first + rank, rank};
  }

  const Opening& operator[](std::uint32_t id) const { return openings_[id]; }
  [[nodiscard]] Subtree nodes(const Opening& opening) const {
    return Subtree(nodes_).subspan(opening.first, opening.size);
  }

 private:
  static constexpr std::size_t max_variables = 3;
  static constexpr std::size_t max_openings = 512;  // for one nonterminal and scope
  static constexpr std::size_t max_length = 24;
  static constexpr std::size_t slots = Scope::shallow_indices;

  struct Hole {
    NonterminalId nonterminal;
    Scope scope;
  };

  struct Prefix {
    double probability;
    std::vector<Node> nodes;
    std::vector<Hole> holes;
  };

  static std::size_t index_of(NonterminalId nonterminal, Scope scope) {
    return nonterminal * slots + scope.shallow_index();
  }

  static std::size_t variables_in(Scope scope) {
    std::size_t total = 0;
    for (std::size_t type = 0; type < Scope::max_types; ++type) total += scope.count(type);
    return total;
  }

  [[nodiscard]] double probability(RuleId id, Hole hole) const {
    return table_.rules[id].nonterminal == hole.nonterminal
               ? generator_.pcfg().probability(id, hole.scope.occupancy())
               : 0;
  }

  [[nodiscard]] bool can_extend(const Prefix& prefix) const {
    return !prefix.holes.empty() && prefix.nodes.size() < max_length &&
           std::none_of(table_.rules.begin(), table_.rules.end(), [&](const RuleInfo& rule) {
             return rule.kind == RuleKind::constant &&
                    rule.nonterminal == prefix.holes.back().nonterminal;
           });
  }

  // Each way to fill the prefix's next hole.
  [[nodiscard]] std::vector<Prefix> extensions(const Prefix& prefix) const {
    std::vector<Prefix> all;
    const Hole hole = prefix.holes.back();
    for (RuleId id = 0; id < table_.rule_count(); ++id) {
      const RuleInfo& rule = table_.rules[id];
      const std::size_t choices =
          rule.kind == RuleKind::variable ? hole.scope.count(table_.variable_type(id)) : 1;
      for (std::size_t choice = 0; choice < choices && probability(id, hole) > 0; ++choice) {
        Prefix& longer = all.emplace_back(prefix);
        longer.probability *= probability(id, hole) / static_cast<double>(choices);
        longer.nodes.push_back({id, static_cast<std::uint16_t>(rule.arity), hole.scope, choice});
        longer.holes.pop_back();
        for (std::size_t i = rule.arity; i-- > 0;) {
          longer.holes.push_back(
              {rule.children()[i].nonterminal, hole.scope + rule.children()[i].binds});
        }
      }
    }
    return all;
  }

  // Tunstall's method: keep splitting the likeliest prefix.
  AliasTables::Menu add_menu(Hole root) {
    std::vector<std::uint32_t> ids;
    std::vector<double> shares;
    std::multimap<double, Prefix> open{{1.0, {1.0, {}, {root}}}};
    while (!open.empty()) {
      Prefix prefix = std::move(open.extract(std::prev(open.end())).mapped());
      if (ids.size() + open.size() < max_openings && can_extend(prefix)) {
        for (Prefix& longer : extensions(prefix))
          open.emplace(longer.probability, std::move(longer));
        continue;
      }
      if (prefix.holes.empty()) arities_to_sizes(prefix.nodes);
      ids.push_back(static_cast<std::uint32_t>(ids.size()));
      shares.push_back(prefix.probability);
      openings_.push_back({static_cast<std::uint32_t>(nodes_.size()),
                           static_cast<std::uint16_t>(prefix.nodes.size()), prefix.holes.empty(),
                           generator_.log_probability(prefix.nodes)});
      nodes_.insert(nodes_.end(), prefix.nodes.begin(), prefix.nodes.end());
    }
    return alias_.add(ids, std::move(shares));
  }

  Generator generator_;
  RuleTable table_;
  std::vector<Node> nodes_;
  std::vector<Opening> openings_;
  AliasTables alias_;  // its columns run parallel to the openings
  std::vector<std::size_t> menu_of_rule_;
  std::vector<AliasTables::Menu> menus_;  // by nonterminal, then scope
};

}  // namespace mentalese::detail
