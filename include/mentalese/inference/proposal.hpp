#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <mentalese/expression/expression.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese {

/// The type of hypothesis that a proposal moves between.
template <class P>
using hypothesis_t = typename P::hypothesis_type;

/// A random move between hypotheses. `proposal(current, candidate, random)` overwrites `candidate`
/// and returns log q(current | candidate) - log q(candidate | current). It returns nothing if it
/// failed or changed nothing; the chain then stays where it is for that step. It must not try
/// again.
template <class P>
concept Proposal = requires(P& proposal, const hypothesis_t<P>& current, hypothesis_t<P>& candidate,
                            Random& random) {
  { proposal(current, candidate, random) } -> std::convertible_to<std::optional<double>>;
};

/// A proposal that can also `draw` a hypothesis for a chain to start from.
template <class P>
concept StartingProposal = Proposal<P> && requires(P& proposal, Random& random) {
  { proposal.draw(random) } -> std::convertible_to<hypothesis_t<P>>;
};

/// An edit, and log q(current | candidate) - log q(candidate | current).
struct ProposedEdit : Edit {
  double log_ratio;
};

/// A proposal of expressions that works in stages, so that a chain can reject early. It will
/// `choose` a move, `draft` its edit, and `apply` that. The edit's nodes must last until the next
/// draft. If a move `is_settled`, the same name from the same state always gives the same edit.
template <class P>
concept NamedProposal = Proposal<P> && std::same_as<hypothesis_t<P>, Expression> &&
    requires(P& proposal, const Expression& current, Expression& candidate, Random& random,
             typename P::Move move, const Edit& edit) {
  { proposal.choose(current, random) } -> std::same_as<typename P::Move>;
  { move.name } -> std::convertible_to<std::uint64_t>;
  { proposal.is_settled(move) } -> std::same_as<bool>;
  { proposal.draft(move, current, random) } -> std::same_as<std::optional<ProposedEdit>>;
  proposal.apply(edit, current, candidate);
};

/// A proposal that a chain tells, by calling `accepted`, when it has moved to the last candidate.
template <class P>
concept ListeningProposal = Proposal<P> && requires(P& proposal) {
  proposal.accepted();
};

}  // namespace mentalese
