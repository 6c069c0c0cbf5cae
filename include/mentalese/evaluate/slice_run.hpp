#pragma once

// One evaluation of an expression on one block of inputs.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <mentalese/evaluate/requirements.hpp>
#include <mentalese/evaluate/slice_plan.hpp>
#include <mentalese/evaluate/slice_tables.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/check.hpp>

namespace mentalese::detail {

// Expands a Boolean function over masks, one argument at a time. The calls have constant
// arguments, so the compiler folds them away and `and` becomes one instruction.
template <class Function, std::size_t Arity, class... Known>
[[gnu::always_inline]] inline Mask expand_over_masks(const Function& function,
                                                     const std::array<Mask, Arity>& masks,
                                                     Known... known) {
  if constexpr (sizeof...(Known) == Arity) {
    return function(known...) ? ~Mask{} : Mask{};
  } else {
    const Mask mask = masks[sizeof...(Known)];
    return (mask & expand_over_masks(function, masks, known..., true)) |
           (~mask & expand_over_masks(function, masks, known..., false));
  }
}

template <class A>
constexpr auto as_argument(bool value) {
  if constexpr (Argument<A>::role == Role::lazy) {
    return [value] { return value; };
  } else {
    return value;
  }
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

template <class G, class Input>
class SliceRun {
 public:
  // The tables may be of any rules whose origins are in `G`.
  explicit SliceRun(const SliceTables& tables) : tables_(tables), ops_(tables.ops.data()) {
    for (std::size_t type = 0; type < table_storage<G>.variable_types; ++type) {
      slots_[type][0].binding = tables.arguments[type];
    }
  }

  static constexpr bool uses(Slicing slicing) {
    return std::ranges::any_of(plan,
                               [=](const SliceRule& rule) { return rule.slicing == slicing; });
  }

  // Literals, which are most nodes, are handled in the caller without a call.
  [[gnu::always_inline]] Mask truth(const Node* node) {
    node = skip_units(node);
    if constexpr (uses(Slicing::application)) {
      if (op(node).slicing == Slicing::application) {
        const Node* function = node + 1;
        return predicate(function, combination(node, 1, function + function->size));
      }
    }
    return compound(node);
  }

  // Evaluates the part at `at`, and notes for each part under it where it matters to its parent.
  Mask cache_part(const Node* nodes, std::size_t at, Part* parts, std::uint16_t* holders) {
    const Node* node = nodes + at;
    holders[at] = static_cast<std::uint16_t>(at);
    if (op(node).slicing == Slicing::unit) {
      parts[at + 1].matters = ~Mask{};
      parts[at + 1].parent = static_cast<std::uint16_t>(at);
      return parts[at].value = cache_part(nodes, at + 1, parts, holders);
    }
    if constexpr (uses(Slicing::connective)) {
      if (op(node).slicing == Slicing::connective) {
        return parts[at].value =
                   dispatch<Mask>(ConnectiveRules{}, op(node).origin, [&](auto id) -> Mask {
                     std::array<Mask, rules[id()].arity> masks;
                     std::array<std::size_t, rules[id()].arity> children;
                     for (std::size_t i = 0, child = at + 1; i < masks.size();
                          child += nodes[child].size) {
                       children[i] = child;
                       masks[i++] = cache_part(nodes, child, parts, holders);
                     }
                     const Mask value = combine<id()>(masks);
                     for (std::size_t i = 0; i < masks.size(); ++i) {
                       auto flipped = masks;
                       flipped[i] = ~masks[i];
                       parts[children[i]].matters = value ^ combine<id()>(flipped);
                       parts[children[i]].parent = static_cast<std::uint16_t>(at);
                     }
                     return value;
                   });
      }
    }
    return parts[at].value = truth(node);
  }

 private:
  static constexpr const auto& plan = slice_plan<G, Input>;
  static constexpr const auto& rules = table_storage<G>.rules;

  template <class Id>
  using is_connective = mp::mp_bool<plan[Id::value].slicing == Slicing::connective>;
  using ConnectiveRules = rules_where<G, mp::mp_quote<is_connective>>;

  struct Slot {
    Mask mask;
    std::uint32_t binding;
    bool was_read;
  };

  [[nodiscard]] const SliceOp& op(const Node* node) const { return ops_[node->rule]; }

  const Node* skip_units(const Node* node) const {
    if constexpr (uses(Slicing::unit)) {
      while (op(node).slicing == Slicing::unit) ++node;
    }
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

  [[nodiscard]] Mask entry(std::size_t index) const { return tables_.entries[index].mask; }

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
    if constexpr (uses(Slicing::connective)) {
      if (slicing == Slicing::connective) {
        return dispatch<Mask>(ConnectiveRules{}, op(node).origin, [&](auto id) -> Mask {
          return this->template connective<id()>(node + 1);
        });
      }
    }
    if constexpr (uses(Slicing::quantifier)) {
      if (slicing == Slicing::quantifier) return quantifier(node);
    }
    if constexpr (uses(Slicing::let)) {
      if (slicing == Slicing::let) return let(node);
      if (slicing == Slicing::variable) return read(node).mask;
    }
    return entry(op(node).first + combination(node, 0, node + 1));
  }

  template <std::size_t Id>
  [[gnu::always_inline]] Mask connective(const Node* child) {
    std::array<Mask, rules[Id].arity> masks;
    for (Mask& mask : masks) {
      mask = truth(child);
      child += child->size;
    }
    return combine<Id>(masks);
  }

  template <std::size_t Id, std::size_t Arity>
  [[gnu::always_inline]] static Mask combine(const std::array<Mask, Arity>& masks) {
    return [&]<class... Arguments>(TypeList<Arguments...>) {
      const auto function = [](auto... values) {
        return static_cast<bool>(rule_at<G, Id>.function(as_argument<Arguments>(values)...));
      };
      return expand_over_masks(function, masks);
    }(typename rule_t<G, Id>::arguments{});
  }

  Mask let(const Node* node) {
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
    if (op(node).stride > 0) {
      at += op(node).stride * column(test);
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
  std::size_t work_ = 0;
  // By type, then depth. Left uninitialised: a binder writes a slot before any variable reads it.
  std::array<std::array<Slot, Scope::max_variables + 1>,
             std::max<std::size_t>(1, table_storage<G>.variable_types)>
      slots_;
};

}  // namespace mentalese::detail
