#pragma once

// Declaring a primitive, and checking it against its signature.

#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include <mentalese/grammar/rule_table.hpp>
#include <mentalese/grammar/signature.hpp>
#include <mentalese/support/text.hpp>

namespace mentalese {

/// A rule's weight among those of its nonterminal: `weight{5}`. It must be finite, and at
/// least 0. A rule of weight 0 is switched off: it parses and runs, but is never drawn or listed.
struct weight {
  double value = 1;
};

namespace detail {

template <class TheSignature, RuleKind Kind, class Function>
struct Rule : Signature<TheSignature> {
  static constexpr RuleKind kind = Kind;
  using function_type = Function;

  std::string_view name;
  Function function;
  double weight;
};

// Stands in for a rule that failed its check, so that one mistake gives one error.
struct BrokenRule {
  using result = void;
  using arguments = TypeList<>;
};

struct NotCallable {};

template <class Function, class... Passed>
auto call_result(int) -> std::invoke_result_t<const Function&, Passed...>;
template <class Function, class... Passed>
NotCallable call_result(...);

template <class Function, class... Arguments, class... Parameters>
auto returned(TypeList<Arguments...>, TypeList<Parameters...>)
    -> decltype(call_result<Function, typename Argument<Arguments>::passed...,
                            const value_t<Parameters>&...>(0));

template <class Parts, class Function>
using returned_t = std::remove_cvref_t<decltype(returned<Function>(
    typename Parts::arguments{}, parameters_t<typename Parts::result>{}))>;

template <class Returned, class Result>
inline constexpr bool signals_failure = is_optional<Returned> && !std::is_same_v<Returned, Result>;

template <class Returned, class Result>
inline constexpr bool gives = std::is_convertible_v<Returned, Result>;
template <class Returned, class Result>
inline constexpr bool gives<std::optional<Returned>, Result> =
    std::is_same_v<std::optional<Returned>, Result> || std::is_convertible_v<Returned, Result>;

template <class Function, class... Arguments>
constexpr bool miscounts(TypeList<Arguments...> /*arguments*/) {
  if constexpr (requires { Function::arguments; })
    return Function::arguments != sizeof...(Arguments);
  return false;
}

// A data member or a member function, as a function of its object.
template <class Pointer>
struct Member {
  Pointer pointer;

  template <class Object>
  constexpr auto operator()(const Object& object) const -> decltype(std::invoke(pointer, object)) {
    return std::invoke(pointer, object);
  }
};

template <class Returned>
struct Outcome : std::type_identity<Returned> {};
template <class Value>
struct Outcome<std::optional<Value>> : std::type_identity<Value> {};

template <class Returned, class... Parameters>
using PlainSignature = std::type_identity<typename Outcome<std::remove_cvref_t<Returned>>::type(
    std::remove_cvref_t<Parameters>...)>;

// Stands for the signature of a generic lambda, whose parameters have no types to read.
struct Undeduced {};

std::type_identity<Undeduced> deduce(...);
template <class Returned, class... Parameters>
PlainSignature<Returned, Parameters...> deduce(Returned (*)(Parameters...));
template <class Returned, class Closure, class... Parameters>
PlainSignature<Returned, Parameters...> deduce_call(Returned (Closure::*)(Parameters...) const);
template <class Function>
auto deduce(const Function&) -> decltype(deduce_call(&Function::operator()));
template <class Type, class Object>
PlainSignature<std::invoke_result_t<Type Object::*, const Object&>, input<Object>> deduce(
    Member<Type Object::*>);

enum class Fault {
  none,
  name,
  deduction,
  signature,
  arity,
  variables,
  quantifier,
  parameters,
  result
};

template <class TheSignature, RuleKind Kind, class Function>
constexpr Fault find_fault() {
  using Parts = Signature<TheSignature>;
  if constexpr (!Parts::valid) {
    return std::is_same_v<TheSignature, Undeduced> ? Fault::deduction : Fault::signature;
  } else if constexpr (Parts::arity > max_arity) {
    return Fault::arity;
  } else if constexpr (Parts::binds_too_many) {
    return Fault::variables;
  } else if constexpr (Kind == RuleKind::quantifier &&
                       miscounts<Function>(typename Parts::arguments{})) {
    return Fault::quantifier;
  } else if constexpr (std::is_same_v<returned_t<Parts, Function>, NotCallable>) {
    return Fault::parameters;
  } else {
    return gives<returned_t<Parts, Function>, result_t<typename Parts::result>> ? Fault::none
                                                                                : Fault::result;
  }
}

constexpr bool is_token(std::string_view name) {
  return !name.empty() && name != "lambda" &&
         name.find_first_of("() \t\r\n\v\f") == std::string_view::npos;
}

// Not constexpr: reaching it stops the compilation, and the message shows its name.
inline void a_weight_must_be_finite_and_at_least_0() {
  throw Error("a weight must be finite and at least 0");
}

template <FixedString Name, class TheSignature, RuleKind Kind, bool Unnamed = false, class Function>
constexpr auto declare(Function function, weight weight) {
  constexpr bool unnamed = Unnamed || Kind == RuleKind::unit || Kind == RuleKind::application ||
                           Kind == RuleKind::lambda;
  constexpr Fault fault =
      unnamed || is_token(Name.view()) ? find_fault<TheSignature, Kind, Function>() : Fault::name;
  static_assert(fault != Fault::name,
                "this rule's name must be one word, without parentheses, and not 'lambda'");
  static_assert(fault != Fault::deduction,
                "this rule's signature cannot be deduced from a function that takes auto: give the "
                "parameters types, or write rule<\"name\", Result(Arguments...)>");
  static_assert(fault != Fault::signature,
                "this rule's signature must read Result(Arguments...), made of nonterminals, "
                "lazy<>, bind<>, input<>, service<>, each<> and family_index");
  static_assert(fault != Fault::arity, "this rule has more than 8 children");
  static_assert(fault != Fault::variables, "this rule binds more than 4 variables at once");
  static_assert(
      fault != Fault::quantifier,
      "a quantifier takes a test and a domain, after a number if its function takes one too: "
      "for more, write a rule<>");
  static_assert(fault != Fault::parameters,
                "this rule's function cannot be called with the arguments of its signature "
                "(take lazy<>, bind<> and function-valued ones as auto)");
  static_assert(fault != Fault::result,
                "this rule's function does not return the value type of its nonterminal");
  if constexpr (fault == Fault::none) {
    if (!(weight.value >= 0 && weight.value < std::numeric_limits<double>::infinity())) {
      a_weight_must_be_finite_and_at_least_0();
    }
    return Rule<TheSignature, Kind, Function>{
        {}, unnamed ? std::string_view() : Name.view(), function, weight.value};
  } else {
    return BrokenRule{};
  }
}

}  // namespace detail

/// Declares a primitive, which prints as `(name children...)`:
///
///     rule<"not">([](bool a) { return !a; })
///     rule<"red">(&Toy::red, weight{3})
///     rule<"and", Bool(Bool, lazy<Bool>)>([](bool a, auto b) { return a && b(); })
///
/// `Signature` reads `Result(Arguments...)`, with at most `max_arity` children. Without one, it is
/// made of the function's own types, and a member's object is the input. In a grammar, the value
/// type of the start symbol means the start symbol, and a plain type that no rule gives means the
/// input.
///
/// `function` receives one value for each argument of the signature and then, if the result is
/// function-valued, that function's parameters. It must have no side effects, except through a
/// `service`. A primitive that can fail returns a `std::optional`.
///
/// `Name` is one word without parentheses, and not `lambda`. `function` must be constructible at
/// compile time. Breaking any of this stops the compilation, here and for the other kinds of rule.
template <FixedString Name, class Signature = detail::Undeduced, class Function>
constexpr auto rule(Function function, weight weight = {}) {
  if constexpr (std::is_member_pointer_v<Function>) {
    return rule<Name, Signature>(detail::Member<Function>{function}, weight);
  } else if constexpr (std::is_same_v<Signature, detail::Undeduced>) {
    using Deduced = typename decltype(detail::deduce(function))::type;
    return detail::declare<Name, Deduced, RuleKind::primitive>(function, weight);
  } else {
    return detail::declare<Name, Signature, RuleKind::primitive>(function, weight);
  }
}

}  // namespace mentalese
