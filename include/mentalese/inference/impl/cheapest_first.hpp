#pragma once

// Fills a table bottom-up in order of cost, by Knuth's (1977) generalisation of Dijkstra's method.
//
// Each part of a cheapest subtree can be a cheapest one, so the first that is found for a behaviour
// is the cheapest. Entries of one cost form a level, and whole levels are combined at once.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include <mentalese/inference/impl/subtree_table.hpp>

namespace mentalese::detail {

class CheapestFirst {
 public:
  using Way = SubtreeTable::Way;

  // A subtree that is as cheap as any with its behaviour.
  struct Found {
    const Way& way;
    const SubtreeTable::Children& children;
    std::uint32_t entry;
    bool is_new;
  };

  // Costs that differ by less are equal.
  static constexpr double rounding = 1e-9;

  static double surprise(const Way& way) { return -std::log(way.probability * way.share); }

  // No cost may be negative. The table must outlive it.
  CheapestFirst(SubtreeTable& table, FunctionRef<double(const Way&)> cost_of)
      : table_(table), states_(table.places.size()) {
    for (const Way& way : table.ways) costs_.push_back(cost_of(way));
    find_bounds();
    for (std::size_t i = 0; i < states_.size(); ++i) {
      const SubtreeTable::Place& place = table.places[i];
      if (place.compares && table.behaviours.has_bits(place.nonterminal) &&
          table.behaviours.inputs <= max_sifted_inputs)
        states_[i].has.resize(std::size_t{1} << table.behaviours.inputs);
    }
    for (const Way& way : table.omitted)
      sure_up_to = std::min(sure_up_to, states_[way.place].outside + cost_of(way));
    for (const Way& way : table.ways) {
      schedule({0, way.recipe.way});
      if (way.place == 0 && way.children.size() == 1 && way.children[0] != 0)
        states_[way.children[0]].wrappers.push_back(way.recipe.way);
    }
  }

  // Says whether it ran out of new behaviours. `goes_on` is asked often, and may freeze the table:
  // then whole expressions are still found, but not kept, and may repeat a behaviour.
  bool grow(FunctionRef<void(const Found&)> found, FunctionRef<bool()> goes_on) {
    while (!agenda_.empty()) {
      const Combination next = agenda_.top();
      cost = std::max(cost, next.priority);
      if (!goes_on()) return false;
      agenda_.pop();
      if (is_wanted(table_.ways[next.way]) && !combine(next, found, goes_on)) return false;
      if (agenda_.empty() || agenda_.top().priority > cost + rounding) close_levels();
    }
    return !table_.is_frozen();
  }

  [[nodiscard]] std::size_t bytes() const {
    return table_.bytes() + 2 * sizeof(Combination) * (agenda_.size() + waiting_);
  }

  // No expression that is yet to be found is cheaper than this.
  double cost = 0;
  // Nor is any that the table leaves out cheaper than this.
  double sure_up_to = endless;
  std::size_t candidates = 0;
  // The subtree that was tried last.
  std::pair<const Way*, SubtreeTable::Children> latest{};

 private:
  static constexpr double endless = std::numeric_limits<double>::infinity();

  static constexpr std::size_t max_sifted_inputs = 20;

  // A way over one level of each child. Its successors take a later level from `from` on.
  struct Combination {
    double priority;
    std::uint32_t way;
    std::uint32_t from = 0;
    SubtreeTable::Children levels{};

    bool operator<(const Combination& other) const {
      return std::tie(other.priority, other.way, other.levels) < std::tie(priority, way, levels);
    }
  };

  struct State {
    double inside = endless;                // the least cost of a subtree
    double outside = endless;               // and of the rest of an expression around it
    std::vector<double> costs{};            // by level
    std::vector<std::uint32_t> starts{0};   // likewise, and then the end
    std::vector<Combination> waiting{};     // for its next level
    std::vector<std::uint32_t> wrappers{};  // the root's ways that have it as their only child
    bool is_saturated = false;
    // Where it has bits for few inputs: the truth table of each entry in a level, and which are.
    std::vector<std::uint32_t> truth_tables{};
    std::vector<std::uint8_t> has{};
  };

  // A subtree waits until an expression that holds it could be the cheapest one left.
  void find_bounds() {
    states_[0].outside = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      const auto lower = [&](double& bound, double value) {
        if (!(value < bound - rounding)) return;
        bound = value;
        changed = true;
      };
      for (const Way& way : table_.ways) {
        double whole = costs_[way.recipe.way];
        for (const std::uint32_t child : way.children) whole += states_[child].inside;
        lower(states_[way.place].inside, whole);
        for (const std::uint32_t child : way.children)
          lower(states_[child].outside, states_[way.place].outside + whole - states_[child].inside);
      }
    }
  }

  void schedule(Combination next) {
    const Way& way = table_.ways[next.way];
    next.priority = states_[way.place].outside + costs_[next.way];
    for (std::size_t i = 0; i < way.children.size(); ++i) {
      State& child = states_[way.children[i]];
      if (next.levels[i] == child.costs.size()) return ++waiting_, child.waiting.push_back(next);
      next.priority += child.costs[next.levels[i]];
    }
    if (next.priority < endless) agenda_.push(next);
  }

  [[nodiscard]] bool is_wanted(const Way& way) const {
    const State& state = states_[way.place];
    return !state.is_saturated &&
           (!table_.is_frozen() || way.place == 0 || !state.wrappers.empty());
  }

  bool combine(const Combination& own, FunctionRef<void(const Found&)> found,
               FunctionRef<bool()> goes_on) {
    Way& way = table_.ways[own.way];
    std::array<Range, max_arity> ranges;
    for (std::uint32_t i = 0; i < way.children.size(); ++i) {
      const auto& starts = states_[way.children[i]].starts;
      ranges[i] = {starts[own.levels[i]], starts[own.levels[i] + 1]};
      if (i < own.from) continue;
      Combination later{0, own.way, i, own.levels};
      ++later.levels[i];
      schedule(later);
    }
    const State& state = states_[way.place];
    const auto try_one = [&](const SubtreeTable::Children& children) {
      latest = {&way, children};
      const auto [entry, is_new] = table_.add(way, children);
      if (entry == no_behaviour) {
        sure_up_to = std::min(sure_up_to, cost);
      } else if (entry >= state.starts.back()) {
        found({way, children, entry, is_new});
        if (table_.is_frozen()) pass_on(way.place, entry, found);
      }
      return (++candidates & (interval_ - 1)) != 0 || goes_on();
    };
    const auto has_few_bits = [&](std::uint32_t place) { return !states_[place].has.empty(); };
    if (way.children.size() == 2 && has_few_bits(way.place) &&
        std::ranges::all_of(way.children, has_few_bits) &&
        !table_.behaviours.cases(way.recipe).empty())
      return sift(way, ranges[0], ranges[1], try_one, goes_on);
    return for_each_combination({ranges.data(), way.children.size()}, try_one);
  }

  // Of the billions of pairs of truth tables, nearly all give one that is known, and this passes
  // over those in a few instructions.
  bool sift(const Way& way, Range firsts, Range seconds,
            FunctionRef<bool(const SubtreeTable::Children&)> try_one, FunctionRef<bool()> goes_on) {
    const std::uint8_t* const has = states_[way.place].has.data();
    const std::uint32_t* const tables = states_[way.children[1]].truth_tables.data();
    const std::uint64_t all = states_[way.place].has.size() - 1;
    const std::span<const Case> cases = table_.behaviours.cases(way.recipe);
    for (std::uint32_t first = firsts.first; first < firsts.second; ++first) {
      const std::uint64_t own = states_[way.children[0]].truth_tables[first];
      const auto choose = [](auto by, auto yes, auto no) { return no ^ (by & (yes ^ no)); };
      const auto given = [&](std::size_t second) {
        return Case{choose(own, cases[second + 1].known, cases[second].known) | ~all,
                    choose(own, cases[second + 1].value, cases[second].value)};
      };
      const Case no = given(0);
      const Case yes = given(2);
      const bool is_known = ~(no.known & yes.known) == 0;
      for (std::uint32_t second = seconds.first; second < seconds.second; ++second) {
        const std::uint64_t other = tables[second];
        const bool is_old = has[choose(other, yes.value, no.value)] != 0 &&
                            (is_known || ~choose(other, yes.known, no.known) == 0);
        if (!is_old && !try_one({first, second})) return false;
      }
      const std::size_t before =
          std::exchange(candidates, candidates + (seconds.second - seconds.first) / 32);
      if (before / interval_ != candidates / interval_ && !goes_on()) return false;
    }
    return true;
  }

  void pass_on(std::uint32_t place, std::uint32_t entry, FunctionRef<void(const Found&)> found) {
    for (const std::uint32_t number : states_[place].wrappers) {
      Way& wrapper = table_.ways[number];
      const auto [whole, fits] = table_.add(wrapper, {entry});
      if (!fits) continue;
      found({wrapper, {entry}, whole, true});
      table_.take_back(0);
    }
    table_.take_back(place);
    table_.behaviours.forget();
  }

  void close_levels() {
    std::vector<Combination> woken;
    for (std::size_t i = 0; i < states_.size(); ++i) {
      State& state = states_[i];
      const std::size_t end = table_.places[i].entries.size();
      if (end == state.starts.back()) continue;
      for (Bits bits; !state.has.empty() && state.truth_tables.size() < end;) {
        table_.behaviours.extension(table_.places[i].entries[state.truth_tables.size()].behaviour,
                                    bits);
        state.has[state.truth_tables.emplace_back(bits.size() == 0 ? 0 : bits.words()[0])] = 1;
      }
      state.costs.push_back(cost - state.outside);
      state.starts.push_back(static_cast<std::uint32_t>(end));
      state.is_saturated = table_.is_saturated(table_.places[i]);
      woken.insert(woken.end(), state.waiting.begin(), state.waiting.end());
      state.waiting.clear();
    }
    waiting_ -= woken.size();
    for (const Combination& one : woken) schedule(one);
  }

  SubtreeTable& table_;
  std::vector<double> costs_;  // by way
  std::vector<State> states_;  // by place
  std::priority_queue<Combination> agenda_;
  std::size_t waiting_ = 0;
  std::size_t interval_ = std::bit_floor(16384 / (table_.behaviours.inputs + 64) + 1);
};

}  // namespace mentalese::detail
