// A GPU made of fibers, on which the tests run the real kernels under the host's sanitizers.
//
// A launch runs to its end on the calling thread. The lanes of a warp take turns, each as far as its next exchange or
// barrier, and the warp runs as far ahead of the others as the barriers let it. The order of blocks, warps and lanes is
// drawn from next_seed(), so a missing barrier gives a wrong result, and the same one on every run with that seed.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <psort/backends/gpu/platform/runtime.hpp>
#include <vector>

namespace psort::detail::gpu::emulated {

inline constexpr int small_device = 0;  // A few thousand keys reach nearly every method.
inline constexpr int wide_device = 1;   // The blocks and the leaves of an H100 or, with 64 lanes, of an MI300.
inline constexpr int plain_device = 2;  // Like the small one, but its memory cannot grow in place.
inline thread_local int selected_device = small_device;

// What a test can make of the GPU's surroundings.
struct surroundings {
  int owner = platform::pageable_memory;  // Of all data.
  bool has_peer_access = false;
  bool streams_are_busy = false;  // No event has happened.
  u64 capture = 0;                // While it is set, streams say that they are being captured, but still run.
  std::vector<std::function<void()>> graph;  // Calling these drops what was tied to a graph.
  std::int64_t launches_until_failure = -1;
  std::int64_t allocations_until_failure = -1;  // From then on, all fail.
  std::size_t allocations = 0;
  std::size_t capacity = std::size_t{1} << 30;  // For psort's own memory.
  u64 most_grid_threads = warp_size == 64 ? ~u32{0} : ~u64{0};
  bool has_pending_error = false;
  u64 stream_generation = 0;  // Raising it makes each handle stand for a new stream.
};
inline thread_local surroundings around;

// The memory that psort holds, on all devices.
inline std::atomic<std::size_t> held_bytes = 0;
// Unpins all memory, and frees all that has no room to grow.
void reset_devices();

inline constexpr int blocks_per_processor = 2;
// The most blocks that run at once, whatever the device says that it holds. It stands for other work on the GPU.
inline thread_local u32 most_resident = ~0U;
// Fresh memory, shared or global, is full of this.
inline constexpr int garbage = 0xa5;

// Rethrows the first exception of a thread, and throws if the threads wait for each other forever.
void run_grid(const launch_shape& shape, u32 resident_blocks, std::size_t shared_bytes_per_block,
              const std::function<void()>& body);

// The running thread.
struct position {
  u32 rank;
  u32 block;
  launch_shape shape;
  std::byte* dynamic_shared;
};
const position& here();

// A lane's result of an exchange, from the values of all `lanes` and its own argument.
using exchange_rule = u64 (*)(const u64* values, lane_mask lanes, u64 argument);
// Waits for those of `lanes` that have not returned. All must give the same lanes and the same rule.
u64 exchange(lane_mask lanes, exchange_rule rule, u64 value, u64 argument);

// A barrier for the block, which returns the number of votes.
u32 block_barrier(bool vote);
// The same, where no thread may have returned.
u32 block_vote(bool vote);
// In a kernel that may start early, each thread must call this before it does anything else.
void await_previous_kernel();
// Lets another block run.
void yield();

// The block's memory for the variable that is declared at `site`.
void* shared_variable(const void* site, std::size_t bytes);

// A copy spoils its target at once and fills it only when it is finished, the two extremes of what a GPU may do.
void start_copy(void* to, const void* from, std::size_t bytes);
void finish_copies();

}  // namespace psort::detail::gpu::emulated
