// The blocks of one device, and the rules by which they are lent and freed (allocator.hpp).
#pragma once

#include <atomic>
#include <list>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/resources.hpp>

namespace psort::detail::gpu {

struct block {
  device_memory memory;
  bool is_exportable = false;
  bool is_lent = false;
  bool is_outgrown = false;
  const workspace* made_for = nullptr;  // Unless other calls have used it since.
  u64 last_needed = 0;                  // The number of the last call that needed half of it.

  // Of the last call that used it.
  stream_handle stream = nullptr;
  u64 identity = 0;
  u64 capture = 0;
  void* event = nullptr;  // It follows that call. A block that belongs to graphs has none.
  bool is_queued = false;

  std::atomic<int> graphs = 0;

  bool is_kept() const { return !is_lent && capture == 0; }
  bool is_abandoned() const { return !is_lent && capture != 0 && graphs == 0; }
  bool is_idle() { return is_kept() && !(is_queued = is_queued && !platform::has_happened(event)); }
};

// What a call asks for.
struct claim {
  const launcher& launch;
  const memory_source& source;
  std::size_t bytes;  // In whole granules.
  u64 identity;
  u64 capture;
  bool waits;
};

class shelf {
 public:
  // Returns null if there is no room.
  block* find(const claim& wanted);
  // The most that a call could have, if all kept blocks were freed.
  std::size_t available(const char* operation) const;

  // Forgets what a reset has destroyed, unless it is still in this era.
  void enter(u64 next_era);

  template <class Test>
  void free_if(const Test& test) {
    blocks.remove_if([&](block& each) { return test(each) && (free(each), true); });
  }
  // Those that no call is being given and no graph owns. Queued calls may still be using them.
  std::list<block> take_unused_blocks();
  // Waits for the call that used it last.
  static void free(block& unused);

  u64 era = 0;
  std::list<block> blocks;

 private:
  bool is_stale(const block& each) const;
  block* reuse(const claim& wanted);
  block* find_for_graph(const claim& wanted);
  block* make(const claim& wanted, std::size_t ample);

  u64 calls_ = 0;
};

}  // namespace psort::detail::gpu
