// A block reads a tile along one dimension and writes it along the other, through shared memory. The sides of the tile
// are powers of two, and differ if the matrix is narrow.
#include <cstdlib>
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/move/transpose.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 tile_bits = 12;
constexpr u32 items = (1 << tile_bits) / threads;

// The source runs along dimension 0, and the target along dimension 1.
struct transposition {
  raw_array from;
  raw_array to;
  u32 bits[2];
  u64 tiles_along;
  u64 tiles;
};

template <class Unit>
PSORT_KERNEL(threads)
void transpose_kernel(PSORT_GRID_CONSTANT transposition task, guard allowed) {
  await_previous_kernel();
  PSORT_SHARED(staged, Unit[(1 << tile_bits) + (1 << tile_bits) / 32 + 64]);
  if (allowed.blocks()) return;
  const auto low_bits = [&](u32 number, int d) { return number & ((1U << task.bits[d]) - 1); };
  const auto slot = [&](u32 i, u32 j) {
    return (j << task.bits[0]) + i + (j << task.bits[0] >> larger(task.bits[0], 5));
  };
  for (u64 t = block_index(); t < task.tiles; t += grid_blocks()) {
    const u64 first[] = {t % task.tiles_along << task.bits[0], t / task.tiles_along << task.bits[1]};
    const u32 sides[] = {static_cast<u32>(smaller(task.from.extent[0] - first[0], 1U << task.bits[0])),
                         static_cast<u32>(smaller(task.from.extent[1] - first[1], 1U << task.bits[1]))};
    // Element k * threads + thread_rank() lies at the sum of where these two lie.
    const auto visit_side = [&](const raw_array& array, int d, auto visit) {
      const auto along = [&](u32 number) { return low_bits(number, d); };
      const auto across = [&](u32 number) { return number >> task.bits[d]; };
      const auto offset = [&](u32 number) {
        return along(number) * array.stride[d] + across(number) * array.stride[1 - d];
      };
      const auto slot_of = [&](u32 number) {
        return d == 0 ? slot(along(number), across(number)) : slot(across(number), along(number));
      };
      const u32 own = thread_index();
      std::byte* start = array.address(first[0], first[1]) + offset(own);
      Unit* in_tile = staged + slot_of(own);
      const auto left_along = static_cast<int>(sides[d] - along(own));
      const auto left_across = static_cast<int>(sides[1 - d] - across(own));
      PSORT_UNROLL
      for (u32 k = 0; k < items * threads; k += threads) {
        if (static_cast<int>(along(k)) < left_along && static_cast<int>(across(k)) < left_across)
          visit(k / threads, in_tile + slot_of(k), in_global<Unit>(start + offset(k)));
      }
    };
    Unit held[items] = {};
    visit_side(task.from, 0, [&](u32 k, Unit* in_tile, const Unit* source) {
      if constexpr (sizeof(Unit) >= sizeof(u32)) start_copy(in_tile, source);
      if constexpr (sizeof(Unit) < sizeof(u32)) held[k] = *source;
    });
    if constexpr (sizeof(Unit) < sizeof(u32))
      visit_side(task.from, 0, [&](u32 k, Unit* in_tile, const Unit* /*source*/) { *in_tile = held[k]; });
    finish_copies();
    sync_block();
    visit_side(task.to, 1, [](u32 /*k*/, const Unit* in_tile, Unit* target) { *target = *in_tile; });
    sync_block();
  }
}

}  // namespace

bool lies_across(const raw_array& rows) {
  return rows.extent[0] > 1 && rows.extent[1] > 1 && rows.extent[2] == 1 &&
         std::abs(rows.stride[0]) < std::abs(rows.stride[1]) &&
         flat_view_of(rows, true).unit(rows.element_bytes) == rows.element_bytes;
}

void transpose(const launcher& launch, const raw_array& from, const raw_array& to, const guard& allowed) {
  transposition task{from, to, {}, 0, 0};
  if (std::abs(from.stride[0]) > std::abs(from.stride[1])) {
    for (raw_array* side : {&task.from, &task.to})
      std::swap(side->extent[0], side->extent[1]), std::swap(side->stride[0], side->stride[1]);
  }
  const std::size_t* extent = task.from.extent;
  const int shorter = extent[0] < extent[1] ? 0 : 1;
  task.bits[shorter] = smaller(bit_width(extent[shorter] - 1), tile_bits / 2);
  task.bits[1 - shorter] = tile_bits - task.bits[shorter];
  task.tiles_along = divide_up(extent[0], u64{1} << task.bits[0]);
  task.tiles = task.tiles_along * divide_up(extent[1], u64{1} << task.bits[1]);
  const auto kernel =
      with_unsigned(from.element_bytes, []<class Unit>(Unit /*type*/) { return transpose_kernel<Unit>; });
  launch.chained(kernel, {smaller(task.tiles, launch.device->limits.most_grid_threads / threads), threads}, task,
                 allowed);
}

}  // namespace psort::detail::gpu
