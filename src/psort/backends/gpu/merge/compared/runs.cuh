// Where the runs of a segment lie in each pass, and which buffer holds them.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/merge/compared/plan.hpp>

namespace psort::detail::gpu::merge_sort {

// A pass turns runs of 2^level tiles into runs of 2^next_level tiles. Both count from the first tile of a segment.
struct pass {
  u32 level;
  u32 next_level;

  PSORT_DEVICE u32 bit() const { return 1U << level; }
  PSORT_DEVICE u32 runs() const { return 1U << (next_level - level); }  // In a whole group.
};

// How many passes the segment at a boundary has left, from the one with this bit on.
PSORT_DEVICE u32 passes_from(const boundary& crossed, u32 bit) { return count_bits(crossed.passes & (0 - bit)); }

PSORT_DEVICE u32* failed_pass_of(const plan& work, const boundary& crossed) {
  return &work.boundaries[crossed.first_tile + 1].failed_pass;
}

// Whether a pass has work in this segment. A failure in the same pass does not count, so all threads get one answer.
PSORT_DEVICE bool takes_part(const plan& work, const boundary& crossed, pass current) {
  return (crossed.passes & current.bit()) != 0 && (*failed_pass_of(work, crossed) & (current.bit() - 1)) == 0;
}

// A tile meets at most two segments that have passes: one at each of its boundaries. Returns the one at side 0 or 1,
// without passes if both are the same and the side is 1.
PSORT_DEVICE boundary crossing(const plan& work, u32 tile, u32 side) {
  boundary crossed = work.boundaries[tile + side];
  if (side == 1 && crossed.first_tile != tile) crossed.passes = 0;
  return crossed;
}

// The segment that holds a position in this tile. It has no passes if it lies within the tile, or if there is none.
PSORT_DEVICE boundary crossing_at(const plan& work, u32 tile, u64 position) {
  const boundary before = work.boundaries[tile];
  if (position < before.segment.last) return before;
  boundary after = work.boundaries[tile + 1];
  if (position < after.segment.first) after.passes = 0;
  return after;
}

// The runs that a pass merges into one.
struct run_group {
  u64 origin;  // Where the first run would begin if the segment began at a boundary.
  u64 width;   // Of a whole run.
  range all;

  // The group of a segment that meets this tile.
  PSORT_DEVICE run_group(const plan& work, const boundary& crossed, pass current, u32 tile)
      : origin((crossed.first_tile + (u64{tile - crossed.first_tile} >> current.next_level << current.next_level)) *
               work.tile),
        width(u64{work.tile} << current.level),
        all{larger(origin, crossed.segment.first),
            smaller(origin + (u64{work.tile} << current.next_level), crossed.segment.last)} {}

  // Run k is [start(k), start(k + 1)), which is empty past the last run.
  PSORT_DEVICE u64 start(u32 k) const { return k == 0 ? all.first : smaller(origin + k * width, all.last); }
};

template <class Item>
PSORT_DEVICE Item* items_with(const plan& work, u32 passes_left) {
  return in_global<Item>(passes_left % 2 == 0 ? work.items[0] : work.items[1]);
}

PSORT_DEVICE u32* payloads_with(const plan& work, u32 passes_left) {
  return in_global<u32>(passes_left % 2 == 0 ? work.payloads[0] : work.payloads[1]);
}

// Moves one element from the spare buffers to the result.
template <class Item>
PSORT_DEVICE void move_to_result(const plan& work, u64 from, u64 to) {
  if (work.writes_items) items_with<Item>(work, 0)[to] = items_with<Item>(work, 1)[from];
  const u32 words = work.payload_words;
  PSORT_NO_UNROLL
  for (u32 w = 0; w < words; ++w) payloads_with(work, 0)[to * words + w] = payloads_with(work, 1)[from * words + w];
}

}  // namespace psort::detail::gpu::merge_sort
