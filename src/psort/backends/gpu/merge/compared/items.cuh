// What the merge sort moves, and how it compares that. A source has these members:
//
//   item                            a key's bytes, or its index
//   less(a, b)                      the order of two items
//   start_loading(to, first, count) begins to bring the items of the input into shared memory
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/merge/compared/plan.hpp>
#include <psort/backends/group/packed_item.hpp>
#include <psort/base/compare.hpp>

namespace psort::detail::gpu::merge_sort {

// The size of a key that is its own item, or 0.
template <class Keys>
inline constexpr u32 carried_bytes =
    Keys::parts == 1 && sizeof(typename Keys::key) <= widest_item ? sizeof(typename Keys::key) : 0;

// Plain words stay in registers and move by wide accesses, whatever the type of the key is.
template <u32 Bytes>
struct alignas(item_alignment(Bytes)) item_of {
  using word = unsigned_of<smaller(item_alignment(Bytes), 4)>;
  static constexpr u32 words = Bytes / sizeof(word);

  word part[words];

  template <class T>
  PSORT_DEVICE static item_of from(const T& value) {
    item_of item;
    __builtin_memcpy(item.part, static_cast<const void*>(&value), Bytes);
    return item;
  }

  template <class T>
  PSORT_DEVICE held<T> as() const {
    held<T> copy;
    __builtin_memcpy(static_cast<void*>(&copy.value), part, Bytes);
    return copy;
  }
};

// A conditional expression would choose between two addresses, and so force both items into memory.
template <class Item>
PSORT_DEVICE Item either(bool condition, const Item& if_true, const Item& if_false) {
  Item chosen;
  PSORT_UNROLL
  for (u32 w = 0; w < Item::words; ++w) {
    const auto a = if_true.part[w];
    const auto b = if_false.part[w];
    chosen.part[w] = condition ? a : b;
  }
  return chosen;
}

// Some warps of a block, which share a loop.
struct warp_team {
  u32 rank;  // Of this warp.
  u32 size;
};

template <u32 Threads>
PSORT_DEVICE warp_team all_warps() {
  return {thread_rank() / warp_size, Threads / warp_size};
}

// Calls `visit(base, offset)` for each base + offset below `count`. A warp takes several rows of consecutive indices at
// a time, at constant offsets, so an access costs few instructions beside itself.
template <class Visit>
PSORT_DEVICE void for_each_index(warp_team team, u32 count, const Visit& visit) {
  constexpr u32 rows = 8;
  PSORT_NO_UNROLL
  for (u32 base = team.rank * rows * warp_size + lane_rank(); base < count; base += team.size * rows * warp_size) {
    PSORT_UNROLL
    for (u32 offset = 0; offset < rows * warp_size; offset += warp_size) {
      if (offset < count - base) visit(base, offset);
    }
  }
}

// Copies from global to shared memory. finish_copies() and a barrier complete the copy.
template <class Item>
PSORT_DEVICE void start_copies(warp_team team, Item* shared, const Item* global, u32 count) {
  using unit = item_of<alignof(Item)>;
  auto* to = reinterpret_cast<unit*>(shared);
  const auto* from = reinterpret_cast<const unit*>(global);
  for_each_index(team, count * (sizeof(Item) / sizeof(unit)),
                 [&](u32 base, u32 offset) { start_copy(to + base + offset, from + base + offset); });
}

// The block copies from shared to global memory. After the first few units, each warp writes whole cache lines.
template <u32 Threads, class Item>
PSORT_DEVICE void copy_out(Item* global, const Item* shared, u32 count) {
  using unit = item_of<alignof(Item)>;
  auto* to = reinterpret_cast<unit*>(global);
  const auto* from = reinterpret_cast<const unit*>(shared);
  const u32 units = count * (sizeof(Item) / sizeof(unit));
  const u32 lead = smaller(units, (0 - reinterpret_cast<std::uintptr_t>(to)) / sizeof(unit) % warp_size);
  if (thread_rank() < lead) to[thread_rank()] = from[thread_rank()];
  for_each_index(all_warps<Threads>(), units - lead,
                 [&](u32 base, u32 offset) { (to + lead + base)[offset] = (from + lead + base)[offset]; });
}

template <class Keys>
struct carried_keys {
  using key = typename Keys::key;
  using item = item_of<sizeof(key)>;

  Keys keys;

  PSORT_DEVICE bool less(const item& a, const item& b) const {
    return detail::key_precedes(keys, a.template as<key>().value, b.template as<key>().value);
  }

  template <u32 Threads>
  PSORT_DEVICE void start_loading(item* to, u64 first, u32 count) const {
    if (is_array_of_items(keys.array.place, sizeof(key))) {
      start_copies(all_warps<Threads>(), to, in_global<const item>(keys.array.place.data) + first, count);
    } else {
      PSORT_NO_UNROLL
      for (u32 i = thread_rank(); i < count; i += Threads) to[i] = item::from(keys.array[first + i]);
    }
  }
};

template <class Keys, class Index>
struct indexed_keys {
  using item = item_of<sizeof(Index)>;

  Keys keys;

  PSORT_DEVICE bool less(const item& a, const item& b) const {
    return detail::precedes_at(keys, a.template as<Index>().value, b.template as<Index>().value);
  }

  template <u32 Threads>
  PSORT_DEVICE void start_loading(item* to, u64 first, u32 count) const {
    for (u32 i = thread_rank(); i < count; i += Threads) to[i] = item::from(static_cast<Index>(first + i));
  }
};

}  // namespace psort::detail::gpu::merge_sort
