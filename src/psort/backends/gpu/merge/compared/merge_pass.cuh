// A pass that merges up to eight runs into one. Its first kernel cuts the runs into pieces, and its second merges each
// piece in shared memory.
//
// The cuts come from regular sampling (Shi and Schaeffer, "Parallel sorting by regular sampling", 1992). Each sample
// finds its rank among the samples of its group. The sample whose rank is that of a boundary between tiles is the
// splitter for that boundary. Its place in another run lies between two samples of that run, so a piece is longer than
// a tile by less than a spacing for each such run.
//
// A comparator that is no strict weak order may give a boundary no splitter, or several. The cuts can then be anything,
// but the blocks on both sides of a boundary read the same ones. So if each block finds that its own cuts ascend and
// that its piece fits, the pieces hold each item once.
#pragma once

#include <psort/backends/gpu/merge/compared/block_merge.cuh>
#include <psort/backends/gpu/merge/compared/search.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu::merge_sort {

inline constexpr u32 cutting_threads = 128;

// A sample that divides a group, and for each other run the first sample that does not go before it.
struct splitter {
  u32 sample;
  u32 boundary;
  u32 next_samples[most_runs - 1];
};

// Where a sample stands in this pass.
template <u32 Spacing>
struct sample_place {
  u64 position;
  u32 tile;
  boundary crossed;
  run_group group;
  u32 run;

  PSORT_DEVICE sample_place(const plan& work, pass current, u32 sample)
      : position(u64{sample} * Spacing),
        tile(sample / (work.tile / Spacing)),
        crossed(crossing_at(work, tile, position)),
        group(work, crossed, current, tile),
        run((tile - crossed.first_tile) >> current.level & (current.runs() - 1)) {}
};

// Ranks a sample among those of its group, and returns whether it is a splitter.
template <u32 Spacing, class Source>
PSORT_DEVICE bool rank_sample(const Source& source, const plan& work, pass current, splitter& own) {
  constexpr u32 others = most_runs - 1;
  const sample_place<Spacing> place(work, current, own.sample);
  if (!takes_part(work, place.crossed, current)) return false;
  const u32 tile_samples = work.tile / Spacing;
  const u32 run_samples = tile_samples << current.level;
  const auto origin = static_cast<u32>(place.group.origin / Spacing);
  const auto begin = static_cast<u32>(divide_up(place.group.all.first, Spacing));
  const auto end = static_cast<u32>(divide_up(place.group.all.last, Spacing));

  u32 first[others];
  u32 last[others];
  u32 found[others];
  PSORT_UNROLL
  for (u32 k = 0; k < others; ++k) {
    const u32 start = origin + (k < place.run ? k : k + 1) * run_samples;
    first[k] = larger(start, begin);
    last[k] = smaller(start + run_samples, end);
  }
  count_preceding(source, in_global<const typename Source::item>(work.samples), own.sample, first, last, run_samples,
                  found);
  u32 rank = begin + (own.sample - larger(origin + place.run * run_samples, begin));
  PSORT_UNROLL
  for (u32 k = 0; k < others; ++k) {
    rank += found[k];
    own.next_samples[k] = first[k] + found[k];
  }
  own.boundary = rank / tile_samples;
  return rank % tile_samples == 0 && u64{rank} * Spacing > place.group.all.first;
}

// Returns the position of the first item of a run that does not go before a splitter.
template <u32 Spacing, class Source>
PSORT_DEVICE u64 cut_run(const Source& source, const plan& work, pass current, const splitter& chosen, u32 run) {
  using item = typename Source::item;
  const sample_place<Spacing> place(work, current, chosen.sample);
  if (run == place.run) return place.position;
  const bool is_earlier = run < place.run;
  const range all{place.group.start(run), place.group.start(run + 1)};
  const u64 next = u64{chosen.next_samples[is_earlier ? run : run - 1]} * Spacing;
  const u64 high = smaller(next, all.last);
  const u64 low = next < all.first + Spacing ? all.first : smaller(next - Spacing + 1, high);
  const item* items = items_with<const item>(work, passes_from(place.crossed, current.bit()));
  const item key = items[place.position];
  return low + partition_point(u32{0}, static_cast<u32>(high - low),
                               [&](u32 i) { return goes_before(source, item(items[low + i]), key, is_earlier); });
}

// A thread for each sample, and then one for each run of each splitter among them.
template <class Source, u32 Spacing>
PSORT_KERNEL(cutting_threads)
void cut_runs(Source source, guard allowed, plan work, pass current) {
  await_previous_kernel();
  PSORT_SHARED(splitters, splitter[cutting_threads]);
  PSORT_SHARED(count, u32);
  if (allowed.blocks()) return;
  if (thread_rank() == 0) count = 0;
  sync_block();
  splitter own{block_index() * cutting_threads + thread_rank(), 0, {}};
  if (u64{own.sample} * Spacing < work.count && rank_sample<Spacing>(source, work, current, own)) {
    splitters[atomic_add(&count, 1)] = own;
  }
  sync_block();
  PSORT_NO_UNROLL
  for (u32 i = thread_rank(); i < count * most_runs; i += cutting_threads) {
    const splitter& chosen = splitters[i / most_runs];
    work.cuts[u64{chosen.boundary} * most_runs + i % most_runs] =
        cut_run<Spacing>(source, work, current, chosen, i % most_runs);
  }
}

// The part of each run that a block merges.
struct run_parts {
  u64 places[most_runs];
  u32 starts[most_runs + 1];  // In shared memory.
  u64 output;
  bool is_sound;

  // The first warp reads and checks the cuts at the two boundaries of the block's tile, with a lane for each run.
  PSORT_DEVICE void find(const plan& work, const run_group& group, u32 capacity) {
    const u32 k = lane_rank();
    const u64 origin = u64{block_index()} * work.tile;
    const range run{group.start(k), group.start(k + 1)};
    range part = run;
    if (k < most_runs) {
      if (origin > group.all.first) part.first = work.cuts[u64{block_index()} * most_runs + k];
      if (origin + work.tile < group.all.last) part.last = work.cuts[u64{block_index() + 1} * most_runs + k];
    }
    const bool ascends = every_lane(run.first <= part.first && part.first <= part.last && part.last <= run.last);
    const auto count = static_cast<u32>(smaller(part.size(), capacity + 1));
    const u32 end = warp_inclusive_sum(count);
    const u64 preceding = warp_sum(part.first - run.first);
    if (k <= most_runs) starts[k] = end - count;
    if (k < most_runs) places[k] = part.first;
    if (k == most_runs) {
      output = group.all.first + preceding;
      is_sound = ascends && end <= capacity;
    }
  }

  // Calls `load(team, part)` for the part of each run, with a team of its own if there are enough warps.
  template <u32 Threads, class Load>
  PSORT_DEVICE void share_out(pass current, u32 passes_left, const Load& load) const {
    static_assert(is_power_of_two(Threads));
    const warp_team all = all_warps<Threads>();
    const u32 levels = current.next_level - current.level;
    PSORT_NO_UNROLL
    for (u32 k = all.rank & (current.runs() - 1); k < current.runs(); k += all.size) {
      load({all.rank >> levels, larger(all.size >> levels, 1)},
           {starts[k], starts[k + 1] - starts[k], places[k], passes_left});
    }
  }
};

// A block for each tile.
template <class Source, u32 Threads, u32 Items, u32 Spacing, u32 Blocks, bool HasPayload>
PSORT_KERNEL(Threads, up_to_blocks(Blocks, Threads))
void merge_pieces(Source source, guard allowed, plan work, pass current) {
  using item = typename Source::item;
  await_previous_kernel();
  PSORT_SHARED(tile, shared_tile<item, Threads, Items, HasPayload>);
  PSORT_SHARED(parts_at, run_parts[2]);
  PSORT_SHARED(passes_at, u32[2]);
  if (allowed.blocks()) return;
  if (const u32 side = thread_rank() / warp_size; side < 2) {
    const boundary crossed = crossing(work, block_index(), side);
    const bool has_work = takes_part(work, crossed, current);
    if (has_work) {
      parts_at[side].find(work, run_group(work, crossed, current, block_index()),
                          (Threads - (most_runs / 2 - 1)) * Items);
    }
    if (lane_rank() == most_runs) {
      const bool fails = has_work && !parts_at[side].is_sound;
      if (fails) atomic_or(failed_pass_of(work, crossed), current.bit());
      passes_at[side] = has_work && !fails ? passes_from(crossed, current.bit()) : 0;
    }
  }
  sync_block();

  const u32 runs = current.runs();
  PSORT_NO_UNROLL
  for (u32 side = 0; side < 2; ++side) {
    const u32 passes = passes_at[side];
    if (passes == 0) continue;
    if (side == 1 && passes_at[0] != 0) sync_block();
    const run_parts& parts = parts_at[side];
    const u32* starts = parts.starts;
    parts.share_out<Threads>(current, passes, [&](warp_team team, const piece& part) {
      start_copies(team, tile.items + part.first, items_with<const item>(work, passes) + part.place, part.count);
    });
    if constexpr (HasPayload) {
      PSORT_UNROLL
      for (u32 i = 0; i < Items; ++i)
        tile.origins[i * Threads + thread_rank()] = static_cast<u16>(i * Threads + thread_rank());
    }
    finish_copies();
    sync_block();

    PSORT_NO_UNROLL
    for (u32 width = 1; width < runs; width *= 2) {
      // Pair j begins at thread starts / Items + j, which leaves each pair enough threads for its items.
      u32 left = 0;
      u32 leader = 0;
      PSORT_NO_UNROLL
      for (u32 k = 2 * width, j = 1; k < runs; k += 2 * width, ++j) {
        if (const u32 thread = starts[k] / Items + j; thread <= thread_rank()) {
          left = k;
          leader = thread;
        }
      }
      const u32 first = starts[left];
      const u32 middle = starts[left + width];
      const u32 last = starts[left + 2 * width];
      const u32 longest_step = (1U << bit_width(smaller(middle - first, last - middle) / Items)) / 2 * Items;
      tile.merge(source, first, middle, last, thread_rank() - leader, longest_step);
    }

    const piece merged{0, starts[runs], parts.output, passes - 1};
    tile.template write_items<Spacing>(work, merged);
    if constexpr (HasPayload) {
      PSORT_NO_UNROLL
      for (u32 word = 0; word < work.payload_words; ++word) {
        sync_block();
        parts.share_out<Threads>(current, passes, [&](warp_team team, const piece& part) {
          tile.start_loading_words(team, work, word, part);
        });
        finish_copies();
        sync_block();
        tile.write_words(work, word, merged);
      }
    }
  }
}

}  // namespace psort::detail::gpu::merge_sort
