// A hash table for the dense sums, for keys of up to 4 bytes that repeat but are spread evenly over a wide range, as
// hashes are. A key's home entry never falls as the keys rise, and a key that finds its home taken probes the next
// ones. So the keys are in order, except within a cluster of used entries (Melville and Gries, "Controlled density
// sorting", 1980).
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/reduce/kernels.hpp>

namespace psort::detail::gpu {

// An entry's tag is its code with these bits flipped, or 0 if it is free. The one code that has no tag is unlikely.
inline constexpr u32 tag_bits = 0x9e3779b9;
// A key lies fewer than so many entries past its home.
inline constexpr u32 most_probes = 64;
// The table of more keys than this crowds L2, and a sort is as fast.
inline constexpr u32 most_distinct = 250000;
inline constexpr u32 no_entry = ~0U;

// Keys outside the range of a sample share the first or the last home, so the range gets a margin.
PSORT_DEVICE ordered_table table_around(extremes<u64> codes, u32 samples, u32 homes, u32 distinct) {
  const u64 margin = (codes.high - codes.low) / samples * 8;
  const u64 low = codes.low - smaller(margin, codes.low);
  const u64 width = smaller(codes.high + margin, ~0U) - low;
  const u64 scale = smaller((u64{homes} << 32) / (width + 1), ~0U);
  return {static_cast<u32>(low), static_cast<u32>(width), static_cast<u32>(scale), homes + most_probes, distinct};
}

// Returns the entry of a code, which it claims if need be, or `no_entry`. A tag that is set never changes, so in
// global memory it `Peeks` before it spends an atomic.
template <bool Peeks>
PSORT_DEVICE u32 find_entry(const ordered_table& table, u32* tags, u32 code, u32 probes = most_probes) {
  const u32 tag = code ^ tag_bits;
  const u32 home = multiply_high(smaller(larger(code, table.low) - table.low, table.width), table.scale);
  PSORT_NO_UNROLL
  for (u32 entry = home; entry < home + probes && tag != 0; ++entry) {
    u32 seen = Peeks ? tags[entry] : 0;
    if (seen == 0) seen = atomic_claim(&tags[entry], tag);
    if (seen == 0 || seen == tag) return entry;
  }
  return no_entry;
}

// How many places an entry's key lies after that which it has among the used entries.
PSORT_DEVICE int shift_in_cluster(const ordered_table& table, const u32* tags, u32 entry) {
  const u32 code = tags[entry] ^ tag_bits;
  int shift = 0;
  for (u32 e = entry; e > 0 && entry - e < most_probes && tags[e - 1] != 0; --e)
    shift -= (tags[e - 1] ^ tag_bits) > code ? 1 : 0;
  for (u32 e = entry + 1; e < smaller(table.entries, entry + most_probes) && tags[e] != 0; ++e)
    shift += (tags[e] ^ tag_bits) < code ? 1 : 0;
  return shift;
}

struct table_sample {
  static constexpr u32 run = 8;  // Neighbouring keys take few reads.
  static constexpr u32 each = 4;
  static constexpr u32 size = each * dense_threads;
  static constexpr u32 homes = 2 * size - most_probes;

  u32 tags[2 * size];
  u32 counts[size];  // Of 16 bits each.

  // By the whole block. It enters a sample into a small table, which overflows if the keys cluster, and estimates how
  // many distinct keys there are from those that it has once and twice (Chao, "Nonparametric estimation of the number
  // of classes in a population", 1984). It returns a table without entries if none would do.
  PSORT_DEVICE ordered_table choose(const u32 (&codes)[each], extremes<u64> range, u64 capacity) {
    PSORT_SHARED(sums, u32[dense_threads / warp_size]);
    for (u32 i = thread_rank(); i < size; i += dense_threads) tags[i] = tags[size + i] = counts[i] = 0;
    // Keys that resemble their neighbours in the array would pass for far fewer than they are.
    const auto alike = [&](int distance) {
      const u32 other = shuffle_xor(codes[0], distance);
      return sync_block_count(larger(codes[0], other) - smaller(codes[0], other) <= (range.high - range.low) / size);
    };
    const u32 alike_in_runs = alike(1);
    if (alike_in_runs > alike(2 * run) + dense_threads / 4) return {};
    const ordered_table trial = table_around(range, size, homes, 0);
    // Where keys cluster, the probes of the whole sample would contend for a few entries.
    if (sync_block_any(thread_rank() % 4 == 0 && find_entry<false>(trial, tags, codes[0], 8) == no_entry)) return {};
    bool overflows = false;
    for (const u32 code : codes) {
      const u32 entry = find_entry<false>(trial, tags, code);
      overflows |= entry == no_entry;
      if (entry != no_entry) atomic_add(&counts[entry / 2], 1U << entry % 2 * 16);
    }
    if (sync_block_any(overflows)) return {};
    u32 seen = 0;
    u32 rare = 0;  // Those seen once, and in the high half those seen twice.
    for (u32 entry = thread_rank(); entry < 2 * size; entry += dense_threads) {
      const u32 count = counts[entry / 2] >> entry % 2 * 16 & 0xffff;
      seen += count > 0 ? 1 : 0;
      rare += count == 1 ? 1 : count == 2 ? 1 << 16 : 0;
    }
    seen = block_sum(seen, sums);
    sync_block();
    rare = block_sum(rare, sums);
    const u32 once = rare & 0xffff;
    const u32 twice = rare >> 16;
    const u32 distinct = seen + once * once / (2 * twice + 1);
    if (distinct > most_distinct || 3 * distinct + most_probes > capacity) return {};
    const u64 wanted = larger(6 * distinct, homes);
    return table_around(range, size, static_cast<u32>(smaller(wanted, capacity - most_probes)), distinct);
  }
};

}  // namespace psort::detail::gpu
