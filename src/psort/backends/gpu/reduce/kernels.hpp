// The compiled kernels of a fold: dense sums (dense.cu), stream compaction (compact.cu), the sums of short rows
// (short_rows.cu), and its offsets and ids (run_outputs.cu).
#pragma once

#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/reduce/fold_task.hpp>
#include <psort/operations/runs.hpp>

namespace psort::detail::gpu {

// The table must stay in L2 while the input streams past it.
inline constexpr u64 most_dense_entries = 1 << 21;

inline constexpr u32 dense_threads = 512;

// The shape of a table for keys that lie far apart (ordered_table.cuh).
struct ordered_table {
  u32 low;
  u32 width;
  u32 scale;
  u32 entries;
  u32 distinct;  // An estimate.
};

// It is zero at first.
struct dense_progress {
  u64 phases;
  u32 has_overflowed;
};

// What a share of the work leaves for the later phases.
struct dense_share {
  u64 lowest;
  u64 highest;
  ordered_table ordered;  // Without entries if the keys lie close together.
  u32 present;
  u32 before_warp[dense_threads / warp_size];
};

struct dense_state : shortcut {
  u64 capacity;
  u64* sums;  // If keys and values have up to 4 bytes, a sum is in the high half, and the low half counts them.
  u32* tags;  // For wider ones and in an ordered table, these are 0 for the entries that are not used.
  dense_share* shares;  // With most_filling for each processor.
  dense_progress* progress;
};

// Sums integers by keys that lie close together or repeat, in a table. There must be fewer than 2^32 keys.
void try_dense_sums(const launcher& launch, const dense_state& state);

// With a `coder`, the words are built-in keys, and this finds the heads and writes their marks. Without one, it reads
// the marks.
void keep_heads(const launcher& launch, const run_marks& marks, const integer_view& words, const run_count& count,
                const codec<u64>* coder);

// What the kernels of a fold in segments tell each other. It is zero at first.
struct segment_state {
  range active;
  u32 failed;
  u32 has_long_row;
  u32 skips_sort;  // The check has failed, or the short rows have been summed.
};

// Checks the offsets, and marks the start of each segment in `starts`, which is zero.
void mark_segments(const launcher& launch, const segment_check& check, segment_state* state, u32* starts);

inline constexpr u32 longest_short_row = 64;
inline constexpr u32 short_rows_tile = 7 * fold_threads - longest_short_row;

struct short_rows {
  segment_state* state;
  std::byte* keys;
  std::byte* values;
  key_format numbers;
  u64* runs;
};

bool suits_short_rows(const raw_array& keys, const raw_array& values);
// If no segment is longer than longest_short_row, this sorts and sums them all, and marks and counts the heads.
void try_short_rows(const launcher& launch, const run_marks& marks, const short_rows& task, const key_format& format);

// Once keep_heads has counted the heads, this rewrites so many offsets, and writes the other outputs and the count.
void write_outputs(const launcher& launch, const run_marks& marks, const run_outputs& outputs, u64 offsets,
                   const run_count& count);

// The fold kernels of sort_unique, which has no values.
fold_kernels keys_only_kernels();

}  // namespace psort::detail::gpu
