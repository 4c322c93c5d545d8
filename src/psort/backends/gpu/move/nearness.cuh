// How far the rows of an order come, and whether L2 can then serve a direct gather of narrow fields. All warps
// sample the same places of the order, so they agree.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/move/mover.hpp>

namespace psort::detail::gpu {

struct nearness {
  u32 nearby_rows;
  u32 window_bytes;  // So much of what a direct gather reads stays in L2.
  u32 pairs;         // Of fields. It is 0 if they must be packed.
  u32 pair_bytes;
  u32 widest;  // Of the fields.

  static nearness of(const tuning& limits, const row_table& table, const move_task& task) {
    const bool may_go_directly =
        !table.in_place && table.may_shift && task.count < 1U << 31 && task.order.is_dense(sizeof(u32));
    u32 widest = 0;
    for (const row_table::entry& own : std::span(table.entries).first(table.count))
      widest = larger(widest, u32{own.unit} * own.units);
    return {limits.nearby_rows, static_cast<u32>(limits.cached_bytes / 4),
            may_go_directly ? static_cast<u32>(divide_up(table.count, 2)) : 0,
            static_cast<u32>(divide_up(2 * table.bytes, table.count)), widest};
  }

  // Any order of so few rows stays within L2.
  bool always_goes_directly(u64 count) const { return pairs > 0 && count * widest <= 4 * u64{window_bytes}; }

  // A row that comes together with its neighbours counts as near, as in an array that is rotated or reversed.
  PSORT_DEVICE static u64 sampled_distance(const integer_view& order, range active) {
    constexpr u64 neighbours = 16;
    if (!order.exists()) return 0;
    const u64 i = active.first + active.size() * (2 * lane_index() + 1) / (2 * warp_size);
    const u64 source = order.load(i);
    const bool has_company =
        order.load(smaller(i + neighbours, active.last - 1)) - source + 3 * neighbours <= 6 * neighbours;
    return source < active.last && !has_company ? larger(source, i) - smaller(source, i) : 0;
  }

  // Whether most rows come from nearby, as in nearly sorted input or short segments.
  PSORT_DEVICE bool is_local(u64 distance) const { return count_bits(ballot(distance <= nearby_rows)) > warp_size / 2; }

  // Returns how many fields a direct gather should take side by side, or 0 if the rows must be packed. With
  // more, it reads the order less often, but L2 must hold more.
  PSORT_DEVICE u32 direct_fields(const integer_view& order, range active) const {
    const u64 distance = sampled_distance(order, active);
    const auto fits = [&](u32 bytes, u32 room) {
      return count_bits(ballot(smaller(2 * distance, active.size()) * bytes > room)) <= warp_size / 16;
    };
    u32 found = pairs;
    while (found > 1 && !fits(found * pair_bytes, window_bytes)) found = divide_up(found, 2);
    if (found > 1 || fits(pair_bytes, 4 * window_bytes)) return 2 * found;
    return fits(widest, 4 * window_bytes) ? 1 : is_local(distance) ? 2 : 0;
  }
};

// It leaves in `went_directly` whether it has done the work.
void gather_directly(const launcher& launch, const row_table& table, const move_task& task, const nearness& near,
                     u32* went_directly);

}  // namespace psort::detail::gpu
