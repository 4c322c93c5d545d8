// One tile of a stable partition pass, for any item and any classifier. A block copies the tile into shared memory,
// where it stays in the order of the input. Only 16-bit positions are sorted there, and the items are fetched through
// them as they are written.
//
// Ranks come from atomics on each warp's own counters. That is stable if the hardware serves the lanes of an atomic in
// order, which it does but does not promise. So the block checks the order as it writes, and if that is wrong, it ranks
// the tile again by matching digits, and writes it again.
//
// The format is known only at run time. Items are therefore handled in batches, with one branch for each batch and
// step. The last batch is filled up with the highest digit, so that no step tests each item.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/partition/items.hpp>

namespace psort::detail::gpu {

// A narrow key stands in the high bits of its word. `stride` counts bytes.
template <class Word, u32 N, class Position>
PSORT_DEVICE void read_keys(const std::byte* first, u32 key_bytes, u32 stride, const Position (&positions)[N],
                            Word (&keys)[N]) {
  const auto read = [&]<class Stored>(Stored /*type*/) {
    PSORT_UNROLL
    for (u32 i = 0; i < N; ++i)
      keys[i] = Word{*reinterpret_cast<const Stored*>(first + positions[i] * stride)}
                << 8 * (sizeof(Word) - sizeof(Stored));
  };
  if (sizeof(Word) == sizeof(u64) || key_bytes == sizeof(u32)) return read(Word{});
  key_bytes == sizeof(u16) ? read(u16{}) : read(u8{});
}

// Calls `visit(Stored{}, padding)` with the type in which the keys lie in memory, and the bits below that in a word.
template <class Word, class Visit>
PSORT_DEVICE void with_stored_key(u32 key_bytes, Visit visit) {
  if constexpr (sizeof(Word) == sizeof(u32)) {
    if (key_bytes == sizeof(u16)) return visit(u16{}, 16);
    if (key_bytes == sizeof(u8)) return visit(u8{}, 24);
  }
  visit(Word{}, 0);
}

// A thread stands for two neighbouring values of the digit, whose counts or places are the halves of a word of 8 bytes.
// `classify(keys, positions, digits)` gives the digits of a batch. Shift is wide enough for a place in the array.
template <class Word, u32 Batch, u32 MostBatches, class Shift = u32>
struct staged_tile {
  static constexpr u32 batch_length = Batch * warp_size;
  static constexpr u32 digit_mask = (1 << widest_digit) - 1;

  const tile_layout& layout;
  const item_format& format;
  items from;
  Shift first;
  u32 count;
  u32 bits;  // Of a digit.

  PSORT_DEVICE bool has_values() const { return thread_index() < 1U << (bits - 1); }

  // A barrier must come between this and the first tile. Each tile leaves the counts cleared.
  PSORT_DEVICE void clear_counts() const {
    for (u32 i = thread_index(); i < (warp_count() << bits) / 8; i += block_size())
      shared_at<quad>(layout.counts)[i] = {};
  }

  PSORT_DEVICE void fetch_into_cache() const {
    if (from.keys != nullptr)
      prefetch(static_cast<const std::byte*>(from.keys) + u64{first} * key_stride(), count * key_stride(), true);
    if (from.payload != nullptr)
      prefetch(static_cast<const std::byte*>(from.payload) + u64{first} * format.payload_bytes,
               count * format.payload_bytes, true);
  }

  // Each warp loads the items that it will rank.
  PSORT_DEVICE void start_loading() const {
    if (from.keys != nullptr) start_loading(layout.keys, from.keys, key_stride());
    if (from.payload != nullptr) start_loading(layout.payload, from.payload, format.payload_bytes);
  }

  PSORT_DEVICE void start_loading(u32 offset, void* array, u32 bytes) const {
    const u32 own = smaller(warp_first(), count);
    const u32 length = smaller(count - own, layout.batches * batch_length) * bytes;
    std::byte* shared = shared_at<std::byte>(offset + own * bytes);
    const std::byte* global = in_global<std::byte>(array) + (u64{first} + own) * bytes;
    const u32 quads = reinterpret_cast<std::uintptr_t>(global) % sizeof(quad) == 0 ? length / sizeof(quad) : 0;
    PSORT_UNROLL_BY(4)
    for (u32 i = lane_index(); i < quads; i += warp_size)
      start_copy(reinterpret_cast<quad*>(shared) + i, reinterpret_cast<const quad*>(global) + i);
    with_unit(smaller(bytes, sizeof(u64)), [&]<class Unit>(Unit /*type*/) {
      PSORT_UNROLL_BY(4)
      for (u32 i = quads * (sizeof(quad) / sizeof(Unit)) + lane_index(); i < length / sizeof(Unit); i += warp_size)
        start_copy(reinterpret_cast<Unit*>(shared) + i, reinterpret_cast<const Unit*>(global) + i);
    });
  }

  // The whole block sorts the tile by its digits, and writes it. It calls these three once, in turn, and ends with a
  // barrier:
  //
  //   counted(totals)    by the threads that have values
  //   place(totals)      by the same; it returns an array of where the runs of their two values go
  //   advance(is_written) by all, before the tile is written and after
  template <class Classify, class Counted, class Place, class Advance>
  PSORT_DEVICE void partition(Classify classify, const items& to, Counted counted, Place place, Advance advance) const {
    finish_copies();
    sync_warp();
    for (bool again = false, stable = false; !stable; again = true) {
      u32 entries[MostBatches][Batch] = {};
      rank(classify, again, entries);
      sync_block();
      const u64 totals = sum_counts();
      if (has_values() && !again) counted(totals);
      const u32 start = block_exclusive_sum(static_cast<u32>(totals + (totals >> 32)), shared_at<u32>(0));
      turn_counts_into_starts(start, start + static_cast<u32>(totals));
      sync_block();
      sort_positions(entries);
      if (has_values() && !again) {
        Shift* shifts = shared_at<Shift>(layout.shifts) + 2 * thread_index();
        const auto places = place(totals);
        shifts[0] = places.low - start;
        shifts[1] = places.high - (start + static_cast<u32>(totals));
      }
      sync_block();
      clear_counts();
      if (!again) advance(false);
      stable = write(classify, to);
      if (!again) advance(true);
      PSORT_ASSERT(stable || !again);
      stable = !sync_block_any(!stable);
    }
  }

  struct two_places {
    Shift low;
    Shift high;
  };

  PSORT_DEVICE u32 warp_first() const { return warp_index() * layout.batches * batch_length; }
  PSORT_DEVICE u32 key_stride() const { return from.is_joined ? sizeof(u64) : format.key_bytes; }
  // Two warps share each word of counts, so that the counts of a warp's different digits lie in different words.
  PSORT_DEVICE u32* own_counts() const { return shared_at<u32>(layout.counts) + (warp_index() / 2 << bits); }
  PSORT_DEVICE u32 own_half() const { return warp_index() % 2 * 16; }

  template <u32 N>
  PSORT_DEVICE void keys_at(const u32 (&positions)[N], Word (&keys)[N]) const {
    gpu::read_keys(shared_at<std::byte>(layout.keys + format.key_offset),
                   from.is_joined ? sizeof(u32) : format.key_bytes,
                   format.has_elements() ? item_format::element_bytes : key_stride(), positions, keys);
  }

  // Calls `visit(b, position)` for each batch of this warp that has items, with this lane's first position in it.
  template <class Visit>
  PSORT_DEVICE void for_each_batch(Visit visit) const {
    const u32 own = warp_first();
    const u32 batches = smaller(divide_up(count - smaller(own, count), batch_length), layout.batches);
    PSORT_UNROLL
    for (u32 b = 0; b < MostBatches; ++b) {
      if (b < batches) visit(b, own + b * batch_length + lane_index());
    }
  }

  // Makes each entry rank << widest_digit | digit, and counts the warp's digits.
  template <class Classify>
  PSORT_DEVICE void rank(Classify classify, bool by_matches, u32 (&entries)[MostBatches][Batch]) const {
    for_each_batch([&](u32 b, u32 own) {
      u32 positions[Batch];
      Word keys[Batch];
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) positions[i] = own + i * warp_size;
      keys_at(positions, keys);
      classify(keys, positions, entries[b]);
      if (own - lane_index() + batch_length <= count) return;
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) entries[b][i] = positions[i] < count ? entries[b][i] : (1U << bits) - 1;
    });
    if (warp_first() >= count) return;
    // Atomics are slow where many lanes have the same digit, and a match where few have.
    const u32 most = warp_max(count_bits(match_any(entries[0][1])) << widest_digit | entries[0][1]);
    const u32 frequent = most >> widest_digit >= warp_size / 4 ? most & digit_mask : ~0U;
    const u32 neighbour = shuffle_xor(entries[0][0], 1);
    const u32 alike = count_bits(
        ballot(entries[0][0] == neighbour && (neighbour != frequent || most >> widest_digit > warp_size / 2)));
    // Filling that came out of order could take the place of an item.
    const bool has_filling = count - warp_first() < layout.batches * batch_length && count % batch_length != 0;
    if (by_matches || has_filling || alike > warp_size * 3 / 8) {
      for_each_batch([&](u32 b, u32 /*own*/) { rank_by_matches(entries[b]); });
    } else if (frequent == ~0U) {
      for_each_batch([&](u32 b, u32 /*own*/) { rank_by_atomics(entries[b]); });
    } else {
      u32 earlier = 0;
      for_each_batch([&](u32 b, u32 /*own*/) { rank_beside(frequent, earlier, entries[b]); });
      if (lane_index() == 0) atomic_add(own_counts() + frequent, earlier << own_half());
    }
  }

  // A lane that has nothing to add adds 0 to a word of its own. A predicate would cost a branch.
  PSORT_DEVICE u32 add_if(bool condition, u32* counts, u32 digit, u32 amount) const {
    return atomic_add(condition ? counts + digit : shared_at<u32>(layout.shifts) + lane_rank(), condition ? amount : 0);
  }

  PSORT_DEVICE void rank_by_atomics(u32 (&entries)[Batch]) const {
    u32* counts = own_counts();
    const u32 half = own_half();
    u32 before[Batch];
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) {
      before[i] = atomic_add(counts + entries[i], 1U << half);
      sync_warp();
    }
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) entries[i] += (before[i] >> half & 0xffff) << widest_digit;
  }

  PSORT_DEVICE void rank_beside(u32 frequent, u32& earlier, u32 (&entries)[Batch]) const {
    u32* counts = own_counts();
    const u32 half = own_half();
    const lane_mask lower = lower_lanes();
    u32 before[Batch];
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) {
      const lane_mask peers = ballot(entries[i] == frequent);
      const u32 unless_frequent = add_if(entries[i] != frequent, counts, entries[i], 1U << half);
      before[i] = entries[i] == frequent ? (earlier + count_bits(peers & lower)) << half : unless_frequent;
      earlier += count_bits(peers);
    }
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) entries[i] += (before[i] >> half & 0xffff) << widest_digit;
  }

  // The last of the lanes with one digit counts for them all.
  PSORT_DEVICE void rank_by_matches(u32 (&entries)[Batch]) const {
    u32* counts = own_counts();
    const u32 half = own_half();
    const u32 lane = lane_index();
    lane_mask peers[Batch];
    u32 before[Batch];
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) peers[i] = match_any(entries[i]);
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) {
      before[i] = add_if(peers[i] >> lane == 1, counts, entries[i], count_bits(peers[i]) << half);
      sync_warp();
    }
    PSORT_UNROLL
    for (u32 i = 0; i < Batch; ++i) {
      const u32 of_others = shuffle_from(before[i], bit_width(peers[i]) - 1) >> half & 0xffff;
      entries[i] += (of_others + count_bits(peers[i] & lanes_below(lane))) << widest_digit;
    }
  }

  PSORT_DEVICE u64 sum_counts() const {
    const u64* column = shared_at<u64>(layout.counts) + thread_index();
    const u32 rows = has_values() ? warp_count() / 2 : 0;
    u64 sums = 0;
    for (u32 r = 0; r < rows; ++r) sums += column[r << (bits - 1)];
    const u64 padding = thread_index() + 1 == 1U << (bits - 1) ? round_up(count, batch_length) - count : 0;
    return (sums & 0xffff0000ffff) + (sums >> 16 & 0xffff0000ffff) - (padding << 32);
  }

  PSORT_DEVICE void turn_counts_into_starts(u32 low, u32 high) const {
    u64* column = shared_at<u64>(layout.counts) + thread_index();
    const u32 rows = has_values() ? warp_count() / 2 : 0;
    u64 next = u64{high} << 32 | low;
    for (u32 r = 0; r < rows; ++r) {
      const u64 counts = column[r << (bits - 1)];
      const u64 middle = next + (counts & 0xffff0000ffff);
      column[r << (bits - 1)] = middle << 16 | next;
      next = middle + (counts >> 16 & 0xffff0000ffff);
    }
  }

  PSORT_DEVICE void sort_positions(const u32 (&entries)[MostBatches][Batch]) const {
    const u32* starts = own_counts();
    const u32 half = own_half();
    for_each_batch([&](u32 b, u32 own) {
      u32 slots[Batch];
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i)
        slots[i] = (starts[entries[b][i] & digit_mask] >> half & 0xffff) + (entries[b][i] >> widest_digit);
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i)
        shared_at<u16>(layout.positions)[slots[i]] = static_cast<u16>(own + i * warp_size);
    });
  }

  // Writes this warp's share of the sorted tile, and returns whether it is in a stable order.
  template <class Classify>
  PSORT_DEVICE bool write(Classify classify, const items& to) const {
    const u16* sorted = shared_at<u16>(layout.positions);
    const u32 own = warp_first();
    const u32 lane = lane_index();
    if (own >= count) return true;
    u32 carried = 0;
    if (own > 0) {
      const u32 position[] = {sorted[own - 1]};
      Word key[1];
      u32 digit[1];
      keys_at(position, key);
      classify(key, position, digit);
      carried = digit[0] << 16 | position[0];
    }
    bool stable = true;
    PSORT_NO_UNROLL
    for (u32 row = own; row < smaller(own + layout.batches * batch_length, count); row += batch_length) {
      u32 positions[Batch];
      Word keys[Batch];
      u32 words[Batch] = {};
      u32 digits[Batch];
      Shift places[Batch];
      // A slot past the end repeats the last, and writes the same again.
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) positions[i] = sorted[places[i] = smaller(row + i * warp_size + lane, count - 1)];
      read_items(positions, keys, words);
      classify(keys, positions, digits);
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) {
        const u32 tag = digits[i] << 16 | positions[i];
        const u32 before = shuffle_from(tag, lane + warp_size - 1);
        stable &= tag >= (lane > 0 ? before : carried);
        carried = before;
        places[i] += shared_at<Shift>(layout.shifts)[digits[i]];
      }
      store(to, places, positions, keys, words);
    }
    return stable;
  }

  // `words` receives a payload of 4 bytes.
  PSORT_DEVICE void read_items(const u32 (&positions)[Batch], Word (&keys)[Batch], u32 (&words)[Batch]) const {
    if (sizeof(Word) == sizeof(u32) && from.is_joined) {
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) {
        const u64 both = shared_at<u64>(layout.keys)[positions[i]];
        keys[i] = static_cast<u32>(both);
        words[i] = static_cast<u32>(both >> 32);
      }
      return;
    }
    keys_at(positions, keys);
    if (format.payload_bytes != sizeof(u32)) return;
    if (from.payload != nullptr) {
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) words[i] = shared_at<u32>(layout.payload)[positions[i]];
    } else {
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) words[i] = static_cast<u32>(first) + positions[i];
    }
  }

  PSORT_DEVICE void store(const items& to, const Shift (&places)[Batch], const u32 (&positions)[Batch],
                          const Word (&keys)[Batch], const u32 (&words)[Batch]) const {
    const auto store_each = [&](void* array, auto item_at) {
      decltype(item_at(0U)) held[Batch];
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) held[i] = item_at(i);
      PSORT_UNROLL
      for (u32 i = 0; i < Batch; ++i) in_global<decltype(item_at(0U))>(array)[places[i]] = held[i];
    };
    if (sizeof(Word) == sizeof(u32) && to.is_joined)
      return store_each(to.keys, [&](u32 i) { return u64{words[i]} << 32 | keys[i]; });
    if (to.keys != nullptr) {
      with_stored_key<Word>(format.key_bytes, [&]<class Stored>(Stored /*type*/, int padding) {
        store_each(to.keys, [&](u32 i) { return static_cast<Stored>(keys[i] >> padding); });
      });
    }
    if (format.payload_bytes == sizeof(u32)) return store_each(to.payload, [&](u32 i) { return words[i]; });
    if (format.payload_bytes == sizeof(u64) && from.payload == nullptr)
      return store_each(to.payload, [&](u32 i) { return u64{first} + positions[i]; });
    if (format.payload_bytes == sizeof(u64))
      return store_each(to.payload, [&](u32 i) { return shared_at<u64>(layout.payload)[positions[i]]; });
    if (sizeof(Word) == sizeof(u32) && format.has_elements())
      store_each(to.payload, [&](u32 i) { return shared_at<quad>(layout.payload)[positions[i]]; });
  }
};

}  // namespace psort::detail::gpu
