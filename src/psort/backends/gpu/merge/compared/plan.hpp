// The shapes, the passes and the memory of the merge sort, which the library lays out for the kernels in the caller's
// file. merge_sort.cuh describes the method.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/backends/gpu/plan/tuning.hpp>
#include <psort/base/arena.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu::merge_sort {

// An item is what the sort moves and compares. It is the key itself up to this size, and otherwise the key's index.
inline constexpr u32 widest_item = 32;

// A level halves the number of runs, and a pass does up to this many levels.
inline constexpr u32 pass_levels = 3;
inline constexpr u32 most_runs = 1 << pass_levels;

// Items are aligned for the widest access that divides their size, even where the key's own type is not.
PSORT_FUNCTION constexpr u32 item_alignment(u32 bytes) { return smaller(bytes & (0 - bytes), 16); }

// Whether the kernels can read and write these keys as they do their own buffers.
PSORT_FUNCTION bool is_array_of_items(const flat_view& keys, u32 bytes) {
  return keys.is_contiguous(bytes) && reinterpret_cast<std::uintptr_t>(keys.data) % item_alignment(bytes) == 0;
}

// The numbers of items are odd where there is room, so that neighbouring threads start in different banks.
struct shape {
  u32 threads;
  u32 items;        // Of each thread in the tile sort.
  u32 merge_items;  // Of each thread in a merge, whose piece may be longer than a tile.
  u32 spacing;      // Between samples.
  u32 blocks;       // That a processor should hold.

  constexpr u32 tile() const { return threads * items; }
  // Each pair of runs starts with a thread of its own, and each run but the splitter's may add less than a spacing.
  constexpr bool holds_any_piece() const {
    return tile() % spacing == 0 &&
           tile() + (most_runs - 1) * (spacing - 1) <= (threads - (most_runs / 2 - 1)) * merge_items;
  }
};

// Looking keys up takes far longer than anything that a shape decides, so this one keeps the code short.
inline constexpr shape shape_for_indices{256, 5, 7, 64, 2};

// Long tiles save passes and searches. They are limited by registers and by 48 KiB of static shared memory.
constexpr shape shape_for_merging(u32 item_bytes, bool has_payload) {
  if (item_bytes <= 4) return has_payload ? shape{256, 17, 19, 64, 3} : shape{512, 17, 19, 128, 3};
  if (item_bytes <= 8) return has_payload ? shape{256, 13, 15, 64, 3} : shape{256, 19, 21, 64, 3};
  if (item_bytes <= 16) return has_payload ? shape{256, 7, 9, 64, 3} : shape{256, 9, 11, 64, 3};
  return {128, 7, 9, 32, 3};
}

// Few keys leave most processors idle, so the tile sort should end soon, which it does if each thread has few items.
constexpr shape shape_for_ranking(u32 item_bytes) {
  return {item_bytes <= 8 ? 512U : 256U, item_bytes <= 16 ? 7U : 5U, 0, 0, 1};
}

struct problem {
  u64 count;
  u64 longest;  // No segment is longer.
  bool is_one_array;

  u32 item_bytes = 0;
  bool items_are_indices = false;
  bool writes_items = false;  // Whether `items` receives the sorted items.
  std::byte* items = nullptr;

  u32 payload_bytes = 0;          // 0, 4 or 8.
  bool numbers_payloads = false;  // Whether each payload starts as its index, and not as what `payloads` holds.
  std::byte* payloads = nullptr;
};

// What the tile sort records about the boundary at which a tile begins.
struct boundary {
  range segment;   // The one that has keys on both sides.
  u32 first_tile;  // Of that segment.
  u32 passes;      // The bits of plan::passes that it needs. It is 0 if there is no such segment.
  // At a segment's first boundary, 0 or the bit of the pass that found the comparator's answers to contradict each
  // other.
  u32 failed_pass;
};

struct plan {
  u64 count;
  bool ranks;  // Whether one pass of ranking takes the place of the merges.
  u32 tile;
  u32 tiles;
  u32 levels;  // That the longest segment may need.
  u32 passes;  // Bit l is set if a pass begins with runs of 2^l tiles.

  // A segment with p passes left is in buffer p % 2, so all end in buffer 0.
  std::byte* items[2];
  bool writes_items;  // Otherwise only the payloads are wanted.
  u32* payloads[2];
  u32 payload_words;
  bool numbers_payloads;

  boundary* boundaries;  // One more than there are tiles. It is null if there are no passes.
  std::byte* samples;    // A copy of each item whose position is a multiple of the spacing.
  u64* cuts;             // For each boundary, a position in each of the runs that are being merged.
  u32* taken;            // When ranking, whether each place of the result has been written.
};

// The most tiles that a segment meets.
inline u64 tiles_of_longest(const problem& given, u32 tile) {
  const u64 tiles = divide_up(given.count, tile);
  return given.is_one_array ? tiles : smaller(tiles, divide_up(larger(given.longest, 1) - 1, tile) + 1);
}

// As few passes as can do the levels, which are shared among them evenly.
inline u32 spread_passes(u32 levels) {
  u32 passes = 0;
  for (u32 level = 0, left = divide_up(levels, pass_levels); left > 0; level += divide_up(levels - level, left--)) {
    passes |= 1U << level;
  }
  return passes;
}

inline plan lay_out(arena& memory, const problem& given, const shape& chosen, bool ranks) {
  plan result{};
  result.count = given.count;
  result.ranks = ranks;
  result.tile = chosen.tile();
  result.tiles = static_cast<u32>(divide_up(given.count, result.tile));
  result.levels = static_cast<u32>(bit_width(tiles_of_longest(given, result.tile) - 1));
  result.passes = ranks ? smaller(result.levels, 1) : spread_passes(result.levels);
  result.items[0] = given.items;
  result.writes_items = given.writes_items;
  result.payloads[0] = reinterpret_cast<u32*>(given.payloads);
  result.payload_words = given.payload_bytes / sizeof(u32);
  result.numbers_payloads = given.numbers_payloads;
  if (result.passes == 0) return result;

  if (!given.writes_items && result.passes > 1) result.items[0] = memory.take(given.count * given.item_bytes);
  result.items[1] = memory.take(given.count * given.item_bytes);
  result.payloads[1] = memory.take<u32>(given.count * result.payload_words);
  result.boundaries = memory.take<boundary>(result.tiles + 1);
  if (ranks) {
    result.taken = memory.take<u32>(given.count);
  } else {
    result.samples = memory.take(divide_up(given.count, chosen.spacing) * given.item_bytes);
    result.cuts = memory.take<u64>(u64{result.tiles} * most_runs);
  }
  return result;
}

inline plan lay_out(arena& memory, const problem& given, const tuning& limits) {
  const shape few = given.items_are_indices ? shape_for_indices : shape_for_ranking(given.item_bytes);
  const shape many =
      given.items_are_indices ? shape_for_indices : shape_for_merging(given.item_bytes, given.payload_bytes > 0);
  // One long tile needs one launch, where two short ones need three.
  const bool is_one_long_tile = few.tile() < given.count && given.count <= many.tile();
  const bool ranks =
      !is_one_long_tile && tiles_of_longest(given, few.tile()) <= limits.most_tile_searches / given.count;
  return lay_out(memory, given, ranks ? few : many, ranks);
}

}  // namespace psort::detail::gpu::merge_sort
