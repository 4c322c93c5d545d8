// Sorts one array with a group. A tile is as many elements as the group holds in registers. An array that fits a tile
// goes through one sorting network, and a longer one is sorted tile by tile and then merged. This file chooses how many
// items each member holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/merge.hpp>
#include <psort/backends/group/tile.hpp>
#include <psort/base/resources.hpp>
#include <type_traits>

namespace psort::detail::group {

struct no_scratch {};

template <bool IsGiven>
PSORT_DEVICE auto scratch_if([[maybe_unused]] scratch given) {
  if constexpr (IsGiven) {
    return given;
  } else {
    return no_scratch{};
  }
}

// Returns the scratch as `words` aligned words, or null if it is too small for that.
PSORT_DEVICE u32* scratch_words(scratch given, std::size_t words) {
  const std::size_t skip = (0 - reinterpret_cast<std::uintptr_t>(given.data)) % sizeof(u32);
  if (given.data == nullptr || given.bytes < skip + words * sizeof(u32)) return nullptr;
  return reinterpret_cast<u32*>(static_cast<std::byte*>(given.data) + skip);
}

PSORT_DEVICE u32* scratch_words(no_scratch /*given*/, std::size_t /*words*/) { return nullptr; }

// Sorts an array of any length, in tiles of Items elements for each member.
template <int Items, class Network = bitonic_network, class Group, class Scratch, class Reader, class... Arrays>
PSORT_DEVICE void sort_in_tiles(const Group& group, [[maybe_unused]] Scratch memory, const Reader& reader,
                                const Arrays&... arrays) {
  const std::size_t count = reader.storage.size();
  const u32 tile = group.size() * Items;
  PSORT_NO_UNROLL
  for (std::size_t first = 0; first < count; first += tile) {
    const std::size_t length = smaller(count - first, tile);
    sort_tile<Items, Network>(group, slice(reader, first, length), arrays.slice(first, length)...);
  }
  if (count <= tile) return;
  group.sync();

  if constexpr (!std::is_same_v<Scratch, no_scratch>) {
    constexpr std::size_t longest = std::size_t{1} << 30;  // A 32-bit position must have room to double.
    if (u32* words = scratch_words(memory, 2 * count); words != nullptr && count <= longest) {
      return merge_through_scratch(group, tile, words, reader, arrays...);
    }
  }
  // A merge holds a source and a word for each item, so it takes half a long tile at a time.
  constexpr int merge_items = Items > 4 ? Items / 2 : Items;
  const std::size_t unit = std::size_t{group.size()} * merge_items;
  for (int level = Items / merge_items; (unit << (level - 1)) < count; ++level) {
    for (std::size_t first = 0; first < count; first += unit << level) {
      merge_in_place<merge_items>(group, first, level, reader, arrays...);
    }
  }
}

// Returns how many items a member must hold for a group of `size` to sort `bound` elements in one tile, or 0 if that is
// too many. In a block, a few warps with many items each are faster than many warps with few, since fewer steps go
// through shared memory.
PSORT_FUNCTION constexpr int items_for_bound(std::size_t bound, int size, int element_words) {
  if (size == 0 || bound > std::size_t{1024} * bounded_items) return 0;
  const int length = static_cast<int>(bound);
  const int least = power_of_two_at_least(divide_up(length, size));
  const int items =
      larger(least, smaller(power_of_two_at_least(divide_up(length, warp_size)), tile_items(element_words)));
  return items <= bounded_items && items * element_words <= bounded_words ? items : 0;
}

// The algorithm that needs the least code and the fewest registers.
struct compact_algorithm {
  template <std::size_t Bound, class Group, class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static void sort(const Group& group, Scratch memory, const Reader& reader, const Arrays&... arrays) {
    constexpr int items = larger(tile_items(tile_layout<Reader, sizeof...(Arrays)>::words) / 2, 2);
    with_list(
        reader.storage.size(), [&](const auto&... list) { sort_in_tiles<items>(group, memory, reader, list...); },
        arrays...);
  }
};

// An algorithm's caller synchronises before and after, and has checked the length against Bound. `Repeated` says that
// the call is in a loop over segments or rows, where its inline code would keep too many addresses in registers.
template <bool Repeated>
struct own_algorithm {
  template <std::size_t Bound, class Group, class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static void sort(const Group& group, Scratch memory, const Reader& reader, const Arrays&... arrays) {
    constexpr int words = tile_layout<Reader, sizeof...(Arrays)>::words;
    constexpr int exact = items_for_bound(Bound, Group::usual_size, words);
    if constexpr (exact > 0) {
      if (group.size() == Group::usual_size) {
        constexpr bool unrolls = !Group::spans_warps && is_power_of_two(Group::usual_size) && Reader::coded;
        sort_tile<exact, std::conditional_t<unrolls, unrolled_network, bitonic_network>>(group.complete(), reader,
                                                                                         arrays...);
      } else if constexpr (!Group::spans_warps && Group::usual_size > 1) {
        sort_in_tiles<1>(group, no_scratch{}, reader, arrays...);  // The block ends within this warp.
      }
    } else {
      if constexpr (!Repeated && sizeof...(Arrays) <= 3 && (is_plain<Arrays> && ...)) {
        // Lanes of a warp sort short rows, where the registers of a longer tile would only cost occupancy.
        constexpr bool lanes_only = Group::usual_size != 1 && !Group::spans_warps;
        constexpr int most = lanes_only ? smaller(tile_items(words), 8) : tile_items(words);
        constexpr int fewer = larger(Group::usual_size == 1 ? most / 2 : most / 4, 1);
        const std::size_t count = reader.storage.size();
        using short_network = std::conditional_t<lanes_only && Reader::coded, unrolled_network, bitonic_network>;
        if (count <= smaller(group.size(), warp_size) * fewer && (!lanes_only || group.regular())) {
          return sort_tile<fewer, short_network>(group, reader, arrays...);
        }
        if (count <= group.size() * most) return sort_tile<most>(group, reader, arrays...);
      }
      compact_algorithm::sort<Bound>(group, memory, reader, arrays...);
    }
  }
};

}  // namespace psort::detail::group
