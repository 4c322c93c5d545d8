// The kernels of a fold in segments, and of one that tells where its runs lie. They work on the marks of the heads.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/reduce/kernels.hpp>

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void mark_segments_kernel(segment_check check, segment_state* state, u32* starts) {
  const u64 first = check.parts.start(0);
  for (u64 s = grid_rank(); s <= check.parts.count; s += grid_threads()) {
    const range part = check.segment_before(s);
    if (s == check.parts.count) state->active = {first, part.last};
    if (part.size() > longest_short_row) state->has_long_row = 1;
    if (part.size() == 0 || part.first < first) continue;
    const u64 i = part.first - first;
    atomic_or(starts + i / 32, 1U << i % 32);
  }
}

struct counted_heads {
  const run_marks& marks;
  range active;
  u64 total;

  PSORT_DEVICE u64 place_of(u64 position) const {
    if (position == active.last) return active.first + total;
    const u64 i = position - active.first;
    return active.first + marks.heads_before[i / warp_size] +
           count_bits(marks.heads[i / warp_size] & lanes_below(i % warp_size));
  }
};

PSORT_KERNEL(256)
void write_outputs_kernel(run_marks marks, run_outputs outputs, u64 offsets, run_count count) {
  await_previous_kernel();
  if (marks.skipped()) return;
  const range active = marks.active_range();
  const counted_heads heads{marks, active, active.size() > 0 ? *count.own : 0};
  if (grid_rank() == 0) count.callers.store(0, heads.total);
  for (u64 s = grid_rank() + 1; s < offsets; s += grid_threads()) outputs.write_offset(heads, s);
  if (!outputs.starts.exists() && !outputs.ids.exists()) return;
  PSORT_NO_UNROLL
  for (u64 i = active.first + grid_rank(); i <= active.last; i += grid_threads())
    outputs.write_position(heads, i, active.last);
}

}  // namespace

void mark_segments(const launcher& launch, const segment_check& check, segment_state* state, u32* starts) {
  launch(mark_segments_kernel, launch.cover(check.parts.count + 1), check, state, starts);
}

void write_outputs(const launcher& launch, const run_marks& marks, const run_outputs& outputs, u64 offsets,
                   const run_count& count) {
  const u64 positions = outputs.starts.exists() || outputs.ids.exists() ? marks.length : 0;
  launch.chained(write_outputs_kernel, launch.cover(larger(positions, offsets)), marks, outputs, offsets, count);
}

}  // namespace psort::detail::gpu
