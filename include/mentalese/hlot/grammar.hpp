#pragma once

// The language of Overlan, Jacobs and Piantadosi (2016), as reconstructed from their Figure 4.

#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include <mentalese/evaluate/chance.hpp>
#include <mentalese/grammar/compile.hpp>
#include <mentalese/grammar/constant.hpp>
#include <mentalese/hlot/alphabet.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese::hlot {
namespace detail {

// Admits a part of any alphabet. `ProgramPrior` knows the one in use.
struct AnyPart {
  static int sample(Random& random) { return static_cast<int>(random.below(max_parts)); }
  static double log_probability(int part) {
    const bool known = part >= 0 && part < static_cast<int>(max_parts);
    return known ? -std::log(static_cast<double>(max_parts)) : impossible;
  }
};

inline std::optional<Part> sample_part(PartSet set, Chance& chance) {
  Object members;
  for (Part part = 0; part < max_parts; ++part) {
    if ((set & only(part)) != 0) members.push_back(part);
  }
  return chance.sample(members);
}

inline Object prepend(Part first, Object rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

}  // namespace detail

/// Programs that bind some parts, and then put them in a row. The input is the set `A`. The rules'
/// probabilities, the caps and the length of a row are chosen at run time, in `ProgramPrior`.
struct Language {
  struct Start : nonterminal<Object, "PROGRAM"> {};
  struct Body : nonterminal<Object, "BODY"> {};
  struct Row : nonterminal<Object, "ROW"> {};
  struct Slot : nonterminal<Part, "SLOT"> {};
  struct Value : nonterminal<Part, "PART"> {};
  struct Variable : nonterminal<Part, "VARIABLE"> {};
  struct Set : nonterminal<PartSet, "SET"> {};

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
      rule<"output", Body(Row)>([](Object row) { return row; }),
      rule<"concatenate", Row(Slot, Row)>(
          [](Part first, Object rest) { return detail::prepend(first, std::move(rest)); }),
      rule<"last", Row(Slot)>([](Part part) { return Object{part}; }),
      constant<"literal", Slot>(detail::AnyPart{}), unit<Slot, Variable>(),
      constant<"constant", Value>(detail::AnyPart{}),
      rule<"sample", Value(Set, service<Chance>)>(
          [](PartSet set, Chance& chance) { return detail::sample_part(set, chance); }),
      rule<"minus", Set(Set, Variable)>([](PartSet set, Part part) { return set & ~only(part); }),
      rule<"A", Set(input<PartSet>)>([](PartSet all) { return all; }), variable<Variable>());
};

}  // namespace mentalese::hlot
