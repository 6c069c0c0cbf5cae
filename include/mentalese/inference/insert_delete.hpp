#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/inference/local_moves.hpp>
#include <mentalese/inference/proposal.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Picks a node uniformly. Half the time it wraps the subtree in a new parent, whose other children
/// are drawn afresh: `A` becomes `(and A B)`. Otherwise it does the reverse. The parent is any rule
/// with a child of its own nonterminal. A binder is deleted only if its variable goes with it.
class InsertDelete {
 public:
  /// What it moves between.
  using hypothesis_type = Expression;

  /// Takes what `Regenerate` takes. In a mixture the two need the same size cap.
  explicit InsertDelete(const Pcfg& pcfg, std::size_t size_cap = max_size_cap);

  /// A whole expression within the cap.
  Expression draw(Random& random) const { return generator_(random, buffer_.size()); }

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random);

 private:
  // Each insertion is paired with the one deletion, at the same position and slot, that undoes it.
  // So the ratio needs no sum over the other ways to the same expression, and the slot cancels.
  struct Move {
    Subtree nodes;
    double log_ratio;
  };

  [[nodiscard]] const RuleTable& table() const { return generator_.pcfg().table(); }

  std::optional<Move> wrap(Subtree old, std::span<Node> room, Random& random) const;

  std::optional<Move> unwrap(const Expression& current, std::size_t position, std::span<Node> room,
                             Random& random) const;

  // The log probability of drawing this parent, and its children other than the one at `slot`.
  [[nodiscard]] double log_wrapping(Subtree nodes, std::size_t slot) const;

  // The result is empty if it does not fit, or uses a variable that is gone.
  [[nodiscard]] Subtree transplant(Subtree nodes, Scope to, std::span<Node> room) const;

  Generator generator_;
  detail::MoveRoom room_;
  std::vector<std::vector<RuleId>> parents_;     // by nonterminal
  std::vector<std::vector<std::size_t>> slots_;  // by rule: the children of its own nonterminal
  std::vector<Node> buffer_;
};

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <cmath>
#include <cstdint>

namespace mentalese {

MENTALESE_INLINE InsertDelete::InsertDelete(const Pcfg& pcfg, std::size_t size_cap)
    : generator_(pcfg.without_caps()),
      room_(generator_.pcfg(), size_cap),
      parents_(table().nonterminals.size()),
      slots_(table().rules.size()) {
  buffer_.resize(size_cap);
  for (std::size_t id = 0; id < slots_.size(); ++id) {
    const RuleInfo& rule = table().rules[id];
    for (std::size_t slot = 0; slot < rule.arity; ++slot) {
      if (rule.children()[slot].nonterminal == rule.nonterminal) slots_[id].push_back(slot);
    }
    if (!slots_[id].empty()) parents_[rule.nonterminal].push_back(static_cast<RuleId>(id));
  }
}

MENTALESE_INLINE std::optional<double> InsertDelete::operator()(const Expression& current,
                                                                Expression& candidate,
                                                                Random& random) {
  check_grammar(current, table());
  if (current.size() > buffer_.size()) [[unlikely]] {
    throw Error("an expression of ", current.size(),
                " nodes is over the insert/delete size cap of ", buffer_.size());
  }
  const std::size_t position = random.below(current.size());
  const Subtree old = current.subtree(position);
  const auto room =
      std::span(buffer_).first(room_.from(current.size()) - current.size() + old.size());
  const std::optional<Move> move =
      random.flip() ? wrap(old, room, random) : unwrap(current, position, room, random);
  // Detailed balance needs room for the move back.
  if (!move || room_.from(current.size() - old.size() + move->nodes.size()) < current.size()) {
    return std::nullopt;
  }
  candidate.reserve(buffer_.size());
  candidate.assign_replacing(current, position, move->nodes);
  return move->log_ratio +
         std::log(static_cast<double>(current.size()) / static_cast<double>(candidate.size()));
}

MENTALESE_INLINE std::optional<InsertDelete::Move> InsertDelete::wrap(Subtree old,
                                                                      std::span<Node> room,
                                                                      Random& random) const {
  const Scope scope = old.front().scope;
  const std::vector<RuleId>& parents = parents_[table().rules[old.front().rule].nonterminal];
  const double total = detail::total_probability(generator_.pcfg(), parents, scope);
  if (total == 0 || room.size() == old.size()) return std::nullopt;
  const RuleId parent = detail::draw_rule(generator_.pcfg(), parents, scope, total, random);
  const std::size_t slot = slots_[parent][random.below(slots_[parent].size())];
  const auto children = table().rules[parent].children();
  std::size_t size = 1;
  for (std::size_t i = 0; i < children.size(); ++i) {
    const Scope inner = scope + children[i].binds;
    const Subtree child =
        i == slot ? transplant(old, inner, room.subspan(size))
                  : generator_.grow(children[i].nonterminal, inner, room.subspan(size), random);
    if (child.empty()) return std::nullopt;
    size += child.size();
  }
  room[0] = {parent, static_cast<std::uint16_t>(size), scope, 0};
  return Move{room.first(size), -log_wrapping(room.first(size), slot)};
}

MENTALESE_INLINE std::optional<InsertDelete::Move> InsertDelete::unwrap(const Expression& current,
                                                                        std::size_t position,
                                                                        std::span<Node> room,
                                                                        Random& random) const {
  const std::vector<std::size_t>& slots = slots_[current[position].rule];
  if (slots.empty()) return std::nullopt;
  const std::size_t slot = slots[random.below(slots.size())];
  const Subtree kept =
      transplant(current.subtree(current.child(position, slot)), current[position].scope, room);
  if (kept.empty()) return std::nullopt;
  return Move{kept, log_wrapping(current.subtree(position), slot)};
}

MENTALESE_INLINE double InsertDelete::log_wrapping(Subtree nodes, std::size_t slot) const {
  const Node& parent = nodes.front();
  const std::vector<RuleId>& parents = parents_[table().rules[parent.rule].nonterminal];
  std::size_t start = 1;
  for (; slot > 0; --slot) start += nodes[start].size;
  return generator_.log_probability(nodes.first(start)) +
         generator_.log_probability(nodes.subspan(start + nodes[start].size)) -
         std::log(detail::total_probability(generator_.pcfg(), parents, parent.scope));
}

MENTALESE_INLINE Subtree InsertDelete::transplant(Subtree nodes, Scope to,
                                                  std::span<Node> room) const {
  const auto same_depth = [](const Node& node, std::size_t, std::size_t) { return node.payload; };
  return detail::transplant(table(), nodes, to, room, same_depth);
}

}  // namespace mentalese

#endif
