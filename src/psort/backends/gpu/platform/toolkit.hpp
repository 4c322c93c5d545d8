// What toolkit.cpp shares with the platforms of CUDA and HIP.
#pragma once

#include <psort/backends/gpu/plan/device_tuning.hpp>
#include <psort/backends/gpu/platform/launch.hpp>

namespace psort::detail::gpu::platform {

// The caller's next check must not find an error that psort reports, or has a way around.
bool succeeded(PSORT_TOOLKIT(Error_t) status);

// Memory without room to grow. Releasing it waits for the device.
device_memory allocate_plain(std::size_t bytes);
void release_plain(const device_memory& memory) noexcept;

}  // namespace psort::detail::gpu::platform
