// The kernel for ranges that no block can hold: most significant digits first, level by level, until every bucket fits
// on chip. It is launched cooperatively, so the data alone decides how many levels run and the host never asks.
#pragma once

#include <cooperative_groups.h>

#include "radix/chip_sort.cuh"
#include "radix/counting.cuh"
#include "radix/dividing.cuh"
#include "radix/free_scatter.cuh"
#include "radix/sampling.cuh"
#include "radix/short_segments.cuh"
#include "radix/small_array.cuh"
#include "radix/stable_scatter.cuh"

namespace psort::detail::cuda::radix {

// Every phase needs all of a thread's registers, so what outlives one is kept in shared memory.
PSORT_DEVICE level& current_level() { return *shared_at<level>(level_offset); }

// By one thread of each block.
PSORT_DEVICE void begin_level(const partition_state& state, u32 depth) {
  const work_lists& lists = state.lists;
  const u32 side = depth % 2;
  const bool lone_job = depth == 0 && state.whole;
  const u64 length = state.data.allowed.parts.length;
  const u64 listed = lone_job ? u64{1} << 32 | divide_up(length, lists.tile_length) : lists.counts->jobs[side];
  const auto tiles = static_cast<u32>(listed);
  const u32 pieces = lone_job ? 0 : lists.counts->pieces.length;
  // No later level touches a piece, so the pieces wait to be sorted all at once, as long as their list has room.
  const bool sorts_pieces = lone_job || tiles == 0 || pieces > lists.pieces_per_level;
  current_level() = {depth, static_cast<u32>(listed >> 32), tiles, divide_up(tiles, gridDim.x), sorts_pieces, pieces};
  if (blockIdx.x != 0) return;
  if (lone_job) lists.jobs[0][0] = {0, length, 0};
  if (depth == 0 && !state.second_attempt) lists.counts->ambiguous = 0;
  lists.counts->jobs[side ^ 1] = 0;
  lists.counts->next_tile = gridDim.x;
}

PSORT_DEVICE void sync_grid() { cooperative_groups::this_grid().sync(); }

template <class Kind>
__global__ __launch_bounds__(most_warps* warp_size,
                             2) void partition_kernel(const __grid_constant__ partition_state state) {
  if (state.data.allowed.blocks() || (state.second_attempt && state.lists.counts->ambiguous == 0)) return;
  const work_lists& lists = state.lists;
  const level& now = current_level();

  if (thread_index() == 0) begin_level(state, 0);
  for (;;) {
    __syncthreads();
    for (u32 j = blockIdx.x; j < now.jobs; j += gridDim.x) {
      const bool lone_job = now.depth == 0 && state.whole;
      plan_job<Kind>(state, now, j, lone_job ? job{0, state.data.allowed.parts.length, 0} : lists.jobs[now.side()][j]);
    }
    if (now.sorts_pieces) sort_pieces<Kind>(state.data, lists.pieces, now.pieces, &lists.counts->pieces.drawn);
    if (now.jobs == 0) return;
    sync_grid();
    if (now.sorts_pieces && blockIdx.x == 0 && thread_index() == 0) lists.counts->pieces = {};
    count_tiles<Kind>(state, now);
    sync_grid();
    // The first level has seen every key, and has moved none.
    if (!Kind::stable && now.depth == 0 && lists.counts->ambiguous != 0) return;
    if constexpr (Kind::stable) sum_block_counts(state, now);
    for (u32 j = blockIdx.x; j < now.jobs; j += gridDim.x) divide_job<typename Kind::word>(state, now, j);
    sync_grid();
    if constexpr (Kind::stable) {
      scatter_stably<Kind>(state, now);
    } else {
      scatter_freely<Kind>(state, now);
    }
    sync_grid();
    if (thread_index() == 0) begin_level(state, now.depth + 1);
  }
}

template <class Word, class Payload, bool Stable>
kernel_set kernels_for() {
  using kind = item_kind<Word, Payload, Stable>;
  using scatter = std::conditional_t<Stable, stable_scatter_layout<kind>, free_scatter_layout<kind>>;
  return {sort_small_array<kind>,
          sort_short_segments<kind>,
          sort_pieces_kernel<kind>,
          partition_kernel<kind>,
          kind::items * (Stable ? 1 : free_batches),
          kind::items,
          [](u32 threads) { return chip_layout{threads}.bytes<kind>(); },
          [](u32 threads) { return larger(chip_layout{threads}.bytes<kind>(), scatter{threads}.bytes()); }};
}

}  // namespace psort::detail::cuda::radix
