#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/model/capped_pcfg.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// Finds the contexts that the root leads to, and the options of each.
class CappedContexts {
 public:
  using Options = std::vector<CappedPcfg::Option>;

  explicit CappedContexts(const CappedPcfg& grammar) : grammar_(&grammar) {
    find_reachable();
    intern({0, grammar.table().outer_scope.occupancy(), {}});
    while (options.size() < keys_.size()) options.push_back(expand(Key(keys_[options.size()])));
    drop_dead_ends();
    for (Options& rivals : options) share_out(rivals);
  }

  std::vector<Options> options;

 private:
  // A nonterminal, an occupancy, and the uses of each capped rule that could come again below.
  using Key = std::tuple<NonterminalId, std::size_t, std::map<RuleId, std::size_t>>;

  void find_reachable() {
    const RuleTable& table = grammar_->table();
    reachable_.resize(table.nonterminals.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (RuleId id = 0; id < table.rule_count(); ++id) {
        auto& own = reachable_[table.rules[id].nonterminal];
        const auto before = own;
        own.set(id);
        for (const Child& child : table.rules[id].children()) own |= reachable_[child.nonterminal];
        changed = changed || own != before;
      }
    }
  }

  CappedPcfg::Context intern(Key key) {
    std::erase_if(std::get<2>(key),
                  [&](const auto& use) { return !reachable_[std::get<0>(key)][use.first]; });
    const auto [found, is_new] =
        numbers_.try_emplace(key, static_cast<CappedPcfg::Context>(keys_.size()));
    if (is_new) keys_.push_back(std::move(key));
    if (keys_.size() > CappedPcfg::max_contexts) {
      throw Error("these caps make over ", CappedPcfg::max_contexts, " contexts: lower some");
    }
    return found->second;
  }

  Options expand(const Key& key) {
    const RuleTable& table = grammar_->table();
    Options result;
    for (RuleId id = 0; id < table.rule_count(); ++id) {
      const RuleInfo& rule = table.rules[id];
      if (rule.nonterminal != std::get<0>(key)) continue;
      const std::size_t occupancy = std::get<1>(key);
      if (rule.kind == RuleKind::variable && (occupancy >> table.variable_type(id) & 1U) == 0) {
        continue;
      }
      auto uses = std::get<2>(key);
      if (grammar_->caps_.contains(id) && ++uses[id] > grammar_->caps_.at(id)) continue;
      CappedPcfg::Option& option = result.emplace_back();
      option.rule = id;
      for (std::size_t i = 0; const Child& child : rule.children()) {
        option.children[i++] =
            intern({child.nonterminal, occupancy | child.binds.occupancy(), uses});
      }
    }
    return result;
  }

  void drop_dead_ends() {
    std::vector<bool> alive(options.size());
    const auto is_dead = [&](const CappedPcfg::Option& option) {
      const auto children = std::span(option.children);
      return std::ranges::any_of(children.first(grammar_->table().rules[option.rule].arity),
                                 [&](std::size_t child) { return !alive[child]; });
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = options.size(); i-- > 0;) {
        if (!alive[i] && !std::ranges::all_of(options[i], is_dead)) changed = alive[i] = true;
      }
    }
    if (!alive[0]) throw Error("under these caps the start symbol has no expression");
    for (Options& rivals : options) std::erase_if(rivals, is_dead);
  }

  void share_out(Options& rivals) const {
    double total = 0;
    for (const auto& option : rivals) total += grammar_->weights_[option.rule];
    for (auto& option : rivals) {
      option.probability = total > 0 ? grammar_->weights_[option.rule] / total
                                     : 1 / static_cast<double>(rivals.size());
      option.log_probability = std::log(option.probability);
    }
  }

  const CappedPcfg* grammar_;
  std::vector<std::bitset<max_rules>> reachable_;  // the rules below each nonterminal
  std::map<Key, CappedPcfg::Context> numbers_;
  std::vector<Key> keys_;
};

}  // namespace detail

MENTALESE_INLINE CappedPcfg::CappedPcfg(const Pcfg& pcfg)
    : table_(&pcfg.table()), weights_(pcfg.weights()), values_(weights_.size()) {
  for (RuleId rule = 0; rule < table_->rule_count(); ++rule) {
    if (weights_[rule] == 0) caps_[rule] = 0;
  }
  options_ = detail::CappedContexts(*this).options;
}

MENTALESE_INLINE CappedPcfg CappedPcfg::rebuilt() && {
  options_ = detail::CappedContexts(*this).options;
  return std::move(*this);
}

MENTALESE_INLINE CappedPcfg
CappedPcfg::with_weights(const std::map<std::string, double>& named) const {
  CappedPcfg copy = *this;
  for (const auto& [name, value] : named) {
    check_between(join_text("the weight of '", name, "'"), value, 0, 1e300);
    copy.weights_[find_rule(*table_, name)] = value;
  }
  return std::move(copy).rebuilt();
}

MENTALESE_INLINE CappedPcfg
CappedPcfg::with_caps(const std::map<std::string, std::size_t>& named) const {
  CappedPcfg copy = *this;
  for (const auto& [name, cap] : named) {
    check_between(join_text("the cap of '", name, "'"), static_cast<double>(cap), 0,
                  max_expression_depth);
    copy.caps_[find_rule(*table_, name)] = cap;
  }
  return std::move(copy).rebuilt();
}

MENTALESE_INLINE CappedPcfg
CappedPcfg::with_constants(const std::map<std::string, std::size_t>& named) const {
  CappedPcfg copy = *this;
  for (const auto& [name, values] : named) {
    const RuleId rule = find_rule(*table_, name);
    if (!table_->rules[rule].constant.is_integer) {
      throw Error("the rule '", name, "' is not a constant of whole numbers");
    }
    check_between(join_text("the number of values of '", name, "'"), static_cast<double>(values), 1,
                  0x1p53);
    copy.values_[rule] = values;
  }
  return copy;
}

// How many payloads a node can have, or 0 for a constant whose values cannot be listed.
MENTALESE_INLINE std::size_t CappedPcfg::payloads(RuleId rule, Scope scope) const {
  const RuleKind kind = table_->rules[rule].kind;
  if (kind == RuleKind::variable) return scope.count(table_->variable_type(rule));
  if (kind != RuleKind::constant) return 1;
  return values_[rule] > 0 ? values_[rule] : table_->rules[rule].constant.value_count;
}

MENTALESE_INLINE Node CappedPcfg::make_node(RuleId rule, Scope scope, std::size_t payload) const {
  Node node{rule, 1, scope, payload};
  const RuleInfo& info = table_->rules[rule];
  if (info.kind == RuleKind::constant) {
    node.set_number(values_[rule] > 0 ? static_cast<double>(payload)
                                      : info.constant.value(payload));
  }
  return node;
}

MENTALESE_INLINE double CappedPcfg::log_payload_probability(const Node& node) const {
  const RuleInfo& rule = table_->rules[node.rule];
  const auto choices = static_cast<double>(payloads(node.rule, node.scope));
  if (rule.kind == RuleKind::constant) {
    if (values_[node.rule] == 0) return rule.constant.log_probability(node.number());
    if (!(node.number() >= 0 && node.number() < choices)) return impossible;
  }
  return choices == 1 ? 0 : -std::log(choices);
}

MENTALESE_INLINE double CappedPcfg::log_probability(Subtree nodes, Context context) const {
  const Option* chosen = option(context, nodes[0].rule);
  if (chosen == nullptr) return impossible;
  if (nodes[0].size == 1) return chosen->log_probability + log_payload_probability(nodes[0]);
  double sum = chosen->log_probability;
  for (std::size_t at = 1, child = 0; at < nodes[0].size; at += nodes[at].size) {
    sum += log_probability(nodes.subspan(at), chosen->children[child++]);
  }
  return sum;
}

MENTALESE_INLINE double CappedPcfg::operator()(const Expression& expression) const {
  check_grammar(expression, *table_);
  return log_probability(expression.nodes(), 0);
}

MENTALESE_INLINE bool CappedPcfg::find_contexts(const Expression& expression,
                                                std::vector<Context>& result) const {
  check_grammar(expression, *table_);
  result.assign(expression.size(), 0);
  for (std::size_t i = 0; i < expression.size(); ++i) {
    if (expression[i].size == 1 && i > 0) continue;
    const Option* chosen = option(result[i], expression[i].rule);
    if (chosen == nullptr) return false;
    for (std::size_t at = i + 1, child = 0; at < i + expression[i].size;
         at += expression[at].size) {
      result[at] = chosen->children[child++];
    }
  }
  return true;
}

MENTALESE_INLINE bool CappedPcfg::grow(Context context, Scope scope, std::vector<Node>& nodes,
                                       std::size_t room, Random& random) const {
  const std::size_t at = nodes.size();
  if (at >= std::min(room, max_expression_size) || scope.overflows()) return false;
  const Option* chosen = options_[context].data();
  double left = random.uniform();
  for (const Option& one : options_[context]) {
    if (one.probability > 0 && left >= 0) chosen = &one;
    left -= one.probability;
  }
  const RuleInfo& rule = table_->rules[chosen->rule];
  if (rule.kind == RuleKind::constant && values_[chosen->rule] == 0) {
    nodes.emplace_back(Node{chosen->rule, 1, scope, 0}).set_number(rule.constant.sample(random));
  } else {
    const std::size_t choices = payloads(chosen->rule, scope);
    nodes.push_back(make_node(chosen->rule, scope, choices > 1 ? random.below(choices) : 0));
  }
  for (std::size_t i = 0; const Child& child : rule.children()) {
    if (!grow(chosen->children[i++], scope + child.binds, nodes, room, random)) return false;
  }
  nodes[at].size = static_cast<std::uint16_t>(nodes.size() - at);
  return true;
}

MENTALESE_INLINE Expression CappedPcfg::draw(Random& random, std::size_t size_cap) const {
  for (int attempt = 0; attempt < 10'000; ++attempt) {
    std::vector<Node> nodes;
    if (grow(0, table_->outer_scope, nodes, size_cap, random)) return {*table_, std::move(nodes)};
  }
  throw Error("no draw from the grammar had at most ", size_cap, " nodes");
}

MENTALESE_INLINE double CappedPcfg::count_from(
    Hole hole, std::vector<bool>& open,
    std::map<std::array<std::size_t, 1 + Scope::max_types>, double>& known) const {
  constexpr double endless = std::numeric_limits<double>::infinity();
  if (open[hole.context] || hole.scope.overflows()) return endless;
  std::array<std::size_t, 1 + Scope::max_types> key{hole.context};
  for (std::size_t type = 0; type < Scope::max_types; ++type)
    key[1 + type] = hole.scope.count(type);
  if (known.contains(key)) return known.at(key);
  open[hole.context] = true;
  double total = 0;
  for (const Option& one : options_[hole.context]) {
    if (one.probability == 0 || total == endless) continue;
    const std::size_t choices = payloads(one.rule, hole.scope);
    double ways = choices == 0 ? endless : static_cast<double>(choices);
    for (std::size_t i = 0; const Child& child : table_->rules[one.rule].children()) {
      ways *= count_from({one.children[i++], hole.scope + child.binds}, open, known);
    }
    total += ways;
  }
  open[hole.context] = false;
  return known[key] = total;
}

MENTALESE_INLINE double CappedPcfg::count() const {
  std::vector<bool> open(options_.size());
  std::map<std::array<std::size_t, 1 + Scope::max_types>, double> known;
  return count_from({0, table_->outer_scope}, open, known);
}

MENTALESE_INLINE bool CappedPcfg::list_from(std::vector<Hole>& holes, std::vector<Node>& nodes,
                                            FunctionRef<bool(const Expression&)> visit) const {
  if (nodes.size() > max_expression_size) {
    throw Error("an expression may have at most ", max_expression_size, " nodes: lower the caps");
  }
  if (holes.empty()) {
    for (std::size_t i = nodes.size(); i-- > 0;) {
      std::size_t end = i + 1;
      for (std::size_t k = table_->rules[nodes[i].rule].arity; k > 0; --k) end += nodes[end].size;
      nodes[i].size = static_cast<std::uint16_t>(end - i);
    }
    return visit(Expression(*table_, nodes));
  }
  const Hole hole = holes.back();
  holes.pop_back();
  for (const Option& one : options_[hole.context]) {
    if (one.probability == 0) continue;
    const auto children = table_->rules[one.rule].children();
    for (std::size_t i = children.size(); i-- > 0;) {
      holes.push_back({one.children[i], hole.scope + children[i].binds});
    }
    for (std::size_t payload = 0; payload < payloads(one.rule, hole.scope); ++payload) {
      nodes.push_back(make_node(one.rule, hole.scope, payload));
      if (!list_from(holes, nodes, visit)) return false;
      nodes.pop_back();
    }
    holes.resize(holes.size() - children.size());
  }
  holes.push_back(hole);
  return true;
}

MENTALESE_INLINE void CappedPcfg::for_each(FunctionRef<bool(const Expression&)> visit) const {
  if (const double total = count(); total > max_expressions) {
    throw Error("the grammar has too many expressions to list (", total, ", and the limit is ",
                max_expressions, "): cap each recursion and constant, or lower the caps");
  }
  std::vector<Hole> holes{{0, table_->outer_scope}};
  std::vector<Node> nodes;
  list_from(holes, nodes, visit);
}

}  // namespace mentalese
