// What orders the elements of one array. It is one of three things:
//
// - `natural`: the elements are their own keys.
// - A projection, which keyed_by and key_bits make: `key_of(projection, element)` is a built-in key.
// - A comparator.
//
// Projections, and comparators that psort builds from others, all have the one shape `composed`, so that a question
// about the user's functions in them has one answer for all.
#pragma once

#include <cstddef>
#include <psort/base/built_in_key.hpp>
#include <psort/base/host_object.hpp>
#include <type_traits>
#include <utility>

namespace psort::detail {

struct natural {};

// A function of host data that has a constructor or a destructor, such as a std::function.
template <class Function>
struct host_function {
  host_object<Function> function;

  template <class... Keys>
  auto operator()(const Keys&... keys) const -> decltype(std::declval<Function&>()(keys...)) {
    return function.get()(keys...);
  }
};

// The call operator of a user's function need not be const.
template <class Rule, class First, class Second = natural>
struct composed {
  mutable First first;
  mutable Second second;

  // Only a comparator has this.
  template <class T>
  PSORT_CALLS_USER bool operator()(const T& a, const T& b) const {
    return Rule::compare(first, second, a, b);
  }
};

template <class Ordering>
inline constexpr bool is_composed = false;
template <class Rule, class First, class Second>
inline constexpr bool is_composed<composed<Rule, First, Second>> = true;

template <class Ordering>
inline constexpr bool is_projection = false;
template <class Rule, class First, class Second>
inline constexpr bool is_projection<composed<Rule, First, Second>> = requires { typename Rule::key; };

// The type of the keys of elements of type T. A comparator's keys are the elements.
template <class Ordering, class T>
struct key_type : std::type_identity<T> {};
template <class Rule, class First, class Second, class T>
  requires is_projection<composed<Rule, First, Second>>
struct key_type<composed<Rule, First, Second>, T> : std::type_identity<typename Rule::key> {};

template <class Ordering, class T>
concept built_in_order = is_projection<Ordering> || (std::is_same_v<Ordering, natural> && built_in_key<T>);

template <class Function>
inline constexpr bool is_device_lambda = PSORT_IS_DEVICE_ONLY(Function);
template <class Rule, class First, class Second>
inline constexpr bool is_device_lambda<composed<Rule, First, Second>> =
    is_device_lambda<First> || is_device_lambda<Second>;

// Returns a copy that refers to the host functions of the original, so that neither it nor its own copies allocate.
template <class Ordering>
PSORT_FUNCTION Ordering borrowed(const Ordering& ordering) {
  return ordering;
}
template <class Function>
PSORT_FUNCTION host_function<Function> borrowed(const host_function<Function>& held) {
  return {held.function.borrowed()};
}
template <class Rule, class First, class Second>
PSORT_FUNCTION composed<Rule, First, Second> borrowed(const composed<Rule, First, Second>& ordering) {
  return {detail::borrowed(ordering.first), detail::borrowed(ordering.second)};
}

template <class T>
PSORT_CALLS_USER const T& key_of(natural /*ordering*/, const T& element) {
  return element;  // NOLINT(bugprone-return-const-ref-from-parameter): a key may not be copyable
}
template <class Rule, class First, class Second, class T>
PSORT_CALLS_USER typename Rule::key key_of(const composed<Rule, First, Second>& projection, const T& element) {
  return Rule::project(projection.first, projection.second, element);
}

// It is compiled in the library, where the caller's -ffast-math cannot make it false.
bool is_nan(long double value);

template <bool Descending, class Ordering, class T>
PSORT_CALLS_USER bool precedes_by(Ordering& ordering, const T& a, const T& b) {
  using plain = std::remove_const_t<Ordering>;
  if constexpr (built_in_order<plain, T>) {
    return detail::built_in_precedes<Descending>(detail::key_of(ordering, a), detail::key_of(ordering, b));
  } else if constexpr (!std::is_same_v<plain, natural>) {
    return static_cast<bool>(Descending ? ordering(b, a) : ordering(a, b));
  } else if constexpr (std::is_floating_point_v<T>) {  // long double has no code
    if (PSORT_BY_PASS(a != a || b != b, is_nan(a) || is_nan(b))) return !PSORT_BY_PASS(a != a, is_nan(a));
    return Descending ? b < a : a < b;
  } else {
    return static_cast<bool>(Descending ? b < a : a < b);
  }
}

// The member at an offset. It may be packed, and so not aligned.
template <class Member>
struct member_rule {
  using key = Member;

  template <class T>
  PSORT_FUNCTION static key project(std::size_t offset, natural /*unused*/, const T& element) {
    const void* place = reinterpret_cast<const std::byte*>(&element) + offset;
    if (alignof(T) >= alignof(key) && offset % alignof(key) == 0) return *static_cast<const key*>(place);
    alignas(key) std::byte copy[sizeof(key)];
    place = __builtin_memcpy(copy, place, sizeof(key));
    return *static_cast<const key*>(place);
  }
};

template <class Result>
struct function_rule {
  using key = Result;

  template <class Function, class T>
  PSORT_CALLS_USER static key project(Function& function, natural /*unused*/, const T& element) {
    return function(element);
  }
};

template <class Ordering>
inline constexpr bool calls_function = false;
template <class Rule, class First, class Second>
inline constexpr bool calls_function<composed<Rule, First, Second>> =
    is_instance_of<Rule, function_rule> || calls_function<First> || calls_function<Second>;

struct bit_range {
  int begin;
  int end;
};

// Some bits of an integer key of `Bytes` bytes.
template <std::size_t Bytes>
struct bits_rule {
  using key = std::conditional_t<Bytes == sizeof(u128), u128, unsigned_of<Bytes>>;

  template <class Inner, class T>
  PSORT_CALLS_USER static key project(const Inner& inner, bit_range bits, const T& element) {
    constexpr int all = 8 * Bytes;
    if (bits.begin == bits.end) return 0;
    const auto high = static_cast<key>(static_cast<key>(detail::key_of(inner, element)) << (all - bits.end));
    return static_cast<key>(high >> (all - bits.end + bits.begin));
  }
};

// The number of a bin, or `bins` for any that is outside.
template <class Bin>
struct clamp_rule {
  using key = unsigned_of<larger(sizeof(Bin), sizeof(u32))>;

  template <class Inner, class T>
  PSORT_CALLS_USER static key project(const Inner& inner, u64 bins, const T& element) {
    return static_cast<key>(smaller(static_cast<u64>(+detail::key_of(inner, element)), bins));
  }
};

template <class Ordering>
inline constexpr bool is_clamped = false;
template <class Bin, class Inner>
inline constexpr bool is_clamped<composed<clamp_rule<Bin>, Inner, u64>> = true;

// Two keys of the same element.
template <class Pair>
struct pair_rule {
  using key = Pair;

  template <class First, class Second, class T>
  PSORT_CALLS_USER static key project(const First& first, const Second& second, const T& element) {
    return {detail::key_of(first, element), detail::key_of(second, element)};
  }
};

// A comparator of the keys that a projection gives.
struct key_comparison_rule {
  template <class Projection, class Compare, class T>
  PSORT_CALLS_USER static bool compare(const Projection& projection, Compare& less, const T& a, const T& b) {
    const auto x = detail::key_of(projection, a);
    const auto y = detail::key_of(projection, b);
    return static_cast<bool>(less(x, y));
  }
};

// Two orderings of the same element, of which the second decides the ties of the first.
template <bool FirstDescends, bool SecondDescends>
struct tie_rule {
  template <class First, class Second, class T>
  PSORT_CALLS_USER static bool compare(First& first, Second& second, const T& a, const T& b) {
    return detail::precedes_by<FirstDescends>(first, a, b) ||
           (!detail::precedes_by<FirstDescends>(first, b, a) && detail::precedes_by<SecondDescends>(second, a, b));
  }
};

}  // namespace psort::detail
