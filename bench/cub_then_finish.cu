#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "peers.hpp"

namespace bench {
namespace {

__global__ void number_in_rows(u32* order, u32 count, u32 length) {
  if (const u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < count) order[i] = length == count ? i : i % length;
}

template <class T>
T* as(const std::shared_ptr<void>& memory) {
  return static_cast<T*>(memory.get());
}

}  // namespace

runner cub_then_fold(workload& input) {
  const auto count = static_cast<int>(input.about.count);
  return with_cub_memory([&input, count, spare_keys = device_memory(count * sizeof(int)),
                          spare_values = device_memory(count * sizeof(u32)),
                          runs = device_memory(sizeof(int))](void* memory, std::size_t& bytes) {
    cub::DoubleBuffer<int> keys(input.array<int>(0), as<int>(spare_keys));
    cub::DoubleBuffer<u32> values(input.array<u32>(1), as<u32>(spare_values));
    check(cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, count, 0, 32, input.stream));
    std::size_t fold_bytes = bytes;
    check(cub::DeviceReduce::ReduceByKey(memory, fold_bytes, keys.Current(), keys.Alternate(), values.Current(),
                                         values.Alternate(), as<int>(runs), cuda::std::plus<>{}, count, input.stream));
    bytes = std::max(bytes, fold_bytes);
    input.results = {keys.Alternate(), values.Alternate()};
    input.result_length = as<int>(runs);
    return cudaSuccess;
  });
}

// The sort leaves the keys untouched, as a selection does.
runner cub_then_copy(workload& input) {
  const auto count = static_cast<u32>(input.about.count);
  const std::size_t rows = std::max<std::size_t>(input.segments, 1);
  const std::size_t row_bytes = count / rows * sizeof(u32);
  const std::size_t k_bytes = input.about.k * sizeof(u32);
  return with_cub_memory([=, &input, sorted = device_memory(count * sizeof(float)),
                          numbers = device_memory(count * sizeof(u32)), order = device_memory(count * sizeof(u32)),
                          out_keys = device_memory(rows * k_bytes),
                          out_indices = device_memory(rows * k_bytes)](void* memory, std::size_t& bytes) {
    if (memory != nullptr)
      number_in_rows<<<(count + 255) / 256, 256, 0, input.stream>>>(as<u32>(numbers), count, count / rows);
    const float* keys = input.array<float>(0);
    check(rows == 1 ? cub::DeviceRadixSort::SortPairs(memory, bytes, keys, as<float>(sorted), as<u32>(numbers),
                                                      as<u32>(order), count, 0, 32, input.stream)
                    : cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, keys, as<float>(sorted),
                                                                as<u32>(numbers), as<u32>(order), count, rows,
                                                                input.offsets, input.offsets + 1, input.stream));
    const auto copy_front = [&](void* to, const void* from) {
      check(rows == 1 ? cudaMemcpyAsync(to, from, k_bytes, cudaMemcpyDeviceToDevice, input.stream)
                      : cudaMemcpy2DAsync(to, k_bytes, from, row_bytes, k_bytes, rows, cudaMemcpyDeviceToDevice,
                                          input.stream));
    };
    if (memory != nullptr) copy_front(out_keys.get(), sorted.get());
    if (memory != nullptr) copy_front(out_indices.get(), order.get());
    input.results = {out_keys.get(), out_indices.get()};
    return cudaSuccess;
  });
}

runner thrust_zip_fold(workload& input) {
  const std::size_t count = input.about.count;
  return [&input, count, rows = device_memory(count * sizeof(int)), columns = device_memory(count * sizeof(int)),
          sums = device_memory(count * sizeof(double)), runs = device_memory(sizeof(int))] {
    const auto keys = thrust::make_zip_iterator(input.array<int>(0), input.array<int>(1));
    thrust::sort_by_key(thrust::device, keys, keys + count, input.array<double>(2));
    const auto ends =
        thrust::reduce_by_key(thrust::device, keys, keys + count, input.array<double>(2),
                              thrust::make_zip_iterator(as<int>(rows), as<int>(columns)), as<double>(sums));
    const auto length = static_cast<int>(ends.second - as<double>(sums));
    check(cudaMemcpyAsync(runs.get(), &length, sizeof length, cudaMemcpyHostToDevice));
    input.results = {rows.get(), columns.get(), sums.get()};
    input.result_length = as<int>(runs);
  };
}

}  // namespace bench
