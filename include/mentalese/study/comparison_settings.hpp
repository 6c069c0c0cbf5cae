#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <mentalese/fitting/parameter.hpp>
#include <mentalese/study/folds.hpp>
#include <mentalese/support/communicator.hpp>

namespace mentalese {

/// How a grammar's finite hypothesis space is found.
enum class SpaceMethod {
  /// By searching each list.
  search,
  /// By `enumerate_space`, with no labels and no random numbers: for grammars that have no binders
  /// and no constants.
  enumerate,
  /// By `shortest_space`, likewise: every concept is in it, so it needs few kinds of stimulus. It
  /// takes no `bound` or `max_size`. A grammar that has binders or constants is searched instead.
  shortest,
  /// The `exact_space` of all its concepts, for up to 16 kinds of stimulus. A grammar that has
  /// binders, constants or endless parts that are not Boolean is searched instead.
  exact
};

/// How a list is searched.
enum class SearchMethod {
  /// By `evolve_lesson`, from the grammar's `simplest_concepts`.
  search,
  /// By `sample_lesson`, as in the paper.
  chain
};

/// Whose searches make the space for a prediction, from the laxest to the strictest.
enum class SpaceFrom {
  /// Those of every list.
  pooled,
  /// Those of its own list.
  list,
  /// Those that saw only the earlier sets of its own list. No other is free of look-ahead.
  past
};

/// Which lists' labels guide the search, if `space_from` is `pooled`.
enum class SearchOn { all, train };

/// The words for the choices of a setting, in order, as flags and `run.json` have them.
///@{
constexpr auto choice_names(SpaceMethod /*any*/) {
  return std::array{"search", "enumerate", "shortest", "exact"};
}
constexpr auto choice_names(SearchMethod /*any*/) { return std::array{"search", "chain"}; }
constexpr auto choice_names(SpaceFrom /*any*/) { return std::array{"pooled", "list", "past"}; }
constexpr auto choice_names(SearchOn /*any*/) { return std::array{"all", "train"}; }
constexpr auto choice_names(HoldOut /*any*/) {
  return std::array{"concepts", "participants", "transfer"};
}
constexpr auto choice_names(ParameterPriors /*any*/) { return std::array{"weak", "flat"}; }
///@}

/// The choice that one of those words names, or nothing for any other text.
template <class Choice>
requires std::is_enum_v<Choice> std::optional<Choice> choice_named(std::string_view word) {
  for (int i = 0; const char* name : choice_names(Choice{})) {
    if (word == name) return static_cast<Choice>(i);
    ++i;
  }
  return std::nullopt;
}

/// All that decides the results of a comparison, beside its data and candidates.
/// A resumed run takes each optional one that is not given from its record. Piantadosi, Tenenbaum &
/// Goodman (2016) use the `method` chain, a pooled space and flat `parameter_priors`.
/// Messages name a member in `backticks`.
struct ComparisonSettings {
  /// By default `exact` for a comparison with up to 10 kinds of stimulus, unless `method`,
  /// `space_from`, `bound`, `max_size`, `refresh` or `labellings` ask for a search; and otherwise
  /// `search`.
  std::optional<SpaceMethod> space{};
  /// By default `search`, or that of reused spaces.
  std::optional<SearchMethod> method{};
  /// By default `past`, or that of reused spaces.
  std::optional<SpaceFrom> space_from{};
  SearchOn search_on = SearchOn::all;
  /// The space holds every expression within this `PriorBound`, from 0 to 30 nats. By default it is
  /// 25 to enumerate, and 0 to search.
  std::optional<double> bound{};
  /// Search steps for each list and each number of sets seen: from 1 to 10^10. By default 100,000
  /// for a chain, and otherwise 10,000; or for long lists, 250,000 in all and at least 250 a set.
  std::optional<std::size_t> steps{};
  /// Hypotheses kept from each of those runs: from 1 to 10^8. By default 25, or 100 for a chain.
  /// Beside `labellings`, it can only widen the search.
  std::optional<std::size_t> top{};
  /// The most nodes that a hypothesis may have: from 1 to `max_size_cap`, which is the default
  /// except for a chain, which takes 64.
  std::optional<std::size_t> max_size{};
  /// How many times to widen a searched space by `refresh_space`, and fit again: up to 1,000.
  std::size_t refresh = 0;
  /// When a fit gives up: from 1 to 10^9.
  std::size_t max_evaluations = 2000;
  /// How often each fit is made, the first time from the parameters' own starts and then from
  /// random ones: up to 1,000. The best is kept. By default 0, which means as in `Restarts`.
  std::optional<std::size_t> starts{};
  /// Posterior draws of the parameters, in each of four chains: 0, or from 4 to 10^6.
  std::size_t samples = 0;
  /// 0 scores the test lists. From 2 to the number of things that `hold_out` names, it
  /// cross-validates on the training lists instead, which rules out `refresh`.
  std::size_t folds = 0;
  /// How many seeds to run each candidate with, counting up from `seed`: from 1 to 1,000.
  std::size_t repeats = 1;
  std::uint64_t seed = 1;
  /// What `folds` hold out, and intervals are then over. Participants need lists with `people`.
  /// Transfer takes no `folds`.
  HoldOut hold_out = HoldOut::concepts;
  /// By default `weak`.
  std::optional<ParameterPriors> parameter_priors{};
  /// How many labellings the learner takes up before each set: the most probable under the
  /// grammar's PCFG. It is part of the model, and is 100 by default and at most 10^6. With 0, as
  /// for a chain, the learner has the whole language, for which the `top` under the paper's prior
  /// stand.
  std::optional<std::size_t> labellings{};
  /// Whether to fit each person too, under a prior that they share. It needs lists with `people`.
  bool each_person = false;
};

/// How far a comparison has come.
struct ComparisonProgress {
  /// An estimate, from 0 to 1, of the share that is done. Work that was resumed does not count.
  double share = 0;
  /// The name of the candidate in hand.
  std::string candidate;
  /// Whether its fit has just ended.
  bool fitted = false;
  /// How often a fit that is under way has evaluated the model. It is 0 during a search.
  std::size_t evaluations = 0;
};

/// Where a comparison runs. Results depend on none of this.
struct ComparisonResources {
  /// For each rank, up to 10,000. 0 means one for each core, or one if there are several ranks.
  std::size_t threads = 0;
  /// Searches are shared out by list, and fits by candidate and seed.
  Communicator ranks{};
  /// Called on rank 0 only, from one thread at a time.
  std::function<void(const ComparisonProgress&)> on_progress{};
  /// Called on rank 0, once all is checked and before any work.
  std::function<void()> on_start{};
};

}  // namespace mentalese
