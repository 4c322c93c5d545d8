// What needs nvcc: comparators and operators on the device, Thrust's containers, and calls in a kernel.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>
#include <thrust/device_vector.h>

#include <functional>
#include <psort/psort.hpp>

#include "support/gpu.hpp"

using ints = std::vector<int>;
using psort::device_span;
using test::device_array;
using test::must;

struct by_tens {
  __device__ bool operator()(int a, int b) const { return a / 10 < b / 10; }
};

TEST_CASE("Thrust's vector and pointer, and a comparator") {
  ints host{25, 12, 31, 20};
  thrust::device_vector<int> keys(host.begin(), host.end());
  const auto read = [&] {
    must(cudaMemcpy(host.data(), keys.data().get(), host.size() * sizeof(int), cudaMemcpyDeviceToHost));
    return host;
  };
  psort::sort(psort::par, psort::ordered_by(keys, by_tens{}));
  CHECK(read() == ints{12, 25, 20, 31});
  psort::sort(psort::par, device_span(keys.data(), 4));
  CHECK(read() == ints{12, 20, 25, 31});
}

TEST_CASE("an operator") {
  const device_array keys(ints{4, 4, 1});
  const device_array values(ints{3, 5, 7});
  CHECK(psort::reduce_by_key(psort::par, keys.span(), values.span(), std::multiplies<>{}) == 2);
  CHECK(values.read()[0] == 15);
}

__global__ void sort_with_scratch(int* keys) {
  constexpr std::size_t bytes = psort::scratch_bytes(psort::block, 6);
  __shared__ char memory[bytes + 1];
  psort::sort(psort::block.with(psort::scratch{memory, bytes}), psort::at_most<6>(device_span(keys, 6)));
}

// Two lanes hold three items each.
__global__ void sort_registers(int* keys) {
  int own[3];
  for (unsigned i = 0; i < 3; ++i) own[i] = keys[3 * threadIdx.x + i];
  psort::sort(psort::warp_of<2>, psort::registers(own));
  for (unsigned i = 0; i < 3; ++i) keys[3 * threadIdx.x + i] = own[i];
}

TEST_CASE("calls in a kernel") {
  const device_array keys(ints{3, -1, 3, 2, 0, 1});
  SUBCASE("scratch") { sort_with_scratch<<<1, 64>>>(keys.data()); }
  SUBCASE("registers") { sort_registers<<<1, 2>>>(keys.data()); }
  must(cudaGetLastError());
  CHECK(keys.read() == ints{-1, 0, 1, 2, 3, 3});
}
