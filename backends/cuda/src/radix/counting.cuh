// The second and third steps of a level: count each tile's keys by bucket, and turn the counts into places.
//
// Each block counts a stretch of consecutive tiles. A tile's keys of one bucket then start at
//
//   the bucket's start + the job's keys in earlier blocks + the job's keys in earlier tiles of this block
//
// so no block ever waits for another, and the order of tiles is kept.
#pragma once

#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

template <class Word, int N>
PSORT_DEVICE void search_buckets(const Word (&codes)[N], const Word* tree, u32 buckets, u32 (&nodes)[N]) {
  PSORT_UNROLL
  for (u32& node : nodes) node = 1;
  for (u32 width = 1; width < buckets; width *= 2) {
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) nodes[i] = 2 * nodes[i] + (codes[i] >= tree[nodes[i]] ? 1 : 0);
  }
  PSORT_UNROLL
  for (u32& node : nodes) node -= buckets;
}

template <class Kind>
PSORT_DEVICE void count_tiles(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  constexpr int n = Kind::items;
  const auto coder = codec<word>::of(state.data.format);
  const auto* keys = in_global<const word>(now.from(state.data).keys);
  u32* counts = shared_at<u32>(header_bytes);
  word* tree = shared_at<word>(header_bytes + max_buckets * sizeof(u32));
  const u32 bucket = threadIdx.x;
  const u32 first = blockIdx.x * now.tiles_per_block;
  const u32 last = smaller(first + now.tiles_per_block, now.tiles);
  if (first >= last) return;

  constexpr u32 no_job = ~0U;
  u32 counted = no_job;
  const auto add_to_job = [&] {
    if (counted == no_job || counts[bucket] == 0) return;
    atomicAdd(reinterpret_cast<unsigned long long*>(state.starts) + u64{counted} * max_buckets + bucket, counts[bucket]);
  };
  for (u32 t = first; t < last; ++t) {
    const tile current = state.tiles[t];
    const striped<n> share{current.keys.count()};
    word codes[n] = {};
    share.load(codes, keys + current.keys.first());
    const bucket_rule rule = state.rules[current.job];
    if (t + 1 < last) {
      const piece next = state.tiles[t + 1].keys;
      prefetch(keys + next.first(), next.count());
    }
    __syncthreads();
    if (bucket < max_buckets) {
      if (current.job != counted) {
        add_to_job();
        counts[bucket] = 0;
        if (rule.searched && bucket > 0 && bucket < rule.buckets) {
          tree[bucket] = static_cast<const word*>(state.splitters)[u64{current.job} * max_buckets + splitter_at_node(bucket, rule.buckets)];
        }
      }
      state.tile_counts[u64{t} * max_buckets + bucket] = counts[bucket];
    }
    counted = current.job;
    __syncthreads();

    encode_all<Kind>(coder, codes);
    if (current.searched) {
      u32 buckets[n];
      search_buckets(codes, tree, rule.buckets, buckets);
      u8* noted = state.buckets + current.keys.first() + share.own();
      share.for_each_key([&](int i) {
        noted[i * warp_size] = static_cast<u8>(buckets[i]);
        atomicAdd(&counts[buckets[i]], 1);
      });
    } else {
      share.for_each_key([&](int i) { atomicAdd(&counts[rule.linear<word>()(codes[i])], 1); });
    }
  }
  __syncthreads();
  if (bucket < max_buckets) {
    add_to_job();
    state.block_counts[blockIdx.x * max_buckets + bucket] = counts[bucket];
  }
}

// A warp to a bucket, from the grid's last warp down, since its first blocks have jobs to divide.
PSORT_DEVICE void sum_block_counts(const partition_state& state, const level& now) {
  constexpr u32 batch = 9;  // Loads in flight: one round for 288 blocks.
  const u32 blocks = divide_up(now.tiles, now.tiles_per_block);
  const u32 first = (gridDim.x - 1 - blockIdx.x) + warp_index() * gridDim.x;
  for (u32 bucket = first; bucket < max_buckets; bucket += gridDim.x * warp_count()) {
    u64 earlier = 0;
    for (u32 base = 0; base < blocks; base += batch * warp_size) {
      const u32 own = base + lane_index() * batch;
      u64* column = state.block_counts + own * max_buckets + bucket;
      u64 counts[batch];
      u64 total = 0;
      PSORT_UNROLL
      for (u32 i = 0; i < batch; ++i) total += counts[i] = own + i < blocks ? column[i * max_buckets] : 0;
      const u64 inclusive = earlier + warp_inclusive_sum(total);
      u64 sum = inclusive - total;
      PSORT_UNROLL
      for (u32 i = 0; i < batch; sum += counts[i++]) {
        if (own + i < blocks) column[i * max_buckets] = sum;
      }
      earlier = __shfl_sync(all_lanes, inclusive, warp_size - 1);
    }
  }
}

// Lists each lane's range as `pieces` pieces. Only a bucket of one value has more than one, and may have very many.
PSORT_DEVICE void add_pieces(const work_lists& lists, int side, u64 first, u64 size, u32 pieces) {
  const u32 inclusive = warp_inclusive_sum(pieces);
  u32 base = 0;
  if (lane_index() == warp_size - 1 && inclusive > 0) base = atomicAdd(&lists.counts->pieces[side], inclusive);
  const u32 place = __shfl_sync(all_lanes, base, warp_size - 1) + inclusive - pieces;
  if (pieces == 1) lists.pieces[side][place] = piece::of(first, size);
  for (u32 many = __ballot_sync(all_lanes, pieces > 1); many != 0; many &= many - 1) {
    const int owner = __ffs(static_cast<int>(many)) - 1;
    const u64 its_first = __shfl_sync(all_lanes, first, owner);
    const u64 its_size = __shfl_sync(all_lanes, size, owner);
    piece* list = lists.pieces[side] + __shfl_sync(all_lanes, place, owner);
    for (u64 p = lane_index(); p * lists.capacity < its_size; p += warp_size) {
      list[p] = piece::of(its_first + p * lists.capacity, smaller(its_size - p * lists.capacity, lists.capacity));
    }
  }
}

// Finds where a job's buckets start, and lists each for the next level: as a piece, or as a job if it is too long.
// A bucket of one value is sorted already, and at most has to be copied home.
template <class Word>
PSORT_DEVICE void divide_job(const partition_state& state, const level& now, u32 index) {
  const u32 bucket = threadIdx.x;
  u64* starts = state.starts + u64{index} * max_buckets;
  const bucket_rule rule = state.rules[index];
  const u64 origin = state.lists.jobs[now.side()][index].first;
  const u64 size = bucket < max_buckets ? starts[bucket] : 0;
  __syncthreads();
  const u64 first = origin + block_exclusive_sum(size, shared_at<u64>(0));
  if (bucket >= max_buckets) return;
  starts[bucket] = first;

  const Word* splitters = static_cast<const Word*>(state.splitters) + u64{index} * max_buckets;
  const bool settled = size > 0 && rule.searched && holds_one_value(splitters, bucket, rule.buckets);
  const bool too_long = !settled && size > state.lists.capacity;
  const bool at_home = settled && now.to(state.data).keys == state.data.home.keys;
  if (too_long) state.lists.add_job(now.side() ^ 1, first, size);
  add_pieces(state.lists, now.side() ^ 1, first, size, too_long || at_home ? 0 : static_cast<u32>(divide_up(size, state.lists.capacity)));
}

}  // namespace psort::detail::cuda::radix
