// The arithmetic of selection by a threshold.
#pragma once

#include <cmath>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu {

// Cuts the array into equal strata, and returns one position in the stratum of this sample.
PSORT_FUNCTION u64 sample_position(u32 sample, u32 samples, u64 length) {
  const u64 first = length * sample / samples;
  return first + scramble(sample) % (length * (sample + 1) / samples - first);
}

// Except for about one input in a million, the number of keys up to the sample of this rank is at least k and at most
// `capacity`.
struct threshold_choice {
  u64 rank;
  u64 capacity;

  static threshold_choice of(u64 k, u32 samples, u64 length) {
    const double stratum = static_cast<double>(length) / samples;
    const auto with_margin = [](double mean) { return mean + 5 * std::sqrt(mean) + 6; };
    const double rank = std::floor(with_margin(static_cast<double>(k) / stratum));
    return {static_cast<u64>(rank), static_cast<u64>(with_margin(rank + 1) * stratum)};
  }

  bool pays(u64 length) const { return capacity <= length / 5 * 2; }
};

}  // namespace psort::detail::gpu
