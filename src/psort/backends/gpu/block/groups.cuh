// The groups of GPU threads. The algorithms of backends/group ask of a group only:
//
//   rank(), size()         this member's number, and how many there are
//   regular()              true only if no lane lacks a partner in its warp: a power of two, or whole warps
//   sync()                 a barrier that also orders the members' memory accesses
//   shuffle(word, source)  the word of another member of this warp; all members in the warp call it
//   exchange_buffer()      if spans_warps: exchange_words of memory that the members share
//   usual_size             the size unless the block ends early, or 0 if that is not known at compile time
//   complete()             if usual_size > 0: this group, given that it has its usual size
//
// The check that opens a call also asks for count_alike(word): how many members have come with the word of member 0.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/one_thread.hpp>

namespace psort::detail::group {

using gpu::block_threads;
using gpu::lane_mask;
using gpu::linear_rank;

// The mask of the first `count` lanes, of which there is at least one.
PSORT_DEVICE lane_mask first_lanes(u32 count) { return gpu::all_lanes >> (warp_size - count); }

// Aligned, consecutive lanes of one warp. Lanes is 0 if their number is given at run time.
template <int Lanes, bool Complete = false>
class warp_lanes {
 public:
  static constexpr int usual_size = Lanes;
  static constexpr bool spans_warps = false;

  PSORT_DEVICE explicit warp_lanes(u32 lanes = Lanes)
      : rank_(linear_rank() & (lanes - 1)),
        first_lane_((linear_rank() - rank_) % warp_size),
        size_(Complete ? lanes : smaller(lanes, block_threads() - (linear_rank() - rank_))) {}

  PSORT_DEVICE u32 rank() const { return rank_; }
  PSORT_DEVICE u32 size() const { return size_; }
  PSORT_DEVICE bool regular() const { return Complete || is_power_of_two(size_); }
  PSORT_DEVICE void sync() const {
    // If the compiler does not know the mask, it adds code that first checks whether the lanes agree on it.
    if (Lanes == warp_size && size_ == warp_size) return gpu::sync_warp();
    gpu::sync_warp(mask());
  }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const {
    return gpu::shuffle_from(word, first_lane_ + source, warp_size, mask());
  }
  PSORT_DEVICE u32 count_alike(u32 word) const {
    return gpu::count_bits(gpu::ballot(word == shuffle(word, 0), mask()) & mask());
  }
  PSORT_DEVICE warp_lanes<Lanes, true> complete() const { return warp_lanes<Lanes, true>{}; }

 private:
  PSORT_DEVICE lane_mask mask() const {
    return Complete && Lanes == warp_size ? gpu::all_lanes : first_lanes(size_) << first_lane_;
  }

  u32 rank_;
  u32 first_lane_;
  u32 size_;
};

PSORT_DEVICE u32* static_exchange_buffer() {
  PSORT_SHARED(buffer, u32[exchange_words]);
  return buffer;
}

// Threads is 0 if the block's size is known only at run time.
template <int Threads>
class whole_block {
 public:
  static constexpr int usual_size = Threads;
  static constexpr bool spans_warps = Threads == 0 || Threads > warp_size;

  PSORT_DEVICE u32 rank() const { return rank_; }
  PSORT_DEVICE u32 size() const { return Threads > 0 ? Threads : block_threads(); }
  PSORT_DEVICE bool regular() const { return size() % warp_size == 0; }
  PSORT_DEVICE void sync() const { gpu::sync_block(); }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const { return gpu::shuffle_from(word, source, warp_size, mask_); }
  PSORT_DEVICE u32* exchange_buffer() const { return static_exchange_buffer(); }
  PSORT_DEVICE u32 count_alike(u32 word) const {
    if (rank_ == 0) *exchange_buffer() = word;
    sync();
    return gpu::sync_block_count(word == *exchange_buffer());
  }
  PSORT_DEVICE whole_block complete() const { return *this; }

 private:
  u32 rank_ = linear_rank();
  lane_mask mask_ = Threads > 0 && Threads % warp_size == 0
                        ? gpu::all_lanes
                        : first_lanes(smaller(size() - rank_ / warp_size * warp_size, warp_size));
};

}  // namespace psort::detail::group
