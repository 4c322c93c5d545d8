// Seeded keys, from the friendly to those that have broken other sorts.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <psort/backends/gpu/partition/sample/constants.hpp>
#include <psort/backends/gpu/plan/tuning.hpp>
#include <psort/base/key_type.hpp>
#include <type_traits>
#include <vector>

#include "support/arrays.hpp"

namespace test {

// PSORT_TEST_QUICK picks a reduced set, for runs under compute-sanitizer.
inline bool quick() { return std::getenv("PSORT_TEST_QUICK") != nullptr; }

PSORT_FUNCTION u64 mix(u64 x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

enum class distribution : u8 {
  random,
  special,   // Extremes, zeros of both signs, infinities, NaNs: and so whatever padding might be.
  clusters,  // A few distant ones, which differ only in their last bits.
  ten_values,
  equal,
  sorted,
  reversed,
  sparse_bits,
  every_scale,
  outlier,
  duplicates,  // Wide keys, each about 24 times.
  one_heavy,   // Half the keys are the highest value.
  narrow,      // Consecutive values, each about 3 times.
  bell,
  plain_numbers,  // As floats: of both signs, with no NaN and no negative zero.
  sawtooth,       // With a period that equal strata of a sample could fall in step with.
};
inline constexpr int distributions = 16;

// The bits of key i of n.
PSORT_FUNCTION u64 key_bits(distribution kind, u64 i, u64 n, int bits, int exponent_bits, u64 seed) {
  const u64 random = mix(mix(seed) + i);
  const u64 ones = ~u64{0} >> (64 - bits);
  const u64 sign = ones - ones / 2;
  const u64 infinity = sign - (sign >> exponent_bits);
  switch (kind) {
    case distribution::special: {
      const u64 magnitudes[] = {0, 0, 1, sign - 1, infinity, infinity + 1, infinity - 1};
      return magnitudes[random % 7] | (random >> 63 == 0 ? 0 : sign);
    }
    case distribution::clusters:
      return mix(random % (n / 40 + 2)) ^ (random >> 58);
    case distribution::ten_values:
      return random % 10;
    case distribution::equal:
      return seed % 2 == 0 ? ones : 7;
    case distribution::sorted:
      return n < sign ? i * (sign / n) : i * sign / n;
    case distribution::reversed:
      return (n - i) / 2;
    case distribution::sparse_bits:
      return random & mix(random) & mix(random + 1) & mix(random + 2);
    case distribution::every_scale:
      return (random & ones) >> mix(random) % bits;
    case distribution::outlier:
      return i == n / 3 ? sign - 1 : random >> 52;
    case distribution::duplicates:
      return mix(random % (n / 24 + 1));
    case distribution::one_heavy:
      return random % 2 == 0 ? ones : mix(random);
    case distribution::narrow:
      return random % (n / 3 + 1);
    case distribution::bell:
      return (random & ones) / 4 + (mix(random) & ones) / 4 + (mix(random + 1) & ones) / 4;
    case distribution::plain_numbers:
      return (random & ones & ~(sign >> 1)) | 1;
    case distribution::sawtooth:
      return i % (n / 4096 + 1) == 0 ? random : random % 1000;
    default:
      return random;
  }
}

template <class T>
std::vector<T> make_keys(distribution kind, std::size_t n, u64 seed) {
  std::vector<T> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    const u64 bits = key_bits(kind, i, n, sizeof(T) * 8, psort::detail::exponent_bits<T>, seed);
    if constexpr (std::is_same_v<T, bool>) {
      keys[i] = bits % 2 == 1;
    } else {
      std::memcpy(static_cast<void*>(&keys[i]), &bits, sizeof(T));
    }
  }
  return keys;
}

template <class T>
std::vector<T> random_below(std::size_t n, u64 limit, u64 seed) {
  std::vector<T> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = static_cast<T>(mix(mix(seed) + i) % limit);
  return values;
}

template <class T>
std::vector<T> random_permutation(std::size_t n, u64 seed) {
  std::vector<T> order(n);
  for (std::size_t i = 0; i < n; ++i) {
    order[i] = static_cast<T>(i);
    std::swap(order[i], order[mix(mix(seed) + i) % (i + 1)]);
  }
  return order;
}

template <class T>
std::vector<T> sorted_copy(std::vector<T> values) {
  std::ranges::sort(values);
  return values;
}

// Each side of every length at which some backend changes its method.
inline std::vector<std::size_t> lengths_up_to(std::size_t longest) {
  std::vector<std::size_t> lengths{0,  1,  2,  3,   5,   6,   10,  12,   20,    24,     27,     40,
                                   48, 80, 96, 100, 160, 192, 700, 5000, 12000, 100000, 300001, 1100000};
  lengths.push_back(psort::detail::gpu::tuning{}.least_for_prefix);
  namespace leaves = psort::detail::gpu::sample_sort;
  constexpr psort::detail::gpu::tuning limits;
  // The powers of two are those of networks and tiles inside a kernel.
  for (const std::size_t edge :
       {8U, 16U, 32U, 64U, 128U, 512U, 768U, 1792U, 2048U, 4096U, 16384U, leaves::short_limit,
        leaves::leaf_items_per_warp, leaves::class_threads(0) * leaves::leaf_items,
        leaves::class_threads(1) * leaves::leaf_items, leaves::most_threads * leaves::leaf_items,
        limits.longest_lone_chunk, limits.longest_rank_sort, static_cast<std::uint32_t>(limits.least_to_pack)}) {
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  }
  if (quick()) lengths = {0, 7, 32, 129, 700, 1100, 5000, 9000, 20000, 120000};
  std::erase_if(lengths, [&](std::size_t length) { return length > longest; });
  std::ranges::sort(lengths);
  return lengths;
}

}  // namespace test
