// The last step of a level of the sample sort, where ties cannot be told apart. The speed of a pass is limited by the
// memory sectors that it writes only in part. Since ties may go in any order, there are two ways to have fewer of
// those:
//
// - The counting step left each tile's own histogram, so one atomic gives a key its slot in shared memory, and no key
//   waits in a register. A tile can then be as long as shared memory allows, which makes its writes longer.
// - A tile claims its positions with atomics as it starts, so the keys on either side are written at about the same
//   time.
#pragma once

#include <psort/backends/gpu/partition/sample/counting.cuh>

namespace psort::detail::gpu::sample_sort {

template <class Kind>
struct unstable_scatter_block {
  using word = typename Kind::word;
  static constexpr int n = Kind::items;
  u32 side;  // Which of the two tile descriptions is the current one.

  PSORT_DEVICE unstable_scatter_layout<Kind> layout() const { return {block_size()}; }
  PSORT_DEVICE unstable_scatter_head& head() const { return *shared_at<unstable_scatter_head>(header_bytes); }
  PSORT_DEVICE tile& current() const { return head().tiles[side]; }
  PSORT_DEVICE word* keys() const { return shared_at<word>(layout().keys()); }
  PSORT_DEVICE u8* buckets() const { return shared_at<u8>(layout().buckets()); }
  // The keys of the tile from `done` on, as many as the block's registers hold.
  PSORT_DEVICE striped<n> batch(u32 done) const { return {current().keys.count() - done}; }

  PSORT_DEVICE void load(const partition_state& state, const level& now, u32 done, word (&held)[n],
                         u32 (&entries)[n]) const {
    const u64 first = current().keys.first() + done;
    batch(done).load(held, in_global<const word>(state.data.at(now.from()).keys) + first);
    if (current().rule.searched) batch(done).load(entries, state.buckets + first);
  }

  PSORT_DEVICE void stage(const codec<word>& coder, u32 done, const word (&held)[n], u32 (&entries)[n]) const {
    const striped<n> share = batch(done);
    if (!share.busy()) return;
    const bool searched = current().rule.searched;
    if (!searched) {
      const auto linear = current().rule.template linear<word>();
      with_encoder<Kind>(coder, [&](auto encode) {
        PSORT_UNROLL
        for (int i = 0; i < n; ++i) entries[i] = linear(encode(held[i]));
      });
    }
    // One atomic for each key is the fastest way while the lanes' buckets differ, and the slowest where they agree.
    if (count_bits(ballot(entries[0] == shuffle_xor(entries[0], 1))) > 3 * warp_size / 8) {
      rank_stably(entries, share, head().slots);
    } else {
      share.for_each_key([&](int i) { entries[i] += atomic_add(&head().slots[entries[i]], 1) << 8; });
    }
    share.for_each_key([&](int i) {
      PSORT_ASSERT(entries[i] >> 8 < current().keys.count());
      keys()[entries[i] >> 8] = held[i];
    });
    if (searched) share.for_each_key([&](int i) { buckets()[entries[i] >> 8] = static_cast<u8>(entries[i]); });
  }

  PSORT_DEVICE void drain(const codec<word>& coder, word* to, u32 done) const {
    const striped<n> share = batch(done);
    const u32 own = done + share.own();
    const auto write_out = [&](auto bucket_of) {
      const word* staged = keys() + own;
      share.for_each_key([&](int i) {
        const word key = staged[i * warp_size];
        (to + own + head().shifts[bucket_of(key, i)])[i * warp_size] = key;
      });
    };
    if (current().rule.searched) {
      write_out([&](word /*key*/, int i) { return (buckets() + own)[i * warp_size]; });
    } else {
      const auto linear = current().rule.template linear<word>();
      with_encoder<Kind>(coder,
                         [&](auto encode) { write_out([&](word key, int /*i*/) { return linear(encode(key)); }); });
    }
  }
};

template <class Kind>
PSORT_DEVICE void scatter_unstably(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  const auto& coder = state.data.coder<word>();
  const u32 batch_length = block_size() * Kind::items;
  unstable_scatter_block<Kind> block{0};
  if (thread_index() == 0) {
    start_describing(block.current(), state, now, now.share);
    finish_copies();
  }
  sync_block();

  for (; block.current().keys.count() > 0; block.side ^= 1) {
    const u32 bucket = thread_index();
    const u32 size = bucket < max_buckets ? state.tile_counts[u64{block.current().index} * max_buckets + bucket] : 0;
    const u32 ticket = bucket == 0 ? atomic_add(&state.lists.counts->next_tile, 1) : 0;
    word keys[Kind::items] = {};
    u32 entries[Kind::items] = {};
    block.load(state, now, 0, keys, entries);
    // After the barrier in this scan, every thread has finished writing the previous tile.
    const u32 start = block_exclusive_sum(size, shared_at<u32>(0));
    if (bucket < max_buckets) block.head().slots[bucket] = start;
    if (bucket == 0) start_describing(block.head().tiles[block.side ^ 1], state, now, ticket);
    auto* cursor = state.starts + u64{block.current().subarray} * max_buckets + bucket;
    const u64 place = size > 0 ? atomic_add(cursor, size) : 0;
    PSORT_ASSERT(size == 0 || place + size <= state.data.allowed.active().last);
    sync_block();

    PSORT_NO_UNROLL
    for (u32 done = 0;;) {
      block.stage(coder, done, keys, entries);
      if (done == 0 && bucket < max_buckets) block.head().shifts[bucket] = place - start;
      done += batch_length;
      if (done >= block.current().keys.count()) break;
      PSORT_UNROLL
      for (int i = 0; i < Kind::items; ++i) keys[i] = entries[i] = 0;
      block.load(state, now, done, keys, entries);
    }
    if (bucket == 0) {
      finish_copies();
      const short_range next = block.head().tiles[block.side ^ 1].keys;
      prefetch(static_cast<const word*>(state.data.at(now.from()).keys) + next.first(),
               smaller(next.count(), batch_length));
    }
    sync_block();
    PSORT_NO_UNROLL
    for (u32 done = 0; done < block.current().keys.count(); done += batch_length) {
      block.drain(coder, in_global<word>(state.data.at(now.to()).keys), done);
    }
  }
}

}  // namespace psort::detail::gpu::sample_sort
