// The ways to sort a long array. The host never learns what the keys are, so it queues every route that they could call
// for. One word on the device names the one that runs, and the kernels of the others return at once.
#pragma once

#include <psort/base/arithmetic.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/platform/intrinsics.cuh>
#endif

namespace psort::detail::gpu {

struct route {
  enum : u32 {    // NOLINT(performance-enum-size): the word's own type
    none = 1,     // The call is skipped, or its contents are bad.
    split = 2,    // The keys look nearly sorted. This becomes one of the next two, or else a full sort.
    sorted = 4,   // Nothing has to move.
    merge = 8,    // The outliers are sorted, and merged with the rest.
    digits = 16,  // Radix passes over the bits that vary in a sample. If others do, this becomes one of the last two.
    prefix = 32,  // Radix passes into buckets of equal width, which are then sorted as leaves.
    all_digits = 64,  // Radix passes over all bits that can vary.
    levels = 128,     // The sample sort.
    // The keys look near their places. These become a full sort if a bucket overflows.
    near_widths = 256,
    near_splitters = 512,

    near = near_widths | near_splitters,
    full_sort = digits | prefix | all_digits | levels,
  };
};

inline constexpr const char* route_names[] = {
    "none",   "split",      "sorted", "merge",           "digits",
    "prefix", "all digits", "levels", "near, by widths", "near, by splitters"};

// What the device has decided. It is the first thing in the memory of the sort.
struct decision {
  u32 route;
  u32 after_split;  // The route to take if the split finds too many outliers.
  u32 full_sort;
  u32 outliers;
  u32 mover_tickets;
  u32 late_route = gpu::route::none;  // For a full sort that is queued again, after the routes that may give up.

#ifdef PSORT_COMPILES_KERNELS
  PSORT_DEVICE void turn_to(u32 next) {
    store_relaxed(&route, next);
    store_relaxed(&late_route, next);
  }
#endif
};

}  // namespace psort::detail::gpu
