#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/support/check.hpp>
#include <mentalese/support/parallel.hpp>

namespace mentalese {

/// An error that every rank of a `Communicator` throws at the same point, so one of them can report
/// it and all can stop in good order.
class CollectiveError : public Error {
 public:
  using Error::Error;
};

/// The processes, or ranks, that share some work: by default this one alone, or the `world()` of an
/// `MpiSession`. Every rank must make the same calls in the same order.
class Communicator {
 public:
  /// Gives every rank the bytes that each rank passed, in order of rank.
  using Exchange = std::function<std::vector<std::string>(const std::string&)>;

  /// This process alone.
  Communicator() = default;
  /// Rank `rank` of `size`, which reach each other by `exchange`. Throws unless `rank < size`.
  Communicator(std::size_t rank, std::size_t size, Exchange exchange)
      : rank_(rank), size_(size), exchange_(std::move(exchange)) {
    if (rank >= size) throw Error("there is no rank ", rank, " among ", size);
  }

  /// This process's number, from 0.
  [[nodiscard]] std::size_t rank() const { return rank_; }
  /// The number of ranks.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Runs `task(i)` for each i below `count` on rank `i % size()`, with up to `threads` threads
  /// there (0: one for each core), and gives every rank all the strings returned. If a task throws,
  /// a lone process passes the exception on, and several all throw a `CollectiveError` with its
  /// text.
  template <std::invocable<std::size_t> Task>
  [[nodiscard]] std::vector<std::string> map(std::size_t count, std::size_t threads,
                                             const Task& task) const {
    std::vector<std::string> results(count);
    const auto run_own = [&] {
      parallel_for((count + size_ - 1 - rank_) / size_, threads,
                   [&](std::size_t k) { results[k * size_ + rank_] = task(k * size_ + rank_); });
    };
    if (size_ == 1) {
      run_own();
      return results;
    }
    std::string message(1, succeeded);
    try {
      run_own();
      for (std::size_t i = rank_; i < count; i += size_) pack(results[i], message);
    } catch (const std::exception& error) {
      message = join_text(failed, message_of(error));
    } catch (...) {
      message = join_text(failed, "a task failed on rank ", rank_);
    }
    const std::vector<std::string> messages = exchange_(message);
    for (std::size_t sender = 0; sender < size_; ++sender) {
      std::string_view rest = std::string_view(messages[sender]).substr(1);
      if (messages[sender].front() == failed) throw CollectiveError(rest);
      for (std::size_t i = sender; i < count; i += size_) results[i] = unpack(rest);
    }
    return results;
  }

  /// Runs `task()` on rank 0 alone, and gives every rank the string that it returns. It throws as
  /// `map` does.
  template <std::invocable Task>
  [[nodiscard]] std::string from_leader(const Task& task) const {
    return std::move(map(1, 1, [&](std::size_t /*only*/) { return task(); }).front());
  }

  /// Runs `task()` on rank 0 alone, while the others wait. It throws as `map` does.
  template <std::invocable Task>
  void on_leader(const Task& task) const {
    static_cast<void>(from_leader([&] {
      task();
      return std::string();
    }));
  }

  /// Runs `task()` on every rank. If it throws on any, it throws on all, as `map` does.
  template <std::invocable Task>
  void on_each(const Task& task) const {
    static_cast<void>(map(size_, 1, [&](std::size_t /*rank*/) {
      task();
      return std::string();
    }));
  }

 private:
  static constexpr char succeeded = '+';
  static constexpr char failed = '-';

  static void pack(const std::string& bytes, std::string& message) {
    message += join_text(bytes.size(), ':');
    message += bytes;
  }

  static std::string unpack(std::string_view& message) {
    const std::size_t start = message.find(':') + 1;
    std::string bytes(message.substr(start, std::stoull(std::string(message.substr(0, start)))));
    message.remove_prefix(start + bytes.size());
    return bytes;
  }

  std::size_t rank_ = 0;
  std::size_t size_ = 1;
  Exchange exchange_;
};

}  // namespace mentalese
