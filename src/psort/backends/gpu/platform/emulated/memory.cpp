// The memory of the emulated GPU, which is the host's.
#include <sanitizer/asan_interface.h>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <psort/backends/gpu/platform/launch.hpp>
#include <psort/base/memory_keeper.hpp>
#include <set>

namespace psort::detail::gpu {
namespace {

using emulated::around;
using emulated::held_bytes;

// What a reset takes away.
struct context {
  std::mutex mutex;
  std::set<const void*> pinned;
  std::map<void*, std::size_t> allocated;  // With the bytes of device memory.
};

bool take(std::size_t bytes) {
  if (around.allocations_until_failure == 0 || held_bytes + bytes > around.capacity) return false;
  --around.allocations_until_failure;
  ++around.allocations;
  held_bytes += bytes;
  return true;
}

void* allocate_until_reset(std::size_t bytes, std::size_t device_bytes) {
  void* block = std::aligned_alloc(platform::memory_granule, round_up(bytes, platform::memory_granule));
  auto& all = lasting<context>();
  const std::scoped_lock lock(all.mutex);
  all.allocated.emplace(block, device_bytes);
  return block;
}

void release_before_reset(void* block) {
  auto& all = lasting<context>();
  const std::scoped_lock lock(all.mutex);
  all.allocated.erase(block);
  std::free(block);
}

}  // namespace

void emulated::reset_devices() {
  auto& all = lasting<context>();
  const std::scoped_lock lock(all.mutex);
  all.pinned.clear();
  for (const auto& [block, device_bytes] : all.allocated) {
    std::free(block);
    held_bytes -= device_bytes;
  }
  all.allocated.clear();
}

namespace platform {

device_memory allocate(int device, std::size_t bytes, bool exportable) {
  if (!take(bytes)) return {};
  const std::size_t room = exportable || device == emulated::plain_device || warp_size == 64 ? 0 : 4 * bytes;
  void* data = room > 0 ? std::aligned_alloc(memory_granule, room) : allocate_until_reset(bytes, bytes);
  return {static_cast<std::byte*>(data), bytes, room};
}

bool extend(int /*device*/, device_memory& memory, std::size_t bytes) {
  if (bytes > memory.room || !take(bytes - memory.bytes)) return false;
  memory.bytes = bytes;
  return true;
}

void release(const device_memory& memory) noexcept {
  memory.room > 0 ? std::free(memory.data) : release_before_reset(memory.data);
  held_bytes -= memory.bytes;
}

std::size_t free_bytes(const char* /*operation*/) { return around.capacity - smaller(around.capacity, held_bytes); }

void note_use(const device_memory& memory, std::size_t first, std::size_t bytes) {
  std::byte* used = memory.data + first;
  __asan_unpoison_memory_region(used, bytes);
  __asan_poison_memory_region(used + bytes, larger(memory.room, memory.bytes) - first - bytes);
  std::memset(used, emulated::garbage, bytes);
}

void* pin(void* memory, std::size_t /*bytes*/) {
  auto& all = lasting<context>();
  const std::scoped_lock lock(all.mutex);
  all.pinned.insert(memory);
  return memory;
}

bool is_pinned(const void* memory) {
  auto& all = lasting<context>();
  const std::scoped_lock lock(all.mutex);
  return all.pinned.contains(memory);
}

void* allocate_pinned(std::size_t bytes) {
  if (bytes > emulated::surroundings{}.capacity) return nullptr;
  return std::memset(allocate_until_reset(bytes, 0), emulated::garbage, bytes);
}

void release_pinned(void* block) { release_before_reset(block); }

}  // namespace platform
}  // namespace psort::detail::gpu
