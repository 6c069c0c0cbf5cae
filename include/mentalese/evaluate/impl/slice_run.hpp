#pragma once

// One evaluation of an expression on one block of inputs.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <mentalese/evaluate/slice_tables.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::detail {

// A connective of one child or two, given its entries.
inline Mask connect(const SliceTables::Entry* terms, Mask a, Mask b) {
  return terms[0].mask ^ (a & terms[1].mask) ^ (b & (terms[2].mask ^ (a & terms[3].mask)));
}

// Applies a quantifier, given `passes(binding)`. Counts are kept in binary, a mask for each digit.
template <class Passes>
Mask quantify(const Domain& domain, const Passes& passes) {
  Mask result{};
  if (domain.shortcut != Domain::Shortcut::none) {
    const Mask flip = domain.shortcut == Domain::Shortcut::all ? ~Mask{} : Mask{};
    for (const auto& member : domain.members)
      result |= (passes(member.binding) ^ flip) & member.present;
    return result ^ flip;
  }
  std::array<Mask, 32> digits;
  const auto width = static_cast<std::size_t>(std::bit_width(domain.members.size()));
  for (std::size_t digit = 0; digit < width; ++digit) digits[digit] = Mask{};
  for (const auto& member : domain.members) {
    Mask carry = passes(member.binding) & member.present;
    for (std::size_t digit = 0; digit < width; ++digit) {
      digits[digit] ^= carry;
      carry &= ~digits[digit];
    }
  }
  for (std::size_t count = 0; count < domain.answers.size(); ++count) {
    Mask matching = domain.answers[count].holds;
    for (std::size_t digit = 0; digit < width; ++digit) {
      matching &= digits[digit] ^ (((count >> digit) & 1U) - 1U);
    }
    result |= matching;
  }
  return result;
}

// Nested quantifiers take exponential time, so there is a limit to the bodies evaluated.
inline constexpr std::size_t max_quantifier_work = 50'000'000;

class SliceRun {
 public:
  explicit SliceRun(const SliceTables& tables)
      : tables_(tables), ops_(tables.ops.data()), entries_(tables.entries.data()) {
    for (std::size_t type = 0; type < Scope::max_types; ++type)
      slots_[type][0].binding = tables.arguments[type];
  }

  // Literals, which are most nodes, are handled in the caller without a call.
  [[gnu::always_inline]] Mask truth(const Node* node) {
    node = skip_units(node);
    if (op(node).slicing != Slicing::application) return compound(node);
    const Node* function = node + 1;
    return predicate(function, combination(node, 1, function + function->size));
  }

 private:
  struct Slot {
    Mask mask;
    std::uint32_t binding;
    bool was_read;
  };

  [[nodiscard]] const SliceOp& op(const Node* node) const { return ops_[node->rule]; }

  const Node* skip_units(const Node* node) const {
    while (op(node).slicing == Slicing::unit) ++node;
    return node;
  }

  const Slot& read(const Node* variable) {
    Slot& slot = slots_[op(variable).type][variable->payload];
    slot.was_read = true;
    return slot;
  }

  Slot& new_slot(const Node* binder) {
    const std::size_t type = op(binder).type;
    return slots_[type][binder->scope.count(type)];
  }

  [[nodiscard]] Mask entry(std::size_t index) const { return entries_[index].mask; }

  [[gnu::always_inline]] std::uint32_t column(const Node* node) {
    if (op(node).slicing == Slicing::variable) return read(node).binding;
    return op(node).first + (node->size == 1 ? 0 : operand_combination(node));
  }

  // Numbers the columns of a node's children from the one given, the last varying fastest.
  [[gnu::always_inline]] std::uint32_t combination(const Node* node, std::size_t index,
                                                   const Node* child) {
    std::uint32_t number = index < op(node).arity ? column(child) : 0;
    while (++index < op(node).arity) {
      child += child->size;
      number = number * op(child).columns + column(child);
    }
    return number;
  }

  std::uint32_t operand_combination(const Node* node) { return combination(node, 0, node + 1); }

  [[gnu::always_inline]] Mask predicate(const Node* node, std::uint32_t arguments) {
    node = skip_units(node);
    if (op(node).slicing == Slicing::test && node->size == 1) [[likely]] {
      return entry(op(node).first + arguments);
    }
    return compound_predicate(node, arguments);
  }

  Mask compound_predicate(const Node* node, std::uint32_t arguments) {
    if (op(node).slicing == Slicing::variable) return entry(read(node).binding + arguments);
    if (op(node).slicing == Slicing::lambda) {
      new_slot(node).binding = arguments;
      return truth(node + 1);
    }
    return entry(op(node).first + operand_combination(node) * op(node).stride + arguments);
  }

  Mask compound(const Node* node) {
    const Slicing slicing = op(node).slicing;
    if (slicing == Slicing::connective) {
      if (op(node).arity > 2) [[unlikely]]
        return wide_connective(node);
      const Node* second = node + 1 + node[1].size;
      const Mask a = truth(node + 1);
      return connect(entries_ + op(node).first, a, op(node).arity == 2 ? truth(second) : a);
    }
    if (slicing == Slicing::test) return entry(op(node).first + combination(node, 0, node + 1));
    if (slicing == Slicing::quantifier) return quantifier(node);
    return slicing == Slicing::let ? let(node) : read(node).mask;
  }

  [[gnu::noinline]] Mask wide_connective(const Node* node) {
    std::array<Mask, max_arity> masks;
    const Node* child = node + 1;
    for (std::size_t i = 0; i < op(node).arity; ++i, child += child->size) masks[i] = truth(child);
    return expand(op(node).first, masks.data(), op(node).arity);
  }

  [[nodiscard]] Mask expand(std::size_t first, const Mask* masks, std::size_t count) const {
    if (count-- == 2) return connect(entries_ + first, masks[0], masks[1]);
    return expand(first, masks, count) ^
           (masks[count] & expand(first + (1U << count), masks, count));
  }

  [[gnu::noinline]] Mask let(const Node* node) {
    const Node* value = node + 1;
    if (op(node).binds_itself) {
      const Mask mask = truth(value);
      new_slot(node).mask = mask;
    } else {
      const std::uint32_t binding = column(value);
      new_slot(node).binding = binding;
    }
    return truth(value + value->size);
  }

  [[gnu::noinline]] Mask quantifier(const Node* node) {
    const Node* test = node + 1;
    std::uint32_t at = op(node).first;
    if (op(node).domains > 0) {
      at += op(node).domains * column(test);
      test += test->size;
    }
    if (test + test->size != node + node->size) at += column(test + test->size);
    const Domain& domain = tables_.domains[at];
    if (op(node).binds_itself) return quantify_body(domain, node, test);
    test = skip_units(test);
    if (op(test).slicing == Slicing::lambda) return quantify_body(domain, test, test + 1);
    return quantify(domain, [&](std::uint32_t member) { return predicate(test, member); });
  }

  Mask quantify_body(const Domain& domain, const Node* binder, const Node* test) {
    work_ += domain.members.size();
    if (work_ > max_quantifier_work) [[unlikely]] {
      throw Error("the expression nests too many quantifiers: it needs more than the limit of ",
                  max_quantifier_work, " evaluations of their bodies; lower the size cap");
    }
    Slot& slot = new_slot(binder);
    slot.was_read = true;
    Mask body{};
    // Nothing short-circuits, so a body that ignored its variable once always will.
    return quantify(domain, [&](std::uint32_t member) {
      if (std::exchange(slot.was_read, false)) {
        slot.binding = member;
        body = truth(test);
      }
      return body;
    });
  }

  const SliceTables& tables_;
  const SliceOp* ops_;
  const SliceTables::Entry* entries_;
  std::size_t work_ = 0;
  // By type, then depth. Left uninitialised: a binder writes a slot before any variable reads it.
  std::array<std::array<Slot, Scope::max_variables + 1>, Scope::max_types> slots_;
};

}  // namespace mentalese::detail
