#include <chrono>
#include <exception>
#include <map>
#include <mutex>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/allocator.hpp>
#include <psort/backends/gpu/runtime/devices.hpp>
#include <psort/backends/gpu/runtime/shelf.hpp>
#include <psort/base/arena.hpp>
#include <psort/base/shortage.hpp>
#include <thread>
#include <utility>

namespace psort::detail::gpu {
namespace {

constexpr std::size_t header_bytes = arena::alignment;  // For the turn.

struct registry final : memory_keeper {
  registry() { enlist(); }

  static bool has_blocks(int device, shelf& own) {
    if (!era_lasts(device, own.era)) own.enter(0);
    return !own.blocks.empty() && own.era != 0;
  }

  // Calls `visit(shelf)` for each device that has blocks. The caller holds the lock.
  template <class Visit>
  void for_each_shelf(const Visit& visit) {
    for (auto& [device, own] : shelves) {
      if (!has_blocks(device, own)) continue;
      const current_device current(nullptr, device);
      visit(own);
    }
  }

  // It waits without the lock, since another thread's call may be what lets a stream go on.
  void release() override {
    std::unique_lock lock(mutex);
    for (auto& [device, own] : shelves) {
      if (is_ending || !has_blocks(device, own)) continue;
      std::list<block> unused = own.take_unused_blocks();
      lock.unlock();
      const current_device current(nullptr, device);
      for (block& each : unused) shelf::free(each);
      lock.lock();
    }
  }

  std::mutex mutex;
  std::map<int, shelf> shelves;
  bool is_ending = false;  // The platform may be gone at any moment, and the memory goes with the process.
};

void note_ending() {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  all.is_ending = true;
}

void free_abandoned_blocks() {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  if (all.is_ending) return;
  for (auto& [device, own] : all.shelves)
    own.free_if([](const block& each) { return each.is_abandoned() && each.memory.room > 0; });
}

// The platform's thread, which calls this, may not free anything itself.
void leave_graph(void* held) {
  if (--static_cast<block*>(held)->graphs > 0) return;
  try {
    std::thread(free_abandoned_blocks).detach();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next call frees the block instead
  }
}

}  // namespace

borrowed_block::borrowed_block(const launcher& launch, u64 era, u64 capture, bool waits, const memory_source& source,
                               std::size_t bytes)
    : stream_(launch.stream) {
  const claim wanted{launch,
                     source,
                     round_up(header_bytes + bytes, platform::memory_granule),
                     capture == 0 ? platform::identity_of(stream_) : 0,
                     capture,
                     waits || source.exportable};
  auto& all = lasting<registry>();
  call_at_exit<note_ending>();
  const std::scoped_lock lock(all.mutex);
  shelf& own = all.shelves[launch.device->index];
  own.enter(era);
  block_ = own.find(wanted);
  if (block_ == nullptr) {
    // What the estimate misses, less room each time makes up for.
    const std::size_t left = own.available(launch.operation);
    const std::size_t usable = left - smaller(left, header_bytes + platform::memory_granule);
    throw shortage(launch.operation, "device memory", bytes, usable < bytes ? usable : somewhat_less(bytes));
  }
  try {
    // Without an identity, the handle may be that of another stream by now.
    if (block_->is_queued && wanted.identity == 0) platform::queue_after(launch.operation, block_->event, stream_);
    block_->stream = stream_;
    block_->identity = wanted.identity;
    if (std::exchange(block_->capture, capture) != capture) {
      if (block_->event != nullptr) platform::destroy_event(std::exchange(block_->event, nullptr));
      ++block_->graphs;
      platform::tie_to_graph(launch.operation, stream_, block_, leave_graph);
    }
  } catch (...) {
    block_->is_lent = false;
    throw;
  }
  platform::note_use(block_->memory, header_bytes, bytes);
}

borrowed_block::~borrowed_block() {
  const bool is_busy = !is_done_ && block_->capture == 0;
  const bool is_queued = is_busy && platform::record(block_->event, stream_);
  if (is_busy && !is_queued) platform::wait_for_stream(nullptr, stream_);
  const std::scoped_lock lock(lasting<registry>().mutex);
  block_->is_queued = is_queued;
  block_->is_lent = false;
}

std::byte* borrowed_block::data() const { return block_->memory.data + header_bytes; }

u32* borrowed_block::turn() const { return reinterpret_cast<u32*>(block_->memory.data); }

void await_queued_calls() {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  all.for_each_shelf([&](shelf& own) {
    for (block& each : own.blocks) {
      while (each.is_kept() && !each.is_idle() && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(1ms);
    }
  });
}

void drop_blocks_of(const workspace& owner) noexcept {
  auto& all = lasting<registry>();
  const std::scoped_lock lock(all.mutex);
  if (all.is_ending) return;
  all.for_each_shelf([&](shelf& own) {
    own.free_if([&](block& each) {
      if (each.made_for != &owner) return false;
      each.made_for = nullptr;
      each.is_outgrown = true;  // If it is still in use, a later call frees it.
      return each.is_idle();
    });
  });
}

}  // namespace psort::detail::gpu
