// The last step of a level: a block groups a tile by bucket in shared memory, and writes each group to its place.
#pragma once

#include "radix/chip_sort.cuh"
#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

// Each entry is a bucket on entry, and rank << 8 | bucket on return.
template <bool Stable, int N>
PSORT_DEVICE void rank_tile(u32 (&entries)[N], const striped<N>& share, u32* counts) {
  if (!share.busy()) return;
  // An atomic a key is the fastest way while the lanes' buckets differ, and the slowest where they agree.
  const auto lanes_agree = [&] {
    return __popc(__ballot_sync(all_lanes, entries[0] == __shfl_xor_sync(all_lanes, entries[0], 1))) > 12;
  };
  if (Stable || lanes_agree()) {
    rank_stably(entries, share, counts);
  } else {
    share.for_each_key([&](int i) { entries[i] += atomicAdd(&counts[entries[i]], 1) << 8; });
  }
}

// Where the keys of tile t that belong to a bucket go.
PSORT_DEVICE u64 place_of(const partition_state& state, u32 t, const tile& current, u32 bucket) {
  return state.starts[u64{current.job} * max_buckets + bucket] + state.tile_counts[u64{t} * max_buckets + bucket] +
         state.block_counts[current.block * max_buckets + bucket] - state.block_counts[current.first_block * max_buckets + bucket];
}

template <class Kind>
struct tile_stage : striped<Kind::items> {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  static constexpr int n = Kind::items;

  PSORT_DEVICE scatter_layout<Kind> layout() const { return {blockDim.x}; }
  PSORT_DEVICE word* keys() const { return shared_at<word>(layout().keys()); }
  PSORT_DEVICE payload* payloads() const { return shared_at<payload>(layout().payload()); }
  PSORT_DEVICE u8* buckets() const { return shared_at<u8>(layout().buckets()); }

  PSORT_DEVICE void fill(const tile& current, const word (&held)[n], u32 (&entries)[n], const u32* starts,
                         [[maybe_unused]] const buffer& from) const {
    const bool searched = current.searched;
    this->for_each_key([&](int i) {
      const u32 bucket = entries[i] % max_buckets;
      entries[i] = (entries[i] >> 8) + starts[bucket];
      if (searched) buckets()[entries[i]] = static_cast<u8>(bucket);
    });
    this->for_each_key([&](int i) { keys()[entries[i]] = held[i]; });
    if constexpr (Kind::payload_bytes > 0) {
      const u64 first = current.keys.first() + this->own();
      if (from.payload != nullptr) {
        const payload* source = static_cast<const payload*>(from.payload) + first;
        this->for_each_key([&](int i) { start_copy(&payloads()[entries[i]], source + i * warp_size); });
        finish_copies();
      } else {
        this->for_each_key([&](int i) { payloads()[entries[i]] = static_cast<payload>(first) + i * warp_size; });
      }
    }
  }

  // `bucket_of(key, i)` finds the bucket of this thread's i-th staged key again.
  template <class BucketOf>
  PSORT_DEVICE void drain(const buffer& to, BucketOf bucket_of) const {
    const u32 own = recomputed(this->own());
    const word* staged = keys() + own;
    word* target = in_global<word>(to.keys) + own;
    this->for_each_key([&](int i) {
      const word key = staged[i * warp_size];
      const u64 shift = shared_at<u64>(layout().shifts())[bucket_of(key, i)];
      (target + shift)[i * warp_size] = key;
      if constexpr (Kind::payload_bytes > 0) {
        (in_global<payload>(to.payload) + own + shift)[i * warp_size] = (payloads() + own)[i * warp_size];
      }
    });
  }
};

// Reads a tile's keys and finds their buckets. Starts the next tile on its way.
template <class Kind, class Word, int N>
PSORT_DEVICE void load_tile(const partition_state& state, const level& now, u32 t, Word (&keys)[N], u32 (&buckets)[N]) {
  const tile current = state.tiles[t];
  const striped<N> share{current.keys.count()};
  const buffer from = now.from(state.data);
  share.load(keys, in_global<const Word>(from.keys) + current.keys.first());
  if (threadIdx.x == 0 && t + gridDim.x < now.tiles) {
    const tile next = state.tiles[t + gridDim.x];
    prefetch_items<Kind>(from, next.keys.first(), next.keys.count());
    if (next.searched) prefetch(state.buckets + next.keys.first(), next.keys.count());
  }
  const auto linear = state.rules[current.job].template linear<Word>();
  if (current.searched) share.load(buckets, state.buckets + current.keys.first());
  if (threadIdx.x < max_buckets) {
    shared_at<u64>(scatter_layout<Kind>{}.places())[threadIdx.x] = place_of(state, t, current, threadIdx.x);
  }
  if (current.searched) return;
  with_encoder<Kind>(codec<Word>::of(state.data.format), [&](auto encode) {
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) buckets[i] = linear(encode(keys[i]));
  });
}

// Neighbouring tiles run at the same time, so that their short runs join in L2 before they reach memory.
template <class Kind>
PSORT_DEVICE void scatter_tiles(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  const scatter_layout<Kind> layout{blockDim.x};
  u32* all_counts = shared_at<u32>(layout.counts());
  // Stable ranking has a row of counts for each warp. Unstable ranking shares one, and clears a second meanwhile.
  u32 row = Kind::stable ? warp_index() : 0;
  if (!Kind::stable && threadIdx.x < max_buckets) all_counts[threadIdx.x] = 0;
  __syncthreads();

  for (u32 t = blockIdx.x; t < now.tiles; t += gridDim.x) {
    word keys[Kind::items] = {};
    u32 entries[Kind::items] = {};
    const tile_stage<Kind> stage{{state.tiles[t].keys.count()}};
    load_tile<Kind>(state, now, t, keys, entries);
    u32* counts = all_counts + row * max_buckets;
    if constexpr (Kind::stable) clear_warp_counts(counts);
    rank_tile<Kind::stable>(entries, stage, counts);
    __syncthreads();

    const u32 start = Kind::stable ? scan_counts(all_counts, warp_count(), max_buckets, 1) : scan_counts(counts, 1, 0, 1);
    if constexpr (!Kind::stable) row ^= 1;
    if (const u32 bucket = threadIdx.x; bucket < max_buckets) {
      shared_at<u64>(layout.shifts())[bucket] = shared_at<u64>(layout.places())[bucket] - start;
      if constexpr (!Kind::stable) all_counts[row * max_buckets + bucket] = 0;
    }
    const tile current = state.tiles[t];  // Read again from L1, rather than held in registers.
    __syncthreads();
    stage.fill(current, keys, entries, counts, now.from(state.data));
    const auto linear = state.rules[current.job].template linear<word>();
    __syncthreads();

    if (current.searched) {
      const u8* staged = stage.buckets() + stage.own();
      stage.drain(now.to(state.data), [&](word /*key*/, int i) { return staged[i * warp_size]; });
    } else {
      with_encoder<Kind>(codec<word>::of(state.data.format), [&](auto encode) {
        stage.drain(now.to(state.data), [&](word key, int /*i*/) { return linear(encode(key)); });
      });
    }
  }
}

}  // namespace psort::detail::cuda::radix
