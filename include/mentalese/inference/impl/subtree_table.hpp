#pragma once

// For each place in a grammar, one subtree for each behaviour. A subtree that has no behaviour,
// such as a function or the body of a binder, stands for itself.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <mentalese/evaluate/behaviours.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/partial_derivations.hpp>
#include <mentalese/grammar/pcfg.hpp>
#include <mentalese/support/random.hpp>

namespace mentalese::detail {

class SubtreeTable {
 public:
  static constexpr std::size_t max_bound_variables = 3;

  // A position in the table of each child.
  using Children = std::array<std::uint32_t, max_arity>;

  // A rule at one place, with its variable or constant.
  struct Way {
    std::uint32_t place;
    Recipe recipe;
    double probability;                     // of the rule there
    double share;                           // of the variable or constant
    std::vector<std::uint32_t> children{};  // their places
  };

  struct Entry {
    std::uint32_t way;
    BehaviourId behaviour;
    std::uint32_t first_child;
    std::uint32_t size;
  };

  // A context of the grammar in one scope. The root's is the first.
  struct Place {
    Pcfg::Context context;
    Scope scope;
    NonterminalId nonterminal;
    bool compares;
    std::vector<Entry> entries{};
    std::vector<std::uint32_t> by_behaviour{};
  };

  // `all` must outlive it.
  SubtreeTable(Pcfg pcfg, Behaviours& all) : grammar(std::move(pcfg)), behaviours(all) {
    place_of(0, grammar.table().outer_scope, 0);
    for (std::uint32_t place = 0; place < places.size(); ++place) {
      for (const Pcfg::Option& option : grammar.options(places[place].context))
        add_ways(place, option);
    }
  }

  // The entry with the behaviour of a way over some children, and whether that is new. A new one
  // of over `max_size` nodes is left out, and is `no_behaviour`.
  std::pair<std::uint32_t, bool> add(Way& way, const Children& children) {
    Place& place = places[way.place];
    const auto next = static_cast<std::uint32_t>(place.entries.size());
    const std::size_t arity = way.children.size();
    BehaviourId id = next;
    if (place.compares) {
      for (std::size_t i = 0; i < arity; ++i)
        way.recipe.children[i] = places[way.children[i]].entries[children[i]].behaviour;
      id = behaviours.of(way.recipe, [&] { return ++spelled, spell(way, children); });
    }
    if (place.compares && !is_frozen_) {
      if (id >= place.by_behaviour.size()) place.by_behaviour.resize(id + id / 4 + 1, no_behaviour);
      if (place.by_behaviour[id] != no_behaviour) return {place.by_behaviour[id], false};
    }
    const std::uint32_t size = size_of(way, children);
    if (size > max_size) return {no_behaviour, false};
    if (place.compares && !is_frozen_) place.by_behaviour[id] = next;
    place.entries.push_back(
        {way.recipe.way, id, static_cast<std::uint32_t>(children_.size()), size});
    for (std::size_t i = 0; i < arity; ++i) children_.push_back(children[i]);
    return {next, true};
  }

  // From now on nothing is compared, and each entry that is added must be taken back.
  void freeze() {
    is_frozen_ = true;
    behaviours.forget();
  }

  void take_back(std::size_t place) {
    children_.resize(places[place].entries.back().first_child);
    places[place].entries.pop_back();
  }

  [[nodiscard]] bool is_frozen() const { return is_frozen_; }

  // Whether a place has every Boolean function of the inputs.
  [[nodiscard]] bool is_saturated(const Place& place) const {
    return place.compares && behaviours.has_bits(place.nonterminal) && behaviours.inputs < 32 &&
           place.entries.size() >> behaviours.inputs > 0;
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t sum = behaviours.bytes() + 4 * children_.capacity();
    for (const Place& one : places)
      sum += sizeof(Entry) * one.entries.capacity() + 4 * one.by_behaviour.capacity();
    return sum;
  }

  [[nodiscard]] Children children_of(const Entry& entry) const {
    Children children{};
    std::copy_n(children_.begin() + entry.first_child, ways[entry.way].children.size(),
                children.begin());
    return children;
  }

  [[nodiscard]] Expression spell(const Way& way, const Children& children) const {
    std::vector<Node> nodes;
    nodes.reserve(size_of(way, children));
    append(way, children, nodes);
    return {grammar.table(), std::move(nodes)};
  }

  [[nodiscard]] Expression spell(const Entry& entry) const {
    return spell(ways[entry.way], children_of(entry));
  }

  const Pcfg grammar;
  Behaviours& behaviours;
  std::vector<Place> places;
  std::vector<Way> ways;
  // What it leaves out, without their children: binders that nest too deeply, and constants whose
  // values cannot be listed.
  std::vector<Way> omitted;
  std::size_t max_size = max_size_cap;
  std::size_t spelled = 0;  // how often a behaviour needed its whole subtree

 private:
  [[nodiscard]] std::uint32_t size_of(const Way& way, const Children& children) const {
    std::uint32_t size = 1;
    for (std::size_t i = 0; i < way.children.size(); ++i)
      size += places[way.children[i]].entries[children[i]].size;
    return size;
  }

  std::uint32_t place_of(Pcfg::Context context, Scope scope, NonterminalId symbol) {
    for (std::uint32_t i = 0; i < places.size(); ++i) {
      if (places[i].context == context && places[i].scope == scope) return i;
    }
    const bool compares = scope == grammar.table().outer_scope && behaviours.compares(symbol);
    places.push_back({context, scope, symbol, compares});
    return static_cast<std::uint32_t>(places.size() - 1);
  }

  void add_ways(std::uint32_t place, const Pcfg::Option& option) {
    const RuleTable& table = grammar.table();
    const RuleInfo& rule = table.rules[option.rule];
    const Scope scope = places[place].scope;
    Way way{place, {{option.rule, 1, scope, 0}, 0, 0}, option.probability, 1};
    for (const Child& child : rule.children()) {
      if ((scope + child.binds - table.outer_scope).total() > max_bound_variables)
        return omitted.push_back(way);
    }
    for (const Child& child : rule.children()) {
      const std::size_t i = way.children.size();
      way.children.push_back(place_of(option.children[i], scope + child.binds, child.nonterminal));
      way.recipe.compared |= places[way.children[i]].compares ? 1U << i : 0;
    }
    const auto add_one = [&](std::uint64_t payload, double share) {
      way.recipe.way = static_cast<std::uint32_t>(ways.size());
      way.recipe.node.payload = payload;
      if (share > 0) ways.emplace_back(way).share = share;
    };
    if (rule.kind == RuleKind::constant) {
      const ConstantInfo& constant = grammar.constant(option.rule);
      for (const double value : values_of(constant, way))
        add_one(std::bit_cast<std::uint64_t>(value), std::exp(constant.log_probability(value)));
      return;
    }
    const std::size_t count =
        rule.kind == RuleKind::variable ? scope.count(table.variable_type(option.rule)) : 1;
    for (std::size_t i = 0; i < count; ++i) add_one(i, 1 / static_cast<double>(count));
  }

  // Of integers that cannot be listed, a few likely ones.
  std::set<double> values_of(const ConstantInfo& constant, const Way& way) {
    std::set<double> values;
    if (constant.value_count > 0 && constant.value_count <= max_listed_values) {
      for (std::size_t i = 0; i < constant.value_count; ++i) values.insert(constant.value(i));
      return values;
    }
    omitted.push_back(way);
    Random random(1);
    for (int i = 0; i < 32 && constant.is_integer; ++i) values.insert(constant.sample(random));
    return values;
  }

  void append(const Way& way, const Children& children, std::vector<Node>& nodes) const {
    const std::size_t first = nodes.size();
    nodes.push_back(way.recipe.node);
    for (std::size_t i = 0; i < way.children.size(); ++i) {
      const Entry& entry = places[way.children[i]].entries[children[i]];
      append(ways[entry.way], children_of(entry), nodes);
    }
    nodes[first].size = static_cast<std::uint16_t>(nodes.size() - first);
  }

  std::vector<std::uint32_t> children_;
  bool is_frozen_ = false;
};

// The first of some entries, and the end.
using Range = std::pair<std::uint32_t, std::uint32_t>;

// Calls `visit(children)` for each way to take a position from each range, the last varying
// fastest, for as long as it returns true. It says whether that was to the end.
template <class Visit>
bool for_each_combination(std::span<const Range> ranges, const Visit& visit) {
  SubtreeTable::Children children{};
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if ((children[i] = ranges[i].first) == ranges[i].second) return true;
  }
  while (visit(children)) {
    std::size_t i = ranges.size();
    for (; i > 0 && ++children[i - 1] == ranges[i - 1].second; --i)
      children[i - 1] = ranges[i - 1].first;
    if (i == 0) return true;
  }
  return false;
}

}  // namespace mentalese::detail
