// Reading integers whose width is known only at run time.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

inline constexpr u32 loads_in_flight = 4;

// The whole grid calls `visit(i, from.load(i))` over the range. The visits are not unrolled, since each may branch on
// the widths of several views, and the compiler would make a copy of the loop for every combination.
template <class Visit>
PSORT_DEVICE void for_each_integer(const integer_view& from, range active, Visit visit) {
  PSORT_NO_UNROLL
  for (u64 i = active.first + grid_rank(); i < active.last;) {
    u64 loaded[loads_in_flight];
    PSORT_UNROLL
    for (u32 k = 0; k < loads_in_flight; ++k) loaded[k] = from.load(smaller(i + k * grid_threads(), active.last - 1));
    PSORT_NO_UNROLL
    for (u32 k = 0; k < loads_in_flight && i < active.last; ++k, i += grid_threads()) {
      visit(i, loaded[0]);
      PSORT_UNROLL
      for (u32 later = 1; later < loads_in_flight; ++later) loaded[later - 1] = loaded[later];
    }
  }
}

}  // namespace psort::detail::gpu
