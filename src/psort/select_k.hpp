// The first few keys of the sorted order.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>

namespace psort {
namespace detail {
inline namespace PSORT_COMPILER {

template <int Rank, class Policy, class Keys, class OutKeys, class OutIndices>
PSORT_FUNCTION void select_with_rank(const Policy& policy, Keys& keys, OutKeys& out_keys, OutIndices& out_indices) {
  detail::dispatch(detail::policy_of(policy),
                   select_operation{detail::read_only_keys(detail::keys_in_call<Rank>(keys)),
                                    detail::keys_in_call<Rank>(out_keys), detail::array_of<Rank>(out_indices)});
}

}  // namespace PSORT_COMPILER
}  // namespace detail

inline namespace PSORT_COMPILER {

// Writes the first out_keys.size() keys of the sorted order, and their indices. The keys are untouched. With rank 2 it
// does so for each row: k is extent(1), and the indices are columns. `out_keys` has a part for each part of the keys.
template <class Policy, class Keys, class OutKeys, class OutIndices>
PSORT_FUNCTION void select_k(const Policy& policy, Keys&& keys, OutKeys&& out_keys, OutIndices&& out_indices) {
  constexpr int known = detail::larger(detail::larger(detail::known_rank<decltype(detail::keys_of(keys))>,
                                                      detail::known_rank<decltype(detail::keys_of(out_keys))>),
                                       decltype(detail::adapted(out_indices))::rank);
  if constexpr (known != detail::dynamic_rank) {
    detail::select_with_rank<known>(policy, keys, out_keys, out_indices);
  } else if (detail::keys_in_call<detail::dynamic_rank>(keys).array.actual_rank < 2) {
    detail::select_with_rank<1>(policy, keys, out_keys, out_indices);
  } else {
    detail::select_with_rank<2>(policy, keys, out_keys, out_indices);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
