// Ranking a block's items stably by a digit of 8 bits, of which a warp has only a few values at a time.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/partition/near/state.hpp>

namespace psort::detail::gpu::near_sort {

inline constexpr u32 warps = threads / warp_size;

// Each warp has consecutive items. Thread t also stands for the digit t.
struct digit_ranks {
  alignas(16) u32 counts[warps * threads];  // [warp][digit]
  u32 slots[warps];

  // Items carry their digit as the offset in bytes of this warp's counter for it.
  PSORT_DEVICE static u32 offset_of(u32 digit) { return (thread_rank() / warp_size * threads + digit) * sizeof(u32); }
  PSORT_DEVICE u32& counter(u32 offset) {
    return *reinterpret_cast<u32*>(reinterpret_cast<std::byte*>(counts) + offset);
  }

  // Each warp clears its own counters.
  PSORT_DEVICE void clear() {
    sync_warp();
    PSORT_UNROLL
    for (u32 digit = 0; digit < threads; digit += 4 * warp_size)
      *reinterpret_cast<quad*>(&counter(offset_of(digit + 4 * lane_rank()))) = {};
    sync_warp();
  }

  // Each offset gets in its high half how many earlier items of this warp have the digit.
  template <u32 N>
  PSORT_DEVICE void rank(u32 (&offsets)[N]) {
    const lane_mask lower = lanes_below(lane_rank());
    lane_mask next = match_any(offsets[0]);
    PSORT_UNROLL
    for (u32 i = 0; i < N; ++i) {
      const lane_mask peers = next;
      if (i + 1 < N) next = match_any(offsets[i + 1]);
      const u32 earlier = counter(offsets[i]) + count_bits(peers & lower);
      sync_warp();
      if ((peers & ~(2 * lower + 1)) == 0) counter(offsets[i]) = earlier + 1;
      sync_warp();
      offsets[i] = recomputed(offsets[i] + (earlier << 16));
    }
  }

  // After a barrier.
  PSORT_DEVICE u32 total() const {
    u32 sum = 0;
    PSORT_UNROLL
    for (u32 w = 0; w < warps; ++w) sum += counts[w * threads + thread_rank()];
    return sum;
  }

  // Returns where the items of this thread's digit start. It holds two barriers, after which `place` works.
  PSORT_DEVICE u32 scan(u32 own_total) {
    const u32 start = block_exclusive_sum(own_total, slots);
    u32 next = start;
    PSORT_UNROLL
    for (u32 w = 0; w < warps; ++w) {
      const u32 count = counts[w * threads + thread_rank()];
      counts[w * threads + thread_rank()] = next;
      next += count;
    }
    sync_block();
    return start;
  }

  PSORT_DEVICE u32 place(u32 ranked) { return counter(ranked & 0xffff) + (ranked >> 16); }
};

}  // namespace psort::detail::gpu::near_sort
