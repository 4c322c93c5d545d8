// The first step of a level: a block samples a job and chooses its buckets. Buckets of equal width cost least, and
// serve if they share the sample evenly. Otherwise splitters from the sorted sample do, whatever the distribution.
#pragma once

#include <psort/backends/group/lanes.cuh>
#include <psort/backends/group/network.hpp>

#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

// Shared memory: the header, a count or a splitter for each bucket, then the network's buffer.
struct sampling_block : group::whole_block<0> {
  PSORT_DEVICE bool regular() const { return true; }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const {
    return __shfl_sync(all_lanes, word, static_cast<int>(source));
  }
  PSORT_DEVICE u32* exchange_buffer() const { return shared_at<u32>(header_bytes + max_buckets * sizeof(u64)); }
};

template <class Word>
PSORT_DEVICE void write_splitters(const Word (&codes)[sample_items], u32 samples, u32 buckets, Word* splitters) {
  constexpr int words = group::words_of<Word>;
  group::bundle<words> items[sample_items];
  PSORT_UNROLL
  for (u32 i = 0; i < sample_items; ++i) items[i].put(0, codes[i]);
  group::bitonic_network::sort(sampling_block{}, items, samples / sample_items, group::by_words<words>{});

  Word* drawn = shared_at<Word>(header_bytes);
  const u32 threads_per_bucket = samples / sample_items / buckets;
  if (thread_index() % threads_per_bucket == 0 && thread_index() / threads_per_bucket < buckets) {
    items[0].take(0, drawn[thread_index() / threads_per_bucket]);
  }
  __syncthreads();
  if (const u32 b = thread_index(); b < buckets)
    splitters[b] = b == 0 ? 0 : b == 1 ? drawn[1] : separate(drawn[b - 1], drawn[b]);
}

template <class Word>
PSORT_DEVICE bool shares_evenly(const Word (&codes)[sample_items], const linear_buckets<Word>& bucket_of, u32 samples,
                                u32 buckets) {
  u32* counts = shared_at<u32>(header_bytes);
  if (thread_index() * sample_items < samples) {
    PSORT_UNROLL
    for (const Word code : codes) atomicAdd(&counts[bucket_of(code)], 1);
  }
  __syncthreads();
  return __syncthreads_or(thread_index() < buckets && !is_balanced(counts[thread_index()], samples, buckets)) == 0;
}

// Either way two sampled keys end in different buckets, or all end in a bucket of one value, so every level makes
// progress. The seed differs from run to run, so no input is always unlucky; the sorted result cannot depend on it.
template <class Kind>
PSORT_DEVICE void plan_job(const partition_state& state, const level& now, u32 index, const job& work) {
  using word = typename Kind::word;
  const auto& coder = state.data.coder<word>();
  const u32 searched_buckets = searched_bucket_count(work.size, state.lists.capacity);
  const u32 samples = sample_count(searched_buckets, blockDim.x);
  const auto seed = static_cast<u32>(clock64());
  const bool sampling = thread_index() * sample_items < samples;

  word codes[sample_items] = {};
  extremes<word> bounds;
  if (sampling) {
    const word* keys = in_global<const word>(state.data.at(now.from()).keys) + work.first;
    PSORT_UNROLL
    for (u32 i = 0; i < sample_items; ++i) {
      const u32 run = (thread_index() * sample_items + i) / sample_run;
      codes[i] = keys[sample_position(work.size, samples / sample_run, run, seed) + i % sample_run];
    }
    encode_all<Kind>(coder, codes);
    PSORT_UNROLL
    for (const word code : codes) bounds.include(code);
  }
  __syncthreads();  // The block may still be using shared memory for its last job.
  if (thread_index() < max_buckets) {
    shared_at<u32>(header_bytes)[thread_index()] = 0;
    state.starts[u64{index} * max_buckets + thread_index()] = 0;
  }
  bounds = block_extremes(bounds, shared_at<extremes<word>>(slot_bytes));

  const bool narrow = is_narrow(bounds.low, bounds.high, searched_buckets);
  const u32 exact_buckets =
      smaller(searched_buckets, is_narrow(bounds.low, bounds.high, few_buckets) ? few_buckets : max_buckets);
  const u32 buckets = narrow ? exact_buckets : linear_bucket_count(work.size, state.lists.capacity, now.depth == 0);
  const auto linear = narrow ? linear_buckets<word>::exact(bounds.low, bounds.high, buckets)
                             : linear_buckets<word>::around(bounds.low, bounds.high, samples, buckets);
  const bool searched =
      !narrow && (!is_wide_enough(bounds.low, bounds.high, buckets) || !shares_evenly(codes, linear, samples, buckets));
  if (searched) {
    write_splitters(codes, samples, searched_buckets, static_cast<word*>(state.splitters) + u64{index} * max_buckets);
  }
  if (thread_index() == 0) {
    state.rules[index] = {linear.low,        linear.width,      linear.dropped_bits,
                          linear.bins.scale, linear.bins.whole, static_cast<u16>(searched ? searched_buckets : buckets),
                          searched};
  }
}

}  // namespace psort::detail::cuda::radix
