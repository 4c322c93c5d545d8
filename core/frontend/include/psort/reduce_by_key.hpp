// Folding runs of equal keys, with or without a sort before.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <functional>
#include <psort/frontend/dispatch.hpp>
#include <type_traits>

namespace psort {
namespace detail {

struct product {
  template <class T>
  PSORT_CALLS_USER T operator()(const T& a, const T& b) const {
    return static_cast<T>(a * b);
  }
};

// std::plus and std::multiplies cannot be called in a kernel.
template <class Operator, class T>
using operator_stand_in = std::conditional_t<
    std::is_same_v<Operator, std::plus<>> || std::is_same_v<Operator, std::plus<T>>, sum,
    std::conditional_t<std::is_same_v<Operator, std::multiplies<>> || std::is_same_v<Operator, std::multiplies<T>>,
                       product, void>>;

inline namespace PSORT_COMPILER {

template <bool Sorts, class Policy, class Keys, class Values, class... Count>
PSORT_FUNCTION auto fold(const char* name, const Policy& policy, const Keys& keys, const Values& values,
                         const Count&... count) {
  constexpr bool ends_well = sizeof...(Count) <= 1 && (is_instance_of<Count, count_sink> && ...);
  static_assert(ends_well, "psort: a fold ends with an operator, count_into, or the two in that order.");
  if constexpr (may_share_arrays<Keys>) {
    if (detail::shares_arrays(policy, keys))
      return detail::fold<Sorts>(name, policy, detail::with_shared_parts_joined(keys), values, count...);
  }
  std::size_t runs = 0;
  if constexpr (sizeof...(Count) == 0) {
    detail::dispatch(policy, fold_operation<Sorts, Keys, Values, absent>{name, keys, values, {}, &runs});
    return runs;
  } else if constexpr (ends_well) {
    detail::dispatch(policy, fold_operation<Sorts, Keys, Values, Count...>{name, keys, values, count..., &runs});
  }
}

template <bool Sorts, class Policy, class Keys, class Values, class Given = sum, class... Count>
PSORT_FUNCTION auto fold_values(const char* name, const Policy& policy, const Keys& keys, const Values& values,
                                [[maybe_unused]] Given&& given = {}, const Count&... count) {
  using plain = std::remove_cvref_t<Given>;
  using stand_in = operator_stand_in<plain, typename Values::element>;
  if constexpr (is_instance_of<plain, count_sink>) {
    return fold_values<Sorts>(name, policy, keys, values, sum{}, given, count...);
  } else if constexpr (!std::is_void_v<stand_in>) {
    return fold_values<Sorts>(name, policy, keys, values, stand_in{}, count...);
  } else {
    return detail::fold<Sorts>(name, policy, keys, folded<Values, std::remove_reference_t<Given>>{values, &given},
                               count...);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace detail

// As the last argument of a fold, receives the count, so that the call need not wait for it. One integer of 32 or 64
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

inline namespace PSORT_COMPILER {

// reduce_by_key(policy, keys, values[, op][, count_into(count)]) folds each run of equal keys, left to right, into the
// front of both arrays, and returns the number of runs. `op` is associative, need not commute, and defaults to +.
template <class Policy, class Keys, class Values, class... Options>
PSORT_FUNCTION auto reduce_by_key(const Policy& policy, Keys&& keys, Values&& values, Options&&... options) {
  return detail::fold_values<false>("reduce_by_key", detail::policy_of(policy), detail::keys_in_call(keys),
                                    detail::array_of(values), options...);
}

// Sorts, and then does the same.
template <class Policy, class Keys, class Values, class... Options>
PSORT_FUNCTION auto sort_reduce_by_key(const Policy& policy, Keys&& keys, Values&& values, Options&&... options) {
  return detail::fold_values<true>("sort_reduce_by_key", detail::policy_of(policy), detail::keys_in_call(keys),
                                   detail::array_of(values), options...);
}

// sort_unique(policy, keys[, count_into(count)]) leaves the distinct keys at the front, in order, and returns their
// number.
template <class Policy, class Keys, class... Count>
PSORT_FUNCTION auto sort_unique(const Policy& policy, Keys&& keys, const Count&... count) {
  return detail::fold<true>("sort_unique", detail::policy_of(policy), detail::keys_in_call(keys), detail::absent{},
                            count...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
