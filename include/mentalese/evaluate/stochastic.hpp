#pragma once

// Three readings of a program that makes random choices: one run, the distribution of its outputs,
// and the probability of one output.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <mentalese/evaluate/chance.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/evaluate/execution.hpp>
#include <mentalese/evaluate/resumable_primitives.hpp>
#include <mentalese/support/log_space.hpp>

namespace mentalese {

/// One run of something random: `program(execution, chance)` gives an optional output. The same
/// choices must give the same run. `stochastic` makes one from an expression.
template <class P>
concept StochasticProgram = std::invocable<const P&, Execution&, Chance&> &&
    detail::is_optional<std::invoke_result_t<const P&, Execution&, Chance&>>;

/// The type of a stochastic program's outputs.
template <StochasticProgram P>
using outcome_t = typename std::invoke_result_t<const P&, Execution&, Chance&>::value_type;

/// An expression and its input, as a `StochasticProgram`. It keeps a copy of each. The expression
/// may call itself, within `limits`. Rules get `services` as `service<const T>`, and those must
/// outlive the program.
template <Grammar G, class Input = NoInput, class... Services>
auto stochastic(Expression expression, Input input = {}, const CallLimits& limits = {},
                const Services&... services) {
  Lexicon lexicon;
  lexicon.words.push_back(std::move(expression));
  return detail::WordProgram<G, Input, const Services...>(std::move(lexicon), 0, std::move(input),
                                                          limits, services...);
}

/// The same for word number `word` of a lexicon. Running it throws if there is no such word.
template <Grammar G, class Input = NoInput, class... Services>
auto stochastic(Lexicon lexicon, std::size_t word, Input input = {}, const CallLimits& limits = {},
                const Services&... services) {
  return detail::WordProgram<G, Input, const Services...>(std::move(lexicon), word,
                                                          std::move(input), limits, services...);
}

/// The outputs of a program. Their probabilities, `failed` and `cut_off` sum to one.
template <class Output>
struct OutputDistribution {
  /// The probability of each output that some finished run gave.
  std::map<Output, double> probabilities;
  /// The probability that a run fails, or gives NaN.
  double failed = 0;
  /// The probability of the runs that a limit left unfinished.
  double cut_off = 0;
  /// Whether the caller chose to give up those runs, by `choices`, `outputs` or `least`.
  bool is_cut_by_choice = false;

  /// The probability of one output.
  [[nodiscard]] double probability(const Output& output) const {
    const auto found = probabilities.find(output);
    return found == probabilities.end() ? 0 : found->second;
  }
  /// Its logarithm.
  [[nodiscard]] double log_probability(const Output& output) const {
    return std::log(probability(output));
  }
};

/// The probability of one output. The true value exceeds it by at most `cut_off`.
struct OutputProbability {
  /// The log of the sum over the finished runs that gave it.
  double log_probability = impossible;
  /// The probability of the unfinished runs that might still have given the output.
  double cut_off = 0;
};

namespace detail {

template <class Output>
concept Emittable = requires(const Output& output) {
  requires std::integral<std::iter_value_t<decltype(std::begin(output))>>;
};

template <class Output>
std::optional<std::vector<std::int64_t>> symbols_of(const Output& output) {
  if constexpr (Emittable<Output>) {
    return std::vector<std::int64_t>(std::begin(output), std::end(output));
  } else {
    return std::nullopt;
  }
}

template <class Output>
void check_emitted(const std::vector<std::int64_t>& emitted, const Output& output) {
  if (emitted.empty()) return;
  const auto symbols = symbols_of(output);
  if (!symbols || symbols->size() < emitted.size() ||
      !std::equal(emitted.begin(), emitted.end(), symbols->begin())) {
    throw Error("a program's output does not begin with what its primitives emitted");
  }
}

template <StochasticProgram P>
std::optional<outcome_t<P>> run_once(const P& program, Execution& execution, Chance chance) {
  Emissions::attach(execution, chance);
  try {
    auto output = program(execution, chance);
    if (!execution.stopped()) return output;
  } catch (const Abandoned&) {
    execution.stop();
  }
  return std::nullopt;
}

// `record(output, log_probability)` takes each finished run, and returns the log probability below
// which runs are no longer wanted.
template <StochasticProgram P, class Record>
LostMass follow_traces(const P& program, TraceSearch& traces, const RunLimits& limits,
                       Record record) {
  LostMass lost;
  double least = impossible;
  std::size_t runaway_steps = 0;
  do {
    Execution execution(limits.steps);
    auto output = run_once(program, execution, Chance(execution, traces));
    if (traces.set_aside()) continue;
    const Execution::Status status = execution.status();
    if (status == Execution::Status::out_of_steps) runaway_steps += limits.steps;
    if (status == Execution::Status::out_of_steps || status == Execution::Status::too_deep) {
      lost.cut_off += std::exp(traces.log_probability());
    } else if (output && std::equal_to<>()(*output, *output)) {
      check_emitted(traces.emitted(), *output);
      least = record(*std::move(output), traces.log_probability());
    } else {
      lost.failed += std::exp(traces.log_probability());
    }
  } while (traces.work() + runaway_steps < limits.choices && traces.next(least));
  lost.cut_off += traces.open_mass();
  lost.is_out_of_choices = traces.work() + runaway_steps >= limits.choices;
  return lost;
}

}  // namespace detail

/// The output of one run, with its choices drawn from `random`, or nothing if it failed or took
/// more than `steps`.
template <StochasticProgram P>
std::optional<outcome_t<P>> sample_output(const P& program, Random& random,
                                          std::size_t steps = Execution::default_steps) {
  Execution execution(steps);
  return detail::run_once(program, execution, Chance(execution, random));
}

/// Calls `visit(output, probability)` for each run that gives an output, likeliest first, for as
/// long as it returns true. An output comes once for each run that gives it, and counts toward
/// `limits.outputs` each time. Throws as `RunLimits::check` does, or if the program does not repeat
/// a run when its choices do.
///
/// A program from `stochastic` is resumed at each choice, and the runs of a call are found once for
/// all who make it. Any other is run again from its start for each sequence of choices, and it then
/// also throws if an output does not begin with what was emitted.
template <StochasticProgram P, std::predicate<outcome_t<P>, double> Visit>
LostMass for_each_run(const P& program, const RunLimits& limits, Visit visit) {
  limits.check();
  double found = 0;
  std::size_t outputs = 0;
  // Gives the probability below which runs are no longer wanted.
  const auto record = [&](auto&& output, double probability) {
    found += probability;
    const bool goes_on = visit(std::forward<decltype(output)>(output), probability);
    return goes_on && ++outputs < limits.outputs ? found * limits.tolerance : -impossible;
  };
  if constexpr (requires { program.resume(limits, record); }) {
    return program.resume(limits, record);
  } else {
    detail::TraceSearch traces(limits.least);
    return detail::follow_traces(
        program, traces, limits, [&](outcome_t<P> output, double log_probability) {
          return std::log(record(std::move(output), std::exp(log_probability)));
        });
  }
}

/// The exact distribution of a program's outputs, which need `<` and `==`. Nothing is renormalised.
/// Unless `limits` give a number of `outputs`, it stops at 2^20, which take about 250 MB.
/// Throws as `for_each_run` does.
template <StochasticProgram P>
OutputDistribution<outcome_t<P>> output_distribution(const P& program,
                                                     const RunLimits& limits = {}) {
  limits.check();
  RunLimits of_runs = limits;
  of_runs.outputs = RunLimits{}.outputs;
  const std::size_t most = limits.outputs == of_runs.outputs ? 1U << 20U : limits.outputs;
  std::map<outcome_t<P>, double> sums;
  const LostMass lost = for_each_run(program, of_runs, [&](auto&& output, double probability) {
    sums[std::forward<decltype(output)>(output)] += probability;
    return sums.size() < most;
  });
  const bool by_choice = (lost.is_out_of_choices && limits.choices != RunLimits{}.choices) ||
                         sums.size() >= limits.outputs || limits.least > 0;
  return {std::move(sums), lost.failed, lost.cut_off, by_choice};
}

/// The exact probability of one output, with no table of the others. If primitives `Chance::emit`
/// the output as they go, only the runs that agree with it so far are followed. Each run starts
/// from the beginning. Throws as `for_each_run` does.
template <StochasticProgram P>
OutputProbability output_probability(const P& program, const outcome_t<P>& observed,
                                     const RunLimits& limits = {}) {
  RunLimits{.tolerance = limits.tolerance, .least = limits.least}.check();
  double found = impossible;
  const double log_tolerance = std::log(limits.tolerance);
  detail::TraceSearch traces(limits.least, detail::symbols_of(observed));
  const auto record = [&](const outcome_t<P>& output, double log_probability) {
    if (output == observed) found = log_add(found, log_probability);
    return found + log_tolerance;
  };
  const double cut_off = detail::follow_traces(program, traces, limits, record).cut_off;
  return {found, cut_off};
}

}  // namespace mentalese
