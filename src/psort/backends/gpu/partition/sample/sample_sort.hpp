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
#include <psort/backends/gpu/plan/plan.hpp>
#include <psort/backends/gpu/plan/route.hpp>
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

// A bit for each place at which a listed segment begins, and one for every 1,024 places among which any does.
struct begin_marks {
  u32* fine;
  u32* coarse;
};

// It first clears so many bytes from the counters of the lists on, among which are the marks.
void classify(const launcher& launch, const segment_check& check, const work_lists& lists, const begin_marks& marks,
              std::size_t cleared_bytes, const u32* skip);

// The keys are contiguous and have 4 or 8 bytes. The payload has 0, 4 or 8 bytes.
struct problem {
  key_format format;
  std::size_t payload_bytes;
  u64 count;
  segments parts;
  u64 longest;  // No segment is longer.
  // If not 0, there are no `parts`. An earlier kernel decides how many of the `count` keys there are, which are usually
  // about so many, and lists them if the planner has lists.
  u64 listed = 0;
  bool numbers_in_segments = false;  // As in `arrays`.
  bool is_roughly_ordered = false;   // Of a list. Its chunks then overlap little.
};

// Its calls come in the order in which they are declared.
class planner {
 public:
  planner(const launcher& launch, const problem& given);

  // No other route of the sort may use this memory.
  void take_lists(arena& memory);

  // Whether segments must be listed by their lengths. That also checks them, and returns the guard of the later stages.
  bool classifies() const {
    return !whole_ && problem_.listed == 0 &&
           (problem_.parts.offsets.exists() || (problem_.longest > short_limit && !has_block_for_each_row_));
  }
  guard add_classing(plan& made, u64 bound, const u32* skip);

  // Without keys at home, it takes an array of its own for them. The spare buffer comes first.
  void take_buffers(arena& memory, buffer input, buffer home, bool wants_keys);

  // Of a problem that is listed, only the first `*length` keys are sorted.
  void add_stages(plan& made, const guard& allowed, const u32* length = nullptr) const;

  // Sorts in place the ranges of a list in device memory, which the largest class of block can hold.
  void add_ranges(plan& made, const short_range* list, list_counters* counts) const;

  // What the survey needs to open the first level.
  partition_state opening() const;
  bool opens_stably() const { return !first_attempt_ && (problem_.payload_bytes > 0 || problem_.format.exponent > 0); }
  // What other kernels need to list work for it. The rank sort has no lists: their counters are then null.
  partition_state resuming() const { return state_for(kernels_); }

 private:
  bool may_have(u64 above, u64 up_to) const;
  bool partitions() const;
  bool ranks() const { return (whole_ || problem_.listed > 0) && !partitions(); }
  u32 tile_length_of(const kernel_set& kernels) const;
  partition_state state_for(const kernel_set& kernels) const;
  void add_partition(plan& made, const kernel_set& kernels, const guard& allowed, bool second_attempt) const;
  void add_rank_sort(plan& made, const rank_sort_state& state) const;

  const launcher& launch_;
  problem problem_;
  bool whole_;
  const tuning& tuning_;
  kernel_set kernels_;
  u32 threads_ = 0;  // In a block of the partition.
  std::optional<kernel_set> first_attempt_;
  u32 class_blocks_[block_classes] = {};
  bool has_block_for_each_row_ = false;
  u32 chunk_ = 0;
  void* chunk_codes_ = nullptr;
  partition_state state_{};
};

}  // namespace psort::detail::gpu::sample_sort
