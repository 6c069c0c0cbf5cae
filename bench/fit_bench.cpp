// How predicting and fitting grow with the length of a list. Stimuli and labels are simulated.
#include <algorithm>
#include <memory>
#include <vector>

#include <benchmark/benchmark.h>

#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/space/likely_expressions.hpp>
#include <mentalese/study/context_model.hpp>
#include <mentalese/study/person_models.hpp>
#include <mentalese/wudsy/candidates.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"

namespace fit_bench {
namespace {

using namespace mentalese;

// One list, of as many sets as the benchmark's first argument, for "circle or blue".
std::vector<wudsy::List> list_for(const benchmark::State& state) {
  const wudsy::Language& language = find_language(paper_languages(), "full-boolean");
  Random random(1);
  wudsy::List list = wudsy::list_of(
      "c", "L1", wudsy::random_sets(random, {.sets = static_cast<std::size_t>(state.range(0))}));
  label(list, language, parse(*language.table, "(or (circle? x) (blue? x))"));
  return {list};
}

void time_gradient(benchmark::State& state, const Term& model) {
  Values values;
  for (const Parameter& parameter : model.parameters()) values[parameter.name] = parameter.start;
  Values gradient;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(model.total(values, gradient));
}

// What `score` computes, for a thousand hypotheses.
void predictions(benchmark::State& state, double beta) {
  const wudsy::Language& language = find_language(paper_languages(), "full-boolean");
  std::vector<Expression> hypotheses = likely_expressions(*language.table, {15});
  hypotheses.erase(hypotheses.begin() + std::min<std::ptrdiff_t>(1000, std::ssize(hypotheses)),
                   hypotheses.end());
  const Lesson lesson = lessons_of(list_for(state), language).front();
  const FiniteLearner learner(hypotheses, DirichletPrior(*language.table), lesson.classifier,
                              lesson.labels, {.beta_pos = beta, .beta_neg = beta});
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(learner.predictions());
  state.counters["hypotheses"] = static_cast<double>(hypotheses.size());
}

// The ideal learner's value and gradient. A Boolean language sees 27 distinct inputs however long
// the list, and one with quantifiers sees new ones in most sets.
void belief_gradient(benchmark::State& state, const char* language_name, double nats) {
  const wudsy::Language& language = find_language(paper_languages(), language_name);
  const std::vector<Lesson> lessons = lessons_of(list_for(state), language);
  const auto space = std::make_shared<CollapsedSpace>(
      collapse(likely_expressions(*language.table, {nats}), classifiers_of(lessons)));
  const Term mass(prior_mass(space, 0.0)({}));
  const Term belief = IdealLearner(*space, lessons, 1).belief(mass, noise_parameters());
  time_gradient(state, belief);
  state.counters["behaviours"] = static_cast<double>(space->concepts());
}

// The exemplar model's, over the 27 stimuli.
void context_gradient(benchmark::State& state) {
  time_gradient(state, context_model(list_for(state)));
}

// Of the learner who holds one hypothesis, for 16 people who give the true labels.
void held_gradient(benchmark::State& state) {
  const wudsy::Language& language = find_language(paper_languages(), "full-boolean");
  const std::vector<Lesson> lessons = lessons_of(list_for(state), language);
  const auto space = std::make_shared<CollapsedSpace>(
      collapse(likely_expressions(*language.table, {18}), classifiers_of(lessons)));
  LessonRun run{0, {}};
  for (std::size_t i = 0; i < lessons[0].labels.size(); ++i)
    run.answers.emplace_back(lessons[0].labels[i]);
  const Term belief =
      PersonLearner(*space, lessons, std::vector(16, run), 1)
          .belief(Term(prior_mass(space, 0.0)({})), noise_parameters(), holding_parameters());
  time_gradient(state, belief);
}

// With the steps that a comparison gives a list of that length.
void lesson_search(benchmark::State& state) {
  const wudsy::Language& language = find_language(paper_languages(), "dnf");
  const Lesson lesson = lessons_of(list_for(state), language).front();
  const SearchSettings settings{.steps = std::max<std::size_t>(250'000 / lesson.labels.sets(), 250),
                                .labellings = 100};
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(evolve_lesson(*language.table, lesson, 0, settings));
}

void lengths(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("sets")->Arg(25)->Arg(250)->Arg(2500)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(predictions, no_decay, 0.0)->Apply(lengths)->Arg(25'000);
BENCHMARK_CAPTURE(predictions, decay, 0.5)->Apply(lengths)->Arg(25'000);
BENCHMARK(context_gradient)->Apply(lengths);
BENCHMARK(held_gradient)->Apply(lengths);
BENCHMARK(lesson_search)->Apply(lengths);
BENCHMARK_CAPTURE(belief_gradient, boolean, "full-boolean", 18)->Apply(lengths);
BENCHMARK_CAPTURE(belief_gradient, fol, "fol", 18)->Apply(lengths);

}  // namespace
}  // namespace fit_bench
