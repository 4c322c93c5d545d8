// A bitonic sorting network (Batcher, "Sorting Networks and Their Applications", 1968) over the registers of a group.
// The result is blocked, which means that member r holds items [r * N, (r + 1) * N).
//
// Each stage merges pairs of sorted runs. Its first step compares a run with the mirror image of the next, so that all
// comparators point the same way:
//
//   member   0   1   2   3         0   1   2   3
//            |   +---+   |   then  +---+   +---+   then each member sorts its own items
//            +-----------+
//
// A member past the last therefore stands for +infinity, and its partner simply keeps what it has. That is why
// any number of members works.
//
// With a built-in order, both members of an exchange compare for themselves. A comparator might give them different
// answers, and both would then keep the same item, so only one of them asks it.
#pragma once

#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/packed_item.hpp>
#include <psort/backends/group/thread_network.hpp>

namespace psort::detail::group {

template <class Group, int Words>
PSORT_DEVICE packed_item<Words> shuffle(const Group& group, const packed_item<Words>& item, u32 source) {
  packed_item<Words> other;
  PSORT_UNROLL
  for (int w = 0; w < Words; ++w) other.word[w] = group.shuffle(item.word[w], source);
  return other;
}

// A member without a partner reads itself, which changes nothing unless the step is mirrored.
template <bool Mirror, bool Regular, class Group, class Item, int N, class Ranking>
PSORT_DEVICE void step_in_warp(const Group& group, Item (&items)[N], u32 distance, const Ranking& ranking) {
  const u32 rank = group.rank();
  const u32 partner = rank ^ (Mirror ? 2 * distance - 1 : distance);
  const bool paired = Regular || (!Mirror && group.regular()) || partner < group.size();
  const u32 source = paired ? partner : rank;
  const bool upper = (rank & distance) != 0;
  PSORT_UNROLL
  for (int i = 0; i < (Mirror ? (N + 1) / 2 : N); ++i) {
    const int j = Mirror ? N - 1 - i : i;
    const Item for_i = shuffle(group, items[j], source);
    if constexpr (Ranking::built_in) {
      if (i != j) {
        const Item for_j = shuffle(group, items[i], source);
        if (paired) items[j].replace_if(ranking.takes(items[j], for_j, upper), for_j);
      }
      if (paired || !Mirror) items[i].replace_if(ranking.takes(items[i], for_i, upper), for_i);
    } else if (i != j) {  // Each member decides one of the two exchanges.
      const Item for_j = shuffle(group, items[i], source);
      const bool swap = paired && ranking.takes(items[i], for_i, upper);
      items[i].replace_if(swap, for_i);
      items[j].replace_if(group.shuffle(swap ? 1 : 0, source) != 0, for_j);
    } else {
      const bool swap = paired && !upper && ranking.takes(items[i], for_i, false);
      items[i].replace_if(group.shuffle(swap ? 1 : 0, upper ? source : rank) != 0, for_i);
    }
  }
}

// Members of different warps exchange their items through shared memory. It has room for only some of them, so the
// pairs take turns.
template <class Group, class Item, int N, class Ranking>
PSORT_DEVICE void step_across_warps(const Group& group, Item (&items)[N], u32 distance, bool mirror, u32 used,
                                    const Ranking& ranking) {
  static_assert(N * Item::words * 2 <= exchange_words, "psort: a thread holds too many bytes in registers.");
  constexpr u32 pairs = power_of_two_at_most(exchange_words / (N * Item::words * 2));
  constexpr int row = 2 * pairs;  // A row of the buffer has one word of each member.
  const u32 rank = group.rank();
  const u32 partner = rank ^ (mirror ? 2 * distance - 1 : distance);
  const u32 lower = smaller(rank, partner);
  const u32 pair = ((lower >> 1) & ~(distance - 1)) | (lower & (distance - 1));
  const bool upper = rank != lower;
  u32* mine = group.exchange_buffer() + pair % pairs + (upper ? pairs : 0);
  const u32* theirs =
      group.exchange_buffer() + pair % pairs + (upper ? 0 : pairs) + (mirror ? (N - 1) * Item::words * row : 0);
  const int next = (mirror ? -row : row) * Item::words;

  const auto offer = [&](int i, const Item& item) {
    PSORT_UNROLL
    for (int w = 0; w < Item::words; ++w) mine[(i * Item::words + w) * row] = item.word[w];
  };
  const auto offered_for = [&](int i) {
    Item other;
    PSORT_UNROLL
    for (int w = 0; w < Item::words; ++w) other.word[w] = theirs[i * next + w * row];
    return other;
  };

  for (u32 first = 0; first < round_up(used, 2 * distance) / 2; first += pairs) {
    const bool my_turn = larger(rank, partner) < used && pair - first < pairs;
    if (my_turn && (Ranking::built_in || upper)) {
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) offer(i, items[i]);
    }
    group.sync();
    if (my_turn && (Ranking::built_in || !upper)) {
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) {
        Item other = offered_for(i);
        if constexpr (Ranking::built_in) {
          items[i].replace_if(ranking.takes(items[i], other, upper), other);
        } else {  // The lower member decides, and hands the later item back.
          ranking.order(items[i], other);
          offer(i, other);
        }
      }
    }
    group.sync();
    if (!Ranking::built_in && my_turn && upper) {
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) items[i] = offered_for(i);
    }
  }
  if constexpr (!Ranking::built_in) group.sync();
}

// Sorts the items of the first `used` members. All members call it; the others must hold padding.
struct bitonic_network {
  static constexpr bool needs_blocked_input = false;

  template <class Group, class Item, int N, class Ranking>
  PSORT_DEVICE static void sort(const Group& group, Item (&items)[N], u32 used, const Ranking& ranking) {
    const bool busy = !Group::spans_warps || group.rank() / warp_size * warp_size < used;
    if (busy) sort_registers(items, ranking);
    if constexpr (Group::usual_size != 1) {
      for (u32 run = 1; run < used; run *= 2) {
        u32 distance = run;
        if constexpr (Group::spans_warps) {
          PSORT_NO_UNROLL
          for (; distance >= warp_size; distance /= 2) {
            step_across_warps(group, items, distance, distance == run, used, ranking);
          }
        }
        if (!busy) continue;
        if (distance == run) {
          if (group.regular()) {
            step_in_warp<true, true>(group, items, distance, ranking);
          } else {
            step_in_warp<true, false>(group, items, distance, ranking);
          }
          distance /= 2;
        }
        for (; distance > 0; distance /= 2) step_in_warp<false, false>(group, items, distance, ranking);
        sort_bitonic_registers(items, ranking);
      }
    }
  }
};

// The same network, unrolled, for a regular group within one warp. It is a tenth faster, and its code is a few times
// longer.
struct unrolled_network {
  static constexpr bool needs_blocked_input = false;

  template <int Run = 0, class Group, class Item, int N, class Ranking>
  PSORT_DEVICE static void sort(const Group& group, Item (&items)[N], u32 used, const Ranking& ranking) {
    if constexpr (Run == 0) {
      sort_registers(items, ranking);
    } else {
      if (used <= Run) return;
      step_in_warp<true, true>(group, items, Run, ranking);
      PSORT_UNROLL
      for (int level = 1; level < 6; ++level) {  // A warp has up to 2^6 lanes.
        if (Run >> level > 0) step_in_warp<false, true>(group, items, Run >> level, ranking);
      }
      sort_bitonic_registers(items, ranking);
    }
    if constexpr (larger(2 * Run, 1) < (Group::usual_size > 0 ? Group::usual_size : warp_size))
      sort<larger(2 * Run, 1)>(group, items, used, ranking);
  }
};

}  // namespace psort::detail::group
