// The kernels that check what device arrays hold, before anything is written.
#pragma once

#include <psort/backends/gpu/runtime/faults.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

struct segment_check {
  segments parts;
  u64 count;
  u64 bound;
  fault_report report;

#ifdef PSORT_COMPILES_KERNELS
  // Checks offset s, and returns the segment that it ends: empty for the first offset, or if it is bad.
  PSORT_DEVICE range segment_before(u64 s) const {
    const range part{parts.start(larger(s, 1) - 1), parts.start(s)};
    const fault found = check_offset(s, part.first, part.last, count, bound);
    if (found.kind != fault_kind::none) report.raise(found, parts.offsets.is_signed);
    return found.kind == fault_kind::none && part.first <= part.last ? part : range{0, 0};
  }
#endif
};

// It also clears the verdict.
void check_offsets(const launcher& launch, const segment_check& check);

// Indices or bins, which must lie below a limit.
struct index_check {
  fault_report report = {};
  u64 limit = 0;
  fault_kind otherwise = fault_kind::index_outside;
  u32* seen = nullptr;  // If it is set, an index that repeats is a fault too. Its words are zero at first.
  u64 origin = 0;       // A message counts positions from there.

  // If this is set, there are as many indices as the limit. They are a permutation if the sum of their hashes, whose
  // seed is new in each call, is that of all indices. One kernel *weighs* them, and leaves here its number of blocks
  // and the difference that each has found. A later one *judges* them, and first writes the verdict. Only a mismatch
  // uses `seen`. Nothing needs clearing beforehand.
  u64* weights = nullptr;
  u64 seed = 0;
  bool is_weighed = false;
  static constexpr u64 most_blocks = 1 << 14;

  PSORT_FUNCTION bool exists() const { return report.operation != nullptr; }
  PSORT_FUNCTION bool weighs() const { return weights != nullptr && !is_weighed; }

  // A warp's neighbouring indices lie in neighbouring words.
  PSORT_FUNCTION static constexpr std::size_t seen_words(u64 limit) { return round_up(limit, 1024) / 32; }

#ifdef PSORT_COMPILES_KERNELS
  PSORT_DEVICE bool repeats(u64 index) const {
    return (atomic_or(seen + index / 1024 * 32 + index % 32, 1U << index / 32 % 32) >> index / 32 % 32 & 1) != 0;
  }

  // For an index that is outside or repeats.
  PSORT_DEVICE void raise(const integer_view& indices, u64 i) const {
    const u64 index = indices.load(i);
    report.raise({index < limit ? fault_kind::index_repeats : otherwise, false, nullptr, origin + i, index, limit},
                 indices.is_signed);
  }

  PSORT_DEVICE u64 weight_of(u64 i, u64 index) const { return scramble(index + seed) - scramble(i + seed); }

  // All blocks of the grid call this once, with each thread's sum of weights.
  PSORT_DEVICE void weigh(u64 own) const {
    PSORT_SHARED(sums, u64[32]);
    const u64 sum = block_sum(own, sums);
    if (thread_rank() == 0) weights[1 + block_index()] = sum;
    if (grid_rank() == 0) weights[0] = grid_blocks();
  }

  // Any whole block may call this once. Returns whether the order is good. The first block of the grid reports.
  PSORT_DEVICE bool judge(const integer_view& order) const {
    PSORT_SHARED(sums, u64[32]);
    u64 own = 0;
    PSORT_UNROLL_BY(4)
    for (u64 blocks = weights[0], b = thread_rank(); b < blocks; b += block_size()) own += weights[1 + b];
    if (grid_rank() == 0) *report.failed = 0;
    if (block_sum(own, sums) == 0) return true;
    if (block_index() > 0) return false;
    for (u64 w = thread_rank(); w < seen_words(limit); w += block_size()) seen[w] = 0;
    sync_block();
    u64 i = thread_rank();
    while (i < limit && order.load(i) < limit && !repeats(order.load(i))) i += block_size();
    if (i < limit) raise(order, i);
    return false;
  }
#endif
};

// It only weighs the indices if the check does.
void check_below(const launcher& launch, const integer_view& indices, u64 count, const index_check& check);
void judge_order(const launcher& launch, const integer_view& order, const index_check& check);

}  // namespace psort::detail::gpu
