// Recognises the comparators that only call `<` or `>`: less and greater of the standard library, of std::ranges, of
// cuda::std and of Thrust.
#pragma once

#include <functional>
#include <psort/base/built_in_key.hpp>
#include <string_view>
#include <type_traits>

namespace psort::detail {

// Those of the standard library cannot be called in a kernel, so this stands in for them.
template <class T, bool Greater>
struct by_operator {
  template <class Key>
  PSORT_CALLS_USER bool operator()(const Key& a, const Key& b) const {
    using operand = std::conditional_t<std::is_void_v<T>, Key, T>;
    if constexpr (Greater) {
      return static_cast<const operand&>(a) > static_cast<const operand&>(b);
    } else {
      return static_cast<const operand&>(a) < static_cast<const operand&>(b);
    }
  }
};

template <class Compare>
struct standard_order {
  template <class Key>
  static constexpr bool is_built_in_for = false;
  static constexpr bool needs_stand_in = false;
};

// T is the type to which the comparator converts its arguments, or void.
template <class T, bool Greater, bool HostOnly>
struct operator_order {
  template <class Key>
  static constexpr bool is_built_in_for =
      built_in_part<Key> && (std::is_void_v<T> || std::is_same_v<const T, const Key>);
  static constexpr bool is_greater = Greater;
  static constexpr bool needs_stand_in = HostOnly;
  using stand_in = by_operator<T, Greater>;
};

template <class T>
struct standard_order<std::less<T>> : operator_order<T, false, true> {};
template <class T>
struct standard_order<std::greater<T>> : operator_order<T, true, true> {};
template <>
struct standard_order<std::ranges::less> : operator_order<void, false, true> {};
template <>
struct standard_order<std::ranges::greater> : operator_order<void, true, true> {};

// The toolkit's templates live in inline namespaces that are named after its version, so they cannot be declared here,
// and a host file may not have their headers. They are known by their names.
template <template <class...> class Template>
constexpr bool is_toolkit_template(std::string_view wanted) {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("Template = ") + sizeof "Template = " - 1);
  name = name.substr(0, name.find_first_of(";]"));
  return (name.starts_with("cuda::std::") || name.starts_with("thrust::")) && name.ends_with(wanted);
}

template <template <class...> class Template>
inline constexpr bool is_toolkit_less = is_toolkit_template<Template>("::less");
template <template <class...> class Template>
inline constexpr bool is_toolkit_greater = is_toolkit_template<Template>("::greater");
template <template <class...> class Template>
inline constexpr bool is_toolkit_plus = is_toolkit_template<Template>("::plus");

template <template <class...> class Template, class T>
  requires(is_toolkit_less<Template> || is_toolkit_greater<Template>)
struct standard_order<Template<T>> : operator_order<T, is_toolkit_greater<Template>, false> {};

}  // namespace psort::detail
