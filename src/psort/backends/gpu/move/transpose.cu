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

// Where an element of a tile lies, as one side walks it. Each member is the sum of those for a thread's first element
// and for its step, and the host works out the steps.
struct place {
  std::ptrdiff_t offset;
  u32 slot;
  u16 along;
  u16 across;
};

// Side d is the source for 0 and the target for 1, and runs along dimension d.
struct transposition {
  raw_array sides[2];
  u32 bits[2];
  u64 tiles_along;
  u64 tiles;
  place steps[2][items];

  PSORT_FUNCTION place place_of(int d, u32 number) const {
    const u32 along = number & ((1U << bits[d]) - 1);
    const u32 across = number >> bits[d];
    const u32 row = (d == 0 ? across : along) << bits[0];
    return {along * sides[d].stride[d] + across * sides[d].stride[1 - d],
            row + (d == 0 ? along : across) + (row >> larger(bits[0], 5)), static_cast<u16>(along),
            static_cast<u16>(across)};
  }
};

template <class Unit>
PSORT_KERNEL(threads)
void transpose_kernel(PSORT_GRID_CONSTANT transposition task, guard allowed) {
  await_previous_kernel();
  PSORT_SHARED(staged, Unit[(1 << tile_bits) + (1 << tile_bits) / 32 + 64]);
  if (allowed.blocks()) return;
  for (u64 t = block_index(); t < task.tiles; t += grid_blocks()) {
    const u64 first[] = {t % task.tiles_along << task.bits[0], t / task.tiles_along << task.bits[1]};
    const auto left = [&](int d) {
      return static_cast<int>(smaller(task.sides[0].extent[d] - first[d], 1U << task.bits[d]));
    };
    const bool is_full = left(0) * left(1) == 1 << tile_bits;
    // Calls `visit(k, in the tile, in the array)`.
    const auto walk = [&](int d, auto visit) {
      const place own = task.place_of(d, thread_index());
      std::byte* start = task.sides[d].address(first[0], first[1]) + own.offset;
      const auto each = [&](auto exists) {
        PSORT_UNROLL
        for (u32 k = 0; k < items; ++k) {
          const place& step = task.steps[d][k];
          if (exists(step)) visit(k, staged + own.slot + step.slot, in_global<Unit>(start + step.offset));
        }
      };
      if (is_full) return each([](const place& /*step*/) { return true; });
      each([along = left(d) - own.along, across = left(1 - d) - own.across](const place& step) {
        return step.along < along && step.across < across;
      });
    };
    Unit held[items] = {};
    walk(0, [&](u32 k, Unit* /*in_tile*/, const Unit* source) { held[k] = *source; });
    walk(0, [&](u32 k, Unit* in_tile, const Unit* /*source*/) { *in_tile = held[k]; });
    sync_block();
    walk(1, [](u32 /*k*/, const Unit* in_tile, Unit* target) { *target = *in_tile; });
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
  transposition task{{from, to}, {}, 0, 0, {}};
  if (std::abs(from.stride[0]) > std::abs(from.stride[1])) {
    for (raw_array* side : {task.sides, task.sides + 1})
      std::swap(side->extent[0], side->extent[1]), std::swap(side->stride[0], side->stride[1]);
  }
  const std::size_t* extent = task.sides[0].extent;
  const int shorter = extent[0] < extent[1] ? 0 : 1;
  task.bits[shorter] = smaller(bit_width(extent[shorter] - 1), tile_bits / 2);
  task.bits[1 - shorter] = tile_bits - task.bits[shorter];
  task.tiles_along = divide_up(extent[0], u64{1} << task.bits[0]);
  task.tiles = task.tiles_along * divide_up(extent[1], u64{1} << task.bits[1]);
  for (u32 k = 0; k < 2 * items; ++k)
    task.steps[k / items][k % items] = task.place_of(static_cast<int>(k / items), k % items * threads);
  const auto kernel =
      with_unsigned(from.element_bytes, []<class Unit>(Unit /*type*/) { return transpose_kernel<Unit>; });
  launch.chained(kernel, {smaller(task.tiles, launch.device->limits.most_grid_threads / threads), threads}, task,
                 allowed);
}

}  // namespace psort::detail::gpu
