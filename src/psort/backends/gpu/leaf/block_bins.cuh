// The first attempt of the leaf sort (block_sort.cuh): a bucket sort of a leaf's 32-bit words in shared memory.
//
// A counting pass puts each word into one of about as many bins as there are words. After that, only words of the same
// bin can be out of order. Small sorting networks (Batcher, "Sorting networks and their applications", 1968) on
// overlapping windows then "settle" the bins, that is, they put those words in order:
//
//   stage    | . . . . . . . . | . . . . . . . . | . . .      each thread sorts its 17 words,
//                    | . . . . . . . . | . . . . . . . .      then merges across the boundary, until nothing moves
//
// Copies of one key all fall into one bin, so they are placed in nearly their final order to begin with. If a bin is
// overfull with different keys, the sorts of block_fallback.cuh take over.
#pragma once

#include <psort/backends/gpu/block/ranking.cuh>
#include <psort/backends/group/thread_network.hpp>

namespace psort::detail::gpu::sample_sort {

// A thread's share of the leaf. A warp that lies past the last key has no work, but still joins the barriers.
struct leaf_share : striped<leaf_items> {
  PSORT_DEVICE leaf_layout layout() const { return {block_size()}; }
  PSORT_DEVICE u32* stage() const { return shared_at<u32>(layout().stage()); }
  PSORT_DEVICE u32 warps() const { return divide_up(count, leaf_items_per_warp); }

  // The counters of the bins use the stage's memory until the words are written there.
  PSORT_DEVICE void clear_bins() const {
    u32* bins = stage() + striped<leaf_bins>{}.own();
    PSORT_UNROLL
    for (u32 b = 0; b < leaf_bins; ++b) bins[b * warp_size] = 0;
  }
};

struct ascending_words {
  PSORT_DEVICE void order(u32& a, u32& b) const {
    const u32 low = smaller(a, b);
    b = larger(a, b);
    a = low;
  }
};

// Turns the count of each bin into its start, and returns the largest count. It ends with a barrier.
PSORT_DEVICE u32 scan_bins(const leaf_share& leaf) {
  u32* bins = leaf.stage() + thread_index() * leaf_bins;
  u32 counts[leaf_bins] = {};
  u32 total = 0;
  u32 fullest = 0;
  if (leaf.busy()) {
    PSORT_UNROLL
    for (u32 b = 0; b < leaf_bins; ++b) {
      counts[b] = bins[b];
      total += counts[b];
      fullest = larger(fullest, counts[b]);
    }
  }
  u32* fullest_of_warp = shared_at<u32>(warp_size * sizeof(u32));
  fullest = warp_max(fullest);
  if (lane_index() == 0) fullest_of_warp[warp_index()] = fullest;
  u32 start = block_exclusive_sum(total, shared_at<u32>(0));
  fullest = warp_max(lane_index() < warp_count() ? fullest_of_warp[lane_index()] : 0);
  if (leaf.busy()) {
    PSORT_UNROLL
    for (u32 b = 0; b < leaf_bins; ++b) {
      bins[b] = start;
      start += counts[b];
    }
  }
  sync_block();
  return fullest;
}

// If Split is 0, this sorts the window. Otherwise it merges the two sorted parts that meet at position Split.
template <int Split>
PSORT_DEVICE void settle_window(u32* window) {
  u32 words[leaf_items];
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) words[i] = window[i];
  if constexpr (Split == 0) {
    group::sort_registers(words, ascending_words{});
  } else {
    group::merge_registers<Split>(words, ascending_words{});
  }
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) window[i] = words[i];
}

PSORT_DEVICE bool is_in_order(const u32* window) {
  bool ordered = true;
  PSORT_UNROLL
  for (u32 i = 1; i < leaf_items; ++i) ordered &= window[i - 1] <= window[i];
  return ordered;
}

// Sorts the words within their bins. A word moves by about one window in each round, so the number of rounds is
// limited, and the result is false if they did not suffice.
PSORT_DEVICE bool settle_bins(const leaf_share& leaf, u32 fullest) {
  constexpr int half = (leaf_items + 1) / 2;
  u32* window = leaf.stage() + thread_index() * leaf_items;
  const bool has_next = (thread_index() + 1) * leaf_items < leaf.count;
  const bool has_words = thread_index() * leaf_items < leaf.count;
  if (has_words && (fullest <= overfull_bin || !is_in_order(window))) settle_window<0>(window);
  sync_block();
  for (u32 rounds_left = 2 * most_mismatches / leaf_items;; --rounds_left) {
    if (has_next && window[leaf_items - 1] > window[leaf_items]) settle_window<leaf_items - half>(window + half);
    sync_block();
    if (fullest <= half) return true;  // Every bin lay within one of the two windows.
    const bool disordered = has_words && window[half - 1] > window[half];
    if (!sync_block_any(disordered)) return true;
    if (rounds_left == 0) return false;
    if (disordered) settle_window<half>(window);
    sync_block();
  }
}

// After the scan, the low half of a bin's counter holds its start. The high half is free to mark its first key.
struct scanned_bin {
  u16 start;
  u16 mark;
};

// Returns whether the overfull bins hold mostly copies of their first key, judging by the 16 bits of each word above
// `shift`. Each of `places` is rank << 16 | bin. It ends with a barrier.
PSORT_DEVICE bool overfull_bins_hold_copies(const leaf_share& leaf, const u32 (&words)[leaf_items], u32 shift,
                                            const u32 (&places)[leaf_items]) {
  auto* bins = reinterpret_cast<scanned_bin*>(leaf.stage());
  leaf.for_each_key([&](int i) {
    if (places[i] <= 0xffff) bins[places[i]].mark = static_cast<u16>(words[i] >> shift);
  });
  sync_block();
  u32 mismatches = 0;
  u32 deepest = 0;
  if (leaf.busy()) {
    PSORT_UNROLL
    for (u32 i = 0; i < leaf_items; ++i) {
      const u32 mark = bins[places[i] & 0xffff].mark;
      const u32 place = (((mark << shift) ^ words[i]) & (0xffffU << shift)) != 0 ? places[i] : 0;
      mismatches += place >= leaf_items << 16 ? 1 : 0;
      deepest = larger(deepest, place);
    }
  }
  // A single mismatch deep in a long bin may have far to move, so it alone rules out settling.
  return block_sum(deepest >> 16 > 2 * most_mismatches ? most_mismatches : mismatches, shared_at<u32>(0)) <
         most_mismatches;
}

// The warps draw their places one after the other. That leaves each bin in the order of the indices, except among the
// lanes of one atomic instruction. Only speed depends on that order, since the bins are settled afterwards anyway.
PSORT_DEVICE void place_in_turn(const leaf_share& leaf, u32 (&places)[leaf_items]) {
  // A warp that runs alone is slow, so it does nothing in its turn but the atomics. Registers that hold no key
  // increment a counter past the bins.
  const u32 stage = shared_address(leaf.stage());
  const int left = recomputed(static_cast<int>(leaf.count - leaf.own()));
  PSORT_UNROLL
  for (int i = 0; i < static_cast<int>(leaf_items); ++i) {
    const u32 bin = i * warp_size < left ? places[i] & 0xffff : block_size() * leaf_bins + lane_index();
    places[i] = stage + bin * sizeof(u32);
  }
  const auto wait_for = [](u32 turns) {
    PSORT_NO_UNROLL
    for (; turns > 0; --turns) sync_block_anywhere();
  };
  const u32 turn = smaller(warp_index(), leaf.warps() - 1);
  wait_for(turn);
  PSORT_UNROLL
  for (u32& place : places) place = increment_shared(place);
  wait_for(leaf.warps() - 1 - turn);
  PSORT_UNROLL
  for (u32& place : places) place &= 0xffff;
}

// Tries to leave the words sorted in the stage, and returns whether it did. No word may exceed `top`, and the bins must
// be clear. After a failure the stage still has all the words, in any order, unless Indexed.
template <bool Indexed>
PSORT_DEVICE bool sort_by_bins(const leaf_share& leaf, const u32 (&words)[leaf_items], u32 top, u32 index_bits) {
  const u32 bins = leaf.warps() * warp_size * leaf_bins;
  const spread bin_of = spread::over(top, bins);
  u32* stage = leaf.stage();
  u32 places[leaf_items] = {};  // At first, each is rank << 16 | bin.
  leaf.for_each_key([&](int i) {
    const u32 bin = bin_of(words[i]);
    PSORT_ASSERT(bin < bins);
    places[i] = (atomic_add(&stage[bin], 1) << 16) + bin;
  });
  sync_block();
  const u32 fullest = scan_bins(leaf);
  const bool overfull = fullest > overfull_bin && bin_of.whole == 0;
  // If the last overfull leaf held copies, this one most likely does too, and the test is skipped.
  bool* had_copies = shared_at<bool>(copies_offset);
  const auto only_copies = [&] { return *had_copies || overfull_bins_hold_copies(leaf, words, index_bits, places); };
  const bool may_settle = Indexed || !overfull || only_copies();
  // A bin that spans fewer values than this holds the words of only a warp or two, and gains nothing from turns.
  if (Indexed && (overfull || (fullest > full_bin && top > bins * 2 * leaf_items_per_warp))) {
    if (overfull && !only_copies()) return false;
    place_in_turn(leaf, places);
  } else if (leaf.busy()) {
    PSORT_UNROLL
    for (u32& place : places) place = (place >> 16) + reinterpret_cast<const scanned_bin*>(stage)[place & 0xffff].start;
  }
  sync_block();
  leaf.for_each_key([&](int i) {
    PSORT_ASSERT(places[i] < leaf.count);
    stage[places[i]] = words[i];
  });
  if (leaf.count + thread_index() < round_up(leaf.count, leaf_items)) stage[leaf.count + thread_index()] = ~0U;
  sync_block();
  const bool sorted = bin_of.whole != 0 || (may_settle && settle_bins(leaf, fullest));
  if (overfull && thread_index() == 0) *had_copies = sorted;
  return sorted;
}

}  // namespace psort::detail::gpu::sample_sort
