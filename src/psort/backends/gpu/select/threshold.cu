// Selection for any k, by a threshold from a sample of each segment (Floyd and Rivest, "Expected time bounds for
// selection", 1975).
//
// 1. The threshold is the sample whose rank lies a little above that expected of key k.
// 2. One read of the keys marks and counts the items up to the threshold.
// 3. If the sample was misleading, so that there are too few or too many, a block finds an exact threshold, and
//    marks again.
// 4. The marked keys are listed in the order of their positions. The plan then sorts each list stably.
#include <psort/backends/gpu/select/narrowing.cuh>
#include <psort/backends/gpu/select/planning.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = marking_threads;
constexpr u32 warps = threads / warp_size;
constexpr u32 rows_in_flight = 8;

// Even an empty segment has a slot.
struct marked_segment {
  u64 number;
  range keys;
  u64 first_slot;

  PSORT_DEVICE static u64 slot_of(const segments& parts, u64 s) {
    return parts.offsets.exists() ? parts.start(s) / marked_length + s : s * divide_up(parts.length, marked_length);
  }
  PSORT_DEVICE static marked_segment at(const segments& parts, u64 s) { return {s, parts.at(s), slot_of(parts, s)}; }
  PSORT_DEVICE static marked_segment around(const segments& parts, u64 slot) {
    if (!parts.offsets.exists()) return at(parts, slot / divide_up(parts.length, marked_length));
    return at(parts, partition_point(u64{1}, parts.count, [&](u64 s) { return slot_of(parts, s) <= slot; }) - 1);
  }

  PSORT_DEVICE u32 length() const { return static_cast<u32>(keys.size()); }
  PSORT_DEVICE u32 slots() const { return static_cast<u32>(larger(divide_up(keys.size(), marked_length), 1)); }
};

template <class Code>
PSORT_KERNEL(1024)
void threshold_kernel(PSORT_GRID_CONSTANT threshold_selection task) {
  await_previous_kernel();
  using item = item_of<Code>;
  const segments& parts = task.given.allowed.parts;
  if (task.given.allowed.blocks()) return;
  item* drawn = shared_at<item>(sizeof(narrowing));
  for (u64 s = block_index(); s < parts.count; s += grid_blocks()) {
    if (parts.offsets.exists() && thread_rank() < 2) {
      const u64 own = s + thread_rank();
      if (own == 0 || own > s)
        task.lists.offsets.store(own, own * task.least_room + (parts.start(own) * task.room_per_keys >> 16));
    }
    const marked_segment own = marked_segment::at(parts, s);
    const u32 samples = smaller(own.length(), selecting_items * block_size());
    const u32 rank = samples == 0 ? 0 : threshold_rank(task.given.k, samples, own.length());
    item threshold = ~item{0};
    if (rank < samples) {
      u32 positions[selecting_items];
      Code codes[selecting_items];
      PSORT_UNROLL
      for (u32 i = 0; i < selecting_items; ++i)
        positions[i] = sample_position(smaller(i * block_size() + thread_rank(), samples - 1), samples, own.length());
      code_reader<Code>::of(task.given, own.keys.first).read(codes, [&](u32 i) { return positions[i]; });
      PSORT_UNROLL
      for (u32 i = 0; i < selecting_items; ++i)
        drawn[i * block_size() + thread_rank()] = make_item(codes[i], positions[i]);
      threshold = shared_at<narrowing>(0)->limit_for<item>(rank, rank + threshold_slack(rank), [&](auto visit) {
        for (u32 i = thread_rank(); i < samples; i += block_size()) visit(drawn[i]);
      });
    }
    if (thread_rank() == 0) in_global<item>(task.thresholds)[s] = threshold;
  }
}

// It holds two barriers.
template <class Code>
PSORT_DEVICE void mark(const threshold_selection& task, const marked_segment& own, u32 number,
                       item_of<Code> threshold) {
  PSORT_SHARED(sums, u32[warps]);
  const u64 origin = u64{number} * marked_length + thread_rank() / warp_size * group_length;
  const auto reader = code_reader<Code>::of(task.given, own.keys.first + smaller(origin, own.keys.size()));
  const auto count = static_cast<u32>(smaller(own.keys.size() - smaller(origin, own.keys.size()), group_length));
  if (lane_rank() * warp_size < count) reader.prefetch(lane_rank() * warp_size);
  lane_mask marks = 0;
  PSORT_NO_UNROLL
  for (u32 row = 0; row * warp_size < count; row += rows_in_flight) {
    const auto place = [&](u32 r) { return (row + r) * warp_size + lane_rank(); };
    Code codes[rows_in_flight];
    reader.read_evenly(codes, place(0), warp_size, count);
    PSORT_UNROLL
    for (u32 r = 0; r < rows_in_flight; ++r) {
      const lane_mask passing =
          ballot(place(r) < count && make_item(codes[r], static_cast<u32>(origin) + place(r)) <= threshold);
      if (row + r == lane_rank()) marks = passing;
    }
  }
  task.marks[(own.first_slot + number) * threads + thread_rank()] = marks;
  const u32 total = block_sum(count_bits(marks), sums);
  if (thread_rank() == 0) task.counts[own.first_slot + number] = total;
  sync_block();
}

// Calls `visit(segment, number of the slot in it)` for this block's slots.
template <class Visit>
PSORT_DEVICE void for_each_slot(const threshold_selection& task, Visit visit) {
  for (u64 slot = block_index(); slot < task.slots; slot += grid_blocks()) {
    const marked_segment own = marked_segment::around(task.given.allowed.parts, slot);
    if (slot - own.first_slot < own.slots()) visit(own, static_cast<u32>(slot - own.first_slot));
  }
}

template <class Code>
PSORT_KERNEL(threads, up_to_blocks(5))
void mark_kernel(PSORT_GRID_CONSTANT threshold_selection task) {
  await_previous_kernel();
  if (task.given.allowed.blocks()) return;
  for_each_slot(task, [&](const marked_segment& own, u32 number) {
    mark<Code>(task, own, number, in_global<item_of<Code>>(task.thresholds)[own.number]);
  });
}

template <class Code>
PSORT_KERNEL(threads)
void count_kernel(PSORT_GRID_CONSTANT threshold_selection task) {
  await_previous_kernel();
  PSORT_SHARED(select, narrowing);
  PSORT_SHARED(sums, u32[2][warps]);
  const segments& parts = task.given.allowed.parts;
  if (task.given.allowed.blocks()) return;
  for (u64 s = block_index(); s < parts.count; s += grid_blocks()) {
    const marked_segment own = marked_segment::at(parts, s);
    const auto least = static_cast<u32>(smaller(task.given.k, own.length()));
    const auto room = static_cast<u32>(smaller(task.lists.at(s).size(), own.length()));
    const u32 each = divide_up(own.slots(), threads);
    u32* const first = task.counts + own.first_slot + smaller(thread_rank() * each, own.slots());
    u32* const last = task.counts + own.first_slot + smaller((thread_rank() + 1) * each, own.slots());
    u32 sum = 0;
    u32 total = 0;
    for (;; sum = 0) {
      PSORT_UNROLL_BY(8)
      for (const u32* count = first; count < last; ++count) sum += *count;
      total = block_sum(sum, sums[0]);
      if (total >= least && total <= room) break;
      const auto reader = code_reader<Code>::of(task.given, own.keys.first);
      const auto threshold = select.template limit_for<item_of<Code>>(least, room, [&](auto visit) {
        for (u64 i = thread_rank(); i < own.length(); i += threads)
          visit(make_item(reader.at(static_cast<u32>(i)), static_cast<u32>(i)));
      });
      for (u32 number = 0; number < own.slots(); ++number) mark<Code>(task, own, number, threshold);
    }
    u32 next = block_exclusive_sum(sum, sums[1]);
    PSORT_UNROLL_BY(8)
    for (u32* count = first; count < last; ++count) {
      const u32 of_slot = *count;
      *count = next;
      next += of_slot;
    }
    if (thread_rank() == 0) task.totals[s] = total;
  }
}

template <class Code>
PSORT_KERNEL(threads)
void list_kernel(PSORT_GRID_CONSTANT threshold_selection task) {
  await_previous_kernel();
  PSORT_SHARED(sums, u32[warps]);
  PSORT_SHARED(listed, u16[warps][group_length]);
  if (task.given.allowed.blocks()) return;
  for_each_slot(task, [&](const marked_segment& own, u32 number) {
    const range list = task.lists.at(own.number);
    Code* codes = in_global<Code>(task.codes) + list.first;
    u32* positions = task.positions + list.first;
    const lane_mask marks = task.marks[(own.first_slot + number) * threads + thread_rank()];
    const u32 first =
        task.counts[own.first_slot + number] + shuffle_from(block_exclusive_sum(count_bits(marks), sums), 0);
    const u32 origin = number * marked_length + thread_rank() / warp_size * group_length;
    u16* places = listed[thread_rank() / warp_size];
    const auto reader = code_reader<Code>::of(task.given, own.keys.first);
    for (u32 count = list_marks(marks, places), i = lane_rank(); i < count; i += rows_in_flight * warp_size) {
      const auto position = [&](u32 r) { return origin + places[smaller(i + r * warp_size, count - 1)]; };
      Code held[rows_in_flight];
      reader.read(held, position);
      PSORT_UNROLL
      for (u32 r = 0; r < rows_in_flight && i + r * warp_size < count; ++r) {
        codes[first + i + r * warp_size] = held[r];
        positions[first + i + r * warp_size] = position(r);
      }
    }
    for (u64 i = task.totals[own.number] + u64{number} * threads + thread_rank(); i < list.size();
         i += u64{own.slots()} * threads) {
      codes[i] = ~Code{0};
      positions[i] = 0;
    }
    sync_block();
  });
}

template <class Code>
void launch_all(const launcher& launch, const threshold_selection& task) {
  const u64 most = launch.device->limits.most_grid_threads;
  const u64 count = task.given.allowed.parts.count;
  const std::size_t bytes = sizeof(narrowing) + task.given.item_bytes() * selecting_items * task.threads;
  launch.resident_blocks(reinterpret_cast<const void*>(threshold_kernel<Code>), task.threads, bytes);
  launch.chained(threshold_kernel<Code>, {smaller(count, most / task.threads), task.threads, bytes}, task);
  launch.chained(mark_kernel<Code>, {smaller(task.slots, most / threads), threads}, task);
  launch.chained(count_kernel<Code>, {smaller(count, most / threads), threads}, task);
  launch.chained(list_kernel<Code>, {smaller(task.slots, most / threads), threads}, task);
}

}  // namespace

void list_candidates(const launcher& launch, const threshold_selection& task) {
  (task.given.code_bytes() == sizeof(u64) ? launch_all<u64> : launch_all<u32>)(launch, task);
}

}  // namespace psort::detail::gpu
