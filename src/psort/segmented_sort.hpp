// Sorting the segments that offsets mark.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>
#include <psort/operations/listed_segments.hpp>

namespace psort {

// Stands for the offsets of segmented_sort. The segments are [begins[s], ends[s]), in any order, and may have gaps.
template <class Begins, class Ends>
PSORT_FUNCTION auto segments(Begins&& begins, Ends&& ends) {
  auto first = detail::read_only(detail::array_of(begins));
  auto last = detail::read_only(detail::array_of(ends));
  return detail::listed_segments<decltype(first), decltype(last)>{first, last};
}

inline namespace PSORT_COMPILER {

// Sorts each [offsets[s], offsets[s + 1]). What lies outside the segments is untouched.
template <class Policy, class Offsets, class Keys, class... Values>
PSORT_FUNCTION void segmented_sort(const Policy& policy, Offsets&& offsets, Keys&& keys, Values&&... values) {
  if constexpr (detail::is_listed<std::remove_cvref_t<Offsets>>) {
    detail::sort_in_place("segmented_sort", detail::policy_of(policy), offsets, detail::keys_in_call(keys),
                          detail::value_of(values)...);
  } else {
    auto starts = detail::read_only(detail::array_of(offsets));
    detail::sort_in_place("segmented_sort", detail::policy_of(policy), detail::each_segment<decltype(starts)>{starts},
                          detail::keys_in_call(keys), detail::value_of(values)...);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
