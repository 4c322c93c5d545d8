// Numbers that stand for types and orders, so that processes can compare theirs. They rest only on sizes, offsets and
// formats, which the ABI fixes. Names would differ between compilers, so a user's function counts only as some
// function.
#pragma once

#include <cstddef>
#include <psort/base/sort_keys.hpp>
#include <psort/frontend/standard_orders.hpp>
#include <type_traits>

namespace psort::detail {

template <class... Numbers>
constexpr u64 signature_of(Numbers... numbers) {
  u64 hash = 0;
  ((hash = scramble(hash + static_cast<u64>(numbers))), ...);
  return hash;
}

// A type that is no built-in key is known only by its size.
template <class T>
u64 type_signature() {
  u64 hash = detail::signature_of(sizeof(T), std::is_floating_point_v<T>);
  if constexpr (built_in_key<T>) {
    key_layout<T>::template each<false>(0, [&]<class Scalar>(Scalar scalar) {
      constexpr key_format format = format_of<typename Scalar::type>(Scalar::descending);
      hash =
          detail::signature_of(hash, scalar.offset, format.bytes, format.exponent, format.is_signed, format.descending);
      return true;
    });
  }
  return hash;
}

template <class Rule>
inline constexpr int tie_directions = 0;
template <bool FirstDescends, bool SecondDescends>
inline constexpr int tie_directions<tie_rule<FirstDescends, SecondDescends>> = 4 + 2 * FirstDescends + SecondDescends;

template <class Compare>
inline constexpr bool calls_greater = requires { requires standard_order<Compare>::is_greater; };
template <class T>
inline constexpr bool calls_greater<by_operator<T, true>> = true;

// It takes an ordering (ordering.hpp), or either operand of a composed one.
template <class Ordering>
u64 order_signature([[maybe_unused]] const Ordering& ordering) {
  enum kind : u8 { none, offset, bits, function };
  if constexpr (std::is_same_v<Ordering, natural>) {
    return detail::signature_of(none);
  } else if constexpr (std::is_same_v<Ordering, std::size_t>) {
    return detail::signature_of(offset, ordering);
  } else if constexpr (std::is_same_v<Ordering, bit_range>) {
    return detail::signature_of(bits, ordering.begin, ordering.end);
  } else {
    return detail::signature_of(function, calls_greater<Ordering>);
  }
}

template <class Rule, class First, class Second>
u64 order_signature(const composed<Rule, First, Second>& ordering) {
  u64 rule = tie_directions<Rule>;
  if constexpr (is_projection<composed<Rule, First, Second>>) rule = type_signature<typename Rule::key>();
  return detail::signature_of(rule, order_signature(ordering.first), order_signature(ordering.second));
}

template <class Keys>
u64 key_types_signature(const Keys& keys) {
  return keys.apply([]<class... Parts>(const Parts&... /*parts*/) {
    return detail::signature_of(type_signature<typename Parts::key>()...);
  });
}

template <class Keys>
u64 key_order_signature(const Keys& keys) {
  return keys.apply([]<class... Parts>(const Parts&... parts) {
    return detail::signature_of(Parts::descending..., detail::order_signature(parts.compare)...);
  });
}

}  // namespace psort::detail
