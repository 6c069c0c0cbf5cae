#pragma once

// A hypothesis space that uses no random numbers and no labels.

#include <mentalese/space/collapsed_space.hpp>
#include <mentalese/space/likely_expressions.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

/// Every expression within the bound, built bottom-up. Subtrees with the same rule counts and the
/// same truth table on the classifier's inputs are counted rather than stored, so those inputs must
/// include every kind that will be predicted: a learner throws if it meets another. The grammar
/// must have no binders and no constants. Throws if it has either, if a member of `bound` is out of
/// range, if no expression is within it, or once more than `bound.max_stored` counts are kept.
CollapsedSpace enumerate_space(const RuleTable& table, const AnyClassifier& classifier,
                               const PriorBound& bound);

}  // namespace mentalese

#if MENTALESE_DEFINES(space)
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <mentalese/space/impl/listed_concepts.hpp>

namespace mentalese {
namespace detail {

// The subtrees of one place and size. Their rule counts form a trie, one use to an edge, so
// that a walk can turn back as soon as the prior of what it is being joined to falls too low.
struct Level {
  struct Branch {
    std::vector<std::pair<RuleId, std::uint32_t>> edges{};
    std::vector<std::pair<std::uint32_t, double>>
        behaviours{};  // at a leaf, with how many subtrees
  };

  std::vector<Branch> branches{1};

  Branch& leaf(const std::vector<std::uint16_t>& uses) {
    std::uint32_t at = 0;
    for (std::size_t rule = 0; rule < uses.size(); ++rule) {
      for (std::size_t use = 0; use < uses[rule]; ++use) {
        auto& edges = branches[at].edges;
        const auto edge =
            std::find_if(edges.begin(), edges.end(), [&](auto e) { return e.first == rule; });
        if (edge != edges.end()) {
          at = edge->second;
        } else {
          at = edges
                   .emplace_back(static_cast<RuleId>(rule),
                                 static_cast<std::uint32_t>(branches.size()))
                   .second;
          branches.emplace_back();
        }
      }
    }
    return branches[at];
  }
};

class SpaceEnumerator {
 public:
  SpaceEnumerator(const RuleTable& table, const AnyClassifier& classifier, const PriorBound& bound)
      : bound_(bound),
        urns_(uniform_urns(table, bound)),
        listed_(table, classifier),
        levels_(listed_.table.places.size(), std::vector<Level>(bound.size_cap + 1)),
        space_{&table} {
    const std::vector<Way>& ways = listed_.table.ways;
    const auto leads_to_start = [](const Way& way) {
      return std::ranges::count(way.children, 0) > 0;
    };
    if (std::ranges::none_of(ways, leads_to_start))
      start_cost_ = std::log(static_cast<double>(std::ranges::count(ways, 0, &Way::place)));
  }

  CollapsedSpace run() && {
    for (std::size_t size = 1; size <= bound_.size_cap; ++size) {
      for (std::size_t place = 0; place < levels_.size(); ++place) build(place, size);
    }
    if (space_.cells.empty())
      throw Error("no expression is within the bound of ", bound_.nats, " nats");
    listed_.finish(space_);
    return std::move(space_);
  }

 private:
  using Way = SubtreeTable::Way;
  using Tally = std::map<std::uint32_t, double>;

  void build(std::size_t place, std::size_t size) {
    for (Way& way : listed_.table.ways) {
      if (way.place != place) continue;
      way_ = &way;
      const RuleId id = way.recipe.node.rule;
      // Any subtree will also have to pay for one rule of the start symbol.
      choose_child(size - 1, urns_.add(id) - (place == 0 ? 0 : start_cost_));
      urns_.remove(id);
    }
    for (const auto& [uses, tally] : std::exchange(tallies_, {})) {
      levels_[place][size].leaf(uses).behaviours.assign(tally.begin(), tally.end());
      if (place == 0) add_to_space(uses, tally);
    }
  }

  void choose_child(std::size_t room, double log_prior) {
    if (log_prior < lowest_) return;
    if (children_.size() == way_->children.size()) {
      if (room == 0) combine(0, 1, tallies_[urns_.uses()]);
      return;
    }
    const bool is_last = children_.size() + 1 == way_->children.size();
    for (std::size_t size = is_last ? room : 1; size <= room; ++size) {
      const auto& levels = levels_[way_->children[children_.size()]];
      if (is_last || has_subtrees(children_.size() + 1, room - size))
        walk(levels[size], 0, room - size, log_prior);
    }
  }

  // False only if the children from `child` on cannot have exactly `size` nodes.
  [[nodiscard]] bool has_subtrees(std::size_t child, std::size_t size) const {
    return child + 1 < way_->children.size() ||
           levels_[way_->children[child]][size].branches.size() > 1;
  }

  void walk(const Level& level, std::uint32_t at, std::size_t room, double log_prior) {
    const Level::Branch& branch = level.branches[at];
    if (!branch.behaviours.empty()) {
      children_.push_back(&branch);
      choose_child(room, log_prior);
      children_.pop_back();
    }
    for (const auto& [rule, next] : branch.edges) {
      const double lower = log_prior + urns_.add(rule);
      if (lower >= lowest_) walk(level, next, room, lower);
      urns_.remove(rule);
    }
  }

  void combine(std::size_t child, double subtrees, Tally& tally) {
    if (child == children_.size()) {
      const auto [entry, is_new] = tally.try_emplace(entry_made(), 0);
      entry->second += subtrees;
      if (is_new) check_stored(++stored_, bound_);
      return;
    }
    for (const auto& [behaviour, count] : children_[child]->behaviours) {
      chosen_[child] = behaviour;
      combine(child + 1, subtrees * count, tally);
    }
  }

  // The table would list a subtree that is not Boolean again each time.
  std::uint32_t entry_made() {
    if (listed_.table.places[way_->place].compares) return listed_.table.add(*way_, chosen_).first;
    std::vector<std::uint32_t> key(chosen_.begin(), chosen_.begin() + std::ssize(children_));
    const auto [known, is_new] = others_.try_emplace({way_, std::move(key)});
    return is_new ? known->second = listed_.table.add(*way_, chosen_).first : known->second;
  }

  void add_to_space(const std::vector<std::uint16_t>& uses, const Tally& tally) {
    for (const auto& [behaviour, count] : tally) {
      space_.cells.push_back({behaviour, static_cast<std::uint32_t>(space_.counts.size()), count});
    }
    space_.counts.push_back(counts_of(uses));
  }

  const PriorBound& bound_;
  double lowest_ = lowest_log_prior(bound_);
  double start_cost_ = 0;
  RuleTally urns_;
  ListedConcepts listed_;
  std::map<std::pair<const Way*, std::vector<std::uint32_t>>, std::uint32_t> others_;
  std::vector<std::vector<Level>> levels_;  // by place, then size
  CollapsedSpace space_;
  std::size_t stored_ = 0;
  // The subtrees being built.
  Way* way_ = nullptr;
  SubtreeTable::Children chosen_{};
  std::vector<const Level::Branch*> children_;
  std::map<std::vector<std::uint16_t>, Tally> tallies_;
};

}  // namespace detail

MENTALESE_INLINE CollapsedSpace enumerate_space(const RuleTable& table,
                                                const AnyClassifier& classifier,
                                                const PriorBound& bound) {
  return detail::SpaceEnumerator(table, classifier, bound).run();
}

}  // namespace mentalese

#endif
