// What every container becomes before it reaches a backend: a pointer, extents and strides.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>
#include <type_traits>

namespace psort::detail {

// `any` is data whose side follows the call: registers, and the views of a view_list until they are checked.
enum class space : u8 { host, device, managed, pinned, any };

PSORT_FUNCTION constexpr bool host_reaches(space where) { return where != space::device; }
PSORT_FUNCTION constexpr bool device_reaches(space where) { return where != space::host; }

// The space that stands for two arrays in one call: the one that leaves it less choice.
PSORT_FUNCTION constexpr space stricter(space a, space b) { return a < b ? a : b; }

template <class T>
inline constexpr bool copies_bytes = false;  // For types of other libraries that the compiler cannot vouch for.

// Types that may be moved as bytes. The last form admits std::pair and the like, whose only user-provided member is
// the assignment.
template <class T>
concept bitwise = std::is_trivially_copyable_v<T> || copies_bytes<std::remove_cv_t<T>> ||
                  (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>);

// Strides count elements. A "component" is one choice of all indices but the first: a strided array of rank 1.
template <class T, int Rank, space Where>
struct span {
  using element = T;
  static constexpr int rank = Rank;
  static constexpr space where = Where;

  T* data;
  std::size_t extent[Rank];
  std::ptrdiff_t stride[Rank];

  PSORT_FUNCTION std::size_t size() const { return extent[0]; }
  PSORT_FUNCTION T* address(std::size_t i) const { return data + static_cast<std::ptrdiff_t>(i) * stride[0]; }
  PSORT_FUNCTION T& operator[](std::size_t i) const { return *address(i); }

  PSORT_FUNCTION std::size_t components() const {
    std::size_t count = 1;
    for (int d = 1; d < Rank; ++d) count *= extent[d];
    return count;
  }

  PSORT_FUNCTION span<T, 1, Where> component(std::size_t c) const {
    T* first = data;
    for (int d = Rank - 1; d > 0; --d) {
      first += static_cast<std::ptrdiff_t>(d == 1 ? c : c % extent[d]) * stride[d];
      if (d > 1) c /= extent[d];
    }
    return {first, {extent[0]}, {stride[0]}};
  }

  PSORT_FUNCTION span slice(std::size_t first, std::size_t count) const {
    span part = *this;
    part.data = address(first);
    part.extent[0] = count;
    return part;
  }

  PSORT_FUNCTION auto row(std::size_t r) const {
    span<T, Rank - 1, Where> part{address(r), {}, {}};
    for (int d = 1; d < Rank; ++d) {
      part.extent[d - 1] = extent[d];
      part.stride[d - 1] = stride[d];
    }
    return part;
  }
};

// Each calling thread's N items.
template <class T, int N>
struct register_array {
  using element = T;
  static constexpr int rank = 1;
  static constexpr space where = space::any;

  T* data;
};

// A value argument that receives the permutation.
template <class Array>
struct order_sink {
  using element = typename Array::element;
  static constexpr int rank = Array::rank;
  static constexpr space where = Array::where;

  Array indices;
};

// One that receives its inverse. No backend sees it as such (operations/invert.hpp).
template <class Array>
struct inverse_sink : order_sink<Array> {};

template <class T>
inline constexpr bool is_order_sink = is_instance_of<T, order_sink> || is_instance_of<T, inverse_sink>;

template <class>
inline constexpr int register_count = 0;
template <class T, int N>
inline constexpr int register_count<register_array<T, N>> = N;
template <class Array>
inline constexpr int register_count<order_sink<Array>> = register_count<Array>;

template <class Array>
inline constexpr bool in_registers = register_count<Array> > 0;

template <class T, int Rank, space Where>
PSORT_FUNCTION span<const T, Rank, Where> read_only(const span<T, Rank, Where>& array) {
  span<const T, Rank, Where> same{array.data, {}, {}};
  for (int d = 0; d < Rank; ++d) {
    same.extent[d] = array.extent[d];
    same.stride[d] = array.stride[d];
  }
  return same;
}

template <class T, int N>
PSORT_FUNCTION register_array<const T, N> read_only(const register_array<T, N>& array) {
  return {array.data};
}

template <class Array>
PSORT_FUNCTION auto storage_of(const Array& array) {
  if constexpr (is_order_sink<Array>) {
    return array.indices;
  } else {
    return array;
  }
}

}  // namespace psort::detail
