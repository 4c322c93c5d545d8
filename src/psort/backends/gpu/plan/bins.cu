// The check of the bins before a full sort of a long array, and the search for their starts after it.
#include <psort/backends/gpu/move/integers.cuh>
#include <psort/backends/gpu/plan/survey.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void check_bins_kernel(fault_report report, integer_view keys, u64 count, u64 bins, split_sort::gates* gate) {
  await_previous_kernel();
  if (gate->full_sort != 0) return;
  for_each_integer(keys, {0, count}, [&](u64 i, u64 bin) {
    if (bin < bins) return;
    report.raise({fault_kind::bin_outside, false, nullptr, i, bin, bins}, keys.is_signed);
    gate->full_sort = gate->sample_sort = gate->radix_sort = gate->starts = 1;
  });
}

PSORT_KERNEL(256)
void search_starts_kernel(write_start<integer_view> search, u64 bins, const split_sort::gates* gate) {
  await_previous_kernel();
  if (gate->starts != 0) return;
  for (u64 bin = grid_rank(); bin <= bins; bin += grid_threads()) search(bin);
}

}  // namespace

void check_bins(const launcher& launch, const fault_report& report, const integer_view& keys,
                const split_sort::state& given) {
  const u64 blocks = smaller(divide_up(given.count, 256 * loads_in_flight), 8 * launch.device->processors);
  launch.chained(check_bins_kernel, {blocks, 256}, report, keys, given.count, given.bins, given.gate);
}

void search_starts(const launcher& launch, const integer_view& sorted_keys, const split_sort::state& given) {
  launch.chained(search_starts_kernel, launch.cover(given.bins + 1), {sorted_keys, given.count, given.starts},
                 given.bins, given.gate);
}

}  // namespace psort::detail::gpu
