#pragma once

// The prior probability of each behaviour of a collapsed space, as a term.

#include <bitset>
#include <memory>
#include <vector>

#include <mentalese/fitting/term.hpp>
#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/support/prebuilt.hpp>
#include <mentalese/support/series.hpp>

namespace mentalese {

/// A space that terms can share.
using SharedSpace = std::shared_ptr<const CollapsedSpace>;

/// One term for each rule: a parameter with a Gamma(2, 1) prior, named as `describe` prints the
/// rule. The only rule of a nonterminal has nothing to fit, and gets the constant 1, as do those of
/// a grid; one that the table switches off gets 0.
std::vector<Term> rule_parameters(const RuleTable& table);

/// The Dirichlet-multinomial log prior of each of `space.counts`, given a term for each rule's D.
/// Throws for any other number of terms. When evaluated, it throws unless each is one finite number
/// of at least 0, and each nonterminal has a positive one.
Term dirichlet_log_prior(const CollapsedSpace& space, std::vector<Term> concentrations);

/// The PCFG log prior of each of `space.counts`, given a term for each rule's weight: what
/// `PcfgPrior` gives with those weights. Throws for any other number of terms, and when evaluated,
/// unless each is one finite number of at least 0.
Term pcfg_log_prior(const CollapsedSpace& space, std::vector<Term> weights);

namespace detail {

Term masses_of(const std::shared_ptr<const BehaviourSums>& sums, std::vector<Term> weights,
               double discount);

// Whether each has finitely many subtrees.
std::vector<bool> finite_nonterminals(const RuleTable& table);

}  // namespace detail

/// For each behaviour of an `exact_space`, the summed probability of all its expressions under a
/// PCFG, given a term for each rule's weight. It is not normalised. Each node multiplies an
/// expression's probability by `discount`. Throws for any other space or number of terms, and when
/// evaluated, as `pcfg_log_prior` does.
///
/// Normalised masses have a crease at the weights where draws begin to go on for ever, and a fit
/// that ends there does not converge. A `discount` just below 1 rounds it off.
inline Term behaviour_masses(const CollapsedSpace& space, std::vector<Term> weights,
                             double discount = 1) {
  return detail::masses_of(space.sums, std::move(weights), discount);
}

/// The same for each row of a table that has `sums`. Rules that it switched off stay off.
template <class Values>
Term behaviour_masses(const BehaviourTable<Values>& table, std::vector<Term> weights,
                      double discount = 1) {
  const std::shared_ptr<const detail::BehaviourSums>& sums = table.sums;
  return detail::masses_of(sums, std::move(weights), discount);
}

/// The probability of each of `space->behaviours`, normalised over the space. `log_prior` has a
/// number for each of `space->counts`, or one for all: `prior_mass(space, 0.0)` is uniform.
/// Throws if the space is empty, and when evaluated, as `normalise` does.
Term prior_mass(const SharedSpace& space, const Term& log_prior);

/// Whether a Dirichlet-multinomial prior to the power 1/temperature has a finite sum over the whole
/// language. Above temperature 1 it has not, if the language is infinite and offers a choice at
/// each step: expressions of n nodes multiply as fast as their untempered probabilities fall. The
/// bound of a finite space then decides the result. Throws unless the temperature is positive and
/// finite.
bool tempered_prior_sums(const RuleTable& table, double temperature);

}  // namespace mentalese

#if MENTALESE_DEFINES(learner)
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include <mentalese/inference/impl/behaviour_sums.hpp>
#include <mentalese/learner/impl/rule_choices.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {
namespace detail {

// For each class of rule counts: its payloads, plus the `factors` that `add_factors(counts, sums)`
// names.
template <class AddFactors>
Term by_counts(const CollapsedSpace& space, const AddFactors& add_factors,
               const std::function<Term()>& factors) {
  WeightedSums sums;
  Numbers payloads;
  for (const RuleCounts& counts : space.counts) {
    add_factors(counts, sums.add_sum());
    payloads.push_back(counts.log_payload);
  }
  const Term of_rules = sums.of(factors());
  const bool has_payloads = std::ranges::count(payloads, 0) < std::ssize(payloads);
  return has_payloads ? of_rules + Term(std::move(payloads)) : of_rules;
}

// For each pile of a `PolyaUrn` and each number of draws up to its `most`, the log of the product
// of what it weighs before each. The whole urns count against.
inline Term log_draws(const RuleTable& table, std::vector<Term> weights,
                      const std::vector<std::size_t>& most) {
  WeightedSums piles;
  Numbers twins;
  WeightedSums products;
  for (std::size_t pile = 0; pile < PolyaUrn::piles(table); ++pile) {
    const std::size_t first = twins.size();
    for (std::size_t draws = 1; draws <= most[pile]; ++draws) {
      twins.push_back(static_cast<double>(draws - 1));
      piles.add_sum();
      for (std::size_t rule = 0; rule < table.rules.size(); ++rule) {
        if (pile == rule || pile == PolyaUrn::urn_of(table, rule)) piles.add(rule);
      }
      products.add_sum();
      for (std::size_t i = 0; i < draws; ++i)
        products.add(first + i, pile < table.rules.size() ? 1 : -1);
    }
  }
  const Term all =
      checked(single_numbers(std::move(weights), "a rule's weight"), [&table](auto given) {
        static_cast<void>(PolyaUrn(table, {given.begin(), given.end()}, 0));
      });
  return products.of(log(piles.of(all) + Term(std::move(twins))));
}

MENTALESE_INLINE Term masses_of(const std::shared_ptr<const BehaviourSums>& sums,
                                std::vector<Term> weights, double discount) {
  check_between("the discount", discount, 1e-6, 1);
  if (!sums) throw Error("exact masses need an exact_space, or a table made with {.sums = true}");
  check_same_size("weights", weights.size(), "rules", sums->grammar.weights().size());
  RuleChoices choices;
  std::vector<std::size_t> numbers;
  for (const auto& product : sums->products)
    numbers.push_back(choices.number(sums->grammar, product.context, product.rule));
  const auto operation = [sums](const auto& inputs) {
    const auto solution = std::make_shared<const BehaviourSums::Solution>(sums->solve(inputs[0]));
    Numbers masses = solution->shares[0];
    for (double& mass : masses) mass *= solution->total;
    return Computed{std::move(masses), [sums, solution](const Numbers& slopes) {
                      return std::vector(1, sums->pull_back(*solution, slopes));
                    }};
  };
  return {{pick(choices.log_probabilities(std::move(weights)), numbers) + std::log(discount)},
          operation};
}

inline void check_rule_terms(const CollapsedSpace& space, const std::vector<Term>& weights) {
  if (space.table == nullptr) throw Error("the hypothesis space has no grammar");
  if (weights.size() != space.table->rules.size()) {
    throw Error("the grammar has ", space.table->rules.size(), " rules, but ", weights.size(),
                " terms were given");
  }
}

}  // namespace detail

MENTALESE_INLINE std::vector<Term> rule_parameters(const RuleTable& table) {
  const Numbers used = detail::without_unused_rules(table, Numbers(table.rules.size(), 1));
  std::vector<Term> terms;
  for (std::size_t id = 0; id < table.rules.size(); ++id) {
    const auto rivals =
        std::count_if(table.rules.begin(), table.rules.end(), [&](const RuleInfo& rule) {
          return rule.nonterminal == table.rules[id].nonterminal && rule.weight > 0;
        });
    const bool is_grid = table.nonterminals[table.rules[id].nonterminal].is_grid;
    terms.push_back(rivals > 1 && used[id] > 0 && !is_grid
                        ? Term(gamma_parameter(describe(table, id), 2, 1))
                        : Term(used[id]));
  }
  return terms;
}

MENTALESE_INLINE Term dirichlet_log_prior(const CollapsedSpace& space,
                                          std::vector<Term> concentrations) {
  detail::check_rule_terms(space, concentrations);
  const RuleTable& table = *space.table;
  const auto draws_of = [&](const RuleCounts& counts) {
    std::vector<std::size_t> draws(detail::PolyaUrn::piles(table));
    for (const auto& [rule, uses] : counts.uses)
      draws[detail::PolyaUrn::urn_of(table, rule)] += draws[rule] = uses;
    return draws;
  };
  std::vector<std::size_t> most(detail::PolyaUrn::piles(table));
  for (const RuleCounts& counts : space.counts)
    std::ranges::transform(most, draws_of(counts), most.begin(), std::ranges::max);
  const auto add_factors = [&](const RuleCounts& counts, WeightedSums& sums) {
    for (std::size_t pile = 0, first = 0; const std::size_t draws : draws_of(counts)) {
      if (draws > 0) sums.add(first + draws - 1);
      first += most[pile++];
    }
  };
  return detail::by_counts(space, add_factors,
                           [&] { return detail::log_draws(table, concentrations, most); });
}

MENTALESE_INLINE Term pcfg_log_prior(const CollapsedSpace& space, std::vector<Term> weights) {
  detail::check_rule_terms(space, weights);
  const RuleTable& table = *space.table;
  const Pcfg open(table, detail::without_unused_rules(table, Numbers(weights.size(), 1)));
  detail::RuleChoices choices;
  std::map<std::pair<RuleId, std::size_t>, std::size_t> numbers;
  const auto choice = [&](RuleId rule, std::size_t occupancy) {
    const auto [known, is_new] = numbers.try_emplace({rule, occupancy});
    const Pcfg::Context context = open.context(table.rules[rule].nonterminal, occupancy);
    return is_new ? known->second = choices.number(open, context, rule) : known->second;
  };
  const auto add_factors = [&](const RuleCounts& counts, WeightedSums& sums) {
    auto inner = counts.inner_uses.begin();
    for (auto [rule, uses] : counts.uses) {
      for (; inner != counts.inner_uses.end() && inner->first == rule; ++inner, --uses)
        sums.add(choice(rule, inner->second));
      if (uses > 0) sums.add(choice(rule, table.outer_scope.occupancy()), uses);
    }
  };
  return detail::by_counts(space, add_factors, [&] { return choices.log_probabilities(weights); });
}

MENTALESE_INLINE Term prior_mass(const SharedSpace& space, const Term& log_prior) {
  if (!space || space->cells.empty()) throw Error("the hypothesis space is empty");
  const auto operation = [space](const std::vector<std::span<const double>>& inputs) {
    const std::span<const double> logs = inputs[0];
    if (logs.size() != 1 && logs.size() != space->counts.size()) {
      throw Error("the log prior has ", logs.size(), " numbers for ", space->counts.size(),
                  " classes");
    }
    std::ranges::for_each(logs, check_log_weight);
    const double largest = std::ranges::max(logs);
    if (largest == impossible) throw DomainError("every hypothesis has probability zero");
    Numbers weights;
    for (const double value : logs) weights.push_back(std::exp(value - largest));
    weights.resize(space->counts.size(), 1);  // one number stands for all
    Numbers mass(space->behaviours.size());
    for (const auto& cell : space->cells)
      mass[cell.behaviour] += cell.expressions * weights[cell.counts];
    const double total = detail::total_of(mass);
    for (double& share : mass) share /= total;
    return Computed{mass, [=, size = logs.size()](const Numbers& slopes) {
                      std::vector<Numbers> pulled{Numbers(size)};
                      if (size == 1) return pulled;
                      const double mean = detail::dot(mass, slopes);
                      for (const auto& cell : space->cells) {
                        pulled[0][cell.counts] +=
                            cell.expressions * (slopes[cell.behaviour] - mean);
                      }
                      for (std::size_t i = 0; i < size; ++i) pulled[0][i] *= weights[i] / total;
                      return pulled;
                    }};
  };
  return {{log_prior}, operation};
}

MENTALESE_INLINE std::vector<bool> detail::finite_nonterminals(const RuleTable& table) {
  const Pcfg pcfg(table);
  const Descendants below = descendants(table, [&](RuleId id) { return pcfg.probability(id) > 0; });
  std::bitset<max_rules> recursive;
  for (std::size_t i = 0; i < below.size(); ++i) recursive[i] = below[i][i];
  std::vector<bool> finite;
  for (const auto& own : below) finite.push_back((own & recursive).none());
  return finite;
}

MENTALESE_INLINE bool tempered_prior_sums(const RuleTable& table, double temperature) {
  check_positive("the temperature", temperature);
  return temperature <= 1 || detail::finite_nonterminals(table)[0];
}

}  // namespace mentalese

#endif
