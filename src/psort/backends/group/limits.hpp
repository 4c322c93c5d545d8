// The sizes that the in-kernel algorithms work with.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::group {

// The warps of a block exchange items through this many words of static shared memory. All calls in a kernel share
// these 8 KiB.
inline constexpr u32 exchange_words = 2048;

// A thread holds this many 32-bit words of a tile when the length is not known, which keeps a kernel within the 64
// registers that a block of 1,024 threads may have.
inline constexpr int tile_words = 16;

// With at_most and a group of known size, a thread holds up to this many items and words, so that nothing has to be
// merged in memory.
inline constexpr int bounded_items = 32;
inline constexpr int bounded_words = 64;

// A key that is larger than this stays where it is, and the network moves its address.
inline constexpr std::size_t held_key_bytes = 16;

// Without scratch, permute holds up to this many elements a thread in local memory.
inline constexpr std::size_t permute_items = 64;

PSORT_FUNCTION constexpr int tile_items(int element_words) {
  return larger(power_of_two_at_most(tile_words / element_words), 2);
}

// The scratch holds two arrays of 32-bit indices, with room to align them.
PSORT_FUNCTION constexpr std::size_t scratch_bytes(std::size_t length) { return (2 * length + 1) * sizeof(u32); }

}  // namespace psort::detail::group
