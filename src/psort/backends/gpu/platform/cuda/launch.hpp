// Starting kernels under CUDA. These functions are inline so that they run in the kernel's own binary, which may hold
// another copy of the CUDA runtime than psort's library does.
#pragma once

#include <cuda_runtime_api.h>
#include <psort/backends/gpu/platform/runtime.hpp>

// A name that CUDA and HIP both have, after their prefixes.
#define PSORT_TOOLKIT(name) cuda##name

#include <psort/backends/gpu/runtime/outside_capture.hpp>

namespace psort::detail::gpu::platform {

inline constexpr const char* toolkit = "CUDA";
// Whether the platform defines vendor_sort and find_with_vendor_group.
inline constexpr bool has_vendor_sorts = true;

// The step in which a device hands out memory.
inline constexpr std::size_t memory_granule = std::size_t{2} << 20;

// The toolkit's own sorts would clear an error that the caller left pending.
inline bool has_pending_error() { return cudaPeekAtLastError() != cudaSuccess; }

// Errors come from return values alone, so one that the caller left pending is not taken for psort's.
void check(const char* operation, const char* step, cudaError_t status);

template <class... Parameters>
void launch(const char* operation, stream_handle stream, void (*kernel)(Parameters...), launch_shape shape,
            Parameters&... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t configuration{dim3(shape.blocks), dim3(shape.threads), shape.shared_bytes, stream, &attribute, 0};
  configuration.numAttrs = shape.starts_early ? 1 : 0;
  check(operation, "launching a kernel",
        cudaLaunchKernelExC(&configuration, reinterpret_cast<const void*>(kernel), pointers));
}

// Whether await_previous_kernel() does anything in the code of this kernel that the current device runs.
inline bool can_start_early(const char* operation, const void* kernel) {
  const outside_capture relaxed;
  cudaFuncAttributes compiled{};
  check(operation, "loading a kernel", cudaFuncGetAttributes(&compiled, kernel));
  return compiled.ptxVersion >= 90;
}

inline int blocks_per_processor(const char* operation, const void* kernel, u32 threads, std::size_t shared_bytes) {
  const outside_capture relaxed;
  int blocks = 0;
  check(operation, "configuring a kernel",
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads), shared_bytes));
  return blocks;
}

}  // namespace psort::detail::gpu::platform
