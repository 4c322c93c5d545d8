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

void check_offsets(const launcher& launch, const segment_check& check);

// It is zero at first.
struct alignas(128) index_tally {
  u32 verdict;
  u64 hashes;  // The finished blocks are counted in the low bits.
};

// Indices or bins, which must lie below a limit.
struct index_check {
  fault_report report = {};
  u64 limit = 0;
  fault_kind otherwise = fault_kind::index_outside;
  u32* seen = nullptr;  // If it is set, an index that repeats is a fault too. Its words are zero at first.
  u64 origin = 0;       // A message counts positions from there.
  // If it is set, there are as many indices as the limit. They need no atomic each, since they are a permutation if the
  // sum of their hashes is that of all indices. The hash has 52 bits and a new seed in each call. Only a mismatch uses
  // `seen`, and clears it first.
  index_tally* tally = nullptr;
  u64 seed = 0;
  static constexpr u64 most_blocks = (1 << 12) - 1;

  PSORT_FUNCTION bool exists() const { return report.operation != nullptr; }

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
  PSORT_DEVICE void weigh(const integer_view& order, u64 weights) const {
    PSORT_SHARED(sums, u64[32]);
    const u64 own = block_sum(weights, sums) * (most_blocks + 1) + 1;
    const u64 all = thread_rank() == 0 ? atomic_add(&tally->hashes, own) + own : 0;
    if (!sync_block_any(all % (most_blocks + 1) == grid_blocks() && all > most_blocks)) return;
    for (u64 w = thread_rank(); w < seen_words(limit); w += block_size()) seen[w] = 0;
    sync_block();
    for (u64 i = thread_rank(); i < limit; i += block_size()) {
      if (const u64 index = order.load(i); index >= limit || repeats(index)) return raise(order, i);
    }
  }
#endif
};

void check_below(const launcher& launch, const integer_view& indices, u64 count, const index_check& check);

}  // namespace psort::detail::gpu
