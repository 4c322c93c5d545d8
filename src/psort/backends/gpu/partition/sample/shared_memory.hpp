// The layouts of a block's shared memory in the kernels of the sample sort.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/partition/sample/state.hpp>

namespace psort::detail::gpu::sample_sort {

// In every kernel, shared memory begins with a header. It holds the slots of the block's scans and reductions, the
// current and the next leaf, the level, and whether the last leaf with overfull bins consisted of copies.
inline constexpr std::size_t slot_bytes = 512;
inline constexpr std::size_t leaf_slots_offset = slot_bytes + most_warps * 2 * sizeof(u64);
inline constexpr std::size_t level_offset = leaf_slots_offset + 2 * sizeof(short_range);
inline constexpr std::size_t copies_offset = level_offset + sizeof(level);
inline constexpr std::size_t header_bytes = 2 * slot_bytes;

// Bit i of each mask describes a thread's i-th sorted word.
struct alignas(8) tie_marks {
  u32 tied;      // The word differs from the one before it only in its index.
  u32 doubtful;  // The word is tied, and its key may belong before that of the previous word.
};

struct leaf_layout {
  u32 threads;

  PSORT_FUNCTION constexpr std::size_t stage() const { return header_bytes; }
  PSORT_FUNCTION constexpr std::size_t ties() const { return stage() + sizeof(u32) * threads * leaf_items; }
  PSORT_FUNCTION constexpr std::size_t keys() const { return ties() + sizeof(tie_marks) * threads; }
  template <class Kind>
  constexpr std::size_t bytes() const {
    return keys() + (Kind::indexed ? sizeof(typename Kind::word) * threads * leaf_items : 0);
  }
};

struct stable_scatter_head {
  tile tiles[2];
  buffer from;
  buffer to;
  // For each bucket, the four terms of the position where the tile's keys go. `shifts` is that position less the
  // position where the keys are staged.
  u64 starts[max_buckets];
  u64 before_block[max_buckets];
  u64 before_subarray[max_buckets];
  u32 in_block[max_buckets];
  std::ptrdiff_t shifts[max_buckets];
  u32 counts[most_warps][max_buckets];  // Memory is allocated only for the rows in use.
};

template <class Kind>
struct stable_scatter_layout {
  u32 threads;

  PSORT_FUNCTION constexpr std::size_t length() const { return std::size_t{threads} * Kind::items; }
  PSORT_FUNCTION constexpr std::size_t keys() const {
    return header_bytes + sizeof(stable_scatter_head) - sizeof(u32) * (most_warps - threads / warp_size) * max_buckets;
  }
  PSORT_FUNCTION constexpr std::size_t payload() const { return keys() + length() * sizeof(typename Kind::word); }
  PSORT_FUNCTION constexpr std::size_t buckets() const { return payload() + length() * Kind::payload_bytes; }
  constexpr std::size_t bytes() const { return buckets() + length(); }
};

struct unstable_scatter_head {
  tile tiles[2];
  // For each bucket, the position where the tile's keys go, less the position where they are staged.
  std::ptrdiff_t shifts[max_buckets];
  u32 slots[max_buckets];  // For each bucket, where its next key is staged.
};

template <class Kind>
struct unstable_scatter_layout {
  u32 threads;

  PSORT_FUNCTION constexpr std::size_t length() const { return std::size_t{threads} * Kind::items * unstable_batches; }
  PSORT_FUNCTION constexpr std::size_t keys() const { return header_bytes + sizeof(unstable_scatter_head); }
  PSORT_FUNCTION constexpr std::size_t buckets() const { return keys() + length() * sizeof(typename Kind::word); }
  constexpr std::size_t bytes() const { return buckets() + length(); }
};

}  // namespace psort::detail::gpu::sample_sort
