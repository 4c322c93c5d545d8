// The first few keys of the sorted order.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// Writes the first out_keys.size() keys of the sorted order, and their indices. The keys are untouched. With rank 2 it
// does so for each row: k is extent(1), and the indices are columns. `out_keys` has a part for each part of the keys.
template <class Policy, class Keys, class OutKeys, class OutIndices>
PSORT_FUNCTION void select_k(const Policy& policy, Keys&& keys, OutKeys&& out_keys, OutIndices&& out_indices) {
  detail::with_rank_of_call(keys, out_keys, out_indices, [&]<int Rank>(std::integral_constant<int, Rank> /*rank*/) {
    using shape = std::conditional_t<Rank == 2, detail::each_row, detail::whole_array>;
    detail::dispatch(
        detail::policy_of(policy),
        detail::select_operation{detail::read_only_keys(detail::keys_in_call<Rank>(keys)),
                                 detail::keys_in_call<Rank>(out_keys), detail::array_of<Rank>(out_indices), shape{}});
  });
}

// The same for each [offsets[s], offsets[s + 1]), into row s of outputs of rank 2. A row is not written past the length
// of its segment. The indices count from the start of the keys.
template <class Policy, class Offsets, class Keys, class OutKeys, class OutIndices>
PSORT_FUNCTION void select_k(const Policy& policy, Offsets&& offsets, Keys&& keys, OutKeys&& out_keys,
                             OutIndices&& out_indices) {
  const auto starts = detail::read_only(detail::array_of(offsets));
  detail::dispatch(detail::policy_of(policy),
                   detail::select_operation{detail::read_only_keys(detail::keys_in_call(keys)),
                                            detail::keys_in_call<2>(out_keys), detail::array_of<2>(out_indices),
                                            detail::each_segment<std::remove_const_t<decltype(starts)>>{starts}});
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
