// The segmented reduction, which folds each run of equal keys into one value, in place and in one pass.
//
// A bit marks the head, or first element, of each run. Each block draws one tile from a counter:
//
// 1. Each warp reads its part of the tile into shared memory, and each lane folds the runs among its consecutive
// elements.
// 2. A segmented scan across the lanes, the warps and the tiles tells each lane how many runs began before its
//    elements, and the partial fold of the run that is still open there.
// 3. Each lane completes that run, and writes the folds of the runs that end among its elements.
//
// A tile waits only for earlier ones, which have been drawn, so any number of resident blocks makes progress. A result
// never lies after the elements that it came from, and a tile writes only when all earlier ones have been read. So
// nothing is overwritten that is still to be read. How the operations are bracketed depends only on the length, so a
// float sum has the same bits on every run. For segmented scans, see Blelloch, "Prefix sums and their applications"
// (1990).
#pragma once

#include <psort/backends/gpu/block/groups.cuh>
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/reduce/fold_task.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/base/summation.hpp>
#include <type_traits>

namespace psort::detail::gpu {

template <class T>
inline constexpr u32 fold_rows = fold_rows_of(sizeof(T));

// Returns the fold of all rounds up to this one, bracketed in pairs as by fold_in_pairs. The rounds call it in turn.
template <class Partial, class Join>
PSORT_DEVICE Partial join_rounds(Partial* levels, u32 round, Partial total, const Join& join) {
  int k = 0;
  for (; (round >> k & 1) != 0; ++k) total = join(levels[k], total);
  levels[k] = total;
  while (round >> ++k != 0) {
    if ((round >> k & 1) != 0) total = join(levels[k], total);
  }
  return total;
}

// Returns the partial fold of all elements before this thread's. The tiles form rounds of a fixed number. A tile
// publishes its own total, except that the last of a round publishes that of all tiles so far. So a tile needs the last
// total of the previous round and the earlier ones of its own, and a thread waits for each.
template <bool InPairs = false, class Partial, class Join>
PSORT_DEVICE Partial before_thread(const Partial& own, const run_marks& marks, u32 tile, const Join& join) {
  constexpr u32 warps = fold_threads / warp_size;
  PSORT_SHARED(of_warps, Partial[warps]);
  PSORT_SHARED(of_tiles, Partial[warps + 1]);  // With InPairs, the last has the previous rounds.
  const group::warp_lanes<warp_size, true> lanes;
  const u32 lane = lane_rank();
  const u32 warp = thread_rank() / warp_size;
  Partial* totals = reinterpret_cast<Partial*>(marks.totals);
  u32* published = marks.progress + 1;
  const u32 in_round = tile % marks.round;
  const auto publish = [&](const Partial& total) {
    if (thread_rank() + 1 < fold_threads || tile + 1 == grid_blocks()) return;
    totals[tile] = total;
    store_release(published + tile, marks.pass);
  };

  const Partial inclusive = group::scan(lanes, own, join).inclusive;
  if (lane == warp_size - 1) of_warps[warp] = inclusive;
  sync_block();
  Partial in_tile{};
  for (u32 w = 0; w < warp; ++w) in_tile = join(in_tile, of_warps[w]);
  if (in_round + 1 < marks.round) publish(join(in_tile, inclusive));

  Partial earlier{};
  if (warp * warp_size <= in_round) {
    if (const u32 next = tile - in_round + thread_rank(); next > 0 && next <= tile) {
      wait_until(published + next - 1, [&](u32 pass) { return pass == marks.pass; });
      earlier = totals[next - 1];
    }
    if (InPairs && thread_rank() == 0) {
      of_tiles[warps] = earlier;
      earlier = {};
    }
    earlier = group::scan(lanes, earlier, join).inclusive;
    if (lane == warp_size - 1) of_tiles[warp] = earlier;
  }
  sync_block();
  earlier = of_tiles[0];
  for (u32 w = 1; w * warp_size <= in_round; ++w) earlier = join(earlier, of_tiles[w]);
  earlier = join(earlier, in_tile);
  if (in_round + 1 == marks.round && thread_rank() + 1 == fold_threads) {
    const Partial total = join(earlier, inclusive);
    publish(InPairs ? join_rounds(totals + grid_blocks(), tile / marks.round, total, join) : total);
  }
  if constexpr (InPairs) earlier = join(of_tiles[warps], earlier);
  const Partial in_warp = shuffle(lanes, inclusive, lane - 1);
  return lane > 0 ? join(earlier, in_warp) : earlier;
}

// A warp's part of a tile.
template <class T>
struct warp_tile {
  static constexpr u32 rows = fold_rows<T>;
  // Elements too large for shared memory stay in a register of their lane.
  static constexpr bool is_staged = sizeof(T) <= fold_staged_bytes;

  // If no lane has more results than this, it is faster for each to write its own than for the warp to share the
  // writes.
  static constexpr u32 few_kept = 6;

  flat_view array;
  u64 first;
  u32 count;
  bool is_last;
  T* stage;

  PSORT_DEVICE T* address(u64 i) const {
    return reinterpret_cast<T*>(array.data + static_cast<std::ptrdiff_t>(i) * array.stride);
  }
  PSORT_DEVICE T& operator[](u32 i) const { return stage[is_staged ? i : 0]; }

  // A lane works on `rows` consecutive elements, from this one on.
  PSORT_DEVICE static u32 own() { return lane_rank() * rows; }
  PSORT_DEVICE u32 own_count() const { return smaller(count - smaller(own(), count), rows); }

  PSORT_DEVICE void load() const {
    const u32 lane = lane_rank();
    const std::byte* from = reinterpret_cast<const std::byte*>(address(first + lane));
    if constexpr (!is_staged) {
      if (lane < count) store_element(stage, *reinterpret_cast<const T*>(from));
    } else if (count == rows * warp_size) {
      PSORT_UNROLL
      for (u32 r = 0; r < rows; ++r, from += warp_size * array.stride)
        start_copy(stage + lane + r * warp_size, reinterpret_cast<const T*>(from));
    } else {
      PSORT_NO_UNROLL
      for (u32 i = lane; i < count; i += warp_size, from += warp_size * array.stride)
        start_copy(stage + i, reinterpret_cast<const T*>(from));
    }
    finish_copies();
    sync_warp();
  }

  // Writes the first `kept` elements of each lane to the array, from that lane's `place` on. The results of consecutive
  // lanes must be adjacent.
  PSORT_DEVICE void store_fronts(u32 kept, u64 place) const {
    sync_warp();
    if (rows <= few_kept || every_lane(kept <= few_kept)) {
      PSORT_NO_UNROLL
      for (u32 i = 0; i < kept; ++i) store_element(address(place + i), (*this)[own() + i]);
      return;
    }
    const u32 lane = lane_rank();
    std::byte* to = reinterpret_cast<std::byte*>(address(shuffle_from(place, 0) + lane));
    PSORT_UNROLL_BY(8)
    for (u32 source = 0; source < warp_size; ++source) {
      const u32 its_kept = shuffle_from(kept, source);
      const held<T> element(stage[source * rows + smaller(lane, rows - 1)]);
      if (lane < its_kept) store_element(reinterpret_cast<T*>(to), element.value);
      to += its_kept * array.stride;
    }
  }
};

// The grid has a block for each tile, and the block that draws the last leaves the counter at 0.
PSORT_DEVICE u32 draw_tile(const run_marks& marks) {
  PSORT_SHARED(drawn, u32);
  if (thread_rank() == 0) {
    drawn = grid_blocks() > 1 ? atomic_add(marks.progress, 1) : 0;
    if (drawn + 1 == grid_blocks()) *marks.progress = 0;
  }
  sync_block();
  return drawn;
}

// Draws a tile, and calls `work(its number, this warp's part)`. The part may be empty.
template <class T, class Work>
PSORT_DEVICE void with_tile(flat_view array, const run_marks& marks, const Work& work) {
  using tile = warp_tile<T>;
  constexpr u32 each = warp_size * tile::rows;
  struct alignas(16) alignas(T) block_stage {
    std::byte of_warp[fold_threads / warp_size][tile::is_staged ? each * sizeof(T) : 1];
  };
  PSORT_SHARED(stages, block_stage);
  held<T> alone;
  T* stage = tile::is_staged ? reinterpret_cast<T*>(stages.of_warp[thread_rank() / warp_size]) : &alone.value;
  const range active = marks.active_range();
  array.data += static_cast<std::ptrdiff_t>(active.first) * array.stride;
  const u32 drawn = draw_tile(marks);
  const u64 first = (u64{drawn} * (fold_threads / warp_size) + thread_rank() / warp_size) * each;
  const u64 left = larger(active.size(), first) - first;
  const tile own{array, first, static_cast<u32>(smaller(left, each)), left > 0 && left <= each, stage};
  own.load();
  if (const u64 ahead = marks.ahead / sizeof(T); array.stride == sizeof(T) && ahead + each <= left)
    prefetch(own.address(first + ahead), each, lane_rank() == 0);
  work(drawn, own);
}

// Gives lane r the marks of row r of the tile that starts at `first`.
PSORT_DEVICE lane_mask load_marks(const run_marks& marks, const lane_mask* rows, u64 first) {
  const u64 word = first / warp_size + lane_rank();
  return word * warp_size < marks.length ? rows[word] : 0;
}

// Given the marks of the rows, returns the marks of the 32 elements from this lane's first on.
template <class T>
PSORT_DEVICE u32 marks_of_lane(lane_mask row_marks) {
  const u32 own = warp_tile<T>::own();
  const lane_mask low = shuffle_from(row_marks, own / warp_size);
  const lane_mask high = shuffle_from(row_marks, own / warp_size + 1);
  return static_cast<u32>((mask_pair{high} << warp_size | low) >> own % warp_size);
}

// Each lane folds its elements, and leaves the folds of its runs at the front of them until they are written out.
template <class T, class Operator>
PSORT_KERNEL(fold_threads, up_to_blocks(sizeof(T) > 8   ? 1
                                        : sizeof(T) > 4 ? 5
                                                        : 6))
void fold_marked_runs(run_marks marks, flat_view values, Operator combine) {
  using partial = partial_of<T, Operator>;
  using part = group::partial_fold<partial>;
  constexpr bool is_wider = !std::is_same_v<partial, T>;
  if (marks.skipped()) return;
  const u32 lane = lane_rank();
  with_tile<T>(values, marks, [&](u32 tile, const warp_tile<T>& items) {
    lane_mask row_marks = load_marks(marks, marks.heads, items.first);
    // The end counts as the head of one more run.
    if (items.is_last && items.count / warp_size == lane) row_marks |= lane_mask{1} << items.count % warp_size;
    const u32 own = items.own();
    const u32 count = items.own_count();
    const u32 own_marks = marks_of_lane<T>(row_marks);
    const u32 heads = own_marks & ((1U << count) - 1);

    typename part::type last{};
    [[maybe_unused]] float opening = 0;  // The fold up to the lane's first head, which T would round.
    if (count > 0) {
      held<partial> total(converted<partial>(items[own]));
      if constexpr (is_wider) opening = total.value;
      T* front = &items[own];
      u32 later_heads = heads;
      PSORT_UNROLL_BY(6)
      for (u32 i = 1; i < count; ++i) {
        const auto next = converted<partial>(items[own + i]);
        const bool is_head = ((later_heads >>= 1) & 1) != 0;
        store_element(&total.value,
                      is_head ? next : static_cast<partial>(combine(partial(total.value), partial(next))));
        if (is_head) ++front;
        store_element(front, converted<T>(total.value));
        if constexpr (is_wider) opening = front == &items[own] ? total.value : opening;
      }
      last = part::of(count_bits(heads), total.value);
    }
    const auto earlier =
        before_thread<rounding_sum<T, Operator>>(last, marks, tile, typename part::template joining<Operator>{combine});
    const u32 ended = count_bits(own_marks >> 1 & ((1U << count) - 1));
    if (ended > 0 && (heads & 1) == 0) {
      if constexpr (is_wider) {
        store_element(&items[own], converted<T>(part::value(earlier) + opening));
      } else {
        store_element(&items[own], static_cast<T>(combine(part::value(earlier), T(items[own]))));
      }
    }
    PSORT_ASSERT(ended == 0 || part::heads(earlier) + (heads & 1) + ended - 1 <= items.first + own + count);
    items.store_fronts(ended, part::heads(earlier) + (heads & 1) - 1);
  });
}

// `combine` points to an Operator. It may be null if the operator has no state.
template <class Operator>
Operator operator_at([[maybe_unused]] const void* combine) {
  if constexpr (std::is_same_v<Operator, sum> || is_absent<Operator>) {
    return {};
  } else {
    return *static_cast<const Operator*>(combine);
  }
}

// Folds the runs of one component of the values, and leaves the results at the front of the array.
template <class T, class Operator>
void launch_fold_runs(const void* combine, const launcher& launch, const run_marks& marks, const flat_view& values) {
  launch(fold_marked_runs<T, Operator>, {fold_tiles(marks.length, sizeof(T)), fold_threads}, marks, values,
         operator_at<Operator>(combine));
}

// Marks the head of each run. `differ(i, j)` says whether two keys differ. If `adds`, the existing marks stay, and
// their keys are not compared.
template <class Differ>
PSORT_KERNEL(256)
void mark_heads(run_marks marks, Differ differ, bool adds) {
  const range active = marks.skipped() ? range{0, 0} : marks.active_range();
  const u64 length = active.size();
  const lane_mask* given = adds ? marks.heads : marks.starts;
  for (u64 i = grid_rank(); i < round_up(length, warp_size); i += grid_threads()) {
    const bool is_marked = i == 0 || (given != nullptr && (given[i / warp_size] >> i % warp_size & 1) != 0);
    const lane_mask row = ballot(i < length && (is_marked || differ(active.first + i - 1, active.first + i)));
    if (i % warp_size == 0) marks.heads[i / warp_size] = row;
  }
}

}  // namespace psort::detail::gpu
