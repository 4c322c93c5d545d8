// The steps from which the oracle builds its operations: finding an order, moving elements by it, and summing runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <psort/backends/reference/order.hpp>
#include <psort/operations/fold.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace psort::detail::reference {

// A bottom-up merge sort. Unlike std::stable_sort, it stays in bounds and keeps every index whatever the comparator
// answers.
template <class Keys>
void find_order(const Keys& keys, std::vector<std::size_t>& order, std::vector<std::size_t>& spare) {
  const std::size_t count = keys.array.size();
  order.resize(count);
  spare.resize(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = i;
  for (std::size_t width = 1; width < count; width *= 2, order.swap(spare)) {
    const std::size_t* const from = order.data();
    std::size_t* const to = spare.data();
    for (std::size_t first = 0; first < count; first += 2 * width) {
      const std::size_t middle = std::min(first + width, count);
      const std::size_t last = std::min(middle + width, count);
      const bool in_order = middle == last || !reference::precedes_at(keys, from[middle], from[middle - 1]);
      for (std::size_t a = first, b = middle, out = first; out < last; ++out) {
        const bool right = a == middle || (!in_order && b < last && reference::precedes_at(keys, from[b], from[a]));
        to[out] = from[right ? b++ : a++];
      }
    }
  }
}

template <class T, class From>
void assign(T& to, From&& from) {
  if constexpr (bitwise<T>) {
    std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(T));
  } else {
    to = std::forward<From>(from);
  }
}

// Copies a segment, with all its components, from the source to the target of each copy_into of an operation.
template <bool Rows, class Operation>
void fill_targets(const Operation& operation, const segment& part) {
  operation.for_each_array([&]<class Array>(const Array& array, label /*named*/) {
    if constexpr (may_copy<Array>) {
      using element = typename Array::element;
      for_each_with_source(array, [&](const raw_array& to, const raw_array& from) {
        const std::size_t first = Rows ? part.row : part.first;
        for (std::size_t i = first; i < first + (Rows ? 1 : part.count) && from.exists(); ++i) {
          for (std::size_t j = 0; j < to.extent[1]; ++j) {
            for (std::size_t k = 0; k < to.extent[2]; ++k) {
              if constexpr (bitwise<element>) {
                std::memcpy(to.address(i, j, k), from.address(i, j, k), to.element_bytes);
              } else {
                *reinterpret_cast<element*>(to.address(i, j, k)) =
                    *reinterpret_cast<const element*>(from.address(i, j, k));
              }
            }
          }
        }
      });
    }
  });
}

// Swaps elements i and j of a segment, with all their components, in the keys and the values of an operation.
template <bool Rows, class Operation>
void exchange(const Operation& operation, const segment& part, std::size_t i, std::size_t j) {
  operation.for_each_array([&]<class Array>(const Array& array, label named) {
    using element = typename Array::element;
    if (named.purpose != role::keys && named.purpose != role::value) return;
    for_each_raw_array(array, [&](const raw_array& view) {
      for (std::size_t c = 0; c < (Rows ? 1 : view.extent[1]); ++c) {
        for (std::size_t k = 0; k < view.extent[2]; ++k) {
          std::byte* a = Rows ? view.address(part.row, i, k) : view.address(part.first + i, c, k);
          std::byte* b = Rows ? view.address(part.row, j, k) : view.address(part.first + j, c, k);
          if constexpr (bitwise<element> || std::is_const_v<element>) {
            std::swap_ranges(a, a + view.element_bytes, b);
          } else {
            std::swap(*reinterpret_cast<element*>(a), *reinterpret_cast<element*>(b));
          }
        }
      }
    });
  });
}

// Follows each cycle of the permutation, and leaves `order` as the identity.
template <bool Rows, class Operation>
void rearrange(const Operation& operation, const segment& part, std::vector<std::size_t>& order) {
  for (std::size_t start = 0; start < order.size(); ++start) {
    std::size_t i = start;
    for (; order[i] != start; i = std::exchange(order[i], i)) reference::exchange<Rows>(operation, part, i, order[i]);
    order[i] = i;
  }
}

template <class Array>
void store(const Array& integers, std::size_t i, std::size_t value) {
  integers[i] = static_cast<typename Array::element>(value);
}

// Writes the order of a segment to an order_into.
template <division Division, class Value>
void record(const std::vector<std::size_t>& order, const segment& part, std::size_t origin, const Value& value) {
  if constexpr (is_order_sink<Value>) {
    for (std::size_t i = 0; i < order.size(); ++i)
      part_of<Division>(value.indices, part)[i] = static_cast<typename Value::element>(origin + part.first + order[i]);
  }
}

template <class Keys>
std::size_t bin_at(const Keys& keys, std::size_t i) {
  return static_cast<std::size_t>(+detail::key_of(keys.compare, keys.array[i]));
}

// Sorts the order of some bins again: by group, then by the place within a bin, and then by bin.
template <class Keys, class Shape>
void interleave(const Keys& keys, const Shape& shape, std::vector<std::size_t>& order) {
  std::vector<std::array<std::size_t, 4>> items;
  for (std::size_t i = 0; i < order.size() && reference::bin_at(keys, order[i]) + 1 < shape.offsets.size(); ++i) {
    const std::size_t bin = reference::bin_at(keys, order[i]);
    items.push_back({bin / shape.group, i > 0 && items.back()[2] == bin ? items.back()[1] + 1 : 0, bin, order[i]});
  }
  std::sort(items.begin(), items.end());
  for (std::size_t i = 0; i < items.size(); ++i) order[i] = items[i][3];
}

// A pairwise sum. The first half is a power of two of the shortest ranges, which are added from left to right.
template <class Partial, class Array>
Partial sum_of(const Array& items, std::size_t first, std::size_t count) {
  if (count == 1) return static_cast<Partial>(items[first]);
  const std::size_t half = count <= pairwise_leaf ? count - 1 : power_of_two_at_most(count - 1);
  return sum{}(reference::sum_of<Partial>(items, first, half),
               reference::sum_of<Partial>(items, first + half, count - half));
}

// Leaves the sum of each run of a segment in its first element.
template <class Array>
void sum_runs(const Array& values, const segment& part, const std::vector<bool>& begins_run) {
  using element = typename Array::element;
  for (std::size_t i = part.first, count = 0; i < part.first + part.count; i += count) {
    for (count = 1; i + count < part.first + part.count && !begins_run[i + count];) ++count;
    for (std::size_t c = 0; c < values.components() && count > 1; ++c) {
      const auto items = values.component(c);
      reference::assign(items[i], static_cast<element>(reference::sum_of<partial_of<element, sum>>(items, i, count)));
    }
  }
}

}  // namespace psort::detail::reference
