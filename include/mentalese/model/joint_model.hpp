#pragma once

// A model, and the kinds of data that it can be of.

#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/stochastic.hpp>
#include <mentalese/grammar/grammar.hpp>
#include <mentalese/model/batch_likelihood.hpp>
#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/model/score.hpp>
#include <mentalese/model/size_principle.hpp>
#include <mentalese/model/strong_sampling.hpp>

// Data, each with an account of how it came about. `model_of` makes one a likelihood, with the
// fastest evaluator that serves the grammar.

namespace mentalese {

/// Inputs, each with the output that was seen for it. By default that is a yes-or-no label.
template <class Input, class Output = bool>
using Examples = std::vector<Datum<Input, Output>>;

/// Noise under which an output is exactly right, or else any wrong one is as likely as another.
class RightOrWrong {
 public:
  /// `alpha` is the probability that it is right. Throws unless that is from 0.5 to 1.
  explicit RightOrWrong(double alpha = 0.99) : right_(std::log(alpha)), wrong_(std::log1p(-alpha)) {
    check_between("alpha", alpha, 0.5, 1);
  }

  /// The log probability, up to the number of wrong outputs.
  template <class Observed, std::equality_comparable_with<Observed> Predicted>
  double operator()(const Observed& observed, const Predicted& predicted) const {
    return observed == predicted ? right_ : wrong_;
  }

  /// That of a right output.
  [[nodiscard]] double upper_bound() const { return right_; }

 private:
  double right_;
  double wrong_;
};

namespace detail {

template <>
inline constexpr bool is_self_contained<RightOrWrong> = true;

template <class A>
using is_call_argument = mp::mp_bool<is_call<typename Argument<A>::passed>>;

// Most random recursive programs run away, and this makes them cheap to reject.
inline constexpr std::size_t recursive_steps = 10'000;

template <class G>
inline constexpr bool is_recursive = mp::mp_any_of<all_arguments_t<G>, is_call_argument>::value;

// Empty if the run fails.
template <class G, class Input>
std::optional<output_t<G>> output_on(const Expression& expression, const Input& input) {
  if constexpr (is_recursive<G>) {
    Execution execution(recursive_steps);
    return execute_recursive<G>(expression, input, execution);
  } else {
    return evaluate<G>(expression, input);
  }
}

template <class Input>
struct NoisyLabels {
  std::vector<Input> inputs;
  Labels labels;
  LabelNoise noise;

  template <BooleanGrammar G>
  [[nodiscard]] auto bind(const RuleTable& table) const {
    const auto classifier = bit_sliced<G>(inputs, table);
    return std::pair(LabelLikelihood(classifier, labels, noise), classifier);
  }
};

template <class Input>
struct PositiveExamples {
  std::vector<Input> domain;
  std::vector<std::size_t> positions;
  SizePrinciple sampling;

  template <BooleanGrammar G>
  [[nodiscard]] auto bind(const RuleTable& table) const {
    const auto classifier = bit_sliced<G>(domain, table);
    return std::pair(SizePrincipleLikelihood(classifier, positions, sampling), classifier);
  }
};

template <class Input, class Output, class Noise>
struct NoisyOutputs {
  Examples<Input, Output> examples;
  Noise noise;

  template <Grammar G>
  [[nodiscard]] auto bind(const RuleTable& /*table*/) const {
    if constexpr (is_recursive<G>) {
      const auto predict = [](const Expression& expression, const Input& input) {
        return output_on<G>(expression, input);
      };
      return std::pair(OutputLikelihood(predict, examples, noise), NoBehaviour{});
    } else {
      return std::pair(batch_likelihood<G>(examples, noise), NoBehaviour{});
    }
  }
};

template <class Output>
struct GeneratedExamples {
  std::vector<Output> examples;
  RunLimits limits;

  template <Grammar G>
  [[nodiscard]] auto bind(const RuleTable& /*table*/) const {
    const auto generate = [own = limits](const Expression& expression) {
      return output_distribution(stochastic<G>(expression), own);
    };
    return std::pair(StrongSampling(examples, generate), NoBehaviour{});
  }
};

}  // namespace detail

/// Labels that each follow the hypothesis with probability `noise.alpha`, and are otherwise
/// guesses. They are seen one at a time, which matters only if memory decays.
template <std::copyable Input>
auto noisy_labels(const Examples<Input>& examples, const LabelNoise& noise = {}) {
  detail::NoisyLabels<Input> data{{}, {}, noise};
  for (const auto& [input, label] : examples) {
    data.inputs.push_back(input);
    data.labels.add_set({label});
  }
  return data;
}

/// Members of the concept, drawn from it at random, so that a smaller concept which has them is
/// likelier. `domain` has every input that a concept could hold. Throws if it lacks an example.
template <std::equality_comparable Input>
auto positive_examples(const std::vector<Input>& examples, std::vector<Input> domain,
                       const SizePrinciple& sampling = {}) {
  std::vector<std::size_t> positions;
  for (const Input& example : examples) {
    const auto found = std::find(domain.begin(), domain.end(), example);
    if (found == domain.end())
      throw Error("example ", positions.size() + 1, " is not in the domain");
    positions.push_back(static_cast<std::size_t>(found - domain.begin()));
  }
  return detail::PositiveExamples<Input>{std::move(domain), std::move(positions), sampling};
}

/// Outputs that are each a noisy copy of the hypothesis's. `noise(observed, predicted)` is a log
/// probability, as `RightOrWrong`, `GaussianNoise` and `EditNoise` give. A run that fails makes the
/// hypothesis impossible, as does a recursive one that takes over 10,000 steps.
template <std::copyable Input, std::copyable Output, class Noise = RightOrWrong>
auto noisy_outputs(Examples<Input, Output> examples, Noise noise = Noise()) {
  return detail::NoisyOutputs<Input, Output, Noise>{std::move(examples), std::move(noise)};
}

/// Outputs that a random program generated, each by a run of its own. The runs of each hypothesis
/// are summed within `limits`, which are low because most hypotheses are poor programs.
template <std::totally_ordered Output>
auto generated_examples(std::vector<Output> examples,
                        const RunLimits& limits = {.choices = 2000, .steps = 2000}) {
  return detail::GeneratedExamples<Output>{std::move(examples), limits};
}

/// A grammar, a prior, a likelihood and a size cap, joined once. `search`, `sample`, the other
/// samplers and `exact_posterior` all take it. `model_of` makes one.
template <Prior<Expression> P, Likelihood<Expression> L, BehaviourFunction<Expression> B>
struct JointModel {
  /// What hypotheses are drawn from.
  Pcfg grammar;
  P prior;
  L likelihood;
  /// What a hypothesis does. Those that do the same are reported as one idea.
  B behaviour;
  /// Expressions with more nodes have probability zero.
  std::size_t size_cap = max_size_cap;

  /// The scores of an expression.
  [[nodiscard]] Scored<Expression> score(const Expression& expression) const {
    if (expression.size() > size_cap) return {expression, impossible, impossible};
    return {expression, P(prior)(expression), L(likelihood)(expression)};
  }

  /// A copy with another prior.
  template <Prior<Expression> Other>
  [[nodiscard]] JointModel<Other, L, B> with_prior(Other other) const {
    return {grammar, std::move(other), likelihood, behaviour, size_cap};
  }

  /// A copy that tells ideas apart by another function, such as a classifier of inputs that have
  /// not been seen.
  template <BehaviourFunction<Expression> Other>
  [[nodiscard]] JointModel<P, L, Other> with_behaviour(Other other) const {
    return {grammar, prior, likelihood, std::move(other), size_cap};
  }

  /// A copy with another size cap. Throws unless that is from 1 to `max_size_cap`.
  [[nodiscard]] JointModel with_size_cap(std::size_t nodes) const {
    check_size_cap(nodes);
    return {grammar, prior, likelihood, behaviour, nodes};
  }
};

namespace detail {

template <class Data, class G>
concept BindsTo = requires(const Data& data) {
  data.template bind<G>(rule_table<G>);
};

}  // namespace detail

/// The model of `data` in the grammar `G`, whose prior is that of the rules' weights.
///
/// `data` comes from `noisy_labels`, `positive_examples`, `noisy_outputs` or `generated_examples`,
/// which are evaluated in the fastest way that serves `G`. Or it is a likelihood of your own.
/// `grammar` may be a `Pcfg` or a `RuntimeTable` of `G`, for other weights, caps, terminals or
/// families.
template <Grammar G, class Data>
// NOLINTNEXTLINE(*-value-param): a likelihood is moved in
auto model_of(Data data, const Pcfg& grammar = rule_table<G>) {
  if (!detail::same_identity(&grammar.table(), &rule_table<G>)) {
    throw Error("the weights or terminals that were given to model_of are of another grammar");
  }
  if constexpr (detail::BindsTo<Data, G>) {
    auto [likelihood, behaviour] = data.template bind<G>(grammar.table());
    return JointModel<PcfgPrior, decltype(likelihood), decltype(behaviour)>{
        grammar, PcfgPrior(grammar), std::move(likelihood), std::move(behaviour)};
  } else if constexpr (Likelihood<Data, Expression>) {
    return JointModel<PcfgPrior, Data, NoBehaviour>{
        grammar, PcfgPrior(grammar), std::move(data), {}};
  } else {
    static_assert(Likelihood<Data, Expression>,
                  "model_of takes noisy_labels or positive_examples if the grammar gives bool, "
                  "noisy_outputs, generated_examples, or a function of a const Expression&");
    return model_of<G>(NoData{});
  }
}

}  // namespace mentalese
