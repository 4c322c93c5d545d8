// Moving host arrays by an order, one component at a time.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <psort/backends/serial/memory.hpp>
#include <psort/detail/column.hpp>
#include <psort/detail/sort_keys.hpp>
#include <utility>

namespace psort::detail::serial {

template <class Array>
std::size_t widest_element([[maybe_unused]] const Array& array) {
  if constexpr (is_column_list<Array>) {
    std::size_t widest = 0;
    for (std::size_t v = 0; v < array.count; ++v) widest = larger(widest, array.columns[v].element_bytes);
    return widest;
  } else {
    static_assert(bitwise<typename Array::element> || alignof(typename Array::element) <= alignment,
                  "psort: elements that are not trivially copyable may be aligned to 64 bytes at most.");
    return is_order_sink<Array> ? 0 : sizeof(typename Array::element);
  }
}

template <class... Values>
std::size_t permute_bytes(std::size_t count, const Values&... values) {
  std::size_t widest = 1;
  ((widest = larger(widest, widest_element(values))), ...);
  return aligned(count * widest) + alignment;
}

// `Bytes` is a std::integral_constant where the size is known at compile time.
template <class Order, class Bytes>
void permute_elements(const Order& order, std::size_t count, std::byte* buffer, std::byte* data, std::ptrdiff_t step,
                      Bytes bytes) {
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(buffer + i * bytes, data + static_cast<std::ptrdiff_t>(order[i]) * step, bytes);
  }
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(data + static_cast<std::ptrdiff_t>(i) * step, buffer + i * bytes, bytes);
}

template <class Order, class T, space Where>
void permute_component(const Order& order, std::byte* buffer, const span<T, 1, Where>& items) {
  if constexpr (bitwise<T>) {
    permute_elements(order, items.size(), buffer, reinterpret_cast<std::byte*>(items.data),
                     items.stride[0] * static_cast<std::ptrdiff_t>(sizeof(T)),
                     std::integral_constant<std::size_t, sizeof(T)>{});
  } else {
    T* moved = reinterpret_cast<T*>(buffer);
    for (std::size_t i = 0; i < items.size(); ++i)
      new (moved + i) T(std::move(items[static_cast<std::size_t>(order[i])]));
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i] = std::move(moved[i]);
      moved[i].~T();
    }
  }
}

template <division Division, class Order>
void permute_column(const Order& order, const piece& part, std::byte* buffer, const column& view) {
  constexpr bool rows = Division == division::rows;
  for (std::size_t j = 0; j < (rows ? 1 : view.extent[1]); ++j) {
    for (std::size_t k = 0; k < view.extent[2]; ++k) {
      std::byte* first = rows ? view.address(part.row, 0, k) : view.address(part.first, j, k);
      permute_elements(order, part.count, buffer, first, view.stride[rows ? 1 : 0], view.element_bytes);
    }
  }
}

// Applies `order`, which counts from the start of the piece, to that piece of `array`.
template <division Division, class Order, class Array>
void permute([[maybe_unused]] const Order& order, const piece& part, [[maybe_unused]] std::byte* buffer,
             [[maybe_unused]] const Array& array) {
  if (part.count == 0) return;
  if constexpr (is_column_list<Array>) {
    for (std::size_t v = 0; v < array.count; ++v) permute_column<Division>(order, part, buffer, array.columns[v]);
  } else if constexpr (is_order_sink<Array>) {
    const auto indices = part_of<Division>(array.indices, part);
    for (std::size_t i = 0; i < part.count; ++i)
      indices[i] = static_cast<typename Array::element>(part.first + order[i]);
  } else if constexpr (!std::is_const_v<typename Array::element>) {
    const auto items = part_of<Division>(array, part);
    for (std::size_t c = 0; c < items.components(); ++c) permute_component(order, buffer, items.component(c));
  }
}

template <class Order, class From, class To>
void gather(const Order& order, const From& from, const To& to) {
  using element = typename To::element;
  for (std::size_t c = 0; c < to.components(); ++c) {
    const auto source = from.component(c);
    const auto target = to.component(c);
    for (std::size_t i = 0; i < order.size(); ++i) {
      const element* item = source.address(static_cast<std::size_t>(order[i]));
      if constexpr (bitwise<element>) {
        std::memcpy(static_cast<void*>(target.address(i)), item, sizeof(element));
      } else {
        target[i] = *item;
      }
    }
  }
}

}  // namespace psort::detail::serial
