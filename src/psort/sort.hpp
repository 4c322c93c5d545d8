// Sorting one array in place.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/start_sort.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

template <class Policy, class Keys>
PSORT_FUNCTION void sort(const Policy& policy, Keys&& keys) {
  detail::sort_in_place("sort", detail::policy_of(policy), detail::whole_array{}, detail::keys_in_call<1, true>(keys));
}

// Each value moves with the keys, along its first index.
template <class Policy, class Keys, class... Values>
PSORT_FUNCTION void sort_by_key(const Policy& policy, Keys&& keys, Values&&... values) {
  detail::sort_in_place("sort_by_key", detail::policy_of(policy), detail::whole_array{},
                        detail::keys_in_call<1, true>(keys), detail::value_of(values)...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
