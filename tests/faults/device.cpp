// This program stands in for the CUDA runtime's functions that psort takes memory with, and calls the real ones.
#include <dlfcn.h>

#include <utility>

#include "faults/operations.hpp"
#include "support/gpu.hpp"

namespace {

long countdown = -1;
long live_blocks = 0;

bool fails() { return std::exchange(countdown, countdown - 1) == 0; }

template <class... Arguments>
cudaError_t call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<cudaError_t (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

struct failing_cuda_allocation {
  explicit failing_cuda_allocation(int after) { countdown = after; }
  ~failing_cuda_allocation() { countdown = -1; }

  bool fired() const { return countdown < 0; }
};

constexpr auto make = [](const std::vector<int>& values) { return test::device_array(values); };

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
cudaError_t cudaMallocFromPoolAsync(void** block, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  if (fails()) return cudaErrorMemoryAllocation;
  ++live_blocks;
  return call_real(__func__, block, bytes, pool, stream);
}

cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  --live_blocks;
  return call_real(__func__, block, stream);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return fails() ? cudaErrorMemoryAllocation : call_real(__func__, pool, properties);
}

cudaError_t cudaHostAlloc(void** block, std::size_t bytes, unsigned flags) {
  return fails() ? cudaErrorMemoryAllocation : call_real(__func__, block, bytes, flags);
}
// NOLINTEND(readability-identifier-naming)

TEST_CASE("each allocation of a call on device data fails in turn") {
  const auto stream = test::make_stream();
  test::check_failing_allocations<failing_cuda_allocation>(psort::par_device, make);
  test::check_failing_allocations<test::failing_allocation>(psort::par_device, make);
  test::check_failing_allocations<failing_cuda_allocation>(psort::block.on(stream.get()), make);
  CHECK(live_blocks == 0);
}

TEST_CASE("10,000 calls on the device leak nothing") {
  test::check_no_leaks(psort::par_device, make, [] { return live_blocks + test::live_allocations(); });
}
