#pragma once

// A primitive cannot be paused, so a run is resumed by calling that one primitive again.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <mentalese/support/error.hpp>

namespace mentalese::detail {

[[noreturn, gnu::cold]] inline void refuse_other_path() {
  throw Error("a program took another path when its choices were repeated: all of its ",
              "randomness must come from Chance, and no state may outlive a run");
}

// What a primitive was told when it made a choice, or called a child.
struct Reply {
  const Reply* earlier;
  std::size_t option;
  const void* value;  // null for a choice
};

// Gives a primitive the replies that it has had before, and notes the first new choice.
struct Script {
  std::vector<const Reply*> replies;  // last first
  std::size_t options = 0;            // of the new choice, if there is one
  std::vector<double> weights;        // none if they are equal
  double total = 0;

  void begin(const Reply* last) {
    options = 0;
    replies.clear();
    for (; last != nullptr; last = last->earlier) replies.push_back(last);
  }

  std::optional<std::size_t> choose(std::size_t count, std::span<const double> given, double sum) {
    if (count == 1) return 0;
    if (!replies.empty()) {
      const Reply& reply = take();
      if (reply.value != nullptr || reply.option >= count) refuse_other_path();
      return reply.option;
    }
    options = count;
    weights.assign(given.begin(), given.end());
    total = sum;
    return std::nullopt;
  }

  // The value of the child that is being called, or null if that is new.
  const void* child_value(std::size_t child) {
    if (replies.empty()) return nullptr;
    const Reply& reply = take();
    if (reply.value == nullptr || reply.option != child) refuse_other_path();
    return reply.value;
  }

 private:
  const Reply& take() {
    const Reply* reply = replies.back();
    replies.pop_back();
    return *reply;
  }
};

}  // namespace mentalese::detail
