#pragma once

// The language of Overlan, Jacobs and Piantadosi (2016), as reconstructed from their Figure 4.

#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include <mentalese/evaluate/delayed_draws.hpp>
#include <mentalese/grammar/compile.hpp>
#include <mentalese/grammar/constant.hpp>
#include <mentalese/hlot/alphabet.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese::hlot {
namespace detail {

// Admits a part of any alphabet. `capped_grammar` knows the one in use.
struct AnyPart {
  static int sample(Random& random) { return static_cast<int>(random.below(max_parts)); }
  static double log_probability(int part) {
    const bool known = part >= 0 && part < static_cast<int>(max_parts);
    return known ? -std::log(static_cast<double>(max_parts)) : impossible;
  }
};

// The values of a program that chooses each part as it samples it.
struct Chosen {
  using Part = hlot::Part;
  using Set = PartSet;
  using Row = Object;
  using Source = Chance;

  static Set without(Set set, Part part) { return set & ~only(part); }
  static std::optional<Part> sample(Set set, Chance& chance) {
    Object members;
    for (Part part = 0; part < max_parts; ++part) {
      if ((set & only(part)) != 0) members.push_back(part);
    }
    return chance.sample(members);
  }
};

// Those of a program that leaves the choice to the observation.
struct Delayed {
  using Part = DrawnSymbol;
  using Set = DrawnSet;
  using Row = DrawnRow;
  using Source = DelayedDraws;

  static Set without(Set set, Part part) { return set - part; }
  static Part sample(Set set, DelayedDraws& draws) { return draws.sample(set); }
};

template <class Values>
struct LanguageOver {
 private:
  using P = typename Values::Part;
  using S = typename Values::Set;
  using R = typename Values::Row;

  static R prepend(P first, R rest) {
    rest.insert(rest.begin(), first);
    return rest;
  }

 public:
  struct Start : nonterminal<R, "PROGRAM"> {};
  struct Body : nonterminal<R, "BODY"> {};
  struct Row : nonterminal<R, "ROW"> {};
  struct Slot : nonterminal<P, "SLOT"> {};
  struct Value : nonterminal<P, "PART"> {};
  struct Variable : nonterminal<P, "VARIABLE"> {};
  struct Set : nonterminal<S, "SET"> {};

  /// The position of each rule below.
  enum Rule : RuleId {
    first_let,
    next_let,
    output,
    concatenate,
    last_slot,
    literal_slot,
    variable_slot,
    constant_part,
    sampled_part,
    difference,
    whole_set,
    bound_variable
  };

  using start = Start;
  static constexpr auto rules = mentalese::rules(
      let<Variable, Body, Value, Start>(), let<Variable, Body, Value>(),
      rule<"output", Body(Row)>([](R row) { return row; }),
      rule<"concatenate", Row(Slot, Row)>(
          [](P first, R rest) { return prepend(first, std::move(rest)); }),
      rule<"last", Row(Slot)>([](P part) { return R{part}; }), constant<"literal", Slot>(AnyPart{}),
      unit<Slot, Variable>(), constant<"constant", Value>(AnyPart{}),
      rule<"sample", Value(Set, service<typename Values::Source>)>(
          [](S set, typename Values::Source& source) { return Values::sample(set, source); }),
      rule<"minus", Set(Set, Variable)>([](S set, P part) { return Values::without(set, part); }),
      rule<"A", Set(input<PartSet>)>([](PartSet all) { return S{all}; }), variable<Variable>());
};

}  // namespace detail

/// Programs that bind some parts, and then put them in a row. The input is the set `A`. A part is a
/// `DrawnSymbol`, a set a `DrawnSet` and a row a `DrawnRow`, so `row_distribution` runs a program
/// once. The rules' probabilities, the caps and the length of a row are chosen at run time, in
/// `capped_grammar`.
struct Rules : detail::LanguageOver<detail::Delayed> {};

/// The same rules over a `Part`, a `PartSet` and an `Object`, with `service<Chance>`, for
/// `sample_output` and `output_distribution`.
struct Language : detail::LanguageOver<detail::Chosen> {};

}  // namespace mentalese::hlot
