// The operands that a fold has besides its keys.
#pragma once

#include <psort/base/span.hpp>
#include <type_traits>

namespace psort::detail {

// Stands for the values of sort_unique, and for a trailing argument that was not given.
struct absent {
  static constexpr space where = space::any;
};

template <class T>
inline constexpr bool is_absent = std::is_same_v<T, absent>;

// That of the standard library, of Kokkos, of cuda::std or of Thrust.
template <class T>
concept complex_number = std::is_floating_point_v<typename T::value_type> &&
                         sizeof(T) == 2 * sizeof(typename T::value_type) && requires(const T& number) {
                           number.real();
                           number.imag();
                         };

// nvcc leaves the arithmetic of std::complex out of device code without a word, so psort does its own.
template <complex_number T>
struct complex_parts {
  typename T::value_type real;
  typename T::value_type imaginary;

  PSORT_FUNCTION static complex_parts of(const T& number) {
    complex_parts parts;
    __builtin_memcpy(&parts, static_cast<const void*>(&number), sizeof(T));
    return parts;
  }
  PSORT_FUNCTION T into(T number) const {
    __builtin_memcpy(static_cast<void*>(&number), this, sizeof(T));
    return number;
  }
};

// The default operator.
struct sum {
  template <class T>
  PSORT_CALLS_USER T operator()(T a, const T& b) const {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<T>(static_cast<u64>(a) + static_cast<u64>(b));  // It wraps around, so brackets do not matter.
    } else if constexpr (complex_number<T>) {
      const auto x = complex_parts<T>::of(a);
      const auto y = complex_parts<T>::of(b);
      return complex_parts<T>{x.real + y.real, x.imaginary + y.imaginary}.into(a);
    } else {
      return static_cast<T>(static_cast<T&&>(a) + b);  // Moving `a` lets a string grow in place.
    }
  }
};

// Stands for std::multiplies.
struct product {
  template <class T>
  PSORT_CALLS_USER T operator()(const T& a, const T& b) const {
    if constexpr (complex_number<T> && PSORT_DEVICE_PASS) {
      const auto x = complex_parts<T>::of(a);
      const auto y = complex_parts<T>::of(b);
      return complex_parts<T>{x.real * y.real - x.imaginary * y.imaginary, x.real * y.imaginary + x.imaginary * y.real}
          .into(a);
    } else {
      return static_cast<T>(a * b);
    }
  }
};

// Each component of the values is folded on its own. The operator outlives the call.
template <class Array, class Operator>
struct folded {
  using array_type = Array;
  using element = typename Array::element;
  using operator_type = Operator;
  static constexpr int rank = Array::rank;
  static constexpr space where = Array::where;

  Array array;
  Operator* combine;
};

// Sets `total` to `combine(total, next)`. Plain elements need no assignment operator, which for a std::pair would be a
// host function.
template <class T, class Operator>
PSORT_CALLS_USER void fold_into(T& total, T& next, Operator& combine) {
  auto both = static_cast<T>(combine(static_cast<T&&>(total), static_cast<T&&>(next)));
  if constexpr (bitwise<T> && !std::is_trivially_move_assignable_v<T>) {
    __builtin_memcpy(static_cast<void*>(&total), static_cast<const void*>(&both), sizeof(T));
  } else {
    total = static_cast<T&&>(both);
  }
}

// The trailing arguments of a fold.
enum class output : u8 { count, starts, ids };

template <output Which, class Array>
struct output_sink {
  using array_type = Array;
  static constexpr space where = Array::where;

  Array array;
};

template <class Array>
using count_sink = output_sink<output::count, Array>;
template <class Array>
using starts_sink = output_sink<output::starts, Array>;

template <output Which, class>
inline constexpr bool is_sink_of = false;
template <output Which, class Array>
inline constexpr bool is_sink_of<Which, output_sink<Which, Array>> = true;

template <class T>
inline constexpr bool is_output_sink =
    is_sink_of<output::count, T> || is_sink_of<output::starts, T> || is_sink_of<output::ids, T>;

}  // namespace psort::detail
