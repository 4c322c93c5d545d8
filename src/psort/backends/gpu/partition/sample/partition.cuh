// The sample sort, for arrays and segments that are too long for the shared memory of one block.
//
// It splits each subarray into up to 256 buckets, level by level, until every bucket is a leaf, which one block can
// sort (block_sort.cuh). A level has four phases (phases.cuh):
//
// 1. A block draws a sample from each subarray and chooses its buckets (sampling.cuh).
// 2. The keys of each tile, which is a fixed-length part of a subarray, are counted by bucket (counting.cuh).
// 3. Prefix sums turn the counts into positions, and each bucket is listed as a leaf or as a subarray of the next level
//    (bucket_offsets.cuh).
// 4. Each tile's keys are scattered to their buckets (stable_scatter.cuh or unstable_scatter.cuh).
//
// All levels run in one launch, so the data alone decides how many there are, and the host never asks. The first phase
// of a whole array is mostly a part of the survey (plan/survey.cu).
//
// Invariants:
// - The leaves and the subarrays of a level are disjoint, and each already covers the positions that its keys will have
//   in the result. The levels alternate between the spare and the home buffer, and every leaf ends in the home one.
// - Every level makes progress, whatever the keys, and the lists have room for the worst case (level_limits).
// - The result depends neither on the samples nor on the order of atomics.
//
// It follows Leischner, Osipov and Sanders, "GPU sample sort" (2010). The search tree of splitters and the stored
// bucket of each key come from Sanders and Winkel, "Super scalar sample sort" (2004).
#pragma once

#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/leaf/block_sort.cuh>
#include <psort/backends/gpu/leaf/rank_sort.cuh>
#include <psort/backends/gpu/partition/sample/bucket_offsets.cuh>
#include <psort/backends/gpu/partition/sample/counting.cuh>
#include <psort/backends/gpu/partition/sample/sampling.cuh>
#include <psort/backends/gpu/partition/sample/stable_scatter.cuh>
#include <psort/backends/gpu/partition/sample/unstable_scatter.cuh>

namespace psort::detail::gpu::sample_sort {

// Every step needs all of a thread's registers, so whatever outlives a step is kept in shared memory.
PSORT_DEVICE level& current_level() { return *shared_at<level>(level_offset); }

// One thread calls this for each share that its block draws. What it reads stays as it is for as long as it is used.
PSORT_DEVICE void begin_share(const partition_state& state, phase_share drawn, bool is_first) {
  const work_lists& lists = state.lists;
  level& now = current_level();
  const u32 depth = drawn.phase / phases_per_level;
  const u32 side = depth % 2;
  const bool lone_subarray = depth == 0 && state.whole;
  const u64 length = state.data.allowed.parts.length;
  if (is_first || depth != now.depth) {
    const u64 listed =
        lone_subarray ? u64{1} << 32 | divide_up(length, lists.tile_length) : lists.counts->subarrays[side];
    const auto tiles = static_cast<u32>(listed);
    const u32 leaves = lone_subarray ? 0 : lists.counts->leaves.length;
    // No later level touches a leaf, so the leaves wait to be sorted all at once, as long as their list has room.
    const bool sorts_leaves = lone_subarray || tiles == 0 || leaves > lists.leaves_per_level;
    PSORT_ASSERT(leaves <= 2 * lists.leaves_per_level);
    now = {depth, static_cast<u32>(listed >> 32), tiles, divide_up(tiles, state.shares), sorts_leaves, leaves, 0, 0};
  }
  now.phase = drawn.phase % phases_per_level;
  now.share = drawn.index;
  if (now.share != 0) return;
  if (now.phase == 1 && now.sorts_leaves) lists.counts->leaves = {};
  if (now.phase != 0) return;
  if (lone_subarray) lists.subarrays[0][0] = {0, length, 0};
  lists.counts->subarrays[side ^ 1] = 0;
  lists.counts->next_tile = state.shares;
}

// The grid has a block for each share of a phase. A block returns only when it holds a share of the last phase, so
// none of those is left over.
template <class Kind>
PSORT_KERNEL(most_threads, 2)
void partition_kernel(PSORT_GRID_CONSTANT partition_state state) {
  await_previous_kernel();
  if (state.data.allowed.blocks() || (state.second_attempt && state.lists.counts->ambiguous == 0)) return;
  const work_lists& lists = state.lists;
  const level& now = current_level();
  const auto draw = [&](bool finished) {
    return draw_share(&lists.counts->phases[state.second_attempt ? 1 : 0], state.shares, finished);
  };

  if (thread_index() == 0) begin_share(state, draw(false), true);
  for (;;) {
    sync_block();
    if (now.phase == 0) {
      for (u32 j = now.share; j < now.subarrays; j += state.shares) {
        const bool lone_subarray = now.depth == 0 && state.whole;
        choose_buckets<Kind>(
            state, now, j,
            lone_subarray ? subarray{0, state.data.allowed.parts.length, 0} : lists.subarrays[now.side()][j]);
      }
      if (now.sorts_leaves)
        sort_leaves<Kind>(state.data, lists.leaves, now.leaves, &lists.counts->leaves.drawn, now.share, state.shares);
      if (now.subarrays == 0) return;
    } else if (now.phase == 1) {
      count_tiles<Kind>(state, now);
    } else if (now.phase == 2) {
      // The first level has now seen every key and moved none, so the stable kernel can still take over.
      if (!Kind::stable && now.depth == 0 && lists.counts->ambiguous != 0) return;
      if constexpr (Kind::stable) sum_block_counts(state, now);
      for (u32 j = now.share; j < now.subarrays; j += state.shares)
        find_bucket_starts<typename Kind::word>(state, now, j);
    } else if constexpr (Kind::stable) {
      scatter_stably<Kind>(state, now);
    } else {
      scatter_unstably<Kind>(state, now);
    }
    sync_block();
    if (thread_index() == 0) begin_share(state, draw(true), false);
  }
}

template <class Word, class Payload, bool Stable>
kernel_set kernels_for() {
  using kind = item_kind<Word, Payload, Stable>;
  using scatter = std::conditional_t<Stable, stable_scatter_layout<kind>, unstable_scatter_layout<kind>>;
  return {sort_chunks_kernel<kind>,
          merge_chunks_kernel<kind, false>,
          merge_chunks_kernel<item_kind<Word, u32, true>, true>,
          sort_leaves_kernel<kind>,
          partition_kernel<kind>,
          kind::items * (Stable ? 1 : unstable_batches),
          kind::items,
          [](u32 threads) { return leaf_layout{threads}.bytes<kind>(); },
          [](u32 threads) { return larger(leaf_layout{threads}.bytes<kind>(), scatter{threads}.bytes()); }};
}

}  // namespace psort::detail::gpu::sample_sort
