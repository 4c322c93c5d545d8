// Replaces an order, in place, by values that it scatters: `array[order[i]] = value(i)`.
//
// If every index fits in half an element, the order stays in the low halves while the values arrive in the high ones.
// Otherwise the order is first copied to the scratch. Indices and values count from `first`.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/sort.hpp>

namespace psort::detail::group {

template <class Array>
struct order_scatter {
  using element = typename Array::element;
  using half = unsigned_of<sizeof(element) / 2>;

  Array array;
  std::size_t first;
  u32* copy;

  PSORT_DEVICE static bool fits_halves(std::size_t length) { return length <= std::size_t{1} << 8 * sizeof(half); }

  // Bad offsets are left for their own check.
  template <class Scratch, class Shape, class Keys>
  PSORT_DEVICE static void check(const char* operation, Scratch memory, const Shape& shape, const Keys& keys) {
    const std::size_t longest = keys.extent[Keys::rank - 1];
    if constexpr (is_listed<Shape>) check_extents(operation, shape.begins, shape.ends);
    PSORT_NO_UNROLL
    for (std::size_t p = 0; !fits_halves(longest) && p < count_segments(shape, keys); ++p) {
      const std::size_t length = segment_at(shape, keys, p).count;
      require(
          fits_halves(length) || length > longest || (length >> 32 == 0 && scratch_words(memory, length) != nullptr),
          operation, "indices for", length,
          "keys need 64 bits, or this many bytes of scratch:", (length + 1) * sizeof(u32));
    }
  }

  // The group has synchronised since the order was written.
  template <class Group, class Scratch>
  PSORT_DEVICE order_scatter(const Group& group, Scratch memory, const Array& order, std::size_t origin)
      : array(order), first(origin), copy(fits_halves(order.size()) ? nullptr : scratch_words(memory, order.size())) {
    for (std::size_t i = group.rank(); i < array.size(); i += group.size()) {
      const std::size_t index = static_cast<std::size_t>(array[i]) - first;
      copy != nullptr ? void(copy[i] = static_cast<u32>(index)) : store_bits(half_of(i, 0), static_cast<half>(index));
    }
    group.sync();
  }

  PSORT_DEVICE void put(std::size_t i, std::size_t value) const {
    if (copy == nullptr) return store_bits(half_of(load_bits<half>(half_of(i, 0)), 1), static_cast<half>(value));
    array[copy[i]] = static_cast<element>(value);
  }

  // Adds `base` to every value.
  template <class Group>
  PSORT_DEVICE void finish(const Group& group, std::size_t base) const {
    group.sync();
    for (std::size_t i = group.rank(); i < array.size(); i += group.size())
      array[i] = static_cast<element>(
          base + (copy != nullptr ? static_cast<std::size_t>(array[i]) : load_bits<half>(half_of(i, 1))));
    group.sync();
  }

 private:
  PSORT_DEVICE half* half_of(std::size_t i, int which) const {
    return reinterpret_cast<half*>(array.address(i)) + which;
  }
};

}  // namespace psort::detail::group
