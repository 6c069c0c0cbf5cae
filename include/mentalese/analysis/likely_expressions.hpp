#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <mentalese/expression/builder.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/support/error.hpp>

namespace mentalese {

/// Which expressions an enumerated space holds: those whose log prior, under the
/// Dirichlet-multinomial with every D = 1, is at least `-nats`. That is a limit on description
/// length, so it means the same in every language.
struct PriorBound {
  double nats = 0;
  std::size_t size_cap = default_size_cap;
  /// Enumeration is refused once it has to store more than this many things.
  std::size_t max_stored = 30'000'000;
};

namespace detail {

// The running log prior of a multiset of rules. It only falls as rules are added.
class Urns {
 public:
  explicit Urns(const RuleTable& table)
      : table_(&table), uses_(table.rules.size()), balls_(table.nonterminals.size()) {
    for (const RuleInfo& rule : table.rules) {
      if (rule.kind == RuleKind::constant)
        throw Error("the constant '", rule.name, "' cannot be enumerated");
      ++balls_[rule.nonterminal];
    }
    for (std::size_t i = 0; i <= max_size_cap + max_rules; ++i)
      logs_.push_back(std::log(static_cast<double>(i)));
  }

  // Adds a use, and returns its log probability.
  double add(RuleId rule) {
    return logs_[++uses_[rule]] - logs_[balls_[table_->rules[rule].nonterminal]++];
  }
  void remove(RuleId rule) {
    --uses_[rule];
    --balls_[table_->rules[rule].nonterminal];
  }
  [[nodiscard]] const std::vector<std::uint16_t>& uses() const { return uses_; }

 private:
  const RuleTable* table_;
  std::vector<std::uint16_t> uses_;
  std::vector<std::size_t> balls_;
  std::vector<double> logs_;
};

// Rounding must not decide whether an expression exactly on the bound is in.
inline double lowest_log_prior(const PriorBound& bound) {
  check_size_cap(bound.size_cap);
  if (!(bound.nats >= 0)) throw Error("the bound must be 0 or more, but is ", bound.nats);
  return -bound.nats - 1e-9;
}

inline void check_stored(std::size_t stored, const PriorBound& bound) {
  if (stored > bound.max_stored) {
    throw Error("a bound of ", bound.nats, " nats needs more than the limit of ", bound.max_stored,
                " stored items; lower the bound");
  }
}

struct LikelyExpressions {
  const RuleTable& table;
  const PriorBound& bound;
  double lowest = lowest_log_prior(bound);
  Urns urns{table};
  std::vector<Expression> found{};
  std::size_t stored = 0;

  void extend(const ExpressionBuilder& builder, std::size_t size, double log_prior) {
    if (builder.complete()) {
      check_stored(stored += size, bound);
      found.push_back(builder.build());
      return;
    }
    for (RuleId id = 0; id < table.rule_count() && size < bound.size_cap; ++id) {
      if (table.rules[id].nonterminal != builder.next_nonterminal()) continue;
      const std::size_t choices = table.rules[id].kind == RuleKind::variable
                                      ? builder.next_scope().count(table.variable_type(id))
                                      : 1;
      const double next = log_prior + urns.add(id) - std::log(static_cast<double>(choices));
      for (std::size_t choice = 0; choice < choices && next >= lowest; ++choice) {
        extend(ExpressionBuilder(builder).add(id, choice), size + 1, next);
      }
      urns.remove(id);
    }
  }
};

}  // namespace detail

/// Every expression within the bound, one by one. They seed a searched space with all that is
/// small.
inline std::vector<Expression> likely_expressions(const RuleTable& table, const PriorBound& bound) {
  detail::LikelyExpressions search{table, bound};
  search.extend(ExpressionBuilder(table), 0, 0);
  return std::move(search.found);
}

}  // namespace mentalese
