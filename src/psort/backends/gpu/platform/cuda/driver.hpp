// The functions of CUDA's driver, which psort does not link.
#pragma once

#include <cuda.h>
#include <psort/backends/gpu/platform/toolkit.hpp>

namespace psort::detail::gpu::platform {

template <class Function>
Function* from_driver(const char* operation, const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check(operation, "finding the driver", cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
  check(operation, "finding the driver", cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
  return reinterpret_cast<Function*>(function);
}

}  // namespace psort::detail::gpu::platform

#define PSORT_DRIVER(operation, name) from_driver<decltype(name)>(operation, #name)
