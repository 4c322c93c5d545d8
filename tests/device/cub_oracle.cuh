// The order that docs/contract.md demands, found by calling CUB directly. It shares no code with psort, so a fault in
// psort's encoding of keys, which `vendor` uses too, cannot cancel out.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "device/arrays.cuh"

#ifdef PSORT_HAS_HIP
#include <hipcub/device/device_radix_sort.hpp>
namespace cub = hipcub;
#else
#include <cub/device/device_radix_sort.cuh>
#endif

namespace test {

enum class direction : u8 { ascending, descending };

// CUB gets the keys as they are, except for NaNs. It orders those by their bits, whereas the contract makes them tie
// and go last, so each becomes the one NaN that CUB puts last in this direction.
template <class Key>
__global__ void make_pairs(const Key* given, u64 count, Key last_nan, Key* keys, u32* indices) {
  for (u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += u64{gridDim.x} * blockDim.x) {
    keys[i] = given[i];
    if constexpr (std::is_floating_point_v<Key>) {
      if (isnan(given[i])) keys[i] = last_nan;
    }
    indices[i] = static_cast<u32>(i);
  }
}

// Element i is the index of the key that a stable sort puts at i.
template <direction Way = direction::ascending, class Key>
device_array<u32> cub_order(const device_array<Key>& given) {
  const u32 count = given.span().size();
  const device_array<Key> keys(count);
  const device_array<Key> sorted_keys(count);
  const device_array<u32> indices(count);
  device_array<u32> order(count);
  Key last_nan = std::numeric_limits<Key>::quiet_NaN();
  if constexpr (std::is_floating_point_v<Key>)
    last_nan = std::copysign(last_nan, Key{Way == direction::ascending ? 1 : -1});
  make_pairs<<<2048, 256>>>(given.data(), count, last_nan, keys.data(), indices.data());

  std::size_t bytes = 0;
  const auto sort = [&](void* memory) {
    if constexpr (Way == direction::ascending) {
      must(cub::DeviceRadixSort::SortPairs(memory, bytes, keys.data(), sorted_keys.data(), indices.data(), order.data(),
                                           count));
    } else {
      must(cub::DeviceRadixSort::SortPairsDescending(memory, bytes, keys.data(), sorted_keys.data(), indices.data(),
                                                     order.data(), count));
    }
  };
  sort(nullptr);
  const device_array<std::byte> memory(bytes);
  sort(memory.data());
  must(cudaDeviceSynchronize());
  return order;
}

template <class T>
struct taken_from {
  const T* out;
  const T* given;
  const u32* order;
  __device__ bool operator()(u64 i) const { return bits_of(out[i]) == bits_of(given[order[i]]); }
};

// The number of places i where `out` does not have the bits of given[order[i]].
template <class T>
u64 misplaced(const device_array<T>& out, const device_array<T>& given, const device_array<u32>& order) {
  return failures_of(out.span().size(), taken_from<T>{out.data(), given.data(), order.data()});
}

}  // namespace test
