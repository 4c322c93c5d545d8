#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>

#include "peers.hpp"

namespace bench {
namespace {

template <class Key>
runner merge(workload& input) {
  return with_cub_memory([&input](void* memory, std::size_t& bytes) {
    const auto count = static_cast<int>(input.about.count);
    const cuda::std::less<Key> less;
    if (input.about.value_bytes.empty()) {
      return cub::DeviceMergeSort::SortKeys(memory, bytes, input.array<Key>(0), count, less, input.stream);
    }
    return cub::DeviceMergeSort::StableSortPairs(memory, bytes, input.array<Key>(0), input.array<u32>(1), count, less,
                                                 input.stream);
  });
}

}  // namespace

runner cub_merge(workload& input) {
  if (input.about.type == key_type::uint32) return merge<u32>(input);
  if (input.about.type == key_type::uint64) return merge<u64>(input);
  no_such_peer();
}

}  // namespace bench
