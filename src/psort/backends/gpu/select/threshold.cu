// Selection of the first k keys of one long array, by a threshold from a sample.
//
// 1. Draw a sample and sort it. The threshold is the sample whose rank lies a little above that expected of key k.
// 2. Read the keys once, and mark and count those up to the threshold. If the sample was misleading, so that there are
//    too few or too many, bisect the threshold and count again.
// 3. List the marked keys in the order of their positions. The plan then sorts this list stably, and keeps its first k.
//
// Keys are compared together with their positions, which makes them all distinct. So ties cannot overfill the list, and
// there is always a threshold that marks between k and `capacity` keys. Choosing the threshold from a sample follows
// Floyd and Rivest, "Expected time bounds for selection" (1975).
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/select/kernels.hpp>
#include <psort/backends/gpu/select/planning.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = threshold_threads;
constexpr u32 rows_in_flight = 8;
constexpr u32 group_length = warp_size * warp_size;  // Each lane keeps the marks of one row.

using code_and_position = threshold_search::code_and_position;

PSORT_KERNEL(256)
void sample_kernel(threshold_selection task) {
  const auto sample = static_cast<u32>(grid_rank());
  if (sample == 0) *task.phases = 0;
  const u64 position = sample_position(sample, task.samples, task.length);
  task.sample_keys.store(sample, task.keys.load(position));
  task.sample_positions.store(sample, position);
}

template <class Key, class Code>
struct key_reader {
  flat_view keys;
  codec<Code> coder;

  PSORT_DEVICE Key load(u64 i) const {
    return *in_global<const Key>(keys.data + static_cast<std::ptrdiff_t>(i) * keys.stride);
  }
  PSORT_DEVICE Code encode(Key key) const { return coder.encode(Code{key} << 8 * (sizeof(Code) - sizeof(Key))); }
};

// Marks the warp's keys up to the threshold, and returns this lane's part of their number.
template <class Key, class Code>
PSORT_DEVICE u64 mark(const key_reader<Key, Code>& reader, range own, code_and_position threshold, lane_mask* marks) {
  const auto limit = static_cast<Code>(threshold >> 64);
  const auto last_tie = static_cast<u64>(threshold);
  u64 marked = 0;
  for (u64 origin = own.first; origin < own.last; origin += group_length) {
    const auto count = static_cast<u32>(smaller(own.last - origin, group_length));
    const auto ties = static_cast<u32>(last_tie < origin ? 0 : smaller(last_tie - origin, group_length) + 1);
    lane_mask own_marks = 0;
    PSORT_NO_UNROLL
    for (u32 first = lane_index(); first < group_length; first += rows_in_flight * warp_size) {
      Key keys[rows_in_flight];
      PSORT_UNROLL
      for (u32 r = 0; r < rows_in_flight; ++r)
        keys[r] = reader.load(origin + smaller(first + r * warp_size, count - 1));
      PSORT_UNROLL
      for (u32 r = 0; r < rows_in_flight; ++r) {
        const u32 i = first + r * warp_size;
        const Code code = reader.encode(keys[r]);
        const lane_mask row = ballot(i < count && (code < limit || (code == limit && i < ties)));
        if (i / warp_size == i % warp_size) own_marks = row;
      }
    }
    marks[origin / warp_size + lane_index()] = own_marks;
    marked += count_bits(own_marks);
  }
  return marked;
}

// A few warps may hold all the candidates, so they only list positions, and the whole grid fetches the keys.
PSORT_DEVICE void list_positions(const threshold_selection& task, range own, u64 place) {
  for (u64 first = own.first; first < own.last; first += group_length) {
    const lane_mask own_marks = task.marks[first / warp_size + lane_index()];
    for (lane_mask rows = ballot(own_marks != 0); rows != 0; rows &= rows - 1) {
      const int r = lowest_bit(rows);
      const lane_mask row = shuffle_from(own_marks, r);
      PSORT_ASSERT(place + count_bits(row) <= task.capacity);
      if ((row >> lane_index() & 1) != 0)
        task.listed_positions.store(place + count_bits(row & lower_lanes()), first + r * warp_size + lane_index());
      place += count_bits(row);
    }
  }
}

// Each phase marks with another threshold, until one fits. The next lists the positions, and the last fetches the keys.
// A block returns only when it has done a share of the last, so none of those is left over.
template <class Key, class Code>
PSORT_KERNEL(threads, 4)
void list_kernel(PSORT_GRID_CONSTANT threshold_selection task, codec<Code> coder, u64 padding) {
  await_previous_kernel();
  PSORT_SHARED(sums, u64[3][threads / warp_size]);
  const key_reader<Key, Code> reader{task.keys.place, coder};
  const u64 length = round_up(divide_up(task.length, grid_threads() / warp_size), group_length);
  for (bool finished = false;; finished = true) {
    const auto [phase, share] = next_share(task.phases, finished);
    const u32 rank = share * threads + thread_rank();
    const u64 origin = smaller(rank / warp_size * length, task.length);
    const range own{origin, smaller(origin + length, task.length)};
    threshold_search search{0, code_and_position{~Code{0}} << 64 | task.length, 0, 0};
    if (phase == 0) {
      search.threshold = code_and_position{reader.encode(static_cast<Key>(task.sample_keys.load(task.rank)))} << 64 |
                         task.sample_positions.load(task.rank);
    } else if (search = task.searches[(phase - 1) % 2]; search.listed > 0) {
      for (u64 i = rank; i < task.capacity; i += grid_threads()) {
        if (i >= search.listed) task.listed_positions.store(i, 0);
        task.listed_keys.store(i, i < search.listed ? reader.load(task.listed_positions.load(i)) : padding);
      }
      return;
    } else {
      const marked_keys* counts = task.counts + (phase - 1) % 2 * grid_blocks();
      u64 before = 0;
      u64 total = 0;
      for (u32 s = thread_rank(); s < grid_blocks(); s += threads) {
        before += s < share ? counts[s].of_share : 0;
        total += counts[s].of_share;
      }
      before = block_sum(before, sums[0]) + counts[share].before_warp[thread_rank() / warp_size];
      total = block_sum(total, sums[1]);
      PSORT_ASSERT(search.low <= search.threshold && search.threshold <= search.high);
      if (total < task.k) search.low = search.threshold + 1;
      if (total > task.capacity) search.high = search.threshold - 1;
      search.threshold = search.low + (search.high - search.low) / 2;
      if (total >= task.k && total <= task.capacity) search.listed = total;
      if (search.listed > 0 && counts[share].of_share > 0) list_positions(task, own, before);
    }
    if (rank == 0) task.searches[phase % 2] = search;
    if (search.listed > 0) continue;
    const u64 marked = mark(reader, own, search.threshold, task.marks);
    const u64 before = block_exclusive_sum(marked, sums[2]);
    marked_keys& counted = task.counts[phase % 2 * grid_blocks() + share];
    if (lane_rank() == 0) counted.before_warp[thread_rank() / warp_size] = before;
    if (thread_rank() + 1 == threads) counted.of_share = before + marked;
  }
}

}  // namespace

void draw_samples(const launcher& launch, const threshold_selection& task) {
  launch(sample_kernel, {task.samples / threads, threads}, task);
}

void list_candidates(const launcher& launch, const threshold_selection& task) {
  with_unsigned(task.format.bytes, [&]<class Key>(Key /*type*/) {
    const auto wide = codec<u64>::of(task.format);
    const u64 last_key = (wide.is_float() ? ~u64{0} : wide.decode_integer(~u64{0})) >> (64 - 8 * sizeof(Key));
    const auto kernel = list_kernel<Key, code_for<Key>>;
    launch.chained(kernel, launch.fill(kernel, divide_up(task.length, threads * warp_size), threads), task,
                   codec<code_for<Key>>::of(task.format), last_key);
  });
}

}  // namespace psort::detail::gpu
