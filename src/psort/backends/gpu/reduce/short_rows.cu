// Sorts and sums short segments of integer keys in one pass, where a sort, a compaction and a reduction would move the
// data three times. A block draws a tile, and owns the segments that begin in it:
//
// 1. Each key counts the smaller keys of its segment. That gives the position at which its run would begin in sorted
//    order, and the key sets its own bit in that position's set of members.
// 2. The positions that have members are the heads, and a scan across the tiles gives their places
//    (segmented_reduce.cuh).
// 3. The thread of each head sums its members from left to right, and writes the key and the sum.
//
// As in the segmented reduction, a tile writes only when all earlier ones have been read, and never past its own end.
#include <psort/backends/gpu/keys/plain_keys.cuh>
#include <psort/backends/gpu/reduce/kernels.hpp>
#include <psort/backends/gpu/reduce/segmented_reduce.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 window = short_rows_tile + longest_short_row;
constexpr u32 items = window / fold_threads;
constexpr u32 words = window / 32;

// Positions count from the start of the tile.
template <class Word>
struct staged_rows {
  u64 values[window];
  Word codes[window];
  u32 members[longest_short_row / 32][window];  // A bit for each position of the segment.
  u32 starts[words + 2];                        // A bit for the start of each segment, and for the end of the last.

  // Both searches end within longest_short_row positions.
  PSORT_DEVICE u32 start_up_to(u32 i) const {
    u32 word = i / 32;
    u32 found = starts[word] & ~0U >> (31 - i % 32);
    if (found == 0) found = starts[--word];
    if (found == 0) found = starts[--word];
    return word * 32 + bit_width(found) - 1;
  }
  PSORT_DEVICE u32 start_from(u32 i) const {
    u32 word = i / 32;
    u32 found = starts[word] & ~0U << i % 32;
    if (found == 0) found = starts[++word];
    if (found == 0) found = starts[++word];
    return word * 32 + lowest_bit(found);
  }

  PSORT_DEVICE void join_run(u32 i) {
    const Word code = codes[i];
    const u32 first = start_up_to(i);
    const Word* other = codes + first;
    const Word* last = codes + start_from(i + 1);
    float below = 0;  // The units for integers are the busiest, and would take two instructions for each.
    const auto count = [&](int j) {
      if (other[j] < code) below += 1;
    };
    PSORT_NO_UNROLL
    for (; other + 8 <= last; other += 8) {
      PSORT_UNROLL
      for (int j = 0; j < 8; ++j) count(j);
    }
    PSORT_UNROLL
    for (int length = 4; length > 0; length /= 2) {
      if (other + length > last) continue;
      PSORT_UNROLL
      for (int j = 0; j < length; ++j) count(j);
      other += length;
    }
    const u32 head = first + static_cast<u32>(below);
    atomic_or(&members[(i - first) / 32][head], 1U << (i - first) % 32);
  }

  PSORT_DEVICE bool is_head(u32 i) const { return (members[0][i] | members[1][i]) != 0; }

  // Returns the sum of a run, and the position of its first member.
  template <class T>
  PSORT_DEVICE T sum_of(u32 head, u32& leader) const {
    u32 first = start_up_to(head);
    u32 left = members[0][head];
    u32 later = members[1][head];
    const auto next = [&] {
      if (left == 0) {
        left = later;
        later = 0;
        first += 32;
      }
      const u32 i = first + lowest_bit(left);
      left &= left - 1;
      return i;
    };
    const T* terms = reinterpret_cast<const T*>(values);
    // Eight terms at a time, so that few roundings follow each other.
    const auto sum_from = [&](u32 i) {
      T sum = terms[i];
      PSORT_NO_UNROLL
      for (u32 count = 1; count < pairwise_leaf && (left | later) != 0; ++count) sum += terms[next()];
      return sum;
    };
    T total = sum_from(leader = next());
    PSORT_NO_UNROLL
    while ((left | later) != 0) total += sum_from(next());  // NOLINT(bugprone-infinite-loop): `next` takes a bit
    return total;
  }
};

template <class T>
PSORT_DEVICE void start_loading(void* shared, const T* from, u32 count) {
  T* own = static_cast<T*>(shared) + thread_rank();
  from += thread_rank();
  PSORT_UNROLL
  for (u32 k = 0; k < window; k += fold_threads) {
    if (static_cast<int>(k) < static_cast<int>(count - thread_rank())) start_copy(own + k, from + k);
  }
}

// Value is the unsigned integer of the values' size.
template <class Word, class Value>
PSORT_KERNEL(fold_threads, up_to_blocks(6))
void sum_short_rows_kernel(run_marks marks, short_rows task, Word flip) {
  await_previous_kernel();
  const bool fails = marks.skipped();
  if (grid_rank() == 0 && (fails || task.state->has_long_row == 0)) task.state->skips_sort = 1;
  if (fails || task.state->has_long_row != 0) return;
  PSORT_SHARED(rows, staged_rows<Word>);
  const u32 tile = draw_tile(marks);
  const range active = marks.active_range();
  const u64 origin = u64{tile} * short_rows_tile;
  const auto count = static_cast<u32>(smaller(larger(active.size(), origin) - origin, window));
  Word* keys = in_global<Word>(task.keys) + active.first;
  Value* values = in_global<Value>(task.values) + active.first;
  start_loading(rows.codes, keys + origin, count);
  start_loading(rows.values, values + origin, count);
  if (const u32 w = thread_rank(); w < words + 2)
    rows.starts[w] = (w * 32 < count ? reinterpret_cast<const u32*>(marks.starts)[origin / 32 + w] : 0) |
                     (w == count / 32 ? 1U << count % 32 : 0);
  finish_copies();
  PSORT_UNROLL
  for (u32 k = 0; k < window; k += fold_threads) {
    (rows.codes + thread_rank())[k] ^= flip;
    for (u32* set : rows.members) (set + thread_rank())[k] = 0;
  }
  sync_block();
  if (const u64 ahead = origin + marks.ahead / (sizeof(Word) + sizeof(Value));
      thread_rank() == 0 && ahead + window <= active.size()) {
    prefetch(keys + ahead, short_rows_tile, true);
    prefetch(values + ahead, short_rows_tile, true);
  }

  const u32 begin = rows.start_from(0);
  const u32 end = rows.start_from(smaller(count, short_rows_tile));
  PSORT_NO_UNROLL
  for (u32 i = begin + thread_rank(); i < end; i += fold_threads) rows.join_run(i);
  sync_block();

  const u32 lane = lane_rank();
  const u32 own = thread_rank() / warp_size * items * warp_size + lane;
  u32 heads = 0;
  PSORT_UNROLL
  for (u32 k = 0; k < items; ++k) heads += count_bits(ballot(rows.is_head(own + k * warp_size)));
  u64 place =
      before_thread(group::words_for(lane == warp_size - 1 ? heads : 0), marks, tile, group::add_counts{}).pair(0);
  if (tile + 1 == grid_blocks() && thread_rank() + 1 == fold_threads) *task.runs = place + heads;

  PSORT_NO_UNROLL
  for (u32 i = own; i < own + items * warp_size; i += warp_size) {
    const bool is_head = rows.is_head(i);
    const lane_mask row = ballot(is_head);
    if (lane == 0 && begin <= i && i < end) marks.heads_before[(origin + i) / warp_size] = place;
    if (const auto part = static_cast<u32>(row >> lane / 32 * 32); lane % 32 == 0 && part != 0)
      atomic_or(reinterpret_cast<u32*>(marks.heads) + (origin + i) / 32, part);
    if (is_head) {
      using real = std::conditional_t<sizeof(Value) == sizeof(float), float, double>;
      const u64 to = place + count_bits(row & lanes_below(lane));
      u32 leader = 0;
      values[to] = task.numbers.exponent > 0 ? bits_of(rows.template sum_of<real>(i, leader))
                                             : rows.template sum_of<Value>(i, leader);
      keys[to] = rows.codes[leader] ^ flip;
    }
    place += count_bits(row);
  }
}

template <class Word>
void launch_short_rows(const launcher& launch, const run_marks& marks, const short_rows& task,
                       const key_format& format) {
  const auto kernel =
      task.numbers.bytes == sizeof(u64) ? sum_short_rows_kernel<Word, u64> : sum_short_rows_kernel<Word, u32>;
  launch.chained(kernel, {divide_up(marks.length, short_rows_tile), fold_threads}, marks, task,
                 codec<Word>::of(format).flip);
}

}  // namespace

bool suits_short_rows(const raw_array& keys, const raw_array& values) {
  return is_array_of_words(keys) && is_array_of_words(values);
}

void try_short_rows(const launcher& launch, const run_marks& marks, const short_rows& task, const key_format& format) {
  (format.bytes == sizeof(u64) ? launch_short_rows<u64> : launch_short_rows<u32>)(launch, marks, task, format);
}

}  // namespace psort::detail::gpu
