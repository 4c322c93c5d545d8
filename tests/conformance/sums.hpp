// Sums that round: each must be as close to the sum in double as a pairwise sum is.
#pragma once

#include <cmath>
#include <complex>

#include "conformance/agree.hpp"

namespace test {

// A float of 16 bits for every compiler. Its own addition is as coarse as that of any such type.
template <int Exponent>
struct narrow_float {
  u16 bits;

  narrow_float() = default;
  PSORT_FUNCTION explicit narrow_float(float number) : bits(psort::detail::short_float_of<narrow_float>(number).bits) {}
  PSORT_FUNCTION explicit operator float() const { return psort::detail::float_of(*this); }
  PSORT_FUNCTION narrow_float operator+(const narrow_float& other) const {
    return narrow_float(static_cast<float>(*this) + static_cast<float>(other));
  }
};

}  // namespace test

template <int Exponent>
inline constexpr int psort::detail::exponent_bits<test::narrow_float<Exponent>> = Exponent;

namespace test {

// Positive, normal numbers of any binary format, by their bits.
template <class T>
struct binary_format {
  using word = std::conditional_t<sizeof(T) == 2, u16, u32>;
  static constexpr int fraction = 8 * sizeof(T) - 1 - psort::detail::exponent_bits<T>;
  static constexpr int bias = (1 << (psort::detail::exponent_bits<T> - 1)) - 1;

  static word near_a_half(u64 seed) { return ((bias - 1) << fraction) + mix(seed) % (u32{1} << (fraction - 2)); }
  static double value(word bits) {
    return std::ldexp(1 + std::ldexp(bits % (u32{1} << fraction), -fraction),
                      static_cast<int>(bits >> fraction) - bias);
  }
};

// The keys make one run, or two that the sort must first separate.
template <class T, class Backend, class Operation>
void check_sum(const Backend& backend, Operation operation, std::size_t n, u64 runs) {
  using format = binary_format<T>;
  CAPTURE(n);
  CAPTURE(format::fraction);
  array<int> count({1});
  array<int> keys({n});
  array<T> values({n});
  double exact[2] = {};
  for (std::size_t i = 0; i < n; ++i) {
    const auto bits = format::near_a_half(i);
    keys.on_host().data()[i] = static_cast<int>(i % runs);
    std::memcpy(static_cast<void*>(values.on_host().data() + i), &bits, sizeof(T));
    exact[i % runs] += format::value(bits);
  }
  backend.run(operation, count, keys, values);
  REQUIRE(count.on_host().elements[0] == static_cast<int>(runs));
  const double bound = std::ldexp(1, -format::fraction - 1) + (std::log2(n) + 8) * 0x1p-24;
  for (u64 run = 0; run < runs; ++run) {
    const double found = format::value(psort::detail::load_bits<typename format::word>(values.on_host().data() + run));
    CHECK(std::abs(found / exact[run] - 1) <= bound);
  }
}

template <class Backend>
void check_complex_sums(const Backend& backend) {
  using number = std::complex<double>;
  array<int> count({1});
  auto keys = array_of<int>({5, 2, 5, 5});
  auto values = array_of<number>({{3, 0}, {1, 1}, {4, -7}, {7, 4}});
  backend.run(sort_and_sum{}, count, keys, values);
  CHECK(values.on_host().elements[0] == number(1, 1));
  CHECK(values.on_host().elements[1] == number(14, -3));
}

// From left to right, `floats` near a half would be far off from 100,000 on, and would stop growing at 2^25.
template <class Half = narrow_float<5>, class Bfloat = narrow_float<8>, class Backend>
void check_sums(const Backend& backend, std::size_t floats) {
  check_sum<float>(backend, sum_runs{}, floats, 1);
  check_sum<Half>(backend, sum_runs{}, 13000, 1);
  check_sum<Bfloat>(backend, sum_runs{}, 13000, 1);
  check_complex_sums(backend);
}

// These reach the methods that fold without a sort.
template <class Backend>
void check_sorted_sums(const Backend& backend, std::size_t floats) {
  check_sum<float>(backend, sort_and_sum{}, floats, 2);
  check_sum<narrow_float<5>>(backend, sort_and_sum{}, 26000, 2);
}

inline std::size_t many_floats() { return quick() ? 400'000 : 40'000'000; }

}  // namespace test
