// Bare pointers and registers as arguments.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <concepts>
#include <cstddef>
#include <psort/base/span.hpp>
#include <type_traits>

namespace psort {

// The distance from one element to the next, in elements.
struct stride {
  template <std::integral Integer>
  PSORT_FUNCTION constexpr explicit stride(Integer distance) : elements(static_cast<std::ptrdiff_t>(distance)) {}

  std::ptrdiff_t elements;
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

  PSORT_FUNCTION T* data() const { return span_.data; }
  // The first extent.
  PSORT_FUNCTION std::size_t size() const { return span_.size(); }

  PSORT_FUNCTION friend span<T, Rank, Where> span_of(const pointer_view& view) { return view.span_; }

 private:
  span<T, Rank, Where> span_;
};

}  // namespace detail

// host_span(p, n), host_span(p, n, stride{s}) or, row-major, host_span(p, rows, columns).
template <class T, int Rank = 1>
class host_span : public detail::pointer_view<T, Rank, detail::space::host> {
 public:
  template <class... Shape>
  PSORT_FUNCTION host_span(T* data, Shape... shape) : host_span::pointer_view(data, shape...) {}
};

// The same three forms, also from a thrust::device_ptr. In a kernel it may point to global, shared or local memory.
template <class T, int Rank = 1>
class device_span : public detail::pointer_view<T, Rank, detail::space::device> {
 public:
  template <class... Shape>
  PSORT_FUNCTION device_span(T* data, Shape... shape) : device_span::pointer_view(data, shape...) {}

  template <detail::wrapped_pointer Pointer, class... Shape>
  PSORT_FUNCTION device_span(Pointer data, Shape... shape) : device_span::pointer_view(data.get(), shape...) {}
};

template <class T, std::integral Rows, std::integral Columns>
host_span(T*, Rows, Columns) -> host_span<T, 2>;
template <class T, std::integral Rows, std::integral Columns>
PSORT_GUIDE device_span(T*, Rows, Columns) -> device_span<T, 2>;
template <detail::wrapped_pointer Pointer, class... Shape>
PSORT_GUIDE device_span(Pointer, Shape...)
    -> device_span<detail::pointee<Pointer>, (int{std::is_integral_v<Shape>} + ...)>;

// An array that each calling thread holds; together they are one array, thread 0's items first.
template <class T, std::size_t N>
PSORT_FUNCTION detail::register_array<T, static_cast<int>(N)> registers(T (&items)[N]) {
  return {items};
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
