// Devices, and what else HIP does differently from CUDA. The rest is in platform/toolkit.cpp.
#include <atomic>
#include <mutex>
#include <psort/backends/gpu/platform/toolkit.hpp>
#include <psort/base/memory_keeper.hpp>
#include <psort/error.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace psort::detail::gpu::platform {
namespace {

thread_local std::vector<int> left_devices;

// Asking about an event would end a capture on the stream that recorded it. So the stream also writes a count to the
// host. Freeing pinned memory waits for the device, so marks are used again instead.
struct mark {
  hipEvent_t event = nullptr;
  u32* reached = nullptr;
  u32 recorded = 0;
  mark* next_spare = nullptr;
};

struct spare_marks {
  std::mutex mutex;
  mark* first = nullptr;
};

hipPointerAttribute_t attributes_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  if (!succeeded(hipPointerGetAttributes(&attributes, pointer))) attributes.type = hipMemoryTypeUnregistered;
  return attributes;
}

}  // namespace

void enter_device(const char* operation, int device) {
  left_devices.reserve(left_devices.size() + 1);
  const int previous = current_device(operation);
  check(operation, "selecting the device", hipSetDevice(device));
  left_devices.push_back(previous);
}

void leave_device() noexcept {
  succeeded(hipSetDevice(left_devices.back()));
  left_devices.pop_back();
}

device_facts describe_current_device(const char* operation) {
  const int device = current_device(operation);
  const auto ask = [&](hipDeviceAttribute_t attribute) {
    int value = 0;
    check(operation, "querying the device", hipDeviceGetAttribute(&value, attribute, device));
    return value;
  };
  if (const int lanes = ask(hipDeviceAttributeWarpSize); lanes != warp_size)
    throw_error(operation, "the GPU has wavefronts of %d lanes, but psort was built for %d", lanes, warp_size);
  const device_size size{ask(hipDeviceAttributeMultiprocessorCount),
                         static_cast<std::size_t>(ask(hipDeviceAttributeMaxSharedMemoryPerBlock)),
                         static_cast<std::size_t>(ask(hipDeviceAttributeL2CacheSize))};
  return {device,
          size.processors,
          size.shared_bytes_per_block,
          ask(hipDeviceAttributePageableMemoryAccess) != 0,
          false,
          tuning_for(operation, size)};
}

// A kernel may use all of it without asking.
void allow_all_shared_memory(const char* /*operation*/, const void* /*kernel*/, const device_facts& /*device*/) {}

int owner_of(const char* /*operation*/, const void* pointer) {
  const hipPointerAttribute_t attributes = attributes_of(pointer);
  if (attributes.type == hipMemoryTypeUnregistered) return pageable_memory;
  return attributes.type == hipMemoryTypeDevice && attributes.isManaged == 0 ? attributes.device : any_device;
}

// HIP cannot be asked whether access to a peer is enabled.
bool can_reach(const void* /*pointer*/) { return false; }

// HIP's user objects may end before the memory's last use: hipGraphExecUpdate does not carry them over, and before ROCm
// 6.2 neither does a clone. So a graph's memory stays, and later graphs share it.
void tie_to_graph(const char* /*operation*/, stream_handle /*stream*/, void* /*object*/, void (* /*drop*/)(void*)) {}

int device_of(const char* operation, stream_handle stream) {
  if (stream == nullptr || stream == hipStreamPerThread) return current_device(operation);
  hipDevice_t device = any_device;
  check(operation, "finding the stream's device", hipStreamGetDevice(stream, &device));
  return device;
}

u64 identity_of(stream_handle /*stream*/) { return 0; }

void* create_event(const char* operation) {
  auto& spare = lasting<spare_marks>();
  const std::scoped_lock lock(spare.mutex);
  if (spare.first == nullptr) spare.first = new mark;
  mark& made = *spare.first;
  if (made.reached == nullptr || !is_pinned(made.reached))
    made.reached = static_cast<u32*>(allocate_pinned(sizeof(u32)));
  if (made.reached == nullptr) throw_error(operation, "out of pinned host memory");
  *made.reached = made.recorded;
  check(operation, "creating an event", hipEventCreateWithFlags(&made.event, hipEventDisableTiming));
  return std::exchange(spare.first, made.next_spare);
}

void destroy_event(void* event) noexcept {
  auto* used = static_cast<mark*>(event);
  succeeded(hipEventDestroy(used->event));
  auto& spare = lasting<spare_marks>();
  const std::scoped_lock lock(spare.mutex);
  used->next_spare = std::exchange(spare.first, used);
}

bool record(void* event, stream_handle stream) noexcept {
  mark& own = *static_cast<mark*>(event);
  if (!succeeded(hipStreamWriteValue32(stream, own.reached, own.recorded + 1, 0))) return false;
  ++own.recorded;
  return succeeded(hipEventRecord(own.event, stream));
}

bool has_happened(void* event) {
  const mark& own = *static_cast<mark*>(event);
  return std::atomic_ref(*own.reached).load(std::memory_order_acquire) == own.recorded;
}

void wait_for_event(void* event) {
  while (!has_happened(event)) std::this_thread::yield();
}

void queue_after(const char* operation, void* event, stream_handle stream) {
  if (!has_happened(event))
    check(operation, "waiting for an event", hipStreamWaitEvent(stream, static_cast<mark*>(event)->event, 0));
}

device_memory allocate(int /*device*/, std::size_t bytes, bool /*exportable*/) { return allocate_plain(bytes); }
bool extend(int /*device*/, device_memory& /*memory*/, std::size_t /*bytes*/) { return false; }
void release(const device_memory& memory) noexcept { release_plain(memory); }

void* allocate_pinned(std::size_t bytes) {
  const outside_capture relaxed;
  void* block = nullptr;
  return succeeded(hipHostMalloc(&block, bytes, hipHostMallocPortable | hipHostMallocCoherent)) ? block : nullptr;
}

void release_pinned(void* block) {
  const outside_capture relaxed;
  succeeded(hipHostFree(block));
}

// ROCm's ranges are in a library of their own, which psort does not link. Kokkos Tools still see each call.
void push_range(const char* /*name*/) {}
void pop_range() {}

}  // namespace psort::detail::gpu::platform
