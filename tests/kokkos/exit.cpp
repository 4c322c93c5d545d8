// psort before Kokkos starts, with work still queued when it ends, after it has ended, and during exit.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <algorithm>
#include <cstdlib>
#include <psort/kokkos.hpp>

#include "support/inputs.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "support/gpu.hpp"
#endif

namespace {

psort::workspace outlives_everything;

void sort_a_vector() {
  std::vector<int> keys = test::random_permutation<int>(100000, 1);
  psort::sort(psort::par, keys);
  if (!std::ranges::is_sorted(keys)) std::_Exit(1);
}

}  // namespace

int main(int argc, char** argv) try {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  if (!test::has_gpu()) return test::skipped;
#endif
  std::atexit(sort_a_vector);
  sort_a_vector();
  {
    const Kokkos::ScopeGuard guard(argc, argv);
    const Kokkos::DefaultExecutionSpace instance;
    const Kokkos::View<int*> keys("keys", 1000000);
    psort::sort(psort::portable(instance), keys);
    psort::sort(psort::par.on(instance).with(outlives_everything), keys);
    psort::sort(instance, keys);
  }
  sort_a_vector();
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  const test::device_array keys(test::random_permutation<int>(100000, 1));
  psort::sort(psort::validated(psort::par), keys.span());
#endif
  return 0;
} catch (...) {
  return 1;
}
