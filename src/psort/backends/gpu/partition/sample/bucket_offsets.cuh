// The third step of a level of the sample sort. Prefix sums turn the counts into positions, and the buckets are listed
// as leaves or as the next level's subarrays.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/partition/sample/state.hpp>

namespace psort::detail::gpu::sample_sort {

// Replaces each block's count of a bucket with the sum over the earlier blocks. One warp takes each bucket, starting
// from the last share, since the first ones are busy in find_bucket_starts.
PSORT_DEVICE void sum_block_counts(const partition_state& state, const level& now) {
  constexpr u32 batch = 9;  // The loads in flight. With warps of 32 lanes, one round covers 288 blocks.
  const u32 blocks = divide_up(now.tiles, now.tiles_per_block);
  const u32 first = (state.shares - 1 - now.share) + warp_index() * state.shares;
  for (u32 bucket = first; bucket < max_buckets; bucket += state.shares * warp_count()) {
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
      earlier = shuffle_from(inclusive, warp_size - 1);
    }
  }
}

// Lists each lane's range as `leaves` leaves. Only a bucket of one value makes more than one leaf, but it may make very
// many, so the whole warp lists those.
PSORT_DEVICE void add_leaves(const work_lists& lists, source in, u64 first, u64 size, u32 leaves) {
  const u32 inclusive = warp_inclusive_sum(leaves);
  u32 base = 0;
  if (lane_index() == warp_size - 1 && inclusive > 0) base = atomic_add(&lists.counts->leaves.length, inclusive);
  const u32 place = shuffle_from(base, warp_size - 1) + inclusive - leaves;
  PSORT_ASSERT(place + leaves <= 2 * lists.leaves_per_level);
  if (leaves == 1) lists.leaves[place] = short_range::of(first, size, in);
  for (lane_mask many = ballot(leaves > 1); many != 0; many &= many - 1) {
    const int owner = lowest_bit(many);
    const u64 its_first = shuffle_from(first, owner);
    const u64 its_size = shuffle_from(size, owner);
    short_range* list = lists.leaves + shuffle_from(place, owner);
    for (u64 p = lane_index(); p * lists.capacity < its_size; p += warp_size) {
      list[p] =
          short_range::of(its_first + p * lists.capacity, smaller(its_size - p * lists.capacity, lists.capacity), in);
    }
  }
}

// A block takes nearly as long to sort a short leaf as a full one. So neighbouring buckets that `may_join` are joined
// as far as they fit in one leaf. The first of them gets the size of all, and the others get 0.
PSORT_DEVICE u64 joined_size(u64 first, u64 size, bool may_join, u32 capacity) {
  const lane_mask willing = ballot(may_join);
  const lane_mask with_next = ballot(size + shuffle_down(size, 1) <= capacity);
  const u64 end = first + size;
  for (lane_mask leaders = willing & willing >> 1 & with_next; leaders != 0;) {
    const int leader = lowest_bit(leaders);
    const lane_mask earlier = lanes_below(leader);
    const u64 origin = shuffle_from(first, leader);
    const lane_mask in_reach = (willing & ballot(end - origin <= capacity)) | earlier;
    const lane_mask taken = in_reach & ~(in_reach + 1);  // The lanes before the first that is out of reach.
    const u64 joint_end = shuffle_from(end, bit_width(taken) - 1);
    if (((taken & ~earlier) >> lane_index() & 1) != 0)
      size = lane_index() == static_cast<u32>(leader) ? joint_end - origin : 0;
    leaders &= ~taken;
  }
  return size;
}

// Finds where the buckets of a subarray start, and lists each as a leaf or, if it is too long, as a subarray of the
// next level. A bucket of one value is sorted already, and at most has to be copied to the home buffer.
template <class Word>
PSORT_DEVICE void find_bucket_starts(const partition_state& state, const level& now, u32 index) {
  const u32 bucket = thread_index();
  u64* starts = state.starts + u64{index} * max_buckets;
  const bucket_rule rule = state.rules[index];
  const u64 origin = state.lists.subarrays[now.side()][index].first;
  const u64 size = bucket < max_buckets ? starts[bucket] : 0;
  sync_block();
  const u64 first = origin + block_exclusive_sum(size, shared_at<u64>(0));
  if (bucket >= max_buckets) return;
  starts[bucket] = first;
  PSORT_ASSERT(size == 0 || bucket < rule.buckets);
  PSORT_ASSERT(bucket + 1 < max_buckets || first + size == origin + state.lists.subarrays[now.side()][index].size);

  const Word* splitters = static_cast<const Word*>(state.splitters) + u64{index} * max_buckets;
  const bool settled = size > 0 && (rule.searched ? holds_one_value(splitters, bucket, rule.buckets)
                                                  : rule.linear<Word>().holds_one_value(bucket));
  const bool too_long = !settled && size > state.lists.capacity;
  const bool at_home = settled && now.to() == source::home;
  if (too_long) state.lists.add_subarray(now.side() ^ 1, first, size);
  // Buckets are not joined if there are few tiles, since there are then blocks to spare.
  const u64 length =
      now.tiles > state.shares ? joined_size(first, size, !settled && !too_long, state.lists.capacity) : size;
  add_leaves(state.lists, now.to(), first, length,
             too_long || at_home ? 0 : static_cast<u32>(divide_up(length, state.lists.capacity)));
}

}  // namespace psort::detail::gpu::sample_sort
