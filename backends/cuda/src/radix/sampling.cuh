// The first step of a level: a block samples a job and chooses its buckets. Buckets of equal width cost least, and
// serve if they share the sample evenly. Otherwise splitters from the sorted sample do, whatever the distribution.
#pragma once

#include <psort/backends/group/lanes.cuh>
#include <psort/backends/group/network.hpp>

#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

// Shared memory: the header, a count or a splitter for each bucket, then the network's buffer.
inline constexpr std::size_t sample_exchange = header_bytes + max_buckets * sizeof(u64);

struct sampling_block : group::whole_block<0> {
  PSORT_DEVICE bool regular() const { return true; }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const { return __shfl_sync(all_lanes, word, static_cast<int>(source)); }
  PSORT_DEVICE u32* exchange_buffer() const { return shared_at<u32>(sample_exchange); }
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
  if (threadIdx.x % threads_per_bucket == 0 && threadIdx.x / threads_per_bucket < buckets) {
    items[0].take(0, drawn[threadIdx.x / threads_per_bucket]);
  }
  __syncthreads();
  if (const u32 b = threadIdx.x; b < buckets) splitters[b] = b == 0 ? 0 : b == 1 ? drawn[1] : separate(drawn[b - 1], drawn[b]);
}

template <class Word>
PSORT_DEVICE bool shares_evenly(const Word (&codes)[sample_items], const linear_buckets<Word>& bucket_of, u32 samples, u32 buckets) {
  u32* counts = shared_at<u32>(header_bytes);
  if (threadIdx.x * sample_items < samples) {
    PSORT_UNROLL
    for (const Word code : codes) atomicAdd(&counts[bucket_of(code)], 1);
  }
  __syncthreads();
  return __syncthreads_or(threadIdx.x < buckets && !is_balanced(counts[threadIdx.x], samples, buckets)) == 0;
}

// Either way two sampled keys end in different buckets, or all end in a bucket of one value, so every level makes
// progress. The seed differs from run to run, so no input is always unlucky; the sorted result cannot depend on it.
template <class Kind>
PSORT_DEVICE void plan_job(const partition_state& state, const level& now, u32 index, const job& work) {
  using word = typename Kind::word;
  const auto coder = codec<word>::of(state.data.format);
  const u32 searched_buckets = searched_bucket_count(work.size, state.lists.capacity);
  const u32 samples = sample_count(searched_buckets, blockDim.x);
  const auto seed = static_cast<u32>(clock64());
  const bool sampling = threadIdx.x * sample_items < samples;

  word codes[sample_items] = {};
  extremes<word> bounds;
  if (sampling) {
    const word* keys = in_global<const word>(now.from(state.data).keys) + work.first;
    PSORT_UNROLL
    for (u32 i = 0; i < sample_items; ++i) codes[i] = keys[sample_position(work.size, samples, threadIdx.x * sample_items + i, seed)];
    PSORT_UNROLL
    for (word& code : codes) bounds.include(code = coder.encode(code));
  }
  __syncthreads();  // The block may still be using shared memory for its last job.
  if (threadIdx.x < max_buckets) {
    shared_at<u32>(header_bytes)[threadIdx.x] = 0;
    state.starts[u64{index} * max_buckets + threadIdx.x] = 0;
  }
  bounds = block_extremes(bounds, shared_at<extremes<word>>(slot_bytes));

  const u32 buckets = linear_bucket_count(work.size, state.lists.capacity, now.depth == 0);
  const auto linear = linear_buckets<word>::around(bounds.low, bounds.high, samples, buckets);
  const bool searched = !is_wide_enough(bounds.low, bounds.high, buckets) || !shares_evenly(codes, linear, samples, buckets);
  if (searched) {
    write_splitters(codes, samples, searched_buckets, static_cast<word*>(state.splitters) + u64{index} * max_buckets);
  }
  if (threadIdx.x == 0) {
    state.rules[index] = {linear.low, linear.width, linear.dropped_bits, linear.bins.scale, searched ? searched_buckets : buckets, searched};
  }
  const u32 length = state.lists.tile_length;
  const auto first_block = static_cast<u16>(work.first_tile / now.tiles_per_block);
  for (u32 t = threadIdx.x; u64{t} * length < work.size; t += blockDim.x) {
    const u64 offset = u64{t} * length;
    state.tiles[work.first_tile + t] = {piece::of(work.first + offset, smaller(work.size - offset, length)), index, searched,
                                        static_cast<u16>((work.first_tile + t) / now.tiles_per_block), first_block};
  }
}

}  // namespace psort::detail::cuda::radix
