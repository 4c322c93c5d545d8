// Waiting for other blocks, and drawing work from a counter. A block may wait only for work that has been drawn, which
// a running block must hold. So any number of resident blocks makes progress.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

// Returns the word once `is_ready` holds for it. What its writer released is then visible.
template <class T, class IsReady>
PSORT_DEVICE T wait_until(const T* word, IsReady is_ready) {
  while (!is_ready(load_relaxed(word))) keep_waiting();
  return load_acquire(word);
}

// Whether a guard blocks the kernel, where one of its own blocks may change the verdict. All threads get one answer.
PSORT_DEVICE bool blocks_all(const guard& allowed) {
  return sync_block_any(thread_rank() == 0 && allowed.verdict != nullptr &&
                        !allowed.admits(load_relaxed(allowed.verdict)));
}

// Tiles of work for a grid. Without tickets, each block takes every so many. With them, which must be 0, a few blocks
// draw all tiles in turn, so that a kernel with nothing to do ends at once and neighbouring tiles still run at the same
// time.
struct tile_queue {
  u64 tiles;
  u32* tickets;

  u64 blocks(const launcher& launch) const {
    return tickets != nullptr ? smaller(tiles, most_filling * launch.device->processors) : tiles;
  }

  // It leaves the tickets at 0 again.
  template <class Work>
  PSORT_DEVICE void for_each(Work work) const {
    PSORT_SHARED(drawn, u32[2]);
    const bool draws = grid_blocks() < tiles;
    for (u64 t = block_index(), side = 0; t < tiles; t = u64{grid_blocks()} + drawn[side], side ^= 1) {
      const u32 ticket = !draws || thread_rank() != 0 ? 0
                         : tickets != nullptr         ? count_round(tickets, static_cast<u32>(tiles - 1))
                                                      : static_cast<u32>(t);
      work(t);
      if (!draws) return;
      if (thread_rank() == 0) drawn[side] = ticket;
      sync_block();
    }
  }
};

// Prefix sums over tiles that run at the same time (Merrill and Garland, "Single-pass parallel prefix scan with
// decoupled look-back", 2016). A word holds two sums of 32 bits. Its status is 0 at first, then the tile's own counts,
// which are below 2^16 - 1, and at last the sums up to the tile's end.
struct look_back {
  static constexpr u64 both = u64{1} << 32 | 1;
  static constexpr u32 summed = 1 << 16;

  u64* statuses;
  u32 pitch;  // From one tile's status to the next.

  PSORT_DEVICE void publish_own(u32 tile, u64 counts) const { store_relaxed(statuses + tile * pitch, counts + both); }
  PSORT_DEVICE void publish_sums(u32 tile, u64 sums) const {
    store_relaxed(statuses + tile * pitch, sums + summed * both);
  }

  // The first tile must publish its sums without asking.
  PSORT_DEVICE u64 sums_before(u32 tile) const {
    constexpr u32 batch = 12;  // Loads in flight.
    for (u64 sums = 0;;) {
      u64 seen[batch];
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) seen[k] = load_relaxed(statuses + (tile - smaller(k + 1, tile)) * pitch);
      PSORT_UNROLL
      for (const u64 status : seen) {
        if (static_cast<u32>(status) >= summed) return sums + (status - summed * both);
        if (status == 0) {
          keep_waiting();
          break;
        }
        sums += status - both;
        --tile;
      }
    }
  }
};

}  // namespace psort::detail::gpu
