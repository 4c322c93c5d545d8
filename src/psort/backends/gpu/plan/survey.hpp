// The survey: the first kernel of the sort of a long array, which chooses its route and prepares all that it could
// choose.
#pragma once

#include <psort/backends/gpu/merge/split/state.hpp>
#include <psort/backends/gpu/partition/near/state.hpp>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/plan/choice.hpp>

namespace psort::detail::gpu {

struct survey_task {
  integer_view keys;
  const u32* skip;  // If it is set, no route runs. It may be null.
  candidates may;
  split_sort::state split;  // Its count, coders and decision are set. Its capacity is 0 if it is not to be tried.
  sample_sort::short_range* tiles;  // If not null, the tiles may be sorted before the split, and this is their list.
  sample_sort::list_counters* tile_counts;
  near_sort::state near;
  u32 near_bucket;
  u64 ceiling;                     // Of the keys, if they are raw.
  radix_sort::control* of_sample;  // For the routes digits and prefix, or null.
  radix_sort::control* of_all_digits;
  digit_map all_digits;
  sample_sort::partition_state levels;  // Its counters are null if that route is not queued.
  bool opens_stably;
};

void survey(const launcher& launch, const survey_task& task);

}  // namespace psort::detail::gpu
