// The steps of the split sort between sorting the outliers and merging: find the place in the output of each outlier
// and each bin, save the outliers' elements if the merge will overwrite them, and describe the tiles of the merge in
// the order in which they run.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/merge/split/kept.cuh>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu::split_sort {
namespace {

constexpr u32 threads = 256;

template <class Word>
PSORT_DEVICE bool precedes(Word other, u32 position, Word code, u32 source) {
  return other < code || (other == code && position <= source);
}

// partition_point by a warp whose lanes' answers ascend, all in one range. `predicate_of(lane)` gives that lane's
// predicate. Each half of the warp first narrows down the answer of one outer lane, with a probe in each of its lanes.
template <class Predicates>
PSORT_DEVICE u32 search_together(u32 low, u32 high, Predicates predicate_of) {
  constexpr u32 half = warp_size / 2;
  const u32 side = lane_rank() / half;
  const auto is_before = predicate_of(side * (warp_size - 1));
  for (u32 step = high - low; step > half;) {
    step = divide_up(step, half);
    const u32 probe = low + lane_rank() % half * step;
    const u32 before = count_bits(ballot(probe < high && is_before(probe)) >> side * half & lanes_below(half));
    high = smaller(high, low + before * step);
    if (before > 0) low += (before - 1) * step + 1;
  }
  low = shuffle_from(low, 0);
  high = shuffle_from(high, warp_size - 1);
  return partition_point(low, high, predicate_of(lane_rank()));
}

// How many kept keys go before an outlier. Of equal keys, the one that was first in the input goes first. The outliers
// of the warp ascend.
template <class Word>
PSORT_DEVICE u32 count_kept_before(const state& given, Word code, u32 source) {
  const auto* floors = static_cast<const Word*>(given.floors);
  const auto starts_before = [&](u32 lane) {
    return [floors, its_code = shuffle_from(code, lane), its_source = shuffle_from(source, lane)](u32 r) {
      return precedes(floors[r], r * row_length, its_code, its_source);
    };
  };
  const u32 row = search_together(1U, given.rows(), starts_before) - 1;
  const row_marks marks = given.marks[row];
  const auto kept_up_to = [&](u32 i) { return marks.kept & ~0U >> (row_length - 1 - i); };
  const u32 end = partition_point(0U, row_length, [&](u32 i) {
    const u32 position = row * row_length + bit_width(kept_up_to(i)) - 1;
    return kept_up_to(i) == 0 || precedes(given.code_at<Word>(position), position, code, source);
  });
  return marks.kept_before + (end > 0 ? count_bits(kept_up_to(end - 1)) : 0);
}

// A bin starts after all outliers and kept keys of the bins before it. The last warps take the first bins, since the
// first warps have outliers to place.
template <class Word>
PSORT_DEVICE void write_starts(const state& given, u32 outliers) {
  const auto* keys = static_cast<const Word*>(given.outlier_keys);
  for (u64 first = grid_threads() - warp_size - (grid_rank() - lane_rank()); first <= given.bins;
       first += grid_threads()) {
    const u64 bin = first + lane_rank();
    const auto previous = static_cast<Word>(smaller(larger(bin, 1), given.bin_limit()) - 1);
    u32 before = search_together(0U, outliers, [&](u32 lane) {
      return [keys, highest = shuffle_from(previous, lane)](u32 r) { return keys[r] <= highest; };
    });
    before += count_kept_before(given, given.coder<Word>().encode_integer(previous), ~0U);
    if (bin <= given.bins) given.starts.store(bin, bin == 0 ? 0 : before);
  }
}

// An odd number of 8-byte words spreads a column of rows over the banks of shared memory.
PSORT_FUNCTION u32 staged_pitch(const merge_pass& pass) { return pass.in_place ? (pass.saved_pitch / 8 | 1) * 8 : 0; }

// The rows are saved in the order of the input, in which neighbours share memory sectors, and the places are searched
// in sorted order, in which neighbours share their probes. A warp searches while its rows are on their way.
template <class Word>
PSORT_KERNEL(threads, up_to_blocks(8))
void place_kernel(PSORT_GRID_CONSTANT state given, PSORT_GRID_CONSTANT merge_pass pass) {
  await_previous_kernel();
  if (given.decided->route != route::merge) return;
  const u32 outliers = given.decided->outliers;
  for (auto r = static_cast<u32>(grid_rank()); r - lane_rank() < outliers; r += static_cast<u32>(grid_threads())) {
    if (pass.in_place && r < outliers) {
      const u32 source = given.listed_sources[r];
      for_each_field(pass.table, [&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
        const auto* from = reinterpret_cast<const Unit*>(field.place.shifted_address<true>(source));
        Unit* to = shared_at<Unit>(thread_rank() * staged_pitch(pass) + field.offset);
        PSORT_NO_UNROLL
        for (u32 u = 0; u < field.units; ++u) start_copy(to + u, from + u);
      });
    }
    if (pass.number == 0) {
      const u32 own = smaller(r, outliers - 1);
      const u32 source = given.listed_sources[given.outlier_numbers[own]];
      const Word code = given.coder<Word>().encode(static_cast<const Word*>(given.outlier_keys)[own]);
      const u32 place = r + count_kept_before(given, code, source);
      if (r < outliers) {
        given.outlier_sources[r] = source;
        given.outlier_places[r] = place;
      }
    }
    if (!pass.in_place) continue;
    finish_copies();
    sync_warp();
    const divider words(pass.saved_pitch / sizeof(u32));
    const u32 first = r - lane_rank();
    const u32* staged = shared_at<u32>((thread_rank() - lane_rank()) * staged_pitch(pass));
    u32* saved = in_global<u32>(pass.saved + u64{first} * pass.saved_pitch);
    for (u32 i = lane_rank(); i < smaller(outliers - first, warp_size) * words.divisor; i += warp_size)
      saved[i] = staged[i + words.quotient(i) * (staged_pitch(pass) / 4 - words.divisor)];
    sync_warp();
  }
  if (pass.number == 0 && given.starts.exists()) write_starts<Word>(given, outliers);
}

// In place, a tile must not be written before the tiles that read it have. Kept elements stay in order, so at each
// boundary between tiles they all cross in one direction. Where they move down, the lower tile must run first, and
// where they move up, the upper. So the schedule lists the tiles from which nothing moves up in ascending order, and
// then the others in descending order. Into other arrays all ascend, which finds more outliers in L2.
//
// A thread takes a boundary and the tile after it; a block's last thread has no tile.
PSORT_KERNEL(schedule_threads)
void schedule_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  PSORT_SHARED(ends, u32[schedule_threads][2]);
  PSORT_SHARED(sums, u32[2][schedule_threads / warp_size]);
  PSORT_SHARED(block, u32);
  if (given.decided->route != route::merge) return;
  if (thread_rank() == 0) block = atomic_add(given.tickets, 1);
  sync_block();
  const u32 t = block * (schedule_threads - 1) + thread_rank();
  const u32 first = smaller(t * given.merge_length, given.count);
  const u32 outliers = given.decided->outliers;
  const u32 outlier = search_together(0U, outliers, [&](u32 lane) {
    return [&, its_first = shuffle_from(first, lane)](u32 r) { return given.outlier_places[r] < its_first; };
  });
  // A kept key stands no further on than its rank plus all outliers.
  const u32 rank = first - outlier;
  const u32 last_row = smaller((shuffle_from(rank, warp_size - 1) + outliers) / row_length + 1, given.rows());
  const u32 next_row = search_together(shuffle_from(rank, 0) / row_length, last_row,
                                       [&](u32 lane) { return starts_by(given, shuffle_from(rank, lane)); });
  const u32 source = rank + outliers == given.count ? given.count : position_of_kept(given, rank, next_row);
  ends[thread_rank()][0] = outlier;
  ends[thread_rank()][1] = source;
  sync_block();

  const bool has_tile = thread_rank() + 1 < schedule_threads && t < given.merge_tiles;
  const u32* end = ends[thread_rank() + (has_tile ? 1 : 0)];
  const bool moves_up = given.any_in_place && has_tile && end[1] < smaller(first + given.merge_length, given.count);
  u32 earlier_up = block_exclusive_sum(moves_up ? 1U : 0U, sums[0]);
  u32* of_blocks = given.block_shifts;  // The count plus 1. Blocks with earlier tickets are running, or done.
  if (thread_rank() + 1 == schedule_threads) store_relaxed(of_blocks + block, earlier_up + 1);
  u32 in_earlier_blocks = 0;
  for (u32 b = thread_rank(); b < block; b += schedule_threads)
    in_earlier_blocks += wait_until(of_blocks + b, [](u32 count) { return count > 0; }) - 1;
  earlier_up += block_sum(in_earlier_blocks, sums[1]);
  if (!has_tile) return;
  // A long run of outliers may follow the tile's last kept element.
  const u32 end_rank = smaller(first + given.merge_length, given.count) - end[0];
  u32 last = end[1];
  if (last - source > 4 * given.merge_length) {
    const u32 row_after = partition_point(next_row, given.rows(), starts_by(given, end_rank - 1));
    last = position_of_kept(given, end_rank - 1, row_after) + 1;
  }
  given.schedule[moves_up ? given.merge_tiles - 1 - earlier_up : t - earlier_up] = {
      first, {outlier, end[0]}, {source, last}};
  for (u32 read = source / given.merge_length; source < last && read * given.merge_length < last; ++read) {
    if (read != t) atomic_add(&given.tile_readers[read].expected, 1);
  }
}

}  // namespace

template <class Word>
void place_and_save(const launcher& launch, const state& given, const merge_pass& pass) {
  const u64 blocks = smaller(divide_up(given.capacity + given.bins, threads), 8 * launch.device->processors);
  // An early start would leave L1, on which the searches depend, as small as the kernel before has made it.
  launch(place_kernel<Word>, {blocks, threads, threads * staged_pitch(pass)}, given, pass);
}

template void place_and_save<u32>(const launcher&, const state&, const merge_pass&);
template void place_and_save<u64>(const launcher&, const state&, const merge_pass&);

void schedule(const launcher& launch, const state& given) {
  launch.chained(schedule_kernel, {divide_up(given.merge_tiles, schedule_threads - 1), schedule_threads}, given);
}

}  // namespace psort::detail::gpu::split_sort
