// The kernels of a radix pass on a device, where a chunk is one tile. A team first sorts it in scratch, so that
// neighbouring threads write neighbouring addresses, as do neighbouring teams. Kokkos has no exchange among lanes, so a
// tile is sorted by 4 bits at a time with counters for each thread, as in Merrill and Grimshaw, "High performance and
// scalable radix sorting" (2011).
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/backends/kokkos/radix_pass.hpp>

namespace psort::detail::kokkos {

// The items of a thread. Their counts fit in 4 bits, a tile of 8-byte words fits in 48 KiB of scratch, and an odd
// number puts neighbouring threads in different banks.
inline constexpr u32 thread_items = 13;

template <class Member>
PSORT_FUNCTION std::byte* scratch_of_team(const Member& team, std::size_t bytes) {
  auto* start = static_cast<std::byte*>(team.team_shmem().get_shmem(bytes + sizeof(u64)));
  return start + (0 - reinterpret_cast<std::uintptr_t>(start)) % sizeof(u64);
}

// A thread's share of a tile, which is every Threads-th element. Its addresses differ by constants, which keeps them
// out of the registers.
template <u32 Threads>
struct tile_share {
  u32 rank;
  int left;  // The elements from this thread's first on.

  PSORT_FUNCTION bool has(u32 k) const { return static_cast<int>(k * Threads) < left; }

  template <class T>
  PSORT_FUNCTION void load(const T* tile, T (&items)[thread_items]) const {
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) items[k] = has(k) ? load_bits<T>(tile + rank + std::size_t{k} * Threads) : 0;
  }

  template <class Word>
  PSORT_FUNCTION void load_digits(const radix_pass<Word>& pass, u64 first, u32 (&digits)[thread_items]) const {
    Word keys[thread_items];
    load(pass.keys + first, keys);
    if (pass.coder.is_float()) {
      PSORT_UNROLL
      for (Word& key : keys) key = pass.coder.encode_float(key);
    } else {
      PSORT_UNROLL
      for (Word& key : keys) key = pass.coder.encode_integer(key);
    }
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) digits[k] = static_cast<u32>(keys[k] >> pass.shift) % digit_values;
  }
};

template <class Word, u32 Threads>
struct count_by_teams {
  radix_pass<Word> given;

  PSORT_FUNCTION std::size_t scratch_bytes() const { return digit_values * sizeof(u32); }

  template <class Member>
  PSORT_FUNCTION void operator()(const Member& team) const {
    auto* counts = reinterpret_cast<u32*>(kokkos::scratch_of_team(team, scratch_bytes()));
    const u32 rank = team.team_rank();
    const range own = given.chunk(team.league_rank());
    const tile_share<Threads> share{rank, static_cast<int>(own.size() - rank)};
    u32 digits[thread_items];
    share.load_digits(given, own.first, digits);
    for (u32 digit = rank; digit < digit_values; digit += Threads) counts[digit] = 0;
    team.team_barrier();
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) {
      if (share.has(k)) Kokkos::atomic_add(&counts[digits[k]], 1U);
    }
    team.team_barrier();
    for (u32 digit = rank; digit < digit_values; digit += Threads)
      given.note_count(digit, team.league_rank(), counts[digit]);
  }
};

// A team scans the counts of one digit value, and leaves their total where its start will be. Kokkos' own scan of all
// the counts would take half as long as moving the elements.
template <u32 Threads>
struct scan_by_teams {
  integer_view places;
  u64 chunks;

  PSORT_FUNCTION std::size_t scratch_bytes() const { return 0; }

  template <class Member>
  PSORT_FUNCTION void operator()(const Member& team) const {
    const u64 digit = team.league_rank();
    const u64 rank = team.team_rank();
    const range own{digit * chunks + chunks * rank / Threads, digit * chunks + chunks * (rank + 1) / Threads};
    u64 sum = 0;
    for (u64 i = own.first; i < own.last; ++i) sum += places.load(i);
    u64 place = team.team_scan(sum);
    if (rank + 1 == Threads) places.store(digit_values * chunks + digit, place + sum);
    for (u64 i = own.first; i < own.last; ++i) {
      const u64 count = places.load(i);
      places.store(i, place);
      place += count;
    }
  }
};

// A tag is an element's digit << 16 | its position in the tile. Only tags are sorted, and the elements then follow.
template <class Word, u32 Threads>
struct move_by_teams {
  static_assert(Threads == 1 || Threads % 8 == 0);
  static constexpr u32 tile = Threads * thread_items;
  static constexpr u32 counter_words = 8;  // Of a thread. Each holds two of its 16 counters.

  // The rest of the scratch holds either the counters or staged elements.
  struct head {
    u64 shifts[digit_values];  // The place of a run, and then that less its position in the sorted tile.
    u32 low_values;
    u32 tags[tile];
  };

  radix_pass<Word> given;

  PSORT_FUNCTION std::size_t scratch_bytes() const {
    return sizeof(head) + tile * larger(given.payload_bytes, larger(sizeof(Word), sizeof(u32)));
  }

  template <class Member>
  PSORT_FUNCTION void operator()(const Member& team) const {
    head& shared = *reinterpret_cast<head*>(kokkos::scratch_of_team(team, scratch_bytes()));
    const u32 rank = team.team_rank();
    const range own = given.chunk(team.league_rank());
    const tile_share<Threads> share{rank, static_cast<int>(own.size() - rank)};
    u32* tags = shared.tags + rank;
    u32 digits[thread_items];
    share.load_digits(given, own.first, digits);
    for (u32 digit = rank; digit < digit_values; digit += Threads)
      shared.shifts[digit] = given.start_of(digit) + given.place(digit, team.league_rank());
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k)
      tags[k * Threads] = ((share.has(k) ? digits[k] : digit_values - 1) << 16) + rank + k * Threads;
    team.team_barrier();
    PSORT_NO_UNROLL
    for (int shift = 16; shift < 24; shift += 4) sort_tags(team, shift, shared);

    PSORT_NO_UNROLL
    for (u32 j = rank == 0 ? Threads : rank; j < tile; j += Threads) {
      if (const u32 digit = shared.tags[j] >> 16; digit != shared.tags[j - 1] >> 16) shared.shifts[digit] -= j;
    }
    team.team_barrier();
    const auto move = [&]<class T>(const T* from, T* to) {
      move_tile(team, share, shared, from == nullptr ? from : from + own.first, given.first_index + own.first, to);
    };
    if (given.sorted_keys != nullptr) move(given.keys, given.sorted_keys);
    if (given.payload_bytes == sizeof(u32))
      move(reinterpret_cast<const u32*>(given.payloads), reinterpret_cast<u32*>(given.sorted_payloads));
    if (given.payload_bytes == sizeof(u64))
      move(reinterpret_cast<const u64*>(given.payloads), reinterpret_cast<u64*>(given.sorted_payloads));
  }

 private:
  // A stable sort by 4 bits. The counters are scanned in the order [value][thread]: values 0 to 7 in the low halves of
  // the words, and 8 to 15 in the high halves. A gap after every 8 words keeps the scanning threads in different banks.
  template <class Member>
  PSORT_FUNCTION static void sort_tags(const Member& team, int shift, head& shared) {
    constexpr u32 pitch = Threads + Threads / counter_words;
    const u32 rank = team.team_rank();
    auto* counters = reinterpret_cast<u32*>(&shared + 1);
    u32* column = counters + rank + rank / counter_words;
    u32* scanned = counters + rank * (counter_words + 1);
    const u32* tags = shared.tags + rank * thread_items;
    u32 own[thread_items];  // The top 4 bits count the thread's earlier tags of the same value.
    u64 counts = 0;
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) {
      const u32 field = (tags[k] >> shift & 15) * 4;
      own[k] = tags[k] | static_cast<u32>(counts >> field) << 28;
      counts += u64{1} << field;
    }
    PSORT_UNROLL
    for (u32 w = 0; w < counter_words; ++w)
      column[w * pitch] = static_cast<u32>((counts >> 4 * w & 15) | (counts >> (4 * w + 32) & 15) << 16);
    team.team_barrier();

    u32 sums[counter_words + 1] = {};
    PSORT_UNROLL
    for (u32 w = 0; w < counter_words; ++w) sums[w + 1] = sums[w] + scanned[w];
    const u32 before = team.team_scan(sums[counter_words]);
    PSORT_UNROLL
    for (u32 w = 0; w < counter_words; ++w) scanned[w] = before + sums[w];
    if (rank + 1 == Threads) shared.low_values = (before + sums[counter_words]) & 0xffff;
    team.team_barrier();

    const u32 low_values = shared.low_values;
    u32 places[thread_items];
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) {
      const u32 value = own[k] >> shift & 15;
      const u32 both = column[value % counter_words * pitch];
      places[k] = (value < counter_words ? both & 0xffff : low_values + (both >> 16)) + (own[k] >> 28);
    }
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) shared.tags[places[k]] = own[k] & 0xffffff;
    team.team_barrier();
  }

  // Without `from`, the elements are their indices.
  template <class Member, class T>
  PSORT_FUNCTION static void move_tile(const Member& team, const tile_share<Threads>& share, head& shared,
                                       const T* from, u64 first_index, T* to) {
    T* stage = reinterpret_cast<T*>(&shared + 1);
    if (from != nullptr) {
      T held[thread_items];
      share.load(from, held);
      PSORT_UNROLL
      for (u32 k = 0; k < thread_items; ++k) store_bits(stage + share.rank + std::size_t{k} * Threads, held[k]);
      team.team_barrier();
    }
    const u32* tags = shared.tags + share.rank;
    PSORT_UNROLL
    for (u32 k = 0; k < thread_items; ++k) {
      const u32 tag = tags[k * Threads];
      const T item =
          from != nullptr ? load_bits<T>(stage + (tag & 0xffff)) : static_cast<T>(first_index + (tag & 0xffff));
      if (share.has(k)) store_bits(to + (share.rank + shared.shifts[tag >> 16] + u64{k} * Threads), item);
    }
    team.team_barrier();
  }
};

}  // namespace psort::detail::kokkos
