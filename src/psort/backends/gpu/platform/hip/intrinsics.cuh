// What kernels ask of the hardware, in HIP on AMD's GPUs. The CUDA platform's header says what each name means.
//
// A warp is a wavefront, of 64 lanes on gfx9 and of 32 on later families. Its lanes run in lockstep, so an exchange
// needs no mask, and a barrier among them only has to order their accesses to memory.
#pragma once

#include <hip/hip_runtime.h>
#include <cstddef>
#include <psort/backends/gpu/platform/runtime.hpp>
#include <psort/backends/group/packed_item.hpp>
#include <type_traits>

// A compute unit has twice the registers of an NVIDIA processor, so shared memory limits its blocks before they do.
#define PSORT_KERNEL(...) __global__ __launch_bounds__(::psort::detail::gpu::threads_among(__VA_ARGS__))
#define PSORT_GRID_CONSTANT const
#define PSORT_SHARED(name, ...) __shared__ std::type_identity_t<__VA_ARGS__> name
#define PSORT_UNROLL_BY(count) PSORT_PRAGMA(unroll count)
#define PSORT_IS_DEVICE_LAMBDA(Type) false  // Any lambda will do.

namespace psort::detail::gpu {

#ifdef __HIP_DEVICE_COMPILE__
#ifdef __GFX9__
static_assert(warp_size == 64, "psort: this GPU has wavefronts of 64 lanes, but psort was built for one with 32.");
#else
static_assert(warp_size == 32, "psort: this GPU has wavefronts of 32 lanes, but psort was built for one with 64.");
#endif
#endif

constexpr u32 threads_among(u32 threads, int /*blocks*/ = 0) { return threads; }
constexpr int up_to_blocks(int wanted, int /*threads*/ = 0) { return wanted; }

PSORT_DEVICE u32 thread_rank() { return threadIdx.x; }
PSORT_DEVICE u32 block_size() { return blockDim.x; }
PSORT_DEVICE u32 block_index() { return blockIdx.x; }
PSORT_DEVICE u32 grid_blocks() { return gridDim.x; }
PSORT_DEVICE u32 linear_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
PSORT_DEVICE u32 block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

PSORT_DEVICE auto recomputed(auto value) {
  asm volatile("" : "+v"(value));
  return value;
}
PSORT_DEVICE u32 thread_index() { return recomputed(thread_rank()); }

PSORT_DEVICE void sync_warp(lane_mask /*lanes*/ = all_lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
PSORT_DEVICE void sync_block() { __syncthreads(); }
PSORT_DEVICE bool sync_block_any(bool vote) { return __syncthreads_or(vote) != 0; }
PSORT_DEVICE u32 sync_block_count(bool vote) { return __syncthreads_count(vote); }
PSORT_DEVICE void sync_block_anywhere() { __syncthreads(); }
PSORT_DEVICE void keep_waiting() { __builtin_amdgcn_s_sleep(1); }
PSORT_DEVICE void await_previous_kernel() {}

PSORT_DEVICE lane_mask ballot(bool vote, lane_mask lanes = all_lanes) {
  return static_cast<lane_mask>(__ballot(vote)) & lanes;
}
PSORT_DEVICE bool any_lane(bool vote) { return ballot(vote) != 0; }
PSORT_DEVICE bool every_lane(bool vote) { return ballot(!vote) == 0; }
PSORT_DEVICE u32 count_bits(lane_mask bits) { return __builtin_popcountll(bits); }
PSORT_DEVICE int lowest_bit(lane_mask bits) { return bits == 0 ? -1 : __builtin_ctzll(bits); }

template <class T>
PSORT_DEVICE T shuffle_from(T value, u32 source, int width = warp_size, lane_mask /*lanes*/ = all_lanes) {
  const auto address = static_cast<int>((__lane_id() & ~(width - 1)) | (source & (width - 1))) * 4;
  group::packed_item<group::words_of<T>> words{};
  words.put(0, value);
  for (u32& word : words.word) word = __builtin_amdgcn_ds_bpermute(address, static_cast<int>(word));
  return words.template as<T>();
}

PSORT_DEVICE auto shuffle_or_keep(auto value, u32 source) {
  return shuffle_from(value, source < warp_size ? source : __lane_id());
}
PSORT_DEVICE auto shuffle_up(auto value, u32 distance) { return shuffle_or_keep(value, __lane_id() - distance); }
PSORT_DEVICE auto shuffle_down(auto value, u32 distance) { return shuffle_or_keep(value, __lane_id() + distance); }
PSORT_DEVICE auto shuffle_xor(auto value, int distance) { return shuffle_from(value, __lane_id() ^ distance); }

// It takes a step for each distinct value.
PSORT_DEVICE lane_mask match_any(auto value) {
  lane_mask own = 0;
  for (lane_mask left = ballot(true); left != 0;) {
    const bool is_same = value == shuffle_from(value, lowest_bit(left));
    const lane_mask peers = ballot(is_same);
    if (is_same) own = peers;
    left &= ~peers;
  }
  return own;
}

PSORT_DEVICE lane_mask match_digit(u32 digit, lane_mask peers, bool wide) {
  PSORT_UNROLL
  for (u32 bit = 0; bit < 8; ++bit) {
    if (bit == 4 && !wide) break;
    const bool is_set = (digit >> bit & 1) != 0;
    peers &= ballot(is_set) ^ (is_set ? 0 : all_lanes);
  }
  return peers;
}

PSORT_DEVICE u32 warp_max(u32 value) {
  PSORT_UNROLL
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value = larger(value, shuffle_xor(value, distance));
  return value;
}

template <class T>
PSORT_DEVICE T warp_sum(T value) {
  PSORT_UNROLL
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value += shuffle_xor(value, distance);
  return value;
}

template <class T>
PSORT_DEVICE T atomic_add(T* word, std::type_identity_t<T> amount) {
  return __hip_atomic_fetch_add(word, amount, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class T>
PSORT_DEVICE T atomic_max(T* word, std::type_identity_t<T> value) {
  return __hip_atomic_fetch_max(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE u32 atomic_or(u32* word, u32 bits) { return atomicOr(word, bits); }
PSORT_DEVICE u32 count_round(u32* word, u32 last) { return atomicInc(word, last); }
PSORT_DEVICE u32 atomic_exchange(u32* word, u32 value) { return atomicExch(word, value); }
template <class T>
PSORT_DEVICE T atomic_claim(T* word, std::type_identity_t<T> value) {
  T seen = 0;
  __hip_atomic_compare_exchange_strong(word, &seen, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return seen;
}
PSORT_DEVICE void add_to_global(u64* word, u64 amount) { atomic_add(word, amount); }

PSORT_DEVICE auto load_relaxed(const auto* word) {
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE auto load_in_block(const auto* word) {
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
PSORT_DEVICE void store_in_block(u32* word, u32 value) {
  __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
PSORT_DEVICE auto load_acquire(const auto* word) {
  return __hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE void store_relaxed(auto* word, u64 value) {
  __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE void store_release(auto* word, u64 value) {
  __hip_atomic_store(word, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE u64 add_acquire_release(u64* word, u64 amount) {
  return __hip_atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
}
PSORT_DEVICE void release_to_host(u32* word, u32 value) {
  __hip_atomic_store(word, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

template <class T>
PSORT_DEVICE T* shared_at(std::size_t offset) {
  extern __shared__ __attribute__((aligned(16))) std::byte dynamic_shared[];
  return reinterpret_cast<T*>(dynamic_shared + offset);
}

PSORT_DEVICE u32 shared_address(const void* pointer) {
  return static_cast<u32>(static_cast<const std::byte*>(pointer) - shared_at<std::byte>(0));
}
PSORT_DEVICE u32 increment_shared(u32 address) { return atomic_add(shared_at<u32>(address), 1); }
PSORT_DEVICE u32 add_shared_if(bool condition, u32* counter, u32 amount) {
  return condition ? atomic_add(counter, amount) : amount;
}

template <class T>
PSORT_DEVICE T* in_global(void* pointer) {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_assume(!__builtin_amdgcn_is_shared(pointer) && !__builtin_amdgcn_is_private(pointer));
#endif
  return static_cast<T*>(pointer);
}

template <class T>
PSORT_DEVICE void start_copy(T* shared, const T* global) {
  store_element(shared, *global);
}
PSORT_DEVICE void finish_copies() {}

PSORT_DEVICE void store_streaming(auto* to, auto value) { __builtin_nontemporal_store(value, to); }
PSORT_DEVICE void prefetch_line(const void* /*address*/) {}
PSORT_DEVICE void prefetch(const void* /*first*/, u32 /*count*/, bool /*this_thread*/ = true) {}

}  // namespace psort::detail::gpu
