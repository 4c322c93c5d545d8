// The kernel behind the backend's for_each.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

template <class Body>
PSORT_KERNEL(256)
void for_each_kernel(const u32* failed, u64 count, Body body) {
  if (failed != nullptr && *failed != 0) return;
  for (u64 i = grid_rank(); i < count; i += grid_threads()) body(i);
}

template <class Body>
void for_each(const launcher& launch, const u32* failed, u64 count, const Body& body) {
  launch(for_each_kernel<Body>, launch.cover(count), failed, count, body);
}

}  // namespace psort::detail::gpu
