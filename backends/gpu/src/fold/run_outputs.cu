// The kernels of a fold in segments, and of one that tells where its runs lie. They work on the marks of the heads.
#include <psort/backends/gpu/collectives.cuh>

#include "fold/kernels.hpp"

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void mark_segments_kernel(segment_check check, u32* heads, u64* end) {
  for (u64 s = grid_rank(); s <= check.parts.count; s += grid_threads()) {
    const u64 offset = check.segment_before(s).last;
    if (offset < check.count) atomic_or(heads + offset / 32, 1U << offset % 32);
    if (s == check.parts.count) *end = offset;
  }
  const u64 first = smaller(check.parts.start(0), check.count);
  for (u64 word = grid_rank(); word * 32 < first; word += grid_threads())
    atomic_or(heads + word, ~0U >> (32 - smaller(first - word * 32, 32)));
}

struct counted_heads {
  const run_marks& marks;
  u64 end;
  u64 total;

  PSORT_DEVICE u64 place_of(u64 i) const {
    if (i == end) return total;
    return marks.heads_before[i / warp_size] + count_bits(marks.heads[i / warp_size] & lanes_below(i % warp_size));
  }
};

// The first offset keeps its value, so every thread can read it.
PSORT_KERNEL(256)
void write_outputs_kernel(run_marks marks, run_outputs outputs, u64 offsets, run_count count) {
  if (marks.skipped()) return;
  const u64 end = marks.active_length();
  const counted_heads heads{marks, end, end > 0 ? *count.own : 0};
  const u64 first = offsets > 0 ? outputs.offsets.load(0) : 0;
  if (grid_rank() == 0) count.callers.store(0, heads.total - first);
  for (u64 s = grid_rank() + 1; s < offsets; s += grid_threads()) outputs.write_offset(heads, s);
  if (!outputs.starts.exists() && !outputs.ids.exists()) return;
  PSORT_NO_UNROLL
  for (u64 i = first + grid_rank(); i <= end; i += grid_threads()) outputs.write_position(heads, i, end);
}

}  // namespace

void mark_segments(const launcher& launch, const segment_check& check, lane_mask* heads, u64* end) {
  launch(mark_segments_kernel, launch.cover(check.parts.count + 1), check, reinterpret_cast<u32*>(heads), end);
}

void write_outputs(const launcher& launch, const run_marks& marks, const run_outputs& outputs, u64 offsets,
                   const run_count& count) {
  const u64 positions = outputs.starts.exists() || outputs.ids.exists() ? marks.length : 0;
  launch(write_outputs_kernel, launch.cover(larger(positions, offsets)), marks, outputs, offsets, count);
}

}  // namespace psort::detail::gpu
