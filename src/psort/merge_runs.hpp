// Merging sorted runs.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>
#include <psort/operations/merge_runs.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// Merges the sorted runs [offsets[r], offsets[r + 1]) into one. Of equal keys, that of the earlier run goes first.
template <class Policy, class Offsets, class Keys, class... Values>
PSORT_FUNCTION void merge_runs(const Policy& policy, Offsets&& offsets, Keys&& keys, Values&&... values) {
  auto starts = detail::read_only(detail::array_of(offsets));
  detail::sort_in_place("merge_runs", detail::policy_of(policy), detail::merged_runs<decltype(starts)>{starts},
                        detail::keys_in_call(keys), detail::value_of(values)...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
