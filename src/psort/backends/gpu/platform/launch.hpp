// Starting kernels, on the platform of this build.
#pragma once

#include <psort/base/config.hpp>

#ifdef PSORT_EMULATED
#include <psort/backends/gpu/platform/emulated/launch.hpp>
#elif defined(PSORT_HAS_HIP)
#include <psort/backends/gpu/platform/hip/launch.hpp>
#else
#include <psort/backends/gpu/platform/cuda/launch.hpp>
#endif
