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

// Indices or bins, which must lie below a limit.
struct index_check {
  fault_report report = {};
  u64 limit = 0;
  fault_kind otherwise = fault_kind::index_outside;
  u32* seen = nullptr;  // If it is set, an index that repeats is a fault too. Its words are zero at first.
  u64 origin = 0;       // A message counts positions from there.

  PSORT_FUNCTION bool exists() const { return report.operation != nullptr; }

  // A warp's neighbouring indices lie in neighbouring words.
  static constexpr std::size_t seen_words(u64 limit) { return round_up(limit, 1024) / 32; }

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
#endif
};

void check_below(const launcher& launch, const integer_view& indices, u64 count, const index_check& check);

// It lies right before the words of `seen`, and is zero at first.
struct alignas(128) distinct_indices {
  u32 verdict;
  u64 finished_blocks;
  u64 difference;
};

// The same for an order that has as many indices as its limit, without an atomic for each. It compares the sum of their
// hashes with that of all indices. The hash has 64 bits and a new seed in each call. Only a mismatch needs `seen`.
void check_permutation(const launcher& launch, const integer_view& order, const index_check& check);

}  // namespace psort::detail::gpu
