// What the library asks of the kernels that fold.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

inline constexpr u32 fold_threads = 256;
inline constexpr std::size_t fold_staged_bytes = 128;  // The shared memory in which each thread stages its elements.
inline constexpr u32 fold_levels = 32;                 // Of the tree in which the rounds of tiles are joined.

// A warp stages this many rows of a tile, each with an element for each lane. The number is odd, so that lanes that
// each walk through this many consecutive elements use different banks of shared memory.
PSORT_FUNCTION constexpr u32 fold_rows_of(std::size_t element_bytes) {
  return (static_cast<u32>(smaller(larger(fold_staged_bytes / element_bytes, 1), 32)) - 1) | 1;
}

constexpr u64 fold_tiles(u64 length, std::size_t element_bytes) {
  return divide_up(length, fold_threads * fold_rows_of(element_bytes));
}

// A bit for each key that begins a run, and what the tiles of a pass over an array exchange.
struct run_marks {
  u64 length;
  lane_mask* heads;
  std::byte* totals;  // A partial fold for each tile, and fold_levels more.
  u32* progress;  // Zero at first: the counter of tiles, and then for each total the last pass that has published it.
  u32 pass;       // From 1 on.
  u32 round;      // tuning::fold_round
  u32 ahead;      // The tiles all wait for the slowest, so each fetches the one that lies so many bytes ahead into L2.
  const u32* skip;  // If it is not null, it is set when a faster kernel has done the work, or a check has failed.
  // In segments: the range that they cover, from whose start all marks count, and a mark for the start of each.
  const range* active;
  const lane_mask* starts;
  u64* heads_before;  // If it is not null, it receives the number of heads before each word of marks.

  PSORT_FUNCTION range active_range() const { return active != nullptr ? *active : range{0, length}; }
  PSORT_FUNCTION bool skipped() const { return skip != nullptr && *skip != 0; }
  run_marks next_pass() {
    ++pass;
    return *this;
  }
};

// Where the number of runs is stored: once for later kernels, and once for the caller.
struct run_count {
  u64* own;
  integer_view callers;

  PSORT_FUNCTION void store(u64 runs) const {
    *own = runs;
    callers.store(0, runs);
  }
};

// Up to this many distinct keys are folded without a sort, in hash tables that they fill by half.
inline constexpr u32 few_limit = 256;
inline constexpr u32 few_slots = 2 * few_limit + 1;  // A free slot holds 0, so the key 0 has the last to itself.

// A warp adds the rows of its share one after another, so for a sum that rounds a block takes no more than this.
inline constexpr u32 most_summed_in_tables = 32 * fold_threads;

struct key_table {
  u32 claimed;
  u32 tried;  // Whether the first kernel ran. `done` cannot tell, as it changes while the second runs.
  u64 keys[few_slots];
};

// An attempt to get the sorted and folded result for integer keys without a sort. It sets `done` if it succeeds, and
// otherwise changes nothing.
struct shortcut {
  u64 length;
  integer_view keys;
  codec<u64> coder;
  integer_view values;       // It does not exist if the call has no values.
  integer_view folded_keys;  // These two may be the same as the others.
  integer_view folded_values;
  run_count count;
  u32* done;  // If it is set already, the attempt does nothing.
};

struct few_state : shortcut {
  u32 blocks;
  key_table* table;     // It must be zero at first.
  u8* present;          // [slot][block], and zero at first.
  std::byte* partials;  // [slot][block]
};

}  // namespace psort::detail::gpu
