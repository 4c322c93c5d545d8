#include <cub/device/device_segmented_sort.cuh>

#include "peers.hpp"

namespace bench {
namespace {

template <class Key, class Value = cub::NullType>
runner segmented(workload& input) {
  constexpr bool pairs = !std::is_same_v<Value, cub::NullType>;
  const std::size_t count = input.about.count;
  return with_cub_memory([&input, count, spare_keys = device_memory(count * sizeof(Key)),
                          spare_values = device_memory(count * sizeof(Value))](void* memory, std::size_t& bytes) {
    const auto items = static_cast<int>(count);
    const auto segments = static_cast<int>(input.segments);
    cub::DoubleBuffer<Key> keys(input.array<Key>(0), static_cast<Key*>(spare_keys.get()));
    if constexpr (pairs) {
      cub::DoubleBuffer<Value> values(input.array<Value>(1), static_cast<Value*>(spare_values.get()));
      check(cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, keys, values, items, segments, input.offsets,
                                                      input.offsets + 1, input.stream));
      if (memory != nullptr) input.results[1] = values.Current();
    } else {
      check(cub::DeviceSegmentedSort::SortKeys(memory, bytes, keys, items, segments, input.offsets, input.offsets + 1,
                                               input.stream));
    }
    if (memory != nullptr) input.results[0] = keys.Current();
    return cudaSuccess;
  });
}

}  // namespace

runner cub_segmented(workload& input) {
  const key_type type = input.about.type;
  if (input.about.value_bytes.empty()) {
    if (type == key_type::uint32) return segmented<u32>(input);
    if (type == key_type::float32) return segmented<float>(input);
    if (type == key_type::uint64) return segmented<u64>(input);
  } else {
    if (type == key_type::uint32) return segmented<u32, u32>(input);
    if (type == key_type::int32) return segmented<int, u64>(input);
  }
  no_such_peer();
}

}  // namespace bench
