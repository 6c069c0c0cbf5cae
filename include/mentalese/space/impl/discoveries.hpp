#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <mentalese/inference/partition.hpp>
#include <mentalese/space/discoveries.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

MENTALESE_INLINE CollapsedSpace space_by_lesson(std::span<const Discoveries> discoveries,
                                                std::span<Lesson> lessons) {
  check_same_size("lists of discoveries", discoveries.size(), "lessons", lessons.size());
  if (lessons.empty()) throw Error("the hypothesis space is empty");
  detail::Partition<Expression, Expression> hypotheses;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (discoveries[i].empty() || discoveries[i].front().empty())
      throw Error("lesson ", i + 1, " has no hypothesis before its first set");
    tsl::robin_set<std::uint32_t> arrived;
    lessons[i].arrivals.clear();
    for (std::uint32_t seen = 0; seen < discoveries[i].size(); ++seen) {
      for (const Expression& expression : discoveries[i][seen]) {
        const auto id = static_cast<std::uint32_t>(hypotheses.add(expression, expression));
        if (arrived.insert(id).second) lessons[i].arrivals.push_back({id, seen});
      }
    }
  }
  CollapsedSpace space{nullptr, std::move(hypotheses.representatives)};
  if (space.behaviours.front().size() == 0) detail::refuse_grammar();
  space.table = &space.behaviours.front().table();
  detail::Partition<RuleCounts, RuleCounts> counts;
  for (std::uint32_t id = 0; id < space.behaviours.size(); ++id) {
    check_grammar(space.behaviours[id], *space.table);
    const RuleCounts own = count_rules(space.behaviours[id]);
    space.cells.push_back({id, static_cast<std::uint32_t>(counts.add(own, own)), 1});
  }
  space.counts = std::move(counts.representatives);
  return space;
}

}  // namespace mentalese
