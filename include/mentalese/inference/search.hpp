#pragma once

// Finding the most probable hypotheses. This is optimisation: for samples, use a `Chain`.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/lexicon.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/inference/search_model.hpp>
#include <mentalese/inference/top_n.hpp>
#include <mentalese/model/joint_model.hpp>
#include <mentalese/support/prebuilt.hpp>

// What a search is asked for, and what it gives.

namespace mentalese {

/// What to ask of `search`. Nothing here tunes it.
struct SearchOptions {
  /// How many hypotheses to give, and how many classes of them: at least 1.
  std::size_t top = 10;
  /// With a budget of steps alone, the seed settles the result.
  std::uint64_t seed = 1;
  /// 0 is one for each core if the prior, likelihood and behaviour are made of the library's own
  /// parts, and otherwise 1, since copies of a lambda may share scratch space. If yours do not,
  /// `thread_count(0)` takes every core.
  std::size_t threads = 0;
  /// The most nodes of an expression, or of one word of a lexicon. A high cap slows nothing.
  std::size_t size_cap = max_size_cap;
  /// Expressions of your own, within the size cap. If there are any, every run breeds mostly from
  /// these, so none is independent and the search does not settle. `Lexicons` has its own.
  std::vector<Expression> starts{};
  /// Told of the steps that each run took, as it ends, on whichever thread made it.
  std::function<void(std::size_t)> on_steps{};
};

/// Hypotheses that behave alike, shown by the one with the highest posterior.
template <class Hypothesis>
struct RankedClass : Scored<Hypothesis> {
  /// The sum over the members, as a share of that over the hypotheses that the search met.
  double posterior = 0;
  /// The number of members summed: the likeliest of those that the search met.
  std::size_t members = 0;
};

/// What a search did, and how sure it is.
struct SearchSummary {
  /// The number of agreeing runs that settles a search.
  static constexpr std::size_t quorum = 3;

  /// The proposals made.
  std::size_t steps = 0;
  /// The independent runs that went on until they had long stopped improving.
  std::size_t runs = 0;
  /// Those of them that found a hypothesis as probable as the best.
  std::size_t agreeing = 0;
  /// How often a score was NaN, which counts as impossible.
  std::size_t not_a_number = 0;
  /// Whether it scored every hypothesis within the size cap, so that the result is exact.
  bool exhaustive = false;
  /// The `runs` whose best fits the data no better than random hypotheses do. They had nothing to
  /// climb, so their agreement does not count. Partial credit in the likelihood helps them.
  std::size_t stranded = 0;
  /// Whether the best has over half the nodes that the size cap allows. The cap may then leave out
  /// a better hypothesis, which no budget would find.
  bool presses_on_cap = false;

  /// Whether the table of behaviours showed that no hypothesis is more probable than the best. That
  /// needs a `PcfgPrior`, and a stock likelihood.
  bool proven = false;

  /// Whether the best is certain, or independent runs agree on it. If not, raise the
  /// budget. Agreement is no proof: every run can miss a hypothesis that nothing near it hints at.
  [[nodiscard]] bool settled() const { return exhaustive || proven || agreeing >= quorum; }
};

/// What `search` found.
template <class Hypothesis>
struct SearchResult : SearchSummary {
  /// The best hypotheses, best first. There is at least one. Each `posterior` is a share of the
  /// sum over the hypotheses that the search met, given or not. Their `visits` are 0.
  std::vector<Ranked<Hypothesis>> best{};
  /// The best classes by behaviour, in order of `posterior`; none if no behaviour was given.
  std::vector<RankedClass<Hypothesis>> classes{};
};

/// Writes the best ideas, or else the best hypotheses, with their posteriors. A last line gives any
/// reason to doubt them.
template <class Hypothesis>
std::ostream& operator<<(std::ostream& out, const SearchResult<Hypothesis>& result) {
  const auto write = [&](const auto& rows, std::string_view heading) {
    out << "posterior  " << heading << '\n';
    for (const auto& row : rows) {
      out << detail::fixed_text(row.posterior, 4, 9) << "  " << to_string(row.hypothesis) << '\n';
    }
  };
  result.classes.empty() ? write(result.best, "hypothesis") : write(result.classes, "idea");
  if (result.exhaustive) return out;
  if (result.presses_on_cap) return out << "The size cap may hide a better hypothesis.\n";
  if (result.settled()) return out;
  return out << "The search has not settled: give "
             << (result.stranded > 0 ? "the likelihood partial credit.\n" : "it more steps.\n");
}

/// All the lexicons with so many words, each an expression of one grammar.
struct Lexicons {
  /// The most words that may be searched at once.
  static constexpr std::size_t max_words = 256;

  Pcfg grammar;
  std::size_t words;
  /// If there are any, every run breeds mostly from these, so none is independent and the search
  /// does not settle. Each must be of the grammar, with so many words, within the size cap.
  std::vector<Lexicon> starts{};
};

namespace detail {

SearchResult<Lexicon> search_lexicons(const Lexicons& space, const SearchModel& model,
                                      const Budget& budget, const SearchOptions& options,
                                      bool exhausts = false);
SearchResult<Expression> search_expressions(const Pcfg& grammar, const SearchModel& model,
                                            const Budget& budget, const SearchOptions& options,
                                            bool exhausts = false);

}  // namespace detail

/// Finds a model's most probable hypotheses, and its most probable ideas if it has a behaviour.
/// It is the function below, with the model's parts and the lower of the two size caps.
template <class P, class L, class B>
SearchResult<Expression> search(const JointModel<P, L, B>& model,
                                const Budget& budget = {.steps = 500'000},
                                SearchOptions options = {}) {
  options.size_cap = std::min(options.size_cap, model.size_cap);
  const detail::SearchModelOf<Expression, P, L, B> erased(model.prior, model.likelihood,
                                                          model.behaviour);
  return detail::search_expressions(model.grammar, erased, budget, options);
}

/// The `top` hypotheses and ideas of a model, with their exact posteriors, from every expression
/// within its size cap. Throws if those are over `max_listed_expressions`, or if a `constant<>`
/// cannot list its values.
template <class P, class L, class B>
SearchResult<Expression> exact_posterior(const JointModel<P, L, B>& model, std::size_t top = 10) {
  const detail::SearchModelOf<Expression, P, L, B> erased(model.prior, model.likelihood,
                                                          model.behaviour);
  return detail::search_expressions(model.grammar, erased, {.steps = 1},
                                    {.top = top, .size_cap = model.size_cap}, true);
}

/// Finds the expressions with the highest posterior.
///
/// `grammar` is a rule table or a `Pcfg`; its weights guide the proposals, and need not be the
/// prior's. Each thread has its own copies of `prior`, `likelihood` and `behaviour`, which must
/// give the same answer each time. `budget` is for all the threads together, and when it is spent
/// or stopped the result is the best so far. A `behaviour` adds the best classes to the result.
///
/// Throws if the budget has no limit, if an option is out of range, if a score is plus infinity, or
/// if none was finite. An exception from the three functions becomes an `Error` that names the
/// expression and the best so far, and has the original nested in it.
template <Prior<Expression> P, Likelihood<Expression> L,
          BehaviourFunction<Expression> B = NoBehaviour>
SearchResult<Expression> search(const Pcfg& grammar, P prior, L likelihood, const Budget& budget,
                                const SearchOptions& options = {}, B behaviour = {}) {
  const detail::SearchModelOf<Expression, P, L, B> model(std::move(prior), std::move(likelihood),
                                                         std::move(behaviour));
  return detail::search_expressions(grammar, model, budget, options);
}

/// The same for lexicons, as in `search(Lexicons{grammar, 3}, prior, likelihood, budget)`.
template <Prior<Lexicon> P, Likelihood<Lexicon> L, BehaviourFunction<Lexicon> B = NoBehaviour>
SearchResult<Lexicon> search(const Lexicons& space, P prior, L likelihood, const Budget& budget,
                             const SearchOptions& options = {}, B behaviour = {}) {
  const detail::SearchModelOf<Lexicon, P, L, B> model(std::move(prior), std::move(likelihood),
                                                      std::move(behaviour));
  return detail::search_lexicons(space, model, budget, options);
}

/// Turns a function that would change its hypothesis into one compile error.
template <class Space, class P, class L, class B = NoBehaviour,
          class H = std::conditional_t<std::same_as<Space, Lexicons>, Lexicon, Expression>>
requires detail::MistakenModel<P, L, H> || detail::TakesMutable<B, H>
auto search(const Space& /*space*/, P prior, L likelihood, const Budget& /*budget*/,
            const SearchOptions& /*options*/ = {}, B behaviour = {}) {
  [[maybe_unused]] const std::array<detail::Refused<H>, 3> parts{prior, likelihood, behaviour};
  return SearchResult<H>{};
}

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)
#include <mentalese/inference/impl/search.hpp>
#endif
