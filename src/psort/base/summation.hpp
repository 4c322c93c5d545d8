// Sums that round. Added from left to right, n numbers can be wrong by n roundings, and a sum of halves soon stops
// growing. So they are added in pairs, which costs log n roundings (Higham, "The Accuracy of Floating Point Summation",
// 1993), and floats of 16 bits are added as floats of 32.
#pragma once

#include <cstddef>
#include <psort/base/folding.hpp>
#include <psort/base/held.hpp>
#include <psort/base/key_type.hpp>
#include <type_traits>

namespace psort::detail {

template <class T, class Operator>
concept rounding_sum = std::is_same_v<std::remove_cv_t<Operator>, sum> && bitwise<T> && !std::is_integral_v<T>;

template <class Values>
concept has_rounding_sum = rounding_sum<typename Values::element, typename Values::operator_type>;

template <class T>
concept short_float = exponent_bits<T> > 0 && sizeof(T) == 2;

// The type in which a fold of values of type T is carried out.
template <class T, class Operator>
using partial_of = std::conditional_t<rounding_sum<T, Operator> && short_float<T>, float, T>;

// These two work on bits, since a type's own conversions may exist on only one side, or not in the compiled library.
template <short_float T>
PSORT_FUNCTION float float_of(const T& number) {
  const u32 bits = load_bits<u16>(&number);
  if constexpr (exponent_bits<T> == 8) return __builtin_bit_cast(float, bits << 16);
  const u32 magnitude = bits & 0x7fff;
  const u32 wide = magnitude < 0x400 ? __builtin_bit_cast(u32, static_cast<float>(magnitude) * 0x1p-24F)
                                     : (magnitude << 13) + ((magnitude < 0x7c00 ? 127 - 15 : 255 - 31) << 23);
  return __builtin_bit_cast(float, wide | (bits & 0x8000) << 16);
}

// Rounds to the nearest, and ties to even.
template <short_float T>
PSORT_FUNCTION T short_float_of(float number) {
  constexpr int dropped = 8 + exponent_bits<T>;
  constexpr u32 infinity = 0x8000 - (0x8000 >> exponent_bits<T>);
  constexpr u32 rebias = (128U - (1U << (exponent_bits<T> - 1))) << 23;
  const auto bits = __builtin_bit_cast(u32, number);
  const u32 magnitude = bits & 0x7fffffff;
  u32 rounded = 0;
  if (magnitude > 0x7f800000) {
    rounded = infinity | larger((magnitude & 0x7fffff) >> dropped, 1);
  } else if (rebias > 0 && magnitude < rebias + (1U << 23)) {  // Adding a half leaves a subnormal in the lowest bits.
    rounded = __builtin_bit_cast(u32, __builtin_bit_cast(float, magnitude) + 0.5F) - 0x3f000000;
  } else {
    rounded =
        smaller((magnitude - rebias + (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped, infinity);
  }
  const auto narrow = static_cast<u16>(rounded | (bits >> 16 & 0x8000));
  T result;
  __builtin_memcpy(static_cast<void*>(&result), &narrow, sizeof narrow);
  return result;
}

// Converts between a value and a partial fold, in either direction.
template <class To, class From>
PSORT_FUNCTION To converted(const From& given) {
  if constexpr (std::is_same_v<To, From>) {
    return given;
  } else if constexpr (std::is_same_v<To, float>) {
    return detail::float_of(given);
  } else {
    return detail::short_float_of<To>(given);
  }
}

inline constexpr u64 pairwise_leaf = 8;  // So many neighbours are added from left to right.

// Joins `terms[i]`, converted to Partial, for each i of a range that is not empty. Level k holds the fold of 2^k
// leaves, and the levels fill as the bits of a counter do.
template <class Partial, class Terms, class Join = sum>
PSORT_CALLS_USER Partial fold_in_pairs(const Terms& terms, u64 first, u64 last, const Join& join = {}) {
  constexpr int levels = static_cast<int>(larger(smaller(PSORT_BY_PASS(768, 16384) / sizeof(Partial), 32), 4));
  const u64 leaf = larger((last - first - 1) / (u64{1} << (levels - 1)) + 1, pairwise_leaf);
  held<Partial> level[levels];
  for (u64 leaves = 0;; ++leaves) {
    held<Partial> total(converted<Partial>(terms[first]));
    const u64 end = smaller(first + leaf, last);
    while (++first < end) store_element(&total.value, join(total.value, converted<Partial>(terms[first])));
    int k = 0;
    for (; first < last ? (leaves >> k & 1) != 0 : leaves >> k != 0; ++k) {
      if ((leaves >> k & 1) != 0) store_element(&total.value, join(level[k].value, total.value));
    }
    if (first == last) return total.value;
    store_element(&level[k].value, total.value);
  }
}

}  // namespace psort::detail
