// One tile of a radix pass. A block copies it into shared memory, where it stays in the order of the input. Only
// 16-bit positions are sorted there, and the items are fetched through them as they are written.
//
// Ranks come from atomics on each warp's own counters. That is stable if the hardware serves the lanes of an atomic in
// order, which it does but does not promise. So the block checks the order as it writes, and if that is wrong, it ranks
// the tile again by ballots and writes it again.
#pragma once

#include <psort/backends/gpu/block/ranking.cuh>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>

namespace psort::detail::gpu::radix_sort {

template <u32 Bits>
inline constexpr u32 values_of = 1 << Bits;

struct header {
  u32 sums[sample_sort::most_warps];
  u32 tile;
  prefix_map prefix;
  u32 run_ends[digit_values];                    // In the whole array, if the pass counts out the keys.
  alignas(16) u32 shifts[values_of<wide_bits>];  // Where a run goes, less where it stands in the sorted tile.
};

// The tile has room for pairs, which take a little more than elements do.
constexpr std::size_t shared_bytes(u32 threads, u32 values = digit_values) {
  return sizeof(header) + threads * items_of<pair> * (sizeof(pair) + sizeof(u16)) +
         threads / warp_size * values * sizeof(u32);
}

using quad = element;

// By a warp. It uses copies of 16 bytes where it can.
template <u32 Items, class T>
PSORT_DEVICE void start_copying(T* shared, const T* global, u32 count) {
  constexpr u32 per_quad = sizeof(quad) / sizeof(T);
  const u32 quads = reinterpret_cast<std::uintptr_t>(global) % sizeof(quad) == 0 ? count / per_quad : 0;
  PSORT_UNROLL
  for (u32 i = 0; i < Items * warp_size / per_quad; i += warp_size) {
    if (i + lane_rank() < quads)
      start_copy(reinterpret_cast<quad*>(shared) + lane_rank() + i,
                 reinterpret_cast<const quad*>(global) + lane_rank() + i);
  }
  PSORT_UNROLL_BY(4)
  for (u32 i = quads * per_quad + lane_rank(); i < count; i += warp_size) start_copy(shared + i, global + i);
}

// The tile in shared memory. Key is `pair` if keys and payloads lie side by side, or `element`.
template <class Key, u32 Bits>
struct staged_tile {
  static constexpr bool has_elements = std::is_same_v<Key, element>;
  static constexpr bool joined = has_elements || std::is_same_v<Key, pair>;
  static constexpr bool may_count_out = !joined && Bits == 8;
  static constexpr u32 items = items_of<Key>;
  using item_type = std::conditional_t<has_elements, element, pair>;

  const state& given;
  u32 number;
  u32 first;

  PSORT_DEVICE static u32 length() { return block_size() * items; }
  PSORT_DEVICE static Key* keys() { return shared_at<Key>(sizeof(header)); }
  PSORT_DEVICE static u32* payloads() { return shared_at<u32>(sizeof(header)) + length(); }
  PSORT_DEVICE static u16* positions() { return shared_at<u16>(sizeof(header) + length() * sizeof(item_type)); }
  PSORT_DEVICE static u32* counts() { return reinterpret_cast<u32*>(positions() + length()); }  // [warp][digit value]

  PSORT_DEVICE u32 count() const { return smaller(given.count - first, given.tile_length); }
  PSORT_DEVICE const Key* input_keys() const {
    const bool reads_spare = has_elements ? number > 0 : joined;
    return static_cast<const Key*>(reads_spare ? given.spare[(number - 1) % 2] : given.input.keys) + first;
  }
  PSORT_DEVICE bool reads_payloads() const { return !joined && given.input.payload != nullptr; }
  PSORT_DEVICE const u32* input_payloads() const { return static_cast<const u32*>(given.input.payload) + first; }

  template <class Work>
  PSORT_DEVICE void with_digits(Work work) const {
    shared_at<header>(0)->prefix.with_digits<sizeof(Key) >= 4 && Bits == 8>(given.coder, work);
  }

  PSORT_DEVICE void fetch() const {
    prefetch(input_keys(), count(), true);
    if (reads_payloads()) prefetch(input_payloads(), count(), true);
  }

  // Each warp loads the items that it will rank.
  PSORT_DEVICE void load() const {
    const u32 own = smaller(thread_rank() / warp_size * (items * warp_size), count());
    const u32 own_count = smaller(count() - own, items * warp_size);
    start_copying<items>(keys() + own, input_keys() + own, own_count);
    if (reads_payloads()) start_copying<items>(payloads() + own, input_payloads() + own, own_count);
    finish_copies();
  }

  PSORT_DEVICE u32 key(u32 position) const {
    if constexpr (has_elements) {
      return keys()[position].words[given.key_word];
    } else if constexpr (joined) {
      return keys()[position].key;
    } else {
      return u32{keys()[position]} << (32 - 8 * sizeof(Key));
    }
  }

  PSORT_DEVICE u32 key_of(const pair& held) const { return held.key; }
  // An index into the words would put them in local memory.
  PSORT_DEVICE u32 key_of(const element& held) const {
    const u32 w = given.key_word;
    return w < 2 ? (w == 0 ? held.words[0] : held.words[1]) : (w == 2 ? held.words[2] : held.words[3]);
  }

  PSORT_DEVICE item_type item(u32 position) const {
    if constexpr (joined) {
      return keys()[position];
    } else {
      return {key(position), reads_payloads() ? payloads()[position] : first + position};
    }
  }
};

PSORT_DEVICE void store_home(const state& given, u32 place, u32 payload) {
  in_global<u32>(given.home.payload)[place] = payload;
}

PSORT_DEVICE void store_home(const state& given, u32 place, pair item) {
  if (given.home.payload != nullptr) store_home(given, place, item.payload);
  if (given.home.keys == nullptr) return;
  if (given.key_bytes == 4) in_global<u32>(given.home.keys)[place] = item.key;
  if (given.key_bytes == 2) in_global<u16>(given.home.keys)[place] = static_cast<u16>(item.key >> 16);
  if (given.key_bytes == 1) in_global<u8>(given.home.keys)[place] = static_cast<u8>(item.key >> 24);
}

PSORT_DEVICE void store_home(const state& given, u32 place, element item) {
  in_global<element>(given.home.keys)[place] = item;
}

// Integers that differ in only one digit follow from the counts of that digit. A warp writes the sorted keys of the
// range that it has loaded, which no other reads, so this works in place.
template <class Key, u32 Bits>
PSORT_DEVICE void count_out_keys(const staged_tile<Key, Bits>& tile, u32 shift) {
  const state& given = tile.given;
  const u32 own = thread_rank() / warp_size * (items_of<Key> * warp_size);
  if (own >= tile.count()) return;
  sync_warp();
  const u32 others = given.coder.encode_integer(tile.key(own)) & ~((digit_values - 1) << shift);
  const u32* ends = shared_at<header>(0)->run_ends;
  const u32 last = tile.first + smaller(own + items_of<Key> * warp_size, tile.count());
  for (u32 first = tile.first + own; first < last;) {
    const u32 value = partition_point(0U, digit_values, [&](u32 v) { return ends[v] <= first; });
    const auto key = static_cast<Key>(given.coder.decode_integer(others | value << shift) >> (32 - 8 * sizeof(Key)));
    const u32 end = smaller(ends[value], last);
    PSORT_UNROLL_BY(4)
    for (u32 i = first + lane_rank(); i < end; i += warp_size) in_global<Key>(given.home.keys)[i] = key;
    first = end;
  }
}

// Turns each entry into rank << Bits | digit, and counts the warp's digits.
template <class Key, u32 Bits>
PSORT_DEVICE void rank_tile(const staged_tile<Key, Bits>& tile, u32 shift, bool by_ballots,
                            u32 (&entries)[items_of<Key>]) {
  constexpr u32 items = items_of<Key>;
  const sample_sort::striped<items> share{tile.count()};
  u32* counts = tile.counts() + thread_rank() / warp_size * values_of<Bits>;
  for (u32 first = 0; first < values_of<Bits>; first += digit_values) sample_sort::clear_warp_counts(counts + first);
  if (!share.busy()) return;
  PSORT_UNROLL
  for (u32 i = 0; i < items; ++i) entries[i] = tile.key(share.own() + i * warp_size);
  tile.with_digits([&](auto digits_of) {
    PSORT_UNROLL
    for (u32& entry : entries) entry = digits_of(entry) >> shift & (values_of<Bits> - 1);
  });
  // Atomics are slow where many lanes have the same digit. One frequent digit is ranked by a ballot instead.
  const u32 most = warp_max(count_bits(match_any(entries[1])) << Bits | entries[1]);
  const u32 frequent = most >> Bits >= warp_size / 4 ? most & (values_of<Bits> - 1) : values_of<Bits>;
  const u32 neighbour = shuffle_xor(entries[0], 1);
  if (by_ballots || count_bits(ballot(entries[0] == neighbour && neighbour != frequent)) > warp_size * 3 / 8)
    return sample_sort::rank_stably<Bits>(entries, share, counts);
  u32 ranks[items] = {};
  if (frequent == values_of<Bits>) {
    share.for_each_register([&](int i, bool real) {
      if (real) ranks[i] = atomic_add(&counts[entries[i]], 1);
      sync_warp();
    });
  } else {
    u32 earlier = 0;
    share.for_each_register([&](int i, bool real) {
      const lane_mask peers = ballot(real && entries[i] == frequent);
      ranks[i] = add_shared_if(real && entries[i] != frequent, &counts[entries[i]], 1);
      if (entries[i] == frequent) ranks[i] = earlier + count_bits(peers & lower_lanes());
      earlier += count_bits(peers);
    });
    if (lane_rank() == 0) counts[frequent] = earlier;
  }
  PSORT_UNROLL
  for (u32 i = 0; i < items; ++i) entries[i] += ranks[i] << Bits;
}

// Writes the items in sorted order with `store(place, item)`. Returns whether that order was stable.
template <class Key, u32 Bits, class Encode, class Store>
PSORT_DEVICE bool write_tile(const staged_tile<Key, Bits>& tile, u32 shift, Encode encode, Store store) {
  constexpr u32 items = items_of<Key>;
  const u32* shifts = shared_at<header>(0)->shifts;
  const u32 count = tile.count();
  const u32 first = thread_rank() / warp_size * (items * warp_size);
  if (first >= count) return true;
  const auto tag_of = [&](u32 key, u32 position) {
    return (encode(key) >> shift & (values_of<Bits> - 1)) << 16 | position;
  };
  u32 carried = first > 0 ? tag_of(tile.key(tile.positions()[first - 1]), tile.positions()[first - 1]) : 0;
  bool stable = true;
  constexpr u32 batch = items / 3;
  PSORT_NO_UNROLL
  for (u32 row = first; row < smaller(first + items * warp_size, count); row += batch * warp_size) {
    PSORT_UNROLL
    for (u32 i = 0; i < batch; ++i) {
      const u32 slot = smaller(row + i * warp_size + lane_rank(), count - 1);
      const u32 position = tile.positions()[slot];
      const auto item = tile.item(position);
      const u32 tag = tag_of(tile.key_of(item), position);
      const u32 before = shuffle_from(tag, lane_rank() + warp_size - 1);
      stable &= tag >= (lane_rank() > 0 ? before : carried);
      carried = before;
      store(shifts[tag >> 16] + slot, item);
    }
  }
  return stable;
}

// Where a pass writes.
struct pass_target {
  void* spare;              // Home, if this is null.
  bool counts_out = false;  // The keys go home by count_out_keys, and only the payloads are scattered.
};

template <class Key, u32 Bits>
PSORT_DEVICE bool write_tile(const staged_tile<Key, Bits>& tile, u32 shift, pass_target to) {
  const state& given = tile.given;
  void* spare = to.spare;
  bool stable = false;
  tile.with_digits([&](auto encode) {
    const auto write = [&](auto store) { stable = write_tile(tile, shift, encode, store); };
    if constexpr (staged_tile<Key, Bits>::has_elements) {
      element* target = in_global<element>(spare != nullptr ? spare : given.home.keys);
      write([&](u32 place, element item) { target[place] = item; });
    } else {
      if constexpr (staged_tile<Key, Bits>::may_count_out) {
        u32* payloads = in_global<u32>(spare != nullptr ? spare : given.home.payload);
        if (to.counts_out) return write([&](u32 place, pair item) { payloads[place] = item.payload; });
      }
      if (spare != nullptr) return write([&](u32 place, pair item) { in_global<pair>(spare)[place] = item; });
      if (given.key_bytes < 4 || given.home.keys == nullptr || given.home.payload == nullptr)
        return write([&](u32 place, pair item) { store_home(given, place, item); });
      write([&](u32 place, pair item) {
        in_global<u32>(given.home.keys)[place] = item.key;
        in_global<u32>(given.home.payload)[place] = item.payload;
      });
    }
  });
  return stable;
}

// Turns the warps' counts of this thread's digit value into starts in the sorted tile, and returns the first. It holds
// a barrier, before which it calls `counted(total)`.
template <u32 Bits, class Counted>
PSORT_DEVICE u32 scan_warp_counts(u32* counts, Counted counted) {
  const u32 rows = thread_rank() < values_of<Bits> ? warp_count() : 0;
  u32* column = counts + thread_rank() % values_of<Bits>;
  u32 total = 0;
  for (u32 w = 0; w < rows; ++w) total += column[w * values_of<Bits>];
  counted(total);
  const u32 start = block_exclusive_sum(total, shared_at<header>(0)->sums);
  for (u32 w = 0, next = start; w < rows; ++w) {
    const u32 count = column[w * values_of<Bits>];
    column[w * values_of<Bits>] = next;
    next += count;
  }
  return start;
}

template <class Key, u32 Bits>
PSORT_DEVICE void sort_positions(const staged_tile<Key, Bits>& tile, const u32 (&entries)[items_of<Key>]) {
  const sample_sort::striped<items_of<Key>> share{tile.count()};
  const u32* starts = tile.counts() + thread_rank() / warp_size * values_of<Bits>;
  const u32 own = share.own();
  share.for_each_key([&](int i) {
    tile.positions()[starts[entries[i] & (values_of<Bits> - 1)] + (entries[i] >> Bits)] =
        static_cast<u16>(own + i * warp_size);
  });
}

}  // namespace psort::detail::gpu::radix_sort
