// The one allocator of device memory. It lends each call one block, and keeps that for later calls.
//
// - A block is free again at once for the stream that used it, and for others when that call has run.
// - A block that is too small grows in place if it can. Otherwise a larger one takes its place.
// - A block is freed once no recent call has needed half of it.
// - A block of a captured call belongs to its graphs, and is freed with the last of them.
//
// Some programs never destroy their graphs, as Kokkos 5.0 does not, and HIP cannot say when one is gone. So past a
// small allowance, the graphs that are captured on one stream share their blocks. Copies of a graph share them anyway.
// Captured calls therefore take turns at a block (turns.hpp).
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/resources.hpp>

namespace psort::detail::gpu {

struct block;

class borrowed_block : immovable {
 public:
  // Throws a shortage if the device has no room. `capture` is the stream's, and `waits` says that the call is a
  // blocking one.
  borrowed_block(const launcher& launch, u64 era, u64 capture, bool waits, const memory_source& source,
                 std::size_t bytes);
  // The work that uses the block must have been queued.
  ~borrowed_block();

  std::byte* data() const;
  // A word that no call uses for anything else.
  u32* turn() const;
  // Says that the work has run.
  void note_done() { is_done_ = true; }

 private:
  block* block_;
  stream_handle stream_;
  bool is_done_ = false;
};

// Waits until the calls that hold blocks have run, but for no more than a few seconds.
void await_queued_calls();

}  // namespace psort::detail::gpu
