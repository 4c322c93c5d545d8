// The split of sorted runs that cover the array: the longest is kept, and the keys of the others are the outliers.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/merge/split/state.hpp>

namespace psort::detail::gpu::split_sort {
namespace {

// A warp calls this. Returns none if the offsets are bad or leave keys out.
PSORT_DEVICE range longest_run(const segments& runs, u32 count) {
  bool is_bad = runs.start(0) != 0 || runs.start(runs.count) != count;
  u64 best = 0;
  for (u32 r = lane_rank(); r < runs.count; r += warp_size) {
    const range own = runs.at(r);
    is_bad |= own.first > own.last;
    best = larger(best, own.size() << 32 | own.first);
  }
  if (any_lane(is_bad)) return {0, 0};
  best = warp_max(best);
  return {best & ~0U, (best & ~0U) + (best >> 32)};
}

PSORT_KERNEL(split_threads)
void choose_kernel(PSORT_GRID_CONSTANT state given, segments runs) {
  await_previous_kernel();
  for (u64 i = grid_rank(); i < given.zeroed_words; i += grid_threads()) given.tickets[i] = 0;
  const u64 kept = longest_run(runs, given.count).size();
  const bool splits = kept > 0 && given.count - kept <= given.capacity;
  if (grid_rank() == 0) *given.decided = {splits ? route::split : route::none, 0, 0, 0, 0, splits ? route::none : 0U};
}

template <class Word>
PSORT_KERNEL(split_threads)
void mark_run_kernel(PSORT_GRID_CONSTANT state given, PSORT_GRID_CONSTANT segment_check runs) {
  await_previous_kernel();
  constexpr u32 batch = 8;  // Loads in flight.
  if (sync_block_any(load_relaxed(&given.decided->route) != route::split)) return;
  const range kept = longest_run(runs.parts, given.count);
  const u32 first = block_index() * given.tiles_per_block * tile_length;
  const u32 last = smaller(first + given.tiles_per_block * tile_length, given.count);
  const auto clamped = [](u64 i, u64 low, u64 high) { return static_cast<u32>(smaller(larger(i, low), high)); };
  for (u32 own = first + thread_rank(); own < last; own += batch * split_threads) {
    const auto place = [&](u32 k) { return smaller(own + k * split_threads, last - 1); };
    u32 descents = 0;
    PSORT_UNROLL
    for (u32 k = 0; k < batch; ++k)
      descents |= given.code_at<Word>(place(k)) < given.code_at<Word>(larger(place(k), 1) - 1) ? 1U << k : 0;
    for (; descents != 0; descents &= descents - 1) {
      const u32 i = place(lowest_bit(descents));
      if (segment_around(runs.parts, i).first != i) runs.report.raise(run_out_of_order(i), false);
    }
  }
  for (u32 start = first + thread_rank() * row_length; start < last; start += tile_length) {
    const auto before = [&](u64 i) {
      return static_cast<u32>((u64{1} << (clamped(i, start, start + row_length) - start)) - 1);
    };
    given.marks[start / row_length] = {before(kept.last) & ~before(kept.first), 0};
    static_cast<Word*>(given.floors)[start / row_length] =
        given.code_at<Word>(clamped(start, kept.first, kept.last - 1));
  }
  if (thread_rank() == 0)
    given.block_outliers[block_index()] =
        last - first - (clamped(kept.last, first, last) - clamped(kept.first, first, last));
}

}  // namespace

template <class Word>
void mark_longest_run(const launcher& launch, const state& given, const segment_check& runs) {
  launch.chained(choose_kernel, launch.cover(given.zeroed_words, split_threads, 4), given, runs.parts);
  launch.chained(mark_run_kernel<Word>, given.split_shape(), given, runs);
}

template void mark_longest_run<u32>(const launcher&, const state&, const segment_check&);
template void mark_longest_run<u64>(const launcher&, const state&, const segment_check&);

}  // namespace psort::detail::gpu::split_sort
