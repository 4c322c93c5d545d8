// Allows the calls that CUDA and HIP would otherwise refuse while a stream is being captured. The platform's launch.hpp
// includes this after it has defined PSORT_TOOLKIT.
#pragma once

#include <psort/base/config.hpp>

namespace psort::detail::gpu::platform {

class outside_capture : immovable {
 public:
  outside_capture() { exchange(); }
  ~outside_capture() { exchange(); }

 private:
  void exchange() { static_cast<void>(PSORT_TOOLKIT(ThreadExchangeStreamCaptureMode)(&mode_)); }

  PSORT_TOOLKIT(StreamCaptureMode) mode_ = PSORT_TOOLKIT(StreamCaptureModeRelaxed);
};

}  // namespace psort::detail::gpu::platform
