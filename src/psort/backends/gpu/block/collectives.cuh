// Positions, scans and reductions for the library's kernels, whose blocks are whole warps along x. They are written on
// the platform's intrinsics, and work for a warp of any width.
#pragma once

#include <psort/backends/gpu/platform/intrinsics.cuh>

namespace psort::detail::gpu {

// The widest unit of an access to memory.
struct alignas(16) quad {
  u32 words[4];
};

// Calls `visit(Unit{})` with the unsigned integer of 1, 2, 4 or 8 bytes.
template <class Visit>
PSORT_DEVICE void with_unit(u32 bytes, Visit visit) {
  if (bytes == 8) return visit(u64{});
  if (bytes == 4) return visit(u32{});
  if (bytes == 2) return visit(u16{});
  visit(u8{});
}

// The bits of two lane masks side by side.
using mask_pair = std::conditional_t<warp_size == 32, u64, u128>;

PSORT_DEVICE u32 lane_rank() { return thread_rank() % warp_size; }
PSORT_DEVICE u64 grid_rank() { return u64{block_index()} * block_size() + thread_rank(); }
PSORT_DEVICE u64 grid_threads() { return u64{grid_blocks()} * block_size(); }

// These read the thread's rank anew at each call, as thread_index() does.
PSORT_DEVICE u32 lane_index() { return thread_index() % warp_size; }
PSORT_DEVICE u32 warp_index() { return thread_index() / warp_size; }
PSORT_DEVICE u32 warp_count() { return block_size() / warp_size; }

PSORT_DEVICE lane_mask lanes_below(u32 lane) { return (lane_mask{1} << lane) - 1; }
PSORT_DEVICE lane_mask lower_lanes() { return lanes_below(lane_index()); }

PSORT_DEVICE u64 warp_max(u64 value) {
  const u32 high = warp_max(static_cast<u32>(value >> 32));
  return u64{high} << 32 | warp_max(value >> 32 == high ? static_cast<u32>(value) : 0);
}

PSORT_DEVICE u128 warp_max(u128 value) {
  const u64 high = warp_max(static_cast<u64>(value >> 64));
  return u128{high} << 64 | warp_max(value >> 64 == high ? static_cast<u64>(value) : 0);
}

template <class T>
PSORT_DEVICE T warp_inclusive_sum(T value) {
  PSORT_UNROLL
  for (u32 distance = 1; distance < warp_size; distance *= 2) {
    const T before = shuffle_up(value, distance);
    if (lane_index() >= distance) value += before;
  }
  return value;
}

// A warp's group of places has a row for each lane, which holds that row's `marks`. This lists the marked places in
// their order, and returns their number.
inline constexpr u32 group_length = warp_size * warp_size;
PSORT_DEVICE u32 list_marks(lane_mask marks, u16* list) {
  const u32 end = warp_inclusive_sum(count_bits(marks));
  sync_warp();
  for (u32 next = end - count_bits(marks); marks != 0; marks &= marks - 1)
    list[next++] = static_cast<u16>(lane_rank() * warp_size + lowest_bit(marks));
  sync_warp();
  return shuffle_from(end, warp_size - 1);
}

// It chooses one bit after another, from the highest in which the lanes differ.
template <class Word>
PSORT_DEVICE Word warp_median(Word value) {
  const Word varying = warp_max(static_cast<Word>(value ^ shuffle_from(value, 0)));
  lane_mask candidates = all_lanes;
  u32 wanted = warp_size / 2;
  for (int bit = bit_width(varying) - 1; bit >= 0 && count_bits(candidates) > 1; --bit) {
    const lane_mask lower = candidates & ballot((value >> bit & 1) == 0);
    const bool is_lower = wanted < count_bits(lower);
    wanted -= is_lower ? 0 : count_bits(lower);
    candidates = is_lower ? lower : candidates & ~lower;
  }
  return shuffle_from(value, lowest_bit(candidates));
}

// Each of the block's scans and reductions below contains one barrier. `slots` has an entry for each warp, and no
// thread may still be reading it from an earlier call.

template <class T>
PSORT_DEVICE T block_exclusive_sum(T value, T* slots) {
  const T inclusive = warp_inclusive_sum(value);
  if (lane_index() == warp_size - 1) slots[warp_index()] = inclusive;
  sync_block();
  return inclusive - value + warp_sum(lane_index() < warp_index() ? slots[lane_index()] : T{0});
}

template <class T>
PSORT_DEVICE T block_sum(std::type_identity_t<T> value, T* slots) {
  value = warp_sum(value);
  if (lane_index() == 0) slots[warp_index()] = value;
  sync_block();
  return warp_sum(lane_index() < warp_count() ? slots[lane_index()] : T{0});
}

template <class Word>
struct extremes {
  Word low = ~Word{0};
  Word high = 0;

  PSORT_DEVICE void include(Word value) {
    low = smaller(low, value);
    high = larger(high, value);
  }
};

template <class Word>
PSORT_DEVICE extremes<Word> warp_extremes(extremes<Word> own) {
  return {~warp_max(~own.low), warp_max(own.high)};
}

template <class Word>
PSORT_DEVICE extremes<Word> block_extremes(extremes<Word> own, extremes<Word>* slots) {
  own = warp_extremes(own);
  if (lane_index() == 0) slots[warp_index()] = own;
  sync_block();
  return warp_extremes(lane_index() < warp_count() ? slots[lane_index()] : extremes<Word>{});
}

}  // namespace psort::detail::gpu
