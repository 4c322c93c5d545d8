// The trailing arguments of the folds, which may come in any order.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/base/folding.hpp>
#include <psort/frontend/adapt.hpp>
#include <type_traits>

namespace psort {

// Receives the count, so that the call need not wait for it. One integer of 32 or 64
// bits: a Kokkos view of rank 0, or an array of length 1.
template <class Count>
PSORT_FUNCTION auto count_into(Count&& count) {
  using adapter = detail::container_adapter<std::remove_cvref_t<Count>>;
  if constexpr (requires { adapter::scalar_of(count); }) {
    return detail::count_sink<decltype(adapter::scalar_of(count))>{adapter::scalar_of(count)};
  } else {
    return detail::count_sink<decltype(detail::array_of(count))>{detail::array_of(count)};
  }
}

// Receives where each run began in sorted order, and the end. It is longer than the keys.
template <class Starts>
PSORT_FUNCTION auto offsets_into(Starts&& starts) {
  return detail::starts_sink<decltype(detail::array_of(starts))>{detail::array_of(starts)};
}

// ids[i] becomes the place in the result of the run that element i of the input joined.
template <class Ids>
PSORT_FUNCTION auto run_ids_into(Ids&& ids) {
  return detail::output_sink<detail::output::ids, decltype(detail::array_of(ids))>{detail::array_of(ids)};
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
