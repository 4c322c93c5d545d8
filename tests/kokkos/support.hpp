#pragma once

#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>

#include <psort/kokkos.hpp>

#include "support/inputs.hpp"

namespace test {

using device_space = Kokkos::DefaultExecutionSpace;
using host_space = Kokkos::DefaultHostExecutionSpace;

// Whole numbers below `limit`, in a contiguous view of any rank.
template <class View>
View randomized(View view, u64 limit, u64 seed) {
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < host.span(); ++i) {
    host.data()[i] = static_cast<typename View::value_type>(static_cast<float>(mix(mix(seed) + i) % limit));
  }
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View>
auto host_copy(const View& view) {
  auto copy = Kokkos::create_mirror(Kokkos::HostSpace{}, view);
  Kokkos::deep_copy(copy, view);
  return copy;
}

template <class View, class Expected>
bool same_bits(const View& view, const Expected& expected) {
  return std::memcmp(host_copy(view).data(), expected.data(), expected.span() * sizeof(*expected.data())) == 0;
}

}  // namespace test
