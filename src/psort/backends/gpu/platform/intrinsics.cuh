// What kernels ask of the hardware, on the platform of this build.
#pragma once

#include <psort/base/config.hpp>

#ifdef PSORT_EMULATED
#include <psort/backends/gpu/platform/emulated/intrinsics.cuh>
#elif defined(PSORT_HAS_HIP)
#include <psort/backends/gpu/platform/hip/intrinsics.cuh>
#else
#include <psort/backends/gpu/platform/cuda/intrinsics.cuh>
#endif
