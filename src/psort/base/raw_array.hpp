// Arrays described at run time, so that compiled code can check and move values of any type.
#pragma once

#include <cstddef>
#include <psort/base/copied.hpp>
#include <span>

namespace psort::detail {

// In an array of structures of arrays, `gap` bytes follow each `length` elements.
struct tiling {
  static constexpr int length_bits = 22;

  u32 length = 0;  // It is 0 if there are no tiles.
  u32 first = 0;   // The place of element 0 in its tile.
  std::ptrdiff_t gap = 0;

  bool operator==(const tiling&) const = default;

  // Kernels get tiles only as a flat_view.
  PSORT_FUNCTION bool exists() const { return !PSORT_DEVICE_PASS && length > 0; }
  PSORT_FUNCTION std::ptrdiff_t gaps_before(std::size_t i) const {
    return exists() ? static_cast<std::ptrdiff_t>((first + i) / length) * gap : 0;
  }
  PSORT_FUNCTION tiling from(std::size_t i) const {
    return {length, exists() ? static_cast<u32>((first + i) % length) : 0, gap};
  }
};

// Strides count bytes. Dimensions past the rank have extent 1.
struct raw_array {
  static constexpr int max_rank = 3;

  std::byte* data;
  std::size_t element_bytes;
  std::size_t extent[max_rank];
  std::ptrdiff_t stride[max_rank];
  space where;
  tiling tiles = {};  // Of the first dimension.

  // A value-initialised raw_array stands for no array. An empty array exists, although its data may be null too.
  bool exists() const { return element_bytes > 0; }

  PSORT_FUNCTION std::size_t elements() const { return extent[0] * extent[1] * extent[2]; }
  PSORT_FUNCTION std::byte* address(std::size_t i, std::size_t j = 0, std::size_t k = 0) const {
    return data + static_cast<std::ptrdiff_t>(i) * stride[0] + static_cast<std::ptrdiff_t>(j) * stride[1] +
           static_cast<std::ptrdiff_t>(k) * stride[2] + tiles.gaps_before(i);
  }

  PSORT_FUNCTION raw_array slice(std::size_t first, std::size_t count) const {
    raw_array part = *this;
    part.data = address(first);
    part.extent[0] = count;
    part.tiles = tiles.from(first);
    return part;
  }
};

template <class T, int Rank, space Where>
PSORT_FUNCTION raw_array raw_array_of(const span<T, Rank, Where>& array) {
  static_assert(Rank <= raw_array::max_rank, "values of a higher rank have to be divided into pieces");
  auto* data = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(array.data));
  raw_array erased{data, sizeof(T), {1, 1, 1}, {0, 0, 0}, Where};
  for (int d = 0; d < Rank; ++d) {
    erased.extent[d] = array.extent[d];
    erased.stride[d] = array.stride[d] * static_cast<std::ptrdiff_t>(sizeof(T));
  }
  return erased;
}

// The views of a view_list.
struct array_list {
  using element = std::byte;
  static constexpr int rank = 0;
  static constexpr space where = space::any;

  const raw_array* views;
  std::size_t count;
  const raw_array* sources = nullptr;  // Null, or one for each view, which exists if the view is a copy_into.
};

// One value that lies in tiles: a tiled span, or the members of an array of structures of arrays.
template <std::size_t Count, space Where>
struct tiled_list {
  using element = std::byte;
  static constexpr int rank = 0;
  static constexpr space where = Where;

  raw_array views[Count];
  raw_array sources[Count];  // They exist if the value is a copy_into.

  operator array_list() const { return {views, Count, sources[0].exists() ? sources : nullptr}; }
};

template <class>
inline constexpr bool is_tiled_list = false;
template <std::size_t Count, space Where>
inline constexpr bool is_tiled_list<tiled_list<Count, Where>> = true;

// Whether a value converts to an array_list.
template <class Array>
inline constexpr bool is_array_list = std::is_same_v<Array, array_list> || is_tiled_list<Array>;

enum class role : u8 {
  keys,        // Sorted in place; one for each part.
  read_keys,   // The keys of argsort and select_k.
  input,       // Integers that are only read: the offsets of segments, or an order to apply.
  source,      // Only read: what gather copies from, or the queries of a search.
  value,       // Moved with the keys, or the target of gather or of select_k's keys.
  indices,     // Receives the permutation, or the positions that a search finds.
  starts,      // Receives where each bin starts, or the offsets that a fold rewrites.
  count,       // Receives the number of runs, or the answer of is_sorted.
  run_starts,  // Of offsets_into.
  run_ids,     // Of run_ids_into.
};

constexpr bool is_key(role purpose) { return purpose == role::keys || purpose == role::read_keys; }
constexpr bool is_written(role purpose) {
  return purpose != role::read_keys && purpose != role::input && purpose != role::source;
}

// An array with what an error message needs to name it.
struct argument {
  raw_array array;  // Of a copy_into, this is the target.
  const char* name;
  int number;  // Counts the values or the parts of the keys from 1, and is 0 for other arrays.
  role purpose;
  bool is_signed;
  raw_array source{};       // What a copy_into reads. It does not exist if the array is changed in place.
  const char* prefix = "";  // Of its name.
  u8 base = 0;              // As in integer_view.
};

// The first argument that has a role. There must be one.
inline const argument& argument_for(role purpose, std::span<const argument> arguments) {
  while (arguments.front().purpose != purpose) arguments = arguments.subspan(1);
  return arguments.front();
}

}  // namespace psort::detail
