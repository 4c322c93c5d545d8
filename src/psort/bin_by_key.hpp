// Sorting into numbered bins.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// sort_by_key for integers in [0, offsets.size() - 1), which also writes where each bin starts, and the end.
template <class Policy, class Offsets, class Bins, class... Values>
PSORT_FUNCTION void bin_by_key(const Policy& policy, Offsets&& offsets, Bins&& bins, Values&&... values) {
  const detail::into_bins<decltype(detail::array_of(offsets))> shape{detail::array_of(offsets)};
  detail::sort_in_place("bin_by_key", detail::policy_of(policy), shape, detail::keys_in_call<1, true>(bins),
                        detail::value_of(values)...);
}

// The order and the offsets of bin_by_key. The bins are only read, and nothing moves.
template <class Policy, class Offsets, class Bins, class Order>
PSORT_FUNCTION void argsort_bins(const Policy& policy, Offsets&& offsets, Bins&& bins, Order&& order) {
  const detail::into_bins<decltype(detail::array_of(offsets))> shape{detail::array_of(offsets)};
  detail::start_sort("argsort_bins", detail::policy_of(policy), shape,
                     detail::read_only_keys(detail::keys_in_call<1, true>(bins)),
                     detail::with_rank<1>(order_into(order)));
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
