// The kernels that select among built-in keys.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::gpu {

// One level of the selection in chunks (chunks.cu), for k up to the lanes of a warp. The arrays have rank 2.
struct chunk_selection {
  raw_array keys;
  key_format format;
  const u64* indices;  // If the keys are the codes from an earlier level, their indices as a dense array.
  u32 k;
  u32 chunk;
  u64 chunks;  // The chunks in a row.

  // The input of the next level, with k entries for each chunk. A short chunk is padded with the highest code. They are
  // null at the last level.
  std::byte* chosen_codes;
  u64* chosen_indices;
  integer_view out_indices;
};

void select_in_chunks(const launcher& launch, const chunk_selection& task);

inline constexpr u32 threshold_threads = 256;

// What a phase of the selection by a threshold leaves for the next. Even and odd phases have their own.
struct threshold_search {
  using code_and_position = unsigned __int128;
  code_and_position low;
  code_and_position high;
  code_and_position threshold;
  u64 listed;  // The number of candidates, once they have been listed.
};

struct marked_keys {
  u64 of_share;
  u64 before_warp[threshold_threads / warp_size];
};

// The selection by a threshold (threshold.cu). It lists candidates in the order of their positions, among which are the
// first k keys, and pads the list with the key that sorts last.
struct threshold_selection {
  integer_view keys;
  key_format format;
  u64 length;
  u64 k;
  u32 samples;
  integer_view sample_keys;
  integer_view sample_positions;
  u64 rank;
  u64 capacity;
  lane_mask* marks;     // A bit for each key. The masks come in whole groups of one for each lane.
  marked_keys* counts;  // Twice one for each block, with most_filling blocks for each processor.
  threshold_search* searches;
  u64* phases;  // A counter that only these kernels touch.
  integer_view listed_keys;
  integer_view listed_positions;
};

void draw_samples(const launcher& launch, const threshold_selection& task);
// The samples must have been sorted.
void list_candidates(const launcher& launch, const threshold_selection& task);

// to[row][i] = from[row][indices[row * k + i]], for arrays of rank 2.
void gather_in_rows(const launcher& launch, const integer_view& indices, const raw_array& from, const raw_array& to);

}  // namespace psort::detail::gpu
