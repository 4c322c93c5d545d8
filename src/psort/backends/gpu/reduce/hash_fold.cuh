// The hash fold, which gives the sorted and folded result in one read of the input if there are few distinct keys.
//
// 1. A sample shows whether there may be as few as few_limit distinct keys. If not, the attempt ends.
// 2. Each warp folds a contiguous share of the input into a table of its own. The warps of a block agree on the slot of
//    each key through a hash table in shared memory.
// 3. Each block folds the tables of its warps, and stores the results under the slots of a hash table in global memory.
// 4. A second kernel folds the blocks' results for each key, and writes the key and its value at the key's rank.
//
// Partial folds are always combined in the order of their shares. So the operator need not commute, and a float sum
// does not depend on which slot a key happened to get. The input is written only in step 4, so an attempt that finds
// too many keys changes nothing. The tables use linear probing (Knuth, The Art of Computer Programming, volume 3,
// section 6.4).
#pragma once

#include <psort/backends/gpu/reduce/segmented_reduce.cuh>

namespace psort::detail::gpu {

inline constexpr u32 few_rows = 8;  // Loads in flight.
inline constexpr u32 few_warps = fold_threads / warp_size;
inline constexpr u32 no_slot = ~0U;

// Returns the slot of a key, which it claims if the key is new, or no_slot once the table has more than few_limit keys.
PSORT_DEVICE u32 claim_slot(key_table& table, u64 key) {
  constexpr u32 hashed = few_slots - 1;
  const u32 hash = (static_cast<u32>(key) + static_cast<u32>(key >> 32) * 0x85ebca6bU) * 0x9e3779b9U;
  const u64 stored = key == 0 ? 1 : key;
  for (u32 slot = key == 0 ? hashed : multiply_high(hash, hashed);; slot = (slot + 1) % hashed) {
    const u64 found = atomic_claim(&table.keys[slot], stored);
    if (found == stored) return slot;
    if (atomic_add(&table.claimed, found == 0 ? 1 : 0) + (found == 0 ? 1 : 0) > few_limit) return no_slot;
    if (found == 0) return slot;
  }
}

PSORT_DEVICE u64 key_in(const key_table& table, u32 slot) { return slot == few_slots - 1 ? 0 : table.keys[slot]; }

// Loads an element for this lane from each of few_rows rows. A position past `last` repeats the element at `last`.
template <class T, class Partial = T, class Held>
PSORT_DEVICE void load_rows(const flat_view& from, u64 first, u64 last, Held (&rows)[few_rows]) {
  PSORT_UNROLL
  for (u32 r = 0; r < few_rows; ++r) {
    const auto i = static_cast<std::ptrdiff_t>(smaller(first + r * warp_size, last));
    const T element = *reinterpret_cast<const T*>(from.data + i * from.stride);  // put would load it byte by byte.
    rows[r].put(0, converted<Partial>(element));
  }
}

// Loads integers of any width. The rows must be zero, so that the integers are zero-extended.
PSORT_DEVICE void load_integer_rows(const integer_view& from, u64 first, u64 last,
                                    group::packed_item<2> (&rows)[few_rows]) {
  if (from.bytes == 4) return load_rows<u32>(from.place, first, last, rows);
  if (from.bytes == 8) return load_rows<u64>(from.place, first, last, rows);
  if (from.bytes == 2) return load_rows<u16>(from.place, first, last, rows);
  load_rows<u8>(from.place, first, last, rows);
}

// Leaves the fold of each set of `peers` in its highest lane.
template <class Partial, class Join>
PSORT_DEVICE void fold_peers(Partial& own, lane_mask peers, const Join& join) {
  const group::warp_lanes<warp_size, true> lanes;
  int previous = bit_width(peers & lanes_below(lane_rank())) - 1;
  while (any_lane(previous >= 0)) {
    const Partial before = shuffle(lanes, own, previous);
    const int further = shuffle_from(previous, previous);
    if (previous >= 0) {
      own = join(before, own);
      previous = further;
    }
  }
}

// If there are at most few_limit distinct keys, about 30 or more of these samples have an equal in their warp. All
// blocks draw the same samples, on every run.
PSORT_DEVICE bool may_have_few_keys(const shortcut& state) {
  const u64 seed = (thread_rank() + 1) * 0x9e3779b97f4a7c15U;
  const u64 key =
      state.keys.load(static_cast<u64>(u128{(seed ^ seed >> 32) * 0xbf58476d1ce4e5b9U} * state.length >> 64));
  return sync_block_count(count_bits(match_any(key)) > 1) > 6;
}

// Operator is `absent` if there are no values.
template <class T, class Operator>
PSORT_KERNEL(fold_threads, 4)
void fold_into_tables(few_state state, Operator combine) {
  using partial = partial_of<T, Operator>;
  using words = group::packed_item<group::words_of<partial>>;
  PSORT_SHARED(table, key_table);
  PSORT_SHARED(folds, words[few_warps][few_slots]);
  PSORT_SHARED(present, u8[few_warps][few_slots]);
  const u32 lane = lane_rank();
  const u32 warp = thread_rank() / warp_size;
  const bool tries = *state.done == 0 && may_have_few_keys(state);
  if (grid_rank() == 0) state.table->tried = tries ? 1 : 0;
  if (!tries) return;
  const auto join = [&](const words& a, [[maybe_unused]] const words& b) {
    words both = a;
    if constexpr (!is_absent<Operator>) {
      both.put(0, static_cast<partial>(combine(a.template as<partial>(), b.template as<partial>())));
    }
    return both;
  };
  for (u32 slot = thread_rank(); slot < few_slots; slot += fold_threads) table.keys[slot] = 0;
  for (u32 slot = lane; slot < few_slots; slot += warp_size) present[warp][slot] = 0;
  if (thread_rank() == 0) table.claimed = 0;
  sync_block();

  const u64 share = round_up(divide_up(state.length, grid_threads() / warp_size), few_rows * warp_size);
  const u64 origin = grid_rank() / warp_size * share;
  bool overflowed = false;
  for (u64 first = origin + lane; first - lane < smaller(origin + share, state.length) && !overflowed;
       first += few_rows * warp_size) {
    group::packed_item<2> keys[few_rows] = {};
    words items[few_rows] = {};
    load_integer_rows(state.keys, first, state.length - 1, keys);
    if constexpr (!is_absent<Operator>) load_rows<T, partial>(state.values.place, first, state.length - 1, items);
    PSORT_UNROLL
    for (u32 r = 0; r < few_rows; ++r) {
      if (overflowed) break;
      const lane_mask equal = state.keys.bytes == 8 ? match_any(keys[r].pair(0)) : match_any(keys[r].word[0]);
      const lane_mask peers = equal & ballot(first + r * warp_size < state.length);
      if constexpr (!is_absent<Operator>) fold_peers(items[r], peers >> lane & 1 ? peers : 0, join);
      const u32 slot = peers >> lane == 1 ? claim_slot(table, keys[r].pair(0)) : few_slots;
      if (slot < few_slots) {
        folds[warp][slot] = present[warp][slot] != 0 ? join(folds[warp][slot], items[r]) : items[r];
        present[warp][slot] = 1;
      }
      sync_warp();
      overflowed = any_lane(slot == no_slot);
    }
  }
  sync_block();

  if (table.claimed > few_limit) {
    if (thread_rank() == 0) atomic_max(&state.table->claimed, few_limit + 1);
    return;
  }
  for (u32 slot = thread_rank(); slot < few_slots; slot += fold_threads) {
    const u32 shared_slot = table.keys[slot] != 0 ? claim_slot(*state.table, key_in(table, slot)) : no_slot;
    if (shared_slot == no_slot) continue;
    words total{};
    bool begun = false;
    for (u32 w = 0; w < few_warps; ++w) {
      if (present[w][slot] == 0) continue;
      total = begun ? join(total, folds[w][slot]) : folds[w][slot];
      begun = true;
    }
    const u64 entry = u64{shared_slot} * state.blocks + block_index();
    state.present[entry] = 1;
    reinterpret_cast<words*>(state.partials)[entry] = total;
  }
}

// What each block has found for one key, read like an array.
template <class Partial>
struct block_results {
  using part = group::partial_fold<Partial>;

  const u8* present;
  const group::packed_item<group::words_of<Partial>>* partials;

  PSORT_DEVICE typename part::type operator[](u64 block) const {
    return present[block] != 0 ? part::of(0, partials[block].template as<Partial>()) : typename part::type{};
  }
};

// The grid has a block for each slot of the global table.
template <class T, class Operator>
PSORT_KERNEL(fold_threads)
void fold_tables(few_state state, [[maybe_unused]] Operator combine) {
  const group::whole_block<fold_threads> block;
  key_table& table = *state.table;
  if (state.table->tried == 0 || table.claimed > few_limit || table.keys[block_index()] == 0) return;
  const auto code_in = [&](u32 slot) {
    return state.coder.encode_integer(key_in(table, slot) << (64 - 8 * state.keys.bytes));
  };
  u64 place = 0;
  for (u32 slot = thread_rank(); slot < few_slots; slot += fold_threads) {
    place += table.keys[slot] != 0 && code_in(slot) < code_in(block_index()) ? 1 : 0;
  }
  place = scan_count(block, place).total.pair(0);
  PSORT_ASSERT(place < table.claimed);

  if constexpr (!is_absent<Operator>) {
    using partial = partial_of<T, Operator>;
    using part = group::partial_fold<partial>;
    const typename part::template joining<Operator> join{combine};
    const u64 row = u64{block_index()} * state.blocks;
    const block_results<partial> results{
        state.present + row,
        reinterpret_cast<const group::packed_item<group::words_of<partial>>*>(state.partials) + row};
    const u32 share = divide_up(state.blocks, fold_threads);
    const u32 first = thread_rank() * share;
    typename part::type total{};
    if (first < state.blocks)
      total = fold_in_pairs<typename part::type>(results, first, smaller(first + share, state.blocks), join);
    total = group::scan(block, total, join).total;
    if (thread_rank() == 0)
      store_element(reinterpret_cast<T*>(state.folded_values.place.address(place)), converted<T>(part::value(total)));
  }
  if (thread_rank() != 0) return;
  state.folded_keys.store(place, key_in(table, block_index()));
  if (place != 0) return;
  state.count.store(table.claimed);
  *state.done = 1;
}

template <class T, class Operator>
void launch_fold_few(const void* combine, const launcher& launch, const few_state& state) {
  const Operator given = operator_at<Operator>(combine);
  launch(fold_into_tables<T, Operator>, {state.blocks, fold_threads}, state, given);
  launch(fold_tables<T, Operator>, {few_slots, fold_threads}, state, given);
}

template <class T, class Operator>
fold_kernels kernels_of(const Operator* combine) {
  fold_kernels kernels{combine, launch_fold_runs<T, Operator>};
  if constexpr (sizeof(T) <= sizeof(u64)) kernels.few = launch_fold_few<T, Operator>;
  kernels.rounds = rounding_sum<T, Operator>;
  return kernels;
}

}  // namespace psort::detail::gpu
