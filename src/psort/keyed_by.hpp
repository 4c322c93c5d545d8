// Keys that are a part or a function of each element, or a function of its index.
#pragma once

#include <concepts>
#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <functional>
#include <psort/backends/group/checks.hpp>
#include <psort/order.hpp>
#include <tuple>
#include <type_traits>

namespace psort {
namespace detail {

// The key that a function's result stands for. std::tie gives references.
template <class Result>
struct result_key : std::type_identity<Result> {};
template <class... Parts>
struct result_key<std::tuple<Parts...>> : std::type_identity<std::tuple<std::remove_cvref_t<Parts>...>> {};

template <class Key>
PSORT_FUNCTION constexpr bool check_projected() {
  static_assert(built_in_key<Key>,
                "psort: keyed_by needs a member or a function that gives a built-in key, such as a number; use "
                "ordered_by for other keys. A __device__ lambda must state its return type.");
  return built_in_key<Key>;
}

template <class Keys, class Function>
PSORT_FUNCTION auto with_function(const Keys& keys, const Function& function) {
  using element = const typename Keys::key&;
  constexpr bool takes_element = requires(Function& given, element item) { given(item); };
  static_assert(takes_element,
                "psort: the function of keyed_by must take one element, by value or by const reference.");
  using key = typename result_key<std::remove_cvref_t<std::invoke_result_t<Function&, element>>>::type;
  auto held = detail::held_for<Keys::array_type::where>(function);
  if constexpr (check_projected<key>())
    return detail::reordered(keys, composed<function_rule<key>, decltype(held)>{held, {}});
}

template <class Pointer>
struct member_call {
  Pointer member;

  template <class T>
  PSORT_CALLS_USER auto operator()(const T& element) const -> std::invoke_result_t<Pointer, const T&> {
    return std::invoke(member, element);
  }
};

template <class Keys, class Member, class Class>
PSORT_FUNCTION auto with_member(const Keys& keys, Member Class::* member) {
  using own = Member Keys::key::*;
  using key = std::remove_cv_t<Member>;
  if constexpr (check_projected<key>()) {
    // In the C++ ABI of GCC and Clang, a pointer to a data member is its offset.
    const auto offset = __builtin_bit_cast(std::size_t, static_cast<own>(member));
    return detail::reordered(keys, composed<member_rule<key>, std::size_t>{offset, {}});
  }
}

// Whether a pointer names a data member at a fixed offset in T, unlike one of a virtual base or of what T points to.
template <class Pointer, class T>
inline constexpr bool is_fixed_member = false;
template <class Member, class Class, class T>
  requires(std::is_object_v<Member> && std::is_convertible_v<Member Class::*, Member T::*>)
inline constexpr bool is_fixed_member<Member Class::*, T> = true;

}  // namespace detail

// Orders elements by a member, as in keyed_by(particles, &particle::cell), or by a pure function of each. Either gives
// a built-in key.
template <class Items, class Given>
PSORT_FUNCTION auto keyed_by(Items&& items, Given&& key) {
  using selector = std::decay_t<Given>;
  const auto inner = detail::keys_of(items);
  using in = decltype(inner);
  static_assert(in::parts == 1 && in::is_natural,
                "psort: keyed_by wraps one array; put ordered_by, key_bits and lexicographic around it.");
  if constexpr (detail::is_fixed_member<selector, typename in::key>) {
    return detail::with_member(inner, key);
  } else if constexpr (std::is_member_pointer_v<selector>) {
    static_assert(in::array_type::where == detail::space::host,
                  "psort: keyed_by calls a member function only for host data; call it from a lambda or a functor.");
    return detail::with_function(inner, detail::member_call<selector>{key});
  } else {
    return detail::with_function<in, selector>(inner, key);
  }
}

// Stands for `length` keys that are function(i), of a built-in type. In a sort, only the values move. The function may
// read them, and sees them as they were.
template <std::integral Length, class Function>
auto computed(Length length, const Function& function) {
  using held = std::decay_t<Function>;
  using key = std::remove_cvref_t<std::invoke_result_t<const held&, std::size_t>>;
  static_assert(detail::built_in_key<key>,
                "psort: the function of computed must take an index and give a built-in key, such as a number. A "
                "__device__ lambda must state its return type.");
  return detail::sort_keys<detail::function_of_index<key, held>>{{function, static_cast<std::size_t>(length)}, {}};
}

// Orders integer keys by their bits [begin, end), read as an unsigned number. Bit 0 is the least significant.
template <class Keys>
PSORT_FUNCTION auto key_bits(Keys&& keys, int begin, int end) {
  const auto inner = detail::keys_of(keys);
  using in = decltype(inner);
  using key = typename in::compared;
  static_assert(in::parts == 1 && in::built_in && (detail::integer_key<key> || detail::wide_integer<key>),
                "psort: key_bits wraps one array of integers, or a keyed_by that gives integers.");
  constexpr int bits = 8 * sizeof(key);
  if (end < 0 || end > bits) detail::group::trap("key_bits", "the end", end, "is not in 0 ..", bits);
  if (begin < 0 || begin > end) detail::group::trap("key_bits", "the begin", begin, "is not in 0 ..", end);
  using projection = detail::composed<detail::bits_rule<sizeof(key)>, typename in::compare_type, detail::bit_range>;
  return detail::reordered(inner, projection{inner.compare, {begin, end}});
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
