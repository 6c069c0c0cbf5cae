#pragma once

// The second half of parsing: finding the derivation that prints as the given forms. It is
// constexpr, so that expressions fixed at compile time share it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/syntax.hpp>
#include <mentalese/support/text.hpp>

namespace mentalese::detail {

// `read_real` is not constexpr. This is exact too, for plain decimals of up to 15 digits.
constexpr std::optional<double> read_decimal(std::string_view word) {
  const bool negative = word.starts_with('-');
  double digits = 0;
  double scale = 1;
  int count = 0;
  bool fraction = false;
  for (const char letter : word.substr(negative ? 1 : 0)) {
    if (letter == '.' && !fraction) {
      fraction = true;
      continue;
    }
    if (letter < '0' || letter > '9' || ++count > 15) return std::nullopt;
    digits = digits * 10 + (letter - '0');
    scale *= fraction ? 10 : 1;
  }
  if (count == 0) return std::nullopt;
  return (negative ? -digits : digits) / scale;
}

inline std::optional<double> read_exactly(std::string_view word, bool is_integer) {
  const std::optional<double> number = read_real(word);
  // Digits that overflow are no way to write infinity.
  const bool has_digits = word.find_first_of("0123456789") != std::string_view::npos;
  if (!number || std::isnan(*number) || (std::isinf(*number) && has_digits)) return {};
  if (is_integer && std::abs(*number) >= 0x1p53 && fixed_text(*number, 0) != word) return {};
  return number;
}

constexpr std::optional<double> read_number(std::string_view word, bool is_integer) {
  if (is_integer && word.find_first_not_of("-0123456789") != std::string_view::npos) return {};
  const std::optional<double> number =
      std::is_constant_evaluated() ? read_decimal(word) : read_exactly(word, is_integer);
  return is_integer && number == 0 ? 0 : number;  // integers have one zero
}

inline bool is_possible(const ConstantInfo& constant, double number) {
  return std::isfinite(number) &&
         constant.log_probability(number) > -std::numeric_limits<double>::infinity();
}

class Deriver {
 public:
  // Given the `intended` nodes, it instead finds those that the text needs tags for.
  constexpr Deriver(const RuleTable& table, std::string_view text, Subtree intended = {})
      : needs_tag(intended.size()), table_(table), intended_(intended) {
    read_forms(text, syntax);
    if (syntax.complaint != Complaint::none) return;
    for (NonterminalId id = 0; id < table.nonterminal_count(); ++id) {
      const NonterminalInfo& info = table.nonterminals[id];
      if (info.has_variables && table.outer_scope.count(info.variable_type) > 0) {
        variables_.push_back({info.variable_prefix, id, 0});
      }
    }
    nodes.reserve(intended.empty() ? syntax.forms.size() : intended.size());
    if (!derive(0, 0, table.outer_scope, 0)) refuse(Complaint::mismatch, failed_form);
    // The search was cut short, and with every rule given there is none to make.
    if (syntax.complaint != Complaint::none) std::fill(needs_tag.begin(), needs_tag.end(), 1);
  }

  Syntax syntax;
  std::vector<Node> nodes;
  std::vector<std::uint8_t> needs_tag;  // by intended node
  // The furthest form that fitted nothing, and what was expected there.
  std::size_t failed_form = 0;
  NonterminalId expected = 0;

 private:
  struct Variable {
    std::string_view name;
    NonterminalId nonterminal;
    std::size_t depth;
  };

  [[nodiscard]] constexpr const Form& form(std::size_t index) const { return syntax.forms[index]; }

  constexpr bool refuse(Complaint complaint, std::size_t at) {
    if (syntax.complaint != Complaint::none) return false;
    syntax.complaint = complaint;
    syntax.position = form(at).position;
    return false;
  }

  // The innermost variable of that name; with `only`, among those of one nonterminal.
  [[nodiscard]] constexpr const Variable* find_variable(
      std::string_view name, std::optional<NonterminalId> only = {}) const {
    for (std::size_t i = variables_.size(); i-- > 0;) {
      const Variable& variable = variables_[i];
      if (variable.name == name && (!only || variable.nonterminal == *only)) return &variable;
    }
    return nullptr;
  }

  // Rules that print alike are tried in order, except that these go last: a binder whose variable
  // is not named as it would print, and a real constant for a word without a point.
  [[nodiscard]] constexpr bool is_second_choice(const RuleInfo& rule, std::size_t at) const {
    if (rule.kind == RuleKind::constant) {
      return !rule.constant.is_integer && form(at).word.find('.') == std::string_view::npos;
    }
    if (rule.arity == 0 || form(at).items != items_of(rule)) return false;
    if (rule.kind == RuleKind::let) return !named_like(at + 2, rule.children()[1]);
    std::size_t item = rule.is_bare() ? at : at + 1 + items_of(rule) - rule.arity;
    for (const Child& child : rule.children()) {
      if (child.is_binder() && is_lambda(item, child) && !named_like(item + 2, child)) return true;
      item = form(item).end;
    }
    return false;
  }

  [[nodiscard]] constexpr bool named_like(std::size_t name, const Child& child) const {
    for (std::size_t i = 0; i < child.binds.total(); ++i) {
      const std::string_view word = variable_name(name, i);
      if (word.substr(0, word.find_last_not_of("0123456789") + 1) !=
          table_.nonterminals[child.variables[i]].variable_prefix)
        return false;
    }
    return true;
  }

  // One variable is a word, and several are a list.
  [[nodiscard]] constexpr std::string_view variable_name(std::size_t names, std::size_t i) const {
    return form(form(names).items == 0 ? names : names + 1 + i).word;
  }

  [[nodiscard]] constexpr bool is_lambda(std::size_t at, const Child& child) const {
    const std::size_t count = child.binds.total();
    if (form(at).items != 3 || form(at + 1).word != "lambda") return false;
    if (form(at + 2).items != (count == 1 ? 0 : count)) return false;
    for (std::size_t i = 0; i < count; ++i) {
      if (variable_name(at + 2, i).empty()) return false;
    }
    return true;
  }

  [[nodiscard]] constexpr bool is_tagged(std::size_t at) const {
    if (form(at).items != 2) return false;
    const std::string_view word = form(at + 1).word;
    return word.ends_with(':') && find_variable(word) == nullptr && !is_rule_name(table_, word);
  }

  // Appends the nodes of the form `at` as a `symbol`. `units` silent rules have led to this one.
  constexpr bool derive(std::size_t at, NonterminalId symbol, Scope scope, std::size_t units) {
    if (scope.overflows()) return refuse(Complaint::too_many_variables, at);
    if (nodes.size() == max_expression_size) return refuse(Complaint::too_large, at);
    if (++attempts_ > 100'000 + max_attempts_a_form * syntax.forms.size()) {
      refuse(Complaint::too_ambiguous, at);
    }
    if (!intended_.empty()) return follow_intended(at, symbol, scope, units);
    if (is_tagged(at) ? apply_tag(at, symbol, scope) : apply_first(at, symbol, scope, units)) {
      return true;
    }
    if (at >= failed_form) {
      failed_form = at;
      expected = symbol;
    }
    return false;
  }

  // Applies the first rule that fits, of those that are tried before `last`.
  constexpr bool apply_first(std::size_t at, NonterminalId symbol, Scope scope, std::size_t units,
                             std::optional<RuleId> last = {}) {
    for (const bool second_choice : {false, true}) {
      for (RuleId id = 0; id < table_.rule_count(); ++id) {
        const RuleInfo& rule = table_.rules[id];
        if (rule.nonterminal != symbol || is_second_choice(rule, at) != second_choice) continue;
        if (id == last || syntax.complaint != Complaint::none) return false;
        if (apply(id, at, scope, units)) return true;
      }
    }
    return false;
  }

  [[gnu::cold]] constexpr bool apply_tag(std::size_t at, NonterminalId symbol, Scope scope) {
    for (RuleId id = 0; id < table_.rule_count(); ++id) {
      if (table_.rules[id].nonterminal == symbol && is_tag_of(table_, id, form(at + 1).word)) {
        return apply(id, at + 2, scope, 0, true);
      }
    }
    return false;
  }

  // A node needs a tag if a rule that is tried before its own fits, or if its own does not.
  constexpr bool follow_intended(std::size_t at, NonterminalId symbol, Scope scope,
                                 std::size_t units) {
    const std::size_t start = nodes.size();
    const Subtree intended = std::exchange(intended_, {});
    const Node& node = intended[start];
    const RuleInfo& rule = table_.rules[node.rule];
    const bool has_tag = is_tagged(at);
    bool misread = has_tag || apply_first(at, symbol, scope, units, node.rule);
    if (has_tag) at += 2;
    intended_ = intended;
    nodes.resize(start);
    if (rule.arity == 0) {
      misread = misread || !apply(node.rule, at, scope, units) || nodes.back() != node;
      nodes.resize(start);
      nodes.push_back(node);
    } else {
      misread = misread || (rule.is_bare() && is_cycle(units));
      if (!apply(node.rule, at, scope, misread ? 0 : units)) return false;
      // A tag is read by the first nonterminal that meets it.
      misread = misread || (rule.is_silent() && needs_tag[start + 1] != 0);
    }
    needs_tag[start] = misread ? 1 : 0;
    return syntax.complaint == Complaint::none;
  }

  constexpr bool apply(RuleId id, std::size_t at, Scope scope, std::size_t units,
                       bool tagged = false) {
    const RuleInfo& rule = table_.rules[id];
    const std::size_t start = nodes.size();
    nodes.push_back({id, 1, scope, 0});
    const bool fits =
        rule.arity == 0 ? match_leaf(rule, at, tagged) : match_branch(rule, at, scope, units);
    nodes[start].size = static_cast<std::uint16_t>(nodes.size() - start);
    if (!fits) nodes.resize(start);
    return fits;
  }

  // Without a tag, a variable hides all else of its name, and a constant must be a possible one.
  constexpr bool match_leaf(const RuleInfo& rule, std::size_t at, bool tagged) {
    const std::string_view word = form(at).word;
    if (rule.kind == RuleKind::variable) {
      const Variable* found = tagged ? find_variable(word, rule.nonterminal) : find_variable(word);
      if (found == nullptr) return false;
      nodes.back().payload = found->depth;
      return found->nonterminal == rule.nonterminal;
    }
    if (rule.kind != RuleKind::constant && word != rule.name) return false;
    if (!tagged && find_variable(word) != nullptr) return false;
    if (rule.kind != RuleKind::constant) return true;
    if (const Terminal* terminal = rule.constant.terminal_named(word)) {
      nodes.back().set_number(terminal->value);
      return true;
    }
    if (rule.constant.has_names) return false;
    const std::optional<double> number = read_number(word, rule.constant.is_integer);
    if (!number) return false;
    nodes.back().set_number(*number);
    return tagged || std::is_constant_evaluated() || is_possible(rule.constant, *number);
  }

  // Whether a chain of so many silent rules has met some nonterminal twice.
  [[nodiscard]] constexpr bool is_cycle(std::size_t units) const {
    return units >= table_.nonterminals.size();
  }

  constexpr bool match_branch(const RuleInfo& rule, std::size_t at, Scope scope,
                              std::size_t units) {
    if (rule.is_bare()) {
      return !is_cycle(units) && match_child(rule.children()[0], at, scope, units + 1);
    }
    if (form(at).items != items_of(rule)) return false;
    const std::size_t heads = items_of(rule) - rule.arity;
    if (heads > 0 && form(at + 1).word != rule.name) return false;
    std::size_t item = at + 1 + heads;
    if (rule.kind == RuleKind::let) {
      return !form(at + 2).word.empty() && match_child(rule.children()[0], item, scope, 0) &&
             match_body(rule.children()[1], at + 2, form(item).end, scope);
    }
    for (const Child& child : rule.children()) {
      if (!match_child(child, item, scope, 0)) return false;
      item = form(item).end;
    }
    return true;
  }

  constexpr bool match_child(const Child& child, std::size_t at, Scope scope, std::size_t units) {
    if (!child.is_binder()) return derive(at, child.nonterminal, scope, units);
    return is_lambda(at, child) && match_body(child, at + 2, form(at + 2).end, scope);
  }

  constexpr bool match_body(const Child& child, std::size_t name, std::size_t body, Scope scope) {
    for (std::size_t i = 0; i < child.binds.total(); ++i) {
      const std::size_t type = table_.nonterminals[child.variables[i]].variable_type;
      variables_.push_back({variable_name(name, i), child.variables[i], scope.count(type)});
      scope = scope + Scope::one(type);
    }
    const bool matched = derive(body, child.nonterminal, scope, 0);
    for (std::size_t i = 0; i < child.binds.total(); ++i) variables_.pop_back();
    return matched;
  }

  const RuleTable& table_;
  Subtree intended_;
  std::vector<Variable> variables_;
  std::size_t attempts_ = 0;
};

}  // namespace mentalese::detail
