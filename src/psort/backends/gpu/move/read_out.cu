// Copies structures as they are, and reads out their keys while the caches still hold them.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/mover.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 thread_bytes = 96;

struct reading_out {
  field rows;
  move_task task;
  integer_view from;
  integer_view to;
  u64 ceiling;
  u32 tile_rows;

  PSORT_FUNCTION tile_queue queue() const { return {divide_up(task.count, tile_rows), task.tickets}; }
};

template <class Unit>
PSORT_KERNEL(threads)
void read_out_kernel(PSORT_GRID_CONSTANT reading_out given) {
  await_previous_kernel();
  if (given.task.allowed.blocks()) return;
  given.queue().for_each([&](u64 t) {
    constexpr u32 in_flight = thread_bytes / sizeof(Unit);
    const u64 first = t * given.tile_rows;
    const auto rows = static_cast<u32>(smaller(given.task.count - first, given.tile_rows));
    const auto units = static_cast<u32>(rows * given.rows.bytes / sizeof(Unit));
    const Unit* from = in_global<const Unit>(given.rows.place.data + first * given.rows.bytes);
    Unit* to = in_global<Unit>(given.rows.target.data + first * given.rows.bytes);
    Unit held[in_flight];
    PSORT_UNROLL
    for (u32 k = 0; k < in_flight; ++k) held[k] = from[smaller(k * threads + thread_rank(), units - 1)];
    PSORT_UNROLL
    for (u32 k = 0; k < in_flight; ++k) {
      if (k * threads + thread_rank() < units) to[k * threads + thread_rank()] = held[k];
    }
    PSORT_NO_UNROLL
    for (u64 i = first + thread_rank(); i < first + rows; i += threads)
      given.to.store(i, smaller(given.from.load(i), given.ceiling));
  });
}

}  // namespace

void save_and_read_out(const launcher& launch, const field& rows, const move_task& task, const integer_view& from,
                       const integer_view& to, u64 ceiling) {
  const reading_out given{rows, task, from, to, ceiling, static_cast<u32>(threads * thread_bytes / rows.bytes)};
  const u32 unit = rows.unit(sizeof(quad));
  PSORT_ASSERT(unit >= sizeof(u32) && given.tile_rows > 0);
  const auto kernel = unit == sizeof(quad)  ? read_out_kernel<quad>
                      : unit == sizeof(u64) ? read_out_kernel<u64>
                                            : read_out_kernel<u32>;
  launch.chained(kernel, {given.queue().blocks(launch), threads}, given);
}

}  // namespace psort::detail::gpu
