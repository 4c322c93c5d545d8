// The array that copy_into makes. It is the span of the target, and knows the source as well. Once the source has been
// copied, code that works in place can therefore take it as it is.
#pragma once

#include <psort/base/span.hpp>

namespace psort::detail {

template <class T, int Rank, space Where>
struct copied : span<T, Rank, Where> {
  span<const T, Rank, Where> source;
};

template <class>
inline constexpr bool is_copied = false;
template <class T, int Rank, space Where>
inline constexpr bool is_copied<copied<T, Rank, Where>> = true;

// The array that holds the elements before the call.
template <class Array>
PSORT_FUNCTION const auto& source_of(const Array& array) {
  if constexpr (is_copied<Array>) {
    return array.source;
  } else {
    return array;
  }
}

// The array that holds them after the call.
template <class Array>
PSORT_FUNCTION const auto& target_of(const Array& array) {
  if constexpr (is_copied<Array>) {
    return static_cast<const span<typename Array::element, Array::rank, Array::where>&>(array);
  } else {
    return array;
  }
}

template <class... Arrays>
PSORT_FUNCTION constexpr bool check_not_copied() {
  static_assert(!(is_copied<Arrays> || ...),
                "psort: copy_into stands only for keys or values that would be changed in place.");
  return !(is_copied<Arrays> || ...);
}

template <class T, int Rank, space Where>
PSORT_FUNCTION span<const T, Rank, Where> read_only(const copied<T, Rank, Where>& array) {
  check_not_copied<copied<T, Rank, Where>>();
  return array.source;
}

}  // namespace psort::detail
