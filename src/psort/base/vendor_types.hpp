// The streams and number types of CUDA or HIP. Declaring them here keeps the toolkit's headers out of host files.
#pragma once

#include <psort/base/config.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the toolkits' names
struct CUstream_st;   // cudaStream_t points to this.
struct ihipStream_t;  // hipStream_t points to this.
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct __hip_bfloat16;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define PSORT_PER_THREAD_STREAM true
#else
#define PSORT_PER_THREAD_STREAM false
#endif

namespace psort::detail {

using vendor_half = __half;
#ifdef PSORT_HAS_HIP
using stream_handle = ihipStream_t*;
using vendor_bfloat16 = __hip_bfloat16;
using vendor_e4m3 = __hip_fp8_e4m3;
using vendor_e5m2 = __hip_fp8_e5m2;
inline constexpr int legacy_stream = 0;  // HIP has a name for it only since 6.2.
#else
using stream_handle = CUstream_st*;
using vendor_bfloat16 = __nv_bfloat16;
using vendor_e4m3 = __nv_fp8_e4m3;
using vendor_e5m2 = __nv_fp8_e5m2;
inline constexpr int legacy_stream = 1;
#endif

// The streams that a null handle stands for, without and with a default stream for each thread.
inline stream_handle default_stream(bool per_thread) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the toolkits' constants
  return reinterpret_cast<stream_handle>(per_thread ? 2 : legacy_stream);
}

}  // namespace psort::detail
