// Arrays whose rank is known only at run time, as that of a Kokkos::DynRankView is. A wrapper such as descending or
// copy_into cannot know which rank the call needs, so it passes such an array on. The public function of each operation
// then gives every operand a rank, and nothing behind it sees a dynamic one.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/base/refusal.hpp>
#include <psort/base/sort_keys.hpp>

namespace psort::detail {

inline constexpr int dynamic_rank = -1;
inline constexpr int highest_dynamic_rank = 7;

template <class T, space Where>
struct span<T, dynamic_rank, Where> {
  using element = T;
  static constexpr int rank = dynamic_rank;
  static constexpr space where = Where;

  span<T, highest_dynamic_rank, Where> padded;  // Dimensions past the rank have extent 1.
  int actual_rank;                              // Or dynamic_rank, for an empty array that suits every rank.
};

// The rank of an array, or of any part of some keys, that is known at compile time. Otherwise dynamic_rank.
template <class Operand>
inline constexpr int known_rank = Operand::rank;
template <class Head, class Rest>
inline constexpr int known_rank<tuple_keys<Head, Rest>> = larger(Head::rank, known_rank<Rest>);

// Gives an array of dynamic rank the rank Rank, which pads it. Its own must be from Lowest to Rank, and that of an
// order_into or inverse_into must be Lowest. Computed keys become a span, and any other array stays as it is.
template <int Rank, int Lowest = Rank, class Array>
PSORT_FUNCTION auto with_rank(const Array& array) {
  using element = typename Array::element;
  if constexpr (is_function_of_index<Array>) {
    auto* mark = static_cast<element*>(const_cast<void*>(static_cast<const void*>(&array)));
    return computed_array<element, decltype(Array::function)>{{mark, {array.length}, {1}}, &array.function, 0};
  } else if constexpr (Array::rank != dynamic_rank || Rank == dynamic_rank) {
    return array;
  } else if constexpr (is_instance_of<Array, inverse_sink>) {
    return inverse_sink<decltype(with_rank<Lowest>(array.indices))>{{with_rank<Lowest>(array.indices)}};
  } else if constexpr (is_order_sink<Array>) {
    return order_sink<decltype(with_rank<Lowest>(array.indices))>{with_rank<Lowest>(array.indices)};
  } else if constexpr (is_copied<Array>) {
    return copied<element, Rank, Array::where>{with_rank<Rank, Lowest>(target_of(array)),
                                               with_rank<Rank, Lowest>(array.source)};
  } else {
    using result = span<element, Rank, Array::where>;
    const int found = array.actual_rank;
    if (found != dynamic_rank && (found < Lowest || found > Rank)) {
#if PSORT_DEVICE_PASS
      group::trap("DynRankView", "an argument has rank", found, Lowest < Rank ? "but needs at least" : "instead of",
                  Lowest);
#else
      const flaw kind = Lowest < Rank ? flaw::lower_rank : flaw::other_rank;
      return result{static_cast<element*>(address_for({kind, found, Lowest})), {}, {}};
#endif
    }
    result fixed{array.padded.data, {}, {}};
    PSORT_UNROLL
    for (int d = 0; d < Rank; ++d) {
      fixed.extent[d] = d < highest_dynamic_rank ? array.padded.extent[d] : 1;
      fixed.stride[d] = d < highest_dynamic_rank ? array.padded.stride[d] : 0;
    }
    return fixed;
  }
}

}  // namespace psort::detail
