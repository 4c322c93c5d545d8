// The kernel for ranges that no block can hold: most significant digits first, level by level, until every bucket fits
// on chip. It is launched cooperatively, so the data alone decides how many levels run and the host never asks.
#pragma once

#include <cooperative_groups.h>

#include "radix/chip_sort.cuh"
#include "radix/counting.cuh"
#include "radix/sampling.cuh"
#include "radix/scatter.cuh"
#include "radix/short_segments.cuh"

namespace psort::detail::cuda::radix {

template <class Kind>
__global__ __launch_bounds__(512, 2) void partition_kernel(const __grid_constant__ partition_state state) {
  if (state.data.allowed.blocks()) return;
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const work_lists& lists = state.lists;
  const bool leader = blockIdx.x == 0 && threadIdx.x == 0;
  const auto stamp = [&](u32 slot) { if (leader && state.profile != nullptr && slot < 60) { u64 t; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(t)); state.profile[slot] = t; } }; // PROFILE

  for (u32 depth = 0;; ++depth) {
    stamp(4 * depth); // PROFILE
    const int side = static_cast<int>(depth % 2);
    const bool lone_job = depth == 0 && state.whole;
    const job everything{0, state.data.allowed.parts.length, 0};
    const u64 listed = lone_job ? u64{1} << 32 | divide_up(everything.size, lists.tile_length) : lists.counts->jobs[side];
    const u32 pieces = lone_job ? 0 : lists.counts->pieces[side];
    const auto tiles = static_cast<u32>(listed);
    const level now{depth, static_cast<u32>(listed >> 32), tiles, divide_up(tiles, gridDim.x)};
    if (leader) {
      if (lone_job) lists.jobs[0][0] = everything;
      lists.counts->jobs[side ^ 1] = 0;
      lists.counts->pieces[side ^ 1] = 0;
    }

    // From the last block down, since the first blocks get the most pieces.
    for (u32 j = gridDim.x - 1 - blockIdx.x; j < now.jobs; j += gridDim.x) {
      plan_job<Kind>(state, now, j, lone_job ? everything : lists.jobs[side][j]);
    }
    sort_pieces<Kind>(state.data, now.from(state.data), blockIdx.x < pieces ? lists.pieces[side][blockIdx.x] : piece{}, lists.pieces[side], pieces);
    if (now.jobs == 0 && state.profile != nullptr) { grid.sync(); stamp(4 * depth + 1); } // PROFILE
    if (now.jobs == 0) return;
    grid.sync();
    stamp(4 * depth + 1); // PROFILE
    count_tiles<Kind>(state, now);
    grid.sync();
    stamp(4 * depth + 2); // PROFILE
    sum_block_counts(state, now);
    for (u32 j = blockIdx.x; j < now.jobs; j += gridDim.x) divide_job<typename Kind::word>(state, now, j);
    grid.sync();
    stamp(4 * depth + 3); // PROFILE
    scatter_tiles<Kind>(state, now);
    grid.sync();
  }
}

template <class Word, class Payload, bool Stable>
kernel_set kernels_for() {
  using kind = item_kind<Word, Payload, Stable>;
  return {sort_short_segments<kind>, sort_pieces_kernel<kind>, partition_kernel<kind>,
          [](u32 threads) { return chip_layout{threads}.bytes<kind>(); },
          [](u32 threads) { return larger(chip_layout{threads}.bytes<kind>(), scatter_layout<kind>{threads}.bytes()); }};
}

}  // namespace psort::detail::cuda::radix
