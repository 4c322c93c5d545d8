// A particle outside the grid, in a program that only ever fences. It must not end as if all were well.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <psort/kokkos.hpp>

#include "support/gpu.hpp"

int main(int argc, char** argv) try {
  if (!test::has_gpu()) return test::skipped;
  const Kokkos::ScopeGuard guard(argc, argv);
  const Kokkos::View<int*> cells("cells", 1000);
  Kokkos::deep_copy(Kokkos::subview(cells, 7), -1);
  psort::bin_by_key(Kokkos::DefaultExecutionSpace(), Kokkos::View<int*>("starts", 9), cells);
  Kokkos::fence();
  return 0;
} catch (...) {
  return 2;
}
