// Copies or gathers one field whose rows lie at even distances or in tiles of a power of two, with a thread for each
// unit. A short call is bound by the instructions that precede its first load, and this has the fewest.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;

struct plain_copy {
  flat_view from;
  flat_view to;
  bool has_tiles;
  u32 units;  // Of a row.
  u32 total;
  u64 limit;  // Of the indices.
  const u32* verdict;
  u32 routes;
  u32* tickets;
  bool gathers;
  integer_view order;
  index_check check;
};

template <class Unit, u32 N>
PSORT_DEVICE void copy_units(const plain_copy& task, u32 first) {
  u32 rows[N] = {};
  u64 sources[N];
  Unit held[N] = {};
  const auto number = [&](u32 k) { return smaller(first + k * threads, task.total - 1); };
  const auto offset = [&](u32 k) { return (number(k) - rows[k] * task.units) * sizeof(Unit); };
  PSORT_UNROLL
  for (u32 k = 0; k < N; ++k) sources[k] = rows[k] = task.units == 1 ? number(k) : number(k) / task.units;
  const auto read_order = [&]<class Index>(Index /*type*/) {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) sources[k] = in_global<const Index>(task.order.place.data)[rows[k]];
  };
  if (task.gathers) task.order.bytes == sizeof(u32) ? read_order(u32{}) : read_order(u64{});
  u32 bad_row = ~0U;
  const auto move = [&]<bool Tiled>(std::bool_constant<Tiled> /*which*/) {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) {
      if (sources[k] >= task.limit) {
        bad_row = rows[k];
      } else {
        held[k] = *in_global<const Unit>(task.from.shifted_address<Tiled>(sources[k]) + offset(k));
      }
    }
    PSORT_UNROLL
    for (u32 k = 0; k < N && first + k * threads < task.total; ++k)
      *in_global<Unit>(task.to.shifted_address<Tiled>(rows[k]) + offset(k)) = held[k];
  };
  task.has_tiles ? move(std::true_type{}) : move(std::false_type{});
  if (bad_row != ~0U && task.check.exists() && !task.check.weighs()) task.check.raise(task.order, bad_row);
}

// Returns this thread's share of the weights of the rows that start among these units.
PSORT_DEVICE u64 weigh_rows(const plain_copy& task, u32 first, u32 last) {
  u64 weights = 0;
  PSORT_NO_UNROLL
  for (u32 row = divide_up(first, task.units) + thread_rank(); row < divide_up(last, task.units); row += threads) {
    const u64 source = task.order.bytes == sizeof(u32) ? in_global<const u32>(task.order.place.data)[row]
                                                       : in_global<const u64>(task.order.place.data)[row];
    weights += task.check.weight_of(row, source);
  }
  return weights;
}

template <class Unit, u32 N>
PSORT_KERNEL(threads, up_to_blocks(N == 1 ? 8 : 6))
void plain_kernel(PSORT_GRID_CONSTANT plain_copy task) {
  await_previous_kernel();
  if (task.check.is_weighed ? !task.check.judge(task.order)
                            : task.verdict != nullptr && (*task.verdict & ~task.routes) != 0)
    return;
  u64 weights = 0;
  const auto copy = [&](u64 tile) {
    const u32 first = static_cast<u32>(tile) * N * threads;
    copy_units<Unit, N>(task, first + thread_index());
    if (task.check.weighs()) weights += weigh_rows(task, first, smaller(first + N * threads, task.total));
  };
  N == 1 ? copy(block_index()) : tile_queue{divide_up(task.total, N * threads), task.tickets}.for_each(copy);
  if (task.check.weighs()) task.check.weigh(weights);
}

template <class Unit>
void launch_for(const launcher& launch, const plain_copy& task) {
  const u32 resident = smaller(most_filling * launch.device->processors, index_check::most_blocks);
  if (task.total <= resident * threads)
    return launch.chained(plain_kernel<Unit, 1>, {divide_up(task.total, threads), threads}, task);
  constexpr u32 in_flight = sizeof(Unit) == sizeof(quad) ? 2 : 4;
  const u64 blocks = tile_queue{divide_up(task.total, threads * in_flight), task.tickets}.blocks(launch);
  launch.chained(plain_kernel<Unit, in_flight>,
                 {task.check.weighs() ? smaller(blocks, index_check::most_blocks) : blocks, threads}, task);
}

bool has_tiles(const field& item) { return item.place.row_length > 0 || item.target.row_length > 0; }

}  // namespace

bool suits_plain_copy(const field& item, const move_task& task) {
  const integer_view& order = task.order;
  // Without an order, contiguous narrow elements are better copied as bytes.
  const bool suits_order = task.reads_order()
                               ? task.by == move_task::use::gather && order.is_dense(larger(order.bytes, 4))
                               : item.unit() >= 4 && (task.count < 1 << 18 || has_tiles(item));
  // Rows of many small units are better located only once.
  const u64 units = item.bytes / item.unit(sizeof(quad));
  const bool suits_rows = task.count * units < (units <= 16 ? 1U << 31 : 1U << 21) && task.count * units > 0;
  return suits_order && suits_rows && item.columns == 1 && item.may_shift() && !item.is_in_place() &&
         !task.allowed.parts.offsets.exists();
}

void copy_plainly(const launcher& launch, const field& item, const move_task& task, u64 limit) {
  const u32 unit = item.unit(sizeof(quad));
  const auto units = static_cast<u32>(item.bytes / unit);
  const plain_copy plain{item.place,
                         item.target,
                         has_tiles(item),
                         units,
                         static_cast<u32>(task.count * units),
                         limit,
                         task.allowed.verdict,
                         task.allowed.routes,
                         task.tickets,
                         task.reads_order(),
                         task.order,
                         task.check};
  const launcher cached = launch.with_own_cache(task.reads_order() ? task.count : 0);
  const auto by = [&]<class Unit>(Unit /*type*/) { launch_for<Unit>(cached, plain); };
  unit == sizeof(quad) ? by(quad{}) : with_unsigned(unit, by);
}

}  // namespace psort::detail::gpu
