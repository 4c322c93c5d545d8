// As much of the interface of std::mdspan as psort may rely on, for standard libraries that lack it.
#pragma once

#include <array>
#include <cstddef>

namespace test {

template <class T>
struct default_accessor {
  using element_type = T;
  using reference = T&;
  using data_handle_type = T*;

  constexpr T& access(T* data, std::size_t i) const { return data[i]; }
};

template <class T, std::size_t Rank, class Accessor = default_accessor<T>, bool Strided = true>
struct mdspan {
  using element_type = T;
  using accessor_type = Accessor;
  using index_type = int;

  struct mapping_type {
    int offset;

    // Only of the first element.
    template <class... Indices>
    int operator()(Indices... /*zeros*/) const {
      return offset;
    }
  };

  T* handle;
  std::array<int, Rank> extents;
  std::array<int, Rank> strides;
  int offset = 0;

  static constexpr std::size_t rank() { return Rank; }
  static constexpr bool is_always_strided() { return Strided; }
  T* data_handle() const { return handle; }
  mapping_type mapping() const { return {offset}; }
  int extent(std::size_t d) const { return extents[d]; }
  int stride(std::size_t d) const { return strides[d]; }
};

}  // namespace test
