// The arithmetic of the sample sort, in plain functions that also run on the host.
#pragma once

#include <cmath>
#include <psort/backends/gpu/partition/sample/constants.hpp>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu::sample_sort {

// Spreads the numbers 0 to `top` over `bins` bins, in order and as evenly as one multiplication can.
struct spread {
  u32 scale;
  u32 whole;  // It is 1 if every number has a bin of its own, and 0 otherwise.

  PSORT_FUNCTION static spread over(u32 top, u32 bins) {
    if (top < bins) return {0, 1};
    // The scale is rounded down by more than a float's error, so that the bin of `top` stays below `bins`.
    const float ratio = divide_roughly(static_cast<float>(bins), static_cast<float>(top) + 1.0F);
    return {static_cast<u32>(ratio * (0x1p32F - 0x1p12F)), 0};
  }

  PSORT_FUNCTION u32 operator()(u32 number) const { return multiply_high(number, scale) + number * whole; }
};

// Buckets of equal width. A code outside [low, low + width] goes to the first or the last bucket.
template <class Word>
struct linear_buckets {
  Word low;
  Word width;
  u32 dropped_bits;
  spread bins;

  // The extremes of the keys lie about one gap between samples beyond those of the sample. A margin of several gaps
  // keeps the keys out there from overfilling the outer buckets. If `guarded`, the outer buckets are reserved for far
  // outliers, since one of those would force all other keys of its leaf into one bin.
  PSORT_FUNCTION static linear_buckets around(Word lowest, Word highest, u32 samples, u32 buckets, bool guarded) {
    const Word margin =
        (highest - lowest) / samples * 6 + (guarded ? (highest - lowest) >> (bit_width(buckets - 2) - 1) : 0);
    const Word first = lowest - smaller(margin, lowest);
    const Word extent = highest + smaller(margin, ~highest) - first;
    // With more than 23 bits left, the scale would be so small a number that rounding it skews the buckets.
    const auto dropped = static_cast<u32>(larger(bit_width(extent) - 23, 0));
    return {first, extent, dropped, spread::over(static_cast<u32>(extent >> dropped), buckets)};
  }

  // Gives a bucket to each value in the range of a narrow sample, and to some values on either side.
  PSORT_FUNCTION static linear_buckets exact(Word lowest, Word highest, u32 buckets) {
    const Word first = lowest - smaller((buckets - 1 - (highest - lowest)) / 2, lowest);
    return {first, smaller(Word{buckets - 1}, ~first), 0, {0, 1}};
  }

  PSORT_FUNCTION u32 operator()(Word code) const {
    const Word offset = smaller(larger(code, low) - low, width);
    return bins(static_cast<u32>(offset >> dropped_bits));
  }

  PSORT_FUNCTION bool holds_one_value(u32 bucket) const {
    return bins.whole != 0 && (bucket > 0 || low == 0) && (bucket < width || low + width == ~Word{0});
  }
};

template <class Word>
PSORT_FUNCTION bool is_narrow(Word lowest, Word highest, u32 buckets) {
  return highest - lowest <= buckets - 3;
}

// Linear buckets need many more values than buckets. With fewer, splitters give frequent values buckets of their own.
template <class Word>
PSORT_FUNCTION bool is_wide_enough(Word lowest, Word highest, u32 buckets) {
  return highest - lowest >= 8 * buckets;
}

// Whether the fullest bucket's share of the sample is what chance alone could give: within six standard deviations.
PSORT_FUNCTION bool is_balanced(u32 fullest, u32 samples, u32 buckets) {
  const u32 mean = divide_up(samples, buckets);
  return fullest <= mean || (fullest - mean) * (fullest - mean) <= 36 * mean;
}

// Uneven buckets are good enough if the fullest is a small part of the subarray and fits a leaf with room to spare.
PSORT_FUNCTION bool fits_one_block(u32 fullest, u32 samples, u64 size, u32 capacity) {
  return fullest <= samples / 8 && size * (fullest + fullest / 8) <= u64{capacity} * samples;
}

// Estimates how many more copies a key has than it would among keys drawn evenly from all the `values` in its range.
// `repeats` is the number of samples that equal an earlier one, although a few may do so only in their hash.
PSORT_FUNCTION float copies_of_a_key(u64 size, float values, u32 samples, u32 repeats) {
  const auto all = static_cast<float>(samples);
  const auto again = static_cast<float>(larger(repeats, 4) - 4);
  // This estimates the fraction of the keys that equal a given one. It follows the number of equal pairs if few samples
  // repeat, and the number of distinct samples if most do.
  const float share = again / all * (2 - again / all) / (all - again) - 1.25F / values;
  return larger(share, 0.0F) * static_cast<float>(size);
}

// Chooses the number of buckets of equal width. At the first level nothing is known of the density, so a bucket is
// meant to fill half a leaf. At deeper levels a subarray is a narrow and nearly flat slice of the distribution, so a
// bucket is meant to be five standard deviations short of a leaf. That margin is wider where keys come in copies. A
// subarray that needs two levels splits its buckets between them, since a pass slows down as its writes get shorter.
PSORT_FUNCTION u32 linear_bucket_count(u64 size, u32 capacity, float copies, bool first_level) {
  const auto margin = [&](float clump) {
    return static_cast<u32>(smaller(5.2F * std::sqrt(static_cast<float>(capacity) * clump), 0.75F * capacity));
  };
  const u64 least_leaves = divide_up(size, capacity - margin(1));
  const u64 leaves = divide_up(size, capacity - margin(1 + copies));
  if (least_leaves <= max_buckets)
    return static_cast<u32>(smaller(larger(leaves, first_level ? divide_up(size, capacity / 2) : 0), max_buckets));
  u32 buckets = max_buckets;
  if (least_leaves > max_buckets * max_buckets) return buckets / 2;
  // Keys with this many copies get a bucket each at the next level, provided that its subarrays have few enough of
  // them.
  const bool lists_next = copies * listed_per_leaf >= 0.8F * capacity;
  const u64 least = lists_next ? size / static_cast<u64>(copies) / (most_listed * 2 / 3) : 0;
  while (u64{buckets - 16} * (buckets - 16) >= leaves && buckets - 16 >= least) buckets -= 16;
  return buckets;
}

// The number of buckets between splitters is a power of two, as the search tree needs. It is at least 4, so that a
// repeated splitter can enclose its value.
PSORT_FUNCTION u32 searched_bucket_count(u64 size, u32 capacity) {
  return power_of_two_at_least(static_cast<u32>(larger(smaller(divide_up(size, capacity / 2), max_buckets), 4)));
}

// Returns whether each of a sample's few `values`, and each gap between them, should get a bucket of its own.
PSORT_FUNCTION bool lists_values(u32 values, u64 size, u32 capacity) {
  return values <= most_listed && u64{values} * capacity <= size * listed_per_leaf;
}

// Long tiles make long contiguous writes. But if an array has too few long tiles to occupy all blocks, short ones are
// faster.
PSORT_FUNCTION u32 tile_length(u64 count, u32 blocks, u32 warp_share, u32 longest) {
  const u64 rounds = divide_up(count, u64{blocks} * longest);
  return rounds > 4 ? longest : static_cast<u32>(round_up(divide_up(count, rounds * blocks), warp_share));
}

PSORT_FUNCTION u32 sample_count(u32 searched_buckets, u32 threads) {
  return smaller(larger(searched_buckets * samples_per_bucket, least_samples), threads * sample_items);
}

inline constexpr u32 high_half_weight = 0x27d4eb2f;

template <class Word>
PSORT_FUNCTION u32 scrambled(Word word) {
  u32 hash = (static_cast<u32>(word) + static_cast<u32>(u64{word} >> 32) * high_half_weight) * 0x9e3779b1U;
  hash = (hash ^ hash >> 15) * 0x85ebca6bU;
  return (hash ^ hash >> 13) * 0xc2b2ae35U;
}

// Returns where a run of samples starts. The subarray is cut into `samples` equal strata, a power of two of them, and
// each has one run at a random place. So sorted input is sampled as well as shuffled input is.
PSORT_FUNCTION u64 sample_position(u64 size, u32 samples, u32 sample, u32 seed) {
  const u32 hash = scrambled(sample + seed);
  const int bits = bit_width(samples) - 1;
  return (size * sample >> bits) +
         multiply_high(hash, static_cast<u32>(smaller((size >> bits) - (sample_run - 1), ~u32{0})));
}

// Bucket b holds the codes from splitter b up to splitter b + 1. A splitter that repeats the one before it moves up by
// one, which leaves a bucket that holds only that value and so needs no more sorting.
template <class Word>
PSORT_FUNCTION Word separate(Word before, Word splitter) {
  return splitter == before && splitter != ~Word{0} ? splitter + 1 : splitter;
}

// The first splitter must be 0.
template <class Word>
PSORT_FUNCTION bool holds_one_value(const Word* splitters, u32 bucket, u32 buckets) {
  return splitters[bucket] == (bucket + 1 < buckets ? splitters[bucket + 1] - 1 : ~Word{0});
}

// Returns which splitter belongs at a node of the search tree. The tree is stored breadth first, with the root at node
// 1. The nodes of one level are thus neighbours, which spares the search most bank conflicts.
PSORT_FUNCTION u32 splitter_at_node(u32 node, u32 buckets) {
  const int level = bit_width(node) - 1;
  return (2 * (node - (1U << level)) + 1) * (buckets >> (level + 1));
}

// In the leaf sort, one 32-bit word stands for a key. It holds as many leading bits of (code - lowest) as fit beside
// the key's index.
struct abbreviation {
  u32 index_bits;
  u32 dropped_bits;  // If this is not 0, keys whose abbreviations tie must still be compared.
  u32 top;

  template <class Word>
  PSORT_FUNCTION static abbreviation of(Word width, u32 count) {
    const auto index_bits = static_cast<u32>(bit_width(count - 1));
    const auto dropped = static_cast<u32>(larger(bit_width(width) + static_cast<int>(index_bits) - 32, 0));
    return {index_bits, dropped, static_cast<u32>(width >> dropped) << index_bits | ((1U << index_bits) - 1)};
  }

  template <class Word>
  PSORT_FUNCTION u32 operator()(Word offset, u32 index) const {
    return (static_cast<u32>(offset >> dropped_bits) << index_bits) + index;
  }
  PSORT_FUNCTION u32 index_mask() const { return (1U << index_bits) - 1; }
};

// Chooses the chunks of the rank sort. Sorting them costs more as they get longer, and searching as they get more
// numerous.
PSORT_FUNCTION u32 chunk_length(u32 count, u32 longest_lone_chunk) {
  if (count <= longest_lone_chunk) return power_of_two_at_least(larger(count, warp_size));
  return count <= 16384 ? 512 : count <= 32768 ? 1024 : 2048;
}

// The most that one level can need, whatever the keys. The limits hold because the subarrays are disjoint and each is
// longer than `capacity`.
struct level_limits {
  u64 subarrays;
  u64 tiles;
  u64 leaves;

  static level_limits of(u64 count, u32 capacity, u32 tile) {
    const u64 subarrays = count / (capacity + 1);
    // A subarray uses the most buckets if each of its values gets one. A long bucket of one value is cut into full
    // leaves.
    return {subarrays, count / tile + subarrays,
            (2 * listed_per_leaf + 1) * divide_up(count, capacity) + 2 * subarrays + 1};
  }
};

}  // namespace psort::detail::gpu::sample_sort
