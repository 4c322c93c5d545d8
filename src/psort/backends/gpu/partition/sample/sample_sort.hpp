// The host's side of the sort for built-in keys: which kernels a call needs, their memory, and their launches.
//
// A whole array goes to the rank sort (rank_sort.cuh) if it is short, and to the sample sort (partition.cuh) otherwise.
// Segments are divided by length among three kernels:
//
// - Lanes of a warp sort the shortest in registers, with a bitonic network (short_segments.cu; Batcher, 1968).
// - One block sorts a segment that fits its shared memory, as a leaf (block_sort.cuh).
// - The sample sort takes all longer segments together.
#pragma once

#include <optional>
#include <psort/backends/gpu/partition/sample/state.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/arena.hpp>

namespace psort::detail::gpu::sample_sort {

// The longest segment that a class of blocks sorts. Class -1 stands for the segments that a warp sorts.
PSORT_FUNCTION constexpr u32 class_limit(int block_class) {
  return block_class < 0 ? short_limit : class_threads(block_class) * leaf_items;
}

// The most segments of a class that `count` keys can make.
PSORT_FUNCTION constexpr u64 class_room(int block_class, u64 count) {
  return count / (class_limit(block_class - 1) + 1);
}

void classify(const launcher& launch, const segment_check& check, const work_lists& lists);

// The keys are contiguous and have 4 or 8 bytes. The payload has 0, 4 or 8 bytes.
struct problem {
  key_format format;
  std::size_t payload_bytes;
  u64 count;
  segments parts;
  u64 longest;  // No segment is longer.
  // If not 0, there are no `parts`. An earlier kernel decides how many of the `count` keys there are, which are usually
  // about so many, and lists them if the plan has lists().
  u64 listed = 0;
};

void launch_short_segments(const launcher& launch, const problem& given, const arrays& data);

class plan {
 public:
  plan(const launcher& launch, const problem& given);

  // `needs_home_keys` says that the input keys must not be written, so that the plan needs an array of its own.
  void lay_out(arena& memory, bool needs_home_keys);

  // The counters must be zero, or null unless classifies(). This also checks the offsets, if there are any.
  void run(buffer input, buffer home, const guard& allowed, counters* counts, const segment_check& check);

  // Sorts the first `*length` keys of a problem that is listed.
  void run_listed(buffer input, buffer home, const u32* skip, const u32* length);

  // Sorts in place the ranges of a list in device memory, which the largest class of block can hold.
  void sort_ranges(buffer in_place, const short_range* list, list_counters* counts) const;

  bool ranks() const { return (whole_ || problem_.listed > 0) && !partitions(); }
  // The rank sort has none: their counters are then null.
  const work_lists& lists() const { return state_.lists; }
  u32 shares() const { return state_.shares; }

  // Whether the caller must provide zeroed counters.
  bool classifies() const {
    return !whole_ && problem_.listed == 0 && (problem_.parts.offsets.exists() || problem_.longest > short_limit);
  }

 private:
  bool may_have(u64 above, u64 up_to) const;
  bool partitions() const;
  void launch_partition(const kernel_set& kernels, bool second_attempt, bool opens);
  u32 tile_length_of(const kernel_set& kernels) const;
  void launch_rank_sort() const;

  const launcher& launch_;
  problem problem_;
  bool whole_;
  const tuning& tuning_;
  kernel_set kernels_;
  u32 threads_ = 0;  // In a block of the partition.
  std::optional<kernel_set> first_attempt_;
  u32 class_blocks_[block_classes] = {};
  u32 chunk_ = 0;
  void* home_keys_ = nullptr;
  void* chunk_codes_ = nullptr;
  const u32* length_ = nullptr;
  partition_state state_{};
};

}  // namespace psort::detail::gpu::sample_sort
