// Sorts segments of up to 8 keys for each lane of a warp, with a bitonic network in registers (Batcher 1968; Hou, Liu,
// Wang and Feng, "Fast segmented sort on GPUs", 2017).
//
// 1. A warp takes a batch of neighbouring segments, and classes them by the number of lanes that each needs.
// 2. In a round, it sorts as many segments of one class as it has lanes for, and fills up with shorter ones. Each group
//    of lanes reads its segment, and the network sorts it. Keys with a payload carry their position, which breaks ties.
// 3. The results pass through shared memory, so that the writes are coalesced however short the segments are.
//
// A round reads all of its segments before it writes any, so the sort works in place. Segments of mixed
// lengths are bound by fetching instructions, so each kind of item has a kernel without branches for the others. Only
// keys of 8 bytes share one between both sizes of payload, since their networks take the longest to compile.
#pragma once

#include <psort/backends/gpu/block/ranking.cuh>
#include <psort/backends/gpu/leaf/short/segments.hpp>
#include <psort/backends/group/network.hpp>

namespace psort::detail::gpu::sample_sort {

inline constexpr u32 short_kernel_threads = 128;

struct short_task {
  arrays data;
  u32 batch;  // The segments of a warp.
  bool wide_payload;
};

// The whole warp runs the network, in groups whose steps never leave them.
template <int Lanes>
struct lane_group {
  static constexpr int usual_size = Lanes;

  PSORT_DEVICE u32 rank() const { return lane_index() % Lanes; }
  PSORT_DEVICE u32 size() const { return Lanes; }
  PSORT_DEVICE bool regular() const { return true; }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const { return shuffle_from(word, source, Lanes); }
};

template <class Kind>
struct warp_slots {
  using word = typename Kind::word;

  struct alignas(16) segment {
    u64 first;
    int count;
  };

  segment segments[2 * warp_size];  // With mixed classes, a round may reach into the empty second half.
  // As they were read: register i of a lane at i * warp_size + lane. Within a segment, that is also their order.
  word keys[Kind::payload_bytes > 0 ? short_limit : 1];
  typename Kind::payload payload[Kind::payload_bytes > 0 ? short_limit : 1];
  // In sorted order: the places above or, without a payload, the keys.
  std::conditional_t<(Kind::payload_bytes > 0), u32, word> sorted[short_limit + lane_items];
};

// One round, in which groups of Lanes lanes hold N keys each.
template <class Kind, int Lanes, int N>
struct short_round {
  using word = typename Kind::word;
  static constexpr bool has_payload = Kind::payload_bytes > 0;
  static constexpr bool bare_floats = Kind::stable && !has_payload;
  static constexpr int width = Lanes * N;
  // Where N is a power of two, an entry of padding in each row keeps the lanes' results free of bank conflicts.
  static constexpr int padding = is_power_of_two(N) ? 1 : 0;

  warp_slots<Kind>& slots;
  const short_task& task;
  const typename warp_slots<Kind>::segment* segments;  // Of this round.
  u32 lane = recomputed(thread_index()) % warp_size;

  PSORT_DEVICE bool is_wide() const { return Kind::payload_bytes == 8 && (sizeof(word) == 4 || task.wide_payload); }

  PSORT_DEVICE void run() const {
    const auto own = segments[lane / Lanes];
    const int left = own.count - static_cast<int>(lane % Lanes);
    const u64 first = own.first + lane % Lanes;
    const auto& coder = task.data.coder<word>();
    word keys[N];
    load(first, left, keys);
    const bool ties_show = bare_floats && any_lane(any_ambiguous(coder, keys));
    if (ties_show) {
      // Every NaN becomes the one with the highest code.
      PSORT_UNROLL
      for (word& key : keys) key = (key & ~coder.sign) > coder.infinity ? coder.decode_plain_float(~word{0}) : key;
    }
    if constexpr (has_payload) encode_all<Kind>(coder, keys);
    sort(left, keys);
    sync_warp();
    if (ties_show) restore_ties(first, left);
    is_wide() ? write<u64>() : write<u32>();
    sync_warp();
  }

  PSORT_DEVICE void load(u64 first, int left, word (&keys)[N]) const {
    const word* source = static_cast<const word*>(task.data.input.keys) + first;
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) keys[i] = i * Lanes < left ? source[i * Lanes] : 0;
    if constexpr (has_payload) {
      if (task.data.input.payload != nullptr)
        is_wide() ? load_payload<u64>(first, left) : load_payload<u32>(first, left);
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) (slots.keys + lane)[i * warp_size] = keys[i];
    }
  }

  template <class Payload>
  PSORT_DEVICE void load_payload(u64 first, int left) const {
    const Payload* values = static_cast<const Payload*>(task.data.input.payload) + first;
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i * Lanes < left)
        start_copy(reinterpret_cast<Payload*>(slots.payload) + lane + i * warp_size, values + i * Lanes);
    }
  }

  PSORT_DEVICE void sort(int left, const word (&keys)[N]) const {
    const auto& coder = task.data.coder<word>();
    constexpr int key_word = has_payload ? 1 : 0;
    constexpr int words = key_word + group::words_of<word>;
    group::packed_item<words> items[N];
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      items[i].word[0] = i * warp_size + lane;
      const word code = has_payload   ? keys[i]
                        : bare_floats ? coder.encode_plain_float(keys[i])
                                      : coder.encode_integer(keys[i]);
      items[i].put(key_word, i * Lanes < left ? code : ~word{0});
    }
    group::unrolled_network::sort(lane_group<Lanes>{}, items, Lanes, group::by_words<words>{});
    auto* results = slots.sorted + lane * N + padding * (lane * N / warp_size);
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      const word code = items[i].template as<word>();
      results[i] = has_payload   ? items[i].word[0]
                   : bare_floats ? coder.decode_plain_float(code)
                                 : coder.decode_integer(code);
    }
    if constexpr (has_payload) finish_copies();
  }

  // Zeros of both signs are equal, and so are all NaNs, but their bits differ. The network has put each of the two sets
  // in its place. This writes them there again, in the order of the input.
  PSORT_DEVICE void restore_ties(u64 first, int left) const {
    const auto& coder = task.data.coder<word>();
    const word* source = static_cast<const word*>(task.data.input.keys) + first;
    const lane_mask own_group = all_lanes >> (warp_size - Lanes) << lane / Lanes * Lanes;
    PSORT_NO_UNROLL
    for (int set = 0; set < 2; ++set) {
      const word tied = set == 0 ? coder.sign : ~word{0};
      u32 next = lane / Lanes * width;
      PSORT_NO_UNROLL
      for (int i = 0; i < width; i += Lanes)
        next += count_bits(ballot(i < left && coder.encode_float(source[i]) < tied) & own_group);
      PSORT_NO_UNROLL
      for (int i = 0; i < width; i += Lanes) {
        const bool is_tied = i < left && coder.encode_float(source[i]) == tied;
        const lane_mask lanes = ballot(is_tied) & own_group;
        const u32 place = next + count_bits(lanes & lanes_below(lane));
        if (is_tied) slots.sorted[place + padding * (place / warp_size)] = source[i];
        next += count_bits(lanes);
      }
    }
    sync_warp();
  }

  template <class Payload>
  PSORT_DEVICE void write() const {
    constexpr int rows_per_segment = width % warp_size == 0 ? width / warp_size : 1;
    PSORT_UNROLL
    for (int row = 0; row < N; row += rows_per_segment) {
      const u32 slot = row * warp_size % width + lane;  // From the start of the segment in which the row starts.
      const auto owner = (segments + slot / width)[row * warp_size / width];
      const int left = owner.count - static_cast<int>(slot % width);
      PSORT_UNROLL
      for (int r = 0; r < rows_per_segment; ++r) {
        const auto result = (slots.sorted + lane)[(row + r) * (warp_size + padding)];
        write_item<Payload>(r * warp_size < left, owner.first, owner.first + slot % width, r * warp_size, result);
      }
    }
  }

  template <class Payload, class Result>
  PSORT_DEVICE void write_item(bool real, [[maybe_unused]] u64 first, u64 index, int offset, Result result) const {
    const arrays& data = task.data;
    const word key = has_payload ? slots.keys[static_cast<u32>(result)] : result;
    if (real && (!has_payload || data.wants_keys)) (static_cast<word*>(data.home.keys) + index)[offset] = key;
    if constexpr (has_payload) {
      const Payload value = data.input.payload != nullptr ? reinterpret_cast<const Payload*>(slots.payload)[result]
                                                          : static_cast<Payload>(data.numbers_in_segments ? 0 : first) +
                                                                result / warp_size * Lanes + result % Lanes;
      if (real) (static_cast<Payload*>(data.home.payload) + index)[offset] = value;
    }
  }
};

// A segment of class c takes 2^c lanes.
PSORT_DEVICE int class_of(u32 count) { return count > 0 ? bit_width((count - 1) / lane_items) : -1; }

// Runs the rounds for the segments [first, last) of the slots, and returns where the last round has ended.
template <class Kind, int Lanes, int N>
PSORT_DEVICE u32 run_rounds(warp_slots<Kind>& slots, const short_task& task, u32 first, u32 last) {
  PSORT_NO_UNROLL
  for (; first < last; first += warp_size / Lanes)
    short_round<Kind, Lanes, N>{slots, task, slots.segments + first}.run();
  return first;
}

// The fewest keys a lane that hold the longest segment: with 8 alone, 17 keys would cost as much as 32.
template <class Kind, int Lanes = 1>
PSORT_DEVICE u32 sort_class(warp_slots<Kind>& slots, const short_task& task, int lane_bits, u32 first, u32 last,
                            u32 longest) {
  if constexpr (Lanes < warp_size) {
    if (1 << lane_bits != Lanes) return sort_class<Kind, 2 * Lanes>(slots, task, lane_bits, first, last, longest);
  }
  constexpr int fewest = Lanes == 1 ? 3 : 5;
  if (longest <= Lanes * fewest) return run_rounds<Kind, Lanes, fewest>(slots, task, first, last);
  if (longest <= Lanes * 6) return run_rounds<Kind, Lanes, 6>(slots, task, first, last);
  return run_rounds<Kind, Lanes, lane_items>(slots, task, first, last);
}

// A round has too few bytes in flight to hide a wait for memory, so the later rounds' are fetched with the first's.
template <class Kind>
PSORT_DEVICE void prefetch_batch(const short_task& task, range own, lane_mask lanes) {
  const buffer& from = task.data.input;
  const u64 first = shuffle_from(own.first, lowest_bit(lanes));
  const u64 span = shuffle_from(own.last, bit_width(lanes) - 1) - first;
  const bool fetches = lane_index() == 0 && span > short_limit && span <= 8 * short_limit;
  prefetch(static_cast<const typename Kind::word*>(from.keys) + first, static_cast<u32>(span), fetches);
  if (Kind::payload_bytes > 0 && from.payload != nullptr) {
    const u32 words = task.wide_payload ? 2 : 1;
    prefetch(static_cast<const u32*>(from.payload) + first * words, static_cast<u32>(span) * words, fetches);
  }
}

// The offsets have been checked. Nearly all are contiguous 32-bit integers, and for short rows the general way of
// reading them would be a good part of the work.
PSORT_DEVICE range segment_at(const segments& parts, u64 s) {
  if (!parts.offsets.is_dense(sizeof(u32)) || parts.ends.exists()) return parts.at(s);
  const u32* offsets = reinterpret_cast<const u32*>(parts.offsets.place.data) + s;
  return {offsets[0], offsets[1]};
}

template <class Kind>
PSORT_KERNEL(short_kernel_threads,
             up_to_blocks(sizeof(typename Kind::word) + Kind::payload_bytes == 4 ? 12 : 8, short_kernel_threads))
void sort_short_segments(PSORT_GRID_CONSTANT short_task task) {
  await_previous_kernel();
  const arrays& data = task.data;
  const u32 batch = task.batch;
  PSORT_SHARED(all_slots, warp_slots<Kind>[short_kernel_threads / warp_size]);
  warp_slots<Kind>& slots = all_slots[warp_index()];
  const u32 lane = lane_index();
  const u64 s = (u64{block_index()} * (short_kernel_threads / warp_size) + warp_index()) * batch + lane;
  const range own = lane < batch && s < data.allowed.parts.count ? segment_at(data.allowed.parts, s) : range{0, 0};
  if (data.allowed.blocks()) return;

  // A lone key has nothing to do if it stays where it is.
  const u32 shortest = data.input.keys == data.home.keys && data.input.payload == data.home.payload ? 2 : 1;
  const u32 count = own.size() >= shortest && own.size() <= short_limit ? static_cast<u32>(own.size()) : 0;
  const lane_mask wanted = ballot(count > 0);
  if (wanted == 0) return;
  prefetch_batch<Kind>(task, own, wanted);
  u32 longest = warp_max(count);

  // The segments by falling class, and then empty ones.
  const int own_class = class_of(count);
  int lane_bits = class_of(longest);
  const lane_mask first_class = ballot(own_class == lane_bits);
  u32 place = count_bits(first_class & lower_lanes());
  if (first_class != wanted) {
    PSORT_NO_UNROLL
    for (int lower = lane_bits - 1; lower >= 0; --lower) {
      const u32 before = count_bits(ballot(own_class > lower)) + count_bits(ballot(own_class == lower) & lower_lanes());
      if (own_class == lower) place = before;
    }
    slots.segments[warp_size + lane] = {};
    // Mixed lengths would visit so many networks that fetching their instructions costs more than their padding.
    longest = short_limit;
  }
  const u32 listed = count_bits(wanted);
  if (count == 0) place = listed + count_bits(~wanted & lower_lanes());
  slots.segments[place] = {own.first, static_cast<int>(count)};
  sync_warp();

  for (u32 done = 0, last = count_bits(first_class);;) {
    done = sort_class(slots, task, lane_bits, done, last, longest);
    if (done >= listed) return;
    lane_bits = class_of(slots.segments[done].count);
    last = count_bits(ballot(own_class >= lane_bits));
  }
}

template <class Kind>
void launch_short_segments_of(const launcher& launch, const problem& given, const arrays& data) {
  // A few rounds to a warp: enough to pay for reading the offsets, and few enough to leave many warps.
  const u64 segments_in_all = given.parts.count;
  const u64 mean = larger(given.count / segments_in_all, 1);
  const u64 enough_warps = u64{32} * static_cast<u64>(launch.device->processors);
  const u64 rounds = segments_in_all * smaller(mean, short_limit) >= 4 * short_limit * enough_warps ? 4 : 1;
  // Where the mean is long, short segments are the exception, and most warps only look. Each further class of a batch
  // is a round that waits for its instructions, which shows if there are few segments.
  const u64 to_fill = segments_in_all / enough_warps;
  const u64 batch =
      smaller(power_of_two_at_most(mean > short_limit ? to_fill : smaller(rounds * short_limit / mean, 2 * to_fill)),
              warp_size);
  const u64 blocks = divide_up(segments_in_all, batch * (short_kernel_threads / warp_size));
  launch.chained(sort_short_segments<Kind>, {blocks, short_kernel_threads},
                 {data, static_cast<u32>(batch), given.payload_bytes == 8});
}

}  // namespace psort::detail::gpu::sample_sort
