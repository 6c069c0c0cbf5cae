#pragma once

#include <cstddef>
#include <vector>

#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Which expressions an enumerated space holds: those whose log prior, under the
/// Dirichlet-multinomial with every D = 1, is at least `-nats`. That is a limit on description
/// length, so it means the same in every language.
struct PriorBound {
  /// The longest description, which must be 0 or more. Infinity leaves only the size cap.
  double nats = 0;
  /// The most nodes of an expression, from 1 to `max_size_cap`.
  std::size_t size_cap = default_size_cap;
  /// Enumeration is refused once it has to store more than this many things.
  std::size_t max_stored = 30'000'000;
};

// What the two enumerations within a `PriorBound` share.

namespace detail {

// The running log prior of a multiset of rules. It only falls as rules are added.
inline RuleTally uniform_urns(const RuleTable& table, const PriorBound& bound) {
  refuse_constants(table);
  check_size_cap(bound.size_cap);
  return RuleTally(PolyaUrn(table,
                            without_unused_rules(table, std::vector<double>(table.rules.size(), 1)),
                            bound.size_cap + 1));
}

// Rounding must not decide whether an expression exactly on the bound is in.
inline double lowest_log_prior(const PriorBound& bound) {
  if (!(bound.nats >= 0)) throw Error("the bound must be 0 or more, but is ", bound.nats);
  return -bound.nats - 1e-9;
}

inline void check_stored(std::size_t stored, const PriorBound& bound) {
  if (stored > bound.max_stored) {
    throw Error("a bound of ", bound.nats, " nats needs more than the limit of ", bound.max_stored,
                " stored items; lower the bound");
  }
}

}  // namespace detail

/// Every expression within the bound, one by one, in the order of their rules. They seed a searched
/// space with all that is small. Throws if the grammar has a constant, if a member of `bound` is
/// out of range, or once the nodes of the expressions are over `bound.max_stored`.
std::vector<Expression> likely_expressions(const RuleTable& table, const PriorBound& bound);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include <tsl/robin_map.h>

namespace mentalese {
namespace detail {

// Depth first, because this prior depends on all the rules so far and not on the last alone.
class LikelyExpressions {
 public:
  LikelyExpressions(const RuleTable& table, const PriorBound& bound)
      : table_(table), bound_(bound), holes_(table.nonterminals.size()) {
    holes_[0] = 1;
    extend(PartialDerivations::empty, 0, 0, 0);
  }

  std::vector<Expression> found;

 private:
  using Uses = std::vector<std::uint16_t>;

  // The log prior is in two parts: that of the rules, and that of the choices among variables.
  void extend(PartialDerivations::Id id, std::size_t size, double of_rules, double of_variables) {
    if (tree_.complete(id)) {
      check_stored(stored_ += size, bound_);
      found.emplace_back(table_, tree_.nodes(id));
      return;
    }
    tree_.for_each_choice(id, [&](const PartialDerivations::Choice& choice) {
      const double rules = of_rules + add(choice.option->rule);
      const double variables = of_variables - std::log(static_cast<double>(choice.variables));
      if (rules + variables >= lowest_ && can_finish(size + 1, rules)) {
        for (std::size_t variable = 0; variable < choice.variables; ++variable) {
          extend(tree_.extend(id, choice, variable), size + 1, rules, variables);
          tree_.forget_after(id);
        }
      }
      remove(choice.option->rule);
    });
  }

  // Whether the holes might be filled within the bound. Most beginnings are dead ends, and their
  // rule counts tell which, so one answer serves every order of the same rules.
  bool can_finish(std::size_t size, double of_rules) {
    const auto holes = static_cast<std::size_t>(std::reduce(holes_.begin(), holes_.end()));
    if (of_rules < lowest_ || size + holes > bound_.size_cap) return false;
    if (holes == 0) return true;
    if (const auto known = finishes_.find(urns_.uses()); known != finishes_.end()) {
      return known->second;
    }
    const auto open = std::find_if(holes_.begin(), holes_.end(), [](int n) { return n > 0; });
    bool finishes = false;
    for (RuleId id = 0; id < table_.rule_count() && !finishes; ++id) {
      if (table_.rules[id].nonterminal != open - holes_.begin()) continue;
      finishes = can_finish(size + 1, of_rules + add(id));
      remove(id);
    }
    check_stored(finishes_.size(), bound_);
    return finishes_[urns_.uses()] = finishes;
  }

  double add(RuleId id) {
    count_holes(id, 1);
    return urns_.add(id);
  }

  void remove(RuleId id) {
    count_holes(id, -1);
    urns_.remove(id);
  }

  void count_holes(RuleId id, int uses) {
    holes_[table_.rules[id].nonterminal] -= uses;
    for (const Child& child : table_.rules[id].children()) holes_[child.nonterminal] += uses;
  }

  const RuleTable& table_;
  const PriorBound& bound_;
  double lowest_ = lowest_log_prior(bound_);
  RuleTally urns_ = uniform_urns(table_, bound_);
  PartialDerivations tree_{Pcfg(table_)};
  std::vector<int> holes_;  // by nonterminal
  struct Hash {
    std::size_t operator()(const Uses& uses) const {
      return hash_bytes(uses.data(), 2 * uses.size());
    }
  };
  tsl::robin_map<Uses, bool, Hash> finishes_;
  std::size_t stored_ = 0;
};

}  // namespace detail

MENTALESE_INLINE std::vector<Expression> likely_expressions(const RuleTable& table,
                                                            const PriorBound& bound) {
  return detail::LikelyExpressions(table, bound).found;
}

}  // namespace mentalese

#endif
