// Keys with their order, and the ways in which one call divides them into arrays to sort.
#pragma once

#include <cstddef>
#include <psort/detail/key_type.hpp>
#include <psort/detail/span.hpp>
#include <type_traits>

namespace psort::detail {

// The order of keys that have no comparator.
struct natural {};

template <class Compare>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC__)
    __nv_is_extended_device_lambda_closure_type(Compare);
#else
    false;
#endif

inline constexpr std::size_t unbounded = ~std::size_t{0};

// Keys with const elements are ordered but not moved, as in argsort.
template <class Array, class Compare = natural, bool Descending = false, std::size_t Bound = unbounded>
struct sort_keys {
  using array_type = Array;
  using key = std::remove_const_t<typename Array::element>;
  using compare_type = Compare;
  static constexpr bool descending = Descending;
  static constexpr std::size_t bound = Bound;
  static constexpr bool is_natural = std::is_same_v<Compare, natural>;
  static constexpr bool coded = is_natural && built_in_key<key>;
  static constexpr bool moved = !std::is_const_v<typename Array::element>;

  Array array;
  mutable Compare compare;  // A comparator's call operator need not be const.

  template <class Other>
  PSORT_FUNCTION sort_keys<Other, Compare, Descending, Bound> over(const Other& other) const {
    return {other, compare};
  }
};

template <class>
inline constexpr bool is_sort_keys = false;
template <class Array, class Compare, bool Descending, std::size_t Bound>
inline constexpr bool is_sort_keys<sort_keys<Array, Compare, Descending, Bound>> = true;

struct whole_array {
  static constexpr space where = space::any;
};

struct each_row {
  static constexpr space where = space::any;
};

template <class Offsets>
struct each_segment {
  static constexpr space where = Offsets::where;
  Offsets offsets;
};

// The whole array, whose keys are bin numbers; `offsets` receives where each bin starts.
template <class Offsets>
struct into_bins {
  static constexpr space where = Offsets::where;
  Offsets offsets;
};

enum class division : u8 { whole, rows, segments, bins };

template <class>
inline constexpr division division_of = division::whole;
template <>
inline constexpr division division_of<each_row> = division::rows;
template <class Offsets>
inline constexpr division division_of<each_segment<Offsets>> = division::segments;
template <class Offsets>
inline constexpr division division_of<into_bins<Offsets>> = division::bins;

// One of the arrays that a call sorts: row `row` (under division::rows), elements [first, first + count).
struct piece {
  std::size_t row;
  std::size_t first;
  std::size_t count;
};

template <class Shape, class Keys>
PSORT_FUNCTION std::size_t count_pieces(const Shape& shape, const Keys& keys) {
  if constexpr (division_of<Shape> == division::rows) {
    return keys.size();
  } else if constexpr (division_of<Shape> == division::segments) {
    return larger(shape.offsets.size(), 1) - 1;
  } else {
    return 1;
  }
}

template <class Shape, class Keys>
PSORT_FUNCTION piece piece_at(const Shape& shape, const Keys& keys, std::size_t p) {
  if constexpr (division_of<Shape> == division::rows) {
    return {p, 0, keys.extent[1]};
  } else if constexpr (division_of<Shape> == division::segments) {
    const auto first = static_cast<std::size_t>(shape.offsets[p]);
    return {0, first, static_cast<std::size_t>(shape.offsets[p + 1]) - first};
  } else {
    return {0, 0, keys.size()};
  }
}

template <division Division, class Array>
PSORT_FUNCTION auto part_of(const Array& array, const piece& part) {
  if constexpr (is_order_sink<Array>) {
    const auto indices = part_of<Division>(array.indices, part);
    return order_sink<std::remove_const_t<decltype(indices)>>{indices};
  } else if constexpr (Division == division::rows) {
    return array.row(part.row);
  } else if constexpr (Division == division::segments) {
    return array.slice(part.first, part.count);
  } else {
    return array;
  }
}

}  // namespace psort::detail
