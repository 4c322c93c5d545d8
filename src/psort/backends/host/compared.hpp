// Sorts keys that have a comparator. The sort works on entries in temporary memory, and the caller's arrays are written
// only after the last comparison, so a comparator that throws leaves them as they were.
#pragma once

#include <cstddef>
#include <cstring>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/sample_sort.hpp>
#include <psort/base/compare.hpp>
#include <type_traits>

namespace psort::detail::host {

// A small key travels in its entry, since looking it up would miss the cache.
template <class Keys, class Key = typename Keys::key>
inline constexpr std::size_t carried_bytes =
    Keys::parts == 1 && std::is_trivially_copyable_v<Key> && sizeof(Key) <= 32 ? sizeof(Key) : 0;

// Whether the sorted entries can give the keys back, so that they need not move by an order.
template <class Keys>
inline constexpr bool carries_keys = !Keys::built_in && Keys::moved && carried_bytes<Keys> > 0;

// An entry has an index, a key or both. IndexBytes is 0 where nothing needs the order.
template <class Keys, std::size_t IndexBytes>
struct compared_entry {
  using key = typename Keys::key;
  using array = typename Keys::array_type;
  static constexpr std::size_t carried = carried_bytes<Keys>;

  std::byte bytes[carried + IndexBytes];  // A struct of the two would have padding.

  auto index() const { return load_bits<unsigned_of<IndexBytes>>(bytes + carried); }

  static compared_entry of([[maybe_unused]] const array& keys, std::size_t i) {
    compared_entry entry;
    if constexpr (carried > 0) std::memcpy(entry.bytes, &keys[i], carried);
    if constexpr (IndexBytes > 0) store_bits(entry.bytes + carried, static_cast<unsigned_of<IndexBytes>>(i));
    return entry;
  }

  void store_key(const array& keys, std::size_t i) const { std::memcpy(static_cast<void*>(&keys[i]), bytes, carried); }

  struct less {
    Keys keys;

    bool operator()(const compared_entry& a, const compared_entry& b) const {
      if constexpr (carried > 0) {
        struct alignas(key) copy {
          std::byte bytes[carried];
        };
        const auto x = load_bits<copy>(a.bytes);
        const auto y = load_bits<copy>(b.bytes);
        return detail::key_precedes(keys, __builtin_bit_cast(key, x), __builtin_bit_cast(key, y));
      } else {
        return detail::precedes_at(keys, a.index(), b.index());
      }
    }
  };
};

// The memory holds the spare entries, the sorted entries and a team's counts. Until the spare entries are needed, their
// place has the list of indices and then a byte for each entry's bucket.
template <class Keys>
std::size_t spare_bytes(std::size_t count, std::size_t index) {
  return aligned(count * (index + larger(carried_bytes<Keys>, 1)));
}

template <class Keys>
std::size_t compared_bytes(thread_team team, std::size_t count, std::size_t index) {
  const std::size_t counts = team.threads == 1 ? 0 : team.size() * most_buckets * sizeof(std::size_t);
  return spare_bytes<Keys>(count, index) + aligned(count * (index + carried_bytes<Keys>)) + counts;
}

// Returns the sorted entries of the keys at `position(i)`, for each i below `count`.
template <std::size_t IndexBytes, class Keys, class Position>
const compared_entry<Keys, IndexBytes>* sorted_entries(thread_team all, const Keys& keys, std::size_t count,
                                                       const Position& position, std::byte* memory) {
  using entry = compared_entry<Keys, IndexBytes>;
  const thread_team team = all.sized_to_sort(count);
  const auto entry_at = [array = keys.array, position](std::size_t i) { return entry::of(array, position(i)); };
  const typename entry::less less{keys};
  std::byte* const front = take(memory, spare_bytes<Keys>(count, IndexBytes));
  auto* const spare = reinterpret_cast<entry*>(front);
  auto* const sorted = take<entry>(memory, count);
  auto* const notes = reinterpret_cast<u8*>(front + count * IndexBytes);
  host::sample_sort<entry>(team, count, entry_at, less, {sorted, spare, notes, reinterpret_cast<std::size_t*>(memory)});
  return sorted;
}

// Sorts the list of `count` indices that stands at the front of `memory`. With MovesKeys, the list has all the keys,
// and they are put in order too.
template <class Index, bool MovesKeys = false, class Keys>
void order_by_comparing(thread_team team, const Keys& keys, std::size_t count, std::byte* memory) {
  auto* const list = reinterpret_cast<Index*>(memory);
  const auto* const sorted =
      host::sorted_entries<sizeof(Index)>(team, keys, count, [list](std::size_t i) { return list[i]; }, memory);
  [[maybe_unused]] const auto array = keys.array;
  team.for_each(count, [=](std::size_t i) {
    list[i] = sorted[i].index();
    if constexpr (MovesKeys) sorted[i].store_key(array, i);
  });
}

// Sorts keys that have no values, and so need no index.
template <class Keys>
void sort_by_comparing(thread_team team, const Keys& keys, std::byte* memory) {
  const std::size_t count = keys.array.size();
  const auto* const sorted = host::sorted_entries<0>(team, keys, count, [](std::size_t i) { return i; }, memory);
  team.for_each(count, [sorted, array = keys.array](std::size_t i) { sorted[i].store_key(array, i); });
}

}  // namespace psort::detail::host
