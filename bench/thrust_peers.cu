#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "peers.hpp"

namespace bench {
namespace {

template <class Key, class Value>
runner then_gather(workload& input) {
  const std::size_t count = input.about.count;
  return [&input, count, indices = device_memory(count * sizeof(u32)),
          gathered = device_memory(count * sizeof(Value))] {
    auto* order = static_cast<u32*>(indices.get());
    auto* to = static_cast<Value*>(gathered.get());
    const auto queued = thrust::cuda::par_nosync.on(input.stream);
    thrust::sequence(queued, order, order + count);
    thrust::sort_by_key(queued, input.array<Key>(0), input.array<Key>(0) + count, order);
    for (std::size_t v = 1; v <= input.about.value_bytes.size(); ++v) {
      thrust::gather(queued, order, order + count, input.array<Value>(v), to);
      check(cudaMemcpyAsync(input.array<Value>(v), to, count * sizeof(Value), cudaMemcpyDeviceToDevice, input.stream));
    }
  };
}

}  // namespace

runner thrust_sort(workload& input) {
  if (input.about.type != key_type::uint32) no_such_peer();
  return [&input] {
    u32* keys = input.array<u32>(0);
    if (input.about.value_bytes.empty()) {
      thrust::sort(thrust::device, keys, keys + input.about.count);
    } else {
      thrust::sort_by_key(thrust::device, keys, keys + input.about.count, input.array<u32>(1));
    }
  };
}

runner thrust_then_gather(workload& input) {
  return input.about.type == key_type::float32 ? then_gather<float, u32>(input) : then_gather<int, u64>(input);
}

}  // namespace bench
