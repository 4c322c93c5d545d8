// The second step of a level of the sample sort, which counts the keys of each tile by bucket.
//
// Each block counts a share of consecutive tiles. In a stable sort, a tile's keys of one bucket then start at
//
//   the bucket's start + the subarray's keys in earlier blocks + its keys in earlier tiles of this block
//
// where only keys of that bucket count. So no block ever waits for another, and the tiles keep their order.
#pragma once

#include <psort/backends/gpu/block/ranking.cuh>

namespace psort::detail::gpu::sample_sort {

// Finds the bucket of each code by descending the search tree of splitters, without a branch.
template <class Word, int N>
PSORT_DEVICE void search_buckets(const Word (&codes)[N], const Word* tree, u32 buckets, u32 (&nodes)[N]) {
  PSORT_ASSERT(is_power_of_two(buckets) && buckets <= max_buckets);
  PSORT_UNROLL
  for (u32& node : nodes) node = 1;
  for (u32 width = 1; width < buckets; width *= 2) {
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) nodes[i] = 2 * nodes[i] + (codes[i] >= tree[nodes[i]] ? 1 : 0);
  }
  PSORT_UNROLL
  for (u32& node : nodes) node -= buckets;
}

// Returns the last subarray that starts at or before tile t. In each step, every lane of the warp probes one subarray.
PSORT_DEVICE u32 subarray_of_tile(const subarray* subarrays, u32 count, u32 t) {
  u32 first = 0;
  while (count > 1) {
    const u32 step = divide_up(count, warp_size);
    const u32 offset = lane_index() * step;
    const u32 skipped = (count_bits(ballot(offset < count && subarrays[first + offset].first_tile <= t)) - 1) * step;
    first += skipped;
    count = smaller(step, count - skipped);
  }
  return first;
}

struct counting_memory {
  tile current;  // The description of the tile, except for its keys and its index.
  u64 origin;    // Where tile 0 would start, if it belonged to this subarray.
  u64 end;       // The end of this block's keys of the subarray.
  u32 last_tile;
  u32 counts[2][max_buckets];  // Even and odd tiles have their own, so one barrier for each tile is enough.
  u32 totals[max_buckets];     // The counts of the subarray in this block.
  u64 tree[max_buckets];

  PSORT_DEVICE short_range tile_at(u32 t, u32 length) const {
    const u64 first = origin + u64{t} * length;
    return short_range::of(first, smaller(end - first, length));
  }
};

// Adds a batch of keys to the counts. Of the `count` keys from `first` on, it takes as many as the block's registers
// hold.
template <class Kind>
PSORT_DEVICE void count_batch(const partition_state& state, const level& now, u64 first, u32 count, u32* counts,
                              const counting_memory& memory) {
  using Word = typename Kind::word;
  const auto& coder = state.data.coder<Word>();
  const bucket_rule& rule = memory.current.rule;
  const auto* keys = in_global<const Word>(state.data.at(now.from()).keys) + first;
  const striped<Kind::items> share{count};
  if (!share.busy()) return;
  Word codes[Kind::items] = {};
  share.load(codes, keys);
  if (thread_index() == 0) {
    const u32 batch = smaller(count, block_size() * Kind::items);
    prefetch(keys + batch, static_cast<u32>(smaller(memory.end - first - batch, batch)));
  }
  if (!Kind::stable && coder.is_float() && now.depth == 0 && any_ambiguous(coder, codes))
    state.lists.counts->ambiguous = 1;
  encode_all<Kind>(coder, codes);
  if (rule.searched) {
    u32 buckets[Kind::items];
    search_buckets(codes, reinterpret_cast<const Word*>(memory.tree), rule.buckets, buckets);
    u8* noted = state.buckets + first + share.own();
    share.for_each_key([&](int i) {
      PSORT_ASSERT(buckets[i] < rule.buckets);
      noted[i * warp_size] = static_cast<u8>(buckets[i]);
      atomic_add(&counts[buckets[i]], 1);
    });
  } else {
    const auto bucket_of = rule.linear<Word>();
    share.for_each_key([&](int i) {
      PSORT_ASSERT(bucket_of(codes[i]) < rule.buckets);
      atomic_add(&counts[bucket_of(codes[i])], 1);
    });
  }
}

// Prepares to count subarray j from tile t on. It ends with a barrier.
template <class Word>
PSORT_DEVICE void begin_counting(const partition_state& state, const level& now, u32 j, u32 t,
                                 counting_memory& memory) {
  const bucket_rule rule = state.rules[j];
  const u32 bucket = thread_index();
  if (bucket == 0) {
    const subarray work = state.lists.subarrays[now.side()][j];
    const u32 length = state.lists.tile_length;
    const u32 own_tiles = (now.share + 1) * now.tiles_per_block - t;
    PSORT_ASSERT(j < now.subarrays && work.first_tile <= t && u64{t - work.first_tile} * length < work.size);
    const u64 first = work.first + u64{t - work.first_tile} * length;
    memory.current = {rule, {}, 0, j, now.share, work.first_tile / now.tiles_per_block};
    memory.origin = first - u64{t} * length;
    memory.end = smaller(work.first + work.size, first + u64{own_tiles} * length);
    memory.last_tile = t + divide_up(static_cast<u32>(memory.end - first), length);
  }
  if (bucket < max_buckets) memory.counts[0][bucket] = memory.counts[1][bucket] = memory.totals[bucket] = 0;
  if (rule.searched && bucket > 0 && bucket < rule.buckets) {
    const Word* splitters = static_cast<const Word*>(state.splitters) + u64{j} * max_buckets;
    reinterpret_cast<Word*>(memory.tree)[bucket] = splitters[splitter_at_node(bucket, rule.buckets)];
  }
  sync_block();
}

template <class Kind>
PSORT_DEVICE void count_tiles(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  const subarray* subarrays = state.lists.subarrays[now.side()];
  counting_memory& memory = *shared_at<counting_memory>(header_bytes);
  const u32 first_tile = now.share * now.tiles_per_block;
  if (first_tile >= now.tiles) return;

  u32 t = first_tile;
  for (u32 j = subarray_of_tile(subarrays, now.subarrays, t);
       t < smaller((now.share + 1) * now.tiles_per_block, now.tiles); ++j) {
    begin_counting<word>(state, now, j, t, memory);
    for (; t < memory.last_tile; ++t) {
      const short_range keys_of_tile = memory.tile_at(t, state.lists.tile_length);
      if (thread_index() == 0) {
        tile description = memory.current;
        description.keys = keys_of_tile;
        description.index = t;
        state.tiles[t] = description;
      }
      PSORT_NO_UNROLL
      for (u32 done = 0; done < keys_of_tile.count(); done += block_size() * Kind::items) {
        count_batch<Kind>(state, now, keys_of_tile.first() + done, keys_of_tile.count() - done, memory.counts[t % 2],
                          memory);
      }
      sync_block();
      if (const u32 bucket = thread_index(); bucket < max_buckets) {
        state.tile_counts[u64{t} * max_buckets + bucket] =
            Kind::stable ? memory.totals[bucket] : memory.counts[t % 2][bucket];
        memory.totals[bucket] += memory.counts[t % 2][bucket];
        memory.counts[t % 2][bucket] = 0;
      }
    }
    if (const u32 bucket = thread_index(); bucket < max_buckets && memory.totals[bucket] > 0) {
      atomic_add(state.starts + u64{j} * max_buckets + bucket, memory.totals[bucket]);
    }
    sync_block();
  }
  if (const u32 bucket = thread_index(); bucket < max_buckets)
    state.block_counts[now.share * max_buckets + bucket] = memory.totals[bucket];
}

// One thread of the scatter calls this to start copying a tile's description to shared memory. A tile past the last has
// no keys.
PSORT_DEVICE void start_describing(tile& description, const partition_state& state, const level& now, u32 t) {
  if (t >= now.tiles) {
    description.keys = {};
    return;
  }
  PSORT_UNROLL
  for (u32 part = 0; part < sizeof(tile) / sizeof(quad); ++part) {
    start_copy(reinterpret_cast<quad*>(&description) + part, reinterpret_cast<const quad*>(state.tiles + t) + part);
  }
}

}  // namespace psort::detail::gpu::sample_sort
