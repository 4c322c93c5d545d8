// What psort knows of each GPU, and small guards around the CUDA runtime's per-thread state.
#pragma once

#include <psort/backends/cuda/launch.hpp>

namespace psort::detail::cuda {

// One of the library's kernels, to ask what they were compiled for.
const void* any_kernel();

const device_facts& facts_of(const char* operation, int device);

// Makes a device current, and then the caller's again. A negative index keeps the current one.
class current_device {
 public:
  current_device(const char* operation, int device);
  current_device(const current_device&) = delete;
  current_device& operator=(const current_device&) = delete;
  ~current_device();

  int index() const { return device_; }

 private:
  int previous_ = 0;
  int device_;
};

// Allows the one-time allocations that CUDA would otherwise refuse while a stream is being captured.
class outside_capture {
 public:
  outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// State that lasts as long as the process. It is never destroyed: at exit, CUDA may be gone first.
template <class T>
T& lasting() {
  static T* const instance = new T;
  return *instance;
}

}  // namespace psort::detail::cuda
