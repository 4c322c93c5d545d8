// Keys and values whose result goes to another array.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/base/copied.hpp>
#include <psort/frontend/adapt.hpp>
#include <type_traits>

namespace psort {
namespace detail {

template <class>
inline constexpr bool is_span = false;
template <class T, int Rank, space Where>
inline constexpr bool is_span<span<T, Rank, Where>> = true;

template <class T, int Rank, space Where>
inline constexpr bool is_span<tiled<span<T, Rank, Where>>> = true;

template <class T, space Where, class Array>
PSORT_FUNCTION span<T, Array::rank, Where> in_space(const Array& array) {
  if constexpr (Array::rank == dynamic_rank) {
    return {in_space<T, Where>(array.padded), array.actual_rank};
  } else {
    span<T, Array::rank, Where> same{array.data, {}, {}};
    for (int d = 0; d < Array::rank; ++d) {
      same.extent[d] = array.extent[d];
      same.stride[d] = array.stride[d];
    }
    return same;
  }
}

template <space From, space To>
PSORT_FUNCTION constexpr space side_of_copy() {
  static_assert(stricter(From, To) != space::host || (host_reaches(From) && host_reaches(To)),
                "psort: host data and device data cannot be mixed in one call.");
  return stricter(From, To);
}

template <class From, class To>
PSORT_FUNCTION auto copied_from(const From& from, const To& to) {
  using element = typename To::element;
  constexpr space where = side_of_copy<From::where, To::where>();
  static_assert(is_span<From> && is_span<To>, "psort: copy_into takes two views, vectors or spans.");
  static_assert(!std::is_const_v<element>, "psort: an array that is written must not be const.");
  static_assert(std::is_same_v<const typename From::element, const element> && From::rank == To::rank,
                "psort: the source and the target of copy_into must have the same element type and rank.");
  static_assert(bitwise<element> || std::is_copy_assignable_v<element>,
                "psort: copy_into needs elements that can be copied.");
  using both = copied<element, To::rank, where>;
  if constexpr (is_tiled<From> || is_tiled<To>) {
    return tiled<both>{{unstaged_copy_of<element, To::rank, where>(home_of(to)),
                        unstaged_copy_of<const element, To::rank, where>(home_of(from))},
                       home_of(to),
                       home_of(from)};
  } else {
    return both{in_space<element, where>(to), in_space<const element, where>(from)};
  }
}

// Arrays of structures of arrays with the same members.
template <std::size_t Count, space From, space To>
PSORT_FUNCTION auto copied_from(const tiled_list<Count, From>& from, const tiled_list<Count, To>& to) {
  tiled_list<Count, side_of_copy<From, To>()> both{};
  for (std::size_t m = 0; m < Count; ++m) {
    both.views[m] = to.views[m];
    both.sources[m] = from.views[m];
  }
  return both;
}

}  // namespace detail

// Stands for keys or a value that would be changed in place. `from` is only read, and the result goes to `to`.
template <class From, class To>
PSORT_FUNCTION auto copy_into(From&& from, To&& to) {
  constexpr int rank = detail::larger(decltype(detail::adapted(from))::rank, decltype(detail::adapted(to))::rank);
  return detail::copied_from(detail::array_of<rank>(from), detail::array_of<rank>(to));
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
