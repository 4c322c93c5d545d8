#include <psort/backends/gpu/search/starts.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;

PSORT_KERNEL(threads)
void starts_kernel(integer_view sorted, u64 count, integer_view starts, u64 bins, guard allowed) {
  await_previous_kernel();
  if (allowed.blocks()) return;
  with_unit(sorted.bytes, [&]<class Bin>(Bin /*type*/) {
    search_starts_by_warp<Bin>(sorted.place.data, sorted.place.stride, count, starts, bins, grid_rank() / warp_size,
                               grid_threads() / warp_size);
  });
}

}  // namespace

void search_starts(const launcher& launch, const integer_view& sorted, u64 count, const integer_view& starts, u64 bins,
                   const guard& allowed) {
  launch.with_own_cache(bins).chained(starts_kernel, launch.cover(bins + 1, threads, searched_rows), sorted, count,
                                      starts, bins, allowed);
}

}  // namespace psort::detail::gpu
