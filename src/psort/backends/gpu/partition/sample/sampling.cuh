// The first step of a level of the sample sort, in which a block samples a subarray and chooses its buckets. Buckets of
// equal width are the cheapest, and are used if they divide the sample evenly. Otherwise splitters are taken from the
// sorted sample, which works for any distribution. If the sample has few distinct values, each gets a bucket of its
// own, which needs no more sorting.
#pragma once

#include <psort/backends/gpu/block/groups.cuh>
#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/block/ranking.cuh>
#include <psort/backends/group/network.hpp>

namespace psort::detail::gpu::sample_sort {

// The block as a group that sorts the sample. Shared memory holds the header, then a count or a splitter for each
// bucket, and then either the network's buffer or the table of hashes.
struct sampling_block : group::whole_block<0> {
  PSORT_DEVICE bool regular() const { return true; }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const { return shuffle_from(word, source); }
  PSORT_DEVICE u32* exchange_buffer() const { return shared_at<u32>(header_bytes + max_buckets * sizeof(u64)); }
};

template <class Word>
PSORT_DEVICE void sort_samples(Word (&codes)[sample_items], u32 samples) {
  constexpr int words = group::words_of<Word>;
  group::packed_item<words> items[sample_items];
  PSORT_UNROLL
  for (u32 i = 0; i < sample_items; ++i) items[i].put(0, codes[i]);
  group::bitonic_network::sort(sampling_block{}, items, samples / sample_items, group::by_words<words>{});
  PSORT_UNROLL
  for (u32 i = 0; i < sample_items; ++i) items[i].take(0, codes[i]);
}

template <class Word>
PSORT_DEVICE void split_evenly(const Word (&sorted)[sample_items], u32 samples, u32 buckets, Word* splitters) {
  Word* drawn = shared_at<Word>(header_bytes);
  const u32 threads_per_bucket = samples / sample_items / buckets;
  if (thread_index() % threads_per_bucket == 0 && thread_index() / threads_per_bucket < buckets) {
    drawn[thread_index() / threads_per_bucket] = sorted[0];
  }
  sync_block();
  if (const u32 b = thread_index(); b < buckets)
    splitters[b] = b == 0 ? 0 : b == 1 ? drawn[1] : separate(drawn[b - 1], drawn[b]);
}

// Returns a bit for each of this thread's sorted samples that differs from the one before it.
template <class Word>
PSORT_DEVICE u32 mark_values(const Word (&sorted)[sample_items], u32 samples) {
  auto* last_of_thread = reinterpret_cast<Word*>(sampling_block{}.exchange_buffer());
  sync_block();
  last_of_thread[thread_index()] = sorted[sample_items - 1];
  sync_block();
  u32 marks = thread_index() == 0 || sorted[0] != last_of_thread[thread_index() - 1] ? 1 : 0;
  PSORT_UNROLL
  for (u32 i = 1; i < sample_items; ++i) marks |= sorted[i] != sorted[i - 1] ? 1U << i : 0;
  return thread_index() * sample_items < samples ? marks : 0;
}

// Chooses splitters so that bucket 2 v + 1 holds only the value of the v-th marked sample. Among the buckets past
// those, the last holds only the highest code.
template <class Word>
PSORT_DEVICE void split_at_values(const Word (&sorted)[sample_items], u32 marks, Word* splitters) {
  if (thread_index() < max_buckets) splitters[thread_index()] = thread_index() == 0 ? 0 : ~Word{0};
  u32 value = block_exclusive_sum(count_bits(marks), shared_at<u32>(slot_bytes));
  PSORT_UNROLL
  for (u32 i = 0; i < sample_items; ++i) {
    if ((marks >> i & 1) == 0) continue;
    PSORT_ASSERT(2 * value + 2 < max_buckets);
    splitters[2 * value + 1] = sorted[i];
    splitters[2 * value + 2] = separate(sorted[i], sorted[i]);
    ++value;
  }
}

// Returns the number of samples in the bucket whose number is this thread's, or 0 if there is no such bucket.
template <class Word>
PSORT_DEVICE u32 count_samples(const Word (&codes)[sample_items], const linear_buckets<Word>& bucket_of, u32 samples) {
  u32* counts = shared_at<u32>(header_bytes);
  if (thread_index() * sample_items < samples) {
    PSORT_UNROLL
    for (const Word code : codes) atomic_add(&counts[bucket_of(code)], 1);
  }
  sync_block();
  return thread_index() < max_buckets ? counts[thread_index()] : 0;
}

// The numbers of distinct and of repeated samples, estimated with a hash table. Collisions make them inexact, so they
// serve only as hints.
struct sample_counts {
  u32 values;
  u32 repeats;  // Only repeats across runs count, since equal neighbours say nothing about the other keys.

  static constexpr u32 slots_per_thread = 2 * sample_items;
  static constexpr u32 owner_mask = most_threads / sample_run - 1;

  PSORT_DEVICE static void prepare() {
    PSORT_UNROLL
    for (u32 i = 0; i < slots_per_thread; ++i)
      sampling_block{}.exchange_buffer()[i * block_size() + thread_index()] = 0;
  }

  // This contains a barrier. The caller must have passed another since prepare().
  template <class Word>
  PSORT_DEVICE static sample_counts of(const Word (&codes)[sample_items], bool sampling) {
    u32 own = 0;  // values << 16 | repeats
    if (sampling) {
      PSORT_UNROLL
      for (const Word code : codes) {
        const u32 hash = scrambled(code);
        u32* slot = sampling_block{}.exchange_buffer() + multiply_high(hash, slots_per_thread * block_size());
        const u32 entry = (~hash & ~owner_mask) | thread_index() / sample_run;
        const u32 difference = atomic_exchange(slot, entry) ^ entry;
        own += difference > owner_mask ? 1 << 16 : difference > 0 ? 1 : 0;
      }
    }
    const u32 all = block_sum(own, shared_at<u32>(0));
    return {all >> 16, all & 0xffff};
  }
};

// Whichever rule is chosen, either two sampled keys end in different buckets or all end in a bucket of one value. So
// every level makes progress. The seed differs from run to run, so that no input is always unlucky. The sorted result
// does not depend on it. Returns false, and decides nothing, rather than sort a sample whose range has up to
// `unsorted_bits`.
template <class Kind>
PSORT_DEVICE bool choose_buckets(const partition_state& state, const level& now, u32 index, const subarray& work,
                                 u32 unsorted_bits = 0) {
  using word = typename Kind::word;
  const auto& coder = state.data.coder<word>();
  const u32 searched_buckets = searched_bucket_count(work.size, state.lists.capacity);
  const u32 samples = sample_count(searched_buckets, block_size());
  const u32 seed = scrambled(work.first + (u64{now.depth} << 56)) + state.seed;
  PSORT_ASSERT(work.size > state.lists.capacity && samples <= work.size);
  const bool sampling = thread_index() * sample_items < samples;

  word codes[sample_items] = {};
  extremes<word> bounds;
  if (sampling) {
    const word* keys = in_global<const word>(state.data.at(now.from()).keys) + work.first;
    PSORT_UNROLL
    for (u32 i = 0; i < sample_items; ++i) {
      const u32 run = thread_index() / sample_run * sample_items + i;
      codes[i] = keys[sample_position(work.size, samples / sample_run, run, seed) + thread_index() % sample_run];
    }
    encode_all<Kind>(coder, codes);
    PSORT_UNROLL
    for (const word code : codes) bounds.include(code);
  }
  sync_block();  // The block may still be using shared memory for its previous subarray.
  if (thread_index() < max_buckets) {
    shared_at<u32>(header_bytes)[thread_index()] = 0;
    state.starts[u64{index} * max_buckets + thread_index()] = 0;
  }
  sample_counts::prepare();
  bounds = block_extremes(bounds, shared_at<extremes<word>>(slot_bytes));
  const sample_counts seen = sample_counts::of(codes, sampling);
  const u32 capacity = state.lists.capacity;
  const auto decide = [&](const linear_buckets<word>& linear, u32 buckets, bool searched) {
    if (thread_index() != 0) return true;
    PSORT_ASSERT(buckets >= 2 && buckets <= max_buckets);
    state.rules[index] = {linear.low,        linear.width,      linear.dropped_bits,
                          linear.bins.scale, linear.bins.whole, static_cast<u16>(buckets),
                          searched};
    return true;
  };

  if (is_narrow(bounds.low, bounds.high, searched_buckets)) {
    const u32 buckets =
        smaller(searched_buckets, is_narrow(bounds.low, bounds.high, few_buckets) ? few_buckets : max_buckets);
    return decide(linear_buckets<word>::exact(bounds.low, bounds.high, buckets), buckets, false);
  }
  const bool may_list = lists_values(seen.values, work.size, capacity);
  if (!may_list) {
    const float copies =
        copies_of_a_key(work.size, static_cast<float>(bounds.high - bounds.low) + 1, samples, seen.repeats);
    const u32 inner = linear_bucket_count(work.size, capacity, copies, now.depth == 0);
    const bool guarded = now.depth == 0 && state.whole && now.tiles <= state.shares && inner + 2 <= max_buckets;
    const u32 buckets = guarded ? inner + 2 : inner;
    const auto linear = linear_buckets<word>::around(bounds.low, bounds.high, samples, buckets, guarded);
    const u32 own = count_samples(codes, linear, samples);
    const bool will_do = is_balanced(own, samples, inner) || fits_one_block(own, samples, work.size, capacity);
    if (!sync_block_any(!will_do) && is_wide_enough(bounds.low, bounds.high, buckets))
      return decide(linear, buckets, false);
  }
  if (unsorted_bits > 0 && static_cast<u32>(bit_width(bounds.high - bounds.low)) <= unsorted_bits) return false;
  word* splitters = static_cast<word*>(state.splitters) + u64{index} * max_buckets;
  sort_samples(codes, samples);
  if (may_list) {
    const u32 marks = mark_values(codes, samples);
    const u32 values = block_sum(count_bits(marks), shared_at<u32>(0));
    if (lists_values(values, work.size, capacity)) {
      split_at_values(codes, marks, splitters);
      return decide({}, power_of_two_at_least(2 * values + 1), true);
    }
  }
  split_evenly(codes, samples, searched_buckets, splitters);
  return decide({}, searched_buckets, true);
}

// The first phase of a whole array, by one block of most_threads. The partition goes on from the second, or else makes
// this one itself.
template <class Kind>
PSORT_DEVICE void open_whole_array(const partition_state& state, u32 unsorted_bits) {
  const subarray all{0, state.data.allowed.parts.length, 0};
  const bool is_open = choose_buckets<Kind>(state, {}, 0, all, unsorted_bits);
  if (thread_index() != 0) return;
  *state.lists.counts = {.next_tile = state.shares, .phases = {counter_at_phase(is_open ? 1 : 0, state.shares), 0}};
  state.lists.subarrays[0][0] = all;
}

inline constexpr std::size_t opening_bytes =
    header_bytes + max_buckets * sizeof(u64) + sample_counts::slots_per_thread * most_threads * sizeof(u32);

}  // namespace psort::detail::gpu::sample_sort
