#include <cuda_fp16.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "arrays.hpp"

namespace bench::drawn {
namespace {

// `sort(memory, bytes)` only sets the bytes if it gets no memory.
template <class Sort>
std::function<int()> with_memory(arrays& data, Sort sort) {
  std::size_t bytes = 0;
  sort(nullptr, bytes);
  return [sort, bytes, memory = data.take(bytes)]() mutable { return sort(memory, bytes); };
}

template <class Key, class Value>
std::function<int()> radix_sort_of(arrays& data, const cub_job& job) {
  return with_memory(data, [job, &data](void* memory, std::size_t& bytes) {
    cub::DoubleBuffer keys(static_cast<Key*>(job.keys[0]), static_cast<Key*>(job.keys[1]));
    cub::DoubleBuffer values(reinterpret_cast<Value*>(job.values[0]), reinterpret_cast<Value*>(job.values[1]));
    const auto count = static_cast<int>(job.count > 0 ? job.count : data.about.count);
    check(job.keeps_input
              ? cub::DeviceRadixSort::SortPairs(memory, bytes, keys.Current(), keys.Alternate(), values.Current(),
                                                values.Alternate(), count, data.begin_bit, data.end_bit, data.stream)
              : cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, count, data.begin_bit, data.end_bit,
                                                data.stream));
    return job.keeps_input ? 1 : keys.selector;
  });
}

template <class Key>
std::function<int()> radix_sort_by(arrays& data, const cub_job& job) {
  return (job.values[0] != nullptr ? radix_sort_of<Key, u32> : radix_sort_of<Key, cub::NullType>)(data, job);
}

template <class Key>
std::function<int()> segmented_sort_by(arrays& data, const cub_job& job) {
  return with_memory(data, [job, &data](void* memory, std::size_t& bytes) {
    const auto* from = static_cast<const Key*>(job.keys[0]);
    auto* to = static_cast<Key*>(job.keys[1]);
    const u32* ends = data.bounds + (data.about.call == operation::listed ? data.segments : 1);
    const u32* begins = data.bounds;
    const auto count = static_cast<int>(data.about.count);
    check(job.values[0] != nullptr
              ? cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, from, to, job.values[0], job.values[1], count,
                                                          data.segments, begins, ends, data.stream)
              : cub::DeviceSegmentedSort::StableSortKeys(memory, bytes, from, to, count, data.segments, begins, ends,
                                                         data.stream));
    return 1;
  });
}

}  // namespace

std::function<int()> radix_sort(arrays& data, const cub_job& job) {
  constexpr decltype(&radix_sort) by_type[] = {
      radix_sort_by<std::uint8_t>, radix_sort_by<std::uint16_t>, radix_sort_by<u32>,   radix_sort_by<u64>,
      radix_sort_by<__uint128_t>,  radix_sort_by<__half>,        radix_sort_by<float>, radix_sort_by<double>};
  return by_type[static_cast<int>(data.about.type)](data, job);
}

std::function<int()> segmented_sort(arrays& data, const cub_job& job) {
  if (data.about.type == key_type::f16) return segmented_sort_by<__half>(data, job);
  if (data.about.type == key_type::f32) return segmented_sort_by<float>(data, job);
  return (data.about.type == key_type::u64 ? segmented_sort_by<u64> : segmented_sort_by<u32>)(data, job);
}

}  // namespace bench::drawn
