#pragma once

// Learners who choose among options: categories, numbers, sequences, or values of any other type.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/model/joint_model.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/study/trial_terms.hpp>
#include <mentalese/support/levenshtein.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Noise under which any wrong answer is as likely as another.
struct Categories {};

/// Noise under which a number is more often taken for one that is near it.
struct NearbyNumbers {
  /// Their distance.
  double operator()(double a, double b) const { return std::abs(a - b); }
};

/// Noise under which a sequence is more often taken for one that is a few edits away.
struct SimilarSequences {
  /// Their distance.
  template <class Sequence>
  double operator()(const Sequence& a, const Sequence& b) const {
    return static_cast<double>(levenshtein(a, b));
  }
};

/// `Categories`, or a function that gives the distance between two answers.
template <class Noise, class Answer>
concept AnswerNoise = std::same_as<Noise, Categories> ||
    std::is_invocable_r_v<double, const Noise&, const Answer&, const Answer&>;

/// For each trial of the context's lists, which have options, the ideal learner's belief that this
/// one is right.
///
/// If the grammar's outputs are options, that is the posterior of the hypotheses that give it,
/// whose label noise has the parameters `alpha` and `beta`. Any that give no option leave the sum
/// short of
/// 1. If the grammar says yes or no, a rule is learned for each option, with the
/// `noise_parameters`. The odds of the options are then raised to the power `sharpness`, and made
/// to sum to 1.
Term choice_belief(const ModelContext& context);

/// From such a belief, the probability of each answer. It follows the belief with probability
/// `response_alpha`, and is otherwise a guess, as it is where the belief falls short. Up to 32
/// options each have a log weight in guessing, named `guess_` and the option.
///
/// `distances` are between each pair of options, row by row. If there are any, an answer `slips` to
/// another, whose chance falls by a factor of e for each `spread` of distance.
Term noisy_choices(const Term& belief, std::span<const AnsweredList> lists,
                   const Numbers& distances = {});

/// The `noisy_choices` of the `choice_belief`.
inline Term choice_answers(const ModelContext& context, const Numbers& distances = {}) {
  return noisy_choices(choice_belief(context), context.lists, distances);
}

namespace detail {

// For each trial, a parameter that is named after its option; or 0 if those are many.
Term option_biases(std::span<const AnsweredList> lists, const std::string& prefix);

// The softmax within each question.
Term shares_of_options(const Term& log_weights, std::span<const AnsweredList> lists);

// Scales distances so that the least is 1. Throws unless just those of each option to itself are 0.
Numbers in_steps(Numbers distances, std::size_t options);

// A wrong output counts as one mistake, or as many as its distance from the label.
Labels graded_labels(const AnsweredList& list, const Numbers& distances);

// Gives a candidate whose classifier says which option is right the rest of its model.
Candidate choosing(Candidate candidate, Numbers distances, std::size_t options);

// The position of the option that an output is, or is nearest to; or else their number.
template <class Output, class Answer, class Noise>
std::size_t option_for(const Output& output, const std::vector<Answer>& options,
                       const Noise& noise) {
  auto found = std::find(options.begin(), options.end(), output);
  if constexpr (!std::same_as<Noise, Categories>) {
    double least = found == options.end() ? -impossible : 0;
    for (auto next = options.begin(); least > 0 && next != options.end(); ++next) {
      const double distance = noise(output, *next);
      if (distance < least) std::tie(least, found) = std::pair(distance, next);
    }
  }
  return static_cast<std::size_t>(found - options.begin());
}

// Says of each option of each question whether it is a hypothesis's output.
template <class G, class Input, class Answer, class Noise>
class OptionClassifier {
 public:
  OptionClassifier(const AnsweredList& list, std::vector<Answer> options, Noise noise)
      : options_(std::move(options)), noise_(std::move(noise)) {
    check_same_size("options", options_.size(), "in list '" + list.name + '\'',
                    list.options.size());
    for (const Input& input : list.inputs_as<std::vector<Input>>()) {
      const std::size_t kind = kind_of(input, kinds_);
      questions_.resize(kinds_.size());
      questions_[kind].push_back(count_++);
    }
  }

  void operator()(const Expression& expression, Bits& extension) const {
    extension = Bits(count_ * options_.size());
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
      const std::optional<output_t<G>> output = output_on<G>(expression, kinds_[kind]);
      const std::size_t option = output ? option_for(*output, options_, noise_) : options_.size();
      if (option == options_.size()) continue;
      for (const std::size_t question : questions_[kind])
        extension.set(question * options_.size() + option, true);
    }
  }

 private:
  std::vector<Answer> options_;
  Noise noise_;
  std::vector<Input> kinds_;
  std::vector<std::vector<std::size_t>> questions_;  // by kind
  std::size_t count_ = 0;
};

}  // namespace detail

/// An ideal learner whose hypotheses give answers, for lists that have these `options`, as those of
/// a `DataSet` do. Its model is `choice_answers`, with the distances of `noise`.
///
/// Under noise that has distances, an output that is no option counts as the nearest, and a label
/// weighs against a hypothesis in proportion to its distance from the output. Otherwise, or if the
/// run fails, the answer is a guess. Throws unless any two options are a positive distance apart.
template <Grammar G, class Input = detail::input_t<G>, std::equality_comparable Answer,
          AnswerNoise<Answer> Noise = Categories>
Candidate grammar_candidate(const std::vector<Answer>& options, Noise noise = {},
                            std::string name = detail::grammar_name<G>(),
                            const PriorOptions& prior = {}) {
  Numbers distances;
  if constexpr (!std::same_as<Noise, Categories>) {
    for (const Answer& from : options) {
      for (const Answer& to : options) distances.push_back(noise(from, to));
    }
  }
  const auto classifier = [options, noise](const AnsweredList& list) -> AnyClassifier {
    return detail::OptionClassifier<G, Input, Answer, Noise>(list, options, noise);
  };
  Candidate made{.name = {}, .table = &rule_table<G>, .classifier = classifier, .prior = prior};
  made.name = std::move(name);
  return detail::choosing(std::move(made), std::move(distances), options.size());
}

}  // namespace mentalese

#if MENTALESE_DEFINES(study)

namespace mentalese {
namespace detail {

MENTALESE_INLINE Term option_biases(std::span<const AnsweredList> lists,
                                    const std::string& prefix) {
  if (std::ranges::any_of(lists, [](const AnsweredList& list) { return list.width() > 32; }))
    return 0.0;
  std::map<std::string, std::size_t> numbers;
  std::vector<Term> biases;
  std::vector<std::size_t> by_trial;
  for (const TrialPlace& place : places_in(lists)) {
    const std::string& option = place.list.options.at(place.choice());
    const auto [known, is_new] = numbers.try_emplace(option, numbers.size());
    if (is_new) biases.emplace_back(Parameter{prefix + option, 0, -10, 10});
    by_trial.push_back(known->second);
  }
  return pick(joined(std::move(biases)), by_trial);
}

MENTALESE_INLINE Term shares_of_options(const Term& log_weights,
                                        std::span<const AnsweredList> lists) {
  std::vector<std::size_t> sizes;
  for (const AnsweredList& list : lists) sizes.insert(sizes.end(), list.questions(), list.width());
  const Numbers zeros(std::reduce(sizes.begin(), sizes.end()));
  return softmax(log_weights + Term(zeros), std::move(sizes));
}

MENTALESE_INLINE Numbers in_steps(Numbers distances, std::size_t options) {
  double least = -impossible;
  for (std::size_t i = 0; i < distances.size(); ++i) {
    if (i / options == i % options) {
      check_between("the distance of an option from itself", distances[i], 0, 0);
      continue;
    }
    check_positive("the distance between two options", distances[i]);
    least = std::min(least, distances[i]);
  }
  for (double& distance : distances) distance /= least;
  return distances;
}

MENTALESE_INLINE Labels graded_labels(const AnsweredList& list, const Numbers& distances) {
  const std::size_t width = list.width();
  return relabelled(list.labels, 1, [&](std::size_t i) {
    const std::optional<std::size_t> label = list.label_of(i / width);
    const bool is_right = label == i % width;
    if (!label || is_right || distances.empty()) return std::pair(is_right, is_right ? 1.0 : 0.0);
    return std::pair(false, distances[*label * width + i % width] - 1);
  });
}

MENTALESE_INLINE Candidate choosing(Candidate candidate, Numbers distances, std::size_t options) {
  distances = in_steps(std::move(distances), options);
  candidate.model = [=](const ModelContext& context) { return choice_answers(context, distances); };
  candidate.revision = to_text(deep_hash(distances));
  candidate.lesson_labels = [=](const AnsweredList& list) {
    return graded_labels(list, distances);
  };
  return candidate;
}

// Each question's belief, times a square matrix.
inline Term through(const Term& belief, const Term& matrix, std::size_t width) {
  const auto for_each_product = [width](std::size_t trials, const auto& visit) {
    for (std::size_t from = 0; from < trials; ++from) {
      for (std::size_t k = 0; k < width; ++k)
        visit(from, from % width * width + k, from - from % width + k);
    }
  };
  return {{belief, matrix}, [=](const auto& inputs) {
            Numbers values(inputs[0].size());
            for_each_product(values.size(), [&](auto from, auto entry, auto to) {
              values[to] += inputs[0][from] * inputs[1][entry];
            });
            return Computed{std::move(values), [=](const Numbers& slopes) {
                              std::vector pulled{Numbers(slopes.size()), Numbers(width * width)};
                              for_each_product(slopes.size(), [&](auto from, auto entry, auto to) {
                                pulled[0][from] += slopes[to] * inputs[1][entry];
                                pulled[1][entry] += slopes[to] * inputs[0][from];
                              });
                              return pulled;
                            }};
          }};
}

}  // namespace detail

MENTALESE_INLINE Term choice_belief(const ModelContext& context) {
  const auto& [lists, lessons, space, prior, threads] = context;
  if (!detail::has_options(lists)) throw Error("choice_belief needs lists that have options");
  const IdealLearner learner(*space, lessons, threads);
  const Term mass = fitted_prior(space, prior);
  if (lessons.size() == lists.size()) {
    const Term beta = Parameter{"beta", 0.5, -5, 10};
    return learner.belief(mass, {probability_parameter("alpha", 0.75), 0.5, beta, beta});
  }
  std::vector<std::size_t> order;
  for (const AnsweredList& list : lists) {
    for (std::size_t first = order.size(), i = 0; i < list.labels.size(); ++i)
      order.push_back(first + i % list.width() * list.questions() + i / list.width());
  }
  // A belief may be exactly 0 or 1, which has no log odds.
  const Term each = pick(learner.belief(mass, noise_parameters()), order) * 0.9998 + 0.0001;
  return detail::shares_of_options(Parameter{"sharpness", 1, 0.01, 10} * logit(each), lists);
}

MENTALESE_INLINE Term noisy_choices(const Term& belief, std::span<const AnsweredList> lists,
                                    const Numbers& distances) {
  if (!detail::has_options(lists)) throw Error("noisy_choices needs lists that have options");
  Term meant = belief;
  if (!distances.empty()) {
    const std::size_t width = lists.front().width();
    for (const AnsweredList& list : lists)
      check_same_size("distances", distances.size(), "pairs of options",
                      list.width() * list.width());
    const Term spread = Parameter{"spread", 1, 0.01, 100 + 2 * std::ranges::max(distances)};
    const Term slipping = softmax((0.0 - Term(distances)) / spread, std::vector(width, width));
    meant = mixture(probability_parameter("slips", 0.3), detail::through(belief, slipping, width),
                    belief);
  }
  const Term alpha = probability_parameter("response_alpha", 0.75);
  const Term guess = detail::shares_of_options(detail::option_biases(lists, "guess_"), lists);
  return alpha * meant +
         (1.0 - alpha * detail::group_totals(belief, lists, &TrialPlace::choice)) * guess;
}

}  // namespace mentalese

#endif
