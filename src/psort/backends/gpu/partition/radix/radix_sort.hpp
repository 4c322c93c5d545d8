// A least-significant-digit radix sort, for any item (partition/items.hpp). Its time depends little on how the keys are
// distributed. It follows Onesweep (Adinets and Merrill, 2022), and runs in one launch of these phases:
//
// 1. One read of the keys counts the values of all digits (digit_map.hpp), and finds those that vary.
// 2. For each of those, a pass sorts each tile by that digit and writes each run of equal digits to its place. That
//    follows from the counts of the earlier tiles, which a tile looks back at while they are still running.
// 3. After passes by a prefix, the buckets are listed as leaves. A lone pass cannot work in place, so its result is
//    copied home; but whole integers that differ in only one digit follow from their counts, and are never moved.
// 4. If the keys are bins, their starts are searched.
#pragma once

#include <psort/backends/gpu/keys/coders.hpp>
#include <psort/backends/gpu/partition/radix/digit_map.hpp>
#include <psort/backends/gpu/partition/sample/state.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/route.hpp>

namespace psort::detail::gpu::radix_sort {

// The items of a thread come in batches of an odd length. With a power of two, runs of equal length would all start in
// one bank of shared memory.
inline constexpr u32 batch = 7;
inline constexpr u32 most_batches = 5;
inline constexpr u32 header_bytes = 512;
// A status of the look-back holds a place and a flag in 32 bits, and a position leaves room for a tile past the end.
inline constexpr u64 longest = (1U << 31) - (1U << 22);

// The survey sets the map, and clears the rest.
struct control {
  u32 counts[most_digits << widest_digit];  // [digit][value]
  u32 tickets[most_digits];                 // Of each pass.
  u64 phases;
  u32 varying;  // The bits in which the numbers of the keys differ.
  u32 model;    // The number of the first key.
  u32 has_key_outside;
  digit_map map;
};

struct shape {
  item_format format;
  tile_layout layout;
  u32 digit_bits;  // The most that there is room for.
  u32 count;
  u32 tile_length;
  u32 tiles;

  static shape of(const launcher& launch, item_format format, u64 count);
};

struct state : shape, coders {
  buffer input;
  buffer home;
  buffer spare[2];
  u64* statuses[2];  // [tile][pair of values], for the even and the odd passes.
  control* totals;

  u32* route;
  u32 routes;        // On which the kernel runs.
  u32 fallback;      // The route to take if a key is outside the window, or a bucket of elements too long for a leaf.
  index_check bins;  // If it exists, a key outside the window is a fault instead.
  bool has_signed_bins;
  integer_view starts;  // If they exist, they are searched at the end.
  u64 bin_count;

  // For a prefix. Two passes end in this buffer, and one in the first spare.
  buffer of_prefix;
  sample_sort::work_lists lists;
  u32 resumed_shares;  // Those of a phase of the sample sort.

  PSORT_FUNCTION const buffer& buckets_after(u32 passes) const { return passes == 1 ? spare[0] : of_prefix; }
};

template <class Word>
void run(const launcher& launch, const state& given);

inline constexpr u32 element_leaf_threads = 256;
// Finishes elements that went by a prefix (leaf/elements.cu).
void sort_element_leaves(const launcher& launch, const state& given);

}  // namespace psort::detail::gpu::radix_sort
