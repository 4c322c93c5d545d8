// Bins with room to spare, in which only the particles that change their bin move.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>
#include <psort/operations/rebin.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// Bin b owns the places from starts[b] to starts[b + 1], and a negative entry of `bins` marks an empty place.
// Afterwards the particles of bin b fill [starts[b], ends[b]), and all other places are marked -1. If a bin lacks room
// or many must move, the call lays everything out anew and rewrites `starts`.
template <class Policy, class Starts, class Ends, class Bins, class... Values>
void rebin(const Policy& policy, Starts&& starts, Ends&& ends, Bins&& bins, Values&&... values) {
  static_assert(!std::remove_cvref_t<decltype(detail::policy_of(policy))>::in_team,
                "psort: rebin works only from host code.");
  using operation =
      detail::rebin_operation<decltype(detail::array_of(starts)), decltype(detail::array_of(ends)),
                              decltype(detail::keys_in_call(bins)), decltype(detail::value_of(values))...>;
  detail::dispatch(
      detail::policy_of(policy),
      operation{
          detail::array_of(starts), detail::array_of(ends), detail::keys_in_call(bins), {detail::value_of(values)...}});
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
