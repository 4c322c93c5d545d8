#include <psort/backends/gpu/device.hpp>
#include <psort/base/memory_keeper.hpp>
#include <psort/error.hpp>
#include <psort/workspace.hpp>

namespace psort {

workspace::workspace(workspace&& other) noexcept : cap_(other.cap_), peak_(other.peak_.exchange(0)) {}

workspace& workspace::operator=(workspace&& other) noexcept {
  cap_ = other.cap_;
  peak_ = other.peak_.exchange(0);
  return *this;
}

workspace::~workspace() {
  if constexpr (detail::has_gpu) detail::gpu::drop_blocks_of(*this);
}

void release_memory() { detail::memory_keeper::release_all(); }

namespace detail {

std::size_t memory_cap(const memory_source& memory) {
  if (memory.has_scratch) return memory.given.data == nullptr ? 0 : memory.given.bytes;
  return memory.pool != nullptr ? memory.pool->cap() : ~std::size_t{0};
}

void admit(const char* operation, const memory_source& memory, std::size_t bytes) {
  if (bytes > memory_cap(memory)) {
    throw_error(operation, "the call needs %zu bytes of temporary memory, but the %s %zu", bytes,
                memory.has_scratch ? "scratch has" : "workspace is capped at", memory_cap(memory));
  }
  if (memory.pool == nullptr) return;
  std::atomic<std::size_t>& peak = workspace_access::peak(*memory.pool);
  std::size_t seen = peak;
  while (seen < bytes && !peak.compare_exchange_weak(seen, bytes)) {
  }
}

}  // namespace detail
}  // namespace psort
