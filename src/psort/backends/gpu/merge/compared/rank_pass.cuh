// The only pass of a short sort. Each item counts the items that go before it in every other tile of its segment, and
// moves straight to its place.
//
// The places lie within the segment whatever the comparator answers. So they are a permutation unless one is taken
// twice.
#pragma once

#include <psort/backends/gpu/merge/compared/runs.cuh>
#include <psort/backends/gpu/merge/compared/search.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu::merge_sort {

// A block ranks `ranked_items` neighbours, whose searches mostly probe the same places. `rank_slices` threads share the
// tiles for one item, and each searches `ranked_runs` of them at a time.
inline constexpr u32 ranked_items = 64;
inline constexpr u32 rank_slices = 4;
inline constexpr u32 ranked_runs = 4;

template <class Source>
PSORT_KERNEL(ranked_items* rank_slices)
void rank_items(Source source, guard allowed, plan work) {
  using item = typename Source::item;
  await_previous_kernel();
  PSORT_SHARED(counts, u32[rank_slices][ranked_items]);
  if (allowed.blocks()) return;
  const u32 slice = thread_rank() / ranked_items;
  const u32 member = thread_rank() % ranked_items;
  const u32 own = block_index() * ranked_items + member;
  const u32 own_tile = own / work.tile;
  const boundary crossed = crossing_at(work, own_tile, own);
  const auto begin = static_cast<u32>(crossed.segment.first);
  const auto end = static_cast<u32>(crossed.segment.last);

  u32 preceding = 0;
  if (crossed.passes != 0) {
    PSORT_NO_UNROLL
    for (u32 tile = crossed.first_tile + slice; tile * work.tile < end; tile += rank_slices * ranked_runs) {
      u32 first[ranked_runs];
      u32 last[ranked_runs];
      u32 found[ranked_runs];
      PSORT_UNROLL
      for (u32 k = 0; k < ranked_runs; ++k) {
        const u32 other = tile + k * rank_slices;
        first[k] = larger(other * work.tile, begin);
        last[k] = other == own_tile ? 0 : smaller((other + 1) * work.tile, end);
      }
      count_preceding(source, items_with<const item>(work, 1), own, first, last, work.tile, found);
      PSORT_UNROLL
      for (const u32 count : found) preceding += count;
    }
  }
  counts[slice][member] = preceding;
  sync_block();
  if (slice != 0 || crossed.passes == 0) return;

  u32 place = begin + (own - larger(own_tile * work.tile, begin));
  PSORT_UNROLL
  for (const auto& of_slice : counts) place += of_slice[member];
  PSORT_ASSERT(place < end);
  if (atomic_exchange(work.taken + place, 1) == 0) {
    move_to_result<item>(work, own, place);
  } else {
    atomic_or(failed_pass_of(work, crossed), work.passes);
  }
}

}  // namespace psort::detail::gpu::merge_sort
