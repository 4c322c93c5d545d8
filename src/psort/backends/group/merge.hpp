// Merges the sorted tiles of an array that is longer than the group's registers. Runs are merged in pairs, bottom up,
// and a tie goes to the left run, so the merge is stable.
//
// With scratch, the passes merge indices, and each member finds its share of the output along the merge path. Without
// scratch, the merges are done in place by rotations, as in Dudzinski and Dydek, "On a Stable Minimum Storage Merging
// Algorithm" (1981), but with cuts that halve the output.
//
// A comparator may contradict itself. Members that search on their own then take the same element, so the group checks
// that their shares join, and leaves the runs as they are if they do not.
#pragma once

#include <cstddef>
#include <psort/backends/group/move.hpp>
#include <psort/backends/group/reader.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/base/merge_path.hpp>

namespace psort::detail::group {

template <class Reader>
struct less_at {
  const Reader& reader;

  PSORT_DEVICE bool operator()(std::size_t i, std::size_t j) const {
    return reader.less(reader.load(i), reader.load(j));
  }
};

// Returns whether each member's share of a merge begins where that of the member before it ends. Both places are given
// by how much of the left run is used up there.
template <class Reader, class Group>
PSORT_DEVICE bool shares_join([[maybe_unused]] const Group& group, [[maybe_unused]] u32 begin,
                              [[maybe_unused]] u32 end) {
  if constexpr (Reader::built_in) {
    return true;
  } else {
    constexpr u32 broken = ~0U;
    const auto join = [](const packed_item<2>& a, const packed_item<2>& b) {
      return packed_item<2>{{a.word[0], a.word[1] == b.word[0] ? b.word[1] : broken}};
    };
    return group::scan(group, packed_item<2>{{begin, end}}, join).total.word[1] != broken;
  }
}

// Merges two runs that fit the registers together.
template <int Items, class Group, class Reader, class... Arrays>
PSORT_DEVICE void merge_tile(const Group& group, u32 middle, const Reader& reader, const Arrays&... arrays) {
  const auto count = static_cast<u32>(reader.storage.size());
  const less_at<Reader> less{reader};
  PSORT_ASSERT(middle <= count && count <= group.size() * Items);
  const int own = own_items<Items>(group, count);
  auto cursor = merge_cursor<u32>::at(0, middle, count, smaller(group.rank() * Items, count), less);
  const u32 begin = cursor.a;
  u32 sources[Items] = {};
  PSORT_UNROLL
  for (int i = 0; i < Items; ++i) {
    if (i < own) sources[i] = cursor.next(less);
  }
  if (!shares_join<Reader>(group, begin, cursor.a)) return;
  move_tile(group, sources, count, reader.storage);
  (move_tile(group, sources, count, arrays), ...);
  group.sync();
}

// Exchanges [first, middle) with [middle, last) by three reversals.
template <class Group, class... Arrays>
PSORT_DEVICE void rotate(const Group& group, std::size_t first, std::size_t middle, std::size_t last,
                         const Arrays&... arrays) {
  if (first == middle || middle == last) return;
  PSORT_NO_UNROLL
  for (int pass = 0; pass < 3; ++pass) {
    group.sync();
    (reverse(group, pass == 1 ? middle : first, pass == 0 ? middle : last, arrays), ...);
  }
  group.sync();
}

// Returns what `decide()` gives, which is the same for all members: if it asks a comparator, only the first one calls
// it.
template <class Reader, class Group, class Decide>
PSORT_DEVICE auto decided_once([[maybe_unused]] const Group& group, const Decide& decide) {
  if constexpr (Reader::built_in) {
    return decide();
  } else {
    const u64 own = group.rank() == 0 ? decide() : 0;
    return static_cast<decltype(decide())>(item_of_member(group, words_for(own), 0).pair(0));
  }
}

// Merges the two halves of the 2^top tiles from `origin` on, in O(n log n) moves and no memory. A rotation turns one
// merge into two of half the size, until one fits a tile:
//
//   | A1 | A2 | B1 | B2 |  ->  | A1 | B1 || A2 | B2 |
//
// All members take the same decisions, so they meet at the same barriers.
template <int Items, class Group, class Reader, class... Arrays>
PSORT_DEVICE void merge_in_place(const Group& group, std::size_t origin, int top, const Reader& reader,
                                 const Arrays&... arrays) {
  constexpr int deepest = 40;
  PSORT_ASSERT(top > 0 && top <= deepest);
  const std::size_t tile = std::size_t{group.size()} * Items;
  const less_at<Reader> less{reader};
  std::size_t waiting[deepest];  // For each level, where the two runs of the pending right half meet.
  // Volatile keeps these in memory, so that the rare long array does not cost every caller registers.
  volatile std::size_t done = 0;  // The number of tiles that are merged.
  volatile int level = top;
  volatile std::size_t middle = origin + (tile << (top - 1));
  for (;;) {
    const std::size_t first = origin + done * tile;
    const std::size_t last = smaller(first + (tile << level), reader.storage.size());
    if (first < middle && middle < last && decided_once<Reader>(group, [&] { return less(middle, middle - 1); })) {
      if (level > 0) {
        level = level - 1;
        const std::size_t half = smaller(first + (tile << level), last);
        const std::size_t left_cut = decided_once<Reader>(
            group, [&] { return merge_cursor<std::size_t>::at(first, middle, last, half, less).a; });
        const std::size_t right_cut = middle + (half - left_cut);
        rotate(group, left_cut, middle, right_cut, reader.storage, arrays...);
        waiting[level] = right_cut;
        middle = left_cut;
        continue;
      }
      merge_tile<Items>(group, static_cast<u32>(middle - first), slice(reader, first, last - first),
                        arrays.slice(first, last - first)...);
    }
    done = done + (std::size_t{1} << level);
    level = bit_width(done & (0 - done)) - 1;
    if (level == top) return;
    middle = waiting[level];
  }
}

// With two arrays of indices, each pass takes linear time and moves only indices. The elements move once, at the end.
template <class Group, class Reader, class... Arrays>
PSORT_DEVICE void merge_through_scratch(const Group& group, u32 tile, u32* scratch, const Reader& reader,
                                        const Arrays&... arrays) {
  const auto count = static_cast<u32>(reader.storage.size());
  const u32 share = divide_up(count, group.size());
  const u32 own_first = smaller(share * group.rank(), count);
  const u32 own_last = smaller(own_first + share, count);
  u32* order = scratch;
  u32* spare = scratch + count;
  const auto less = [&](u32 i, u32 j) { return less_at<Reader>{reader}(order[i], order[j]); };

  for (u32 i = group.rank(); i < count; i += group.size()) order[i] = i;
  group.sync();
  for (u32 width = tile; width < count; width *= 2) {
    u32 begin = 0;  // Both are 0 between two merges.
    u32 end = 0;
    for (u32 out = own_first; out < own_last;) {
      const u32 first = out / (2 * width) * (2 * width);
      const u32 middle = smaller(first + width, count);
      const u32 last = smaller(middle + width, count);
      auto cursor = merge_cursor<u32>::at(first, middle, last, out, less);
      if (out == own_first) begin = cursor.a - first;
      PSORT_NO_UNROLL
      for (; out < smaller(last, own_last); ++out) spare[out] = order[cursor.next(less)];
      end = out < last ? cursor.a - first : 0;
    }
    group.sync();
    if (!shares_join<Reader>(group, begin, end)) continue;
    u32* const merged = spare;
    spare = order;
    order = merged;
  }
  move_through(group, order, spare, reader.storage);
  (move_through(group, order, spare, arrays), ...);
}

}  // namespace psort::detail::group
