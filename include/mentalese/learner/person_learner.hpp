#pragma once

// People who hold one hypothesis at a time, which their own answers give away.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/learner/ideal_learner.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// One person's answers to one lesson.
struct LessonRun {
  /// The lesson's position.
  std::size_t lesson;
  /// One for each of its inputs: yes, no, or none.
  std::vector<std::optional<bool>> answers;
};

/// How a person holds a hypothesis, as terms of one probability each.
struct HoldingTerms {
  /// The chance of answering yes to an input that it accepts, and to one that it rejects.
  Term yes_if_accepted;
  Term yes_if_rejected;
  /// The chance of keeping it after a set on which it was right.
  Term keep = 0.0;
  /// What each of its mistakes on that set multiplies that chance by.
  Term keep_after_mistake = 0.0;
};

/// Which of a person's own answers a prediction may use.
enum class OwnAnswers {
  earlier_sets,
  /// Also those to earlier inputs of the same set. The probabilities of a set's answers then
  /// multiply to that of the whole labelling.
  earlier_inputs
};

/// The hypothesis that someone most probably held during a set.
struct HeldHypothesis {
  /// A position among the space's behaviours, of one that labels the lesson as it does.
  std::size_t behaviour;
  /// Given their answers to that set and the earlier ones.
  double probability;
};

/// Each person draws a hypothesis from the ideal learner's posterior, answers a set with it, and
/// then keeps it or draws again. Time and memory grow with hypotheses times sets, so it suits
/// spaces of some thousands of hypotheses for a lesson.
class PersonLearner {
 public:
  /// As for `IdealLearner`. Throws too unless the runs are in order of lesson, and each has an
  /// entry for every input of its lesson.
  PersonLearner(const CollapsedSpace& space, std::span<const Lesson> lessons,
                std::vector<LessonRun> runs, std::size_t threads = 0);

  /// For each input of each run in turn, the probability that the person's hypothesis accepts it.
  /// `mass` and `noise` are as for `IdealLearner::belief`. When evaluated, it throws as that does,
  /// if a holding term is not one probability, and if an answer is impossible.
  [[nodiscard]] Term belief(const Term& mass, const NoiseTerms& noise, const HoldingTerms& holding,
                            OwnAnswers known = OwnAnswers::earlier_sets) const;

  /// For each set of each run in turn, with the terms at `values`. Throws as above.
  [[nodiscard]] std::vector<HeldHypothesis> held(const Term& mass, const NoiseTerms& noise,
                                                 const HoldingTerms& holding,
                                                 const Values& values) const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace mentalese

#if MENTALESE_DEFINES(learner)

#include <algorithm>
#include <utility>

#include <mentalese/learner/impl/run_filter.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

struct PersonLearner::State {
  using Inputs = std::vector<std::span<const double>>;
  using Posteriors = std::vector<std::optional<detail::SetPosteriors>>;  // by lesson

  // The gradient finds the posteriors again if they have more numbers than this.
  static constexpr std::size_t most_kept = 1U << 25U;

  std::size_t behaviours;
  std::size_t threads;
  std::vector<LessonRun> runs;
  std::vector<std::optional<detail::LabelledSets>> lists{};
  std::vector<std::vector<std::size_t>> runs_of{};  // by lesson
  std::vector<std::size_t> starts{0};               // by run

  static std::vector<Term> terms(const Term& mass, const NoiseTerms& noise, const HoldingTerms& h) {
    return {mass,
            noise.alpha,
            noise.gamma,
            noise.beta_pos,
            noise.beta_neg,
            h.yes_if_rejected,
            h.yes_if_accepted,
            h.keep,
            h.keep_after_mistake};
  }

  // Calls `visit(lesson, posteriors, filter)`. It takes the posteriors from `kept` if they are
  // there, and leaves small ones there.
  template <class Visit>
  void for_each_list(const Inputs& inputs, OwnAnswers known, bool looks_back, Posteriors& kept,
                     const Visit& visit) const {
    const LabelNoise noise = detail::checked_noise(inputs, behaviours);
    const auto chance = [&](std::size_t i) {
      const double value = single_number("a holding term", inputs[i]);
      check_probability("a holding term", value);
      return value;
    };
    const detail::Holding holding{{chance(5), chance(6)}, chance(7), chance(8)};
    parallel_for(lists.size(), threads, [&](std::size_t i) {
      if (runs_of[i].empty() || lists[i]->sets.empty()) return;
      const auto& posteriors = kept[i] ? *kept[i] : kept[i].emplace(*lists[i], inputs[0], noise);
      detail::RunFilter filter(*lists[i], posteriors.by_set, holding,
                               known == OwnAnswers::earlier_inputs, looks_back);
      visit(i, posteriors, filter);
      const std::size_t numbers = lists[i]->extensions.size() * lists[i]->sets.size();
      if (looks_back || numbers > most_kept / lists.size()) kept[i].reset();
    });
  }

  // Runs the filter on each group of a lesson's runs, and then calls `visit` with their positions.
  template <class Visit>
  void for_each_group(std::size_t lesson, detail::RunFilter& filter, const Visit& visit) const {
    for (std::span rest = runs_of[lesson]; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), detail::Lanes::count));
      std::vector<detail::RunFilter::Answers> answers;
      answers.reserve(group.size());
      for (const std::size_t run : group) answers.emplace_back(runs[run].answers);
      filter.run(answers);
      visit(group);
      rest = rest.subspan(group.size());
    }
  }

  void write_beliefs(std::size_t lesson, detail::RunFilter& filter, Numbers& values) const {
    for_each_group(lesson, filter, [&](std::span<const std::size_t> group) {
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        for (std::size_t k = 0; k < lists[lesson]->list.labels.size(); ++k)
          values[starts[group[lane]] + k] = filter.accepted(lane, k);
      }
    });
  }

  [[nodiscard]] Computed forward(const Inputs& inputs, OwnAnswers known) const {
    Numbers values(starts.back());
    const auto kept = std::make_shared<Posteriors>(lists.size());
    for_each_list(inputs, known, false, *kept,
                  [&](std::size_t i, const auto& /*posteriors*/, auto& filter) {
                    write_beliefs(i, filter, values);
                  });
    return {std::move(values), [this, inputs, known, kept](const Numbers& slopes) {
              return backward(inputs, known, *kept, slopes);
            }};
  }

  // Gives one lesson's slopes for the `terms` after the mass, and fills in those for the mass.
  Numbers pull_back(std::size_t lesson, const detail::SetPosteriors& posteriors,
                    detail::RunFilter& filter, std::span<const double> slopes,
                    Numbers& by_mass) const {
    detail::Matrix by_posterior;
    for (const Numbers& set : posteriors.by_set) by_posterior.emplace_back(set.size());
    detail::Holding by;
    for_each_group(lesson, filter, [&](std::span<const std::size_t> group) {
      std::vector<detail::Lanes> own(lists[lesson]->list.labels.size());
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        for (std::size_t k = 0; k < own.size(); ++k) own[k][lane] = slopes[starts[group[lane]] + k];
      }
      filter.pull_back(own, by_posterior, by);
    });
    const auto [a, b, c, d] = posteriors.pull_back(std::move(by_posterior), by_mass);
    return {a, b, c, d, by.yes[false], by.yes[true], by.keep, by.keep_after_mistake};
  }

  [[nodiscard]] std::vector<Numbers> backward(const Inputs& inputs, OwnAnswers known,
                                              Posteriors& kept,
                                              std::span<const double> slopes) const {
    std::vector<Numbers> by_mass(lists.size());
    std::vector<Numbers> by_rest(lists.size());
    for_each_list(inputs, known, true, kept,
                  [&](std::size_t i, const auto& posteriors, auto& filter) {
                    by_rest[i] = pull_back(i, posteriors, filter, slopes, by_mass[i]);
                  });
    // Summed in the order of the lists, whichever thread did them.
    std::vector pulled(inputs.size(), Numbers(1));
    pulled[0].resize(behaviours);
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (by_rest[i].empty()) continue;
      lists[i]->for_each_member(
          [&](std::size_t member, std::size_t h) { pulled[0][member] += by_mass[i][h]; });
      for (std::size_t k = 0; k < by_rest[i].size(); ++k) pulled[k + 1][0] += by_rest[i][k];
    }
    return pulled;
  }

  [[nodiscard]] std::vector<HeldHypothesis> held_in(std::size_t lesson, detail::RunFilter& filter,
                                                    std::span<const double> mass) const {
    std::vector<std::size_t> likeliest(lists[lesson]->extensions.size(), behaviours);
    lists[lesson]->for_each_member([&](std::size_t member, std::size_t h) {
      if (likeliest[h] == behaviours || mass[member] > mass[likeliest[h]]) likeliest[h] = member;
    });
    std::vector<HeldHypothesis> found;
    for_each_group(lesson, filter, [&](std::span<const std::size_t> group) {
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        for (std::size_t set = 0; set < lists[lesson]->sets.size(); ++set) {
          const Numbers posterior = filter.held(lane, set);
          const auto best = std::ranges::max_element(posterior);
          found.push_back({likeliest[static_cast<std::size_t>(best - posterior.begin())],
                           std::min(1.0, *best)});
        }
      }
    });
    return found;
  }

  [[nodiscard]] std::vector<HeldHypothesis> held(const Inputs& inputs) const {
    std::vector<std::vector<HeldHypothesis>> by_list(lists.size());
    Posteriors none(lists.size());
    for_each_list(inputs, {}, true, none,
                  [&](std::size_t i, const auto& /*posteriors*/, auto& filter) {
                    by_list[i] = held_in(i, filter, inputs[0]);
                  });
    std::vector<HeldHypothesis> all;
    for (const auto& some : by_list) all.insert(all.end(), some.begin(), some.end());
    return all;
  }
};

MENTALESE_INLINE PersonLearner::PersonLearner(const CollapsedSpace& space,
                                              std::span<const Lesson> lessons,
                                              std::vector<LessonRun> runs, std::size_t threads) {
  auto state = std::make_shared<State>(State{space.behaviours.size(), threads, std::move(runs)});
  if (!std::ranges::is_sorted(state->runs, {}, &LessonRun::lesson))
    throw Error("the runs must be in order of lesson");
  state->runs_of.resize(lessons.size());
  for (const auto& [lesson, answers] : state->runs) {
    if (lesson >= lessons.size())
      throw Error("a run is of lesson ", lesson, ", which is not given");
    check_same_size("answers", answers.size(), "labels", lessons[lesson].labels.size());
    state->runs_of[lesson].push_back(state->starts.size() - 1);
    state->starts.push_back(state->starts.back() + answers.size());
  }
  for (const Lesson& lesson : lessons) space.known.check(lesson.classifier);
  state->lists.resize(lessons.size());
  parallel_for(lessons.size(), threads,
               [&](std::size_t i) { state->lists[i].emplace(space.behaviours, lessons[i]); });
  state_ = std::move(state);
}

MENTALESE_INLINE Term PersonLearner::belief(const Term& mass, const NoiseTerms& noise,
                                            const HoldingTerms& holding, OwnAnswers known) const {
  return {State::terms(mass, noise, holding),
          [state = state_, known](const auto& inputs) { return state->forward(inputs, known); }};
}

MENTALESE_INLINE std::vector<HeldHypothesis> PersonLearner::held(const Term& mass,
                                                                 const NoiseTerms& noise,
                                                                 const HoldingTerms& holding,
                                                                 const Values& values) const {
  std::vector<Numbers> numbers;
  for (const Term& term : State::terms(mass, noise, holding)) numbers.push_back(term(values));
  return state_->held({numbers.begin(), numbers.end()});
}

}  // namespace mentalese

#endif
