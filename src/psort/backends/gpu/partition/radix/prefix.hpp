// The prefix of a key: a number of 16 bits that never falls as the keys rise. It divides the range of a sample evenly,
// by code for integers and by value for floats, whose codes would crowd into a few exponents.
#pragma once

#include <cmath>
#include <psort/backends/gpu/partition/sample/planning.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::gpu::radix_sort {

inline constexpr int prefix_bits = 16;
inline constexpr u32 prefixes = 1 << prefix_bits;
// With more keys, those of one prefix no longer fit in a leaf.
inline constexpr u32 longest_by_prefix = prefixes * 8400;

struct prefix_map {
  bool is_used;
  sample_sort::linear_buckets<u32> of_codes;
  float scale;  // Negative if the keys descend.
  float offset;

  // From the first and the last key of a sample in sorted order. It is not used if their range is empty or not finite.
  PSORT_FUNCTION static prefix_map around(const codec<u32>& coder, u32 first, u32 last, u32 samples) {
    if (!coder.is_float()) {
      using buckets = sample_sort::linear_buckets<u32>;
      return {true, buckets::around(coder.encode_integer(first), coder.encode_integer(last), samples, prefixes, false),
              0, 0};
    }
    const float margin = 6.0F * prefixes / static_cast<float>(samples);
    const float factor = (prefixes - 2 * margin) / (value_of(last) - value_of(first));
    const float shift = margin - value_of(first) * factor;
    return {std::fabs(factor) > 1e-30F && std::fabs(factor) < 1e30F && std::fabs(shift) < 1e30F, {}, factor, shift};
  }

  PSORT_FUNCTION static float value_of(u32 key) { return __builtin_bit_cast(float, key); }

  // A NaN gets the last prefix, since fmin ignores it.
  PSORT_FUNCTION u32 of_float(u32 key) const {
    return static_cast<u32>(std::fmax(std::fmin(std::fma(value_of(key), scale, offset), prefixes - 1.0F), 0.0F));
  }

  // Calls `work(digits_of)`, where that gives the word whose bytes the passes sort by: a key's prefix or its code. The
  // branches thus stay outside the loops of `work`.
  template <bool MayBeUsed = true, class Work>
  PSORT_DEVICE void with_digits(const codec<u32>& coder, Work work) const {
    if constexpr (MayBeUsed) {
      if (is_used && coder.is_float()) return work([map = *this](u32 key) { return map.of_float(key); });
      if (is_used) return work([&coder, linear = of_codes](u32 key) { return linear(coder.encode_integer(key)); });
    }
    if (coder.is_float()) return work([&](u32 key) { return coder.encode_float(key); });
    work([&](u32 key) { return coder.encode_integer(key); });
  }
};

}  // namespace psort::detail::gpu::radix_sort
