#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <mentalese/fitting/arithmetic.hpp>
#include <mentalese/study/trial_terms.hpp>
#include <mentalese/wudsy/scene.hpp>

namespace mentalese::wudsy {

/// Log odds from the look of the display: how many objects it has, whether this one comes first,
/// its size, whether it is the largest, and whether its shape or color stands alone.
inline Term display_log_odds(std::span<const List> lists) {
  std::vector<std::vector<std::vector<Trial>>> sets;
  for (const List& list : lists) sets.push_back(sets_of(list));
  // `measure` takes a set, and one of its trials.
  const auto cue = [&](const char* name, auto measure) {
    return Parameter{join_text("display_", name), 0, -10, 10} *
           per_trial(lists, [&](const TrialPlace& place) {
             const std::vector<Trial>& set = sets[place.list_number][place.set];
             return measure(set, set[place.object()]);
           });
  };
  // Whether no other object of the set stands in some relation to this one.
  const auto no_other = [](auto related) {
    return [related](const std::vector<Trial>& set, const Trial& own) {
      return set.size() > 1 && std::ranges::none_of(set, [&](const Trial& other) {
               return &other != &own && related(other.input, own.input);
             });
    };
  };
  return cue("count",
             [](auto& set, auto& /*own*/) { return std::log(static_cast<double>(set.size())); }) +
         cue("first", [](auto& set, auto& own) { return &own == set.data(); }) +
         cue("size", [](auto& /*set*/, auto& own) { return own.input.size; }) +
         cue("largest",
             no_other([](const Object& a, const Object& b) { return a.size >= b.size; })) +
         cue("lone_shape",
             no_other([](const Object& a, const Object& b) { return a.shape == b.shape; })) +
         cue("lone_color",
             no_other([](const Object& a, const Object& b) { return a.color == b.color; }));
}

}  // namespace mentalese::wudsy
