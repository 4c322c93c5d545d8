// What psort knows of each GPU, and which of them is current.
#pragma once

#include <unistd.h>
#include <cstdlib>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/memory_keeper.hpp>

namespace psort::detail::gpu {

const device_facts& facts_of(const char* operation, int device);

// Makes a device current while it lives, and then restores the caller's. A negative index keeps the current device.
class current_device : immovable {
 public:
  current_device(const char* operation, int device);
  ~current_device();

  int index() const { return device_; }

 private:
  int previous_;
  int device_;
};

// Host memory that kernels can reach. It is psort's own, so it stays readable after a reset and at exit.
struct alignas(1 << 16) pinned_page {
  std::byte* on_device = nullptr;

  // Returns whether it had to pin the page, which it does at first and after a reset.
  bool keep_pinned(const char* operation);
};

// A reset destroys what psort has on a device, and begins a new era. No two eras have the same number.
u64 era_of_current_device(const char* operation, int device);
// It creates nothing on the device.
bool era_lasts(int device, u64 era);

// Calls Function when the process exits, but not when the child of a fork does. A call of the platform must come first,
// so that the platform ends after Function has run.
template <void (*Function)()>
void call_at_exit() {
  static const pid_t process = getpid();
  [[maybe_unused]] static const int once = std::atexit([] {
    if (getpid() == process) Function();
  });
}

}  // namespace psort::detail::gpu
