#pragma once

// A rule about shape, color or size is carried over to another feature by calling its own primitive
// on objects that show that feature in their place. Other views of the objects reveal what it
// reads.

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/study/experiment.hpp>
#include <mentalese/support/random.hpp>
#include <mentalese/wudsy/language.hpp>

namespace mentalese::wudsy::detail {

using mentalese::detail::Cell;
using mentalese::detail::input_operand;
using mentalese::detail::SliceRule;
using mentalese::detail::SliceTables;
using mentalese::detail::Slicing;

// Changes the shape, color and size of an object, which are those of the original.
using View = std::function<void(Object&)>;

// Shows a value of one feature as all three. `level` counts from 0.
inline void show_level(Object& object, std::size_t feature, std::size_t level) {
  object.shape = object.color = std::to_string((feature + 1) * 1000 + level);
  object.size = static_cast<int>(level) + 1;
}

[[noreturn]] inline void refuse_rule(const RuleTable& table, std::size_t id, std::string_view why) {
  throw Error("the rule '", describe(table, id), "' cannot take other features: ", why);
}

// Copies of some scenes, whose objects each rule sees through its own view.
class Stage {
 public:
  explicit Stage(std::span<const Scene> scenes) {
    std::shared_ptr<std::vector<Object>> set;
    Member last = nullptr;
    for (const Scene& scene : scenes) {
      const Member first = *scene.set().begin();
      if (std::exchange(last, first) != first) {
        set = std::make_shared<std::vector<Object>>(first, *scene.set().end());
        for (std::size_t i = 0; i < set->size(); ++i) objects_.emplace_back(first + i, &(*set)[i]);
      }
      scenes_.emplace_back(set, static_cast<std::size_t>(scene.focus() - first));
    }
  }

  // `views` has one for each rule, or null for the originals.
  std::vector<SliceTables> tabulate(const RuleTable& table, std::vector<SliceRule> plan,
                                    std::span<const View* const> views) {
    std::vector<Viewed> viewed;
    viewed.reserve(plan.size());
    for (SliceRule& rule : plan) {
      viewed.push_back({rule, views[viewed.size()], this, viewed.size()});
      if (rule.test != nullptr) rule.test = test;
      if (rule.compute != nullptr) rule.compute = compute;
      if (rule.test != nullptr || rule.compute != nullptr) rule.function = &viewed.back();
    }
    try {
      return mentalese::detail::tabulate(table, plan, scenes_.size(), [&](std::size_t i) -> Cell {
        return std::make_shared<const Scene>(scenes_[i]);
      });
    } catch (const std::out_of_range&) {
      refuse_rule(table, rule_, "it asks for something that the objects lack; add that feature");
    }
  }

  // If this is set, it gets the answer of each call of a test.
  std::vector<bool>* answers = nullptr;

 private:
  struct Viewed {
    SliceRule rule;
    const View* view;
    Stage* stage;
    std::size_t id;
  };

  static const Viewed& shown(const void* function) {
    const Viewed& viewed = *static_cast<const Viewed*>(function);
    viewed.stage->rule_ = viewed.id;
    if (std::exchange(viewed.stage->view_, viewed.view) == viewed.view) return viewed;
    for (const auto& [original, copy] : viewed.stage->objects_) {
      copy->shape = original->shape;
      copy->color = original->color;
      copy->size = original->size;
      if (viewed.view != nullptr) (*viewed.view)(*copy);
    }
    return viewed;
  }

  static bool test(const void* function, const void* const* operands) {
    const Viewed& viewed = shown(function);
    const bool holds = viewed.rule.test(viewed.rule.function, operands);
    if (viewed.stage->answers != nullptr) viewed.stage->answers->push_back(holds);
    return holds;
  }

  static Cell compute(const void* function, const void* const* operands) {
    const SliceRule& rule = shown(function).rule;
    return rule.compute(rule.function, operands);
  }

  std::vector<Scene> scenes_;
  std::vector<std::pair<Member, Object*>> objects_;
  const View* view_ = nullptr;
  std::size_t rule_ = 0;  // that was called last
};

// The paper's features, by the names of their nonterminals.
inline constexpr std::array<std::string_view, 3> dimensions{"SHAPE", "COLOR", "SIZE"};

// What a primitive does with the paper's features.
struct Reading {
  std::string_view dimension{};  // empty if it reads none
  bool needs_order = false;
  // Equal for two rules that do the same, each with its own dimension.
  std::vector<bool> answers{};
};

// Tries the primitives of a language on random sets of the paper's objects.
class RuleProbe {
 public:
  RuleProbe(const Language& language, std::span<const Feature> features)
      : table_(*language.table),
        rules_(table_.rules.begin(), table_.rules.end()),
        plan_(language.plan.begin(), language.plan.end()),
        features_(features) {
    // Without a quantifier, a relation would only ever meet one object, twice.
    const auto thing = std::ranges::find(table_.nonterminals, "OBJECT", &NonterminalInfo::name);
    SliceRule members{Slicing::unit, {input_operand}, 1};
    members.element = static_cast<NonterminalId>(thing - table_.nonterminals.begin());
    members.members = [](const void* scene) {
      const Members set = static_cast<const Scene*>(scene)->set();
      return mentalese::detail::members_erased<Member, Members>(&set);
    };
    if (std::ranges::any_of(plan_, [&](const SliceRule& rule) {
          return rule.members != nullptr && rule.element == members.element;
        }))
      return;
    rules_.emplace_back();
    plan_.push_back(members);
  }

  // Throws unless it reads at most one dimension, and only compares its values with each other.
  [[nodiscard]] Reading read(RuleId id) const {
    const auto varies = [&](const std::vector<bool>& said) {
      return plan_[id].test == nullptr || said.empty() ||
             std::ranges::find(said, !said.front()) != said.end();
    };
    std::vector<Scene> scenes = scenes_;
    std::vector<bool> usual = answers(id, scenes, {});
    if (!varies(usual)) usual = answers(id, scenes = random_scenes(240, 12), {});
    if (!varies(usual))
      refuse_rule(
          table_, id,
          "it says the same of all the paper's objects, so what it reads is unknown; remove it");
    const auto notices = [&](std::size_t dimension, std::array<int, 3> values) {
      return usual !=
             answers(id, scenes, [&](Object& object) { recode(object, dimension, values); });
    };
    Reading reading;
    for (std::size_t d = 0; d < dimensions.size(); ++d) {
      if (!notices(d, {1, 1, 1})) continue;
      if (!reading.dimension.empty())
        refuse_rule(table_, id,
                    "it reads more than one of shape, color and size; give each its own rule");
      reading = {dimensions[d], notices(d, {20, 70, 10})};
      if (reading.needs_order && (dimensions[d] != "SIZE" || notices(d, {10, 20, 70})))
        refuse_rule(table_, id,
                    "it depends on particular shapes, colors or sizes; remove it, or have it read "
                    "Object::extra");
    }
    if (reading.dimension.empty()) return reading;
    reading.answers =
        answers(id, scenes, [](Object& object) { show_level(object, 0, level(object, 2)); });
    return reading;
  }

  // Throws unless a rule of a dimension's nonterminal is true of just one value, or of none that
  // the paper has. The values of your features take the place of such rules.
  void check_value(RuleId id, std::size_t dimension) const {
    const SliceRule& rule = plan_[id];
    bool is_value = rule.test != nullptr && rule.is_terminal && rule.operand_count == 1;
    std::array<std::set<std::size_t>, 2> levels;  // that it rejects, and that it accepts
    for (std::size_t i = 0; is_value && i < scenes_.size(); ++i) {
      const Member object = scenes_[i].focus();
      const void* const operand = &object;
      levels[rule.test(rule.function, &operand) ? 1 : 0].insert(level(*object, dimension));
      is_value =
          levels[1].empty() || (levels[1].size() == 1 && !levels[0].contains(*levels[1].begin()));
    }
    if (!is_value) refuse_rule(table_, id, "it is not one value of its dimension; remove it");
  }

 private:
  static constexpr std::array<std::array<std::string_view, 3>, 2> words{
      {{"circle", "rectangle", "triangle"}, {"blue", "green", "yellow"}}};

  static std::size_t level(const Object& object, std::size_t dimension) {
    if (dimension == 2) return static_cast<std::size_t>(object.size) - 1;
    const std::string_view word = dimension == 0 ? object.shape : object.color;
    return static_cast<std::size_t>(std::ranges::find(words[dimension], word) -
                                    words[dimension].begin());
  }

  static void recode(Object& object, std::size_t dimension, std::array<int, 3> values) {
    const int value = values[level(object, dimension)];
    if (dimension == 2) object.size = value;
    if (dimension < 2) (dimension == 0 ? object.shape : object.color) = std::to_string(value);
  }

  [[nodiscard]] std::vector<Scene> random_scenes(std::size_t sets, std::size_t largest) const {
    Random random(1);
    std::vector<Scene> scenes;
    for (std::size_t i = 0; i < sets; ++i) {
      const auto set = std::make_shared<std::vector<Object>>(1 + i % largest);
      for (Object& object : *set) {
        object = {std::string(words[0][random.below(3)]), std::string(words[1][random.below(3)]),
                  1 + static_cast<int>(random.below(3))};
        for (const Feature& feature : features_)
          object.extra[feature.name] = feature.values[random.below(feature.values.size())];
      }
      for (std::size_t index = 0; index < set->size(); ++index) scenes.emplace_back(set, index);
    }
    return scenes;
  }

  // What a test says when it sees through `view`. Any other value shows in what all the tests say.
  [[nodiscard]] std::vector<bool> answers(RuleId id, std::span<const Scene> scenes,
                                          const View& view) const {
    std::vector<SliceRule> plan = plan_;
    for (std::size_t other = 0; other < plan.size(); ++other) {
      if (plan_[id].test != nullptr && plan[other].test != nullptr && other != id)
        plan[other].slicing = Slicing::plain;
    }
    std::vector<const View*> views(plan.size());
    if (view) views[id] = &view;
    std::vector<bool> said;
    Stage stage(scenes);
    stage.answers = &said;
    stage.tabulate({rules_, table_.nonterminals}, std::move(plan), views);
    return said;
  }

  const RuleTable& table_;
  std::vector<RuleInfo> rules_;
  std::vector<SliceRule> plan_;
  std::span<const Feature> features_;
  std::vector<Scene> scenes_ = random_scenes(40, 5);
};

}  // namespace mentalese::wudsy::detail
