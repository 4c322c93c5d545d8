// A function that can stop halfway and be resumed, on a stack of its own.
#pragma once

#include <cstddef>
#include <memory>

namespace psort::detail::gpu::emulated {

class fiber {
 public:
  // The next resume() calls `entry`, whatever the fiber was doing. It must not return.
  void restart(void (*entry)());
  // Runs the fiber until it calls suspend().
  void resume();
  void suspend();
  // Suspends this fiber and runs `next`, which must have started, in its place: when that suspends, resume() returns.
  void hand_over(fiber& next);
  bool started() const { return started_; }

 private:
  struct context {
    void* registers[5] = {};
    const void* stack = nullptr;
    std::size_t bytes = 0;
  };

  static void switch_to(context& from, context& to, fiber* fresh = nullptr);
  static void enter();

  std::unique_ptr<std::byte[]> stack_;
  void (*entry_)() = nullptr;
  bool started_ = false;
  context own_;
  context caller_;
};

}  // namespace psort::detail::gpu::emulated
