#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/space/lesson.hpp>
#include <mentalese/wudsy/scene.hpp>

namespace mentalese::wudsy {

/// A language of scenes with its evaluators, for choosing one at run time.
struct Language {
  std::string_view name;
  const RuleTable* table;
  /// Makes the bit-sliced evaluator for some scenes.
  AnyClassifier (*classifier)(std::vector<Scene> scenes);
  /// The single-input evaluator.
  bool (*accepts)(const Expression& expression, const Scene& scene);
  /// The primitives with their types erased, by rule, from which `FeatureLanguage` takes them.
  std::span<const mentalese::detail::SliceRule> plan{};
};

/// Compiles the evaluators of `G`, which may be a user's own.
template <BooleanGrammar G>
constexpr Language make_language(std::string_view name) {
  return {
      name, &rule_table<G>,
      [](std::vector<Scene> scenes) -> AnyClassifier { return bit_sliced<G>(std::move(scenes)); },
      [](const Expression& expression, const Scene& scene) {
        return std::optional<bool>(evaluate<G>(expression, scene)).value_or(false);
      },
      mentalese::detail::slice_plan<G, Scene>};
}

namespace detail {

// The parts of a name between plus signs, so that families may come in any order.
inline std::multiset<std::string> families_in(std::string_view name) {
  std::multiset<std::string> families;
  std::istringstream parts(lower_case(name));
  for (std::string part; std::getline(parts, part, '+');) families.insert(part);
  if (families.contains("fol") && !families.contains("relational")) families.insert("relational");
  return families;
}

}  // namespace detail

/// The language of that name, in any letter case and with its families in any order. `fol` alone
/// names `relational+fol`. Throws if there is none.
inline const Language& find_language(std::span<const Language> languages, std::string_view name) {
  std::string known;
  for (const Language& language : languages) {
    if (detail::families_in(language.name) == detail::families_in(name)) return language;
    known += join_text(known.empty() ? "" : ", ", language.name);
  }
  throw Error("unknown language '", name, "'; the languages are ", known);
}

// The paper's lists as a learner sees them.

/// The lists as a learner with this language sees them.
inline std::vector<Lesson> lessons_of(std::span<const List> lists, const Language& language) {
  std::vector<Lesson> lessons;
  for (const List& list : lists)
    lessons.push_back({language.classifier(scenes_of(list)), list.labels});
  return lessons;
}

/// Each distinct object of some lists, alone in a set: the inputs of a Boolean truth table.
inline std::vector<Scene> distinct_objects(std::span<const List> lists) {
  std::vector<Scene> scenes;
  for (const Stimulus& stimulus : distinct_stimuli(lists))
    scenes.emplace_back(std::make_shared<const std::vector<Object>>(1, object_of(stimulus)), 0);
  return scenes;
}

}  // namespace mentalese::wudsy
