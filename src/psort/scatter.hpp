// Copying elements to indices.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// to[order[i]] = from[i]. No index may repeat.
template <class Policy, class Order, class From, class To>
PSORT_FUNCTION void scatter(const Policy& policy, Order&& order, From&& from, To&& to) {
  constexpr int known = detail::larger(decltype(detail::adapted(from))::rank, decltype(detail::adapted(to))::rank);
  constexpr int rank = known > 0 ? known : detail::highest_dynamic_rank;
  constexpr int lowest = known > 0 ? known : 1;
  detail::dispatch(detail::policy_of(policy),
                   detail::scatter_operation{detail::read_only(detail::array_of(order)),
                                             detail::read_only(detail::with_rank<rank, lowest>(detail::adapted(from))),
                                             detail::with_rank<rank, lowest>(detail::adapted(to))});
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
