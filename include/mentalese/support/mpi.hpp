#pragma once

// Optional: no other header includes this one. Link MPI::MPI_CXX to use it.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <mpi.h>

#include <mentalese/support/team.hpp>

namespace mentalese {

/// Keeps MPI running while it lives. Make one, on the main thread.
class MpiSession {
 public:
  /// Starts MPI.
  MpiSession() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession() { MPI_Finalize(); }

  /// All the ranks, as a team. It must not outlive the session.
  [[nodiscard]] Team team() const {
    return {static_cast<std::size_t>(rank_), static_cast<std::size_t>(size_),
            [this](const std::string& own) { return exchange(own); }};
  }

 private:
  [[nodiscard]] std::vector<std::string> exchange(const std::string& own) const {
    std::vector<std::string> all;
    for (int sender = 0; sender < size_; ++sender) {
      std::uint64_t length = own.size();
      MPI_Bcast(&length, 1, MPI_UINT64_T, sender, MPI_COMM_WORLD);
      if (length > std::numeric_limits<int>::max())
        throw Error("a rank's results are over the limit of 2 GB");
      std::string& bytes = all.emplace_back(sender == rank_ ? own : std::string(length, '\0'));
      MPI_Bcast(bytes.data(), static_cast<int>(length), MPI_CHAR, sender, MPI_COMM_WORLD);
    }
    return all;
  }

  int rank_ = 0;
  int size_ = 1;
};

}  // namespace mentalese
