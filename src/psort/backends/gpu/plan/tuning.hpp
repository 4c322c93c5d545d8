// The policy: every size at which the GPU backend changes its method. These were measured on an H100, and
// device_tuning.cpp fits them to each device. Counts are of keys.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu {

// The most static shared memory of a kernel that also has much dynamic one. HIP takes some for sync_block_any.
inline constexpr std::size_t reserved_shared_bytes = 512;

struct tuning {
  // A block of the sample sort has 512 threads if it then needs no more shared memory than this, and otherwise 256.
  std::size_t shared_bytes = 226 << 10;
  // The most shared memory for the tile of a radix pass.
  std::size_t pass_bytes = 226 << 10;
  // Shorter tiles would only lengthen the look-back.
  u32 shortest_tile = 3584;
  // A pass over a digit of 10 bits takes about a third longer than one over 8.
  u32 widest_digit = 10;
  // The widest spans of two and of three radix passes. Two are faster than any level and the leaves.
  u32 two_passes = 20;
  u32 three_passes = 27;
  // Limits a leaf to fewer keys than such a block could sort. It must be at least 512.
  u32 longest_leaf = ~0U;
  // Longer arrays are partitioned. It must be at least the longest leaf.
  u32 longest_rank_sort = 49152;
  // One block sorts so many keys by itself, without temporary memory. It must be at most 2048.
  u32 longest_lone_chunk = 1024;
  // The fewest keys for each block of the sample sort. More blocks would only make the ends of its phases slower.
  u32 least_block_share = 2048;
  // Up to this many segments that are too long for a warp all get the largest block, since each class costs a launch.
  u32 most_unclassed = 800;
  // From this length on, floats without values first try the unstable kernel, which costs a launch.
  u64 least_for_unstable = 1 << 22;
  // Keys that are known to need only so many passes get them also where the rank sort would do.
  u32 most_passes_if_short = 1;
  // Below this, finding the ranges of a tuple's parts costs more than it saves.
  u64 least_to_narrow = 1 << 21;
  // Below these three, a sort takes little longer than the attempt to avoid it by dense sums, the hash fold or a
  // threshold.
  u64 least_for_dense = 1 << 15;
  u64 least_for_tables = 1 << 21;
  u64 least_for_threshold = 1 << 20;
  // The most tiles whose totals a tile of a fold reads. It must be at most the threads of a block.
  u32 fold_round = 256;
  // The largest block of a selection. It keeps 4 keys for each thread, and draws 8 samples for each.
  u32 most_selecting_threads = 1024;
  // One block selects among so many keys sooner than a further launch would.
  u32 shortest_selection_piece = 16384;
  // In one array, a larger k goes by a threshold as long as the rank sort can take the candidates.
  u32 most_selected_by_one_block = 256;
  // So does a k past this, since each level of blocks is slow for it. They read the keys sooner, though, so the bound
  // rises by one for each so many keys.
  u32 most_selected_in_levels = 800;
  u32 keys_per_selected = 30'000;
  // A selection may take so much memory, or a tenth of that of the keys if that is more.
  std::size_t selection_bytes = 4 << 20;
  // With fewer queries, a block takes longer to fill its table than that saves.
  u64 least_for_search_table = 1 << 21;
  // HIP counts the threads of a grid in 32 bits.
  u64 most_grid_threads = ~u32{0};
  // The split sort is queued for an array that weighs this much (long_array.cpp). Below, its idle launches cost
  // shuffled keys more than a twentieth.
  u64 least_weight_to_split = 320'000'000;
  // The near sort is queued for an array that weighs this much, and for all bins past the rank sort.
  u64 least_weight_for_near = 100'000'000;
  // The keys in one of its buckets, on average: at most so many by width, and about so many between splitters.
  u32 near_bucket = 2100;
  u32 near_leaf = 3072;
  // In place, the split sort is faster while no more than so many neighbours in a hundred descend.
  u32 most_percent_moved = 18;
  // If all values travel with their keys, it is faster up to so many for each radix pass after the first.
  u32 percent_moved_per_pass = 4;
  // From these lengths on, one level of the sample sort no longer reaches its leaves with room to spare. Three radix
  // passes are then faster, and so is a prefix.
  u64 least_for_three_passes = 1'500'000;
  u64 least_for_prefix = 2'150'000;
  // More would make the passes by a prefix slower, and 2^16 serve 500 million keys.
  u64 most_prefixes = 1 << 16;
  // Below this, structures of 16 bytes are gathered from L2, which is faster than moving them in each pass.
  u64 least_for_whole_elements = 1'500'000;
  // Keys without a payload gain from the radix sort only while they stay in L2.
  u64 longest_bare_radix = 3'000'000;
  // If the split sort expects more outliers than this, it sorts them with the sample sort and not the rank sort.
  u32 most_ranked_outliers = 1 << 17;
  // With a larger share of outliers than this, a full sort is as fast. It would move wide rows twice.
  static constexpr double most_outliers(std::size_t row_bytes) { return row_bytes > 16 ? 0.38 : 0.24; }
  // The most bytes of elements in a tile of the split sort's merge. Several blocks must fit on a processor.
  u32 merge_tile_bytes = 16 << 10;
  // With fewer rows, a gather of each field finds its data in cache, and packing gains nothing.
  u64 least_to_pack = 1 << 15;
  // Fewer keys along the slow axis of a matrix are read where they lie, which saves launches.
  u64 least_to_transpose = 1 << 18;
  // Others are transposed in slabs of about this size. Smaller ones would stay in L2, but each has a tail.
  std::size_t slab_bytes = 256 << 20;
  // One block checks so many segments, which saves the launch that would clear its counters.
  u32 most_checked_alone = 2048;
  // A gather of so many rows gains more from a large L1 than from an early start.
  u64 least_for_own_cache = 1 << 20;
  // A copy of up to this size has few enough blocks for each to sum up the check of an order.
  std::size_t judged_bytes = 4 << 20;
  // The widest fields that are packed into rows. In place a field is copied once anyway, so packing costs nothing.
  std::size_t widest_packed = 32;
  std::size_t widest_packed_copy = 16;
  // Other fields move in place by slices of up to this many bytes a row, or of this many in all if that is more. Such a
  // slice stays in L2 until it is copied back.
  std::size_t widest_slice = 512;
  std::size_t slice_bytes = 16 << 20;
  // Lanes of a warp sort such rows sooner than a block selects among them.
  u64 longest_sorted_row = 128;
  // With more runs, a sort is as fast as the passes of a merge.
  static constexpr u32 most_merged_runs = 64;
  // This much data stays in L2 from one kernel to the next.
  std::size_t cached_bytes = 24 << 20;
  // L2 easily holds this many rows of values.
  u32 nearby_rows = 1 << 15;
  // The merge sort ranks each key in every other tile of its segment if that takes no more searches than this.
  u64 most_tile_searches = 3'000'000;
};

}  // namespace psort::detail::gpu
