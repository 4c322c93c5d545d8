// Sorts and sums short segments of integer keys in one pass, where a sort, a compaction and a reduction would move the
// data three times. A block draws a tile, and owns the segments that begin in it:
//
// 1. Each key counts the keys of its segment that go before it. That gives the order, which stays in shared memory.
// 2. The heads of the runs are marked, and a scan across the tiles gives their places (segmented_reduce.cuh).
// 3. The thread of each head sums its run from left to right, and writes the key and the sum.
//
// As in the segmented reduction, a tile writes only when all earlier ones have been read, and never past its own end.
#include <psort/backends/gpu/fold/segmented_reduce.cuh>

#include "fold/kernels.hpp"
#include "plain_keys.cuh"

namespace psort::detail::gpu {
namespace {

constexpr u32 window = short_rows_tile + longest_short_row;
constexpr u32 items = window / fold_threads;
constexpr u32 warp_items = items * warp_size;

// A bit for each position of a window, and for its end. The searches need a bit within 64 positions.
struct window_bits {
  u64 words[window / 64 + 1];

  PSORT_DEVICE u32 last_up_to(u32 i) const {
    const u64 own = words[i / 64] << (63 - i % 64);
    return own != 0 ? i + bit_width(own) - 64 : i / 64 * 64 + bit_width(words[i / 64 - 1]) - 65;
  }
  PSORT_DEVICE u32 first_from(u32 i) const {
    const auto lowest = [](u64 bits) { return bit_width(bits & (0 - bits)) - 1; };
    const u64 own = words[i / 64] >> i % 64;
    return own != 0 ? i + lowest(own) : i / 64 * 64 + 64 + lowest(words[i / 64 + 1]);
  }
};

template <class Word>
struct short_rows_storage {
  u64 values[window];
  Word codes[window];
  u16 order[window];
  window_bits starts;
  window_bits heads;
};

template <class T>
PSORT_DEVICE void start_loading(u64* shared, const std::byte* array, u64 first, u32 count) {
  PSORT_UNROLL
  for (u32 i = thread_rank(); i < thread_rank() + window; i += fold_threads) {
    if (i < count) start_copy(reinterpret_cast<T*>(shared) + i, reinterpret_cast<const T*>(array) + first + i);
  }
}

template <class Word>
PSORT_KERNEL(fold_threads, up_to_blocks(6))
void sum_short_rows_kernel(run_marks marks, short_rows task, Word flip) {
  const bool fails = marks.skipped();
  if (grid_rank() == 0 && (fails || task.state->has_long_row == 0)) task.state->skips_sort = 1;
  if (fails || task.state->has_long_row != 0) return;
  PSORT_SHARED(shared, short_rows_storage<Word>);
  const u32 tile = draw_tile(marks);
  const range active = marks.active_range();
  const u64 origin = u64{tile} * short_rows_tile;
  const auto count = static_cast<u32>(smaller(larger(active.size(), origin) - origin, window));
  Word* keys = in_global<Word>(task.keys) + active.first;
  const std::byte* values = in_global<const std::byte>(task.values);
  task.numbers.bytes == sizeof(u64) ? start_loading<u64>(shared.values, values, active.first + origin, count)
                                    : start_loading<u32>(shared.values, values, active.first + origin, count);
  PSORT_UNROLL
  for (u32 i = thread_rank(); i < thread_rank() + window; i += fold_threads) {
    if (i < count) shared.codes[i] = keys[origin + i] ^ flip;
  }
  if (const u32 w = thread_rank(); w <= window / 64) {
    shared.starts.words[w] =
        (w * 64 < count ? task.starts[origin / 64 + w] : 0) | (w == count / 64 ? u64{1} << count % 64 : 0);
    shared.heads.words[w] = 0;
  }
  sync_block();

  const u32 begin = shared.starts.first_from(0);
  const u32 end = shared.starts.first_from(smaller(count, short_rows_tile));
  const u32 lane = lane_rank();
  const u32 own = thread_rank() / warp_size * warp_items + lane;
  PSORT_NO_UNROLL
  for (u32 i = own; i < smaller(own + warp_items, end); i += warp_size) {
    if (i < begin) continue;
    const Word code = shared.codes[i];
    const u32 first = shared.starts.last_up_to(i);
    const u32 last = shared.starts.first_from(i + 1);
    u32 rank = first;
    PSORT_UNROLL_BY(4)
    for (u32 j = first; j < last; ++j) {
      using wide = std::conditional_t<sizeof(Word) == sizeof(u32), u64, u128>;
      rank += (wide{shared.codes[j]} << 32 | j) < (wide{code} << 32 | i) ? 1 : 0;
    }
    shared.order[rank] = static_cast<u16>(i);
  }
  finish_copies();
  sync_block();

  auto* head_rows = reinterpret_cast<lane_mask*>(shared.heads.words);
  u32 heads = 0;
  PSORT_UNROLL
  for (u32 i = own; i < own + warp_items; i += warp_size) {
    const bool is_head = begin <= i && i < end &&
                         ((shared.starts.words[i / 64] >> i % 64 & 1) != 0 ||
                          shared.codes[shared.order[i]] != shared.codes[shared.order[i - 1]]);
    heads += count_bits(ballot(is_head));
    const lane_mask row = ballot(is_head || i == end);
    if (lane == 0) head_rows[i / warp_size] = row;
  }
  u64 place =
      before_thread(group::words_for(lane == warp_size - 1 ? heads : 0), marks, tile, group::add_counts{}).pair(0);
  if (tile + 1 == grid_blocks() && thread_rank() + 1 == fold_threads) *task.runs = place + heads;

  const auto write_runs = [&]<class T>(T /*type*/) {
    const T* terms = reinterpret_cast<const T*>(shared.values);
    T* sums = in_global<T>(task.values) + active.first;
    PSORT_NO_UNROLL
    for (u32 i = own; i - lane < smaller(own - lane + warp_items, end); i += warp_size) {
      const lane_mask row =
          head_rows[i / warp_size] & (end - (i - lane) < warp_size ? lanes_below(end % warp_size) : all_lanes);
      if (lane == 0 && i >= begin) marks.heads_before[(origin + i) / warp_size] = place;
      if (const auto half = static_cast<u32>(row >> lane / 32 * 32); lane % 32 == 0 && half != 0)
        atomic_or(reinterpret_cast<u32*>(marks.heads) + (origin + i) / 32, half);
      if ((row >> lane & 1) != 0) {
        const u64 to = place + count_bits(row & lanes_below(lane));
        const u32 last = shared.heads.first_from(i + 1);
        T sum = terms[shared.order[i]];
        PSORT_NO_UNROLL
        for (u32 j = i + 1; j < last; ++j) sum += terms[shared.order[j]];
        keys[to] = shared.codes[shared.order[i]] ^ flip;
        sums[to] = sum;
      }
      place += count_bits(row);
    }
  };
  if (task.numbers.exponent > 0) return task.numbers.bytes == sizeof(u64) ? write_runs(double{}) : write_runs(float{});
  task.numbers.bytes == sizeof(u64) ? write_runs(u64{}) : write_runs(u32{});
}

}  // namespace

bool suits_short_rows(const raw_array& keys, const raw_array& values) {
  return is_array_of_words(keys) && is_array_of_words(values);
}

void try_short_rows(const launcher& launch, const run_marks& marks, const short_rows& task, const key_format& format) {
  const launch_shape shape{divide_up(marks.length, short_rows_tile), fold_threads};
  if (format.bytes == sizeof(u64))
    return launch(sum_short_rows_kernel<u64>, shape, marks, task, codec<u64>::of(format).flip);
  launch(sum_short_rows_kernel<u32>, shape, marks, task, codec<u32>::of(format).flip);
}

}  // namespace psort::detail::gpu
