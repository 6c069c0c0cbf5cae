#pragma once

// The nonterminals and the families of rules that the paper's languages are made of.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>

#include <mentalese/grammar/compile.hpp>
#include <mentalese/grammar/structure.hpp>
#include <mentalese/wudsy/scene.hpp>

namespace mentalese::wudsy {

/// A whole hypothesis.
struct Start : nonterminal<bool, "START"> {};
/// A proposition.
struct Bool : nonterminal<bool, "BOOL"> {};
/// An object variable.
struct Thing : nonterminal<Member, "OBJECT"> {};
/// A property of an object.
struct Predicate : nonterminal<bool(Thing), "F"> {};
/// Having some color.
struct Color : nonterminal<bool(Thing), "COLOR"> {};
/// Having some shape.
struct Shape : nonterminal<bool(Thing), "SHAPE"> {};
/// Having some size.
struct Size : nonterminal<bool(Thing), "SIZE"> {};
/// What a quantifier ranges over.
struct Set : nonterminal<Members, "SET"> {};
/// The `S` inside `(non-Xes S)`. It has one rule, so it costs nothing in the prior.
struct WholeSet : nonterminal<Members, "WHOLE-SET"> {};

namespace detail {

// With a length known at compile time this is a load or two, where `==` on strings is a call.
template <FixedString Name>
bool is_value(const std::string& word) {
  constexpr std::size_t length = std::min(Name.view().rfind('?'), Name.view().size());
  return word.size() == length && std::memcmp(word.data(), Name.view().data(), length) == 0;
}

}  // namespace detail

/// The rule `COLOR -> Name`, for a name such as "red?".
template <FixedString Name>
constexpr auto color() {
  return rule<Name, Color()>([](Member o) { return detail::is_value<Name>(o->color); });
}

/// The rule `SHAPE -> Name`, for a name such as "square?".
template <FixedString Name>
constexpr auto shape() {
  return rule<Name, Shape()>([](Member o) { return detail::is_value<Name>(o->shape); });
}

/// The object `x`, and the nine features.
struct Features {
  static constexpr auto rules = mentalese::rules(
      argument<"x", Thing(input<Scene>)>([](const Scene& scene) { return scene.focus(); }),
      unit<Predicate, Color>(), unit<Predicate, Shape>(), unit<Predicate, Size>(), color<"blue?">(),
      color<"green?">(), color<"yellow?">(), shape<"circle?">(), shape<"rectangle?">(),
      shape<"triangle?">(), rule<"size1?", Size()>([](Member o) { return o->size == 1; }),
      rule<"size2?", Size()>([](Member o) { return o->size == 2; }),
      rule<"size3?", Size()>([](Member o) { return o->size == 3; }));
};

/// `N -> true | false`.
template <Nonterminal N>
struct Constants {
  static constexpr auto rules = mentalese::rules(rule<"true", N()>([] { return true; }),
                                                 rule<"false", N()>([] { return false; }));
};

/// The rule `Result -> (and Left Right)`.
template <Nonterminal Result, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto conjunction() {
  return rule<"and", Result(Left, lazy<Right>)>([](bool a, auto b) { return a && b(); });
}

/// The rule `Result -> (or Left Right)`.
template <Nonterminal Result, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto disjunction() {
  return rule<"or", Result(Left, lazy<Right>)>([](bool a, auto b) { return a || b(); });
}

/// The rule `Result -> (implies Left Right)`.
template <Nonterminal Result, Nonterminal Left = Result, Nonterminal Right = Result>
constexpr auto implication() {
  return rule<"implies", Result(Left, lazy<Right>)>([](bool a, auto b) { return !a || b(); });
}

/// The rule `Result -> (not Operand)`.
template <Nonterminal Result, Nonterminal Operand = Result>
constexpr auto negation() {
  return rule<"not", Result(Operand)>([](bool a) { return !a; });
}

/// Lambda abstraction, and the six relations between objects.
struct Relations {
  /// The signature of a relation.
  using Relation = Bool(Thing, Thing);

  static constexpr auto rules = mentalese::rules(
      lambda<Predicate, Bool>(),
      rule<"equal?", Relation>([](Member a, Member b) { return a == b; }),
      rule<"equal-shape?", Relation>([](Member a, Member b) { return a->shape == b->shape; }),
      rule<"equal-color?", Relation>([](Member a, Member b) { return a->color == b->color; }),
      rule<"equal-size?", Relation>([](Member a, Member b) { return a->size == b->size; }),
      rule<"size>", Relation>([](Member a, Member b) { return a->size > b->size; }),
      rule<"size>=", Relation>([](Member a, Member b) { return a->size >= b->size; }));
};

/// `S` and `(non-Xes S)`, which the families `Fol`, `Oof` and `Smc` need.
struct Sets {
  static constexpr auto rules = mentalese::rules(
      rule<"S", Set(input<Scene>)>([](const Scene& scene) { return scene.set(); }),
      rule<"S", WholeSet(input<Scene>)>([](const Scene& scene) { return scene.set(); }),
      rule<"non-Xes", Set(input<Scene>, WholeSet)>(
          [](const Scene& scene, Members set) { return set.without(scene.focus()); }));
};

/// The signature of a quantifier over objects.
using OverObjects = Bool(Predicate, Set);

/// The first-order quantifiers.
struct Fol {
  static constexpr auto rules = mentalese::rules(quantifier<"exists", OverObjects>(Some{}),
                                                 quantifier<"forall", OverObjects>(Every{}));
};

/// "One or fewer".
struct Oof {
  static constexpr auto rules = mentalese::rules(
      quantifier<"exists-one-or-fewer", OverObjects>([](int n, int /*all*/) { return n <= 1; }));
};

/// Small cardinalities.
struct Smc {
  static constexpr auto rules = mentalese::rules(
      quantifier<"exists-exactly-one", OverObjects>([](int n, int /*all*/) { return n == 1; }),
      quantifier<"exists-exactly-two", OverObjects>([](int n, int /*all*/) { return n == 2; }),
      quantifier<"exists-exactly-three", OverObjects>([](int n, int /*all*/) { return n == 3; }));
};

/// The rule `BOOL -> (Name (lambda p1 BOOL))`: some predicate of `Dimension` makes the body true.
template <FixedString Name, Nonterminal Dimension>
constexpr auto second_order() {
  return quantifier<Name, Bool(bind<Predicate, Bool>, each<Dimension>)>(Some{});
}

/// The second-order quantifiers, and their variables.
struct So {
  static constexpr auto rules =
      mentalese::rules(variable<Predicate, "p">(), second_order<"exists-shape", Shape>(),
                       second_order<"exists-color", Color>(), second_order<"exists-size", Size>());
};

}  // namespace mentalese::wudsy
