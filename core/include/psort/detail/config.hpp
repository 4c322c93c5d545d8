// Macros that let one header serve a host compiler and both passes of nvcc.
#pragma once

#ifdef __CUDA_ARCH__
#define PSORT_FUNCTION __host__ __device__ __forceinline__
#define PSORT_CONSTANT __device__ constexpr
#define PSORT_UNROLL _Pragma("unroll")
#define PSORT_NO_UNROLL _Pragma("unroll 1")
#else
#ifdef __CUDACC__
#define PSORT_FUNCTION __host__ __device__ inline
#else
#define PSORT_FUNCTION inline
#endif
#define PSORT_CONSTANT inline constexpr
#define PSORT_UNROLL
#define PSORT_NO_UNROLL
#endif

// PSORT_DEVICE code runs in a kernel or, under a host compiler, in the tests' emulation of one.
// PSORT_COMPILER names an inline namespace: a function whose body depends on the compiler lives in it, so that g++ and
// nvcc files link into one program without breaking the one-definition rule.
#ifdef __CUDACC__
#define PSORT_DEVICE __device__ __forceinline__
#define PSORT_COLD __host__ __device__ __attribute__((noinline)) inline
#define PSORT_COMPILER cuda_compiler
#else
#define PSORT_DEVICE inline
#define PSORT_COLD inline
#define PSORT_COMPILER host_compiler
#endif

struct CUstream_st;  // cudaStream_t points to this. Declaring it keeps CUDA's headers out of host files.

namespace psort::detail {

using stream_handle = CUstream_st*;

#ifdef PSORT_HAS_CUDA
inline constexpr bool has_cuda = true;
#else
inline constexpr bool has_cuda = false;
#endif

template <class...>
inline constexpr bool never = false;

#ifdef __CUDACC__
// Never defined. nvcc instantiates a host-device template for the device even where only the host calls it, so a
// static_assert cannot tell the two apart. A call to one of these fails the build only if a kernel reaches it.
extern "C" __device__ void psort_error_only_seq_warp_and_block_can_be_called_in_a_kernel();
extern "C" __device__ void psort_error_a_kernel_cannot_use_host_data_or_a_host_container();
#endif

}  // namespace psort::detail
