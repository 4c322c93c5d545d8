// What the kernels of the split sort share.
#pragma once

#include <psort/backends/gpu/keys/coders.hpp>
#include <psort/backends/gpu/move/fields.hpp>
#include <psort/backends/gpu/partition/sample/state.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/route.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu::split_sort {

// A thread splits a row of keys, and a block a tile.
inline constexpr u32 row_length = 32;
inline constexpr u32 split_threads = 128;
inline constexpr u32 tile_length = row_length * split_threads;

// The blocks of the split that a processor holds.
PSORT_FUNCTION constexpr u32 split_blocks(std::size_t key_bytes) { return key_bytes == 4 ? 8 : 4; }

struct alignas(8) row_marks {
  u32 kept;         // A bit for each key.
  u32 kept_before;  // In all earlier rows.
};

// A tile of the output, and where its elements come from.
struct merge_tile {
  u32 first;
  u32 outliers[2];  // A range of the sorted outliers.
  u32 sources[2];   // The range of the input that holds its kept elements.
};

// How many other tiles of the merge read a tile's place in the input, and how often one has.
struct alignas(8) readers {
  u32 expected;
  u32 finished;
};

struct state : coders {
  const void* keys;
  u32 count;
  u32 capacity;  // The most outliers that there is room for.
  bool any_in_place;
  bool only_in_place;  // Sorted input then needs no merge.
  decision* decided;
  integer_view starts;  // They exist if the keys are bins.
  u64 bins;
  bool keeps_outside;

  u32 tiles_per_block;
  void* medians;  // A code for each tile, from the keys around its start.
  void* floors;   // A code for each row: no kept key before the row is above it, and none from the row on is below it.
  row_marks* marks;
  u32* block_outliers;

  void* outlier_keys;    // First in the order of the input, and then sorted.
  u32* listed_sources;   // In the order of the input, which is also that of the saved rows.
  u32* outlier_numbers;  // For each sorted outlier, where it stands in that list.
  u32* outlier_sources;
  u32* outlier_places;

  u32 merge_length;  // Of a tile: a power of two.
  u32 merge_tiles;
  merge_tile* schedule;
  // These three start at zero.
  u32* tickets;  // One counter for scheduling, and then one for each pass of the merge.
  u32* block_shifts;
  readers* tile_readers;
  u32 zeroed_words;  // From `tickets` on.

  template <class Word>
  PSORT_FUNCTION Word code_at(u32 i) const {
    return coder<Word>().encode(static_cast<const Word*>(keys)[i]);
  }

  // The split sort takes keys for valid bins if they are below this. Others are left to the check before a full sort.
  PSORT_FUNCTION u32 bin_limit() const {
    return static_cast<u32>(smaller(bins + (keeps_outside ? 1 : 0), u64{1} << 31));
  }

  PSORT_FUNCTION u32 rows() const { return divide_up(count, row_length); }
  PSORT_FUNCTION u32 tiles() const { return divide_up(count, tile_length); }
  launch_shape split_shape() const { return {divide_up(tiles(), tiles_per_block), split_threads}; }
};

// One pass of the merge: fields that all move in place, or all into other arrays, and perhaps an order to write.
struct merge_pass {
  row_table table;
  bool in_place;
  u32 number;
  u32 earlier_in_place;  // Passes.
  integer_view order;
  std::byte* saved;  // In place: a row for each outlier.
  u32 saved_pitch;
  bool has_quads = false;  // The only field is made of aligned units of 16 bytes.
};

inline constexpr u32 schedule_threads = 256;

// The steps, in their order.
template <class Word>
void mark(const launcher& launch, const state& given);
// In its place for runs that are to be merged: it checks them, and keeps the longest if that leaves few outliers.
// Otherwise it leaves 0 as the late route.
template <class Word>
void mark_longest_run(const launcher& launch, const state& given, const segment_check& runs);
template <class Word>
void list_outliers(const launcher& launch, const state& given, const sample_sort::work_lists& outliers);
template <class Word>
void place_and_save(const launcher& launch, const state& given, const merge_pass& pass);
void schedule(const launcher& launch, const state& given);
void merge(const launcher& launch, const state& given, const merge_pass& pass);

}  // namespace psort::detail::gpu::split_sort
