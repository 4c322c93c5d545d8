#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <Kokkos_Core.hpp>

#include "support/skip.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "support/gpu.hpp"
#endif

int main(int argc, char** argv) {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  if (!test::has_gpu()) return test::skipped;
#endif
  const Kokkos::ScopeGuard guard(argc, argv);
  return test::exit_status(doctest::Context(argc, argv).run() != 0);
}
