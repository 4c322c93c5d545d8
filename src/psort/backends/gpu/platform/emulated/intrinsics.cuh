// What kernels ask of the hardware, on the emulated GPU. The CUDA platform's header says what each name means.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <psort/backends/gpu/platform/emulated/machine.hpp>
#include <utility>

#define PSORT_KERNEL(...)
#define PSORT_GRID_CONSTANT const
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define PSORT_SHARED(name, ...) auto& name = ::psort::detail::gpu::shared_variable<__VA_ARGS__>([] {})
#define PSORT_UNROLL_BY(count)
#define PSORT_IS_DEVICE_LAMBDA(Type) true

namespace psort::detail::gpu {

inline u32 thread_rank() { return emulated::here().rank; }
inline u32 block_size() { return emulated::here().shape.threads; }
inline u32 block_index() { return emulated::here().block; }
inline u32 grid_blocks() { return static_cast<u32>(emulated::here().shape.blocks); }
inline u32 linear_rank() { return thread_rank(); }
inline u32 block_threads() { return block_size(); }
inline u32 thread_index() { return thread_rank(); }
auto recomputed(auto value) { return value; }

inline void sync_warp(lane_mask lanes = all_lanes) { emulated::exchange(lanes, nullptr, 0, 0); }
inline void sync_block() { emulated::block_barrier(false); }
inline bool sync_block_any(bool vote) { return emulated::block_vote(vote) != 0; }
inline u32 sync_block_count(bool vote) { return emulated::block_vote(vote); }
inline void sync_block_anywhere() { sync_block(); }
inline void keep_waiting() { emulated::yield(); }
using emulated::await_previous_kernel;

namespace emulated {

u64 value_of_lane(const u64* values, lane_mask lanes, u64 source);
u64 lanes_that_hold(const u64* values, lane_mask lanes, u64 value);
u64 largest(const u64* values, lane_mask lanes, u64 unused);
u64 total(const u64* values, lane_mask lanes, u64 unused);

}  // namespace emulated

inline lane_mask ballot(bool vote, lane_mask lanes = all_lanes) {
  return emulated::exchange(lanes, emulated::lanes_that_hold, vote ? 1 : 0, 1);
}
inline bool any_lane(bool vote) { return ballot(vote) != 0; }
inline bool every_lane(bool vote) { return ballot(!vote) == 0; }
inline u32 count_bits(lane_mask bits) { return std::popcount(bits); }
inline int lowest_bit(lane_mask bits) { return bits == 0 ? -1 : std::countr_zero(bits); }
inline lane_mask match_any(u64 value) { return emulated::exchange(all_lanes, emulated::lanes_that_hold, value, value); }
inline lane_mask match_digit(u32 digit, lane_mask peers, bool wide) {
  return peers & match_any(digit % (wide ? 256 : 16));
}

template <class T>
T shuffle_from(T value, u32 source, int width = warp_size, lane_mask lanes = all_lanes) {
  using bits = unsigned_of<sizeof(T)>;
  const u32 lane = thread_rank() % warp_size / width * width + source % width;
  return std::bit_cast<T>(
      static_cast<bits>(emulated::exchange(lanes, emulated::value_of_lane, std::bit_cast<bits>(value), lane)));
}

auto shuffle_or_keep(auto value, u32 source) {
  return shuffle_from(value, source < warp_size ? source : thread_rank());
}
auto shuffle_up(auto value, u32 distance) { return shuffle_or_keep(value, thread_rank() % warp_size - distance); }
auto shuffle_down(auto value, u32 distance) { return shuffle_or_keep(value, thread_rank() % warp_size + distance); }
auto shuffle_xor(auto value, int distance) { return shuffle_from(value, thread_rank() ^ distance); }

inline u32 warp_max(u32 value) { return emulated::exchange(all_lanes, emulated::largest, value, 0); }

template <class T>
T warp_sum(T value) {
  return static_cast<T>(emulated::exchange(all_lanes, emulated::total, value, 0));
}

// One fiber runs at a time, so these need no lock.

template <class T>
T atomic_exchange(T* word, std::type_identity_t<T> value) {
  return std::exchange(*word, value);
}
auto atomic_add(auto* word, u64 amount) { return atomic_exchange(word, *word + amount); }
inline void add_to_global(u64* word, u64 amount) { atomic_add(word, amount); }
inline u32 count_round(u32* word, u32 last) { return atomic_exchange(word, *word >= last ? 0 : *word + 1); }
auto atomic_max(auto* word, u64 value) { return atomic_exchange(word, larger(*word, value)); }
auto atomic_or(auto* word, u32 bits) { return atomic_exchange(word, *word | bits); }
auto atomic_claim(auto* word, u64 value) { return atomic_exchange(word, *word == 0 ? value : *word); }

auto load_relaxed(const auto* word) { return *word; }
auto load_in_block(const auto* word) { return *word; }
inline void store_in_block(u32* word, u32 value) { *word = value; }
auto load_acquire(const auto* word) { return *word; }
void store_relaxed(auto* word, u64 value) { atomic_exchange(word, value); }
void store_release(auto* word, u64 value) { atomic_exchange(word, value); }
inline u64 add_acquire_release(u64* word, u64 amount) { return atomic_add(word, amount); }
inline void release_to_host(u32* word, u32 value) { *word = value; }

template <class T, class Site>
T& shared_variable(Site /*site*/) {
  static char site = 0;
  return *static_cast<T*>(emulated::shared_variable(&site, sizeof(T)));
}

template <class T>
T* shared_at(std::size_t offset) {
  return reinterpret_cast<T*>(emulated::here().dynamic_shared + offset);
}

inline u32 shared_address(const void* pointer) {
  return static_cast<u32>(static_cast<const std::byte*>(pointer) - shared_at<std::byte>(0));
}
inline u32 increment_shared(u32 address) { return atomic_add(shared_at<u32>(address), 1); }
inline u32 add_shared_if(bool condition, u32* counter, u32 amount) {
  return condition ? atomic_add(counter, amount) : amount;
}

template <class T>
T* in_global(void* pointer) {
  return static_cast<T*>(pointer);
}

template <class T>
void start_copy(T* shared, const T* global) {
  emulated::start_copy(shared, global, sizeof(T));
}
using emulated::finish_copies;

void store_streaming(auto* to, auto value) { *to = value; }
inline void prefetch_line(const void* /*address*/) {}
inline void prefetch(const void* /*first*/, u32 /*count*/, bool /*this_thread*/ = true) {}

}  // namespace psort::detail::gpu
