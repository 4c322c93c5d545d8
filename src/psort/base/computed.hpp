// The array that `computed` makes. No backend sees it without elements (operations/computing.hpp).
#pragma once

#include <psort/base/ordering.hpp>
#include <psort/base/span.hpp>

namespace psort::detail {

// As the caller holds it.
template <class T, class Function>
struct function_of_index {
  using element = T;
  static constexpr int rank = 1;
  static constexpr space where = space::any;

  Function function;
  std::size_t length;
};

// In a call, which the function outlives. Until the elements are there, `data` only tells it from other arrays.
template <class T, class Function>
struct computed_array : span<T, 1, space::any> {
  using function_type = Function;

  const Function* function;
  std::size_t first;  // The index of its first element.
};

template <class>
inline constexpr bool is_computed = false;
template <class T, class Function>
inline constexpr bool is_computed<computed_array<T, Function>> = true;

template <class>
inline constexpr bool is_function_of_index = false;
template <class T, class Function>
inline constexpr bool is_function_of_index<function_of_index<T, Function>> = true;

template <class T, class Function>
PSORT_FUNCTION computed_array<const T, Function> read_only(const computed_array<T, Function>& array) {
  return {{array.data, {array.size()}, {1}}, array.function, array.first};
}

}  // namespace psort::detail
