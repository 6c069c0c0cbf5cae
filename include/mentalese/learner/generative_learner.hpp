#pragma once

// "Does this item belong with these exemplars?", as a term in a generative model's parameters.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <mentalese/fitting/term.hpp>
#include <mentalese/inference/generative_model.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// What one group of people saw, and the items that they were then asked about.
struct ExemplarSet {
  std::vector<SymbolRow> exemplars;
  std::vector<SymbolRow> items;
};

namespace detail {
class GenerativeBeliefs;
}  // namespace detail

/// Ideal learners who each see one set of exemplars. Programs are run once, when it is made; a
/// belief and its gradient then cost one sum over those that explain each set.
class GenerativeLearner {
 public:
  /// Considers every program of the model's grammar, on `threads` threads or on every core for 0.
  /// Throws as `exact_posterior` does.
  GenerativeLearner(const GenerativeModel& model, std::span<const ExemplarSet> sets,
                    std::size_t threads = 0);
  /// Considers only `programs`, such as the best of some searches. Repeats count once, and those
  /// that the grammar rules out not at all.
  GenerativeLearner(const GenerativeModel& model, std::span<const Expression> programs,
                    std::span<const ExemplarSet> sets, std::size_t threads = 0);

  /// For each item of each set in turn, the posterior of the concepts that can generate it.
  /// `weights` has a term for each rule, and `theta` one for each flag's probability; it throws for
  /// other numbers. The likelihood is raised to `power`: below 1, the size principle is weaker.
  /// What had probability 0 in the model stays out. When evaluated, it throws unless each term is
  /// one number in its range, and some concept of each set is possible.
  [[nodiscard]] Term belief(std::vector<Term> weights, const std::vector<Term>& theta,
                            const Term& power = 1.0) const;

 private:
  std::shared_ptr<const detail::GenerativeBeliefs> beliefs_;
};

/// One term for each rule: a parameter with a Gamma(2, 1) prior, named as `describe` prints the
/// rule. A rule of weight 0, or with no rival anywhere, keeps its weight as a constant.
std::vector<Term> rule_parameters(const Pcfg& grammar);

/// One term for each flag: a probability with its name, and a flat prior. A flag of probability 0
/// or 1 keeps that as a constant.
std::vector<Term> theta_parameters(const GenerativeModel& model);

/// The model with the weights and flags that `values` names, as those two functions name them.
/// Other values are ignored. Throws if a weight is negative or not finite.
GenerativeModel with_values(GenerativeModel model, const Values& values);

}  // namespace mentalese

#if MENTALESE_DEFINES(learner)
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <utility>

#include <mentalese/learner/impl/rule_choices.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {
namespace detail {

// A concept reaches the prior only through the choices that made it, and a set's beliefs only
// through its likelihood and the items that it can generate. So concepts are merged by both.
class GenerativeBeliefs {
 public:
  explicit GenerativeBeliefs(const GenerativeModel& model)
      : rules(model.grammar.weights().size()),
        flags(model.theta.size()),
        settings_(possible_settings(model)) {}

  // `each(visit)` gives the programs. They are taken in batches, so memory stays small.
  template <class Each>
  void learn(const GenerativeModel& model, std::span<const ExemplarSet> sets, std::size_t threads,
             const Each& each) {
    std::vector<Program> batch;
    std::vector<Tally> tallies(sets.size());
    const auto flush = [&] {
      parallel_for(sets.size(), threads, [&](std::size_t i) {
        for (const Program& program : batch) add(model, program, sets[i], tallies[i]);
      });
      batch.clear();
    };

    const Generator generator(model.grammar);
    each([&](const Expression& expression) {
      check_grammar(expression, model.grammar.table());
      if (generator.log_probability(expression.nodes()) == impossible) return true;
      batch.push_back(describe_program(generator, expression));
      if (batch.size() == 4096) flush();
      return true;
    });
    flush();
    for (std::size_t i = 0; i < sets.size(); ++i) {
      if (tallies[i].cells.empty()) throw Error("no program can generate the exemplars of set ", i);
      add_set(tallies[i], sets[i].items.size());
    }
  }

  [[nodiscard]] Term belief(std::vector<Term> weights, const std::vector<Term>& theta,
                            const Term& power) const {
    const Term set = single_numbers(theta, "a flag of theta", check_probability);
    WeightedSums settings;
    for (const ThetaSetting& setting : settings_) {
      settings.add_sum();
      for (std::size_t i = 0; i < flags; ++i) settings.add(i + flags * setting.flags[i]);
    }
    const Term parts =
        joined({single_numbers({power}, "the power of the likelihood", check_nonnegative), 1.0,
                settings.of(log(joined({1.0 - set, set}))),
                derivations_.of(choices_.log_probabilities(std::move(weights)))});
    const Term beliefs = items_.of(outcomes_.of(softmax(scores_.of(parts), cells_)));
    const auto at_most = [](double x, double most) { return Partials{std::min(x, most), 1, 0}; };
    return elementwise(beliefs, 1.0, at_most);
  }

  const std::size_t rules;
  const std::size_t flags;

 private:
  using Index = std::uint32_t;
  // A log-likelihood, and the items that can be generated.
  using Outcome = std::pair<double, std::vector<Index>>;

  struct Program {
    Expression expression;
    Index derivation;
    double payloads;  // the probability of its variables and constants
  };
  struct Tally {
    std::map<Outcome, Index> outcomes;
    std::map<std::array<Index, 3>, double> cells;
  };
  Program describe_program(const Generator& generator, const Expression& expression) {
    std::vector<Pcfg::Context> contexts;
    generator.find_contexts(expression, contexts);
    std::vector<std::size_t> made;
    double log_payloads = 0;
    for (std::size_t i = 0; i < expression.size(); ++i) {
      log_payloads += generator.log_payload_probability(expression[i]);
      if (generator.pcfg().options(contexts[i]).size() > 1)
        made.push_back(choices_.number(generator.pcfg(), contexts[i], expression[i].rule));
    }
    std::sort(made.begin(), made.end());
    const auto [known, is_new] = numbers_.try_emplace(made, static_cast<Index>(numbers_.size()));
    if (is_new) derivations_.add_sum();
    for (std::size_t i = 0; is_new && i < made.size(); ++i) derivations_.add(made[i]);
    return {expression, known->second, std::exp(log_payloads)};
  }

  void add(const GenerativeModel& model, const Program& program, const ExemplarSet& set,
           Tally& tally) const {
    for (Index setting = 0; setting < settings_.size(); ++setting) {
      const RowDistribution outputs =
          model.outputs(program.expression, settings_[setting].flags, set.exemplars);
      Outcome outcome{log_likelihood_of(outputs, set.exemplars), {}};
      if (outcome.first == impossible) continue;
      for (Index item = 0; item < set.items.size(); ++item) {
        if (outputs.probability(set.items[item]) > 0) outcome.second.push_back(item);
      }
      const auto next = static_cast<Index>(tally.outcomes.size());
      const Index number = tally.outcomes.try_emplace(std::move(outcome), next).first->second;
      tally.cells[{number, program.derivation, setting}] += program.payloads;
    }
  }

  // A cell's score is a sum of the `parts` in `belief`.
  void add_set(const Tally& tally, std::size_t items) {
    std::vector<const Outcome*> outcomes(tally.outcomes.size());
    for (const auto& [outcome, number] : tally.outcomes) outcomes[number] = &outcome;
    const std::size_t first = outcomes_.size();
    for (const auto& [key, mass] : tally.cells) {
      const auto [outcome, derivation, setting] = key;
      if (outcomes_.size() == first + outcome) outcomes_.add_sum();
      outcomes_.add(scores_.size());
      scores_.add_sum().add(0, outcomes[outcome]->first).add(1, std::log(mass));
      scores_.add(2 + setting).add(2 + settings_.size() + derivation);
    }
    cells_.push_back(tally.cells.size());
    for (Index item = 0; item < items; ++item) {
      items_.add_sum();
      for (std::size_t i = 0; i < outcomes.size(); ++i) {
        if (std::ranges::binary_search(outcomes[i]->second, item)) items_.add(first + i);
      }
    }
  }

  std::vector<ThetaSetting> settings_;
  RuleChoices choices_;
  std::map<std::vector<std::size_t>, Index> numbers_;  // of derivations, by their choices
  WeightedSums derivations_;                           // of choices
  WeightedSums scores_;                                // one for each cell
  std::vector<std::size_t> cells_;                     // how many each set has
  WeightedSums outcomes_;                              // of cells
  WeightedSums items_;                                 // of outcomes
};

}  // namespace detail

MENTALESE_INLINE GenerativeLearner::GenerativeLearner(const GenerativeModel& model,
                                                      std::span<const ExemplarSet> sets,
                                                      std::size_t threads) {
  const auto beliefs = std::make_shared<detail::GenerativeBeliefs>(model);
  beliefs->learn(model, sets, threads,
                 [&](const auto& visit) { for_each_expression(model.grammar, visit); });
  beliefs_ = beliefs;
}

MENTALESE_INLINE GenerativeLearner::GenerativeLearner(const GenerativeModel& model,
                                                      std::span<const Expression> programs,
                                                      std::span<const ExemplarSet> sets,
                                                      std::size_t threads) {
  const auto beliefs = std::make_shared<detail::GenerativeBeliefs>(model);
  beliefs->learn(model, sets, threads, [&](const auto& visit) {
    std::unordered_set<Expression> seen;
    for (const Expression& program : programs) {
      if (seen.insert(program).second) visit(program);
    }
  });
  beliefs_ = beliefs;
}

MENTALESE_INLINE Term GenerativeLearner::belief(std::vector<Term> weights,
                                                const std::vector<Term>& theta,
                                                const Term& power) const {
  check_same_size("weights", weights.size(), "rules", beliefs_->rules);
  check_same_size("probabilities", theta.size(), "flags of theta", beliefs_->flags);
  return beliefs_->belief(std::move(weights), theta, power);
}

MENTALESE_INLINE std::vector<Term> rule_parameters(const Pcfg& grammar) {
  std::vector<Term> terms(grammar.weights().begin(), grammar.weights().end());
  std::vector<bool> has_rival(terms.size());
  const auto is_open = [&](const auto& option) { return grammar.weights()[option.rule] > 0; };
  for (Pcfg::Context context = 0; context < grammar.contexts(); ++context) {
    if (std::ranges::count_if(grammar.options(context), is_open) < 2) continue;
    for (const auto& option : grammar.options(context)) has_rival[option.rule] = is_open(option);
  }
  for (std::size_t rule = 0; rule < terms.size(); ++rule) {
    if (has_rival[rule]) terms[rule] = gamma_parameter(describe(grammar.table(), rule), 2, 1);
  }
  return terms;
}

MENTALESE_INLINE std::vector<Term> theta_parameters(const GenerativeModel& model) {
  std::vector<Term> terms;
  terms.reserve(model.theta.size());
  for (const auto& [name, p] : model.theta) {
    terms.push_back(p == 0 || p == 1 ? Term(p) : Term(probability_parameter(name, p)));
  }
  return terms;
}

MENTALESE_INLINE GenerativeModel with_values(GenerativeModel model, const Values& values) {
  std::map<std::string, double> weights;
  for (std::size_t rule = 0; rule < model.grammar.weights().size(); ++rule) {
    const auto found = values.find(describe(model.grammar.table(), rule));
    if (found != values.end()) weights.insert(*found);
  }
  model.grammar = model.grammar.with_weights(weights);
  for (ThetaFlag& flag : model.theta) {
    if (values.contains(flag.name)) flag.probability = values.at(flag.name);
  }
  return model;
}

}  // namespace mentalese

#endif
