#pragma once

#include <algorithm>
#include <chrono>
#include <iostream>
#include <mutex>
#include <string_view>

#include <fmt/core.h>

namespace cli {

/// Tells standard error how far some work has come, and how long the rest should take.
class Progress {
 public:
  /// `total` is in any unit. Unless it `speaks`, it prints nothing.
  Progress(double total, bool speaks) : total_(total), speaks_(speaks) {}

  /// Counts work as done, from any thread. It prints every few seconds, or at once if `urgent`.
  void advance(double work, std::string_view activity, bool urgent = false) {
    const std::scoped_lock lock(guard_);
    done_ = std::min(total_, done_ + work);
    const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
    if (!speaks_ || done_ <= 0 || (!urgent && elapsed < spoke_ + 5)) return;
    spoke_ = elapsed;
    std::cerr << fmt::format("[{:3.0f}%, {} gone, about {} remaining] {}\n", 100 * done_ / total_,
                             clock_time(elapsed), clock_time(elapsed * (total_ / done_ - 1)),
                             activity);
  }

  /// The share that is done, in the caller's unit.
  [[nodiscard]] double done() const { return done_; }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string clock_time(double seconds) {
    const auto whole = static_cast<long>(seconds);
    return fmt::format("{}:{:02}", whole / 60, whole % 60);
  }

  double total_;
  bool speaks_;
  double done_ = 0;
  double spoke_ = 0;
  Clock::time_point start_ = Clock::now();
  std::mutex guard_;
};

}  // namespace cli
