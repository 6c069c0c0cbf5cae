#include "cluster.hpp"

#include <cstdlib>
#include <iostream>

#ifdef MENTALESE_WITH_MPI
#include <mentalese/support/mpi.hpp>
#endif

namespace cli {

void with_team(const std::function<void(const mentalese::Team&)>& work) {
  // Open MPI's launchers set this. Starting MPI without one would cost a second, and a daemon.
  if (std::getenv("PMIX_RANK") == nullptr) return work({});  // NOLINT(concurrency-mt-unsafe)
#ifdef MENTALESE_WITH_MPI
  const mentalese::MpiSession session;
  const mentalese::Team team = session.team();
  if (team.rank() == 0) return work(team);
  std::cerr.setstate(std::ios::failbit);
  try {
    work(team);
  } catch (const mentalese::Error&) {
    // Rank 0 has the same error. If this rank failed first, the launcher might end it unheard.
  }
#else
  throw mentalese::Error("this program was built without MPI; install Open MPI and build it again");
#endif
}

}  // namespace cli
