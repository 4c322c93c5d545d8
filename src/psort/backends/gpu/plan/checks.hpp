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

// With `seen`, a zeroed bit for each value below the limit, a value that repeats is a fault too.
void check_below(const launcher& launch, const fault_report& report, fault_kind kind, const integer_view& values,
                 u64 count, u64 limit, u32* seen = nullptr);

}  // namespace psort::detail::gpu
