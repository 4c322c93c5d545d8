// The survey: a look at a sample of the keys, by which the device chooses how to sort a long array.
#pragma once

#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/merge/split/state.hpp>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>

namespace psort::detail::gpu {

struct survey_task {
  split_sort::state split;  // Its count and gates are set. Its capacity is 0 if it is not to be tried.
  integer_view keys;
  bool has_sample_sort;             // If not, there is a radix sort.
  bool has_element_leaves;          // With them it may go by a prefix. They have the gate of the sample sort.
  const u32* skip;                  // If set, no method runs. It may be null.
  sample_sort::short_range* tiles;  // If not null, the tiles may be sorted before the split, and this is their list.
  radix_sort::counters* totals;     // To be cleared. It is null if there is no radix sort.
  // If not 0, the radix sort may go by a prefix. The sample sort, which then resumes, has so many shares in a phase.
  u32 resumed_shares;
};

// Whether the call sorts one whole array, by psort's own methods, that is long enough for a survey.
bool is_long_array(const sort_request& wanted, const launcher& launch);
// Whether an array of this weight, as `tuning` defines it, is worth a look at its order.
bool may_split(const sort_request& wanted, const launcher& launch, u64 weight);
// A task that has its gates, and so far no method.
survey_task survey_for(const sort_request& wanted, const key_format& format, const integer_view& keys, arena& memory);

// Queues the survey, and returns where the check of the bins reports, if there are bins.
fault_report survey(call_scope& scope, survey_task task, const u32* skip, bool has_bins);

// These two are for bins that the split sort has not dealt with. The check closes all gates if it fails.
void check_bins(const launcher& launch, const fault_report& report, const integer_view& keys,
                const split_sort::state& given);
void search_starts(const launcher& launch, const integer_view& sorted_keys, const split_sort::state& given);

}  // namespace psort::detail::gpu
