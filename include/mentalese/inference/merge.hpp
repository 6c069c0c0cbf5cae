#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include <tsl/robin_map.h>

#include <mentalese/expression/expression.hpp>
#include <mentalese/inference/top_n.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// The expressions that behave alike.
template <class Behaviour>
struct BehaviourClass {
  Behaviour behaviour;
  /// The member with the highest prior; of equals, the first.
  Expression best;
  /// The log of the sum of the members' priors.
  double log_prior = impossible;
  std::size_t members = 0;
};

/// Groups expressions by `behave(expression)`, in order of first appearance. That may be a
/// `bit_sliced` classifier, or return anything with a `std::hash` or a `<`, such as a vector of
/// outputs. Only one expression of each class is kept, so the range may be long.
template <class Expressions, Prior<Expression> P, std::invocable<const Expression&> Behave>
auto merge_by_behaviour(Expressions&& expressions, P prior, Behave behave) {
  using Behaviour = std::remove_cvref_t<std::invoke_result_t<Behave&, const Expression&>>;
  std::conditional_t<Hashable<Behaviour>, tsl::robin_map<Behaviour, std::size_t>,
                     std::map<Behaviour, std::size_t>>
      index;
  std::vector<BehaviourClass<Behaviour>> classes;
  std::vector<double> best_priors;
  for (const Expression& expression : expressions) {
    const double log_prior = prior(expression);
    Behaviour behaviour = behave(expression);
    if (!std::equal_to<>{}(behaviour, behaviour)) {
      throw Error("a behaviour does not equal itself: replace any NaN in it with another value");
    }
    const auto [entry, is_new] = index.try_emplace(std::move(behaviour), classes.size());
    if (is_new) {
      classes.push_back({entry->first, expression});
      best_priors.push_back(log_prior);
    }
    BehaviourClass<Behaviour>& found = classes[entry->second];
    found.log_prior = log_add(found.log_prior, log_prior);
    ++found.members;
    if (log_prior > best_priors[entry->second]) {
      best_priors[entry->second] = log_prior;
      found.best = expression;
    }
  }
  return classes;
}

}  // namespace mentalese
