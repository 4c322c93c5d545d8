// Bare pointers, mdspans on a known side, and registers as arguments.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <concepts>
#include <cstddef>
#include <psort/backends/group/checks.hpp>
#include <psort/base/tiled.hpp>
#include <psort/frontend/mdspan.hpp>
#include <type_traits>

namespace psort {

// The distance from one element to the next, in elements.
struct stride {
  template <std::integral Integer>
  PSORT_FUNCTION constexpr explicit stride(Integer distance) : elements(static_cast<std::ptrdiff_t>(distance)) {}

  std::ptrdiff_t elements;
};

// The distance from one row to the next in bytes, as cudaMallocPitch gives it.
struct pitch {
  template <std::integral Integer>
  PSORT_FUNCTION constexpr explicit pitch(Integer distance) : bytes(static_cast<std::ptrdiff_t>(distance)) {}

  std::ptrdiff_t bytes;
};

// An array of structures of arrays: `length` elements lie side by side, and the next tile starts `stride` elements
// after the start of this one.
struct tiles {
  template <std::integral Length, std::integral Stride>
  PSORT_FUNCTION constexpr tiles(Length in_one, Stride distance)
      : length(static_cast<std::ptrdiff_t>(in_one)), stride(static_cast<std::ptrdiff_t>(distance)) {}

  std::ptrdiff_t length;
  std::ptrdiff_t stride;
};

namespace detail {

// thrust::device_ptr, recognised without including Thrust.
template <class Pointer>
concept wrapped_pointer = requires(Pointer pointer) {
  { pointer.get() } -> std::same_as<typename Pointer::raw_pointer>;
};

template <class Pointer>
using pointee = std::remove_pointer_t<typename Pointer::raw_pointer>;

template <class T, int Rank, space Where>
class pointer_view {
 public:
  template <std::integral Size>
    requires(Rank == 1)
  PSORT_FUNCTION pointer_view(T* data, Size size, stride step = stride{1})
      : span_{data, {static_cast<std::size_t>(size)}, {step.elements}} {}

  template <std::integral Rows, std::integral Columns>
    requires(Rank == 2)
  PSORT_FUNCTION pointer_view(T* data, Rows rows, Columns columns)
      : span_{data,
              {static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)},
              {static_cast<std::ptrdiff_t>(columns), 1}} {}

  template <std::integral Rows, std::integral Columns>
    requires(Rank == 2)
  PSORT_FUNCTION pointer_view(T* data, Rows rows, Columns columns, pitch step) : pointer_view(data, rows, columns) {
    constexpr auto element_bytes = static_cast<std::ptrdiff_t>(sizeof(T));
    if (span_.size() <= 1) return;
    if (const std::ptrdiff_t row_bytes = span_.stride[0] * element_bytes; larger(step.bytes, -step.bytes) < row_bytes)
      group::trap("pitch", "the rows are", step.bytes, "bytes apart, but the bytes of one row are", row_bytes);
    if (step.bytes % element_bytes != 0) {
      group::trap("pitch", "the rows are", step.bytes, "bytes apart, which is no multiple of the element's size,",
                  element_bytes);
    }
    span_.stride[0] = step.bytes / element_bytes;
  }

  template <is_mdspan Mdspan>
  PSORT_FUNCTION explicit pointer_view(const Mdspan& given) : span_{} {
    static_assert(side_of_mdspan<Mdspan> != (Where == space::host ? space::device : space::host),
                  "psort: the accessor of this mdspan says that its memory is on the other side.");
    static_assert(larger(rank_of_mdspan<Mdspan>, 1) == Rank, "psort: the span must have the rank of the mdspan.");
    const auto array = detail::span_of_mdspan<Where>(given);
    span_.data = array.data;
    for (int d = 0; d < Rank; ++d) {
      span_.extent[d] = array.extent[d];
      span_.stride[d] = array.stride[d];
    }
  }

  PSORT_FUNCTION T* data() const { return span_.data; }
  // The first extent.
  PSORT_FUNCTION std::size_t size() const { return span_.size(); }

  PSORT_FUNCTION friend span<T, Rank, Where> span_of(const pointer_view& view) { return view.span_; }

 private:
  span<T, Rank, Where> span_;
};

template <class T, int Rank, space Where>
class tiled_view {
 public:
  template <std::integral Size>
    requires(Rank == 1)
  PSORT_FUNCTION tiled_view(T* data, Size size, tiles layout) : span_(checked(data, size, 1, layout)) {}

  template <std::integral Size, std::integral Components>
    requires(Rank == 2)
  PSORT_FUNCTION tiled_view(T* data, Size size, Components components, tiles layout)
      : span_(checked(data, size, components, layout)) {}

  PSORT_FUNCTION T* data() const { return reinterpret_cast<T*>(span_.home.data); }
  PSORT_FUNCTION std::size_t size() const { return span_.size(); }

  PSORT_FUNCTION friend tiled<span<T, Rank, Where>> span_of(const tiled_view& view) { return view.span_; }

 private:
  PSORT_FUNCTION static tiled<span<T, Rank, Where>> checked(T* data, std::size_t size, std::size_t components,
                                                            tiles layout) {
    constexpr std::ptrdiff_t longest = (1 << tiling::length_bits) - 1;
    if (layout.length < 1 || layout.length > longest)
      group::trap("tiles", "the length", layout.length, "is not in 1 ..", longest);
    const std::ptrdiff_t filled = layout.length * static_cast<std::ptrdiff_t>(components);
    if (size > static_cast<std::size_t>(layout.length) && layout.stride < filled)
      group::trap("tiles", "the tiles are", layout.stride, "elements apart, but one holds", filled);
    return detail::in_tiles<Rank, Where>(data, {size, components, 1}, layout.length, layout.stride);
  }

  tiled<span<T, Rank, Where>> span_;
};

template <class T, int Rank, space Where, class Layout>
using view_with =
    std::conditional_t<std::is_same_v<Layout, tiles>, tiled_view<T, Rank, Where>, pointer_view<T, Rank, Where>>;

}  // namespace detail

// host_span(p, n), host_span(p, n, stride{s}) or, row-major, host_span(p, rows, columns) and host_span(p, rows,
// columns, pitch{bytes}). host_span(p, n, tiles{length, stride}) lies in tiles, and with host_span(p, n, components,
// tiles{length, stride}) each tile holds one component after another. host_span(mdspan) says on which side an mdspan
// is.
template <class T, int Rank = 1, class Layout = stride>
class host_span : public detail::view_with<T, Rank, detail::space::host, Layout> {
  using view = detail::view_with<T, Rank, detail::space::host, Layout>;

 public:
  template <class... Shape>
  PSORT_FUNCTION host_span(T* data, Shape... shape) : view(data, shape...) {}

  template <detail::is_mdspan Mdspan>
  PSORT_FUNCTION explicit host_span(const Mdspan& given) : view(given) {}
};

// The same forms, also from a thrust::device_ptr. In a kernel it may point to global, shared or local memory.
template <class T, int Rank = 1, class Layout = stride>
class device_span : public detail::view_with<T, Rank, detail::space::device, Layout> {
  using view = detail::view_with<T, Rank, detail::space::device, Layout>;

 public:
  template <class... Shape>
  PSORT_FUNCTION device_span(T* data, Shape... shape) : view(data, shape...) {}

  template <detail::wrapped_pointer Pointer, class... Shape>
  PSORT_FUNCTION device_span(Pointer data, Shape... shape) : view(data.get(), shape...) {}

  template <detail::is_mdspan Mdspan>
  PSORT_FUNCTION explicit device_span(const Mdspan& given) : view(given) {}
};

template <class T, std::integral Rows, std::integral Columns>
host_span(T*, Rows, Columns) -> host_span<T, 2>;
template <class T, std::integral Rows, std::integral Columns>
PSORT_GUIDE device_span(T*, Rows, Columns) -> device_span<T, 2>;
template <class T, std::integral Rows, std::integral Columns>
host_span(T*, Rows, Columns, pitch) -> host_span<T, 2>;
template <class T, std::integral Rows, std::integral Columns>
PSORT_GUIDE device_span(T*, Rows, Columns, pitch) -> device_span<T, 2>;
template <class T, std::integral Size>
host_span(T*, Size, tiles) -> host_span<T, 1, tiles>;
template <class T, std::integral Size>
PSORT_GUIDE device_span(T*, Size, tiles) -> device_span<T, 1, tiles>;
template <class T, std::integral Size, std::integral Components>
host_span(T*, Size, Components, tiles) -> host_span<T, 2, tiles>;
template <class T, std::integral Size, std::integral Components>
PSORT_GUIDE device_span(T*, Size, Components, tiles) -> device_span<T, 2, tiles>;
template <detail::is_mdspan Mdspan>
host_span(Mdspan) -> host_span<typename Mdspan::element_type, detail::larger(detail::rank_of_mdspan<Mdspan>, 1)>;
template <detail::is_mdspan Mdspan>
PSORT_GUIDE device_span(Mdspan)
    -> device_span<typename Mdspan::element_type, detail::larger(detail::rank_of_mdspan<Mdspan>, 1)>;
template <detail::wrapped_pointer Pointer, class... Shape>
PSORT_GUIDE device_span(Pointer, Shape...)
    -> device_span<detail::pointee<Pointer>, (int{std::is_integral_v<Shape>} + ...),
                   std::conditional_t<(std::is_same_v<Shape, tiles> || ...), tiles, stride>>;

// An array that each calling thread holds; together they are one array, thread 0's items first.
template <class T, std::size_t N>
PSORT_FUNCTION detail::register_array<T, static_cast<int>(N)> registers(T (&items)[N]) {
  return {items};
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
