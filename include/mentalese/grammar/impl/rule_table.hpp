#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

inline std::string right_side(const RuleTable& table, const RuleInfo& rule) {
  const auto name = [&](NonterminalId id) { return table.nonterminals[id].name; };
  std::string text(rule.name);
  if (rule.kind == RuleKind::variable) text = "<variable>";
  if (rule.kind == RuleKind::constant) text = join_text('<', rule.name, '>');
  for (const Child& child : rule.children()) {
    if (!text.empty()) text += ' ';
    std::string variables;
    for (std::size_t i = 0; i < child.binds.total(); ++i) {
      variables += join_text(i == 0 ? "<" : " <", name(child.variable(i)), '>');
    }
    if (child.binds.total() > 1) variables = join_text('(', variables, ')');
    text += child.is_binder() && rule.kind != RuleKind::let
                ? join_text("(lambda ", variables, ' ', name(child.nonterminal), ')')
                : std::string(name(child.nonterminal));
  }
  return rule.arity == 0 || rule.is_bare() ? text : join_text('(', text, ')');
}

}  // namespace detail

MENTALESE_INLINE std::string describe(const RuleTable& table, std::size_t rule) {
  if (rule >= table.rules.size()) throw Error("the grammar has no rule number ", rule);
  const RuleInfo& info = table.rules[rule];
  std::string text = detail::right_side(table, info);
  std::size_t rank = 1;
  for (const RuleInfo& other : table.rules.first(rule)) {
    const bool may_read_alike = other.kind != info.kind || other.name == info.name;
    if (other.nonterminal != info.nonterminal || !may_read_alike) continue;
    if (detail::right_side(table, other) == text) ++rank;
  }
  if (rank > 1) text += join_text(" #", rank);
  return join_text(table.nonterminals[info.nonterminal].name, " -> ", text);
}

MENTALESE_INLINE RuleId find_rule(const RuleTable& table, std::string_view description) {
  for (RuleId rule = 0; rule < table.rule_count(); ++rule) {
    if (describe(table, rule) == description) return rule;
  }
  throw Error("the grammar has no rule '", description, "'");
}

}  // namespace mentalese
