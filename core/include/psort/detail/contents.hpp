// The checks on what host arrays hold. They run before anything is written.
#pragma once

#include <cstddef>
#include <cstring>
#include <psort/detail/fault.hpp>
#include <psort/detail/sort_keys.hpp>
#include <type_traits>

namespace psort::detail {

template <class Array>
void check_below(const char* operation, fault_kind kind, const Array& array, u64 limit) {
  for (std::size_t i = 0; i < array.size(); ++i) {
    const auto value = static_cast<u64>(+array[i]);
    if (value >= limit) throw_fault({kind, std::is_signed_v<typename Array::element>, operation, i, value, limit});
  }
}

// Returns the length of the longest array to sort.
template <class Shape, class Keys>
std::size_t check_contents(const char* operation, const Shape& shape, const Keys& keys) {
  if constexpr (division_of<Shape> == division::segments) {
    u64 longest = 0;
    for (std::size_t s = 0; s < shape.offsets.size(); ++s) {
      const auto previous = static_cast<u64>(shape.offsets[s == 0 ? 0 : s - 1]);
      const auto offset = static_cast<u64>(shape.offsets[s]);
      fault found = check_offset(s, previous, offset, keys.array.size(), Keys::bound);
      found.operation = operation;
      found.is_signed = std::is_signed_v<typename decltype(shape.offsets)::element>;
      if (found.kind != fault_kind::none) throw_fault(found);
      longest = larger(longest, offset - previous);
    }
    return longest;
  } else {
    if constexpr (division_of<Shape> == division::bins) {
      check_below(operation, fault_kind::bin_outside, keys.array, shape.offsets.size() - 1);
    }
    return piece_at(shape, keys.array, 0).count;
  }
}

// `seen` has a byte for each index.
template <class Order>
void check_permutation(const Order& order, std::byte* seen) {
  check_below("permute", fault_kind::index_outside, order, order.size());
  std::memset(seen, 0, order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto index = static_cast<u64>(order[i]);
    if (seen[index] != std::byte{0}) throw_fault({fault_kind::index_repeats, false, "permute", i, index, 0});
    seen[index] = std::byte{1};
  }
}

}  // namespace psort::detail
