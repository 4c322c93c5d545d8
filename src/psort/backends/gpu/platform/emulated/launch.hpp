// Starting kernels on the emulated GPU.
#pragma once

#include <psort/backends/gpu/platform/emulated/machine.hpp>
#include <psort/error.hpp>

namespace psort::detail::gpu::platform {

// With warps of 64 lanes, the emulated GPU stands for one of AMD's.
inline constexpr bool has_vendor_sorts = warp_size == 32;

inline constexpr std::size_t memory_granule = 256;

inline bool has_pending_error() { return emulated::around.has_pending_error; }

inline bool can_start_early(const char* /*operation*/, const void* /*kernel*/) { return true; }

inline int blocks_per_processor(const char* /*operation*/, const void* /*kernel*/, u32 /*threads*/,
                                std::size_t /*shared_bytes*/) {
  return emulated::blocks_per_processor;
}

template <class... Parameters>
void launch(const char* operation, stream_handle /*stream*/, void (*kernel)(Parameters...), launch_shape shape,
            Parameters&... arguments) {
  if (operation != nullptr && emulated::around.launches_until_failure-- == 0) throw_error(operation, "a launch failed");
  if (shape.blocks * shape.threads > emulated::around.most_grid_threads)
    throw_error(operation, "the grid is too large");
  const device_facts device = describe_current_device(operation);
  const u32 resident = smaller(emulated::most_resident, emulated::blocks_per_processor * device.processors);
  emulated::run_grid(shape, resident, device.shared_bytes_per_block, [&] { kernel(arguments...); });
}

}  // namespace psort::detail::gpu::platform
