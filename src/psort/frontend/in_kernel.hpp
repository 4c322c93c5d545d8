// A call in a GPU kernel, where the policy names the group and the algorithm.
#pragma once

#include <psort/backends/gpu/block/groups.cuh>
#include <psort/backends/group/operations.hpp>
#include <psort/backends/group/together.hpp>
#include <psort/policy.hpp>

// The vendor's headers take the compiler longer to read than all of psort.
#ifndef PSORT_NO_VENDOR_IN_KERNELS
#include <psort/backends/gpu/platform/vendor_groups.cuh>
#endif

namespace psort::detail {

template <class Policy>
PSORT_DEVICE auto group_of([[maybe_unused]] const char* operation) {
  if constexpr (Policy::who == executor::seq) {
    return group::one_thread{};
  } else if constexpr (Policy::who == executor::block) {
    constexpr int threads = Policy::x * Policy::y;
    group::require(threads == 0 || threads == group::block_threads(), operation, "block_of names", threads,
                   "threads, but the block has", group::block_threads());
    return group::whole_block<threads>{};
  } else if constexpr (!Policy::in_team) {
    return group::warp_lanes<(Policy::x > 0 ? Policy::x : warp_size)>{};
  } else {
    // Kokkos puts a thread's vector lanes along x.
    group::require(Policy::x == 0 || Policy::x == gpu::block_size(), operation, "warp_of names", Policy::x,
                   "lanes, but the vector length is", gpu::block_size());
    return group::warp_lanes<Policy::x>(Policy::x > 0 ? Policy::x : gpu::block_size());
  }
}

// The result has type void where psort's own algorithm runs.
template <class Policy>
PSORT_DEVICE auto algorithm_of() {
#ifndef PSORT_NO_VENDOR_IN_KERNELS
  if constexpr (!Policy::template has<flag::vendor>) {
    return;
  } else if constexpr (Policy::who == executor::seq) {
    return group::vendor_thread_algorithm();
  } else if constexpr (Policy::who == executor::warp) {
    return group::vendor_warp_algorithm<Policy::x>();
  } else {
    return group::vendor_block_algorithm<Policy::x, Policy::y>();
  }
#endif
}

template <class Policy, operation_type Operation>
PSORT_DEVICE void in_kernel(const Policy& policy, const Operation& operation) {
  const auto members = group_of<Policy>(operation.name);
  if constexpr (Policy::who != executor::seq) group::check_together(members, operation);
  group::run<decltype(algorithm_of<Policy>())>(
      members, group::scratch_if<Policy::template has<flag::scratch>>(policy.memory.given), operation);
}

}  // namespace psort::detail
