#pragma once

// The second half of parsing: finding the derivation that prints as the given forms. It is
// constexpr, so that expressions fixed at compile time share it.

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/syntax.hpp>

namespace mentalese::detail {

// std::from_chars is not constexpr. This is exact too, for plain decimals of up to 15 digits.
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

constexpr std::optional<double> read_number(std::string_view word, bool is_integer) {
  if (is_integer && word.find('.') != std::string_view::npos) return std::nullopt;
  if (std::is_constant_evaluated()) return read_decimal(word);
  const auto read = [&](auto number) -> std::optional<double> {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    const bool finite = number <= std::numeric_limits<decltype(number)>::max() &&
                        number >= std::numeric_limits<decltype(number)>::lowest();
    if (error != std::errc{} || end != word.data() + word.size() || !finite) return std::nullopt;
    return static_cast<double>(number);
  };
  return is_integer ? read(int{}) : read(double{});
}

class Deriver {
 public:
  constexpr Deriver(const RuleTable& table, std::string_view text) : table_(table) {
    read_forms(text, syntax);
    if (syntax.complaint != Complaint::none) return;
    for (NonterminalId id = 0; id < table.nonterminal_count(); ++id) {
      const NonterminalInfo& info = table.nonterminals[id];
      if (info.has_variables && table.outer_scope.count(info.variable_type) > 0) {
        variables_.push_back({info.variable_prefix, id, 0});
      }
    }
    if (!derive(0, 0, table.outer_scope, 0) && syntax.complaint == Complaint::none) {
      syntax.complaint = Complaint::mismatch;
      syntax.position = syntax.forms[failed_form].position;
    }
  }

  Syntax syntax;
  std::vector<Node> nodes;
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
    if (syntax.complaint == Complaint::none) syntax.position = form(at).position;
    if (syntax.complaint == Complaint::none) syntax.complaint = complaint;
    return false;
  }

  [[nodiscard]] constexpr const Variable* find_variable(std::string_view name) const {
    for (std::size_t i = variables_.size(); i-- > 0;) {
      if (variables_[i].name == name) return &variables_[i];
    }
    return nullptr;
  }

  // Rules that print alike are tried in order, except that these go last: a binder whose variable
  // is not named as it would print, and a real constant for a word without a point.
  [[nodiscard]] constexpr bool is_second_choice(const RuleInfo& rule, std::size_t at) const {
    if (rule.kind == RuleKind::constant) {
      return !rule.constant.is_integer && form(at).word.find('.') == std::string_view::npos;
    }
    const bool bare = rule.name.empty() && rule.arity == 1;
    const std::size_t skipped = rule.name.empty() ? 0 : 1;
    if (rule.kind == RuleKind::let) {
      return form(at).items == 4 && !named_like(at + 2, rule.children()[1]);
    }
    if (!bare && form(at).items != rule.arity + skipped) return false;
    std::size_t item = bare ? at : at + 1 + skipped;
    for (const Child& child : rule.children()) {
      if (child.is_binder() && is_lambda(item) && !named_like(item + 2, child)) return true;
      item = form(item).end;
    }
    return false;
  }

  [[nodiscard]] constexpr bool named_like(std::size_t name, const Child& child) const {
    const std::string_view word = form(name).word;
    return word.substr(0, word.find_last_not_of("0123456789") + 1) ==
           table_.nonterminals[child.bound].variable_prefix;
  }

  [[nodiscard]] constexpr bool is_lambda(std::size_t at) const {
    return form(at).items == 3 && form(at + 1).word == "lambda" && !form(at + 2).word.empty();
  }

  constexpr bool derive(std::size_t at, NonterminalId symbol, Scope scope, std::size_t units) {
    if (scope.overflows()) return refuse(Complaint::too_many_variables, at);
    if (nodes.size() == max_expression_size) return refuse(Complaint::too_large, at);
    if (++attempts_ > 100'000 + 200 * syntax.forms.size()) refuse(Complaint::too_ambiguous, at);
    const std::size_t start = nodes.size();
    for (const bool second_choice : {false, true}) {
      for (RuleId id = 0; id < table_.rule_count() && syntax.complaint == Complaint::none; ++id) {
        const RuleInfo& rule = table_.rules[id];
        if (rule.nonterminal != symbol || is_second_choice(rule, at) != second_choice) continue;
        nodes.push_back({id, 1, scope, 0});
        if (rule.arity == 0 ? match_leaf(rule, at) : match_branch(rule, at, scope, units)) {
          nodes[start].size = static_cast<std::uint16_t>(nodes.size() - start);
          return true;
        }
        nodes.resize(start);
      }
    }
    if (at >= failed_form) {
      failed_form = at;
      expected = symbol;
    }
    return false;
  }

  constexpr bool match_leaf(const RuleInfo& rule, std::size_t at) {
    const std::string_view word = form(at).word;
    if (const Variable* variable = find_variable(word)) {
      nodes.back().payload = variable->depth;
      return rule.kind == RuleKind::variable && rule.nonterminal == variable->nonterminal;
    }
    if (rule.kind != RuleKind::constant)
      return rule.kind != RuleKind::variable && word == rule.name;
    const std::optional<double> number = read_number(word, rule.constant.is_integer);
    if (!number) return false;
    nodes.back().set_number(*number);
    return std::is_constant_evaluated() ||
           rule.constant.log_probability(*number) > -std::numeric_limits<double>::infinity();
  }

  constexpr bool match_branch(const RuleInfo& rule, std::size_t at, Scope scope,
                              std::size_t units) {
    if (rule.name.empty() && rule.arity == 1) {
      // A longer chain of unit rules has gone round a cycle.
      return units < table_.nonterminals.size() &&
             match_child(rule.children()[0], at, scope, units + 1);
    }
    const std::size_t heads =
        (rule.name.empty() ? 0U : 1U) + (rule.kind == RuleKind::let ? 1U : 0U);
    if (form(at).items != heads + rule.arity) return false;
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
    return is_lambda(at) && match_body(child, at + 2, at + 3, scope);
  }

  constexpr bool match_body(const Child& child, std::size_t name, std::size_t body, Scope scope) {
    const std::size_t depth = scope.count(table_.nonterminals[child.bound].variable_type);
    variables_.push_back({form(name).word, child.bound, depth});
    const bool matched = derive(body, child.nonterminal, scope + child.binds, 0);
    variables_.pop_back();
    return matched;
  }

  const RuleTable& table_;
  std::vector<Variable> variables_;
  std::size_t attempts_ = 0;
};

}  // namespace mentalese::detail
