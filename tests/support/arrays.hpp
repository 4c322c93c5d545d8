// Test arrays of any rank and layout. Their storage has gaps and margins, so comparing all of it also shows that a
// call wrote nothing else.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <psort/span.hpp>
#include <vector>

namespace test {

using psort::detail::space;
using psort::detail::u16;
using psort::detail::u32;
using psort::detail::u64;
using psort::detail::u8;

// What an operation is given: it stands for a Kokkos::View where there is no Kokkos.
template <class T, int Rank, space Where>
struct view {
  psort::detail::span<T, Rank, Where> elements;

  PSORT_FUNCTION friend auto span_of(const view& given) { return given.elements; }
  PSORT_FUNCTION T* data() const { return elements.data; }
  PSORT_FUNCTION view first(std::size_t count) const { return {elements.slice(0, count)}; }
};

enum class layout : u8 { right, left, strided, unaligned };

template <class T, int Rank = 1>
struct array {
  std::array<std::size_t, Rank> extent;
  std::array<std::ptrdiff_t, Rank> stride{};
  std::size_t margin;
  std::vector<std::byte> storage;

  explicit array(std::array<std::size_t, Rank> extents, layout order = layout::right)
      : extent(extents), margin(order == layout::unaligned ? 17 : 16) {
    std::size_t step = order == layout::strided ? 3 : 1;
    for (int k = 0; k < Rank; ++k) {
      const int d = order == layout::left ? k : Rank - 1 - k;
      stride[d] = static_cast<std::ptrdiff_t>(step);
      step *= extent[d] + (order == layout::strided ? 1 : 0);
    }
    storage.resize((step + 2 * margin) * sizeof(T));
    u32 state = sizeof(T);
    for (std::byte& noise : storage) noise = static_cast<std::byte>((state = state * 1664525 + 1013904223) >> 24);
  }

  template <space Where>
  view<T, Rank, Where> in(void* copy_of_storage) const {
    view<T, Rank, Where> result{{static_cast<T*>(copy_of_storage) + margin, {}, {}}};
    std::ranges::copy(extent, result.elements.extent);
    std::ranges::copy(stride, result.elements.stride);
    return result;
  }

  auto on_host() { return in<space::host>(storage.data()); }

  // Sets the elements, in row-major order.
  array& holding(const std::vector<T>& values) {
    const auto all = on_host().elements;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const T value = values[i];
      std::memcpy(static_cast<void*>(all.component(i % all.components()).address(i / all.components())),
                  static_cast<const void*>(&value), sizeof(T));
    }
    return *this;
  }

  array& cleared_from(std::size_t first, std::size_t last = SIZE_MAX) {
    const auto all = on_host().elements;
    for (std::size_t c = 0; c < all.components(); ++c) {
      for (std::size_t i = first; i < std::min(all.size(), last); ++i)
        std::memset(static_cast<void*>(all.component(c).address(i)), 0, sizeof(T));
    }
    return *this;
  }
};

template <class T>
array<T> array_of(const std::vector<T>& values, layout order = layout::right) {
  return array<T>({values.size()}, order).holding(values);
}

// What device_array is on the other side.
template <class T>
struct host_array {
  mutable std::vector<T> values;

  psort::host_span<T> span() const { return {values.data(), values.size()}; }
  std::vector<T> read() const { return values; }
};
template <class T>
host_array(std::vector<T>) -> host_array<T>;

}  // namespace test
