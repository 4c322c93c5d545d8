// The arithmetic of selection by a threshold.
#pragma once

#include <cmath>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::gpu {

// Cuts the array into equal strata, and returns one position in the stratum of this sample.
PSORT_FUNCTION u32 sample_position(u32 sample, u32 samples, u32 length) {
  const u32 stratum = length / samples;
  const auto start = [&](u32 number) { return number * stratum + number * (length % samples) / samples; };
  return start(sample) + multiply_high(static_cast<u32>(scramble(sample)), start(sample + 1) - start(sample));
}

// Except for about one input in a million, at least k keys lie up to the sample of this rank.
PSORT_FUNCTION u32 threshold_rank(u64 k, u32 samples, u32 length) {
  const float mean = static_cast<float>(smaller(k, length)) / static_cast<float>(length) * static_cast<float>(samples);
  return static_cast<u32>(mean + 5 * std::sqrt(mean) + 7);
}

// A higher rank by so much will do, and is found sooner.
PSORT_FUNCTION u32 threshold_slack(u32 rank) { return static_cast<u32>(std::sqrt(static_cast<float>(rank))); }

inline u64 expected_candidates(u64 k, u32 samples, u32 length) {
  return u64{threshold_rank(k, samples, length)} * length / samples + 1;
}

// There are about k + 11 sqrt(k s) + 34 s candidates at most, with s keys for each sample. This bounds the root by
// its tangent at the usual s.
struct threshold_room {
  u64 least;
  u64 per_keys;  // For each 2^16.

  static threshold_room of(u64 k, u32 samples, u64 usual_length) {
    const double slope = std::sqrt(static_cast<double>(k) * samples / static_cast<double>(usual_length + 1));
    return {static_cast<u64>(static_cast<double>(k) * (1.01 + 5.6 / slope)) + 1,
            static_cast<u64>((5.6 * slope + 34) * 65536 / samples) + 1};
  }
};

}  // namespace psort::detail::gpu
