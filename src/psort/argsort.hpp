// The permutation that would sort the keys.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>

namespace psort {
namespace detail {
inline namespace PSORT_COMPILER {

template <class Shape, class Policy, class Keys, class Order>
PSORT_FUNCTION void find_order(const char* name, const Policy& policy, const Keys& keys, const Order& order) {
  auto read = detail::read_only_keys(keys);
  detail::dispatch(policy, sort_operation<Shape, decltype(read), Order>{name, {}, read, order});
}

}  // namespace PSORT_COMPILER
}  // namespace detail

inline namespace PSORT_COMPILER {

// order[i] becomes the index of the i-th key in sorted order. The keys are untouched.
template <class Policy, class Keys, class Order>
PSORT_FUNCTION void argsort(const Policy& policy, Keys&& keys, Order&& order) {
  detail::find_order<detail::whole_array>("argsort", detail::policy_of(policy), detail::keys_in_call(keys),
                                          detail::with_rank<1>(order_into(order)));
}

// The same for each row of a matrix: order(r, i) becomes a column.
template <class Policy, class Keys, class Order>
PSORT_FUNCTION void argsort_rows(const Policy& policy, Keys&& keys, Order&& order) {
  detail::find_order<detail::each_row>("argsort_rows", detail::policy_of(policy), detail::keys_in_call<2>(keys),
                                       detail::with_rank<2>(order_into(order)));
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
