#pragma once

// Stock rules: unit rules, functions, variables, quantifiers and connectives.

#include <algorithm>
#include <iterator>
#include <type_traits>

#include <boost/mp11/list.hpp>
#include <boost/mp11/utility.hpp>

#include <mentalese/grammar/rule.hpp>

namespace mentalese {

/// The rule of "there exists", for `quantifier`. It saves counting the domain.
struct Some {
  /// Whether any member passes.
  constexpr bool operator()(int passing, int /*all*/) const { return passing > 0; }
};

/// The rule of "for all", for `quantifier`. It saves counting the domain.
struct Every {
  /// Whether no member fails.
  constexpr bool operator()(int passing, int all) const { return passing == all; }
};

namespace detail {

struct Apply {
  template <class First, class... Rest>
  constexpr auto operator()(const First& function, const Rest&... arguments) const
      -> decltype(function(arguments...)) {
    return function(arguments...);
  }
};

struct Identity {
  template <class Value>
  constexpr Value operator()(Value value) const {
    return value;
  }
};

struct Let {
  template <class Value, class Body>
  constexpr auto operator()(const Value& value, const Body& body) const -> decltype(body(value)) {
    return body(value);
  }
};

// A variable has no function of its own: its value comes from the binder.
template <class N>
struct Unbound {
  template <class... Parameters>
  result_t<N> operator()(const Parameters&...) const;
};

template <class Decide>
struct Count {
  static constexpr std::size_t arguments = 2;

  Decide decide;

  template <class Test, class Domain>
  constexpr auto operator()(const Test& test, const Domain& domain) const
      -> decltype(static_cast<bool>(test(*std::begin(domain)) && decide(0, 0))) {
    if constexpr (std::is_same_v<Decide, Some>) {
      return std::any_of(std::begin(domain), std::end(domain), test);
    } else if constexpr (std::is_same_v<Decide, Every>) {
      return std::all_of(std::begin(domain), std::end(domain), test);
    } else {
      return count(test, domain);
    }
  }

  template <class Test, class Domain>
  [[nodiscard]] constexpr bool count(const Test& test, const Domain& domain) const {
    const auto total = static_cast<int>(std::distance(std::begin(domain), std::end(domain)));
    int satisfying = 0;
    int untested = total;
    for (const auto& member : domain) {
      if (settled(satisfying, satisfying + untested--, total)) break;
      satisfying += test(member) ? 1 : 0;
    }
    return decide(satisfying, total);
  }

  [[nodiscard]] constexpr bool settled(int fewest, int most, int total) const {
    const bool answer = decide(most, total);
    for (int passing = fewest; passing < most; ++passing) {
      if (static_cast<bool>(decide(passing, total)) != answer) return false;
    }
    return true;
  }
};

template <class Decide>
struct CountAgainst {
  static constexpr std::size_t arguments = 3;

  Decide decide;

  template <class Number, class Test, class Domain>
  constexpr auto operator()(const Number& number, const Test& test, const Domain& domain) const
      -> decltype(static_cast<bool>(test(*std::begin(domain)) && decide(number, 0, 0))) {
    const auto given = [&](int passing, int all) { return decide(number, passing, all); };
    return Count<decltype(given)>{given}.count(test, domain);
  }
};

template <class N>
using only_parameter_t =
    boost::mp11::mp_eval_if_c<boost::mp11::mp_size<parameters_t<N>>::value != 1, void,
                              boost::mp11::mp_front, parameters_t<N>>;

template <class Body, class... Variables>
bind<Variables..., Body> binder_of(TypeList<Variables...>);

}  // namespace detail

/// A nonterminal whose values are functions of one parameter or more.
template <class N>
concept FunctionValued = Nonterminal<N> && !boost::mp11::mp_empty<detail::parameters_t<N>>::value;

/// A nonterminal whose values are functions of one parameter.
template <class N>
concept UnaryFunction = Nonterminal<N> && Nonterminal<detail::only_parameter_t<N>>;

/// The rule `Result -> Child`. It prints nothing, but counts in the prior. The child's values must
/// convert to the result's.
template <Nonterminal Result, Nonterminal Child>
constexpr auto unit(weight weight = {}) {
  using Function = std::conditional_t<detail::is_function<Child>, detail::Apply, detail::Identity>;
  return detail::declare<"unit", Result(Child), RuleKind::unit>(Function{}, weight);
}

/// Like `unit`, with a function that makes the result from the child's value:
///
///     conversion<Word(Letter)>([](char letter) { return std::string(1, letter); })
///
/// `Signature` has one child, and may have an `input` or a `service` too.
template <class Signature, class Function>
requires(detail::Signature<Signature>::arity == 1) constexpr auto conversion(Function function,
                                                                             weight weight = {}) {
  return detail::declare<"conversion", Signature, RuleKind::primitive, true>(function, weight);
}

/// Calls a function-valued child on the others: `application<Bool(Predicate, Object)>()` prints
/// as `(blue? x)`.
template <class Signature>
constexpr auto application(weight weight = {}) {
  return detail::declare<"application", Signature, RuleKind::application>(detail::Apply{}, weight);
}

/// The rule that makes a `Function` from a `Body`, and prints as `(lambda x2 BODY)`, or with
/// several parameters as `(lambda (x2 x3) BODY)`. Each needs a `variable` or `argument` rule.
template <FunctionValued Function, Nonterminal Body>
constexpr auto lambda(weight weight = {}) {
  using Signature = Function(decltype(detail::binder_of<Body>(detail::parameters_t<Function>{})));
  return detail::declare<"lambda", Signature, RuleKind::lambda>(detail::Apply{}, weight);
}

/// Evaluates a `Variable` once, and binds it in a `Body`. It prints as `(let x1 VALUE BODY)`.
/// `Value` is the nonterminal that gives the value, and `Result` the one that has this rule.
template <Nonterminal Variable, Nonterminal Body, Nonterminal Value = Variable,
          Nonterminal Result = Body>
constexpr auto let(weight weight = {}) {
  using Signature = Result(Value, bind<Variable, Body>);
  return detail::declare<"let", Signature, RuleKind::let>(detail::Let{}, weight);
}

/// Any one of the variables of type `N` in scope, each equally likely. They print as the prefix
/// and their depth: `x1`, `x2`. A nonterminal may have one such rule, and at most
/// `Scope::max_types` of a grammar may.
template <Nonterminal N, FixedString Prefix = "x">
constexpr auto variable(weight weight = {}) {
  return detail::declare<Prefix, N(), RuleKind::variable>(detail::Unbound<N>{}, weight);
}

/// Like `variable`, with one variable bound around the whole expression. That one prints as
/// `Name` alone, and `function` gives its value: `argument<"x", Object(input<Scene>)>(focus)`.
template <FixedString Name, class Signature, class Function>
constexpr auto argument(Function function, weight weight = {}) {
  return detail::declare<Name, Signature, RuleKind::variable>(function, weight);
}

/// A quantifier, defined by how many members of a domain pass a test, out of how many:
///
///     quantifier<"most", Bool(Predicate, Set)>([](int n, int all) { return 2 * n > all; })
///
/// The test is a function-valued nonterminal or a `bind`. The domain is a nonterminal or an `input`
/// whose value is a range, or an `each`. `decide(passing, all)` gives the answer. A quantifier
/// declared so is also bit-sliced. A number may come before the test, and `decide` then gets it:
///
///     quantifier<"just", Bool(Number, Predicate, Set)>([](int k, int n, int) { return n == k; })
template <FixedString Name, class Signature, class Decide>
constexpr auto quantifier(Decide decide, weight weight = {}) {
  using Function = std::conditional_t<std::is_invocable_v<const Decide&, int, int>,
                                      detail::Count<Decide>, detail::CountAgainst<Decide>>;
  return detail::declare<Name, Signature, RuleKind::quantifier>(Function{decide}, weight);
}

// Rules that many grammars share. `extend` adds a family, and `without` takes single rules away.

/// The rule `Result -> (and Left Right)`.
template <Nonterminal Result = bool, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto conjunction(weight weight = {}) {
  return rule<"and", Result(Left, lazy<Right>)>([](bool a, auto b) { return a && b(); }, weight);
}

/// The rule `Result -> (or Left Right)`.
template <Nonterminal Result = bool, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto disjunction(weight weight = {}) {
  return rule<"or", Result(Left, lazy<Right>)>([](bool a, auto b) { return a || b(); }, weight);
}

/// The rule `Result -> (implies Left Right)`.
template <Nonterminal Result = bool, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto implication(weight weight = {}) {
  return rule<"implies", Result(Left, lazy<Right>)>([](bool a, auto b) { return !a || b(); },
                                                    weight);
}

/// The rule `Result -> (iff Left Right)`.
template <Nonterminal Result = bool, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto equivalence(weight weight = {}) {
  return rule<"iff", Result(Left, Right)>([](bool a, bool b) { return a == b; }, weight);
}

/// The rule `Result -> (not Operand)`.
template <Nonterminal Result = bool, Nonterminal Operand = Result>
constexpr auto negation(weight weight = {}) {
  return rule<"not", Result(Operand)>([](bool a) { return !a; }, weight);
}

}  // namespace mentalese
