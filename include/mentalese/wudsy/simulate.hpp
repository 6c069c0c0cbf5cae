#pragma once

// Made-up stimuli and participants.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include <mentalese/expression/parse.hpp>
#include <mentalese/inference/concept_learner.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/wudsy/language.hpp>
#include <mentalese/wudsy/targets.hpp>

namespace mentalese::wudsy {

/// What stimuli are made of. The defaults are the paper's.
struct StimulusDesign {
  std::vector<std::string> shapes{"circle", "rectangle", "triangle"};
  std::vector<std::string> colors{"blue", "green", "yellow"};
  std::vector<int> sizes{1, 2, 3};
  std::size_t sets = 25;
  std::size_t largest_set = 5;
};

/// Unlabelled sets, as in the paper: a uniform number of objects, drawn without replacement.
inline std::vector<std::vector<Trial>> random_sets(Random& random,
                                                   const StimulusDesign& design = {}) {
  std::vector<Object> objects;
  for (const std::string& shape : design.shapes) {
    for (const std::string& color : design.colors) {
      for (const int size : design.sizes) objects.push_back({shape, color, size});
    }
  }
  if (design.largest_set == 0 || design.largest_set > objects.size()) {
    throw Error("the largest set must have from 1 to ", objects.size(), " objects, not ",
                design.largest_set);
  }
  std::vector<std::vector<Trial>> sets(design.sets);
  for (std::vector<Trial>& set : sets) {
    const std::size_t count = 1 + random.below(design.largest_set);
    for (std::size_t i = 0; i < count; ++i) {
      std::swap(objects[i], objects[i + random.below(objects.size() - i)]);
      set.push_back({objects[i]});
    }
  }
  return sets;
}

/// Labels each object of a list by a concept.
inline void label(List& list, const Language& language, const Expression& target) {
  const std::vector<Scene> scenes = scenes_of(list);
  auto scene = scenes.begin();
  for (std::vector<Trial>& set : list.sets) {
    for (Trial& trial : set) trial.label = language.accepts(target, *scene++);
  }
}

/// Gives each object the answers of simulated participants, who say yes with its probability.
inline void simulate_responses(List& list, std::span<const double> probabilities, int participants,
                               Random& random) {
  std::size_t next = 0;
  for (std::vector<Trial>& set : list.sets) {
    for (Trial& trial : set) {
      if (next == probabilities.size()) throw Error("there are more objects than probabilities");
      trial.responses = simulated_responses(probabilities[next++], participants, random);
    }
  }
}

/// A simulated experiment: two random lists for each target concept, each answered by 20 ideal
/// learners who consider the targets and 1,000 random expressions. `richest` is the language
/// with every family.
inline Experiment simulated_experiment(const Language& richest, std::uint64_t seed = 2016) {
  const RuleTable& table = *richest.table;
  const ConceptLearner learner{{.alpha = 0.8, .beta_pos = 0.5, .beta_neg = 0.5}, 1.5};
  std::vector<Expression> hypotheses;
  hypotheses.reserve(targets.size() + 1000);
  for (const Target& target : targets) hypotheses.push_back(parse(table, target.expression));
  std::unordered_set<Expression> seen(hypotheses.begin(), hypotheses.end());
  const Generator generator(discounted(table, 0.8));
  for (Random random(seed, "hypotheses"); hypotheses.size() < targets.size() + 1000;) {
    Expression drawn = generator(random);
    if (seen.insert(drawn).second) hypotheses.push_back(std::move(drawn));
  }

  Experiment experiment{.lists = {}, .simulated = true};
  const auto prior = learner.prior(table);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const char* name : {"L1", "L2"}) {
      Random random(seed, targets[i].id, name);
      List& list = experiment.lists.emplace_back(
          List{std::string(targets[i].id), name, random_sets(random)});
      label(list, richest, hypotheses[i]);
      const FiniteLearner ideal(hypotheses, prior, richest.classifier(scenes_of(list)),
                                labels_of(list), learner.noise);
      simulate_responses(list, ideal.predictions(), 20, random);
    }
  }
  return experiment;
}

}  // namespace mentalese::wudsy
