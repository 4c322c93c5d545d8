// Searching the starts of all bins among sorted ones. A warp takes some hundred bins at a time. Its halves first find
// where those begin and end, and each lane then searches between these two places, for several bins at once.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/search/starts.hpp>

namespace psort::detail::gpu {

// For one of so many `warps`.
template <class Bin>
PSORT_DEVICE void search_starts_by_warp(const std::byte* sorted, std::ptrdiff_t stride, u64 count,
                                        const integer_view& starts, u64 bins, u64 warp, u64 warps) {
  constexpr u32 half = warp_size / 2;
  constexpr u64 fetched_bytes = 16 << 10;  // The searches would touch most of so short a range, one step after another.
  const auto is_before = [&](u64 i, u64 bin) { return load_bits<Bin>(sorted + i * stride) < bin; };
  for (u64 first = warp * searched_rows * warp_size; first <= bins; first += warps * searched_rows * warp_size) {
    const u32 side = lane_rank() / half;
    u64 end = 0;
    for (u64 open = count; open > 0; open /= half) {
      const u64 step = open / half + 1;
      const u64 probe = end + (lane_rank() % half + 1) * step - 1;
      const lane_mask before = ballot(probe < count && is_before(probe, first + side * searched_rows * warp_size));
      end += step * count_bits(before >> side * half & lanes_below(half));
    }
    const u64 low = shuffle_from(end, 0);
    const u64 high = shuffle_from(end, half);
    if (stride > 0 && (high - low) * stride <= fetched_bytes)
      prefetch(sorted + low * stride, static_cast<u32>((high - low) * stride), lane_rank() == 0);
    u64 found[searched_rows];
    PSORT_UNROLL
    for (u64& place : found) place = low;
    PSORT_NO_UNROLL
    for (u64 open = high - low; open > 0; open /= 2) {
      PSORT_UNROLL
      for (u32 r = 0; r < searched_rows; ++r)
        found[r] += is_before(found[r] + (open - 1) / 2, first + r * warp_size + lane_rank()) ? (open + 1) / 2 : 0;
    }
    PSORT_UNROLL
    for (u32 r = 0; r < searched_rows; ++r) {
      if (const u64 bin = first + r * warp_size + lane_rank(); bin <= bins) starts.store(bin, found[r]);
    }
  }
}

}  // namespace psort::detail::gpu
