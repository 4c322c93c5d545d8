// A stable top-down merge sort of plain entries, in which no branch depends on a single comparison. The halves of a
// merge differ by one entry at most, so it can fill its output from both ends at once without looking for the end of a
// run (the parity merge of van den Hoven's quadsort, 2020). The two ends do not wait for each other's comparisons.
//
// Whatever `less` answers, the sort stays in bounds and loses no entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

namespace psort::detail::serial {

template <class Entry, class Less>
bool is_in_order(const Entry* entries, std::size_t count, const Less& less) {
  for (std::size_t i = 1; i < count; ++i) {
    if (less(entries[i], entries[i - 1])) return false;
  }
  return true;
}

// Returns a comparison's answer as 0 or 1. The empty assembly hides that, since a compiler that knew it would turn the
// arithmetic back into a branch.
inline std::size_t as_number(bool answer) {
  std::size_t number = answer ? 1 : 0;
  asm("" : "+r"(number));
  return number;
}

// Merges the first count / 2 entries with the others.
template <class Entry, class Less>
void merge_halves(const Entry* from, std::size_t count, Entry* to, const Less& less) {
  const std::size_t half = count / 2;
  if (less(from[half], from[half - 1])) {
    const Entry* a = from;
    const Entry* b = from + half;
    const Entry* a_end = b;
    const Entry* b_end = from + count;
    for (Entry *front = to, *back = to + count; front < to + half;) {
      const std::size_t b_is_first = as_number(less(*b, *a));
      const std::size_t a_is_last = as_number(less(b_end[-1], a_end[-1]));
      *front++ = *(b_is_first != 0 ? b : a);
      *--back = (a_is_last != 0 ? a_end : b_end)[-1];
      a += 1 - b_is_first;
      b += b_is_first;
      a_end -= a_is_last;
      b_end -= 1 - a_is_last;
    }
    if (count % 2 == 1) to[half] = a < a_end ? *a++ : *b;
    if (a == a_end) return;  // The ends fail to meet only if `less` contradicts itself.
  }
  std::copy_n(from, count, to);
}

// Given an array, g++ 12 would merge the instances for several counts, and then warn of their bounds.
template <std::size_t Low, std::size_t Count, class Entry, class Less>
void order_neighbours([[maybe_unused]] const Entry* entries, [[maybe_unused]] std::size_t* order,
                      [[maybe_unused]] const Less& less) {
  if constexpr (Low + 1 < Count) {
    const std::size_t change =
        (order[Low] ^ order[Low + 1]) & -as_number(less(entries[order[Low + 1]], entries[order[Low]]));
    order[Low] ^= change;
    order[Low + 1] ^= change;
    serial::order_neighbours<Low + 2, Count>(entries, order, less);
  }
}

// An odd-even transposition sort of the entries' positions. It exchanges only neighbours, so it is stable. `to` may be
// `from`.
template <class Entry, class Less, std::size_t... I>
void sort_few(const Entry* from, Entry* to, const Less& less, std::index_sequence<I...> /*each*/) {
  const Entry held[] = {from[I]...};
  std::size_t order[] = {I...};
  (serial::order_neighbours<I % 2, sizeof...(I)>(from, order, less), ...);
  ((to[I] = held[order[I]]), ...);
}

// Sorts `entries`, and leaves the result in `spare` if `moves` is set. The recursion keeps the short merges in the
// cache.
template <class Entry, class Less>
void merge_sort(Entry* entries, Entry* spare, std::size_t count, bool moves, const Less& less) {
  Entry* const to = moves ? spare : entries;
  if (count > 4) {
    const std::size_t half = count / 2;
    serial::merge_sort(entries, spare, half, !moves, less);
    serial::merge_sort(entries + half, spare + half, count - half, !moves, less);
    return serial::merge_halves(moves ? entries : spare, count, to, less);
  }
  if (count == 4) return serial::sort_few(entries, to, less, std::make_index_sequence<4>{});
  if (count == 3) return serial::sort_few(entries, to, less, std::make_index_sequence<3>{});
  if (count == 2) return serial::sort_few(entries, to, less, std::make_index_sequence<2>{});
  if (count == 1) *to = *entries;
}

}  // namespace psort::detail::serial
