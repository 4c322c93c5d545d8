// Ranking one item in several sorted runs at once.
#pragma once

#include <psort/backends/gpu/merge/compared/items.cuh>

namespace psort::detail::gpu::merge_sort {

// Whether an item of another run goes before `key`. A tie does if its run is the earlier one.
template <class Source, class Item>
PSORT_DEVICE bool goes_before(const Source& source, const Item& other, const Item& key, bool is_earlier) {
  return source.less(either(is_earlier, key, other), either(is_earlier, other, key)) != is_earlier;
}

// Sets found[k] to how many items of array[first[k], last[k]) go before array[own], which is in none of them.
// No run is longer than `longest`. The searches take their steps together, so that their
// loads overlap. Whatever the comparator answers, each count is at most the length of its run.
template <class Source, u32 Runs>
PSORT_DEVICE void count_preceding(const Source& source, const typename Source::item* array, u32 own,
                                  const u32 (&first)[Runs], const u32 (&last)[Runs], u32 longest, u32 (&found)[Runs]) {
  using item = typename Source::item;
  const item key = array[own];
  u32 low[Runs];
  u32 high[Runs];
  PSORT_UNROLL
  for (u32 k = 0; k < Runs; ++k) {
    // The search in an empty run probes the item itself, and cannot advance.
    low[k] = first[k] < last[k] ? first[k] : own + 1;
    high[k] = first[k] < last[k] ? last[k] : own + 1;
  }
  PSORT_NO_UNROLL
  for (u32 step = 1U << (bit_width(longest) - 1); step > 0; step /= 2) {
    item probed[Runs];
    PSORT_UNROLL
    for (u32 k = 0; k < Runs; ++k) probed[k] = array[smaller(low[k] + step, high[k]) - 1];
    PSORT_UNROLL
    for (u32 k = 0; k < Runs; ++k) {
      if (goes_before(source, probed[k], key, high[k] <= own)) low[k] = smaller(low[k] + step, high[k]);
    }
  }
  PSORT_UNROLL
  for (u32 k = 0; k < Runs; ++k) found[k] = first[k] < last[k] ? low[k] - first[k] : 0;
}

}  // namespace psort::detail::gpu::merge_sort
