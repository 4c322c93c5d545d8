// Starting kernels under HIP. The CUDA platform's header says what each name means.
#pragma once

#include <hip/hip_runtime_api.h>
#include <psort/backends/gpu/platform/runtime.hpp>

// For a host compiler, HIP defines this as nothing, which breaks the attributes in libstdc++.
#ifndef __HIPCC__
#undef __noinline__
#endif

#define PSORT_TOOLKIT(name) hip##name

#include <psort/backends/gpu/runtime/outside_capture.hpp>

namespace psort::detail::gpu::platform {

inline constexpr const char* toolkit = "HIP";
inline constexpr bool has_vendor_sorts = false;
inline constexpr std::size_t memory_granule = std::size_t{2} << 20;

inline bool has_pending_error() { return hipPeekAtLastError() != hipSuccess; }

void check(const char* operation, const char* step, hipError_t status);

template <class... Parameters>
void launch(const char* operation, stream_handle stream, void (*kernel)(Parameters...), launch_shape shape,
            Parameters&... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  check(operation, "launching a kernel",
        hipLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(static_cast<u32>(shape.blocks)),
                        dim3(shape.threads), pointers, shape.shared_bytes, stream));
}

inline bool can_start_early(const char* /*operation*/, const void* /*kernel*/) { return false; }

inline int blocks_per_processor(const char* operation, const void* kernel, u32 threads, std::size_t shared_bytes) {
  int blocks = 0;
  check(operation, "configuring a kernel",
        hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads), shared_bytes));
  return blocks;
}

}  // namespace psort::detail::gpu::platform
