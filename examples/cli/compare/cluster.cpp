#include "cluster.hpp"

#include <cstdlib>
#include <iostream>
#include <string>

#ifdef MENTALESE_WITH_MPI
#include <mentalese/support/mpi.hpp>
#endif

namespace cli {
namespace {

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

}  // namespace

// The standard has no way to ask for a launcher, and starting MPI without one costs a second and a
// daemon. Open MPI documents the OMPI_ variables; PMIx and PMI launchers, such as srun, set the
// rest.
void with_ranks(const std::function<void(const mentalese::Communicator&)>& work) {
  std::string launched = environment("OMPI_COMM_WORLD_SIZE");
  if (launched.empty()) launched = environment("PMI_SIZE");
  const std::string rank =
      environment("OMPI_COMM_WORLD_RANK") + environment("PMIX_RANK") + environment("PMI_RANK");
  if (launched == "1" || (launched.empty() && rank.empty())) return work({});
#ifdef MENTALESE_WITH_MPI
  const mentalese::MpiSession session;
  const mentalese::Communicator ranks = session.world();
  // With another MPI's launcher, each process would take itself for the only one.
  if (ranks.size() == 1 &&
      (!launched.empty() || rank.find_first_not_of('0') != std::string::npos)) {
    throw mentalese::Error("a launcher started several processes, but MPI cannot reach them; ",
                           "use the mpirun of the MPI that this program was built with");
  }
  if (ranks.rank() != 0) std::cerr.setstate(std::ios::failbit);
  try {
    work(ranks);
  } catch (const mentalese::CollectiveError&) {
    // If another rank failed first, the launcher might end rank 0 unheard.
    if (ranks.rank() == 0) throw;
  } catch (const std::exception& error) {
    if (ranks.size() == 1) throw;
    std::cerr.clear();
    std::cerr << "mentalese: rank " << ranks.rank() << ": " << mentalese::message_of(error) << '\n';
    session.abort();
  }
#else
  throw mentalese::Error("this program was built without MPI; install Open MPI and build it again");
#endif
}

}  // namespace cli
