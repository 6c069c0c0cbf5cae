#pragma once

// Reading one grammar's expressions as those of another that has all its rules.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <mentalese/expression/builder.hpp>

namespace mentalese::detail {

class Embedding {
 public:
  // None unless `outer` has every rule of `inner`, as `describe` gives them, and starts alike. Two
  // constants of one name may have other values, so a grammar that has any is in no other.
  static std::optional<Embedding> of(const RuleTable& inner, const RuleTable& outer) {
    if (inner.nonterminals[0].name != outer.nonterminals[0].name) return std::nullopt;
    std::map<std::string, RuleId> ids;
    for (RuleId id = 0; id < outer.rule_count(); ++id) {
      if (outer.rules[id].weight > 0) ids.emplace(describe(outer, id), id);
    }
    Embedding embedding(outer, inner.rules.size());
    for (RuleId id = 0; id < inner.rule_count(); ++id) {
      const RuleInfo& rule = inner.rules[id];
      if (rule.weight == 0) continue;
      const auto found = ids.find(describe(inner, id));
      if (found == ids.end() || rule.kind == RuleKind::constant) return std::nullopt;
      if (rule.kind == RuleKind::variable &&
          inner.outer_scope.count(inner.variable_type(id)) !=
              outer.outer_scope.count(outer.variable_type(found->second))) {
        return std::nullopt;
      }
      embedding.rules_[id] = found->second;
    }
    return embedding;
  }

  // Appends the outer grammar's versions of some expressions.
  void append(const std::vector<Expression>& some, std::vector<Expression>& to) const {
    ExpressionBuilder builder(*outer_);
    for (const Expression& expression : some) {
      builder.clear();
      for (const Node& node : expression.nodes()) builder.add(rules_[node.rule], node.payload);
      to.push_back(builder.build());
    }
  }

 private:
  Embedding(const RuleTable& outer, std::size_t rules) : outer_(&outer), rules_(rules) {}

  const RuleTable* outer_;
  std::vector<RuleId> rules_;  // by the inner grammar's
};

}  // namespace mentalese::detail
