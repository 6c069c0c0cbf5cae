#pragma once

#include <algorithm>
#include <optional>

#include <mentalese/hlot/prior.hpp>
#include <mentalese/inference/capped_moves.hpp>

namespace mentalese::hlot {

/// Moves between programs: `CappedRegenerate`, `LetMoves`, and reversing the output, which under
/// `orient` changes nothing.
class ProgramProposal {
 public:
  /// What it moves between: expressions of `Language`.
  using hypothesis_type = Expression;

  /// Gives regeneration the share `regeneration_share` of the steps.
  explicit ProgramProposal(const ProgramPrior& prior, double regeneration_share = 0.7)
      : regenerate_(prior.grammar(), max_expression_size),
        lets_(prior.grammar(), max_expression_size),
        share_(regeneration_share) {
    if (!(share_ > 0 && share_ <= 1)) {
      throw Error("regeneration's share of steps must be above 0 and at most 1, but is ", share_);
    }
  }

  /// A draw from the prior.
  Expression draw(Random& random) const { return regenerate_.draw(random); }

  /// Proposes, as `Proposal` describes.
  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) const {
    if (random.flip(share_)) return regenerate_(current, candidate, random);
    if (random.below(7) > 0) return lets_(current, candidate, random);
    Program program = to_program(current);
    std::reverse(program.slots.begin(), program.slots.end());
    candidate = to_expression(program);
    return candidate == current ? std::nullopt : std::optional(0.0);
  }

 private:
  CappedRegenerate regenerate_;
  LetMoves lets_;
  double share_;
};

}  // namespace mentalese::hlot
