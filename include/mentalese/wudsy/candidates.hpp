#pragma once

// The paper's lists and models, in the terms of `compare_candidates`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <mentalese/expression/parse.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/study/candidate.hpp>
#include <mentalese/study/individual_model.hpp>
#include <mentalese/wudsy/baselines.hpp>
#include <mentalese/wudsy/guessing.hpp>
#include <mentalese/wudsy/language.hpp>
#include <mentalese/wudsy/targets.hpp>

namespace mentalese::wudsy {
namespace detail {

using SceneClassifiers = std::function<AnyClassifier(std::vector<Scene>)>;

// Each distinct object alone, and then in each set that makes the smallest expressions say
// something new of it, as one like "is alone" would.
inline std::vector<Scene> kinds_of_scene(const RuleTable& table, const SceneClassifiers& classify,
                                         std::span<const List> lists) {
  mentalese::detail::KnownKinds probes;
  for (const Expression& probe : enumerate_by_size(table, 16)) {
    if (probes.witnesses.size() == 500) break;
    probes.witnesses.push_back(probe);
  }
  std::vector<Scene> kinds = distinct_objects(lists);
  const std::vector<std::uint64_t> alone = probes.kinds_in(classify(kinds));
  std::set seen(alone.begin(), alone.end());
  for (const List& list : lists) {
    if (list.labels.sets() == list.questions()) continue;
    const std::vector<Scene> scenes = scenes_of(list);
    for (std::size_t i = 0; const std::uint64_t kind : probes.kinds_in(classify(scenes))) {
      if (seen.insert(kind).second) kinds.push_back(scenes[i]);
      ++i;
    }
  }
  return kinds;
}

inline Term answers(const ModelContext& context, const LearnerOptions& options) {
  return extended_answers(context, options,
                          options.extensions.display ? display_log_odds(context.lists) : 0.0);
}

inline Candidate scene_candidate(const std::string& name, const RuleTable& table,
                                 const SceneClassifiers& classify, const LearnerOptions& options) {
  Candidate candidate{.name = name, .table = &table, .prior = options.prior(), .space_name = name};
  candidate.classifier = [classify](const List& list) { return classify(scenes_of(list)); };
  if (table.rules_settle_nodes()) {
    candidate.truth_table = [&table, classify](std::span<const List> lists) {
      return classify(kinds_of_scene(table, classify, lists));
    };
  }
  candidate.model = [options](const ModelContext& context) {
    const LearnerOptions own{options.free_response_noise, context.prior.temperature,
                             context.prior.uniform, options.extensions, context.prior.pcfg};
    return answers(context, own);
  };
  candidate.revision = options.free_response_noise ? "free" : "tied";
  for (const auto& [extension, member] : extension_names) {
    if (options.extensions.*member) candidate.revision += join_text(' ', extension);
  }
  return candidate;
}

}  // namespace detail

/// Those that earn their place in cross-validation on the paper's training lists.
inline constexpr Extensions chosen_extensions{.similarity = true,
                                              .display = true,
                                              .confidence = true,
                                              .two_speeds = true,
                                              .leaning = true,
                                              .contrast = true};

/// The probability that a person says yes, for every trial of `lists` in turn. `space` must be of
/// `language`, and collapsed over these lists among others. The result does not depend on `threads`
/// (0: one for each core).
inline Term learner_model(const SharedSpace& space, const Language& language,
                          std::span<const List> lists, const LearnerOptions& options = {},
                          std::size_t threads = 0) {
  return detail::answers({lists, lessons_of(lists, language), space, options.prior(), threads},
                         options);
}

/// What a concept means in English, if it has the name of one of the paper's `targets` and that
/// target gives every label of its `lists`. Otherwise it is empty. `richest` is the
/// language with every family.
inline std::string_view meaning_of(std::span<const List> lists, std::string_view concept_name,
                                   const Language& richest) {
  const auto* target = std::find_if(targets.begin(), targets.end(),
                                    [&](const Target& t) { return same_name(t.id, concept_name); });
  if (target == targets.end()) return "";
  const Expression rule = parse(*richest.table, target->expression);
  for (const List& list : lists) {
    if (!same_name(list.concept_name, concept_name)) continue;
    std::size_t next = 0;
    for (const Scene& scene : scenes_of(list)) {
      if (richest.accepts(rule, scene) != list.labels[next++]) return "";
    }
  }
  return target->name;
}

/// The `learner_model` of a language, under the language's name. Its lists have `Stimulus` inputs,
/// and its space can be enumerated only if it has no quantifiers.
inline Candidate language_candidate(const Language& language, const LearnerOptions& options = {}) {
  return detail::scene_candidate(std::string(language.name), *language.table, language.classifier,
                                 options);
}

/// The `exemplar_model`, named `exemplar`.
inline Candidate exemplar_candidate() {
  return {.name = "exemplar",
          .model = [](const ModelContext& context) { return exemplar_model(context.lists); }};
}

}  // namespace mentalese::wudsy
