#include <map>
#include <memory>
#include <mutex>
#include <psort/backends/gpu/runtime/devices.hpp>
#include <psort/error.hpp>
#include <tuple>

namespace psort::detail::gpu {
namespace {

// Its page is pinned for as long as the era lasts.
struct device_era {
  u64 number = 0;
  std::unique_ptr<pinned_page> witness = std::make_unique<pinned_page>();
};

struct registry {
  std::mutex mutex;
  std::map<int, device_facts> devices;
  std::map<int, device_era> eras;
  u64 latest_era = 0;
  std::map<std::tuple<int, const void*, u32, std::size_t>, u32> resident;
};

}  // namespace

const device_facts& facts_of(const char* operation, int device) {
  auto& known = lasting<registry>();
  const std::scoped_lock lock(known.mutex);
  if (const auto found = known.devices.find(device); found != known.devices.end()) return found->second;
  const current_device current(operation, device);
  return known.devices.emplace(device, platform::describe_current_device(operation)).first->second;
}

u32 launcher::resident_blocks(const void* kernel, u32 threads, std::size_t shared_bytes) const {
  auto& known = lasting<registry>();
  const std::scoped_lock lock(known.mutex);
  const std::tuple key{device->index, kernel, threads, shared_bytes};
  if (const auto found = known.resident.find(key); found != known.resident.end()) return found->second;
  if (shared_bytes > 0) platform::allow_all_shared_memory(operation, kernel, *device);
  const int blocks = platform::blocks_per_processor(operation, kernel, threads, shared_bytes);
  return known.resident[key] = static_cast<u32>(blocks * device->processors);
}

bool pinned_page::keep_pinned(const char* operation) {
  if (platform::is_pinned(this)) return false;
  on_device = static_cast<std::byte*>(platform::pin(this, alignof(pinned_page)));
  if (on_device == nullptr) throw_error(operation, "out of pinned host memory");
  return true;
}

u64 era_of_current_device(const char* operation, int device) {
  auto& known = lasting<registry>();
  const std::scoped_lock lock(known.mutex);
  device_era& era = known.eras[device];
  if (era.witness->keep_pinned(operation)) {
    era.number = ++known.latest_era;
    known.resident.clear();  // The kernels have lost their limits on shared memory.
  }
  return era.number;
}

bool era_lasts(int device, u64 era) {
  auto& known = lasting<registry>();
  const std::scoped_lock lock(known.mutex);
  const auto found = known.eras.find(device);
  return found != known.eras.end() && found->second.number == era && platform::is_pinned(found->second.witness.get());
}

current_device::current_device(const char* operation, int device)
    : previous_(platform::current_device(operation)), device_(device < 0 ? previous_ : device) {
  if (device_ != previous_) platform::enter_device(operation, device_);
}

current_device::~current_device() {
  if (device_ != previous_) platform::leave_device();
}

}  // namespace psort::detail::gpu
