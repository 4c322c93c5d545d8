// All that psort's kernels ask of the hardware, in CUDA. Every platform has this header, with the same names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/atomic>
#include <psort/backends/gpu/platform/runtime.hpp>
#include <psort/backends/group/packed_item.hpp>
#include <type_traits>

// The arguments are the most threads of a block and, optionally, the blocks that a processor should hold. Under
// -G -rdc, the functions that a kernel calls know nothing of its bounds, and the link would fail.
#if defined(__CUDACC_DEBUG__) && defined(__CUDACC_RDC__)
#define PSORT_KERNEL(...) __global__
#else
#define PSORT_KERNEL(...) __global__ __launch_bounds__(__VA_ARGS__)
#endif
// A parameter of a kernel that is read where it is, and never copied.
#define PSORT_GRID_CONSTANT const __grid_constant__
// Declares a block's shared variable of the type that follows its name. No constructor runs.
#define PSORT_SHARED(name, ...) __shared__ std::type_identity_t<__VA_ARGS__> name

#define PSORT_UNROLL_BY(count) PSORT_PRAGMA(unroll count)

// Whether a type is that of a lambda which a kernel can take as an argument.
#ifdef __NVCC__
#define PSORT_IS_DEVICE_LAMBDA(Type) \
  (__nv_is_extended_device_lambda_closure_type(Type) || __nv_is_extended_host_device_lambda_closure_type(Type))
#else
#define PSORT_IS_DEVICE_LAMBDA(Type) false
#endif

namespace psort::detail::gpu {

// For PSORT_KERNEL: no more blocks than a processor has threads for.
PSORT_FUNCTION constexpr int up_to_blocks(int wanted, int threads = 256) {
#if __CUDA_ARCH__ == 750
  return smaller(wanted, 1024 / threads);
#elif __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ <= 1030 && __CUDA_ARCH__ != 1010)
  return smaller(wanted, 2048 / threads);
#else
  return smaller(wanted, 1536 / threads);
#endif
}

// Where a thread is. The library's blocks lie along x; a caller's may have any shape.

PSORT_DEVICE u32 thread_rank() { return threadIdx.x; }
PSORT_DEVICE u32 block_size() { return blockDim.x; }
PSORT_DEVICE u32 block_index() { return blockIdx.x; }
PSORT_DEVICE u32 grid_blocks() { return gridDim.x; }
PSORT_DEVICE u32 linear_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
PSORT_DEVICE u32 block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

// thread_rank(), read anew at each call. In a kernel of many phases, the compiler would otherwise compute every address
// that follows from it once, at the top, and spill them all.
PSORT_DEVICE u32 thread_index() {
  u32 index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

// Hides where a value came from, for the same reason.
template <class T>
PSORT_DEVICE T recomputed(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Barriers. Threads that have returned are not waited for, but none may have returned before a vote.

PSORT_DEVICE void sync_warp(lane_mask lanes = ~0U) { __syncwarp(lanes); }
PSORT_DEVICE void sync_block() { __syncthreads(); }
PSORT_DEVICE bool sync_block_any(bool vote) { return __syncthreads_or(vote) != 0; }
PSORT_DEVICE u32 sync_block_count(bool vote) { return __syncthreads_count(vote); }
// The warps may meet this one at different instructions.
PSORT_DEVICE void sync_block_anywhere() { __barrier_sync(0); }
// Stands in every loop that waits for another block.
PSORT_DEVICE void keep_waiting() {}

// The first statement of a kernel that may start early. It returns when the stream's previous kernel has ended, and
// then lets the next one start.
PSORT_DEVICE void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Exchanges among the lanes of a warp, all of which call them. Values have 4 or 8 bytes.

// Only `lanes` need call this one. Those that have returned count as voting no.
PSORT_DEVICE lane_mask ballot(bool vote, lane_mask lanes = ~0U) { return __ballot_sync(lanes, vote); }
PSORT_DEVICE bool any_lane(bool vote) { return __any_sync(~0U, vote) != 0; }
PSORT_DEVICE bool every_lane(bool vote) { return __all_sync(~0U, vote) != 0; }
PSORT_DEVICE u32 count_bits(u32 bits) { return __popc(bits); }
PSORT_DEVICE int lowest_bit(u32 bits) { return __ffs(static_cast<int>(bits)) - 1; }

// The lanes that hold the same value as this one.
PSORT_DEVICE lane_mask match_any(auto value) { return __match_any_sync(~0U, value); }

// `source` counts, and wraps around, within aligned groups of `width` lanes. Only `lanes` need call it.
PSORT_DEVICE auto shuffle_from(auto value, u32 source, int width = warp_size, lane_mask lanes = ~0U) {
  return __shfl_sync(lanes, value, static_cast<int>(source), width);
}

// A lane whose source lies outside the warp keeps its own value.
PSORT_DEVICE auto shuffle_up(auto value, u32 distance) { return __shfl_up_sync(~0U, value, distance); }
PSORT_DEVICE auto shuffle_down(auto value, u32 distance) { return __shfl_down_sync(~0U, value, distance); }
PSORT_DEVICE auto shuffle_xor(auto value, int distance) { return __shfl_xor_sync(~0U, value, distance); }

// If the result becomes the high half of a 64-bit operand, the ptxas of CUDA 12.4 can move that of the reduction
// instruction to the register of the low half.
PSORT_DEVICE u32 warp_max(u32 value) {
#if __CUDA_ARCH__ >= 800 && CUDART_VERSION >= 13000
  return __reduce_max_sync(~0U, value);
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value = larger(value, shuffle_xor(value, distance));
  return value;
#endif
}

template <class T>
PSORT_DEVICE T warp_sum(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == sizeof(u32)) {
    return __reduce_add_sync(~0U, value);
  } else
#endif
  {
    PSORT_UNROLL
    for (int distance = warp_size / 2; distance > 0; distance /= 2) value += shuffle_xor(value, distance);
    return value;
  }
}

// The lanes among `peers` that hold the same digit as this one, by a ballot for each of its 8 bits, or 4 unless `wide`.
// Unlike match_any, it takes no longer when the digits differ.
PSORT_DEVICE lane_mask match_digit(u32 digit, lane_mask peers, bool wide) {
  PSORT_UNROLL
  for (u32 bit = 0; bit < 8; ++bit) {
    if (bit == 4 && !wide) break;
    // In C++ the compiler spends twice the instructions. ptxas loads the bits of a word into predicates all at once,
    // and can run out of those, so it gets four at a time.
    asm volatile(
        "{ .reg .pred set; .reg .b32 same;\n"
        "and.b32 same, %1, %2; setp.ne.u32 set, same, 0;\n"
        "vote.sync.ballot.b32 same, set, 0xffffffff;\n"
        "@!set not.b32 same, same; and.b32 %0, %0, same; }"
        : "+r"(peers)
        : "r"(bit < 4 ? digit : digit * 16), "r"(bit < 4 ? 1U << bit : 16U << bit));
  }
  return peers;
}

// Atomics on u32 and u64, in shared or global memory. Each returns the old value.

PSORT_DEVICE unsigned long long* native(u64* word) { return reinterpret_cast<unsigned long long*>(word); }

PSORT_DEVICE u32 atomic_add(u32* word, u32 amount) { return atomicAdd(word, amount); }
PSORT_DEVICE u64 atomic_add(u64* word, u64 amount) { return atomicAdd(native(word), amount); }
// Adds 1, or goes from `last` to 0. Unlike an addition, the compiler lets a thread go on until it needs the result.
PSORT_DEVICE u32 count_round(u32* word, u32 last) { return atomicInc(word, last); }
PSORT_DEVICE u32 atomic_max(u32* word, u32 value) { return atomicMax(word, value); }
PSORT_DEVICE u64 atomic_max(u64* word, u64 value) { return atomicMax(native(word), value); }
PSORT_DEVICE u32 atomic_or(u32* word, u32 bits) { return atomicOr(word, bits); }
PSORT_DEVICE u32 atomic_exchange(u32* word, u32 value) { return atomicExch(word, value); }
// Stores the value only if the word is 0.
PSORT_DEVICE u32 atomic_claim(u32* word, u32 value) { return atomicCAS(word, 0, value); }
PSORT_DEVICE u64 atomic_claim(u64* word, u64 value) { return atomicCAS(native(word), 0, value); }

// The same in global memory, without a result. In a kernel with a fence, atomicAdd would fetch one anyway.
PSORT_DEVICE void add_to_global(u64* word, u64 amount) {
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(word), "l"(amount) : "memory");
}

// Words in global memory that other blocks may be accessing. The orders are those of C++, over the whole device.

template <class T>
PSORT_DEVICE auto device_atomic(const T* word) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(*const_cast<T*>(word));
}
PSORT_DEVICE auto load_relaxed(const auto* word) { return device_atomic(word).load(cuda::memory_order_relaxed); }
PSORT_DEVICE auto load_acquire(const auto* word) { return device_atomic(word).load(cuda::memory_order_acquire); }
PSORT_DEVICE void store_relaxed(auto* word, u64 value) { device_atomic(word).store(value, cuda::memory_order_relaxed); }
PSORT_DEVICE void store_release(auto* word, u64 value) { device_atomic(word).store(value, cuda::memory_order_release); }
PSORT_DEVICE u64 add_acquire_release(u64* word, u64 amount) {
  return device_atomic(word).fetch_add(amount, cuda::memory_order_acq_rel);
}
// The same for shared memory and the other threads of the block.
template <class T>
PSORT_DEVICE T load_in_block(const T* word) {
  return *static_cast<const volatile T*>(word);  // An atomic_ref would go by a generic address.
}
PSORT_DEVICE void store_in_block(u32* word, u32 value) { *static_cast<volatile u32*>(word) = value; }
PSORT_DEVICE void release_to_host(u32* word, u32 value) {
  cuda::atomic_ref<u32, cuda::thread_scope_system>(*word).store(value, cuda::memory_order_release);
}

// An address in dynamic shared memory that takes only one register.
PSORT_DEVICE u32 shared_address(const void* pointer) { return static_cast<u32>(__cvta_generic_to_shared(pointer)); }

PSORT_DEVICE u32 increment_shared(u32 address) {
  asm volatile("atom.shared.add.u32 %0, [%0], 1;" : "+r"(address)::"memory");
  return address;
}

// An atomic on shared memory under a predicate. After a branch, which the compiler would make, the warp must
// reconverge.
PSORT_DEVICE u32 add_shared_if(bool condition, u32* counter, u32 amount) {
  asm volatile("{ .reg .pred go; setp.ne.u32 go, %2, 0; @go atom.shared.add.u32 %0, [%1], %0; }"
               : "+r"(amount)
               : "r"(shared_address(counter)), "r"(static_cast<u32>(condition))
               : "memory");
  return amount;
}

// Memory.

// A place in the block's dynamic shared memory, which is aligned to 16 bytes.
template <class T>
PSORT_DEVICE T* shared_at(std::size_t offset) {
  extern __shared__ __align__(16) std::byte dynamic_shared[];
  return reinterpret_cast<T*>(dynamic_shared + offset);
}

// A pointer that was chosen at run time would be taken to alias shared memory, and its accesses could not overlap.
template <class T>
PSORT_DEVICE T* in_global(void* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return static_cast<T*>(pointer);
}

// Copies from global to shared memory without passing through a register, so any number of copies can be in flight.
template <class T>
PSORT_DEVICE void start_copy(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) == 16) {  // Only this size can bypass L1.
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(shared)), "l"(global) : "memory");
  } else if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 8) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(shared)), "l"(global), "n"(sizeof(T))
                 : "memory");
  } else
#endif
  {
    store_element(shared, *global);
  }
}

// Waits for this thread's copies. A barrier then shows them to the others.
PSORT_DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// A store that should not push what is still to be read out of L2. Clang has no __stcs.
template <class T>
PSORT_DEVICE void store_streaming(T* to, T value) {
  if constexpr (sizeof(T) == sizeof(u64)) {  // NOLINT(bugprone-branch-clone): the instructions differ
    asm volatile("st.global.cs.b64 [%0], %1;" ::"l"(to), "l"(value) : "memory");
  } else if constexpr (sizeof(T) == sizeof(u32)) {
    asm volatile("st.global.cs.b32 [%0], %1;" ::"l"(to), "r"(value) : "memory");
  } else {
    *to = value;
  }
}

// These start to bring a cache line, or an array, into L2. A block that computes and loads in turn keeps the memory
// busy that way.
PSORT_DEVICE void prefetch_line(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

template <class T>
PSORT_DEVICE void prefetch([[maybe_unused]] const T* first, [[maybe_unused]] u32 count,
                           [[maybe_unused]] bool this_thread = thread_index() == 0) {
#if __CUDA_ARCH__ >= 900
  const std::uintptr_t begin = round_up(reinterpret_cast<std::uintptr_t>(first), 16);
  const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(first + count) / 16 * 16;
  if (this_thread && begin < end) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin), "r"(static_cast<u32>(end - begin)));
  }
#endif
}

}  // namespace psort::detail::gpu
