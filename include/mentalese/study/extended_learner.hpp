#pragma once

// The ideal learner's answers, with the ways in which people depart from them.

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <mentalese/study/context_model.hpp>
#include <mentalese/study/trial_terms.hpp>

namespace mentalese {

/// Ways to go beyond the ideal learner. Any of them makes the response noise free.
struct Extensions {
  /// Guesses lean toward the labels of similar earlier objects.
  bool similarity = false;
  /// Guesses lean toward the running base rate.
  bool base_rate = false;
  /// Guesses lean on the look of the display, as a term of yours describes it.
  bool display = false;
  /// The chance of a lapse changes with time.
  bool lapses = false;
  /// People follow a rule more when their rules have lately been right.
  bool confidence = false;
  /// People choose the likelier answer more, or less, often than its probability.
  bool sharpening = false;
  /// Some keep the hypothesis that they had before the latest set.
  bool persistence = false;
  /// Fast and slow learners are mixed, each with its own label noise and memory.
  bool two_speeds = false;
  /// All answers, and not only guesses, lean toward the labels of similar objects, and with time.
  bool leaning = false;
  /// People say yes less when the rest of the set seems to belong.
  bool contrast = false;

  friend bool operator==(const Extensions&, const Extensions&) = default;
};

/// The name of each of the `Extensions`.
inline constexpr std::array<std::pair<std::string_view, bool Extensions::*>, 10> extension_names{
    {{"similarity", &Extensions::similarity},
     {"base-rate", &Extensions::base_rate},
     {"display", &Extensions::display},
     {"lapses", &Extensions::lapses},
     {"confidence", &Extensions::confidence},
     {"sharpening", &Extensions::sharpening},
     {"persistence", &Extensions::persistence},
     {"two-speeds", &Extensions::two_speeds},
     {"leaning", &Extensions::leaning},
     {"contrast", &Extensions::contrast}}};

/// Which model of a learner to build.
struct LearnerOptions {
  /// Whether answers have an alpha and gamma of their own, or share the labels'.
  bool free_response_noise = false;
  /// A fixed temperature; by default it is fitted, between 0.1 and 20.
  std::optional<double> temperature{};
  /// Whether every expression is equally likely beforehand.
  bool uniform_prior = false;
  Extensions extensions{};
  /// Whether the prior is a PCFG with no temperature.
  bool pcfg_prior = false;

  /// Its choice of prior.
  [[nodiscard]] PriorOptions prior() const { return {temperature, uniform_prior, pcfg_prior}; }
};

namespace detail {

inline Term coefficient(const char* name, double start = 0) {
  return Parameter{name, start, -20, 20};
}

inline Term log_time(std::span<const AnsweredList> lists) {
  return per_trial(
      lists, [](const TrialPlace& place) { return std::log1p(static_cast<double>(place.set)); });
}

inline Term extended_belief(const IdealLearner& learner, const Term& mass, const Extensions& with) {
  const NoiseTerms noise = noise_parameters();
  Term belief = learner.belief(mass, noise);
  if (with.persistence) {
    belief =
        mixture(probability_parameter("persistence", 0.1), learner.belief(mass, noise, 1), belief);
  }
  if (with.two_speeds) {
    const Term slow = learner.belief(mass, noise_parameters("slow_", {0.4, 0.5, 1, 1}));
    belief = mixture(probability_parameter("slow_share", 0.3), slow, belief);
  }
  if (with.sharpening) {
    // A belief may be exactly 0 or 1, which has no log odds.
    belief = logistic(Parameter{"sharpness", 1, 0.1, 10} * logit(belief * 0.9998 + 0.0001));
  }
  return belief;
}

inline Term attention(const Term& belief, std::span<const AnsweredList> lists,
                      const Extensions& with) {
  Term log_odds = logit(probability_parameter("response_alpha", 0.75));
  if (with.lapses) log_odds = log_odds + coefficient("lapse_trend") * log_time(lists);
  if (with.confidence) {
    const Term right = mixture(true_labels(lists), belief, 1.0 - belief);
    const Term lately =
        running_mean(right, probability_parameter("confidence_retention", 0.7), lists);
    log_odds = log_odds + coefficient("confidence") * (lately - 0.5);
  }
  return logistic(log_odds);
}

inline Term guess(std::span<const AnsweredList> lists, const Term& similarity, const Term& display,
                  const Extensions& with) {
  Term log_odds = logit(probability_parameter("response_gamma"));
  if (with.similarity) log_odds = log_odds + coefficient("similarity", 0.3) * similarity;
  if (with.base_rate) {
    const Term rate =
        running_mean(true_labels(lists), probability_parameter("base_rate_retention", 0.7), lists);
    log_odds = log_odds + coefficient("base_rate") * logit(rate);
  }
  if (with.display) log_odds = log_odds + display;
  return logistic(log_odds);
}

// The log odds of a true label among earlier objects, weighted by similarity and recency.
inline Term similarity_log_odds(std::span<const AnsweredList> lists) {
  return exemplar_log_odds(lists, {}, "similarity_", Parameter{"similarity_beta", 0.5, -5, 10},
                           Parameter{"similarity_baseline", 0.1, 1e-6, 10});
}

}  // namespace detail

/// P(yes) for every trial of the context's lists in turn, with the prior of `options`. `display`
/// has the log odds of that extension. `similarity` and `leaning` need lists of `Stimulus` inputs.
/// For lists with options it is `choice_answers`, and throws if there is an extension.
inline Term extended_answers(const ModelContext& context, const LearnerOptions& options,
                             const Term& display = 0.0) {
  const auto& [lists, lessons, space, unused, threads] = context;
  const Extensions& with = options.extensions;
  if (detail::has_options(lists) && with == Extensions{})
    return choice_answers({lists, lessons, space, options.prior(), threads});
  detail::check_two_answers(lists, "the extended learner");
  if (!options.free_response_noise && with == Extensions{})
    return ideal_answers(space, lessons, options.prior(), threads);
  const Term belief = detail::extended_belief(IdealLearner(*space, lessons, threads),
                                              fitted_prior(space, options.prior()), with);
  const Term similarity =
      with.similarity || with.leaning ? detail::similarity_log_odds(lists) : 0.0;
  Term p_yes = mixture(detail::attention(belief, lists, with), belief,
                       detail::guess(lists, similarity, display, with));
  if (!with.leaning && !with.contrast) return p_yes;
  Term log_odds = logit(p_yes);
  if (with.leaning) {
    log_odds = log_odds + detail::coefficient("leaning_similarity", 0.3) * similarity +
               detail::coefficient("leaning_bias") +
               detail::coefficient("leaning_trend") * detail::log_time(lists);
  }
  if (with.contrast)
    log_odds = log_odds + detail::coefficient("contrast") * mean_of_the_rest(belief, lists);
  return logistic(log_odds);
}

}  // namespace mentalese
