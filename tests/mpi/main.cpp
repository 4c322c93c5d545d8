#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#ifdef PSORT_TEST_NEEDS_GPU
#include "support/gpu.hpp"
#endif

// The tests use CHECK, never REQUIRE: a rank that left a test early would hang the others.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  doctest::Context context(argc, argv);
  context.setOption("minimal", rank > 0);
#ifdef PSORT_TEST_NEEDS_GPU
  const int status = test::has_gpu() ? context.run() : test::skipped;
#else
  const int status = context.run();
#endif
  MPI_Finalize();
  return status;
}
