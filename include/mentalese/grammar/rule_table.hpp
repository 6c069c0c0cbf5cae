#pragma once

// A grammar as plain data. Generating, printing, parsing and proposing need nothing else.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <mentalese/support/check.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

class Random;

/// A rule's position in its table.
using RuleId = std::uint16_t;
/// A nonterminal's position in its table. The start symbol is 0.
using NonterminalId = std::uint16_t;

/// The most children that a rule may have.
inline constexpr std::size_t max_arity = 8;
/// The most variables that one lambda may have.
inline constexpr std::size_t max_lambda_variables = 4;
/// The most rules that a grammar may have.
inline constexpr std::size_t max_rules = 512;

/// How many variables of each type are bound at some place in an expression.
class Scope {
 public:
  /// The most nonterminals of one grammar that may have a variable rule.
  static constexpr std::size_t max_types = 4;
  /// The most variables of one type that may be in scope.
  static constexpr std::size_t max_variables = 127;
  /// The number of values that `occupancy` can take.
  static constexpr std::size_t occupancies = 1U << max_types;

  /// `Scope{}` binds nothing.
  Scope() = default;
  /// The scope with one variable of the given type.
  static constexpr Scope one(std::size_t type) { return Scope(1U << (8 * type)); }

  /// The number of variables of the given type.
  [[nodiscard]] constexpr std::size_t count(std::size_t type) const {
    return (counts_ >> (8 * type)) & 0xffU;
  }
  /// The number of variables of all types.
  [[nodiscard]] constexpr std::size_t total() const {
    return count(0) + count(1) + count(2) + count(3);
  }
  /// A bit for each type that has a variable. It decides which rules can be used.
  [[nodiscard]] constexpr std::size_t occupancy() const {
    return (((counts_ + 0x7f7f7f7fU) & 0x80808080U) * 0x00204081U) >> 28U;
  }
  /// The number of values that `shallow_index` can take.
  static constexpr std::size_t shallow_indices = 257;
  /// A small number that differs for all scopes with at most three variables of each type. Every
  /// other scope has the last one.
  [[nodiscard]] constexpr std::size_t shallow_index() const {
    return (counts_ & 0xfcfcfcfcU) == 0 ? (counts_ * 0x01041040U) >> 24U : shallow_indices - 1;
  }
  /// Whether some type has more than `max_variables`.
  [[nodiscard]] constexpr bool overflows() const { return (counts_ & 0x80808080U) != 0; }

  /// The variables of both scopes.
  friend constexpr Scope operator+(Scope a, Scope b) { return Scope(a.counts_ + b.counts_); }
  /// The variables of `a` that are not those of `b`, a scope that encloses it.
  friend constexpr Scope operator-(Scope a, Scope b) { return Scope(a.counts_ - b.counts_); }
  friend bool operator==(Scope, Scope) = default;

 private:
  explicit constexpr Scope(std::uint32_t counts) : counts_(counts) {}

  std::uint32_t counts_;
};

/// Which function declared a rule.
enum class RuleKind : std::uint8_t {
  primitive,
  unit,
  application,
  lambda,
  let,
  variable,
  constant,
  quantifier
};

/// One child of a rule.
struct Child {
  /// What the child must expand.
  NonterminalId nonterminal = 0;
  /// The variables that the rule binds around this child, if any.
  Scope binds{};
  /// The nonterminal of each of them, and then unused places.
  std::array<NonterminalId, max_lambda_variables> variables{};

  /// Whether one of its variables is of that nonterminal.
  [[nodiscard]] constexpr bool has_variable(std::size_t symbol) const {
    for (std::size_t i = 0; i < binds.total(); ++i) {
      if (variables[i] == symbol) return true;
    }
    return false;
  }
  /// Whether the rule binds a variable around this child.
  [[nodiscard]] constexpr bool is_binder() const { return binds != Scope{}; }

  friend bool operator==(const Child&, const Child&) = default;
};

/// One of the choices of a `terminals` rule.
struct Terminal {
  /// Takes an integer, a character or an enumerator as the value.
  template <class Value>
  requires std::is_integral_v<Value> || std::is_enum_v<Value> Terminal(std::string its_name,
                                                                       Value its_value,
                                                                       double its_weight = 1)
      : name(std::move(its_name)), value(static_cast<double>(its_value)), weight(its_weight) {}

  /// What it prints as: one word, without parentheses, and not `lambda`.
  std::string name;
  /// What it evaluates to, as `Node::number` holds it.
  double value;
  /// Its weight among the rule's terminals. At 0 it is never drawn.
  double weight;
};

namespace detail {

// A function and its state, which unlike a `std::function` can be made at compile time.
template <class Argument>
struct Callback {
  double (*function)(const void*, Argument) = nullptr;
  const void* state = nullptr;

  double operator()(Argument argument) const { return function(state, argument); }
};

}  // namespace detail

/// The distribution of a constant rule's values.
struct ConstantInfo {
  /// Whether its values are whole numbers.
  bool is_integer = false;
  /// Draws a value. Throws if it is NaN, or an integer that a `double` cannot hold exactly.
  detail::Callback<Random&> sample{};
  /// The log probability of an integer, or the log density of a real.
  detail::Callback<double> log_probability{};
  /// A symmetric step away from a value; null if the distribution has none.
  double (*nudge)(double, Random&) = nullptr;
  /// The number of its values, if they can be listed; otherwise 0.
  std::size_t value_count = 0;
  /// The value with a given index, which must be below `value_count`.
  detail::Callback<std::size_t> value{};
  /// Whether `terminals` declared it.
  bool has_names = false;
  /// The names and values that a `RuntimeTable` gave it, in order of value.
  std::span<const Terminal> terminals{};

  /// The terminal with that name, or null.
  [[nodiscard]] constexpr const Terminal* terminal_named(std::string_view name) const {
    for (const Terminal& terminal : terminals) {
      if (std::string_view(terminal.name) == name) return &terminal;
    }
    return nullptr;
  }
  /// The terminal with that value, or null.
  [[nodiscard]] const Terminal* terminal_with(double number) const {
    const auto found = std::ranges::lower_bound(terminals, number, {}, &Terminal::value);
    return found != terminals.end() && found->value == number ? &*found : nullptr;
  }
};

/// One rule. The name of a variable rule is the prefix of its variables' names.
struct RuleInfo {
  /// Empty for a unit rule, a conversion, an application and a lambda.
  std::string_view name;
  RuleKind kind = RuleKind::primitive;
  /// The nonterminal that it expands.
  NonterminalId nonterminal = 0;
  /// The weight as declared. At 0 the rule is switched off.
  double weight = 1;
  /// The number of children.
  std::size_t arity = 0;
  /// The children, and then unused places: read `children()`.
  std::array<Child, max_arity> child_storage{};
  /// The distribution of its values, if it is a constant.
  ConstantInfo constant{};
  /// Whether it takes a `family_index`, and so can be repeated.
  bool has_family = false;
  /// The declared rule whose function it has, and which member of that rule's family it is.
  RuleId origin = 0;
  std::size_t index = 0;

  /// The children, in order.
  [[nodiscard]] constexpr std::span<const Child> children() const {
    return {child_storage.data(), arity};
  }
  /// Whether it prints as its one child does, as a unit rule and a lambda do.
  [[nodiscard]] constexpr bool is_bare() const { return name.empty() && arity == 1; }
  /// Whether it adds nothing at all to its child's text.
  [[nodiscard]] constexpr bool is_silent() const {
    return is_bare() && !child_storage[0].is_binder();
  }
};

/// One nonterminal.
struct NonterminalInfo {
  /// As declared, or else the name of its struct.
  std::string_view name;
  /// Whether its values are `bool`.
  bool is_boolean = false;
  /// Whether it has a variable rule. If so, the next two members apply.
  bool has_variables = false;
  /// Its index in a `Scope`.
  std::size_t variable_type = 0;
  /// What its variables' names begin with.
  std::string_view variable_prefix{};
  /// Whether its rules are the points of a grid, whose weights are not to be fitted one by one.
  bool is_grid = false;
};

/// Every rule and nonterminal of a grammar. Get one as `rule_table<Grammar>`.
struct RuleTable {
  /// By `RuleId`, in the order declared.
  std::span<const RuleInfo> rules;
  /// By `NonterminalId`, in order of first mention.
  std::span<const NonterminalInfo> nonterminals;
  /// The variables that are bound around the whole expression.
  Scope outer_scope{};
  /// What the copies of one grammar's table have in common, since each shared library may hold its
  /// own. It is 0 for a table that is known by its address alone.
  std::uint64_t identity = 0;
  /// Lets `to_string` find out just once whether the grammar's text can be misread: it gives what
  /// its argument said of this table on the first call. If it is null, every text is checked.
  bool (*can_clash)(bool (*find)(const RuleTable&)) = nullptr;
  /// The table that a `RuntimeTable` was made from, and whose grammar it shares; otherwise null.
  const RuleTable* origin = nullptr;
  /// A hash of the rules that a `RuntimeTable` has repeated; 0 if there are none.
  std::uint64_t families = 0;

  /// The number of rules, as the type of their ids.
  [[nodiscard]] constexpr RuleId rule_count() const { return static_cast<RuleId>(rules.size()); }
  /// The number of nonterminals, as the type of their ids.
  [[nodiscard]] constexpr NonterminalId nonterminal_count() const {
    return static_cast<NonterminalId>(nonterminals.size());
  }

  /// Whether each node is settled by its rule: no rule binds a variable or holds a constant.
  [[nodiscard]] constexpr bool rules_settle_nodes() const {
    return std::all_of(rules.begin(), rules.end(), [](const RuleInfo& rule) {
      return rule.kind != RuleKind::constant &&
             std::none_of(rule.children().begin(), rule.children().end(),
                          [](const Child& child) { return child.is_binder(); });
    });
  }

  /// The index in a `Scope` of a variable rule's variables.
  [[nodiscard]] constexpr std::size_t variable_type(RuleId rule) const {
    return nonterminals[rules[rule].nonterminal].variable_type;
  }
};

namespace detail {

constexpr bool same_rule(const RuleInfo& a, const RuleInfo& b) {
  if (a.nonterminal != b.nonterminal) return false;
  if (a.kind == RuleKind::variable && b.kind == RuleKind::variable) return true;
  return a.name == b.name && a.arity == b.arity && a.child_storage == b.child_storage;
}

// A hash of all that gives nodes their meaning, which the weights do not. Packed bytes hold it.
constexpr std::uint64_t fingerprint(const RuleTable& table) {
  std::uint64_t hash = 0;
  for (const NonterminalInfo& symbol : table.nonterminals) {
    hash = mix(hash, symbol.name);
    hash = mix(hash, symbol.has_variables ? 1 + table.outer_scope.count(symbol.variable_type) : 0);
  }
  for (const RuleInfo& rule : table.rules) {
    hash = mix(mix(mix(hash, rule.name), static_cast<std::uint64_t>(rule.kind)), rule.nonterminal);
    hash = mix(mix(hash, rule.arity), rule.constant.is_integer ? 1 : 0);
    for (const Child& child : rule.children()) {
      hash = mix(mix(hash, child.nonterminal), child.is_binder() ? 1U + child.variables[0] : 0);
      for (std::size_t i = 1; i < child.binds.total(); ++i) hash = mix(hash, child.variables[i]);
    }
    for (const Terminal& terminal : rule.constant.terminals) {
      hash = mix(mix(hash, terminal.name), std::bit_cast<std::uint64_t>(terminal.value));
    }
  }
  return hash;
}

[[gnu::noinline, gnu::pure]] inline bool same_identity(const RuleTable* a, const RuleTable* b) {
  if (a == nullptr || b == nullptr) return false;
  if (a->identity != 0) return a->identity == b->identity;
  return (a->origin == nullptr ? a : a->origin) == (b->origin == nullptr ? b : b->origin);
}

inline bool same_grammar(const RuleTable* a, const RuleTable* b) {
  if (a == b) [[likely]] {
    return true;
  }
  return same_identity(a, b) && a->families == b->families;
}

}  // namespace detail

/// The rule numbered `rule` as text, such as `BOOL -> (and BOOL BOOL)`. It differs for any two
/// rules of a grammar, so stored weights can use it as a key. It does not depend on their order,
/// except that of two rules that would read alike the second ends in ` #2`. Throws if there is no
/// such rule.
std::string describe(const RuleTable& table, std::size_t rule);

/// The rule that `describe` prints as `name`, or else the only one that was declared with that
/// name, such as `and`. Throws if there is none, or if several have it.
RuleId find_rule(const RuleTable& table, std::string_view name);

}  // namespace mentalese

#if MENTALESE_DEFINES(grammar)

#include <vector>

namespace mentalese {
namespace detail {

inline std::string right_side(const RuleTable& table, const RuleInfo& rule) {
  const auto name = [&](NonterminalId id) { return table.nonterminals[id].name; };
  std::string text(rule.name);
  if (rule.kind == RuleKind::variable) text = "<variable>";
  if (rule.kind == RuleKind::constant) text = join_text('<', rule.name, '>');
  for (const Child& child : rule.children()) {
    if (!text.empty()) text += ' ';
    std::string variables;
    for (std::size_t i = 0; i < child.binds.total(); ++i) {
      variables += join_text(i == 0 ? "<" : " <", name(child.variables[i]), '>');
    }
    if (child.binds.total() > 1) variables = join_text('(', variables, ')');
    text += child.is_binder() && rule.kind != RuleKind::let
                ? join_text("(lambda ", variables, ' ', name(child.nonterminal), ')')
                : std::string(name(child.nonterminal));
  }
  return rule.arity == 0 || rule.is_bare() ? text : join_text('(', text, ')');
}

}  // namespace detail

MENTALESE_INLINE std::string describe(const RuleTable& table, std::size_t rule) {
  if (rule >= table.rules.size()) throw Error("the grammar has no rule number ", rule);
  const RuleInfo& info = table.rules[rule];
  std::string text = detail::right_side(table, info);
  std::size_t rank = 1;
  for (const RuleInfo& other : table.rules.first(rule)) {
    const bool may_read_alike = other.kind != info.kind || other.name == info.name;
    if (other.nonterminal != info.nonterminal || !may_read_alike) continue;
    if (detail::right_side(table, other) == text) ++rank;
  }
  if (rank > 1) text += join_text(" #", rank);
  return join_text(table.nonterminals[info.nonterminal].name, " -> ", text);
}

MENTALESE_INLINE RuleId find_rule(const RuleTable& table, std::string_view name) {
  std::vector<std::string> namesakes;
  RuleId found = 0;
  for (RuleId rule = 0; rule < table.rule_count(); ++rule) {
    if (describe(table, rule) == name) return rule;
    if (name.empty() || table.rules[rule].name != name) continue;
    namesakes.push_back(describe(table, found = rule));
  }
  if (namesakes.empty()) throw Error("the grammar has no rule '", name, "'");
  if (namesakes.size() == 1) return found;
  throw Error("several rules are named '", name, "', so write one of: ", listed(namesakes));
}

}  // namespace mentalese

#endif
