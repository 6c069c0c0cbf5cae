#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <mentalese/inference/augmented_proposal.hpp>
#include <mentalese/inference/capped_moves.hpp>
#include <mentalese/inference/generative_model.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {
namespace detail {

MENTALESE_INLINE bool ShorterProgram::operator()(const Augmented<>& a, const Augmented<>& b) const {
  const auto length = [](const Augmented<>& one) {
    return std::accumulate(one.variables.begin(), one.variables.end(), one.base.size());
  };
  if (length(a) != length(b)) return length(a) < length(b);
  return std::ranges::lexicographical_compare(a.base.nodes(), b.base.nodes(), {}, &Node::payload,
                                              &Node::payload);
}

MENTALESE_INLINE std::vector<ThetaSetting> possible_settings(const GenerativeModel& model) {
  if (!model.outputs) throw Error("a generative model needs a function for its outputs");
  if (model.theta.size() > GenerativeModel::max_flags) {
    throw Error("theta may have at most ", GenerativeModel::max_flags, " flags");
  }
  std::set<std::string> names;
  for (const auto& [name, probability] : model.theta) {
    check_probability(join_text("the probability '", name, '\''), probability);
    if (!names.insert(name).second) throw Error("theta has two flags named '", name, '\'');
  }
  std::vector<ThetaSetting> settings;
  for (std::size_t number = 0; number < bit_at(model.theta.size()); ++number) {
    ThetaSetting setting{number, {}, 0};
    for (const ThetaFlag& flag : model.theta) {
      const bool is_set = setting.flags.emplace_back(number >> setting.flags.size() & 1U) != 0;
      setting.log_prior += std::log(is_set ? flag.probability : 1 - flag.probability);
    }
    if (setting.log_prior > impossible) settings.push_back(std::move(setting));
  }
  return settings;
}

MENTALESE_INLINE double log_likelihood_of(const RowDistribution& outputs,
                                          const std::vector<SymbolRow>& exemplars) {
  double sum = 0;
  for (const SymbolRow& exemplar : exemplars) {
    const double probability = outputs.probability(exemplar);
    if (probability == 0) return impossible;
    sum += std::log(probability);
  }
  return sum;
}

}  // namespace detail

MENTALESE_INLINE GenerativePosterior exact_posterior(const GenerativeModel& model,
                                                     const std::vector<SymbolRow>& exemplars) {
  const auto settings = detail::possible_settings(model);
  GenerativePosterior posterior(detail::bit_at(model.theta.size()));
  model.grammar.for_each([&](const Expression& program) {
    for (const auto& [number, flags, log_prior] : settings) {
      const RowDistribution outputs = model.outputs(program, flags, exemplars);
      const double score = detail::log_likelihood_of(outputs, exemplars);
      if (score == impossible) continue;
      posterior.add({program, flags}, number, outputs, model.grammar(program) + log_prior + score);
    }
    return true;
  });
  if (posterior.log_total() == impossible) throw Error("no program can generate these exemplars");
  return posterior;
}

// A chain's one variable is the position of its setting among those that are possible.
MENTALESE_INLINE GenerativePosterior sampled_posterior(const GenerativeModel& model,
                                                       const std::vector<SymbolRow>& exemplars,
                                                       const PosteriorSampling& sampling) {
  const auto settings = detail::possible_settings(model);
  const auto setting_of = [&](const Augmented<>& state) { return state.variables[0]; };
  const auto outputs = [&](const Augmented<>& state) {
    return model.outputs(state.base, settings[setting_of(state)].flags, exemplars);
  };
  const auto prior = [&](const Augmented<>& state) {
    return model.grammar(state.base) + settings[setting_of(state)].log_prior;
  };
  const auto likelihood = [&](const Augmented<>& state) {
    return detail::log_likelihood_of(outputs(state), exemplars);
  };
  // Settings are proposed evenly, since the exemplars may favour one that is rare in the prior.
  const AugmentedProposal proposal(
      Mixture({0.7, 0.3}, CappedRegenerate(model.grammar, model.size_cap),
              LetMoves(model.grammar, model.size_cap)),
      Redraw(DiscretePrior({std::vector(settings.size(), 1.0)})));
  const auto make_chain = [&](Random random) {
    for (std::size_t i = 0; model.start && i < settings.size(); ++i) {
      const Augmented<> start{*model.start, {i}};
      if (start.base.size() <= model.size_cap && prior(start) + likelihood(start) > impossible) {
        return Chain{proposal, prior, likelihood, random, start};
      }
    }
    return Chain{proposal, prior, likelihood, random};
  };
  GenerativePosterior posterior(detail::bit_at(model.theta.size()));
  sample_weighted(sampling, make_chain, setting_of, [&](const Augmented<>& state, double weight) {
    const detail::ThetaSetting& setting = settings[setting_of(state)];
    posterior.add({state.base, setting.flags}, setting.number, outputs(state), weight);
  });
  return posterior;
}

}  // namespace mentalese
