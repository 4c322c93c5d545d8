// Copies or gathers one field whose rows lie at even distances, with a thread for each unit. A short call is bound by
// the instructions that precede its first load, and this has the fewest.
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;

struct plain_copy {
  std::byte* from;
  std::byte* to;
  std::ptrdiff_t from_stride;
  std::ptrdiff_t to_stride;
  u32 units;  // Of a row.
  u32 total;
  u64 limit;  // Of the indices.
  const u32* verdict;
  u32 routes;
  integer_view order;
  index_check check;
};

template <class Unit, u32 N>
PSORT_KERNEL(threads)
void plain_kernel(PSORT_GRID_CONSTANT plain_copy task) {
  await_previous_kernel();
  if (task.verdict != nullptr && (*task.verdict & ~task.routes) != 0) return;
  u64 weights = 0;
  for (u32 first = block_index() * (N * threads) + thread_rank(); first < task.total;
       first += grid_blocks() * (N * threads)) {
    u32 rows[N] = {};
    u64 sources[N];
    Unit held[N] = {};
    const auto number = [&](u32 k) { return k == 0 ? first : smaller(first + k * threads, task.total - 1); };
    const auto offset = [&](u32 k) { return (number(k) - rows[k] * task.units) * sizeof(Unit); };
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) sources[k] = rows[k] = task.units == 1 ? number(k) : number(k) / task.units;
    const auto read_order = [&]<class Index>(Index /*type*/) {
      PSORT_UNROLL
      for (u32 k = 0; k < N; ++k) sources[k] = in_global<const Index>(task.order.place.data)[rows[k]];
    };
    if (task.order.exists()) task.order.bytes == sizeof(u32) ? read_order(u32{}) : read_order(u64{});
    u32 bad_row = ~0U;
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) {
      if (sources[k] >= task.limit) {
        bad_row = rows[k];
      } else {
        held[k] =
            *in_global<const Unit>(task.from + static_cast<std::ptrdiff_t>(sources[k]) * task.from_stride + offset(k));
      }
    }
    PSORT_UNROLL
    for (u32 k = 0; k < N && first + k * threads < task.total; ++k) {
      if (task.check.tally != nullptr && offset(k) == 0) weights += task.check.weight_of(rows[k], sources[k]);
      *in_global<Unit>(task.to + rows[k] * task.to_stride + offset(k)) = held[k];
    }
    if (bad_row != ~0U && task.check.exists()) task.check.raise(task.order, bad_row);
  }
  if (task.check.tally != nullptr) task.check.weigh(task.order, weights);
}

template <class Unit>
void launch_for(const launcher& launch, const plain_copy& task) {
  const u32 resident = most_filling * launch.device->processors;
  constexpr u32 in_flight = sizeof(Unit) == sizeof(quad) ? 2 : 4;
  const u32 each = task.total > resident * threads ? in_flight : 1;
  const auto kernel = each > 1 ? plain_kernel<Unit, in_flight> : plain_kernel<Unit, 1>;
  const u32 blocks = divide_up(task.total, threads * each);
  const u32 most =
      task.check.tally != nullptr
          ? smaller(launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, 0), index_check::most_blocks)
          : ~0U;
  launch.chained(kernel, {smaller(blocks, most), threads}, task);
}

}  // namespace

bool suits_plain_copy(const field& item, const move_task& task) {
  const integer_view& order = task.order;
  // Without an order, contiguous narrow elements are better copied as bytes.
  const bool suits_order = order.exists() ? task.by == move_task::use::gather && order.is_dense(larger(order.bytes, 4))
                                          : item.unit() >= 4 && task.count < 1 << 18;
  // Many blocks would be slow to return where the guard stops them.
  const bool suits_grid = task.tickets == nullptr || task.count * item.bytes <= 8 << 20;
  return suits_order && suits_grid && item.columns == 1 && item.place.row_length == 0 && item.target.row_length == 0 &&
         !item.is_in_place() && !task.allowed.parts.offsets.exists() && task.count > 0 &&
         task.count * item.bytes / item.unit(sizeof(quad)) < 1U << 31;
}

void copy_plainly(const launcher& launch, const field& item, const move_task& task, u64 limit) {
  const u32 unit = item.unit(sizeof(quad));
  const auto units = static_cast<u32>(item.bytes / unit);
  // Another block may set the verdict of a check while this one reads it.
  const plain_copy plain{item.place.data,
                         item.target.data,
                         item.place.stride,
                         item.target.stride,
                         units,
                         static_cast<u32>(task.count * units),
                         limit,
                         task.check.exists() ? nullptr : task.allowed.verdict,
                         task.allowed.routes,
                         task.order,
                         task.check};
  const launcher cached = launch.with_own_cache(task.order.exists() ? task.count : 0);
  const auto by = [&]<class Unit>(Unit /*type*/) { launch_for<Unit>(cached, plain); };
  unit == sizeof(quad) ? by(quad{}) : with_unsigned(unit, by);
}

}  // namespace psort::detail::gpu
