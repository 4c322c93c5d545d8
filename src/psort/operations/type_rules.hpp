// The rules on types and ranks that several operations share. Each rule stops the build with one plain sentence, and
// each check returns whether it passed, so that its caller can spare the user the errors that would follow.
#pragma once

#include <psort/base/folding.hpp>
#include <psort/base/raw_array.hpp>
#include <psort/base/sort_keys.hpp>
#include <string_view>
#include <type_traits>

#define PSORT_RULE(condition, sentence) \
  static_assert(condition, sentence);   \
  if (!(condition)) return false

namespace psort::detail {

template <class T>
concept index_type = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
inline constexpr bool is_long_double = std::is_floating_point_v<T> && exponent_bits<T> == 0;

template <class>
inline constexpr bool is_string_view = false;
template <class Character, class Traits>
inline constexpr bool is_string_view<std::basic_string_view<Character, Traits>> = true;

template <class... Arrays>
PSORT_FUNCTION constexpr bool check_no_registers() {
  PSORT_RULE(!(in_registers<Arrays> || ...), "psort: only sort, sort_by_key and argsort take registers.");
  return true;
}

template <class Array>
PSORT_FUNCTION constexpr bool check_indices() {
  PSORT_RULE(index_type<typename Array::element>, "psort: indices and offsets must be integers of 32 or 64 bits.");
  PSORT_RULE(Array::rank == 1, "psort: indices and offsets must have rank 1.");
  return check_no_registers<Array>() && check_not_copied<Array>();
}

template <bool OnDevice, class T>
PSORT_FUNCTION constexpr bool check_element() {
  PSORT_RULE(!OnDevice || bitwise<T>, "psort: keys on the device must be trivially copyable.");
  PSORT_RULE((!OnDevice || !is_long_double<T>), "psort: long double works only on the host.");
  PSORT_RULE(bitwise<T> || (std::is_move_constructible_v<T> && std::is_move_assignable_v<T>),
             "psort: keys and values must be movable.");
  return true;
}

template <bool OnDevice, int KeyRank, class Value>
PSORT_FUNCTION constexpr bool check_value() {
  using element = typename Value::element;
  PSORT_RULE(!std::is_const_v<element>, "psort: an array that is written must not be const.");
  if constexpr (is_order_sink<Value>) {
    PSORT_RULE(index_type<element>, "psort: indices and offsets must be integers of 32 or 64 bits.");
    PSORT_RULE(Value::rank == KeyRank, "psort: the order must have the rank of the keys.");
    if (!check_not_copied<decltype(Value::indices)>()) return false;
  } else if constexpr (!is_array_list<Value>) {
    PSORT_RULE(Value::rank >= KeyRank, "psort: the values of sort_rows must have rank 2 or more.");
  }
  PSORT_RULE(
      !OnDevice || bitwise<element>,
      "psort: values on the device must be trivially copyable, so for others get the order from psort::argsort or "
      "psort::order_into, and move them by it yourself.");
  return check_element<OnDevice, std::remove_const_t<element>>();
}

// For a trailing argument, which may be absent.
template <bool OnDevice, class Output>
PSORT_FUNCTION constexpr bool check_output() {
  if constexpr (is_absent<Output>) {
    return true;
  } else {
    return check_indices<typename Output::array_type>() && check_value<OnDevice, 1, typename Output::array_type>();
  }
}

// Host code may not ask what a __device__ lambda takes or returns.
template <class Compare, class Key>
concept is_comparator =
    is_device_lambda<Compare> || requires(Compare& compare, const Key& key) { static_cast<bool>(compare(key, key)); };

// CallsOnHost says that the policy calls comparators and operators on the host, wherever the data lives.
template <bool OnDevice, bool CallsOnHost, class Keys>
PSORT_FUNCTION constexpr bool check_keys() {
  if constexpr (Keys::parts > 1) {
    using head = typename Keys::head_type;
    using rest = typename Keys::rest_type;
    PSORT_RULE(head::rank == rest::rank &&
                   register_count<typename head::array_type> == register_count<typename rest::array_type>,
               "psort: the parts of lexicographic must have one shape.");
    return check_keys<OnDevice, CallsOnHost, head>() && check_keys<OnDevice, CallsOnHost, rest>();
  } else {
    using key = typename Keys::key;
    using array = typename Keys::array_type;
    PSORT_RULE(!is_tiled_list<array>, "psort: an AoSoA is a value; the keys can be one of its slices.");
    PSORT_RULE(!is_order_sink<array> && !is_array_list<array>, "psort: order_into and view_list are values, not keys.");
    if constexpr (!Keys::is_natural) {
      PSORT_RULE((Keys::built_in || is_comparator<typename Keys::compare_type, key>),
                 "psort: the comparator must take two keys and return a bool.");
      PSORT_RULE(!((CallsOnHost || Keys::where == space::host) && is_device_lambda<typename Keys::compare_type>),
                 "psort: a __device__ lambda cannot compare on the host; mark it __host__ __device__.");
    } else if constexpr (!Keys::built_in) {
      constexpr bool has_less = requires(const key& a) { static_cast<bool>(a < a); };
      PSORT_RULE(has_less, "psort: these keys need an operator< or a comparator.");
    }
    // Under --expt-relaxed-constexpr, nvcc accepts the operator< of a string_view but leaves out its call of memcmp.
    PSORT_RULE(
        !(OnDevice && Keys::is_natural && is_string_view<key>),
        "psort: the device cannot compare std::string_view, so give psort::ordered_by a comparator of your own.");
    return check_element<OnDevice, key>();
  }
}

}  // namespace psort::detail
