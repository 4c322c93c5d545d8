// The sizes at which the GPU backend changes its method. These were measured on an H100, and
// src/runtime/device_tuning.cpp fits them to each device. Counts are of keys.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu {

struct tuning {
  // A block of the sample sort has 512 threads if it then needs no more shared memory than this, and otherwise 256.
  std::size_t shared_bytes = 226 << 10;
  // The threads in a block of the radix sort: 256 to 512, or 0 if shared memory has no room for its tile.
  u32 radix_threads = 512;
  // Limits a leaf to fewer keys than such a block could sort. It must be at least 512.
  u32 longest_leaf = ~0U;
  // Longer arrays are partitioned. It must be at least the longest leaf.
  u32 longest_rank_sort = 49152;
  // One block sorts so many keys by itself, without temporary memory. It must be at most 2048.
  u32 longest_lone_chunk = 1024;
  // The fewest keys for each block of the sample sort. More blocks would only make the ends of its phases slower.
  u32 least_block_share = 2048;
  // From this length on, floats without values first try the unstable kernel, which costs a launch.
  u64 least_for_unstable = 1 << 22;
  // Below this, widening 1- and 2-byte keys for a sort in one launch beats the dozen launches of the toolkit's sort.
  u64 least_for_vendor = 1 << 17;
  // Below this, finding the ranges of a tuple's parts costs more than it saves.
  u64 least_to_narrow = 1 << 21;
  // Below these three, a sort takes little longer than the attempt to avoid it by dense sums, the hash fold or a
  // threshold.
  u64 least_for_dense = 1 << 18;
  u64 least_for_tables = 1 << 21;
  u64 least_for_threshold = 1 << 21;
  // The most tiles whose totals a tile of a fold reads. It must be at most the threads of a block.
  u32 fold_round = 256;
  // The samples of a selection. They must be a multiple of 256, and few enough to sort in one short launch.
  u32 threshold_samples = 32768;
  // The chunks must be long enough that each level of a selection makes a row many times shorter.
  u32 shortest_selection_chunk = 1024;
  // HIP counts the threads of a grid in 32 bits.
  u64 most_grid_threads = ~u32{0};
  // A whole array is first surveyed if it weighs this much, where a key weighs its own bytes, three times those of its
  // payload, and twice those of its other values. Below, the launches of the methods that are not chosen cost shuffled
  // keys more than a twentieth.
  u64 least_weight_to_split = 250'000'000;
  u64 least_weight_for_radix = 24'000'000;
  // Binning is what a time step does, so it is worth a look at the order sooner.
  u64 least_weight_to_split_bins = 64'000'000;
  // From this length on, two radix passes by a prefix are faster than the levels of the sample sort.
  u64 least_for_prefix = 1 << 23;
  // Keys without a payload gain from the radix sort only while they stay in L2.
  u64 longest_bare_radix = 3'000'000;
  // If the split sort expects more outliers than this, it sorts them with the sample sort and not the rank sort.
  u32 most_ranked_outliers = 1 << 17;
  // The most bytes of elements in a tile of the split sort's merge. Several blocks must fit on a processor.
  u32 merge_tile_bytes = 16 << 10;
  // This much data stays in L2 from one kernel to the next.
  std::size_t cached_bytes = 24 << 20;
  // L2 easily holds this many rows of values.
  u32 nearby_rows = 1 << 15;
  // The merge sort ranks each key in every other tile of its segment if that takes no more searches than this.
  u64 most_tile_searches = 3'000'000;
};

}  // namespace psort::detail::gpu
