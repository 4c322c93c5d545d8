// The steps that the partition and the leaf sort share: reading a warp's keys, and ranking them by an 8-bit digit.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/partition/sample/shared_memory.hpp>

namespace psort::detail::gpu::sample_sort {

// A thread's share of `count` keys. Each warp holds N * warp_size consecutive keys, and key i * warp_size + lane of
// those is in register i of that lane.
template <int N>
struct striped {
  u32 count;

  PSORT_DEVICE u32 own() const { return warp_index() * (N * warp_size) + lane_index(); }
  PSORT_DEVICE bool busy() const { return warp_index() * (N * warp_size) < count; }

  // Calls `visit(i, real)` for each register, where `real` says whether it holds a key. Nearly every warp is full, and
  // runs a copy of the loop that has no tests.
  template <class Visit>
  PSORT_DEVICE void for_each_register(Visit visit) const {
    if ((warp_index() + 1) * (N * warp_size) <= count) {
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) visit(i, true);
    } else if (busy()) {
      const int left = recomputed(static_cast<int>(count - own()));
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) visit(i, i * warp_size < left);
    }
  }

  template <class Visit>
  PSORT_DEVICE void for_each_key(Visit visit) const {
    for_each_register([&](int i, bool real) {
      if (real) visit(i);
    });
  }

  // `from` points to the first of all `count` keys, not to this thread's first.
  template <class T, class Stored>
  PSORT_DEVICE void load(T (&items)[N], const Stored* from) const {
    const Stored* first = from + own();
    for_each_key([&](int i) { items[i] = first[i * warp_size]; });
  }
};

// Calls `work(encode)`, so that the branch between floats and integers stays outside the loops of `work`.
template <class Kind, class Work>
PSORT_DEVICE void with_encoder(const codec<typename Kind::word>& coder, Work work) {
  using word = typename Kind::word;
  if (coder.is_float()) {
    work([&](word key) { return Kind::stable ? coder.encode_float(key) : coder.encode_plain_float(key); });
  } else {
    work([&](word key) { return coder.encode_integer(key); });
  }
}

template <class Kind, class Word, int N>
PSORT_DEVICE void encode_all(const codec<Word>& coder, Word (&keys)[N]) {
  with_encoder<Kind>(coder, [&](auto encode) {
    PSORT_UNROLL
    for (Word& key : keys) key = encode(key);
  });
}

// Returns whether any of these floats is a NaN or a negative zero. The latter is the lowest word when read as signed.
template <class Word, int N>
PSORT_DEVICE bool any_ambiguous(const codec<Word>& coder, const Word (&keys)[N]) {
  using signed_word = std::make_signed_t<Word>;
  signed_word lowest = 0;
  Word twice_the_largest = 0;
  PSORT_UNROLL
  for (const Word key : keys) {
    lowest = smaller(lowest, static_cast<signed_word>(key));
    twice_the_largest = larger(twice_the_largest, 2 * key);
  }
  return static_cast<Word>(lowest) == codec<Word>::sign || twice_the_largest > 2 * coder.infinity;
}

// Replaces each digit with rank << Bits | digit. The rank is the number of earlier keys with that digit, among all that
// `counts` has seen. The lanes find their equals by ballots, and one of them adds to the count for all. So the result
// does not depend on the order of atomics, and the cost does not depend on the distribution.
template <u32 Bits = 8, int N>
PSORT_DEVICE void rank_stably(u32 (&entries)[N], const striped<N>& keys, u32* counts, bool wide = true) {
  const int left = recomputed(static_cast<int>(keys.count - keys.own()));
  constexpr int batch = 4;  // The atomics of a batch are in flight together.
  PSORT_UNROLL
  for (int first = 0; first < N; first += batch) {
    lane_mask peers[batch];
    u32 earlier[batch];
    PSORT_UNROLL
    for (int k = 0; k < smaller(batch, N - first); ++k) {
      peers[k] = match_digit(entries[first + k], ballot((first + k) * warp_size < left), wide);
      if constexpr (Bits > 8) peers[k] &= ballot(entries[first + k] > 255) ^ (entries[first + k] > 255 ? 0 : all_lanes);
    }
    PSORT_UNROLL
    for (int k = 0; k < smaller(batch, N - first); ++k) {
      const u32 before = count_bits(peers[k] & lower_lanes());
      earlier[k] = add_shared_if(peers[k] >> lane_index() == 1, &counts[entries[first + k]], before + 1);
      entries[first + k] += before << Bits;
      sync_warp();
    }
    PSORT_UNROLL
    for (int k = 0; k < smaller(batch, N - first); ++k) {
      entries[first + k] += shuffle_from(earlier[k], bit_width(peers[k]) - 1) << Bits;
    }
  }
}

// `counts` has a row for each warp. This replaces each count with the position where that warp's keys of that digit
// start, and returns the start of this thread's first digit. It contains one barrier, and the caller must add one
// before it and one after.
PSORT_DEVICE u32 scan_counts(u32* counts, u32 rows, u32 row_stride, u32 digits_per_thread) {
  const u32 first = thread_index() * digits_per_thread;
  const u32 last = smaller(first + digits_per_thread, max_buckets);
  u32 total = 0;
  for (u32 digit = first; digit < last; ++digit) {
    for (u32 row = 0; row < rows; ++row) total += counts[row * row_stride + digit];
  }
  const u32 start = block_exclusive_sum(total, shared_at<u32>(0));
  u32 next = start;
  for (u32 digit = first; digit < last; ++digit) {
    for (u32 row = 0; row < rows; ++row) {
      const u32 count = counts[row * row_stride + digit];
      counts[row * row_stride + digit] = next;
      next += count;
    }
  }
  return start;
}

PSORT_DEVICE void clear_warp_counts(u32* counts) {
  PSORT_UNROLL
  for (u32 i = 0; i < max_buckets; i += warp_size) counts[i + lane_index()] = 0;
  sync_warp();
}

}  // namespace psort::detail::gpu::sample_sort
