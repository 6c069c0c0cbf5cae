#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/model/score.hpp>

namespace mentalese {

/// The probability of an expression under a PCFG: the product of its rules' probabilities.
class PcfgPrior final {
 public:
  /// Takes a `Pcfg`, or a rule table for its declared weights.
  explicit PcfgPrior(Pcfg pcfg) : generator_(std::move(pcfg)) {}

  /// The log prior.
  double operator()(const Expression& expression) const {
    check_grammar(expression, generator_.pcfg().table());
    return generator_.log_probability(expression.nodes());
  }

  /// Checks an expression's grammar, which is all the focus that this prior needs.
  void focus(const Expression& expression) const {
    check_grammar(expression, generator_.pcfg().table());
  }
  /// How an edit would change the log prior, as `IncrementalPrior` describes.
  [[nodiscard]] double change(const Expression& expression, const Edit& edit) const {
    return generator_.log_probability(edit.nodes) -
           generator_.log_probability(expression.subtree(edit.position));
  }

 private:
  Generator generator_;
};

/// The log probability of what a node holds beyond its rule: which of the variables in scope it is,
/// or its constant's value.
inline double log_payload_probability(const RuleTable& table, const Node& node) {
  const RuleInfo& rule = table.rules[node.rule];
  if (rule.kind == RuleKind::constant) return rule.constant.log_probability(node.number());
  if (rule.kind != RuleKind::variable) return 0;
  return -std::log(static_cast<double>(node.scope.count(table.variable_type(node.rule))));
}

/// A PCFG whose probabilities are integrated out under a Dirichlet for each nonterminal, which
/// favours using a rule again. A variable is one rule, times 1/k for the k in scope. That rule
/// stays in the Dirichlet where none is in scope, so the prior depends on rule counts alone.
class DirichletPrior final {
 public:
  /// Gives every rule the same Dirichlet parameter.
  explicit DirichletPrior(const RuleTable& table, double concentration = 1)
      : DirichletPrior(table, std::vector<double>(table.rules.size(), concentration)) {}

  /// Takes one Dirichlet parameter for each rule, in the table's order.
  DirichletPrior(const RuleTable& table, std::vector<double> concentrations)
      : table_(&table), concentrations_(std::move(concentrations)) {
    check_rule_values(table, concentrations_, "Dirichlet parameter");
    const std::size_t rules = table.rules.size();
    concentrations_.resize(rules + table.nonterminals.size());
    for (RuleId id = 0; id < rules; ++id) {
      const RuleInfo& rule = table.rules[id];
      const auto total = static_cast<std::uint16_t>(rules + rule.nonterminal);
      concentrations_[total] += concentrations_[id];
      rules_.push_back({total, static_cast<std::uint8_t>(table.variable_type(id)),
                        rule.kind == RuleKind::variable});
      has_constants_ = has_constants_ || rule.kind == RuleKind::constant;
    }
    for (const double concentration : concentrations_) {
      for (std::size_t uses = 0; uses < tabulated; ++uses) {
        logs_.push_back(std::log(concentration + static_cast<double>(uses)));
      }
    }
    for (std::size_t k = 1; k < log_count_.size(); ++k)
      log_count_[k] = std::log(static_cast<double>(k));
  }

  /// The log prior.
  double operator()(const Expression& expression) const {
    check_grammar(expression, *table_);
    Uses uses;
    clear(uses);
    return draw_from_urns<true>(expression.nodes(), uses, is_tabulated(expression.size()));
  }

  /// Counts the rules of an expression, as `IncrementalPrior` describes.
  void focus(const Expression& expression) {
    check_grammar(expression, *table_);
    clear(focus_);
    for (const Node& node : expression.nodes()) {
      ++focus_[node.rule];
      ++focus_[rules_[node.rule].total];
    }
  }

  /// How an edit would change the log prior of the expression in focus.
  [[nodiscard]] double change(const Expression& expression, const Edit& edit) const {
    Uses uses;
    std::memcpy(uses.data(), focus_.data(), usual_urns * sizeof(std::uint16_t));
    if (concentrations_.size() > usual_urns)
      std::copy_n(focus_.begin(), concentrations_.size(), uses.begin());
    const Subtree old = expression.subtree(edit.position);
    const bool quickly = is_tabulated(
        std::max(expression.size(), expression.size() - old.size() + edit.nodes.size()));
    const double lost = draw_from_urns<false>(old, uses, quickly);
    return draw_from_urns<true>(edit.nodes, uses, quickly) - lost;
  }

 private:
  static constexpr std::size_t tabulated = Scope::max_variables + 1;
  static constexpr std::size_t usual_urns =
      64;  // a fixed length is cleared or copied without a call

  using Uses = std::array<std::uint16_t, 2 * max_rules>;  // only the part in use is ever set

  struct RuleFacts {
    std::uint16_t total;  // where its nonterminal's sum is kept
    std::uint8_t variable_type;
    bool is_variable;
  };

  void clear(Uses& uses) const {
    std::fill_n(uses.begin(), usual_urns, std::uint16_t{0});
    if (concentrations_.size() > usual_urns)
      std::fill_n(uses.begin(), concentrations_.size(), std::uint16_t{0});
  }

  [[nodiscard]] bool is_tabulated(std::size_t size) const {
    return size <= tabulated && !has_constants_;
  }

  // The log probability of drawing the nodes after `uses`, or if not `Forward`, of having drawn
  // them last. Either way, `uses` follows.
  template <bool Forward>
  [[gnu::always_inline]] double draw_from_urns(Subtree nodes, Uses& uses, bool from_tables) const {
    if (!from_tables) [[unlikely]] {
      return draw_with<Forward>(
          nodes, uses,
          [&](std::size_t urn, double count) { return std::log(concentrations_[urn] + count); },
          [&](const Node& node, RuleFacts) { return log_payload_probability(*table_, node); });
    }
    const auto log_weight = [logs = logs_.data()](std::size_t urn, std::size_t count) {
      return logs[urn * tabulated + count];
    };
    if (rules_settle_nodes_)
      return draw_with<Forward>(nodes, uses, log_weight,
                                [](const Node&, RuleFacts) { return -0.0; });
    return draw_with<Forward>(nodes, uses, log_weight, [&](const Node& node, RuleFacts rule) {
      return -log_count_[node.scope.count(rule.variable_type) * (rule.is_variable ? 1U : 0U)];
    });
  }

  // Pólya's urn: each use has probability (D + earlier uses) / (sum of D + earlier expansions).
  template <bool Forward, class LogWeight, class LogPayload>
  double draw_with(Subtree nodes, Uses& uses, const LogWeight& log_weight,
                   const LogPayload& log_payload) const {
    const auto earlier = [&](std::size_t urn) { return Forward ? uses[urn]++ : --uses[urn]; };
    double sum = 0;
    for (const Node& node : nodes) {
      const RuleFacts rule = rules_[node.rule];
      sum += log_weight(node.rule, earlier(node.rule)) -
             log_weight(rule.total, earlier(rule.total)) + log_payload(node, rule);
    }
    return sum;
  }

  const RuleTable* table_;
  std::vector<double> concentrations_;  // by rule, and then each nonterminal's sum
  std::vector<RuleFacts> rules_;
  std::vector<double> logs_;
  std::array<double, tabulated> log_count_{};
  Uses focus_{};
  bool has_constants_ = false;
  bool rules_settle_nodes_ = table_->rules_settle_nodes();
};

/// A prior raised to the power 1/temperature, and not renormalised.
template <class Base>
class Tempered final {
 public:
  /// The temperature must be positive; above one it flattens the prior.
  Tempered(Base base, double temperature) : base_(std::move(base)), inverse_(1 / temperature) {
    if (!(temperature > 0) || std::isinf(temperature) || std::isinf(inverse_)) {
      throw Error("the temperature must be positive and finite, but is ", temperature);
    }
  }

  /// The tempered log prior.
  template <class Hypothesis>
  requires Prior<const Base, Hypothesis>
  double operator()(const Hypothesis& hypothesis) const { return base_(hypothesis) * inverse_; }

  /// Passes the focus on to an `IncrementalPrior`.
  void focus(const Expression& expression) requires IncrementalPrior<Base> {
    base_.focus(expression);
  }
  /// The tempered change.
  double change(const Expression& expression, const Edit& edit) requires IncrementalPrior<Base> {
    return base_.change(expression, edit) * inverse_;
  }

  /// The prior before tempering.
  [[nodiscard]] const Base& base() const { return base_; }

 private:
  Base base_;
  double inverse_;
};

}  // namespace mentalese
