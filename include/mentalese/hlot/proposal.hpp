#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <mentalese/hlot/prior.hpp>

namespace mentalese::hlot {

/// Moves between programs. Most steps regenerate one node from the prior, in its scope and under
/// its remaining caps. That alone can drop a let only by redrawing the whole output, so other steps
/// insert or delete an unused let, swap two lets, or reverse the output.
class ProgramProposal {
 public:
  /// What it moves between: expressions of `Language`.
  using hypothesis_type = Expression;

  /// Gives regeneration the share `regeneration_share` of the steps.
  explicit ProgramProposal(const ProgramPrior& prior, double regeneration_share = 0.7)
      : prior_(prior), share_(regeneration_share) {
    if (!(share_ > 0 && share_ <= 1)) {
      throw Error("regeneration's share of steps must be above 0 and at most 1, but is ", share_);
    }
  }

  /// A draw from the prior.
  Expression draw(Random& random) const {
    Program program;
    prior_.complete(program, random);
    return to_expression(program);
  }

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) const {
    const Program before = to_program(current);
    Program after = before;
    const std::optional<double> log_ratio =
        random.flip(share_) ? regenerate(before, after, random) : rearrange(after, random);
    if (!log_ratio || after == before) return std::nullopt;
    candidate = to_expression(after);
    return log_ratio;
  }

 private:
  template <class Visit>
  static void for_each_use(Program& program, const Visit& visit) {
    for (Let& one : program.lets) {
      for (std::uint8_t& variable : one.minus) visit(variable);
    }
    for (Slot& slot : program.slots) {
      if (!slot.is_literal) visit(slot.index);
    }
  }

  // Everything outside the node is shared, so the two draws' odds are those of the whole programs.
  std::optional<double> regenerate(const Program& before, Program& after, Random& random) const {
    redraw_node(after, random.below(before.size()), random);
    if (after == before) return std::nullopt;
    return prior_.log_probability(before) - prior_.log_probability(after) +
           std::log(static_cast<double>(before.size()) / static_cast<double>(after.size()));
  }

  // Nodes are counted as the slots, then each PROGRAM or BODY, then each let's PART and SETs.
  void redraw_node(Program& program, std::size_t node, Random& random) const {
    if (node < program.slots.size()) {
      program.slots[node] = prior_.draw_slot(program.lets.size(), random);
      return;
    }
    node -= program.slots.size();
    if (node <= program.lets.size()) {
      program.lets.resize(node);
      prior_.complete(program, random);
      return;
    }
    node -= program.lets.size() + 1;
    const auto nodes_of = [](const Let& one) { return one.constant ? 1 : 2 + one.minus.size(); };
    std::size_t scope = 0;
    while (node >= nodes_of(program.lets[scope])) node -= nodes_of(program.lets[scope++]);
    if (node == 0) {
      program.lets[scope] = prior_.draw_let(scope, random);
    } else {
      program.lets[scope].minus.resize(node - 1);
      prior_.complete(program.lets[scope], scope, random);
    }
  }

  std::optional<double> rearrange(Program& program, Random& random) const {
    const std::size_t move = random.below(7);
    if (move < 2) return insert_let(program, random);
    if (move < 4) return delete_let(program, random);
    if (move < 6) return swap_lets(program, random);
    std::reverse(program.slots.begin(), program.slots.end());
    return 0;
  }

  // There are as many places to insert as there are lets to delete afterwards, so those cancel.
  std::optional<double> insert_let(Program& program, Random& random) const {
    if (program.lets.size() == max_length) return std::nullopt;
    const std::size_t at = random.below(program.lets.size() + 1);
    for_each_use(program, [&](auto& variable) {
      if (variable >= at) ++variable;
    });
    const Let fresh = prior_.draw_let(at, random);
    program.lets.insert(program.lets.nth(at), fresh);
    return -std::log(prior_.probability(fresh, at));
  }

  std::optional<double> delete_let(Program& program, Random& random) const {
    const std::size_t at = random.below(program.lets.size());
    bool needed = program.lets.size() == 1;
    for_each_use(program, [&](auto& variable) {
      needed = needed || variable == at;
      if (variable > at) --variable;
    });
    if (needed) return std::nullopt;
    const double log_ratio = std::log(prior_.probability(program.lets[at], at));
    program.lets.erase(program.lets.nth(at));
    return log_ratio;
  }

  static std::optional<double> swap_lets(Program& program, Random& random) {
    if (program.lets.size() == 1) return std::nullopt;
    const auto first = static_cast<std::uint8_t>(random.below(program.lets.size() - 1));
    const auto second = static_cast<std::uint8_t>(first + 1);
    const auto& minus = program.lets[second].minus;
    if (std::find(minus.begin(), minus.end(), first) != minus.end()) return std::nullopt;
    std::swap(program.lets[first], program.lets[second]);
    for_each_use(program, [&](auto& variable) {
      if (variable == first || variable == second) variable = variable == first ? second : first;
    });
    return 0;
  }

  ProgramPrior prior_;
  double share_;
};

}  // namespace mentalese::hlot
