// Sorting into numbered bins.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/sort_in_place.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// sort_by_key for integers in [0, offsets.size() - 1), which also writes where each bin starts, and the end.
template <class Policy, class Offsets, class Bins, class... Values>
PSORT_FUNCTION void bin_by_key(const Policy& policy, Offsets&& offsets, Bins&& bins, Values&&... values) {
  const detail::into_bins<decltype(detail::array_of(offsets))> shape{detail::array_of(offsets)};
  detail::sort_in_place("bin_by_key", detail::policy_of(policy), shape, detail::keys_in_call(bins),
                        detail::value_of(values)...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
