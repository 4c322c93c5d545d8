#include <psort/backends/gpu/runtime/shelf.hpp>
#include <psort/base/memory_keeper.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

// The graphs of a stream get blocks of their own until they have this many and this much.
constexpr int unshared_blocks = 2;
constexpr std::size_t unshared_bytes = std::size_t{64} << 20;

bool is_snug(const block& each, const claim& wanted) { return each.memory.bytes <= 2 * wanted.bytes; }

bool was_on_stream(const block& each, const claim& wanted) {
  return each.stream == wanted.launch.stream && each.identity == wanted.identity;
}

// Lengths that grow slowly then need few allocations.
std::size_t with_spare(const claim& wanted, std::size_t share) {
  const std::size_t ample = smaller(wanted.bytes + wanted.bytes / share, memory_cap(wanted.source));
  return larger(ample / platform::memory_granule * platform::memory_granule, wanted.bytes);
}

// Freeing memory that has no room waits for the device, so only the calls that wait anyway do it, and those that must.
bool can_free(const block& each, const claim& wanted) { return each.memory.room > 0 || wanted.waits; }

bool fit(block& each, const claim& wanted) {
  return each.memory.bytes >= wanted.bytes || platform::extend(wanted.launch.device->index, each.memory, wanted.bytes);
}

}  // namespace

void shelf::free(block& unused) {
  if (unused.is_queued && unused.event != nullptr) platform::wait_for_event(unused.event);
  if (unused.event != nullptr) platform::destroy_event(unused.event);
  if (unused.memory.data != nullptr) platform::release(unused.memory);
}

// With many streams, each block has its turn less often.
bool shelf::is_stale(const block& each) const {
  return each.is_outgrown || calls_ - each.last_needed > recent_calls + 4 * (blocks.size() - 1);
}

std::size_t shelf::available(const char* operation) const {
  std::size_t bytes = platform::free_bytes(operation);
  for (const block& each : blocks) bytes += each.is_kept() ? each.memory.bytes : 0;
  return bytes;
}

void shelf::enter(u64 next_era) {
  if (std::exchange(era, next_era) == next_era) return;
  for (block& each : blocks) {
    if (each.memory.room > 0) platform::release(each.memory);
    each.memory = {};
    each.event = each.stream = nullptr;
  }
  free_if([](const block& each) { return each.graphs == 0; });
}

std::list<block> shelf::take_unused_blocks() {
  std::list<block> taken;
  for (auto next = blocks.begin(); next != blocks.end();) {
    const auto each = next++;
    if (each->is_kept() || each->is_abandoned()) taken.splice(taken.end(), blocks, each);
  }
  return taken;
}

block* shelf::find(const claim& wanted) {
  ++calls_;
  block* found = wanted.capture != 0 ? find_for_graph(wanted) : reuse(wanted);
  if (found == nullptr && wanted.capture == 0) found = make(wanted, with_spare(wanted, 8));
  if (found == nullptr) return nullptr;
  found->is_lent = true;
  found->is_outgrown = false;
  if (is_snug(*found, wanted)) found->last_needed = calls_;
  if (found->made_for != wanted.source.pool) found->made_for = nullptr;
  free_if([&](block& each) {
    return can_free(each, wanted) && (each.is_abandoned() || (is_stale(each) && each.is_idle()));
  });
  return found;
}

// Returns the smallest kept block that is large enough, and can be used now.
block* shelf::reuse(const claim& wanted) {
  const auto suits = [&](const block& each) {
    return each.is_kept() && each.is_exportable == wanted.source.exportable && each.memory.bytes >= wanted.bytes &&
           (is_snug(each, wanted) || (wanted.capture == 0 && !is_stale(each)));
  };
  const auto is_next_in_line = [&](const block& each) { return wanted.capture == 0 && was_on_stream(each, wanted); };
  for (block& each : blocks) {
    if (suits(each) && is_snug(each, wanted) && is_next_in_line(each)) return &each;
  }
  block* best = nullptr;
  for (block& each : blocks) {
    if (best != nullptr && best->memory.bytes <= each.memory.bytes) continue;
    if (suits(each) && (is_next_in_line(each) || each.is_idle())) best = &each;
  }
  return best;
}

block* shelf::find_for_graph(const claim& wanted) {
  int count = 0;
  std::size_t bytes = wanted.bytes;
  block* least_shared = nullptr;
  for (block& each : blocks) {
    if (each.graphs == 0 || each.is_lent || each.stream != wanted.launch.stream) continue;
    if (each.capture == wanted.capture && fit(each, wanted)) return &each;
    ++count;
    bytes += each.memory.bytes;
    const bool may_fit = larger(each.memory.bytes, each.memory.room) >= wanted.bytes;
    if (may_fit && (least_shared == nullptr || each.graphs < least_shared->graphs)) least_shared = &each;
  }
  const auto share = [&] { return least_shared != nullptr && fit(*least_shared, wanted) ? least_shared : nullptr; };
  const bool is_past_allowance = count >= unshared_blocks && bytes > unshared_bytes;
  block* found = is_past_allowance ? share() : nullptr;
  if (found == nullptr) found = reuse(wanted);
  if (found == nullptr) found = make(wanted, is_past_allowance ? with_spare(wanted, 2) : wanted.bytes);
  return found != nullptr ? found : share();
}

// Grows a block or allocates one, of `ample` bytes if there is room, and frees those that it replaces.
block* shelf::make(const claim& wanted, std::size_t ample) {
  const launcher& launch = wanted.launch;
  const std::size_t left = available(launch.operation);
  // A leaner method will be tried next, and may find its block here.
  if (wanted.bytes > left && wanted.bytes <= wanted.source.room) return nullptr;
  if (ample > left / 2) ample = wanted.bytes;

  const auto is_too_small = [&](const block& each) {
    return each.is_kept() && each.is_exportable == wanted.source.exportable && each.memory.bytes < wanted.bytes;
  };
  free_if([&](block& each) {
    return can_free(each, wanted) && (each.is_abandoned() || (is_too_small(each) && each.is_idle()));
  });
  for (block& each : blocks) {
    if (!is_too_small(each) || wanted.capture != 0 || !was_on_stream(each, wanted)) continue;
    if (platform::extend(launch.device->index, each.memory, ample)) return &each;
    each.is_outgrown = true;
    // It stays until its calls have run, and a stream that is far behind must not gather many of them.
    if (wanted.bytes <= left / 4) ample = with_spare(wanted, 2);
  }

  std::list<block> made(1);
  block& fresh = made.front();
  fresh.event = platform::create_event(launch.operation);
  fresh.is_exportable = wanted.source.exportable;
  fresh.made_for = wanted.source.pool;
  fresh.memory = platform::allocate(launch.device->index, ample, fresh.is_exportable);
  if (fresh.memory.data == nullptr) {
    free_if([](block& each) { return each.is_abandoned() || each.is_idle(); });
    fresh.memory = platform::allocate(launch.device->index, wanted.bytes, fresh.is_exportable);
  }
  if (fresh.memory.data == nullptr) return free(fresh), nullptr;
  blocks.splice(blocks.end(), made);
  return &fresh;
}

}  // namespace psort::detail::gpu
