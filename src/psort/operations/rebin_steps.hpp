// The loop bodies of rebin's default. They keep a bit for each place, and count the bits before a place from a prefix
// sum over the words.
#pragma once

#include <psort/base/backend.hpp>
#include <psort/base/spare_room.hpp>

namespace psort::detail {

// The bits of a word of places that lie in [firsts[b], ends[b]) for some bin b of a range.
template <class Word>
PSORT_FUNCTION Word filled_places(const u64* firsts, const u64* ends, range bins, u64 first) {
  constexpr u64 length = 8 * sizeof(Word);
  const auto bits_below = [&](u64 place) {
    return place >= first + length ? ~Word{0} : (Word{1} << (larger(place, first) - first)) - 1;
  };
  Word filled = 0;
  for (u64 place = first; place < first + length; place = ends[bins.first]) {
    bins.first = partition_point(bins.first, bins.last, [&](u64 b) { return ends[b] <= place; });
    if (bins.first == bins.last) break;
    filled |= bits_below(ends[bins.first]) & ~bits_below(firsts[bins.first]);
  }
  return filled;
}

struct is_bin_or_empty {
  integer_view bins;
  u64 limit;
  const u64* suspects = nullptr;  // If they are listed, only these places are tested.

  PSORT_FUNCTION fault operator()(u64 number) const {
    const u64 i = suspects != nullptr ? suspects[number] : number;
    const u64 bin = bins.load(i);
    return bin < limit || bin >> 63 != 0 ? fault{} : fault{fault_kind::bin_outside, true, nullptr, i, bin, limit};
  }
};

// Saves the elements at some places side by side, or puts the saved ones there in some order. The places ascend, and
// are mostly the same both times, so a thread finds them in its cache again.
template <class Word, bool Saves>
struct move_at_places {
  const u64* places;
  const u64* order;
  u64 count;
  flat_view array;
  std::byte* saved;
  std::size_t bytes;

  PSORT_FUNCTION std::byte* at(u64 place) const {
    return array.row_length == 0 ? array.data + static_cast<std::ptrdiff_t>(place) * array.stride
                                 : array.address(place);
  }

  PSORT_FUNCTION void operator()(u64 i) const {
    PSORT_BY_PASS(void(), __builtin_prefetch(at(places[smaller(i + 32, count - 1)]), Saves ? 0 : 1));
    std::byte* own = at(places[i]);
    std::byte* copy = saved + (Saves ? i : order[i]) * bytes;
    store_bits(Saves ? copy : own, load_bits<Word>(Saves ? own : copy));
    for (std::size_t b = sizeof(Word); b < bytes; b += sizeof(Word))
      store_bits((Saves ? copy : own) + b, load_bits<Word>((Saves ? own : copy) + b));
  }
};

struct place_set {
  u64* words;
  u64* before;  // At first, the count of each word.

  PSORT_FUNCTION static u64 count_of(u64 word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56;
  }

  PSORT_FUNCTION void put(u64 w, u64 word) const { before[w] = count_of(words[w] = word); }
  PSORT_FUNCTION u64 rank(u64 place) const {
    return before[place / 64] + count_of(words[place / 64] & ((u64{1} << place % 64) - 1));
  }
  PSORT_FUNCTION u64 count_in(u64 first, u64 last) const { return rank(last) - rank(first); }

  // Calls `visit(place, rank)` for the members in one word.
  template <class Visit>
  PSORT_FUNCTION void for_each_in(u64 w, const Visit& visit) const {
    for (u64 word = words[w], next = before[w]; word != 0; word &= word - 1)
      visit(64 * w + bit_width(word & (0 - word)) - 1, next++);
  }
};

// One body for all loops, so that a device compiles one kernel.
struct rebin_steps {
  enum class step : u8 { mark, list, count, lay_out, mark_movers, list_holes, write_bins, write_bounds };
  static constexpr int sums = sizeof(bin_sums) / sizeof(u64);

  integer_view bins;
  integer_view starts;
  integer_view ends;
  u64 places;
  u64 bin_count;

  place_set residents;  // The particles that lie in their bin's places.
  place_set movers;     // Until the layout is known, all other particles.
  place_set holes;
  u64* listed;  // 0 and the number of movers, as the offsets of their sort.
  u32* mover_bins;
  u64* sources;
  u64* order;  // Of the sources, by their bins.
  u64* targets;
  u64* sums_before[sums];  // The members of bin_sums, for each bin and the end.
  u64* new_firsts;
  u64* new_ends;
  step now = step::mark;

  PSORT_FUNCTION u64 words() const { return places / 64 + 1; }
  PSORT_FUNCTION bin_sums before(u64 b) const {
    return {sums_before[0][b], sums_before[1][b], sums_before[2][b], sums_before[3][b]};
  }
  PSORT_FUNCTION bool is_new() const { return before(bin_count).need_new_layout(places); }

  PSORT_FUNCTION void operator()(u64 i) const {
    if (now == step::mark) mark(i);
    if (now == step::list) list(i);
    if (now == step::count) count(i);
    if (now == step::lay_out) lay_out(i);
    if (now == step::mark_movers) mark_movers(i);
    if (now == step::list_holes) holes.for_each_in(i, [&](u64 place, u64 rank) { targets[rank] = place; });
    if (now == step::write_bins) write_bins(i);
    if (now == step::write_bounds) starts.store(i, new_firsts[i]);
    if (now == step::write_bounds && i < bin_count) ends.store(i, new_ends[i]);
  }

 private:
  // Most particles of a word are in the bin of the middle one, and in its places. Returns their bits.
  PSORT_FUNCTION u64 usual_residents(u64 first) const {
    if (first + 64 > places || !bins.is_dense(sizeof(u32))) return 0;
    const auto* own = reinterpret_cast<const u32*>(bins.place.data) + first;
    const u32 usual = own[31] == own[32] ? own[32] : own[33];
    if (usual >= smaller(bin_count, 1U << 31) || starts.load(usual) > first || starts.load(usual + 1) < first + 64)
      return 0;
    alignas(u64) u8 flags[64];
    for (u32 i = 0; i < 64; ++i) flags[i] = own[i] == usual ? 1 : 0;
    u64 bits = 0;
    for (u32 i = 0; i < 64; i += 8) bits |= load_bits<u64>(flags + i) * 0x0102040810204080U >> 56 << i;
    return bits;
  }

  // Until the holes are known, their words mark the empty places that do not hold -1, and their counts name the first
  // place whose bin is past the last, or any.
  PSORT_FUNCTION void mark(u64 w) const {
    u64 resident = usual_residents(64 * w);
    u64 other = 0;
    u64 unmarked = 0;
    u64 suspect = places;
    for (u64 open = ~resident; open != 0; open &= open - 1) {
      const u64 bit = open & (0 - open);
      const u64 place = 64 * w + bit_width(bit) - 1;
      if (place >= places) break;
      if (const u64 bin = bins.load(place); bin < bin_count) {
        (starts.load(bin) <= place && place < starts.load(bin + 1) ? resident : other) |= bit;
      } else if (bin != ~u64{0}) {
        unmarked |= bit;
        if (bin >> 63 == 0) suspect = smaller(suspect, place);
      }
    }
    residents.put(w, resident);
    movers.put(w, other);
    holes.words[w] = unmarked;
    holes.before[w] = suspect < places ? suspect : 64 * w;
  }

  PSORT_FUNCTION void list(u64 w) const {
    if (w == 0) listed[0] = 0, listed[1] = movers.rank(places);
    movers.for_each_in(w, [&](u64 place, u64 rank) {
      mover_bins[rank] = static_cast<u32>(bins.load(place));
      sources[rank] = place;
      order[rank] = rank;
    });
  }

  PSORT_FUNCTION void count(u64 b) const {
    bin_sums own;
    if (b < bin_count) {
      const auto arrivals_before = [&](u64 bin) {
        return partition_point(u64{0}, listed[1], [&](u64 i) { return mover_bins[i] < bin; });
      };
      const range room{starts.load(b), starts.load(b + 1)};
      const u64 resident = residents.count_in(room.first, room.last);
      const u64 particles = resident + arrivals_before(b + 1) - arrivals_before(b);
      own = bin_sums::of_bin(room.size(), particles, resident + movers.count_in(room.first, room.last),
                             residents.count_in(room.first, smaller(room.first + particles, room.last)));
    }
    const u64 members[sums] = {own.particles, own.growth, own.movers, own.lacking};
    for (int m = 0; m < sums; ++m) sums_before[m][b] = members[m];
  }

  PSORT_FUNCTION void lay_out(u64 b) const {
    new_firsts[b] = is_new() ? spare_room(places, bin_count, before(bin_count)).start_of(b, before(b)) : starts.load(b);
    if (b < bin_count) new_ends[b] = new_firsts[b] + before(b + 1).particles - before(b).particles;
  }

  // From here on, the words of the residents mark the places that become -1.
  PSORT_FUNCTION void mark_movers(u64 w) const {
    const u64 filled = filled_places<u64>(new_firsts, new_ends, {0, bin_count}, 64 * w);
    const u64 occupied = residents.words[w] | movers.words[w];
    const u64 staying = is_new() ? 0 : residents.words[w] & filled;
    residents.words[w] = (occupied | holes.words[w]) & ~filled;
    movers.put(w, occupied & ~staying);
    holes.put(w, filled & ~staying);
  }

  PSORT_FUNCTION void write_bins(u64 w) const {
    residents.for_each_in(w, [&](u64 place, u64 /*rank*/) { bins.store(place, ~u64{0}); });
    holes.for_each_in(w, [&](u64 place, u64 rank) { bins.store(place, mover_bins[rank]); });
  }
};

}  // namespace psort::detail
