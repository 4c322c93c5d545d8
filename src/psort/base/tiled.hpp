// Arrays that lie in tiles. As the value of a sort or a permutation, one becomes a tiled_list and moves where it lies.
// Any other operand is staged: the operation runs on a dense copy (operations/computing.hpp).
#pragma once

#include <psort/base/raw_array.hpp>
#include <psort/base/refusal.hpp>

namespace psort::detail {

// Dense is a span or a copy_into. It describes the dense copy, whose address stands for a flaw until there is one.
template <class Dense>
struct tiled : Dense {
  raw_array home;
  raw_array source_home = {};  // Of a copy_into. Either may have no tiles.
};

template <class Array>
inline constexpr bool is_tiled = is_instance_of<Array, tiled>;

template <class Dense>
inline constexpr bool is_copied<tiled<Dense>> = is_copied<Dense>;

// Where the elements of a span are, or those of a tiled one.
template <class Array>
PSORT_FUNCTION raw_array home_of(const Array& array) {
  if constexpr (is_tiled<Array>) {
    return array.home;
  } else {
    return raw_array_of(array);
  }
}

template <class T, int Rank, space Where>
PSORT_FUNCTION span<T, Rank, Where> unstaged_copy_of(const raw_array& home) {
  span<T, Rank, Where> dense{static_cast<T*>(PSORT_BY_PASS(nullptr, address_for({flaw::unstaged}))), {}, {}};
  for (std::ptrdiff_t d = Rank - 1, step = 1; d >= 0; step *= static_cast<std::ptrdiff_t>(home.extent[d--])) {
    dense.extent[d] = home.extent[d];
    dense.stride[d] = step;
  }
  return dense;
}

// A tile holds `length` elements of each component in turn, and the tiles are `stride` elements apart.
template <int Rank, space Where, class T>
PSORT_FUNCTION tiled<span<T, Rank, Where>> in_tiles(T* data, const std::size_t (&extent)[raw_array::max_rank],
                                                    std::ptrdiff_t length, std::ptrdiff_t stride) {
  static_assert(bitwise<std::remove_const_t<T>>, "psort: the elements of tiles must be trivially copyable.");
  const auto depth = static_cast<std::ptrdiff_t>(extent[2]);
  raw_array home =
      raw_array_of(span<T, 3, Where>{data, {extent[0], extent[1], extent[2]}, {1, depth * length, length}});
  if (stride != length && extent[0] > static_cast<std::size_t>(length))
    home.tiles = {static_cast<u32>(length), 0, (stride - length) * home.stride[0]};
  return {unstaged_copy_of<T, Rank, Where>(home), home};
}

// For an operand that an operation can only change in place: the dense copy of a copy_into is read from its source.
template <class Array>
PSORT_FUNCTION auto staged_in_place(const Array& array) {
  if constexpr (is_copied<Array>) {
    using element = typename Array::element;
    tiled<span<element, Array::rank, Array::where>> staged{
        unstaged_copy_of<element, Array::rank, Array::where>(home_of(array)), home_of(array),
        raw_array_of(array.source)};
    if constexpr (is_tiled<Array>) staged.source_home = array.source_home;
    return staged;
  } else {
    return array;
  }
}

template <class Dense>
PSORT_FUNCTION auto read_only(const tiled<Dense>& array) {
  const Dense& dense = array;
  return tiled<decltype(read_only(dense))>{read_only(dense), array.home};
}

PSORT_FUNCTION bool is_same_home(const raw_array& a, const raw_array& b) {
  bool same = a.data == b.data && a.tiles.length == b.tiles.length && a.tiles.first == b.tiles.first &&
              a.tiles.gap == b.tiles.gap;
  for (int d = 0; d < raw_array::max_rank; ++d) same = same && a.extent[d] == b.extent[d] && a.stride[d] == b.stride[d];
  return same;
}

bool has_tiles(std::span<const argument> arguments);

// share_bytes for arrays that may have tiles.
bool share_bytes_in_tiles(const raw_array& a, const raw_array& b);

// Whether some keys are a component of a value, such as a slice of an array of structures of arrays, and so move with
// it. Keys that are no copy_into may also be a component of its source.
bool moves_with(const raw_array& keys, const raw_array& source_of_keys, const raw_array& value,
                const raw_array& source);

}  // namespace psort::detail
