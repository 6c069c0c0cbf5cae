#pragma once

#include <chrono>
#include <iostream>
#include <string>

#include <fmt/format.h>

#include <mentalese/study/comparison_settings.hpp>

namespace cli {

/// Tells standard error how far a comparison has come, and how long the rest should take.
class ProgressPrinter {
 public:
  /// Prints at the end of each fit, and otherwise every few seconds.
  void operator()(const mentalese::ComparisonProgress& progress) {
    const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
    if (!progress.fitted && elapsed < spoke_ + 5) return;
    spoke_ = elapsed;
    if (progress.evaluations > 0) {  // nothing tells how many more a fit will take
      std::cerr << fmt::format("[{:3.0f}%, {} gone] fitting {}, evaluation {}\n",
                               100 * progress.share, clock_time(elapsed), progress.candidate,
                               progress.evaluations);
      return;
    }
    std::cerr << fmt::format("[{:3.0f}%, {} gone, about {} remaining] {} {}\n",
                             100 * progress.share, clock_time(elapsed),
                             clock_time(elapsed * (1 / progress.share - 1)),
                             progress.fitted ? "fitted" : "searching", progress.candidate);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static std::string clock_time(double seconds) {
    const auto whole = static_cast<long>(seconds);
    return fmt::format("{}:{:02}", whole / 60, whole % 60);
  }

  double spoke_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace cli
