// The last step of a level of the sample sort, where ties must keep their order. A block groups a tile by bucket in
// shared memory, and writes each group to the position that the counting step found for it.
//
// Only two blocks share a processor, which is too few to hide the latency of memory. So everything is read ahead: the
// next tile's description arrives while this tile is ranked, and its keys arrive while this tile is written out.
#pragma once

#include <psort/backends/gpu/partition/sample/counting.cuh>

namespace psort::detail::gpu::sample_sort {

// Between the steps of a tile, all of a block's state is in shared memory. That leaves the registers to the keys.
template <class Kind>
struct stable_scatter_block {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  static constexpr int n = Kind::items;
  u32 side;  // Which of the two tile descriptions is the current one.

  PSORT_DEVICE stable_scatter_layout<Kind> layout() const { return {block_size()}; }
  PSORT_DEVICE stable_scatter_head& head() const { return *shared_at<stable_scatter_head>(header_bytes); }
  PSORT_DEVICE tile& current() const { return head().tiles[side]; }
  PSORT_DEVICE striped<n> share() const { return {current().keys.count()}; }
  PSORT_DEVICE word* keys() const { return shared_at<word>(layout().keys()); }
  PSORT_DEVICE payload* payloads() const { return shared_at<payload>(layout().payload()); }
  PSORT_DEVICE u8* buckets() const { return shared_at<u8>(layout().buckets()); }
  PSORT_DEVICE u32* counts() const { return head().counts[warp_index()]; }

  PSORT_DEVICE void start_loading(const partition_state& state, word (&held)[n], u32 (&entries)[n]) const {
    const u64 first = current().keys.first();
    share().load(held, in_global<const word>(head().from.keys) + first);
    if (current().rule.searched) share().load(entries, state.buckets + first);
    if (const u32 bucket = thread_index(); bucket < max_buckets && share().count > 0) {
      start_copy(&head().starts[bucket], &state.starts[u64{current().subarray} * max_buckets + bucket]);
      start_copy(&head().in_block[bucket], &state.tile_counts[u64{current().index} * max_buckets + bucket]);
      start_copy(&head().before_block[bucket], &state.block_counts[current().block * max_buckets + bucket]);
      start_copy(&head().before_subarray[bucket], &state.block_counts[current().first_block * max_buckets + bucket]);
    }
  }

  PSORT_DEVICE void rank(const codec<word>& coder, const word (&held)[n], u32 (&entries)[n]) const {
    if (!current().rule.searched) {
      const auto linear = current().rule.template linear<word>();
      with_encoder<Kind>(coder, [&](auto encode) {
        PSORT_UNROLL
        for (int i = 0; i < n; ++i) entries[i] = linear(encode(held[i]));
      });
    }
    clear_warp_counts(counts());
    if (!share().busy()) return;
    if (current().rule.buckets <= few_buckets) return rank_stably(entries, share(), counts(), false);
    rank_stably(entries, share(), counts());
  }

  // Turns the counts into starts in the stage, and notes how far each bucket moves from there to its final position.
  PSORT_DEVICE void place_buckets() const {
    const u32 start = scan_counts(head().counts[0], warp_count(), max_buckets, 1);
    if (const u32 b = thread_index(); b < max_buckets) {
      finish_copies();
      head().shifts[b] =
          head().starts[b] + head().in_block[b] + head().before_block[b] - head().before_subarray[b] - start;
    }
  }

  PSORT_DEVICE void fill(const word (&held)[n], u32 (&entries)[n]) const {
    const bool searched = current().rule.searched;
    const striped<n> own = share();
    const u32* starts = counts();
    own.for_each_key([&](int i) {
      const u32 bucket = entries[i] % max_buckets;
      entries[i] = (entries[i] >> 8) + starts[bucket];
      PSORT_ASSERT(entries[i] < own.count);
      keys()[entries[i]] = held[i];
      if (searched) buckets()[entries[i]] = static_cast<u8>(bucket);
    });
    if constexpr (Kind::payload_bytes > 0) {
      payload values[n] = {};
      if (head().from.payload != nullptr) {
        own.load(values, in_global<const payload>(head().from.payload) + current().keys.first());
      } else {
        const auto first = static_cast<payload>(current().keys.first() + own.own());
        PSORT_UNROLL
        for (int i = 0; i < n; ++i) values[i] = first + i * warp_size;
      }
      own.for_each_key([&](int i) { payloads()[entries[i]] = values[i]; });
    }
  }

  // `bucket_of(key, i)` finds the bucket of this thread's i-th staged key again.
  template <class BucketOf>
  PSORT_DEVICE void write_out(BucketOf bucket_of) const {
    const u32 own = recomputed(share().own());
    const word* staged = keys() + own;
    word* target = in_global<word>(head().to.keys) + own;
    [[maybe_unused]] payload* payload_target = nullptr;
    if constexpr (Kind::payload_bytes > 0) payload_target = in_global<payload>(head().to.payload) + own;
    share().for_each_key([&](int i) {
      const word key = staged[i * warp_size];
      const std::ptrdiff_t shift = head().shifts[bucket_of(key, i)];
      PSORT_ASSERT(shift + own + i * warp_size >= 0);
      (target + shift)[i * warp_size] = key;
      if constexpr (Kind::payload_bytes > 0)
        (payload_target + shift)[i * warp_size] = (payloads() + own)[i * warp_size];
    });
  }

  PSORT_DEVICE void drain(const codec<word>& coder) const {
    if (current().rule.searched) {
      const u8* staged = buckets() + share().own();
      write_out([&](word /*key*/, int i) { return staged[i * warp_size]; });
    } else {
      const auto linear = current().rule.template linear<word>();
      with_encoder<Kind>(coder,
                         [&](auto encode) { write_out([&](word key, int /*i*/) { return linear(encode(key)); }); });
    }
  }
};

// The blocks draw tiles from a counter, so that neighbouring tiles run at the same time and their short writes combine
// in L2 before they reach memory. With a fixed share each, the blocks would drift apart and a pass would take twice as
// long.
template <class Kind>
PSORT_DEVICE void scatter_stably(const partition_state& state, const level& now) {
  using word = typename Kind::word;
  const auto& coder = state.data.coder<word>();
  const bool leader = thread_index() == block_size() - 1;  // The last warp is the least likely to have buckets to scan.
  stable_scatter_block<Kind> block{0};
  if (leader) {
    block.head().from = state.data.at(now.from());
    block.head().to = state.data.at(now.to());
    start_describing(block.current(), state, now, now.share);
    finish_copies();
  }
  sync_block();

  word keys[Kind::items] = {};
  u32 entries[Kind::items] = {};
  block.start_loading(state, keys, entries);
  for (; block.share().count > 0; block.side ^= 1) {
    const stable_scatter_block<Kind> next{block.side ^ 1};
    const u32 ticket = leader ? atomic_add(&state.lists.counts->next_tile, 1) : 0;
    if constexpr (Kind::payload_bytes > 0) {
      const auto* values = static_cast<const typename Kind::payload*>(block.head().from.payload);
      if (values != nullptr) prefetch(values + block.current().keys.first(), block.share().count);
    }
    block.rank(coder, keys, entries);
    sync_block();
    if (leader) start_describing(next.current(), state, now, ticket);
    block.place_buckets();
    sync_block();
    block.fill(keys, entries);
    if (leader) finish_copies();
    sync_block();
    PSORT_UNROLL
    for (int i = 0; i < Kind::items; ++i)
      keys[i] = entries[i] = 0;  // Tells the register allocator that these are dead.
    next.start_loading(state, keys, entries);
    block.drain(coder);
  }
}

}  // namespace psort::detail::gpu::sample_sort
