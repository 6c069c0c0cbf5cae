#pragma once

#include <cstddef>
#include <span>

#include <mentalese/expression/expression.hpp>

namespace mentalese::detail {

// Copies a subtree into `room`, for use in the scope `to`. `rebind(node, had, has)` gives the depth
// there of a variable that is bound outside the subtree, where `had` of its type were in scope and
// `has` will be. The result is empty if it does not fit, or if such a depth is not below `has`.
template <class Rebind>
Subtree transplant(const RuleTable& table, Subtree nodes, Scope to, std::span<Node> room,
                   const Rebind& rebind) {
  if (nodes.size() > room.size()) return {};
  const Scope from = nodes.front().scope;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    Node& node = room[i] = nodes[i];
    node.scope = node.scope - from + to;
    if (node.scope.overflows()) return {};
    if (table.rules[node.rule].kind != RuleKind::variable) continue;
    const std::size_t had = from.count(table.variable_type(node.rule));
    const std::size_t has = to.count(table.variable_type(node.rule));
    if (node.payload >= had) {
      node.payload += has - had;  // it is bound inside the subtree
    } else if ((node.payload = rebind(node, had, has)) >= has) {
      return {};
    }
  }
  return room.first(nodes.size());
}

}  // namespace mentalese::detail
