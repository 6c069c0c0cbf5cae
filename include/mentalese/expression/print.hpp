#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

#include <mentalese/expression/expression.hpp>
#include <mentalese/support/error.hpp>

namespace mentalese {
namespace detail {

inline std::string variable_name(const RuleTable& table, NonterminalId symbol, std::size_t depth) {
  const NonterminalInfo& info = table.nonterminals[symbol];
  if (depth < table.outer_scope.count(info.variable_type)) return std::string(info.variable_prefix);
  return join_text(info.variable_prefix, depth + 1);
}

inline std::string leaf_text(const RuleTable& table, const Node& node) {
  const RuleInfo& rule = table.rules[node.rule];
  if (rule.kind == RuleKind::variable) return variable_name(table, rule.nonterminal, node.payload);
  if (rule.kind != RuleKind::constant) return std::string(rule.name);
  if (rule.constant.is_integer) return to_text(static_cast<std::int64_t>(node.number()));
  // The point keeps a whole real apart from an integer, or a terminal of the same name.
  const std::string text = to_text(node.number());
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

inline void print(const RuleTable& table, const Node* node, std::string& text) {
  const RuleInfo& rule = table.rules[node->rule];
  if (rule.arity == 0) {
    text += leaf_text(table, *node);
    return;
  }
  const auto new_variable = [&](const Child& child) {
    const std::size_t type = table.nonterminals[child.bound].variable_type;
    return variable_name(table, child.bound, node->scope.count(type));
  };
  const bool bare = rule.name.empty() && rule.arity == 1;
  if (!bare) text += join_text('(', rule.name);
  if (rule.kind == RuleKind::let) text += ' ' + new_variable(rule.children()[1]);
  const Node* next = node + 1;
  for (const Child& child : rule.children()) {
    if (next != node + 1 || !rule.name.empty()) text += ' ';
    const bool lambda = child.is_binder() && rule.kind != RuleKind::let;
    if (lambda) text += join_text("(lambda ", new_variable(child), ' ');
    print(table, next, text);
    if (lambda) text += ')';
    next += next->size;
  }
  if (!bare) text += ')';
}

}  // namespace detail

/// The expression as text that `parse` reads back, such as `(and (blue? x) (circle? x))`.
inline std::string to_string(const Expression& expression) {
  std::string text;
  if (expression.size() > 0) detail::print(expression.table(), expression.nodes().data(), text);
  return text;
}

/// Writes `to_string(expression)`.
inline std::ostream& operator<<(std::ostream& out, const Expression& expression) {
  return out << to_string(expression);
}

}  // namespace mentalese
