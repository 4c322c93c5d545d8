// The tile of a radix pass: as long as shared memory allows, since long tiles make long contiguous writes.
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>

namespace psort::detail::gpu::radix_sort {

shape shape::of(const launcher& launch, item_format format, u64 count) {
  const tuning& limits = launch.device->limits;
  const auto layout_of = [&](u32 threads, u32 batches, u32 bits) {
    return tile_layout::of(format, threads, batch, batches, bits, header_bytes);
  };
  const auto fits = [&](u32 threads, u32 batches, u32 bits) {
    return 2 * threads >= 1U << bits && layout_of(threads, batches, bits).end <= limits.pass_bytes;
  };
  tile_layout best{};
  for (u32 threads = sample_sort::most_threads; threads >= 256; threads -= 128) {
    for (u32 batches = 1; batches <= most_batches && fits(threads, batches, 8); ++batches) {
      if (threads * batch * batches > best.length) best = layout_of(threads, batches, 8);
    }
  }
  PSORT_ASSERT(best.length > 0);

  // A processor holds one block. The tiles are cut so that all processors get equally many.
  const auto processors = static_cast<u64>(launch.device->processors);
  const u64 rounds = divide_up(count, processors * best.length);
  const auto length = static_cast<u32>(
      larger(round_up(divide_up(count, rounds * processors), warp_size), smaller(limits.shortest_tile, best.length)));
  const u32 batches = divide_up(length, best.threads * batch);
  u32 bits = limits.widest_digit;
  while (bits > 8 && !fits(best.threads, batches, bits)) --bits;
  return {format, layout_of(best.threads, batches, bits),    bits, static_cast<u32>(count),
          length, static_cast<u32>(divide_up(count, length))};
}

}  // namespace psort::detail::gpu::radix_sort
