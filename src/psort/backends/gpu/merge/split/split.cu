// The second step of the split sort: mark a subsequence of the keys that is in order, and list all others.
//
// A key is kept if it equals the envelope, the running maximum of the keys that look plausible, so the kept keys cannot
// descend. One implausible key in the envelope would turn all keys up to its true place into outliers. Two filters make
// that rare, and bound the harm:
//
// - A plausible key is above at most one of the next few keys.
// - It lies between the fences of its tile. Fences are the tiles' medians, made to ascend.
//
// Only speed rests on the filters. In sorted input every key passes them.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/merge/split/state.hpp>

namespace psort::detail::gpu::split_sort {
namespace {

constexpr u32 look_ahead = 6;
constexpr u32 warps = split_threads / warp_size;

// The largest value of the earlier threads, or 0. It holds one barrier.
template <class Word>
PSORT_DEVICE Word exclusive_max(Word value, Word (&slots)[warps]) {
  PSORT_UNROLL
  for (u32 distance = 1; distance < warp_size; distance *= 2) value = larger(value, shuffle_up(value, distance));
  if (lane_rank() == warp_size - 1) slots[thread_rank() / warp_size] = value;
  value = shuffle_up(value, 1);
  if (lane_rank() == 0) value = 0;
  sync_block();
  for (u32 w = 0; w < thread_rank() / warp_size; ++w) value = larger(value, slots[w]);
  return value;
}

// The tiles form as many groups as a block has threads. Every block finds the same fences for the groups: their first
// medians, without those that contradict many others. A stretch of disorder then spoils only the groups that it
// touches.
template <class Word>
struct fences {
  Word of_groups[split_threads + 1];
  Word slots[warps];
  u32 sums[warps];

  PSORT_DEVICE static u32 group_tiles(const state& given) { return divide_up(given.tiles(), split_threads); }

  PSORT_DEVICE void find(const state& given) {
    const u32 first = thread_rank() * group_tiles(given);
    const Word own = first < given.tiles() ? static_cast<const Word*>(given.medians)[first] : ~Word{0};
    of_groups[thread_rank()] = own;
    sync_block();
    u32 inversions = 0;
    for (u32 g = 0; g < split_threads; ++g)
      inversions += (g < thread_rank() ? of_groups[g] > own : of_groups[g] < own) ? 1 : 0;
    const u32 mean = block_sum(inversions, sums) / divide_up(given.tiles(), group_tiles(given));
    const Word trusted = inversions <= 2 * mean + 2 ? own : 0;
    of_groups[thread_rank()] = larger(exclusive_max(trusted, slots), trusted);
    if (thread_rank() == 0) of_groups[split_threads] = ~Word{0};
    sync_block();
  }

  // The fence before tile t, from the one before that.
  PSORT_DEVICE Word next(const state& given, Word previous, u32 t) const {
    if (t >= given.tiles()) return ~Word{0};
    const u32 group = t / group_tiles(given);
    if (t == group * group_tiles(given)) return of_groups[group];
    const Word median = static_cast<const Word*>(given.medians)[t];
    return median <= of_groups[group + 1] ? larger(previous, median) : previous;
  }

  // The same from nothing, by a warp.
  PSORT_DEVICE Word before(const state& given, u32 t) const {
    Word fence = 0;
    for (u32 u = t - t % group_tiles(given) + lane_rank(); u <= t; u += warp_size) fence = next(given, fence, u);
    return warp_max(fence);
  }
};

// A word of padding after each row keeps the threads in different banks.
template <class Word>
struct staged_tile {
  Word keys[(split_threads + 1) * (row_length + 1)];

  PSORT_DEVICE void load(const Word* from, u32 count) {
    Word* own = keys + thread_rank() + thread_rank() / row_length;
    from += thread_rank();
    if (count == tile_length) {
      PSORT_UNROLL
      for (u32 i = 0; i < tile_length; i += split_threads) start_copy(own + i + i / row_length, from + i);
    } else {
      PSORT_NO_UNROLL
      for (u32 i = 0; i + thread_rank() < count; i += split_threads) start_copy(own + i + i / row_length, from + i);
    }
    finish_copies();
    sync_block();
  }

  // This thread's row and the start of the next. What lies past the `left` keys of the tile counts as the highest.
  PSORT_DEVICE void read(const codec<Word>& coder, int left, Word (&codes)[row_length + look_ahead]) const {
    const Word* own = keys + thread_rank() * (row_length + 1);
    PSORT_UNROLL
    for (u32 i = 0; i < row_length + look_ahead; ++i) codes[i] = own[i + i / row_length];
    if (coder.is_float()) {
      PSORT_UNROLL
      for (Word& code : codes) code = coder.encode_float(code);
    } else {
      PSORT_UNROLL
      for (Word& code : codes) code = coder.encode_integer(code);
    }
    if (left >= static_cast<int>(row_length + look_ahead)) return;
    PSORT_UNROLL
    for (int i = 0; i < static_cast<int>(row_length + look_ahead); ++i) codes[i] = i < left ? codes[i] : ~Word{0};
  }
};

// Of `look_ahead` codes. Neighbouring calls share the comparisons within the pairs.
template <class Word>
PSORT_DEVICE Word second_lowest(const Word* codes) {
  const Word a = smaller(codes[0], codes[1]);
  const Word b = smaller(codes[2], codes[3]);
  const Word c = smaller(codes[4], codes[5]);
  const Word of_higher =
      smaller(smaller(larger(codes[0], codes[1]), larger(codes[2], codes[3])), larger(codes[4], codes[5]));
  return smaller(of_higher, larger(smaller(a, b), smaller(larger(a, b), c)));
}

PSORT_DEVICE u32 keys_of_row(int left) { return left <= 0 ? 0 : ~0U >> (row_length - smaller(left, row_length)); }

template <class Word>
PSORT_KERNEL(split_threads, split_blocks(sizeof(Word)))
void mark_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  PSORT_SHARED(stage, staged_tile<Word>);
  PSORT_SHARED(fence, fences<Word>);
  if (blocks_all({&given.decided->route, {}, route::split})) return;
  const u32 first_tile = block_index() * given.tiles_per_block;
  const u32 last_tile = smaller(first_tile + given.tiles_per_block, given.tiles());
  const auto* keys = static_cast<const Word*>(given.keys);
  const auto length_of = [&](u32 t) { return smaller(given.count - t * tile_length, tile_length); };
  prefetch(keys + first_tile * tile_length, length_of(first_tile));
  fence.find(given);
  Word high = fence.before(given, first_tile);
  u32 outliers = 0;
  for (u32 t = first_tile; t < last_tile; ++t) {
    const Word low = high;
    high = fence.next(given, low, t + 1);
    PSORT_ASSERT(low <= high);
    const auto left = static_cast<int>(length_of(t) - thread_rank() * row_length);
    stage.load(keys + t * tile_length, length_of(t));
    if (t + 1 < last_tile) prefetch(keys + (t + 1) * tile_length, length_of(t + 1));
    Word codes[row_length + look_ahead];
    stage.read(given.coder<Word>(), left, codes);

    if (given.starts.exists()) {
      Word highest = 0;
      PSORT_UNROLL
      for (int i = 0; i < static_cast<int>(row_length); ++i)
        highest = larger(highest, i < left ? given.coder<Word>().decode_integer(codes[i]) : 0);
      if (highest >= given.bin_limit()) given.decided->turn_to(given.decided->after_split);
    }

    // The envelope of this row alone, and the keys that are on it. Those below the earlier rows' then drop out.
    Word envelope = low;
    u32 kept = 0;
    PSORT_UNROLL
    for (u32 i = 0; i < row_length; ++i) {
      if (codes[i] <= smaller(second_lowest(codes + i + 1), high)) envelope = larger(envelope, codes[i]);
      if (codes[i] == envelope) kept |= 1U << i;
    }
    const Word floor = larger(exclusive_max(envelope, fence.slots), low);
    PSORT_UNROLL
    for (u32 i = 0; i < row_length; ++i) {
      if (codes[i] < floor) kept &= ~(1U << i);
    }
    if (left <= 0) continue;
    const u32 row = t * split_threads + thread_rank();
    given.marks[row] = {kept & keys_of_row(left), 0};
    static_cast<Word*>(given.floors)[row] = floor;
    outliers += count_bits(~kept & keys_of_row(left));
  }
  outliers = block_sum(outliers, fence.sums);
  if (thread_rank() == 0) given.block_outliers[block_index()] = outliers;
}

// By one thread: settles the route, and hands the outliers to their sort.
PSORT_DEVICE void choose_merge(const state& given, const sample_sort::work_lists& lists, u32 outliers) {
  store_relaxed(&given.decided->route, outliers == 0 && given.only_in_place ? route::sorted : route::merge);
  given.decided->outliers = outliers;
  if (lists.counts == nullptr) return;
  *lists.counts = {};
  if (outliers > lists.capacity) {
    lists.add_subarray(0, 0, outliers);
  } else if (outliers > 0) {
    lists.leaves[lists.counts->leaves.length++] = sample_sort::short_range::of(0, outliers);
  }
}

// The same blocks list the outliers of the same tiles, if there is room for all.
template <class Word>
PSORT_KERNEL(split_threads)
void list_kernel(PSORT_GRID_CONSTANT state given, sample_sort::work_lists lists) {
  await_previous_kernel();
  constexpr u32 batch = 8;  // Loads in flight.
  PSORT_SHARED(sums, u32[3][warps]);
  PSORT_SHARED(listed, u16[tile_length]);
  if (blocks_all({&given.decided->route, {}, route::split | route::sorted | route::merge})) return;
  u32 next = 0;
  u32 all = 0;
  for (u32 b = thread_rank(); b < grid_blocks(); b += split_threads) {
    all += given.block_outliers[b];
    next += b < block_index() ? given.block_outliers[b] : 0;
  }
  all = block_sum(all, sums[0]);
  next = block_sum(next, sums[1]);
  if (all > given.capacity) return given.decided->turn_to(given.decided->after_split);
  if (grid_rank() == 0) choose_merge(given, lists, all);
  if (all == 0 && given.only_in_place) return;

  const u32 first_tile = block_index() * given.tiles_per_block;
  const auto kept_in = [&](u32 t) {
    return given.marks[smaller(t * split_threads + thread_rank(), given.rows() - 1)].kept;
  };
  u32 kept = kept_in(first_tile);
  for (u32 t = first_tile; t < smaller(first_tile + given.tiles_per_block, given.tiles()); ++t) {
    const u32 row = t * split_threads + thread_rank();
    const auto left = static_cast<int>(given.count - row * row_length);
    u32 own = ~kept & keys_of_row(left);
    kept = kept_in(t + 1);
    u32 place = block_exclusive_sum(count_bits(own), sums[2]);
    if (left > 0) given.marks[row].kept_before = row * row_length - (next + place);
    for (; own != 0; own &= own - 1) listed[place++] = static_cast<u16>(thread_rank() * row_length + lowest_bit(own));
    u32 count = 0;
    for (const u32 of_warp : sums[2]) count += of_warp;
    sync_block();
    PSORT_NO_UNROLL
    for (u32 first = thread_rank(); first < count; first += batch * split_threads) {
      Word keys[batch];
      const auto source = [&](u32 k) {
        return t * tile_length + listed[smaller(first + k * split_threads, count - 1)];
      };
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) keys[k] = static_cast<const Word*>(given.keys)[source(k)];
      PSORT_UNROLL
      for (u32 k = 0; k < batch && first + k * split_threads < count; ++k) {
        static_cast<Word*>(given.outlier_keys)[next + first + k * split_threads] = keys[k];
        given.listed_sources[next + first + k * split_threads] = source(k);
      }
    }
    next += count;
  }
}

}  // namespace

template <class Word>
void mark(const launcher& launch, const state& given) {
  launch.chained(mark_kernel<Word>, given.split_shape(), given);
}

template <class Word>
void list_outliers(const launcher& launch, const state& given, const sample_sort::work_lists& outliers) {
  launch.chained(list_kernel<Word>, given.split_shape(), given, outliers);
}

template void mark<u32>(const launcher&, const state&);
template void mark<u64>(const launcher&, const state&);
template void list_outliers<u32>(const launcher&, const state&, const sample_sort::work_lists&);
template void list_outliers<u64>(const launcher&, const state&, const sample_sort::work_lists&);

}  // namespace psort::detail::gpu::split_sort
