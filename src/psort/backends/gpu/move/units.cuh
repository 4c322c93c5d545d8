// Walking the fields of a row table in the widest units that their alignment allows.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/move/fields.hpp>

namespace psort::detail::gpu {

// Divides a number whose product with the divisor is below 2^31.
struct divider {
  u32 divisor;
  u32 inverse;

  PSORT_FUNCTION explicit divider(u32 by = 1) : divisor(by), inverse(divide_up(1U << 31, by)) {}
  PSORT_DEVICE u32 quotient(u32 number) const { return multiply_high(2 * number, inverse); }
};

// Calls `visit(field, Unit{})`.
template <class Visit>
PSORT_DEVICE void for_each_field(const row_table& table, Visit visit) {
  PSORT_NO_UNROLL
  for (int f = 0; f < table.count; ++f)
    with_unit(table.entries[f].unit, [&](auto type) { visit(table.entries[f], type); });
}

// Calls `visit(i, row, unit)` for this thread's share of the units of so many rows. It is unit i of them all.
template <class Visit>
PSORT_DEVICE void for_each_unit(const row_table::entry& field, u32 rows, u32 threads, Visit visit) {
  if (field.units == 1) {
    for (u32 row = thread_rank(); row < rows; row += threads) visit(row, row, 0U);
    return;
  }
  const divider units(field.units);
  for (u32 i = thread_rank(); i < rows * field.units; i += threads) {
    const u32 row = units.quotient(i);
    visit(i, row, i - row * field.units);
  }
}

}  // namespace psort::detail::gpu
