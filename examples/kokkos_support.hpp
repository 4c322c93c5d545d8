// What the Kokkos examples share that has nothing to do with sorting.
#pragma once

#include <cstring>
#include <psort/kokkos.hpp>

#include "support.hpp"

namespace example {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline constexpr bool kokkos_needs_gpu = true;
#else
inline constexpr bool kokkos_needs_gpu = false;
#endif

template <class IsRight>
int run_with_kokkos(int argc, char** argv, IsRight is_right) {
  return run(kokkos_needs_gpu, [&] {
    const Kokkos::ScopeGuard guard(argc, argv);
    return is_right();
  });
}

template <class View>
auto host_copy(const View& view) {
  auto copy = Kokkos::create_mirror(Kokkos::HostSpace{}, view);
  Kokkos::deep_copy(copy, view);
  return copy;
}

template <class View, class Expected>
bool same(const View& view, const Expected& expected) {
  return std::memcmp(host_copy(view).data(), expected.data(), expected.span() * sizeof(*expected.data())) == 0;
}

}  // namespace example
