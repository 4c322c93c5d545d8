// Segments of up to 256 keys. A warp takes a batch of neighbouring segments, classes them by the lanes that each
// needs, and sorts as many of one class at a time as it has lanes for. No list is built.
//
// A round: each group of lanes reads its segment, the network sorts it, and the results pass through shared memory so
// that the writes are coalesced however short the segments are.
#pragma once

#include <psort/backends/group/network.hpp>

#include "radix/ranking.cuh"

namespace psort::detail::cuda::radix {

// The whole warp runs the network, in groups whose steps never leave them.
template <int Lanes>
struct lane_group {
  static constexpr int usual_size = Lanes;
  static constexpr bool spans_warps = false;

  PSORT_DEVICE u32 rank() const { return lane_index() % Lanes; }
  PSORT_DEVICE u32 size() const { return Lanes; }
  PSORT_DEVICE bool regular() const { return true; }
  PSORT_DEVICE u32 shuffle(u32 word, u32 source) const {
    return __shfl_sync(all_lanes, word, static_cast<int>(source), Lanes);
  }
};

template <class Kind>
struct warp_slots {
  using word = typename Kind::word;

  struct alignas(16) segment {
    u64 first;
    int count;
  };

  segment segments[warp_size];
  // As they were read: register i of a lane at i * 32 + lane. Within a segment, that is also their order.
  word keys[Kind::stable ? short_limit : 1];
  typename Kind::payload payload[Kind::payload_bytes > 0 ? short_limit : 1];
  // In sorted order: the places above or, if ties cannot show, the codes. One entry of padding in 32 keeps both a
  // lane's 8 neighbours and a row of 32 free of bank conflicts.
  std::conditional_t<Kind::stable, u32, word> sorted[short_limit + lane_items];
};

template <class Kind, int Lanes>
PSORT_DEVICE void sort_slots(warp_slots<Kind>& slots, const arrays& data) {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  constexpr int n = lane_items;
  constexpr int key_word = Kind::stable ? 1 : 0;
  constexpr int words = key_word + group::words_of<word>;
  const lane_group<Lanes> lanes;
  const u32 lane = recomputed(lane_index());
  const auto own = slots.segments[lane / Lanes];
  const int left = own.count - static_cast<int>(lanes.rank());

  word keys[n];
  const word* source = static_cast<const word*>(data.input.keys) + own.first + lanes.rank();
  PSORT_UNROLL
  for (int i = 0; i < n; ++i) keys[i] = i * Lanes < left ? source[i * Lanes] : 0;
  if constexpr (Kind::payload_bytes > 0) {
    if (data.input.payload != nullptr) {
      const payload* values = static_cast<const payload*>(data.input.payload) + own.first + lanes.rank();
      PSORT_UNROLL
      for (int i = 0; i < n; ++i) {
        if (i * Lanes < left) start_copy(slots.payload + lane + i * warp_size, values + i * Lanes);
      }
    }
  }
  if constexpr (Kind::stable) {
    PSORT_UNROLL
    for (int i = 0; i < n; ++i) (slots.keys + lane)[i * warp_size] = keys[i];
  }
  encode_all<Kind>(data.coder<word>(), keys);

  group::bundle<words> items[n];
  PSORT_UNROLL
  for (int i = 0; i < n; ++i) {
    items[i].word[0] = i * warp_size + lane;
    items[i].put(key_word, i * Lanes < left ? keys[i] : ~word{0});
  }
  group::unrolled_network::sort(lanes, items, Lanes, group::by_words<words>{});
  auto* results = slots.sorted + lane * n + lane * n / warp_size;
  PSORT_UNROLL
  for (int i = 0; i < n; ++i) items[i].take(0, results[i]);
  if constexpr (Kind::payload_bytes > 0) finish_copies();
}

template <class Kind, int Lanes>
PSORT_DEVICE void write_slots(const warp_slots<Kind>& slots, const arrays& data) {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  constexpr int width = Lanes * lane_items;
  constexpr int rows_per_segment = larger(width / warp_size, 1);
  const u32 lane = recomputed(lane_index());
  PSORT_UNROLL
  for (int row = 0; row < static_cast<int>(lane_items); row += rows_per_segment) {
    const auto owner = (slots.segments + lane / width)[row * warp_size / width];
    const u64 index = owner.first + lane % width;
    const int left = owner.count - static_cast<int>(lane % width);
    PSORT_UNROLL
    for (int r = 0; r < rows_per_segment; ++r) {
      const auto result = (slots.sorted + lane)[(row + r) * (warp_size + 1)];
      const bool real = r * warp_size < left;
      word* key = static_cast<word*>(data.home.keys) + index + r * warp_size;
      if constexpr (Kind::stable) {
        const word bits = slots.keys[result];
        if (real && data.wants_keys) *key = bits;
      } else {
        if (real) *key = data.coder<word>().decode_integer(result);
      }
      if constexpr (Kind::payload_bytes > 0) {
        const payload value = data.input.payload != nullptr
                                  ? slots.payload[result]
                                  : static_cast<payload>(owner.first) + result / warp_size * Lanes + result % Lanes;
        if (real) (static_cast<payload*>(data.home.payload) + index)[r * warp_size] = value;
      }
    }
  }
}

template <class Kind, int Lanes = 1>
PSORT_DEVICE void sort_round(warp_slots<Kind>& slots, const arrays& data, int lane_bits) {
  if constexpr (Lanes < warp_size) {
    if (1 << lane_bits != Lanes) return sort_round<Kind, 2 * Lanes>(slots, data, lane_bits);
  }
  sort_slots<Kind, Lanes>(slots, data);
  __syncwarp();
  write_slots<Kind, Lanes>(slots, data);
  __syncwarp();
}

template <class Kind>
__global__ __launch_bounds__(short_kernel_threads, 8) void sort_short_segments(const __grid_constant__ arrays data,
                                                                               u32 batch) {
  __shared__ warp_slots<Kind> all_slots[short_kernel_threads / warp_size];
  warp_slots<Kind>& slots = all_slots[warp_index()];
  const segments& parts = data.allowed.parts;
  const u64 s = (u64{blockIdx.x} * warp_count() + warp_index()) * batch + lane_index();
  const range own = lane_index() < batch && s < parts.count ? parts.at(s) : range{0, 0};
  if (data.allowed.blocks()) return;

  // A lone key has nothing to do, unless its index is wanted.
  const u32 shortest = Kind::payload_bytes > 0 && data.input.payload == nullptr ? 1 : 2;
  const auto count = static_cast<u32>(own.size());
  const int own_class = own.size() >= shortest && own.size() <= short_limit ? bit_width((count - 1) / lane_items) : -1;
  for (u32 waiting = __ballot_sync(all_lanes, own_class >= 0); waiting != 0;) {
    const int lane_bits = __shfl_sync(all_lanes, own_class, __ffs(static_cast<int>(waiting)) - 1);
    const u32 alike = __ballot_sync(all_lanes, own_class == lane_bits) & waiting;
    const u32 place = __popc(alike & lower_lanes());
    const bool taken = (alike >> lane_index() & 1) != 0 && place < (warp_size >> lane_bits);
    const u32 round = __ballot_sync(all_lanes, taken);
    if (taken) slots.segments[place] = {own.first, static_cast<int>(count)};
    if (lane_index() >= __popc(round)) slots.segments[lane_index()] = {0, 0};
    __syncwarp();
    sort_round(slots, data, lane_bits);
    waiting &= ~round;
  }
}

}  // namespace psort::detail::cuda::radix
