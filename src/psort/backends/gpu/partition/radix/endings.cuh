// The phases of the radix sort that follow its passes. Each function does one share of its phase.
#pragma once

#include <psort/backends/gpu/partition/radix/counting.cuh>
#include <psort/backends/gpu/partition/sample/bucket_offsets.cuh>
#include <psort/backends/gpu/search/starts.cuh>

namespace psort::detail::gpu::radix_sort {

// Returns the start of each value's run, and then the end, in shared memory.
PSORT_DEVICE const u32* find_runs(const state& given, u32 bits, u32 digit) {
  u64 lengths = 0;
  const u64 places = first_places(given, bits, digit, lengths);
  if (thread_index() < 1U << (bits - 1)) shared_at<u64>(header_bytes)[thread_index()] = places;
  if (thread_index() == 0) shared_at<u32>(header_bytes)[1U << bits] = given.count;
  sync_block();
  return shared_at<u32>(header_bytes);
}

PSORT_DEVICE void copy_home(void* from, void* to, u64 bytes, u32 share) {
  const auto copy = [&]<class Unit>(Unit /*type*/, u64 first, u64 last) {
    constexpr u32 rows = 8;  // Loads in flight.
    const u32 tile = block_size() * rows;
    for (u64 own = first + u64{share} * tile + thread_index(); own < last; own += u64{grid_blocks()} * tile) {
      Unit held[rows];
      PSORT_UNROLL
      for (u32 i = 0; i < rows; ++i) held[i] = in_global<const Unit>(from)[smaller(own + i * block_size(), last - 1)];
      PSORT_UNROLL
      for (u32 i = 0; i < rows; ++i) {
        if (own + i * block_size() < last) in_global<Unit>(to)[own + i * block_size()] = held[i];
      }
    }
  };
  const u64 alignment = reinterpret_cast<std::uintptr_t>(to);
  const u64 quads = alignment % sizeof(quad) == 0 ? bytes / sizeof(quad) : 0;
  copy(quad{}, 0, quads);
  (alignment | bytes) % sizeof(u32) == 0 ? copy(u32{}, quads * 4, bytes / 4) : copy(u8{}, quads * sizeof(quad), bytes);
}

// Writes sorted integers that differ in only one digit from its counts. `model` is the number of any of them.
template <class Word>
PSORT_DEVICE void count_out_keys(const state& given, const digit_map& map, u32 digit, u32 model, u32 share) {
  const u32 chunk = smaller(divide_up(given.count, static_cast<u32>(grid_threads())), 32) * warp_size;
  const u32* starts = find_runs(given, map.bits, digit);
  const u32 others = model & ~(((1U << map.bits) - 1) << digit * map.bits);
  for (u64 own = u64{warp_index() * grid_blocks() + share} * chunk; own < given.count;
       own += grid_threads() / warp_size * chunk) {
    const auto last = static_cast<u32>(smaller(own + chunk, given.count));
    const auto value_at = [&](u32 i, u32 low, u32 high) {
      return partition_point(low, high, [&](u32 v) { return starts[v + 1] <= i; });
    };
    const u32 low = value_at(static_cast<u32>(own), 0, 1U << map.bits);
    const u32 high = starts[low + 1] >= last ? low : value_at(last - 1, low, 1U << map.bits);
    with_stored_key<Word>(given.format.key_bytes, [&]<class Stored>(Stored /*type*/, int padding) {
      const auto write = [&](auto value_of) {
        PSORT_UNROLL_BY(4)
        for (auto i = static_cast<u32>(own) + lane_index(); i < last; i += warp_size) {
          const Word code = static_cast<Word>(map.base) + (Word{others | value_of(i) << digit * map.bits} << map.shift);
          in_global<Stored>(given.home.keys)[i] =
              static_cast<Stored>(given.coder<Word>().decode_integer(code) >> padding);
        }
      };
      low == high ? write([&](u32 /*i*/) { return low; }) : write([&](u32 i) { return value_at(i, low, high); });
    });
  }
}

// Lists the buckets of a prefix for the sample sort, just as one of its own levels would. The counts give the runs of
// the highest digit, and within those a thread searches for the ends of its bucket.
template <class Word>
PSORT_DEVICE void list_buckets(const state& given, const digit_map& map, u32 share) {
  const sample_sort::work_lists& lists = given.lists;
  const u32 low_bits = (map.passes - 1) * map.bits;
  const u32* starts = find_runs(given, map.bits, map.passes - 1);
  const key_reader<Word> sorted(given, given.buckets_after(map.passes));
  for (u32 first = (warp_index() * grid_blocks() + share) * warp_size; first < map.buckets;
       first += static_cast<u32>(grid_threads())) {
    const u32 bucket = first + lane_index();
    const u32 run = smaller(bucket >> low_bits, 1U << map.bits);
    const u32 limit = starts[smaller(run + 1, 1U << map.bits)];
    u32 ends[2] = {starts[run], low_bits == 0 ? limit : starts[run]};
    for (u32 step = low_bits == 0 ? 0 : power_of_two_at_most((limit - ends[0]) | 1); step > 0 && ends[0] < limit;
         step /= 2) {
      const u32 probes[2] = {smaller(ends[0] + step, limit), smaller(ends[1] + step, limit)};
      const u32 numbers[2] = {sorted.number_at(map, probes[0] - 1), sorted.number_at(map, probes[1] - 1)};
      if (numbers[0] < bucket) ends[0] = probes[0];
      if (numbers[1] <= bucket) ends[1] = probes[1];
    }
    const u32 size = ends[1] - ends[0];
    const bool too_long = size > lists.capacity;
    if (too_long && given.format.has_elements()) store_relaxed(given.route, given.fallback);
    if (too_long && !given.format.has_elements()) lists.add_subarray(map.passes % 2, ends[0], size);
    const u64 joined = sample_sort::joined_size(ends[0], size, !too_long, lists.capacity);
    sample_sort::add_leaves(lists, map.passes == 1 ? sample_sort::source::spare : sample_sort::source::home, ends[0],
                            joined, too_long || joined == 0 ? 0 : 1);
  }
}

// Bins of one digit have been counted, and others are searched.
template <class Word>
PSORT_DEVICE void find_starts(const state& given, const digit_map& map, u32 share) {
  if (map.passes == 1) {
    const u32* starts = find_runs(given, map.bits, 0);
    for (u64 bin = share * block_size() + thread_index(); bin <= given.bin_count; bin += grid_threads())
      given.starts.store(bin, starts[smaller(bin, 1U << map.bits)]);
    return;
  }
  const key_reader<Word> sorted(given, given.home);
  with_stored_key<Word>(given.format.key_bytes, [&]<class Stored>(Stored /*type*/, int /*padding*/) {
    search_starts_by_warp<Stored>(sorted.first, sorted.stride, given.count, given.starts, given.bin_count,
                                  warp_index() * grid_blocks() + share, grid_threads() / warp_size);
  });
}

}  // namespace psort::detail::gpu::radix_sort
