#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/support/error.hpp>

namespace mentalese {

/// Builds an expression from its rules in prefix order, and works out sizes and scopes. Any
/// mistake throws, so what it gives is always well formed.
class ExpressionBuilder {
 public:
  /// Starts an expression of the grammar's start symbol. `table` must outlive what is built.
  explicit ExpressionBuilder(const RuleTable& table) : table_(&table) { clear(); }

  /// Starts again, keeping the storage.
  void clear() {
    nodes_.clear();
    holes_.assign(1, {0, table_->outer_scope});
  }

  /// Whether every child has been filled in.
  [[nodiscard]] bool complete() const { return holes_.empty(); }
  /// The nonterminal that the next rule must expand, while the expression is not complete.
  [[nodiscard]] NonterminalId next_nonterminal() const { return holes_.back().nonterminal; }
  /// The scope of the next rule, while the expression is not complete.
  [[nodiscard]] Scope next_scope() const { return holes_.back().scope; }

  /// Adds the next rule, with the `Node::payload` of a variable or constant. Throws if the rule
  /// does not expand `next_nonterminal()`, a variable is not bound, a constant is NaN or should be
  /// whole and is not, a terminal has no such value, or the expression passes a limit.
  ExpressionBuilder& add(RuleId rule, std::uint64_t payload = 0) {
    if (rule >= table_->rules.size()) throw Error("the grammar has no rule number ", rule);
    const RuleInfo& info = table_->rules[rule];
    if (complete() || info.nonterminal != next_nonterminal()) {
      throw Error("the rule '", describe(*table_, rule), "' does not fit at node ", nodes_.size());
    }
    const Scope scope = next_scope();
    if (nodes_.size() == max_expression_size || scope.overflows()) {
      throw Error("an expression may have at most ", max_expression_size, " nodes, and ",
                  Scope::max_variables, " variables of one type in scope");
    }
    if (info.kind == RuleKind::variable && payload >= scope.count(table_->variable_type(rule))) {
      throw Error("the variable at node ", nodes_.size(), " is not bound");
    }
    if (info.kind == RuleKind::constant) payload = checked_constant(info, payload);
    const bool has_payload = info.kind == RuleKind::variable || info.kind == RuleKind::constant;
    nodes_.push_back({rule, 1, scope, has_payload ? payload : 0});
    holes_.pop_back();
    for (std::size_t i = info.arity; i-- > 0;) {
      holes_.push_back({info.children()[i].nonterminal, scope + info.children()[i].binds});
    }
    return *this;
  }

  /// The finished expression. Throws unless it is `complete`.
  [[nodiscard]] Expression build() const {
    if (!complete()) {
      throw Error("the expression still lacks a ", table_->nonterminals[next_nonterminal()].name);
    }
    std::vector<Node> nodes = nodes_;
    for (std::size_t i = nodes.size(); i-- > 0;) {
      for (std::size_t child = 0; child < table_->rules[nodes[i].rule].arity; ++child) {
        nodes[i].size = static_cast<std::uint16_t>(nodes[i].size + nodes[i + nodes[i].size].size);
      }
    }
    return {*table_, std::move(nodes)};
  }

 private:
  static std::uint64_t checked_constant(const RuleInfo& rule, std::uint64_t payload) {
    const auto number = std::bit_cast<double>(payload);
    const bool whole = std::isfinite(number) && std::trunc(number) == number;
    const bool unnamed = rule.constant.has_names && rule.constant.terminal_with(number) == nullptr;
    if (unnamed || (rule.constant.is_integer ? !whole : std::isnan(number))) {
      throw Error("the constant '", rule.name, "' cannot be ", number);
    }
    return rule.constant.is_integer && number == 0 ? 0 : payload;  // integers have one zero
  }

  const RuleTable* table_;
  std::vector<Node> nodes_;
  std::vector<detail::Hole> holes_;
};

}  // namespace mentalese
