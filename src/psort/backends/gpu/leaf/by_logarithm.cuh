// The leaf sort for keys with a long tail, such as counts or degrees. They crowd at one end of the leaf, and would
// overfill its bins, so they are abbreviated by the logarithm of their distance from that end.
#pragma once

#include <psort/backends/gpu/leaf/block_ties.cuh>

namespace psort::detail::gpu::sample_sort {

enum class crowded : u8 { nowhere, low, high };

// `offset(i)` is the distance of the leaf's i-th code from the lowest. All warps look at the same keys, so they agree.
template <class Word, class Offset>
PSORT_DEVICE crowded crowded_end(const leaf_share& leaf, Word width, const Offset& offset) {
  const Word sampled = offset(lane_index() * leaf.count / warp_size);
  // Floats that are spread evenly fill the top exponent.
  const Word binade = codec<Word>::sign - offset.coder.infinity;
  const Word radius = smaller(width >> 11, binade >> 3);
  const auto are_near = [&](Word distance) { return count_bits(ballot(distance - 1 < radius)) >= warp_size / 4; };
  return are_near(sampled) ? crowded::low : are_near(width - sampled) ? crowded::high : crowded::nowhere;
}

// Returns whether it has sorted the stage. The bins must be clear. It reads the keys anew, since sharing the registers
// of the usual abbreviations would slow those down.
template <class Kind, class Word, class Offset>
PSORT_DEVICE bool sort_by_logarithm(const leaf_share& leaf, Word width, const Offset& offset, bool from_lowest) {
  const auto logarithm = [](Word distance) {
    return __builtin_bit_cast(u32, static_cast<float>(distance) + 1) - __builtin_bit_cast(u32, 1.0F);
  };
  const abbreviation abbreviate = abbreviation::of(logarithm(width), leaf.count);
  const u32 own = recomputed(leaf.own());
  u32 words[leaf_items] = {};
  leaf.for_each_key([&](int i) {
    const Word distance = offset(own + i * warp_size);
    const u32 place = logarithm(from_lowest ? distance : width - distance);
    words[i] = recomputed(abbreviate(from_lowest ? place : logarithm(width) - place, own + i * warp_size));
  });
  const u32 mask = abbreviate.index_mask();
  return sort_by_bins<true>(leaf, words, abbreviate.top, abbreviate.index_bits) &&
         settle_ties<Kind>(leaf, mask, offset.coder, [&](u32 word) { return offset(word & mask); });
}

}  // namespace psort::detail::gpu::sample_sort
