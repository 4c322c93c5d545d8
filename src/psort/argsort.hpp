// The permutation that would sort the keys.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// order[i] becomes the index of the i-th key in sorted order. The keys are untouched.
template <class Policy, class Keys, class Order>
PSORT_FUNCTION void argsort(const Policy& policy, Keys&& keys, Order&& order) {
  detail::start_sort("argsort", detail::policy_of(policy), detail::whole_array{},
                     detail::read_only_keys(detail::keys_in_call<1, true>(keys)),
                     detail::with_rank<1>(order_into(order)));
}

// The same for each row of a matrix: order(r, i) becomes a column.
template <class Policy, class Keys, class Order>
PSORT_FUNCTION void argsort_rows(const Policy& policy, Keys&& keys, Order&& order) {
  detail::start_sort("argsort_rows", detail::policy_of(policy), detail::each_row{},
                     detail::read_only_keys(detail::keys_in_call<2>(keys)), detail::with_rank<2>(order_into(order)));
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
