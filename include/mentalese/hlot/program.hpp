#pragma once

// An expression of the language laid out as the paper writes it: some lets, and then an output.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include <boost/container/static_vector.hpp>

#include <mentalese/expression/builder.hpp>
#include <mentalese/hlot/grammar.hpp>

namespace mentalese::hlot {

/// At most `max_length` values, held in place.
template <class T>
using ShortList = boost::container::static_vector<T, max_length>;

/// One let: a constant, or else a sample from `A` less some earlier variables.
struct Let {
  std::optional<Part> constant{};
  /// The variables subtracted, counted from 0, the last subtraction first.
  ShortList<std::uint8_t> minus{};

  friend bool operator==(const Let&, const Let&) = default;
};

/// One place of the output.
struct Slot {
  bool is_literal = false;
  /// The part of a literal, or else a variable, counted from 0.
  std::uint16_t index = 0;

  friend bool operator==(const Slot&, const Slot&) = default;
  friend bool operator<(Slot a, Slot b) {
    return std::tie(a.is_literal, a.index) < std::tie(b.is_literal, b.index);
  }
};

/// A whole program.
struct Program {
  ShortList<Let> lets{};
  ShortList<Slot> slots{};

  /// The number of its PROGRAM, BODY, PART, SET and SLOT nodes.
  [[nodiscard]] std::size_t size() const {
    std::size_t nodes = 1 + slots.size();
    for (const Let& one : lets) nodes += one.constant ? 2 : 3 + one.minus.size();
    return nodes;
  }

  friend bool operator==(const Program&, const Program&) = default;
};

/// The two flags that go with a program.
struct Theta {
  /// Half of the time, the output is reversed.
  bool orient = false;
  /// `A` holds only the parts of the exemplars.
  bool seen = false;

  friend bool operator==(const Theta&, const Theta&) = default;
};

/// Throws unless there is a let and a slot, each variable is bound, and each part is below `parts`.
inline void check_program(const Program& program, std::size_t parts = max_parts) {
  bool valid = !program.lets.empty() && !program.slots.empty();
  for (std::size_t i = 0; i < program.lets.size(); ++i) {
    const Let& one = program.lets[i];
    valid = valid && (!one.constant || (*one.constant < parts && one.minus.empty()));
    for (const std::size_t variable : one.minus) valid = valid && variable < i;
  }
  for (const Slot slot : program.slots) {
    valid = valid && slot.index < (slot.is_literal ? parts : program.lets.size());
  }
  if (!valid) {
    throw Error("a program needs a let and a slot, and may use only variables bound earlier and ",
                "the ", parts, " parts of the alphabet");
  }
}

namespace detail {

template <class T>
T& grow(ShortList<T>& list) {
  if (list.size() == max_length) {
    throw Error("a program may have at most ", max_length, " lets, slots or subtractions");
  }
  return list.emplace_back();
}

inline Part part_of(const Node& node) {
  if (!(node.number() >= 0 && node.number() < max_parts)) {
    throw Error("no alphabet has a part number ", node.number());
  }
  return static_cast<Part>(node.number());
}

inline std::uint64_t payload_of(Part part) {
  Node node{};
  node.set_number(part);
  return node.payload;
}

}  // namespace detail

/// Lays out an expression of `Language`.
inline Program to_program(const Expression& expression) {
  check_grammar(expression, rule_table<Language>);
  Program program;
  for (const Node& node : expression.nodes()) {
    const auto variable = static_cast<std::uint8_t>(node.payload);
    if (node.rule == Language::constant_part) {
      detail::grow(program.lets).constant = detail::part_of(node);
    } else if (node.rule == Language::sampled_part) {
      detail::grow(program.lets);
    } else if (node.rule == Language::literal_slot) {
      detail::grow(program.slots) = {true, detail::part_of(node)};
    } else if (node.rule == Language::variable_slot) {
      detail::grow(program.slots);
    } else if (node.rule == Language::bound_variable && program.slots.empty()) {
      ShortList<std::uint8_t>& minus = program.lets.back().minus;
      detail::grow(minus) = variable;
      std::rotate(minus.begin(), minus.end() - 1, minus.end());
    } else if (node.rule == Language::bound_variable) {
      program.slots.back().index = variable;
    }
  }
  return program;
}

/// The expression of `Language` that a program stands for.
inline Expression to_expression(const Program& program) {
  check_program(program);
  ExpressionBuilder builder(rule_table<Language>);
  for (const Let& one : program.lets) {
    builder.add(&one == &program.lets.front() ? Language::first_let : Language::next_let);
    if (one.constant) {
      builder.add(Language::constant_part, detail::payload_of(*one.constant));
      continue;
    }
    builder.add(Language::sampled_part);
    for (std::size_t i = 0; i < one.minus.size(); ++i) builder.add(Language::difference);
    builder.add(Language::whole_set);
    for (std::size_t i = one.minus.size(); i-- > 0;) {
      builder.add(Language::bound_variable, one.minus[i]);
    }
  }
  builder.add(Language::output);
  for (const Slot& slot : program.slots) {
    builder.add(&slot == &program.slots.back() ? Language::last_slot : Language::concatenate);
    if (slot.is_literal) {
      builder.add(Language::literal_slot, detail::payload_of(slot.index));
    } else {
      builder.add(Language::variable_slot).add(Language::bound_variable, slot.index);
    }
  }
  return builder.build();
}

/// A program in the paper's notation, on one line:
/// `let x1 = sample(A); let x2 = sample(A - x1); output x1 → x2 → x1`.
inline std::string notation(const Program& program, Theta theta, const Alphabet& alphabet) {
  const auto quoted = [&](Part part) { return join_text('"', alphabet.name(part), '"'); };
  const auto row = [&](auto slot, auto end) {
    std::string text;
    for (; slot != end; ++slot) {
      if (!text.empty()) text += " → ";
      text += slot->is_literal ? quoted(slot->index) : join_text('x', slot->index + 1);
    }
    return text;
  };
  std::string text;
  for (std::size_t i = 0; i < program.lets.size(); ++i) {
    const Let& one = program.lets[i];
    std::string set = theta.seen ? "A_R" : "A";
    for (std::size_t j = one.minus.size(); j-- > 0;) set += join_text(" - x", one.minus[j] + 1);
    text += join_text("let x", i + 1, " = ",
                      one.constant ? quoted(*one.constant) : join_text("sample(", set, ')'), "; ");
  }
  text += "output " + row(program.slots.begin(), program.slots.end());
  return theta.orient ? text + " or " + row(program.slots.rbegin(), program.slots.rend()) : text;
}

}  // namespace mentalese::hlot
