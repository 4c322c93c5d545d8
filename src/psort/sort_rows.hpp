// Sorting each row of a matrix.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// The keys have rank 2. Values have rank 2 or more and move along their second index; order_into receives columns.
template <class Policy, class Keys, class... Values>
PSORT_FUNCTION void sort_rows(const Policy& policy, Keys&& keys, Values&&... values) {
  detail::sort_in_place("sort_rows", detail::policy_of(policy), detail::each_row{}, detail::keys_in_call<2>(keys),
                        detail::value_of<2>(values)...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
