// Counters are cleared by a kernel. The platform's memset would keep the next kernel from starting early.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;

PSORT_KERNEL(threads)
void clear_kernel(u32* words, u64 count) {
  await_previous_kernel();
  for (u64 i = grid_rank(); i < count; i += grid_threads()) words[i] = 0;
}

}  // namespace

void launcher::clear(void* memory, std::size_t bytes) const {
  PSORT_ASSERT(reinterpret_cast<std::uintptr_t>(memory) % sizeof(u32) == 0);
  const u64 words = divide_up(bytes, sizeof(u32));
  chained(clear_kernel, cover(words, threads, 8), static_cast<u32*>(memory), words);
}

}  // namespace psort::detail::gpu
