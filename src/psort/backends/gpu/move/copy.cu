// Copies fields directly, with an order on one side or on none. The units of a field are numbered by column, row and
// place in the row, and a block takes a tile of consecutive ones. So whatever the shape, neighbouring threads touch
// neighbouring memory on the side that has no order.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 per_thread = 4;  // Loads in flight.
constexpr u32 tile = threads * per_thread;
constexpr u64 no_row = ~u64{0};

struct copied_field {
  field arrays;
  u32 unit;
  u64 units;     // In a row of one column.
  u64 end_tile;  // In the grid.
};

struct copy_table {
  static constexpr u32 capacity = 12;  // A larger table would make each launch take longer.

  copied_field entries[capacity];
  tile_queue queue;
};

// Divides numbers that are less than a tile above the divisor.
struct near_divider {
  u64 divisor;
  divider small;

  PSORT_DEVICE explicit near_divider(u64 by) : divisor(by), small(static_cast<u32>(smaller(by, tile))) {}
  PSORT_DEVICE u32 quotient(u64 number) const {
    return divisor >= tile ? (number >= divisor ? 1 : 0) : small.quotient(static_cast<u32>(number));
  }
};

// A thread's units of a tile. Those that do not move have no row.
struct unit_places {
  u64 rows[per_thread];
  u64 others[per_thread];  // What the order makes of the rows.
  std::ptrdiff_t from[per_thread];
  std::ptrdiff_t to[per_thread];
  u32 leading = 0;  // A bit for each that is the first of its row.

  PSORT_DEVICE unit_places(const copied_field& own, u64 first, u64 count, range active) {
    const u64 left = count * own.units * own.arrays.columns - first;
    if (own.units == 1 && own.arrays.columns == 1) {
      leading = ~0U;
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) {
        rows[k] = first + k * threads + thread_rank();
        from[k] = to[k] = 0;
      }
    } else {
      const near_divider units(own.units);
      const near_divider lines(count);
      const u64 first_line = first / own.units;
      const u64 first_column = own.arrays.columns > 1 ? first_line / count : 0;
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) {
        u64 unit = first - first_line * own.units + k * threads + thread_rank();
        const u32 later_lines = units.quotient(unit);
        unit -= later_lines * own.units;
        rows[k] = first_line - first_column * count + later_lines;
        from[k] = to[k] = static_cast<std::ptrdiff_t>(unit * own.unit);
        u64 column = 0;
        if (own.arrays.columns > 1) {
          const u32 later_columns = lines.quotient(rows[k]);
          rows[k] -= later_columns * count;
          column = first_column + later_columns;
          from[k] += static_cast<std::ptrdiff_t>(column) * own.arrays.place_pitch;
          to[k] += static_cast<std::ptrdiff_t>(column) * own.arrays.target_pitch;
        }
        leading |= unit == 0 && column == 0 ? 1U << k : 0;
      }
    }
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      if (k * threads + thread_rank() >= left || rows[k] - active.first >= active.size()) rows[k] = no_row;
      others[k] = rows[k];
    }
  }

  template <class Index>
  PSORT_DEVICE void read_order(const flat_view& order) {
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      if (rows[k] != no_row)
        others[k] = *in_global<const Index>(order.data + static_cast<std::ptrdiff_t>(rows[k]) * order.stride);
    }
  }

  // Drops the units whose index is outside, and returns the row of one.
  PSORT_DEVICE u64 keep_below(u64 limit) {
    u64 outside = no_row;
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      if (others[k] < limit) continue;
      outside = smaller(outside, rows[k]);
      rows[k] = no_row;
    }
    return outside;
  }

  PSORT_DEVICE u64 find_repeat(const index_check& check) const {
    bool repeats[per_thread];
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k)
      repeats[k] = rows[k] != no_row && (leading >> k & 1) != 0 && check.repeats(others[k]);
    u64 found = no_row;
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) found = repeats[k] ? rows[k] : found;
    return found;
  }

  PSORT_DEVICE void locate(const flat_view& array, bool by_order, std::ptrdiff_t (&offsets)[per_thread]) const {
    if (array.row_length > 0) {
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k)
        offsets[k] += rows[k] == no_row ? 0 : array.address(by_order ? others[k] : rows[k]) - array.data;
      return;
    }
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k)
      offsets[k] = static_cast<std::ptrdiff_t>(offsets[k] + (by_order ? others[k] : rows[k]) * array.stride);
  }

  template <class Unit>
  PSORT_DEVICE void copy(const field& arrays) const {
    Unit held[per_thread];
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      if (rows[k] != no_row) held[k] = *in_global<const Unit>(arrays.place.data + from[k]);
    }
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      if (rows[k] != no_row) *in_global<Unit>(arrays.target.data + to[k]) = held[k];
    }
  }
};

PSORT_KERNEL(threads, up_to_blocks(5))
void copy_kernel(PSORT_GRID_CONSTANT copy_table table, PSORT_GRID_CONSTANT move_task task, u64 limit, bool checks) {
  await_previous_kernel();
  const range active = task.allowed.active();
  if (active.size() == 0) return;
  table.queue.for_each([&](u64 t) {
    u32 f = 0;
    while (t >= table.entries[f].end_tile) ++f;
    const copied_field& own = table.entries[f];
    unit_places places(own, (t - (f > 0 ? table.entries[f - 1].end_tile : 0)) * tile, task.count, active);
    u64 bad = no_row;
    if (task.order.exists()) {
      task.order.bytes == sizeof(u32) ? places.read_order<u32>(task.order.place)
                                      : places.read_order<u64>(task.order.place);
      bad = places.keep_below(limit);
    }
    places.locate(own.arrays.place, task.by == move_task::use::gather, places.from);
    places.locate(own.arrays.target, task.by == move_task::use::scatter, places.to);
    if (checks && f == 0 && task.check.seen != nullptr) bad = smaller(bad, places.find_repeat(task.check));
    if (own.unit == sizeof(quad)) {
      places.copy<quad>(own.arrays);
    } else {
      with_unit(own.unit, [&]<class Unit>(Unit /*type*/) { places.copy<Unit>(own.arrays); });
    }
    if (checks && bad != no_row) task.check.raise(task.order, bad);
  });
}

}  // namespace

void copy_fields(const launcher& launch, const std::vector<field>& fields, const move_task& given) {
  const bool checks = given.check.exists();
  move_task task = given;
  // Another block of the kernel may set the verdict while this one reads it.
  if (checks) task.allowed.verdict = nullptr;
  // A negative index is read as a large one.
  const u64 limit = smaller(checks                    ? task.check.limit
                            : task.allowed.has_gaps() ? task.count
                                                      : no_row,
                            task.order.is_signed ? u64{1} << (8 * task.order.bytes - 1) : no_row);
  for (std::size_t first = 0; first < fields.size() && task.count > 0; first += copy_table::capacity) {
    copy_table table{{}, {0, task.tickets}};
    for (std::size_t f = first; f < smaller(first + copy_table::capacity, fields.size()); ++f) {
      const u32 unit = fields[f].unit(sizeof(quad));
      table.queue.tiles += divide_up(task.count * (fields[f].bytes / unit) * fields[f].columns, tile);
      table.entries[f - first] = {fields[f], unit, fields[f].bytes / unit, table.queue.tiles};
    }
    launch.chained(copy_kernel, {table.queue.blocks(launch), threads}, table, task, limit, checks && first == 0);
  }
}

}  // namespace psort::detail::gpu
