// For code that learns at run time which kind of short float it sums.
#pragma once

#include <psort/base/summation.hpp>

namespace psort::detail {

// Stands for all floats of 16 bits with such an exponent.
template <int Exponent>
struct float_bits {
  u16 bits;
};
template <int Exponent>
inline constexpr int exponent_bits<float_bits<Exponent>> = Exponent;

}  // namespace psort::detail
