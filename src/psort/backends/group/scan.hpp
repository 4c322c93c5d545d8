// Scans and reductions of one packed_item from each member. A warp scans by shuffles over doubling distances (Hillis
// and Steele, "Data Parallel Algorithms", 1986), and a block then combines the totals of its warps through shared
// memory. The operator sees its arguments in the order of the ranks, so it need not commute.
#pragma once

#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/network.hpp>
#include <psort/backends/group/packed_item.hpp>

namespace psort::detail::group {

template <int Words>
struct scanned {
  packed_item<Words> inclusive;
  packed_item<Words> total;
};

template <class Group, int Words, class Combine>
PSORT_DEVICE scanned<Words> scan(const Group& group, packed_item<Words> own, [[maybe_unused]] const Combine& combine) {
  if constexpr (Group::usual_size == 1) {
    return {own, own};
  } else {
    const u32 rank = group.rank();
    const u32 lane = rank % warp_size;
    for (u32 distance = 1; distance < smaller(group.size(), warp_size); distance *= 2) {
      const packed_item<Words> before = shuffle(group, own, lane >= distance ? rank - distance : rank);
      if (lane >= distance) own = combine(before, own);
    }
    if constexpr (!Group::spans_warps) {
      return {own, shuffle(group, own, group.size() - 1)};
    } else {
      static_assert(Words * (1024 / warp_size) <= exchange_words);
      auto* totals = reinterpret_cast<packed_item<Words>*>(group.exchange_buffer());
      if (lane == warp_size - 1 || rank == group.size() - 1) totals[rank / warp_size] = own;
      group.sync();
      packed_item<Words> total = totals[0];
      PSORT_NO_UNROLL
      for (u32 w = 1; w * warp_size < group.size(); ++w) {
        if (w == rank / warp_size) own = combine(total, own);
        total = combine(total, totals[w]);
      }
      group.sync();
      return {own, total};
    }
  }
}

// Returns the item of member `source`, which may be in another warp. All members call it.
template <class Group, int Words>
PSORT_DEVICE packed_item<Words> item_of_member(const Group& group, packed_item<Words> own, u32 source) {
  if constexpr (Group::spans_warps) {
    static_assert(Words * 1024 <= exchange_words);
    auto* items = reinterpret_cast<packed_item<Words>*>(group.exchange_buffer());
    items[group.rank()] = own;
    group.sync();
    own = items[source];
    group.sync();
    return own;
  } else {
    return shuffle(group, own, source);
  }
}

PSORT_DEVICE packed_item<2> words_for(u64 count) { return {{static_cast<u32>(count), static_cast<u32>(count >> 32)}}; }

struct add_counts {
  PSORT_DEVICE packed_item<2> operator()(const packed_item<2>& a, const packed_item<2>& b) const {
    return words_for(a.pair(0) + b.pair(0));
  }
};

template <class Group>
PSORT_DEVICE scanned<2> scan_count(const Group& group, u64 own) {
  return group::scan(group, words_for(own), add_counts{});
}

// Sums up a range of elements by the number of runs that begin in it, and the fold of its part of the last run.
//
//   word:  | heads * 2 + 1, or 0 if the range is empty; two words | value |
template <class T>
struct partial_fold {
  using type = packed_item<2 + words_of<T>>;

  PSORT_DEVICE static type of(u64 heads, const T& value) {
    type result{};
    result.put(0, 2 * heads + 1);
    result.put(2, value);
    return result;
  }

  PSORT_DEVICE static bool is_empty(const type& given) { return given.word[0] % 2 == 0; }
  PSORT_DEVICE static u64 heads(const type& given) { return given.pair(0) / 2; }
  PSORT_DEVICE static T value(const type& given) { return given.template as<T>(2); }

  // The operator sees only real values, and only those of one run.
  template <class Operator>
  struct joining {
    Operator& combine;

    PSORT_DEVICE type operator()(const type& a, const type& b) const {
      if (is_empty(a) || is_empty(b)) return is_empty(a) ? b : a;
      if (heads(b) > 0) return of(heads(a) + heads(b), value(b));
      return of(heads(a), static_cast<T>(combine(value(a), value(b))));
    }
  };
};

}  // namespace psort::detail::group
