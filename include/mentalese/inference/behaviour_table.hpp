#pragma once

// Everything that a grammar can say of some inputs: the cheapest expression for each behaviour, and
// the summed probability of all its expressions, whatever their size.

#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/evaluate/columns.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/support/log_space.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Which expression stands for a behaviour.
enum class Cheapest {
  /// One that prints the fewest names, not counting an `argument`.
  shortest,
  /// One that is most probable under the grammar's weights. Its cost is minus the log of that.
  likeliest
};

/// What to ask of `behaviour_table`. It ends at whichever limit comes first.
struct TableOptions {
  Cheapest cheapest = Cheapest::shortest;
  /// Whether to find each `log_mass`. That needs a complete table, so a limit is then an error.
  bool sums = false;
  /// It ends at the first cost that gives it so many rows.
  std::size_t rows = 1'000'000;
  double max_cost = std::numeric_limits<double>::infinity();
  /// The most memory for the table's parts, beside the rows that it gives.
  std::size_t max_bytes = std::size_t{1} << 29U;
  /// A step tries one rule on some children. Evaluating a whole subtree, as under a binder, takes
  /// 100.
  Budget budget{.steps = 2'000'000'000};
  /// Expressions with more nodes are left out. It cannot be lowered beside `sums`.
  std::size_t size_cap = max_size_cap;
};

/// One behaviour, with its cheapest expression.
template <class Values>
struct BehaviourRow {
  /// What it gives on each input.
  Values values = Values();
  Expression expression{};
  double cost = 0;
  /// Whether no other expression with these values is cheaper. One might be if it nests more than
  /// three bound variables, or has a constant whose values cannot be listed.
  bool proven = false;
  /// The log of the summed probability of all its expressions, or NaN unless `sums` were asked for.
  /// The masses add up to the probability that a draw from the grammar ends.
  double log_mass = std::numeric_limits<double>::quiet_NaN();
};

namespace detail {

class BehaviourSums;
class SubtreeTable;

}  // namespace detail

/// What a grammar can say of some inputs.
template <class Values>
struct BehaviourTable {
  /// Cheapest first.
  std::vector<BehaviourRow<Values>> rows{};
  /// Whether the grammar has no other behaviour. If it may, none is cheaper than a `proven` row.
  bool complete = false;
  /// What `behaviour_masses` needs, if `sums` were asked for.
  std::shared_ptr<const detail::BehaviourSums> sums{};

  /// The log probability of some data, over the whole language. `likelihood(values)` is their log
  /// probability under one behaviour. Like the next two, it throws if the table has no sums.
  template <std::invocable<const Values&> L>
  [[nodiscard]] double log_evidence(const L& likelihood) const {
    return log_sum_exp(scores(likelihood));
  }

  /// The posterior probability of each row. It also throws as `normalise` does.
  template <std::invocable<const Values&> L>
  [[nodiscard]] std::vector<double> posterior(const L& likelihood) const {
    return normalise(scores(likelihood));
  }

  /// For each input, the posterior mean of its value: for truth values, the probability of true.
  template <std::invocable<const Values&> L>
  [[nodiscard]] std::vector<double> predictions(const L& likelihood) const {
    const std::vector<double> shares = posterior(likelihood);
    std::vector<double> means(rows.front().values.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t i = 0; i < means.size(); ++i)
        means[i] += shares[row] * static_cast<double>(rows[row].values[i]);
    }
    return means;
  }

 private:
  template <class L>
  [[nodiscard]] std::vector<double> scores(const L& likelihood) const {
    if (!sums) throw Error("the table has no masses: ask for it with {.sums = true}");
    std::vector<double> all;
    all.reserve(rows.size());
    for (const BehaviourRow<Values>& row : rows)
      all.push_back(row.log_mass + likelihood(row.values));
    return all;
  }
};

namespace detail {

BehaviourTable<BehaviourId> table_of(const Pcfg& grammar, Behaviours& behaviours,
                                     const TableOptions& options);

BehaviourTable<BehaviourId> table_of(SubtreeTable& table, const TableOptions& options);

// `read(id, values)` writes those of a behaviour.
template <class Values, class Read>
BehaviourTable<Values> with_values(BehaviourTable<BehaviourId> table, const Read& read) {
  BehaviourTable<Values> result{{}, table.complete, std::move(table.sums)};
  result.rows.reserve(table.rows.size());
  for (auto& [id, expression, cost, proven, log_mass] : table.rows) {
    result.rows.push_back({Values(), std::move(expression), cost, proven, log_mass});
    read(id, result.rows.back().values);
  }
  return result;
}

std::size_t inputs_of(const Pcfg& grammar, const AnyClassifier& classifier);

}  // namespace detail

/// The truth tables that a Boolean grammar can give a classifier's inputs. The classifier must take
/// a subtree of any Boolean nonterminal, as the stock ones do. Throws as the function below does.
BehaviourTable<Bits> behaviour_table(const Pcfg& grammar, const AnyClassifier& classifier,
                                     const TableOptions& options = {});

/// The behaviours that `G` can have on some inputs. Their values are `Bits` if `G` is Boolean, and
/// otherwise a vector of outputs; if `G` can fail, they are a vector of optional ones. `grammar`
/// may be a `Pcfg` or a `RuntimeTable` of `G`.
///
/// Subtrees are merged if their type is a number, or has `==` and is `DeepHashable`, as the start
/// symbol's must. Others, and those under a binder, are tried one by one.
///
/// With `sums`, it throws at once if the grammar nests binders without end, or has a constant whose
/// values cannot be listed; and as soon as it finds too many behaviours.
template <Grammar G, class Input>
auto behaviour_table(const std::vector<Input>& inputs, const TableOptions& options = {},
                     const Pcfg& grammar = rule_table<G>) {
  using Output = output_t<G>;
  if (!detail::same_identity(&grammar.table(), &rule_table<G>))
    throw Error("the table is of another grammar");
  if constexpr (BooleanGrammar<G> && !detail::may_stop<G>()) {
    return behaviour_table(grammar, bit_sliced<G>(inputs, grammar.table()), options);
  } else {
    static_assert(detail::meets_requirements<G, typename G::start, Input, Execution>() &&
                      detail::is_tabulable<Output>::value,
                  "a table needs outputs that have == and a std::hash, or containers of those");
    using Value = std::conditional_t<detail::may_stop<G>(), std::optional<Output>, Output>;
    detail::Columns<G, Input> columns(grammar.table(), inputs, Execution::default_steps);
    const auto read = [&](detail::BehaviourId id, std::vector<Value>& values) {
      const BatchOutputs<Output> all = columns.outputs(id);
      for (std::size_t i = 0; i < inputs.size(); ++i)
        values.push_back(all.failed(i) ? Value{} : all.values[i]);
    };
    return detail::with_values<std::vector<Value>>(detail::table_of(grammar, columns, options),
                                                   read);
  }
}

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <chrono>
#include <cmath>

#include <mentalese/grammar/growth.hpp>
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

#endif
