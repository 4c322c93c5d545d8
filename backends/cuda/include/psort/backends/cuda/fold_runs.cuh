// Folding runs in place, in one pass. The grid works in rounds: all blocks read a tile, tell each other what it holds,
// and only then write, so nobody overwrites what is still to be read. The brackets of a fold depend only on the length
// and the device, so a float sum has the same bits on every run.
#pragma once

#include <cooperative_groups.h>

#include <psort/backends/cuda/fold_task.hpp>
#include <psort/backends/group/lanes.cuh>
#include <psort/backends/group/scan.hpp>
#include <psort/detail/folding.hpp>
#include <type_traits>

namespace psort::detail::cuda {

// A warp takes this many consecutive rows of 32 elements a round.
template <class T>
inline constexpr u32 fold_rows = larger(smaller(64 / sizeof(T), 16), 1);

PSORT_DEVICE u32 lanes_up_to_own() { return ~0U >> (warp_size - 1 - threadIdx.x % warp_size); }

// All that lies before this warp's stretch, which its last lane gives. Every thread of the grid calls it once a round.
// A round's totals are what came before the round, then each block's; two rounds take turns.
template <class Stretch, class Join>
PSORT_DEVICE Stretch before_warp(const Stretch& own, std::byte* totals, u64 round, const Join& join) {
  const group::whole_block<fold_threads> block;
  Stretch* now = reinterpret_cast<Stretch*>(totals) + round % 2 * (gridDim.x + 1);
  Stretch* next = reinterpret_cast<Stretch*>(totals) + (round + 1) % 2 * (gridDim.x + 1);
  const auto within = group::scan(block, threadIdx.x % warp_size == warp_size - 1 ? own : Stretch{}, join);
  if (threadIdx.x == 0) now[blockIdx.x + 1] = within.total;
  if (gridDim.x > 1) cooperative_groups::this_grid().sync();

  const u32 share = divide_up(blockIdx.x + 1, fold_threads);
  Stretch earlier{};
  for (u32 e = threadIdx.x * share; e < smaller((threadIdx.x + 1) * share, blockIdx.x + 1); ++e) {
    if (e > 0 || round > 0) earlier = join(earlier, now[e]);
  }
  earlier = group::scan(block, earlier, join).total;
  if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x) next[0] = join(earlier, within.total);
  return join(earlier, shuffle(block, within.inclusive, 0));
}

// Calls `work(round, first)` with the first element of this warp's stretch, which may lie past the end.
template <u32 Rows, class Work>
PSORT_DEVICE void for_each_round(u64 length, const Work& work) {
  const u64 own = grid_rank() / warp_size * (warp_size * Rows);
  for (u64 round = 0; round * grid_threads() * Rows < length; ++round) work(round, round * grid_threads() * Rows + own);
}

// Lane r gets the marks of row r of the stretch.
PSORT_DEVICE u32 load_marks(const run_marks& marks, u64 first) {
  const u64 word = first / warp_size + threadIdx.x % warp_size;
  return word * warp_size < marks.length ? marks.heads[word] : 0;
}

// The last element of each run writes its fold.
template <class T, class Operator>
__global__ __launch_bounds__(fold_threads) void fold_marked_runs(run_marks marks, line values, Operator combine) {
  using part = group::stretch<T>;
  using words = group::bundle<group::words_of<T>>;
  constexpr u32 rows = fold_rows<T>;
  if (marks.skipped()) return;
  const group::warp_lanes<warp_size, true> lanes;
  const u32 lane = threadIdx.x % warp_size;
  const auto at = [&](u64 i) {
    return reinterpret_cast<T*>(values.data + static_cast<std::ptrdiff_t>(i) * values.stride);
  };
  const auto value_of = [](const words& given) { return given.template as<T>(); };
  const auto prepend = [&](const T& before, words& own) { own.put(0, static_cast<T>(combine(before, value_of(own)))); };

  for_each_round<rows>(marks.length, [&](u64 round, u64 first) {
    const auto count = static_cast<u32>(smaller(marks.length - smaller(first, marks.length), rows * warp_size));
    const u32 own_marks = load_marks(marks, first);
    words items[rows] = {};
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) {
      if (r * warp_size + lane < count) items[r].put(0, *at(first + r * warp_size + lane));
    }
    u32 heads = 0;
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) {
      const u32 row_marks = lanes.shuffle(own_marks, r);
      const bool exists = r * warp_size + lane < count;
      const u32 reach = exists ? lane + 1 - bit_width((row_marks | 1) & lanes_up_to_own()) : 0;
      PSORT_UNROLL
      for (u32 distance = 1; distance < warp_size; distance *= 2) {
        const words before = shuffle(lanes, items[r], lane - distance);
        if (distance <= reach) prepend(value_of(before), items[r]);
      }
      if (r > 0) {
        const words before = shuffle(lanes, items[r - 1], warp_size - 1);
        if (exists && (row_marks & lanes_up_to_own()) == 0) prepend(value_of(before), items[r]);
      }
      heads += __popc(row_marks);
    }

    // Nothing follows a stretch that is not full.
    const auto own = count == rows * warp_size ? part::of(heads, value_of(items[rows - 1])) : typename part::type{};
    const auto earlier = before_warp(own, marks.totals, round, typename part::template joining<Operator>{combine});
    heads = 0;
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) {
      const u32 row_marks = lanes.shuffle(own_marks, r);
      const u32 tails = __funnelshift_r(row_marks, lanes.shuffle(own_marks, r + 1), 1);
      const u32 index = r * warp_size + lane;
      const u32 begun = heads + __popc(row_marks & lanes_up_to_own());
      if (index < count && ((tails >> lane & 1) != 0 || first + index + 1 == marks.length)) {
        if (begun == 0) prepend(part::value(earlier), items[r]);
        group::store_element(at(part::heads(earlier) + begun - 1), value_of(items[r]));
      }
      heads += __popc(row_marks);
    }
  });
}

// `combine` points to an Operator, or is null if any will do.
template <class Operator>
Operator operator_at([[maybe_unused]] const void* combine) {
  if constexpr (std::is_same_v<Operator, sum> || is_absent<Operator>) {
    return {};
  } else {
    return *static_cast<const Operator*>(combine);
  }
}

template <class T, class Operator>
void launch_fold_runs(const void* combine, const fold_task& task) {
  const auto kernel = fold_marked_runs<T, Operator>;
  const u64 tiles = divide_up(task.marks.length, fold_threads * fold_rows<T>);
  task.launch(kernel, task.launch.together(kernel, tiles, fold_threads), task.marks, task.values,
              operator_at<Operator>(combine));
}

// `differ(i, j)` says whether two keys differ. With `adds`, the marks that are there stay.
template <class Differ>
__global__ void mark_heads(run_marks marks, Differ differ, bool adds) {
  for (u64 i = grid_rank(); i < round_up(marks.length, warp_size); i += grid_threads()) {
    const u32 row = __ballot_sync(~0U, i < marks.length && (i == 0 || differ(i - 1, i)));
    if (i % warp_size == 0) marks.heads[i / warp_size] = adds ? marks.heads[i / warp_size] | row : row;
  }
}

}  // namespace psort::detail::cuda
