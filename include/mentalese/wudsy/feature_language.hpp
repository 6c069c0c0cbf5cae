#pragma once

// The paper's languages over features that are known only at run time.

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/study/boundaries.hpp>
#include <mentalese/wudsy/feature_views.hpp>

// The rules of a language of scenes, with other features in place of shape, color and size.

namespace mentalese::wudsy {

/// Which category a rule may pick out.
enum class Describes : std::uint8_t {
  /// The one whose label counts as yes.
  positive,
  /// Either, with equal prior probability: `(all-but RULE)` says that `RULE` picks out the other.
  either
};

namespace detail {

// Its table points into it, so it stays where it is.
class FeatureGrammar {
 public:
  FeatureGrammar(const Language& paper, std::vector<Feature> own, Describes describes)
      : features_(std::move(own)) {
    check_inputs(paper);
    for (std::size_t i = 0; i < features_.size(); ++i)
      views_.emplace_back(
          [this, i](Object& object) { show_level(object, i, features_[i].level(object.extra)); });
    if (describes == Describes::either) symbols_.push_back({{}, true});
    for (const NonterminalInfo& symbol : paper.table->nonterminals) {
      const bool is_dimension = std::ranges::count(dimensions, symbol.name) > 0;
      ids_.push_back(is_dimension ? any_feature : static_cast<NonterminalId>(symbols_.size()));
      if (symbol.name == "OBJECT") thing_ = ids_.back();
      if (!is_dimension) symbols_.push_back(symbol);
      taken_.emplace(is_dimension ? "F" : symbol.name);
    }
    add_rules(patterns_of(paper));
    if (describes == Describes::either) add_opposites();
    if (rules_.size() > max_rules) {
      const Feature& most = *std::ranges::max_element(
          features_, {}, [](const Feature& feature) { return feature.values.size(); });
      throw Error("the features need ", rules_.size(), " rules, and the limit is ", max_rules,
                  "; '", most.name, "' has ", most.values.size(), " values, so group them");
    }
    table = {rules_, symbols_, paper.table->outer_scope};
  }
  FeatureGrammar(const FeatureGrammar&) = delete;
  FeatureGrammar& operator=(const FeatureGrammar&) = delete;

  // The tables for each block of the scenes.
  [[nodiscard]] std::vector<SliceTables> tabulate(std::span<const Scene> scenes) const {
    for (const Scene& scene : scenes) {
      for (const Feature& feature : features_)
        static_cast<void>(feature.level(scene.focus()->extra));
    }
    std::vector<SliceTables> blocks;
    while (!scenes.empty()) {
      const std::size_t count = std::min(scenes.size(), mentalese::detail::block_size);
      blocks.push_back(
          std::move(Stage(scenes.first(count)).tabulate(table, plan_, view_of_).front()));
      scenes = scenes.subspan(count);
      for (std::size_t id = 0; id < plan_.size(); ++id) {
        if (!blocks.back().sliced[id])
          refuse_rule(
              table, id,
              "its arguments have too many values to tabulate; remove it, or use smaller sets");
      }
    }
    return blocks;
  }

  RuleTable table;

 private:
  // Stands for the nonterminal of a feature, until a rule is repeated for each.
  static constexpr NonterminalId any_feature = mentalese::detail::index_operand - 1;

  // One of the paper's rules, in our nonterminals.
  struct Pattern {
    RuleInfo rule;
    SliceRule plan;
    Reading reading{};

    [[nodiscard]] bool repeats(const Pattern& other) const {
      return !reading.dimension.empty() && !other.reading.dimension.empty() &&
             rule.nonterminal == other.rule.nonterminal && rule.kind == other.rule.kind &&
             std::ranges::equal(rule.children(), other.rule.children()) &&
             plan.operands == other.plan.operands && reading.answers == other.reading.answers;
    }
  };

  void check_inputs(const Language& paper) const {
    if (features_.empty()) throw Error("a language needs at least one feature");
    for (const Feature& feature : features_) {
      if (feature.values.empty()) throw Error("the feature '", feature.name, "' has no values");
    }
    if (paper.plan.size() != paper.table->rules.size()) {
      throw Error("the language '", paper.name, "' has only the names of its rules, which do not ",
                  "say what they would do with other features; make it with make_language");
    }
  }

  // Rules that do the same with shape, color and size become one, with the greatest weight.
  [[nodiscard]] std::vector<Pattern> patterns_of(const Language& paper) const {
    const RuleTable& from = *paper.table;
    const RuleProbe probe(paper, features_);
    std::vector<Pattern> patterns;
    for (RuleId id = 0; id < from.rule_count(); ++id) {
      const auto* dimension =
          std::ranges::find(dimensions, from.nonterminals[from.rules[id].nonterminal].name);
      if (dimension != dimensions.end()) {
        probe.check_value(id, static_cast<std::size_t>(dimension - dimensions.begin()));
        continue;
      }
      Pattern pattern = renumbered(paper, id);
      if (pattern.plan.operand_count > 0 &&
          (pattern.plan.test != nullptr || pattern.plan.compute != nullptr))
        pattern.reading = probe.read(id);
      const auto same =
          std::ranges::find_if(patterns, [&](const Pattern& p) { return p.repeats(pattern); });
      if (same != patterns.end())
        same->rule.weight = std::max(same->rule.weight, pattern.rule.weight);
      if (same == patterns.end()) patterns.push_back(std::move(pattern));
    }
    return patterns;
  }

  [[nodiscard]] Pattern renumbered(const Language& paper, RuleId id) const {
    Pattern pattern{paper.table->rules[id], paper.plan[id]};
    auto& [rule, slices, reading] = pattern;
    if (slices.slicing == Slicing::plain) {
      refuse_rule(*paper.table, id,
                  "it is not bit-sliced, as connectives, quantifiers and tests of objects and sets "
                  "are; remove it, or write it as one of those");
    }
    const auto renumber = [&](NonterminalId& symbol) {
      if (symbol > any_feature) return;
      if (ids_[symbol] == any_feature)
        pattern.reading.dimension = paper.table->nonterminals[symbol].name;
      symbol = ids_[symbol];
    };
    renumber(rule.nonterminal);
    for (Child& child : std::span(rule.child_storage).first(rule.arity)) {
      renumber(child.nonterminal);
      if (child.is_binder()) renumber(child.variables[0]);
    }
    std::ranges::for_each(std::span(slices.operands).first(slices.operand_count), renumber);
    if (slices.slicing != Slicing::quantifier) return pattern;
    renumber(slices.element);
    if (reading.dimension.empty()) return pattern;
    if (slices.operand_count > 1)
      refuse_rule(*paper.table, id,
                  "it has a number and a dimension; give each number its own rule");
    for (int all = 0; all <= 32; ++all) {
      for (int passing = 0; passing <= all; ++passing)
        reading.answers.push_back(slices.decide(slices.function, nullptr, passing, all));
    }
    return pattern;
  }

  // Neighbours that are about a dimension are repeated together, for one feature after another.
  void add_rules(std::span<const Pattern> patterns) {
    while (!patterns.empty()) {
      const auto general = std::ranges::find_if(
          patterns, [](const Pattern& p) { return p.reading.dimension.empty(); });
      for (std::size_t i = 0; i < features_.size(); ++i)
        std::for_each(patterns.begin(), general, [&](const Pattern& p) { add_for_feature(p, i); });
      if (general == patterns.end()) return;
      add(*general);
      patterns = {general + 1, patterns.end()};
    }
  }

  void add_for_feature(Pattern pattern, std::size_t index) {
    const Feature& feature = features_[index];
    if (pattern.reading.needs_order && !feature.ordered) return;
    if (pattern.rule.child_storage[0].nonterminal == any_feature) {
      if (feature.continuous) return add_boundaries(pattern, index);
      add_over_values(pattern, index, false);
      // With three values, a threshold only negates one of them.
      if (feature.ordered && feature.values.size() >= 4) add_over_values(pattern, index, true);
      return;
    }
    if (feature.continuous && pattern.plan.operands[0] == any_feature) return;  // too many values
    std::string name(pattern.rule.name);
    const std::size_t at = lower_case(name).find(lower_case(pattern.reading.dimension));
    if (at == std::string::npos) name = join_text(feature.name, '-', name);
    if (at != std::string::npos) name.replace(at, pattern.reading.dimension.size(), feature.name);
    pattern.rule.name = new_word(std::move(name));
    if (pattern.plan.operands[0] == any_feature) return add_over_values(pattern, index, false);
    add(pattern, &views_[index]);
  }

  // Adds a rule that takes the predicates of a nonterminal. It gives that if it is new, or else 0.
  NonterminalId add_over(Pattern pattern, std::string name) {
    const auto [known, is_new] = of_name_.try_emplace(name, symbols_.size());
    const NonterminalId symbol = known->second;
    for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    if (is_new) symbols_.push_back({new_word(std::move(name))});
    for (Child& child : pattern.rule.child_storage) {
      if (child.nonterminal == any_feature) child.nonterminal = symbol;
    }
    std::ranges::replace(pattern.plan.operands, any_feature, symbol);
    add(pattern);
    return is_new ? symbol : 0;
  }

  // A predicate that holds if `view` gives an object a size in this range.
  void add_range(NonterminalId symbol, const View& view, std::array<int, 2> sizes,
                 const std::string& name) {
    Pattern pattern{{.name = new_word(name + '?'), .nonterminal = symbol},
                    {Slicing::test, {thing_}, 1}};
    pattern.plan.test = [](const void* range, const void* const* operands) {
      const auto [low, high] = *static_cast<const std::array<int, 2>*>(range);
      const int size = (*static_cast<const Member*>(operands[0]))->size;
      return low <= size && size <= high;
    };
    pattern.plan.function = &ranges_.emplace_back(sizes);
    pattern.plan.is_terminal = true;
    add(pattern, &view);
  }

  void add_over_values(const Pattern& pattern, std::size_t index, bool thresholds) {
    const Feature& feature = features_[index];
    const NonterminalId symbol = add_over(pattern, feature.name + (thresholds ? "-range" : ""));
    if (symbol == 0) return;
    const View& view = views_[index];
    const int last = static_cast<int>(feature.values.size());
    int size = 0;  // that the view gives the value
    for (const std::string& value : feature.values) {
      ++size;
      if (!thresholds) add_range(symbol, view, {size, size}, name_of(feature, value));
      if (!thresholds || size == 1 || size == last) continue;
      add_range(symbol, view, {1, size}, join_text(feature.name, "<=", value));
      add_range(symbol, view, {size, last}, join_text(feature.name, ">=", value));
    }
  }

  // A continuous feature's thresholds, and its lines with each earlier one.
  void add_boundaries(const Pattern& pattern, std::size_t index) {
    for (const auto& [name, axes] : mentalese::detail::boundaries_of(features_, index)) {
      const NonterminalId symbol = add_over(pattern, name);
      if (symbol == 0) continue;
      symbols_[symbol].is_grid = true;
      for (const mentalese::detail::Axis& axis : axes) {
        const View& view =
            views_.emplace_back([axis](Object& object) { object.size = axis.band(object.extra); });
        for (int band = 0; const double cut : axis.cuts) {
          add_range(symbol, view, {0, band}, join_text(axis.formula(), "<=", cut));
          add_range(symbol, view, {++band, INT_MAX}, join_text(axis.formula(), '>', cut));
        }
      }
    }
  }

  // The rules of a new start symbol. They come last, so that the others keep their numbers.
  void add_opposites() {
    symbols_[0].name = new_word("HYPOTHESIS");
    RuleInfo rule{.name = {}, .kind = RuleKind::unit, .arity = 1, .child_storage = {{{ids_[0]}}}};
    add({rule, {Slicing::unit}});
    rule.kind = RuleKind::primitive;
    rule.name = new_word("all-but");
    const auto opposite = [](const void* /*function*/, std::size_t values) {
      return values % 2 == 0;
    };
    add({rule, {.slicing = Slicing::connective, .connect = opposite}});
  }

  // As in the paper where that is clear: blue, size1. Otherwise d1=0.
  [[nodiscard]] std::string name_of(const Feature& feature, const std::string& value) const {
    const auto has_value = [&](const Feature& other) {
      return std::ranges::count(other.values, value) > 0;
    };
    constexpr std::string_view digits = "0123456789";
    if (value.find_first_not_of(digits) == std::string::npos &&
        feature.name.find_first_of(digits) == std::string::npos)
      return feature.name + value;
    const std::set<std::string_view> vague{"true", "false", "yes", "no", "none", "equal"};
    const bool is_clear = value.size() > 1 && value.find_first_of(digits) == std::string::npos &&
                          !vague.contains(value) &&
                          std::ranges::count_if(features_, has_value) == 1;
    return is_clear ? value : feature.name + '=' + value;
  }

  std::string_view new_word(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c <= ' ' || c == '(' || c == ')'; }, '_');
    while (!taken_.insert(text).second) text += '\'';
    return *taken_.find(text);
  }

  void add(const Pattern& pattern, const View* view = nullptr) {
    rules_.push_back(pattern.rule);
    plan_.push_back(pattern.plan);
    view_of_.push_back(view);
  }

  std::vector<Feature> features_;

  std::vector<SliceRule> plan_;     // by rule
  std::vector<NonterminalId> ids_;  // by the paper's
  NonterminalId thing_ = 0;
  std::map<std::string, NonterminalId> of_name_;  // those of values, thresholds and lines
  std::set<std::string> taken_;                   // owns the new names
  std::vector<NonterminalInfo> symbols_;
  std::vector<RuleInfo> rules_;
  std::deque<View> views_;            // by feature, and then those of the axes
  std::vector<const View*> view_of_;  // by rule
  std::deque<std::array<int, 2>> ranges_;
};

struct FeatureClassifier {
  std::shared_ptr<const FeatureGrammar> grammar;
  std::shared_ptr<const mentalese::detail::SlicedList> list;

  void operator()(const Expression& expression, Bits& extension) const {
    (*list)(expression, extension);
  }
  [[nodiscard]] const auto* sliced() const { return list.get(); }

  [[nodiscard]] std::unique_ptr<mentalese::detail::Behaviours> behaviours(
      const RuleTable& table) const {
    return mentalese::detail::truth_tables(table, *this, list->inputs);
  }
};

}  // namespace detail

/// One of the paper's languages, or your own, with your features in place of shape, color and size.
///
/// Each feature is a nonterminal under `F`, with a predicate for each value. An ordered feature of
/// four values or more also has thresholds, such as `size>=3?`. A continuous one has only
/// thresholds, and lines with each other such feature, as in `x-1.1*y>4?`. Every other rule keeps
/// its own primitive. One that compares shapes, colors or sizes is repeated for each feature, under
/// that feature's name, or for each ordered one if it needs an order: so the paper's relations give
/// `equal-NAME?`, `NAME>` and `NAME>=`, and its second-order quantifiers `exists-NAME`. What a
/// primitive reads is found by trying it on random sets of the paper's objects.
///
/// Copies share their table, which lasts as long as any of them or of their classifiers, and must
/// outlive its expressions.
class FeatureLanguage {
 public:
  /// `paper` comes from `make_language`. Throws if there is no feature, or if the features need
  /// more than `max_rules`. Also throws, naming the rule, if one is not bit-sliced, reads more than
  /// one of shape, color and size, or depends on their particular values.
  FeatureLanguage(const Language& paper, std::vector<Feature> features,
                  Describes describes = Describes::positive)
      : name_(paper.name),
        grammar_(std::make_shared<detail::FeatureGrammar>(paper, std::move(features), describes)) {}

  /// That of the paper's language.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Its rules.
  [[nodiscard]] const RuleTable& table() const { return grammar_->table; }
  /// The bit-sliced evaluator for some scenes. Throws if an object lacks a feature or has a value
  /// that is not the feature's, or if a relation would meet a set of more than 128 objects.
  [[nodiscard]] AnyClassifier classifier(std::span<const Scene> scenes) const {
    return detail::FeatureClassifier{grammar_,
                                     std::make_shared<const mentalese::detail::SlicedList>(
                                         table(), grammar_->tabulate(scenes), scenes.size())};
  }

  /// The same for the objects of `list`, in order of set and object.
  [[nodiscard]] AnyClassifier classifier(const List& list) const {
    return classifier(scenes_of(list));
  }

 private:
  std::string name_;
  std::shared_ptr<const detail::FeatureGrammar> grammar_;
};

}  // namespace mentalese::wudsy
