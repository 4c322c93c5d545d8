// Copies fields directly, with an order on one side or on none. A field is a box of columns, rows and units within a
// row, and a block takes a smaller box. So whatever the shape, neighbouring threads touch neighbouring memory on the
// side that has no order. If a block's box has all rows, it can work in place.
//
// A row of one column is a line. Each line is located once, by one thread. That thread copies it if it has one unit,
// and otherwise leaves its addresses in shared memory.
#include <algorithm>
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/move/units.cuh>
#include <utility>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 thread_lines = 4;
constexpr u32 most_lines = threads * thread_lines;
constexpr u32 flat_tile_bytes = most_lines * sizeof(quad);

// The loads that a thread has in flight.
PSORT_FUNCTION constexpr u32 thread_units(u32 unit) { return 64 / larger(unit, 4); }

struct copied_field {
  field arrays;
  u32 unit;  // It is 0 if the field is one range of bytes on both sides, with the same alignment.
  // The sides of a tile, and how many tiles lie along the first two.
  divider units = divider();
  divider rows = divider();
  u32 columns = 1;
  u32 unit_tiles = 1;
  u32 row_tiles = 1;
  u32 end_tile = 0;  // In the grid.
};

constexpr u32 capacity = 12;  // A larger table makes a launch take longer.

struct copy_table {
  move_task task;
  tile_queue queue;
  u64 limit;  // Of the indices.
  copied_field entries[capacity];
};

// It does not move if `from` is null.
struct alignas(16) line {
  std::byte* from;
  std::byte* to;
};

PSORT_DEVICE void copy_flat(const field& arrays, range rows, u32 t) {
  const u64 skew = reinterpret_cast<std::uintptr_t>(arrays.target.data) % sizeof(quad);
  const range bytes{skew + rows.first * arrays.bytes, skew + rows.last * arrays.bytes};
  const auto* from = in_global<const std::byte>(arrays.place.data - skew);
  auto* to = in_global<std::byte>(arrays.target.data - skew);
  const auto start = [&](u32 k) { return u64{t} * flat_tile_bytes + (k * threads + thread_rank()) * sizeof(quad); };
  const auto is_whole = [&](u32 k) { return start(k) >= bytes.first && start(k) + sizeof(quad) <= bytes.last; };
  quad held[thread_lines] = {};
  PSORT_UNROLL
  for (u32 k = 0; k < thread_lines; ++k) {
    if (is_whole(k)) held[k] = *reinterpret_cast<const quad*>(from + start(k));
  }
  PSORT_UNROLL
  for (u32 k = 0; k < thread_lines; ++k) {
    if (is_whole(k)) *reinterpret_cast<quad*>(to + start(k)) = held[k];
  }
  // Up to 15 bytes at each end.
  const u64 edge = thread_rank() < sizeof(quad) ? bytes.first : bytes.last;
  const u64 own = edge / sizeof(quad) * sizeof(quad) + thread_rank() % sizeof(quad);
  if (t == 0 && thread_rank() < 2 * sizeof(quad) && edge % sizeof(quad) != 0 && own - bytes.first < bytes.size())
    to[own] = from[own];
}

// Finds this thread's lines of a tile, and checks their indices. `is_leading` says that the tile starts their rows.
PSORT_DEVICE void locate(const move_task& task, u64 limit, const copied_field& own, u64 first_row, u64 first_column,
                         bool is_leading, range active, line (&lines)[thread_lines]) {
  const field& arrays = own.arrays;
  const auto columns = static_cast<u32>(smaller(arrays.columns - first_column, own.columns));
  const auto column_of = [&](u32 k) { return own.rows.quotient(k * threads + thread_rank()); };
  const auto row_of = [&](u32 k) {
    return first_row + (k * threads + thread_rank() - column_of(k) * own.rows.divisor);
  };
  u64 others[thread_lines];  // What the order makes of the rows.
  u32 moving = 0;
  PSORT_UNROLL
  for (u32 k = 0; k < thread_lines; ++k) {
    others[k] = row_of(k);
    moving |= column_of(k) < columns && others[k] - active.first < active.size() ? 1U << k : 0;
  }
  const auto read_order = [&](auto index_at) {
    PSORT_UNROLL
    for (u32 k = 0; k < thread_lines; ++k) {
      if ((moving >> k & 1) != 0) others[k] = index_at(others[k]);
    }
  };
  if (task.reads_order() && task.order.is_dense(sizeof(u32))) {
    read_order([&](u64 row) { return in_global<const u32>(task.order.place.data)[row]; });
  } else if (task.reads_order()) {
    read_order([&](u64 row) { return task.order.load(row); });
  }

  u32 bad = 0;
  PSORT_UNROLL
  for (u32 k = 0; k < thread_lines; ++k) bad |= others[k] >= limit ? moving & 1U << k : 0;
  moving &= ~bad;
  if (is_leading && task.check.seen != nullptr) {
    PSORT_UNROLL
    for (u32 k = 0; k < thread_lines; ++k)
      bad |= (moving >> k & 1) != 0 && column_of(k) == 0 && task.check.repeats(others[k]) ? 1U << k : 0;
  }
  if (bad != 0 && task.check.exists()) task.check.raise(task.order, row_of(lowest_bit(bad)));

  const auto place = [&](auto address) {
    PSORT_UNROLL
    for (u32 k = 0; k < thread_lines; ++k) {
      lines[k] = {};
      if ((moving >> k & 1) == 0) continue;
      const auto column = static_cast<std::ptrdiff_t>(first_column + column_of(k));
      lines[k] = {address(arrays.place, task.by == move_task::use::gather ? others[k] : row_of(k)) +
                      column * arrays.place_pitch,
                  address(arrays.target, task.by == move_task::use::scatter ? others[k] : row_of(k)) +
                      column * arrays.target_pitch};
    }
  };
  if (arrays.place.row_length > 0 || arrays.target.row_length > 0)
    return place([](const flat_view& array, u64 row) { return array.quick_address(row); });
  place([](const flat_view& array, u64 row) { return array.shifted_address<false>(row); });
}

// `unit_at(k)` is the k-th unit of this thread, of which there are up to N.
template <class Unit, u32 N, class UnitAt>
PSORT_DEVICE void copy_units(u32 count, bool is_in_place, UnitAt unit_at) {
  Unit held[N] = {};
  PSORT_UNROLL
  for (u32 k = 0; k < N; ++k) {
    if (k % 4 == 0 && k * threads >= count) break;
    if (const line own = unit_at(k); own.from != nullptr) held[k] = *in_global<const Unit>(own.from);
  }
  if (is_in_place) sync_block();
  PSORT_UNROLL
  for (u32 k = 0; k < N; ++k) {
    if (k % 4 == 0 && k * threads >= count) break;
    if (const line own = unit_at(k); own.from != nullptr) *in_global<Unit>(own.to) = held[k];
  }
}

PSORT_DEVICE void copy_tile(const move_task& task, u64 limit, const copied_field& own, bool is_first, u32 t,
                            range active) {
  const field& arrays = own.arrays;
  u64 first_byte = 0;
  u64 first_column = 0;
  if (own.unit_tiles > 1) first_byte = u64{t % own.unit_tiles} * own.units.divisor * own.unit, t /= own.unit_tiles;
  if (arrays.columns > 1) first_column = u64{t / own.row_tiles} * own.columns, t %= own.row_tiles;
  line lines[thread_lines];
  locate(task, limit, own, u64{t} * own.rows.divisor, first_column, is_first && first_byte + first_column == 0, active,
         lines);
  const auto with_type = [&](auto copy) { own.unit == sizeof(quad) ? copy(quad{}) : with_unit(own.unit, copy); };
  if (arrays.bytes == own.unit) {
    return with_type([&]<class Unit>(Unit /*type*/) {
      copy_units<Unit, thread_lines>(most_lines, arrays.is_in_place(), [&](u32 k) { return lines[k]; });
    });
  }

  PSORT_SHARED(located, line[most_lines + 1]);
  const u32 count = own.rows.divisor * own.columns;
  PSORT_UNROLL
  for (u32 k = 0; k < thread_lines; ++k) {
    if (k * threads + thread_rank() < count && lines[k].from != nullptr)
      lines[k] = {lines[k].from + first_byte, lines[k].to + first_byte};
    if (k * threads + thread_rank() < count) located[k * threads + thread_rank()] = lines[k];
  }
  if (thread_rank() == 0) located[count] = {};
  sync_block();
  const auto bytes = static_cast<u32>(smaller(arrays.bytes - first_byte, own.units.divisor * own.unit));
  with_type([&]<class Unit>(Unit /*type*/) {
    copy_units<Unit, thread_units(sizeof(Unit))>(count * own.units.divisor, arrays.is_in_place(), [&](u32 k) {
      const u32 number = k * threads + thread_index();
      const u32 which = own.units.quotient(number);
      const u32 offset = (number - which * own.units.divisor) * sizeof(Unit);
      const line start = located[offset < bytes ? smaller(which, count) : count];
      return start.from != nullptr ? line{start.from + offset, start.to + offset} : line{};
    });
  });
}

PSORT_KERNEL(threads, up_to_blocks(5))
void copy_kernel(PSORT_GRID_CONSTANT copy_table table) {
  await_previous_kernel();
  const range active = table.task.allowed.active();
  if (active.size() == 0) return;
  table.queue.for_each([&](u64 number) {
    u32 f = 0;
    while (f + 1 < capacity && number >= table.entries[f].end_tile) ++f;
    const copied_field& own = table.entries[f];
    const u32 t = static_cast<u32>(number) - (f > 0 ? table.entries[f - 1].end_tile : 0);
    own.unit == 0 ? copy_flat(own.arrays, active, t) : copy_tile(table.task, table.limit, own, f == 0, t, active);
  });
}

bool is_flat(const field& arrays) {
  return arrays.columns == 1 && arrays.place.is_contiguous(arrays.bytes) && arrays.target.is_contiguous(arrays.bytes) &&
         reinterpret_cast<std::uintptr_t>(arrays.place.data) % sizeof(quad) ==
             reinterpret_cast<std::uintptr_t>(arrays.target.data) % sizeof(quad);
}

// `end_tile` counts only the field's own. A small field has smaller tiles, so that there are `enough`.
copied_field tiles_of(const field& arrays, const move_task& task, u64 enough) {
  const u64 count = task.count;
  copied_field made{arrays, 0};
  if (!task.reads_order() && is_flat(arrays)) {
    made.end_tile = static_cast<u32>(divide_up(count * arrays.bytes + sizeof(quad), flat_tile_bytes));
    return made;
  }
  made.unit = arrays.unit(sizeof(quad));
  const u64 units = arrays.bytes / made.unit;
  u64 room = threads * thread_units(made.unit);
  if (!arrays.is_in_place()) room = smaller(room, round_up(count * units * arrays.columns / enough + 1, threads));
  made.unit_tiles = static_cast<u32>(divide_up(units, arrays.is_in_place() ? room / count : room));
  made.units = divider(static_cast<u32>(divide_up(units, made.unit_tiles)));
  const auto lines = static_cast<u32>(smaller(room / made.units.divisor, most_lines));
  // A multiple of 8 rows ends at the end of a sector.
  made.rows = divider(lines >= count ? static_cast<u32>(count) : lines >= 64 ? lines / 8 * 8 : lines);
  made.columns = static_cast<u32>(smaller(lines / made.rows.divisor, arrays.columns));
  made.row_tiles = static_cast<u32>(divide_up(count, made.rows.divisor));
  made.end_tile = made.unit_tiles * made.row_tiles * static_cast<u32>(divide_up(arrays.columns, made.columns));
  return made;
}

void copy_some(const launcher& launch, std::span<const field> fields, const move_task& task, u64 limit) {
  copy_table table{task, {0, task.tickets}, limit, {}};
  for (std::size_t f = 0; f < fields.size(); ++f) {
    table.entries[f] = tiles_of(fields[f], task, u64{2} * launch.device->processors);
    table.queue.tiles = table.entries[f].end_tile += static_cast<u32>(table.queue.tiles);
  }
  launch.with_own_cache(task.reads_order() ? task.count : 0)
      .chained(copy_kernel, {table.queue.blocks(launch), threads}, table);
}

}  // namespace

bool tile_holds_all_rows(const field& item, u64 count) {
  constexpr std::size_t sector_bytes = 32;
  const u32 unit = item.unit(sizeof(quad));
  return count <= most_lines && threads * thread_units(unit) / count * unit >= smaller(item.bytes, sector_bytes);
}

void copy_fields(const launcher& launch, std::span<const field> fields, const move_task& given) {
  move_task task = given;
  // A negative index is read as a large one.
  const u64 limit = smaller(task.check.exists()       ? task.check.limit
                            : task.allowed.has_gaps() ? task.count
                                                      : ~u64{0},
                            task.order.is_signed ? u64{1} << (8 * task.order.bytes - 1) : ~u64{0});
  const bool are_plain = fields.size() <= 2 &&
                         std::ranges::all_of(fields, [&](const field& item) { return suits_plain_copy(item, task); });
  // Each block of a short copy judges for itself, which saves a launch.
  if (task.check.is_weighed && !(are_plain && task.count * fields[0].bytes <= launch.device->limits.judged_bytes))
    judge_order(launch, task.order, std::exchange(task.check, {}));
  // There is no verdict yet, or another block may set it while this one reads it.
  if (task.check.exists() && !task.check.is_weighed) task.allowed.verdict = nullptr;
  if (are_plain) {
    for (const field& item : fields) copy_plainly(launch, item, task, limit), task.check = {};
    return;
  }
  if (task.check.weighs()) check_below(launch, task.order, task.count, std::exchange(task.check, {}));
  for (std::span rest(fields); !rest.empty() && task.count > 0; task.check = {}) {
    const auto some = rest.first(smaller(rest.size(), capacity));
    copy_some(launch, some, task, limit);
    rest = rest.subspan(some.size());
  }
}

}  // namespace psort::detail::gpu
