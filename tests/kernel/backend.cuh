// Device data, sorted by a call inside a kernel of one block.
#pragma once

#include "conformance/suite.hpp"
#include "support/gpu.hpp"

namespace test {

inline constexpr unsigned lanes = psort::detail::warp_size;

// The threads from `first` on make the call; the others have left.
template <class Policy, class Operation, class... Views>
__global__ __launch_bounds__(1024) void call_in_kernel(Policy policy, unsigned first, Operation operation,
                                                       Views... views) {
  if ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x >= first) operation(policy, views...);
}

template <class Policy>
struct kernel_backend {
  static constexpr bool thorough = false;
  Policy policy;
  dim3 shape;
  unsigned first;
  std::size_t longest;
  std::size_t longest_permute = std::size_t{64} * (shape.x * shape.y * shape.z - first);

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    on_device_copies(
        [&](auto... views) {
          call_in_kernel<<<1, shape>>>(policy, first, operation, views...);
          must(cudaGetLastError());
        },
        arrays...);
  }
};

template <class Policy>
kernel_backend<Policy> in_kernel(Policy policy, dim3 shape, std::size_t longest, unsigned first = 0) {
  return {policy, shape, first, longest};
}

// With unaligned scratch for arrays of up to `room` elements.
template <class Policy>
auto in_kernel_with_scratch(Policy policy, dim3 shape, std::size_t longest, std::size_t room) {
  static const device_array<std::byte> memory(std::size_t{1} << 20);
  auto backend =
      in_kernel(policy.with(psort::scratch{memory.data() + 1, psort::scratch_bytes(policy, room)}), shape, longest);
  backend.longest_permute = std::max(backend.longest_permute, room);
  return backend;
}

}  // namespace test
