// The fallback of the leaf sort, for a leaf with overfull bins. Its time does not depend on the distribution of the
// keys. It is a least-significant-digit radix sort if few bits vary, and a merge sort otherwise.
#pragma once

#include <psort/backends/gpu/leaf/block_bins.cuh>
#include <psort/base/merge_path.hpp>

namespace psort::detail::gpu::sample_sort {

// Sorts the stage stably by the low `bits` of `number(word)`, with one pass for each 8-bit digit. The words at a
// thread's own positions must already be visible to that thread.
template <class Number>
PSORT_DEVICE void sort_by_digits(const leaf_share& leaf, int bits, const Number& number) {
  u32* stage = leaf.stage();
  // A warp counts in its part of the stage, which is free while its words are in registers.
  u32* counts = stage + warp_index() * leaf_items_per_warp;
  PSORT_NO_UNROLL
  for (int shift = 0; shift < bits; shift += 8) {
    u32 words[leaf_items] = {};
    u32 ranked[leaf_items] = {};  // rank << 8 | digit
    if (leaf.busy()) {
      leaf.load(words, stage);
      sync_warp();
      clear_warp_counts(counts);
      PSORT_UNROLL
      for (u32 i = 0; i < leaf_items; ++i) ranked[i] = static_cast<u32>(number(words[i]) >> shift) % max_buckets;
      rank_stably(ranked, leaf, counts);
    }
    sync_block();
    scan_counts(stage, leaf.warps(), leaf_items_per_warp, divide_up(max_buckets, block_size()));
    sync_block();
    if (leaf.busy()) {
      PSORT_UNROLL
      for (u32& entry : ranked) entry = (entry >> 8) + counts[entry % max_buckets];
    }
    sync_block();
    leaf.for_each_key([&](int i) {
      PSORT_ASSERT(ranked[i] < leaf.count);
      stage[ranked[i]] = words[i];
    });
    sync_block();
  }
}

// Sorts a thread's consecutive words by counting the rank of each. Only the first `count` are real.
template <class Number>
PSORT_DEVICE void sort_own_words(u32* own, u32 count, const Number& number) {
  using key = decltype(number(0));
  key keys[leaf_items];
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) keys[i] = i < count ? number(own[i]) : ~key{0};
  u32 ranks[divide_up(leaf_items, 4)] = {};  // Each rank takes one byte.
  PSORT_UNROLL
  for (u32 i = 1; i < leaf_items; ++i) {
    PSORT_UNROLL
    for (u32 j = 0; j < i; ++j) {
      if (keys[i] < keys[j]) {
        ranks[j / 4] += 1U << j % 4 * 8;
      } else {
        ranks[i / 4] += 1U << i % 4 * 8;
      }
    }
  }
  sync_warp();  // This makes the compiler read the words again, rather than keep them in registers beside the keys.
  u32 words[leaf_items];
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) words[i] = own[i];
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) own[ranks[i / 4] >> i % 4 * 8 & 0xff] = words[i];
}

// Merges [begin, middle) with [middle, end), and gives this thread the words of the result from position `first` on. It
// reads one key for each word.
template <class Number>
PSORT_DEVICE void merge_own_words(const u32* stage, u32 begin, u32 middle, u32 end, u32 first, const Number& number,
                                  u32 (&merged)[leaf_items]) {
  PSORT_ASSERT(begin <= first && first < end && middle < end);
  const auto cursor = merge_cursor<u32>::at(begin, middle, end, first,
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

// Sorts the stage stably by `number(word)`. On entry, each warp must have written its own positions.
template <class Number>
PSORT_DEVICE void sort_by_merges(const leaf_share& leaf, const Number& number) {
  u32* stage = leaf.stage();
  const u32 first = thread_index() * leaf_items;
  sync_warp();
  if (leaf.busy()) sort_own_words(stage + first, leaf.count - smaller(first, leaf.count), number);
  PSORT_NO_UNROLL
  for (u32 threads = 1; threads * leaf_items < leaf.count; threads *= 2) {
    const u32 begin = (thread_index() & -(2 * threads)) * leaf_items;
    const u32 middle = begin + threads * leaf_items;
    const bool merges = first < leaf.count && middle < leaf.count;
    u32 merged[leaf_items] = {};
    sync_block();
    if (merges) merge_own_words(stage, begin, middle, smaller(2 * middle - begin, leaf.count), first, number, merged);
    sync_block();
    if (!merges) continue;
    PSORT_UNROLL
    for (u32 i = 0; i < leaf_items; ++i) stage[first + i] = merged[i];
  }
}

}  // namespace psort::detail::gpu::sample_sort
