// What a platform supplies to host code: devices, streams and memory. Each folder under platform/ defines these, and
// has two headers of its own: launch.hpp to start kernels, and intrinsics.cuh for the code inside them.
//
// If a function that takes an `operation` fails, it throws psort::error in that name. If the name is null, it ignores
// the failure.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/plan/tuning.hpp>

namespace psort::detail::gpu {

// A bit for each lane of a warp.
using lane_mask = unsigned_of<warp_size / 8>;
inline constexpr lane_mask all_lanes = ~lane_mask{0};

struct device_facts {
  int index;
  int processors;
  std::size_t shared_bytes_per_block;
  bool reads_pageable_memory;
  bool starts_kernels_early;
  tuning limits;
};

struct launch_shape {
  u64 blocks;
  u32 threads;
  std::size_t shared_bytes = 0;
  bool starts_early = false;  // Its blocks may start before the stream's previous kernel has ended.
};

// Memory that lies at the front of a larger range of addresses has `room` to grow in place. It outlasts a reset of the
// device, and any thread can release it without waiting. Other memory has a room of 0.
struct device_memory {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  std::size_t room = 0;
};

namespace platform {

int current_device(const char* operation);
// Makes a device current until leave_device, which restores what the thread had and creates nothing.
void enter_device(const char* operation, int device);
void leave_device() noexcept;
device_facts describe_current_device(const char* operation);
void allow_all_shared_memory(const char* operation, const void* kernel, const device_facts& device);

inline constexpr int any_device = -1;
inline constexpr int pageable_memory = -2;
// The device that holds `pointer`, or one of the two above.
int owner_of(const char* operation, const void* pointer);
// Whether the current device can access it now, and not only after peer access has been enabled.
bool can_reach(const void* pointer);

// Returns a number that no other capture of a graph has had, or 0 if the stream is not being captured.
u64 capture_of(stream_handle stream);
// Calls `drop(object)`, on any thread, when the graph that is being captured and all its copies and launches are gone.
// `drop` may not call the platform. It is called at most once, also if this throws, and never where the platform
// cannot tell.
void tie_to_graph(const char* operation, stream_handle stream, void* object, void (*drop)(void*));
// These two may not be asked during a capture. The first returns the stream's device, or any_device if the platform
// cannot tell.
int device_of(const char* operation, stream_handle stream);
// A number that no other stream has had, or 0 if it cannot be asked for.
u64 identity_of(stream_handle stream);
void wait_for_stream(const char* operation, stream_handle stream);
void wait_for_device(const char* operation);

// An event marks a point in a stream.
void* create_event(const char* operation);
void destroy_event(void* event) noexcept;
// Returns false if the event cannot serve that stream.
bool record(void* event, stream_handle stream) noexcept;
bool has_happened(void* event);
void wait_for_event(void* event);
void queue_after(const char* operation, void* event, stream_handle stream);

// The memory has no data if the device has no room. Other processes can map it only if it is `exportable`.
device_memory allocate(int device, std::size_t bytes, bool exportable);
// Returns whether the memory has grown to that size. Kernels may be using it.
bool extend(int device, device_memory& memory, std::size_t bytes);
void release(const device_memory& memory) noexcept;
std::size_t free_bytes(const char* operation);
// Tells a sanitizer that a call will use these bytes of the memory, and none after them.
void note_use(const device_memory& memory, std::size_t first, std::size_t bytes);

// Lets all devices reach host memory, until the current one is reset. Returns their address of it, or null.
void* pin(void* memory, std::size_t bytes);
bool is_pinned(const void* memory);
// Host memory that all devices can reach. Returns null if there is no room.
void* allocate_pinned(std::size_t bytes);
void release_pinned(void* block);
void copy(const char* operation, void* to, const void* from, std::size_t bytes, stream_handle stream);
// Packs `count` elements that start `pitch` bytes apart. The pitch exceeds their size, and fits an int.
void copy_evenly_spaced(const char* operation, void* to, const void* from, std::size_t pitch, std::size_t bytes,
                        std::size_t count, stream_handle stream);

// A named range of host time, for the platform's profilers.
void push_range(const char* name);
void pop_range();

}  // namespace platform
}  // namespace psort::detail::gpu
