#include <cub/device/device_radix_sort.cuh>

#include "peers.hpp"

namespace bench {
namespace {

constexpr int most_values = 8;
constexpr unsigned threads = 256;

template <class Value>
struct columns {
  Value* data[most_values];
};

__global__ void number(u32* order, u32 count) {
  if (const u32 i = blockIdx.x * threads + threadIdx.x; i < count) order[i] = i;
}

template <int Values, class Value>
__global__ void gather_all(const u32* order, columns<Value> from, Value* to, u32 count) {
  const u32 i = blockIdx.x * threads + threadIdx.x;
  if (i >= count) return;
  const u32 source = order[i];
  Value held[Values];
  for (int v = 0; v < Values; ++v) held[v] = from.data[v][source];
  for (int v = 0; v < Values; ++v) to[std::size_t{count} * v + i] = held[v];
}

template <class Key, class Value>
runner radix(workload& input) {
  constexpr bool pairs = !std::is_same_v<Value, cub::NullType>;
  const std::size_t count = input.about.count;
  return with_cub_memory([&input, count, spare_keys = device_memory(count * sizeof(Key)),
                          spare_values = device_memory(pairs ? count * sizeof(Value) : 0)](void* memory,
                                                                                           std::size_t& bytes) {
    cub::DoubleBuffer<Key> keys(input.array<Key>(0), static_cast<Key*>(spare_keys.get()));
    cub::DoubleBuffer<Value> values(pairs ? input.array<Value>(1) : nullptr, static_cast<Value*>(spare_values.get()));
    const cudaError_t status = cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, static_cast<int>(count), 0,
                                                               sizeof(Key) * 8, input.stream);
    if (memory != nullptr) input.results[0] = keys.Current();
    if (memory != nullptr && pairs) input.results[1] = values.Current();
    return status;
  });
}

template <class Key, int Values, class Value>
runner then_gather(workload& input) {
  const auto count = static_cast<u32>(input.about.count);
  const std::size_t column_bytes = count * sizeof(Value);
  return with_cub_memory([&input, count, column_bytes, spare_keys = device_memory(count * sizeof(Key)),
                          indices = device_memory(count * sizeof(u64)),
                          gathered = device_memory(column_bytes * Values)](void* memory, std::size_t& bytes) {
    const unsigned blocks = (count + threads - 1) / threads;
    cub::DoubleBuffer<Key> keys(input.array<Key>(0), static_cast<Key*>(spare_keys.get()));
    cub::DoubleBuffer<u32> order(static_cast<u32*>(indices.get()), static_cast<u32*>(indices.get()) + count);
    if (memory != nullptr) number<<<blocks, threads, 0, input.stream>>>(order.Current(), count);
    check(cub::DeviceRadixSort::SortPairs(memory, bytes, keys, order, static_cast<int>(count), 0, sizeof(Key) * 8,
                                          input.stream));
    if (memory == nullptr) return cudaSuccess;
    input.results[0] = keys.Current();
    columns<Value> from{};
    for (int v = 0; v < Values; ++v) from.data[v] = input.array<Value>(v + 1);
    auto* to = static_cast<Value*>(gathered.get());
    gather_all<Values><<<blocks, threads, 0, input.stream>>>(order.Current(), from, to, count);
    for (int v = 0; v < Values; ++v) {
      check(cudaMemcpyAsync(from.data[v], to + std::size_t{count} * v, column_bytes, cudaMemcpyDeviceToDevice,
                            input.stream));
    }
    return cudaSuccess;
  });
}

}  // namespace

runner cub_radix(workload& input) {
  const key_type type = input.about.type;
  if (input.about.value_bytes.empty()) {
    if (type == key_type::uint32) return radix<u32, cub::NullType>(input);
    if (type == key_type::uint64) return radix<u64, cub::NullType>(input);
    if (type == key_type::float32) return radix<float, cub::NullType>(input);
    if (type == key_type::float64) return radix<double, cub::NullType>(input);
  } else {
    if (type == key_type::uint32) return radix<u32, u32>(input);
    if (type == key_type::uint64) return radix<u64, u32>(input);
  }
  no_such_peer();
}

runner cub_then_gather(workload& input) {
  const std::size_t values = input.about.value_bytes.size();
  if (input.about.type == key_type::float32 && values == 2) return then_gather<float, 2, u32>(input);
  if (input.about.type == key_type::int32 && values == 3) return then_gather<int, 3, u64>(input);
  if (input.about.type == key_type::int32 && values == 7) return then_gather<int, 7, u64>(input);
  no_such_peer();
}

}  // namespace bench
