// Arrays as the device-wide kernels address them: by one flat index, whatever their strides, rows and types.
#pragma once

#include <cstddef>
#include <psort/detail/arithmetic.hpp>
#include <psort/detail/column.hpp>

namespace psort::detail::cuda {

struct line {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;   // Bytes.
  std::size_t row_length = 0;  // If not 0, the index runs over rows that lie `row_stride` apart.
  std::ptrdiff_t row_stride = 0;

  PSORT_FUNCTION std::byte* address(u64 i) const {
    if (row_length == 0) return data + static_cast<std::ptrdiff_t>(i) * stride;
    const u64 row = i / row_length;
    return data + static_cast<std::ptrdiff_t>(row) * row_stride +
           static_cast<std::ptrdiff_t>(i - row * row_length) * stride;
  }

  PSORT_FUNCTION bool is_contiguous(std::size_t element_bytes) const {
    return row_length == 0 && stride == static_cast<std::ptrdiff_t>(element_bytes);
  }
};

// Integers of 1, 2, 4 or 8 bytes: indices, offsets, and the bits of built-in keys.
struct integer_line {
  line place;
  int bytes = 0;
  bool is_signed = false;

  PSORT_FUNCTION bool exists() const { return place.data != nullptr; }

  // Sign-extended, so a negative value is past every limit.
  PSORT_FUNCTION u64 load(u64 i) const {
    const std::byte* from = place.address(i);
    if (bytes == 4) {
      const u32 bits = *reinterpret_cast<const u32*>(from);
      return is_signed ? static_cast<u64>(std::int64_t{static_cast<std::int32_t>(bits)}) : bits;
    }
    if (bytes == 8) return *reinterpret_cast<const u64*>(from);
    const u64 bits = bytes == 2 ? *reinterpret_cast<const u16*>(from) : *reinterpret_cast<const u8*>(from);
    const u64 sign = is_signed ? u64{1} << (8 * bytes - 1) : 0;
    return (bits ^ sign) - sign;
  }

  PSORT_FUNCTION void store(u64 i, u64 value) const {
    std::byte* to = place.address(i);
    if (bytes == 4) {
      *reinterpret_cast<u32*>(to) = static_cast<u32>(value);
    } else if (bytes == 8) {
      *reinterpret_cast<u64*>(to) = value;
    } else if (bytes == 2) {
      *reinterpret_cast<u16*>(to) = static_cast<u16>(value);
    } else {
      *reinterpret_cast<u8*>(to) = static_cast<u8>(value);
    }
  }
};

// The first component of an array. With `rows`, the flat index runs over its first two dimensions.
inline line line_of(const column& array, bool rows) {
  if (!rows || array.extent[1] == 1) return {array.data, array.stride[0]};
  const bool dense =
      array.extent[0] == 1 || array.stride[0] == array.stride[1] * static_cast<std::ptrdiff_t>(array.extent[1]);
  return dense ? line{array.data, array.stride[1]}
               : line{array.data, array.stride[1], array.extent[1], array.stride[0]};
}

inline integer_line integers_of(const argument& given, bool rows) {
  return {line_of(given.array, rows), static_cast<int>(given.array.element_bytes), given.is_signed};
}

struct range {
  u64 first;
  u64 last;

  PSORT_FUNCTION u64 size() const { return last - first; }
};

// The arrays to sort: those that offsets mark, or `count` of one length. A whole array is one segment.
struct segments {
  integer_line offsets;
  u64 count;
  u64 length;

  PSORT_FUNCTION u64 start(u64 s) const { return offsets.exists() ? offsets.load(s) : s * length; }
  PSORT_FUNCTION range at(u64 s) const { return {start(s), start(s + 1)}; }
};

// The host does not wait for the kernel that checks offsets, bins or indices. That kernel leaves its verdict in device
// memory, and every later kernel of the call asks it what it may touch.
struct guard {
  const u32* failed;  // Null if there was nothing to check.
  segments parts;

  PSORT_FUNCTION bool blocks() const { return failed != nullptr && *failed != 0; }
  PSORT_FUNCTION range active() const {
    return blocks() ? range{0, 0} : range{parts.start(0), parts.start(parts.count)};
  }
};

}  // namespace psort::detail::cuda
