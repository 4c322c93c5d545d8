// vendor(seq), vendor(warp) and vendor(block): the toolkit sorts the same items that psort's network would, so the
// results are the same. Past one tile, psort merges. Keys with a comparator get psort's own algorithm, since the
// toolkit's may lose elements or leave the array if the comparator is no strict weak order.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <psort/backends/gpu/block/groups.cuh>
#include <psort/backends/group/sort.hpp>

namespace psort::detail::group {

// One static buffer for all vendor calls in a kernel. It gives each of 1,024 threads 16 bytes and CUB's padding.
inline constexpr std::size_t vendor_bytes = std::size_t{24} * 1024;
inline constexpr int vendor_words = 4;

PSORT_DEVICE std::byte* vendor_buffer() {
  __shared__ __align__(16) std::byte buffer[vendor_bytes];
  return buffer;
}

template <int Lanes>
struct cub_warp_network {
  static constexpr bool needs_blocked_input = true;

  template <class Group, class Item, int N, class Ranking>
  PSORT_DEVICE static void sort(const Group& group, Item (&items)[N], u32 /*used*/, const Ranking& ranking) {
    using algorithm = cub::WarpMergeSort<Item, N, Lanes>;
    // A slot's size depends only on the lanes, since the warps of a block may be in different calls.
    constexpr std::size_t bytes_per_lane = vendor_bytes / 1024;
    static_assert(sizeof(typename algorithm::TempStorage) <= bytes_per_lane * Lanes);
    std::byte* slot = vendor_buffer() + (linear_rank() - group.rank()) * bytes_per_lane;
    algorithm(*reinterpret_cast<typename algorithm::TempStorage*>(slot)).Sort(items, [&](const Item& a, const Item& b) {
      return ranking.before(a, b);
    });
    group.sync();
  }
};

// The sort is stable and its input blocked, so it need not look at the index.
template <int X, int Y, class Layout, class Code>
struct cub_block_network {
  static constexpr bool needs_blocked_input = true;

  template <class Group, class Item, int N, class Ranking>
  PSORT_DEVICE static void sort(const Group& group, Item (&items)[N], u32 /*used*/, const Ranking& /*ranking*/) {
    constexpr int digit_bits = X * Y > 512 ? 3 : 4;  // Keeps the counters within the buffer.
    using algorithm =
        cub::BlockRadixSort<Code, X, N, std::conditional_t<Layout::indexed, u32, cub::NullType>, digit_bits, true,
                            cub::BLOCK_SCAN_WARP_SCANS, cudaSharedMemBankSizeFourByte, Y>;
    static_assert(sizeof(typename algorithm::TempStorage) <= vendor_bytes);
    Code codes[N];
    u32 indices[N];
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      indices[i] = items[i].word[0];
      items[i].take(Layout::key_word, codes[i]);
    }
    algorithm radix(*reinterpret_cast<typename algorithm::TempStorage*>(vendor_buffer()));
    if constexpr (Layout::indexed) {
      radix.Sort(codes, indices);
    } else {
      radix.Sort(codes);
    }
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      items[i].word[0] = indices[i];
      items[i].put(Layout::key_word, codes[i]);
    }
    group.sync();
  }
};

// Each algorithm's try_sort returns false, having done nothing, where the toolkit has no way.
template <class Derived>
struct or_own_algorithm {
  template <std::size_t Bound, class Group, class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static void sort(const Group& group, Scratch memory, const Reader& reader, const Arrays&... arrays) {
    if constexpr (Reader::built_in) {
      if (Derived::try_sort(group, memory, reader, arrays...)) return;
    }
    compact_algorithm::sort<Bound>(group, memory, reader, arrays...);
  }
};

struct vendor_thread_algorithm : or_own_algorithm<vendor_thread_algorithm> {
  template <class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static bool try_sort(const one_thread& group, Scratch /*memory*/, const Reader& reader,
                                    const Arrays&... arrays) {
    const std::size_t count = reader.storage.size();
    if (count < 2) return true;
    auto* order = count >> 32 == 0 ? static_cast<u32*>(malloc(2 * count * sizeof(u32))) : nullptr;
    if (order == nullptr) return false;
    for (u32 i = 0; i < count; ++i) order[i] = i;
    thrust::stable_sort(thrust::seq, order, order + count, less_at<Reader>{reader});
    move_through(group, order, order + count, reader.storage);
    (move_through(group, order, order + count, arrays), ...);
    free(order);
    return true;
  }
};

// Lanes is 0 for a Kokkos vector length, which CUB must be told at compile time: only a whole warp is tried.
template <int Lanes>
struct vendor_warp_algorithm : or_own_algorithm<vendor_warp_algorithm<Lanes>> {
  template <class Group, class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static bool try_sort(const Group& group, Scratch memory, const Reader& reader, const Arrays&... arrays) {
    constexpr int lanes = Lanes > 0 ? Lanes : warp_size;
    constexpr int words = tile_layout<Reader, sizeof...(Arrays)>::words;
    if constexpr (words <= vendor_words) {
      if (group.size() != lanes) return false;
      sort_in_tiles<vendor_words / words, cub_warp_network<lanes>>(group, memory, reader, arrays...);
    }
    return words <= vendor_words;
  }
};

// X is 0 if the shape is not known at compile time: then the common ones are tried.
template <int X, int Y>
struct vendor_block_algorithm : or_own_algorithm<vendor_block_algorithm<X, Y>> {
  template <class Group, class Scratch, class Reader, class... Arrays>
  PSORT_DEVICE static bool try_sort(const Group& group, Scratch memory, const Reader& reader, const Arrays&... arrays) {
    using layout = tile_layout<Reader, sizeof...(Arrays)>;
    if constexpr (!Reader::coded || X * Y % warp_size != 0) {
      return false;
    } else if constexpr (X == 0) {
      return vendor_block_algorithm<256, 1>::try_sort(group, memory, reader, arrays...) ||
             vendor_block_algorithm<128, 1>::try_sort(group, memory, reader, arrays...) ||
             vendor_block_algorithm<1, 128>::try_sort(group, memory, reader, arrays...);
    } else {
      if (blockDim.x != X || blockDim.y != Y || blockDim.z != 1) return false;
      using network = cub_block_network<X, Y, layout, typename Reader::item>;
      sort_in_tiles<vendor_words / words_of<typename Reader::item>, network>(group, memory, reader, arrays...);
      return true;
    }
  }
};

}  // namespace psort::detail::group
