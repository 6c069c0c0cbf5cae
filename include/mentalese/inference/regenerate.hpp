#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/inference/proposal.hpp>

namespace mentalese {

/// Picks a node uniformly, and draws its subtree afresh, in that node's scope and under the caps
/// that remain there. The size cap is part
/// of the target distribution: a draw over it is a rejection. So is one that would more than double
/// or halve an expression, if the larger of the two has over 64 nodes.
class Regenerate {
 public:
  /// What it moves between.
  using hypothesis_type = Expression;

  /// Draws from `pcfg`, or from a rule table's declared weights. They need not be the prior's.
  explicit Regenerate(Pcfg pcfg, std::size_t size_cap = max_size_cap)
      : generator_(std::move(pcfg)), room_(generator_.pcfg(), size_cap), buffer_(size_cap) {}

  /// A whole expression within the cap.
  Expression draw(Random& random) const { return generator_(random, buffer_.size()); }

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) {
    check_grammar(current, generator_.pcfg().table());
    return carry_out(regrow(current, random.below(current.size()), {}, random), current, candidate);
  }

 protected:
  /// Makes `candidate` the edited `current`, with room for any later candidate.
  void apply(const Edit& edit, const Expression& current, Expression& candidate) const {
    candidate.reserve(buffer_.size());
    candidate.assign_replacing(current, edit.position, edit.nodes);
  }

  /// Applies an edit, if there is one, and returns what a `Proposal` does.
  std::optional<double> carry_out(const std::optional<ProposedEdit>& edit,
                                  const Expression& current, Expression& candidate) const {
    if (!edit) return std::nullopt;
    apply(*edit, current, candidate);
    return edit->log_ratio;
  }

  /// What subtrees are drawn from.
  [[nodiscard]] const Generator& generator() const { return generator_; }

  /// The most nodes that the subtree at `position` may have.
  [[nodiscard]] std::size_t room(const Expression& current, std::size_t position) const {
    if (current.size() > buffer_.size()) [[unlikely]] {
      throw Error("the chain is at an expression of ", current.size(),
                  " nodes, which is over the size cap of ", buffer_.size());
    }
    return room_.from(current.size()) - current.size() + current[position].size;
  }

  /// Proposes a random subtree at `position`, which begins with `prefix`.
  std::optional<ProposedEdit> regrow(const Expression& current, std::size_t position,
                                     Subtree prefix, Random& random) {
    const Scope scope = current[position].scope;
    Pcfg::Context context =
        generator_.pcfg().context(current.rule(position).nonterminal, scope.occupancy());
    if (generator_.pcfg().has_caps()) {
      if (!generator_.find_contexts(current, contexts_)) return std::nullopt;
      context = contexts_[position];
    }
    const Subtree fresh = generator_.grow_in(
        context, scope, std::span(buffer_).first(room(current, position)), random, prefix);
    if (fresh.empty()) return std::nullopt;
    return replace(current, position, fresh, generator_.log_probability(fresh, context), context);
  }

  /// Proposes `fresh`, which had the given probability of being drawn, at `position`.
  [[nodiscard]] std::optional<ProposedEdit> replace(const Expression& current, std::size_t position,
                                                    Subtree fresh, double log_probability,
                                                    Pcfg::Context context = 0) const {
    const Subtree old = current.subtree(position);
    const std::size_t size = current.size() - old.size() + fresh.size();
    // Detailed balance needs room for the move back.
    if (same_nodes(old, fresh) || room_.from(size) < current.size()) return std::nullopt;
    return ProposedEdit{{position, fresh},
                        generator_.log_probability(old, context) - log_probability +
                            log_size_[current.size()] - log_size_[size]};
  }

 private:
  Generator generator_;
  detail::MoveRoom room_;
  std::vector<Node> buffer_;
  const double* log_size_ = detail::small_logs();
  std::vector<Pcfg::Context> contexts_;
};

}  // namespace mentalese
