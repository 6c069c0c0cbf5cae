#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/expression/prefix_table.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese::detail {

inline bool has_constant(const RuleTable& table, NonterminalId nonterminal) {
  return std::any_of(table.rules.begin(), table.rules.end(), [&](const RuleInfo& rule) {
    return rule.kind == RuleKind::constant && rule.nonterminal == nonterminal;
  });
}

MENTALESE_INLINE PrefixTable::PrefixTable(const Generator& generator) : prefixes_(1) {
  const Pcfg& pcfg = generator.pcfg();
  const RuleTable& table = pcfg.table();
  // Any other scope has just the empty prefix.
  const std::uint32_t empty = 0;
  menus_.assign(table.nonterminals.size() * Scope::shallow_indices, alias_.add({&empty, 1}, {1.0}));
  for (const RuleInfo& rule : table.rules) {
    menu_of_rule_.push_back(rule.nonterminal * Scope::shallow_indices);
  }
  std::vector<Hole> pending{{0, table.outer_scope}};
  while (!pending.empty()) {
    const auto [nonterminal, scope] = pending.back();
    pending.pop_back();
    AliasTables::Menu& menu = menus_[nonterminal * Scope::shallow_indices + scope.shallow_index()];
    if (menu.first != 0 || scope.total() > max_variables) continue;
    menu = add_menu(generator, nonterminal, scope);
    for (RuleId id = 0; id < table.rule_count(); ++id) {
      const RuleInfo& rule = table.rules[id];
      if (rule.nonterminal != nonterminal || pcfg.probability(id, scope.occupancy()) == 0) continue;
      for (const Child& child : rule.children()) {
        pending.push_back({child.nonterminal, scope + child.binds});
      }
    }
  }
}

// Tunstall's method: keep splitting the likeliest prefix.
MENTALESE_INLINE AliasTables::Menu PrefixTable::add_menu(const Generator& generator,
                                                         NonterminalId nonterminal, Scope scope) {
  PartialDerivations tree(generator.pcfg(), {nonterminal, scope});
  std::vector<std::uint32_t> ids;
  std::vector<double> shares;
  std::multimap<double, PartialDerivations::Id> open{{1.0, PartialDerivations::empty}};
  while (!open.empty()) {
    const auto likeliest = open.extract(std::prev(open.end()));
    const PartialDerivations::Id id = likeliest.mapped();
    const std::vector<Node> nodes = tree.nodes(id);
    if (ids.size() + open.size() < max_prefixes && !tree.complete(id) &&
        nodes.size() < max_length &&
        !has_constant(generator.pcfg().table(), tree.next_hole(id).nonterminal)) {
      tree.for_each_choice(id, [&](const PartialDerivations::Choice& choice) {
        for (std::size_t variable = 0; variable < choice.variables; ++variable) {
          open.emplace(likeliest.key() * choice.probability, tree.extend(id, choice, variable));
        }
      });
      continue;
    }
    ids.push_back(static_cast<std::uint32_t>(ids.size()));
    shares.push_back(likeliest.key());
    prefixes_.push_back({static_cast<std::uint32_t>(nodes_.size()),
                         static_cast<std::uint16_t>(nodes.size()), tree.complete(id),
                         generator.log_probability(nodes)});
    nodes_.insert(nodes_.end(), nodes.begin(), nodes.end());
  }
  return alias_.add(ids, std::move(shares));
}

}  // namespace mentalese::detail
