#pragma once

#include <cmath>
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
namespace detail {

// Sorts members into classes by a key, such as their behaviour, and keeps one member of each. The
// classes are numbered in order of first appearance. A key needs a `std::hash` or a `<`.
template <class Key, class Member>
class Partition {
 public:
  // Gives the member's class, which keeps the member of least `cost`; of equals, the first.
  std::size_t add(const Key& key, const Member& member, double cost = 0) {
    const std::size_t number = numbers_.try_emplace(key, representatives.size()).first->second;
    if (number == representatives.size()) return add_alone(member, cost);
    if (cost < costs_[number]) {
      costs_[number] = cost;
      representatives[number] = member;
    }
    return number;
  }

  // Gives the member a class of its own.
  std::size_t add_alone(const Member& member, double cost = 0) {
    representatives.push_back(member);
    costs_.push_back(cost);
    return costs_.size() - 1;
  }

  std::vector<Member> representatives;

 private:
  std::conditional_t<std::is_default_constructible_v<std::hash<Key>>,
                     tsl::robin_map<Key, std::size_t>, std::map<Key, std::size_t>>
      numbers_;
  std::vector<double> costs_;
};

}  // namespace detail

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
/// outputs. Only one expression of each class is kept, so the range may be long. Throws if a
/// behaviour holds a NaN, or `prior` gives one.
template <class Expressions, Prior<Expression> P, std::invocable<const Expression&> Behave>
// NOLINTNEXTLINE(*-value-param): a call may change a score, so this has its own
auto merge_by_behaviour(Expressions&& expressions, P prior, Behave behave) {
  using Behaviour = std::remove_cvref_t<std::invoke_result_t<Behave&, const Expression&>>;
  detail::Partition<Behaviour, Expression> partition;
  std::vector<BehaviourClass<Behaviour>> classes;
  for (const Expression& expression : expressions) {
    const double log_prior = prior(expression);
    if (std::isnan(log_prior)) throw Error("an expression's log prior is NaN");
    Behaviour behaviour = behave(expression);
    if (!std::equal_to<>{}(behaviour, behaviour)) {
      throw Error("a behaviour does not equal itself: replace any NaN in it with another value");
    }
    const std::size_t number = partition.add(behaviour, expression, -log_prior);
    if (number == classes.size()) classes.push_back({std::move(behaviour), {}});
    classes[number].log_prior = log_add(classes[number].log_prior, log_prior);
    ++classes[number].members;
  }
  for (std::size_t i = 0; i < classes.size(); ++i) {
    classes[i].best = std::move(partition.representatives[i]);
  }
  return classes;
}

}  // namespace mentalese
