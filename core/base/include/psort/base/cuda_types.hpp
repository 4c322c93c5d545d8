// The adapter for CUDA's streams and number types. Declaring them here keeps CUDA's headers out of host files.
#pragma once

struct CUstream_st;  // cudaStream_t points to this.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's names
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define PSORT_PER_THREAD_STREAM true
#else
#define PSORT_PER_THREAD_STREAM false
#endif

namespace psort::detail {

using stream_handle = CUstream_st*;

// The streams that a null handle stands for, without and with --default-stream per-thread.
inline stream_handle default_stream(bool per_thread) {
  return reinterpret_cast<stream_handle>(per_thread ? 2 : 1);  // NOLINT(performance-no-int-to-ptr): CUDA's constants
}

using vendor_half = __half;
using vendor_bfloat16 = __nv_bfloat16;
using vendor_e4m3 = __nv_fp8_e4m3;
using vendor_e5m2 = __nv_fp8_e5m2;

}  // namespace psort::detail
