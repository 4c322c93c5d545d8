// The oracle's order of keys. It shares no key encoding with another backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <psort/base/sort_keys.hpp>
#include <tuple>
#include <type_traits>

namespace psort::detail::reference {

template <class T>
struct compared_as {
  T value;
  bool is_nan = false;
};

// A float's sign and magnitude. Under -ffast-math the compiler would assume that there is no NaN,
// and the processor that tiny numbers are 0.
template <class Float>
auto signed_magnitude(Float key) {
  using word = std::conditional_t<sizeof(Float) == sizeof(float), std::int32_t, std::int64_t>;
  constexpr word all_but_sign = std::numeric_limits<word>::max();
  constexpr int fraction = std::numeric_limits<Float>::digits - 1;
  constexpr word infinity = all_but_sign >> fraction << fraction;
  word bits = 0;
  std::memcpy(&bits, &key, sizeof bits);
  const word magnitude = bits & all_but_sign;
  return compared_as<word>{bits < 0 ? -magnitude : magnitude, magnitude > infinity};
}

// A scalar key as a number that compares as it does.
template <class Key>
auto number(const Key& key) {
  if constexpr (std::is_enum_v<Key>) {
    return compared_as<std::underlying_type_t<Key>>{static_cast<std::underlying_type_t<Key>>(key)};
  } else if constexpr (std::is_integral_v<Key> || wide_integer<Key>) {
    return compared_as<Key>{key};
  } else if constexpr (std::is_same_v<Key, long double>) {
    return compared_as<Key>{key, is_nan(key)};
  } else if constexpr (std::is_same_v<Key, double>) {
    return signed_magnitude(key);
  } else {
    return signed_magnitude(static_cast<float>(key));
  }
}

template <class Key>
bool key_precedes(const Key& a, const Key& b, bool descending);

template <std::size_t I = 0, class Tuple>
bool parts_precede(const Tuple& a, const Tuple& b, bool descending) {
  if constexpr (I < std::tuple_size_v<Tuple>) {
    if (reference::key_precedes(std::get<I>(b), std::get<I>(a), descending)) return false;
    return reference::key_precedes(std::get<I>(a), std::get<I>(b), descending) ||
           parts_precede<I + 1>(a, b, descending);
  } else {
    return false;
  }
}

template <class Key>
bool key_precedes(const Key& a, const Key& b, bool descending) {
  if constexpr (scalar_key<Key> || wide_integer<Key> || std::is_floating_point_v<Key>) {
    const auto x = number(a);
    const auto y = number(b);
    if (x.is_nan || y.is_nan) return !x.is_nan;
    return descending ? y.value < x.value : x.value < y.value;
  } else if constexpr (!built_in_key<Key>) {
    return static_cast<bool>(descending ? b < a : a < b);
  } else if constexpr (requires { typename Key::value_type; }) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (reference::key_precedes(a[i], b[i], descending)) return true;
      if (reference::key_precedes(b[i], a[i], descending)) return false;
    }
    return false;
  } else {
    return reference::parts_precede(a, b, descending);
  }
}

template <class Ordering>
inline constexpr bool is_pair_of_keys = false;
template <class Pair, class First, class Second>
inline constexpr bool is_pair_of_keys<composed<pair_rule<Pair>, First, Second>> = true;

template <class First, bool FirstDescends, class Second, bool SecondDescends>
constexpr std::pair<bool, bool> directions_of(
    const directed_pair<First, FirstDescends, Second, SecondDescends>* /*pair*/) {
  return {FirstDescends, SecondDescends};
}

template <class Ordering, class T>
bool precedes(Ordering& ordering, const T& a, const T& b, bool descending) {
  if constexpr (is_pair_of_keys<Ordering>) {
    constexpr auto reversed = directions_of(static_cast<typename key_type<Ordering, T>::type*>(nullptr));
    if (reference::precedes(ordering.first, b, a, descending != reversed.first)) return false;
    return reference::precedes(ordering.first, a, b, descending != reversed.first) ||
           reference::precedes(ordering.second, a, b, descending != reversed.second);
  } else if constexpr (is_projection<Ordering> || std::is_same_v<Ordering, natural>) {
    return reference::key_precedes(detail::key_of(ordering, a), detail::key_of(ordering, b), descending);
  } else {
    return static_cast<bool>(descending ? ordering(b, a) : ordering(a, b));
  }
}

// Whether a[i] precedes b[j]. If their orderings differ in type or in a member, each gives a whole built-in key.
template <class A, class B>
bool precedes_across(const A& a, std::size_t i, const B& b, std::size_t j) {
  if constexpr (A::parts > 1) {
    return reference::precedes_across(a.head(), i, b.head(), j) ||
           (!reference::precedes_across(b.head(), j, a.head(), i) && reference::precedes_across(a.rest, i, b.rest, j));
  } else if constexpr (A::built_in && !is_pair_of_keys<typename A::compare_type>) {
    return reference::key_precedes(detail::key_of(a.compare, a.array[i]), detail::key_of(b.compare, b.array[j]),
                                   A::descending);
  } else {
    return reference::precedes(a.compare, a.array[i], b.array[j], A::descending);
  }
}

template <class Keys>
bool precedes_at(const Keys& keys, std::size_t i, std::size_t j) {
  return reference::precedes_across(keys, i, keys, j);
}

}  // namespace psort::detail::reference
