#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#include "support/skip.hpp"

#ifdef PSORT_TEST_NEEDS_GPU
#include "support/gpu.hpp"
#endif

// The tests use CHECK, never REQUIRE: a rank that left a test early would hang the others.
int main(int argc, char** argv) {
#ifdef PSORT_TEST_NEEDS_GPU
  // Open MPI looks for a context when it starts.
  const bool can_run = test::has_gpu() && cudaFree(nullptr) == cudaSuccess;
#else
  const bool can_run = true;
#endif
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  doctest::Context context(argc, argv);
  context.setOption("minimal", rank > 0);
  int failed = can_run ? context.run() : 0;
  // mpiexec reports the first status that is not 0, so one rank's skip could hide another's failure.
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  MPI_Finalize();
  return test::exit_status(failed != 0);
}
