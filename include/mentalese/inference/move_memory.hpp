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

  [[nodiscard]] bool rejects(std::uint64_t move, double log_uniform) const {
    // What is left after the tag cancels is the bound, and any other tag leaves something larger.
    const std::uint64_t bound = entries_[slot(move)] ^ tag(move);
    const auto draw = static_cast<std::uint64_t>(static_cast<std::int64_t>(log_uniform * -scale));
    return draw < (bound < slots ? bound : 0);
  }

  void remember(std::uint64_t move, double log_bound) {
    const double scaled =
        log_bound < 0 ? std::min(log_bound * -scale, static_cast<double>(slots - 1)) : 0;
    entries_[slot(move)] =
        tag(move) | static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled));
  }

 private:
  static constexpr std::uint64_t slots = 1U << 15U;
  static constexpr double scale = 1024;  // a bound is kept in units of -1/scale

  // A state's moves lie side by side, so that the common ones share a few cache lines.
  [[nodiscard]] std::uint64_t slot(std::uint64_t move) const { return (state_ + move) % slots; }
  // The rest of the key. Its low bits are free to hold the bound.
  [[nodiscard]] std::uint64_t tag(std::uint64_t move) const { return state_ + move - slot(move); }

  std::vector<std::uint64_t> entries_;
  std::uint64_t state_ = 0;
};

}  // namespace mentalese::detail
