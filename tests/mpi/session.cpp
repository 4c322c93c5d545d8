// A program of MPI 4 that has a session, and never calls MPI_Init.
#include <mpi.h>

#include "support/skip.hpp"

#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
#include <numeric>
#include <psort/mpi.hpp>
#include <vector>

#include "support/messages.hpp"

namespace {

bool sorts_in(MPI_Comm ranks) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(ranks, &rank);
  MPI_Comm_size(ranks, &size);
  std::vector<int> keys(1000);
  for (int i = 0; i < 1000; ++i) keys[i] = (999 - i) * size + rank;
  psort::sort(psort::distributed(ranks, psort::seq), keys);
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 1000 * rank);
  return keys == expected && test::error_of([&] {
                               psort::sort(psort::distributed(MPI_COMM_WORLD, psort::seq), keys);
                             }) == "psort::sort: distributed must be called between MPI_Init and MPI_Finalize";
}

}  // namespace

int main() {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
  MPI_Comm_create_from_group(everyone, "psort.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &ranks);
  const bool is_right = sorts_in(ranks);
  MPI_Comm_free(&ranks);
  MPI_Group_free(&everyone);
  MPI_Session_finalize(&session);
  return test::exit_status(!is_right);
}
#else
int main() {
  test::skip("this MPI has no sessions");
  return test::exit_status(false);
}
#endif
