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

// The last job that starts at or before tile t. The warp looks at 32 jobs at a time.
PSORT_DEVICE u32 job_of_tile(const job* jobs, u32 count, u32 t) {
  u32 first = 0;
  while (count > 1) {
    const u32 step = divide_up(count, warp_size);
    const u32 offset = lane_index() * step;
    const u32 skipped = (__popc(__ballot_sync(all_lanes, offset < count && jobs[first + offset].first_tile <= t)) - 1) * step;
    first += skipped;
    count = smaller(step, count - skipped);
  }
  return first;
}

// Notes the counts so far as the tile's, and adds its keys to them.
template <class Kind, class Word>
PSORT_DEVICE void count_tile(const partition_state& state, const bucket_rule& rule, u32 t, piece where, const Word* all_keys, u32* counts, const Word* tree) {
  const striped<Kind::items> share{where.count()};
  Word codes[Kind::items] = {};
  share.load(codes, all_keys + where.first());
  __syncthreads();
  if (thread_index() < max_buckets) state.tile_counts[u64{t} * max_buckets + thread_index()] = counts[thread_index()];
  __syncthreads();
  encode_all<Kind>(codec<Word>::of(state.data.format), codes);
  if (rule.searched) {
    u32 buckets[Kind::items];
    search_buckets(codes, tree, rule.buckets, buckets);
    u8* noted = state.buckets + where.first() + share.own();
    share.for_each_key([&](int i) {
      noted[i * warp_size] = static_cast<u8>(buckets[i]);
      atomicAdd(&counts[buckets[i]], 1);
    });
  } else {
    const auto bucket_of = rule.linear<Word>();
    share.for_each_key([&](int i) { atomicAdd(&counts[bucket_of(codes[i])], 1); });
  }
}

template <class Kind>
PSORT_DEVICE void count_tiles(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  const auto* keys = in_global<const word>(state.data.at(now.from()).keys);
  const job* jobs = state.lists.jobs[now.side()];
  u32* counts = shared_at<u32>(header_bytes);
  word* tree = shared_at<word>(header_bytes + max_buckets * sizeof(u32));
  tile& current = *shared_at<tile>(header_bytes + max_buckets * (sizeof(u32) + sizeof(u64)));
  const u32 length = state.lists.tile_length;
  u32 t = blockIdx.x * now.tiles_per_block;
  const u32 last = smaller(t + now.tiles_per_block, now.tiles);
  if (t >= last) return;

  for (u32 j = job_of_tile(jobs, now.jobs, t); t < last; ++j) {
    const job work = jobs[j];
    const bucket_rule rule = state.rules[j];
    if (thread_index() == 0) current = {rule, {}, 0, j, blockIdx.x, work.first_tile / now.tiles_per_block};
    if (const u32 bucket = thread_index(); bucket < max_buckets) {
      counts[bucket] = 0;
      if (rule.searched && bucket > 0 && bucket < rule.buckets) {
        tree[bucket] = static_cast<const word*>(state.splitters)[u64{j} * max_buckets + splitter_at_node(bucket, rule.buckets)];
      }
    }
    const u64 end = work.first + work.size;
    for (u64 first = work.first + u64{t - work.first_tile} * length; first < end && t < last; first += length, ++t) {
      if (first + length < end && t + 1 < last) prefetch(keys + first + length, static_cast<u32>(smaller(end - first - length, length)));
      if (thread_index() == 0) {
        current.keys = piece::of(first, smaller(end - first, length));
        current.index = t;
        state.tiles[t] = current;
      }
      count_tile<Kind>(state, current.rule, t, piece::of(first, smaller(end - first, length)), keys, counts, tree);
    }
    __syncthreads();
    if (const u32 bucket = thread_index(); bucket < max_buckets && counts[bucket] > 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(state.starts) + u64{j} * max_buckets + bucket, counts[bucket]);
    }
  }
  if (const u32 bucket = thread_index(); bucket < max_buckets) state.block_counts[blockIdx.x * max_buckets + bucket] = counts[bucket];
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
PSORT_DEVICE void add_pieces(const work_lists& lists, source in, u64 first, u64 size, u32 pieces) {
  const u32 inclusive = warp_inclusive_sum(pieces);
  u32 base = 0;
  if (lane_index() == warp_size - 1 && inclusive > 0) base = atomicAdd(&lists.counts->pieces.length, inclusive);
  const u32 place = __shfl_sync(all_lanes, base, warp_size - 1) + inclusive - pieces;
  if (pieces == 1) lists.pieces[place] = piece::of(first, size, in);
  for (u32 many = __ballot_sync(all_lanes, pieces > 1); many != 0; many &= many - 1) {
    const int owner = __ffs(static_cast<int>(many)) - 1;
    const u64 its_first = __shfl_sync(all_lanes, first, owner);
    const u64 its_size = __shfl_sync(all_lanes, size, owner);
    piece* list = lists.pieces + __shfl_sync(all_lanes, place, owner);
    for (u64 p = lane_index(); p * lists.capacity < its_size; p += warp_size) {
      list[p] = piece::of(its_first + p * lists.capacity, smaller(its_size - p * lists.capacity, lists.capacity), in);
    }
  }
}

// Finds where a job's buckets start, and lists each for the next level: as a piece, or as a job if it is too long.
// A bucket of one value is sorted already, and at most has to be copied home.
template <class Word>
PSORT_DEVICE void divide_job(const partition_state& state, const level& now, u32 index) {
  const u32 bucket = thread_index();
  u64* starts = state.starts + u64{index} * max_buckets;
  const bucket_rule rule = state.rules[index];
  const u64 origin = state.lists.jobs[now.side()][index].first;
  const u64 size = bucket < max_buckets ? starts[bucket] : 0;
  __syncthreads();
  const u64 first = origin + block_exclusive_sum(size, shared_at<u64>(0));
  if (bucket >= max_buckets) return;
  starts[bucket] = first;

  const Word* splitters = static_cast<const Word*>(state.splitters) + u64{index} * max_buckets;
  const bool settled = size > 0 && (rule.searched ? holds_one_value(splitters, bucket, rule.buckets) : rule.linear<Word>().holds_one_value(bucket));
  const bool too_long = !settled && size > state.lists.capacity;
  const bool at_home = settled && now.to() == source::home;
  if (too_long) state.lists.add_job(now.side() ^ 1, first, size);
  add_pieces(state.lists, now.to(), first, size, too_long || at_home ? 0 : static_cast<u32>(divide_up(size, state.lists.capacity)));
}

}  // namespace psort::detail::cuda::radix
