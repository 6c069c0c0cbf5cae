#pragma once

// The state of runs that are paused, and the order in which they go on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <mentalese/evaluate/resumption.hpp>

namespace mentalese::detail {

// The memoised calls of a run, latest first.
struct RunMemo {
  const RunMemo* earlier;
  std::size_t word;
  Shared input;
  Shared output;
  std::size_t serial;  // to hash, since addresses differ from one time to the next
};

// A run, since its call began.
struct PartRun {
  double probability = 1;
  const RunMemo* memos = nullptr;
  std::size_t steps = 0;
  std::size_t depth = 0;  // of the calls that it has made
};

struct FinishedRun {
  PartRun run;
  Shared output;  // null if it failed
  const FinishedRun* next;
};

struct PausedRun;

struct SharedCall {
  std::size_t word;
  Shared input;
  const RunMemo* memos;
  std::uint64_t hash;
  std::size_t depth;   // of its first caller, as is the next
  double probability;  // of coming here
  const FinishedRun* first = nullptr;
  const FinishedRun** end = nullptr;
  PausedRun* waiting = nullptr;  // the callers that have had all its finished runs
};

// A run that stands at `options` equally likely options from `option` on, or else at a call.
struct PausedRun {
  SharedCall* call;
  PartRun run;
  const NodeTask* task;
  std::size_t option = 0;
  std::size_t options = 1;
  SharedCall* callee = nullptr;
  const FinishedRun* const* unread = nullptr;
  PausedRun* next_waiting = nullptr;
};

// Paused runs, by the probability of the likeliest whole run that each can be part of.
class RunAgenda {
 public:
  RunAgenda() { heap_.reserve(64); }

  void add(double probability, PausedRun* paused) {
    Entry entry{probability, paused};
    if (!(entry < best_added_)) std::swap(entry, best_added_);
    if (entry.paused != nullptr) push(entry);
  }

  // The likeliest, or null if none has at least the given probability.
  PausedRun* take(double least) {
    if (!heap_.empty() && (best_added_.paused == nullptr || best_added_ < heap_.front())) {
      std::pop_heap(heap_.begin(), heap_.end());
      const Entry passed = std::exchange(best_added_, heap_.back());
      heap_.pop_back();
      if (passed.paused != nullptr) push(passed);
    }
    return best_added_.probability < least ? nullptr : std::exchange(best_added_, {}).paused;
  }

  [[nodiscard]] double mass() const {
    double sum = best_added_.mass();
    for (const Entry& entry : heap_) sum += entry.mass();
    return sum;
  }

 private:
  struct Entry {
    double probability = 0;
    PausedRun* paused = nullptr;

    bool operator<(const Entry& other) const { return probability < other.probability; }
    [[nodiscard]] double mass() const {
      return paused == nullptr ? 0 : probability * static_cast<double>(paused->options);
    }
  };

  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }

  std::vector<Entry> heap_;
  Entry best_added_;  // kept out of the heap, since it is often the next to be taken
};

}  // namespace mentalese::detail
