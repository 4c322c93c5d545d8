// Arrays as the device-wide and the portable kernels address them: by one flat index, whatever their strides, rows and
// types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/base/arena.hpp>
#include <psort/base/key_type.hpp>
#include <psort/base/raw_array.hpp>
#include <psort/base/shapes.hpp>
#include <type_traits>

namespace psort::detail {

struct flat_view {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;  // In bytes.
  // If this is not 0, the index runs over rows or tiles, each of which is followed by `gap` bytes.
  u64 row_length : 64 - tiling::length_bits = 0;
  u64 first_column : tiling::length_bits = 0;  // The place of element 0 in its row.
  std::ptrdiff_t gap = 0;

  PSORT_FUNCTION std::byte* address(u64 i) const {
    if (row_length == 0) return data + static_cast<std::ptrdiff_t>(i) * stride;
    return data + static_cast<std::ptrdiff_t>(i) * stride +
           static_cast<std::ptrdiff_t>((first_column + i) / row_length) * gap;
  }

  // Whether there are no rows, or a shift finds the row of an element.
  PSORT_FUNCTION bool may_shift() const {
    return u64{row_length} >> 31 == 0 && (row_length & (u64{row_length} - 1)) == 0;
  }

  // `address` for a view that may_shift. If it is not Tiled, it has no rows.
  template <bool Tiled, class Index>
  PSORT_FUNCTION std::byte* shifted_address(Index i) const {
    std::byte* const without_gaps = data + static_cast<std::ptrdiff_t>(i) * stride;
    if constexpr (!Tiled) return without_gaps;
    const Index row = (static_cast<Index>(first_column) + i) >> bit_width(static_cast<u32>(row_length) / 2);
    return without_gaps + static_cast<std::ptrdiff_t>(row) * gap;
  }

  // `address` for the loops that move values, where a division would show.
  PSORT_FUNCTION std::byte* quick_address(u64 i) const {
    return row_length != 0 && may_shift() ? shifted_address<true>(i) : address(i);
  }

  // A view of rows that are longer than any tile has to start at the start of one.
  flat_view from(u64 first) const {
    return {address(first), stride, row_length, row_length == 0 ? 0 : (first_column + first) % row_length, gap};
  }

  raw_array as_array(std::size_t count, std::size_t element_bytes) const {
    PSORT_ASSERT(row_length == 0);
    return {data, element_bytes, {count, 1, 1}, {stride, 0, 0}, space::any};
  }

  // Returns the widest access, of up to 8 bytes, for which every element is aligned.
  u32 unit(std::size_t element_bytes) const {
    const std::size_t all = reinterpret_cast<std::uintptr_t>(data) | static_cast<std::size_t>(stride) |
                            static_cast<std::size_t>(gap) | element_bytes | 8;
    return static_cast<u32>(all & (0 - all));
  }

  PSORT_FUNCTION bool is_contiguous(std::size_t element_bytes) const {
    return row_length == 0 && stride == static_cast<std::ptrdiff_t>(element_bytes);
  }
};

// Integers of 1, 2, 4 or 8 bytes: indices, offsets, and the bits of built-in keys.
struct integer_view {
  flat_view place;
  int bytes = 0;
  bool is_signed = false;
  u8 base = 0;  // What stands in memory for 0, as in Fortran.

  PSORT_FUNCTION bool exists() const { return place.data != nullptr; }
  integer_view from(u64 first) const { return {place.from(first), bytes, is_signed, base}; }
  // Whether a kernel can take them as a plain array of that width.
  PSORT_FUNCTION bool is_dense(int width) const { return bytes == width && base == 0 && place.is_contiguous(width); }

  // Sign-extended, so a negative value is past every limit.
  PSORT_FUNCTION u64 load(u64 i) const { return stored(i) - base; }

  PSORT_FUNCTION u64 stored(u64 i) const {
    const std::byte* from = place.address(i);
    if (bytes == 4) {
      const u32 bits = load_bits<u32>(from);
      return is_signed ? static_cast<u64>(std::int64_t{static_cast<std::int32_t>(bits)}) : bits;
    }
    if (bytes == 8) return load_bits<u64>(from);
    const u64 bits = bytes == 2 ? load_bits<u16>(from) : load_bits<u8>(from);
    const u64 sign = is_signed ? u64{1} << (8 * bytes - 1) : 0;
    return (bits ^ sign) - sign;
  }

  PSORT_FUNCTION void store(u64 i, u64 value) const {
    std::byte* to = place.address(i);
    value += base;
    if (bytes == 4) {
      store_bits(to, static_cast<u32>(value));
    } else if (bytes == 8) {
      store_bits(to, value);
    } else if (bytes == 2) {
      store_bits(to, static_cast<u16>(value));
    } else {
      store_bits(to, static_cast<u8>(value));
    }
  }
};

// The first component of an array. With `rows`, the flat index runs over its first two dimensions.
inline flat_view flat_view_of(const raw_array& array, bool rows) {
  if (!rows || array.extent[1] == 1)
    return {array.data, array.stride[0], array.tiles.length, array.tiles.first, array.tiles.gap};
  PSORT_ASSERT(!array.tiles.exists());
  const std::ptrdiff_t gap = array.stride[0] - array.stride[1] * static_cast<std::ptrdiff_t>(array.extent[1]);
  if (array.extent[0] == 1 || gap == 0) return {array.data, array.stride[1]};
  return {array.data, array.stride[1], array.extent[1], 0, gap};
}

inline integer_view integers_of(const argument& given, bool rows) {
  return {flat_view_of(given.array, rows), static_cast<int>(given.array.element_bytes), given.is_signed, given.base};
}

template <class T, int Rank, space Where>
integer_view integers_in(const span<T, Rank, Where>& array) {
  return {flat_view_of(raw_array_of(array), Rank == 2), sizeof(T), std::is_signed_v<T>};
}

inline integer_view dense_integers(std::byte* data, std::size_t bytes) {
  return {{data, static_cast<std::ptrdiff_t>(bytes)}, static_cast<int>(bytes), false};
}

inline integer_view take_integers(arena& memory, u64 count, std::size_t bytes) {
  return dense_integers(memory.take(count * bytes), bytes);
}

// The width of an integer that can hold every index below `count`.
constexpr std::size_t index_bytes(u64 count) { return count > u64{1} << 32 ? sizeof(u64) : sizeof(u32); }

struct range {
  u64 first;
  u64 last;

  PSORT_FUNCTION u64 size() const { return last - first; }
};

// The segments of a call. They are those that offsets mark, or else `count` segments of one length. A whole array is
// one segment.
struct segments {
  integer_view offsets;
  u64 count;
  u64 length;
  integer_view ends = {};  // If they exist, the offsets are only begins, and `length` is that of the whole array.

  PSORT_FUNCTION u64 start(u64 s) const { return offsets.exists() ? offsets.load(s) : s * length; }
  PSORT_FUNCTION range at(u64 s) const { return {start(s), ends.exists() ? ends.load(s) : start(s + 1)}; }
};

template <class Shape, class Array>
segments segments_in(const Shape& shape, const Array& keys) {
  segments parts{{}, count_segments(shape, keys), keys.extent[Array::rank - 1]};
  if constexpr (division_of<Shape> == division::segments) {
    if (shape.offsets.size() > 0) parts.offsets = integers_in(shape.offsets);
  }
  return parts;
}

// The segment that holds `position`, which lies in the active range.
PSORT_FUNCTION range segment_around(const segments& parts, u64 position) {
  if (!parts.offsets.exists()) return parts.at(parts.count == 1 ? 0 : position / parts.length);
  return parts.at(partition_point(u64{0}, parts.count, [&](u64 s) { return parts.start(s + 1) <= position; }));
}

// When [first, middle) is merged with [middle, last), only the segment around `middle` changes. Returns its part of the
// two runs.
PSORT_FUNCTION range merging_part(const segments& parts, u64 first, u64 middle, u64 last) {
  if (middle >= last) return {middle, middle};
  const range around = segment_around(parts, middle);
  return {larger(first, around.first), smaller(last, around.last)};
}

template <class T>
struct flat_array {
  using element = const T;
  static constexpr int rank = 1;
  static constexpr space where = space::any;

  flat_view place;

  PSORT_FUNCTION const T& operator[](u64 i) const { return *reinterpret_cast<const T*>(place.address(i)); }
};

// Returns the same keys over flat arrays. Their type names neither the container nor the bound, so that more calls
// share a kernel.
template <class Keys>
auto flattened(const Keys& keys) {
  const auto flat = []<class Array>(const Array& array) {
    return flat_array<std::remove_const_t<typename Array::element>>{
        flat_view_of(raw_array_of(array), Array::rank == 2)};
  };
  return keys.map(flat).template adjusted<false, 0>();
}

}  // namespace psort::detail
