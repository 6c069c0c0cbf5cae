#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/parallel.hpp>

// The Dirichlet-multinomial over rules, as Pólya's urn. Each nonterminal has an urn, with a weight
// of balls for each of its rules, and a drawn ball goes back with a twin. So a use of a rule has
// probability (its D + its earlier uses) / (the urn's sum of D + earlier draws from that urn).

namespace mentalese {
namespace detail {

// Gives no balls to the rules that a table switches off.
inline std::vector<double> without_unused_rules(const RuleTable& table,
                                                std::vector<double> concentrations) {
  check_same_size("rules", table.rules.size(), "weights", concentrations.size());
  if (std::ranges::count(table.rules, 0, &RuleInfo::weight) == 0) return concentrations;
  const Pcfg pcfg(table);
  for (RuleId id = 0; id < table.rule_count(); ++id) {
    // An urn may not be empty. One with no rule left is never reached.
    const bool is_reached =
        !pcfg.options(pcfg.context(table.rules[id].nonterminal, Scope::occupancies - 1)).empty();
    if (is_reached && pcfg.probability(id) == 0) concentrations[id] = 0;
  }
  return concentrations;
}

// Balls are counted in piles: one for each rule, and then one for each nonterminal's whole urn.
class PolyaUrn {
 public:
  // Tabulates the logarithms for fewer than `depth` earlier draws.
  PolyaUrn(const RuleTable& table, std::vector<double> weights, std::size_t depth)
      : table_(&table), weights_(std::move(weights)), depth_(depth) {
    check_same_size("rules", table.rules.size(), "weights", weights_.size());
    weights_.resize(piles(table));
    for (std::size_t rule = 0; rule < table.rules.size(); ++rule) {
      check_nonnegative("a rule's weight", weights_[rule]);
      weights_[urn_of(rule)] += weights_[rule];
    }
    logs_.reserve(weights_.size() * depth);
    for (std::size_t pile = 0; pile < weights_.size(); ++pile) {
      if (pile >= table.rules.size())
        check_positive("a nonterminal's total weight", weights_[pile]);
      for (std::size_t draws = 0; draws < depth; ++draws) {
        logs_.push_back(std::log(balls(pile, draws)));
      }
    }
  }

  static std::size_t piles(const RuleTable& table) {
    return table.rules.size() + table.nonterminals.size();
  }
  static std::size_t urn_of(const RuleTable& table, std::size_t rule) {
    return table.rules.size() + table.rules[rule].nonterminal;
  }
  [[nodiscard]] std::size_t piles() const { return weights_.size(); }
  [[nodiscard]] std::size_t urn_of(std::size_t rule) const { return urn_of(*table_, rule); }
  [[nodiscard]] std::size_t rules() const { return table_->rules.size(); }

  // What a pile weighs after some draws from it.
  [[nodiscard]] double balls(std::size_t pile, std::size_t draws) const {
    return weights_[pile] + static_cast<double>(draws);
  }
  // The logarithms of that, at `pile * depth + draws`.
  [[nodiscard]] const double* logs() const { return logs_.data(); }

  // Of one more use of a rule. Both counts must be below the depth.
  [[nodiscard]] double log_probability(std::size_t rule, std::size_t uses,
                                       std::size_t expansions) const {
    return logs_[rule * depth_ + uses] - logs_[urn_of(rule) * depth_ + expansions];
  }

 private:
  const RuleTable* table_;
  std::vector<double> weights_;
  std::size_t depth_;
  std::vector<double> logs_;
};

// The draws so far, for a walk that adds rules and takes them back.
class RuleTally {
 public:
  explicit RuleTally(PolyaUrn urn)
      : urn_(std::move(urn)), uses_(urn_.rules()), expansions_(urn_.piles()) {}

  // Adds a use, and returns its log probability.
  double add(RuleId rule) {
    return urn_.log_probability(rule, uses_[rule]++, expansions_[urn_.urn_of(rule)]++);
  }
  void remove(RuleId rule) {
    --uses_[rule];
    --expansions_[urn_.urn_of(rule)];
  }
  [[nodiscard]] const std::vector<std::uint16_t>& uses() const { return uses_; }

 private:
  PolyaUrn urn_;
  std::vector<std::uint16_t> uses_;
  std::vector<std::size_t> expansions_;  // by pile
};

}  // namespace detail

/// The probability of an expression under a PCFG: the product of its rules' probabilities.
class PcfgPrior final {
 public:
  /// Takes a `Pcfg`, or a rule table for its declared weights.
  explicit PcfgPrior(Pcfg pcfg) : generator_(std::move(pcfg)) {}

  /// The log prior. Throws if the expression is of another grammar.
  double operator()(const Expression& expression) const {
    check_grammar(expression, generator_.pcfg().table());
    return generator_.log_probability(expression.nodes());
  }

  /// Checks an expression's grammar, which is all the focus that this prior needs.
  void focus(const Expression& expression) const {
    check_grammar(expression, generator_.pcfg().table());
  }
  /// How an edit would change the log prior, as `IncrementalPrior` describes. Under caps it is NaN.
  [[nodiscard]] double change(const Expression& expression, const Edit& edit) const {
    if (generator_.pcfg().has_caps()) return std::numeric_limits<double>::quiet_NaN();
    return generator_.log_probability(edit.nodes) -
           generator_.log_probability(expression.subtree(edit.position));
  }

  /// The grammar and its probabilities.
  [[nodiscard]] const Pcfg& pcfg() const { return generator_.pcfg(); }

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

  /// Takes one Dirichlet parameter for each rule, in the table's order. Throws unless each is
  /// positive and finite. A rule that the table switches off is left out, whatever its parameter.
  DirichletPrior(const RuleTable& table, std::vector<double> concentrations)
      : table_(&table), urn_(table, checked(table, std::move(concentrations)), tabulated) {
    for (RuleId id = 0; id < table.rule_count(); ++id) {
      const RuleInfo& rule = table.rules[id];
      rules_.push_back({static_cast<std::uint16_t>(urn_.urn_of(id)),
                        static_cast<std::uint8_t>(table.variable_type(id)),
                        rule.kind == RuleKind::variable});
      has_constants_ = has_constants_ || rule.kind == RuleKind::constant;
    }
  }

  /// The log prior. Throws if the expression is of another grammar.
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
    if (piles_ > usual_urns) std::copy_n(focus_.begin(), piles_, uses.begin());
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

  static std::vector<double> checked(const RuleTable& table, std::vector<double> concentrations) {
    detail::check_rule_values(table, concentrations, "Dirichlet parameter");
    return detail::without_unused_rules(table, std::move(concentrations));
  }

  void clear(Uses& uses) const {
    std::fill_n(uses.begin(), usual_urns, std::uint16_t{0});
    if (piles_ > usual_urns) std::fill_n(uses.begin(), piles_, std::uint16_t{0});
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
          [&](std::size_t urn, std::size_t count) { return std::log(urn_.balls(urn, count)); },
          [&](const Node& node, RuleFacts) { return log_payload_probability(*table_, node); });
    }
    const auto log_weight = [logs = urn_.logs()](std::size_t urn, std::size_t count) {
      return logs[urn * tabulated + count];
    };
    if (rules_settle_nodes_)
      return draw_with<Forward>(nodes, uses, log_weight,
                                [](const Node&, RuleFacts) { return -0.0; });
    return draw_with<Forward>(nodes, uses, log_weight, [&](const Node& node, RuleFacts rule) {
      return -log_count_[node.scope.count(rule.variable_type) * (rule.is_variable ? 1U : 0U)];
    });
  }

  // The innermost loop of a chain, which is why the counts are on the stack and not a `RuleTally`.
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
  detail::PolyaUrn urn_;
  std::size_t piles_ = urn_.piles();
  std::vector<RuleFacts> rules_;
  const double* log_count_ = detail::small_logs();
  Uses focus_{};
  bool has_constants_ = false;
  bool rules_settle_nodes_ = table_->rules_settle_nodes();
};

/// A prior raised to the power 1/temperature, and not renormalised.
template <class Base>
class Tempered final {
 public:
  /// A temperature above one flattens the prior. Throws unless it is positive and finite.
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

template <>
inline constexpr bool detail::is_self_contained<PcfgPrior> = true;
template <>
inline constexpr bool detail::is_self_contained<DirichletPrior> = true;
template <class Base>
inline constexpr bool detail::is_self_contained<Tempered<Base>> = detail::is_self_contained<Base>;

}  // namespace mentalese
