#pragma once

// Decides at compile time, from its signature, how each rule is bit-sliced.
//
// A Boolean value is a mask with one bit for each input. Any other value is a *column*: the number
// of one of the few ways to compute a value from the input, such as "the third member of S". A
// primitive over columns is called once for each combination, ahead of time, to fill a table.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/interpreter.hpp>
#include <mentalese/evaluate/requirements.hpp>
#include <mentalese/grammar/grammar.hpp>

namespace mentalese::detail {

enum class Slicing : std::uint8_t {
  plain,  // not sliced: an expression with this rule goes to the single-input evaluator
  connective,
  test,    // columns to a mask
  column,  // columns to a column
  unit,
  application,
  lambda,
  let,
  variable,
  quantifier
};

// One value for one input, with its type erased so that tables are filled by shared code.
using Cell = std::shared_ptr<const void>;

// These stand for the input and a `family_index` where a nonterminal is expected.
inline constexpr NonterminalId input_operand = 0xffff;
inline constexpr NonterminalId index_operand = 0xfffe;

struct SliceRule {
  Slicing slicing = Slicing::plain;
  // The arguments and then the function parameters; for a quantifier, its domain and any number.
  std::array<NonterminalId, 2 * max_arity> operands{};
  std::size_t operand_count = 0;
  bool (*test)(const void* function, const void* const* operands) = nullptr;
  Cell (*compute)(const void* function, const void* const* operands) = nullptr;
  // For a connective. Child i has bit i of `values`.
  bool (*connect)(const void* function, std::size_t values) = nullptr;
  const void* function = nullptr;
  bool is_terminal = false;
  bool binds_truth = false;
  // For a quantifier. Without `members`, the domain is `each` terminal of the operand.
  NonterminalId element = 0;
  std::vector<Cell> (*members)(const void* domain) = nullptr;
  bool (*decide)(const void* function, const void* number, int satisfying, int total) = nullptr;
};

template <class N>
inline constexpr bool is_truth = false;
template <Nonterminal N>
inline constexpr bool is_truth<N> = std::is_same_v<declared_t<N>, bool>;

template <class N>
inline constexpr bool is_column = false;
template <Nonterminal N>
inline constexpr bool is_column<N> = !is_function<N> && !is_truth<N>;

template <class N>
using column_trait = mp::mp_bool<is_column<N>>;

template <class N>
inline constexpr bool is_predicate = false;
template <Nonterminal N>
inline constexpr bool is_predicate<N> = (is_function<N> && std::is_same_v<result_t<N>, bool> &&
                                         mp::mp_all_of<parameters_t<N>, column_trait>::value);

template <class A>
inline constexpr bool is_truth_argument = Argument<A>::is_child&& Argument<A>::role !=
                                          Role::bind&& is_truth<typename Argument<A>::subject>;

template <class A>
inline constexpr bool is_operand =
    is_column<A> || Argument<A>::role == Role::input || Argument<A>::role == Role::index;

template <class A, class B>
inline constexpr bool same_meaning = std::is_same_v<declared_t<A>, declared_t<B>>;

// The nonterminal of the thing that a quantifier's test is asked about, or void.
template <class Test>
struct Element {
  using type = void;
};
template <Nonterminal Test>
struct Element<Test> {
  using type = std::conditional_t<is_predicate<Test>, only_parameter_t<Test>, void>;
};
template <class Variable, class Body>
struct Element<bind<Variable, Body>> {
  using type = std::conditional_t<is_truth<Body>, Variable, void>;
};

template <class... A>
using element_t = typename Element<mp::mp_at_c<TypeList<A...>, sizeof...(A) - 2>>::type;

template <class... A>
constexpr bool quantifier_slices() {
  using Member = element_t<A...>;
  using Domain = mp::mp_back<TypeList<A...>>;
  using Subject = typename Argument<Domain>::subject;
  if constexpr (sizeof...(A) > 2 && !is_column<mp::mp_front<TypeList<A...>>>) {
    return false;
  } else if constexpr (Argument<Domain>::role != Role::each) {
    return is_column<Member> && is_operand<Domain>;
  } else if constexpr (is_predicate<Member>) {
    return same_meaning<Member, Subject>;
  } else {
    return is_column<Member> && std::is_same_v<Member, Subject>;
  }
}

template <class R, class... A>
constexpr Slicing structural_slicing(TypeList<A...> arguments) {
  using N = typename R::result;
  using First = mp::mp_front<decltype(arguments)>;
  using Last = mp::mp_back<decltype(arguments)>;
  using Bound = typename Argument<Last>::bound;
  constexpr bool truth_body = is_truth<typename Argument<Last>::subject>;
  if constexpr (R::kind == RuleKind::unit) {
    if (same_meaning<N, First> && (is_truth<N> || is_predicate<N>)) return Slicing::unit;
  } else if constexpr (R::kind == RuleKind::application && is_predicate<First>) {
    using Given = mp::mp_rest<decltype(arguments)>;
    if (is_truth<N> && std::is_same_v<parameters_t<First>, Given>) return Slicing::application;
  } else if constexpr (R::kind == RuleKind::lambda) {
    if (UnaryFunction<N> && is_predicate<N> && truth_body) return Slicing::lambda;
  } else if constexpr (R::kind == RuleKind::let) {
    const bool sliced_value =
        (is_truth<First> && is_truth<Bound>) || (is_column<First> && std::is_same_v<First, Bound>);
    if (is_truth<N> && truth_body && sliced_value) return Slicing::let;
  } else if constexpr (R::kind == RuleKind::quantifier) {
    if (is_truth<N> && quantifier_slices<A...>()) return Slicing::quantifier;
  }
  return Slicing::plain;
}

template <class R, class... A>
constexpr Slicing slicing_of(TypeList<A...> arguments) {
  using N = typename R::result;
  constexpr bool tabulates = (is_operand<A> && ...);
  if constexpr (can_fail<R> || R::kind == RuleKind::constant) {
    return Slicing::plain;
  } else if constexpr (R::kind == RuleKind::variable) {
    const bool sliced =
        is_prebound<R> ? is_column<N> && tabulates : !is_function<N> || is_predicate<N>;
    return sliced ? Slicing::variable : Slicing::plain;
  } else if constexpr (R::kind == RuleKind::primitive ||
                       (R::kind == RuleKind::unit && is_column<N>)) {
    if (tabulates && is_column<N>) return Slicing::column;
    if (tabulates && (is_truth<N> || is_predicate<N>)) return Slicing::test;
    return is_truth<N> && (is_truth_argument<A> && ...) ? Slicing::connective : Slicing::plain;
  } else {
    return structural_slicing<R>(arguments);
  }
}

template <class A, class Input>
using operand_t = std::conditional_t<Argument<A>::role == Role::input, Input,
                                     std::remove_cvref_t<typename Argument<A>::passed>>;

// These depend on the rule alone, so grammars that share a rule share its code.
template <class Result, class Function, class... Values>
Result call_erased(const void* function, const void* const* operands) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return static_cast<Result>(
        (*static_cast<const Function*>(function))(*static_cast<const Values*>(operands[I])...));
  }
  (std::index_sequence_for<Values...>{});
}

template <class Result, class Function, class... Values>
Cell compute_erased(const void* function, const void* const* operands) {
  return std::make_shared<const Result>(
      call_erased<Result, Function, Values...>(function, operands));
}

template <class A>
constexpr auto as_argument(bool value) {
  if constexpr (Argument<A>::role == Role::lazy) {
    return [value] { return value; };
  } else {
    return value;
  }
}

template <class Function, class... A>
bool connect_erased(const void* function, std::size_t values) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return static_cast<bool>(
        (*static_cast<const Function*>(function))(as_argument<A>((values >> I & 1U) != 0)...));
  }
  (std::index_sequence_for<A...>{});
}

template <class Member, class Domain>
std::vector<Cell> members_erased(const void* domain) {
  std::vector<Cell> members;
  for (const auto& member : *static_cast<const Domain*>(domain)) {
    members.push_back(std::make_shared<const Member>(member));
  }
  return members;
}

template <class Function, class... Number>
bool decide_erased(const void* function, [[maybe_unused]] const void* number, int satisfying,
                   int total) {
  return static_cast<const Function*>(function)->decide(*static_cast<const Number*>(number)...,
                                                        satisfying, total);
}

template <class G, class A>
inline constexpr NonterminalId operand_id =
    Argument<A>::role == Role::input ? input_operand : id_of<G, typename Argument<A>::subject>;
template <class G>
inline constexpr NonterminalId operand_id<G, family_index> = index_operand;

template <class G, class Input, std::size_t Index, class... A, class... P>
constexpr SliceRule slice_rule(TypeList<A...> arguments, TypeList<P...> /*parameters*/) {
  using R = rule_t<G, Index>;
  using N = typename R::result;
  using Function = typename R::function_type;
  constexpr Slicing slicing = slicing_of<R>(decltype(arguments){});
  SliceRule rule{slicing, {operand_id<G, A>..., operand_id<G, P>...}, sizeof...(A) + sizeof...(P)};
  rule.function = &rule_at<G, Index>.function;
  rule.is_terminal = is_terminal_of<R, N>;
  if constexpr (slicing == Slicing::test) {
    rule.test = call_erased<bool, Function, operand_t<A, Input>..., value_t<P>...>;
  } else if constexpr (slicing == Slicing::column ||
                       (slicing == Slicing::variable && is_prebound<R>)) {
    rule.compute = compute_erased<value_t<N>, Function, operand_t<A, Input>...>;
  } else if constexpr (slicing == Slicing::connective) {
    rule.connect = connect_erased<Function, A...>;
  } else if constexpr (slicing == Slicing::let) {
    rule.binds_truth = is_truth<mp::mp_front<TypeList<A...>>>;
  } else if constexpr (slicing == Slicing::quantifier) {
    using Member = element_t<A...>;
    using Domain = mp::mp_back<TypeList<A...>>;
    rule.operands = {operand_id<G, Domain>, rule.operands[0]};
    rule.operand_count = sizeof...(A) - 1;
    rule.element = id_of<G, Member>;
    if constexpr (sizeof...(A) == 2) {
      rule.decide = decide_erased<Function>;
    } else {
      rule.decide = decide_erased<Function, value_t<mp::mp_front<TypeList<A...>>>>;
    }
    if constexpr (Argument<Domain>::role != Role::each) {
      rule.members = members_erased<value_t<Member>, operand_t<Domain, Input>>;
    }
  }
  return rule;
}

template <class G, class Input, std::size_t... Index>
constexpr std::array<SliceRule, sizeof...(Index)> make_slice_plan(
    std::index_sequence<Index...> /*rules*/) {
  return {slice_rule<G, Input, Index>(typename rule_t<G, Index>::arguments{},
                                      parameters_t<typename rule_t<G, Index>::result>{})...};
}

template <class G, class Input>
inline constexpr auto slice_plan =
    make_slice_plan<G, Input>(std::make_index_sequence<rule_count<G>>{});

}  // namespace mentalese::detail
