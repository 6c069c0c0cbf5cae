#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/grammar/growth.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {

/// The size cap where there has to be a low one, as for a single random draw.
inline constexpr std::size_t default_size_cap = 64;
/// The largest size cap, which is that of searches and samplers unless told otherwise.
inline constexpr std::size_t max_size_cap = max_expression_depth;

/// Throws unless `size_cap` is from 1 to `max_size_cap`.
inline void check_size_cap(std::size_t size_cap) {
  if (size_cap == 0 || size_cap > max_size_cap) {
    throw Error("the size cap must be from 1 to ", max_size_cap, ", but is ", size_cap);
  }
}

namespace detail {

// The logarithms of the whole numbers up to the largest cap. That of 0 stands for "no choice".
inline const double* small_logs() {
  static const auto logs = [] {
    std::array<double, max_size_cap + 1> all{};
    for (std::size_t k = 1; k < all.size(); ++k) all[k] = std::log(static_cast<double>(k));
    return all;
  }();
  return logs.data();
}

// While a subtree grows, each node's size holds its arity.
inline void arities_to_sizes(std::span<Node> nodes) {
  std::array<std::uint16_t, max_size_cap + 1> starts;  // of the subtrees to the right
  std::size_t top = 0;
  starts[0] = static_cast<std::uint16_t>(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    top -= nodes[i].size;
    nodes[i].size = static_cast<std::uint16_t>(starts[top] - i);
    starts[++top] = static_cast<std::uint16_t>(i);
  }
}

// How large one move may make an expression. A draw that runs away takes all the room that it is
// given, so the room grows with the expression, and a high cap costs nothing until it is needed.
class MoveRoom {
 public:
  MoveRoom(const Pcfg& grammar, std::size_t size_cap);

  [[nodiscard]] std::size_t from(std::size_t size) const {
    return std::min(size_cap_, std::max(least_, 2 * size));
  }

 private:
  std::size_t size_cap_;
  std::size_t least_ = default_size_cap;
};

}  // namespace detail

/// Draws expressions from a PCFG, and gives the probability of drawing one.
class Generator {
 public:
  /// Prepares the tables that make a draw take constant time for each node.
  Generator(Pcfg pcfg);
  /// Uses the weights that the rules were declared with.
  Generator(const RuleTable& table) : Generator(Pcfg(table)) {}

  // Every prior and proposal holds one, so these are compiled once and not at each copy.
  Generator(const Generator& other);
  Generator(Generator&& other) noexcept;
  Generator& operator=(const Generator& other);
  Generator& operator=(Generator&& other) noexcept;
  ~Generator();

  /// The grammar and its probabilities.
  [[nodiscard]] const Pcfg& pcfg() const { return pcfg_; }

  /// Draws a whole expression of at most `size_cap` nodes. Throws if many tries give none.
  /// Also throws unless `size_cap` is from 1 to `max_size_cap`.
  Expression operator()(Random& random, std::size_t size_cap = default_size_cap) const;

  /// Makes one try at drawing a subtree of `nonterminal` in `scope` into `buffer`, and allocates
  /// nothing. The result is empty if the subtree outgrew the buffer or `max_size_cap`, or if none
  /// exists in this scope.
  Subtree grow(NonterminalId nonterminal, Scope scope, std::span<Node> buffer,
               Random& random) const {
    return grow_in(pcfg_.context(nonterminal, scope.occupancy()), scope, buffer, random);
  }

  /// The same in any context of the `Pcfg`. The first nodes take their rules and payloads from
  /// `prefix`, which must be how such a subtree can begin.
  Subtree grow_in(Pcfg::Context context, Scope scope, std::span<Node> buffer, Random& random,
                  Subtree prefix = {}) const {
    if (menus_[context].count == 0) return {};
    const std::size_t room = std::min(buffer.size(), max_size_cap);
    std::array<Hole, max_size_cap + max_arity> holes;  // uninitialised: this is the hot path
    holes[0] = {context, scope};
    std::size_t size = 0;
    for (std::size_t open = 1; open > 0;) {
      if (size + open > room) return {};
      const Hole hole = holes[--open];
      if (hole.scope.overflows()) return {};
      const Expansion& chosen = size < prefix.size()
                                    ? expansion(hole.context, prefix[size].rule)
                                    : expansions_[alias_.choose(menus_[hole.context], random())];
      buffer[size] = {chosen.rule, chosen.arity, hole.scope, 0};
      if (size < prefix.size()) {
        buffer[size].payload = prefix[size].payload;
      } else if (chosen.kind == RuleKind::constant) [[unlikely]] {
        buffer[size].set_number(pcfg_.constant(chosen.rule).sample(random));
      } else if (const std::size_t choices = chosen.variables(hole.scope); choices > 1) {
        buffer[size].payload = random.below(choices);
      }
      ++size;
      // Two children are pushed whatever the arity, because a branch on it is unpredictable.
      for (std::size_t i = 0; i < 2 || i < chosen.arity; ++i) {
        holes[open + i] = {chosen.reversed[i].context, hole.scope + chosen.reversed[i].scope};
      }
      open += chosen.arity;
    }
    detail::arities_to_sizes(buffer.first(size));
    return buffer.first(size);
  }

  /// The log probability of drawing exactly these nodes, given room for them. If the grammar has
  /// caps, they must be a whole subtree, at a place that has `context`.
  [[nodiscard]] double log_probability(Subtree nodes, Pcfg::Context context = 0) const {
    double sum = 0;
    if (!by_rule_.empty()) {
      for (const Node& node : nodes) sum += by_rule_[node.rule];
      return sum;
    }
    if (pcfg_.has_caps()) [[unlikely]] {
      return log_probability_under_caps(nodes.data(), context);
    }
    for (const Node& node : nodes) {
      const RuleScores& rule = rules_[node.rule];
      sum += rule.log_probability[node.scope.occupancy()] - log_count_[rule.variables(node.scope)];
      if (rule.kind == RuleKind::constant) [[unlikely]] {
        sum += pcfg_.constant(node.rule).log_probability(node.number());
      }
    }
    return sum;
  }

  /// The log probability of which variable a node is, or of its constant's value.
  [[nodiscard]] double log_payload_probability(const Node& node) const {
    const RuleScores& rule = rules_[node.rule];
    return rule.kind == RuleKind::constant
               ? pcfg_.constant(node.rule).log_probability(node.number())
               : -log_count_[rule.variables(node.scope)];
  }

  /// Makes `contexts` the context of each node, and says whether the grammar allows them all.
  bool find_contexts(const Expression& expression, std::vector<Pcfg::Context>& contexts) const;

 private:
  struct Hole {
    Pcfg::Context context;
    Scope scope;
  };

  struct RuleFacts {
    RuleKind kind;
    std::uint8_t variable_type;

    [[nodiscard]] std::size_t variables(Scope scope) const {
      return scope.count(variable_type) * (kind == RuleKind::variable ? 1U : 0U);
    }
  };

  // A rule in one context.
  struct Expansion : RuleFacts {
    RuleId rule = 0;
    std::uint16_t arity = 0;
    std::array<Hole, max_arity> reversed{};
    double log_probability = impossible;
  };

  // Without caps, a node's own scope settles its context.
  struct RuleScores : RuleFacts {
    std::array<double, Scope::occupancies> log_probability{};
  };

  [[nodiscard]] const Expansion& expansion(Pcfg::Context context, RuleId rule) const {
    return expansions_[expansion_of_[context * rules_.size() + rule]];
  }

  void add_menu(Pcfg::Context context);
  [[nodiscard]] double log_probability_under_caps(const Node* root, Pcfg::Context context) const;

  Pcfg pcfg_;
  std::vector<RuleScores> rules_;
  std::vector<double> by_rule_;        // the log probability of a node, if its rule settles that
  std::vector<Expansion> expansions_;  // the first stands for a barred rule
  std::vector<std::uint32_t> expansion_of_;       // by context, then rule
  std::vector<detail::AliasTables::Menu> menus_;  // by context
  detail::AliasTables alias_;
  const double* log_count_ = detail::small_logs();
};

}  // namespace mentalese

#if MENTALESE_DEFINES(expression)

namespace mentalese {

// There is always room for twice the smallest subtree of any rule, so every rule can be reached.
MENTALESE_INLINE detail::MoveRoom::MoveRoom(const Pcfg& grammar, std::size_t size_cap)
    : size_cap_(size_cap) {
  check_size_cap(size_cap);
  const RuleTable& table = grammar.table();
  std::vector<bool> is_used(table.rule_count());
  for (Pcfg::Context context = 0; context < grammar.contexts(); ++context) {
    for (const Pcfg::Option& option : grammar.options(context)) is_used[option.rule] = true;
  }
  std::vector<std::size_t> smallest(table.nonterminal_count(), size_cap);
  std::size_t largest = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    largest = 0;
    for (RuleId id = 0; id < table.rule_count(); ++id) {
      if (!is_used[id]) continue;
      std::size_t size = 1;
      for (const Child& child : table.rules[id].children()) size += smallest[child.nonterminal];
      std::size_t& known = smallest[table.rules[id].nonterminal];
      changed = changed || size < known;
      known = std::min(known, size);
      largest = std::max(largest, size);
    }
  }
  least_ = std::max(least_, 2 * largest);
}

MENTALESE_INLINE Generator::Generator(Pcfg pcfg) : pcfg_(std::move(pcfg)), expansions_(1) {
  const RuleTable& table = pcfg_.table();
  const bool rules_settle_scores = table.rules_settle_nodes() && !pcfg_.has_caps();
  for (RuleId id = 0; id < table.rule_count(); ++id) {
    RuleScores rule{{table.rules[id].kind, static_cast<std::uint8_t>(table.variable_type(id))}};
    for (std::size_t i = 0; i < Scope::occupancies; ++i) {
      rule.log_probability[i] = std::log(pcfg_.probability(id, i));
    }
    rules_.push_back(rule);
    if (rules_settle_scores)
      by_rule_.push_back(rule.log_probability[table.outer_scope.occupancy()]);
  }
  expansion_of_.resize(pcfg_.contexts() * rules_.size());
  for (Pcfg::Context context = 0; context < pcfg_.contexts(); ++context) add_menu(context);
}

MENTALESE_INLINE Generator::Generator(const Generator& other) = default;
MENTALESE_INLINE Generator::Generator(Generator&& other) noexcept = default;
MENTALESE_INLINE Generator& Generator::operator=(const Generator& other) = default;
MENTALESE_INLINE Generator& Generator::operator=(Generator&& other) noexcept = default;
MENTALESE_INLINE Generator::~Generator() = default;

MENTALESE_INLINE Expression Generator::operator()(Random& random, std::size_t size_cap) const {
  check_size_cap(size_cap);
  const RuleTable& table = pcfg_.table();
  std::vector<Node> buffer(size_cap);
  for (int attempt = 0; attempt < 100'000; ++attempt) {
    const Subtree drawn = grow(0, table.outer_scope, buffer, random);
    if (!drawn.empty()) return {table, {drawn.begin(), drawn.end()}};
  }
  const std::string warning = pcfg_.has_caps() ? "" : analyse(pcfg_).warning;
  throw Error("the grammar gave no expression of at most ", size_cap, " nodes in 100000 tries",
              warning.empty() ? "" : ": ", warning);
}

MENTALESE_INLINE void Generator::add_menu(Pcfg::Context context) {
  std::vector<std::uint32_t> numbers;
  std::vector<double> shares;
  for (const auto& [id, probability, contexts] : pcfg_.options(context)) {
    const auto children = pcfg_.table().rules[id].children();
    Expansion one{rules_[id], id, static_cast<std::uint16_t>(children.size())};
    one.log_probability = std::log(probability);
    for (std::size_t i = 0; i < children.size(); ++i) {
      one.reversed[children.size() - 1 - i] = {contexts[i], children[i].binds};
    }
    numbers.push_back(static_cast<std::uint32_t>(expansions_.size()));
    shares.push_back(probability);
    expansion_of_[context * rules_.size() + id] = numbers.back();
    expansions_.push_back(one);
  }
  menus_.push_back(alias_.add(numbers, std::move(shares)));
}

MENTALESE_INLINE double Generator::log_probability_under_caps(const Node* root,
                                                              Pcfg::Context context) const {
  const Expansion& own = expansion(context, root->rule);
  double sum = own.log_probability + log_payload_probability(*root);
  const Node* child = root + 1;
  for (std::size_t i = own.arity; i-- > 0; child += child->size) {
    sum += log_probability_under_caps(child, own.reversed[i].context);
  }
  return sum;
}

MENTALESE_INLINE bool Generator::find_contexts(const Expression& expression,
                                               std::vector<Pcfg::Context>& contexts) const {
  check_grammar(expression, pcfg_.table());
  contexts.assign(expression.size(), 0);
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const Expansion& own = expansion(contexts[at], expression[at].rule);
    if (own.log_probability == impossible) return false;
    for (std::size_t i = own.arity, child = at + 1; i-- > 0; child += expression[child].size) {
      contexts[child] = own.reversed[i].context;
    }
  }
  return true;
}

}  // namespace mentalese

#endif
