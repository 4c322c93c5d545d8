// One pass of the radix sort. A block copies a tile into shared memory, where it stays in the order of the input. Only
// 16-bit positions are sorted there, and the items are fetched through them as they are written.
//
// Ranks come from atomics on each warp's own counters. That is stable if the hardware serves the lanes of an atomic in
// order, which it does but does not promise. So the block checks the order as it writes, and if that is wrong, it ranks
// the tile again by ballots and writes it again.
//
// Tiles are drawn from a counter, so a tile only waits for earlier ones that are running or done. Likewise a pass waits
// for the tiles of the one before only after all of them have been drawn. Any number of resident blocks makes progress.

#include "radix_sort/radix_sort.hpp"
#include "sample_sort/ranking.cuh"

namespace psort::detail::gpu::radix_sort {
namespace {

// A status is 0 until its tile has been counted. Then it is the count plus 1, and at last this plus the place after the
// tile's run.
constexpr u32 placed = 1 << 16;

template <u32 Bits>
constexpr u32 values_of = 1 << Bits;

struct header {
  u32 sums[sample_sort::most_warps];
  u32 tile;
  prefix_map prefix;
  alignas(16) u32 shifts[values_of<wide_bits>];  // Where a run goes, less where it stands in the sorted tile.
};

// The tile has room for pairs, which take a little more than elements do.
constexpr std::size_t shared_bytes(u32 threads, u32 values = digit_values) {
  return sizeof(header) + threads * items_of<pair> * (sizeof(pair) + sizeof(u16)) +
         threads / warp_size * values * sizeof(u32);
}

// A bit for each digit in which the keys differ. It holds barriers.
template <u32 Bits>
PSORT_DEVICE u32 varying_digits(const state& given) {
  constexpr u32 count = digits * digit_values / values_of<Bits>;
  bool is_constant[count];
  PSORT_UNROLL
  for (u32 d = 0; d < count; ++d)
    is_constant[d] = given.totals->counts[d * values_of<Bits> + thread_rank() % values_of<Bits>] == given.count;
  u32 varying = 0;
  PSORT_UNROLL
  for (u32 d = 0; d < count; ++d)
    varying |= !sync_block_any(is_constant[d]) && d >= digits - given.key_bytes ? 1U << d : 0;
  return varying;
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

PSORT_DEVICE void store_home(const state& given, u32 place, pair item) {
  if (given.home.payload != nullptr) in_global<u32>(given.home.payload)[place] = item.payload;
  if (given.home.keys == nullptr) return;
  if (given.key_bytes == 4) in_global<u32>(given.home.keys)[place] = item.key;
  if (given.key_bytes == 2) in_global<u16>(given.home.keys)[place] = static_cast<u16>(item.key >> 16);
  if (given.key_bytes == 1) in_global<u8>(given.home.keys)[place] = static_cast<u8>(item.key >> 24);
}

PSORT_DEVICE void store_home(const state& given, u32 place, element item) {
  in_global<element>(given.home.keys)[place] = item;
}

template <class Item>
PSORT_DEVICE void copy_home(const state& given) {
  constexpr u32 batch = 128 / sizeof(Item);
  const u32 tile = block_size() * batch;
  for (u64 first = u64{block_index()} * tile + thread_rank(); first < given.count; first += u64{grid_blocks()} * tile) {
    Item held[batch];
    PSORT_UNROLL
    for (u32 i = 0; i < batch; ++i)
      held[i] = static_cast<const Item*>(given.spare[0])[smaller(first + i * block_size(), given.count - 1)];
    PSORT_UNROLL
    for (u32 i = 0; i < batch; ++i) {
      if (const u64 place = first + i * block_size(); place < given.count)
        store_home(given, static_cast<u32>(place), held[i]);
    }
  }
}

// Where the tile's run of this thread's digit value starts. `column` has that value's statuses.
template <u32 Bits>
PSORT_DEVICE u32 look_back(const volatile u32* column, u32 tile) {
  constexpr u32 batch = 12;  // Loads in flight.
  for (u32 sum = 0;;) {
    u32 statuses[batch];
    PSORT_UNROLL
    for (u32 k = 0; k < batch; ++k) statuses[k] = column[(tile - smaller(k + 1, tile)) * values_of<Bits>];
    PSORT_UNROLL
    for (const u32 status : statuses) {
      if (status >= placed) return sum + (status - placed);
      if (status == 0) {
        keep_waiting();
        break;
      }
      sum += status - 1;
      --tile;
    }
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

// Writes the tile to `spare` or, if that is null, home.
template <class Key, u32 Bits>
PSORT_DEVICE bool write_tile(const staged_tile<Key, Bits>& tile, u32 shift, void* spare) {
  const state& given = tile.given;
  bool stable = false;
  tile.with_digits([&](auto encode) {
    const auto write = [&](auto store) { stable = write_tile(tile, shift, encode, store); };
    if constexpr (staged_tile<Key, Bits>::has_elements) {
      element* target = in_global<element>(spare != nullptr ? spare : given.home.keys);
      write([&](u32 place, element item) { target[place] = item; });
    } else {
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

// Sorts tiles by a digit until none is left, into `spare` or, if that is null, home. Returns how many it took.
template <class Key, u32 Bits>
PSORT_DEVICE u32 run_pass(const state& given, u32 number, u32 digit, void* spare) {
  header& head = *shared_at<header>(0);
  const u32 shift = Bits * digit + (Bits == 8 ? 0 : given.lowest_bit);
  const u32 value = thread_rank();  // The first threads each stand for a value of the digit.
  const bool has_value = value < values_of<Bits>;
  const bool leader = thread_rank() + 1 == block_size();
  volatile u32* statuses = given.statuses[number % 2] + value % values_of<Bits>;
  if (leader) head.tile = atomic_add(&given.totals->tickets[number], 1);
  const u32 first_place =
      block_exclusive_sum(has_value ? given.totals->counts[digit * values_of<Bits> + value] : 0, head.sums);

  for (u32 taken = 0;; ++taken) {
    const u32 t = head.tile;
    if (t >= given.tiles) return taken;
    const staged_tile<Key, Bits> tile{given, number, t * given.tile_length};
    tile.load();
    for (bool again = false, stable = false; !stable; again = true) {
      u32 entries[items_of<Key>] = {};
      rank_tile(tile, shift, again, entries);
      sync_block();
      u32 own_total = 0;
      const u32 start = scan_warp_counts<Bits>(tile.counts(), [&](u32 total) {
        own_total = total;
        if (has_value && !again) statuses[t * values_of<Bits>] = t == 0 ? placed + first_place + total : total + 1;
      });
      sync_block();
      sort_positions(tile, entries);
      if (has_value && !again) {
        const u32 place = t == 0 ? first_place : look_back<Bits>(statuses, t);
        statuses[t * values_of<Bits>] = placed + place + own_total;
        given.statuses[(number + 1) % 2][t * values_of<Bits> + value] = 0;
        head.shifts[value] = place - start;
      }
      sync_block();
      // The tile that some block will take next comes into L2 while this one is written.
      if (const u32 later = t + grid_blocks() * 3 / 4; leader && later < given.tiles)
        staged_tile<Key, Bits>{given, number, later * given.tile_length}.fetch();
      stable = write_tile(tile, shift, spare);
      // A tile is drawn only when it can start, since all later ones wait for its counts.
      if (leader && !again) head.tile = atomic_add(&given.totals->tickets[number], 1);
      PSORT_ASSERT(stable || !again);
      stable = !sync_block_any(!stable);
    }
  }
}

// The block reports its tiles of a pass, and waits for all others.
PSORT_DEVICE void finish_pass(const state& given, u32 number, u32 taken) {
  sync_block();
  if (thread_rank() == 0) {
    fence();
    atomic_add(&given.totals->finished[number], taken);
    while (*static_cast<volatile u32*>(&given.totals->finished[number]) < given.tiles) keep_waiting();
    fence();
  }
  sync_block();
}

// Makes the first pass, or all later ones if Key is `pair`, or all if it is `element`.
template <class Key, u32 Bits = 8>
PSORT_KERNEL(sample_sort::most_threads, 1)
void pass_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  if (*given.skip != 0) return;
  if (thread_rank() == 0) shared_at<header>(0)->prefix = given.totals->prefix;
  const bool keys_stay = given.home.keys == given.input.keys;
  const bool payloads_stay = given.home.payload == given.input.payload;
  u32 left = varying_digits<Bits>(given);
  if (left == 0 && keys_stay && payloads_stay) return;
  if (left == 0) left = Bits == 8 ? 1U << (digits - 1) : 1;
  // A lone pass cannot work in place.
  const bool needs_copy = count_bits(left) == 1 && (keys_stay || (payloads_stay && given.home.payload != nullptr));
  if constexpr (staged_tile<Key, Bits>::has_elements) {
    // The leaves take the elements from the second spare buffer.
    const bool by_prefix = given.totals->prefix.is_used;
    if (by_prefix) left = 3;
    PSORT_NO_UNROLL
    for (u32 number = 0; left != 0; ++number, left &= left - 1) {
      const bool is_last = count_bits(left) == 1 && (by_prefix || !needs_copy);
      void* spare = is_last && !by_prefix ? nullptr : given.spare[number % 2];
      const u32 taken = run_pass<Key, Bits>(given, number, lowest_bit(left), spare);
      if (!is_last) finish_pass(given, number, taken);
    }
    if (needs_copy && !by_prefix) copy_home<element>(given);
  } else if constexpr (staged_tile<Key, Bits>::joined) {
    if (needs_copy) return copy_home<pair>(given);
    PSORT_NO_UNROLL
    for (u32 number = 1; (left &= left - 1) != 0; ++number) {
      const bool is_last = count_bits(left) == 1;
      const u32 taken =
          run_pass<Key, Bits>(given, number, lowest_bit(left), is_last ? nullptr : given.spare[number % 2]);
      if (!is_last) finish_pass(given, number, taken);
    }
  } else {
    run_pass<Key, Bits>(given, 0, lowest_bit(left), count_bits(left) > 1 || needs_copy ? given.spare[0] : nullptr);
  }
}

}  // namespace

u32 threads_that_fit(std::size_t bytes) {
  u32 threads = sample_sort::most_threads;
  while (threads >= digit_values && shared_bytes(threads) > bytes) threads -= 128;
  return threads >= digit_values ? threads : 0;
}

// They need a thread for each of their values.
bool fits_wide_digits(std::size_t bytes) {
  return shared_bytes(sample_sort::most_threads, values_of<wide_bits>) <= bytes;
}

void run_passes(const launcher& launch, const state& given) {
  const auto first = given.has_elements      ? pass_kernel<element>
                     : given.has_wide_digits ? pass_kernel<u32, wide_bits>
                     : given.key_bytes == 4  ? pass_kernel<u32>
                     : given.key_bytes == 2  ? pass_kernel<u16>
                                             : pass_kernel<u8>;
  const u32 threads = launch.device->limits.radix_threads;
  const std::size_t bytes = shared_bytes(threads, given.has_wide_digits ? values_of<wide_bits> : digit_values);
  for (const auto kernel : {first, given.has_wide_digits ? pass_kernel<pair, wide_bits> : pass_kernel<pair>}) {
    const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, bytes);
    launch.chained(kernel, {smaller(resident, given.tiles), threads, bytes}, given);
    if (given.has_elements) break;
  }
}

}  // namespace psort::detail::gpu::radix_sort
