#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <boost/hana/concept/struct.hpp>
#include <boost/hana/equal.hpp>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/learner/ideal_learner.hpp>
#include <mentalese/learner/person_learner.hpp>
#include <mentalese/learner/prior_mass.hpp>
#include <mentalese/study/answered_list.hpp>
#include <mentalese/study/comparison_settings.hpp>

// Reading one grammar's expressions as those of another that has all its rules.

namespace mentalese {
namespace detail {

class Embedding {
 public:
  // None unless `outer` has every rule of `inner`, as `describe` gives them, and starts alike. Two
  // constants of one name may have other values, so a grammar that has any is in no other.
  static std::optional<Embedding> of(const RuleTable& inner, const RuleTable& outer) {
    if (inner.nonterminals[0].name != outer.nonterminals[0].name) return std::nullopt;
    std::map<std::string, RuleId> ids;
    for (RuleId id = 0; id < outer.rule_count(); ++id) {
      if (outer.rules[id].weight > 0) ids.emplace(describe(outer, id), id);
    }
    Embedding embedding(outer, inner.rules.size());
    for (RuleId id = 0; id < inner.rule_count(); ++id) {
      const RuleInfo& rule = inner.rules[id];
      if (rule.weight == 0) continue;
      const auto found = ids.find(describe(inner, id));
      if (found == ids.end() || rule.kind == RuleKind::constant) return std::nullopt;
      if (rule.kind == RuleKind::variable &&
          inner.outer_scope.count(inner.variable_type(id)) !=
              outer.outer_scope.count(outer.variable_type(found->second))) {
        return std::nullopt;
      }
      embedding.rules_[id] = found->second;
    }
    return embedding;
  }

  // Appends the outer grammar's versions of some expressions.
  void append(const std::vector<Expression>& some, std::vector<Expression>& to) const {
    ExpressionBuilder builder(*outer_);
    for (const Expression& expression : some) {
      builder.clear();
      for (const Node& node : expression.nodes()) builder.add(rules_[node.rule], node.payload);
      to.push_back(builder.build());
    }
  }

 private:
  Embedding(const RuleTable& outer, std::size_t rules) : outer_(&outer), rules_(rules) {}

  const RuleTable* outer_;
  std::vector<RuleId> rules_;  // by the inner grammar's
};

// Inputs are compared by `==`, or else by their `MENTALESE_COLUMNS`, or else not at all.
template <class Input>
bool are_alike(const Input& a, const Input& b) {
  if constexpr (std::equality_comparable<Input>) {
    return a == b;
  } else if constexpr (boost::hana::Struct<Input>::value) {
    return boost::hana::equal(a, b);
  } else {
    return false;
  }
}

// The position of an input among `kinds`, which it joins if it is new.
template <class Input>
std::size_t kind_of(const Input& input, std::vector<Input>& kinds) {
  std::size_t kind = 0;
  while (kind < kinds.size() && !are_alike<Input>(kinds[kind], input)) ++kind;
  if (kind == kinds.size()) kinds.push_back(input);
  return kind;
}

}  // namespace detail

// Stock models of the probability that a person says yes, for any grammar.

/// Which prior over hypotheses to fit.
struct PriorOptions {
  /// A fixed temperature, above 0. By default it is a parameter, between 0.1 and 20.
  std::optional<double> temperature{};
  /// Whether every expression is equally likely, or in an `exact_space` every concept.
  bool uniform = false;
  /// Whether it is a PCFG with fitted weights and no temperature. That prior always sums.
  bool pcfg = false;
};

/// The prior probability of each behaviour of `space`, whose parameters are the `rule_parameters`
/// and `temperature`. In an `exact_space` it is each concept's mass under a PCFG, tempered, which
/// always sums; its `discount` is 0.9999. In any other it is a tempered Dirichlet-multinomial over
/// expressions. Throws if a PCFG is given a temperature.
inline Term fitted_prior(const SharedSpace& space, const PriorOptions& options = {}) {
  if (options.uniform) return prior_mass(space, 0.0);
  if (options.pcfg && options.temperature)
    throw Error("`temperature` does not apply to `prior` pcfg");
  const std::vector<Term> weights = rule_parameters(*space->table);
  Term temperature = options.temperature.value_or(1);
  if (!options.pcfg && !options.temperature) temperature = Parameter{"temperature", 1.5, 0.1, 20};
  if (space->sums) {
    const Term mass = behaviour_masses(*space, weights, 1 - 1e-4);
    return softmax(log(mass + 1e-300) / temperature);  // a mass can be too small for a double
  }
  if (options.pcfg) return prior_mass(space, pcfg_log_prior(*space, weights));
  return prior_mass(space, dirichlet_log_prior(*space, weights) / temperature);
}

/// P(yes) for each input of each lesson in turn, from an ideal learner with the `fitted_prior` over
/// `space` and the `noise_parameters`. Answers are as noisy as the learner takes labels to be. The
/// result does not depend on `threads` (0: one for each core).
inline Term ideal_answers(const SharedSpace& space, std::span<const Lesson> lessons,
                          const PriorOptions& prior = {}, std::size_t threads = 0) {
  const NoiseTerms noise = noise_parameters();
  const IdealLearner learner(*space, lessons, threads);
  return mixture(noise.alpha, learner.belief(fitted_prior(space, prior), noise), noise.gamma);
}

/// P(yes) for each trial of one list, if accuracy is a logistic curve over its sets. It knows the
/// right answers, and has to be fitted to the responses that it is scored on: a yardstick, and no
/// prediction.
inline Term accuracy_curve(const Labels& labels) {
  Numbers sign;
  Numbers time;
  for (std::size_t set = 0; set < labels.sets(); ++set) {
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
      sign.push_back(labels[i] ? 1 : -1);
      time.push_back(static_cast<double>(set) / static_cast<double>(labels.sets()));
    }
  }
  return logistic(Term(std::move(sign)) * (Parameter{"intercept", 0, -15, 15} +
                                           Parameter{"slope", 0, -15, 15} * Term(std::move(time))));
}

/// What a candidate's model is built from. The spans last only as long as the call.
struct ModelContext {
  /// The lists to predict. They may be any few of the comparison's, so predict each from itself
  /// alone. A fair model reads no responses, and only the labels of earlier sets.
  std::span<const AnsweredList> lists;
  /// The same lists behind the grammar's evaluator, and its hypotheses: none without a grammar.
  /// Where a grammar of yes or no meets a list with options, each option in turn has a lesson.
  /// A fair model also keeps to the lessons' `arrivals`, as `IdealLearner` does.
  std::span<const Lesson> lessons;
  SharedSpace space;
  /// The candidate's own.
  PriorOptions prior;
  /// How many threads the model may use.
  std::size_t threads;
};

/// One of the models in a comparison. `grammar_candidate` makes one from a grammar; a baseline
/// needs only `{.name = ..., .model = ...}`. Its functions may be called from several threads.
struct Candidate {
  /// Its row's name, which must differ from the others' by more than letter case.
  std::string name;
  /// The grammar of its hypotheses, or null for a baseline that has none.
  const RuleTable* table = nullptr;
  /// Makes the grammar's evaluator for the inputs of one list.
  std::function<AnyClassifier(const AnsweredList&)> classifier{};
  /// Makes its evaluator for every kind of input in some lists. Only enumeration needs this.
  std::function<AnyClassifier(std::span<const AnsweredList>)> truth_table{};
  PriorOptions prior{};
  /// Gives P(yes) for every trial of the context's lists in turn; by default `ideal_answers`, or
  /// `choice_answers` if they have options. Refreshing and the top hypotheses use those of its
  /// parameters that are named as there.
  std::function<Term(const ModelContext&)> model{};
  /// Candidates of one grammar that give the same name here share one search. Empty means `name`.
  std::string space_name{};
  /// Any text that changes when `model` does, so that a resumed run does not mix two models.
  std::string revision{};
  /// Gives P(yes) for each of the lists' `PersonTrials`, and may use a person's earlier answers. If
  /// this is given, it is what is fitted and scored, and the lists need their `people`. A trial's
  /// own P(yes) is then that of `model` with the same parameters, or without one, the people's
  /// mean.
  std::function<Term(const ModelContext&)> person_model{};
  /// For each set of each person of each list, the hypothesis that the fitted model says they held.
  std::function<std::vector<HeldHypothesis>(const ModelContext&, const Values&)> held{};
  /// Candidates whose grammars this one's contains, whether or not they are compared too. Unless
  /// the space is pooled, it gets what searches find for them, and for their own `simpler` ones.
  /// Without that, its further rules crowd out hypotheses that no fit can bring back.
  std::vector<Candidate> simpler{};
  /// For a grammar whose outputs are options: the labels that its learner weighs on a list. Its
  /// `classifier` then has a bit for each trial, which says whether that option is the output.
  std::function<Labels(const AnsweredList&)> lesson_labels{};
};

/// Whether `outer` has every rule of `inner`, and the same start. A grammar with constants is in no
/// other, since two constants of one name may have other values.
inline bool contains_grammar(const RuleTable& outer, const RuleTable& inner) {
  return detail::Embedding::of(inner, outer).has_value();
}

/// An ideal learner whose hypotheses are the expressions of `G`, for lists that `add_set` has
/// filled with `Input`s. Its functions throw for any other list. By default the input is that of
/// the grammar's rules, and the name is that of its type.
template <BooleanGrammar G, class Input = detail::input_t<G>>
Candidate grammar_candidate(std::string name = detail::grammar_name<G>(),
                            const PriorOptions& prior = {}) {
  const auto classifier = [](const AnsweredList& list) -> AnyClassifier {
    return bit_sliced<G>(list.inputs_as<std::vector<Input>>());
  };
  const auto truth_table = [](std::span<const AnsweredList> lists) -> AnyClassifier {
    std::vector<Input> kinds;
    for (const AnsweredList& list : lists) {
      for (const Input& input : list.inputs_as<std::vector<Input>>()) detail::kind_of(input, kinds);
    }
    return bit_sliced<G>(std::move(kinds));
  };
  Candidate candidate{std::move(name), &rule_table<G>, classifier, truth_table, prior};
  // A part that fails has the truth table of one that says no, but does not act like it.
  if (detail::may_stop<G>()) candidate.truth_table = nullptr;
  return candidate;
}

}  // namespace mentalese
