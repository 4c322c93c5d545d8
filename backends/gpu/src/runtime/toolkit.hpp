// What toolkit.cpp shares with the platforms of CUDA and HIP.
#pragma once

#include <psort/backends/gpu/platform/launch.hpp>

#include "runtime/device_tuning.hpp"

namespace psort::detail::gpu::platform {

// The caller's next check must not find an error that psort reports, or has a way around.
bool succeeded(PSORT_TOOLKIT(Error_t) status);

// Each platform defines this. It returns null unless the stream is being captured, and that capture is still valid.
void* graph_being_captured(stream_handle stream);

}  // namespace psort::detail::gpu::platform
