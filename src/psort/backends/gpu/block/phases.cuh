// A kernel of several phases, each of which needs the results of the one before, in one ordinary launch.
//
// A barrier across the grid would need all blocks to be resident at once. Instead each phase has a fixed number of
// shares. Blocks draw shares from a counter, in the order of the phases, and a share starts when all shares of the
// earlier phases are finished. A share that has been drawn is held by a running block, so the first unfinished one can
// always proceed, and any number of resident blocks makes progress. On an idle device each block gets one share of each
// phase, at the price of one atomic, as with a barrier.
//
// A block may start at any phase and miss any other, so it must be able to read all that it needs from device memory.
#pragma once

#include <psort/backends/gpu/block/waiting.cuh>

namespace psort::detail::gpu {

struct phase_share {
  u32 phase;
  u32 index;
};

// The counter holds the finished shares in its high half, and the drawn ones in its low half.
PSORT_FUNCTION constexpr u64 counter_at_phase(u32 phase, u32 shares) {
  return u64{phase} * shares * (u64{1} << 32 | 1);
}

// One thread of the block calls this between two barriers. It reports the share that the block has `finished`, if any,
// and returns the next when that may start. One of a phase from `end` on is returned at once.
PSORT_DEVICE phase_share draw_share(u64* counter, u32 shares, bool finished, u32 end = ~0U) {
  const u64 report = finished ? u64{1} << 32 : 0;
  const u64 seen = add_acquire_release(counter, report + 1) + report;
  const u32 phase = static_cast<u32>(seen) / shares;
  const phase_share drawn{phase, static_cast<u32>(seen) - phase * shares};
  const auto may_start = [&](u64 counted) { return counted >> 32 >= phase * shares; };
  if (phase < end && !may_start(seen)) wait_until(counter, may_start);
  return drawn;
}

// The same by the whole block, for phases that have a share for each block of the grid.
PSORT_DEVICE phase_share next_share(u64* counter, bool finished, u32 end = ~0U) {
  PSORT_SHARED(drawn, phase_share);
  sync_block();
  if (thread_rank() == 0) drawn = draw_share(counter, grid_blocks(), finished, end);
  sync_block();
  return drawn;
}

}  // namespace psort::detail::gpu
