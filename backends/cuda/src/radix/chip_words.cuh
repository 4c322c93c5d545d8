// Sorting the 32-bit words of one piece in a block's shared memory.
//
// Counting drops each word into one of about as many bins as there are words. Only words of one bin can then be out
// of order, and small networks on overlapping windows settle those:
//
//   stage    | . . . . . . . . | . . . . . . . . | . . .      each thread sorts its 17 words,
//                    | . . . . . . . . | . . . . . . . .      then merges across the boundary, until nothing moves
//
// Where the bins are too crowded for that, radix passes take over.
#pragma once

#include <psort/backends/group/thread_network.hpp>

#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

// A thread's view of the piece. Warps past the keys only keep the barriers.
struct chip : striped<chip_items> {
  PSORT_DEVICE chip_layout layout() const { return {blockDim.x}; }
  PSORT_DEVICE u32* stage() const { return shared_at<u32>(layout().stage()); }
  PSORT_DEVICE u32 warps() const { return divide_up(count, chip_items_per_warp); }

  // The bins lie where the words will.
  PSORT_DEVICE void clear_bins() const {
    u32* bins = stage() + striped<chip_bins>{}.own();
    PSORT_UNROLL
    for (u32 b = 0; b < chip_bins; ++b) bins[b * warp_size] = 0;
  }
};

struct ascending_words {
  PSORT_DEVICE void order(u32& a, u32& b) const {
    const u32 low = smaller(a, b);
    b = larger(a, b);
    a = low;
  }
};

// Turns the counts into starts and returns the largest. Ends with a barrier.
PSORT_DEVICE u32 scan_bins(const chip& piece) {
  u32* bins = piece.stage() + thread_index() * chip_bins;
  u32 counts[chip_bins] = {};
  u32 total = 0;
  u32 fullest = 0;
  if (piece.busy()) {
    PSORT_UNROLL
    for (u32 b = 0; b < chip_bins; ++b) {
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
  if (piece.busy()) {
    PSORT_UNROLL
    for (u32 b = 0; b < chip_bins; ++b) {
      bins[b] = start;
      start += counts[b];
    }
  }
  __syncthreads();
  return fullest;
}

// Sorts the window if Split is 0, and else merges its two sorted parts.
template <int Split>
PSORT_DEVICE void settle_window(u32* window) {
  u32 words[chip_items];
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) words[i] = window[i];
  if constexpr (Split == 0) {
    group::sort_registers(words, ascending_words{});
  } else {
    group::merge_registers<Split>(words, ascending_words{});
  }
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) window[i] = words[i];
}

PSORT_DEVICE void settle_bins(const chip& piece, u32 fullest) {
  constexpr int half = (chip_items + 1) / 2;
  u32* window = piece.stage() + thread_index() * chip_items;
  const bool has_next = (thread_index() + 1) * chip_items < piece.count;
  const bool has_words = thread_index() * chip_items < piece.count;
  if (has_words) settle_window<0>(window);
  __syncthreads();
  for (;;) {
    if (has_next && window[chip_items - 1] > window[chip_items]) settle_window<chip_items - half>(window + half);
    __syncthreads();
    if (fullest <= half) return;  // Every bin lay within one of the two windows.
    const bool disordered = has_words && window[half - 1] > window[half];
    if (__syncthreads_or(disordered) == 0) return;
    if (disordered) settle_window<half>(window);
    __syncthreads();
  }
}

// Leaves the words, none above `top`, sorted in the stage. The bins must be clear. Returns false, with the stage free
// to be written, if they are too crowded.
PSORT_DEVICE bool sort_by_bins(const chip& piece, const u32 (&words)[chip_items], u32 top) {
  const spread bin_of = spread::over(top, piece.warps() * warp_size * chip_bins);
  u32* stage = piece.stage();
  u32 places[chip_items] = {};  // At first, rank << 16 | bin.
  piece.for_each_key([&](int i) {
    const u32 bin = bin_of(words[i]);
    places[i] = (atomicAdd(&stage[bin], 1) << 16) + bin;
  });
  __syncthreads();
  const u32 fullest = scan_bins(piece);
  if (fullest > crowded_bin && bin_of.whole == 0) return false;
  if (piece.busy()) {
    PSORT_UNROLL
    for (u32& place : places) place = (place >> 16) + stage[place & 0xffff];
  }
  __syncthreads();
  piece.for_each_key([&](int i) { stage[places[i]] = words[i]; });
  if (piece.count + thread_index() < round_up(piece.count, chip_items)) stage[piece.count + thread_index()] = ~0U;
  __syncthreads();
  if (bin_of.whole == 0) settle_bins(piece, fullest);
  return true;
}

// Sorts the stage stably by the low `bits` of `number(word)`, a digit a pass. Each thread has just written its own
// positions.
template <class Number>
PSORT_DEVICE void sort_by_digits(const chip& piece, int bits, const Number& number) {
  u32* stage = piece.stage();
  u32* counts = stage + warp_index() * chip_items_per_warp;  // While the warp's words are in its registers.
  PSORT_NO_UNROLL
  for (int shift = 0; shift < bits; shift += 8) {
    u32 words[chip_items] = {};
    u32 ranked[chip_items] = {};  // rank << 8 | digit
    if (piece.busy()) {
      piece.load(words, stage);
      __syncwarp();
      clear_warp_counts(counts);
      PSORT_UNROLL
      for (u32 i = 0; i < chip_items; ++i) ranked[i] = static_cast<u32>(number(words[i]) >> shift) % max_buckets;
      rank_stably(ranked, piece, counts);
    }
    __syncthreads();
    scan_counts(stage, piece.warps(), chip_items_per_warp, divide_up(max_buckets, blockDim.x));
    __syncthreads();
    if (piece.busy()) {
      PSORT_UNROLL
      for (u32& entry : ranked) entry = (entry >> 8) + counts[entry % max_buckets];
    }
    __syncthreads();
    piece.for_each_key([&](int i) { stage[ranked[i]] = words[i]; });
    __syncthreads();
  }
}

// Orders each run of sorted surrogates that differ only in their index, by `number(index)`. Such runs are rare and
// short unless the keys cluster; returns false if one took too many moves.
template <class Number>
PSORT_DEVICE bool settle_ties(const chip& piece, u32 index_mask, const Number& number) {
  u32* stage = piece.stage();
  u32* ties = shared_at<u32>(piece.layout().ties());  // Bit i of entry t: word 17 t + i ties with the one before.
  const u32 first = thread_index() * chip_items;
  u32 tied = 0;
  if (first < piece.count) {
    u32 before = first > 0 ? stage[first - 1] : ~stage[0];
    PSORT_UNROLL
    for (u32 i = 0; i < chip_items; ++i) {
      const u32 word = stage[first + i];
      if ((word ^ before) <= index_mask) tied |= 1U << i;
      before = word;
    }
    tied &= (1U << smaller(piece.count - first, chip_items)) - 1;
  }
  ties[thread_index()] = tied;
  __syncthreads();

  int moves_left = 4 * chip_items;
  const u32 continued = thread_index() > 0 ? ties[thread_index() - 1] >> (chip_items - 1) : 0;
  for (u32 seconds = tied & ~(tied << 1 | continued); seconds != 0 && moves_left > 0; seconds &= seconds - 1) {
    const u32 head = first + __ffs(static_cast<int>(seconds)) - 2;
    u32 next = head + 1;
    do {
      const u32 word = stage[next];
      const auto key = number(word & index_mask);
      u32 place = next;
      for (; place > head && key < number(stage[place - 1] & index_mask); --place, --moves_left)
        stage[place] = stage[place - 1];
      stage[place] = word;
      ++next;
    } while (moves_left > 0 && next < piece.count && (ties[next / chip_items] >> (next % chip_items) & 1) != 0);
  }
  return __syncthreads_or(moves_left <= 0) == 0;
}

}  // namespace psort::detail::cuda::radix
