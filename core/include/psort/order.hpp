// The order is a property of the keys. These wrappers nest, in any sequence.
#pragma once

#include <cstddef>
#include <functional>
#include <psort/detail/adapt.hpp>
#include <psort/detail/sort_keys.hpp>

namespace psort {
namespace detail {

// std::less and std::greater cannot be called in a kernel; this stands in for them.
template <class T, bool Greater>
struct by_operator {
  template <class Key>
  PSORT_FUNCTION bool operator()(const Key& a, const Key& b) const {
    using operand = std::conditional_t<std::is_void_v<T>, Key, T>;
    if constexpr (Greater) {
      return static_cast<const operand&>(a) > static_cast<const operand&>(b);
    } else {
      return static_cast<const operand&>(a) < static_cast<const operand&>(b);
    }
  }
};

template <class Compare>
struct kernel_comparator {
  using type = void;
};
template <class T>
struct kernel_comparator<std::less<T>> {
  using type = by_operator<T, false>;
};
template <class T>
struct kernel_comparator<std::greater<T>> {
  using type = by_operator<T, true>;
};

}  // namespace detail

// Largest first. Still stable, and NaNs still go last.
template <class Keys>
PSORT_FUNCTION auto descending(Keys&& keys) {
  const auto inner = detail::keys_of(keys);
  using in = decltype(inner);
  return detail::sort_keys<typename in::array_type, typename in::compare_type, !in::descending, in::bound>{
      inner.array, inner.compare};
}

// `compare(a, b)` is a strict weak order that says whether a precedes b. It sees only real keys.
template <class Keys, class Compare>
PSORT_FUNCTION auto ordered_by(Keys&& keys, Compare compare) {
  const auto inner = detail::keys_of(keys);
  using in = decltype(inner);
  using array = typename in::array_type;
  using stand_in = typename detail::kernel_comparator<Compare>::type;
  static_assert(in::is_natural, "psort: these keys have a comparator already.");
  if constexpr (std::is_void_v<stand_in> || array::where == detail::space::host) {
    return detail::sort_keys<array, Compare, in::descending, in::bound>{inner.array, compare};
  } else {
    return detail::sort_keys<array, stand_in, in::descending, in::bound>{inner.array, {}};
  }
}

// Promises that no array to sort (the keys, a row or a segment) is longer than N, for leaner code in a kernel.
template <std::size_t N, class Keys>
PSORT_FUNCTION auto at_most(Keys&& keys) {
  const auto inner = detail::keys_of(keys);
  using in = decltype(inner);
  constexpr std::size_t bound = detail::smaller(N, in::bound);
  return detail::sort_keys<typename in::array_type, typename in::compare_type, in::descending, bound>{inner.array,
                                                                                                      inner.compare};
}

// As a value of a sort, receives the permutation: order[i] is where the i-th key came from.
template <class Order>
PSORT_FUNCTION auto order_into(Order&& order) {
  return detail::order_sink<decltype(detail::array_of(order))>{detail::array_of(order)};
}

}  // namespace psort
