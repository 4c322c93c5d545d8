// What the examples share that has nothing to do with sorting.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <memory>
#include <psort/psort.hpp>
#include <stdexcept>
#include <vector>

#include "cuda_or_hip.hpp"

namespace example {

// A number in [0, 1) that depends only on its seed.
#if defined(__CUDACC__) || defined(__HIPCC__)
__host__ __device__
#endif
inline double uniform(std::uint64_t seed) {
  seed = (seed + 1) * 0x9e3779b97f4a7c15U;
  seed = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9U;
  seed = (seed ^ (seed >> 27)) * 0x94d049bb133111ebU;
  return static_cast<double>(seed >> 11) * 0x1p-53;
}

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

inline bool has_gpu() {
#ifdef PSORT_HAS_GPU
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
#else
  return false;
#endif
}

// Runs `is_right()`, and turns its answer into a line of output and an exit status.
template <class IsRight>
int run(bool needs_gpu, IsRight is_right) try {
  if (needs_gpu && !has_gpu()) {
    std::puts("skipped: no GPU");
    return 77;
  }
  const bool right = is_right();
  std::puts(right ? "check: right" : "check: WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}

#ifdef PSORT_HAS_GPU
inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// A copy of a vector in memory from cudaMalloc.
template <class T>
class device_copy {
 public:
  explicit device_copy(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size_ * sizeof(T)));
    memory_.reset(memory, cudaFree);
    check(cudaMemcpy(memory, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};
#endif

}  // namespace example
