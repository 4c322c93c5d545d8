// Other work on the GPU, and a part of a GPU, for the tests and the benchmarks.
#pragma once

#include <memory>

#include "support/gpu.hpp"

#ifdef PSORT_HAS_CUDA
#include <cuda.h>
#endif

namespace test {

inline int processors() {
  int count = 0;
  must(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

#ifdef PSORT_HAS_CUDA
// A function of the driver, which is not linked.
#define PSORT_FROM_DRIVER(name) (reinterpret_cast<decltype(&(name))>(test::from_driver(#name)))

inline void* from_driver(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  must(cudaGetDriverEntryPointByVersion(name, &function, 12050, cudaEnableDefault));
#else
  must(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return function;
}

inline void must(CUresult status) { must(static_cast<cudaError_t>(status)); }

// A stream of a green context with about half of the processors. The context is never destroyed.
inline owned_stream make_green_stream() {
#if CUDART_VERSION < 12050
  throw std::runtime_error("the streams of green contexts need CUDA 12.5");
#else
  CUdevResource all{};
  CUdevResource half{};
  unsigned groups = 1;
  CUdevResourceDesc described = nullptr;
  CUgreenCtx context = nullptr;
  CUstream stream = nullptr;
  const unsigned wanted = processors() / 16 * 8;
  must(PSORT_FROM_DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  must(PSORT_FROM_DRIVER(cuDevSmResourceSplitByCount)(&half, &groups, &all, nullptr, 0, wanted));
  must(PSORT_FROM_DRIVER(cuDevResourceGenerateDesc)(&described, &half, 1));
  must(PSORT_FROM_DRIVER(cuGreenCtxCreate)(&context, described, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  must(PSORT_FROM_DRIVER(cuGreenCtxStreamCreate)(&stream, context, CU_STREAM_NON_BLOCKING, 0));
  return {stream, cudaStreamDestroy};
#endif
}
#endif

struct spin_flags {
  volatile int has_started;
  volatile int must_stop;
  volatile int has_stopped;
};

// It is a template only so that a header can define it.
template <class Flags>
__global__ void spin(Flags* flags, long long cycles) {
  if (threadIdx.x == 0) {
    flags->has_started = 1;
    for (const long long start = clock64(); clock64() - start < cycles && flags->must_stop == 0;) {
      // The warp computes between its looks at the flag, and never sleeps.
      for (const long long look = clock64(); clock64() - look < 100000;) {
      }
    }
    flags->has_stopped = 1;
  }
  __syncthreads();
}

// Keeps blocks busy on a stream of its own while it lives, or until its time is up.
class other_work {
 public:
  // With `whole_processors`, each block has one to itself. Otherwise it is one warp.
  other_work(int blocks, bool whole_processors, double seconds) {
    void* memory = nullptr;
    must(cudaMallocHost(&memory, sizeof(spin_flags)));
    flags_.reset(new (memory) spin_flags{}, cudaFreeHost);
    int shared = 0;
    if (whole_processors) must(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    must(cudaFuncSetAttribute(reinterpret_cast<const void*>(&spin<spin_flags>),
                              cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    spin<<<blocks, whole_processors ? 1024 : 32, shared, stream_.get()>>>(flags_.get(),
                                                                          static_cast<long long>(seconds * 2e9));
    must(cudaGetLastError());
    while (flags_->has_started == 0) {
    }
  }
  other_work(const other_work&) = delete;
  other_work& operator=(const other_work&) = delete;
  ~other_work() {
    flags_->must_stop = 1;
    static_cast<void>(cudaStreamSynchronize(stream_.get()));
  }

  bool is_running() const { return flags_->has_stopped == 0; }

 private:
  owned_stream stream_ = make_stream();
  std::shared_ptr<spin_flags> flags_;
};

}  // namespace test
