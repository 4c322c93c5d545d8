// Searching the starts of all bins among sorted ones. A warp takes some hundred bins at a time. Its halves first find
// where those begin and end, and each lane then searches between these two places, for several bins at once.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/search/starts.hpp>

namespace psort::detail::gpu {

// Each half of the warp finds where its own predicate turns false among so many keys. Returns the two places.
template <class IsBefore>
PSORT_DEVICE range search_by_halves(u64 count, IsBefore is_before) {
  constexpr u32 half = warp_size / 2;
  const u32 side = lane_rank() / half;
  u64 end = 0;
  for (u64 open = count; open > 0; open /= half) {
    const u64 step = open / half + 1;
    const u64 probe = end + (lane_rank() % half + 1) * step - 1;
    end += step * count_bits(ballot(probe < count && is_before(probe, side)) >> side * half & lanes_below(half));
  }
  return {shuffle_from(end, 0), shuffle_from(end, half)};
}

// For one of so many `warps`.
template <class Bin>
PSORT_DEVICE void search_starts_by_warp(const std::byte* sorted, std::ptrdiff_t stride, u64 count,
                                        const integer_view& starts, u64 bins, u64 warp, u64 warps) {
  constexpr u64 fetched_bytes = 16 << 10;  // The searches would touch most of so short a range, one step after another.
  const auto is_before = [&](u64 i, u64 bin) { return load_bits<Bin>(sorted + i * stride) < bin; };
  for (u64 first = warp * searched_rows * warp_size; first <= bins; first += warps * searched_rows * warp_size) {
    const auto [low, high] = search_by_halves(
        count, [&](u64 i, u32 side) { return is_before(i, first + side * searched_rows * warp_size); });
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
