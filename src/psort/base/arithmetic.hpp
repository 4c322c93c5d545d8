// Small integer helpers that work in kernels, where the standard library's do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/base/config.hpp>
#include <psort/base/vendor_types.hpp>
#include <type_traits>

namespace psort::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = __uint128_t;
using i128 = __int128_t;

// The GPU platform's build may set another number of lanes in a warp.
#ifndef PSORT_WARP_SIZE
#define PSORT_WARP_SIZE 32
#endif
inline constexpr int warp_size = PSORT_WARP_SIZE;

template <std::size_t Bytes>
using unsigned_of =
    std::conditional_t<Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, std::conditional_t<Bytes == 4, u32, u64>>>;

// Calls `work(Word{})` with the unsigned integer of 1, 2, 4 or 8 bytes.
template <class Work>
auto with_unsigned(std::size_t bytes, const Work& work) {
  return bytes == 8 ? work(u64{}) : bytes == 4 ? work(u32{}) : bytes == 2 ? work(u16{}) : work(u8{});
}

template <class T>
PSORT_FUNCTION constexpr T smaller(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
PSORT_FUNCTION constexpr T larger(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

template <class T>
PSORT_FUNCTION constexpr T divide_up(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

template <class T>
PSORT_FUNCTION constexpr T round_up(T a, std::type_identity_t<T> multiple) {
  return divide_up(a, multiple) * multiple;
}

template <class T>
PSORT_FUNCTION constexpr bool is_power_of_two(T a) {
  return a > 0 && (a & (a - 1)) == 0;
}

template <class T>
PSORT_FUNCTION constexpr T power_of_two_at_least(T a) {
  T power = 1;
  while (power < a) power *= 2;
  return power;
}

template <class T>
PSORT_FUNCTION constexpr T power_of_two_at_most(T a) {
  T power = 1;
  while (power <= a / 2) power *= 2;
  return power;
}

// The number of bits needed to write `a`: 0 for 0.
template <class Word>
PSORT_FUNCTION int bit_width(Word a) {
#ifdef __CUDA_ARCH__
  return sizeof(Word) == 8 ? 64 - __clzll(static_cast<long long>(a)) : 32 - __clz(static_cast<int>(a));
#else
  return a == 0 ? 0 : sizeof(Word) == 8 ? 64 - __builtin_clzll(a) : 32 - __builtin_clz(static_cast<u32>(a));
#endif
}

// The quotient of divide_roughly is right to within 2 units in the last place.
#ifdef __CUDA_ARCH__
PSORT_FUNCTION u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
PSORT_FUNCTION float divide_roughly(float a, float b) { return __fdividef(a, b); }
#else
PSORT_FUNCTION u32 multiply_high(u32 a, u32 b) { return static_cast<u32>(u64{a} * b >> 32); }
PSORT_FUNCTION float divide_roughly(float a, float b) { return a / b; }
#endif

// A number that looks random, and differs for every `seed`.
PSORT_FUNCTION constexpr u64 scramble(u64 seed) {
  seed = (seed + 1) * 0x9e3779b97f4a7c15U;
  seed = (seed ^ (seed >> 32)) * 0xbf58476d1ce4e5b9U;
  return seed ^ (seed >> 29);
}

// The first index in [low, high) where `is_before` is false, for a predicate that is true and then false.
PSORT_EITHER_SIDE
template <class Index, class Predicate>
PSORT_FUNCTION Index partition_point(Index low, Index high, Predicate is_before) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (is_before(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace psort::detail
