#include <psort/backends/gpu/device.hpp>
#include <psort/backends/host/memory.hpp>
#include <psort/base/memory_keeper.hpp>
#include <psort/error.hpp>
#include <psort/workspace.hpp>

namespace psort {
namespace {

void destroy([[maybe_unused]] detail::device_pools* pools) {
  if constexpr (detail::has_gpu) detail::gpu::destroy(pools);
}

}  // namespace

workspace::workspace(workspace&& other) noexcept
    : cap_(other.cap_), peak_(other.peak_.exchange(0)), pools_(other.pools_.exchange(nullptr)) {}

workspace& workspace::operator=(workspace&& other) noexcept {
  cap_ = other.cap_;
  peak_ = other.peak_.exchange(0);
  destroy(pools_.exchange(other.pools_.exchange(nullptr)));
  return *this;
}

workspace::~workspace() { destroy(pools_); }

void release_memory() {
  detail::host::release_kept_block();
  detail::memory_keeper::release_all();
  if constexpr (detail::has_gpu) {
    detail::gpu::release_default_pools();
    detail::gpu::release_pinned_block();
  }
}

namespace detail {

std::size_t memory_limit(const memory_source& memory) {
  if (memory.has_scratch) return memory.given.data == nullptr ? 0 : memory.given.bytes;
  return memory.pool != nullptr ? memory.pool->cap() : ~std::size_t{0};
}

void admit(const char* operation, const memory_source& memory, std::size_t bytes) {
  if (bytes > memory_limit(memory)) {
    // A step has all that its outer call could spare.
    if (memory.outer != nullptr)
      admit(operation, *memory.outer, memory_limit(*memory.outer) + (bytes - memory_limit(memory)));
    throw_error(operation, "the call needs %zu bytes of temporary memory, but the %s %zu", bytes,
                memory.has_scratch ? "scratch has" : "workspace is capped at", memory_limit(memory));
  }
  if (memory.pool == nullptr) return;
  std::atomic<std::size_t>& peak = workspace_access::peak(*memory.pool);
  std::size_t seen = peak;
  while (seen < bytes && !peak.compare_exchange_weak(seen, bytes)) {
  }
}

}  // namespace detail
}  // namespace psort
