// Ordering with other work, host threads, and Thrust's containers.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>

#include <atomic>
#include <psort/psort.hpp>
#include <thread>

#include "support/gpu.hpp"
#include "support/inputs.hpp"

namespace {

using test::device_array;
using test::must;

__device__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void fill_slowly(int* keys, int count, long long cycles) {
  spin(cycles);
  for (auto i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) keys[i] = count - 1 - i;
}

__global__ void occupy(long long cycles) { spin(cycles); }

std::vector<int> counting(int count) {
  std::vector<int> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = i;
  return numbers;
}

}  // namespace

struct by_tens {
  __host__ __device__ bool operator()(int a, int b) const { return a / 10 < b / 10; }
};

TEST_CASE("a sort sees a slow fill, and on a stream does not wait for it") {
  constexpr int count = 50000;
  constexpr long long cycles = 400'000'000;
  const auto stream = test::make_stream();
  const device_array keys(counting(count));
  const device_array<double> values(std::size_t{3} * count);
  const device_array offsets(std::vector{0, count});
  const auto sort = [&](const auto& policy) {
    psort::sort_by_key(policy, keys.span(), psort::device_span(values.data(), count, 3));
    psort::segmented_sort(policy, offsets.span(), keys.span());
  };
  sort(psort::par.on(stream.get()));  // Loading a kernel for the first time may wait for the device.

  fill_slowly<<<1, 256, 0, stream.get()>>>(keys.data(), count, cycles);
  sort(psort::par.on(stream.get()));
  CHECK(cudaStreamQuery(stream.get()) == cudaErrorNotReady);
  psort::wait(psort::par.on(stream.get()));
  CHECK(keys.read() == counting(count));

  fill_slowly<<<1, 256, 0, stream.get()>>>(keys.data(), count, cycles);
  sort(psort::par);
  CHECK(keys.read() == counting(count));
}

TEST_CASE("8 host threads, while other kernels fill the GPU") {
  constexpr int count = 1000000;
  const std::vector<int> shuffled = test::random_permutation<int>(count, 1);
  std::vector<int> by_comparator = shuffled;
  psort::sort(psort::reference, psort::ordered_by(by_comparator, by_tens{}));
  const std::vector<int> sorted = counting(count);
  std::atomic<int> right = 0;
  psort::workspace shared;
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const auto stream = test::make_stream();
        const auto other = test::make_stream();
        const auto policy = psort::par_device.on(stream.get());
        const device_array<int> keys(count);
        for (int round = 0; round < 10; ++round) {
          keys.write(shuffled);
          occupy<<<500, 1024, 0, other.get()>>>(200'000);
          psort::sort(policy.with(shared), psort::ordered_by(keys.span(), by_tens{}));
          psort::wait(policy);
          right += keys.read() == by_comparator ? 1 : 0;
          keys.write(shuffled);
          occupy<<<500, 1024, 0, other.get()>>>(200'000);
          psort::sort(policy, keys.span());
          psort::wait(policy);
          right += keys.read() == sorted ? 1 : 0;
        }
      });
    }
  }
  CHECK(right == 160);
}

void sort_by_device_lambda(thrust::device_vector<int>& keys) {
  psort::sort(psort::block, psort::ordered_by(keys, [] __device__(int a, int b) { return a % 10 < b % 10; }));
}

TEST_CASE("Thrust's containers, standard comparators, and host data in a file that nvcc compiles") {
  std::vector<int> host{12, 31, 20};
  thrust::device_vector<int> keys(host.begin(), host.end());
  const auto read = [&] {
    must(cudaMemcpy(host.data(), keys.data().get(), 3 * sizeof(int), cudaMemcpyDeviceToHost));
    return host;
  };
  psort::sort(psort::par, psort::ordered_by(keys, std::greater<>{}));
  CHECK(read() == std::vector{31, 20, 12});
  sort_by_device_lambda(keys);
  CHECK(read() == std::vector{20, 31, 12});
  psort::sort(psort::par, psort::device_span(keys.data() + 1, 2));
  CHECK(read() == std::vector{20, 12, 31});

  std::vector<std::string> names{"b", "a", "c"};
  psort::sort_by_key(psort::seq, psort::ordered_by(host, [](int a, int b) { return a > b; }), names);
  CHECK(names == std::vector<std::string>{"c", "b", "a"});
  psort::sort(psort::par,
              psort::descending(psort::ordered_by(host, std::function([](int a, int b) { return a > b; }))));
  CHECK(host == std::vector{12, 20, 31});
}
