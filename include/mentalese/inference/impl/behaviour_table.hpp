#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <memory>

#include <mentalese/grammar/growth.hpp>
#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/inference/impl/behaviour_sums.hpp>
#include <mentalese/inference/impl/cheapest_first.hpp>

namespace mentalese {

namespace detail {

inline double names_printed(const RuleTable& table, const Node& node) {
  const RuleInfo& rule = table.rules[node.rule];
  const bool is_argument = rule.kind == RuleKind::variable &&
                           node.payload < table.outer_scope.count(table.variable_type(node.rule));
  return rule.name.empty() || is_argument ? 0 : 1;
}

inline void check_options(const TableOptions& options) {
  options.budget.check();
  check_size_cap(options.size_cap);
  if (options.sums && options.size_cap < max_size_cap)
    throw Error("sums are over expressions of every size, so they take no size cap");
  if (std::isnan(options.max_cost)) throw Error("a table's max_cost must be a number, but is NaN");
}

inline void add_sums(SubtreeTable& table, BehaviourTable<BehaviourId>& result) {
  if (!result.complete) {
    throw Error("there are too many behaviours to sum: the table reached a limit at ",
                result.rows.size(), "; use fewer inputs, or take the likeliest ones");
  }
  result.sums = std::make_shared<const BehaviourSums>(table);
  const BehaviourSums::Solution solution = result.sums->solve();
  for (std::size_t i = 0; const double share : solution.shares[0])
    result.rows[i++].log_mass = std::log(share * solution.total);
}

MENTALESE_INLINE BehaviourTable<BehaviourId> table_of(const Pcfg& grammar, Behaviours& behaviours,
                                                      const TableOptions& options) {
  SubtreeTable table(grammar, behaviours);
  return table_of(table, options);
}

MENTALESE_INLINE BehaviourTable<BehaviourId> table_of(SubtreeTable& table,
                                                      const TableOptions& options) {
  const Pcfg& grammar = table.grammar;
  const Budget& budget = options.budget;
  check_options(options);
  table.max_size = options.size_cap;
  if (options.sums && !table.omitted.empty()) {
    throw Error("there is no exact sum over '",
                describe(grammar.table(), table.omitted[0].recipe.node.rule),
                "': binders must nest at most ", SubtreeTable::max_bound_variables,
                " variables, as a cap can make them, and a constant must list its values");
  }
  CheapestFirst order(table, [&](const SubtreeTable::Way& way) {
    return options.cheapest == Cheapest::likeliest
               ? CheapestFirst::surprise(way)
               : names_printed(grammar.table(), way.recipe.node);
  });
  BehaviourTable<BehaviourId> result;
  const auto found = [&](const CheapestFirst::Found& one) {
    if (one.way.place != 0 || !one.is_new) return;
    result.rows.push_back({table.places[0].entries[one.entry].behaviour,
                           table.spell(one.way, one.children), order.cost,
                           order.cost <= order.sure_up_to + CheapestFirst::rounding});
  };
  const auto start = std::chrono::steady_clock::now();
  const auto goes_on = [&] {
    if (options.sums) BehaviourSums::check_size(table);
    if (!options.sums && table.is_saturated(table.places[0])) return false;
    const double most = result.rows.size() < options.rows ? options.max_cost
                        : result.rows.empty()             ? impossible
                                                          : result.rows.back().cost;
    return order.cost <= most + CheapestFirst::rounding &&
           order.candidates + 100 * table.spelled < budget.steps &&
           order.bytes() < options.max_bytes && !budget.stop.stop_requested() &&
           (std::isinf(budget.seconds) || std::chrono::steady_clock::now() - start <
                                              std::chrono::duration<double>(budget.seconds));
  };
  const bool is_closed = order.grow(found, goes_on) && std::isinf(order.sure_up_to);
  result.complete = is_closed || (!options.sums && table.is_saturated(table.places[0]));
  if (options.sums) add_sums(table, result);
  return result;
}

MENTALESE_INLINE std::size_t inputs_of(const Pcfg& grammar, const AnyClassifier& classifier) {
  Random random(1);
  Bits extension;
  classifier(Generator(discounted(grammar, 0.5))(random, max_size_cap), extension);
  return extension.size();
}

}  // namespace detail

MENTALESE_INLINE BehaviourTable<Bits> behaviour_table(const Pcfg& grammar,
                                                      const AnyClassifier& classifier,
                                                      const TableOptions& options) {
  const RuleTable& table = grammar.table();
  if (!table.nonterminals[0].is_boolean) throw Error("a classifier needs a Boolean grammar");
  const std::size_t inputs = detail::inputs_of(grammar, classifier);
  auto behaviours = detail::ClassifierAccess::behaviours(classifier, table);
  if (!behaviours) behaviours = detail::truth_tables(table, classifier, inputs);
  return detail::with_values<Bits>(
      detail::table_of(grammar, *behaviours, options),
      [&](auto id, Bits& values) { behaviours->extension(id, values); });
}

}  // namespace mentalese
