// The order is a property of the keys. These wrappers nest, in any sequence.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <psort/base/sort_keys.hpp>
#include <psort/frontend/adapt.hpp>
#include <psort/frontend/standard_orders.hpp>
#include <type_traits>

namespace psort {
namespace detail {

// Host data may have a function that cannot be copied as bytes.
template <space Where, class Function>
PSORT_FUNCTION auto held_for(const Function& function) {
  if constexpr (Where == space::host && !is_device_lambda<Function> && !std::is_trivially_copyable_v<Function>) {
    return host_function<Function>{host_object<Function>(function)};
  } else {
    return function;
  }
}

// The same array of keys with another ordering.
template <class Keys, class Ordering>
PSORT_FUNCTION auto reordered(const Keys& keys, const Ordering& ordering) {
  if constexpr (arrangement_of<Keys> != 0) {
    return keys.around(detail::reordered(keys.bare(), ordering));
  } else {
    return sort_keys<typename Keys::array_type, Ordering, Keys::descending, Keys::bound>{keys.array, ordering};
  }
}

template <class Keys, class Compare>
PSORT_FUNCTION auto with_comparator(const Keys& keys, const Compare& compare) {
  if constexpr (Keys::is_natural) {
    return detail::reordered(keys, compare);
  } else {
    using of_keys = composed<key_comparison_rule, typename Keys::compare_type, Compare>;
    return detail::reordered(keys, of_keys{keys.compare, compare});
  }
}

}  // namespace detail

// Largest first. Still stable, and NaNs still go last.
template <class Keys>
PSORT_FUNCTION auto descending(Keys&& keys) {
  return detail::keys_of(keys).template adjusted<true, detail::unbounded>();
}

// Compares by the first part, its ties by the second, and so on. Each part has an order of its own.
template <class First, class... Rest>
PSORT_FUNCTION auto lexicographic(First&& first, Rest&&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return detail::keys_of(first);
  } else {
    return detail::join(detail::keys_of(first), psort::lexicographic(rest...));
  }
}

// `compare(a, b)` is a strict weak order that says whether a precedes b. It sees only real keys. With
// built-in keys, std::less, std::greater and their kin mean the built-in order.
template <class Keys, class Given>
PSORT_FUNCTION auto ordered_by(Keys&& keys, [[maybe_unused]] Given&& compare) {
  using comparator = std::decay_t<Given>;
  const auto inner = detail::keys_of(keys);
  using in = decltype(inner);
  using standard = detail::standard_order<comparator>;
  constexpr detail::space where = in::array_type::where;
  static_assert(in::parts == 1, "psort: ordered_by wraps one array; put it inside lexicographic.");
  static_assert(in::is_natural || in::built_in, "psort: these keys have a comparator already.");
  if constexpr (standard::template is_built_in_for<typename in::compared>) {
    return inner.template adjusted<standard::is_greater, detail::unbounded>();
  } else if constexpr (where != detail::space::host && standard::needs_stand_in) {
    return detail::with_comparator(inner, typename standard::stand_in{});
  } else {
    return detail::with_comparator(inner, detail::held_for<where, comparator>(compare));
  }
}

// Promises that no array to sort (the keys, a row or a segment) is longer than N, for leaner code in a kernel.
template <std::size_t N, class Keys>
PSORT_FUNCTION auto at_most(Keys&& keys) {
  return detail::keys_of(keys).template adjusted<false, N>();
}

// As a value of a sort, receives the permutation: order[i] is where the i-th key came from.
template <class Order>
PSORT_FUNCTION auto order_into(Order&& order) {
  static_assert(!detail::is_order_sink<std::remove_cvref_t<Order>>,
                "psort: an order is a plain array; order_into and inverse_into are values of a sort.");
  return detail::order_sink<decltype(detail::adapted(order))>{detail::adapted(order)};
}

// As a value of a sort, receives the inverse: places[i] is where the i-th key went.
template <class Places>
PSORT_FUNCTION auto inverse_into(Places&& places) {
  return detail::inverse_sink<decltype(detail::adapted(places))>{{detail::adapted(places)}};
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
