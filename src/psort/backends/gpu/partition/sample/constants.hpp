// The constants of the sample sort. Those that differ between devices are in tuning.hpp.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu::sample_sort {

// The most buckets into which a subarray is split. With more, a tile's keys of one bucket would fill less than a few
// memory sectors.
inline constexpr u32 max_buckets = 256;
// Ranking keys among up to this many buckets takes only half as many ballots.
inline constexpr u32 few_buckets = 16;

// The keys that each thread holds in the leaf sort. The number is odd, so that threads that each read their own
// consecutive keys use different banks of shared memory.
inline constexpr u32 leaf_items = 17;
inline constexpr u32 leaf_items_per_warp = leaf_items * warp_size;
// The bins for each thread in the leaf sort. Fewer cost more merging, and more cost more scanning. The number is odd
// for the same reason.
inline constexpr u32 leaf_bins = 11;
// If a bin has more keys than this, it is faster to place equal keys in their order than to sort them afterwards.
inline constexpr u32 full_bin = 48;
// A bin with more keys than this is overfull: settling it takes longer than the fallback sort. The exception is a leaf
// with fewer than most_mismatches mismatches in all, which are keys that differ from the first key of their bin.
inline constexpr u32 overfull_bin = 128;
inline constexpr u32 most_mismatches = 320;
// If up to this many bits vary within a leaf, radix passes are faster than merging.
inline constexpr int most_digit_bits = 40;
// One thread sorts a run of tied abbreviations of up to inserted_ties. A warp sorts a run of up to selected_ties, and
// gives up after most_tie_steps steps.
inline constexpr u32 inserted_ties = 12;
inline constexpr u32 selected_ties = 8 * warp_size;
inline constexpr int most_tie_steps = 32;

// A segment of up to short_limit keys is sorted by lanes of one warp, each of which holds up to lane_items keys.
inline constexpr u32 lane_items = 8;
inline constexpr u32 short_limit = lane_items * warp_size;

// A longer segment goes to the smallest block that holds it: one of these classes, or else a block of the partition.
inline constexpr int block_classes = 2;
PSORT_FUNCTION constexpr u32 class_threads(int block_class) { return block_class == 0 ? 64 : 256; }

// For the rank sort: the threads that share a row, which has a key for each lane of a warp, and the number of chunks
// that one warp searches side by side.
inline constexpr u32 small_threads = 256;
inline constexpr u32 small_searches = 4;
inline constexpr u32 listed_warps = 2;      // That share a row of a list. With so few, most rows run at once.
inline constexpr u32 chunk_threads = 1024;  // The most that sort a chunk, with up to 2 keys each.

inline constexpr u32 sample_items = 8;  // The samples that each thread draws.
inline constexpr u32 sample_run = 4;    // Samples come in runs of neighbouring keys, which cost one read from memory.
// Buckets of equal width are judged by this many samples each. Splitters are drawn from at least half as many.
inline constexpr u32 samples_per_bucket = 32;
inline constexpr u32 least_samples = 512;
// Each distinct value of a sample becomes a splitter if there are at most most_listed of them, and at most
// listed_per_leaf for each leaf's worth of keys.
inline constexpr u32 most_listed = max_buckets / 2 - 1;
inline constexpr u32 listed_per_leaf = 16;

// The keys that each thread of the partition holds at once. They must fit in 64 registers, and the block's keys in half
// of a processor's shared memory.
PSORT_FUNCTION constexpr u32 tile_items(std::size_t key_bytes, std::size_t payload_bytes, bool stable) {
  return key_bytes == 8 ? 10 : !stable ? 20 : payload_bytes == 8 ? 12 : 16;
}

// A tile of the unstable scatter consists of this many batches, each of tile_items keys for each thread.
inline constexpr u32 unstable_batches = 2;

inline constexpr u32 most_threads = 512;
inline constexpr u32 most_warps = most_threads / warp_size;

}  // namespace psort::detail::gpu::sample_sort
