// The first kernel of the merge sort. A block sorts the part of each segment that lies in its tile.
//
// Each thread sorts its own items by odd-even transposition, which is stable because it swaps only neighbours. The
// block then merges runs of doubling length. Two runs need merging only in the one segment that spans their boundary,
// and all other items stay where they are.
#pragma once

#include <psort/backends/gpu/merge/compared/block_merge.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu::merge_sort {

// The segment that holds a position, which is known to be one of [low, high].
PSORT_DEVICE u64 segment_at(const segments& parts, u64 position, u64 low, u64 high) {
  return partition_point(low, high, [&](u64 s) { return parts.start(s + 1) <= position; });
}

// The record of the boundary at which `tile` begins, given a segment that touches it.
PSORT_DEVICE boundary describe_boundary(const plan& work, u32 tile, range segment) {
  const u64 position = u64{tile} * work.tile;
  if (position <= segment.first || position >= segment.last) return {};
  const auto first_tile = static_cast<u32>(segment.first / work.tile);
  const int levels = bit_width(static_cast<u32>((segment.last - 1) / work.tile) - first_tile);
  return {segment, first_tile, work.passes & static_cast<u32>((u64{1} << levels) - 1), 0};
}

// Bit i of `joined` says that items i - 1 and i exist and are in one segment.
template <u32 Items, bool HasPayload, class Item, class Source>
PSORT_DEVICE void sort_in_thread(const Source& source, Item (&own)[Items], u32 (&came_from)[Items], u64 joined) {
  PSORT_NO_UNROLL
  for (u32 round = 0; round < Items; round += 2) {
    PSORT_UNROLL
    for (u32 step = 0; step + 1 < Items; ++step) {
      const u32 i = step < Items / 2 ? 2 * step + 1 : 2 * (step - Items / 2) + 2;
      const Item a = own[i - 1];
      const Item b = own[i];
      const bool swaps = (joined >> i & 1) != 0 && source.less(b, a);
      own[i - 1] = either(swaps, b, a);
      own[i] = either(swaps, a, b);
      if constexpr (HasPayload) {
        const u32 earlier = came_from[i - 1];
        const u32 later = came_from[i];
        came_from[i - 1] = swaps ? later : earlier;
        came_from[i] = swaps ? earlier : later;
      }
    }
  }
}

// A block's part of the active range, and the segments at its two ends.
struct tile_bounds {
  range keys;
  u64 first_segment;
  u64 last_segment;

  PSORT_DEVICE u32 local(u64 position) const {
    return static_cast<u32>(smaller(larger(position, keys.first), keys.last) - keys.first);
  }
};

struct local_range {
  u16 first;
  u16 last;
};

// Returns the `joined` bits of the items in [first, last) of the tile, and sets the segment `around` the first.
PSORT_DEVICE u64 find_segments(const segments& parts, const tile_bounds& bounds, u32 first, u32 last,
                               local_range& around) {
  u64 joined = (u64{1} << (last - first)) - 1;
  u64 s = segment_at(parts, bounds.keys.first + first, bounds.first_segment, bounds.last_segment);
  u32 end = bounds.local(parts.start(s + 1));
  around = {static_cast<u16>(bounds.local(parts.start(s))), static_cast<u16>(end)};
  while (end < last) {
    joined &= ~(u64{1} << (end - first));
    const u64 position = bounds.keys.first + end;
    if (parts.start(++s + 1) == position) s = segment_at(parts, position, s, bounds.last_segment);
    end = bounds.local(parts.start(s + 1));
  }
  return joined;
}

template <class Source, u32 Threads, u32 Items, u32 Spacing, u32 Blocks, bool HasPayload>
PSORT_KERNEL(Threads, up_to_blocks(Blocks, Threads))
void sort_tiles(Source source, guard allowed, plan work) {
  using item = typename Source::item;
  await_previous_kernel();
  PSORT_SHARED(tile, shared_tile<item, Threads, Items, HasPayload>);
  PSORT_SHARED(around, local_range[Threads]);  // The segment of each thread's first item.
  PSORT_SHARED(ends, u64[2]);
  PSORT_SHARED(crossed, boundary[2]);
  const range active = allowed.active();
  const u64 origin = u64{block_index()} * work.tile;
  tile_bounds bounds{{larger(origin, active.first), smaller(origin + work.tile, active.last)}, 0, 0};
  const u64 place = bounds.keys.first;
  const u32 count = place < bounds.keys.last ? static_cast<u32>(bounds.keys.size()) : 0;
  source.template start_loading<Threads>(tile.items, place, count);

  if (const u32 side = thread_rank(); side < 2) {
    boundary found{};
    if (count > 0) {
      ends[side] = segment_at(allowed.parts, place + side * (count - 1), 0, allowed.parts.count - 1);
      found = describe_boundary(work, block_index() + side, allowed.parts.at(ends[side]));
    }
    crossed[side] = found;
    if (work.passes != 0 && (side == 0 || block_index() + 1 == work.tiles))
      work.boundaries[block_index() + side] = found;
  }
  if (count == 0) return;
  if (work.cuts != nullptr && thread_rank() < most_runs) work.cuts[u64{block_index()} * most_runs + thread_rank()] = 0;
  if (work.taken != nullptr) {
    for (u32 i = thread_rank(); i < count; i += Threads) work.taken[place + i] = 0;
  }
  finish_copies();
  sync_block();

  bounds.first_segment = ends[0];
  bounds.last_segment = ends[1];
  if (const u32 first = thread_rank() * Items; first < count) {
    const u32 own_count = smaller(count - first, Items);
    u64 joined = (u64{1} << own_count) - 1;
    around[thread_rank()] = {0, static_cast<u16>(count)};
    if (bounds.first_segment != bounds.last_segment) {
      joined = find_segments(allowed.parts, bounds, first, first + own_count, around[thread_rank()]);
    }
    item own[Items];
    u32 came_from[Items];
    PSORT_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      own[i] = tile.items[first + i];
      came_from[i] = first + i;
    }
    if (joined == (u64{1} << Items) - 1) {
      sort_in_thread<Items, HasPayload>(source, own, came_from, ~u64{0});  // The usual case has no bits to test.
    } else {
      sort_in_thread<Items, HasPayload>(source, own, came_from, joined);
    }
    tile.put(first, Items, own, came_from);
  }
  sync_block();

  PSORT_NO_UNROLL
  for (u32 threads = 1; threads * Items < count; threads *= 2) {  // The threads of one run.
    const u32 rank = thread_rank() & (2 * threads - 1);
    const u32 right_thread = thread_rank() - rank + threads;
    const u32 middle = right_thread * Items;
    const local_range segment = middle < count ? around[right_thread] : local_range{0, 0};
    tile.merge(source, larger(middle - threads * Items, segment.first), middle,
               smaller(middle + threads * Items, segment.last), rank, threads / 2 * Items);
  }

  // The segments that cross the two boundaries go to the buffers of their first passes, and those between are finished.
  const u32 head = bounds.local(crossed[0].segment.last);
  const u32 tail = crossed[1].passes == 0 ? count : larger(head, bounds.local(crossed[1].segment.first));
  const auto part = [&](u32 p) {
    const u32 first = p == 0 ? 0 : p == 1 ? head : tail;
    const u32 last = p == 0 ? head : p == 1 ? tail : count;
    return piece{first, last - first, place + first, p == 1 ? 0 : count_bits(crossed[p / 2].passes)};
  };
  PSORT_NO_UNROLL
  for (u32 p = 0; p < 3; ++p) {
    if (part(p).count > 0) tile.template write_items<Spacing>(work, part(p));
  }
  if constexpr (HasPayload) {
    PSORT_NO_UNROLL
    for (u32 word = 0; word < work.payload_words; ++word) {
      sync_block();
      if (work.numbers_payloads) {
        for (u32 i = thread_rank(); i < count; i += Threads) tile.words[i] = static_cast<u32>((place + i) >> 32 * word);
      } else {
        tile.start_loading_words(all_warps<Threads>(), work, word, {0, count, place, 0});
        finish_copies();
      }
      sync_block();
      PSORT_NO_UNROLL
      for (u32 p = 0; p < 3; ++p) {
        if (part(p).count > 0) tile.write_words(work, word, part(p));
      }
    }
  }
}

}  // namespace psort::detail::gpu::merge_sort
