#pragma once

#include <array>
#include <concepts>
#include <vector>

#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// A function from a hypothesis to its log prior, up to a constant; `impossible` rules it out.
/// A lambda will do. It must give the same answer each time.
template <class P, class Hypothesis>
concept Prior = requires(P& prior, const Hypothesis& hypothesis) {
  { prior(hypothesis) } -> std::convertible_to<double>;
};

/// A prior that can `focus` on an expression, and then tell the `change` that an edit would make
/// to its log prior, up to rounding, or NaN if it cannot. A chain rejects most edits on that alone,
/// without building them, and scores in full those that it accepts.
template <class P>
concept IncrementalPrior = Prior<P, Expression> &&
    requires(P& prior, const Expression& expression, const Edit& edit) {
  prior.focus(expression);
  { prior.change(expression, edit) } -> std::convertible_to<double>;
};

/// A function from a hypothesis to the log probability, or log density, of the data that it holds.
/// Samplers keep a copy each, so it may have scratch space of its own. The stock priors and
/// likelihoods, but for `BatchLikelihood`, can also be called from several threads at once, if the
/// functions given to them can.
template <class L, class Hypothesis>
concept Likelihood = requires(L& likelihood, const Hypothesis& hypothesis) {
  { likelihood(hypothesis) } -> std::convertible_to<double>;
};

/// A likelihood that knows a value that it never exceeds, so that a sampler can reject some
/// proposals, exactly, without evaluating them.
template <class L>
concept BoundedLikelihood = requires(const L& likelihood) {
  { likelihood.upper_bound() } -> std::convertible_to<double>;
};

namespace detail {

template <class F, class Hypothesis>
concept TakesMutable = !std::invocable<F&, const Hypothesis&> && std::invocable<F&, Hypothesis&>;

template <class P, class L, class Hypothesis>
concept MistakenModel = TakesMutable<P, Hypothesis> || TakesMutable<L, Hypothesis>;

// Reaches the private `goal` of the stock likelihoods.
struct GoalAccess {
  template <class L>
  static Goal of(L& likelihood, const RuleTable& table) {
    if constexpr (requires { likelihood.goal(table); }) return likelihood.goal(table);
    return {};
  }
};

// Stands in for the parts of such a model, so that the mistake gives one error.
template <class Hypothesis>
struct Refused {
  template <class Part>
  Refused(const Part& /*part*/) {
    static_assert(!TakesMutable<Part, Hypothesis>,
                  "a prior, likelihood or behaviour must not change its hypothesis: take it as a "
                  "const reference, such as const Expression&");
  }
  double operator()(const Hypothesis& /*hypothesis*/) const { return 0; }
};

}  // namespace detail

/// A likelihood that can give up early. `unless_below(hypothesis, cutoff)` gives exactly what a
/// call does, unless that is below `cutoff`: then it may give any number from that to just below
/// `cutoff`. A chain or a search passes the score that a proposal must reach, and takes the same
/// path as it would without.
template <class L, class Hypothesis>
concept CutoffLikelihood = Likelihood<L, Hypothesis> &&
    requires(L& likelihood, const Hypothesis& hypothesis, double cutoff) {
  { likelihood.unless_below(hypothesis, cutoff) } -> std::convertible_to<double>;
};

/// A likelihood that falls as a sum of squares grows. It writes the `residuals` that are squared,
/// always as many, and gives its value `of_squares`. `search` then fits real constants sooner.
template <class L, class Hypothesis>
concept LeastSquaresLikelihood = Likelihood<L, Hypothesis> &&
    requires(L& likelihood, const Hypothesis& hypothesis, std::vector<double>& errors, double sum) {
  likelihood.residuals(hypothesis, errors);
  { likelihood.of_squares(sum) } -> std::convertible_to<double>;
};

/// A likelihood that can `focus` on an expression, and then tell exactly what it would give `after`
/// an edit, or NaN if it cannot. A chain then builds only the expressions that it accepts.
template <class L>
concept IncrementalLikelihood = Likelihood<L, Expression> &&
    requires(L& likelihood, const Expression& expression, const Edit& edit) {
  likelihood.focus(expression);
  { likelihood.after(expression, edit) } -> std::convertible_to<double>;
};

/// A likelihood that can `split` its value in two, for two kinds of data such as false and true
/// labels. `search` then also pursues hypotheses that explain one kind well.
template <class L, class Hypothesis>
concept SplitLikelihood = Likelihood<L, Hypothesis> &&
    requires(L& likelihood, const Hypothesis& hypothesis) {
  { likelihood.split(hypothesis) } -> std::convertible_to<std::array<double, 2>>;
};

/// The likelihood of no data, under which a sampler draws from the prior.
struct NoData {
  /// Zero, for any hypothesis.
  template <class Hypothesis>
  double operator()(const Hypothesis& /*hypothesis*/) const {
    return 0;
  }
};

/// In place of a behaviour: asks for no classes.
struct NoBehaviour {};

/// `NoBehaviour`, or a function from a hypothesis to what it does, such as its outputs on some
/// inputs. `deep_hash` tells the results apart.
template <class B, class Hypothesis>
concept BehaviourFunction = std::same_as<B, NoBehaviour> ||
    DeepHashable<std::remove_cvref_t<std::invoke_result_t<B&, const Hypothesis&>>>;

/// A hypothesis with its scores.
template <class Hypothesis>
struct Scored {
  Hypothesis hypothesis{};
  double log_prior = 0;
  double log_likelihood = 0;

  /// The log posterior, up to a constant.
  [[nodiscard]] double log_posterior() const { return log_prior + log_likelihood; }

  friend bool operator==(const Scored&, const Scored&) = default;
};

template <>
inline constexpr bool detail::is_self_contained<NoData> = true;
template <>
inline constexpr bool detail::is_self_contained<NoBehaviour> = true;

}  // namespace mentalese
