#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/search/starts.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void starts_kernel(write_start<integer_view> search, u64 bins, guard allowed) {
  await_previous_kernel();
  if (allowed.blocks()) return;
  for (u64 bin = grid_rank(); bin <= bins; bin += grid_threads()) search(bin);
}

}  // namespace

void search_starts(const launcher& launch, const integer_view& sorted, u64 count, const integer_view& starts, u64 bins,
                   const guard& allowed) {
  launch.chained(starts_kernel, launch.cover(bins + 1), {sorted, count, starts}, bins, allowed);
}

}  // namespace psort::detail::gpu
