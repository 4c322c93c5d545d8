// Applying a permutation in place.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// For each view, new view[i] = old view[order[i]].
template <class Policy, class Order, class... Views>
PSORT_FUNCTION void permute(const Policy& policy, Order&& order, Views&&... views) {
  using operation = detail::permute_operation<decltype(detail::read_only(detail::array_of(order))),
                                              decltype(detail::value_of(views))...>;
  detail::dispatch(detail::policy_of(policy),
                   operation{detail::read_only(detail::array_of(order)), {detail::value_of(views)...}});
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
