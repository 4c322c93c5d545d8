// Macros that let one header serve a host compiler, and both passes of a compiler for CUDA, HIP or SYCL.
#pragma once

#include <psort/base/features.hpp>

// PSORT_BY_PASS chooses between an expression for the device pass and one for all others.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PSORT_BY_PASS(for_device, for_host) for_device
#define PSORT_UNROLL _Pragma("unroll")
#define PSORT_NO_UNROLL _Pragma("unroll 1")
#else
#define PSORT_BY_PASS(for_device, for_host) for_host
#define PSORT_UNROLL
#define PSORT_NO_UNROLL
#endif
#define PSORT_DEVICE_PASS PSORT_BY_PASS(true, false)
#define PSORT_PRAGMA(text) _Pragma(#text)

// Under -G, inlined functions share no registers, and a kernel would have too many for a large block.
#if defined(__CUDACC__) && !defined(__CUDACC_DEBUG__)
#define PSORT_INLINE __forceinline__
#elif defined(__HIPCC__)
#define PSORT_INLINE inline __attribute__((always_inline))
#else
#define PSORT_INLINE inline
#endif

// PSORT_DEVICE code runs in a kernel or, under a host compiler, in the tests' emulation of one. A PSORT_FUNCTION runs
// on either side.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define PSORT_FUNCTION __host__ __device__ PSORT_BY_PASS(PSORT_INLINE, inline)
#define PSORT_DEVICE __device__ PSORT_INLINE
#define PSORT_COLD __host__ __device__ __attribute__((noinline)) inline
#else
#define PSORT_FUNCTION inline
#define PSORT_DEVICE inline
#define PSORT_COLD inline
#endif

// Stands before a deduction guide that a kernel may use. Before version 22, clang takes one for a function of the host.
#if defined(__HIPCC__) && __clang_major__ < 22
#define PSORT_GUIDE __host__ __device__
#else
#define PSORT_GUIDE
#endif

// PSORT_CALLS_USER is device-only in nvcc's device pass, where a host-only operator of the user's is then an error
// rather than a warning.
#ifdef __CUDA_ARCH__
#define PSORT_CALLS_USER PSORT_DEVICE
#define PSORT_CONSTANT __device__ constexpr
#else
#define PSORT_CALLS_USER PSORT_FUNCTION
#define PSORT_CONSTANT inline constexpr
#endif

// PSORT_COMPILER names an inline namespace: a function whose body depends on the compiler lives in it, so that files of
// a host compiler and of a GPU compiler link into one program without breaking the one-definition rule.
#ifdef __CUDACC__
#define PSORT_COMPILER cuda_compiler
#elif defined(__HIPCC__)
#define PSORT_COMPILER hip_compiler
#elif defined(SYCL_LANGUAGE_VERSION)
#define PSORT_COMPILER sycl_compiler
#else
#define PSORT_COMPILER host_compiler
#endif

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
#define PSORT_HAS_PASSES true
#else
#define PSORT_HAS_PASSES false
#endif

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1204
#error "psort: CUDA 12.4 or later is needed."
#include <psort_stops_here_without_cuda_12_4>
#endif

// Under -rdc, a kernel gets as many registers as any function that it may call. CUDA 13 can limit those of a function.
#if defined(__CUDACC_RDC__) && defined(__CUDA_ARCH__) && defined(__local_maxnreg__)
#define PSORT_FEW_REGISTERS __local_maxnreg__(40)
#else
#define PSORT_FEW_REGISTERS
#endif

// Stands before a host-device template that only passes control to a function of psort's own, which may exist on one
// side alone. Never before one that calls the user's code: nvcc would compile a call across the sides to nothing.
#if defined(__NVCC__) && defined(__CUDACC__)
#define PSORT_IS_NVCC true
#define PSORT_EITHER_SIDE _Pragma("nv_exec_check_disable")
#define PSORT_IS_DEVICE_ONLY(type) __nv_is_extended_device_lambda_closure_type(type)
#else
#define PSORT_IS_NVCC false
#define PSORT_EITHER_SIDE
#define PSORT_IS_DEVICE_ONLY(type) false
#endif

// PSORT_COMPILES_KERNELS: this file can use the GPU platform, to define kernels and launch them.
#if defined(__CUDACC__) || (defined(__HIPCC__) && defined(PSORT_HAS_HIP)) || defined(PSORT_EMULATED)
#define PSORT_COMPILES_KERNELS
#endif

// Under -fno-exceptions nothing is caught, so an error that the library throws prints its message and aborts.
#ifdef __cpp_exceptions
#define PSORT_TRY try
#define PSORT_CATCH(...) catch (__VA_ARGS__)
#else
#define PSORT_TRY if (true)
#define PSORT_CATCH(...) else
#endif

// PSORT_ASSERT states an invariant of psort's own, and is checked in the tests. What a caller can get wrong is always
// checked, and never with this.
#if defined(PSORT_ENABLE_ASSERTS) && !defined(SYCL_LANGUAGE_VERSION)
#undef NDEBUG
#include <cassert>
#define PSORT_ASSERT(...) assert((__VA_ARGS__))
#else
#define PSORT_ASSERT(...) void()
#endif

namespace psort::detail {

#if defined(PSORT_HAS_CUDA) || defined(PSORT_HAS_HIP) || defined(PSORT_EMULATED)
inline constexpr bool has_gpu = true;
#else
inline constexpr bool has_gpu = false;
#endif

// A GPU compiler compiles the body of a loop for both sides. The user's code is called only in the pass for the side
// that runs it.
template <bool OnDevice>
constexpr bool is_compiled_for = !PSORT_HAS_PASSES || OnDevice == PSORT_DEVICE_PASS;

template <class...>
inline constexpr bool never = false;

template <class, template <class> class>
inline constexpr bool is_instance_of = false;
template <class T, template <class> class Template>
inline constexpr bool is_instance_of<Template<T>, Template> = true;

// The base of a class whose destructor must run exactly once.
struct immovable {
  immovable() = default;
  immovable(const immovable&) = delete;
  immovable& operator=(const immovable&) = delete;
};

#if PSORT_HAS_PASSES
// Never defined. A GPU compiler instantiates a host-device template for the device even where only the host calls it,
// so a static_assert cannot tell the two apart. A call to one of these fails the build only if a kernel reaches it.
#ifdef SYCL_LANGUAGE_VERSION
#define PSORT_UNDEFINED extern "C"
#else
#define PSORT_UNDEFINED extern "C" __device__
#endif
PSORT_UNDEFINED void psort_error_only_seq_warp_and_block_can_be_called_in_a_kernel();
PSORT_UNDEFINED void psort_error_computed_interleaved_and_tiles_work_only_from_host_code();
PSORT_UNDEFINED void psort_error_a_kernel_cannot_use_host_data_or_a_host_container();
PSORT_UNDEFINED void psort_error_on_this_device_warp_and_block_need_a_kokkos_team();
#endif

}  // namespace psort::detail
