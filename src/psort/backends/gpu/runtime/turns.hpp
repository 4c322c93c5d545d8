// Graphs that share a block of memory may be launched at once, and the host never learns of it. So a captured call
// begins with a kernel that waits until no other call is using the block, and ends with one that gives it up.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

class captured_turn : immovable {
 public:
  // The word need not have been cleared.
  captured_turn(const launcher& launch, u32* word);
  ~captured_turn();

 private:
  launcher launch_;
  u32* word_;
};

}  // namespace psort::detail::gpu
