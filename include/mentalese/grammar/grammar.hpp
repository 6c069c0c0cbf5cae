#pragma once

// Collecting rules into a grammar, and from that its rule table, with the checks that need it
// whole.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/mp11/algorithm.hpp>

#include <mentalese/grammar/rule.hpp>
#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/grammar/structure.hpp>

namespace mentalese {

/// A struct with a `static constexpr auto rules` member. One without a start symbol is a family of
/// rules for grammars to `extend`.
template <class T>
concept RuleFamily = requires {
  T::rules;
};

/// A family of rules with a start symbol: `using start = bool;`.
template <class T>
concept Grammar = RuleFamily<T> && Nonterminal<typename T::start>;

/// Collects the rules of a grammar, as made by `rule` and its kin. Their order gives their ids.
template <class... Rules>
constexpr auto rules(Rules... all) {
  return boost::hana::make_basic_tuple(all...);
}

/// The rules of every base in turn, and then `more`. No rule may come twice.
template <RuleFamily... Bases, class... Rules>
constexpr auto extend(Rules... more) {
  return boost::hana::flatten(mentalese::rules(Bases::rules..., mentalese::rules(more...)));
}

namespace detail {

namespace mp = boost::mp11;

template <class G>
struct DeclaredRules {
  // Until its closing brace, the `rules` of a derived grammar are those of its base.
  static_assert(
      requires { sizeof(G); },
      "this grammar is used inside its own definition: let the primitive call a function that is "
      "declared before the grammar and defined after it, or use recurse<>");
  using type = mp::mp_rename<std::remove_cv_t<decltype(G::rules)>, TypeList>;
};

// What a word of a signature means, given the start symbol.
template <class Start, class A>
struct InGrammar : std::conditional<std::is_same_v<A, value_t<Start>>, Start, A> {};
template <class Start, class N>
struct InGrammar<Start, lazy<N>> : std::type_identity<lazy<typename InGrammar<Start, N>::type>> {};
template <class Start, class... N>
struct InGrammar<Start, bind<N...>>
    : std::type_identity<bind<typename InGrammar<Start, N>::type...>> {};

template <class Start, class Results>
struct Resolver {
  template <class A, class Word = typename InGrammar<Start, A>::type>
  using argument =
      std::conditional_t<Nonterminal<Word> && !Tagged<Word> && !std::is_same_v<Word, Start> &&
                             !mp::mp_contains<Results, Word>::value,
                         ImpliedInput<Word>, Word>;

  template <class Result, class... Arguments, RuleKind Kind, class Function>
  static constexpr auto resolve(const Rule<Result(Arguments...), Kind, Function>& rule) {
    using Resolved = typename InGrammar<Start, Result>::type(argument<Arguments>...);
    return Rule<Resolved, Kind, Function>{{}, rule.name, rule.function, rule.weight};
  }

  static constexpr BrokenRule resolve(BrokenRule rule) { return rule; }

  template <class R>
  using fn = decltype(resolve(std::declval<R>()));
};

template <class R>
using result_of = typename R::result;

template <class G>
using resolver_t =
    Resolver<typename G::start, mp::mp_transform<result_of, typename DeclaredRules<G>::type>>;

template <class G>
struct RulesOf {
  using type = mp::mp_transform_q<resolver_t<G>, typename DeclaredRules<G>::type>;
};

template <class G>
using rules_t = typename RulesOf<G>::type;

template <class G, std::size_t Index>
using rule_t = mp::mp_at_c<rules_t<G>, Index>;

template <class G, std::size_t Index>
inline constexpr rule_t<G, Index> rule_at =
    resolver_t<G>::resolve(boost::hana::at_c<Index>(G::rules));

template <class G>
std::string grammar_name() {
  if constexpr (requires { G::name(); }) return G::name();
  return std::string(name_of<G>());
}

template <class G, std::size_t Index, FixedString... Names>
constexpr auto rule_unless_named() {
  constexpr auto one = boost::hana::at_c<Index>(G::rules);
  if constexpr (((one.name == Names.view()) || ...)) {
    return mentalese::rules();
  } else {
    return mentalese::rules(one);
  }
}

template <class G, FixedString... Names, std::size_t... Index>
constexpr auto rules_without(std::index_sequence<Index...> /*all*/) {
  constexpr auto has = [](std::string_view name) {
    return boost::hana::unpack(G::rules, [=](auto... all) { return ((all.name == name) || ...); });
  };
  static_assert((has(Names.view()) && ...), "the grammar has no rule of one of these names");
  return boost::hana::flatten(mentalese::rules(rule_unless_named<G, Index, Names...>()...));
}

}  // namespace detail

/// The grammar `G` without the rules of these names: `without<Toys, "or", "not">`.
template <Grammar G, FixedString... Names>
struct without {
  /// That of `G`.
  using start = typename G::start;
  /// Its name in tables, such as `Toys-without-or`.
  static std::string name() {
    return join_text(detail::grammar_name<G>(), "-without", join_text('-', Names.view())...);
  }
  /// The others, in order.
  static constexpr auto rules = detail::rules_without<G, Names...>(
      std::make_index_sequence<
          detail::mp::mp_size<typename detail::DeclaredRules<G>::type>::value>{});
};

// From a grammar's types to its rule table, with the checks that need the whole grammar.

namespace detail {

template <class G>
inline constexpr std::size_t rule_count = mp::mp_size<rules_t<G>>::value;

template <class R>
using arguments_of = typename R::arguments;

template <class G>
using all_arguments_t = mp::mp_apply<mp::mp_append, mp::mp_transform<arguments_of, rules_t<G>>>;

template <class A>
using mentioned_by_argument =
    mp::mp_push_front<typename Argument<A>::variables, typename Argument<A>::subject>;

template <class R>
using mentioned_by_rule =
    mp::mp_flatten<mp::mp_push_front<mp::mp_transform<mentioned_by_argument, typename R::arguments>,
                                     typename R::result>>;

template <class G>
struct Nonterminals {
  using mentioned = mp::mp_transform<mentioned_by_rule, rules_t<G>>;
  using type =
      mp::mp_remove<mp::mp_unique<mp::mp_flatten<mp::mp_push_front<mentioned, typename G::start>>>,
                    void>;
};

template <class G>
using nonterminals_t = typename Nonterminals<G>::type;

template <class G, class N>
inline constexpr auto id_of = static_cast<NonterminalId>(mp::mp_find<nonterminals_t<G>, N>::value);

template <class R>
inline constexpr bool is_prebound =
    R::kind == RuleKind::variable && !mp::mp_empty<typename R::arguments>::value;

// A node keeps a constant as a double. These say whether a number survives the way there, or back.
template <class Value>
constexpr bool is_in_range(double number) {
  if constexpr (std::is_integral_v<Value>) {
    using Limits = std::numeric_limits<Value>;
    const double end = 2 * static_cast<double>(Value{1} << (Limits::digits - 1));
    return number >= static_cast<double>(Limits::min()) && number < end;
  } else {
    return true;
  }
}

template <class Value>
bool fits_node(Value value) {
  const auto number = static_cast<double>(value);
  if constexpr (std::is_integral_v<Value>) {
    return is_in_range<Value>(number) && static_cast<Value>(number) == value;
  } else {
    return !std::isnan(number);
  }
}

[[noreturn, gnu::cold]] inline void refuse_draw(std::string_view name, bool is_integer) {
  throw Error(
      "the distribution of the constant '", name, "' drew ",
      is_integer ? "an integer that a double cannot hold exactly: keep it within 2^53" : "NaN");
}

template <class G, std::size_t Index>
constexpr ConstantInfo constant_info() {
  constexpr const auto& distribution = rule_at<G, Index>.function.distribution;
  using Value = decltype(distribution.sample(std::declval<Random&>()));
  ConstantInfo info{std::is_integral_v<Value>};
  info.sample.function = [](const void* /*state*/, Random& random) {
    const Value value = rule_at<G, Index>.function.distribution.sample(random);
    if (!fits_node(value)) refuse_draw(rule_at<G, Index>.name, std::is_integral_v<Value>);
    return static_cast<double>(value);
  };
  info.log_probability.function = [](const void* /*state*/, double value) -> double {
    if (!is_in_range<Value>(value)) return -std::numeric_limits<double>::infinity();
    return rule_at<G, Index>.function.distribution.log_probability(static_cast<Value>(value));
  };
  if constexpr (requires(Random & random) { distribution.nudge(Value{}, random); }) {
    info.nudge = [](double value, Random& random) {
      const auto moved =
          rule_at<G, Index>.function.distribution.nudge(static_cast<Value>(value), random);
      // Rounding the step would make it asymmetric, and staying put does not.
      return fits_node(moved) ? static_cast<double>(moved) : value;
    };
  }
  if constexpr (requires { distribution.value(distribution.value_count()); }) {
    info.value_count = distribution.value_count();
    info.value.function = [](const void* /*state*/, std::size_t index) {
      return static_cast<double>(rule_at<G, Index>.function.distribution.value(index));
    };
  }
  info.has_names = requires { distribution.awaits_terminals; };
  return info;
}

template <class G, class... Variables>
constexpr void set_variables(Child& child, TypeList<Variables...> /*variables*/) {
  child.variables = {id_of<G, Variables>...};
  // Their types are known once every variable rule has been seen.
  for (std::size_t i = 0; i < sizeof...(Variables); ++i) child.binds = child.binds + Scope::one(0);
}

template <class G, class A>
constexpr void add_child(RuleInfo& info) {
  if constexpr (Argument<A>::is_child) {
    Child& child = info.child_storage[info.arity++];
    child.nonterminal = id_of<G, typename Argument<A>::subject>;
    if constexpr (Argument<A>::role == Role::bind) {
      set_variables<G>(child, typename Argument<A>::variables{});
    }
  }
}

template <class G, std::size_t Index, class... Arguments>
constexpr RuleInfo rule_info(TypeList<Arguments...> /*arguments*/) {
  using R = rule_t<G, Index>;
  RuleInfo info{rule_at<G, Index>.name, R::kind, id_of<G, typename R::result>,
                rule_at<G, Index>.weight};
  (add_child<G, Arguments>(info), ...);
  info.has_family = (std::is_same_v<Arguments, family_index> || ...);
  info.origin = Index;
  if constexpr (R::kind == RuleKind::constant) info.constant = constant_info<G, Index>();
  return info;
}

template <std::size_t Rules, std::size_t Symbols>
struct TableStorage {
  std::array<RuleInfo, Rules> rules;
  std::array<NonterminalInfo, Symbols> nonterminals;
  Scope outer_scope{};
  std::size_t variable_types = 0;
};

template <class G, std::size_t... Index, class... N>
constexpr auto fill_table(std::index_sequence<Index...> /*rules*/, TypeList<N...> /*symbols*/) {
  TableStorage<sizeof...(Index), sizeof...(N)> table{
      {rule_info<G, Index>(typename rule_t<G, Index>::arguments{})...},
      {NonterminalInfo{name_of<N>(), std::is_same_v<declared_t<N>, bool>}...}};
  constexpr std::array<bool, sizeof...(Index)> prebound{is_prebound<rule_t<G, Index>>...};
  for (std::size_t i = 0; i < table.rules.size(); ++i) {
    if (table.rules[i].kind != RuleKind::variable) continue;
    NonterminalInfo& info = table.nonterminals[table.rules[i].nonterminal];
    info = {info.name, info.is_boolean, true, table.variable_types++ % Scope::max_types,
            table.rules[i].name};
    if (prebound[i]) table.outer_scope = table.outer_scope + Scope::one(info.variable_type);
  }
  for (RuleInfo& rule : table.rules) {
    for (Child& child : rule.child_storage) {
      for (std::size_t i = std::exchange(child.binds, {}).total(); i-- > 0;) {
        child.binds =
            child.binds + Scope::one(table.nonterminals[child.variables[i]].variable_type);
      }
    }
  }
  return table;
}

template <class G>
inline constexpr auto table_storage = fill_table<G>(std::make_index_sequence<rule_count<G>>{},
                                                    nonterminals_t<G>{});

enum class Flaw { none, no_rule, no_variable, repeated_rule, repeated_name, no_end };

constexpr Flaw local_flaw(const RuleTable& table, std::size_t symbol) {
  bool has_rule = false;
  for (const RuleInfo& rule : table.rules) {
    for (const Child& child : rule.children()) {
      if (child.has_variable(symbol) && !table.nonterminals[symbol].has_variables) {
        return Flaw::no_variable;
      }
    }
    if (rule.nonterminal != symbol) continue;
    has_rule = true;
    for (const RuleInfo* other = table.rules.data(); other != &rule; ++other) {
      if (same_rule(rule, *other)) return Flaw::repeated_rule;
    }
  }
  for (std::size_t other = 0; other < symbol; ++other) {
    if (table.nonterminals[other].name == table.nonterminals[symbol].name) {
      return Flaw::repeated_name;
    }
  }
  return has_rule ? Flaw::none : Flaw::no_rule;
}

// The first nonterminal with a flaw, and the flaw.
template <std::size_t Symbols>
constexpr std::pair<std::size_t, Flaw> first_flaw(const RuleTable& table) {
  for (std::size_t symbol = 0; symbol < Symbols; ++symbol) {
    if (const Flaw flaw = local_flaw(table, symbol); flaw != Flaw::none) return {symbol, flaw};
  }
  std::array<bool, Symbols> ends{};
  for (bool changed = true; std::exchange(changed, false);) {
    for (const RuleInfo& rule : table.rules) {
      bool all_end = !ends[rule.nonterminal];
      for (const Child& child : rule.children()) all_end = all_end && ends[child.nonterminal];
      if (all_end) changed = ends[rule.nonterminal] = true;
    }
  }
  // From the end: a later nonterminal is more often the cause, and an earlier one its victim.
  for (std::size_t symbol = Symbols; symbol-- > 0;) {
    if (!ends[symbol]) return {symbol, Flaw::no_end};
  }
  return {0, Flaw::none};
}

template <class TheNonterminal, Flaw Found>
constexpr void report() {
  static_assert(Found != Flaw::no_rule, "this nonterminal has no rule");
  static_assert(Found != Flaw::no_variable,
                "a rule binds this nonterminal, so it needs a variable<> rule");
  static_assert(Found != Flaw::repeated_rule, "this nonterminal has the same rule twice");
  static_assert(Found != Flaw::repeated_name, "another nonterminal has the name of this one");
  static_assert(Found != Flaw::no_end,
                "this nonterminal has no way to end: give it a rule that does not lead back to it");
}

template <class G>
inline constexpr bool is_broken = mp::mp_contains<rules_t<G>, BrokenRule>::value;

// The name of the type, as a hash; 0 if another source file may give that name to another type.
template <class G>
constexpr auto name_hash() {
  std::string_view name = __PRETTY_FUNCTION__;  // "... [with G = space::Logic]"
  name.remove_prefix(name.find("G = "));
  const bool is_local = name.find("{anonymous}") != std::string_view::npos ||
                        name.find("(anonymous namespace)") != std::string_view::npos;
  return is_local ? std::uint64_t{0} : mix(0, name);
}

template <class G>
bool found_once(bool (*find)(const RuleTable&)) {
  const auto& storage = table_storage<G>;
  static const bool answer = find({storage.rules, storage.nonterminals, storage.outer_scope});
  return answer;
}

template <class G>
constexpr RuleTable checked_table() {
  if constexpr (is_broken<G>) {
    return {};
  } else {
    constexpr const auto& storage = table_storage<G>;
    constexpr RuleTable table{storage.rules, storage.nonterminals, storage.outer_scope};
    static_assert(rule_count<G> <= max_rules, "this grammar has more than 512 rules");
    static_assert(storage.variable_types <= Scope::max_types,
                  "this grammar has variables of more than 4 nonterminals");
    static_assert(!is_function<typename G::start>,
                  "the start symbol cannot be function-valued: use argument<> or input<>");
    constexpr auto flaw = first_flaw<storage.nonterminals.size()>(table);
    report<mp::mp_at_c<nonterminals_t<G>, flaw.first>, flaw.second>();
    constexpr std::uint64_t name = name_hash<G>();
    return {table.rules, table.nonterminals, table.outer_scope,
            name == 0 ? 0 : mix(name, fingerprint(table)), found_once<G>};
  }
}

}  // namespace detail

/// The family `and`, `or` and `not`, over `bool`.
struct Connectives {
  /// Each has weight 1.
  static constexpr auto rules = mentalese::rules(conjunction(), disjunction(), negation());
};

/// The rules of `G` as data, in the order declared. Naming it checks the grammar: a nonterminal
/// with no rule, no way to end or one rule twice stops the compilation, as does passing a limit.
template <Grammar G>
inline constexpr RuleTable rule_table = detail::checked_table<G>();

}  // namespace mentalese
