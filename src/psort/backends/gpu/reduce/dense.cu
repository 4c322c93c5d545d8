// Dense sums: the sorted and folded result without a sort, for integer values whose integer keys lie close together
// or repeat often.
//
// 1. Find the lowest and the highest key. If a table with an entry for each key between them is too large, give up.
//    The two ends of the type, which often serve as padding, do not count and have entries of their own.
//    Keys that lie far apart may instead get an ordered hash table (ordered_table.cuh). If that overflows, give up.
// 2. Add each value to the entry of its key with an atomic, as in a histogram. Each block first adds into a cache in
//    shared memory, whose slots go to the first keys that ask for them. A frequent key usually gets a slot, and so does
//    not contend for its entry in the table.
// 3. Compact the entries that were used into the front of the arrays, with a prefix sum (Blelloch, "Prefix sums and
//    their applications", 1990).
//
// A sum of integers is the same in any order, so the result does not depend on the order of the atomics. The input is
// written only in step 3, after all of it has been read.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/reduce/hash_fold.cuh>
#include <psort/backends/gpu/reduce/ordered_table.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = dense_threads;
constexpr u32 cache_bits = 11;
constexpr u32 cache_slots = 1 << cache_bits;

struct cache {
  u32 tags[cache_slots];  // The entry plus 1, or 0 if the slot is free.
  u32 low[cache_slots];
  u32 high[cache_slots];
};

union block_memory {
  cache sums;
  table_sample sample;
};

PSORT_DEVICE block_memory& memory_of_block() {
  PSORT_SHARED(own, block_memory);
  return own;
}

enum phase : u8 { measuring, clearing, adding, counting, writing, phases };

// Calls `visit(first)` for this thread's first element of each batch of rows.
template <class Visit>
PSORT_DEVICE void for_each_batch(u64 length, u32 share, Visit visit) {
  const u64 own = (share * threads + thread_rank()) / warp_size * (warp_size * few_rows) + lane_rank();
  PSORT_NO_UNROLL
  for (u64 first = own; first < length; first += grid_threads() * few_rows) visit(first);
}

PSORT_DEVICE u64 top_of(const dense_state& state) { return ~u64{0} >> (64 - 8 * state.keys.bytes); }
PSORT_DEVICE u64 flip_of(const dense_state& state) { return state.coder.flip >> (64 - 8 * state.keys.bytes); }

// Entry e is for the code `origin + e`, except that the first and the last are for the ends of the type.
struct table_range {
  u64 origin;
  u64 last;

  PSORT_DEVICE static void include(const dense_state& state, extremes<u64>& found, u64 key) {
    if (const u64 code = key ^ flip_of(state); code - 1 < top_of(state) - 1) found.include(code);
  }

  // By the whole block. It holds barriers.
  PSORT_DEVICE static extremes<u64> join(extremes<u64> own) {
    PSORT_SHARED(slots, u64[2 * threads / warp_size]);
    sync_block();
    return block_extremes(own, reinterpret_cast<extremes<u64>*>(slots));
  }

  PSORT_DEVICE static table_range around(extremes<u64> codes) {
    return codes.low > codes.high ? table_range{0, 1} : table_range{codes.low - 1, codes.high - codes.low + 2};
  }

  PSORT_DEVICE static table_range of_shares(const dense_state& state) {
    if (const u32 entries = state.shares[0].ordered.entries; entries > 0) return {0, entries - 1};
    extremes<u64> found;
    for (u32 s = thread_rank(); s < grid_blocks(); s += threads)
      found = {smaller(found.low, state.shares[s].lowest), larger(found.high, state.shares[s].highest)};
    return around(join(found));
  }

  PSORT_DEVICE u32 entries() const { return static_cast<u32>(last) + 1; }
  template <class Code>
  PSORT_DEVICE u32 entry_of(Code code) const {
    const auto first = static_cast<Code>(origin);
    return static_cast<u32>(smaller(larger(code, first) - first, static_cast<Code>(last)));
  }
  PSORT_DEVICE u64 code_of(u32 entry, u64 top) const { return entry == 0 ? 0 : entry == last ? top : origin + entry; }
};

// Returns whether a sample says that a table may do, and sets `ordered` if it is to be an ordered one.
PSORT_DEVICE bool try_sample(const dense_state& state, bool may_hash, ordered_table& ordered) {
  const auto key_at = [&](u64 i) { return state.keys.load(i) & top_of(state); };
  extremes<u64> found;
  table_range::include(state, found, key_at(state.length * thread_rank() / threads));
  if (table_range::around(table_range::join(found)).last < state.capacity) return true;
  if (!may_hash) return false;
  constexpr u32 run = table_sample::run;
  u32 codes[table_sample::each];
  PSORT_UNROLL
  for (u32 k = 0; k < table_sample::each; ++k) {
    const u32 sample = k * threads + thread_rank();
    const u64 key = key_at((state.length - run) * (sample / run) / (table_sample::size / run) + sample % run);
    table_range::include(state, found, key);
    codes[k] = static_cast<u32>(key ^ flip_of(state));
  }
  ordered = memory_of_block().sample.choose(codes, table_range::join(found), state.capacity);
  return ordered.entries > 0;
}

PSORT_DEVICE void measure(const dense_state& state, u32 share) {
  extremes<u64> found;
  for_each_batch(state.length, share, [&](u64 first) {
    group::packed_item<2> keys[few_rows] = {};
    load_integer_rows(state.keys, first, state.length - 1, keys);
    PSORT_UNROLL
    for (const auto& key : keys) table_range::include(state, found, key.pair(0));
  });
  found = table_range::join(found);
  if (thread_rank() != 0) return;
  state.shares[share].lowest = found.low;
  state.shares[share].highest = found.high;
}

// Wide is set if the keys or the values have 8 bytes.
template <bool Wide>
PSORT_DEVICE void add_to_table(const dense_state& state, u32 entry, u64 value) {
  add_to_global(&state.sums[entry], Wide ? value : value << 32 | 1);
}

template <bool Wide>
PSORT_DEVICE void add_to_dense_table(const dense_state& state, u32 entry, u64 value) {
  add_to_table<Wide>(state, entry, value);
  if constexpr (Wide) state.tags[entry] = 1;
}

PSORT_DEVICE cache& cleared_cache() {
  cache& own = memory_of_block().sums;
  for (u32 slot = thread_rank(); slot < cache_slots; slot += threads)
    own.tags[slot] = own.low[slot] = own.high[slot] = 0;
  sync_block();
  return own;
}

// Returns false, having done nothing, if another tag has the slot.
template <bool Wide>
PSORT_DEVICE bool add_to_cache(cache& own, u32 slot, u32 tag, const group::packed_item<2>& value) {
  if (const u32 seen = atomic_claim(&own.tags[slot], tag); seen != 0 && seen != tag) return false;
  [[maybe_unused]] const u32 before = atomic_add(&own.low[slot], value.word[0]);
  if constexpr (Wide) atomic_add(&own.high[slot], value.word[1] + (before + value.word[0] < before ? 1 : 0));
  return true;
}

// Calls `add(key, value)` for this thread's elements, until the table overflows if that can happen.
template <bool MayOverflow, class Add>
PSORT_DEVICE void for_each_term(const dense_state& state, u32 share, Add add) {
  for_each_batch(state.length, share, [&](u64 first) {
    if (MayOverflow && load_relaxed(&state.progress->has_overflowed) != 0) return;
    group::packed_item<2> keys[few_rows] = {};
    group::packed_item<2> values[few_rows] = {};
    load_integer_rows(state.keys, first, state.length - 1, keys);
    if (state.values.exists()) load_integer_rows(state.values, first, state.length - 1, values);
    PSORT_UNROLL
    for (u32 r = 0; r < few_rows; ++r) {
      if (first + r * warp_size < state.length) add(keys[r], values[r]);
    }
  });
  sync_block();
}

// Adds all values to the table. If there are few entries, the cache holds several copies of each, so that different
// lanes use different slots.
template <bool Wide>
PSORT_DEVICE void add_all(const dense_state& state, const table_range& table, u32 share) {
  cache& own = cleared_cache();
  const u64 flip = flip_of(state);
  const int spread = smaller(larger(static_cast<int>(cache_bits) - bit_width(table.last), 0), 5);
  const u32 copy = thread_rank() % (1U << spread);
  for_each_term<false>(state, share, [&](const auto& key, const auto& value) {
    const u32 entry = Wide ? table.entry_of(key.pair(0) ^ flip) : table.entry_of(key.word[0] ^ static_cast<u32>(flip));
    const u32 slot = ((entry ^ (entry >> cache_bits)) << spread | copy) % cache_slots;
    if (!add_to_cache<Wide>(own, slot, entry + 1, value)) add_to_dense_table<Wide>(state, entry, value.pair(0));
  });
  // The copies of an entry are neighbours, and are summed before they go to the table.
  for (u32 slot = thread_rank(); slot < cache_slots; slot += threads) {
    u32 tag = own.tags[slot];
    u64 sum = u64{own.high[slot]} << 32 | own.low[slot];
    for (int distance = 1; distance < 1 << spread; distance *= 2) {
      tag |= shuffle_xor(tag, distance);
      sum += shuffle_xor(sum, distance);
    }
    if (tag != 0 && copy == 0) add_to_dense_table<Wide>(state, tag - 1, sum);
  }
}

// The same for an ordered table. If the keys are few, each tries several slots of the cache, since one that got none
// would have all threads contend for its entry.
template <bool Wide>
PSORT_DEVICE void add_all(const dense_state& state, const ordered_table& table, u32 share) {
  cache& own = cleared_cache();
  const u32 flip = static_cast<u32>(flip_of(state)) ^ tag_bits;
  const int spread = smaller(larger(static_cast<int>(cache_bits) - bit_width(8 * table.distinct), 0), 5);
  const u32 copy = thread_rank() % (1U << spread);
  const int tries = table.distinct < cache_slots * 2 / 3 ? 4 : 1;
  bool is_full = false;  // A search of a full table is slow.
  const auto add = [&](u32 tag, u64 value) {
    if (is_full) return;
    const u32 entry = find_entry<true>(table, state.tags, tag ^ tag_bits);
    is_full = entry == no_entry;
    is_full ? void(state.progress->has_overflowed = 1) : add_to_table<Wide>(state, entry, value);
  };
  for_each_term<true>(state, share, [&](const auto& key, const auto& value) {
    const u32 tag = key.word[0] ^ flip;
    u32 hash = tag;
    PSORT_NO_UNROLL
    for (int t = 0; t < tries && tag != 0; ++t) {
      hash *= tag_bits;
      if (add_to_cache<Wide>(own, hash >> (32 - cache_bits + spread) << spread | copy, tag, value)) return;
    }
    add(tag, value.pair(0));
  });
  if (load_relaxed(&state.progress->has_overflowed) != 0) return;
  for (u32 slot = thread_rank(); slot < cache_slots; slot += threads) {
    if (own.tags[slot] != 0) add(own.tags[slot], u64{own.high[slot]} << 32 | own.low[slot]);
  }
}

// A warp's consecutive entries of the table.
template <bool Wide>
struct warp_entries {
  const dense_state& state;
  const table_range& table;
  u32 share;
  u32 length = round_up(divide_up(table.entries(), grid_blocks() * (threads / warp_size)), warp_size);
  u32 own = (share * threads + thread_rank()) / warp_size * length + lane_rank();

  PSORT_DEVICE bool is_present(u32 entry) const {
    return entry < table.entries() && (Wide ? state.tags[entry] != 0 : static_cast<u32>(state.sums[entry]) != 0);
  }

  PSORT_DEVICE void count() const {
    PSORT_SHARED(sums, u32[threads / warp_size]);
    u32 present = 0;
    for (u32 i = 0; i < length; i += warp_size) present += is_present(own + i) ? 1 : 0;
    const u32 before = block_exclusive_sum(present, sums);
    if (lane_rank() == 0) state.shares[share].before_warp[thread_rank() / warp_size] = before;
    if (thread_rank() + 1 == threads) state.shares[share].present = before + present;
  }

  PSORT_DEVICE void write() const {
    PSORT_SHARED(sums, u32[threads / warp_size]);
    u32 place = 0;
    for (u32 s = thread_rank(); s < share; s += threads) place += state.shares[s].present;
    place = block_sum(place, sums) + state.shares[share].before_warp[thread_rank() / warp_size];
    for (u32 entry = own; entry < own + length; entry += warp_size) {
      const lane_mask row = ballot(is_present(entry));
      if ((row >> lane_index() & 1) != 0) {
        const ordered_table& ordered = state.shares[0].ordered;
        const bool is_ordered = ordered.entries > 0;
        const u32 target =
            place + count_bits(row & lower_lanes()) + (is_ordered ? shift_in_cluster(ordered, state.tags, entry) : 0);
        PSORT_ASSERT(target < state.length);
        const u64 code = is_ordered ? state.tags[entry] ^ tag_bits : table.code_of(entry, top_of(state));
        state.folded_keys.store(target, code ^ flip_of(state));
        if (state.values.exists()) state.folded_values.store(target, state.sums[entry] >> (Wide ? 0 : 32));
      }
      place += count_bits(row);
    }
    if (share + 1 < grid_blocks() || thread_rank() + 1 < threads) return;
    state.count.store(place);
    *state.done = 1;
  }
};

// All blocks draw the same sample, so those that go on agree on the table. One that starts so late that the result is
// being written may see anything there, but takes the table from the first phase, and the others do not need it: they
// draw until no share is left.
template <bool Wide>
PSORT_KERNEL(threads, 2)
void dense_kernel(PSORT_GRID_CONSTANT dense_state state, bool may_hash) {
  await_previous_kernel();
  PSORT_SHARED(proposed, ordered_table);
  ordered_table own{};
  if (sync_block_any(*state.done != 0) || !try_sample(state, may_hash, own)) return;
  if (thread_rank() == 0) proposed = own;
  table_range table{0, 0};
  for (bool finished = false;; finished = true) {
    const auto [now, share] = next_share(&state.progress->phases, finished, phases);
    if (now >= phases) return;
    if (now == measuring) {
      if (thread_rank() == 0) state.shares[share].ordered = proposed;
      if (proposed.entries == 0) measure(state, share);
      continue;
    }
    if (table.last == 0) table = table_range::of_shares(state);
    if (table.last >= state.capacity || (now == counting && state.progress->has_overflowed != 0)) return;
    const bool is_ordered = state.shares[0].ordered.entries > 0;
    for (u64 entry = share * threads + thread_rank(); now == clearing && entry <= table.last; entry += grid_threads()) {
      state.sums[entry] = 0;
      if (Wide || is_ordered) state.tags[entry] = 0;
    }
    if (now == adding && is_ordered) add_all<Wide>(state, ordered_table{state.shares[0].ordered}, share);
    if (now == adding && !is_ordered) add_all<Wide>(state, table, share);
    if (now == counting) warp_entries<Wide>{state, table, share}.count();
    if (now == writing) warp_entries<Wide>{state, table, share}.write();
  }
}

}  // namespace

void try_dense_sums(const launcher& launch, const dense_state& state) {
  const auto kernel =
      larger(state.keys.bytes, state.values.bytes) == sizeof(u64) ? dense_kernel<true> : dense_kernel<false>;
  launch.chained(kernel, launch.fill(kernel, divide_up(state.length, threads * few_rows), threads), state,
                 state.keys.bytes <= 4 && state.length >= launch.device->limits.least_for_tables);
}

}  // namespace psort::detail::gpu
