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

template <class From, class To>
PSORT_FUNCTION auto copied_from(const From& from, const To& to) {
  using element = typename To::element;
  constexpr space where = stricter(From::where, To::where);
  static_assert(is_span<From> && is_span<To>, "psort: copy_into takes two views, vectors or spans.");
  static_assert(!std::is_const_v<element>, "psort: an array that is written must not be const.");
  static_assert(std::is_same_v<const typename From::element, const element> && From::rank == To::rank,
                "psort: the source and the target of copy_into must have the same element type and rank.");
  static_assert(bitwise<element> || std::is_copy_assignable_v<element>,
                "psort: copy_into needs elements that can be copied.");
  static_assert(where != space::host || (host_reaches(From::where) && host_reaches(To::where)),
                "psort: host data and device data cannot be mixed in one call.");
  return copied<element, To::rank, where>{in_space<element, where>(to), in_space<const element, where>(from)};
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
