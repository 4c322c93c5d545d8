// Finds the indices of the first k keys, for any k and with no memory but the indices themselves. Positions break ties,
// so all candidates are distinct and the result is that of a stable sort. The method depends on k and on the group:
//
// 1. For k = 1, a reduction finds the first key.
// 2. One thread keeps the best k keys in a heap.
// 3. If k keys fit half a tile, the group keeps them in registers, and sorts them together with new candidates.
// 4. Otherwise a randomised quickselect (Hoare, "Algorithm 65: Find", 1961) that moves nothing finds the k-th key, and
//    the keys up to it are listed and sorted.
#pragma once

#include <cstddef>
#include <psort/backends/group/reader.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/backends/group/sort.hpp>

namespace psort::detail::group {

// A candidate is a key with its position.
//
//   word:  | position, two words; all ones for none | item |
template <class Source>
struct candidates : ranking_steps<candidates<Source>> {
  using item = typename Source::item;
  using type = packed_item<2 + words_of<item>>;
  static constexpr bool built_in = Source::built_in;

  const Source& keys;

  PSORT_DEVICE static type none() { return {{~0U, ~0U}}; }
  PSORT_DEVICE static bool exists(const type& given) { return given.word[1] != ~0U; }
  PSORT_DEVICE static std::size_t position(const type& given) { return given.pair(0); }

  PSORT_DEVICE type at(u64 i) const {
    type result{};
    result.put(0, i);
    result.put(2, keys.item_at(i));
    return result;
  }

  PSORT_DEVICE bool before(const type& a, const type& b) const {
    const bool a_came_first = position(a) < position(b);
    if (!exists(a) || !exists(b)) return a_came_first;
    item earlier;
    item later;
    const type first = a_came_first ? a : b;
    const type second = a_came_first ? b : a;
    first.take(2, earlier);
    second.take(2, later);
    return keys.less(later, earlier) != a_came_first;
  }
};

template <class Indices>
PSORT_DEVICE void set_index(const Indices& indices, std::size_t i, std::size_t position) {
  indices[i] = static_cast<typename Indices::element>(position);
}

template <class Group, class Ranking, class Indices>
PSORT_DEVICE void select_first(const Group& group, const Ranking& ranking, std::size_t length, const Indices& indices) {
  using type = typename Ranking::type;
  const auto earlier = [&](const type& a, const type& b) { return ranking.before(b, a) ? b : a; };
  type best = Ranking::none();
  for (std::size_t i = group.rank(); i < length; i += group.size()) best = earlier(best, ranking.at(i));
  best = group::scan(group, best, earlier).total;
  if (group.rank() == 0) set_index(indices, 0, Ranking::position(best));
}

// The indices form a heap that has the last of the best keys on top. Emptying the heap then sorts them.
template <class Ranking, class Indices>
PSORT_DEVICE void select_by_heap(const Ranking& ranking, std::size_t length, const Indices& indices) {
  using type = typename Ranking::type;
  const std::size_t k = indices.size();
  const auto held_at = [&](std::size_t i) { return ranking.at(static_cast<u64>(indices[i])); };
  const auto sink = [&](const type& sinking, std::size_t place, std::size_t size) {
    for (std::size_t child = 2 * place + 1; child < size; place = child, child = 2 * place + 1) {
      if (child + 1 < size && ranking.before(held_at(child), held_at(child + 1))) ++child;
      if (!ranking.before(sinking, held_at(child))) break;
      indices[place] = indices[child];
    }
    set_index(indices, place, Ranking::position(sinking));
  };
  for (std::size_t i = k; i-- > 0;) sink(ranking.at(i), i, k);
  type top = held_at(0);
  for (std::size_t i = k; i < length; ++i) {
    if (const type next = ranking.at(i); ranking.before(next, top)) {
      sink(next, 0, k);
      top = held_at(0);
    }
  }
  for (std::size_t size = k - 1; size > 0; --size) {
    const type last = held_at(size);
    indices[size] = indices[0];
    sink(last, 0, size);
  }
}

// The first members keep the best k of a tile. The others refill the rest of it with keys that precede the k-th, and
// the tile is sorted again, until they find no more. The k keys fit half the members.
template <int Items, class Group, class Ranking, class Indices>
PSORT_DEVICE void select_in_tile(const Group& group, const Ranking& ranking, std::size_t length,
                                 const Indices& indices) {
  using type = typename Ranking::type;
  const auto k = static_cast<u32>(indices.size());
  const u32 keepers = divide_up(k, Items);
  const bool keeps = group.rank() < keepers;
  type items[Items];
  PSORT_UNROLL
  for (int i = 0; i < Items; ++i) {
    const u32 position = i * group.size() + group.rank();
    items[i] = position < length ? ranking.at(position) : Ranking::none();
  }
  std::size_t next = keeps ? length : std::size_t{group.size()} * Items + (group.rank() - keepers);
  for (;;) {
    bitonic_network::sort(group, items, group.size(), ranking);
    PSORT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (const u32 place = group.rank() * Items + i; place < k) set_index(indices, place, Ranking::position(items[i]));
    }
    if (length <= group.size() * Items) return;
    group.sync();
    const type last = ranking.at(static_cast<u64>(indices[k - 1]));
    PSORT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (!keeps) items[i] = Ranking::none();
      for (; next < length && !Ranking::exists(items[i]); next += group.size() - keepers) {
        if (const type found = ranking.at(next); ranking.before(found, last)) items[i] = found;
      }
    }
    const bool found_any = !keeps && Ranking::exists(items[0]);
    if (scan_count(group, found_any ? 1 : 0).total.pair(0) == 0) return;
    group.sync();
  }
}

// Returns the k-th key. Each round draws a pivot from the keys between `low` and `high`, counts the keys up to it, and
// makes it the new `low` or `high`.
template <class Group, class Ranking>
PSORT_DEVICE typename Ranking::type find_kth(const Group& group, const Ranking& ranking, std::size_t length,
                                             std::size_t k) {
  using type = typename Ranking::type;
  constexpr u64 most_rounds = 400;  // Reached only if the comparator is no strict weak order.
  type low = Ranking::none();
  type high = Ranking::none();
  for (u64 round = 0; round < most_rounds && k < length; ++round) {
    const auto earlier_draw = [&](const type& a, const type& b) {
      if (!Ranking::exists(a) || !Ranking::exists(b)) return Ranking::exists(a) ? a : b;
      return scramble(Ranking::position(a) + (round << 48)) < scramble(Ranking::position(b) + (round << 48)) ? a : b;
    };
    type pivot = Ranking::none();
    for (std::size_t i = group.rank(); i < length; i += group.size()) {
      const type own = ranking.at(i);
      const bool above = !Ranking::exists(low) || (i != Ranking::position(low) && ranking.before(low, own));
      if (above && i != Ranking::position(high) && ranking.before(own, high)) pivot = earlier_draw(pivot, own);
    }
    pivot = group::scan(group, pivot, earlier_draw).total;
    if (!Ranking::exists(pivot)) break;
    u64 count = 0;
    for (std::size_t i = group.rank(); i < length; i += group.size()) {
      count += i == Ranking::position(pivot) || ranking.before(ranking.at(i), pivot) ? 1 : 0;
    }
    count = scan_count(group, count).total.pair(0);
    if (count == k) return pivot;
    low = count < k ? pivot : low;
    high = count < k ? high : pivot;
  }
  return high;
}

// Lists the keys up to the k-th in the order of their positions, and sorts that list.
template <class Group, class Scratch, class Keys, class Ranking, class Indices>
PSORT_DEVICE void select_and_sort(const Group& group, Scratch memory, const Keys& keys, const Ranking& ranking,
                                  const Indices& indices) {
  const std::size_t length = keys.array.size();
  const auto last = find_kth(group, ranking, length, indices.size());
  std::size_t listed = 0;
  for (std::size_t first = 0; first < length; first += group.size()) {
    const std::size_t i = first + group.rank();
    const bool chosen = i < length && (i == Ranking::position(last) || ranking.before(ranking.at(i), last));
    const scanned<2> counts = scan_count(group, chosen ? 1 : 0);
    const std::size_t place = listed + counts.inclusive.pair(0) - 1;
    if (chosen && place < indices.size()) set_index(indices, place, i);
    listed += counts.total.pair(0);
  }
  group.sync();
  // Only a comparator that is no strict weak order leaves the list short. Any k different keys will then do.
  if (!keys_at<Keys>::built_in && listed < indices.size()) {
    for (std::size_t i = group.rank(); i < indices.size(); i += group.size()) set_index(indices, i, i);
    group.sync();
  }
  compact_algorithm::sort<unbounded>(group, memory, indirect_reader<Keys, Indices>{keys_at<Keys>(keys), indices});
}

// The caller synchronises before and after.
template <class Group, class Scratch, class Keys, class Indices>
PSORT_DEVICE void select_indices(const Group& group, [[maybe_unused]] Scratch memory, const Keys& keys,
                                 const Indices& indices) {
  const keys_at<Keys> source(keys);
  const candidates<keys_at<Keys>> ranking{{}, source};
  const std::size_t length = keys.array.size();
  PSORT_ASSERT(indices.size() >= 1 && indices.size() <= length);
  if (indices.size() == 1) return select_first(group, ranking, length, indices);
  if constexpr (Group::usual_size == 1) {
    select_by_heap(ranking, length, indices);
  } else {
    constexpr int items = tile_items(decltype(ranking)::type::words);
    if (indices.size() <= group.size() / 2 * items) return select_in_tile<items>(group, ranking, length, indices);
    select_and_sort(group, memory, keys, ranking, indices);
  }
}

}  // namespace psort::detail::group
