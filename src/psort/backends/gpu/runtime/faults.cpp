#include <atomic>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <psort/backends/gpu/runtime/allocator.hpp>
#include <psort/backends/gpu/runtime/devices.hpp>
#include <psort/backends/gpu/runtime/faults.hpp>
#include <psort/error.hpp>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace psort::detail::gpu {
namespace {

using stream_key = std::tuple<int, stream_handle, std::thread::id>;

stream_key key_of(int device, stream_handle stream) {
  if (stream == default_stream(false)) return {device, stream, {}};
  if (stream == default_stream(true)) return {device, stream, std::this_thread::get_id()};
  return {-1, stream, {}};
}

struct slot_page : pinned_page {
  fault_slot slots[1024] = {};
};
static_assert(sizeof(slot_page) == alignof(pinned_page));

bool is_raised(fault_slot& slot) {
  return std::atomic_ref(slot.state).load(std::memory_order_acquire) == fault_slot::raised;
}

void report_unheard_faults();

struct stream_entry {
  fault_slot* slot = nullptr;
  u64 identity = 0;
};

struct registry {
  std::mutex mutex;
  std::vector<std::unique_ptr<slot_page>> pages;
  std::vector<fault_slot*> free;  // The last is taken first.
  std::map<stream_key, stream_entry> streams;

  fault_slot* take() {
    // A fault of a stream that is gone stays in its slot until the program ends.
    while (!free.empty() && is_raised(*free.back())) free.pop_back();
    if (free.empty()) {
      free.reserve((pages.size() + 1) * std::extent_v<decltype(slot_page::slots)>);  // Returning one cannot fail.
      for (fault_slot& slot : pages.emplace_back(std::make_unique<slot_page>())->slots) free.push_back(&slot);
      call_at_exit<report_unheard_faults>();
    }
    fault_slot* slot = free.back();
    free.pop_back();
    return slot;
  }

  // A new stream may get the handle of a destroyed one, and must not inherit its fault. That may be yet to come, so the
  // old slot is the last to be used again.
  void identify(stream_entry& entry, stream_handle stream, bool is_captured) {
    const u64 now = is_captured ? 0 : platform::identity_of(stream);
    if (entry.slot != nullptr && entry.identity != 0 && now != 0 && entry.identity != now)
      free.insert(free.begin(), std::exchange(entry.slot, nullptr));
    entry.identity = now;
  }
};

// Under glibc, a second exit goes on with the remaining handlers, so the program's files are still flushed.
void report_unheard_faults() {
  await_queued_calls();
  auto& all = lasting<registry>();
  std::unique_lock lock(all.mutex);
  bool has_failed = false;
  for (const auto& page : all.pages) {
    for (fault_slot& slot : page->slots) {
      try {
        if (is_raised(slot)) throw_fault(slot.found);
      } catch (const error& unheard) {
        std::fprintf(stderr, "%s (the call was not carried out, and no later call heard of it)\n", unheard.what());
        has_failed = true;
      }
    }
  }
  lock.unlock();
  if (has_failed) std::exit(EXIT_FAILURE);
}

}  // namespace

fault_slot* stream_slot(int device, stream_handle stream, bool is_captured) {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  stream_entry& entry = all.streams[key_of(device, stream)];
  all.identify(entry, stream, is_captured);
  if (entry.slot == nullptr) entry.slot = all.take();
  return entry.slot;
}

bool has_slot(int device, stream_handle stream) {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  return all.streams.contains(key_of(device, stream));
}

void throw_stream_fault(int device, stream_handle stream) {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.streams.find(key_of(device, stream));
  if (found == all.streams.end()) return;
  stream_entry& entry = found->second;
  if (entry.slot == nullptr || !is_raised(*entry.slot)) return;
  all.identify(entry, stream, platform::capture_of(stream) != 0);
  if (entry.slot == nullptr) return;
  const fault raised = entry.slot->found;
  std::atomic_ref(entry.slot->state).store(fault_slot::empty, std::memory_order_release);
  throw_fault(raised);
}

fault_slot* borrow_slot() {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  return all.take();
}

void return_slot(fault_slot* slot) noexcept {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  *slot = {};
  all.free.push_back(slot);
}

fault_slot* on_device(const char* operation, fault_slot* slot) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(slot) % sizeof(slot_page);
  auto* page = reinterpret_cast<slot_page*>(reinterpret_cast<std::byte*>(slot) - offset);
  const std::scoped_lock lock(lasting<registry>().mutex);
  page->keep_pinned(operation);
  return reinterpret_cast<fault_slot*>(page->on_device + offset);
}

}  // namespace psort::detail::gpu
