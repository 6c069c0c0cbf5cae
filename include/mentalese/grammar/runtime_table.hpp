#pragma once

// The parts of a grammar that are known only at run time: terminals, weights and names.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/grammar/rule_table.hpp>

namespace mentalese {

/// What a `RuntimeTable` changes.
struct TableChanges {
  /// The terminals of the `terminals` rules, by the name that those were declared with. Their names
  /// must differ, and so must their values. An empty list switches the rule off.
  std::map<std::string, std::vector<Terminal>> terminals{};
  /// New weights, by what `describe` calls the rule in the original table. 0 switches it off.
  std::map<std::string, double> weights{};
  /// New printed names, likewise. Only a primitive or a quantifier that has a name can be renamed.
  std::map<std::string, std::string> names{};
};

/// A grammar's rule table, with what was not known at compile time. Use it wherever `rule_table<G>`
/// would go; its expressions are still those of `G`, for every evaluator.
///
///     const RuntimeTable table(rule_table<G>, {.terminals = {{"letter",
///     letter_terminals("abc")}}});
///
/// It must outlive its expressions, and since they point to it, it cannot be copied or moved.
class RuntimeTable : public RuleTable {
 public:
  /// `original` must outlive this object. Throws if a change names no rule, if a name is not one
  /// word or makes two rules alike, if a value does not fit its nonterminal, or as `Pcfg` does.
  RuntimeTable(const RuleTable& original, TableChanges changes);

  RuntimeTable(const RuntimeTable&) = delete;
  RuntimeTable& operator=(const RuntimeTable&) = delete;

 private:
  void give_terminals(const std::string& name, std::vector<Terminal>& given);
  void rename(RuleId id, const std::string& name);

  TableChanges changes_;  // owns the names
  std::vector<RuleInfo> rules_;
};

/// A terminal for each distinct byte of `alphabet`, whose value is that `char`. It prints in
/// quotes, as `'a'`; or as `left-paren`, `right-paren`, `space`, or `byte-9` if it is not visible.
std::vector<Terminal> letter_terminals(std::string_view alphabet);

/// A terminal for each name, whose value is its position, from 0.
std::vector<Terminal> numbered_terminals(const std::vector<std::string>& names);

}  // namespace mentalese

#ifndef MENTALESE_PREBUILT
#include <mentalese/grammar/impl/runtime_table.hpp>
#endif
