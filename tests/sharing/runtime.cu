// What psort asks of the CUDA runtime where one GPU cannot show it through a public call.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <future>
#include <psort/backends/gpu/platform/runtime.hpp>

#include "sharing/job.hpp"
#include "support/shared_gpu.cuh"

using namespace test;
namespace gpu = psort::detail::gpu;

#if CUDART_VERSION >= 12080  // Before that, psort never calls the function.
namespace {
bool has_old_driver = false;
}

// NOLINTNEXTLINE(readability-identifier-naming): this stands in for CUDA's function
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  if (has_old_driver) return cudaErrorCallRequiresNewerDriver;
  return reinterpret_cast<decltype(&cudaStreamGetDevice)>(dlsym(RTLD_NEXT, __func__))(stream, device);
}

TEST_CASE("a driver without cudaStreamGetDevice") {
  const job work(20000);
  const auto stream = make_stream();
  has_old_driver = true;
  CHECK_NOTHROW(work.run(psort::par.on(stream.get())));
  has_old_driver = false;
  CHECK(work.is_right(stream.get()));
}
#endif

TEST_CASE("a thread that had no context has none after it has left a device") {
  const device_array<int> data(1);
  const auto has_context = [] {
    CUcontext context = nullptr;
    must(PSORT_FROM_DRIVER(cuCtxGetCurrent)(&context));
    return context != nullptr;
  };
  std::async(std::launch::async, [&] {
    gpu::platform::current_device("test");
    CHECK(gpu::platform::owner_of("test", data.data()) == 0);
    CHECK(!has_context());
    gpu::platform::enter_device("test", 0);
    CHECK(has_context());
    CHECK(gpu::platform::can_reach(data.data()));
    gpu::platform::leave_device();
    CHECK(!has_context());
  }).get();
}

TEST_CASE("the memory that goes to a CUDA-aware MPI can be exported") {
  const auto memory = gpu::make_staging({"test", {}, {.exportable = true}, {}}, 1 << 20, 1);
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, memory->on_device) == cudaSuccess);
}
