// The ways to sort a long array. The host never learns what the keys are, so it queues every route that they could call
// for. One word on the device names the one that runs, and the kernels of the others return at once.
#pragma once

#include <psort/base/arithmetic.hpp>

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

    full_sort = digits | prefix | all_digits | levels,
  };
};

inline constexpr const char* route_names[] = {"none",   "split",  "sorted",     "merge",
                                              "digits", "prefix", "all digits", "levels"};

// What the device has decided. It is the first thing in the memory of the sort.
struct decision {
  u32 route;
  u32 full_sort;  // The route to take if the split finds too many outliers.
  u32 outliers;
  u32 mover_tickets;
};

}  // namespace psort::detail::gpu
