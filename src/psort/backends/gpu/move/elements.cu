#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/integers.cuh>
#include <psort/base/dense.hpp>

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void convert_keys_kernel(integer_view from, integer_view to, guard allowed, codec<u64> coder, integer_view numbers) {
  await_previous_kernel();
  for_each_integer(from, allowed.active(), [&](u64 i, u64 key) {
    to.store(i, coder.encode(key << (64 - 8 * from.bytes)) >> (64 - 8 * to.bytes));
    if (numbers.exists()) numbers.store(i, i);
  });
}

PSORT_KERNEL(256)
void copy_order_kernel(integer_view from, integer_view to, guard allowed, u64 row_length) {
  await_previous_kernel();
  for_each_integer(from, allowed.active(),
                   [&](u64 i, u64 index) { to.store(i, row_length == 0 ? index : index % row_length); });
}

// So many neighbouring threads take neighbouring words of a row or, `across_rows`, the same word of neighbouring rows.
struct spread {
  u32 lanes;
  bool across_rows;
};

template <class Word>
PSORT_KERNEL(256)
void gather_kernel(integer_view order, raw_array from, raw_array to, guard allowed, spread threads) {
  await_previous_kernel();
  if (allowed.blocks()) return;
  const range rows = allowed.parts.offsets.exists() ? allowed.active() : range{0, to.extent[0]};
  const u64 per_element = to.element_bytes / sizeof(Word);
  const u64 words = to.extent[1] * to.extent[2] * per_element;
  const auto rank = static_cast<u32>(grid_rank());
  const u32 groups = static_cast<u32>(grid_threads()) / threads.lanes;
  const u32 own[2] = {rank / threads.lanes, rank % threads.lanes};
  for (u64 i = rows.first + (threads.across_rows ? own[1] : own[0]); i < rows.last;
       i += threads.across_rows ? threads.lanes : groups) {
    const u64 source = order.exists() ? order.load(i) : i;
    u64 w = threads.across_rows ? own[0] : own[1];
    const u64 step = threads.across_rows ? groups : threads.lanes;
    // In a matrix of words, several loads can be in flight.
    for (; words == to.extent[1] && w + (loads_in_flight - 1) * step < words; w += loads_in_flight * step) {
      Word held[loads_in_flight];
      PSORT_UNROLL
      for (u32 k = 0; k < loads_in_flight; ++k)
        held[k] = *reinterpret_cast<const Word*>(from.address(source, w + k * step));
      PSORT_UNROLL
      for (u32 k = 0; k < loads_in_flight; ++k) *reinterpret_cast<Word*>(to.address(i, w + k * step)) = held[k];
    }
    for (; w < words; w += step) {
      const u64 component = per_element == 1 ? w : w / per_element;
      const u64 j = to.extent[2] == 1 ? component : component / to.extent[2];
      const u64 k = component - j * to.extent[2];
      const u64 part = w - component * per_element;
      reinterpret_cast<Word*>(to.address(i, j, k))[part] =
          reinterpret_cast<const Word*>(from.address(source, j, k))[part];
    }
  }
}

}  // namespace

void convert_keys(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                  const guard& allowed, codec<u64> coder, const integer_view& numbers) {
  launch.chained(convert_keys_kernel, launch.cover(count, 256, loads_in_flight), from, to, allowed, coder, numbers);
}

void copy_order(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                const guard& allowed, u64 row_length) {
  launch.chained(copy_order_kernel, launch.cover(count, 256, loads_in_flight), from, to, allowed, row_length);
}

void gather_elements(const launcher& launch, const integer_view& order, raw_array from, raw_array to,
                     const guard& allowed) {
  join_components(from, to);
  std::size_t all = to.element_bytes | 8;
  for (const raw_array* array : {&from, &to}) {
    all |= reinterpret_cast<std::uintptr_t>(array->data);
    for (const std::ptrdiff_t stride : array->stride) all |= static_cast<std::size_t>(stride);
  }
  const std::size_t unit = all & (0 - all);
  const u64 rows = larger(to.extent[0], 1);
  const u64 words = to.element_bytes / unit * to.extent[1] * to.extent[2];
  const bool column_major =
      to.stride[0] == static_cast<std::ptrdiff_t>(to.element_bytes) && words > to.element_bytes / unit;
  const u64 adjacent = column_major ? to.element_bytes / unit : words;
  spread threads{static_cast<u32>(power_of_two_at_least(smaller(adjacent, warp_size))), false};
  launch_shape shape = launch.cover(rows * threads.lanes);
  // A few wide rows would leave the device idle. The grid is then a power of two, which the lanes divide.
  if (const u64 blocks = power_of_two_at_most(launch.cover(rows * words, 256, 2 * loads_in_flight).blocks);
      blocks > 2 * shape.blocks) {
    shape.blocks = blocks;
    const u64 in_row = column_major ? rows : blocks * shape.threads / rows;
    threads = {static_cast<u32>(power_of_two_at_least(in_row)), column_major};
  }
  const auto kernel = unit == 8   ? gather_kernel<u64>
                      : unit == 4 ? gather_kernel<u32>
                      : unit == 2 ? gather_kernel<u16>
                                  : gather_kernel<u8>;
  launch.chained(kernel, shape, order, from, to, allowed, threads);
}

}  // namespace psort::detail::gpu
