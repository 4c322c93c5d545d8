// What both ways to select share: reading keys as items, and a block's radix select among those.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/select/kernels.hpp>

namespace psort::detail::gpu {

template <class Code>
using item_of = std::conditional_t<sizeof(Code) == sizeof(u32), u64, u128>;

template <class Code>
PSORT_DEVICE item_of<Code> make_item(Code code, u32 position) {
  return item_of<Code>{code} << 32 | position;
}

// The keys of one segment, or an array of codes.
template <class Code>
struct code_reader {
  std::byte* first;
  std::ptrdiff_t stride;
  u32 bytes;
  codec<Code> coder;
  Code inversion;

  PSORT_DEVICE static code_reader of(const selected_keys& given, u64 start) {
    return {given.keys.place.address(start), given.keys.place.stride, static_cast<u32>(given.format.bytes),
            codec<Code>::of(given.format), given.is_inverted ? ~Code{0} : 0};
  }

  // Code i is that of the key at `address(i)`.
  template <u32 N, class Address>
  PSORT_DEVICE void read_at(Code (&codes)[N], Address address) const {
    const auto load = [&]<class Key>(Key /*type*/) {
      PSORT_UNROLL
      for (u32 i = 0; i < N; ++i)
        codes[i] = Code{*in_global<const Key>(address(i))} << 8 * (sizeof(Code) - sizeof(Key));
    };
    if (sizeof(Code) == sizeof(u64) || bytes == sizeof(u32)) {
      load(Code{});
    } else {
      bytes == sizeof(u16) ? load(u16{}) : load(u8{});
    }
    const auto encode = [&](auto code_of) {
      PSORT_UNROLL
      for (Code& code : codes) code = code_of(code) ^ inversion;
    };
    coder.is_float() ? encode([&](Code key) { return coder.encode_float(key); })
                     : encode([&](Code key) { return coder.encode_integer(key); });
  }

  template <u32 N, class Position>
  PSORT_DEVICE void read(Code (&codes)[N], Position position) const {
    read_at(codes, [&](u32 i) { return first + position(i) * stride; });
  }

  // The keys at start, start + step and so on. Those from `end` on repeat the last one. All lanes call this.
  template <u32 N>
  PSORT_DEVICE void read_evenly(Code (&codes)[N], u32 start, u32 step, u32 end) const {
    if (any_lane(start + (N - 1) * step >= end))
      return read(codes, [&](u32 i) { return smaller(start + i * step, end - 1); });
    read_at(codes, [next = first + start * stride, pitch = step * stride](u32 i) { return next + i * pitch; });
  }

  PSORT_DEVICE void prefetch(u32 position) const { prefetch_line(first + position * stride); }

  PSORT_DEVICE Code at(u32 position) const {
    Code code[1];
    read(code, [&](u32 /*i*/) { return position; });
    return code[0];
  }
};

// Each round divides the range of the items that are still in question into bins of equal width, and keeps the bin of
// the k-th.
struct narrowing {
  static constexpr u32 bin_bits = 8;
  static constexpr u32 lane_bins = (1 << bin_bits) / warp_size;

  alignas(16) std::byte slots[32 * sizeof(extremes<u128>)];
  u32 bins[1 << bin_bits];

  // The whole block calls this. Returns a limit that from k to `goal` of the items do not exceed. There must be at
  // least k. `for_each_item(visit)` visits this thread's share of them.
  template <class Item, class ForEachItem>
  PSORT_DEVICE Item limit_for(u32 k, u32 goal, ForEachItem for_each_item) {
    extremes<Item> open{0, ~Item{0}};
    const auto for_each_open = [&](auto visit) {
      for_each_item([&](Item item) {
        if (item >= open.low && item <= open.high) visit(item);
      });
    };
    for (u32 below = 0;;) {
      extremes<Item> own;
      for_each_open([&](Item item) { own.include(item); });
      open = block_extremes(own, reinterpret_cast<extremes<Item>*>(slots));
      for (u32 b = thread_rank(); b < 1 << bin_bits; b += block_size()) bins[b] = 0;
      sync_block();
      const int shift = bit_width(static_cast<u64>((open.high - open.low) >> 32)) > 0
                            ? bit_width(static_cast<u64>((open.high - open.low) >> 32)) + 32 - bin_bits
                            : bit_width(static_cast<u32>(open.high - open.low) >> bin_bits);
      for_each_open([&](Item item) { atomic_add(bins + static_cast<u32>((item - open.low) >> shift), 1); });
      sync_block();

      u32 sum = 0;
      for (u32 b = 0; b < lane_bins; ++b) sum += bins[lane_rank() * lane_bins + b];
      const u32 through_lane = below + warp_inclusive_sum(sum);
      const u32 lane = lowest_bit(ballot(through_lane >= k));
      u32 bin = lane * lane_bins;
      for (below = shuffle_from(through_lane - sum, lane); below + bins[bin] < k; ++bin) below += bins[bin];
      open.low += Item{bin} << shift;
      open.high = open.low + smaller(open.high - open.low, (Item{1} << shift) - 1);
      if (below + bins[bin] <= goal) return open.high;
    }
  }
};

}  // namespace psort::detail::gpu
