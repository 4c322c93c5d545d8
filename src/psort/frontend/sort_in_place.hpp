// Builds the operation of a sort that moves its keys, and dispatches it.
#pragma once

#include <psort/frontend/dispatch.hpp>
#include <psort/operations/invert.hpp>

namespace psort::detail {
inline namespace PSORT_COMPILER {

template <class Value>
struct as_order : std::type_identity<Value> {};
template <class Array>
struct as_order<inverse_sink<Array>> : std::type_identity<order_sink<Array>> {};

template <class... Values>
PSORT_FUNCTION constexpr int index_of_inverse() {
  int index = 0;
  static_cast<void>(((is_instance_of<Values, inverse_sink> || (++index, false)) || ...));
  return index;
}

template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void sort_in_place(const char* name, const Policy& policy, const Shape& shape, const Keys& keys,
                                  const Values&... values) {
  static_assert(Keys::moved, "psort: the keys are sorted in place, so they must not be const.");
  if constexpr (may_share_arrays<Keys>) {
    if (detail::shares_arrays(policy, keys))
      return detail::sort_in_place(name, policy, shape, detail::with_shared_parts_joined(keys), values...);
  }
  constexpr int inverses = (0 + ... + int{is_instance_of<Values, inverse_sink>});
  static_assert(inverses <= 1, "psort: a call takes only one inverse_into.");
  using sort = sort_operation<Shape, Keys, typename as_order<Values>::type...>;
  if constexpr (inverses == 0) {
    detail::dispatch(policy, sort{name, shape, keys, {values...}});
  } else {
    using inverting = inverting_operation<sort, index_of_inverse<Values...>()>;
    detail::dispatch(policy, inverting{name, {name, shape, keys, {values...}}});
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
