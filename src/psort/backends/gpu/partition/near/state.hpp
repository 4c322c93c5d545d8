// The sort for keys that are near their places, however many have moved. A tile of the input then feeds only a few
// buckets of the output, so one level with thousands of buckets is enough, and no key has to be scattered:
//
// 1. Group: a block groups the positions of a tile by bucket, and lists each such run with its bucket.
// 2. Finish: a block pulls the runs of a bucket in the order of the input, orders its keys, and writes the result.
//
// For integers that lie close together, such as bins, the buckets have one width of up to 256 values, which are counted
// out. They may then be of any length. Other keys have buckets between splitters, which are sorted as leaves.
//
// Keys that come from far away each make a run of their own. If a bucket gets too many runs or keys, the first step
// chooses a full sort instead. Nothing of the caller's has changed by then.
#pragma once

#include <psort/backends/gpu/keys/coders.hpp>
#include <psort/backends/gpu/partition/items.hpp>
#include <psort/backends/gpu/partition/sample/constants.hpp>
#include <psort/backends/gpu/plan/route.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu::near_sort {

inline constexpr u32 threads = 256;
inline constexpr u32 tile_items = 16;
inline constexpr u32 tile_length = threads * tile_items;
inline constexpr u32 most_runs = threads;
inline constexpr u32 widest_bits = 8;
inline constexpr u32 leaf_capacity = threads * sample_sort::leaf_items;
// The bins outside are buckets too, after all others: one for so many tiles.
inline constexpr u32 tiles_per_outside_bucket = 8;
// The lengths of so many buckets are also summed together, in several copies that share the atomics.
inline constexpr u32 summed_buckets = threads;
inline constexpr u32 copies_of_sums = 8;

struct bucket_map {
  u64 base;  // The code at which the first bucket starts.
  u32 values;
  u32 width_bits;
  u32 buckets;  // It is 0 if the keys are too far apart.

  // For codes from `low` to `low + range`.
  PSORT_FUNCTION static bucket_map of_widths(u64 low, u64 range, u32 count, u32 most_per_bucket, u32 most_buckets) {
    if (range >= count / 2) return {};
    const auto bits = static_cast<u32>(smaller(bit_width(most_per_bucket * (range + 1) / count | 1) - 1, widest_bits));
    const auto buckets = static_cast<u32>(range >> bits) + 1;
    return {low, static_cast<u32>(range) + 1, bits, buckets <= most_buckets ? buckets : 0};
  }
};

struct alignas(8) run {
  u32 first;  // Among the entries.
  u32 length;
};

// It is followed by the sums and the tallies. The survey clears them all, but for the map, which it sets.
struct control {
  bucket_map map;
  u32 tickets[2];
};

struct state : coders {
  integer_view keys;
  u32 count = 0;  // It stays 0 if the sort is not queued.
  decision* decided;
  integer_view starts;  // They exist if the keys are bins.
  u32 bins;
  u32 outside_buckets;
  u32 most_buckets;  // By width.
  u32 longest_bucket;

  control* shared;
  u32 sums_pitch;
  u32* sums;         // [copy][bucket / summed_buckets]
  u64* tallies;      // For each bucket: keys << 32 | runs.
  u32 zeroed_words;  // From the tickets on.
  run* runs;         // [bucket][most_runs]
  u32* entries;      // For each key: its position in the tile, and above that the low bits of its number.

  // If the buckets may lie between splitters: sorted samples, of which every `oversampling`-th is one.
  void* samples = nullptr;
  u32 leaves = 0;
  u32* sources;  // A word for each key.

  buffer input;  // Of the second step. What changes in place has been saved by then.
  buffer home;
  u32 payload_bytes;

  PSORT_FUNCTION u32 tiles() const { return divide_up(count, tile_length); }
};

inline constexpr u32 oversampling = 4;

void draw_samples(const launcher& launch, const state& given);
void group_tiles(const launcher& launch, const state& given, bool by_splitters);
void count_out_buckets(const launcher& launch, const state& given);
void sort_buckets_as_leaves(const launcher& launch, const state& given);

}  // namespace psort::detail::gpu::near_sort
