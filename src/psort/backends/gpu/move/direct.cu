// Gathers narrow fields into other arrays, a few at a time, where the caches hold the rows that are in use. The kernel
// takes no shared memory to speak of, which leaves it the largest L1.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/nearness.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 512;
constexpr u32 thread_rows = 4;

// One or two fields. A source that is not below `last` marks a row that does not move. If a row has several units,
// neighbouring lanes share it, so that each store fills whole sectors. The loop stays for a lone unit too, since the
// kernel is 3% slower without it.
template <bool Tiled, bool Shared, class Unit>
PSORT_DEVICE void gather_units(const row_table::entry* fields, u32 count, u32 first, u32 last,
                               const u32 (&sources)[thread_rows]) {
  PSORT_NO_UNROLL
  for (u32 step = 0; step < fields->units; ++step) {
    const u32 number = step * warp_size + lane_rank();
    const u32 lane = number / fields->units;
    const u32 offset = (Shared ? number % fields->units : step) * sizeof(Unit);
    const auto source = [&](u32 k) { return Shared ? shuffle_from(sources[k], lane) : recomputed(sources[k]); };
    Unit held[2][thread_rows] = {};
    PSORT_UNROLL
    for (u32 f = 0; f < 2 && f < count; ++f) {
      const flat_view& from = fields[f].place;
      PSORT_UNROLL
      for (u32 k = 0; k < thread_rows; ++k)
        held[f][k] = *in_global<const Unit>(from.shifted_address<Tiled>(smaller(source(k), last - 1)) + offset);
    }
    PSORT_UNROLL
    for (u32 f = 0; f < 2 && f < count; ++f) {
      const flat_view& to = fields[f].target;
      PSORT_UNROLL
      for (u32 k = 0; k < thread_rows; ++k) {
        const u32 row = recomputed(first) + (Shared ? lane - lane_rank() : 0) + k * threads;
        if ((Shared ? source(k) : sources[k]) < last)
          store_streaming(in_global<Unit>(to.shifted_address<Tiled>(row) + offset), held[f][k]);
      }
    }
  }
}

// An item of work is a field or two for some rows.
template <bool Tiled>
PSORT_KERNEL(threads, up_to_blocks(2, threads))
void direct_kernel(PSORT_GRID_CONSTANT row_table table, nearness near, integer_view order, guard allowed, u32* tickets,
                   u32* went_directly) {
  await_previous_kernel();
  const range active = allowed.active();
  if (active.size() == 0) return;
  const u32 fields = near.direct_fields(order, active);
  if (grid_rank() == 0) *went_directly = fields;
  if (fields == 0) return;
  const u32 each = smaller(fields, 2);
  const u32 side_by_side = fields / each;
  const auto row_tiles = static_cast<u32>(divide_up(active.size(), threads * thread_rows));
  tile_queue{u64{row_tiles} * round_up(divide_up(static_cast<u32>(table.count), each), side_by_side), tickets}.for_each(
      [&](u64 item) {
        const auto step = static_cast<u32>(item) / side_by_side;
        const u32 f = each * (step / row_tiles * side_by_side + static_cast<u32>(item) - step * side_by_side);
        if (f >= static_cast<u32>(table.count)) return;
        const u32 first = static_cast<u32>(active.first) + step % row_tiles * threads * thread_rows + thread_rank();
        const auto last = static_cast<u32>(active.last);
        u32 sources[thread_rows];
        PSORT_UNROLL
        for (u32 k = 0; k < thread_rows; ++k)
          sources[k] = first + k * threads < last ? in_global<const u32>(order.place.data)[first + k * threads] : last;
        const row_table::entry* own = table.entries + f;
        const u32 count = smaller(table.count - f, each);
        const u32 together = own[0].unit == own[count - 1].unit && own[0].units == own[count - 1].units ? count : 1;
        PSORT_NO_UNROLL
        for (u32 e = 0; e < count; e += together)
          with_unit(own[e].unit, [&]<class Unit>(Unit /*type*/) {
            own[e].units == 1 ? gather_units<Tiled, false, Unit>(own + e, together, first, last, sources)
                              : gather_units<Tiled, true, Unit>(own + e, together, first, last, sources);
          });
      });
}

}  // namespace

void gather_directly(const launcher& launch, const row_table& table, const move_task& task, const nearness& near,
                     u32* went_directly) {
  const u64 items = divide_up(task.count, threads * thread_rows) * near.pairs;
  const auto kernel = table.has_tiles ? direct_kernel<true> : direct_kernel<false>;
  const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, 0);
  launch.with_own_cache(task.count)
      .chained(kernel, {smaller(items, resident), threads}, table, near, task.order, task.allowed, task.tickets,
               went_directly);
}

}  // namespace psort::detail::gpu
