// What the kernels of the sample sort share: the arrays and the lists of work.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/keys/coders.hpp>
#include <psort/backends/gpu/partition/items.hpp>
#include <psort/backends/gpu/partition/sample/planning.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/key_type.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/block/collectives.cuh>
#endif

namespace psort::detail::gpu::sample_sort {

struct no_payload {};

// Stable is false only where ties cannot be told apart. That needs keys without a payload, which are either integers or
// floats among which there is neither a negative zero nor a NaN.
template <class Word, class Payload, bool Stable>
struct item_kind {
  using word = Word;
  using payload = Payload;
  static constexpr bool stable = Stable;
  static constexpr std::size_t payload_bytes = std::is_same_v<Payload, no_payload> ? 0 : sizeof(Payload);
  // Whether the leaf sort needs abbreviations with an index. If not, it sorts the codes themselves.
  static constexpr bool indexed = Stable || sizeof(Word) == 8;
  static constexpr int items = tile_items(sizeof(Word), payload_bytes, Stable);
};

// The buffer that a level reads.
enum class source : u8 { input, spare, home };

// A range that one block handles in shared memory: a leaf or a tile.
struct short_range {
  u64 packed;

  PSORT_FUNCTION static short_range of(u64 first, u64 count, source in = source::input) {
    PSORT_ASSERT(count <= 0xffff && first < u64{1} << 46);
    return {first << 18 | static_cast<u64>(in) << 16 | count};
  }
  PSORT_FUNCTION u64 first() const { return packed >> 18; }
  PSORT_FUNCTION source in() const { return static_cast<source>(packed >> 16 & 3); }
  PSORT_FUNCTION u32 count() const { return static_cast<u32>(packed & 0xffff); }
};

// A range that is too long to be a leaf, and is partitioned.
struct subarray {
  u64 first;
  u64 size;
  u32 first_tile;
};

// How the keys of a subarray map to its buckets. It is decided from a sample.
struct bucket_rule {
  u64 low;
  u64 width;
  u32 dropped_bits;
  u32 scale;
  u32 whole;
  u16 buckets;
  u16 searched;  // Whether a key is searched among splitters. If not, the buckets have equal widths.

  template <class Word>
  PSORT_FUNCTION linear_buckets<Word> linear() const {
    return {static_cast<Word>(low), static_cast<Word>(width), dropped_bits, {scale, whole}};
  }
};

// All that the scatter needs to know of a tile, so that one read fetches it.
struct alignas(16) tile {
  bucket_rule rule;
  short_range keys;
  u32 index;
  u32 subarray;
  u32 block;        // The share that counted this tile.
  u32 first_block;  // The share that counted the first tile of the subarray.
};

struct list_counters {
  u32 length;
  u32 drawn;
};

// The lists of subarrays alternate between two sides, so that the next level's can be written while this level's is
// read.
struct counters {
  u32 failed = 0;
  list_counters classes[block_classes] = {};
  list_counters leaves = {};
  u32 next_tile = 0;
  // Set if the unstable attempt to sort floats met keys that can be equal and yet differ in their bits.
  u32 ambiguous = 0;
  // Each is subarrays << 32 | tiles. One atomic reserves both, so the tiles are in the order of their subarrays.
  u64 subarrays[2] = {};
  u64 phases[2] = {};  // The counters of phases.cuh, for the first attempt and the second.
};

struct work_lists {
  counters* counts;
  short_range* classes[block_classes];
  short_range* leaves;
  subarray* subarrays[2];
  u32 capacity;  // The most keys in a leaf.
  u32 tile_length;
  u32 leaves_per_level;  // The most that a level can add. The list has room for twice as many.

#ifdef PSORT_COMPILES_KERNELS
  PSORT_DEVICE void add_subarray(int side, u64 first, u64 size, u64 room = ~u64{0}) const {
    PSORT_ASSERT(size > capacity);
    const u64 place = atomic_add(&counts->subarrays[side], u64{1} << 32 | divide_up(size, tile_length));
    if (place >> 32 < room) subarrays[side][place >> 32] = {first, size, static_cast<u32>(place)};
  }
#endif
};

struct arrays : coders {
  buffer input;
  buffer home;  // The buffer for the result, which is often the input.
  buffer spare;
  bool wants_keys;  // It is false for argsort.
  guard allowed;
  bool numbers_in_segments = false;  // An index counts from the start of its segment, which must not be partitioned.

  PSORT_FUNCTION buffer at(source in) const { return in == source::input ? input : in == source::spare ? spare : home; }
};

struct partition_state {
  arrays data;
  work_lists lists;
  u32 seed;
  u32 shares;           // Of each phase.
  bool whole;           // The first level has one subarray, the whole array, which is not listed.
  bool second_attempt;  // The kernel runs only if the unstable attempt found the keys ambiguous.
  bucket_rule* rules;
  void* splitters;  // [subarray][bucket]
  u64* starts;      // [subarray][bucket]: first the sizes of the buckets, and then their starts.
  tile* tiles;
  // [tile][bucket]: in an unstable sort, the tile's own count. In a stable one, the count of the subarray's earlier
  // tiles that the same block counted.
  u32* tile_counts;
  // [block][bucket]: first the count of the block's last subarray, and then its sum over the earlier blocks.
  u64* block_counts;
  // The bucket of each key that was searched among splitters, so that the search is made only once.
  u8* buckets;
};

inline constexpr u32 phases_per_level = 4;

// The level that a block works on, and its share of that.
struct level {
  u32 depth;
  u32 subarrays;
  u32 tiles;
  u32 tiles_per_block;
  bool sorts_leaves;
  u32 leaves;
  u32 phase;
  u32 share;

  PSORT_FUNCTION int side() const { return static_cast<int>(depth % 2); }
  PSORT_FUNCTION source from() const { return depth == 0 ? source::input : side() == 1 ? source::spare : source::home; }
  PSORT_FUNCTION source to() const { return side() == 1 ? source::home : source::spare; }
};

struct rank_sort_state {
  arrays data;
  void* codes;  // Those of the sorted chunks, or null if the keys are one chunk.
  u32 chunk;
  const u32* length;  // If not null, only so many keys are sorted.

  PSORT_FUNCTION u32 count() const { return length != nullptr ? *length : static_cast<u32>(data.allowed.parts.length); }
  // A list that is at most half full leaves enough blocks for chunks of half the length.
  PSORT_FUNCTION u32 chunk_for(u32 count) const {
    return codes != nullptr && count <= data.allowed.parts.length / 2 ? chunk / 2 : chunk;
  }
};

// The kernels for one kind of item.
struct kernel_set {
  void (*sort_chunks)(rank_sort_state);
  void (*merge_chunks)(rank_sort_state);
  void (*merge_listed_chunks)(rank_sort_state);  // For a payload of 4 bytes.
  void (*leaves)(arrays, const short_range* list, list_counters* counts);
  void (*partition)(partition_state);
  u32 tile_items;  // The most keys of a tile for each thread.
  u32 batch_items;
  std::size_t (*leaf_bytes)(u32 threads);
  std::size_t (*partition_bytes)(u32 threads);
};

template <class Word, class Payload, bool Stable>
kernel_set kernels_for();

}  // namespace psort::detail::gpu::sample_sort
