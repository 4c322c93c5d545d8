// One level of merges in shared memory, and writing the result. The tile sort and the merge pass are both made of
// these.
//
// Each thread finds by a binary search where its share of a pair's output begins, and merges that share into registers
// (Green, McColl and Bader, "GPU Merge Path: a GPU merging algorithm", 2012). If every thread ends where the next one
// began, the shares hold each item of the pair once. Only a comparator that is no strict weak order can break that, and
// such a pair stays as it was.
#pragma once

#include <psort/backends/gpu/merge/compared/items.cuh>
#include <psort/backends/gpu/merge/compared/runs.cuh>

namespace psort::detail::gpu::merge_sort {

// Consecutive items in shared memory, and where they belong in global memory.
struct piece {
  u32 first;
  u32 count;
  u64 place;
  u32 passes_left;
};

template <class Item, u32 Threads, u32 Items, bool HasPayload>
struct shared_tile {
  // The last thread of a pair may read past its end, but never compares what it finds there.
  static constexpr u32 slots = (Threads + 1) * Items + 1;

  union {
    Item items[slots];
    u32 words[HasPayload ? slots : 1];  // One word of each payload, once the items have been written.
  };
  u16 origins[HasPayload ? slots : 1];  // Where each item was when it was loaded.
  u16 starts[Threads];                  // Where each thread began in the left run.
  bool is_broken[Threads];              // At the first thread of each pair.

  PSORT_DEVICE Item at_byte(u32 offset) const {
    return *reinterpret_cast<const Item*>(reinterpret_cast<const std::byte*>(items) + offset);
  }

  // Returns where the left run stands when `done` items of the pair have been merged. The steps are multiples of Items,
  // since those of a power of two would send the probes of a warp to one bank. They start from `longest_step`, which is
  // Items times a power of two, or 0. The shorter run has at most
  // 2 * longest_step items, or else at most Items.
  template <class Source>
  PSORT_DEVICE u32 search(const Source& source, u32 first, u32 middle, u32 last, u32 done, u32 longest_step) const {
    constexpr u32 size = sizeof(Item);
    u32 low = (first + larger(done, last - middle) - (last - middle)) * size;
    const u32 high = smaller(first + done, middle) * size;
    const u32 both = (first + middle + done) * size;  // The sum of the two cursors.
    const auto advance = [&](u32 step) {
      const u32 probe = smaller(low + step, high);
      if (!source.less(at_byte(both - probe), at_byte(probe - size))) low = probe;
    };
    if (low == high) return low;
    PSORT_NO_UNROLL
    for (u32 step = longest_step * size; step >= Items * size; step /= 2) advance(step);
    PSORT_UNROLL
    for (u32 left = Items + 1; left > 1; left -= left / 2) advance(left / 2 * size);
    return low;
  }

  // All threads call this, after a barrier, and it ends with one. This thread has the given `rank` among those that
  // merge [first, middle) with [middle, last). Ties are taken from the left run.
  template <class Source>
  PSORT_DEVICE void merge(const Source& source, u32 first, u32 middle, u32 last, u32 rank, u32 longest_step) {
    constexpr u32 size = sizeof(Item);
    const u32 out = first + rank * Items;
    bool writes = out < last && first < middle && middle < last;
    Item merged[Items];
    u32 came_from[Items];
    u32 a = 0;  // The cursors count bytes, which saves an instruction for each item.
    if (writes) {
      a = search(source, first, middle, last, rank * Items, longest_step);
      starts[thread_rank()] = static_cast<u16>(a / size);
      u32 b = (out + middle) * size - a;
      Item left = at_byte(a);
      Item right = at_byte(b);
      PSORT_UNROLL
      for (u32 i = 0; i < Items; ++i) {
        const bool takes_right = b < last * size && (a >= middle * size || source.less(right, left));
        merged[i] = either(takes_right, right, left);
        const u32 taken = takes_right ? b : a;
        if constexpr (HasPayload) came_from[i] = origins[taken / size];
        const Item next = at_byte(taken + size);
        a = takes_right ? a : taken + size;
        b = takes_right ? taken + size : b;
        left = either(takes_right, left, next);
        right = either(takes_right, next, right);
      }
    }
    sync_block();
    const bool misses_next = writes && out + Items < last && starts[thread_rank() + 1] * size != a;
    if (sync_block_any(misses_next)) {
      is_broken[thread_rank()] = false;
      sync_block();
      if (misses_next) is_broken[thread_rank() - rank] = true;
      sync_block();
      writes = writes && !is_broken[thread_rank() - rank];
    }
    if (writes && out + Items <= last) {
      put(out, Items, merged, came_from);
    } else if (writes) {
      put(out, last - out, merged, came_from);
    }
    sync_block();
  }

  PSORT_DEVICE void put(u32 first, u32 count, const Item (&own)[Items], const u32 (&came_from)[Items]) {
    PSORT_UNROLL
    for (u32 i = 0; i < Items; ++i) {
      if (i >= count) continue;
      items[first + i] = own[i];
      if constexpr (HasPayload) origins[first + i] = static_cast<u16>(came_from[i]);
    }
  }

  // Writes the items that are still needed, and the samples for the next pass unless Spacing is 0.
  template <u32 Spacing>
  PSORT_DEVICE void write_items(const plan& work, const piece& part) const {
    if (part.passes_left == 0 && !work.writes_items) return;
    copy_out<Threads>(items_with<Item>(work, part.passes_left) + part.place, items + part.first, part.count);
    if constexpr (Spacing > 0) {
      if (part.passes_left == 0 || work.ranks) return;
      PSORT_NO_UNROLL
      for (u64 s = divide_up(part.place, Spacing) + thread_rank(); s * Spacing < part.place + part.count;
           s += Threads) {
        in_global<Item>(work.samples)[s] = items[part.first + static_cast<u32>(s * Spacing - part.place)];
      }
    }
  }

  // Begins to load one word of each payload of a piece.
  PSORT_DEVICE void start_loading_words(warp_team team, const plan& work, u32 word, const piece& part) {
    const u32 stride = work.payload_words;
    const u32* from = payloads_with(work, part.passes_left) + part.place * stride + word;
    for_each_index(team, part.count, [&](u32 base, u32 offset) {
      start_copy(words + part.first + base + offset, from + (base + offset) * stride);
    });
  }

  PSORT_DEVICE void write_words(const plan& work, u32 word, const piece& part) const {
    const u32 stride = work.payload_words;
    u32* to = payloads_with(work, part.passes_left) + part.place * stride + word;
    for_each_index(all_warps<Threads>(), part.count, [&](u32 base, u32 offset) {
      to[(base + offset) * stride] = words[(origins + part.first + base)[offset]];
    });
  }
};

}  // namespace psort::detail::gpu::merge_sort
