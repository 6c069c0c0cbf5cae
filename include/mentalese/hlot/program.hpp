#pragma once

// Programs as the paper writes them: some lets, and then an output.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/hlot/grammar.hpp>

namespace mentalese::hlot {

/// The two flags that go with a program.
struct Theta {
  /// Half of the time, the output is reversed.
  bool orient = false;
  /// `A` holds only the parts of the exemplars.
  bool seen = false;

  friend bool operator==(const Theta&, const Theta&) = default;
};

/// One let: a constant, or else a sample from `A` less some earlier variables.
struct Let {
  std::optional<Part> constant{};
  /// The variables subtracted, in order, counted from 0.
  std::vector<std::size_t> minus{};
};

/// One place of the output.
struct Slot {
  bool is_literal = false;
  /// The part of a literal, or else a variable, counted from 0.
  std::size_t index = 0;

  friend bool operator==(const Slot&, const Slot&) = default;
};

/// The expression of `Rules` that has these lets and slots. Throws unless there is a let and a
/// slot, and each variable is bound.
inline Expression program_of(std::span<const Let> lets, std::span<const Slot> slots) {
  const auto payload = [](std::size_t part) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(part));
  };
  ExpressionBuilder builder(rule_table<Rules>);
  for (const Let& one : lets) {
    builder.add(&one == &lets.front() ? Rules::first_let : Rules::next_let);
    if (one.constant) {
      builder.add(Rules::constant_part, payload(*one.constant));
      continue;
    }
    builder.add(Rules::sampled_part);
    for (std::size_t i = 0; i < one.minus.size(); ++i) builder.add(Rules::difference);
    builder.add(Rules::whole_set);
    for (const std::size_t variable : one.minus) builder.add(Rules::bound_variable, variable);
  }
  builder.add(Rules::output);
  for (const Slot& slot : slots) {
    builder.add(&slot == &slots.back() ? Rules::last_slot : Rules::concatenate);
    if (slot.is_literal) {
      builder.add(Rules::literal_slot, payload(slot.index));
    } else {
      builder.add(Rules::variable_slot).add(Rules::bound_variable, slot.index);
    }
  }
  return builder.build();
}

namespace detail {

struct Layout {
  std::vector<Let> lets;
  std::vector<Slot> slots;
};

// The inverse of `program_of`.
inline Layout layout_of(const Expression& program) {
  check_grammar(program, rule_table<Rules>);
  Layout layout;
  auto& [lets, slots] = layout;
  for (const Node& node : program.nodes()) {
    const auto part = [&] {
      return static_cast<Part>(std::clamp<double>(node.number(), 0, max_parts));
    };
    if (node.rule == Rules::constant_part) lets.push_back({part()});
    if (node.rule == Rules::sampled_part) lets.emplace_back();
    if (node.rule == Rules::literal_slot) slots.push_back({true, part()});
    if (node.rule == Rules::variable_slot) slots.emplace_back();
    if (node.rule != Rules::bound_variable) continue;
    (slots.empty() ? lets.back().minus.emplace_back() : slots.back().index) = node.payload;
  }
  return layout;
}

}  // namespace detail

/// An expression of `Rules` in the paper's notation, on one line:
/// `let x1 = sample(A); let x2 = sample(A - x1); output x1 → x2 → x1`.
inline std::string notation(const Expression& program, Theta theta, const Alphabet& alphabet) {
  const auto quoted = [&](std::size_t part) {
    return join_text('"', alphabet.name(static_cast<Part>(part)), '"');
  };
  const auto row = [&](auto slot, const auto& end) {
    std::string text;
    for (; slot != end; ++slot) {
      if (!text.empty()) text += " → ";
      text += slot->is_literal ? quoted(slot->index) : join_text('x', slot->index + 1);
    }
    return text;
  };
  const auto [lets, slots] = detail::layout_of(program);
  std::string text;
  for (std::size_t i = 0; const Let& one : lets) {
    std::string set = theta.seen ? "A_R" : "A";
    for (const std::size_t variable : one.minus) set += join_text(" - x", variable + 1);
    text += join_text("let x", ++i, " = ",
                      one.constant ? quoted(*one.constant) : join_text("sample(", set, ')'), "; ");
  }
  text += "output " + row(slots.begin(), slots.end());
  return theta.orient ? text + " or " + row(slots.rbegin(), slots.rend()) : text;
}

}  // namespace mentalese::hlot
