// Arrays and loops for plasma.cu: on an NVIDIA GPU if there is one, and else on the host's threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <numeric>

#include "support.hpp"

#ifdef __CUDACC__
#include <cub/device/device_scan.cuh>
#define EXAMPLE_ANYWHERE __host__ __device__
#else
#define EXAMPLE_ANYWHERE
#endif

namespace example {

#ifdef __CUDACC__
inline constexpr bool has_kernels = true;
#else
inline constexpr bool has_kernels = false;
#endif

inline bool uses_gpu() {
  static const bool found = has_kernels && has_gpu();
  return found;
}

inline void finish() {
#ifdef __CUDACC__
  if (uses_gpu()) check(cudaDeviceSynchronize());
#endif
}

// With a GPU its memory is managed, so the host can read it too.
template <class T>
class array {
 public:
  explicit array(int size) : size_(size) {
#ifdef __CUDACC__
    if (T* memory = nullptr; uses_gpu()) {
      check(cudaMallocManaged(&memory, size * sizeof(T)));
      memory_.reset(memory, cudaFree);
      return;
    }
#endif
    memory_ = std::make_shared<T[]>(size);
  }

  T* data() const { return memory_.get(); }
  int size() const { return size_; }
  T back() const { return data()[size_ - 1]; }
  bool operator==(const array& other) const { return std::equal(data(), data() + size_, other.data()); }

 private:
  int size_;
  std::shared_ptr<T[]> memory_;
};

#ifdef __CUDACC__
template <class Body>
__global__ void for_each_kernel(int count, Body body) {
  if (const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < count) body(i);
}
#endif

template <class Body>
void for_each(int count, Body body) {
#ifdef __CUDACC__
  if (uses_gpu()) {
    for_each_kernel<<<count / 256 + 1, 256>>>(count, body);
    return check(cudaGetLastError());
  }
#endif
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int i = 0; i < count; ++i) body(i);
}

// Adds 1 atomically, and returns the old count.
EXAMPLE_ANYWHERE inline int count(int* counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, 1);
#else
  return std::atomic_ref(*counter).fetch_add(1, std::memory_order_relaxed);
#endif
}

inline void scan(const array<int>& counts, [[maybe_unused]] const array<double>& spare) {
#ifdef __CUDACC__
  if (std::size_t bytes = spare.size() * sizeof(double); uses_gpu())
    return check(cub::DeviceScan::ExclusiveSum(spare.data(), bytes, counts.data(), counts.size()));
#endif
  std::exclusive_scan(counts.data(), counts.data() + counts.size(), counts.data(), 0);
}

// Runs the work once to warm up, and times the second run.
template <class Work>
double warm_milliseconds(Work work) {
  const auto run = [&] { work(), finish(); };
  run();
  return milliseconds(run);
}

}  // namespace example
