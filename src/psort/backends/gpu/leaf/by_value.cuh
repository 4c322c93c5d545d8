// Abbreviations of floats by their values. The codes of floats that are spread evenly, or normally, crowd into a few
// exponents, and would overfill the bins of a leaf.
#pragma once

#include <cmath>
#include <psort/backends/gpu/leaf/block_bins.cuh>

namespace psort::detail::gpu::sample_sort {

// Returns whether it has set the words. It holds a barrier if the keys are floats of several exponents.
template <class Word>
PSORT_DEVICE bool abbreviate_by_value(const leaf_share& leaf, const codec<Word>& coder, const Word (&codes)[leaf_items],
                                      extremes<Word> bounds, u32 index_bits, u32 (&words)[leaf_items]) {
  using real = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
  constexpr Word binade = Word{1} << (sizeof(Word) == sizeof(float) ? 23 : 52);
  constexpr Word infinity = codec<Word>::sign - binade;
  const auto magnitude = [](Word code) {
    return code < codec<Word>::sign ? codec<Word>::sign - code : code - codec<Word>::sign;
  };
  const auto value = [&](Word code) { return __builtin_bit_cast(real, magnitude(code) | (~code & codec<Word>::sign)); };
  const Word largest = larger(magnitude(bounds.low), magnitude(bounds.high));
  if (coder.infinity != infinity || bounds.high - bounds.low < 2 * binade || largest < 40 * binade ||
      largest > infinity - 4 * binade)
    return false;
  // With a long tail, most keys would be near 0.
  const bool votes = leaf.own() < leaf.count;
  const u32 large = sync_block_count(votes && magnitude(codes[0]) + 5 * binade >= largest);
  if (2 * large < leaf.count / leaf_items) return false;

  const u32 top = ~0U >> index_bits;
  const real scale = static_cast<real>(top) / (value(bounds.high) - value(bounds.low));
  const real offset = -value(bounds.low) * scale;
  const u32 own = recomputed(leaf.own());
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) {
    const real place = std::fmin(std::fmax(std::fma(value(codes[i]), scale, offset), real{0}), static_cast<real>(top));
    words[i] = recomputed((static_cast<u32>(place) << index_bits) + own + i * warp_size);
  }
  return true;
}

}  // namespace psort::detail::gpu::sample_sort
