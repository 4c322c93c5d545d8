// Sorting a piece whose keys crowd the bins, in a time that does not depend on their distribution: by radix passes if
// few bits vary, and else by merging.
#pragma once

#include <psort/backends/group/merge_path.hpp>

#include "radix/chip_words.cuh"

namespace psort::detail::cuda::radix {

// Sorts the stage stably by the low `bits` of `number(word)`, a digit a pass. Each thread must see what stands
// in its own positions.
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

// Sorts a thread's consecutive words, of which the first `count` are real.
template <class Number>
PSORT_DEVICE void sort_own_words(u32* own, u32 count, const Number& number) {
  using key = decltype(number(0));
  key keys[chip_items];
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) keys[i] = i < count ? number(own[i]) : ~key{0};
  u32 ranks[divide_up(chip_items, 4)] = {};  // A byte each.
  PSORT_UNROLL
  for (u32 i = 1; i < chip_items; ++i) {
    PSORT_UNROLL
    for (u32 j = 0; j < i; ++j) {
      if (keys[i] < keys[j]) {
        ranks[j / 4] += 1U << j % 4 * 8;
      } else {
        ranks[i / 4] += 1U << i % 4 * 8;
      }
    }
  }
  __syncwarp();  // So the words are read again, rather than kept in registers beside the keys.
  u32 words[chip_items];
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) words[i] = own[i];
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) own[ranks[i / 4] >> i % 4 * 8 & 0xff] = words[i];
}

// Finds the words from `first` on of the merge of [begin, middle) and [middle, end), with one key read for each.
template <class Number>
PSORT_DEVICE void merge_own_words(const u32* stage, u32 begin, u32 middle, u32 end, u32 first, const Number& number,
                                  u32 (&merged)[chip_items]) {
  const auto cursor = group::merge_cursor<u32>::at(begin, middle, end, first,
                                                   [&](u32 i, u32 j) { return number(stage[i]) < number(stage[j]); });
  u32 left = cursor.a;
  u32 right = cursor.b;
  u32 left_word = stage[smaller(left, end - 1)];
  u32 right_word = stage[smaller(right, end - 1)];
  auto left_key = number(left_word);
  auto right_key = number(right_word);
  PSORT_UNROLL
  for (u32& word : merged) {
    const bool from_right = left >= middle || (right < end && right_key < left_key);
    word = from_right ? right_word : left_word;
    right += from_right ? 1 : 0;
    left += from_right ? 0 : 1;
    const u32 next = stage[smaller(from_right ? right : left, end - 1)];
    const auto next_key = number(next);
    right_word = from_right ? next : right_word;
    right_key = from_right ? next_key : right_key;
    left_word = from_right ? left_word : next;
    left_key = from_right ? left_key : next_key;
  }
}

// Sorts the stage stably by `number(word)`. Each warp has just written its own positions.
template <class Number>
PSORT_DEVICE void sort_by_merges(const chip& piece, const Number& number) {
  u32* stage = piece.stage();
  const u32 first = thread_index() * chip_items;
  __syncwarp();
  if (piece.busy()) sort_own_words(stage + first, piece.count - smaller(first, piece.count), number);
  PSORT_NO_UNROLL
  for (u32 threads = 1; threads * chip_items < piece.count; threads *= 2) {
    const u32 begin = (thread_index() & -(2 * threads)) * chip_items;
    const u32 middle = begin + threads * chip_items;
    const bool merges = first < piece.count && middle < piece.count;
    u32 merged[chip_items] = {};
    __syncthreads();
    if (merges) merge_own_words(stage, begin, middle, smaller(2 * middle - begin, piece.count), first, number, merged);
    __syncthreads();
    if (!merges) continue;
    PSORT_UNROLL
    for (u32 i = 0; i < chip_items; ++i) stage[first + i] = merged[i];
  }
}

}  // namespace psort::detail::cuda::radix
