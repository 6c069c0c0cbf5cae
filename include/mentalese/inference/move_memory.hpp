#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mentalese::detail {

// Remembers, for recent moves from recent states, a bound on the log of the acceptance ratio. A
// chain mostly revisits a few states and turns down the same moves again. The memory is only a
// shortcut to those rejections: with or without it, the chain takes the same path.
class MoveMemory {
 public:
  explicit MoveMemory(bool is_used) : entries_(is_used ? slots : 0) {}

  void set_state(std::uint64_t hash) { state_ = hash; }

  // A state's moves lie side by side, so that the common ones share a few cache lines.
  [[nodiscard]] std::uint64_t key(std::uint64_t move) const { return state_ + move; }

  [[nodiscard]] bool rejects(std::uint64_t key, double log_uniform) const {
    // What is left after the tag cancels is the bound, and any other tag leaves something larger.
    const std::uint64_t bound = entries_[key % slots] ^ tag(key);
    return bound < limit &&
           static_cast<std::int64_t>(log_uniform * -scale) < static_cast<std::int64_t>(bound);
  }

  void remember(std::uint64_t key, double log_bound) {
    const double scaled =
        log_bound < 0 ? std::min(log_bound * -scale, static_cast<double>(limit - 1)) : 0;
    entries_[key % slots] =
        tag(key) | static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled));
  }

 private:
  static constexpr std::size_t slots = 1U << 15U;
  static constexpr std::uint64_t limit = 1U << 16U;  // of a bound, in units of -1/scale
  static constexpr double scale = 1024;

  static std::uint64_t tag(std::uint64_t key) { return key & ~(limit - 1); }

  std::vector<std::uint64_t> entries_;
  std::uint64_t state_ = 0;
};

}  // namespace mentalese::detail
