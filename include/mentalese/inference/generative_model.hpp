#pragma once

// Concepts as programs that generate their exemplars: the model, and its posterior.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <mentalese/inference/augmented_proposal.hpp>
#include <mentalese/inference/chain.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/generative_posterior.hpp>
#include <mentalese/inference/local_moves.hpp>
#include <mentalese/inference/mixture.hpp>
#include <mentalese/inference/regenerate.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/model/priors.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// A flag of theta: a choice that goes with a whole program, such as whether rotation matters.
struct ThetaFlag {
  std::string name;
  /// The prior probability that it is set.
  double probability = 0.5;
};

/// Takes a program that stands for `count` with the same outputs, whose summed prior is `log_gain`
/// above its own. It returns false to end the listing.
using ProgramVisitor =
    FunctionRef<bool(const Expression& program, double log_gain, std::size_t count)>;

/// A learner for whom a concept is a program and a setting of theta, which together generated each
/// exemplar independently. So a concept with fewer outputs is likelier: the size principle.
struct GenerativeModel {
  /// The most flags of theta.
  static constexpr std::size_t max_flags = 10;

  /// The prior over programs. With a cap on every recursion, they can be listed.
  Pcfg grammar;
  /// Independent flags. There may be none.
  std::vector<ThetaFlag> theta;
  /// What a program generates, given a 0 or 1 for each flag, and the exemplars. It usually calls
  /// `row_distribution`, and may be called from several threads.
  std::function<RowDistribution(const Expression&, const Assignment& theta,
                                const std::vector<SymbolRow>& exemplars)>
      outputs;
  /// A program that explains most exemplars, for chains to start from. Where it does not, they
  /// start from draws from the prior.
  std::optional<Expression> start{};
  /// The most nodes of a program that a chain visits.
  std::size_t size_cap = max_size_cap;
  /// Optionally, a further move for chains, as `Proposal` describes. Threads share it.
  std::function<std::optional<double>(const Expression&, Expression&, Random&)> move{};
  /// Optionally, a quicker way to list the programs, which may pass over any that cannot generate
  /// the exemplars.
  std::function<void(const std::vector<SymbolRow>& exemplars, ProgramVisitor visit)> list{};
};

/// The symbols that some rows hold, a bit for each. Throws for one that is not below
/// `max_row_symbols`.
inline std::uint64_t symbols_in(const std::vector<SymbolRow>& rows) {
  std::uint64_t symbols = 0;
  for (const SymbolRow& row : rows) {
    for (const std::size_t symbol : row) {
      if (symbol >= max_row_symbols) throw Error("there is no symbol number ", symbol);
      symbols |= detail::bit_at(symbol);
    }
  }
  return symbols;
}

/// How the states of the chains become a posterior.
enum class PosteriorEstimate {
  /// Each distinct hypothesis counts once, by prior times likelihood. It is very close when those
  /// kept hold most of the mass, and otherwise favours short programs.
  unique,
  /// Each counts by the steps spent at it. It is noisier, and has no such bias.
  visits
};

/// The settings of `sampled_posterior`.
struct PosteriorSampling {
  /// The most chains.
  static constexpr std::size_t max_chains = 1'000;

  /// For each chain.
  Budget budget{.steps = 250'000};
  std::size_t chains = 4;
  PosteriorEstimate estimate = PosteriorEstimate::unique;
  /// The most hypotheses kept: the best for each setting of theta, or for `visits` an even sample
  /// of each chain.
  std::size_t keep = 10'000;
  std::uint64_t seed = 1;
  /// 0 is one for each core. The result does not depend on it.
  std::size_t threads = 0;
};

namespace detail {

struct ThetaSetting {
  Assignment flags;
  double log_prior;
};

// Those of positive probability. It checks the model first.
std::vector<ThetaSetting> possible_settings(const GenerativeModel& model);

double log_likelihood_of(const RowDistribution& outputs, const std::vector<SymbolRow>& exemplars);

struct OwnMove {
  using hypothesis_type = Expression;

  decltype(GenerativeModel::move) move;

  std::optional<double> operator()(const Expression& current, Expression& candidate,
                                   Random& random) const {
    return move ? move(current, candidate, random) : std::nullopt;
  }
};

}  // namespace detail

/// A log prior or log-likelihood of a program and its flags.
using GenerativeScore = std::function<double(const Augmented<>&)>;

/// A chain over programs and their flags.
using GenerativeChain =
    Chain<AugmentedProposal<Mixture<Regenerate, LetMoves, detail::OwnMove>, Redraw>,
          GenerativeScore, GenerativeScore>;

/// The model's prior. Throws if the model lacks `outputs`, or if its theta has over `max_flags`,
/// two of one name or a probability outside 0 to 1.
GenerativeScore prior_of(const GenerativeModel& model);

/// The probability that a program and its flags generate the exemplars.
GenerativeScore likelihood_of(const GenerativeModel& model, std::vector<SymbolRow> exemplars);

/// A chain over the posterior. Throws as `prior_of` does, and if it finds no start.
GenerativeChain chain_of(const GenerativeModel& model, const std::vector<SymbolRow>& exemplars,
                         Random random);

/// The posterior by listing every program, or after a `stop` those listed so far. Throws at once as
/// `prior_of` and `for_each_expression` do, and also if nothing can generate the exemplars.
GenerativePosterior exact_posterior(const GenerativeModel& model,
                                    const std::vector<SymbolRow>& exemplars,
                                    const StopToken& stop = {});

/// The posterior as chains find it. Throws as `chain_of` does, and unless there are from 1 to
/// `max_chains`, and `keep` is at least 1.
GenerativePosterior sampled_posterior(const GenerativeModel& model,
                                      const std::vector<SymbolRow>& exemplars,
                                      const PosteriorSampling& sampling = {});

}  // namespace mentalese

#if MENTALESE_DEFINES(inference)

#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <mentalese/support/parallel.hpp>

namespace mentalese {
namespace detail {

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
    ThetaSetting setting{{}, 0};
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

using GenerativeStates = std::vector<Scored<Augmented<>>>;

// Each setting keeps its own best, so that a rare one is still there to be fitted.
class BestBySetting {
 public:
  explicit BestBySetting(std::size_t keep) : keep_(keep) {}

  void add(const Scored<Augmented<>>& state) {
    best_.try_emplace(setting_of(state.hypothesis.variables), keep_).first->second.add(state);
  }

  [[nodiscard]] GenerativeStates states() const {
    GenerativeStates all;
    for (const auto& [setting, top] : best_) {
      for (auto& state : top.ranked()) all.push_back(std::move(state));
    }
    return all;
  }

 private:
  std::size_t keep_;
  std::map<std::size_t, TopN<Augmented<>>> best_;
};

inline GenerativeStates best_states(GenerativeChain& chain, const Budget& budget,
                                    std::size_t keep) {
  BestBySetting best(keep);
  best.add(chain.current());
  run(chain, budget, [&](bool moved) {
    if (moved) best.add(chain.current());
  });
  return best.states();
}

// Between `keep / 2` and `keep` evenly spaced states, however long the run turns out to be.
inline GenerativeStates thinned_states(GenerativeChain& chain, const Budget& budget,
                                       std::size_t keep) {
  GenerativeStates states{chain.current()};
  std::size_t stride = 1;
  std::size_t step = 0;
  run(chain, budget, [&](bool /*moved*/) {
    if (++step % stride == 0) states.push_back(chain.current());
    if (states.size() <= keep) return;
    for (std::size_t i = 1; 2 * i < states.size(); ++i) states[i] = std::move(states[2 * i]);
    states.resize((states.size() + 1) / 2);
    stride *= 2;
  });
  const auto burn_in = static_cast<std::ptrdiff_t>(states.size() / 10);
  states.erase(states.begin(), states.begin() + burn_in);
  return states;
}

}  // namespace detail

MENTALESE_INLINE GenerativeScore prior_of(const GenerativeModel& model) {
  const auto settings = detail::possible_settings(model);
  std::vector<double> of_flags(detail::bit_at(model.theta.size()), impossible);
  for (const auto& [flags, log_prior] : settings) of_flags[detail::setting_of(flags)] = log_prior;
  return [of_flags, of_program = PcfgPrior(model.grammar)](const Augmented<>& one) {
    return of_program(one.base) + of_flags.at(detail::setting_of(one.variables));
  };
}

MENTALESE_INLINE GenerativeScore likelihood_of(const GenerativeModel& model,
                                               std::vector<SymbolRow> exemplars) {
  return [outputs = model.outputs, seen = std::move(exemplars)](const Augmented<>& one) {
    return detail::log_likelihood_of(outputs(one.base, one.variables, seen), seen);
  };
}

MENTALESE_INLINE GenerativeChain chain_of(const GenerativeModel& model,
                                          const std::vector<SymbolRow>& exemplars, Random random) {
  const GenerativeScore prior = prior_of(model);
  const GenerativeScore likelihood = likelihood_of(model, exemplars);
  // Flags are proposed evenly, since the exemplars may favour a setting that is rare in the prior.
  std::vector<std::vector<double>> values;
  values.reserve(model.theta.size());
  for (const ThetaFlag& flag : model.theta) {
    values.push_back({flag.probability < 1 ? 1.0 : 0.0, flag.probability > 0 ? 1.0 : 0.0});
  }
  const AugmentedProposal proposal(
      Mixture({0.7, 0.26, 0.04}, Regenerate(model.grammar, model.size_cap),
              LetMoves(model.grammar, model.size_cap), detail::OwnMove{model.move}),
      Redraw(DiscretePrior(values)));
  for (const detail::ThetaSetting& setting : detail::possible_settings(model)) {
    if (!model.start || model.start->size() > model.size_cap) break;
    const Augmented<> start{*model.start, setting.flags};
    if (prior(start) + likelihood(start) == impossible) continue;
    return {proposal, prior, likelihood, random, start};
  }
  return {proposal, prior, likelihood, random};
}

MENTALESE_INLINE GenerativePosterior exact_posterior(const GenerativeModel& model,
                                                     const std::vector<SymbolRow>& exemplars,
                                                     const StopToken& stop) {
  const auto settings = detail::possible_settings(model);
  const PcfgPrior prior(model.grammar);
  GenerativePosterior posterior(model.theta.size());
  const auto add = [&](const Expression& program, double log_gain, std::size_t count) {
    const double of_program = prior(program) + log_gain;
    for (const auto& [flags, of_flags] : settings) {
      const RowDistribution outputs = model.outputs(program, flags, exemplars);
      const double score = detail::log_likelihood_of(outputs, exemplars);
      posterior.add(program, flags, outputs, of_program + of_flags + score, count);
    }
    return !stop.stop_requested() || posterior.log_total() == impossible;
  };
  if (model.list) {
    model.list(exemplars, add);
  } else {
    for_each_expression(model.grammar, [&](const Expression& one) { return add(one, 0, 1); });
  }
  if (posterior.log_total() == impossible) {
    throw Error("no program can generate these exemplars: perhaps a rule or flag that they need ",
                "has probability 0");
  }
  return posterior;
}

MENTALESE_INLINE GenerativePosterior sampled_posterior(const GenerativeModel& model,
                                                       const std::vector<SymbolRow>& exemplars,
                                                       const PosteriorSampling& sampling) {
  if (sampling.chains == 0 || sampling.chains > PosteriorSampling::max_chains) {
    throw Error("the number of chains must be from 1 to ", PosteriorSampling::max_chains,
                ", but is ", sampling.chains);
  }
  if (sampling.keep == 0) throw Error("the number of hypotheses to keep must be at least 1");
  const bool by_visits = sampling.estimate == PosteriorEstimate::visits;
  std::vector<detail::GenerativeStates> states(sampling.chains);
  parallel_for(sampling.chains, sampling.threads, [&](std::size_t i) {
    GenerativeChain chain = chain_of(model, exemplars, Random(sampling.seed, i));
    const auto states_of = by_visits ? detail::thinned_states : detail::best_states;
    states[i] = states_of(chain, sampling.budget, sampling.keep);
  });
  GenerativePosterior posterior(model.theta.size());
  const auto add = [&](const Augmented<>& one, double log_weight) {
    posterior.add(one.base, one.variables, model.outputs(one.base, one.variables, exemplars),
                  log_weight);
  };
  detail::BestBySetting unique(sampling.keep);
  for (const detail::GenerativeStates& of_chain : states) {
    for (const auto& state : of_chain) by_visits ? add(state.hypothesis, 0) : unique.add(state);
  }
  for (const auto& state : unique.states()) add(state.hypothesis, state.log_posterior());
  return posterior;
}

}  // namespace mentalese

#endif
