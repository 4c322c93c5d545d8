// What both kinds of the near sort's second step share: reading a bucket's runs, and writing its result.
#pragma once

#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/partition/near/ranks.cuh>

namespace psort::detail::gpu::near_sort {

struct opened_bucket {
  u32 first;  // In the result.
  u32 length;
  u32 runs;
};

// The runs in the order of the input, which is that of their entries.
struct bucket_runs {
  alignas(16) run listed[most_runs + 1];
  u32 entries[most_runs];  // Where each run's are, less where it begins.
  u32 begins[most_runs];
  alignas(16) lane_mask beginning[warps][warp_size];  // For each row of a warp: the keys at which a run begins.
  u32 slots[warps];

  // It holds two barriers.
  PSORT_DEVICE opened_bucket open(const state& given, u32 bucket) {
    const u32 t = thread_rank();
    const u64 tally = given.tallies[bucket];
    const u32 summed = bucket / summed_buckets;
    u32 before = t < bucket % summed_buckets ? static_cast<u32>(given.tallies[summed * summed_buckets + t] >> 32) : 0;
    const auto runs = static_cast<u32>(tally);
    const run own = t < runs ? given.runs[u64{bucket} * most_runs + t] : run{~0U, 0};
    PSORT_NO_UNROLL
    for (u32 s = t / copies_of_sums; s < summed; s += threads / copies_of_sums)
      before += given.sums[t % copies_of_sums * given.sums_pitch + s];
    // One sum then gives both how many runs come earlier, and their keys.
    listed[t] = {own.first, own.length << 9 | 1};
    const opened_bucket made{block_sum(before, slots), static_cast<u32>(tally >> 32), runs};
    if (t < runs) {
      u32 earlier = 0;
      PSORT_UNROLL_BY(4)
      for (u32 r = 0; r < runs; r += 2) {
        const quad two = *reinterpret_cast<const quad*>(listed + r);
        earlier += (two.words[0] < own.first ? two.words[1] : 0) + (two.words[2] < own.first ? two.words[3] : 0);
      }
      begins[earlier % 512] = earlier / 512;
      entries[earlier % 512] = own.first - earlier / 512;
    }
    sync_block();
    return made;
  }

  // Reads the entries of a warp's N rows of keys, from `first` on. Those from `end` on have all bits set.
  template <u32 N>
  PSORT_DEVICE void pull(const state& given, u32 runs, u32 first, u32 end, u32 (&sources)[N], u32 (&found)[N]) {
    static_assert(N <= warp_size);
    const u32 lane = lane_rank();
    lane_mask* rows = beginning[thread_rank() / warp_size];
    sync_warp();
    rows[lane] = 0;
    sync_warp();
    u32 r = ~0U;  // The run that holds the key before a row.
    for (u32 other = lane; other - lane < runs; other += warp_size) {
      const u32 begin = other < runs ? begins[other] : ~0U;
      r += count_bits(ballot(begin < first));
      if (other < runs && begin - first < N * warp_size)
        atomic_or(reinterpret_cast<u32*>(rows) + (begin - first) / 32, 1U << (begin - first) % 32);
    }
    sync_warp();
    const auto left = static_cast<int>(end - first - lane);
    PSORT_UNROLL
    for (u32 i = 0; i < N; ++i) {
      sources[i] = entries[r + count_bits(rows[i] & (2 * lanes_below(lane) + 1))] + first + lane + i * warp_size;
      found[i] = static_cast<int>(i * warp_size) < left ? in_global<const u32>(given.entries)[sources[i]] : ~0U;
      r += count_bits(rows[i]);
    }
    PSORT_UNROLL
    for (u32 i = 0; i < N; ++i) sources[i] = sources[i] / tile_length * tile_length | found[i] % tile_length;
  }
};

// Writes the payloads of `count` keys of the result, and the keys if they are wanted. Key i goes to
// `first + place(i)`, and has `source(i)` and `key(i)`. The rows of a warp are aligned if place(i) is i.
template <class Word, class Place, class Source, class Key>
PSORT_DEVICE void write_result(const state& given, u32 first, u32 count, Place place, Source source, Key key) {
  const u32 own = (thread_index() + threads - first % warp_size) % threads;
  const auto write = [&]<class T>(T* array, auto value_of) {
    constexpr u32 batch = 5;  // Loads in flight.
    T* to = array + first;
    PSORT_NO_UNROLL
    for (u32 i = own; i < count; i += batch * threads) {
      T held[batch] = {};
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        if (i + k * threads < count) held[k] = value_of(i + k * threads);
      }
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        if (i + k * threads < count) to[place(u64{i} + k * threads)] = held[k];
      }
    }
  };
  const auto carry = [&]<class Payload>(Payload /*type*/) {
    write(in_global<Payload>(given.home.payload),
          [&](u32 i) { return in_global<const Payload>(given.input.payload)[source(i)]; });
  };
  if (given.home.keys != nullptr) write(in_global<Word>(given.home.keys), key);
  if (given.input.payload == nullptr) return write(in_global<u32>(given.home.payload), source);
  given.payload_bytes == sizeof(u32) ? carry(u32{}) : carry(u64{});
}

}  // namespace psort::detail::gpu::near_sort
