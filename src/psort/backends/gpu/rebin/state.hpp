// rebin on the device. It reads the bins once, and then touches only what moves.
//
// 1. Mark: a bit for each place says whether it holds a particle, and whether that lies in its bin's places. The other
//    particles are counted by atomics on their bins.
// 2. Lay out: prefix sums of those bits give the count of each bin and how many stay. That decides the layout.
// 3. List: the movers and the free places are numbered in their order. Each mover draws a slot among those of its bin.
// 4. The numbers in each bin's slots are sorted, which makes the result independent of the order of the atomics.
// 5. The mover saves the rows, and puts that of slot j in the j-th free place.
//
// A new layout is the same with no particle staying. Nothing of the caller's is written before step 3.
#pragma once

#include <psort/backends/gpu/move/mover.hpp>
#include <psort/base/spare_room.hpp>

namespace psort::detail::gpu::rebinning {

inline constexpr u32 threads = 256;
inline constexpr u32 tile_length = threads * warp_size;

// A row of places.
struct alignas(16) row_marks {
  lane_mask occupied;
  lane_mask resident;
  lane_mask unmarked;   // Empty, but not -1.
  u16 occupied_before;  // In the tile.
  u16 resident_before;
};

struct alignas(16) ranks {
  u64 occupied;
  u64 resident;
};

// It is followed by `slots`, and both are zero at first.
struct control {
  u32 verdict;
  u32 tickets;
  u64 phases;
  u64 movers[2];  // 0 and their number, as offsets.
  u32 is_new;
};

struct state {
  integer_view bins;
  integer_view starts;
  integer_view ends;
  u64 places;
  u32 bin_count;
  bool has_plain_bins;  // They are contiguous, aligned for wide loads, and of 32 bits with a sign that no bin needs.
  fault_report report;

  control* shared;
  u64* slots;  // For each bin, first its arrivals and then its next slot.
  row_marks* marks;
  ranks* tiles;  // First the counts of each tile, and then those of all earlier ones.
  bin_sums* shares;
  // For each bin and the end.
  bin_sums* sums;  // First its own, and then those of all earlier bins. In a new layout, all particles are movers.
  u64* firsts;
  u64* lasts;
  u64* offsets;  // Of its slots.

  integer_view order;
  listed_places listed;

  PSORT_FUNCTION u64 tile_count() const { return places / tile_length + 1; }
};

void mark_places(const launcher& launch, const state& given);
void lay_out_bins(const launcher& launch, const state& given);
// Bins that move with a value can be written only once that has moved.
void list_movers(const launcher& launch, const state& given, bool lists, bool writes);

}  // namespace psort::detail::gpu::rebinning
