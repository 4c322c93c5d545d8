// The first step of the near sort. The buckets of a tile get slots in a hash table, and the positions are grouped by
// slot. All keys first write their bucket to its own slot. Only those that then find another there must probe. A bucket
// that finds no slot near its own never does, and all such strays share the last.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/partition/near/ranks.cuh>

namespace psort::detail::gpu::near_sort {
namespace {

constexpr u32 stray_slot = threads - 1;
constexpr u32 outside_slot = threads - 2;  // The bins outside may be many, and must not become strays.
constexpr u32 most_probes = 8;
constexpr u32 no_bucket = ~0U;

template <class Word>
PSORT_DEVICE Word key_at(const state& given, u32 i) {
  return *in_global<const Word>(given.keys.place.data + i * given.keys.place.stride);
}

// A classifier gives a number whose low `bits` are the value within its bucket, or no_bucket.
template <class Word>
struct by_widths {
  const codec<Word>& coder;
  Word base;
  u32 limit;
  u32 bits;
  u32 outside = no_bucket;

  PSORT_DEVICE by_widths(const state& given, u32 tile) : coder(given.coder<Word>()) {
    const bucket_map map = given.shared->map;
    base = static_cast<Word>(map.base);
    limit = given.starts.exists() ? given.bins : map.values;
    bits = map.width_bits;
    if (given.outside_buckets > 0) outside = (map.buckets + tile / tiles_per_outside_bucket) << bits;
  }

  PSORT_DEVICE u32 operator()(Word key) const {
    const Word number = coder.encode_integer(key) - base;
    return number < limit ? static_cast<u32>(number) : outside;
  }
};

// Most keys lie between a few splitters around the tile's median, which stay in registers.
template <class Word>
struct by_splitters {
  static constexpr u32 held = 6;
  static constexpr u32 bits = 0;
  static constexpr u32 outside = no_bucket;

  const state& given;
  u32 first;
  Word around[held];

  PSORT_DEVICE Word splitter(u32 bucket) const {
    return static_cast<const Word*>(given.samples)[bucket * oversampling];
  }

  PSORT_DEVICE u32 search(Word code) const {
    return partition_point(1U, given.leaves, [&](u32 b) { return splitter(b) <= code; }) - 1;
  }

  PSORT_DEVICE by_splitters(const state& sort, u32 tile) : given(sort) {
    const u32 middle = smaller(tile * tile_length + tile_length / 2 + lane_rank(), given.count - 1);
    const Word median = warp_median(given.coder<Word>().encode(key_at<Word>(given, middle)));
    u32 low = 0;
    for (u32 step = given.leaves; step > 1;) {
      step = divide_up(step, warp_size);
      const u32 probe = low + (lane_rank() + 1) * step;
      low += step * count_bits(ballot(probe < given.leaves && splitter(probe) <= median));
    }
    first = low - smaller(low, held / 2 - 1);
    PSORT_UNROLL
    for (u32 k = 0; k < held; ++k)
      around[k] = first + k == 0 ? 0 : first + k < given.leaves ? splitter(first + k) : ~Word{0};
  }

  // It gives no_bucket for a key that must be searched.
  PSORT_DEVICE u32 operator()(Word key) const {
    const Word code = given.coder<Word>().encode(key);
    u32 below = 0;
    PSORT_UNROLL
    for (const Word& start : around) below += start <= code ? 1 : 0;
    return below - 1 < held - 1 ? first + below - 1 : no_bucket;
  }
};

// A tag holds a hash of a key's bucket, which is never 0 and can be undone, above a flag and the low byte of its
// number. The highest byte is the bucket's own slot. The flag says that the hash was lowered, to keep out of the last
// two.
constexpr u32 hash_factor = 0x4f1bbd;
constexpr u32 inverse_factor = 0x507795;
constexpr u32 lowered = 1 << 8;
static_assert(hash_factor * inverse_factor << 9 == 1 << 9);

PSORT_DEVICE u32 tag_of(u32 number, u32 bits) {
  const u32 tag = ((number >> bits) + 1) * (hash_factor << 9) | (number & 0xff);
  return tag >= outside_slot << 24 ? tag - (2 << 24) + lowered : tag;
}
PSORT_DEVICE u32 bucket_of(u32 tag) {
  return (((tag + ((tag & lowered) != 0 ? 2 << 24 : 0)) >> 9) * inverse_factor & 0x7fffff) - 1;
}
PSORT_DEVICE bool share_bucket(u32 tag, u32 other) { return ((tag ^ other) & ~0xffU) == 0; }

struct tile_memory {
  u32 table[threads];  // Each slot has a tag, or 0. All are 0 between two tiles.
  digit_ranks ranks;
  alignas(16) u32 staged[tile_length];
  u32 first_stray;

  PSORT_DEVICE u32 later_slot(u32 tag) {
    PSORT_NO_UNROLL
    for (u32 probe = 1; probe <= most_probes; ++probe) {
      const u32 slot = ((tag >> 24) + probe) % outside_slot;
      u32 owner = load_in_block(table + slot);
      if (owner == 0) owner = atomic_claim(table + slot, tag);
      if (owner == 0 || share_bucket(owner, tag)) return slot;
    }
    return stray_slot;
  }

  // Replaces a thread's item i by `find(item, position)` for each bit i of `which`, in a loop whose code is short.
  template <class Find>
  PSORT_DEVICE void redo(u32 which, u32 own, u32 (&items)[tile_items], Find find) {
    if (which == 0) return;
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i) staged[own + i * warp_size] = items[i];
    for (; which != 0; which &= which - 1) {
      const u32 position = own + lowest_bit(which) * warp_size;
      staged[position] = find(staged[position], position);
    }
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i) items[i] = staged[own + i * warp_size];
  }
};

PSORT_DEVICE void give_up(const state& given) { given.decided->turn_to(given.decided->full_sort); }

PSORT_DEVICE void add_to_sum(const state& given, u32 sum, u32 length) {
  atomic_add(given.sums + block_index() % copies_of_sums * given.sums_pitch + sum, length);
}

PSORT_DEVICE u64 reserve_run(const state& given, u32 bucket, u32 length) {
  return atomic_add(given.tallies + bucket, u64{length} << 32 | 1);
}

PSORT_DEVICE void list_run(const state& given, u32 bucket, u64 tally, const run& own, u32 longest) {
  if (static_cast<u32>(tally) >= most_runs || (tally >> 32) + own.length > longest) return give_up(given);
  given.runs[u64{bucket} * most_runs + static_cast<u32>(tally)] = own;
}

// Each row of strays is grouped by itself, so that even a bucket with most of the tile's keys gets few enough runs.
// Strays would crowd the few sums, so the table first adds them up. It holds a barrier.
template <class BucketAt>
PSORT_DEVICE void list_strays(const state& given, tile_memory& tile, u32 first, u32 length, u32 longest,
                              BucketAt bucket_at) {
  PSORT_NO_UNROLL
  for (u32 row = tile.first_stray + thread_rank() - lane_rank(); row < length; row += threads) {
    const bool exists = row + lane_rank() < length;
    const u32 entry = exists ? tile.staged[row + lane_rank()] : 0;
    const u32 bucket = exists ? bucket_at(entry % tile_length) : no_bucket;
    const lane_mask peers = match_any(bucket);
    const u32 rank = count_bits(peers & lower_lanes());
    const u32 keys = rank == 0 ? count_bits(peers) : 0;
    const u32 start = row + shuffle_from(warp_inclusive_sum(keys) - keys, lowest_bit(peers));
    sync_warp();
    if (exists) tile.staged[start + rank] = entry;
    if (!exists || rank > 0) continue;
    const u32 sum = bucket / summed_buckets;
    sum < threads ? void(atomic_add(tile.table + sum, keys)) : add_to_sum(given, sum, keys);
    list_run(given, bucket, reserve_run(given, bucket, keys), {first + start, keys}, longest);
  }
  sync_block();
  if (tile.table[thread_rank()] > 0) add_to_sum(given, thread_rank(), tile.table[thread_rank()]);
  tile.table[thread_rank()] = 0;
}

template <class Word, bool BySplitters>
PSORT_DEVICE void group_tile(const state& given, tile_memory& tile, u32 t) {
  const u32 first = t * tile_length;
  const u32 length = smaller(given.count - first, tile_length);
  u32 own = warp_index() * (tile_items * warp_size) + lane_index();
  const u32 longest = BySplitters ? leaf_capacity : given.longest_bucket;
  Word keys[tile_items];
  const bool is_full = length == tile_length;
  if (is_full && given.keys.place.stride == sizeof(Word)) {
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i)
      keys[i] = (in_global<const Word>(given.keys.place.data) + first + own)[i * warp_size];
    sync_warp();  // Without it the compiler merges these loads with those below, and computes each address.
  } else {
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i)
      keys[i] = key_at<Word>(given, first + smaller(own + i * warp_size, length - 1));
  }
  const std::conditional_t<BySplitters, by_splitters<Word>, by_widths<Word>> classify(given, t);
  const auto searched = [&](u32 position) {
    const Word key = key_at<Word>(given, first + smaller(position, length - 1));
    if constexpr (BySplitters) return classify.search(given.coder<Word>().encode(key));
    return classify(key);
  };
  const u32 chosen = thread_rank() == 0 ? load_relaxed(&given.decided->route) : route::near;
  tile.ranks.clear();
  u32 tags[tile_items];
  u32 highest = 0;
  PSORT_UNROLL
  for (u32 i = 0; i < tile_items; ++i) highest = larger(highest, tags[i] = classify(keys[i]));
  if constexpr (BySplitters) {
    u32 unknown = 0;
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i) unknown |= tags[i] == no_bucket ? 1U << i : 0;
    tile.redo(unknown, own, tags, [&](u32 /*number*/, u32 position) { return searched(position); });
  }
  PSORT_UNROLL
  for (u32& tag : tags) {
    tag = recomputed(tag_of(tag, classify.bits));
    store_in_block(tile.table + (tag >> 24), tag);
  }
  if (sync_block_any((chosen & route::near) == 0 || (!BySplitters && highest == no_bucket))) return give_up(given);

  u32 displaced = 0;
  PSORT_UNROLL
  for (u32 i = 0; i < tile_items; ++i) {
    if (!share_bucket(tile.table[tags[i] >> 24], tags[i])) displaced |= 1U << i;
  }
  // A thread's displaced keys mostly share their bucket.
  tile.redo(displaced, own, tags, [&, last = 0U, slot = 0U](u32 tag, u32 /*position*/) mutable {
    if (!share_bucket(tag, last))
      slot = share_bucket(tag, tag_of(classify.outside, classify.bits)) ? outside_slot : tile.later_slot(tag);
    last = tag;
    return slot << 24 | (tag & 0xff);
  });
  if (!is_full) {
    // What lies past the end goes last among the strays.
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i) tags[i] |= own + i * warp_size < length ? 0 : stray_slot << 24;
  }
  u32 slots[tile_items];
  PSORT_UNROLL
  for (u32 i = 0; i < tile_items; ++i) slots[i] = digit_ranks::offset_of(tags[i] >> 24);
  tile.ranks.rank(slots);
  sync_block();
  const u32 total = tile.ranks.total();
  const u32 bucket =
      thread_rank() == outside_slot ? classify.outside >> classify.bits : bucket_of(tile.table[thread_rank()]);
  tile.table[thread_rank()] = 0;
  const bool has_run = total > 0 && thread_rank() != stray_slot;
  const u64 tally = has_run ? reserve_run(given, bucket, total) : 0;
  if (has_run) add_to_sum(given, bucket / summed_buckets, total);
  const u32 start = tile.ranks.scan(total);
  if (thread_rank() == stray_slot) tile.first_stray = start;
  own = recomputed(own);
  PSORT_UNROLL
  for (u32 i = 0; i < tile_items; ++i)
    tile.staged[tile.ranks.place(slots[i])] = tags[i] * tile_length + own + i * warp_size;
  sync_block();
  if (tile.first_stray < length)
    list_strays(given, tile, first, length, longest, [&](u32 position) { return searched(position) >> classify.bits; });
  PSORT_UNROLL
  for (u32 i = 0; i < tile_items / 4; ++i) {
    reinterpret_cast<quad*>(given.entries + first)[i * threads + thread_rank()] =
        reinterpret_cast<const quad*>(tile.staged)[i * threads + thread_rank()];
  }
  if (has_run) list_run(given, bucket, tally, {first + start, total}, longest);
}

template <class Word, bool BySplitters>
PSORT_KERNEL(threads, up_to_blocks(BySplitters || sizeof(Word) == sizeof(u64) ? 4 : 5))
void group_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  PSORT_SHARED(tile, tile_memory);
  tile.table[thread_rank()] = 0;
  if (blocks_all({&given.decided->route, {}, BySplitters ? route::near_splitters : route::near_widths})) return;
  // From the end, where any appended keys are, whose tiles take longest.
  tile_queue{given.tiles(), given.shared->tickets}.for_each(
      [&](u64 t) { group_tile<Word, BySplitters>(given, tile, given.tiles() - 1 - static_cast<u32>(t)); });
}

// A sample is the median of some neighbours, so that few are keys that have moved far.
template <class Word>
PSORT_KERNEL(threads)
void sample_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  if (given.decided->route != route::near_splitters) return;
  const u32 samples = given.leaves * oversampling;
  for (u64 s = grid_rank() / warp_size; s < samples; s += grid_threads() / warp_size) {
    const auto position = static_cast<u32>(smaller(s * given.count / samples + lane_rank(), given.count - 1));
    const Word median = warp_median(given.coder<Word>().encode(key_at<Word>(given, position)));
    if (lane_rank() == 0) static_cast<Word*>(given.samples)[s] = median;
  }
}

}  // namespace

void draw_samples(const launcher& launch, const state& given) {
  const auto kernel = given.keys.bytes == sizeof(u64) ? sample_kernel<u64> : sample_kernel<u32>;
  launch.chained(kernel, launch.cover(u64{given.leaves} * oversampling * warp_size, threads), given);
}

void group_tiles(const launcher& launch, const state& given, bool by_splitters) {
  const auto kernel = given.keys.bytes == sizeof(u64)
                          ? (by_splitters ? group_kernel<u64, true> : group_kernel<u64, false>)
                          : (by_splitters ? group_kernel<u32, true> : group_kernel<u32, false>);
  const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, 0);
  launch.chained(kernel, {smaller(given.tiles(), resident), threads}, given);
}

}  // namespace psort::detail::gpu::near_sort
