// The first phase of the radix sort: count the values of each digit, and clear the statuses of the first pass.
#pragma once

#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/partition/tile.cuh>

namespace psort::detail::gpu::radix_sort {

// The keys of a buffer whose payloads lie apart.
template <class Word>
struct key_reader {
  const state& given;
  const std::byte* first;
  u32 stride;

  PSORT_DEVICE key_reader(const state& sort, const buffer& from)
      : given(sort),
        first(in_global<std::byte>(sort.format.has_elements() ? from.payload : from.keys) + sort.format.key_offset),
        stride(sort.format.has_elements() ? item_format::element_bytes : sort.format.key_bytes) {}

  // Returns whether all keys are inside the map.
  template <u32 N>
  PSORT_DEVICE bool read_numbers(const digit_map& map, u32 origin, const u32 (&positions)[N], u32 (&numbers)[N]) const {
    Word keys[N];
    read_keys(first + u64{origin} * stride, given.format.key_bytes, stride, positions, keys);
    return map.find_numbers(given.coder<Word>(), keys, numbers);
  }

  PSORT_DEVICE u32 number_at(const digit_map& map, u32 position) const {
    u32 number[1];
    read_numbers(map, position, {0U}, number);
    return number[0];
  }
};

// The keys from `first` on are this lane's, and one of them is outside the window.
PSORT_DEVICE void report_outside(const state& given, const std::byte* keys, u32 stride, u32 first, u32 last) {
  store_relaxed(&given.totals->has_key_outside, 1);
  const integer_view bins{
      {const_cast<std::byte*>(keys), stride}, static_cast<int>(given.format.key_bytes), given.has_signed_bins};
  PSORT_NO_UNROLL
  for (u32 i = first; given.bins.report.failed != nullptr && i < last; i += warp_size) {
    if (bins.load(i) >= given.bins.limit) return given.bins.raise(bins, i);
  }
}

// A warp takes one chunk after another, from the end, so that the first pass finds the start of the keys in L2.
template <class Word>
PSORT_DEVICE void count_digits(const state& given, const digit_map& map, u32 share) {
  constexpr u32 rows = 16;  // Loads in flight.
  constexpr u32 chunk = rows * warp_size;
  u32* counts = shared_at<u32>(header_bytes);
  const u32 mask = (1U << map.bits) - 1;
  for (u32 i = thread_index(); i < most_digits << map.bits; i += block_size()) counts[i] = 0;
  for (u64 i = share * block_size() + thread_index(); i < u64{given.tiles} << (map.bits - 1); i += grid_threads())
    given.statuses[0][i] = 0;
  sync_block();

  const key_reader<Word> input(given, given.input);
  const u32 model = input.number_at(map, 0);
  if (share == 0 && thread_index() == 0) given.totals->model = model;
  const u32 chunks = divide_up(given.count, chunk);
  const u32 warps = grid_blocks() * warp_count();
  const u32 lane = lane_index();
  u32 varying = 0;
  for (u32 c = warp_index() * grid_blocks() + share; c < chunks; c += warps) {
    const u32 first = (chunks - 1 - c) * chunk;
    const u32 length = smaller(given.count - first, chunk);
    if (c + 2 * warps < chunks)
      prefetch(input.first + u64{first - 2 * warps * chunk} * input.stride, chunk * input.stride, lane == 0);
    u32 positions[rows];
    u32 numbers[rows];
    PSORT_UNROLL
    for (u32 i = 0; i < rows; ++i) positions[i] = smaller(i * warp_size + lane, length - 1);
    if (!input.read_numbers(map, first, positions, numbers))
      report_outside(given, input.first, input.stride, first + lane, first + length);
    const u32 common = shuffle_from(numbers[0], 0);
    u32 differences = 0;
    PSORT_UNROLL
    for (const u32 number : numbers) differences |= number ^ common;
    varying |= differences | (common ^ model);
    PSORT_NO_UNROLL
    for (u32 shift = 0, *own = counts; shift < most_digits * map.bits; shift += map.bits, own += mask + 1) {
      if (!any_lane((differences >> shift & mask) != 0)) {
        if (lane == 0) atomic_add(own + (common >> shift & mask), length);
      } else if (length == chunk) {
        PSORT_UNROLL
        for (const u32 number : numbers) atomic_add(own + (number >> shift & mask), 1);
      } else {
        PSORT_UNROLL
        for (u32 i = 0; i < rows; ++i)
          add_shared_if(i * warp_size + lane < length, own + (numbers[i] >> shift & mask), 1);
      }
    }
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) varying |= shuffle_xor(varying, distance);
  if (lane == 0 && varying != 0) atomic_or(&given.totals->varying, varying);
  sync_block();
  for (u32 i = thread_index(); i < most_digits << map.bits; i += block_size()) {
    if (const u32 count = counts[i]; count > 0) atomic_add(&given.totals->counts[i], count);
  }
}

// Where the runs of this thread's two values of a digit start in the whole array. It holds a barrier.
PSORT_DEVICE u64 first_places(const state& given, u32 bits, u32 digit, u64& lengths) {
  const bool has_values = thread_index() < 1U << (bits - 1);
  lengths = has_values ? reinterpret_cast<const u64*>(given.totals->counts + (digit << bits))[thread_index()] : 0;
  const u64 start = block_exclusive_sum(static_cast<u32>(lengths + (lengths >> 32)), shared_at<u32>(0));
  return (start + static_cast<u32>(lengths)) << 32 | start;
}

}  // namespace psort::detail::gpu::radix_sort
