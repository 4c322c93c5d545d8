// A stable merge sort over the whole device, for keys that can only be compared. It is compiled in the caller's file.
//
// 1. The array is divided into tiles, whatever the segments, and a block sorts each (tile_sort.cuh). That finishes
//    every segment that lies within a tile.
// 2. The other segments now consist of sorted runs. Each pass merges up to eight of them into one (merge_pass.cuh),
//    so it moves the data once where pairwise merges would move it three times. If there are few keys, one pass
//    instead ranks each key in all other runs (rank_pass.cuh).
// 3. A last kernel restores the segments in which a pass has failed.
//
// Ties go to the earlier run, which makes the sort stable. A segment takes part only in the passes that its own length
// needs, and starts in the buffer from which they lead to the result.
//
// No answer of the comparator is trusted. It only ever sees keys of the input, every search stays within its run, and
// each step checks that it writes every item once. A pass that fails this check has not changed the buffer that it
// reads. Later passes leave that segment alone, and the contents of that buffer become its result.
//
// For multiway merging on a GPU, see Casanova, Iacono, Karsin, Sitchinava and Weichert, "An efficient multiway
// mergesort for GPU architectures" (2017).
#pragma once

#include <psort/backends/gpu/merge/compared/merge_pass.cuh>
#include <psort/backends/gpu/merge/compared/rank_pass.cuh>
#include <psort/backends/gpu/merge/compared/tile_sort.cuh>

namespace psort::detail::gpu::merge_sort {

inline constexpr u32 restoring_threads = 128;

// A block for each tile.
template <class Source>
PSORT_KERNEL(restoring_threads)
void restore_failed(guard allowed, plan work) {
  await_previous_kernel();
  if (allowed.blocks()) return;
  const u64 origin = u64{block_index()} * work.tile;
  for (u32 side = 0; side < 2; ++side) {
    const boundary crossed = crossing(work, block_index(), side);
    if (crossed.passes == 0 || passes_from(crossed, *failed_pass_of(work, crossed)) % 2 == 0) continue;
    const u64 last = smaller(origin + work.tile, crossed.segment.last);
    for (u64 i = larger(origin, crossed.segment.first) + thread_rank(); i < last; i += restoring_threads) {
      move_to_result<typename Source::item>(work, i, i);
    }
  }
}

// Queues the tile sort, and returns the launcher for the passes. The caller's file may have been compiled for an older
// GPU than the library was, and its kernels then must not start early.
template <shape Shape, bool HasPayload, class Source>
launcher start_with_tiles(const Source& source, launcher launch, const guard& allowed, const plan& work) {
  PSORT_ASSERT(work.tile == Shape.tile());
  const auto kernel = sort_tiles<Source, Shape.threads, Shape.items, Shape.spacing, Shape.blocks, HasPayload>;
  launch(kernel, {work.tiles, Shape.threads}, source, allowed, work);
  launch.starts_early = launch.starts_early && work.passes != 0 &&
                        platform::can_start_early(launch.operation, reinterpret_cast<const void*>(kernel));
  return launch;
}

template <shape Shape, bool HasPayload, class Source>
void sort_by_ranking(const Source& source, const launcher& given, const guard& allowed, const plan& work) {
  static_assert(Shape.tile() % ranked_items == 0);
  const launcher launch = start_with_tiles<Shape, HasPayload>(source, given, allowed, work);
  if (work.passes == 0) return;
  launch.chained(rank_items<Source>, {divide_up(work.count, ranked_items), ranked_items * rank_slices}, source, allowed,
                 work);
  launch.chained(restore_failed<Source>, {work.tiles, restoring_threads}, allowed, work);
}

template <shape Shape, bool HasPayload, class Source>
void sort_by_merging(const Source& source, const launcher& given, const guard& allowed, const plan& work) {
  static_assert(Shape.holds_any_piece());
  const launcher launch = start_with_tiles<Shape, HasPayload>(source, given, allowed, work);
  if (work.passes == 0) return;
  const u64 samples = divide_up(work.count, Shape.spacing);
  for (pass current{0, 0}; current.level < work.levels; current.level = current.next_level) {
    current.next_level = current.level + 1;
    while (current.next_level < work.levels && (work.passes >> current.next_level & 1) == 0) ++current.next_level;
    launch.chained(cut_runs<Source, Shape.spacing>, {divide_up(samples, cutting_threads), cutting_threads}, source,
                   allowed, work, current);
    launch.chained(merge_pieces<Source, Shape.threads, Shape.merge_items, Shape.spacing, Shape.blocks, HasPayload>,
                   {work.tiles, Shape.threads}, source, allowed, work, current);
  }
  launch.chained(restore_failed<Source>, {work.tiles, restoring_threads}, allowed, work);
}

template <shape Ranking, shape Merging, bool HasPayload, class Source>
void sort_in_shapes(const Source& source, const launcher& launch, const guard& allowed, const plan& work) {
  if (work.ranks) return sort_by_ranking<Ranking, HasPayload>(source, launch, allowed, work);
  sort_by_merging<Merging, HasPayload>(source, launch, allowed, work);
}

// The keys are over flat arrays.
template <class Keys>
void run(const Keys& keys, const launcher& launch, const guard& allowed, const plan& work) {
  constexpr u32 bytes = carried_bytes<Keys>;
  if constexpr (bytes == 0) {
    constexpr shape both = shape_for_indices;
    if (index_bytes(work.count) == sizeof(u32)) {
      sort_in_shapes<both, both, false>(indexed_keys<Keys, u32>{keys}, launch, allowed, work);
    } else {
      sort_by_merging<both, false>(indexed_keys<Keys, u64>{keys}, launch, allowed, work);
    }
  } else {
    constexpr shape ranking = shape_for_ranking(bytes);
    const carried_keys<Keys> source{keys};
    if (work.payload_words == 0) {
      sort_in_shapes<ranking, shape_for_merging(bytes, false), false>(source, launch, allowed, work);
    } else {
      sort_in_shapes<ranking, shape_for_merging(bytes, true), true>(source, launch, allowed, work);
    }
  }
}

}  // namespace psort::detail::gpu::merge_sort
