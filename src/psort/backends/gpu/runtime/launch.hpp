// Launching kernels, and the guard that keeps them from touching data whose check has failed.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/platform/launch.hpp>
#include <psort/base/flat_view.hpp>
#include <type_traits>

namespace psort::detail::gpu {

// The host does not wait for the kernels that check offsets, bins or indices, or that choose a route. They leave a
// verdict in device memory, and every later kernel of the call asks the guard which elements it may touch. A verdict of
// 0 admits all kernels, and 1 none. Any other is the bit of a route (plan/route.hpp).
struct guard {
  const u32* verdict;  // Null if there is none.
  segments parts;
  u32 routes = 0;

  PSORT_FUNCTION bool admits(u32 found) const { return (found & ~routes) == 0; }
  PSORT_FUNCTION bool blocks() const { return verdict != nullptr && !admits(*verdict); }
  // Listed segments may lie anywhere in the array, and their order marks the places between them with all bits set.
  PSORT_FUNCTION bool has_gaps() const { return parts.ends.exists(); }
  PSORT_FUNCTION range active() const {
    if (blocks()) return {0, 0};
    return has_gaps() ? range{0, parts.length} : range{parts.start(0), parts.start(parts.count)};
  }
  PSORT_FUNCTION guard on(u32 others) const { return {verdict, parts, others}; }
};

inline guard whole(u64 count, const u32* verdict = nullptr) { return {verdict, {{}, 1, count}}; }

inline constexpr int most_filling = 8;  // The most blocks for each processor in a launch shaped by fill().

struct launcher {
  const char* operation;
  stream_handle stream;
  const device_facts* device;
  bool starts_early;
  u32* counted = nullptr;  // If it is set, launches are only counted.

  template <class... Parameters>
  void operator()(void (*kernel)(Parameters...), launch_shape shape,
                  std::type_identity_t<Parameters>... arguments) const {
    PSORT_ASSERT(shape.blocks > 0 && shape.threads > 0);
    if (counted != nullptr) return void(++*counted);
    platform::launch(operation, stream, kernel, shape, arguments...);
  }

  // The same for a kernel of the library that begins with await_previous_kernel(). It gets ready while the previous one
  // runs, which matters most where the device has chosen another method and both return at once.
  template <class... Parameters>
  void chained(void (*kernel)(Parameters...), launch_shape shape, std::type_identity_t<Parameters>... arguments) const {
    shape.starts_early = starts_early;
    (*this)(kernel, shape, arguments...);
  }

  // A kernel that starts early is left the L1 of the one before, which may be small. That slows a gather of many rows
  // by up to a half.
  launcher with_own_cache(u64 rows) const {
    return {operation, stream, device, starts_early && rows < device->limits.least_for_own_cache, counted};
  }

  // It writes whole words of 4 bytes.
  void clear(void* memory, std::size_t bytes) const;

  // The shape for a kernel that loops over its grid. It has enough blocks for the items, but no more than fill the
  // device a few times.
  launch_shape cover(u64 items, u32 threads = 256, u32 per_thread = 1) const {
    const u64 most = u64{32} * static_cast<u64>(device->processors);
    return {smaller(divide_up(larger(items, 1), u64{threads} * per_thread), most), threads};
  }

  // For a kernel that checks segments. If it gets one block, it clears its counters itself.
  launch_shape alone_or_cover(u64 segments) const {
    if (segments > device->limits.most_checked_alone) return cover(segments + 1);
    return {1, static_cast<u32>(smaller(round_up(segments + 1, 256), 1024))};
  }

  // The shape for a kernel of several phases that has no dynamic shared memory. It has up to `blocks` blocks, and no
  // more than an idle device holds at once.
  template <class... Parameters>
  launch_shape fill(void (*kernel)(Parameters...), u64 blocks, u32 threads) const {
    const bool is_many = blocks > static_cast<u64>(device->processors);
    const int each =
        is_many ? platform::blocks_per_processor(operation, reinterpret_cast<const void*>(kernel), threads, 0) : 1;
    return {smaller(blocks, static_cast<u64>(smaller(each, most_filling)) * device->processors), threads};
  }

  // Returns how many blocks of this shape the device holds at once. It also lifts the kernel's limit on dynamic shared
  // memory.
  u32 resident_blocks(const void* kernel, u32 threads, std::size_t shared_bytes) const;
};

}  // namespace psort::detail::gpu
