#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/support/check.hpp>
#include <mentalese/support/function_ref.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

// Throws unless there is a positive, finite number for each rule, with a finite sum for each
// nonterminal. `what` names one of them in the message.
void check_rule_values(const RuleTable& table, const std::vector<double>& values,
                       std::string_view what, bool allows_zero = false);

// For each nonterminal, those that can occur below it by way of the rules that `is_used`.
using Descendants = std::vector<std::bitset<max_rules>>;
Descendants descendants(const RuleTable& table, FunctionRef<bool(RuleId)> is_used);

class ContextFinder;

}  // namespace detail

/// A grammar with a probability for each rule. A rule that is barred at some place gives its
/// probability to the others there, so they always sum to one. It is barred by a weight of 0, by
/// its cap, or because it cannot be completed, as a variable cannot where none is bound.
///
/// Rules are named as `find_rule` takes them. Each `with_` function throws for a name that is no
/// rule's, or if it would leave the start symbol with no expression.
class Pcfg {
 public:
  /// All that decides which rules can be used at some place: its nonterminal, the types of variable
  /// in scope, and the capped rules above it. The root's is 0.
  using Context = std::uint32_t;

  /// A rule that can be used in some context.
  struct Option {
    RuleId rule = 0;
    /// For a variable rule, the total over the variables in scope.
    double probability = 0;
    /// The context of each child.
    std::array<Context, max_arity> children{};
  };

  /// The most contexts. Caps on rules that can hold each other multiply.
  static constexpr std::size_t max_contexts = 20'000;

  /// Uses the weights that the rules were declared with. `table` must outlive this object.
  /// Throws if the start symbol has no expression, or a `terminals` rule has been given none.
  Pcfg(const RuleTable& table);

  /// Uses one weight for each rule, in the table's order. Each must be finite and at least 0.
  Pcfg(const RuleTable& table, std::vector<double> weights);

  /// A copy in which the rules named have new weights. 0 switches a rule off.
  [[nodiscard]] Pcfg with_weights(const std::map<std::string, double>& named) const;

  /// A copy with a new weight for every rule, in the table's order.
  [[nodiscard]] Pcfg with_all_weights(std::vector<double> weights) const;

  /// A copy in which each rule named is used at most so often, up to 1,000, on any path from the
  /// root to a leaf. Throws if that makes over `max_contexts`.
  [[nodiscard]] Pcfg with_caps(const std::map<std::string, std::size_t>& named) const;

  /// A copy in which these rules, even at a weight of 0, are used wherever all their rivals are
  /// barred. So a list can be made to run to its cap.
  [[nodiscard]] Pcfg with_last_resorts(const std::set<std::string>& names) const;

  /// A copy in which each rule named, which must be a `constant` of whole numbers, is uniform over
  /// so many values from 0 on, in place of its own distribution. There must be at least one.
  [[nodiscard]] Pcfg with_constants(const std::map<std::string, std::size_t>& named) const;

  /// A copy that allows all that this one does, with probabilities that do not depend on the rules
  /// above a node. Moves that shift a subtree draw from it, and leave the caps to the prior.
  [[nodiscard]] Pcfg without_caps() const;

  /// The rules.
  [[nodiscard]] const RuleTable& table() const { return *table_; }

  /// The weights as given, one for each rule.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Whether any rule has a cap.
  [[nodiscard]] bool has_caps() const { return !caps_.empty(); }

  /// The number of expressions. It is infinite if a recursion has no cap, or the values of a
  /// constant cannot be listed.
  [[nodiscard]] double count() const;

  /// The probability of a rule with no capped rule above it, in a scope of the given
  /// `Scope::occupancy`; by default, one with variables of every type. Here and below, rules and
  /// contexts are not checked.
  [[nodiscard]] double probability(std::size_t rule,
                                   std::size_t occupancy = Scope::occupancies - 1) const {
    return probabilities_[(occupancy & (scopes_ - 1)) * weights_.size() + rule];
  }

  /// The distribution of a constant rule's values.
  [[nodiscard]] const ConstantInfo& constant(std::size_t rule) const {
    return constants_.empty() || !constants_[rule] ? table_->rules[rule].constant
                                                   : *constants_[rule];
  }

  /// The number of contexts.
  [[nodiscard]] std::size_t contexts() const { return options_->size(); }

  /// The context of a nonterminal in a scope of some occupancy, with no capped rule above it.
  [[nodiscard]] Context context(std::size_t nonterminal, std::size_t occupancy) const {
    const std::size_t inner = (occupancy ^ table_->outer_scope.occupancy()) & (scopes_ - 1);
    return static_cast<Context>(nonterminal * scopes_ + inner);
  }

  /// The rules that can be used in a context, in order.
  [[nodiscard]] std::span<const Option> options(Context context) const {
    return (*options_)[context];
  }

 private:
  friend detail::ContextFinder;

  void find_probabilities();

  const RuleTable* table_;
  std::vector<double> weights_;
  std::map<RuleId, std::size_t> caps_;
  std::set<RuleId> last_resorts_;
  std::vector<std::shared_ptr<const ConstantInfo>> constants_;  // where a rule's own is replaced
  std::size_t scopes_ = 1;                                      // the occupancies that can occur
  std::shared_ptr<const std::vector<std::vector<Option>>> options_;  // by context
  std::vector<double> probabilities_;                                // by occupancy, then rule
};

/// Each rule with its probability, a line each.
std::string to_string(const Pcfg& pcfg);

}  // namespace mentalese

#if MENTALESE_DEFINES(grammar)

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include <mentalese/support/log_space.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {
namespace detail {

MENTALESE_INLINE void check_rule_values(const RuleTable& table, const std::vector<double>& values,
                                        std::string_view what, bool allows_zero) {
  if (table.rules.empty()) throw Error("the grammar has no rules");
  if (values.size() != table.rules.size()) {
    throw Error("the grammar has ", table.rules.size(), " rules, but ", values.size(),
                " values were given for the ", what);
  }
  std::vector<double> sums(table.nonterminals.size());
  for (std::size_t rule = 0; rule < values.size(); ++rule) {
    const double sum = sums[table.rules[rule].nonterminal] += values[rule];
    if ((allows_zero ? values[rule] >= 0 : values[rule] > 0) && std::isfinite(sum)) continue;
    const std::string name = join_text("the ", what, " of '", describe(table, rule), '\'');
    (allows_zero ? check_nonnegative : check_positive)(name, values[rule]);
    throw Error(name, " is too large: the sum over its nonterminal's rules must be finite");
  }
}

MENTALESE_INLINE Descendants descendants(const RuleTable& table,
                                         FunctionRef<bool(RuleId)> is_used) {
  Descendants below(table.nonterminals.size());
  for (RuleId id = 0; id < table.rule_count(); ++id) {
    for (const Child& child : table.rules[id].children()) {
      if (is_used(id)) below[table.rules[id].nonterminal].set(child.nonterminal);
    }
  }
  for (std::size_t via = 0; via < below.size(); ++via) {
    for (auto& own : below) {
      if (own[via]) own |= below[via];
    }
  }
  return below;
}

inline std::vector<double> declared_weights(const RuleTable& table) {
  std::vector<double> weights;
  for (const RuleInfo& rule : table.rules) weights.push_back(rule.weight);
  return weights;
}

// Finds every context, and the options of each. Those with no capped rule above them come first.
class ContextFinder {
 public:
  explicit ContextFinder(const Pcfg& pcfg)
      : pcfg_(pcfg), table_(pcfg.table()), keys_(table_.nonterminals.size() * pcfg.scopes_) {
    if (pcfg.has_caps()) below_ = descendants(table_, [](RuleId /*any*/) { return true; });
    for (NonterminalId symbol = 0; symbol < table_.nonterminal_count(); ++symbol) {
      for (std::size_t occupancy = 0; occupancy < pcfg.scopes_; ++occupancy) {
        keys_[pcfg.context(symbol, occupancy)] = {symbol, occupancy, {}};
      }
    }
    while (options.size() < keys_.size()) options.push_back(expand(Key(keys_[options.size()])));
    drop_dead_ends();
    for (std::vector<Pcfg::Option>& rivals : options) share_out(rivals);
  }

  std::vector<std::vector<Pcfg::Option>> options;

 private:
  // A nonterminal, an occupancy, and the uses of each capped rule that could come again below.
  using Key = std::tuple<NonterminalId, std::size_t, std::map<RuleId, std::size_t>>;

  Pcfg::Context number(Key key) {
    const NonterminalId symbol = std::get<0>(key);
    auto& uses = std::get<2>(key);
    std::erase_if(uses, [&](const auto& use) {
      const NonterminalId owner = table_.rules[use.first].nonterminal;
      return owner != symbol && !below_[symbol][owner];
    });
    if (uses.empty()) return pcfg_.context(symbol, std::get<1>(key));
    const auto [found, is_new] =
        numbers_.try_emplace(key, static_cast<Pcfg::Context>(keys_.size()));
    if (is_new) keys_.push_back(std::move(key));
    if (numbers_.size() > Pcfg::max_contexts) {
      throw Error("these caps make over ", Pcfg::max_contexts, " contexts: lower some");
    }
    return found->second;
  }

  std::vector<Pcfg::Option> expand(const Key& key) {
    const auto& [symbol, occupancy, above] = key;
    std::vector<Pcfg::Option> result;
    for (RuleId id = 0; id < table_.rule_count(); ++id) {
      const RuleInfo& rule = table_.rules[id];
      const bool is_off = pcfg_.weights_[id] == 0 && !pcfg_.last_resorts_.contains(id);
      const bool is_unbound =
          rule.kind == RuleKind::variable && (occupancy >> table_.variable_type(id) & 1U) == 0;
      if (rule.nonterminal != symbol || is_off || is_unbound) continue;
      auto uses = above;
      if (pcfg_.caps_.contains(id) && ++uses[id] > pcfg_.caps_.at(id)) continue;
      Pcfg::Option& option = result.emplace_back(Pcfg::Option{id});
      for (std::size_t i = 0; const Child& child : rule.children()) {
        option.children[i++] =
            number({child.nonterminal, occupancy | child.binds.occupancy(), uses});
      }
    }
    return result;
  }

  void drop_dead_ends() {
    std::vector<bool> alive(options.size());
    const auto is_dead = [&](const Pcfg::Option& option) {
      return std::ranges::any_of(std::span(option.children).first(table_.rules[option.rule].arity),
                                 [&](std::size_t child) { return !alive[child]; });
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = options.size(); i-- > 0;) {
        if (!alive[i] && !std::ranges::all_of(options[i], is_dead)) changed = alive[i] = true;
      }
    }
    for (std::vector<Pcfg::Option>& rivals : options) std::erase_if(rivals, is_dead);
  }

  void share_out(std::vector<Pcfg::Option>& rivals) const {
    double total = 0;
    for (const Pcfg::Option& option : rivals) total += pcfg_.weights_[option.rule];
    for (Pcfg::Option& option : rivals) {
      option.probability =
          total > 0 ? pcfg_.weights_[option.rule] / total : 1 / static_cast<double>(rivals.size());
    }
    std::erase_if(rivals, [](const Pcfg::Option& option) { return option.probability == 0; });
  }

  const Pcfg& pcfg_;
  const RuleTable& table_;
  std::vector<Key> keys_;
  std::map<Key, Pcfg::Context> numbers_;
  Descendants below_;
};

// Whole numbers from 0 on, each equally likely. It points to itself, so it stays where it is made.
struct UniformConstant : ConstantInfo {
  UniformConstant(const ConstantInfo& own, std::size_t count) : ConstantInfo(own) {
    value_count = count;
    sample = {draw, &value_count};
    log_probability = {score, &value_count};
    value = {[](const void* /*count*/, std::size_t index) { return static_cast<double>(index); }};
  }

  static double draw(const void* count, Random& random) {
    return static_cast<double>(random.below(*static_cast<const std::size_t*>(count)));
  }

  static double score(const void* count, double number) {
    const auto end = static_cast<double>(*static_cast<const std::size_t*>(count));
    return number >= 0 && number < end ? -std::log(end) : impossible;
  }
};

class ExpressionCounter {
 public:
  explicit ExpressionCounter(const Pcfg& pcfg) : pcfg_(pcfg), is_open_(pcfg.contexts()) {}

  double operator()(Pcfg::Context context, Scope scope) {
    if (is_open_[context] || scope.overflows()) return endless;
    const std::array<std::size_t, 1 + Scope::max_types> key{context, scope.count(0), scope.count(1),
                                                            scope.count(2), scope.count(3)};
    if (known_.contains(key)) return known_.at(key);
    is_open_[context] = true;
    double total = 0;
    for (const Pcfg::Option& option : pcfg_.options(context)) {
      double ways = total == endless ? endless : payloads(option.rule, scope);
      for (std::size_t i = 0; const Child& child : pcfg_.table().rules[option.rule].children()) {
        if (ways < endless) ways *= (*this)(option.children[i++], scope + child.binds);
      }
      total += ways;
    }
    is_open_[context] = false;
    return known_[key] = total;
  }

 private:
  static constexpr double endless = std::numeric_limits<double>::infinity();

  [[nodiscard]] double payloads(RuleId rule, Scope scope) const {
    const RuleKind kind = pcfg_.table().rules[rule].kind;
    std::size_t count = kind == RuleKind::constant ? pcfg_.constant(rule).value_count : 1;
    if (kind == RuleKind::variable) count = scope.count(pcfg_.table().variable_type(rule));
    return count == 0 ? endless : static_cast<double>(count);
  }

  const Pcfg& pcfg_;
  std::vector<bool> is_open_;
  std::map<std::array<std::size_t, 1 + Scope::max_types>, double> known_;
};

}  // namespace detail

MENTALESE_INLINE Pcfg::Pcfg(const RuleTable& table)
    : Pcfg(table, detail::declared_weights(table)) {}

MENTALESE_INLINE Pcfg::Pcfg(const RuleTable& table, std::vector<double> weights)
    : table_(&table), weights_(std::move(weights)) {
  for (const NonterminalInfo& symbol : table.nonterminals) {
    if (symbol.has_variables) scopes_ = std::max(scopes_, std::size_t{2} << symbol.variable_type);
  }
  find_probabilities();
}

MENTALESE_INLINE void Pcfg::find_probabilities() {
  detail::check_rule_values(*table_, weights_, "weight", true);
  for (RuleId id = 0; id < table_->rule_count(); ++id) {
    if (!constant(id).has_names || !constant(id).terminals.empty() || weights_[id] == 0) continue;
    throw Error("the rule '", describe(*table_, id),
                "' has no terminals: give them in a RuntimeTable");
  }
  options_ =
      std::make_shared<std::vector<std::vector<Option>>>(detail::ContextFinder(*this).options);
  if (options(0).empty()) {
    throw Error("the start symbol ", table_->nonterminals[0].name,
                " has no expression: each would use a variable that nothing binds",
                std::ranges::count(weights_, 0) > 0 ? ", or a rule of weight 0" : "",
                has_caps() ? ", or pass a cap" : "");
  }
  probabilities_.assign(scopes_ * weights_.size(), 0);
  for (std::size_t i = 0; i < table_->nonterminals.size() * scopes_; ++i) {
    for (const Option& option : options(context(i / scopes_, i % scopes_))) {
      probabilities_[i % scopes_ * weights_.size() + option.rule] = option.probability;
    }
  }
}

MENTALESE_INLINE Pcfg Pcfg::with_all_weights(std::vector<double> weights) const {
  Pcfg copy = *this;
  copy.weights_ = std::move(weights);
  copy.find_probabilities();
  return copy;
}

MENTALESE_INLINE Pcfg Pcfg::with_weights(const std::map<std::string, double>& named) const {
  std::vector<double> weights = weights_;
  for (const auto& [name, value] : named) weights[find_rule(*table_, name)] = value;
  return with_all_weights(std::move(weights));
}

MENTALESE_INLINE Pcfg Pcfg::with_caps(const std::map<std::string, std::size_t>& named) const {
  Pcfg copy = *this;
  for (const auto& [name, cap] : named) {
    check_between(join_text("the cap of '", name, "'"), static_cast<double>(cap), 0, 1000);
    copy.caps_[find_rule(*table_, name)] = cap;
  }
  copy.find_probabilities();
  return copy;
}

MENTALESE_INLINE Pcfg Pcfg::with_last_resorts(const std::set<std::string>& names) const {
  Pcfg copy = *this;
  for (const std::string& name : names) copy.last_resorts_.insert(find_rule(*table_, name));
  copy.find_probabilities();
  return copy;
}

MENTALESE_INLINE Pcfg Pcfg::with_constants(const std::map<std::string, std::size_t>& named) const {
  Pcfg copy = *this;
  copy.constants_.resize(weights_.size());
  for (const auto& [name, count] : named) {
    const RuleId rule = find_rule(*table_, name);
    if (!constant(rule).is_integer) {
      throw Error("the rule '", name, "' is not a constant of whole numbers");
    }
    check_between(join_text("the number of values of '", name, "'"), static_cast<double>(count), 1,
                  0x1p53);
    copy.constants_[rule] = std::make_shared<detail::UniformConstant>(constant(rule), count);
  }
  return copy;
}

MENTALESE_INLINE Pcfg Pcfg::without_caps() const {
  Pcfg copy = *this;
  if (!has_caps()) return copy;
  copy.caps_.clear();
  copy.weights_.assign(weights_.size(), 0);
  for (const std::vector<Option>& rivals : *options_) {
    for (const Option& one : rivals) {
      copy.weights_[one.rule] = weights_[one.rule] > 0 ? weights_[one.rule] : 1;
    }
  }
  copy.find_probabilities();
  return copy;
}

MENTALESE_INLINE double Pcfg::count() const {
  return detail::ExpressionCounter(*this)(0, table_->outer_scope);
}

MENTALESE_INLINE std::string to_string(const Pcfg& pcfg) {
  std::string text;
  for (std::size_t rule = 0; rule < pcfg.weights().size(); ++rule) {
    text += join_text(describe(pcfg.table(), rule), '\t', pcfg.probability(rule), '\n');
  }
  return text;
}

}  // namespace mentalese

#endif
